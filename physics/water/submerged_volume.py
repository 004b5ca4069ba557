"""What part of a body lies under a plane and between the sides of a box: its volume, waterline and wetted faces."""

import math
from typing import Annotated

from physics.algebra import Axes, Quat, axes_of, compose, rotate, zero
from physics.jit.blocks import signs_of
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, Span, clear, lane_of, scratch
from physics.jit.values import WIDTH, Part, Vec3, Vector, WideVec3, cross, dot, if_positive, larger, length, vec3
from physics.state import BOX, CAPSULE, SPHERE, Body, State
from physics.water.face_integrals import Bath, Facets, Wetting, add_faces, add_wetting, sum_up
from physics.water.layout import HollowRow


class WettedPolygon(Row):
    count: int
    points: Annotated[Array[Vec3], 10]


class Placing(Row):
    """Where a surface's vertices go. A capsule is a unit sphere that is pulled apart at its equator by `stretch`."""

    axes: Axes  # With its scale.
    position: Vec3
    stretch: float


@inline
def _across(bath: Bath) -> Vec3:
    return vec3(-bath.side.z, 0.0, bath.side.x)


@inline
def _beyond_sides(bath: Bath, point: Vec3) -> float:
    place = vec3(dot(point, bath.side), 0.0, dot(point, _across(bath)))
    beyond = larger(bath.low - place, place - bath.high)
    return max(beyond.x, beyond.z)


@inline
def set_sides(bath: Bath, side: Vec3, middle: Vec3, size: Vec3, reach: float) -> None:
    """Those of a box whose X axis is `side`."""
    bath.side = side
    place = vec3(dot(middle, side), 0.0, dot(middle, _across(bath)))
    bath.low, bath.high = place - size / 2, place + size / 2
    bath.clips = _beyond_sides(bath, zero()) > -reach


@helper
def _cut(outline: WettedPolygon, kept: WettedPolygon, side: Vec3, limit: float) -> None:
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
def _add_ball(wetting: Wetting, bath: Bath, center: Vec3, radius: float) -> None:
    up = vec3(-bath.slope.x, 1.0, -bath.slope.z)
    upright = 1 / length(up)
    depth = min((bath.level - dot(center, up)) * upright + radius, 2 * radius)
    if depth <= 0:
        return
    volume = math.pi * depth * depth * (3 * radius - depth) / 3
    wetting.volume += volume
    wetting.moment += (center - up * (upright * 3 * (2 * radius - depth) ** 2 / (4 * (3 * radius - depth)))) * volume
    square = depth * (2 * radius - depth)  # Of the waterline's radius.
    disc, middle = math.pi * square, center + up * (upright * (depth - radius))
    wetting.waterline += vec3(1.0, middle.x, middle.z) * (disc * upright)
    spread = vec3(middle.x**2 + square / 4, middle.z**2 + square / 4, middle.x * middle.z)
    wetting.waterline_spread += spread * (disc * upright)
    from_below = disc if depth < radius else math.pi * radius * radius
    from_side = radius * radius * math.acos(1 - depth / radius) - (radius - depth) * math.sqrt(square)
    facing, velocity = (
        from_side + (from_below - from_side) * bath.heading.y**2,
        bath.velocity + cross(bath.spin, center),
    )
    wetting.area += math.tau * radius * depth
    wetting.front, wetting.back = wetting.front + facing, wetting.back + facing
    wetting.bluntness, wetting.resistance = wetting.bluntness + facing, wetting.resistance + facing * length(velocity)
    wetting.force -= velocity * (facing * length(velocity))
    wetting.torque -= cross(center, velocity) * (facing * length(velocity))


@inline
def _placed(placing: Placing, vertex: Vector[Part]) -> Vector[Part]:
    x, y, z = vertex.x, vertex.y + if_positive(vertex.y, placing.stretch, -placing.stretch), vertex.z
    axes, position = placing.axes, placing.position
    return vec3(
        x * axes.x.x + y * axes.y.x + z * axes.z.x + position.x,
        x * axes.x.y + y * axes.y.y + z * axes.z.y + position.y,
        x * axes.x.z + y * axes.y.z + z * axes.z.z + position.z,
    )


@helper
def _add_first(facets: Facets, bath: Bath, count: int) -> None:
    for lane in range(count, WIDTH):
        idle = lane_of(facets, lane)
        idle.a = idle.b = idle.c = zero()
    add_faces(facets, bath, False)


@helper
def _add_clipped(state: State, facets: Facets, bath: Bath, placing: Placing, triangles: Span) -> None:
    outline, spare, count = scratch(WettedPolygon), scratch(WettedPolygon), 0
    for index in range(triangles.first, triangles.last):
        triangle, beyond, outline.count = state.triangles[index], -1.0, 3
        for corner, vertex in ((0, triangle.a), (1, triangle.b), (2, triangle.c)):
            outline.points[corner] = _placed(placing, state.vertices[vertex])
            beyond = max(beyond, _beyond_sides(bath, outline.points[corner]))
        if beyond > 0:
            for side, low, high in ((bath.side, bath.low.x, bath.high.x), (_across(bath), bath.low.z, bath.high.z)):
                _cut(outline, spare, side, high)
                _cut(spare, outline, -side, -low)
        for corner in range(2, outline.count):
            waiting = lane_of(facets, count)
            waiting.a, waiting.b, waiting.c = outline.points[0], outline.points[corner - 1], outline.points[corner]
            count = (count + 1) % WIDTH
            if count == 0:
                add_faces(facets, bath, False)
    _add_first(facets, bath, count)


@helper
def _add_surface(state: State, facets: Facets, bath: Bath, placing: Placing, triangles: Span) -> None:
    if bath.clips:
        _add_clipped(state, facets, bath, placing, triangles)
        return
    for first in range(triangles.first, triangles.last, WIDTH):
        for lane in range(WIDTH):
            triangle, waiting = state.triangles[min(first + lane, triangles.last - 1)], lane_of(facets, lane)
            waiting.a, waiting.b = state.vertices[triangle.a], state.vertices[triangle.b]
            waiting.c = state.vertices[triangle.c]
        facets.a, facets.b, facets.c = (
            _placed(placing, facets.a),
            _placed(placing, facets.b),
            _placed(placing, facets.c),
        )
        _add_first(facets, bath, triangles.last - first)


@inline
def _box_corners(placing: Placing, x: int, y: int, z: int) -> WideVec3:
    return _placed(placing, vec3(signs_of(x), signs_of(y), signs_of(z)))


@inline
def _add_box(facets: Facets, bath: Bath, placing: Placing) -> None:
    """The faces +X, +Y, +Z, −X, −Y and −Z take a lane each, from the lowest bit. The spare lanes have no area."""
    facets.a, facets.c = (
        _box_corners(placing, 0b110001, 0b101010, 0b011100),
        _box_corners(placing, 0b000111, 0b000111, 0b000111),
    )
    facets.b = _box_corners(placing, 0b100101, 0b001011, 0b010110)
    add_faces(facets, bath, True)


@inline
def _place_at_origin(placing: Placing, body: Body, orientation: Quat) -> None:
    placing.axes, placing.position, placing.stretch = axes_of(orientation), rotate(orientation, -body.offset), 0.0


@helper
def _wet_shapes(state: State, body: Body, orientation: Quat, bath: Bath, wetting: Wetting) -> None:
    facets, placing, has_facets = scratch(Facets), scratch(Placing), body.skin.last > body.skin.first
    clear(facets)
    if has_facets:
        _place_at_origin(placing, body, orientation)
        _add_surface(state, facets, bath, placing, body.skin)
    for index in range(body.colliders.first, body.colliders.first if has_facets else body.colliders.last):
        collider = state.colliders[index]
        if collider.surface.last == collider.surface.first:
            continue
        placing.position, is_round = rotate(orientation, collider.offset), collider.kind <= CAPSULE
        if collider.kind == SPHERE and _beyond_sides(bath, placing.position) <= -collider.radius:
            _add_ball(wetting, bath, placing.position, collider.radius)
            continue
        axes, scale = (
            axes_of(compose(orientation, collider.orientation)),
            zero() + collider.radius if is_round else collider.size,
        )
        placing.axes = Axes(axes.x * scale.x, axes.y * scale.y, axes.z * scale.z)
        placing.stretch, has_facets = collider.size.y / collider.radius if is_round else 0.0, True
        if collider.kind == BOX and not bath.clips:
            _add_box(facets, bath, placing)
        else:
            _add_surface(state, facets, bath, placing, collider.surface)
    if has_facets:
        sum_up(facets, bath, wetting)


@helper
def wet_hollow(
    state: State, body: Body, orientation: Quat, hollow_row: HollowRow, bath: Bath, wetting: Wetting
) -> None:
    """What a dry hollow adds: the lid is wetted in place of the lining."""
    facets, placing, lining = scratch(Facets), scratch(Placing), scratch(Wetting)
    _place_at_origin(placing, body, orientation)
    for triangles, sums in ((hollow_row.lid, wetting), (hollow_row.lining, lining)):
        clear(facets)
        clear(sums)
        _add_surface(state, facets, bath, placing, triangles)
        sum_up(facets, bath, sums)
    add_wetting(wetting, lining, -1.0)
    wetting.waterline -= lining.waterline
    wetting.waterline_spread -= lining.waterline_spread


@inline
def is_covered(body: Body, bath: Bath) -> bool:
    return not bath.clips and bath.level > body.reach * (1 + abs(bath.slope.x) + abs(bath.slope.z))


@inline
def is_clear(body: Body, level: float, slope: Vec3) -> bool:
    return level < -body.reach * (1 + abs(slope.x) + abs(slope.z))


@helper
def wet(state: State, body: Body, orientation: Quat, bath: Bath, in_liquid: bool, wetting: Wetting) -> None:
    """`orientation` is the body's in the bath's axes. Air fills every open hollow."""
    clear(wetting)
    if is_clear(body, bath.level, bath.slope):
        return
    # Columns from a far surface would be large numbers that cancel.
    bath.level = min(bath.level, 2 * body.reach * (1 + abs(bath.slope.x) + abs(bath.slope.z)))
    _wet_shapes(state, body, orientation, bath, wetting)
    covered, part = is_covered(body, bath), scratch(Wetting)
    if covered:  # To the last digit, so that a body as dense as the liquid hangs still.
        wetting.volume, wetting.moment = body.solid_volume, rotate(orientation, body.solid_center) * body.solid_volume
        wetting.waterline, wetting.waterline_spread = zero(), zero()
    for index in range(body.hollows.first, body.hollows.last):
        hollow_row = state.hollow_rows[index]
        if hollow_row.lid.last == hollow_row.lid.first or (in_liquid and hollow_row.flooded < 1):
            wet_hollow(state, body, orientation, hollow_row, bath, part)
            if covered:
                part.volume, part.moment = hollow_row.volume, rotate(orientation, hollow_row.center) * hollow_row.volume
            else:
                wetting.waterline += part.waterline
                wetting.waterline_spread += part.waterline_spread
            add_wetting(wetting, part, 1 - hollow_row.flooded)
    wetting.volume *= body.displacement
    wetting.moment *= body.displacement
    wetting.waterline *= body.displacement
    wetting.waterline_spread *= body.displacement
