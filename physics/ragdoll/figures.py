"""From a ragdoll's keys to its bones, joints and skin."""

import functools
from typing import Final

import numpy as np
from msgspec import structs

from physics.errors import SceneError, suggestion
from physics.geometry.arrays import Floats, lengths
from physics.geometry.rotations import quaternion_of, rotate
from physics.mass import geometries_of, mass_properties
from physics.model.bodies import Rigid
from physics.model.joints import BallJoint, HingeJoint
from physics.model.ragdolls import BoneOverride, Ragdoll
from physics.ragdoll.figure import Bone, Figure
from physics.ragdoll.human import human_rig
from physics.ragdoll.rig import RigBone

_GRAVITY: Final = 9.81
_UNCHANGED: Final = BoneOverride()


def figure_of(spec: Ragdoll) -> Figure:
    """At rest, whatever its pose and position. Raises SceneError, naming the key."""
    if spec.animation is not None:
        raise SceneError(f"{spec.name}.animation: the built-in figure has none; give a file that has")
    return Figure(_bones(human_rig(spec.height, spec.color), spec), (), None, ())


def _bones(rig: tuple[RigBone, ...], spec: Ragdoll) -> tuple[Bone, ...]:
    names = [bone.body.name for bone in rig]
    for name in spec.bone_overrides:
        if name not in names:
            raise SceneError(f'{spec.name}.bone_overrides.{name}: it has no bone "{name}".{suggestion(name, names)}')
    bodies, joints, centers = [], [], _centers(rig).copy()
    for index, (name, bone) in enumerate(zip(names, rig, strict=True)):
        override, place = spec.bone_overrides.get(name, _UNCHANGED), f"{spec.name}.bone_overrides.{name}"
        changes = _given(override, "shapes", "mass", "friction", "restitution", "color")
        bodies.append(structs.replace(bone.body, **{"mass": bone.share * spec.mass} | changes))
        joints.append(_joint(bone.joint, override, place))
        if override.shapes is not None:
            centers[index] = _center(bodies[-1], place)
    holds = _holds(rig, np.array([body.mass for body in bodies]), centers)
    return tuple(map(Bone, bodies, joints, holds, (bone.ignored for bone in rig)))


def _given(override: BoneOverride, *keys: str) -> dict[str, object]:
    return {key: value for key in keys if (value := getattr(override, key)) is not None}


def _joint(joint: BallJoint | HingeJoint | None, override: BoneOverride, place: str) -> BallJoint | HingeJoint | None:
    changes = _given(override, "limits", "swing_limit", "twist_limits")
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
    center = mass_properties(structs.replace(body, mass=1.0), geometries_of(body.shapes, False, place)).center
    return body.position + rotate(quaternion_of(body.rotation), center)


@functools.lru_cache(64)
def _centers(rig: tuple[RigBone, ...]) -> Floats:
    return np.array([_center(bone.body, bone.body.name) for bone in rig])


def _holds(rig: tuple[RigBone, ...], masses: Floats, centers: Floats) -> list[float]:
    carries = np.eye(len(rig))
    for index in range(len(rig) - 1, 0, -1):
        carries[rig[index].parent] += carries[index]
    carries[0] = 0
    anchors = np.array([bone.joint.anchor if bone.joint else bone.body.position for bone in rig])
    holds: list[float] = (_GRAVITY * (carries * lengths(centers - anchors[:, None])) @ masses).tolist()
    return holds
