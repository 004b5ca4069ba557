"""Puddles: the connected parts of the awake liquid. Each is one island with the bodies in it."""

import math
from typing import Final

from physics.algebra import zero
from physics.collision.aabb_tree import aabbs_overlap
from physics.dynamics.islands import unite_islands
from physics.jit.blocks import count_bits, signs_of
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import dot, larger, length, positive_bits, smaller, wide
from physics.liquid.casts import LEAST_WIDTH
from physics.liquid.layout import LINKS, NO_SITE, FreeLiquid, Puddle
from physics.liquid.nodes import find_regions
from physics.liquid.obstacles import width_of
from physics.state import FAR, KINEMATIC, NONE, State

LOOSE: Final = 0  # The puddle of the drops that have no node.
# Of √(g·cell), which is about the speed of the shortest waves. Liquid whose speeds differ by less than the first goes
# over from FLIP to PIC, or small eddies would linger for seconds. It is not at rest above the second.
STIRRED, RESTING = 0.3, 0.1
CREEPING: Final = 0.05  # Nor above this times g·cell²/ν, which is about the speed of a film a cell thick.
MOST_CELLS: Final = 2.5  # That parts of one puddle, or it and a body, should move against each other in a substep.
OUTLIER: Final = 3.0  # The fastest drop counts for so much less, and the root mean square for so much more.
SPIN_DRAG: Final = 3.0  # 1/s: the grid has no skin friction, and would let a float turn for ever.
# Where pressure speeds liquid up, as at a hole, a longer substep lets too much through: this is the most strain in one.
# It is heeded if a few nodes ask, and as far as there is a budget of drops times substeps.
MOST_STRAIN, LEAST_STRAINED, MOST_FOR_STRAIN, STRAIN_BUDGET = 0.35, 4, 4, 64_000
LEAST_DROPS: Final = 64  # A smaller puddle asks for no substeps.


@helper
def _add_puddle(state: State) -> None:
    resize(state.puddles, state.puddles.count + 1)
    puddle = state.puddles[state.puddles.count - 1]
    clear(puddle)
    puddle.body, puddle.calm, puddle.rest_speed, puddle.cell = NONE, state.settings.freeze_frames, FAR, FAR
    puddle.low, puddle.high = zero() + FAR, zero() - FAR


@helper
def _touch(state: State, number: int, row: int) -> None:
    puddle, coupled = state.puddles[number], state.wet_bodies[row]
    body, coupled.puddle = state.bodies[coupled.body], number
    puddle.is_restless |= body.motion_type == KINEMATIC
    if coupled.is_free:
        puddle.body = coupled.body if puddle.body == NONE else puddle.body
        state.island_nodes[coupled.body].grounded = state.island_nodes[coupled.body].in_puddle = True
        if puddle.body != coupled.body:
            unite_islands(state.island_nodes, coupled.body, puddle.body)
            state.island_nodes[coupled.body].needs_solver = True


@kernel
def join_by_puddles(state: State, first: int, last: int) -> None:
    """Find the puddles, and unite the islands of the bodies in each."""
    find_regions(state, False)
    state.puddles.count = 0
    _add_puddle(state)
    state.grid_nodes[NO_SITE].puddle = LOOSE
    for index in range(state.live_sites.first, state.live_sites.last):
        node = state.grid_nodes[index]
        if node.region == index:
            _add_puddle(state)
        node.puddle = state.puddles.count - 1 if node.region == index else state.grid_nodes[node.region].puddle
        for link in range(LINKS if node.region != NO_SITE and node.is_walled else 0):
            if node.owners[link] != NONE:
                _touch(state, node.puddle, node.owners[link])
    for index in range(state.wet_bodies.count):
        if state.wet_bodies[index].node != NO_SITE:
            _touch(state, state.grid_nodes[state.wet_bodies[index].node].puddle, index)


@inline
def puddle_of(state: State, drop: int) -> Puddle:
    return state.puddles[state.grid_nodes[state.drop_moves[drop].node].puddle]


@helper
def _rest_speed(state: State, liquid: FreeLiquid) -> float:
    cell, gravity = state.liquid_grids[liquid.grid].cell, length(state.settings.gravity)
    creeping = CREEPING * gravity * cell * cell * liquid.density / (liquid.viscosity + 1e-30)
    return min(state.settings.freeze_speed, max(min(RESTING * math.sqrt(gravity * cell), creeping), 1e-5))


@helper
def _sum_drops(state: State) -> None:
    per_step, number, rest_speed, cell = 1 / state.settings.timestep, NONE, 0.0, 0.0
    for index in range(state.awake_drops.first, state.awake_drops.last):
        drop, puddle = state.drops[index], puddle_of(state, index)
        if drop.liquid == NONE:
            continue
        if drop.liquid != number:
            number, liquid = drop.liquid, state.free_liquids[drop.liquid]
            rest_speed, cell = (
                _rest_speed(state, liquid) if liquid.freezable else -1.0,
                state.liquid_grids[liquid.grid].cell,
            )
        velocity = drop.travel * per_step
        puddle.count, puddle.calm, puddle.cell = puddle.count + 1, min(puddle.calm, drop.calm), cell
        puddle.mean, puddle.mean_square = puddle.mean + velocity, puddle.mean_square + dot(velocity, velocity)
        puddle.fastest, puddle.rest_speed = (
            max(puddle.fastest, dot(velocity, velocity)),
            min(puddle.rest_speed, rest_speed),
        )
        puddle.low, puddle.high = smaller(puddle.low, drop.position), larger(puddle.high, drop.position)
    for index in range(state.puddles.count):
        puddle = state.puddles[index]
        puddle.mean, puddle.mean_square = puddle.mean / max(puddle.count, 1), puddle.mean_square / max(puddle.count, 1)
    for index in range(state.awake_drops.first, state.awake_drops.last):
        puddle = puddle_of(state, index)
        stirring = state.drops[index].travel * per_step - puddle.mean
        puddle.spread = max(puddle.spread, dot(stirring, stirring))


@helper
def _wanted_rate(state: State, puddle: Puddle) -> float:
    """Return the substeps in a second that a puddle's own motion asks for, or that of a body which may reach it."""
    speed = 2 * math.sqrt(max(puddle.mean_square - dot(puddle.mean, puddle.mean), 0.0))
    for place in range(state.awake.count):
        body = state.bodies[state.awake[place]]
        own = length(body.velocity - puddle.mean) + length(body.spin) * body.reach / 2
        reach = body.reach + own * state.settings.timestep
        if width_of(body) > LEAST_WIDTH * puddle.cell and aabbs_overlap(
            body.center - reach, body.center + reach, puddle.low, puddle.high
        ):
            speed = max(speed, own)
    return speed / (MOST_CELLS * puddle.cell)


@helper
def _rate_for_strain(state: State) -> float:
    """Return the substeps in a second that the stretching of wet nodes asks for."""
    dt, asking = state.settings.timestep, wide(0.0)
    for index in range(1, state.equations.count):
        site = state.equations[index].site
        node, stretch = state.grid_nodes[site], 0.0
        for axis in range(3):
            if node.cut >> 2 * axis & 3 == 0:
                stretch = max(stretch, node.speed[2 * axis + 1] - node.speed[2 * axis])
        wanted = min(
            stretch * dt / (MOST_STRAIN * state.liquid_grids[state.sites[site].grid].cell), MOST_FOR_STRAIN - 1
        )
        asking += larger(signs_of((1 << int(wanted)) - 1), 0.0)
    count = 1 + count_bits(positive_bits(asking - (LEAST_STRAINED - 0.5)))
    return (min(count, STRAIN_BUDGET // max(state.awake_drops.last - state.awake_drops.first, 1)) - 0.5) / dt


@inline
def _typical(mean_square: float, greatest_square: float) -> float:
    """Return about the greatest of some speeds, but with little heed to a few stray ones."""
    return math.sqrt(max(mean_square * OUTLIER**2, greatest_square / OUTLIER**2))


@helper
def _damp_spins(state: State) -> None:
    """Brake what floats in still liquid: if it turns slowly, and by the liquid that clings to it over its own mass."""
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        if coupled.is_free and coupled.puddle != NONE and not coupled.is_held:
            body, puddle = state.bodies[coupled.body], state.puddles[coupled.puddle]
            is_slow = (length(body.spin) * body.reach / STIRRED) ** 2 < length(state.settings.gravity) * puddle.cell
            layer = coupled.layer / body.mass
            body.spin /= 1 + SPIN_DRAG * (1 - puddle.spread) * (is_slow + layer) * state.settings.timestep


@kernel
def measure_puddles(state: State, first: int, last: int) -> None:
    """Find how still each puddle is. One that is not at rest keeps the bodies in it awake."""
    _sum_drops(state)
    state.liquid_rate, state.soaking_rate = max(state.soaking_rate, _rate_for_strain(state)), 0.0
    gravity, frames = length(state.settings.gravity), state.settings.freeze_frames
    for index in range(state.puddles.count):
        puddle = state.puddles[index]
        is_calm = _typical(puddle.mean_square, puddle.fastest) <= puddle.rest_speed and not puddle.is_restless
        puddle.calm = min(puddle.calm + 1, frames) if is_calm else 0
        if puddle.body != NONE and puddle.calm < frames:
            state.island_nodes[puddle.body].keeps_awake = True
        if puddle.count >= LEAST_DROPS and index != LOOSE:
            state.liquid_rate = max(state.liquid_rate, _wanted_rate(state, puddle))
        spread = _typical(puddle.mean_square - dot(puddle.mean, puddle.mean), puddle.spread)
        puddle.spread = min(spread / (STIRRED * math.sqrt(gravity * puddle.cell)), 1.0) if gravity > 0 else 1.0
    _damp_spins(state)
    for index in range(state.awake_drops.first, state.awake_drops.last):
        drop, puddle = state.drops[index], puddle_of(state, index)
        drop.calm, drop.stir = puddle.calm, puddle.spread
