"""Gates and thrusters, as they are handed over to be drawn."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from physics.frame import View
from physics.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class GateView(View):
    """When gates were first entered."""

    times: Floats  # By slot. NaN for a gate that has not been entered, and for any other node.


@dataclass(frozen=True, eq=False)
class ThrusterView(View):
    """The thrusters whose bodies are in the world, a row each."""

    slots: NDArray[np.int64]
    bodies: NDArray[np.int64]
    points: Floats  # From the body's origin, in its frame.
    thrusts: Floats  # In N, in its frame.
    masses: Floats  # Of the bodies.
    reaches: Floats  # Their bounding radii.

    def only(self, slots: Collection[int]) -> "ThrusterView":
        kept = np.isin(self.slots, list(slots))
        return ThrusterView(**{name: rows[kept] for name, rows in vars(self).items()})
