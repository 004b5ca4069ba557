"""What gears tie together: their joints as one picture sees them, and the wheels and bars on those joints' bodies."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, lengths, unit
from physics.geometry.rotations import conjugate, rotate
from physics.joints.view import GearView, JointView
from render.drawer import Picture
from render.drawers.joints.bars import Slots
from render.drawers.joints.drawer import orientations_of, to_world
from render.geometry.layout import HALF_SIZE, OFFSET, ROTATION, SLOT
from render.geometry.wireframes import UP
from render.poses import Poses

PARALLEL: Final = 0.995  # The cosine of the greatest angle between axes that count as parallel.


@dataclass(frozen=True, eq=False)
class Shafts:
    """The gears whose joints both hold, a row each. But for `slots`, each has a column for either joint."""

    slots: Slots
    joints: Slots
    bodies: Slots  # Each joint's a.
    anchors: Floats  # On those bodies, in the world.
    axes: Floats


def shafts_of(poses: Poses) -> Shafts:
    """Return where the geared joints are."""
    gears, joints = poses.current.view(GearView), poses.current.view(JointView)
    by_slot = np.full(len(poses.origins), -1)
    by_slot[joints.slots] = np.arange(len(joints.slots))
    whole = (by_slot[gears.joints] >= 0).all(axis=1)
    rows = by_slot[gears.joints[whole]]
    bodies, bases = joints.ends[rows, 0], joints.ends[rows, 1]
    anchors = to_world(poses, bodies.ravel(), joints.anchors[rows.ravel(), 0]).reshape(-1, 2, 3)
    axes = unit(rotate(orientations_of(poses, bases), joints.axes[rows]))
    return Shafts(gears.slots[whole], gears.joints[whole], bodies, anchors, axes)


def wheels_on(picture: Picture, body: int, anchor: Floats, axis: Floats) -> Floats:
    """Return the rows of a body's cylinders that lie on an axis through an anchor."""
    rows, poses = picture.layout.group("cylinder"), picture.poses
    rows = rows[rows[:, SLOT] == body]
    own = rotate(poses.orientations[body], rotate(rows[:, ROTATION], UP))
    off = lengths(np.cross(poses.to_world(body, rows[:, OFFSET]) - anchor, axis))
    return np.asarray(rows[(abs(own @ axis) > PARALLEL) & (off < 0.1 * rows[:, HALF_SIZE.start])])


def spokes_of(turns: Floats, axes: Floats) -> Floats:
    """Return for each body a direction across its axle that turns with it."""
    own = np.eye(3)[abs(rotate(conjugate(turns), axes)).round(3).argmin(axis=-1)]
    return unit(np.cross(axes, rotate(turns, own)))
