"""The systems of the joints between rigid bodies, and of the paths that path joints ride."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from physics.core.joint_ends import end_slots
from physics.core.queries import POSE_READOUTS
from physics.core.regions import RegionSystem
from physics.core.registry import Entry
from physics.core.system import System, Totals
from physics.core.tables import Tables
from physics.geometry.rails import rail_of
from physics.geometry.rotations import rotate
from physics.joints import rows
from physics.joints.layout import GEAR, RAIL
from physics.joints.readouts import JOINT_READOUTS, holding_rows
from physics.joints.view import JointView
from physics.model.bodies import Path
from physics.model.joints import DistanceJoint, PathJoint
from physics.model.keys import Effect, effect_of
from physics.model.nodes import Node, RigidJoint, check_ends
from physics.model.ranges import within_ranges
from physics.state import NONE


class JointSystem(System[RigidJoint]):
    """Serves every kind of joint but pins and gears. What tells them apart is the table of kinds in `rows.py`."""

    readouts: ClassVar = JOINT_READOUTS

    def preload(self, spec: RigidJoint, nodes: Mapping[str, Node]) -> None:
        check_ends(spec, nodes)

    def check(self, tables: Tables, spec: RigidJoint) -> None:
        end_slots(tables.registry, spec)

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        registry, slots, specs = tables.registry, [entry.slot for entry in entries], list(map(_spec_of, entries))
        ends = [(registry[spec.a].slot, NONE if spec.b is None else registry[spec.b].slot) for spec in specs]
        rows.attach(tables.store, slots)
        rows.place(tables.store, slots, specs, ends)

    def change(self, tables: Tables, entry: Entry, spec: RigidJoint, key: str) -> None:
        store, effect, row = tables.store, effect_of(spec, key), rows.row_of(tables.store, entry.slot)
        if Effect.LAYOUT in effect:  # It is placed anew, where its bodies are now.
            placing = rows.placing_now(store, row, _spec_of(entry)) | {key: getattr(spec, key)}
            spec = within_ranges(replace(spec, **placing))
            rows.place(store, [entry.slot], [spec], [end_slots(tables.registry, spec)])
        elif effect != Effect.REDRAW:
            row["broken"] &= key != "enabled"
            rows.write_keys(store, [entry.slot], [spec])
            rows.disturb(store, row, Effect.CONTACTS in effect)
        tables.registry.update(entry, spec=spec)

    def end_changed(self, tables: Tables, joint: Entry, end: Node, key: str) -> None:
        row = rows.row_of(tables.store, joint.slot)
        if isinstance(end, Path) or (key == "position" and isinstance(joint.spec, PathJoint)):
            rows.find_on_rail(tables.store, row)
            rows.write_keys(tables.store, [joint.slot], [_spec_of(joint)])
        else:
            rows.disturb(tables.store, row, False)

    def free(self, tables: Tables, entry: Entry) -> None:
        rows.detach(tables.store, entry.slot)
        super().free(tables, entry)

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        spec, row = _spec_of(entry), rows.row_of(tables.store, entry.slot)
        spec = replace(spec, enabled=spec.enabled and not row["broken"], **rows.placing_now(tables.store, row, spec))
        if isinstance(spec, DistanceJoint) and spec.spring_target is None and spec.spring_stiffness > 0:
            return replace(spec, spring_target=float(row["start_travel"]))
        return spec

    def joints_on(self, tables: Tables, slots: Sequence[int]) -> list[Entry]:
        if not len(joints := tables.store["joints"]):
            return []
        held = ((joints["a"][:, None] == slots) | (joints["b"][:, None] == slots)).any(axis=1) & (
            joints["guide"] != GEAR
        )
        entries = (tables.registry.by_slot[slot] for slot in joints["slot"][held].tolist())
        return [entry for entry in entries if not entry.is_part]

    def totals(self, tables: Tables) -> Totals:
        joints = tables.store["joints"]
        joints = joints[joints["enabled"] & ~joints["broken"]]
        stretches = ((joints["along"], joints["travel"]), (joints["about"], joints["angle"]))
        return Totals(
            0.0, sum(float(drive["stiffness"] @ (value - drive["target"]) ** 2) / 2 for drive, value in stretches)
        )

    def view(self, tables: Tables) -> JointView:
        joints, bodies = tables.store["joints"], tables.store["bodies"]
        chosen, ends = holding_rows(tables)
        anchors = np.stack([joints["anchor_a"][chosen], joints["anchor_b"][chosen]], axis=1)
        anchors -= bodies["offset"][ends] * (ends != NONE)[..., None]
        slots, axes = joints["slot"][chosen].astype(np.int64), rotate(joints["frame_b"][chosen], rows.X_AXIS)
        wheels = np.maximum(joints["along"]["low"][chosen], joints["about"]["low"][chosen])
        cords = np.column_stack([joints["phase"][chosen], wheels])
        return JointView(slots, ends, anchors, axes, joints["force"][chosen], cords)


def _spec_of(entry: Entry) -> RigidJoint:
    assert isinstance(entry.spec, RigidJoint)
    return entry.spec


class PathSystem(RegionSystem[Path]):
    """Keeps each path as a run of stations."""

    readouts: ClassVar = {Path: POSE_READOUTS}

    def write(self, tables: Tables) -> None:
        store = tables.store
        bodies, joints = store["bodies"], store["joints"]
        riders = np.flatnonzero(joints["guide"] == RAIL)
        before = bodies["stations"]["first"][joints["b"][riders]]
        store.resize("stations", 0)
        for slot, path in tables.registry.specs_of(Path).items():
            rail = rail_of(path)
            first, stations = store.extend("stations", len(rail.distances))
            stations["distance"], stations["position"], stations["frame"] = rail.distances, rail.positions, rail.frames
            bodies["stations"][slot], bodies["closed"][slot] = (first, first + len(stations)), path.closed
            bodies["cornered"][slot] = (np.diff(rail.distances) == 0).any()
        joints["station"][riders] += bodies["stations"]["first"][joints["b"][riders]] - before
