"""Forces, impulses, blasts and grabs on rigid bodies, as changes to the tables."""

import numpy as np

from physics.core.bodies import release_grab, wake
from physics.core.gliding import restart_dummy
from physics.core.registry import Entry
from physics.core.system import Blast
from physics.core.tables import Tables
from physics.fluids.readouts import added_inertia, velocity_gains
from physics.geometry.rotations import matrix_of
from physics.model.events import Event
from physics.model.keys import ZERO
from physics.state import DYNAMIC


def push(tables: Tables, entry: Entry, event: Event) -> None:
    """Apply an impulse now, or a force or a torque over the next step."""
    body = tables.store["bodies"][entry.slot]
    linear = np.array(event.impulse or event.force or ZERO)
    angular = np.array(event.torque or ZERO) if event.at is None else np.cross(event.at - body["center"], linear)
    if body["motion_type"] != DYNAMIC or not (linear.any() or angular.any()):
        return
    wake(tables.store, entry.slot)
    if event.impulse is None:
        body["step_force"] += linear
        body["step_torque"] += angular
        return
    body["velocity"] += velocity_gains(tables, [entry.slot], linear[None])[0]
    if angular.any():
        turn, free = matrix_of(body["orientation"]), body["free_turns"] > 0
        inertia = turn @ (entry.blueprint.weight.inertia + added_inertia(tables, entry.slot)) @ turn.T
        body["spin"][free] += np.linalg.solve(inertia[np.ix_(free, free)], angular[free])


def explode(tables: Tables, blast: Blast) -> None:
    """Push each centre of mass straight outward. A ragdoll's bones share one impulse, by mass."""
    bodies = tables.store["bodies"]
    shares = bodies["share"].copy()
    shares[list(blast.shares)] = list(blast.shares.values())
    impulses = blast.impulse_at(bodies["center"]) * shares
    hit = np.flatnonzero((impulses != 0) & (bodies["motion_type"] == DYNAMIC))
    offsets = bodies["center"][hit] - blast.event.explode
    distances = np.linalg.norm(offsets, axis=1, keepdims=True)
    directions = np.where(distances > 0, offsets / np.maximum(distances, 1e-300), (0, 1, 0))
    bodies["velocity"][hit] += velocity_gains(tables, hit, directions * impulses[hit, None])
    wake(tables.store, hit)


def grab(tables: Tables, entry: Entry, event: Event) -> None:
    """Pull a point of a body to a target. Without `at`, it is the point already held, or else the centre of mass."""
    store, slot = tables.store, entry.slot
    if slot not in store["grabs"]["body"]:
        _, new = store.extend("grabs", 1)
        new["body"], new["anchor"] = slot, store["bodies"]["offset"][slot]
        restart_dummy(store, entry)
    held = store["grabs"]["body"] == slot
    store["grabs"]["target"][held] = event.to
    if event.at is not None:
        store["grabs"]["anchor"][held] = event.at
    wake(store, slot)


def release(tables: Tables, entry: Entry, event: Event) -> None:
    """Let go of a grabbed body."""
    release_grab(tables.store, entry.slot)
    restart_dummy(tables.store, entry)
