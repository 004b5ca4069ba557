"""Free flight: where a body goes if nothing is in its way. One that touches nothing ends its step exactly there."""

from typing import Final

from physics.algebra import chord_rotation, clamp_length, integrate_rotation, times, zero
from physics.collision.broad_phase import deflection_margin, has_outgrown_aabb
from physics.collision.ccd import has_left_course, needs_ccd
from physics.collision.swept_spheres import sweep_spheres
from physics.dynamics.awake_set import has_fluids, is_compound
from physics.dynamics.drag import drag_rule_of, rule_drags
from physics.dynamics.inertia import integrate_gyroscopic, inverse_inertia
from physics.dynamics.prefetch import fetch_awake, fetch_solver_body
from physics.fields.forces import field_force
from physics.fluids.inertia import apply_immersion, carry_fluid, leave_fluid
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Vec3, dot, if_positive, largest, length
from physics.state import ABSENT, DYNAMIC, FAR, KINEMATIC, Body, State

WORLD_EDGE: Final = 1e5  # Metres along any axis. A body that flies on outward past it is parked.


@helper
def speed_limits(state: State, body: Body) -> tuple[float, float]:
    """Return a body's greatest speed and angular speed: the lower of its own and the world's."""
    return min(body.max_speed, state.settings.max_speed), min(body.max_angular_speed, state.settings.max_angular_speed)


@helper
def _advance_motion_bound(body: Body) -> float:
    """Add the last step's move to a body's motion bound, and return what it may read after the next.

    To add it twice, when more wakes, is safe.
    """
    body.motion_bound += length(body.center - body.start_center)
    body.motion_bound += length(chord_rotation(body.start_orientation, body.orientation)) * body.reach
    return (
        body.motion_bound
        + length(body.travel)
        + length(body.turn) * body.reach
        + body.joint_margin
        + deflection_margin(body)
    )


@inline
def _pushes_on(state: State, slot: int) -> tuple[Vec3, Vec3]:
    """Return the force and the torque of a body's keys, of this step's pushes, of force fields and of its load."""
    body = state.bodies[slot]
    force, torque = body.force + body.step_force, body.torque + body.step_torque
    if state.force_fields.count > 0:
        force += field_force(state, body)
    if state.has_loads:
        force, torque = force + state.loads[slot].force, torque + state.loads[slot].torque
    return force, torque


@helper
def move_in_fluid(state: State, slot: int, time: float) -> None:
    """Find the mass and the acceleration of a body in a fluid, for the coming `time`."""
    body, immersion = state.bodies[slot], state.immersions[slot]
    (force, torque), weight = _pushes_on(state, slot), state.settings.gravity * (body.gravity_scale * body.mass)
    if state.has_loads:
        immersion.borne_mass, immersion.borne_moments = state.loads[slot].mass, state.loads[slot].moments
    apply_immersion(
        state, body, immersion, force + weight + immersion.buoyancy, torque + immersion.buoyancy_torque, time
    )


@helper
def predict_flight(state: State, slot: int) -> None:
    """Find a dynamic body's accelerations, and its velocity and travel over a step without contacts."""
    body, immersion, settings, h = state.bodies[slot], state.immersions[slot], state.settings, state.settings.timestep
    (force, torque), (max_speed, max_spin) = _pushes_on(state, slot), speed_limits(state, body)
    in_fluid, body.last_push = has_fluids(state) and immersion.in_fluid, force
    if in_fluid:
        force, torque = force + immersion.buoyancy, torque + immersion.buoyancy_torque
        move_in_fluid(state, slot, h)
    elif body.in_fluid:
        leave_fluid(body)
    a = if_positive(body.inverse_mass, settings.gravity * body.gravity_scale, 0.0) + force * body.inverse_mass
    alpha = zero()
    if dot(torque, torque) > 0:
        alpha = times(immersion.inverse_inertia if in_fluid else inverse_inertia(body, body.orientation), torque)
    body.acceleration, body.angular_acceleration = a, alpha
    if in_fluid:  # It goes through the substeps, so its flight is only an estimate, for finding contacts.
        a, alpha = immersion.acceleration, immersion.angular_acceleration

    drag, angular_drag = rule_drags(state, body, in_fluid)
    v, rule = clamp_length(body.velocity, max_speed), drag_rule_of(state, body, drag)
    end, travel = v * rule.keep + a * rule.gain, v * rule.coast + a * rule.fall
    body.velocity, body.end_velocity, body.travel = v, clamp_length(end, max_speed), clamp_length(travel, max_speed * h)

    w, rule = clamp_length(body.spin, max_spin), drag_rule_of(state, body, angular_drag)
    body.spin, body.end_spin = w, clamp_length(w * rule.keep + alpha * rule.gain, max_spin)
    body.turn = clamp_length(w * rule.coast + alpha * rule.fall, max_spin * h)


@kernel
def predict_motion(state: State, first: int, last: int) -> None:
    """Predict each awake body's motion over the step, and flag for `update_aabbs` those that may leave an AABB."""
    for place in range(first, last):
        fetch_awake(state, place, last)
        body = state.bodies[state.awake[place]]
        if body.motion_type == KINEMATIC:
            body.travel, body.turn = body.velocity * state.settings.timestep, body.spin * state.settings.timestep
            body.end_velocity, body.end_spin = body.velocity, body.spin
        else:
            predict_flight(state, state.awake[place])
        if is_compound(body):
            sweep_spheres(state, body)
        end = state.end_motion_bounds[state.awake[place]] = _advance_motion_bound(body)
        state.flagged[place] = end >= body.aabbs_valid_until and has_outgrown_aabb(state, body, end)


@helper
def _store_solved_motion(state: State, slot: int) -> bool:
    """Copy a solver body's result into its body.

    Return False if the solver overflowed, as absurd masses can make it: the body then stays where it was.
    """
    body, node = state.bodies[slot], state.island_nodes[slot]
    solver_body = state.solver_bodies[node.solver_index]
    velocity = state.velocities[node.solver_index]
    shift = state.shifts[node.solver_index]
    sizes = abs(velocity.linear) + abs(velocity.angular) + abs(shift.linear) + abs(shift.angular)
    if not sizes.x + sizes.y + sizes.z < FAR:
        return False
    max_speed, max_spin = speed_limits(state, body)
    body.center += shift.linear
    if not (node.constrained or node.grabbed or (solver_body.in_fluid and state.immersions[slot].submerged > 0)):
        # Substeps move at each one's final velocity. In flight that overshoots, and a bounce would lose height by it.
        gained = state.substep_motions[node.solver_index].gained.linear
        body.center -= gained * (state.settings.timestep / state.groups[node.group].substeps / 2)
        velocity.linear -= solver_body.lead
    body.orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
    body.velocity, body.spin = clamp_length(velocity.linear, max_speed), clamp_length(velocity.angular, max_spin)
    return True


@kernel
def finalize_bodies(state: State, first: int, last: int) -> None:
    """Move each awake body to the end of the step, park any that leaves the world, and flag fast ones for CCD."""
    h = state.settings.timestep
    for place in range(first, last):
        fetch_solver_body(state, state.island_nodes[fetch_awake(state, place, last)].solver_index)
        slot = state.awake[place]
        body, node = state.bodies[slot], state.island_nodes[slot]
        before = body.velocity
        body.start_center, body.start_orientation = body.center, body.orientation
        body.step_force, body.step_torque, body.supported = zero(), zero(), node.constrained
        if node.in_fluid:
            carry_fluid(body, state.immersions[slot])
        if node.constrained or node.impacted or node.grabbed or node.in_fluid:
            if not _store_solved_motion(state, slot):
                body.velocity, body.spin = zero(), zero()
        else:
            body.center += body.travel
            body.velocity = body.end_velocity
            body.orientation, body.spin = integrate_gyroscopic(body, body.orientation, body.turn / h, body.end_spin, h)
        body.last_acceleration = (body.velocity - before) * (1 / h)
        if (
            body.motion_type != KINEMATIC
            and largest(abs(body.center)) > max(WORLD_EDGE, largest(abs(body.start_center)))
            and not node.grounded
        ):
            body.motion_type, body.parked, body.changed, state.edited = ABSENT, True, True, True
            body.velocity, body.spin = zero(), zero()
        # Moving one body back would tear its joints, and a mechanism that is refreshed has met all that was in its way.
        is_fast = node.needs_solver and body.motion_type == DYNAMIC and needs_ccd(body)
        state.flagged[place] = is_fast and (has_left_course(body) if body.in_pile else not node.jointed)
