"""Adds, changes and removes nodes together with what depends on them: their joints, and a ragdoll's parts."""

import logging
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from physics.editing import joint_after_rename
from physics.errors import SceneError
from physics.geometry.rotations import quaternion_of
from physics.model.bodies import Dummy, Path, Solid
from physics.model.joints import DistanceJoint, PathJoint
from physics.model.nodes import Joint, Node, RigidJoint, check_ends
from physics.model.ragdolls import Ragdoll
from physics.model.ranges import within_ranges
from physics.model.soft import Cloth, PinJoint, Rope
from physics.state import NONE
from physics.tables import bodies, joints, pieces, pins, pushes, ragdolls, softs
from physics.tables.registry import ONLY_SHOWN, Entry, Registry

log = logging.getLogger("ballast")


def add(registry: Registry, nodes: Sequence[Node]) -> None:
    """Joints come last. Runs of other nodes are added together, which is far quicker than one by one."""
    run: list[Node] = []
    for node in nodes:
        if not isinstance(node, Ragdoll | Joint | Rope | Cloth):
            run.append(node)
            continue
        registry.add(run)
        run = []
        if isinstance(node, Ragdoll):
            ragdolls.add(registry, node, ragdolls.checked_figure(node))
        elif isinstance(node, Rope | Cloth):
            softs.add(registry, node)
        elif isinstance(node, PinJoint):
            pins.add(registry, node, _ends(registry, node))
        else:
            ends = _ends(registry, node)
            (entry,) = registry.add([node])
            joints.attach(registry.store, entry.slot)
            _tie(registry, entry.slot, node, ends)
    registry.add(run)
    if any(isinstance(node, PinJoint) for node in nodes):
        pins.write(registry)


def _ends(registry: Registry, joint: Joint) -> tuple[int, int]:
    check_ends(joint, registry.specs)
    slots = []
    for key, name in (("a", joint.a), ("b", joint.b)):
        entry = None if name is None else registry.find(name, f"{joint.name}.{key}")
        if entry and isinstance(entry.spec, Joint):
            raise SceneError(f'{joint.name}.{key}: "{name}" is a joint, not a body')
        if entry and entry.pieces:
            raise SceneError(f'{joint.name}.{key}: "{name}" is broken; name one of its pieces')
        slots.append(entry.slot if entry else NONE)
    return slots[0], slots[1]


def _tie(registry: Registry, slot: int, joint: RigidJoint, ends: tuple[int, int]) -> None:
    row = joints.row_of(registry.store, slot)
    joints.tie(registry.store, row, joint, *ends)
    joints.write_keys(registry.store, row, joint)


def joints_on(registry: Registry, slots: Sequence[int]) -> list[Entry]:
    """Those of the scene, not those within a ragdoll."""
    rows = registry.store["joints"]
    found = rows["slot"][np.isin(rows["a"], slots) | np.isin(rows["b"], slots)].tolist() if len(rows) else []
    return [registry.by_slot[slot] for slot in found if not registry.by_slot[slot].is_part] + pins.on(registry, slots)


def is_held(registry: Registry, slot: int) -> bool:
    """Whether a joint or a pin is on it."""
    rows = registry.store["joints"]
    return bool((len(rows) and (slot in rows["a"] or slot in rows["b"])) or pins.on(registry, [slot]))


def remove(registry: Registry, entry: Entry) -> None:
    if entry.is_part:
        raise SceneError(f"{entry.spec.name}: it is part of a ragdoll, and can only go with all of it")
    for piece in pieces.direct_pieces(registry, entry):
        remove(registry, piece)
    for joint in joints_on(registry, [entry.slot, *entry.bones]):
        _remove_one(registry, joint.slot)
    for slot in (*entry.ties, *entry.bones, entry.slot):
        _remove_one(registry, slot)
    if entry.figure:
        ragdolls.write_puppets(registry)


def _remove_one(registry: Registry, slot: int) -> None:
    if registry.by_slot[slot].stitching:
        pins.remove(registry, registry.by_slot[slot])
        return
    if registry.by_slot[slot].fabric:
        softs.remove(registry.store, slot)
    if isinstance(registry.by_slot[slot].spec, Joint):
        joints.detach(registry.store, slot)
    pushes.release(registry.store, slot)
    registry.remove(registry.by_slot[slot])


def change(registry: Registry, entry: Entry, spec: Node, key: str) -> None:
    """Replace a node's spec by one that differs in `key`."""
    moves = key == "name" or (key not in ONLY_SHOWN and not isinstance(spec, Joint))
    held, before = joints_on(registry, [entry.slot, *entry.bones]) if moves else [], registry.specs
    if isinstance(spec, PinJoint):
        pins.change(registry, entry, spec, key, _ends(registry, spec))
    elif isinstance(spec, Rope | Cloth):
        if softs.change(registry, entry, spec, key):
            pins.tie_again(registry, entry.slot)
    elif isinstance(spec, Joint):
        _change_joint(registry, entry, spec, key)
    elif isinstance(spec, Ragdoll) and key in ragdolls.SKELETON_KEYS:
        _rebuild_ragdoll(registry, entry, replace(spec, pose={}), held)
        return
    elif isinstance(spec, Ragdoll):
        figure = ragdolls.checked_figure(spec)
        for part in (part for group in ragdolls.parts_of(spec, figure) for part in group if key == "name"):
            if part.name in registry and spec.name != entry.spec.name:
                raise SceneError(
                    f'{entry.spec.name}.name: it would need the name "{part.name}" for a part, but that is taken'
                )
        ragdolls.change(registry, entry, spec, figure, key)
    else:
        registry.change(entry, spec, key)
    for tied in held:
        assert isinstance(tied.spec, Joint)
        if key == "name":
            registry.update(tied, spec=joint_after_rename(tied.spec, entry.spec.name, spec.name, before))
        elif isinstance(tied.spec, PinJoint):
            pins.disturb(registry.store, tied)
        elif isinstance(spec, Path) or (key == "position" and isinstance(tied.spec, PathJoint)):
            row = joints.row_of(registry.store, tied.slot)
            joints.find_on_rail(registry.store, row)
            joints.write_keys(registry.store, row, tied.spec)
        else:
            joints.disturb(registry.store, joints.row_of(registry.store, tied.slot), False)


def _change_joint(registry: Registry, entry: Entry, spec: RigidJoint, key: str) -> None:
    row = joints.row_of(registry.store, entry.slot)
    if key in joints.PLACING_KEYS:
        assert isinstance(entry.spec, RigidJoint)
        placing = joints.placing_now(registry.store, row, entry.spec) | {key: getattr(spec, key)}
        spec = within_ranges(replace(spec, **placing))
        _tie(registry, entry.slot, spec, _ends(registry, spec))
    elif key not in ONLY_SHOWN:
        row["broken"] &= key != "enabled"
        joints.write_keys(registry.store, row, spec)
        joints.disturb(registry.store, row, key in ("enabled", "collide"))
    registry.update(entry, spec=spec)


def _rebuild_ragdoll(registry: Registry, entry: Entry, spec: Ragdoll, held: list[Entry]) -> None:
    """Joints to its bones are tied again if it still has bones of those names."""
    figure, again = ragdolls.checked_figure(spec), [as_it_stands(registry, joint) for joint in held]
    # It stands where it has come to, at the height at which it was placed.
    x, _, z = ragdolls.position_of(registry, entry).tolist()
    velocity = tuple(ragdolls.velocity_of(registry, entry).tolist())
    spec = within_ranges(replace(spec, position=(x, spec.position[1], z), velocity=velocity))
    for slot in (*(joint.slot for joint in held), *entry.ties, *entry.bones):
        _remove_one(registry, slot)
    bodies.write_pose(registry.store, [entry.slot], [spec.position], [quaternion_of(spec.rotation)])
    ragdolls.add(registry, spec, figure, entry)
    for joint in again:
        try:
            add(registry, [joint])
        except SceneError as error:
            log.warning('"%s" was removed, as "%s" has a new skeleton. %s', joint.name, spec.name, error)


def as_it_stands(registry: Registry, entry: Entry) -> Node:
    """Return a spec that would start a scene as the node is now, or as near to that as its keys' ranges allow."""
    spec = _live_spec(registry, entry)
    return spec if spec is entry.spec else within_ranges(spec)


def _live_spec(registry: Registry, entry: Entry) -> Node:
    spec = entry.spec
    if isinstance(spec, Ragdoll):
        return ragdolls.as_it_stands(registry, entry)
    if isinstance(spec, Rope | Cloth):
        return softs.as_it_stands(registry, entry)
    if isinstance(spec, PinJoint):
        return pins.as_it_stands(registry, entry)
    if isinstance(spec, Joint):
        row = joints.row_of(registry.store, entry.slot)
        spec = replace(
            spec, enabled=spec.enabled and not row["broken"], **joints.placing_now(registry.store, row, spec)
        )
        if isinstance(spec, DistanceJoint) and spec.spring_target is None and spec.spring_stiffness > 0:
            return replace(spec, spring_target=float(row["start_travel"]))
    elif isinstance(spec, Solid):
        live = {
            key: registry.motion(entry.slot, key) for key in ("position", "rotation", "velocity", "angular_velocity")
        }
        if isinstance(spec, Dummy):  # While it is grabbed or eased, it has a velocity that is not its own.
            del live["velocity"], live["angular_velocity"]
        # What has not moved keeps the numbers that were typed.
        moved = {
            key: tuple(value.tolist())
            for key, value in live.items()
            if len(getattr(spec, key)) != 3 or not np.allclose(value, getattr(spec, key), rtol=0, atol=1e-12)
        }
        return replace(spec, **moved)
    return spec
