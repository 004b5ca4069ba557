"""Pushes, blasts, grabs, cuts and tears of ropes and cloths, as changes to the tables."""

from typing import Final

import numpy as np

from physics.core.bodies import wake
from physics.core.registry import Entry
from physics.core.system import Blast
from physics.core.tables import Tables
from physics.geometry.arrays import extent_of, lengths
from physics.jit.store import Store
from physics.model.events import Event
from physics.soft import pins, rows, tearing
from physics.soft.mesh import SoftMesh
from physics.state import DYNAMIC, NONE

PUSH_SPREAD: Final = 0.1  # Of its size. One particle alone is so light that it would leave like a bullet.


def push(tables: Tables, entry: Entry, event: Event) -> None:
    """Apply an impulse or a force. All particles share it by mass or, with `at`, those around the nearest do."""
    store = tables.store
    body, particles = store["bodies"][entry.slot], rows.rows_in(store, entry.slot)
    if body["motion_type"] != DYNAMIC:
        return
    if event.at is None and event.force is not None:
        body["step_force"] += event.force
        wake(store, entry.slot)
        return
    impulse, weights = np.array(event.impulse or event.force), np.ones(len(particles))
    if event.at is not None:
        distances = lengths(particles["rest"] - particles["rest"][lengths(particles["position"] - event.at).argmin()])
        weights = np.maximum(1 - distances / (PUSH_SPREAD * extent_of(particles["rest"])), 0.0)
    time = 1.0 if event.force is None else float(store["settings"]["timestep"])
    particles["velocity"] += np.outer(weights * (time / (weights * particles["mass"]).sum()), impulse)
    rows.refresh(store, entry.slot)


def explode(store: Store, blast: Blast) -> None:
    """Push each particle straight outward. Those of one soft share one impulse, by mass."""
    for slot in store["softs"]["body"].tolist():
        body, particles = store["bodies"][slot], rows.rows_in(store, slot)
        speeds = blast.impulse_at(particles["position"]) / body["mass"]
        offsets = particles["position"] - blast.event.explode
        if body["motion_type"] == DYNAMIC and speeds.any():
            particles["velocity"] += offsets * (speeds / np.maximum(lengths(offsets), 1e-300))[:, None]
            rows.refresh(store, slot)


def grab(tables: Tables, entry: Entry, event: Event) -> None:
    """Pull a particle to a target. A new grab takes the one nearest to the world point `at`, or else to `to`."""
    store = tables.store
    row = rows.row_of(store, entry.slot)
    if row["grabbed"] == NONE:
        row["grabbed"] = lengths(rows.rows_in(store, entry.slot)["position"] - (event.at or event.to)).argmin()
    row["target"] = event.to
    wake(store, entry.slot)


def release(tables: Tables, entry: Entry, event: Event) -> None:
    """Let go of a grabbed particle."""
    rows.row_of(tables.store, entry.slot)["grabbed"] = NONE


def cut(tables: Tables, entry: Entry, event: Event) -> None:
    """Sever a soft where it crosses a blade."""
    positions = rows.rows_in(tables.store, entry.slot)["position"]
    _replace_mesh(tables, entry, tearing.cut(rows.parts_of(entry)[1], positions, np.array(event.blade)))


def tear(tables: Tables) -> None:
    """Part the links that gave all that they could in the last step."""
    store = tables.store
    store["softs_parted"] = False
    for slot in store["softs"]["body"][store["softs"]["parted"]].tolist():
        entry = tables.registry.by_slot[slot]
        links = rows.rows_in(store, slot, "links")
        positions = store["particles"]["position"]
        row = rows.row_of(store, slot)
        spent = (links["total_impulse"] >= 0.999 * links["strength"] * store["settings"]["timestep"]) & (
            links["a"] != links["b"]
        )
        edges, row["parted"] = np.stack([links["a"][spent], links["b"][spent]], axis=1).astype(np.int64), False
        strains = lengths(positions[edges[:, 0]] - positions[edges[:, 1]]) / links["rest"][spent]
        if len(edges):
            worst_first = edges[(-strains).argsort(kind="stable")] - row["particles"]["first"]
            _replace_mesh(tables, entry, tearing.torn(rows.parts_of(entry)[1], worst_first))


def _replace_mesh(tables: Tables, entry: Entry, mesh: SoftMesh) -> None:
    """Give a soft the mesh that a cut or a tear has left, and keep its particles where they are."""
    store, before = tables.store, rows.parts_of(entry)[1]
    if mesh is before:
        return
    parents, particles = before.parents_in(mesh.elements), rows.rows_in(store, entry.slot)
    entry = tables.registry.update(entry, False, data=mesh)
    rows.write_mesh(store, entry, particles["position"][parents], particles["velocity"][parents])
    pins.follow_split(tables, entry.slot, parents)
    wake(store, entry.slot)
