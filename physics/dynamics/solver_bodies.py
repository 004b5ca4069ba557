"""Fills the rows by which bodies take part in the substeps."""

from physics.dynamics.constraint_graph import start_solver_body
from physics.dynamics.drag import EXPONENTIAL, model_of, rule_of, share_of
from physics.dynamics.free_flight import speed_caps
from physics.dynamics.inertia import inverse_inertia
from physics.dynamics.layout import IslandNode
from physics.dynamics.prefetch import fetch_awake, fetch_solver_body
from physics.jit.kernels import helper, kernel
from physics.jit.values import length
from physics.state import Body, State


@helper
def _load_mover(state: State, slot: int, body: Body, island_node: IslandNode) -> None:
    index, substeps = island_node.solver_index, state.groups[island_node.group].substeps
    start_solver_body(state, body, index)
    solver_body, masses, inertia = state.solver_bodies[index], state.solver_masses[index], state.inverse_inertias[index]
    solver_body.body, solver_body.tumbles, solver_body.in_fluid, solver_body.tracked = (
        slot,
        body.tumbles,
        island_node.in_fluid,
        island_node.tracked,
    )
    solver_body.keep, gain = share_of(rule_of(state, body, body.drag + state.settings.drag), substeps)
    solver_body.spin_keep, spin_gain = share_of(
        rule_of(state, body, body.angular_drag + state.settings.angular_drag), substeps
    )
    solver_body.kick, solver_body.spin_kick = body.acceleration * gain, body.angular_acceleration * spin_gain
    solver_body.max_speed, solver_body.max_angular_speed = speed_caps(state, body)
    is_flying = not (body.supported or solver_body.in_fluid or island_node.held or island_node.grabbed)
    if is_flying and model_of(state, body) != EXPONENTIAL and length(body.velocity) > state.settings.bounce_threshold:
        # A game engine's velocity is half a step behind its position. A bounce must reflect the true one.
        solver_body.lead = (body.end_velocity - body.velocity) / 2
        state.velocities[index].linear += solver_body.lead
    masses.inverse_mass, masses.gain = body.inverse_mass, body.end_velocity - body.velocity
    masses.falls, masses.tumbles = not body.supported, body.tumbles
    inertia.linear, inertia.angular = inverse_inertia(body, body.orientation)


@kernel
def prepare_bodies(state: State, first: int, last: int) -> None:
    for place in range(first, last):
        fetch_solver_body(state, state.island_nodes[fetch_awake(state, place, last)].solver_index)
        slot = state.awake[place]
        body, island_node = state.bodies[slot], state.island_nodes[slot]
        body.island, body.leeway = island_node.parent, 0.0
        if island_node.engaged:
            _load_mover(state, slot, body, island_node)
