"""Lets ropes and cloths slow the liquid that flows through them, and notes the drag that they are to feel for it.

A cloth is a screen with a great loss of head: it turns a jet aside, but does not hold water.
"""

import math
from typing import Final

from physics.algebra import unit
from physics.collision.aabb_tree import aabbs_overlap
from physics.dynamics.awake_set import wake_island
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, larger, length, smaller, vec3
from physics.liquid.grid import site_at
from physics.liquid.layout import LINKS, NO_SITE
from physics.liquid.nodes import is_open
from physics.liquid.transfers import velocity_of
from physics.liquid.twists import part
from physics.soft.layout import Element, Soft
from physics.state import ABSENT, State

SCREEN_LOSS: Final = 12.0  # The pressure across a cloth, over ρv² of what goes through it.
MOST_SAMPLES: Final = 24  # Along an edge.


@helper
def slow_node(state: State, site: int, change: Vec3) -> None:
    node = state.grid_nodes[site]
    for link in range(LINKS):
        node.speed[link] -= part(change, link // 2)
        other = state.grid_nodes[state.sites[site].near[link]]
        if is_open(node, link) and other.is_used:
            other.speed[link ^ 1] = node.speed[link]


@helper
def _soak_point(state: State, soft: Soft, element: Element, number: int, shares: Vec3, axis: Vec3, area: float) -> None:
    """Exchange momentum at one point of an element, which stands for an area. `axis` is its normal or its tangent."""
    a, b, c = (
        state.particles[element.corners[0]],
        state.particles[element.corners[1]],
        state.particles[element.corners[2]],
    )
    grid, h, body = state.liquid_grids[number], state.liquid_substep, state.bodies[soft.body]
    velocity = a.velocity * shares.x + b.velocity * shares.y + c.velocity * shares.z
    point = a.position * shares.x + b.position * shares.y + c.position * shares.z
    place = (
        point + velocity * (h * (state.liquid_substeps - state.liquid_substeps_left)) - grid.origin
    ) / grid.cell + 0.5
    site = site_at(state, number, math.floor(place.x), math.floor(place.y), math.floor(place.z))
    node = state.grid_nodes[site]
    if site == NO_SITE or node.volume < 1e-3:
        return
    # Gravity has acted on the links, and the pressure that bears it has not.
    flow = velocity_of(node) - state.settings.gravity * h
    through = axis * dot(flow - velocity, axis)
    through = flow - velocity - through if soft.is_rope else through
    speed = length(through if soft.is_rope else flow - velocity)  # As the soft's own drag takes it.
    # A kick to a node's two links along an axis moves twice its mass.
    mass, density = 2 * node.volume * node.density * grid.cell**3, node.density * node.fill
    drag = density * area * (body.drag_coefficient / 2 if soft.is_rope else SCREEN_LOSS)
    drag /= 1 + drag * speed * h / mass
    slow_node(state, site, through * (drag * speed * h / mass))
    state.soaking_rate = max(state.soaking_rate, length(through) * node.fill * (not soft.is_rope) / grid.cell)
    if length(flow) > state.settings.freeze_speed:
        wake_island(state, soft.body)
    for corner in range(3):
        soaking, share = state.soakings[element.corners[corner]], part(shares, corner) / state.liquid_substeps
        soaking.drag += drag * share
        soaking.flow += flow * (drag * share)
        soaking.viscosity += node.viscosity * drag * share
        soaking.density += density * area * share


@helper
def _soak_element(state: State, soft: Soft, element: Element, number: int) -> None:
    a, b = state.particles[element.corners[0]].position, state.particles[element.corners[1]].position
    c, cell = state.particles[element.corners[2]].position, state.liquid_grids[number].cell
    if not aabbs_overlap(
        smaller(smaller(a, b), c) - cell, larger(larger(a, b), c) + cell, state.drops_low, state.drops_high
    ):
        return
    count = min(int(max(length(b - a), length(c - b), length(a - c)) / (0.7 * cell)) + 1, MOST_SAMPLES)
    if soft.is_rope:
        area = length(b - a) * 2 * soft.radius / count
        for step in range(count):
            share = (step + 0.5) / count
            _soak_point(state, soft, element, number, vec3(1 - share, share, 0.0), unit(b - a), area)
        return
    normal = cross(b - a, c - a)
    for step in range(count * count):  # The middles of so many equal triangles.
        row, column = step // count, step % count
        u, v = (row + 1 / 3) / count, (column + 1 / 3) / count
        u, v = (u, v) if row + column < count else (1 - u, 1 - v)
        _soak_point(
            state, soft, element, number, vec3(1 - u - v, u, v), unit(normal), length(normal) / (2 * count * count)
        )


@kernel
def soak_softs(state: State, first: int, last: int) -> None:
    """Slow the nodes at each rope and cloth, and sum up each particle's `Soaking`."""
    if state.liquid_substeps_left == state.liquid_substeps:
        resize(state.soakings, state.particles.count)
        for index in range(state.soakings.count):
            clear(state.soakings[index])
    for index in range(first, last):
        soft = state.softs[index]
        body = state.bodies[soft.body]
        for number in range(state.liquid_grids.count if body.motion_type != ABSENT else 0):
            grid = state.liquid_grids[number]
            if grid.layers & body.collision_mask != 0 and body.layers & grid.collision_mask != 0:
                for place in range(soft.elements.first, soft.elements.last):
                    _soak_element(state, soft, state.elements[place], number)
