"""Sums over the wetted parts of a body's faces, eight at a time.

By the divergence theorem, a submerged volume and its moments are sums over the wetted surface alone, of the column of
liquid above each triangle. The sides of a box of liquid are vertical, so they add nothing, and no cut needs a cap.
"""

from typing import NamedTuple

from physics.algebra import broadcast
from physics.jit.blocks import totals
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row
from physics.jit.values import (
    Lanes,
    Vec3,
    WideVec3,
    any_positive,
    cross,
    dot,
    if_positive,
    larger,
    length,
    smaller,
    vec3,
    wide,
)


class FluidRegion(Row):
    """The fluid under a plane, and a body's motion through it. Places are from the body's centre of mass."""

    level: float
    slope: Vec3
    clips: bool  # Only what is between these sides counts:
    side: Vec3  # the first of two level axes,
    low: Vec3  # and the bounds along them, in X and Z.
    high: Vec3
    heading: Vec3  # The direction in which the body travels through the fluid.
    # Through the liquid, and scaled to keep within float32.
    velocity: Vec3
    spin: Vec3


class WettedSums(Row):
    """The integrals over what of a body is in a fluid: its submerged volume, waterline and wetted faces."""

    volume: float
    moment: Vec3  # ∫ r dV
    waterline: Vec3  # ∫ (1, x, z) dA
    waterline_spread: Vec3  # ∫ (x², z², xz) dA
    area: float
    front: float  # The area that faces the heading, as seen from there.
    back: float
    # Each face, front or back, bears half of a pressure u·g, where u is its speed along its normal n, and g is its
    # speed through the liquid. These are that pressure's force and torque, over ½ρ·Cd;
    force: Vec3
    torque: Vec3
    resistance: float  # ½ ∫ g dA;
    bluntness: float  # and ½ ∫ (n·heading)² dA, which is the area that the force along the heading stands for.


class FaceBatch(Row):
    """Eight faces, and the sums so far."""

    a: WideVec3
    b: WideVec3
    c: WideVec3
    # Each but for a factor. Over the triangles' shadows, with y from the surface: ∫ r, ∫ r·y and ∫ (x², z², xz).
    sums: WideVec3
    columns: WideVec3
    spread: WideVec3
    areas: WideVec3  # Front, back and all.
    others: WideVec3  # The shadow, the resistance and the bluntness.
    force: WideVec3
    torque: WideVec3


class Corner(NamedTuple):
    """A point of each of eight faces, or an edge of each."""

    place: WideVec3  # With Y from the surface.
    speed: Lanes  # Along the normal.


class WettedPatch(NamedTuple):
    """A face, from its deepest corner along two edges."""

    origin: Corner
    first: Corner
    second: Corner
    shadow: Lanes  # A twelfth of the area that the edges' triangle has, as seen from above.
    slip: Lanes  # What the body's travel adds to g.


class Pressure(NamedTuple):
    """Integrals over a patch, in areas of its triangle: the wet area, and on it ∫ g, 3 ∫ u·g and 12 ∫ r·u·g."""

    share: Lanes
    resistance: Lanes
    force: Lanes
    moment: WideVec3


PatchPoint = tuple[Lanes, Lanes]  # How far along each of a patch's edges.
# A face's deepest corner, two edges, and the other corners of its wet part.
Cut = tuple[WideVec3, WideVec3, WideVec3, tuple[PatchPoint, PatchPoint, PatchPoint, PatchPoint]]


@inline
def add_wetted(whole: WettedSums, part: WettedSums, factor: float) -> None:
    """Add `factor` times one set of sums to another, all but the waterline."""
    whole.volume, whole.moment = whole.volume + part.volume * factor, whole.moment + part.moment * factor
    whole.front, whole.back = whole.front + part.front * factor, whole.back + part.back * factor
    whole.force, whole.torque = whole.force + part.force * factor, whole.torque + part.torque * factor
    whole.area, whole.resistance = whole.area + part.area * factor, whole.resistance + part.resistance * factor
    whole.bluntness += part.bluntness * factor


@inline
def _mean_speed(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    """Return the mean of |u|³ over the mean of u² on a triangle, for a linear u with these values at the corners."""
    middle = larger(smaller(a, b), smaller(larger(a, b), c))
    sign = if_positive(middle, 1.0, -1.0)
    a, b, c, middle = a * sign, b * sign, c * sign, middle * sign
    low, high = smaller(smaller(smaller(a, b), c), 0.0), larger(larger(a, b), c)
    both, squares, span = a + b + c, a * a + b * b + c * c, (low - middle) * (low - high) + 1e-12
    cubes = (both * squares + a * b * c) * span - 2 * low * (low * low) * (low * low)
    return 1.2 * cubes / ((squares + both * both + 1e-12) * span)


@inline
def _add_columns(batch: FaceBatch, shadow: Lanes, a: WideVec3, b: WideVec3, c: WideVec3) -> None:
    """Add the columns over a wet triangle whose Y is from the surface.

    `shadow` is a twelfth of its area as seen from above.
    """
    # The mean of a product f·g of linear functions is (Σfg + Σf·Σg) / 12.
    d = a + b + c
    batch.sums += d * shadow
    batch.columns += (a * a.y + b * b.y + c * c.y + d * d.y) * shadow
    level = a * a.x + b * b.x + c * c.x + d * d.x
    batch.spread += vec3(level.x, a.z * a.z + b.z * b.z + c.z * c.z + d.z * d.z, level.z) * shadow


@inline
def _corner(patch: WettedPatch, at: PatchPoint) -> Corner:
    origin, first, second = patch.origin, patch.first, patch.second
    return Corner(
        origin.place + first.place * at[0] + second.place * at[1],
        origin.speed + first.speed * at[0] + second.speed * at[1],
    )


@inline
def _with_slice(batch: FaceBatch, patch: WettedPatch, start: PatchPoint, end: PatchPoint, sums: Pressure) -> Pressure:
    """Add the wet triangle from a patch's origin to two points on it, and return the new pressure sums."""
    share = start[0] * end[1] - start[1] * end[0]
    if not any_positive(share):
        return sums
    a, b, c = patch.origin, _corner(patch, start), _corner(patch, end)
    _add_columns(batch, patch.shadow * share, a.place, b.place, c.place)
    resistance, speeds = (patch.slip + _mean_speed(a.speed, b.speed, c.speed)) * share, a.speed + b.speed + c.speed
    moment = a.place * (a.speed + speeds) + b.place * (b.speed + speeds) + c.place * (c.speed + speeds)
    return Pressure(
        sums.share + share,
        sums.resistance + resistance,
        sums.force + speeds * resistance,
        sums.moment + moment * resistance,
    )


@inline
def _in_order(a: WideVec3, b: WideVec3) -> tuple[WideVec3, WideVec3]:
    return if_positive(a.y - b.y, b, a), if_positive(a.y - b.y, a, b)


@inline
def _wet_share(low: Lanes, high: Lanes) -> Lanes:
    """Return the submerged share of an edge whose ends have these heights over the surface."""
    return smaller(low, 0.0) / smaller(low - larger(high, 0.0), -1e-30)


@inline
def _shifted(point: WideVec3, plane: WideVec3) -> WideVec3:
    """Return a point raised by a plane, which is given as its slope with its level in place of Y."""
    return vec3(point.x, point.y + (plane.y + point.x * plane.x + point.z * plane.z), point.z)


@inline
def _cut_triangles(a: WideVec3, b: WideVec3, c: WideVec3) -> Cut:
    a, b = _in_order(a, b)
    b, c = _in_order(b, c)
    a, b = _in_order(a, b)
    ab, ac = _wet_share(a.y, b.y), _wet_share(a.y, c.y)
    return a, b - a, c - b, ((ab, wide(0.0)), (ab, _wet_share(b.y, c.y)), (ac, ac), (ac, ac))


@inline
def _cut_parallelograms(a: WideVec3, b: WideVec3, c: WideVec3) -> Cut:
    first, second = a - b, c - b
    low = b + if_positive(first.y, 0.0, first) + if_positive(second.y, 0.0, second)
    first, second = if_positive(first.y, first, -first), if_positive(second.y, second, -second)
    left, right, top = low.y + first.y, low.y + second.y, low.y + first.y + second.y
    u, v = _wet_share(low.y, left), _wet_share(low.y, right)
    return low, first, second, ((u, wide(0.0)), (u, _wet_share(left, top)), (_wet_share(right, top), v), (wide(0.0), v))


@helper
def add_faces(batch: FaceBatch, region: FluidRegion, are_parallelograms: bool) -> None:
    """Add to a batch's sums the eight faces whose first three corners are its `a`, `b` and `c`."""
    plane, nothing = vec3(wide(region.slope.x), wide(region.level), wide(region.slope.z)), wide(0.0)
    # Shearing the surface flat keeps every volume.
    a, b, c = _shifted(batch.a, -plane), _shifted(batch.b, -plane), _shifted(batch.c, -plane)
    origin, first, second, points = _cut_parallelograms(a, b, c) if are_parallelograms else _cut_triangles(a, b, c)
    if not any_positive(-origin.y):
        return
    twice = cross(batch.b - batch.a, batch.c - batch.a)
    size = length(twice)
    normal = twice * (1 / (size + 1e-30))
    facing, head_on = dot(normal, broadcast(region.heading)), dot(normal, broadcast(region.velocity))
    swing = cross(normal, broadcast(region.spin))
    swing += vec3(plane.x, nothing, plane.z) * swing.y
    patch = WettedPatch(
        Corner(origin, head_on + dot(origin, swing) + swing.y * plane.y),
        Corner(first, dot(first, swing)),
        Corner(second, dot(second, swing)),
        twice.y * (1 / 24),
        length(region.velocity) - larger(head_on, -head_on),
    )
    sums = _with_slice(
        batch, patch, points[0], points[1], Pressure(nothing, nothing, nothing, vec3(nothing, nothing, nothing))
    )
    sums = _with_slice(batch, patch, points[1], points[2], sums)
    sums = _with_slice(batch, patch, points[2], points[3], sums)
    area, moment = size * 0.5, _shifted(sums.moment, vec3(plane.x, plane.y * sums.force * 4, plane.z))
    batch.areas += vec3(larger(facing, 0.0), larger(-facing, 0.0), wide(1.0)) * (area * sums.share)
    batch.others += vec3(patch.shadow * sums.share, sums.resistance * area, facing * facing * area * sums.share)
    batch.force += normal * (sums.force * area)
    batch.torque += cross(moment, normal) * area


@inline
def finish_batch(batch: FaceBatch, region: FluidRegion, wetted: WettedSums) -> None:
    """Add the sums of all the faces that a batch has been given to `wetted`."""
    sums = totals(batch.sums) * 4
    columns = totals(batch.columns)
    areas = totals(batch.areas)
    others = totals(batch.others)
    wetted.volume += sums.y
    height = columns.y / 2 + region.level * sums.y + dot(region.slope, columns)
    wetted.moment += vec3(columns.x, height, columns.z)
    wetted.waterline -= vec3(others.x * 12, sums.x, sums.z)
    wetted.waterline_spread -= totals(batch.spread)
    wetted.front, wetted.back, wetted.area = wetted.front + areas.x, wetted.back + areas.y, wetted.area + areas.z
    wetted.force -= totals(batch.force) * (1 / 6)
    wetted.torque -= totals(batch.torque) * (1 / 24)
    wetted.resistance, wetted.bluntness = wetted.resistance + others.y / 2, wetted.bluntness + others.z / 2
