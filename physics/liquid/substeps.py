"""Begins a liquid's step, and begins and ends each of its substeps.

All of them come before the rigid solver, but for the last sweep, which waits for where the bodies really went.
"""

import math
from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import resize
from physics.jit.values import larger, length, smaller
from physics.liquid.coupling import couple_bodies, move_free_bodies, take_debts
from physics.liquid.obstacles import list_obstacles
from physics.liquid.taps import run_taps
from physics.state import FAR, RestartStepError, State

MOST_FALL: Final = 0.35  # Cells: gravity times the substep squared. Ripples are unstable at about four times that.
MOST_SUBSTEPS: Final = 8  # For speed's sake,
MOST_FOR_GRAVITY: Final = 64  # and for that of stability.
LEAST_VISCOSITY: Final = 0.6  # 1/s: ν over the cell squared. Less is lost in the grid's own damping.
RING: Final = 2.1  # Cells around the drops that the grid may reach.


@kernel
def require_drops(state: State, first: int, last: int) -> None:
    """Hand the step back to Python if a liquid has yet to be laid out."""
    if state.liquids_unlaid:
        raise RestartStepError


@inline
def _widest_cell(state: State) -> float:
    cell = 0.0
    for index in range(state.liquid_grids.count):
        cell = max(cell, state.liquid_grids[index].cell)
    return cell


@helper
def _bound_drops(state: State, has_moves: bool) -> None:
    """Set the AABB around the awake drops, and around where they go: in this substep, or else in the whole step."""
    low, high, dt = zero() + FAR, zero() - FAR, state.settings.timestep
    for index in range(state.awake_drops.first, state.awake_drops.last):
        drop = state.drops[index]
        end = drop.position + (state.drop_moves[index].move if has_moves else drop.velocity * dt)
        low, high = smaller(low, smaller(drop.position, end)), larger(high, larger(drop.position, end))
    state.drops_low, state.drops_high = low, high


@helper
def _margin(state: State) -> float:
    """Return how far from the drops an obstacle can matter. A body may push one as far as it moves itself."""
    farthest = 0.0
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        body = state.bodies[coupled.body]
        speed = max(length(coupled.velocity.linear), length(body.velocity))
        farthest = max(farthest, speed + max(length(coupled.velocity.angular), length(body.spin)) * body.reach)
    return RING * _widest_cell(state) + 2 * farthest * state.liquid_substep


@kernel
def begin_liquid_step(state: State, first: int, last: int) -> None:
    """Choose the substeps, and take up the bodies that are near."""
    dt, gravity, finest, is_viscous = state.settings.timestep, length(state.settings.gravity), FAR, False
    for index in range(state.free_liquids.count):
        liquid = state.free_liquids[index]
        cell = state.liquid_grids[liquid.grid].cell
        if liquid.count > 0:
            finest = min(finest, cell)
            is_viscous |= liquid.viscosity > LEAST_VISCOSITY * liquid.density * cell * cell
    for_gravity = min(math.sqrt(gravity / (MOST_FALL * finest)) * dt, MOST_FOR_GRAVITY)
    count = max(math.ceil(max(min(state.liquid_rate * dt, MOST_SUBSTEPS), for_gravity)), 1)
    state.liquid_substeps = state.liquid_substeps_left = count
    state.liquid_substep, state.viscous_work.last = dt / count, int(is_viscous)
    _bound_drops(state, False)
    couple_bodies(state, 2 * RING * _widest_cell(state) + gravity * dt * dt)
    list_obstacles(state, 0.0, 0.0, False, RING * _widest_cell(state))


@kernel
def begin_liquid_substep(state: State, first: int, last: int) -> None:
    """Size the tables beside the drops, and give the free bodies their due."""
    resize(state.drop_keys, state.drops.count)
    resize(state.drop_moves, state.drops.count)
    state.swept_drops.last, state.liquid_passes_left = 0, 1 + state.viscous_work.last
    take_debts(state)


@kernel
def pour_from_taps(state: State, first: int, last: int) -> None:
    """Add the drops of this substep, once the others have their moves."""
    run_taps(state)


@kernel
def end_liquid_substep(state: State, first: int, last: int) -> None:
    """Move the bodies on and, unless this was the last substep, get ready to sweep the drops past them."""
    _bound_drops(state, True)
    left = state.liquid_substeps_left - 1
    if left > 0:
        move_free_bodies(state)
        end = 1 - left / state.liquid_substeps
        list_obstacles(state, end - 1 / state.liquid_substeps, end, False, _margin(state))
        state.swept_drops = state.awake_drops
    state.liquid_substeps_left = left


@kernel
def prepare_last_sweep(state: State, first: int, last: int) -> None:
    """Get ready to sweep the drops past the bodies as the rigid solver has moved them."""
    list_obstacles(state, 1 - 1 / state.liquid_substeps, 1.0, True, _margin(state))
    state.swept_drops = state.awake_drops
