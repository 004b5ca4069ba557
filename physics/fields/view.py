"""Gates, as they are handed over to be drawn."""

from dataclasses import dataclass

from physics.frame import View
from physics.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class GateView(View):
    """When gates were first entered."""

    times: Floats  # By slot. NaN for a gate that has not been entered, and for any other node.
