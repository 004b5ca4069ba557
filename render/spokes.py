"""Where a body's shapes come nearest to a joint's anchor."""

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats, lengths
from physics.geometry.rotations import conjugate, rotate
from render.geometry.layout import HALF_SIZE, CENTER, OFFSET, RADIUS, SLOT, ROTATION, Layout


def spoke_ends(layout: Layout, slots: NDArray[np.int64], anchors: Floats) -> Floats:
    """For each anchor, in its body's frame: a point deep in the nearest part, or itself if it needs no spoke."""
    shown = (layout.rows[:, RADIUS] > 0) & (layout.kinds != "unseen")
    order = np.flatnonzero(shown)[np.argsort(layout.rows[shown, SLOT], kind="stable")]
    firsts, lasts = (np.searchsorted(layout.rows[order, SLOT], slots, side) for side in ("left", "right"))
    counts = lasts - firsts
    starts = counts.cumsum() - counts
    # A pair for each anchor and each part of its body.
    owners = np.repeat(np.arange(len(slots)), counts)
    parts = order[np.arange(len(owners)) + (firsts - starts)[owners]]
    rows, kinds = layout.rows[parts], layout.kinds[parts]

    points = rotate(conjugate(rows[:, ROTATION]), anchors[owners] - rows[:, OFFSET]) - rows[:, CENTER]
    halves = rows[:, HALF_SIZE]
    depths = halves.min(axis=1)
    cores = halves - depths[:, None]
    # Of a hull or a mesh only the bounds are known, and their middle is the likeliest to be inside.
    inner = np.clip(points, -cores, cores) * (kinds != "mesh")[:, None]
    gaps = np.where(
        np.isin(kinds, ("sphere", "capsule")),
        lengths(points - inner) - depths,
        lengths(np.maximum(abs(points) - halves, 0)),
    )
    nearest = np.lexsort((gaps, owners))[starts[counts > 0]]
    apart = nearest[gaps[nearest] > 0.01 * depths[nearest]]
    ends = anchors.copy()
    ends[owners[apart]] = rows[apart, OFFSET] + rotate(rows[apart, ROTATION], inner[apart] + rows[apart, CENTER])
    return ends
