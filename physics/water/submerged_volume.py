"""What part of a body lies under a plane and between the sides of a box: its volume and its waterline."""

import math
from typing import Annotated

from physics.algebra import Axes, Quat, axes_of, compose, rotate, zero
from physics.jit.blocks import signs_of
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, Span, clear, lane_of, scratch
from physics.jit.values import WIDTH, Part, Vec3, Vector, WideVec3, dot, if_positive, larger, length, vec3
from physics.state import BOX, CAPSULE, SPHERE, Body, State
from physics.water.face_integrals import FaceBatch, FluidRegion, WettedSums, add_faces, add_wetted, finish_batch
from physics.water.layout import HollowRow


class WettedPolygon(Row):
    """A triangle while it is clipped to the sides of a fluid."""

    count: int
    points: Annotated[Array[Vec3], 10]


class Placing(Row):
    """Where a surface's vertices go. A capsule is a unit sphere that is pulled apart at its equator by `stretch`."""

    axes: Axes  # With its scale.
    position: Vec3
    stretch: float


@inline
def _across(region: FluidRegion) -> Vec3:
    return vec3(-region.side.z, 0.0, region.side.x)


@inline
def _beyond_sides(region: FluidRegion, point: Vec3) -> float:
    place = vec3(dot(point, region.side), 0.0, dot(point, _across(region)))
    beyond = larger(region.low - place, place - region.high)
    return max(beyond.x, beyond.z)


@inline
def set_sides(region: FluidRegion, side: Vec3, middle: Vec3, size: Vec3, reach: float) -> None:
    """Give a region the sides of a box whose X axis is `side`."""
    region.side = side
    place = vec3(dot(middle, side), 0.0, dot(middle, _across(region)))
    region.low, region.high = place - size / 2, place + size / 2
    region.clips = _beyond_sides(region, zero()) > -reach


@helper
def _clip_polygon(outline: WettedPolygon, kept: WettedPolygon, side: Vec3, limit: float) -> None:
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
def _add_sphere(wetted: WettedSums, region: FluidRegion, center: Vec3, radius: float) -> None:
    up = vec3(-region.slope.x, 1.0, -region.slope.z)
    upright = 1 / length(up)
    depth = min((region.level - dot(center, up)) * upright + radius, 2 * radius)
    if depth <= 0:
        return
    volume = math.pi * depth * depth * (3 * radius - depth) / 3
    wetted.volume += volume
    wetted.moment += (center - up * (upright * 3 * (2 * radius - depth) ** 2 / (4 * (3 * radius - depth)))) * volume
    square = depth * (2 * radius - depth)  # Of the waterline's radius.
    disc, middle = math.pi * square, center + up * (upright * (depth - radius))
    wetted.waterline += vec3(1.0, middle.x, middle.z) * (disc * upright)
    spread = vec3(middle.x**2 + square / 4, middle.z**2 + square / 4, middle.x * middle.z)
    wetted.waterline_spread += spread * (disc * upright)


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
def _add_partial_batch(batch: FaceBatch, region: FluidRegion, count: int) -> None:
    """Add only the first `count` faces of a batch."""
    for lane in range(count, WIDTH):
        idle = lane_of(batch, lane)
        idle.a = idle.b = idle.c = zero()
    add_faces(batch, region, False)


@helper
def _add_clipped(state: State, batch: FaceBatch, region: FluidRegion, placing: Placing, triangles: Span) -> None:
    outline, spare, count = scratch(WettedPolygon), scratch(WettedPolygon), 0
    for index in range(triangles.first, triangles.last):
        triangle, beyond, outline.count = state.triangles[index], -1.0, 3
        for corner, vertex in ((0, triangle.a), (1, triangle.b), (2, triangle.c)):
            outline.points[corner] = _placed(placing, state.vertices[vertex])
            beyond = max(beyond, _beyond_sides(region, outline.points[corner]))
        if beyond > 0:
            for side, low, high in (
                (region.side, region.low.x, region.high.x),
                (_across(region), region.low.z, region.high.z),
            ):
                _clip_polygon(outline, spare, side, high)
                _clip_polygon(spare, outline, -side, -low)
        for corner in range(2, outline.count):
            waiting = lane_of(batch, count)
            waiting.a, waiting.b, waiting.c = outline.points[0], outline.points[corner - 1], outline.points[corner]
            count = (count + 1) % WIDTH
            if count == 0:
                add_faces(batch, region, False)
    _add_partial_batch(batch, region, count)


@helper
def _add_surface(state: State, batch: FaceBatch, region: FluidRegion, placing: Placing, triangles: Span) -> None:
    if region.clips:
        _add_clipped(state, batch, region, placing, triangles)
        return
    for first in range(triangles.first, triangles.last, WIDTH):
        for lane in range(WIDTH):
            triangle, waiting = state.triangles[min(first + lane, triangles.last - 1)], lane_of(batch, lane)
            waiting.a, waiting.b = state.vertices[triangle.a], state.vertices[triangle.b]
            waiting.c = state.vertices[triangle.c]
        batch.a, batch.b, batch.c = _placed(placing, batch.a), _placed(placing, batch.b), _placed(placing, batch.c)
        _add_partial_batch(batch, region, triangles.last - first)


@inline
def _box_corners(placing: Placing, x: int, y: int, z: int) -> WideVec3:
    return _placed(placing, vec3(signs_of(x), signs_of(y), signs_of(z)))


@inline
def _add_box(batch: FaceBatch, region: FluidRegion, placing: Placing) -> None:
    """Add a box's faces.

    Its +X, +Y, +Z, −X, −Y and −Z take a lane each, from the lowest bit; the spare lanes have no area.
    """
    batch.a = _box_corners(placing, 0b110001, 0b101010, 0b011100)
    batch.c = _box_corners(placing, 0b000111, 0b000111, 0b000111)
    batch.b = _box_corners(placing, 0b100101, 0b001011, 0b010110)
    add_faces(batch, region, True)


@inline
def _place_at_origin(placing: Placing, body: Body, orientation: Quat) -> None:
    placing.axes, placing.position, placing.stretch = axes_of(orientation), rotate(orientation, -body.offset), 0.0


@helper
def _integrate_shapes(state: State, body: Body, orientation: Quat, region: FluidRegion, wetted: WettedSums) -> None:
    batch, placing, has_faces = scratch(FaceBatch), scratch(Placing), body.skin.last > body.skin.first
    clear(batch)
    if has_faces:
        _place_at_origin(placing, body, orientation)
        _add_surface(state, batch, region, placing, body.skin)
    for index in range(body.colliders.first, body.colliders.first if has_faces else body.colliders.last):
        collider = state.colliders[index]
        if collider.surface.last == collider.surface.first:
            continue
        placing.position, is_round = rotate(orientation, collider.offset), collider.kind <= CAPSULE
        if collider.kind == SPHERE and _beyond_sides(region, placing.position) <= -collider.radius:
            _add_sphere(wetted, region, placing.position, collider.radius)
            continue
        axes = axes_of(compose(orientation, collider.orientation))
        scale = zero() + collider.radius if is_round else collider.size
        placing.axes = Axes(axes.x * scale.x, axes.y * scale.y, axes.z * scale.z)
        placing.stretch, has_faces = collider.size.y / collider.radius if is_round else 0.0, True
        if collider.kind == BOX and not region.clips:
            _add_box(batch, region, placing)
        else:
            _add_surface(state, batch, region, placing, collider.surface)
    if has_faces:
        finish_batch(batch, region, wetted)


@helper
def integrate_hollow(
    state: State, body: Body, orientation: Quat, hollow: HollowRow, region: FluidRegion, wetted: WettedSums
) -> None:
    """Fill `wetted` with what a dry hollow adds: the lid is wetted in place of the lining."""
    batch, placing, lining = scratch(FaceBatch), scratch(Placing), scratch(WettedSums)
    _place_at_origin(placing, body, orientation)
    for triangles, sums in ((hollow.lid, wetted), (hollow.lining, lining)):
        clear(batch)
        clear(sums)
        _add_surface(state, batch, region, placing, triangles)
        finish_batch(batch, region, sums)
    add_wetted(wetted, lining, -1.0)
    wetted.waterline -= lining.waterline
    wetted.waterline_spread -= lining.waterline_spread


@helper
def _remove_inner_liquid(
    state: State, body: Body, orientation: Quat, hollow: HollowRow, region: FluidRegion, wetted: WettedSums
) -> None:
    """Take from `wetted` the liquid that lies under a hollow's trapped air."""
    level, slope, part = region.level, region.slope, scratch(WettedSums)
    if hollow.inner_level < level:
        region.level, region.slope = hollow.inner_level, zero()
    integrate_hollow(state, body, orientation, hollow, region, part)
    add_wetted(wetted, part, -1.0)
    region.level, region.slope = level, slope


@helper
def whole_volume(state: State, body: Body, whole: WettedSums) -> None:
    """Fill `whole` with all the air that a body can displace: its shapes, and its sealed hollows."""
    clear(whole)
    volume, moment = body.solid_volume, body.solid_center * body.solid_volume
    for index in range(body.hollows.first, body.hollows.last):
        hollow = state.hollow_rows[index]
        if hollow.lid.last == hollow.lid.first:
            volume, moment = volume + hollow.volume, moment + hollow.center * hollow.volume
    whole.volume, whole.moment = volume * body.displacement, rotate(body.orientation, moment) * body.displacement


@inline
def is_covered(body: Body, region: FluidRegion) -> bool:
    """Return whether all of a body's bounding sphere is in a region."""
    return not region.clips and region.level > body.reach * (1 + abs(region.slope.x) + abs(region.slope.z))


@inline
def is_clear(body: Body, level: float, slope: Vec3) -> bool:
    """Return whether all of a body's bounding sphere is above a plane."""
    return level < -body.reach * (1 + abs(slope.x) + abs(slope.z))


@helper
def integrate_body(
    state: State, body: Body, orientation: Quat, region: FluidRegion, in_liquid: bool, wetted: WettedSums
) -> None:
    """Fill `wetted` with the sums over what of a body is in a region.

    `orientation` is the body's in the region's axes. Air fills every open hollow.
    """
    clear(wetted)
    if is_clear(body, region.level, region.slope):
        return
    # Columns from a far surface would be large numbers that cancel.
    region.level = min(region.level, 2 * body.reach * (1 + abs(region.slope.x) + abs(region.slope.z)))
    _integrate_shapes(state, body, orientation, region, wetted)
    covered, part = is_covered(body, region), scratch(WettedSums)
    if covered:  # To the last digit, so that a body as dense as the liquid hangs still.
        wetted.volume, wetted.moment = body.solid_volume, rotate(orientation, body.solid_center) * body.solid_volume
        wetted.waterline, wetted.waterline_spread = zero(), zero()
    for index in range(body.hollows.first, body.hollows.last):
        hollow = state.hollow_rows[index]
        if hollow.lid.last == hollow.lid.first or (in_liquid and hollow.flooded < 1):
            integrate_hollow(state, body, orientation, hollow, region, part)
            if covered:
                part.volume, part.moment = hollow.volume, rotate(orientation, hollow.center) * hollow.volume
            else:
                wetted.waterline += part.waterline
                wetted.waterline_spread += part.waterline_spread
            add_wetted(wetted, part, 1.0 if hollow.traps_air else 1 - hollow.flooded)
            if hollow.traps_air:
                _remove_inner_liquid(state, body, orientation, hollow, region, wetted)
    wetted.volume *= body.displacement
    wetted.moment *= body.displacement
    wetted.waterline *= body.displacement
    wetted.waterline_spread *= body.displacement
