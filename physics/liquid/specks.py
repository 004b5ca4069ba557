"""Specks: bodies too fine for the grid, such as a marble or a straw. They get buoyancy, added mass and drag by formula.

Drops pass through them, so they raise no level. The liquid takes the reaction to their form drag.
"""

import math
from typing import Final

from physics.algebra import rotate, zero
from physics.jit.blocks import in_lane
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Row, clear, scratch
from physics.jit.values import Vec3, larger, length, vec3
from physics.liquid.casts import LEAST_WIDTH, Hit, cast_drop
from physics.liquid.coupling import find_mobility, taken_by_liquid
from physics.liquid.cut_cells import trilinear
from physics.liquid.grid import place_of, site_at, step_to
from physics.liquid.layout import NO_SITE, WET, CoupledBody, Twist
from physics.liquid.obstacles import width_of
from physics.liquid.pressure import flow_through
from physics.liquid.soaking import slow_node
from physics.liquid.twists import add_outer, along, apply, no_twist, plus, push_at, velocity_at
from physics.state import NONE, State

ADDED_MASS: Final = 0.5  # Over that displaced, as for a sphere.
DRAG_COEFFICIENT: Final = 0.8  # Unless the body gives its own.
STOKES: Final = 12.0  # Viscous drag over μ·v·√area, as for a sphere.
BOBBING_DAMPING: Final = 0.4  # The damping ratio of a float, which loses energy to the waves that it makes.
SURFACE_CELLS: Final = 1.35  # The depth over which the fill would go from 0 to 1, by its slope at the surface.
MOST_BEADS: Final = 32


class Sample(Row):
    """The liquid at a point."""

    node: int  # The one that counts the most.
    fill: float
    density: float
    viscosity: float
    flow: Vec3
    kick: Vec3  # What the pressure gave it in this substep.


@helper
def _sample(state: State, number: int, point: Vec3, sample: Sample) -> None:
    grid, hit = state.liquid_grids[number], scratch(Hit)
    place = (point - grid.origin) / grid.cell
    x, y, z = math.floor(place.x), math.floor(place.y), math.floor(place.z)
    cell, weights = site_at(state, number, x, y, z), trilinear(place - vec3(float(x), float(y), float(z)))
    seen, held, kicked, most = 1e-30, 1e-30, 1e-30, 0.0
    clear(sample)
    for corner in range(8 if cell != NO_SITE else 0):
        site, weight = step_to(state, cell, corner, 1), in_lane(weights, corner) + 1e-9
        node, hit.obstacle = state.grid_nodes[site], NONE
        if state.sites[cell].is_cut and site != NO_SITE:
            cast_drop(state, grid, point, place_of(state, state.sites[site]), True, hit)
        seen += weight * (hit.obstacle == NONE)
        if hit.obstacle == NONE and node.fill > 0:
            weight *= node.fill
            held, sample.flow = held + weight, sample.flow + flow_through(node) * weight
            sample.density += node.density * weight
            sample.viscosity += node.viscosity * weight
            most, sample.node = max(most, weight), site if weight > most else sample.node
            if node.is_wet:
                kicked, sample.kick = kicked + weight, sample.kick + _kick_at(state, site) * weight
    sample.fill, sample.density, sample.viscosity = held / seen, sample.density / held, sample.viscosity / held
    sample.flow, sample.kick = sample.flow / held, sample.kick / kicked


@helper
def _kick_at(state: State, site: int) -> Vec3:
    node = state.grid_nodes[site]
    return node.kick / larger(node.kicked, 1.0)


@helper
def _float(state: State, coupled: CoupledBody, number: int) -> None:
    """Treat a speck as a row of beads along its longest axis."""
    body, grid, h, sample = (
        state.bodies[coupled.body],
        state.liquid_grids[number],
        state.liquid_substep,
        scratch(Sample),
    )
    axis = body.bulk[0]
    for other in range(1, 3):
        axis = body.bulk[other] if length(body.bulk[other]) > length(axis) else axis
    count = min(int(2 * length(axis) / max(width_of(body), grid.cell) + 0.5), MOST_BEADS)
    count, impulse, gravity, is_wet = max(count, 1), no_twist(), length(state.settings.gravity), False
    volume = body.volume / count
    area = 2 * length(axis) / count * math.sqrt(body.volume / (2 * length(axis)))
    height = max(volume / area, grid.cell / 2)
    clear(coupled.carried)
    for bead in range(count):
        arm = rotate(coupled.orientation, body.bulk_center + axis * ((2 * bead + 1) / count - 1))
        _sample(state, number, coupled.center + arm, sample)
        # From the fill's slope at the surface, but none in the air and all in the depths.
        depth = (sample.fill - WET) * SURFACE_CELLS * grid.cell
        share = min(max(0.5 + depth / min(height, 0.9 * SURFACE_CELLS * grid.cell), sample.fill / 10), 1.0)
        if sample.node == NO_SITE:
            continue
        coupled.node = sample.node
        if not coupled.is_free:
            continue
        mass, slip = sample.density * volume * share, sample.flow - velocity_at(coupled.velocity, arm)
        stiffness = sample.density * gravity * volume / height if 0.1 < share < 1 else 0.0
        coefficient = body.drag_coefficient if body.drag_coefficient < 1e9 else DRAG_COEFFICIENT
        form = sample.density * coefficient * area * length(slip) / 2 * share
        drag = form + STOKES * sample.viscosity * math.sqrt(area) * share
        drag += 2 * BOBBING_DAMPING * math.sqrt(stiffness * (body.mass / count + ADDED_MASS * mass))
        gained = sample.kick + state.settings.gravity * h - (coupled.velocity.linear - coupled.last_velocity)
        pull = gained * (ADDED_MASS * mass) + slip * (drag * h)
        impulse = plus(impulse, push_at(arm, pull + sample.kick * mass), 1.0)
        inertia = ADDED_MASS * mass + (drag + stiffness * h) * h
        for direction in range(3):
            add_outer(coupled.carried, push_at(arm, along(direction, 1.0)), inertia)
            add_outer(coupled.carried, Twist(zero(), along(direction, 1.0)), drag * h * area / 4)
        impulse = plus(impulse, Twist(zero(), coupled.velocity.angular), -drag * h * area / 4)
        node, is_wet = state.grid_nodes[sample.node], True
        liquid_mass = 2 * node.volume * node.density * grid.cell**3
        slow_node(
            state,
            sample.node,
            (flow_through(node) - sample.flow + slip) * (form * h / (liquid_mass + inertia + form * h)),
        )
    if is_wet:
        find_mobility(state, coupled)
        change = apply(coupled.mobility, impulse)
        coupled.velocity, coupled.is_wet, coupled.is_speck = plus(coupled.velocity, change, 1.0), True, True
        if coupled.is_held:
            coupled.borne = coupled.carried
        coupled.load = plus(coupled.load, plus(impulse, taken_by_liquid(state, coupled, change), -1.0), 1.0)


@kernel
def float_specks(state: State, first: int, last: int) -> None:
    """Let the liquid carry each body that is too fine for its grid."""
    for index in range(first, last):
        coupled = state.wet_bodies[index]
        body, coupled.node = state.bodies[coupled.body], NO_SITE
        for number in range(state.liquid_grids.count):
            grid = state.liquid_grids[number]
            is_met = grid.layers & body.collision_mask != 0 and body.layers & grid.collision_mask != 0
            if is_met and width_of(body) < LEAST_WIDTH * grid.cell:
                _float(state, coupled, number)
