"""Loads: the forces of thrusters and of mutual gravity, worked out anew before each step.

Each is taken where its bodies will be at mid-step. With the exact free flight that follows, that is the leapfrog
method, so an orbit keeps its energy. A body that joints or contacts support moves by substeps, each of which pushes
first and then moves. A load from mid-step would lead it and do false work, so it gets that of each substep's start.
"""

import math

from physics.algebra import Symmetric, integrate_rotation, rotate, times, unit, zero
from physics.fields.forces import field_at, field_force
from physics.fields.layout import Attractor, ThrusterRow
from physics.fluids.inertia import inverse_mass_of
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import make_room, resize
from physics.jit.values import Vec3, cross, dot, length
from physics.state import ABSENT, DYNAMIC, NONE, Body, State


@helper
def _mean_over_step(body: Body, own: Vec3, h: float) -> Vec3:
    """Return the mean, in the world, of a vector that turns with a body for `h` seconds."""
    middle, half_turn = (
        rotate(integrate_rotation(body.orientation, body.spin * (h / 2)), own),
        length(body.spin) * h / 2,
    )
    along = unit(body.spin) * dot(middle, unit(body.spin))
    return along + (middle - along) * (math.sin(half_turn) / half_turn if half_turn > 1e-6 else 1.0)


@helper
def apply_thruster(state: State, thruster: ThrusterRow) -> None:
    body, load, h = state.bodies[thruster.body], state.loads[thruster.body], state.settings.timestep
    torque = cross(thruster.point - body.offset, thruster.thrust)
    load.thrust += thruster.thrust
    load.thrust_torque += torque
    load.force += _mean_over_step(body, thruster.thrust, h)
    load.torque += _mean_over_step(body, torque, h)


@helper
def _inner_radius(state: State, body: Body) -> float:
    """Return the least inner radius of a body's colliders. Its `min_extent` lags an edit at this stage of the step."""
    radius = body.reach
    for index in range(body.colliders.first, body.colliders.last):
        radius = min(radius, state.colliders[index].inner_radius)
    return radius


@kernel
def gather_loads(state: State) -> None:
    """Start each body's load with the push of its thrusters, and list the bodies that attract each other."""
    attracts = state.settings.mutual_gravity > 0
    state.has_loads, state.attractors.count = attracts or state.thrusters.count + state.free_liquids.count > 0, 0
    if not state.has_loads:
        return
    resize(state.loads, state.bodies.count)
    for slot in range(state.bodies.count):
        clear(state.loads[slot])
    for index in range(state.thrusters.count):
        apply_thruster(state, state.thrusters[index])
    make_room(state.attractors, state.bodies.count if attracts else 0)
    for slot in range(state.bodies.count if attracts else 0):
        body = state.bodies[slot]
        if body.attracts and body.motion_type != ABSENT:
            state.attractors.count += 1
            attractor = state.attractors[state.attractors.count - 1]
            attractor.body, attractor.mass, attractor.radius = slot, body.mass, _inner_radius(state, body)
            attractor.center, attractor.velocity = body.center, body.velocity


@helper
def _pull_on(state: State, own: Attractor, ahead: float) -> Vec3:
    """Return the pull of all the others on a body, as point masses, `ahead` seconds into the step.

    Once one's centre is inside the other, the pull fades to nothing in proportion, as within an even planet.
    """
    pull = zero()
    for place in range(state.attractors.count):
        other = state.attractors[place]
        way = other.center - own.center + (other.velocity - own.velocity) * ahead
        distance = max(length(way), own.radius, other.radius, 1e-9)
        pull += way * (other.mass / (distance * distance * distance))
    return pull * (state.settings.mutual_gravity * own.mass * state.bodies[own.body].gravity_scale)


@kernel
def attract_bodies(state: State, first: int, last: int) -> None:
    """Add mutual gravity to each body's load."""
    half = state.settings.timestep / 2
    for index in range(first, last):
        own = state.attractors[index]
        body, load = state.bodies[own.body], state.loads[own.body]
        if body.motion_type == DYNAMIC:
            load.pull = _pull_on(state, own, half)
            load.force += load.pull
            if body.supported:
                load.pull_rate = (load.pull - _pull_on(state, own, 0.0)) / half


@kernel
def refresh_loads(state: State, first: int, last: int) -> None:
    """Correct each supported body's gain in this substep to that of its loads and force fields as they now are."""
    if not state.has_loads and state.force_fields.count == 0:
        return
    h = state.substep
    since_middle = state.settings.timestep / 2 - state.substeps_left * h
    for index in range(first, last):
        solver_body, velocity, shift = state.solver_bodies[index], state.velocities[index], state.shifts[index]
        if solver_body.body == NONE:
            continue
        body, force = state.bodies[solver_body.body], zero()
        if not body.supported or body.motion_type != DYNAMIC:
            continue
        if state.force_fields.count > 0:
            force += field_at(state, body.center + shift.linear) * body.share - field_force(state, body)
        if state.has_loads:
            load, inertia = state.loads[solver_body.body], state.inverse_inertias[index]
            orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
            force += rotate(orientation, load.thrust) + load.pull + load.pull_rate * since_middle - load.force
            torque = rotate(orientation, load.thrust_torque) - load.torque
            velocity.angular += times(Symmetric(inertia.linear, inertia.angular), torque) * h
        gain = times(inverse_mass_of(state, index, body.inverse_mass), force) * h
        velocity.linear += gain
        state.substep_motions[index].gained.linear += gain
