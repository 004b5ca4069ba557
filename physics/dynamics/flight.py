"""Free flight: where a body goes if nothing is in its way. One that touches nothing ends its step exactly there."""

from typing import Final

from physics.algebra import limited, small_turn, times, turned, zero
from physics.collision.broad import has_outgrown_a_box
from physics.collision.ccd import went_far
from physics.dynamics.drag import dragged, rule_of
from physics.dynamics.fetching import fetch_awake, fetch_mover
from physics.dynamics.inertia import inverse_inertia, tumble
from physics.dynamics.roster import has_fluids
from physics.fields.forces import field_force
from physics.jit.kernels import helper, kernel
from physics.jit.values import dot, if_positive, largest, length
from physics.state import ABSENT, FAR, MOVABLE, PLATFORM, Body, State

WORLD_EDGE: Final = 1e5  # Metres along any axis. A body that flies on outward past it is parked.


@helper
def speed_caps(state: State, body: Body) -> tuple[float, float]:
    return min(body.max_speed, state.rules.max_speed), min(body.max_angular_speed, state.rules.max_angular_speed)


@helper
def _wind_odometer(body: Body) -> float:
    """By the last step's move; returns what it may read after the next. Winding twice, when more wakes, is safe."""
    body.odometer += length(body.center - body.start_center)
    body.odometer += length(small_turn(body.start_orientation, body.orientation)) * body.reach
    return body.odometer + length(body.travel) + length(body.turn) * body.reach + body.leeway


@helper
def _predict_flight(state: State, slot: int) -> None:
    body, immersion, rules, h = state.bodies[slot], state.immersions[slot], state.rules, state.rules.timestep
    force, torque = body.force + body.step_force, body.torque + body.step_torque
    if state.pushers.count > 0:
        force += field_force(state, body)
    in_fluid = has_fluids(state) and immersion.in_fluid
    if in_fluid:
        force, torque = force + immersion.lift, torque + immersion.lift_torque
    a = if_positive(body.inverse_mass, rules.gravity * body.gravity_scale, 0.0) + force * body.inverse_mass
    alpha = times(inverse_inertia(body, body.orientation), torque) if dot(torque, torque) > 0 else zero()
    body.acceleration, body.angular_acceleration = a, alpha

    max_speed, max_spin = speed_caps(state, body)
    v, rule = limited(body.velocity, max_speed), rule_of(state, body, body.drag + rules.drag)
    end, travel = v * rule.keep + a * rule.gain, v * rule.coast + a * rule.fall
    if in_fluid:
        # Only an estimate, for finding contacts: a body in a fluid always goes through the substeps.
        end = dragged(immersion, end, h / body.mass, False)
        travel = (v + end) * (h / 2)
    body.velocity, body.end_velocity, body.travel = v, limited(end, max_speed), limited(travel, max_speed * h)

    w, rule = limited(body.spin, max_spin), rule_of(state, body, body.angular_drag + rules.angular_drag)
    body.spin, body.end_spin = w, limited(w * rule.keep + alpha * rule.gain, max_spin)
    body.turn = limited(w * rule.coast + alpha * rule.fall, max_spin * h)


@kernel
def predict(state: State, first: int, last: int) -> None:
    """Flags the bodies for `update_boxes`."""
    for place in range(first, last):
        fetch_awake(state, place, last)
        body = state.bodies[state.awake[place]]
        if body.mode == PLATFORM:
            body.travel, body.turn = body.velocity * state.rules.timestep, body.spin * state.rules.timestep
            body.end_velocity, body.end_spin = body.velocity, body.spin
        else:
            _predict_flight(state, state.awake[place])
        end = state.end_odometers[state.awake[place]] = _wind_odometer(body)
        state.flagged[place] = end >= body.boxed_until and has_outgrown_a_box(state, body)


@helper
def _take_solved(state: State, slot: int) -> bool:
    """Returns False if the solver overflowed, as absurd masses can make it: the body then stays where it was."""
    body, member = state.bodies[slot], state.members[slot]
    mover, velocity, shift = state.movers[member.mover], state.velocities[member.mover], state.shifts[member.mover]
    sizes = abs(velocity.linear) + abs(velocity.angular) + abs(shift.linear) + abs(shift.angular)
    if not sizes.x + sizes.y + sizes.z < FAR:
        return False
    max_speed, max_spin = speed_caps(state, body)
    body.center += shift.linear
    if not (member.held or member.grabbed or (mover.in_fluid and state.immersions[slot].submerged > 0)):
        # Substeps move at each one's final velocity. In flight that overshoots, and a bounce would lose height by it.
        body.center -= mover.gained * (state.rules.timestep / state.groups[member.group].substeps / 2)
        velocity.linear -= mover.lead
    body.orientation = turned(mover.orientation, shift.angular - mover.turned)
    body.velocity, body.spin = limited(velocity.linear, max_speed), limited(velocity.angular, max_spin)
    return True


@kernel
def finish(state: State, first: int, last: int) -> None:
    """Flags the bodies for `guard_deflected`."""
    h = state.rules.timestep
    for place in range(first, last):
        fetch_mover(state, state.members[fetch_awake(state, place, last)].mover)
        slot = state.awake[place]
        body, member = state.bodies[slot], state.members[slot]
        body.start_center, body.start_orientation = body.center, body.orientation
        body.step_force, body.step_torque, body.supported = zero(), zero(), member.held
        if member.held or member.struck or member.grabbed or member.in_fluid:
            if not _take_solved(state, slot):
                body.velocity, body.spin = zero(), zero()
        else:
            body.center += body.travel
            body.velocity = body.end_velocity
            body.orientation, body.spin = tumble(body, body.orientation, body.turn / h, body.end_spin, h)
        if (
            body.mode != PLATFORM
            and largest(abs(body.center)) > max(WORLD_EDGE, largest(abs(body.start_center)))
            and not member.grounded
        ):
            body.mode, body.parked, body.changed, state.edited = ABSENT, True, True, True
            body.velocity, body.spin = zero(), zero()
        state.flagged[place] = member.engaged and body.mode == MOVABLE and went_far(body)
