"""Gives each node its room, its links' areas and its share of liquid, and then its fill and its links' speeds."""

from typing import Annotated, Final

from physics.jit.blocks import in_lane
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, clear, lane_of, scratch
from physics.jit.values import dot
from physics.liquid.casts import Hit, cast_drop
from physics.liquid.grid import place_of, step_to
from physics.liquid.layout import LINKS, NO_SITE, WET, GridNode
from physics.liquid.twists import part
from physics.state import FAR, NONE, State

BLUR: Final = 0.1  # Each neighbour's share in a node's fill, against its own.
TRACE: Final = 1e-6  # The share of the next links along, which serves a link that no drop reached.
LEAST_NARROWING: Final = 1e-4


class Around(Row):
    """The cells of which a node is each corner."""

    cells: Annotated[Array[int], 8]
    narrowing: Annotated[Array[float], LINKS]  # The most that any of them changes each link's area.


@helper
def _measure_room(state: State, index: int, around: Around, node: GridNode) -> None:
    """Sum up the room and the links' bulks of a node that has a cut cell, and find who owns and who cuts its links."""
    node.room = 0.0
    for link in range(LINKS):
        node.bulk[link], around.narrowing[link] = 0.0, LEAST_NARROWING
    for corner in range(8):
        cut, is_cut = state.cut_cells[around.cells[corner]], state.sites[around.cells[corner]].is_cut
        own = in_lane(cut.room, corner) if is_cut else 0.125
        node.room += own
        for axis in range(3):
            link, bulk = 2 * axis + 1 - (corner >> axis & 1), 0.25
            if is_cut:
                bulk = own + (0.0 if cut.closed[axis] >> corner & 1 else in_lane(cut.room, corner ^ 1 << axis))
                if abs(bulk - 0.25) > around.narrowing[link]:
                    around.narrowing[link] = abs(bulk - 0.25)
                    node.owners[link] = int(in_lane(cut.owners[axis].value, corner))
            node.bulk[link] += bulk
    for link in range(LINKS):
        # The cell at a link's low end speaks for both ends, so that they agree.
        corner = (1 - link % 2) << link // 2
        cut = state.cut_cells[around.cells[corner]]
        if state.sites[around.cells[corner]].is_cut and cut.closed[link // 2] & 1:
            node.cut |= 1 << link
            node.owners[link] = int(in_lane(cut.owners[link // 2].value, corner))
        node.is_walled |= node.owners[link] != NONE


@kernel
def gather_nodes(state: State, first: int, last: int) -> None:
    """Sum up at each node what the cells around it have for it."""
    around = scratch(Around)
    for index in range(first, last):
        node, is_used, is_cut = state.grid_nodes[index], False, False
        for corner in range(8):
            around.cells[corner] = step_to(state, index, corner, 0)
            cell = state.sites[around.cells[corner]]
            is_used, is_cut = is_used or cell.drop_count > 0, is_cut or cell.is_cut
        if not is_used:
            node.volume = node.fill = node.pressure = node.crowding = 0.0
            node.room, node.is_used, node.is_wet, node.equation = 1.0, False, False, 0
            continue
        clear(node)
        node.room, node.is_used = 1.0, True
        for link in range(LINKS):
            node.bulk[link], node.owners[link] = 1.0, NONE
        if is_cut:
            _measure_room(state, index, around, node)
        volume = mass = viscosity = 0.0
        for corner in range(8):
            if state.sites[around.cells[corner]].drop_count > 0:
                sums = lane_of(state.cell_sums[around.cells[corner]], corner)
                volume, mass, viscosity = volume + sums.volume, mass + sums.mass, viscosity + sums.viscosity
                for axis in range(3):
                    outer = 2 * axis + (corner >> axis & 1)
                    node.mass[outer] += part(sums.outer_mass, axis)
                    node.mass[outer ^ 1] += part(sums.inner_mass, axis)
                    node.momentum[outer] += part(sums.outer_momentum, axis)
                    node.momentum[outer ^ 1] += part(sums.inner_momentum, axis)
        node.volume, node.density = volume, state.liquid_grids[state.sites[index].grid].density
        if volume > 1e-20:
            node.density, node.viscosity = mass / volume, viscosity / volume


@helper
def _adopt(state: State, row: int, index: int, hit: Hit) -> None:
    drop, move, least = state.drops[row], state.drop_moves[row], FAR
    grid, move.node = state.liquid_grids[state.sites[index].grid], NO_SITE
    cast_drop(state, grid, drop.position, drop.position, True, hit)
    for number in range(64 if hit.obstacle == NONE else 0):
        # From each corner, one step farther out along any of the axes.
        corner, further = number & 7, number >> 3
        site = step_to(
            state, step_to(state, step_to(state, index, corner, 1), further & corner, 1), further & ~corner, 0
        )
        node, way = state.grid_nodes[site], place_of(state, state.sites[site]) - drop.position
        if further != 0 and node.is_used and node.volume > 0 and dot(way, way) < least:
            cast_drop(state, grid, drop.position, drop.position + way, True, hit)
            if hit.obstacle == NONE:
                least, move.node = dot(way, way), site
    if move.node != NO_SITE:
        state.grid_nodes[move.node].volume += state.free_liquids[drop.liquid].drop_volume / grid.cell**3


@kernel
def adopt_orphans(state: State, first: int, last: int) -> None:
    """Give each drop in a nook with no corner to the nearest node in sight. Else the nook would swallow any amount."""
    hit = scratch(Hit)
    for index in range(first, last):
        site = state.sites[index]
        for row in range(site.first_drop, site.first_drop + site.drop_count * site.has_orphans):
            if state.drop_moves[row].seen == 0:
                _adopt(state, row, index, hit)


@inline
def is_open(node: GridNode, link: int) -> bool:
    return node.cut >> link & 1 == 0


@kernel
def fill_nodes(state: State, first: int, last: int) -> None:
    """Find how full each node is, and its links' speeds before and after gravity."""
    fall = state.settings.gravity * state.liquid_substep
    for index in range(first, last):
        node, site = state.grid_nodes[index], state.sites[index]
        if not node.is_used:
            continue
        volume, room = node.volume, node.room + 1e-9
        for link in range(LINKS):
            mass = node.mass[link] + TRACE * node.mass[link ^ 1]
            momentum = node.momentum[link] + TRACE * node.momentum[link ^ 1]
            if is_open(node, link):
                other = state.grid_nodes[site.near[link]]
                volume, room = volume + BLUR * other.volume, room + BLUR * other.room
                if other.is_used:
                    mass += other.mass[link ^ 1] + TRACE * other.mass[link]
                    momentum += other.momentum[link ^ 1] + TRACE * other.momentum[link]
            node.last_speed[link] = momentum / mass if mass > 1e-30 else 0.0
            node.speed[link] = node.last_speed[link] + part(fall, link // 2)
        node.fill = min(volume / room, 1.0) if node.room > 0 else 0.0
        node.is_wet = node.fill > WET


@helper
def root_of(state: State, site: int) -> int:
    """Return the first node of a node's region, and shorten the way there."""
    nodes = state.grid_nodes
    while nodes[site].region != site:
        nodes[site].region = nodes[nodes[site].region].region
        site = nodes[site].region
    return site


@helper
def find_regions(state: State, wet_only: bool) -> None:
    """Set the `region` of each node that has liquid, or that is wet, to the first that open links join it to."""
    nodes = state.grid_nodes
    for index in range(state.live_sites.first, state.live_sites.last):
        node = nodes[index]
        node.region = index if (node.is_wet if wet_only else node.volume > 0) else NO_SITE
        for axis in range(3 if node.region != NO_SITE else 0):
            other = state.sites[index].near[2 * axis]
            if nodes[other].region != NO_SITE and is_open(node, 2 * axis):
                one, two = root_of(state, index), root_of(state, other)
                nodes[max(one, two)].region = min(one, two)
    for index in range(state.live_sites.first, state.live_sites.last):
        nodes[index].region = nodes[nodes[index].region].region
