"""Measures how roughly a liquid that pours was stirred in a step, which is what makes its sound."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats, Integers, lengths
from physics.liquid.view import Drops
from render.drawers.liquid.motion import heights_over_pools

QUIETEST: Final = 1.5  # m/s². A gentler change of velocity is silent, so that a cup can be carried.
TWITCH: Final = 0.05  # m/s. So is all that adds up to less than this in one particle.
GRAIN: Final = 1 / 16  # In spacings: two places so near are taken for one.
_MIXER: Final = np.array([1, 1 << 21, 1 << 42])


@dataclass(frozen=True, eq=False)
class Stirring:
    """The sudden changes of velocity among a liquid's particles."""

    energy: float  # J for each kg/m³ of density.
    speed: float  # A typical change, m/s.
    place: Floats


def stirring_of(before: Drops, now: Drops, frame: Frame, span: float, gravity: Floats) -> Stirring | None:
    """Return what a step of `span` seconds did to a liquid, or None if it lay still, glided or fell freely."""
    # Liquid that has just been laid out has no travel to tell its speed by.
    is_new = not (before.is_frozen or before.travels.any())
    if is_new or (before.is_frozen and now.is_frozen):
        return None
    earlier, later = _pairs(before, now)
    changes = (now.travels[later] - before.travels[earlier]) / span
    jolts = np.zeros(len(before.offsets))
    # From rest, a first step goes only half as far as a steady fall would add.
    falls = np.clip(changes @ gravity / max(float(gravity @ gravity), 1e-30), 0, span)
    jolts[earlier] = lengths(changes - falls[:, None] * gravity)
    # Those that a pool took have lost all of their speed.
    taken = heights_over_pools(frame, before) < 2 * (now.spacing - before.travels[:, 1])
    taken[earlier] = False
    jolts[taken] = lengths(before.travels[taken].astype(float)) / span
    squares = np.maximum(jolts - QUIETEST * span, 0) ** 2
    if (total := float(squares.sum())) < TWITCH**2:
        return None
    place = before.origin + squares @ before.offsets / total
    return Stirring(before.spacing**3 * total / 2, float(squares @ jolts) / total, place)


def _pairs(before: Drops, now: Drops) -> tuple[Integers, Integers]:
    """Return the rows of the same particles in two frames. They change order, but each set out from where it was."""
    ends, starts = (
        np.floor(places / (GRAIN * now.spacing) + 0.37).astype(np.int64) @ _MIXER
        for places in (before.offsets, now.offsets - now.travels + (now.origin - before.origin))
    )
    _, earlier, later = np.intersect1d(ends, starts, return_indices=True)
    return earlier, later
