"""Sums over the wetted parts of a body's faces, eight at a time.

By the divergence theorem, a submerged volume and its moments are sums over the wetted surface alone, of the column of
liquid above each triangle. The sides of a box of liquid are vertical, so they add nothing, and no cut needs a cap.
"""

from physics.jit.blocks import total, totals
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
    smaller,
    vec3,
    wide,
)


class FluidRegion(Row):
    """The fluid under a plane. Places are from the body's centre of mass."""

    level: float
    slope: Vec3
    clips: bool  # Only what is between these sides counts:
    side: Vec3  # the first of two level axes,
    low: Vec3  # and the bounds along them, in X and Z.
    high: Vec3


class WettedSums(Row):
    """The integrals over what of a body is in a fluid: its submerged volume and its waterline."""

    volume: float
    moment: Vec3  # ∫ r dV
    waterline: Vec3  # ∫ (1, x, z) dA
    waterline_spread: Vec3  # ∫ (x², z², xz) dA


class FaceBatch(Row):
    """Eight faces, and the sums so far."""

    a: WideVec3
    b: WideVec3
    c: WideVec3
    # Each but for a factor. Over the triangles' shadows, with y from the surface: ∫ r, ∫ r·y and ∫ (x², z², xz).
    sums: WideVec3
    columns: WideVec3
    spread: WideVec3
    shadow: Lanes


PatchPoint = tuple[Lanes, Lanes]  # How far along each of a patch's edges.
# A face's deepest corner, two edges, and the other corners of its wet part.
Cut = tuple[WideVec3, WideVec3, WideVec3, tuple[PatchPoint, PatchPoint, PatchPoint, PatchPoint]]


@inline
def add_wetted(whole: WettedSums, part: WettedSums, factor: float) -> None:
    """Add `factor` times one set of sums to another, all but the waterline."""
    whole.volume, whole.moment = whole.volume + part.volume * factor, whole.moment + part.moment * factor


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
def _add_slice(batch: FaceBatch, cut: Cut, shadow: Lanes, start: PatchPoint, end: PatchPoint) -> None:
    """Add the wet triangle from a face's deepest corner to two points on it."""
    (origin, first, second, _), share = cut, start[0] * end[1] - start[1] * end[0]
    if any_positive(share):
        batch.shadow += shadow * share
        _add_columns(
            batch,
            shadow * share,
            origin,
            origin + first * start[0] + second * start[1],
            origin + first * end[0] + second * end[1],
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
    plane = vec3(wide(region.slope.x), wide(region.level), wide(region.slope.z))
    # Shearing the surface flat keeps every volume.
    a, b, c = _shifted(batch.a, -plane), _shifted(batch.b, -plane), _shifted(batch.c, -plane)
    cut = _cut_parallelograms(a, b, c) if are_parallelograms else _cut_triangles(a, b, c)
    if any_positive(-cut[0].y):
        shadow, points = cross(batch.b - batch.a, batch.c - batch.a).y * (1 / 24), cut[3]
        _add_slice(batch, cut, shadow, points[0], points[1])
        _add_slice(batch, cut, shadow, points[1], points[2])
        _add_slice(batch, cut, shadow, points[2], points[3])


@inline
def finish_batch(batch: FaceBatch, region: FluidRegion, wetted: WettedSums) -> None:
    """Add the sums of all the faces that a batch has been given to `wetted`."""
    sums = totals(batch.sums) * 4
    columns = totals(batch.columns)
    wetted.volume += sums.y
    height = columns.y / 2 + region.level * sums.y + dot(region.slope, columns)
    wetted.moment += vec3(columns.x, height, columns.z)
    wetted.waterline -= vec3(total(batch.shadow) * 12, sums.x, sums.z)
    wetted.waterline_spread -= totals(batch.spread)
