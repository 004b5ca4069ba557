"""Capsules and cylinders from one point to another, of which the models of joints are made."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats, lengths, unit
from render.geometry.layout import COLUMNS, SCALE, STRETCH, instance_rows

CORD_PIECES: Final = 10
MAX_SAG: Final = 0.3  # As a share of a slack cord's span.

Slots = NDArray[np.int64]


def capsule_rows(slots: Slots, starts: Floats, ends: Floats, radii: Floats, colors: Floats) -> Floats:
    """Return a capsule from each start to its end. The linear `colors` are by slot."""
    if not len(slots):
        return np.empty((0, COLUMNS))
    spans = ends - starts
    # They are alike at both ends, so each can point upward, which is never half a turn from +Y.
    x, y, z = (unit(spans) * np.where(spans[:, 1:2] < 0, -1, 1)).T
    turns = np.column_stack([z, np.zeros_like(z), -x, 1 + y])
    turns /= lengths(turns)[:, None]
    rows = instance_rows(slots, (starts + ends) / 2, radii, colors[slots], turns)
    rows[:, STRETCH] = lengths(spans) / 2
    return rows


def with_flat_ends(rows: Floats) -> Floats:
    """Turn the rows of capsules into those of cylinders or coils, in place."""
    rows[:, SCALE.start + 1], rows[:, STRETCH] = rows[:, STRETCH], 0
    return rows


def chain_rows(slots: Slots, points: Floats, radii: Floats, colors: Floats) -> Floats:
    """Return capsules along each row of points."""
    count = points.shape[1] - 1
    starts, ends = points[:, :-1].reshape(-1, 3), points[:, 1:].reshape(-1, 3)
    return capsule_rows(slots.repeat(count), starts, ends, radii.repeat(count), colors)


def sagging(starts: Floats, ends: Floats, slacks: Floats, downs: Floats) -> Floats:
    """Return points along cords that are longer than their spans by `slacks`, and bow along `downs`.

    Each hangs in a parabola, whose length is about d + 8s²/3d for a span d and a sag s.
    """
    reaches = lengths(ends - starts)
    drops = np.minimum(np.sqrt(3 / 8 * reaches * np.maximum(slacks, 0)), MAX_SAG * reaches)[:, None] * downs
    shares = np.linspace(0, 1, CORD_PIECES + 1)[:, None]
    return np.asarray(starts[:, None] + (ends - starts)[:, None] * shares + drops[:, None] * 4 * shares * (1 - shares))


def square_to(ways: Floats, wanted: Floats) -> Floats:
    """Return a direction square to each of `ways`: the nearest to `wanted`, or any if that has none."""
    spare = np.cross(ways, np.eye(3)[abs(ways).argmin(axis=1)])
    across = wanted - ways * (wanted * ways).sum(axis=1, keepdims=True)
    return unit(np.where(lengths(across)[:, None] > 1e-6 * lengths(wanted)[..., None], across, spare))
