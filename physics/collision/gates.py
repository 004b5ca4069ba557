"""Gates: when each body first touches one and when it leaves, between steps too."""

from physics.collision.convex import Convex, place
from physics.collision.distance import first_touch
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.state import FAR, SENSOR, Contact, State


@helper
def _time_part(state: State, contact: Contact) -> None:
    """Within a step a part moves in a straight line. It enters turned as at the start, and leaves as at the end."""
    body, gate, collider = state.bodies[contact.body_a], state.bodies[contact.body_b], state.colliders[contact.a]
    passage = state.passages[contact.body_a * state.gate_count + gate.gate]
    if passage.left < FAR:
        return
    part, box, travel = scratch(Convex), scratch(Convex), body.center - body.start_center
    place(box, state.colliders[contact.b], gate.center, gate.orientation)
    place(part, collider, body.start_center, body.start_orientation)
    entry = first_touch(state, part, box, travel, 0.0, contact.slop)[0]
    place(part, collider, body.center, body.orientation)
    exit_from_end = first_touch(state, part, box, -travel, 0.0, contact.slop)[0]
    if min(entry, exit_from_end) > 1:
        return
    entry, exit_share = entry if entry <= 1 else 1 - exit_from_end, max(1 - exit_from_end, 0.0)
    passage.entered = min(passage.entered, state.time + entry * state.rules.timestep)
    state.first_entries[gate.gate] = min(state.first_entries[gate.gate], passage.entered)
    passage.last_exit = max(passage.last_exit, state.time + max(entry, exit_share) * state.rules.timestep)
    if exit_from_end == 0:
        passage.last_inside = state.steps


@kernel
def time_gates(state: State) -> None:
    if state.gate_count == 0:
        return
    for index in range(state.active.count):
        contact = state.contacts[state.active[index]]
        if contact.role == SENSOR:
            _time_part(state, contact)
    for index in range(state.awake.count):
        for gate in range(state.gate_count):
            passage = state.passages[state.awake[index] * state.gate_count + gate]
            if passage.entered < FAR and passage.left == FAR and passage.last_inside != state.steps:
                passage.left = max(passage.last_exit, state.time)
