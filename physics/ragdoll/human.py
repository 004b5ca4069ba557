"""The built-in figure: a mannequin of 16 bones that faces +Z, so that its left is +X."""

import functools
from dataclasses import dataclass, replace
from typing import Final

import numpy as np
from msgspec import structs

from physics.geometry.arrays import unit
from physics.geometry.rotations import quaternion_of, rotate
from physics.model.bodies import Rigid
from physics.model.joints import BallJoint, HingeJoint, Range
from physics.model.keys import ZERO, Vector
from physics.model.shapes import Capsule, Sphere
from physics.ragdoll.figure import RigBone, rounded_vector

_HEIGHT: Final = 1.75  # Of the figure in the tables below.
_ARM_SPREAD: Final = 9.0  # Degrees from the vertical, so that the hands clear the hips.
_SHIRT: Final = "#f2762e"
# How much of the figure's colour each material takes, and what the rest is.
_MATERIALS: Final = {
    "shirt": (1.0, "#000000"),
    "trousers": (0.14, "#2c4770"),
    "wood": (0.12, "#efd2a8"),
    "shoes": (0.06, "#f4f1ea"),
}


@dataclass(frozen=True)
class _Hinge:
    """A hinge joint, with its limits in degrees."""

    axis: Vector
    limits: Range


@dataclass(frozen=True)
class _Ball:
    """A ball joint, with its swing and twist limits in degrees."""

    along: Vector  # The bone's own direction.
    middle: Vector  # Of the cone that it may swing in.
    swing: float
    twist: Range


@dataclass(frozen=True)
class _BoneLayout:
    """One bone of the mannequin. Its origin is at the joint to its parent, and shapes and axes are in its own frame."""

    name: str
    parent: str
    share: float  # Per cent of the mass, for men, from de Leva 1996, J. Biomech. 29(9).
    material: str
    offset: Vector  # In its parent's frame.
    joint: _Hinge | _Ball | None
    shapes: tuple[Capsule | Sphere, ...]
    roll: float = 0.0  # Degrees about Z, in the figure's frame.


def _upright(radius: float, low: float, high: float, x: float = 0, z: float = 0) -> Capsule:
    return Capsule(radius=radius, height=high - low, position=(x, (low + high) / 2, z))


def _across(radius: float, length: float, y: float, z: float = 0) -> Capsule:
    return Capsule(radius=radius, height=length, position=(0, y, z), rotation=(0, 0, 90))


def _ball(radius: float, x: float = 0, y: float = 0, z: float = 0) -> Sphere:
    return Sphere(radius=radius, position=(x, y, z))


_UP, _DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)
_SPINE = _Ball(_UP, (0, 1, 0.18), 26, (-20, 20))
_HEAD = (
    _upright(0.043, 0.0, 0.06),
    _upright(0.096, 0.135, 0.174, z=0.012),
    _ball(0.018, 0, 0.135, 0.107),
    _ball(0.013, 0.036, 0.17, 0.095),
    _ball(0.013, -0.036, 0.17, 0.095),
)
_TRUNK: Final = (
    _BoneLayout("pelvis", "", 11.17, "trousers", (0, 0.95, 0), None, (_across(0.104, 0.115, 0),)),
    _BoneLayout("belly", "pelvis", 16.33, "shirt", (0, 0.08, 0), _SPINE, (_across(0.1, 0.09, 0.065),)),
    _BoneLayout(
        "chest",
        "belly",
        15.96,
        "shirt",
        (0, 0.15, 0),
        _SPINE,
        (_across(0.104, 0.09, 0.07), _across(0.108, 0.11, 0.135), _across(0.1, 0.15, 0.2)),
    ),
    _BoneLayout("head", "chest", 6.94, "wood", (0, 0.3, 0), _Ball(_UP, (0, 1, 0.1), 42, (-65, 65)), _HEAD),
)
_LEFT_LIMBS: Final = (
    _BoneLayout(
        "upper arm",
        "chest",
        2.71,
        "shirt",
        (0.198, 0.235, 0),
        _Ball(_DOWN, (0.7, -0.5, 0.5), 100, (-70, 70)),
        (_upright(0.05, -0.255, -0.02), _ball(0.06, y=-0.015)),
        _ARM_SPREAD,
    ),
    _BoneLayout(
        "forearm",
        "upper arm",
        1.62,
        "wood",
        (0, -0.29, 0),
        _Hinge((-1, 0, 0), (0, 145)),
        (_upright(0.039, -0.232, -0.005),),
        _ARM_SPREAD,
    ),
    _BoneLayout(
        "hand",
        "forearm",
        0.61,
        "wood",
        (0, -0.26, 0),
        _Ball(_DOWN, _DOWN, 50, (-60, 60)),
        (
            _upright(0.027, -0.125, -0.03, z=0.013),
            _upright(0.027, -0.115, -0.03, z=-0.015),
            Capsule(radius=0.015, height=0.05, position=(-0.004, -0.055, 0.045), rotation=(-35, 0, 0)),
        ),
        _ARM_SPREAD,
    ),
    _BoneLayout(
        "thigh",
        "pelvis",
        14.16,
        "trousers",
        (0.09, -0.03, 0),
        _Ball(_DOWN, (0.2, -0.75, 0.62), 62, (-35, 35)),
        (_upright(0.075, -0.365, -0.04),),
    ),
    _BoneLayout(
        "shin", "thigh", 4.33, "trousers", (0, -0.42, 0), _Hinge((1, 0, 0), (0, 145)), (_upright(0.058, -0.36, 0),)
    ),
    _BoneLayout(
        "foot",
        "shin",
        1.37,
        "shoes",
        (0, -0.42, 0),
        _Ball(_DOWN, (0, -1, -0.2), 32, (-15, 15)),
        tuple(
            Capsule(radius=0.041, height=0.17, position=(x, -0.039, 0.055), rotation=(90, 0, 0))
            for x in (0.013, -0.013)
        ),
    ),
)
# They meet whenever the figure bends, where flesh would give.
_IGNORED: Final = ({"pelvis", "chest"}, {"belly", "left thigh"}, {"belly", "right thigh"})


def _mirrored(vector: Vector) -> Vector:
    return -vector[0], vector[1], vector[2]


def _on_side(part: _BoneLayout, side: str) -> _BoneLayout:
    """Return a left limb's bone under its full name, or its mirror image for the right."""
    on_trunk = any(part.parent == other.name for other in _TRUNK)
    part = replace(part, name=f"{side} {part.name}", parent=part.parent if on_trunk else f"{side} {part.parent}")
    if side == "left":
        return part
    # Hinges and tilts about X, and even twist limits, are their own mirror images.
    joint = replace(part.joint, middle=_mirrored(part.joint.middle)) if isinstance(part.joint, _Ball) else part.joint
    shapes = tuple(structs.replace(shape, position=_mirrored(shape.position)) for shape in part.shapes)
    return replace(part, offset=_mirrored(part.offset), joint=joint, shapes=shapes, roll=-part.roll)


_PARTS: Final = (*_TRUNK, *(_on_side(part, side) for side in ("left", "right") for part in _LEFT_LIMBS))


@functools.lru_cache(64)
def human_rig(height: float, color: str | None) -> tuple[RigBone, ...]:
    """Return the built-in figure's bones and joints, scaled to a height and tinted with a colour."""
    scale = height / _HEIGHT
    names = [part.name for part in _PARTS]
    whole = sum(part.share for part in _PARTS)
    bones: list[RigBone] = []
    for part in _PARTS:
        parent = names.index(part.parent) if part.parent else -1
        origin = scale * np.array(part.offset)
        if part.parent:
            origin = bones[parent].body.position + rotate(quaternion_of(bones[parent].body.rotation), origin)
        body = Rigid(
            name=part.name,
            position=rounded_vector(origin),
            rotation=(0.0, 0.0, part.roll) if part.roll else ZERO,
            shapes=tuple(_scaled(shape, scale) for shape in part.shapes),
            color=_mixed(color or _SHIRT, *_MATERIALS[part.material]),
        )
        ignored = frozenset(index for index, name in enumerate(names) if {name, part.name} in _IGNORED)
        bones.append(RigBone(body, _joint(part, body), parent, part.share / whole, ignored))
    return tuple(bones)


def _scaled(shape: Capsule | Sphere, scale: float) -> Capsule | Sphere:
    radius, height, _ = rounded_vector(scale * np.array([shape.radius, getattr(shape, "height", 0), 0]))
    shape = structs.replace(shape, radius=radius, position=rounded_vector(scale * np.array(shape.position)))
    return structs.replace(shape, height=height) if isinstance(shape, Capsule) else shape


def _joint(part: _BoneLayout, body: Rigid) -> BallJoint | HingeJoint | None:
    def turned(axis: Vector) -> Vector:
        return rounded_vector(unit(rotate(quaternion_of(body.rotation), axis)))

    match part.joint:
        case _Hinge(axis, limits):
            return HingeJoint(a=part.name, b=part.parent, anchor=body.position, axis=turned(axis), limits=limits)
        case _Ball(along, middle, swing, twist):
            return BallJoint(
                a=part.name,
                b=part.parent,
                anchor=body.position,
                axis=turned(along),
                axis_b=turned(middle),
                swing_limit=swing,
                twist_limits=twist,
            )
    return None


def _mixed(color: str, share: float, rest: str) -> str:
    """Blend a share of one "#rrggbb" colour into another."""
    channels = zip(bytes.fromhex(color[1:]), bytes.fromhex(rest[1:]), strict=True)
    return "#" + bytes(round(share * first + (1 - share) * second) for first, second in channels).hex()
