"""The record of each body's way through each gate that it has entered."""

from physics.jit.kernels import helper
from physics.jit.rows import clear
from physics.jit.store import append, make_room, resize
from physics.state import FAR, NONE, State


@helper
def _find_overlap(state: State, body: int, gate: int) -> int:
    index = state.last_overlaps[body]
    while index != NONE and state.sensor_overlaps[index].gate != gate:
        index = state.sensor_overlaps[index].earlier
    return index


@helper
def has_left(state: State, body: int, gate: int) -> bool:
    """Return whether a body has been through a gate, which then times it no more."""
    index = _find_overlap(state, body, gate)
    return index != NONE and state.sensor_overlaps[index].left < FAR


@helper
def note_overlap(state: State, body: int, gate: int, start: float, end: float, stays: bool) -> None:
    """Note that a body was in a gate between two times. It `stays` if it is there at the end of the step.

    Noting the same twice does no harm, so a stage that calls this can be run again.
    """
    overlaps, index = state.sensor_overlaps, _find_overlap(state, body, gate)
    if index == NONE:
        index = overlaps.count
        make_room(state.open_overlaps, state.open_overlaps.count + 1)
        resize(overlaps, index + 1)
        append(state.open_overlaps, index)
        new = overlaps[index]
        clear(new)
        new.body, new.gate, new.earlier, state.last_overlaps[body] = body, gate, state.last_overlaps[body], index
        new.entered, new.left, new.last_inside = FAR, FAR, NONE
    overlap, number = overlaps[index], state.bodies[gate].gate
    overlap.entered, overlap.last_exit = min(overlap.entered, start), max(overlap.last_exit, end)
    overlap.last_inside = state.steps if stays else overlap.last_inside
    state.first_entries[number] = min(state.first_entries[number], start)
