"""What a picture is to show of its bodies' forces, velocities and trails."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats

TRAIL_SECONDS: Final = 10.0
STROBE_SECONDS: Final = 0.1


@dataclass(frozen=True, eq=False)
class Arrow:
    """A force (N) or the velocity (m/s) of the body in a slot."""

    slot: int
    name: str  # "velocity", or a key of the read-out `forces`.
    vector: Floats


@dataclass(frozen=True, eq=False)
class Trail:
    """Where the centre of the body in a slot has been."""

    slot: int
    times: Floats
    points: Floats
    color: str


@dataclass(frozen=True, eq=False)
class Marks:
    """The arrows and trails of one picture, and the force and the speed whose arrows have the full length."""

    arrows: Sequence[Arrow] = ()
    trails: Sequence[Trail] = ()
    full_force: float = 1.0
    full_speed: float = 1.0


def rounded(value: float, scale: float = 0.0) -> str:
    """Format a value to three digits, or to those of a `scale` that is larger, so that noise reads as zero."""
    size = max(abs(value), scale)
    if not np.isfinite(value):
        return "–"
    if size >= 1e7 or 0 < size < 1e-4:
        return f"{value:z.2e}".replace("-", "−")
    decimals = max(2 - int(np.floor(np.log10(1.0005 * size or 1))), 0)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def type_size(size: tuple[int, int]) -> int:
    """Return the size of type for marks and charts. It goes by the shorter side, to be legible on a phone."""
    return max(round(min(size) / 36), 10)
