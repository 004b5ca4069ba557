"""Turns the bodies of iterated joints through the substeps, eight at a time.

A body that tumbles has its principal axes for a frame, and any other the world's axes at the start of the step. It
keeps its angular momentum through each turn, short of gaining energy.
"""

from typing import Final

from physics.algebra import Axes, Quat, broadcast, compose, normalized, tensor_about, to_local, to_world
from physics.dynamics.inertia import inverse_inertia_about, principal_axes
from physics.jit.gather_scatter import STATIC_ROW, gather, scatter
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, clear, lane_of
from physics.jit.values import WIDTH, Lanes, cross, dot, if_positive, larger, root, smaller, vec3
from physics.joints.iterative.layout import WideBody
from physics.state import NONE, State

# A body's least moments, in units of T·l·h². Tension on an arm acts as a spring that snaps it straight, and with less
# inertia the substeps could not follow that. After Andrews, Teichmann and Kry, 2017.
INERTIA_FACTOR: Final = 1.0


@inline
def gather_frames(state: State, rows: Array[int]) -> Axes[Lanes]:
    """Return the frames of eight solver bodies."""
    x, y = gather(state.body_frames, rows)
    x, y = x + broadcast(vec3(1.0, 0.0, 0.0)), y + broadcast(vec3(0.0, 1.0, 0.0))
    return Axes(x, y, cross(x, y))


@helper
def prepare_wide_body(state: State, bodies: WideBody) -> None:
    """Give eight bodies their frames, and the inertia that their joints' tension needs."""
    bodies.has_tumbling = False
    for index in range(WIDTH):
        lane = lane_of(bodies, index)
        lane.turned = lane.xyz = vec3(0.0, 0.0, 0.0)
        lane.moments = lane.inverse_moments = vec3(1.0, 1.0, 1.0)
        lane.w, lane.tumbles = 1.0, 0.0
        if index >= bodies.count:
            bodies.rows[index] = STATIC_ROW
            continue
        solver_body, frame = state.solver_bodies[bodies.rows[index]], state.body_frames[bodies.rows[index]]
        clear(frame)
        if solver_body.body == NONE:
            continue
        body, least = state.bodies[solver_body.body], INERTIA_FACTOR * solver_body.tension * state.substep**2
        solver_body.tumbles = False  # It is turned here, and not by `integrate_positions`.
        if body.tumbles or least > body.moments.x:
            axes, moments = principal_axes(body, body.orientation), larger(body.moments, least)
            if least > body.moments.x:
                inertia = state.inverse_inertias[bodies.rows[index]]
                inertia.linear, inertia.angular = inverse_inertia_about(axes, moments, body.free_turns)
            if body.tumbles:
                frame.linear, frame.angular = axes.x - vec3(1.0, 0.0, 0.0), axes.y - vec3(0.0, 1.0, 0.0)
                lane.moments, lane.inverse_moments = moments, vec3(1.0, 1.0, 1.0) / moments
                lane.tumbles, bodies.has_tumbling = 1.0, True


@inline
def _tumble(state: State, bodies: WideBody, before: Axes[Lanes], after: Axes[Lanes]) -> None:
    """Update the spin and the inertia of those that tumble, for a turn between two frames."""
    velocity, spin = gather(state.velocities, bodies.rows)
    momentum = to_world(before, to_local(before, spin) * bodies.moments)
    inverse = bodies.inverse_moments
    new = to_world(after, to_local(after, momentum) * inverse)
    new *= root(smaller(dot(spin, momentum) / larger(dot(new, momentum), 1e-37), 1.0))
    scatter(state.velocities, bodies.rows, velocity, if_positive(bodies.tumbles, new, spin))
    diagonal, off = tensor_about(after, inverse)
    old = gather(state.inverse_inertias, bodies.rows)
    diagonal, off = if_positive(bodies.tumbles, diagonal, old[0]), if_positive(bodies.tumbles, off, old[1])
    scatter(state.inverse_inertias, bodies.rows, diagonal, off)
    for index in range(bodies.count):
        state.inertia_updated_at[bodies.rows[index]] = state.substeps_left


@helper
def turn_wide_body(state: State, bodies: WideBody) -> None:
    """Turn eight bodies' frames by what has been added to their shifts."""
    turned = gather(state.shifts, bodies.rows)[1]
    turn, bodies.turned = turned - bodies.turned, turned
    # Rodrigues' vector, tan(θ/2) along the axis. It gives a true rotation, however rough the tangent is.
    square = dot(turn, turn)
    tangent = turn * (1 / 2 + square * (1 / 24 + square * (1 / 240)))
    share, before = 1 / (1 + dot(tangent, tangent)), gather_frames(state, bodies.rows)
    of_x, of_y = cross(tangent, before.x), cross(tangent, before.y)
    x, y = (
        before.x + (of_x + cross(tangent, of_x)) * (2 * share),
        before.y + (of_y + cross(tangent, of_y)) * (2 * share),
    )
    scatter(state.body_frames, bodies.rows, x - broadcast(vec3(1.0, 0.0, 0.0)), y - broadcast(vec3(0.0, 1.0, 0.0)))
    xyz, w, cosine = bodies.xyz, bodies.w, root(share)
    bodies.xyz, bodies.w = (xyz + tangent * w + cross(tangent, xyz)) * cosine, (w - dot(tangent, xyz)) * cosine
    if bodies.has_tumbling:
        _tumble(state, bodies, before, Axes(x, y, cross(x, y)))


@helper
def store_wide_body(state: State, bodies: WideBody) -> None:
    """Hand eight bodies' rotations back to their solver rows."""
    for index in range(bodies.count):
        solver_body, lane = state.solver_bodies[bodies.rows[index]], lane_of(bodies, index)
        solver_body.orientation = normalized(compose(Quat(lane.xyz, lane.w), solver_body.orientation))
        solver_body.turned = lane.turned
