"""Seepage: the pressure in a gap that is too narrow for nodes, as under a block on the bottom of a tank.

The grid leaves such a face dry, which would hold foam down. So along each axis on which a body lies against another,
it trades what still liquid would give it on the grid for what Archimedes says. Its volume is taken along another axis.
"""

from physics.algebra import zero
from physics.jit.kernels import helper
from physics.jit.rows import clear
from physics.jit.values import Vec3, dot, length
from physics.liquid.grid import place_of
from physics.liquid.layout import LINKS, CoupledBody, Seam, Twist
from physics.liquid.nodes import is_open
from physics.liquid.obstacles import press_at
from physics.liquid.twists import along, part, plus, push_at, row_of
from physics.state import NONE, State


@helper
def _find_seams(state: State) -> bool:
    """Note for each free body where another cuts the links of its nodes. Return whether any has such a seam."""
    found, gravity = False, state.settings.gravity
    for index in range(state.levers.count):
        lever = state.levers[index]
        site = state.equations[lever.equation].site
        node, seam, sides = state.grid_nodes[site], state.seams[lever.coupled], 0
        if seam.region != NONE and seam.region != node.region:
            continue
        for link in range(LINKS):
            if not is_open(node, link) and node.owners[link] != lever.coupled:
                sides, seam.partners[link // 2] = sides | 1 << link, node.owners[link]
        if sides != 0:
            grid = state.liquid_grids[state.sites[site].grid]
            arm = place_of(state, state.sites[site]) - state.wet_bodies[lever.coupled].center
            # No more than its depth gives: the pressure of a blow, paid a substep late, would throw a light body.
            depth = dot(gravity, place_of(state, state.sites[site])) - state.wet_regions[node.region].top
            still = node.density * (depth + length(gravity) * grid.cell)
            pressure = min(node.pressure * grid.density * grid.cell / state.liquid_substep, still)
            seam.head += pressure - node.density * dot(gravity, arm)
            seam.density, seam.nodes, seam.sides = seam.density + node.density, seam.nodes + 1, seam.sides | sides
            seam.region, found = node.region, True
    return found


@helper
def _sum_still_liquid(state: State) -> None:
    for index in range(state.levers.count):
        lever, gravity = state.levers[index], state.settings.gravity
        equation, seam = state.equations[lever.equation], state.seams[lever.coupled]
        if state.grid_nodes[equation.site].region != seam.region:
            continue
        site, density = state.sites[equation.site], seam.density / seam.nodes
        cell, arm = (
            state.liquid_grids[site.grid].cell,
            place_of(state, site) - state.wet_bodies[lever.coupled].center,
        )
        pressure = max(seam.head / seam.nodes + density * dot(gravity, arm), 0.0)
        # The highest nodes stand for all up to the surface.
        depth = pressure / (density * length(gravity) * cell)
        share = depth + 0.5 if 0 < depth < 1 else min(depth, 1.0)
        for axis in range(3):
            area, reach = part(lever.twist.linear, axis) * cell * cell / equation.scale, part(arm, axis)
            seam.still[axis] = plus(
                seam.still[axis],
                press_at(state.wet_bodies[lever.coupled], place_of(state, site), along(axis, area)),
                pressure,
            )
            seam.net_area += along(axis, area * share)
            seam.area += along(axis, abs(area) * share)
            seam.volume[axis] -= area * reach * share
            seam.moment[axis] -= (arm - along(axis, reach / 2)) * (area * reach * share)


@helper
def _displaced(coupled: CoupledBody, seam: Seam, gravity: Vec3) -> tuple[float, Vec3]:
    """Return the most that a body is found to displace along a level axis, and the centre of that. It may be none."""
    best, volume, center = 0.0, 0.0, zero()
    for axis in range(3):
        own = seam.volume[axis] - coupled.carried.cells[7 * axis] * seam.nodes / seam.density
        # With one side hidden, half of it is missed.
        hidden = abs(part(seam.net_area, axis)) / (part(seam.area, axis) + 1e-30) * (seam.sides >> 2 * axis & 3 != 0)
        if own > best and abs(part(gravity, axis)) < 0.7 * length(gravity):
            best, volume, center = own, own * (1 + hidden), seam.moment[axis] / seam.volume[axis]
            center -= along(axis, part(center, axis) * hidden)
    return volume, center


@helper
def _make_up(state: State, index: int) -> None:
    coupled, seam, gravity = state.wet_bodies[index], state.seams[index], state.settings.gravity
    (volume, center), debt = _displaced(coupled, seam, gravity), state.debts[coupled.body]
    for axis in range(3 if volume > 0 else 0):
        pull = part(gravity, axis)
        exact = press_at(coupled, coupled.center + center, along(axis, -pull * volume * seam.density / seam.nodes))
        lack = plus(plus(exact, seam.still[axis], -1.0), row_of(coupled.carried, axis), -pull)
        # Liquid in a gap can only push the two apart.
        if seam.sides >> 2 * axis + (part(lack.linear, axis) < 0) & 1 == 0:
            continue
        debt.owed = plus(debt.owed, lack, state.liquid_substep)
        debt.struck_mass = max(debt.struck_mass, volume * seam.density / seam.nodes)  # The film is slow to give way.
        partner, theirs = state.wet_bodies[seam.partners[axis]], state.seams[seam.partners[axis]]
        # Any other body makes up for itself, but a vessel displaces nothing of what it holds.
        hollows = state.bodies[partner.body].hollows
        if (
            partner.is_free
            and hollows.last > hollows.first
            and (theirs.region == NONE or _displaced(partner, theirs, gravity)[0] == 0)
        ):
            reaction = plus(push_at(coupled.center - partner.center, lack.linear), Twist(zero(), lack.angular), 1.0)
            state.debts[partner.body].owed = plus(state.debts[partner.body].owed, reaction, -state.liquid_substep)


@helper
def seep(state: State) -> None:
    """Make up to each free body, in its next substep, for the faces of it that the grid leaves dry."""
    state.seams.count = state.wet_bodies.count
    for index in range(state.seams.count):
        clear(state.seams[index])
        state.seams[index].region = NONE
    if length(state.settings.gravity) > 0 and _find_seams(state):
        _sum_still_liquid(state)
        for index in range(state.seams.count):
            if state.seams[index].region != NONE:
                _make_up(state, index)
