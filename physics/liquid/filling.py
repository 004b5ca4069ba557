"""Finds which of the places in `spare_drops` are free for a new drop."""

from physics.algebra import to_local, zero
from physics.collision.aabb_tree import next_in_aabb, next_on_path
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, cross, larger, length, smaller, vec3
from physics.liquid.casts import INFLATION, corners_of, distance_from, meets
from physics.liquid.layout import Obstacle
from physics.liquid.obstacles import list_obstacles, uncouple_all
from physics.state import FAR, MESH, NONE, State
from physics.water.dry_hollows import NUDGE_X, NUDGE_Z, exposure_at, is_in_hollow


@helper
def _is_in_mesh(state: State, obstacle: Obstacle, point: Vec3) -> bool:
    """Return whether a mesh winds round a point, by the triangles both above and below it. An open sheet does not."""
    collider = state.colliders[obstacle.collider]
    nodes, reach, above, below = state.meshes[collider.geometry], 2 * length(collider.half), 0, 0
    point += vec3(NUDGE_X, 0.0, NUDGE_Z) * reach
    start, way = (point - vec3(0.0, reach, 0.0)) / obstacle.size, vec3(0.0, 2 * reach, 0.0) / obstacle.size
    node = next_on_path(state.mesh_nodes, nodes.first, nodes.last, start, way, zero())
    while node < nodes.last:
        a, b, c = corners_of(state, obstacle, node)
        a, b, c = a - point, b - point, c - point
        u, v, w = cross(b, c).y, cross(c, a).y, cross(a, b).y
        facing = int(min(u, v, w) > 0) - int(max(u, v, w) < 0)
        is_above = facing * (u * a.y + v * b.y + w * c.y) > 0
        above, below = above + facing * is_above, below - facing * (not is_above)
        node = next_on_path(state.mesh_nodes, node + 1, nodes.last, start, way, zero())
    return above > 0 and below > 0


@kernel
def list_solids(state: State, first: int, last: int) -> None:
    """List the obstacles around the places."""
    state.drops_low, state.drops_high = zero() + FAR, zero() - FAR
    for index in range(first, last):
        place = state.spare_drops[index].position
        state.drops_low, state.drops_high = smaller(state.drops_low, place), larger(state.drops_high, place)
    uncouple_all(state)
    list_obstacles(state, 0.0, 0.0, False, 0.0)


@kernel
def drop_buried(state: State, first: int, last: int) -> None:
    """Mark as gone each that is within a solid."""
    tree = state.obstacle_tree
    for index in range(first, last):
        drop = state.spare_drops[index]
        grid = state.liquid_grids[state.free_liquids[drop.liquid].grid]
        leaf = next_in_aabb(tree, 0, tree.count, drop.position, drop.position)
        while leaf < tree.count:
            obstacle = state.obstacles[tree[leaf].item]
            point = to_local(obstacle.axes, drop.position - obstacle.position)
            if obstacle.kind == MESH:
                is_within = _is_in_mesh(state, obstacle, point)
            else:
                is_within = distance_from(state, obstacle, point)[0] < INFLATION * grid.cell
            if is_within and meets(grid, obstacle):
                drop.liquid = NONE
            leaf = next_in_aabb(tree, leaf + 1, tree.count, drop.position, drop.position)


@kernel
def find_in_hollow(state: State, first: int, last: int) -> None:
    """Mark as gone each that is outside `sought_hollow`."""
    for index in range(first, last):
        drop = state.spare_drops[index]
        if not is_in_hollow(state, state.sought_hollow[0], drop.position):
            drop.liquid = NONE


@kernel
def drop_sheltered(state: State, first: int, last: int) -> None:
    """Mark as gone each that is in a dry hollow."""
    for index in range(first, last):
        drop = state.spare_drops[index]
        if exposure_at(state, drop.position, NONE) < 0.5:
            drop.liquid = NONE
