"""Loads: the forces of thrusters and of mutual gravity, worked out anew before each step.

Each is taken where its bodies will be at mid-step. With the exact free flight that follows, that is the leapfrog
method, so an orbit keeps its energy.
"""

import math

from physics.algebra import integrate_rotation, rotate, unit, zero
from physics.fields.layout import ThrusterRow
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import make_room, resize
from physics.jit.values import Vec3, cross, dot, length
from physics.state import ABSENT, DYNAMIC, Body, State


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
def _apply_thruster(state: State, thruster: ThrusterRow) -> None:
    body, load, h = state.bodies[thruster.body], state.loads[thruster.body], state.settings.timestep
    load.force += _mean_over_step(body, thruster.thrust, h)
    load.torque += _mean_over_step(body, cross(thruster.point - body.offset, thruster.thrust), h)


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
    state.has_loads, state.attractors.count = attracts or state.thrusters.count > 0, 0
    if not state.has_loads:
        return
    resize(state.loads, state.bodies.count)
    for slot in range(state.bodies.count):
        clear(state.loads[slot])
    for index in range(state.thrusters.count):
        _apply_thruster(state, state.thrusters[index])
    make_room(state.attractors, state.bodies.count if attracts else 0)
    for slot in range(state.bodies.count if attracts else 0):
        body = state.bodies[slot]
        if body.attracts and body.motion_type != ABSENT:
            state.attractors.count += 1
            attractor = state.attractors[state.attractors.count - 1]
            attractor.body, attractor.mass, attractor.radius = slot, body.mass, _inner_radius(state, body)
            attractor.place = body.center + body.velocity * (state.settings.timestep / 2)


@kernel
def attract_bodies(state: State, first: int, last: int) -> None:
    """Add to each body's load the pull of all the others, as point masses.

    Once one's centre is inside the other, the pull fades to nothing in proportion, as within an even planet.
    """
    for index in range(first, last):
        own, pull = state.attractors[index], zero()
        body = state.bodies[own.body]
        for place in range(state.attractors.count if body.motion_type == DYNAMIC else 0):
            other = state.attractors[place]
            way = other.place - own.place
            distance = max(length(way), own.radius, other.radius, 1e-9)
            pull += way * (other.mass / (distance * distance * distance))
        state.loads[own.body].force += pull * (state.settings.mutual_gravity * own.mass * body.gravity_scale)
