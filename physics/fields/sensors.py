"""Times each body's first entry into a gate and its exit, by the time of impact within the step."""

from typing import Final

from physics.algebra import integrate_rotation, rotation_between
from physics.collision.convex import Convex, place_collider
from physics.collision.distance import time_of_impact
from physics.dynamics.awake_set import is_awake
from physics.fields.overlaps import has_left, note_overlap
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, dot, length
from physics.state import PLANE, SENSOR, Contact, State

TURNING_PIECES: Final = 8  # Of each half of the step, for a body whose turning moves its surface.


@helper
def _bounce_point(state: State, slot: int) -> tuple[float, Vec3]:
    """Return the share of the step at which a body that bounced turned round, and how far it had come."""
    body = state.bodies[slot]
    whole, after = body.center - body.start_center, body.velocity * state.settings.timestep
    change = body.travel - after
    if not state.island_nodes[slot].impacted or dot(change, change) == 0:
        return 0.5, whole / 2
    share = min(max(dot(whole - after, change) / dot(change, change), 0.0), 1.0)
    return share, body.travel * share


@helper
def _time_interval(state: State, contact: Contact, start: float, end: float, place_then: Vec3, travel: Vec3) -> None:
    """Time a collider's straight move between two shares of the step.

    It enters turned as at first, and leaves as at last.
    """
    body, gate, collider = state.bodies[contact.body_a], state.bodies[contact.body_b], state.colliders[contact.a]
    part, box, turn = scratch(Convex), scratch(Convex), rotation_between(body.start_orientation, body.orientation)
    place_collider(box, state.colliders[contact.b], gate.center, gate.orientation)
    place_collider(part, collider, place_then, integrate_rotation(body.start_orientation, turn * start))
    entry = time_of_impact(state, part, box, travel, 0.0, contact.slop)[0]
    place_collider(part, collider, place_then + travel, integrate_rotation(body.start_orientation, turn * end))
    exit_from_end = time_of_impact(state, part, box, -travel, 0.0, contact.slop)[0]
    if min(entry, exit_from_end) > 1:
        return
    entry = entry if entry <= 1 else 1 - exit_from_end
    time, length_of_time = state.time + start * state.settings.timestep, (end - start) * state.settings.timestep
    entered, last_exit = time + entry * length_of_time, time + max(entry, 1 - exit_from_end) * length_of_time
    note_overlap(state, contact.body_a, contact.body_b, entered, last_exit, exit_from_end == 0 and end > 1 - 1e-12)


@helper
def _time_collider(state: State, contact: Contact) -> None:
    body = state.bodies[contact.body_a]
    if has_left(state, contact.body_a, contact.body_b):
        return
    pieces = TURNING_PIECES if length(body.turn) * state.colliders[contact.a].lever > contact.slop else 1
    share, way = _bounce_point(state, contact.body_a)
    bend = body.start_center + way
    for start, end, origin, travel in ((0.0, share, body.start_center, way), (share, 1.0, bend, body.center - bend)):
        for piece in range(pieces):
            span = (end - start) / pieces
            _time_interval(
                state,
                contact,
                start + span * piece,
                start + span * (piece + 1),
                origin + travel * (piece / pieces),
                travel / pieces,
            )


@kernel
def update_sensors(state: State, first: int, last: int) -> None:
    """Record when bodies entered and left each gate in this step."""
    for index in range(state.active.count):
        contact = state.contacts[state.active[index].contact]
        # A moving plane or triangle mesh is ground, and has no inside to time.
        if contact.role == SENSOR and state.colliders[contact.a].kind < PLANE:
            _time_collider(state, contact)
    inside, kept = state.open_overlaps, 0
    for place in range(inside.count):
        overlap = state.sensor_overlaps[inside[place]]
        body = state.bodies[overlap.body]
        if (is_awake(body) or body.parked) and overlap.last_inside != state.steps:
            overlap.left = max(overlap.last_exit, state.time)
        else:
            inside[kept], kept = inside[place], kept + 1
    inside.count = kept
