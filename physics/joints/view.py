"""Joints, as they are handed over to be drawn."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from physics.frame import View
from physics.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class JointView(View):
    """The joints that hold now, a row each. Anchors and axes are in their bodies' frames, so they move with them."""

    slots: NDArray[np.int64]
    ends: NDArray[np.int64]  # The slots of a and b. -1 is the world, whose frame has no offset and no turn.
    anchors: Floats  # On a and on b, from their centres of mass. A path joint's second means nothing.
    axes: Floats  # On b.
    forces: Floats  # On a, in N and in world axes.
    cords: Floats  # Of a pulley: the most that a's length plus `ratio` times b's may be, and its wheels' radius.

    def only(self, slots: Collection[int]) -> "JointView":
        kept = np.isin(self.slots, list(slots))
        return JointView(**{name: rows[kept] for name, rows in vars(self).items()})


@dataclass(frozen=True, eq=False)
class GearView(View):
    """The gears that are enabled and whole, a row each."""

    slots: NDArray[np.int64]
    joints: NDArray[np.int64]  # The slots of a and b. One that does not hold now is missing from the `JointView`.

    def only(self, slots: Collection[int]) -> "GearView":
        kept = np.isin(self.slots, list(slots))
        return GearView(self.slots[kept], self.joints[kept])
