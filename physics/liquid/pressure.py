"""The pressure that keeps a liquid's volume, with free bodies' velocities as unknowns of the same solve.

The coupling is that of Batty, Bertails and Bridson (2007), and the surface is a ghost fluid's (Gibou et al., 2002). A
second lane of the solve undoes crowding (after Kugelstadt et al., 2019): it moves drops, and gives them no speed.
"""

import math
from typing import Final

from physics.algebra import zero
from physics.jit.blocks import signs_of
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, clear, lane_of, scratch
from physics.jit.store import make_room
from physics.jit.values import Vec3, dot, if_positive, length, vec3, wide
from physics.liquid.braces import give_way
from physics.liquid.coupling import begin_solve, end_solve, try_solve
from physics.liquid.grid import place_of
from physics.liquid.layout import CROWDING, FIRST_PROBE, LINKS, NO_SITE, PRESSURE, WET, Eight, GridNode
from physics.liquid.nodes import find_regions, is_open
from physics.liquid.obstacles import press_at
from physics.liquid.seepage import seep
from physics.liquid.solver import add_lever, solve, start_equations
from physics.liquid.twists import (
    add_outer,
    add_to_row,
    along,
    no_twist,
    part,
    plus,
    power,
    scaled,
)
from physics.state import NONE, State

MEND: Final = 0.3  # The share of crowding that a substep undoes.
MOST_SOLVES: Final = 4  # While braces give way.
MOST_STEEPNESS: Final = 100.0
LEAST_POCKET: Final = 4  # Nodes. A sealed pocket with fewer has no pressure.
GIVE: Final = 1e-5  # On the diagonal. A sealed vessel has no one pressure without it.
# The shares of the greatest residual at which each lane of the solve ends.
PRESSURE_TOLERANCE, CROWDING_TOLERANCE, PROBE_TOLERANCE = 1e-3, 0.03, 0.03


@inline
def _sign(link: int) -> float:
    return link % 2 * 2.0 - 1


@inline
def _ease(node: GridNode, other: GridNode, link: int, density: float) -> float:
    """Return the speed that a unit difference of pressure gives a link with a wet end."""
    if node.is_wet and other.is_wet:
        return 2 * density / (node.density + other.density)
    wet, dry = (node, other) if node.is_wet else (other, node)
    # A link with next to no area does not hold the pressure down, and a steep one would make a jet of it.
    most = 1 + MOST_STEEPNESS * min(node.bulk[link], 1.0) ** 2
    return min((wet.fill - dry.fill) / (wet.fill - WET), most) * density / wet.density


@inline
def _flow_along(node: GridNode, speeds: Array[float], axis: int) -> float:
    """Return the speed through a node along an axis, by its open links if it has any."""
    low, high = is_open(node, 2 * axis), is_open(node, 2 * axis + 1)
    return (speeds[2 * axis] + speeds[2 * axis + 1]) / 2 if low == high else speeds[2 * axis + high]


@inline
def flow_through(node: GridNode) -> Vec3:
    return vec3(_flow_along(node, node.speed, 0), _flow_along(node, node.speed, 1), _flow_along(node, node.speed, 2))


@inline
def _last_flow(node: GridNode) -> Vec3:
    speeds = node.last_speed
    return vec3(_flow_along(node, speeds, 0), _flow_along(node, speeds, 1), _flow_along(node, speeds, 2))


@helper
def _slipping(state: State, index: int, link: int, flow: Vec3) -> float:
    """Return the speed of a link that is cut: a flow, less what goes into the wall."""
    site, coupled = state.sites[index], state.wet_bodies[state.grid_nodes[index].owners[link]]
    normal = state.cut_cells[index if link % 2 else site.near[link]].normals[link]
    wall = power(press_at(coupled, place_of(state, site), normal), coupled.velocity)
    return part(flow - normal * (dot(flow, normal) - wall), link // 2)


@helper
def _number_equations(state: State) -> None:
    """Give an equation to each wet node, but for those of small sealed pockets."""
    find_regions(state, True)
    nodes, count = state.grid_nodes, 1
    for index in range(state.live_sites.first, state.live_sites.last):
        node = nodes[index]
        if node.is_wet:
            region = state.wet_regions[node.region]
            if node.region == index:
                clear(region)
            height = dot(state.settings.gravity, place_of(state, state.sites[index]))
            region.nodes, region.top = region.nodes + 1, height if region.nodes == 0 else min(region.top, height)
            for link in range(0 if region.is_open else LINKS):
                is_vent = is_open(node, link) and node.bulk[link] > 0
                region.is_open |= is_vent and not nodes[state.sites[index].near[link]].is_wet
    for index in range(state.live_sites.first, state.live_sites.last):
        node = nodes[index]
        if node.is_wet and not state.wet_regions[node.region].is_open:
            node.is_wet = state.wet_regions[node.region].nodes >= LEAST_POCKET
            node.fill = node.fill if node.is_wet else WET
        node.equation, count = count * node.is_wet, count + node.is_wet
    start_equations(state, count)


@helper
def _add_walls(state: State, index: int, cell_mass: float, scale: float, is_first: bool) -> float:
    """Add a node's levers on free bodies, and the liquid that they carry. Return what other bodies sweep into it."""
    node, place, inflow = state.grid_nodes[index], place_of(state, state.sites[index]), 0.0
    for link in range(LINKS):
        if node.owners[link] == NONE:
            continue
        coupled = state.wet_bodies[node.owners[link]]
        push = press_at(coupled, place, along(link // 2, _sign(link)))
        covered = 1 - node.bulk[link] if is_open(node, link) else 1.0
        if not coupled.is_free:
            inflow -= covered * power(push, coupled.velocity)
            continue
        coupled.is_wet = state.wet_regions[node.region].yields = True
        add_lever(state, node.equation, PRESSURE, node.owners[link], scaled(push, covered * scale))
        if not is_open(node, link):
            add_outer(coupled.carried, push, node.bulk[link] * node.fill * cell_mass)
            if is_first:
                rush = node.last_speed[link] - _slipping(state, index, link, _last_flow(node))
                coupled.rush = plus(coupled.rush, push, rush * _sign(link) * node.mass[link] * cell_mass / node.density)
    return inflow


@helper
def _assemble(state: State, is_first: bool) -> None:
    for index in range(state.live_sites.first, state.live_sites.last):
        node, site = state.grid_nodes[index], state.sites[index]
        if not node.is_wet:
            continue
        grid, equation = state.liquid_grids[site.grid], state.equations[node.equation]
        scale, diagonal, inflow, least = math.sqrt(grid.density * grid.cell**3), GIVE, 0.0, -0.5
        for link in range(LINKS):
            equation.links[link], equation.weights[link] = 0, 0.0
            if is_open(node, link):
                other = state.grid_nodes[site.near[link]]
                weight = node.bulk[link] * _ease(node, other, link, grid.density)
                diagonal, inflow = diagonal + weight, inflow - node.bulk[link] * node.speed[link] * _sign(link)
                if other.is_wet:
                    equation.links[link], equation.weights[link] = other.equation, weight
                else:  # At the surface a node is rightly short of liquid, so there only crowding counts.
                    least = 0.0
        if node.is_walled:
            inflow += _add_walls(state, index, node.density * grid.cell**3, scale, is_first)
        equation.diagonal, equation.scale, equation.site = diagonal, scale, index
        excess = min(max(node.volume - node.room, least * node.room), 0.5 * node.room)
        state.residuals[node.equation].value = wide(0.0)
        lane_of(state.residuals[node.equation], PRESSURE).value = inflow * scale
        lane_of(state.residuals[node.equation], CROWDING).value = MEND * excess * scale


@helper
def _add_free_bodies(state: State, probes: bool) -> None:
    """Add to the right-hand sides what free bodies sweep, and what those that are held would at unit speeds."""
    for index in range(state.levers.count):
        lever = state.levers[index]
        coupled, residual = state.wet_bodies[lever.coupled], state.residuals[lever.equation]
        lane_of(residual, PRESSURE).value -= power(lever.twist, coupled.unsolved)
        for axis in range(3 if probes and coupled.is_held else 0):
            lane_of(residual, FIRST_PROBE + axis).value -= part(lever.twist.linear, axis)
            lane_of(residual, FIRST_PROBE + 3 + axis).value -= part(lever.twist.angular, axis)


@helper
def _balance_sealed(state: State) -> None:
    """Take from the right-hand sides of each sealed region the net inflow, for which it has no room."""
    for is_summed in (False, True):
        for index in range(1, state.equations.count):
            region = state.wet_regions[state.grid_nodes[state.equations[index].site].region]
            if region.is_open:
                continue
            if is_summed:
                kept = signs_of(region.yields << PRESSURE)
                state.residuals[index].value -= if_positive(kept, wide(0.0), region.total * (1 / region.nodes))
            else:
                region.total += state.residuals[index].value


@helper
def _read_probes(state: State) -> None:
    """Set each held body's `borne` to the liquid's resistance to its acceleration along and about each axis."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_held:
            coupled.borne = coupled.carried
    for index in range(state.levers.count):
        lever = state.levers[index]
        coupled = state.wet_bodies[lever.coupled]
        for row in range(6 if coupled.is_held else 0):
            add_to_row(
                coupled.borne, row, lever.twist, -lane_of(state.unknowns[lever.equation], FIRST_PROBE + row).value
            )


@helper
def _solve_once(state: State, is_first: bool, probes: bool, fall: Vec3) -> None:
    shares, floors = scratch(Eight), scratch(Eight)
    for index in range(state.wet_bodies.count):
        if state.wet_bodies[index].is_free:
            clear(state.wet_bodies[index].carried)
            state.wet_bodies[index].rush = no_twist()
    _number_equations(state)
    _assemble(state, is_first)
    begin_solve(state, fall, state.liquid_substep * is_first)
    _add_free_bodies(state, probes)
    _balance_sealed(state)
    shares.value, floors.value = wide(PROBE_TOLERANCE), wide(1e-9)
    lane_of(shares, PRESSURE).value, lane_of(shares, CROWDING).value = PRESSURE_TOLERANCE, CROWDING_TOLERANCE
    lane_of(floors, PRESSURE).value = 1e-4 * length(state.settings.gravity) * state.liquid_substep + 1e-8
    lane_of(floors, CROWDING).value = 1e-4
    solve(state, shares, floors, 1.0, False)
    try_solve(state)


@kernel
def solve_pressure(state: State, first: int, last: int) -> None:
    """Find the pressure at each wet node, and the free bodies' new velocities."""
    is_first = state.liquid_passes_left == 1 + state.viscous_work.last
    probes = is_first and state.liquid_substeps_left == 1
    fall = state.settings.gravity * state.liquid_substep if is_first else zero()
    make_room(state.seams, state.wet_bodies.count)
    for tries in range(1, MOST_SOLVES + 1):
        _solve_once(state, is_first, probes, fall)
        if tries == MOST_SOLVES or not give_way(state):
            break
    for index in range(1, state.equations.count):
        equation, unknowns = state.equations[index], state.unknowns[index]
        node = state.grid_nodes[equation.site]
        node.pressure = lane_of(unknowns, PRESSURE).value / equation.scale
        node.crowding = lane_of(unknowns, CROWDING).value / equation.scale
    end_solve(state, fall)
    if probes:
        _read_probes(state)
    if is_first:
        seep(state)
    state.liquid_passes_left -= 1
    state.viscous_pass.last = state.liquid_passes_left


@kernel
def press_links(state: State, first: int, last: int) -> None:
    """Add the pressure's kick to each open link that has a wet end."""
    for index in range(first, last):
        node, site = state.grid_nodes[index], state.sites[index]
        if not node.is_used:
            continue
        kick, nudge, kicked, density, node.pressed = zero(), zero(), zero(), state.liquid_grids[site.grid].density, 0
        for link in range(LINKS if node.fill > 0 else 0):
            other = state.grid_nodes[site.near[link]]
            if is_open(node, link) and (node.is_wet or other.is_wet):
                ease, axis = _ease(node, other, link, density) * _sign(link), link // 2
                gain, node.shift[link] = (
                    (node.pressure - other.pressure) * ease,
                    (node.crowding - other.crowding) * ease,
                )
                node.speed[link] += gain
                kick, nudge = kick + along(axis, gain), nudge + along(axis, node.shift[link])
                kicked, node.pressed = kicked + along(axis, 1.0), node.pressed | 1 << link
        node.kick, node.nudge, node.kicked = kick, nudge, kicked


@kernel
def extend_kicks(state: State, first: int, last: int) -> None:
    """Carry the pressure's kick one node into the air, and let the liquid slip along walls."""
    for index in range(first, last):
        node = state.grid_nodes[index]
        if not node.is_used or node.pressed == (1 << LINKS) - 1:
            continue
        kick, nudge, kicked = zero(), zero(), zero()
        for link in range(LINKS):
            other = state.grid_nodes[state.sites[index].near[link] if is_open(node, link) else NO_SITE]
            if other.is_wet:
                kick, nudge, kicked = kick + other.kick, nudge + other.nudge, kicked + other.kicked
        own = node.kicked
        kicked = if_positive(own, own, if_positive(kicked, kicked, 1.0))
        kick, nudge = if_positive(own, node.kick, kick) / kicked, if_positive(own, node.nudge, nudge) / kicked
        for link in range(LINKS):
            if node.pressed >> link & 1 == 0:
                node.speed[link] += part(kick, link // 2)
                node.shift[link] = part(nudge, link // 2)
        # The shift ignores walls, or it could never lift the drops that lodge between a floor and the first nodes.
        flow = flow_through(node)
        for link in range(LINKS if node.is_wet else 0):
            if not is_open(node, link):
                node.speed[link] = _slipping(state, index, link, flow)
