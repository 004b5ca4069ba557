"""Notices that a liquid's walls may have changed, and hands the step back to Python to find them anew."""

from physics.jit.kernels import helper, kernel
from physics.jit.values import dot
from physics.state import DYNAMIC, STATIC, RestartStepError, State


@helper
def _any_wall_edited(state: State) -> bool:
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if not body.changed:
            continue
        freedom = dot(body.inverse_mass, body.inverse_mass) + dot(body.free_turns, body.free_turns)
        is_fixed = body.motion_type == STATIC or (body.motion_type == DYNAMIC and freedom == 0)
        if body.may_be_wall or (is_fixed and body.colliders.last > body.colliders.first):
            return True
    return False


@kernel
def check_walls(state: State, first: int, last: int) -> None:
    """Restart the step if a fixed body was edited, or a tank's level has moved along its walls."""
    if state.walls_checked == state.steps + 1:
        return
    for index in range(first, last):
        liquid = state.liquids[index]
        state.walls_stale |= abs(state.bodies[liquid.body].rise - liquid.wall_rise) > liquid.wall_slack
    if state.walls_stale or (state.edited and _any_wall_edited(state)):
        state.walls_stale = True
        raise RestartStepError
