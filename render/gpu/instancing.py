"""Levels of detail and drawing order for the instances of a built-in model."""

import math
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Integers, dots, lengths
from physics.geometry.rotations import rotate
from render.geometry.layout import DRAWN, GLASS, ICE, MATERIAL, MATERIALS, OFFSET, SCALE, SLOT, Kind
from render.options import Quality
from render.poses import Poses
from render.viewpoint import Viewpoint

# A round shape is drawn with the fewest of these sides that keep its outline within a tolerance, in pixels.
SIDES: Final = np.array((8, 16, 32, 64, 128))
TOLERANCE: Final[dict[Quality, float]] = {"low": 0.4, "high": 0.15}
BEVEL: Final = 0.07  # Of a box's least half size, as in shaders/common.glsl.
MIN_BEVEL: Final = 1.5  # Pixels. A smaller one is only shaded.
# Sorting opaque parts only saves time. So the order of more than MANY is kept until the camera has moved by STALE times
# its focus distance.
MANY: Final = 256
STALE: Final = 0.2


class InstanceSet:
    """The rows of one kind of model, to be sorted into batches."""

    def __init__(self, kind: Kind, rows: Floats) -> None:
        self._kind, self.rows = kind, rows
        self._slots, self._materials = rows[:, SLOT].astype(int), rows[:, MATERIAL].astype(int)
        self._aside = np.flatnonzero(dots(rows[:, OFFSET], rows[:, OFFSET]))
        self._sizes = np.minimum.reduce(list(rows[:, SCALE].T)) if kind == "box" else rows[:, SCALE.start].copy()
        self._clear = (self._materials == ICE) | (self._materials == GLASS)
        self._may_keep = len(rows) > MANY and kind != "slab" and not (self._materials == ICE).any()
        self._kept: tuple[Integers, Floats] | None = None

    def arrange(self, poses: Poses, view: Viewpoint, quality: Quality) -> list[tuple[int, int, Floats]] | None:
        """Return the batches, each a material, a level of detail and rows in drawing order.

        It returns None while the last answer will do.
        """
        details = self._details(poses, view, quality)
        if (
            self._kept
            and np.array_equal(details, self._kept[0])
            and math.dist(view.eye, self._kept[1]) < STALE * view.focus
        ):
            return None
        self._kept = (details, view.eye) if self._may_keep else None
        # Front to back spares the shading of what is hidden. What is seen through must go back to front.
        ranges = self._distances(poses, view)
        order = np.argsort(np.where(self._clear, -ranges, ranges), kind="stable")
        codes = (details * len(MATERIALS) + self._materials)[order]
        return [
            (code % len(MATERIALS), code // len(MATERIALS), self.rows.take(order[codes == code], axis=0)[:, DRAWN])
            for code in np.flatnonzero(np.bincount(codes)).tolist()
        ]

    def _details(self, poses: Poses, view: Viewpoint, quality: Quality) -> Integers:
        """Return each row's level of detail: a round shape's sides, or 1 for a box whose edges are round."""
        is_round = self._kind in ("sphere", "capsule", "cylinder")
        if not is_round and (self._kind, quality) != ("box", "high"):
            return np.zeros(len(self.rows), int)
        pixels = view.focal_length * self._sizes / np.maximum(self._distances(poses, view), self._sizes)
        if is_round:
            return SIDES[np.searchsorted(TOLERANCE[quality] / (1 - np.cos(np.pi / SIDES[:-1])), pixels)]
        return (BEVEL * pixels > MIN_BEVEL).astype(int)

    def _distances(self, poses: Poses, view: Viewpoint) -> Floats:
        """Return each row's distance from the camera."""
        centers = poses.origins.take(self._slots, axis=0) - view.eye
        if len(aside := self._aside):
            centers[aside] += rotate(poses.orientations[self._slots[aside]], self.rows[aside, OFFSET])
        return lengths(centers)
