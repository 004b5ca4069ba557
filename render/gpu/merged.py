"""The vertex buffer of a merged group, in which each vertex has its part's row."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from render.geometry.layout import DRAWN, SLOT, resized
from render.gpu.programs import Drawable

ROOM: Final = 0.25  # For parts to come, as a share of the vertices that it was last filled with.
MOST_BLANKED: Final = 200  # Parts. If more have gone, it is quicker to fill it anew.


class MergedBuffer:
    """Keeps a drawable's vertices in step with a group. A part that has gone is blanked, and a new one goes last."""

    def __init__(self, drawable: Drawable) -> None:
        self._drawable, self._capacity = drawable, 0
        self._stamps = np.empty(0, int)  # By slot, of the layout that it was last given.
        self._spans = np.empty((0, 3), int)  # For each part: its slot, first vertex and number of vertices.

    def set_parts(self, rows: Floats, data: NDArray[np.object_], stamps: NDArray[np.int64]) -> None:
        """Take all of the group's rows, each one's vertices, and their layout's `stamps`."""
        count, drawable, slots = max(len(stamps), len(self._stamps)), self._drawable, rows[:, SLOT].astype(int)
        changed, self._stamps = resized(stamps, count) != resized(self._stamps, count), stamps
        gone, new = changed[self._spans[:, 0]], changed[slots]
        width, first = DRAWN.stop + data[0].shape[1], drawable.vertex_count
        if gone.all() or gone.sum() > MOST_BLANKED or first + sum(map(len, data[new])) > self._capacity:
            gone[:], new[:], first = True, True, 0
            needed = sum(map(len, data))
            self._capacity = needed + int(ROOM * needed)
            drawable.reserve_vertices(self._capacity, width)
        else:
            for _, start, size in self._spans[gone].tolist():
                drawable.write_vertices(start, np.zeros((size, width), "f4"))
        sizes = np.fromiter(map(len, data[new]), int)
        if len(sizes):
            own = np.repeat(rows[new, DRAWN].astype("f4"), sizes, axis=0)
            drawable.write_vertices(first, np.hstack([own, np.concatenate(data[new].tolist(), dtype="f4")]))
        spans = np.column_stack([slots[new], first + sizes.cumsum() - sizes, sizes])
        self._spans, drawable.vertex_count = np.vstack([self._spans[~gone], spans]), first + int(sizes.sum())
