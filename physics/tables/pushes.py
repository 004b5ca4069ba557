"""Forces, impulses, blasts and grabs, as changes to the tables."""

import math
from typing import Any

import numpy as np

from physics.frame import Floats
from physics.geometry.rotations import conjugate, matrix_of, product, quaternion_of
from physics.jit.store import Store
from physics.model.bodies import Dummy
from physics.model.events import Event
from physics.model.keys import ZERO
from physics.state import MOVABLE
from physics.tables.bodies import wake, write_motion
from physics.tables.registry import Entry, Registry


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


def push_figure(registry: Registry, owner: Entry, edit: Event) -> None:
    """At a point, the nearest bone takes it. Otherwise all share it by mass, but a torque goes to the root."""
    bodies, bones = registry.store["bodies"], list(owner.bones)
    if edit.at is not None or edit.torque is not None:
        nearest = 0 if edit.at is None else int(np.linalg.norm(bodies["center"][bones] - edit.at, axis=1).argmin())
        push(registry.store, registry.by_slot[bones[nearest]], edit)
    elif bodies["mode"][bones[0]] == MOVABLE:
        shares = np.outer(bodies["share"][bones], edit.impulse or edit.force or ZERO)
        bodies["velocity" if edit.impulse else "step_force"][bones] += shares * (
            bodies["inverse_mass"][bones] if edit.impulse else 1
        )
        wake(registry.store, np.array(bones))


def glide(store: Store, slot: int, spec: Dummy, key: str) -> None:
    """Give a dummy the velocity that takes it to the spec's position or rotation in one step, carrying its load."""
    body, timestep = store["bodies"][slot], float(store["rules"]["timestep"])
    velocity, spin = body["velocity"].copy(), body["spin"].copy()
    if key == "position":
        velocity = (spec.position - body["center"]) / timestep
    else:
        turn = product(quaternion_of(spec.rotation), conjugate(body["orientation"]))
        half = math.atan2(math.hypot(*turn[:3]), abs(turn[3]))
        spin = turn[:3] * math.copysign(2 / (np.sinc(half / math.pi) * timestep), turn[3])
    write_motion(store, [slot], [spec], [velocity], [spin])


def blast_at(points: Floats, edit: Event) -> Any:
    """The size of a blast's impulse. It falls evenly, to nothing at the radius."""
    assert edit.radius is not None and edit.strength is not None
    return edit.strength * np.maximum(1 - np.linalg.norm(points - np.array(edit.explode), axis=-1) / edit.radius, 0.0)


def explode(store: Store, edit: Event) -> None:
    """Each centre of mass is pushed straight outward. A ragdoll's bones share one impulse, by mass."""
    bodies = store["bodies"]
    impulses = blast_at(bodies["center"], edit) * bodies["share"]
    hit = np.flatnonzero((impulses != 0) & (bodies["mode"] == MOVABLE))
    offsets = bodies["center"][hit] - edit.explode
    distances = np.linalg.norm(offsets, axis=1, keepdims=True)
    directions = np.where(distances > 0, offsets / np.maximum(distances, 1e-300), (0, 1, 0))
    bodies["velocity"][hit] += directions * impulses[hit, None] * bodies["inverse_mass"][hit]
    wake(store, hit)


def grab(store: Store, entry: Entry, edit: Event) -> None:
    """Without `at`, a held body is held where it was, and a free one by its centre of mass."""
    slot = entry.slot
    if slot not in store["grabs"]["body"]:
        _, new = store.extend("grabs", 1)
        new["body"], new["anchor"] = slot, store["bodies"]["offset"][slot]
        restart_dummy(store, entry)
    held = store["grabs"]["body"] == slot
    store["grabs"]["target"][held] = edit.to
    if edit.at is not None:
        store["grabs"]["anchor"][held] = edit.at
    wake(store, slot)


def let_go(store: Store, entry: Entry) -> None:
    release(store, entry.slot)
    restart_dummy(store, entry)


def restart_dummy(store: Store, entry: Entry) -> None:
    """A dummy is not thrown: it goes back to its own velocity."""
    if isinstance(spec := entry.spec, Dummy):
        write_motion(store, [entry.slot], [spec], [spec.velocity], [spec.angular_velocity])


def release(store: Store, slot: int) -> None:
    kept = store["grabs"][store["grabs"]["body"] != slot]
    store.resize("grabs", len(kept))
    for field in kept.dtype.names:
        store["grabs"][field] = kept[field]
