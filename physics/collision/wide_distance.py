"""The closest points of eight segments to as many segments or boxes, in lanes. A sphere's segment has no length."""

from typing import Final, NamedTuple

from physics.algebra import Axes, to_local, to_world
from physics.jit.kernels import inline
from physics.jit.values import (
    Lanes,
    WideVec3,
    any_positive,
    cross,
    dot,
    if_positive,
    larger,
    largest,
    length,
    smaller,
    wide,
)

BISECTIONS: Final = 12
TINY: Final = 1e-12
PARALLEL: Final = 0.05  # Of their distance: how far to one side a segment's end may be, and still bear on the other.


class WideCore(NamedTuple):
    """Eight shapes without their radii: boxes, or segments along their Y axes."""

    position: WideVec3
    axes: Axes[Lanes]
    half: WideVec3


class Nearness(NamedTuple):
    """Where a segment is closest to another core, and the stretch of it that lies over that. Places are along it."""

    normal: WideVec3  # From the segment.
    distance: Lanes
    place: Lanes
    start: Lanes  # The stretch is empty unless this is less than `end`.
    end: Lanes
    start_distance: Lanes  # Along the normal.
    end_distance: Lanes


@inline
def _clamp(value: Lanes, most: Lanes) -> Lanes:
    return larger(smaller(value, most), -most)


@inline
def _nonzero(value: Lanes) -> Lanes:
    return if_positive(larger(value, -value) - TINY, value, TINY)


@inline
def near_segments(own: WideCore, other: WideCore) -> Nearness:
    """Return how near eight segments are to eight others."""
    u, v, offset, half, other_half = own.axes.y, other.axes.y, other.position - own.position, own.half.y, other.half.y
    cosine, along_u, along_v, sine = dot(u, v), dot(offset, u), dot(offset, v), cross(u, v)
    place = _clamp(dot(cross(offset, v), sine) / larger(dot(sine, sine), TINY), half)
    other_place = _clamp(place * cosine - along_v, other_half)
    place = _clamp(other_place * cosine + along_u, half)
    way = offset + v * other_place - u * place
    distance = length(way)
    normal = way / larger(distance, TINY)
    one, two = (along_v - other_half) / _nonzero(cosine), (along_v + other_half) / _nonzero(cosine)
    start, end = larger(smaller(one, two), -half), smaller(larger(one, two), half)
    to_start = offset + v * (start * cosine - along_v) - u * start
    to_end = offset + v * (end * cosine - along_v) - u * end
    side = cross(normal, v)
    start_aside, end_aside = dot(to_start, side), dot(to_end, side)
    aside = larger(larger(start_aside, -start_aside), larger(end_aside, -end_aside))
    end = if_positive(PARALLEL * distance - aside, end, start)
    return Nearness(normal, distance, place, start, end, dot(to_start, normal), dot(to_end, normal))


@inline
def _way_out(point: WideVec3, half: WideVec3) -> WideVec3:
    """Return the way to a point from the closest of a box, in the box's frame."""
    return point - larger(smaller(point, half), -half)


@inline
def _closest_place(middle: WideVec3, axis: WideVec3, half_length: Lanes, half: WideVec3) -> Lanes:
    """Return where a segment is closest to a box. The distance is convex along it, so its slope is bisected."""
    place, step = wide(0.0), 1.01 * half_length
    for _ in range(BISECTIONS if any_positive(half_length) else 0):
        step *= 0.5
        place += if_positive(dot(_way_out(middle + axis * place, half), axis), -step, step)
    return _clamp(place, half_length)


@inline
def near_boxes(own: WideCore, box: WideCore) -> Nearness:
    """Return how near eight segments are to eight boxes. The stretch is that over the face that is most in the way."""
    middle, axis, half = to_local(box.axes, own.position - box.position), to_local(box.axes, own.axes.y), box.half
    place = _closest_place(middle, axis, own.half.y, half)
    way = _way_out(middle + axis * place, half)
    distance = length(way)
    out = way / larger(distance, TINY)
    # Where two faces are exactly as much in the way, the stretch is that over the edge between them.
    is_side = -(abs(out) - largest(abs(out)))
    bounds, rate = if_positive(is_side, half, 1 / TINY), if_positive(abs(axis) - TINY, axis, TINY)
    one, two = (-bounds - middle) / rate, (bounds - middle) / rate
    start, end = larger(largest(smaller(one, two)), -own.half.y), smaller(-largest(-larger(one, two)), own.half.y)
    face = if_positive(is_side, out * 0.0, out)
    level, slant = dot(abs(face), half), larger(dot(face, out), TINY)
    start_distance, end_distance = dot(middle + axis * start, face) - level, dot(middle + axis * end, face) - level
    return Nearness(-to_world(box.axes, out), distance, place, start, end, start_distance / slant, end_distance / slant)
