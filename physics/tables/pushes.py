"""Forces, impulses, blasts and grabs, as changes to the tables."""

import numpy as np

from physics.geometry.rotations import matrix_of
from physics.jit.store import Store
from physics.model.events import Event
from physics.model.keys import ZERO
from physics.state import MOVABLE
from physics.tables.bodies import wake
from physics.tables.registry import Entry


def push(store: Store, entry: Entry, edit: Event) -> None:
    """An impulse, a force or a torque."""
    body = store["bodies"][entry.slot]
    linear = np.array(edit.impulse or edit.force or ZERO)
    angular = np.array(edit.torque or ZERO) if edit.at is None else np.cross(edit.at - body["center"], linear)
    if body["mode"] != MOVABLE or not (linear.any() or angular.any()):
        return
    wake(store, entry.slot)
    if edit.impulse is None:
        body["step_force"] += linear
        body["step_torque"] += angular
        return
    body["velocity"] += linear * body["inverse_mass"]
    if angular.any():
        turn, free = matrix_of(body["orientation"]), body["free_turns"] > 0
        inertia = turn @ entry.blueprint.weight.inertia @ turn.T
        body["spin"][free] += np.linalg.solve(inertia[np.ix_(free, free)], angular[free])


def explode(store: Store, edit: Event) -> None:
    """Each centre of mass is pushed straight outward, by an impulse that falls evenly to nothing at the radius."""
    assert edit.radius is not None and edit.strength is not None
    bodies = store["bodies"]
    offsets = bodies["center"] - edit.explode
    distances = np.linalg.norm(offsets, axis=1)
    hit = np.flatnonzero((distances < edit.radius) & (bodies["mode"] == MOVABLE))
    distance = distances[hit, None]
    directions = np.where(distance > 0, offsets[hit] / np.maximum(distance, 1e-300), (0, 1, 0))
    bodies["velocity"][hit] += directions * edit.strength * (1 - distance / edit.radius) * bodies["inverse_mass"][hit]
    wake(store, hit)


def grab(store: Store, slot: int, edit: Event) -> None:
    """Without `at`, a held body is held where it was, and a free one by its centre of mass."""
    if slot not in store["grabs"]["body"]:
        _, new = store.extend("grabs", 1)
        new["body"], new["anchor"] = slot, store["bodies"]["offset"][slot]
    held = store["grabs"]["body"] == slot
    store["grabs"]["target"][held] = edit.to
    if edit.at is not None:
        store["grabs"]["anchor"][held] = edit.at
    wake(store, slot)


def release(store: Store, slot: int) -> None:
    kept = store["grabs"][store["grabs"]["body"] != slot]
    store.resize("grabs", len(kept))
    for field in kept.dtype.names:
        store["grabs"][field] = kept[field]
