"""Face clipping: the normal between two convex shapes, and the corners of the area that they share along it."""

from typing import Annotated, Final

from physics.algebra import broadcast, to_local, to_world
from physics.collision.convex import MOST_CORNERS, Convex, Polygon, face_normal, separation_along, support_feature
from physics.collision.distance import Separation, find_separation
from physics.collision.hulls import block_count
from physics.jit.kernels import helper
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import WIDTH, Vec3, cross, dot, largest, length, lowest_bit, positive_bits
from physics.state import BOX, CAPSULE, FAR, HULL, PLANE, SPHERE, State

# In slops: how much better another normal must be to replace a face's. Without it, resting contacts flicker.
FACE_PREFERENCE: Final = 0.2
LOW_CORNER: Final = 4.0  # In slops, above the lowest.
LEAST_ALIGNMENT: Final = 0.3  # A face seen more nearly edge-on than this is no use to measure separation against.


class ContactPatch(Row):
    """All the contact points of two shapes, before they are reduced to a manifold."""

    normal: Vec3  # From a to b.
    separation: float  # No more than the signed distance.
    deepest: float  # The least of `separations`.
    flat: bool  # Both sides are faces, so a small move changes only the separations.
    count: int
    points: Annotated[Array[Vec3], MOST_CORNERS + 1]  # On a.
    separations: Annotated[Array[float], MOST_CORNERS + 1]


@helper
def _add_patch_point(patch: ContactPatch, point: Vec3, gap: float) -> None:
    patch.points[patch.count], patch.separations[patch.count] = point, gap
    patch.count += 1
    patch.deepest = min(patch.deepest, gap)


@helper
def _clip_polygon(source: Polygon, kept: Polygon, origin: Vec3, side: Vec3, spill: float) -> None:
    """Keep what is not more than `spill` beyond a plane (Sutherland and Hodgman)."""
    count, limit = 0, spill * length(side)
    previous = source.points[max(source.count - 1, 0)]
    before = dot(previous - origin, side) - limit
    for index in range(source.count):
        point = source.points[index]
        beyond = dot(point - origin, side) - limit
        # A segment has one edge, not two.
        if (before > 0) != (beyond > 0) and (index > 0 or source.count > 2) and count < MOST_CORNERS - 1:
            kept.points[count] = previous + (point - previous) * (before / (before - beyond))
            count += 1
        if beyond <= 0 and count < MOST_CORNERS:
            kept.points[count] = point
            count += 1
        previous, before = point, beyond
    kept.count = count


@helper
def _clip_segments(a: Convex, b: Convex, line_a: Polygon, line_b: Polygon, patch: ContactPatch) -> None:
    """Add the ends of the line along which two round sides touch, if they are parallel."""
    start, along = line_b.points[0], line_b.points[1] - line_b.points[0]
    if dot(along, along) < 1e-20:
        return
    spare, normal = scratch(Polygon), patch.normal
    _clip_polygon(line_a, spare, start, -along, 0.0)
    _clip_polygon(spare, line_a, start + along, along, 0.0)
    width = 0.05 * (a.radius + a.size.x + b.radius + b.size.x)
    for index in range(line_a.count):
        point = line_a.points[index]
        offset = start + along * (dot(point - start, along) / dot(along, along)) - point
        if abs(dot(offset, cross(normal, along))) < width * length(along):
            _add_patch_point(patch, point + normal * a.radius, dot(offset, normal) - a.radius - b.radius)


@helper
def _is_over(face: Polygon, point: Vec3, out: Vec3) -> bool:
    """Return whether a point is within a face, as seen along `out`."""
    start = face.points[max(face.count - 1, 0)]
    for corner in range(face.count):
        if dot(point - start, cross(face.points[corner] - start, out)) > 0:
            return False
        start = face.points[corner]
    return True


@helper
def _add_low_corners(
    state: State, a: Convex, b: Convex, of_a: bool, face: Polygon, slop: float, patch: ContactPatch
) -> None:
    """Add a hull's other corners that are nearly as deep: one of small faces can rest on corners of several.

    `face` is the other shape's; a plane's has no points.
    """
    hull, normal, lowest = a if of_a else b, patch.normal, patch.deepest
    out, polytope = -normal if of_a else normal, state.polytopes[hull.geometry]
    origin = face.points[0] if face.count > 0 else b.position
    up = to_local(hull.axes, face.normal) * hull.size / dot(out, face.normal)
    base = dot(hull.position - origin, face.normal) / dot(out, face.normal)
    highest = lowest + LOW_CORNER * slop - base - dot(polytope.middle, up)
    for block in range(block_count(polytope.vertices)):
        low = positive_bits(highest - dot(state.hull_blocks[polytope.vertex_blocks + block], broadcast(up)))
        while low != 0:
            index, low = polytope.vertices.first + WIDTH * block + lowest_bit(low), low & (low - 1)
            if index < polytope.vertices.last and patch.count < MOST_CORNERS:
                point = hull.position + to_world(hull.axes, state.vertices[index] * hull.size)
                if _is_over(face, point, out):
                    height = base + dot(state.vertices[index], up)
                    _add_patch_point(patch, point if of_a else point - normal * height, height)


@helper
def clip_along(
    state: State, a: Convex, b: Convex, normal: Vec3, slop: float, spill: float, patch: ContactPatch
) -> None:
    """Clip the incident feature of one shape to the reference face of the other, or to `spill` beyond its edges.

    No point may be left.
    """
    patch.normal, patch.count, patch.deepest = normal, 0, FAR
    of_a, of_b, spare = scratch(Polygon), scratch(Polygon), scratch(Polygon)
    support_feature(state, a, normal, slop, of_a)
    if b.kind == PLANE:
        patch.flat = of_a.count > 2
        for index in range(of_a.count):
            point = of_a.points[index] + normal * a.radius
            _add_patch_point(patch, point, dot(b.position - point, normal))
        if a.kind == HULL:
            of_b.count, of_b.normal = 0, -normal
            _add_low_corners(state, a, b, True, of_b, slop, patch)
        return
    support_feature(state, b, -normal, slop, of_b)
    patch.flat = of_a.count > 2 and of_b.count > 2
    alignment_a = dot(of_a.normal, normal) if of_a.count > 2 else 0.0
    alignment_b = -dot(of_b.normal, normal) if of_b.count > 2 else 0.0
    if max(alignment_a, alignment_b) < LEAST_ALIGNMENT:
        if of_a.count == 2 and of_b.count == 2:
            _clip_segments(a, b, of_a, of_b, patch)
        return
    on_b = alignment_b >= alignment_a
    face, clipped, out = (of_b, of_a, -normal) if on_b else (of_a, of_b, normal)
    corner = face.points[face.count - 1]
    for index in range(face.count):
        _clip_polygon(clipped, spare, corner, cross(face.points[index] - corner, out), spill)
        clipped, spare, corner = spare, clipped, face.points[index]
    for index in range(clipped.count):
        point = clipped.points[index]
        height = dot(point - corner, face.normal) / max(alignment_a, alignment_b)
        _add_patch_point(
            patch, point + normal * a.radius if on_b else point - normal * height, height - a.radius - b.radius
        )
    if (a if on_b else b).kind == HULL and patch.count > 0:
        _add_low_corners(state, a, b, on_b, face, slop, patch)


@helper
def _best_face(state: State, a: Convex, b: Convex, of_b: bool, hint: Vec3) -> tuple[Vec3, float]:
    """Return the face normal of one of the shapes that best separates them (SAT), and the separation along it."""
    shape, sign = (b, -1.0) if of_b else (a, 1.0)
    if shape.kind <= CAPSULE:
        return hint, -FAR
    if shape.kind != BOX:
        normal = face_normal(state, shape, hint * sign) * sign
        return normal, separation_along(state, a, b, normal)
    other, offset = a if of_b else b, b.position + b.inner_center - a.position - a.inner_center
    if other.kind <= CAPSULE or other.kind == BOX:
        # Its core is a box too, if a flat one, so all three separations come at once.
        axes, (x, y, z), half, along = shape.axes, other.axes, other.size, to_local(shape.axes, offset)
        width = abs(to_local(axes, x)) * half.x + abs(to_local(axes, y)) * half.y + abs(to_local(axes, z)) * half.z
        gaps = abs(along) - shape.size - width - other.radius
        best_gap = largest(gaps)
        best = axes.x if gaps.x == best_gap else axes.y if gaps.y == best_gap else axes.z
        return best if dot(best, offset) >= 0 else -best, best_gap
    best, best_gap = hint, -FAR
    for axis in shape.axes:
        normal = axis if dot(axis, offset) >= 0 else -axis
        gap = separation_along(state, a, b, normal)
        if gap > best_gap:
            best, best_gap = normal, gap
    return best, best_gap


@helper
def clip_at(
    state: State, a: Convex, b: Convex, found: Separation, reach: float, slop: float, patch: ContactPatch
) -> None:
    """Fill `patch` about the closest points of two shapes, with no points if they are farther apart than `reach`."""
    patch.normal = found.normal
    patch.separation = found.separation
    patch.count = 0
    patch.deepest = FAR
    patch.flat = False
    if found.separation > reach:
        return
    if a.kind != SPHERE and b.kind != SPHERE:
        clip_along(state, a, b, found.normal, slop, 1e-3 * slop, patch)
    if patch.deepest > found.separation + 0.02 * slop:
        _add_patch_point(patch, found.point, found.separation)


@helper
def find_patch(state: State, a: Convex, b: Convex, hint: Vec3, reach: float, slop: float, patch: ContactPatch) -> None:
    """Fill `patch`, with no points if the shapes are farther apart than `reach`. `hint` is a guess at the normal."""
    normal, gap = _best_face(state, a, b, True, hint)
    if b.kind != PLANE:
        other, other_gap = _best_face(state, a, b, False, hint)
        if other_gap > gap + FACE_PREFERENCE * slop:
            normal, gap = other, other_gap
    patch.normal, patch.separation, patch.count, patch.flat = normal, gap, 0, False
    if gap > reach:
        return
    has_area = a.kind != SPHERE and b.kind != SPHERE
    if b.kind == PLANE or (has_area and gap > -slop):
        clip_along(state, a, b, normal, slop, 1e-3 * slop, patch)
        if patch.deepest <= gap + FACE_PREFERENCE * slop:
            return
    if gap > -FAR and (has_area or max(a.kind, b.kind) != BOX) and separation_along(state, a, b, hint) > gap:
        normal = hint
    clip_at(state, a, b, find_separation(state, a, b, normal, slop), reach, slop, patch)
