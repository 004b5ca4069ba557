"""The stages of a substep that act on each body alone, and those that count substeps and groups."""

import math
from typing import Final

from physics.algebra import Symmetric, clamp_length, integrate_rotation, inverse, rotate, times
from physics.dynamics.anchor_tracking import update_tracked_rotation
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.inertia import integrate_gyroscopic, inverse_inertia, spin_after_setback
from physics.dynamics.prefetch import fetch_inertia
from physics.fluids.inertia import inverse_mass_of
from physics.jit.gather_scatter import LOOK_AHEAD, as_lanes, set_lanes
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import cross, dot, largest, length, positive_bits, vec3
from physics.state import KINEMATIC, State

GRAB_HERTZ: Final = 5.0  # Critically damped.
GRAB_STRENGTH: Final = 400.0  # m/s²: enough to throw with, too little to force a body through a wall.
# In 1/s, so that what dangles from the pointer soon hangs still: a body, and what is joined to it.
GRAB_SPIN_DRAG: Final = 5.0
GRAB_SWING_DRAG: Final = 2.0


@kernel
def begin_step(state: State) -> None:
    """Reset the step's flags, and steer each grabbed kinematic body towards its target."""
    state.needs_wake_pass, state.moved.count = 1, 0
    for index in range(state.grabs.count):
        grab = state.grabs[index]
        body = state.bodies[grab.body]
        if body.motion_type == KINEMATIC:
            # A grabbed kinematic body is given a velocity, not a place, so that it carries things along and flings
            # nothing.
            way = grab.target - body.center - rotate(body.orientation, grab.anchor - body.offset)
            body.velocity = way * min(math.tau * GRAB_HERTZ / 2, 1 / state.settings.timestep)


@kernel
def start_group(state: State) -> None:
    """Move on to the next group that has work, if any has."""
    state.substeps_left = state.group_contacts.last = state.group_refreshed.last = state.group_overlaps.last = 0
    state.group_mechanisms.last = state.group_linked.last = state.group_lone.last = state.group_joint_regions.last = 0
    while state.groups_left > 0 and state.substeps_left == 0:
        state.groups_left -= 1
        group = state.groups[state.groups_left]
        if group.solver_bodies.last > group.solver_bodies.first:
            state.group_bodies = group.solver_bodies
            state.group_contacts = group.contact_constraints
            state.group_refreshed = group.refreshed_constraints
            if group.has_overlap:
                state.group_overlaps = group.contact_constraints
            state.fluid_bodies = state.swift_fluid_bodies = group.solver_bodies
            state.group_border, state.group_regions = group.border, group.regions
            linked, lone = group.linked_mechanisms, group.lone_mechanisms
            state.group_linked, state.group_lone, state.group_joint_regions = linked, lone, group.joint_regions
            state.group_mechanisms.first, state.group_mechanisms.last = linked.first, lone.last
            state.substeps_left, state.substep = group.substeps, state.settings.timestep / group.substeps
    if not has_fluids(state):
        state.fluid_bodies.last = 0
    if not state.has_swift_immersions or state.substeps_left == 0:
        state.swift_fluid_bodies.last = 0
    state.immersion_jobs.count = 0


@kernel
def end_substep(state: State) -> None:
    """Count down the substeps of the group that is being solved."""
    state.substeps_left -= 1


@kernel
def end_step(state: State) -> None:
    """Advance the step count and the time."""
    # Counted from the last change of timestep: a running sum would drift.
    state.steps += 1
    state.time = state.epoch + (state.steps - state.epoch_steps) * state.settings.timestep


@kernel
def integrate_velocities(state: State, first: int, last: int) -> None:
    """Apply one substep of forces and damping to each solver body."""
    for index in range(first, last):
        motion, velocity = state.substep_motions[index], as_lanes(state.velocities[index])
        change = as_lanes(motion.delta) - velocity * as_lanes(motion.loss)
        set_lanes(motion.gained, as_lanes(motion.gained) + change)
        set_lanes(state.velocities[index], velocity + change)


@inline
def _is_calm(state: State, index: int) -> bool:
    velocity = as_lanes(state.velocities[index])
    return positive_bits(as_lanes(state.substep_motions[index].calm_squares) - velocity * velocity) & 63 == 63


@helper
def _move_with_care(state: State, index: int) -> None:
    """Move a solver body within its speed limits, and update its inertia if it tumbles."""
    solver_body, velocity, shift = state.solver_bodies[index], state.velocities[index], state.shifts[index]
    h = state.substep
    linear = clamp_length(velocity.linear, solver_body.max_speed)
    spin = clamp_length(velocity.angular, solver_body.max_angular_speed)
    velocity.linear, velocity.angular = linear, spin
    shift.linear += linear * h
    owed = shift.angular + spin * h - solver_body.turned
    tumbles = solver_body.tumbles and (solver_body.jointed or dot(owed, owed) > solver_body.least_tumble**2)
    if tumbles:
        state.inertia_updated_at[index] = state.substeps_left
        # An impact may have turned it since. A body that does not tumble makes its whole turn at the step's end.
        body, inertia = state.bodies[solver_body.body], state.inverse_inertias[index]
        start, own, setback = solver_body.orientation, spin, shift.angular - solver_body.turned
        if dot(setback, setback) > 0:
            start = integrate_rotation(start, setback)
            own = spin_after_setback(body, solver_body.orientation, start, spin) if body.tumbles else spin
        end, own = integrate_gyroscopic(body, start, own, own, h)
        inertia.linear, inertia.angular = inverse_inertia(body, end)
        solver_body.orientation, velocity.angular = end, own
    shift.angular += spin * h
    if tumbles:
        solver_body.turned = shift.angular
    if solver_body.tracked:
        update_tracked_rotation(state, index)


@kernel
def integrate_positions(state: State, first: int, last: int) -> None:
    """Move each solver body by one substep."""
    for index in range(first, last):
        coming = min(index + LOOK_AHEAD, last - 1)
        if not _is_calm(state, coming) and state.solver_bodies[coming].tumbles:
            fetch_inertia(state.bodies[state.solver_bodies[coming].body])
        if _is_calm(state, index):
            shift = state.shifts[index]
            set_lanes(shift, as_lanes(shift) + as_lanes(state.velocities[index]) * state.substep)
        else:
            _move_with_care(state, index)


@helper
def _damp_mechanism(state: State, grabbed: int) -> None:
    """Damp the motion of a mechanism's bodies relative to the one that is grabbed."""
    mechanism, share = state.solver_bodies[grabbed].mechanism, 1 - 1 / (1 + state.substep * GRAB_SWING_DRAG)
    for index in range(state.group_bodies.first, state.group_bodies.last):
        solver_body, velocity = state.solver_bodies[index], state.velocities[index]
        if solver_body.jointed and solver_body.mechanism == mechanism:
            body = state.bodies[solver_body.body]
            velocity.linear += (
                (state.velocities[grabbed].linear - velocity.linear) * body.inverse_mass * (body.mass * share)
            )


@kernel
def solve_grabs(state: State) -> None:
    """Pull each grabbed point to its target with an implicit spring. A body with joints is pulled by their solver."""
    h, omega = state.substep, math.tau * GRAB_HERTZ
    for place in range(state.grabs.count):
        grab = state.grabs[place]
        body, node = state.bodies[grab.body], state.island_nodes[grab.body]
        if not (node.grabbed and state.group_bodies.first <= node.solver_index < state.group_bodies.last):
            continue
        if node.in_mechanism:
            _damp_mechanism(state, node.solver_index)
            continue
        solver_body = state.solver_bodies[node.solver_index]
        velocity = state.velocities[node.solver_index]
        shift = state.shifts[node.solver_index]
        inertia = Symmetric(
            state.inverse_inertias[node.solver_index].linear, state.inverse_inertias[node.solver_index].angular
        )
        arm = rotate(
            integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned), grab.anchor - body.offset
        )
        x, y, z = vec3(0.0, arm.z, -arm.y), vec3(-arm.z, 0.0, arm.x), vec3(arm.y, -arm.x, 0.0)  # arm × each axis
        turn_x, turn_y, turn_z = times(inertia, x), times(inertia, y), times(inertia, z)
        linear = inverse_mass_of(state, node.solver_index, body.inverse_mass)
        mass = 1 / largest(linear.diagonal) if solver_body.in_fluid and largest(linear.diagonal) > 0 else body.mass
        response = Symmetric(
            linear.diagonal + 1e-3 / mass + vec3(dot(x, turn_x), dot(y, turn_y), dot(z, turn_z)),
            linear.off + vec3(dot(y, turn_z), dot(z, turn_x), dot(x, turn_y)),
        )
        error = body.center + shift.linear + arm - grab.target
        change = -(error * omega + (velocity.linear + cross(velocity.angular, arm)) * (2 + h * omega))
        change *= h * omega / (1 + h * omega) ** 2
        # Along a locked axis it pulls in vain, and that must not use up its strength.
        impulse = times(inverse(response), change * body.inverse_mass * body.mass)
        impulse = clamp_length(impulse, h * (mass * GRAB_STRENGTH + body.mass * length(body.acceleration)))
        velocity.linear += times(linear, impulse)
        velocity.angular = (velocity.angular + times(inertia, cross(arm, impulse))) / (1 + h * GRAB_SPIN_DRAG)
