"""Solver bodies: the rows by which bodies take part in the substeps."""

from typing import Final

from physics.algebra import zero
from physics.dynamics.drag import EXPONENTIAL, drag_model_of, drag_rule_of, rule_drags, substep_share_of
from physics.dynamics.free_flight import move_in_fluid, speed_limits
from physics.dynamics.inertia import inverse_inertia
from physics.dynamics.islands import is_pile
from physics.dynamics.layout import IslandNode
from physics.dynamics.prefetch import fetch_awake, fetch_solver_body
from physics.fluids.inertia import refresh_stride
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.values import length
from physics.state import NONE, Body, State

# Radians: the turn after which a body's inertia is updated. In a pile it is more, for one that is far from thin.
LEAST_TUMBLE: Final = 5e-5
PILE_TUMBLE: Final = 0.05


@helper
def clear_solver_body(state: State, index: int) -> None:
    clear(state.solver_bodies[index])
    clear(state.substep_motions[index])
    clear(state.velocities[index])
    clear(state.solver_masses[index])
    clear(state.tracked_rotations[index])
    clear(state.inverse_inertias[index])
    clear(state.shifts[index])
    state.inertia_updated_at[index] = NONE


@helper
def start_solver_body(state: State, body: Body, index: int) -> None:
    """Clear a solver body's rows, and give it a body's velocity and orientation."""
    clear_solver_body(state, index)
    solver_body, velocity = state.solver_bodies[index], state.velocities[index]
    velocity.linear, velocity.angular, solver_body.orientation = body.velocity, body.spin, body.orientation


@helper
def allocate_solver_body(state: State, group: int) -> int:
    """Return the index of the next solver body in a group's span."""
    span = state.groups[group].solver_bodies
    span.last += 1
    return span.last - 1


@helper
def add_kinematic_proxy(state: State, slot: int, group: int) -> int:
    """Add a solver body that stands for a kinematic body, and return its index.

    There is one for each contact and joint, since islands of different groups may ride on the same body.
    """
    index = allocate_solver_body(state, group)
    start_solver_body(state, state.bodies[slot], index)
    solver_body = state.solver_bodies[index]
    solver_body.body = NONE
    solver_body.max_speed, solver_body.max_angular_speed = 1e18, 1e18
    return index


@helper
def load_fluid_motion(state: State, body: Body, index: int, substeps: int) -> None:
    """Give a solver body the mass and the accelerations of its immersion."""
    solver_body, inertia = state.solver_bodies[index], state.inverse_inertias[index]
    immersion, (drag, angular_drag) = state.immersions[solver_body.body], rule_drags(state, body, True)
    gain = substep_share_of(drag_rule_of(state, body, drag), substeps)[1]
    spin_gain = substep_share_of(drag_rule_of(state, body, angular_drag), substeps)[1]
    delta = state.substep_motions[index].delta
    delta.linear, delta.angular = immersion.acceleration * gain, immersion.angular_acceleration * spin_gain
    state.solver_masses[index].inverse_mass = immersion.inverse_mass.diagonal
    inertia.linear, inertia.angular = immersion.inverse_inertia


@inline
def _set_calm_limits(state: State, body: Body, node: IslandNode) -> None:
    """Set how far a solver body may turn with the inertia that it has, and how fast it may move unwatched."""
    solver_body, calm = state.solver_bodies[node.solver_index], state.substep_motions[node.solver_index].calm_squares
    solver_body.least_tumble, spin = LEAST_TUMBLE, solver_body.max_angular_speed
    if solver_body.tumbles and body.in_pile:
        solver_body.least_tumble = max(PILE_TUMBLE * body.moments.x / body.moments.z, LEAST_TUMBLE)
        spin = min(spin, solver_body.least_tumble / state.settings.timestep)
    if not (node.tracked or (solver_body.tumbles and not body.in_pile)):
        calm.linear, calm.angular = zero() + solver_body.max_speed**2 / 3, zero() + spin**2 / 3


@helper
def _prepare_body(state: State, slot: int, body: Body, node: IslandNode) -> None:
    index, substeps = node.solver_index, state.groups[node.group].substeps
    start_solver_body(state, body, index)
    solver_body, masses, inertia = state.solver_bodies[index], state.solver_masses[index], state.inverse_inertias[index]
    solver_body.body = slot
    # Large turns do not add up as vectors, so a refreshed body makes each as it comes.
    solver_body.tumbles = body.tumbles or node.refreshed
    solver_body.in_fluid = node.in_fluid
    solver_body.tracked = node.tracked
    drag, angular_drag = rule_drags(state, body, node.in_fluid)
    keep, gain = substep_share_of(drag_rule_of(state, body, drag), substeps)
    spin_keep, spin_gain = substep_share_of(drag_rule_of(state, body, angular_drag), substeps)
    motion = state.substep_motions[index]
    motion.loss.linear, motion.loss.angular = zero() + (1 - keep), zero() + (1 - spin_keep)
    motion.delta.linear, motion.delta.angular = body.acceleration * gain, body.angular_acceleration * spin_gain
    solver_body.max_speed, solver_body.max_angular_speed = speed_limits(state, body)
    _set_calm_limits(state, body, node)
    is_flying = not (body.supported or solver_body.in_fluid or node.constrained or node.grabbed)
    if (
        is_flying
        and drag_model_of(state, body) != EXPONENTIAL
        and length(body.velocity) > state.settings.bounce_threshold
    ):
        # A game engine's velocity is half a step behind its position. A bounce must reflect the true one.
        solver_body.lead = (body.end_velocity - body.velocity) / 2
        state.velocities[index].linear += solver_body.lead
    masses.inverse_mass, masses.gain = body.inverse_mass, body.end_velocity - body.velocity
    masses.falls, masses.tumbles = not body.supported, body.tumbles
    if not node.in_fluid:
        inertia.linear, inertia.angular = inverse_inertia(body, body.orientation)
        return
    solver_body.fluid_stride = refresh_stride(state.immersions[slot], substeps)
    body.is_swift = solver_body.fluid_stride < substeps
    if body.is_swift:
        move_in_fluid(state, slot, state.settings.timestep * solver_body.fluid_stride / substeps)
    load_fluid_motion(state, body, index, substeps)


@kernel
def prepare_bodies(state: State, first: int, last: int) -> None:
    """Record each awake body's island, and fill the solver rows of those that need the solver."""
    for place in range(first, last):
        fetch_solver_body(state, state.island_nodes[fetch_awake(state, place, last)].solver_index)
        slot = state.awake[place]
        body, node = state.bodies[slot], state.island_nodes[slot]
        body.island, body.joint_margin = node.parent, 0.0
        body.in_pile = is_pile(state.island_nodes[node.parent])
        if node.needs_solver:
            _prepare_body(state, slot, body, node)
