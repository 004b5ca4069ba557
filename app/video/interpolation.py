"""Interpolates bodies within a step. A straight line would cut the corner of each bounce, which slow motion shows."""

import dataclasses
from typing import Final

import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats

# A change of velocity is taken to last the whole step, unless that would need a greater acceleration than this (m/s²).
GENTLE: Final = 50.0


def impact_fractions(previous: Frame, current: Frame) -> Floats:
    """Return, by slot, the share of the step at which one sudden change of velocity would explain the body's move."""
    count, span = min(len(previous.centers), len(current.centers)), current.time - previous.time
    after = current.velocities[:count]
    change, moved = after - previous.velocities[:count], current.centers[:count] - previous.centers[:count]
    shares = ((after - moved / span) * change).sum(axis=1) / np.maximum((change * change).sum(axis=1), 1e-30)
    return np.asarray(np.clip(shares, 0, 1))


def frames_at(previous: Frame, current: Frame, blend: float) -> tuple[Frame, Frame]:
    """Return two frames with their centres shifted alike, so that a straight blend of them gives the true places."""
    if not 0 < blend < 1 or current.time <= previous.time:
        return previous, current
    middles, span = impact_fractions(previous, current), current.time - previous.time
    count = len(middles)
    change = current.velocities[:count] - previous.velocities[:count]
    # The velocity changes evenly over `widths` of the step, around `middles`.
    widths = GENTLE * span / np.maximum(np.linalg.norm(change, axis=1), 1e-30)
    widths = np.maximum(np.minimum(widths, 2 * np.minimum(middles, 1 - middles)), 1e-9)
    since = blend - middles + widths / 2
    gained = np.clip(since, 0, widths) ** 2 / (2 * widths) + np.maximum(since - widths, 0)
    same = previous.generations[:count] == current.generations[:count]
    shift = change * (span * same * (gained - blend * (1 - middles)))[:, None]

    def shifted(frame: Frame) -> Frame:
        centers = frame.centers.copy()
        centers[:count] += shift
        return dataclasses.replace(frame, centers=centers)

    return shifted(previous), shifted(current)
