"""What part of a shape lies in a box of liquid: its exact volume, centroid, waterline and wetted areas.

By the divergence theorem each is a sum over the wetted surface alone, of the column of liquid above each triangle.
The sides of the box are vertical, so they add nothing, and the cut needs no cap. Everything is in the liquid's axes,
from the body's centre of mass.
"""

import math
from typing import Annotated

from physics.algebra import Axes, outward, signs
from physics.jit.kernels import helper
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, cross, dot, larger, largest, length, smaller, vec3
from physics.state import CAPSULE, SPHERE, Collider, State


class Bath(Row):
    """The question: a box, and how the body moves through it."""

    low: Vec3
    high: Vec3
    heading: Vec3
    spin_axis: Vec3


class Wetting(Row):
    volume: float
    moment: Vec3  # ∫ r dV
    waterline: Vec3  # ∫ (1, x, z) dA
    waterline_spread: Vec3  # ∫ (x², z², xz) dA
    front: float  # The wetted area that faces the heading, as seen from there.
    back: float
    paddle: float  # ∫ (the normal speed at unit spin)³ dA, over the faces that advance.
    skin: float  # ∫ (the speed at unit spin)³ dA


class Outline(Row):
    count: int
    points: Annotated[Array[Vec3], 10]


@helper
def add_wetting(total: Wetting, part: Wetting, factor: float) -> None:
    """All but the waterline, which only a liquid has."""
    total.volume, total.moment = total.volume + part.volume * factor, total.moment + part.moment * factor
    total.front, total.back = total.front + part.front * factor, total.back + part.back * factor
    total.paddle, total.skin = total.paddle + part.paddle * factor, total.skin + part.skin * factor


@helper
def _cut(outline: Outline, kept: Outline, side: Vec3, limit: float) -> None:
    kept.count, previous = 0, outline.points[max(outline.count - 1, 0)]
    for index in range(outline.count):
        point = outline.points[index]
        before, beyond = dot(previous, side) - limit, dot(point, side) - limit
        if (before > 0) != (beyond > 0) and kept.count < 9:
            kept.points[kept.count] = previous + (point - previous) * (before / (before - beyond))
            kept.count += 1
        if beyond <= 0 and kept.count < 10:
            kept.points[kept.count] = point
            kept.count += 1
        previous = point


@helper
def _mean_cube(a: float, b: float, c: float) -> float:
    """The mean over a triangle of the cube of a linear function, where that is positive, from its corners' values."""
    low, high = min(a, b, c), max(a, b, c)
    middle = a + b + c - low - high
    if middle <= 0:
        return high**5 / (10 * (high - low) * (high - middle)) if high > 1e-12 else 0.0
    whole = ((a + b + c) * (a * a + b * b + c * c) + a * b * c) / 10
    return whole - low**5 / (10 * (low - middle) * (low - high)) if low < -1e-12 else whole


@helper
def _add_triangle(wetting: Wetting, bath: Bath, a: Vec3, b: Vec3, c: Vec3, level: float, weight: float) -> None:
    """A negative weight takes away what lies under the bottom."""
    area = cross(b - a, c - a) * 0.5
    third = area.y * weight / 3
    # The midpoints of the edges integrate any quadratic exactly.
    for point in ((a + b) * 0.5, (b + c) * 0.5, (c + a) * 0.5):
        column = (point.y - level) * third
        wetting.volume += column
        wetting.moment += vec3(point.x, (point.y + level) / 2, point.z) * column
        if weight > 0:
            wetting.waterline -= vec3(1.0, point.x, point.z) * third
            wetting.waterline_spread -= vec3(point.x * point.x, point.z * point.z, point.x * point.z) * third
    facing, size = dot(area, bath.heading), length(area)
    wetting.front += max(facing, 0.0) * weight
    wetting.back += max(-facing, 0.0) * weight
    if size > 0:
        swing, across = cross(bath.spin_axis, (a + b + c) * (1 / 3)), cross(area, bath.spin_axis) * (1 / size)
        wetting.paddle += _mean_cube(dot(a, across), dot(b, across), dot(c, across)) * size * weight
        wetting.skin += dot(swing, swing) * length(swing) * size * weight


@helper
def _add_clipped(wetting: Wetting, bath: Bath, a: Vec3, b: Vec3, c: Vec3) -> None:
    outline, spare = scratch(Outline), scratch(Outline)
    outline.count, outline.points[0], outline.points[1], outline.points[2] = 3, a, b, c
    for side in (vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0)):
        _cut(outline, spare, side, dot(bath.high, side))
        _cut(spare, outline, -side, -dot(bath.low, side))
    for level, weight in ((bath.high.y, 1.0), (bath.low.y, -1.0)):
        _cut(outline, spare, vec3(0.0, 1.0, 0.0), level)
        for index in range(2, spare.count):
            _add_triangle(wetting, bath, spare.points[0], spare.points[index - 1], spare.points[index], level, weight)


@helper
def _add_cap(wetting: Wetting, bath: Bath, center: Vec3, radius: float, level: float, weight: float) -> None:
    """The part of a sphere under a level."""
    depth = min(level - center.y + radius, 2 * radius)
    if depth <= 0:
        return
    volume = weight * math.pi * depth * depth * (3 * radius - depth) / 3
    wetting.volume += volume
    wetting.moment += (center - vec3(0.0, 3 * (2 * radius - depth) ** 2 / (4 * (3 * radius - depth)), 0.0)) * volume
    square = depth * (2 * radius - depth)  # Of the waterline's radius.
    disc = math.pi * square
    if weight > 0:
        wetting.waterline += vec3(1.0, center.x, center.z) * disc
        wetting.waterline_spread += vec3(center.x**2 + square / 4, center.z**2 + square / 4, center.x * center.z) * disc
    from_below = disc if depth < radius else math.pi * radius * radius
    from_side = radius * radius * math.acos(1 - depth / radius) - (radius - depth) * math.sqrt(square)
    facing = weight * (from_side + (from_below - from_side) * bath.heading.y**2)
    wetting.front += facing
    wetting.back += facing
    wetting.paddle += weight * from_side * length(cross(bath.spin_axis, center)) ** 3
    wetting.skin += weight * 0.375 * math.pi**2 * radius**4 * depth


@helper
def _vertex(state: State, collider: Collider, axes: Axes, position: Vec3, index: int) -> Vec3:
    vertex = state.vertices[index]
    # A capsule is a unit sphere pulled apart at its equator.
    local = (
        vertex * collider.radius + signs(vertex) * collider.size if collider.kind <= CAPSULE else vertex * collider.size
    )
    return position + outward(axes, local)


@helper
def wet(state: State, collider: Collider, axes: Axes, position: Vec3, bath: Bath, wetting: Wetting) -> None:
    """Add one shape to `wetting`."""
    if collider.kind == SPHERE:
        outside = larger(bath.low - position, position - bath.high) + collider.radius
        if max(outside.x, outside.z) <= 0:
            _add_cap(wetting, bath, position, collider.radius, bath.high.y, 1.0)
            _add_cap(wetting, bath, position, collider.radius, bath.low.y, -1.0)
            return
    for index in range(collider.surface.first, collider.surface.last):
        triangle = state.triangles[index]
        a = _vertex(state, collider, axes, position, triangle.a)
        b = _vertex(state, collider, axes, position, triangle.b)
        c = _vertex(state, collider, axes, position, triangle.c)
        low, high = smaller(smaller(a, b), c), larger(larger(a, b), c)
        if low.y >= bath.high.y:
            continue
        if largest(larger(bath.low - low, high - bath.high)) <= 0:
            _add_triangle(wetting, bath, a, b, c, bath.high.y, 1.0)
        else:
            _add_clipped(wetting, bath, a, b, c)
