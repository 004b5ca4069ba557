"""A ragdoll in the tables: its bones are rigid bodies, and its joints are joints, which it owns."""

import hashlib
from dataclasses import dataclass
from typing import Any, Final, cast

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import ArrayLike

from physics.core import bodies
from physics.core.geometry_pool import GeometryPool
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.errors import SceneError, suggestion
from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, product, quaternion_of, rotate
from physics.joints import rows as joint_rows
from physics.model.bodies import Rigid
from physics.model.keys import ZERO, Effect, Vector, effect_of
from physics.model.nodes import RigidJoint
from physics.model.ragdolls import BONE_MARK, SHARED_KEYS, Ragdoll
from physics.ragdoll.figure import Figure
from physics.ragdoll.figure_builder import figure_of
from physics.state import ABSENT, KINEMATIC, STATIC

JOINT_SUFFIX: Final = " joint"


@dataclass(frozen=True, eq=False)
class RagdollParts:
    """A ragdoll's figure, and the slots of its bones and joints in the figure's order."""

    figure: Figure
    bones: tuple[int, ...]
    joints: tuple[int, ...]


def bones_of(owner: Entry) -> tuple[int, ...]:
    """Return the slots of a ragdoll's bones."""
    assert isinstance(owner.data, RagdollParts)
    return owner.data.bones


def checked_figure(spec: Ragdoll) -> Figure:
    """Build a ragdoll's figure, and refuse a `pose` that does not fit it."""
    figure = figure_of(spec)
    names = [bone.body.name for bone in figure.bones]
    for name, state in spec.pose.items():
        if name not in names:
            raise SceneError(f'{spec.name}.pose.{name}: it has no bone "{name}".{suggestion(name, names)}')
        if max(map(abs, state[3:7])) < 1e-6:
            raise SceneError(f"{spec.name}.pose.{name}: a quaternion cannot be all zeros")
    return figure


def limp_bones(spec: Ragdoll, figure: Figure) -> list[bool]:
    """Return whether each bone is limp: all are in a limp figure, or else each by its override or its parent."""
    limp: dict[str | None, bool] = {None: False}
    for bone in figure.bones:
        own = getattr(spec.bone_overrides.get(bone.body.name), "limp", None)
        limp[bone.body.name] = spec.limp or (limp[bone.joint.b if bone.joint else None] if own is None else own)
    return [limp[bone.body.name] for bone in figure.bones]


def parts_of(spec: Ragdoll, figure: Figure) -> tuple[list[Rigid], list[RigidJoint]]:
    """Return the specs of a ragdoll's bones and joints, in the world, as it stands at rest."""
    turn, prefix = quaternion_of(spec.rotation), spec.name + BONE_MARK
    shared = {key: getattr(spec, key) for key in SHARED_KEYS}

    def placed(vector: ArrayLike | None, origin: Vector | float = 0.0) -> Any:
        return None if vector is None else tuple((rotate(turn, vector) + origin).tolist())

    bones: list[Rigid] = []
    joints: list[RigidJoint] = []
    for bone, is_limp in zip(figure.bones, limp_bones(spec, figure), strict=True):
        override = spec.bone_overrides.get(bone.body.name)
        own = {
            key: getattr(override, key)
            for key in ("friction", "static_friction", "restitution")
            if getattr(override, key, None) is not None
        }
        if "friction" in own:  # It is of another material, like a shape with a friction of its own.
            own.setdefault("static_friction", None)
        bones.append(
            replace(
                bone.body,
                name=prefix + bone.body.name,
                position=placed(bone.body.position, spec.position),
                rotation=tuple(product(turn, quaternion_of(bone.body.rotation)).tolist()),
                velocity=spec.velocity,
                immovable=not is_limp,
                visible=spec.visible and not figure.skin,
                **shared | own,
            )
        )
        if (joint := bone.joint) is not None:
            axes = {key: placed(getattr(joint, key)) for key in ("axis", "axis_b") if hasattr(joint, key)}
            joints.append(
                replace(
                    joint,
                    name=bones[-1].name + JOINT_SUFFIX,
                    a=bones[-1].name,
                    b=f"{prefix}{joint.b}",
                    anchor=placed(joint.anchor, spec.position),
                    visible=False,
                    **axes,
                )
            )
    return bones, joints


def add(tables: Tables, spec: Ragdoll, figure: Figure, owner: Entry | None = None) -> None:
    """Add a ragdoll, or give new parts to one that has none."""
    bones, joints = parts_of(spec, figure)
    for part in (*bones, *joints):
        if part.name in tables.registry:
            raise SceneError(f'{spec.name}.name: it needs the name "{part.name}" for a part, but that is taken')
    entries = tables.add_bodies([*([] if owner else [spec]), *bones, *joints], first_part=0 if owner else 1)
    owner = owner or entries.pop(0)
    slots = tuple(entry.slot for entry in entries)
    owner = tables.registry.update(
        owner, spec=spec, data=RagdollParts(figure, slots[: len(bones)], slots[len(bones) :])
    )
    _write_figure(tables, owner)
    _write_pose(tables, owner)
    _write_motion_type(tables, owner)


def _write_figure(tables: Tables, owner: Entry) -> None:
    """Write what bones and joints have beyond their specs: owner, collision mask, volume and joint friction."""
    spec, figure, rows = *spec_and_figure(owner), tables.store["bodies"]
    fitted = (figure_of(replace(spec, bone_overrides={})) if spec.bone_overrides else figure).bones
    for index, (slot, bone) in enumerate(zip(bones_of(owner), figure.bones, strict=True)):
        weight = tables.registry.by_slot[slot].blueprint.weight
        ignored = bone.ignored | {other for other, kin in enumerate(figure.bones) if index in kin.ignored}
        rows["owner"][slot], rows["bone_bit"][slot], rows["ignored_bones"][slot] = (
            owner.slot,
            1 << index,
            sum(1 << i for i in ignored),
        )
        # A bone that is given more mass displaces no more for it.
        rows["volume"][slot] = (fitted[index].body.mass or weight.mass) / spec.density
        rows["displacement"][slot] = rows["volume"][slot] / weight.volume
    rows["share"][list(bones_of(owner))] = (masses := rows["mass"][list(bones_of(owner))]) / masses.sum()
    if slots := list(owner.data.joints):
        joints = [cast(RigidJoint, tables.registry.by_slot[slot].spec) for slot in slots]
        joint_rows.write_keys(tables.store, slots, joints)
        frictions = [spec.joint_friction * bone.holding_torque for bone in figure.bones[1:]]
        tables.store["joints"]["friction"][rows["joint"][slots]] = frictions


def spec_and_figure(owner: Entry) -> tuple[Ragdoll, Figure]:
    """Return a ragdoll's spec, and its figure."""
    assert isinstance(owner.spec, Ragdoll) and isinstance(owner.data, RagdollParts)
    return owner.spec, owner.data.figure


def _write_pose(tables: Tables, owner: Entry) -> None:
    """Place and move the bones that the ragdoll's `pose` names."""
    spec, figure = spec_and_figure(owner)
    for slot, bone in zip(bones_of(owner), figure.bones, strict=True):
        if (state := spec.pose.get(bone.body.name)) is not None:
            bodies.wake(tables.store, slot)
            bodies.write_pose(tables.store, [slot], [state[:3]], [quaternion_of(state[3:7])])
            bodies.write_motion(tables.store, [slot], [tables.registry.by_slot[slot].spec], [state[7:10]], [state[10:]])


def _write_motion_type(tables: Tables, owner: Entry) -> None:
    """Make a ragdoll kinematic unless it is limp. One that has just become so starts its animation."""
    (spec, figure), store, slots = spec_and_figure(owner), tables.store, [owner.slot, *bones_of(owner)]
    rows, plays, goes_on = (
        store["bodies"],
        spec.enabled and not spec.limp,
        owner.slot in store["kinematic_ragdolls"]["body"],
    )
    if plays:
        stiff = [slot for slot, is_limp in zip(slots, [False, *limp_bones(spec, figure)], strict=True) if not is_limp]
        rows["motion_type"][stiff] = KINEMATIC if figure.clip or any(spec.velocity) else STATIC
        bodies.wake(store, np.array(slots))
        steady = [owner.slot] if figure.clip and goes_on else stiff
        rows["velocity"][steady], rows["spin"][steady] = spec.velocity, 0.0
    else:
        rows["motion_type"][owner.slot], rows["velocity"][owner.slot] = STATIC if spec.enabled else ABSENT, 0.0
    bodies.void_contacts(store, slots)
    write_kinematic_ragdolls(tables)
    if plays and figure.clip and not goes_on:
        first, turn = figure.clip.poses[0], rows["orientation"][owner.slot]
        bodies.write_pose(
            store,
            list(bones_of(owner)),
            rows["center"][owner.slot] + rotate(turn, first[:, :3]),
            product(turn, first[:, 3:]),
        )


def write_kinematic_ragdolls(tables: Tables) -> None:
    """Rewrite the table of ragdolls that are not limp. Those that were there keep their start times."""
    store = tables.store
    starts = dict(
        zip(
            store["kinematic_ragdolls"]["body"].tolist(),
            store["kinematic_ragdolls"]["start_time"].tolist(),
            strict=True,
        )
    )
    store.resize("kinematic_ragdolls", 0)
    store.resize("kinematic_bones", 0)
    for owner in tables.registry.of_type(Ragdoll):
        spec, figure = spec_and_figure(owner)
        if spec.limp or not spec.enabled:
            continue
        first, slots = store.extend("kinematic_bones", len(bones_of(owner)))
        slots[:], (ragdoll,) = bones_of(owner), store.extend("kinematic_ragdolls", 1)[1]
        ragdoll["body"], ragdoll["bones"], ragdoll["limp_speed"] = (
            owner.slot,
            (first, first + len(slots)),
            spec.limp_speed,
        )
        ragdoll["mass"], ragdoll["start_time"] = (
            store["bodies"]["mass"][slots].sum(),
            starts.get(owner.slot, store["time"]),
        )
        if (clip := figure.clip) and clip.duration > 0 and len(clip.poses) > 1:
            ragdoll["first_keyframe"], ragdoll["samples"], ragdoll["duration"] = (
                _keyframes(tables.pool, clip.poses),
                len(clip.poses),
                clip.duration,
            )


def _keyframes(pool: GeometryPool, poses: Floats) -> int:
    """Return the first row of an animation's keyframes, which are added to the pool if they are new."""

    def add() -> tuple[int, int]:
        first, rows = pool.store.extend("bone_keyframes", poses.size // 7)
        rows["position"], rows["orientation"] = poses[..., :3].reshape(-1, 3), poses[..., 3:].reshape(-1, 4)
        return first, first + len(rows)

    return pool.once(("keys", hashlib.sha256(poses.tobytes()).digest()), add)[0]


def change(tables: Tables, owner: Entry, spec: Ragdoll, figure: Figure, key: str) -> None:
    """Carry out an edit of any key but those that make a new skeleton. The ragdoll stays as it lies."""
    store, slots = tables.store, list(bones_of(owner))
    rows, old = store["bodies"], spec_and_figure(owner)[0]
    velocities, spins = rows["velocity"][slots], rows["spin"][slots]
    if key == "velocity":
        velocities += spec.velocity - velocity_of(tables, owner)
    elif Effect.POSE in effect_of(spec, key):
        _move_bones(tables, owner, spec.position if key == "position" else position_of(tables, owner), spec.rotation)
    elif old.limp and not spec.limp:
        # It stays where it has come to, at the height at which it was placed, and is no longer thrown.
        rows["center"][owner.slot, ::2], spec = position_of(tables, owner)[::2], replace(spec, velocity=ZERO)
    bones, joints = parts_of(spec, figure)
    for slot, bone in zip(slots, bones, strict=True):
        entry = tables.registry.by_slot[slot]
        bone = replace(bone, **{name: getattr(entry.spec, name) for name in ("position", "rotation", "velocity")})
        if differing := [name for name, value in asdict(bone).items() if value != getattr(entry.spec, name)]:
            only_drawn = all(effect_of(bone, name) == Effect.REDRAW for name in differing)
            tables.change_bodies([entry], [bone], differing[0] if only_drawn else "shapes")
    for slot, joint in zip(owner.data.joints, joints, strict=True):
        tables.registry.update(tables.registry.by_slot[slot], spec=joint)
    owner = tables.registry.update(owner, spec=spec, data=RagdollParts(figure, bones_of(owner), owner.data.joints))
    if effect_of(spec, key) == Effect.REDRAW:
        return
    _write_figure(tables, owner)
    bodies.write_motion(store, slots, bones, velocities, spins)
    if not spec.limp:
        rows["velocity"][slots], rows["spin"][slots] = velocities, spins
    if key == "pose":
        _write_pose(tables, owner)
    if not (spec.limp and old.limp) or key == "enabled":
        _write_motion_type(tables, owner)


def _move_bones(tables: Tables, owner: Entry, position: ArrayLike, rotation: tuple[float, ...]) -> None:
    """Move and turn a whole ragdoll rigidly, to a position and a rotation."""
    store, slots, here = tables.store, np.array(bones_of(owner)), position_of(tables, owner)
    rows = store["bodies"]
    turn = product(quaternion_of(rotation), conjugate(rows["orientation"][owner.slot]))
    places = rotate(turn, bodies.positions(tables.store, slots) - here) + np.asarray(position)
    bodies.write_pose(store, list(bones_of(owner)), places, product(turn, rows["orientation"][slots]))
    bodies.write_pose(store, [owner.slot], np.array([position]), [quaternion_of(rotation)])
    rows["generation"][slots] += 1


def mean_of(tables: Tables, owner: Entry, field: str) -> Floats:
    """Return the mean of a vector field over the bones, by mass."""
    rows, slots = tables.store["bodies"], list(bones_of(owner))
    return np.asarray(rows["mass"][slots] @ rows[field][slots] / rows["mass"][slots].sum())


def velocity_of(tables: Tables, owner: Entry) -> Floats:
    """Return a ragdoll's velocity. Once it is limp, that is its centre of mass's."""
    if spec_and_figure(owner)[0].limp:
        return mean_of(tables, owner, "velocity")
    return np.array(tables.store["bodies"]["velocity"][owner.slot])


def position_of(tables: Tables, owner: Entry) -> Floats:
    """Return a ragdoll's origin.

    Once it is limp, that is where its feet would be if it stood about its centre of mass.
    """
    (spec, figure), rows, slots = spec_and_figure(owner), tables.store["bodies"], list(bones_of(owner))
    if not spec.limp:
        return np.array(rows["center"][owner.slot])
    turns = [quaternion_of(bone.body.rotation) for bone in figure.bones]
    at_rest = rotate(turns, rows["offset"][slots]) + [bone.body.position for bone in figure.bones]
    standing = rotate(rows["orientation"][owner.slot], rows["mass"][slots] @ at_rest / rows["mass"][slots].sum())
    return np.round(mean_of(tables, owner, "center") - standing, 12) + 0.0


def current_spec(tables: Tables, owner: Entry) -> Ragdoll:
    """Return a spec that would start a ragdoll as it is now, with a `pose` unless it is at rest or animated."""
    (spec, figure), rows, slots = spec_and_figure(owner), tables.store["bodies"], np.array(bones_of(owner))
    states = np.hstack(
        [bodies.positions(tables.store, slots), *(rows[field][slots] for field in ("orientation", "velocity", "spin"))]
    )
    spec = replace(spec, position=tuple(rows["center"][owner.slot].tolist()), pose={})
    resting = [(*bone.position, *bone.rotation, *spec.velocity, 0, 0, 0) for bone in parts_of(spec, figure)[0]]
    if (figure.clip and not spec.limp) or np.allclose(states, resting, rtol=0, atol=1e-9):
        return spec
    return replace(
        spec, pose={bone.body.name: tuple(state) for bone, state in zip(figure.bones, states.tolist(), strict=True)}
    )
