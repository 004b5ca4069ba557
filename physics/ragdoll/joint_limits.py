"""Makes each joint of a skinned figure, with limits that hold its rest pose and all that its animations do."""

import math
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths, unit
from physics.geometry.rotations import (
    product,
    quaternion_about,
    rotate,
    turn_between,
)
from physics.model.joints import BallJoint, HingeJoint
from physics.ragdoll.anatomy import JointRange
from physics.ragdoll.figure import rounded_vector

# All in degrees.
_MARGIN: Final = 2
_FULL_FOLD, _WRIST_FOLD = 135, 90
_TELLING_MOTION: Final = 15  # Less than this in an animation says nothing of a hinge's axis.
_TELLING_BEND: Final = 20  # At rest. A slighter bend may be a limb's sideways slant.
_SLIGHT_BEND: Final = 8
_MOST_STRAY: Final = 25  # A limb that its animations take further out of one plane gets a ball joint.


def fit_joint(freedom: JointRange, upper: Floats, lower: Floats, turns: Floats) -> BallJoint | HingeJoint:
    """Make a hinge or a ball joint, as yet with no bodies or anchor.

    `upper` and `lower` are the directions of the parent and the bone at rest. `turns` are the bone's quaternions from
    there, relative to the parent, with the rest pose among them.
    """
    if freedom.folds is not None and (hinge := _hinge(freedom.folds, freedom.is_wrist, upper, lower, turns)):
        return hinge
    return _ball(freedom, lower, turns)


def fold_angles(axis: Floats, lower: Floats, turns: Floats) -> Floats:
    """Return the angles about an axis, in radians, that take the bone nearest to where `turns` take it."""
    return _angles_about(axis, lower, rotate(turns, lower))


def _angles_about(axis: Floats, start: Floats, ends: Floats) -> Floats:
    flat = start - (start @ axis) * axis
    return np.asarray(np.arctan2(np.cross(flat, ends) @ axis, ends @ flat))


def _degrees_between(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.degrees(np.arctan2(lengths(np.cross(first, second)), dots(first, second))))


def _hinge(folds: Floats, is_wrist: bool, upper: Floats, lower: Floats, turns: Floats) -> HingeJoint | None:
    """Fit a hinge to a bone's turns, or return None if they stray too far from one plane."""
    directions = rotate(turns, lower)
    usual, bent = unit(np.cross(upper, folds)), unit(np.cross(upper, lower))
    bend = _degrees_between(upper, lower)
    axis = bent if bend > _TELLING_BEND or (bend > _SLIGHT_BEND and bent @ usual < -0.5) else usual
    if _degrees_between(directions, lower).max() > _TELLING_MOTION:
        normals = np.cross(lower, directions)
        moved = np.linalg.eigh(normals.T @ normals)[1][:, -1]
        angles = _angles_about(moved, upper, directions)
        axis = moved if angles.max() > -angles.min() else -moved
    if is_wrist and axis @ usual < 0:
        axis = -axis
    if not axis.any() or np.ptp(_degrees_between(directions, axis)) > 2 * _MOST_STRAY:
        return None
    start = math.degrees(_angles_about(axis, upper, lower))
    angles = start + np.degrees(fold_angles(axis, lower, turns))
    low, high = (
        min(0, math.floor(angles.min())),
        max(_WRIST_FOLD if is_wrist else _FULL_FOLD, math.ceil(angles.max()) + _MARGIN),
    )
    return HingeJoint(
        a="", axis=rounded_vector(axis), start=round(start, 3), limits=(float(max(low, -180)), float(min(high, 180)))
    )


def _ball(freedom: JointRange, lower: Floats, turns: Floats) -> BallJoint:
    """Fit a ball joint, whose cone and twist limits are widened to hold a bone's turns."""
    directions = rotate(turns, lower)
    middle, swing = lower if freedom.middle is None else freedom.middle, freedom.swing
    # The cone grows toward the farthest direction that it lacks, and keeps its far side where it is.
    for _ in range(8):
        angles = _degrees_between(directions, middle)
        growth = max(float(angles.max()) - swing, 0) / 2
        toward = unit(np.cross(middle, directions[angles.argmax()]))
        middle, swing = rotate(quaternion_about(toward, math.radians(growth)), middle), swing + growth
    swing = max(swing, _degrees_between(directions, middle).max() + _MARGIN)
    # Twist is what is left of a turn after the shortest swing from the middle of the cone.
    parts = product(turns, turn_between(middle, lower))
    parts[parts[:, 3] < 0] *= -1
    twists = np.degrees(2 * np.arctan2(parts[:, :3] @ middle, parts[:, 3]))
    low = max(min(-freedom.twist, math.floor(twists.min()) - _MARGIN), -180)
    high = min(max(freedom.twist, math.ceil(twists.max()) + _MARGIN), 180)
    return BallJoint(
        a="",
        axis=rounded_vector(lower),
        axis_b=rounded_vector(middle),
        swing_limit=float(min(math.ceil(swing), 180)),
        twist_limits=(float(low), float(high)),
    )
