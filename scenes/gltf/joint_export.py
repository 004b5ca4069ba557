"""A joint as glTF has it: a frame on each body, and limits and drives along the axes of b's. X is the joint's axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from physics.geometry.arrays import Floats, unit
from physics.geometry.mesh_formats import Json
from physics.geometry.rotations import (
    product,
    quaternion_about,
    quaternion_from_matrix,
    rotate,
    turn_between,
)
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    DistanceJoint,
    FixedJoint,
    HingeJoint,
    PrismaticJoint,
    WheelJoint,
)

ExportedJoint = FixedJoint | HingeJoint | PrismaticJoint | CylindricalJoint | BallJoint | DistanceJoint | WheelJoint
X, Y, Z = range(3)
_X_AXIS: Final = (1.0, 0.0, 0.0)
# A motor is a damper so stiff that it gives its whole force within this share of its speed.
_MOTOR_SLACK: Final = 0.01


@dataclass(frozen=True, eq=False)
class WorldPose:
    """A position and a quaternion, in the world."""

    position: Floats
    turn: Floats


def lost_keys(joint: ExportedJoint) -> tuple[str, ...]:
    """Return the keys of a joint that glTF's limits and drives cannot express."""
    distance = ("motor_speed", "motor_force") if isinstance(joint, DistanceJoint) else ()
    # Damping alone leaves a rod or a suspension rigid, but a damped drive would not.
    damping = ("damping",) if isinstance(joint, DistanceJoint | WheelJoint) else ()
    return ("break_force", "break_torque", "steer", *distance, *damping)


def frames_of(joint: ExportedJoint, origin_a: Floats, origin_b: Floats) -> tuple[WorldPose, WorldPose]:
    """Return a joint's frames on a and on b, in the world."""
    anchor, turn = origin_a if joint.anchor is None else np.array(joint.anchor), turn_between(_X_AXIS, joint.axis)
    if isinstance(joint, DistanceJoint):
        return WorldPose(anchor, turn), WorldPose(
            origin_b if joint.anchor_b is None else np.array(joint.anchor_b), turn
        )
    axis_b, slide = getattr(joint, "axis_b", None) or joint.axis, X
    turn_b = product(turn_between(joint.axis, axis_b), turn)
    if isinstance(joint, WheelJoint) and np.cross(axis_b, joint.suspension_axis).any():
        # X is the axle, and Y is as near to the suspension's axis as that allows.
        axle, across = unit(np.array(axis_b)), unit(np.cross(axis_b, joint.suspension_axis))
        turn_b = quaternion_from_matrix(np.column_stack([axle, np.cross(across, axle), across]))
        slide = Y
        turn = product(turn_between(axis_b, joint.axis), turn_b)
    turns = isinstance(joint, HingeJoint | BallJoint)
    twist = math.radians(getattr(joint, "start" if turns else "twist_start", 0.0))
    travel = 0.0 if turns else getattr(joint, "start", 0.0)
    on_a = WorldPose(anchor, product(turn, quaternion_about(_X_AXIS, twist)))
    return on_a, WorldPose(anchor - travel * rotate(turn_b, np.eye(3)[slide]), turn_b)


def description_of(joint: ExportedJoint, length: float) -> Json:
    """Return a joint's limits and drives. `length` is the distance between its frames."""
    limits, drives = list(_limits(joint, length)), list(_drives(joint))
    return {"limits": limits} | ({"drives": drives} if drives else {})


def _limit(kind: str, axes: list[int], span: Any = (0.0, 0.0)) -> Iterator[Json]:
    if span is not None:
        low, high = map(math.radians, span) if kind == "angular" else span
        yield {f"{kind}Axes": axes, "min": low, "max": high}


def _limits(joint: ExportedJoint, length: float) -> Iterator[Json]:
    match joint:
        case FixedJoint():
            yield from _limit("linear", [X, Y, Z])
            yield from _limit("angular", [X, Y, Z])
        case HingeJoint():
            yield from _limit("linear", [X, Y, Z])
            yield from _limit("angular", [Y, Z])
            yield from _limit("angular", [X], joint.limits)
        case BallJoint():
            swing = joint.swing_limit
            yield from _limit("linear", [X, Y, Z])
            yield from _limit("angular", [Y, Z], None if swing is None else (-swing, swing))
            yield from _limit("angular", [X], joint.twist_limits)
        case PrismaticJoint() | CylindricalJoint():
            yield from _limit("linear", [Y, Z])
            yield from _limit("linear", [X], joint.limits)
            yield from _limit("angular", [Y, Z])
            yield from _limit("angular", [X], getattr(joint, "twist_limits", (0.0, 0.0)))
        case WheelJoint():
            yield from _limit("linear", [X, Z])
            yield from _limit("linear", [Y], joint.limits if _is_driven(joint) else (joint.start, joint.start))
            yield from _limit("angular", [Y, Z])
        case DistanceJoint():
            yield from _limit("linear", [X, Y, Z], joint.limits if _is_driven(joint) else (length, length))
            if joint.spring_stiffness or joint.spring_damping:
                rest = length if joint.spring_target is None else joint.spring_target
                (limit,) = _limit("linear", [X, Y, Z], (rest, rest))
                yield limit | {"stiffness": joint.spring_stiffness, "damping": joint.spring_damping}


def _is_driven(joint: WheelJoint | DistanceJoint) -> bool:
    """Return whether its length can change: with no limits or spring, a rod or a suspension is rigid."""
    return bool(joint.limits or joint.spring_stiffness or joint.spring_damping)


def _spring(kind: str, axis: int, damping: float, stiffness: float = 0.0, target: float = 0.0) -> Iterator[Json]:
    if stiffness or damping:
        keys = {"positionTarget": target, "stiffness": stiffness, "velocityTarget": 0.0, "damping": damping}
        yield {"type": kind, "mode": "force", "axis": axis, **keys}


def _motor(kind: str, speed: float, force: float) -> Iterator[Json]:
    if force:
        damping = force / (_MOTOR_SLACK * (abs(speed) or 1))
        yield {"type": kind, "mode": "force", "axis": X, "velocityTarget": speed, "damping": damping, "maxForce": force}


def _drives(joint: ExportedJoint) -> Iterator[Json]:
    match joint:
        case HingeJoint():
            target = math.radians(joint.spring_target)
            yield from _spring("angular", X, joint.spring_damping + joint.damping, joint.spring_stiffness, target)
            yield from _motor("angular", joint.motor_speed, joint.motor_force)
        case BallJoint():
            for axis in (X, Y, Z):
                yield from _spring("angular", axis, joint.damping)
        case PrismaticJoint() | CylindricalJoint():
            damping = joint.spring_damping + joint.damping
            yield from _spring("linear", X, damping, joint.spring_stiffness, joint.spring_target)
            yield from _motor("linear", joint.motor_speed, joint.motor_force)
            if isinstance(joint, CylindricalJoint):
                yield from _spring("angular", X, joint.damping)
                yield from _motor("angular", joint.twist_speed, joint.twist_force)
        case WheelJoint():
            yield from _spring("linear", Y, joint.spring_damping, joint.spring_stiffness, joint.spring_target)
            yield from _motor("angular", joint.motor_speed, joint.motor_force)
