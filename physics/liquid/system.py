"""The systems of free liquids and of taps."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.blueprints import BodyColumns
from physics.core.joint_ends import end_slot
from physics.core.registry import Entry
from physics.core.system import Blast, System, Totals
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.geometry.arrays import lengths
from physics.geometry.rotations import conjugate, product, quaternion_of, rotate
from physics.liquid import rows
from physics.liquid.readouts import LIQUID_READOUTS, TAP_READOUTS, view
from physics.liquid.scooping import scoop
from physics.liquid.view import LiquidView
from physics.model.events import Event
from physics.model.keys import Effect, effect_of
from physics.model.limits import MOST_LIQUID_PARTICLES
from physics.model.liquid import Liquid, LiquidPose, TapField
from physics.model.nodes import Node, check_ends

log = logging.getLogger("ballast")


def _push(tables: Tables, entry: Entry, event: Event) -> None:
    """Share an impulse, or a force for one step, evenly among a liquid's drops."""
    rows.lay_out(tables)
    store, index = tables.store, rows.index_of(tables.store, entry.slot)
    if index is not None and (liquid := store["free_liquids"][index])["count"]:
        impulse = np.array(event.impulse or event.force) * (store["settings"]["timestep"] if event.force else 1.0)
        gain = impulse / (liquid["density"] * liquid["drop_volume"] * liquid["count"])
        gain *= min(store["settings"]["max_speed"] / (lengths(gain) + 1e-300), 1.0)
        store["drops"]["velocity"][store["drops"]["liquid"] == index] += gain
        liquid["is_pristine"], store["wakes_puddles"] = False, True
        rows.sum_up(store, index)


class LiquidSystem(System[Liquid]):
    """Serves free liquids. The `data` of one that is not enabled is its `Stored` drops, if it has had any."""

    readouts: ClassVar = {Liquid: LIQUID_READOUTS}
    actions: ClassVar = {Liquid: {"impulse": _push, "force": _push}}
    step_flag: ClassVar = "hollow_lifted"

    def check_action(self, spec: Liquid, action: str) -> None:
        if action == "torque":
            raise SceneError(f"{spec.name}: a liquid takes no torque; a force field can swirl it")
        super().check_action(spec, action)

    def add(self, tables: Tables, specs: Sequence[Liquid]) -> None:
        rows.check_room(tables, specs)
        for entry in tables.add_bodies(specs):
            if entry.spec.enabled:
                rows.add_liquid(tables, entry)
        rows.write_keys(tables)

    def change(self, tables: Tables, entry: Entry, spec: Liquid, key: str) -> None:
        store, slot, effect, before = tables.store, entry.slot, effect_of(spec, key), entry.spec
        assert isinstance(before, Liquid)
        if effect == Effect.REDRAW:
            tables.registry.update(entry, spec=spec)
            return
        if Effect.LAYOUT in effect or key == "enabled":
            rows.check_room(tables, [spec], slot)
        rows.lay_out(tables)
        velocity = store["bodies"]["velocity"][slot].copy()
        if Effect.LAYERS in effect or key == "enabled":
            super().change(tables, entry, spec, key)
        bodies.wake_all(store)
        index = rows.index_of(store, slot)
        stored = entry.data if index is None else rows.remove_liquid(store, index)
        if stored and not stored.is_pristine and effect & (Effect.POSE | Effect.MOTION):
            stored = _carried(tables, stored, replace(before, velocity=tuple(velocity.tolist())), spec, key)
        stored = None if Effect.LAYOUT in effect else stored
        entry = tables.registry.update(entry, effect != Effect.PARAMETER, spec=spec, data=stored)
        body = store["bodies"][slot]
        body["orientation"] = body["start_orientation"] = quaternion_of(spec.rotation)
        body["generation"] += bool(effect & (Effect.POSE | Effect.LAYOUT))
        if spec.enabled:
            rows.add_liquid(tables, entry)
        else:
            body["center"], body["offset"], body["velocity"] = spec.position, 0.0, 0.0 if not stored else velocity
        rows.write_keys(tables)

    def free(self, tables: Tables, entry: Entry) -> None:
        if (index := rows.index_of(tables.store, entry.slot)) is not None:
            rows.remove_liquid(tables.store, index)
            bodies.wake_all(tables.store)
        super().free(tables, entry)
        rows.write_keys(tables)

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        spec, (count, drop_volume, is_pristine) = entry.spec, rows.row_of(tables, entry)
        assert isinstance(spec, Liquid)
        if is_pristine or not (count or spec.size or spec.pose):
            return spec
        drops, back = rows.drops_of(tables, entry), conjugate(quaternion_of(spec.rotation))
        # From the middle of the drops, or float32 would lose them in a wall once they have been carried far.
        middle = drops["position"].mean(axis=0) if count else np.array(spec.position)
        velocity = drops["velocity"].mean(axis=0, dtype=float) if count else np.zeros(3)
        own = np.hstack([rotate(back, drops["position"] - middle), rotate(back, drops["velocity"] - velocity)])
        pose = LiquidPose.of(math.cbrt(drop_volume), own)
        return replace(spec, position=tuple(middle.tolist()), velocity=tuple(velocity.tolist()), pose=pose)

    def on_written(
        self, tables: Tables, slots: bodies.Slots, specs: Sequence[Node], columns: BodyColumns | None
    ) -> None:
        _note_edit(tables)

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        _note_edit(tables)

    def on_settings(self, tables: Tables) -> None:
        _note_edit(tables)

    def on_restart(self, tables: Tables) -> None:
        rows.lay_out(tables)

    def after_step(self, tables: Tables) -> None:
        scoop(tables)

    def explode(self, tables: Tables, blast: Blast) -> None:
        """Push each drop straight outward. Those of one liquid share one impulse."""
        rows.lay_out(tables)
        store = tables.store
        for index, liquid in enumerate(store["free_liquids"]):
            own = np.flatnonzero(store["drops"]["liquid"] == index)
            places = store["drops"]["position"][own]
            if (impulses := blast.impulse_at(places)).any():
                offsets, mass = places - blast.event.explode, liquid["density"] * liquid["drop_volume"] * len(own)
                speeds = np.minimum(impulses / mass, store["settings"]["max_speed"])
                store["drops"]["velocity"][own] += offsets * (speeds / np.maximum(lengths(offsets), 1e-300))[:, None]
                store["drops"]["stir"][own], liquid["is_pristine"], store["wakes_puddles"] = 1.0, False, True
                rows.sum_up(store, index)

    def totals(self, tables: Tables) -> Totals:
        rows.lay_out(tables)
        drops, liquids = tables.store["drops"], tables.store["free_liquids"]
        masses = (liquids["density"] * liquids["drop_volume"])[drops["liquid"]]
        return Totals.of_points(masses, drops["position"], drops["velocity"], tables.store["settings"]["gravity"])

    def moving_slots(self, tables: Tables) -> list[int]:
        rows.lay_out(tables)
        return list(tables.store["free_liquids"]["body"].tolist())

    def view(self, tables: Tables) -> LiquidView:
        return view(tables)


def _note_edit(tables: Tables) -> None:
    if len(liquids := tables.store["free_liquids"]):
        tables.store["wakes_puddles"] = True
        tables.store["liquids_unlaid"] |= liquids["is_pristine"].any()


def _carried(tables: Tables, stored: rows.Stored, before: Liquid, spec: Liquid, key: str) -> rows.Stored:
    """Return a liquid's drops as they lie, at its new position, rotation or velocity."""
    drops = np.frombuffer(bytearray(stored.drops), tables.store["drops"].dtype)
    if key == "velocity":
        drops["velocity"] += np.subtract(spec.velocity, before.velocity)
    else:
        further = product(quaternion_of(spec.rotation), conjugate(quaternion_of(before.rotation)))
        drops["position"] = rotate(further, drops["position"] - before.position) + spec.position
    drops["calm"], drops["travel"] = 0, 0.0
    return rows.Stored(drops.view(np.uint8).tobytes(), stored.drop_volume, False)


class TapSystem(System[TapField]):
    """Keeps a row of `taps` for each tap."""

    readouts: ClassVar = {TapField: TAP_READOUTS}
    step_flag: ClassVar = "tap_stopped"

    def preload(self, spec: TapField, nodes: Mapping[str, Node]) -> None:
        check_ends(spec, nodes)

    def add(self, tables: Tables, specs: Sequence[TapField]) -> None:
        for spec in specs:
            _check(tables, spec)
        _, added = tables.store.extend("taps", len(specs))
        added["slot"] = [entry.slot for entry in tables.add_bodies(specs)]
        rows.write_keys(tables)

    def change(self, tables: Tables, entry: Entry, spec: TapField, key: str) -> None:
        if (effect := effect_of(spec, key)) != Effect.REDRAW:
            _check(tables, spec)
        tables.registry.update(entry, effect != Effect.PARAMETER, spec=spec)
        if effect != Effect.REDRAW:
            rows.write_keys(tables)

    def free(self, tables: Tables, entry: Entry) -> None:
        bodies.wake_all(tables.store)
        tables.store.delete("taps", int((tables.store["taps"]["slot"] == entry.slot).argmax()))
        super().free(tables, entry)

    def joints_on(self, tables: Tables, slots: Sequence[int]) -> list[Entry]:
        if not len(taps := tables.store["taps"]):
            return []
        is_tied = np.isin(taps["body"], slots) | np.isin(taps["liquid_slot"], slots)
        return [tables.registry.by_slot[slot] for slot in taps["slot"][is_tied].tolist()]

    def after_step(self, tables: Tables) -> None:
        taps, tables.store["tap_stopped"] = tables.store["taps"], False
        for slot in taps["slot"][taps["is_stopped"] & ~taps["was_told"]].tolist():
            log.warning(
                '"%s" stopped at %.2f s: liquids have reached their limit of %s particles. A wider spacing holds more',
                tables.registry.by_slot[slot].spec.name,
                float(tables.store["time"]),
                f"{MOST_LIQUID_PARTICLES:,}",
            )
        taps["was_told"] |= taps["is_stopped"]


def _check(tables: Tables, spec: TapField) -> None:
    check_ends(spec, tables.registry.specs)
    end_slot(tables.registry, spec, "on")
