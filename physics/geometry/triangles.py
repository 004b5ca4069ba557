"""How the triangles of a mesh join up. Side 3t + k of a mesh runs from corner k to corner k + 1 of triangle t."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Flags, Floats, Integers, extent_of

# Points in one cell of a grid this fine are one point. Three coordinates then fit in an int64.
_WELD_CELLS: Final = 2_000_000
# Keeps cell walls off round numbers, where a seam's rounding errors would fall on both sides.
_WELD_OFFSET: Final = 0.381966


@dataclass(frozen=True, eq=False)
class Edges:
    """The half-edges of a mesh, called sides here, and which of them share an edge."""

    starts: Integers  # The vertex that each side leaves.
    ends: Integers
    ids: Integers  # Equal for sides that join the same two vertices.
    uses: Integers  # How many sides share each side's edge.
    first: Integers  # With `second`, the two sides of each edge that has exactly two.
    second: Integers


def edges_of(triangles: Integers) -> Edges:
    """Find which sides of some triangles share an edge."""
    starts, ends = triangles.ravel().astype(np.int64), triangles[:, [1, 2, 0]].ravel().astype(np.int64)
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    is_new = np.diff(keys[order], prepend=-1) != 0
    ids = np.empty(len(keys), np.int64)
    ids[order] = np.cumsum(is_new) - 1
    counts = np.bincount(ids)
    pairs = np.flatnonzero(is_new)[counts == 2]
    return Edges(starts, ends, ids, counts[ids], order[pairs], order[pairs + 1])


def area_vectors(vertices: Floats, triangles: Integers) -> Floats:
    """Return each triangle's normal, as long as its area."""
    a, b, c = (vertices[triangles[:, corner]] for corner in range(3))
    return np.asarray(np.cross(b - a, c - a) / 2, float)


def distinct_vertices(vertices: Floats) -> tuple[Integers, Integers]:
    """Return the index of one vertex for each distinct place, and the place of each vertex."""
    scale = _WELD_CELLS / (extent_of(vertices) or 1.0)
    cells = ((vertices - vertices.min(axis=0)) * scale + _WELD_OFFSET).astype(np.int64)
    _, chosen, places = np.unique(cells[:, 0] << 42 | cells[:, 1] << 21 | cells[:, 2], True, True)
    return chosen, places


def weld_vertices(vertices: Floats, triangles: Integers) -> tuple[Floats, Integers]:
    """Merge the vertices that are in one place, and drop the triangles that this collapses."""
    chosen, places = distinct_vertices(vertices)
    return vertices[chosen], without_collapsed(places[triangles])


def without_collapsed(triangles: Integers) -> Integers:
    """Drop the triangles that name one vertex twice."""
    return np.asarray(triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)])


def drop_unused_vertices(vertices: Floats, triangles: Integers) -> tuple[Floats, Integers]:
    """Drop the vertices that no triangle uses, and renumber the rest."""
    used = np.bincount(triangles.ravel(), minlength=len(vertices)) > 0
    return vertices[used], (np.cumsum(used) - 1)[triangles]


def without_repeats(triangles: Integers) -> tuple[Integers, Flags]:
    """Return one triangle for each set of three corners, and whether the mesh had it facing both ways."""
    corners = np.sort(triangles, axis=1).astype(np.int64)
    order = np.lexsort((corners[:, 2], corners[:, 0] << 32 | corners[:, 1]))
    starts = np.flatnonzero(np.diff(corners[order], axis=0, prepend=-1).any(axis=1))
    ascends = ((triangles < triangles[:, [1, 2, 0]]).sum(axis=1) == 2)[order]
    two_faced = np.logical_or.reduceat(ascends, starts) != np.logical_and.reduceat(ascends, starts)
    return triangles[order[starts]], two_faced


def winding_numbers(points: Floats, corners: Floats) -> Integers:
    """Count how often closed triangles (m, 3, 3) wrap each point: 1 inside an outward surface, 0 outside."""
    # A ray along +Z, from just beside the point so that it misses the edges of meshes drawn on a grid.
    points = points + extent_of(corners.reshape(-1, 3)) * np.array([1.1e-9, 1.7e-9, 0])
    lows, highs = corners.min(axis=1).T, corners.max(axis=1).T
    numbers = np.zeros(len(points), np.int64)
    for index, (x, y, z) in enumerate(points):
        near = corners[(lows[0] <= x) & (highs[0] >= x) & (lows[1] <= y) & (highs[1] >= y)] - (x, y, z)
        following, last = near[:, [1, 2, 0]], near[:, [2, 0, 1]]
        weights = following[..., 0] * last[..., 1] - following[..., 1] * last[..., 0]
        facing = (weights > 0).all(axis=1).astype(int) - (weights < 0).all(axis=1)
        numbers[index] = facing[facing * (weights * near[..., 2]).sum(axis=1) > 0].sum()
    return numbers
