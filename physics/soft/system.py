"""The systems of ropes and cloths, and of the pins that hold them."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Final

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.joint_ends import end_slots
from physics.core.registry import Entry
from physics.core.system import Action, Blast, System, Totals
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.frame import RayHit
from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, product, quaternion_of, rotate
from physics.model.keys import Effect, effect_of
from physics.model.nodes import Node, check_ends
from physics.model.soft import Cloth, PinJoint, Rope, SoftPose
from physics.soft import pins, rows, tethers
from physics.soft.actions import cut, explode, grab, push, release, tear
from physics.soft.mesh import soft_mesh_of, starting_state
from physics.soft.readouts import PIN_READOUTS, SOFT_READOUTS, raycast, totals_of_soft, view
from physics.soft.view import SoftView
from physics.state import DYNAMIC

_ACTIONS: Final[dict[str, Action]] = {"impulse": push, "force": push, "grab": grab, "release": release, "cut": cut}


class SoftSystem(System[Rope | Cloth]):
    """Serves ropes and cloths. An entry's `data` is its `SoftMesh`."""

    readouts: ClassVar = SOFT_READOUTS
    actions: ClassVar = {Rope: _ACTIONS, Cloth: _ACTIONS}
    step_flag: ClassVar = "softs_parted"

    def preload(self, spec: Rope | Cloth, nodes: Mapping[str, Node]) -> None:
        soft_mesh_of(spec)

    def check_action(self, spec: Rope | Cloth, action: str) -> None:
        if action == "torque":
            raise SceneError(f"{spec.name}: a rope or a cloth takes no torque; give it a force at a point")
        super().check_action(spec, action)

    def add(self, tables: Tables, specs: Sequence[Rope | Cloth]) -> None:
        meshes = list(map(soft_mesh_of, specs))
        for entry, mesh in zip(tables.add_bodies(specs), meshes, strict=True):
            rows.add(tables.store, tables.registry.update(entry, data=mesh))

    def change(self, tables: Tables, entry: Entry, spec: Rope | Cloth, key: str) -> None:
        store, slot, effect = tables.store, entry.slot, effect_of(spec, key)
        mesh = soft_mesh_of(spec) if Effect.LAYOUT in effect else entry.data
        if Effect.LAYERS in effect:
            offset = store["bodies"]["offset"][slot].copy()
            super().change(tables, entry, spec, key)
            store["bodies"]["offset"][slot] = offset
        entry = tables.registry.update(entry, Effect.REDRAW in effect, spec=spec, data=mesh)
        if effect == Effect.REDRAW:
            return
        if Effect.LAYOUT in effect:
            rows.lay_out(store, entry)
        elif effect & (Effect.POSE | Effect.MOTION):
            _move(tables, slot, spec, key)
        elif Effect.REBUILD in effect:
            particles = rows.rows_in(store, slot)
            rows.write_mesh(store, entry, particles["position"].copy(), particles["velocity"].copy())
        if effect & (Effect.LAYOUT | Effect.POSE):
            store["bodies"]["generation"][slot] += 1
            store["bodies"]["parked"][slot] = False
        rows.write_keys(store, entry)
        if effect & (Effect.LAYOUT | Effect.POSE | Effect.CONTACTS):
            bodies.void_contacts(store, slot)
        if Effect.LAYOUT in effect:
            pins.reattach(tables, slot)
        elif Effect.REBUILD in effect:
            tethers.write(tables, slot)

    def free(self, tables: Tables, entry: Entry) -> None:
        rows.remove(tables.store, entry.slot)
        super().free(tables, entry)

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        store = tables.store
        (spec, mesh), particles = rows.parts_of(entry), rows.rows_in(store, entry.slot)
        if (spec.pose or not mesh.has_parted) and len(mesh.elements) == len((first := soft_mesh_of(spec)).elements):
            now = np.array([particles["position"], particles["velocity"]])
            if len(first.layout) == len(particles) and np.allclose(now, starting_state(spec, first), rtol=0, atol=1e-9):
                return spec
        origin, body = bodies.positions(store, entry.slot), store["bodies"][entry.slot]
        back = conjugate(body["orientation"])
        # Parking stops the body, and leaves its particles as they flew.
        stirring = (particles["velocity"] - body["velocity"]) * (not body["parked"])
        local = [rotate(back, particles["position"] - origin), rotate(back, stirring)]
        pose = SoftPose(
            particles=tuple(map(tuple, (np.hstack(local).round(9) + 0.0).tolist())),
            elements=tuple(map(tuple, mesh.elements.tolist())) if mesh.has_parted else None,
        )
        return replace(spec, position=tuple(origin.tolist()), velocity=tuple(body["velocity"].tolist()), pose=pose)

    def after_step(self, tables: Tables) -> None:
        tear(tables)

    def explode(self, tables: Tables, blast: Blast) -> None:
        explode(tables.store, blast)

    def raycast(self, tables: Tables, origin: Floats, direction: Floats, nearest: RayHit | None) -> RayHit | None:
        return raycast(tables, origin, direction, nearest)

    def totals(self, tables: Tables) -> Totals:
        slots = tables.store["softs"]["body"]
        slots = slots[tables.store["bodies"]["motion_type"][slots] == DYNAMIC]
        return sum((totals_of_soft(tables, tables.registry.by_slot[slot]) for slot in slots.tolist()), Totals())

    def moving_slots(self, tables: Tables) -> list[int]:
        return [slot for slot in tables.store["softs"]["body"].tolist() if tables.registry.by_slot[slot].spec.enabled]

    def view(self, tables: Tables) -> SoftView:
        return view(tables)


def _move(tables: Tables, slot: int, spec: Rope | Cloth, key: str) -> None:
    """Carry all of a soft's particles to its new position, rotation or velocity, as they lie."""
    body, particles = tables.store["bodies"][slot], rows.rows_in(tables.store, slot)
    origin = bodies.positions(tables.store, slot)
    if key == "position":
        particles["position"] += spec.position - origin
    elif key == "rotation":
        further = product(quaternion_of(spec.rotation), conjugate(body["orientation"]))
        body["orientation"] = quaternion_of(spec.rotation)
        particles["position"] = origin + rotate(further, particles["position"] - origin)
    else:
        particles["velocity"] += spec.velocity - body["velocity"]


class PinSystem(System[PinJoint]):
    """Serves pins. An entry's `data` is its `PinAttachments`."""

    readouts: ClassVar = {PinJoint: PIN_READOUTS}

    def preload(self, spec: PinJoint, nodes: Mapping[str, Node]) -> None:
        check_ends(spec, nodes)

    def add(self, tables: Tables, specs: Sequence[PinJoint]) -> None:
        attached = [pins.attach(tables.store, spec, end_slots(tables.registry, spec)) for spec in specs]
        by_soft: dict[int, list[int]] = {}
        for entry, held in zip(tables.add_bodies(specs), attached, strict=True):
            pins.disturb(tables.store, tables.registry.update(entry, data=held))
            by_soft.setdefault(held.soft, []).append(entry.slot)
        for soft, slots in by_soft.items():
            pins.write(tables, soft, slots)

    def change(self, tables: Tables, entry: Entry, spec: PinJoint, key: str) -> None:
        store, held, effect = tables.store, pins.attachments_of(entry), effect_of(spec, key)
        ends = end_slots(tables.registry, spec)
        if Effect.LAYOUT in effect:
            spec = spec if key == "anchor" else replace(spec, anchor=tuple(pins.anchor_of(store, entry).tolist()))
            spec = spec if key == "particles" else replace(spec, particles=None)
            same = replace(spec, particles=tuple(held.particles.tolist()))
            held = pins.attach(store, same if key == "b" else spec, ends)
        changed = tables.registry.update(entry, spec=spec, data=held)
        if effect != Effect.REDRAW:
            is_broken = bool(pins.row_of(store, entry.slot)["broken"]) and key != "enabled"
            pins.disturb(store, entry)
            pins.disturb(store, changed)
            pins.write(tables, before := pins.attachments_of(entry).soft)
            if held.soft != before:
                pins.write(tables, held.soft, [entry.slot])
            pins.row_of(store, entry.slot)["broken"] = is_broken

    def end_changed(self, tables: Tables, joint: Entry, end: Node, key: str) -> None:
        pins.disturb(tables.store, joint)

    def free(self, tables: Tables, entry: Entry) -> None:
        pins.disturb(tables.store, entry)
        super().free(tables, entry)
        pins.write(tables, pins.attachments_of(entry).soft)

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        store, held, spec = tables.store, pins.attachments_of(entry), entry.spec
        assert isinstance(spec, PinJoint)
        spec = replace(spec, enabled=spec.enabled and not pins.row_of(store, entry.slot)["broken"])
        if np.array_equal(pins.attach(store, spec, (held.soft, held.body)).particles, held.particles):
            return spec
        anchor = tuple(pins.anchor_of(store, entry).tolist())
        return replace(spec, anchor=anchor, particles=tuple(held.particles.tolist()))

    def joints_on(self, tables: Tables, slots: Sequence[int]) -> list[Entry]:
        return pins.on(tables, slots)
