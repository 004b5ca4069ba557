"""Adds the drops that flow from each tap in a substep, and gives its carrier the recoil."""

import math
from typing import Final

from physics.algebra import Quat, longest_axis, rotate, unit, zero
from physics.fields.layout import ThrusterRow
from physics.fields.loads import apply_thruster
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear, scratch
from physics.jit.store import make_room
from physics.jit.values import Vec3, cross, vec3
from physics.liquid.layout import NO_SITE, Tap
from physics.liquid.obstacles import predicted_pose
from physics.model.limits import MOST_LIQUID_PARTICLES
from physics.state import ABSENT, NONE, State

# Multiples of these two fill a square evenly, whichever run of them is taken (Roberts, 2018).
TURN_STEP, AREA_STEP = 0.7548776662466927, 0.5698402909980532
MOST_IN_SUBSTEP: Final = 20_000


@inline
def is_running(state: State, tap: Tap) -> bool:
    return tap.liquid != NONE and tap.speed > 0 and (tap.body == NONE or state.bodies[tap.body].motion_type != ABSENT)


@inline
def _due(state: State, tap: Tap) -> float:
    flow = math.pi * tap.radius**2 * tap.speed / state.free_liquids[tap.liquid].drop_volume
    return min(flow * state.liquid_substep, MOST_IN_SUBSTEP)


@helper
def _carrier(state: State, tap: Tap, share: float) -> tuple[Vec3, Quat]:
    """Return the origin and orientation of what carries a tap, after a share of the step."""
    if tap.body == NONE:
        return zero(), Quat(zero(), 1.0)
    center, orientation = predicted_pose(state.bodies[tap.body], share)
    return center - rotate(orientation, state.bodies[tap.body].offset), orientation


@helper
def _pour(state: State, tap: Tap) -> None:
    """Add a tap's drops at its mouth, each with the move that it has made since it came out."""
    liquid, h, due, count = (
        state.free_liquids[tap.liquid],
        state.liquid_substep,
        _due(state, tap),
        state.liquid_substeps,
    )
    origin, turn = _carrier(state, tap, 1 - state.liquid_substeps_left / count)
    end_origin, end_turn = _carrier(state, tap, 1 - (state.liquid_substeps_left - 1) / count)
    side = unit(cross(tap.direction, vec3(1.0, 1.0, 1.0) - longest_axis(tap.direction)))
    other, tap.owed = cross(tap.direction, side), tap.owed + due
    while tap.owed >= 1:
        tap.owed -= 1
        if state.drops.count >= MOST_LIQUID_PARTICLES:
            tap.is_stopped, tap.owed = True, 0.0
            state.tap_stopped |= not tap.was_told
            return
        tap.is_stopped = False
        age, angle = h * min(tap.owed / due, 1.0), math.tau * (tap.made * TURN_STEP % 1)
        radius = tap.radius * math.sqrt((0.5 + tap.made * AREA_STEP) % 1)
        point = tap.point + (side * math.cos(angle) + other * math.sin(angle)) * radius
        start, end = origin + rotate(turn, point), end_origin + rotate(end_turn, point)
        jet, fall = rotate(end_turn, tap.direction) * tap.speed, state.settings.gravity * age
        state.drops.count += 1
        state.drop_moves.count = state.drops.count
        drop, move = state.drops[state.drops.count - 1], state.drop_moves[state.drops.count - 1]
        clear(drop)
        drop.position, drop.velocity, drop.stir = start, (end - start) / h + jet + fall, 1.0
        # A drop's velocity is that of half a substep ago.
        drop.velocity -= state.settings.gravity * (h / 2)
        drop.liquid, drop.serial = tap.liquid, liquid.made
        move.move, move.node = end - start + (jet + fall / 2) * age, NO_SITE
        liquid.count, liquid.made, tap.made = liquid.count + 1, liquid.made + 1, tap.made + 1


@helper
def run_taps(state: State) -> None:
    """Add the drops of each tap that is running."""
    most = state.drops.count
    for index in range(state.taps.count):
        most += int(_due(state, state.taps[index])) + 2 if is_running(state, state.taps[index]) else 0
    make_room(state.drops, min(most, MOST_LIQUID_PARTICLES))
    make_room(state.drop_moves, min(most, MOST_LIQUID_PARTICLES))
    for index in range(state.taps.count):
        if is_running(state, state.taps[index]):
            _pour(state, state.taps[index])
    state.awake_drops.last = state.drops.count


@kernel
def add_recoil(state: State, first: int, last: int) -> None:
    """Push the body that carries each tap back with its jet's flow of momentum."""
    recoil = scratch(ThrusterRow)
    for index in range(first, last):
        tap = state.taps[index]
        if tap.body != NONE and is_running(state, tap) and not tap.is_stopped:
            force = state.free_liquids[tap.liquid].density * math.pi * (tap.radius * tap.speed) ** 2
            recoil.body, recoil.point, recoil.thrust = tap.body, tap.point, tap.direction * -force
            apply_thruster(state, recoil)
