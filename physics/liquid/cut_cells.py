"""Cuts cells by solids, however thin: which edges are closed, and which corners a point can use.

A point uses only the corners on its own side of the walls (after Guendelman, Selle, Losasso and Fedkiw, 2005). Free
space is shared among the corners by the same weights as liquid, so a cut cell that is full is exactly full.
"""

from typing import Annotated, Final

from physics.algebra import Axes, broadcast, to_local, unit
from physics.collision.aabb_tree import next_in_aabb
from physics.jit.blocks import greatest, in_lane, signs_of, swap_halves, swap_lanes, swap_pairs, total, totals
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Float32, Row, lane_of, scratch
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
    lowest_bit,
    positive_bits,
    smaller,
    vec3,
    wide,
)
from physics.liquid.casts import INFLATION, corners_of, meets
from physics.liquid.grid import place_of
from physics.liquid.layout import CutCell, Obstacle, Site
from physics.state import CAPSULE, CYLINDER, MESH, State

MOST_WALLS: Final = 512  # In one cell. Solids past that are left to the sweep.
SAMPLES: Final = 32  # Points by which a cell's free space is measured. No two have the same depth along any axis.
ALL: Final = 255


class Wall(Row):
    """A face of a convex solid that passes through a cell. Lengths are in cells."""

    distances: Lanes  # Of the corners.
    bulge: Float32  # A round face is nearer than they tell, by this times Σ f·(1 − f) over the axes.
    solid_ends: bool  # It is its solid's last.
    owner: int


class Walls(Row):
    """The solids in one cell."""

    count: int
    walls: Annotated[Array[Wall], MOST_WALLS]


@inline
def corner_bits() -> WideVec3:
    """Return the corners of the unit cube."""
    return larger(vec3(signs_of(0xAA), signs_of(0xCC), signs_of(0xF0)), 0.0)


@inline
def trilinear(place: Vec3) -> Lanes:
    """Return the weights of a cell's corners at a point within it."""
    shares = abs(corner_bits() - 1.0 + broadcast(place))
    return shares.x * shares.y * shares.z


@inline
def weights_among(place: Vec3, seen: int) -> Lanes:
    """Return the weights of some of the corners at a point. They sum to 1."""
    if seen == ALL:
        return trilinear(place)
    weights = if_positive(signs_of(seen), trilinear(place) + 1e-9, 0.0)
    return weights * (1 / max(total(weights), 1e-30))


@inline
def _at_corners(base: float, slope: Vec3) -> Lanes:
    return dot(corner_bits(), broadcast(slope)) + base


@inline
def _add_wall(walls: Walls, distances: Lanes, bulge: float) -> bool:
    """Add a face, unless all of the cell is behind it. Return False if all is before it, or there is no room."""
    if positive_bits(distances - 0.75 * bulge) == ALL or walls.count == MOST_WALLS:
        return False
    if any_positive(distances):
        wall = walls.walls[walls.count]
        wall.distances, wall.bulge, wall.solid_ends = distances, bulge, False
        walls.count += 1
    return True


@helper
def _end_solid(walls: Walls, first: int, owner: int, is_there: bool) -> None:
    if not is_there or first == MOST_WALLS:
        walls.count = first
        return
    if walls.count == first:  # It fills the cell.
        walls.walls[first].distances, walls.walls[first].bulge, walls.count = wide(-1.0), 0.0, first + 1
    for index in range(first, walls.count):
        walls.walls[index].owner, walls.walls[index].solid_ends = owner, index == walls.count - 1


@helper
def _add_faces(state: State, walls: Walls, obstacle: Obstacle, base: Vec3, cell: float) -> bool:
    """Add the faces of a polytope. `base` is the cell's lowest corner, in its frame."""
    x, y, z = obstacle.axes
    edges = Axes(vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z))
    middle = broadcast(base + (edges.x + edges.y + edges.z) * (cell / 2))
    for index in range(obstacle.planes.first, obstacle.planes.last):
        planes = state.obstacle_planes[index]
        normals = planes.normal
        slopes = abs(
            vec3(dot(normals, broadcast(edges.x)), dot(normals, broadcast(edges.y)), dot(normals, broadcast(edges.z)))
        )
        distances, half = (dot(normals, middle) - planes.level) * (1 / cell), (slopes.x + slopes.y + slopes.z) * 0.5
        if any_positive(distances - half - 2 * INFLATION):
            return False
        crossing = positive_bits(distances + half)
        while crossing != 0:
            plane = lane_of(planes, lowest_bit(crossing))
            crossing &= crossing - 1
            height = (dot(plane.normal, base) - plane.level) / cell - INFLATION
            if not _add_wall(walls, _at_corners(height, to_local(edges, plane.normal)), 0.0):
                return False
    return True


@helper
def _add_round(walls: Walls, obstacle: Obstacle, base: Vec3, cell: float) -> bool:
    """Add a sphere, a capsule or a cylinder."""
    start, (x, y, z) = base / cell, obstacle.axes
    corners = vec3(_at_corners(start.x, x), _at_corners(start.y, y), _at_corners(start.z, z))
    middle, half = totals(corners) / 8, obstacle.size.y / cell if obstacle.kind >= CAPSULE else 0.0
    radius = (obstacle.size.x if obstacle.kind == CYLINDER else obstacle.radius) / cell + INFLATION
    if obstacle.kind == CYLINDER:
        if not (
            _add_wall(walls, corners.y - half - INFLATION, 0.0) and _add_wall(walls, -corners.y - half - INFLATION, 0.0)
        ):
            return False
        half = 1e18
    distances = length(vec3(corners.x, corners.y - smaller(larger(corners.y, -half), half), corners.z)) - radius
    central = length(vec3(middle.x, middle.y - min(max(middle.y, -half), half), middle.z)) - radius
    return _add_wall(walls, distances, max(total(distances) / 8 - central, 0.0) / 0.75)


@helper
def _add_triangles(state: State, walls: Walls, obstacle: Obstacle, origin: Vec3, cell: float) -> None:
    """Add each triangle of a mesh as a thin prism. `origin` is the cell's lowest corner, in the world."""
    nodes, axes = state.meshes[state.colliders[obstacle.collider].geometry], obstacle.axes
    base, middle = to_local(axes, origin - obstacle.position), to_local(axes, origin + cell / 2 - obstacle.position)
    half = to_local(Axes(abs(axes.x), abs(axes.y), abs(axes.z)), vec3(0.51, 0.51, 0.51) * cell)
    low, high = (middle - half) / obstacle.size, (middle + half) / obstacle.size
    node = next_in_aabb(state.mesh_nodes, nodes.first, nodes.last, low, high)
    while node < nodes.last:
        (a, b, c), first = corners_of(state, obstacle, node), walls.count
        face = unit(cross(b - a, c - a))
        is_there = True
        for normal, point in (
            (face, a),
            (-face, a),
            (unit(cross(b - a, face)), a),
            (unit(cross(c - b, face)), b),
            (unit(cross(a - c, face)), c),
        ):
            slope = axes.x * normal.x + axes.y * normal.y + axes.z * normal.z
            is_there = is_there and _add_wall(
                walls, _at_corners(dot(normal, base - point) / cell - INFLATION, slope), 0.0
            )
        _end_solid(walls, first, obstacle.coupled, is_there)
        node = next_in_aabb(state.mesh_nodes, node + 1, nodes.last, low, high)


@helper
def _find_walls(state: State, site: Site, walls: Walls) -> None:
    grid, tree, origin, walls.count = state.liquid_grids[site.grid], state.obstacle_tree, place_of(state, site), 0
    low, high = origin - INFLATION * grid.cell, origin + (1 + INFLATION) * grid.cell
    leaf = next_in_aabb(tree, 0, tree.count, low, high)
    while leaf < tree.count:
        obstacle, first = state.obstacles[tree[leaf].item], walls.count
        if meets(grid, obstacle):
            base = to_local(obstacle.axes, origin - obstacle.position)
            if obstacle.kind == MESH:
                _add_triangles(state, walls, obstacle, origin, grid.cell)
            elif obstacle.kind <= CYLINDER:
                _end_solid(walls, first, obstacle.coupled, _add_round(walls, obstacle, base, grid.cell))
            else:
                _end_solid(walls, first, obstacle.coupled, _add_faces(state, walls, obstacle, base, grid.cell))
        leaf = next_in_aabb(tree, leaf + 1, tree.count, low, high)


@inline
def _clip(enter: Lanes, leave: Lanes, start: Lanes, end: Lanes) -> tuple[Lanes, Lanes]:
    """Cut the stretches of eight segments down to what is behind a face, given their ends' distances from it."""
    crossing = start / (start - end)
    enter = if_positive(start, larger(enter, if_positive(end, wide(2.0), crossing)), enter)
    return enter, if_positive(end, if_positive(start, leave, smaller(leave, crossing)), leave)


@inline
def _across(lanes: Lanes, axis: int) -> Lanes:
    """Return for each corner what the other end of its edge along an axis has."""
    return swap_lanes(lanes) if axis == 0 else swap_pairs(lanes) if axis == 1 else swap_halves(lanes)


@inline
def _bits_across(bits: int, axis: int) -> int:
    low, stride = (0x55, 0x33, 0x0F)[axis], 1 << axis
    return (bits & low) << stride | bits >> stride & low


@helper
def _close_edges(walls: Walls, axis: int, cut: CutCell) -> None:
    """Find which edges along an axis run into a solid, from either end; and whose it is, or whose is nearest."""
    soonest, struck, owners = wide(1e9), wide(0.0), wide(0.0)
    enter, leave, entered, gap = wide(0.0), wide(1.0), wide(0.0), wide(0.0)
    for index in range(walls.count):
        wall, before = walls.walls[index], enter
        others = _across(wall.distances, axis)
        enter, leave = _clip(enter, leave, wall.distances, others)
        entered, gap = if_positive(enter - before, wide(index), entered), larger(gap, wall.distances + others)
        if wall.solid_ends:
            rank = if_positive(enter - leave, gap + 2.0, enter)
            struck, owners = (
                if_positive(soonest - rank, entered, struck),
                if_positive(soonest - rank, wide(wall.owner), owners),
            )
            soonest, enter, leave, entered, gap = (
                smaller(soonest, rank),
                wide(0.0),
                wide(1.0),
                wide(index + 1),
                wide(0.0),
            )
            entered = smaller(entered, walls.count - 1.0)
    closed = positive_bits(1.5 - soonest)
    cut.closed[axis], cut.owners[axis].value = closed | _bits_across(closed, axis), owners
    for side in range(2 if cut.closed[axis] & 1 else 0):
        distances = walls.walls[int(in_lane(struck, (1 - side) << axis))].distances
        cut.normals[2 * axis + side] = unit(totals((corner_bits() - 0.5) * distances))


@inline
def _seen_from(walls: Walls, cut: CutCell, place: Vec3) -> int:
    """Return a bit for each corner that a point sees, or that open edges join to one that it sees."""
    weights, roundness, hidden = trilinear(place), -dot(place, place - 1.0), 0
    enter, leave = wide(0.0), wide(1.0)
    for index in range(walls.count):
        wall = walls.walls[index]
        distance = total(weights * wall.distances) - wall.bulge * roundness
        enter, leave = _clip(enter, leave, wide(distance), wall.distances)
        if wall.solid_ends:
            hidden, enter, leave = hidden | ~positive_bits(enter - leave), wide(0.0), wide(1.0)
    seen, before = ALL & ~hidden, 0
    while seen != before:
        before = seen
        for axis in range(3):
            seen |= _bits_across(seen & ~cut.closed[axis], axis)
    return seen


@inline
def _weights_along(cut: CutCell, place: Vec3, seen: int, axis: int) -> Lanes:
    skirted = cut.closed[axis] & seen & _bits_across(seen, axis)
    return weights_among(place, seen & ~skirted if seen != skirted else seen)


@inline
def link_weights(cut: CutCell, place: Vec3, seen: int) -> WideVec3:
    """Return the corners' weights for each axis of a drop's velocity.

    A closed edge of which it sees both ends is one that it goes past, as at the rim of a hole. That must not stop it.
    """
    return vec3(
        _weights_along(cut, place, seen, 0), _weights_along(cut, place, seen, 1), _weights_along(cut, place, seen, 2)
    )


@inline
def place_in_cell(position: Vec3, origin: Vec3, per_cell: float) -> Vec3:
    """Return a point's place in the cell whose lowest corner is at `origin`, from 0 to 1."""
    return smaller(larger((position - origin) * per_cell, 0.0), 1.0)


@kernel
def cut_cells(state: State, first: int, last: int) -> None:
    """Cut each cell by the obstacles, and find which corners each of its drops can use."""
    walls = scratch(Walls)
    for index in range(first, last):
        site, cut = state.sites[index], state.cut_cells[index]
        _find_walls(state, site, walls)
        site.is_cut = site.has_orphans = False
        for axis in range(3 if walls.count > 0 else 0):
            _close_edges(walls, axis, cut)
            site.is_cut |= cut.closed[axis] != 0
        origin, per_cell = place_of(state, site), 1 / state.liquid_grids[site.grid].cell
        for row in range(site.first_drop, site.first_drop + site.drop_count):
            seen = (
                _seen_from(walls, cut, place_in_cell(state.drops[row].position, origin, per_cell))
                if site.is_cut
                else ALL
            )
            state.drop_moves[row].seen, state.drop_moves[row].site = seen, index
            site.has_orphans |= seen == 0
        if site.is_cut:
            room = wide(0.0)
            for sample in range(0 if walls.count == 1 and greatest(walls.walls[0].distances) < 0 else SAMPLES):
                place = (vec3(float(sample), float(sample * 7 % SAMPLES), float(sample * 19 % SAMPLES)) + 0.5) / SAMPLES
                room += weights_among(place, _seen_from(walls, cut, place))
            cut.room = room * (1 / SAMPLES)
