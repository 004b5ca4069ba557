"""Viscosity: implicit diffusion of the nodes' velocities, which stick to walls and drag free bodies along.

It comes between two pressure solves, so that what diffuses is a flow that the pressure has already shaped.
"""

import math
from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear, lane_of, scratch
from physics.jit.values import Vec3, wide
from physics.liquid.coupling import find_mobility, taken_by_liquid
from physics.liquid.grid import place_of
from physics.liquid.layout import LINKS, Eight, GridNode, LiquidGrid
from physics.liquid.nodes import is_open
from physics.liquid.pressure import flow_through
from physics.liquid.solver import add_lever, push_bodies, solve, start_equations
from physics.liquid.twists import add_outer, along, apply, no_twist, part, plus, power, push_at, scaled
from physics.state import State

MOST_DIFFUSION: Final = 2e3  # ν·time/cell². More would be lost to rounding.
LEAST_GAP: Final = 0.15  # Cells between a node and a wall.
LEAST_VOLUME: Final = 1e-4
TOLERANCE: Final = 1e-3


@inline
def _grip(state: State, node: GridNode, grid: LiquidGrid) -> float:
    """Return a node's viscosity times the substep, in the grid's units, for the share of it that is filled."""
    return min(node.viscosity * state.liquid_substep / (node.density * grid.cell**2), MOST_DIFFUSION) * (
        node.fill * node.density / grid.density
    )


@inline
def _set_vector(row: Eight, vector: Vec3) -> None:
    row.value = wide(0.0)
    for axis in range(3):
        lane_of(row, axis).value = part(vector, axis)


@helper
def _assemble(state: State, index: int) -> None:
    """Write a node's equation. Its unknown is the change of its velocity, so that a steady drift costs no precision."""
    node, site = state.grid_nodes[index], state.sites[index]
    grid, equation, flow = state.liquid_grids[site.grid], state.equations[node.equation], flow_through(node)
    scale, own, pull = math.sqrt(grid.density * grid.cell**3), _grip(state, node, grid), zero()
    diagonal = node.volume * node.density / grid.density
    for link in range(LINKS):
        other, equation.links[link], equation.weights[link] = state.grid_nodes[site.near[link]], 0, 0.0
        if is_open(node, link) and other.equation != 0:
            weight = node.bulk[link] * min(own, _grip(state, other, grid))
            equation.links[link], equation.weights[link] = other.equation, weight
            diagonal, pull = diagonal + weight, pull + (flow_through(other) - flow) * weight
    for axis in range(3 if node.cut != 0 else 0):
        for link in range(LINKS):
            if not is_open(node, link):
                coupled, weight = state.wet_bodies[node.owners[link]], own / max(node.bulk[link], LEAST_GAP)
                push = push_at(place_of(state, site) - coupled.center, along(axis, 1.0))
                slip = power(push, coupled.velocity) - part(flow, axis)
                diagonal, pull = diagonal + weight / 3, pull + along(axis, weight * slip)
                if coupled.is_free:
                    coupled.is_wet = True
                    add_lever(state, node.equation, axis, node.owners[link], scaled(push, weight * scale))
                    add_outer(coupled.carried, push, weight * scale * scale)
                    coupled.unsolved = plus(coupled.unsolved, push, -weight * slip * scale * scale)
    equation.diagonal, equation.scale, equation.site = diagonal, scale, index
    _set_vector(state.residuals[node.equation], pull * scale)


@helper
def _apply(state: State) -> None:
    """Give each open link the mean change of its ends. What it differs by from them decays, too."""
    for index in range(1, state.equations.count):
        equation = state.equations[index]
        _set_vector(state.directions[index], flow_through(state.grid_nodes[equation.site]))
        state.unknowns[index].value = state.directions[index].value + state.unknowns[index].value * (1 / equation.scale)
    for index in range(1, state.equations.count):
        equation = state.equations[index]
        node = state.grid_nodes[equation.site]
        for link in range(LINKS):
            other, lane = equation.links[link] if equation.links[link] != 0 else index, link // 2
            before = lane_of(state.directions[index], lane).value + lane_of(state.directions[other], lane).value
            after = lane_of(state.unknowns[index], lane).value + lane_of(state.unknowns[other], lane).value
            node.speed[link] = after / 2 + (node.speed[link] - before / 2) / (1 + 4 * equation.weights[link])


@kernel
def diffuse_momentum(state: State, first: int, last: int) -> None:
    """Let viscosity even out the velocities of the nodes, and of the bodies that they touch."""
    count, shares, floors = 1, scratch(Eight), scratch(Eight)
    for index in range(state.live_sites.first, state.live_sites.last):
        node = state.grid_nodes[index]
        node.equation = count * (node.volume > LEAST_VOLUME)
        count += node.volume > LEAST_VOLUME
    start_equations(state, count)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        clear(coupled.carried)
        coupled.unsolved = no_twist()  # Here it is the drag on the body, were nothing to change.
    for index in range(state.live_sites.first, state.live_sites.last):
        if state.grid_nodes[index].equation != 0:
            _assemble(state, index)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_wet:
            find_mobility(state, coupled)
            coupled.pushed = apply(coupled.mobility, coupled.unsolved)
    for index in range(state.levers.count):
        lever = state.levers[index]
        gain = power(lever.twist, state.wet_bodies[lever.coupled].pushed)
        lane_of(state.residuals[lever.equation], lever.lane).value += gain
    shares.value, floors.value = wide(TOLERANCE), wide(1e-7)
    solve(state, shares, floors, -1.0, True)
    push_bodies(state, state.unknowns)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_wet:
            drag = plus(coupled.unsolved, coupled.pushed, 1.0)
            change = apply(coupled.mobility, drag)
            coupled.velocity = plus(coupled.velocity, change, 1.0)
            coupled.load = plus(coupled.load, plus(drag, taken_by_liquid(state, coupled, change), -1.0), 1.0)
    _apply(state)
