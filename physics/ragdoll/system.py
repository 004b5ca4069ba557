"""The system of ragdolls."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.registry import Entry
from physics.core.system import PUSHES, Blast, System
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.fluids.readouts import velocity_gains
from physics.geometry.rotations import quaternion_of
from physics.model.events import Event
from physics.model.keys import ZERO, Effect, effect_of
from physics.model.nodes import Node
from physics.model.ragdolls import Ragdoll
from physics.model.ranges import within_ranges
from physics.ragdoll import parts
from physics.ragdoll.figure_builder import figure_of
from physics.ragdoll.readouts import BONE_READOUTS, RAGDOLL_READOUTS
from physics.ragdoll.view import RagdollView
from physics.rigid.actions import push
from physics.state import DYNAMIC

log = logging.getLogger("ballast")


def _push(tables: Tables, owner: Entry, event: Event) -> None:
    """Push a whole figure. At a point, the nearest bone takes it; a torque goes to the root; else all share by mass."""
    rows, bones = tables.store["bodies"], list(parts.bones_of(owner))
    if event.at is not None or event.torque is not None:
        nearest = 0 if event.at is None else int(np.linalg.norm(rows["center"][bones] - event.at, axis=1).argmin())
        push(tables, tables.registry.by_slot[bones[nearest]], event)
    elif rows["motion_type"][bones[0]] == DYNAMIC:
        shares = np.outer(rows["share"][bones], event.impulse or event.force or ZERO)
        if event.impulse:
            rows["velocity"][bones] += velocity_gains(tables, bones, shares)
        else:
            rows["step_force"][bones] += shares
        bodies.wake(tables.store, np.array(bones))


class RagdollSystem(System[Ragdoll]):
    """Serves whole figures, whose bones and joints have systems of their own. An entry's `data` is `RagdollParts`."""

    readouts: ClassVar = {Ragdoll: RAGDOLL_READOUTS}
    part_readouts: ClassVar = BONE_READOUTS
    actions: ClassVar = {Ragdoll: dict.fromkeys(PUSHES, _push)}

    def preload(self, spec: Ragdoll, nodes: Mapping[str, Node]) -> None:
        figure_of(spec)

    def add(self, tables: Tables, specs: Sequence[Ragdoll]) -> None:
        for spec in specs:
            parts.add(tables, spec, parts.checked_figure(spec))

    def change(self, tables: Tables, entry: Entry, spec: Ragdoll, key: str) -> None:
        if Effect.LAYOUT in effect_of(spec, key):
            self._rebuild(tables, entry, replace(spec, pose={}))
            return
        figure = parts.checked_figure(spec)
        renamed = parts.parts_of(spec, figure) if spec.name != entry.spec.name else ()
        if taken := [part.name for group in renamed for part in group if part.name in tables.registry]:
            raise SceneError(
                f'{entry.spec.name}.name: it would need the name "{taken[0]}" for a part, but that is taken'
            )
        parts.change(tables, entry, spec, figure, key)

    def _rebuild(self, tables: Tables, entry: Entry, spec: Ragdoll) -> None:
        """Stand a ragdoll up with a new skeleton. Joints to its bones are kept if it still has bones of those names."""
        held = tables.joints_on(parts.bones_of(entry))
        figure, again = parts.checked_figure(spec), [tables.current_spec(joint) for joint in held]
        # It stands where it has come to, at the height at which it was placed.
        x, _, z = parts.position_of(tables, entry).tolist()
        velocity = tuple(parts.velocity_of(tables, entry).tolist())
        spec = within_ranges(replace(spec, position=(x, spec.position[1], z), velocity=velocity))
        for slot in (*(joint.slot for joint in held), *self.parts(entry)):
            tables.free(slot)
        bodies.write_pose(tables.store, [entry.slot], [spec.position], [quaternion_of(spec.rotation)])
        parts.add(tables, spec, figure, entry)
        for joint in again:
            try:
                tables.add([joint])
            except SceneError as error:
                log.warning('"%s" was removed, as "%s" has a new skeleton. %s', joint.name, spec.name, error)

    def free(self, tables: Tables, entry: Entry) -> None:
        super().free(tables, entry)
        parts.write_kinematic_ragdolls(tables)

    def parts(self, entry: Entry) -> tuple[int, ...]:
        return *entry.data.joints, *entry.data.bones

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        return parts.current_spec(tables, entry)

    def before_action(self, tables: Tables, entry: Entry, event: Event) -> None:
        if tables.store["bodies"]["motion_type"][tables.registry[event.target or ""].slot] == DYNAMIC:
            return  # A limp bone gives way by itself.
        _knock_over(tables, entry, math.inf if event.grab is not None else math.hypot(*event.impulse or ()))

    def on_restart(self, tables: Tables) -> None:
        kinematic_ragdolls = tables.store["kinematic_ragdolls"]
        for slot in kinematic_ragdolls["body"][kinematic_ragdolls["hit"]].tolist():
            _knock_over(tables, tables.registry.by_slot[slot], math.inf)

    def explode(self, tables: Tables, blast: Blast) -> None:
        for slot in tables.store["kinematic_bones"].tolist():
            _knock_over(tables, tables.owner_of(slot), abs(blast.impulse_at(tables.store["bodies"]["center"][slot])))

    def view(self, tables: Tables) -> RagdollView:
        return tables.registry.cached(_view, tables)


def _view(tables: Tables) -> RagdollView:
    shown = (entry for entry in tables.registry.of_type(Ragdoll) if entry.spec.enabled)
    return RagdollView({entry.slot: (entry.data.figure, entry.data.bones) for entry in shown})


def _knock_over(tables: Tables, entry: Entry, impulse: float) -> None:
    """Make a ragdoll limp, if the impulse is enough."""
    spec = parts.spec_and_figure(entry)[0]
    if not spec.limp and impulse > spec.limp_speed * spec.mass:
        tables.change(entry, replace(spec, limp=True), "limp")
