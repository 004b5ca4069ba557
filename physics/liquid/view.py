"""What is needed to draw free liquids and taps."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from physics.frame import View
from physics.geometry.arrays import Floats


@dataclass(frozen=True, eq=False)
class Drops:
    """One liquid's particles, a row each. Their order changes from step to step."""

    spacing: float  # The side of a cube with the volume of one.
    origin: Floats  # Near them, in the world.
    offsets: NDArray[np.float32]  # From there.
    travels: NDArray[np.float32]  # How far each went in the last step. To draw an earlier moment, go back along it.
    is_frozen: bool  # All of them are.


@dataclass(frozen=True, eq=False)
class Spout:
    """Where a tap is mounted, and whether it runs."""

    carrier: int | None  # A slot; None is the world.
    liquid: int  # Also a slot.
    speed: float


@dataclass(frozen=True, eq=False)
class LiquidView(View):
    """The enabled liquids and taps, by slot."""

    drops: Mapping[int, Drops]
    taps: Mapping[int, Spout]
