"""The signed distance between two convex shapes, and the time of impact of one that moves.

Apart, this is GJK (Gilbert, Johnson and Keerthi, 1988). Overlapping, the shapes are drawn apart along the best normal
so far and GJK gives a better one, until it stays the same. From the last step's normal that takes a pass or two, and it
follows true curves, where an expanding polytope (EPA) would only approach them.
"""

from typing import Annotated, Final, NamedTuple

from physics.algebra import to_local, to_world, unit
from physics.collision.convex import Convex, separation_along, support
from physics.jit.kernels import helper
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, cross, dot, larger, smaller, vec3
from physics.state import BOX, CAPSULE, FAR, PLANE, SPHERE, State

MOST_ITERATIONS: Final = 40
DRAWN_GAP: Final = 0.2  # In slops: how far apart overlapping shapes are drawn.
ALIKE: Final = 0.999  # A cosine.
MISS: Final = 2.0  # A share of the way that is past its end.


class Separation(NamedTuple):
    """The signed distance between two shapes, with its normal and a witness point."""

    normal: Vec3  # From a to b.
    separation: float
    point: Vec3  # On a's surface.


class Simplex(Row):
    """GJK's simplex: up to three points of the Minkowski difference, and the point of a that gave each."""

    count: int
    corners: Annotated[Array[Vec3], 3]  # Of b − a.
    on_a: Annotated[Array[Vec3], 3]


@helper
def _update_simplex(simplex: Simplex, new: Vec3, new_on_a: Vec3) -> tuple[Vec3, Vec3]:
    """Keep the corner, edge or triangle with the new corner that is nearest the origin. Return that point, and a's.

    The shapes are known to be apart, so a tetrahedron never holds the origin.
    """
    corners, on_a = simplex.corners, simplex.on_a
    nearest, witness, first, second = new, new_on_a, -1, -1
    for i in range(simplex.count):
        u = corners[i] - new
        share = -dot(new, u) / max(dot(u, u), 1e-300)
        point = new + u * share
        if 0 < share < 1 and dot(point, point) < dot(nearest, nearest):
            nearest, witness, first, second = point, new_on_a + (on_a[i] - new_on_a) * share, i, -1
        for j in range(i + 1, simplex.count):
            v = corners[j] - new
            normal = cross(u, v)
            area = dot(normal, normal)
            if area <= 1e-20 * dot(u, u) * dot(v, v):
                continue
            s, t = dot(cross(v, new), normal) / area, dot(cross(new, u), normal) / area
            point = normal * (dot(new, normal) / area)
            if s > 0 and t > 0 and s + t < 1 and dot(point, point) < dot(nearest, nearest):
                nearest, first, second = point, i, j
                witness = new_on_a + (on_a[i] - new_on_a) * s + (on_a[j] - new_on_a) * t
    count = 0
    for kept in (first, second):
        if kept >= 0:
            corners[count], on_a[count] = corners[kept], on_a[kept]
            count += 1
    corners[count], on_a[count], simplex.count = new, new_on_a, count + 1
    return nearest, witness


@helper
def _gjk(state: State, a: Convex, b: Convex, seed: Vec3, least_gap: float) -> tuple[Separation, bool]:
    """Run GJK on the cores, with b drawn off along `seed` if their gap along it is less than `least_gap`.

    Return the unmoved shapes' separation along the normal found, and whether it is surely their distance.
    """
    simplex, direction, offset, has_converged = scratch(Simplex), seed, vec3(0.0, 0.0, 0.0), False
    simplex.count, best, witness = 0, FAR, a.position
    for _ in range(MOST_ITERATIONS):
        on_a = support(state, a, direction)
        corner = support(state, b, -direction) - on_a
        if simplex.count == 0:
            offset = seed * max(least_gap - dot(corner, seed), 0.0)
        corner += offset
        has_converged = best - dot(corner, direction) <= 1e-10 * best
        if has_converged:
            break
        point, on_a = _update_simplex(simplex, corner, on_a)
        if dot(point, point) >= best:
            break
        best, direction, witness = dot(point, point), point, on_a
    normal = unit(direction)
    found = Separation(normal, dot(direction - offset, normal) - a.radius - b.radius, witness + normal * a.radius)
    return found, has_converged and best > 1e-20 and dot(offset, offset) == 0


@helper
def _separation_between(a: Convex, b: Convex, on_a: Vec3, on_b: Vec3, fallback: Vec3) -> Separation:
    offset = on_b - on_a
    normal = unit(offset) if dot(offset, offset) > 1e-20 else fallback
    return Separation(normal, dot(offset, normal) - a.radius - b.radius, on_a + normal * a.radius)


@helper
def _round_pair(a: Convex, b: Convex, seed: Vec3) -> Separation:
    """Return the separation of two spheres or capsules, from the nearest points of their segments."""
    u, v, offset = a.axes.y, b.axes.y, b.position - a.position
    cosine, along_u, along_v = dot(u, v), dot(offset, u), dot(offset, v)
    s = (along_u - cosine * along_v) / max(1 - cosine * cosine, 1e-12)
    t = min(max(min(max(s, -a.size.y), a.size.y) * cosine - along_v, -b.size.y), b.size.y)
    s = min(max(t * cosine + along_u, -a.size.y), a.size.y)
    if a.kind == CAPSULE or b.kind == CAPSULE:
        # Cores that meet must part sideways: along a capsule's axis they would stay met.
        across = cross(u, v) if cosine * cosine < 0.99 else (a if a.kind == CAPSULE else b).axes.x
        seed = unit(across if dot(across, seed) >= 0 else -across)
    return _separation_between(a, b, a.position + u * s, b.position + v * t, seed)


@helper
def _clamp_to_box(box: Convex, point: Vec3) -> Vec3:
    return box.position + to_world(
        box.axes, larger(smaller(to_local(box.axes, point - box.position), box.size), -box.size)
    )


@helper
def find_separation(state: State, a: Convex, b: Convex, seed: Vec3, slop: float) -> Separation:
    """Return the signed distance between two shapes, from `seed`, a guess at the normal.

    Of the ways out of a deep penetration, the one nearest to the seed is found.
    """
    if b.kind == PLANE:
        normal = -b.axes.y
        return Separation(normal, separation_along(state, a, b, normal), support(state, a, normal) + normal * a.radius)
    if a.kind <= CAPSULE and b.kind <= CAPSULE:
        return _round_pair(a, b, seed)
    radii = a.radius + b.radius
    if min(a.kind, b.kind) == SPHERE and max(a.kind, b.kind) == BOX:
        found = _separation_between(
            a,
            b,
            a.position if a.kind == SPHERE else _clamp_to_box(a, b.position),
            b.position if b.kind == SPHERE else _clamp_to_box(b, a.position),
            seed,
        )
        if found.separation + radii > 1e-9:
            return found
    core_gap = separation_along(state, a, b, seed) + radii
    if core_gap < -slop:
        # A poor seed can suggest an overlap where there is none.
        plain = _gjk(state, a, b, seed, -FAR)[0].normal
        plain_gap = separation_along(state, a, b, plain) + radii
        if plain_gap > core_gap:
            seed, core_gap = plain, plain_gap
    found = Separation(seed, core_gap, a.position)
    for _ in range(16):
        found = _gjk(state, a, b, seed, DRAWN_GAP * slop)[0]
        if core_gap >= DRAWN_GAP * slop or dot(found.normal, seed) > 1 - 1e-9:
            break
        seed, core_gap = found.normal, separation_along(state, a, b, found.normal) + radii
    return found


@helper
def follow_separation(state: State, a: Convex, b: Convex, normal: Vec3, touched: bool, slop: float) -> Separation:
    """Return about the signed distance between two shapes: by one search, unless they touch in a new way."""
    found, is_exact = _gjk(state, a, b, normal, DRAWN_GAP * slop if touched else -FAR)
    if is_exact or (touched and dot(found.normal, normal) > ALIKE):
        return found
    return find_separation(state, a, b, found.normal if touched else normal, slop)


@helper
def time_of_impact(
    state: State, a: Convex, b: Convex, travel: Vec3, keep_off: float, slop: float
) -> tuple[float, Vec3]:
    """Return the share of `travel` after which a is within `keep_off` of b, or MISS; and the normal there.

    It is conservative advancement. Distance is convex in time, so Newton's method never overshoots.
    """
    start, share = a.position, 0.0
    normal = unit(b.position + b.inner_center - a.position - a.inner_center)
    for _ in range(MOST_ITERATIONS):
        normal, gap, _point = find_separation(state, a, b, normal, slop)
        gap -= keep_off
        if gap <= 1e-5 * slop:
            break
        closing = dot(travel, normal)
        if closing * (1 - share) < gap:
            share = MISS
            break
        share += gap / closing
        a.position = start + travel * share
    a.position = start
    return share, normal
