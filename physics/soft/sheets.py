"""Divides a cloth into sheets: the pieces that have two sides, so that a fluid can press on one of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Integers, connected_components
from physics.soft.mesh import SoftMesh


class Sheets(NamedTuple):
    """A soft's sheets, which are numbered from 1."""

    numbers: Integers  # By particle. 0 on a rope, on a seam between sheets, and on a piece with only one side.
    flipped: NDArray[np.bool_]  # By element: it is wound against the rest of its sheet.


def sheets_of(mesh: SoftMesh) -> Sheets:
    """Return a soft's sheets. One ends at a tear, and at any edge where more than two triangles meet."""
    count, points = len(mesh.cells), len(mesh.layout)
    if mesh.is_rope or (mesh.is_woven and not mesh.has_parted):
        return Sheets(np.full(points, int(not mesh.is_rope)), np.zeros(count, bool))
    starts, ends = mesh.cells.ravel(), mesh.cells[:, [1, 2, 0]].ravel()
    edges = np.minimum(starts, ends) * points + np.maximum(starts, ends)
    order = edges.argsort(kind="stable")
    _, places, uses = np.unique(edges[order], return_index=True, return_counts=True)
    one, other = order[places[uses == 2]], order[places[uses == 2] + 1]
    # Triangle t has the sides 2t and 2t + 1. Two that run the same way along their edge join a front to a back.
    near, far = 2 * (one // 3), 2 * (other // 3) + (starts[one] == starts[other])
    front, back = connected_components(2 * count, np.append(near, near + 1), np.append(far, far ^ 1)).reshape(-1, 2).T
    by_triangle = np.where(front == back, 0, np.unique(np.minimum(front, back), return_inverse=True)[1] + 1)
    by_corner, numbers = np.repeat(by_triangle, 3), np.zeros(points, np.int64)
    numbers[starts] = by_corner
    numbers[starts[numbers[starts] != by_corner]] = 0
    return Sheets(numbers, front > back)
