"""Builds a ragdoll's figure from its keys: the built-in or fitted rig, with its masses and overrides."""

import functools
from typing import TYPE_CHECKING, Final

import numpy as np
from msgspec import structs

from physics.errors import SceneError, suggestion
from physics.geometry.arrays import Floats, lengths
from physics.geometry.mass import geometries_of, mass_properties
from physics.geometry.rotations import quaternion_of, rotate
from physics.model.bodies import Rigid
from physics.model.joints import BallJoint, HingeJoint
from physics.model.ragdolls import LIMIT_KEYS, BoneOverride, Ragdoll
from physics.ragdoll.figure import AnimationClip, Bone, Figure, RigBone, SkinPiece
from physics.ragdoll.human import human_rig
from physics.ragdoll.skin_files import SkinFile, load_skin

if TYPE_CHECKING:
    from physics.ragdoll.skin_fit import SkinFit


_GRAVITY: Final = 9.81
_UNCHANGED: Final = BoneOverride()


def figure_of(spec: Ragdoll) -> Figure:
    """Build a ragdoll's figure at rest, whatever its pose and position. Raise SceneError, naming the key."""
    if not spec.file:
        if spec.animation is not None:
            raise SceneError(f"{spec.name}.animation: the built-in figure has none; give a file that has")
        return Figure(_bones(human_rig(spec.height, spec.color), spec), (), None, ())
    try:
        file = load_skin(spec.file)
    except SceneError as error:
        raise SceneError(f"{spec.name}.file: {error}") from None
    rig, skin = _fitted(file, spec.height)
    animations = tuple(animation.name for animation in file.animations)
    chosen = _animation_number(spec, animations)
    return Figure(_bones(rig, spec), skin, None if chosen is None else _clip(file, chosen, spec.height), animations)


def volume_of(file: SkinFile, height: float) -> float:
    """Return the volume of the shapes that are fitted to a skin at some height, in m³."""
    return _fit(file).volume * height**3


@functools.lru_cache(32)
def _fit(file: SkinFile) -> "SkinFit":
    from physics.ragdoll.skin_fit import SkinFit

    return SkinFit(file)


@functools.lru_cache(64)
def _fitted(file: SkinFile, height: float) -> tuple[tuple[RigBone, ...], tuple[SkinPiece, ...]]:
    return _fit(file).rig(height), _fit(file).skin(height)


@functools.lru_cache(64)
def _clip(file: SkinFile, number: int, height: float) -> AnimationClip:
    return _fit(file).clip(file.animations[number], height)


def _animation_number(spec: Ragdoll, names: tuple[str, ...]) -> int | None:
    """Return the index of the animation that a spec chooses, by name or number. The default is the first."""
    wanted = spec.animation
    if wanted is None:
        return 0 if names else None
    if wanted in names:
        return names.index(wanted)
    if isinstance(wanted, int) and 0 <= wanted < len(names):
        return wanted
    if not names:
        raise SceneError(f"{spec.name}.animation: its file has no animations")
    if isinstance(wanted, int):
        raise SceneError(f"{spec.name}.animation: its file's are numbered from 0 to {len(names) - 1}, not {wanted}")
    raise SceneError(f'{spec.name}.animation: its file has none named "{wanted}".{suggestion(wanted, names)}')


def _bones(rig: tuple[RigBone, ...], spec: Ragdoll) -> tuple[Bone, ...]:
    """Give a rig its masses, and apply the ragdoll's `bone_overrides`."""
    names = [bone.body.name for bone in rig]
    for name in spec.bone_overrides:
        if name not in names:
            raise SceneError(f'{spec.name}.bone_overrides.{name}: it has no bone "{name}".{suggestion(name, names)}')
    bodies, joints, centers = [], [], _centers(rig).copy()
    for index, (name, bone) in enumerate(zip(names, rig, strict=True)):
        override, place = spec.bone_overrides.get(name, _UNCHANGED), f"{spec.name}.bone_overrides.{name}"
        changes = _given(override, "shapes", "mass", "friction", "static_friction", "restitution", "color")
        bodies.append(structs.replace(bone.body, **{"mass": bone.share * spec.mass} | changes))
        joints.append(_joint(bone.joint, override, place))
        if override.shapes is not None:
            centers[index] = _center(bodies[-1], place)
    holds = _holding_torques(rig, np.array([body.mass for body in bodies]), centers)
    return tuple(map(Bone, bodies, joints, holds, (bone.ignored for bone in rig)))


def _given(override: BoneOverride, *keys: str) -> dict[str, object]:
    return {key: value for key in keys if (value := getattr(override, key)) is not None}


def _joint(joint: BallJoint | HingeJoint | None, override: BoneOverride, place: str) -> BallJoint | HingeJoint | None:
    """Apply an override's limits to a joint, and refuse those that its kind does not have."""
    changes = _given(override, *LIMIT_KEYS)
    for key in changes:
        if joint is None:
            raise SceneError(f"{place}.{key}: this bone is the root, so it has no joint to limit")
        if not hasattr(joint, key):
            advice = (
                "a hinge; use limits" if isinstance(joint, HingeJoint) else "a ball; use swing_limit or twist_limits"
            )
            raise SceneError(f"{place}.{key}: this bone's joint is {advice}")
    return structs.replace(joint, **changes) if joint and changes else joint


def _center(body: Rigid, place: str) -> Floats:
    """Return a bone's centre of mass, in the figure's frame."""
    center = mass_properties(structs.replace(body, mass=1.0), geometries_of(body.shapes, False, place)).center
    return body.position + rotate(quaternion_of(body.rotation), center)


@functools.lru_cache(64)
def _centers(rig: tuple[RigBone, ...]) -> Floats:
    return np.array([_center(bone.body, bone.body.name) for bone in rig])


def _holding_torques(rig: tuple[RigBone, ...], masses: Floats, centers: Floats) -> list[float]:
    """Return, for each bone's joint, the torque that would hold all beyond it out level."""
    carries = np.eye(len(rig))
    for index in range(len(rig) - 1, 0, -1):
        carries[rig[index].parent] += carries[index]
    carries[0] = 0
    anchors = np.array([bone.joint.anchor if bone.joint else bone.body.position for bone in rig])
    holds: list[float] = (_GRAVITY * (carries * lengths(centers - anchors[:, None])) @ masses).tolist()
    return holds
