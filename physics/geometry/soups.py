"""Triangles that collide as they are, for ground and other things that never move."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Indices, Integers, dots, lengths, read_only, unit
from physics.geometry.triangles import area_vectors, compacted, edges_of, without_repeats

# An edge that bends less than this is part of a smooth surface, and must not trip what slides over it.
_FLAT_COSINE: Final = math.cos(math.radians(5))
# A triangle whose height is below this share of its longest side has no normal to trust.
_THINNEST: Final = 1e-7


@dataclass(frozen=True, eq=False)
class TriangleSoup:
    vertices: Floats
    triangles: Indices
    # Bit k is set where the edge from corner k to k + 1 is a boundary, has over two triangles, or is convex as seen
    # from the front. Bit k + 3 is the same, seen from the back.
    sharp: Indices


def soup_of(vertices: Floats, triangles: Integers) -> TriangleSoup:
    """From a welded mesh. Neighbours need not agree on which side is the front."""
    triangles, _ = without_repeats(triangles)
    areas = area_vectors(vertices, triangles)
    sides = vertices[triangles[:, [1, 2, 0]]] - vertices[triangles]
    sound = 2 * lengths(areas) > _THINNEST * dots(sides, sides).max(axis=1)
    triangles, normals, sides = triangles[sound], unit(areas[sound]), sides[sound]

    edges = edges_of(triangles)
    inward = unit(np.cross(normals[:, None], sides)).reshape(-1, 3)
    own, other = np.concatenate([edges.first, edges.second]), np.concatenate([edges.second, edges.first])
    onward = inward[other]
    bent = dots(inward[own], onward) > -_FLAT_COSINE
    rise = dots(normals[own // 3], onward)
    front, back = np.ones((2, 3 * len(triangles)), bool)
    front[own], back[own] = bent & (rise < 1e-9), bent & (rise > -1e-9)
    sharp = front.reshape(-1, 3) @ [1, 2, 4] + back.reshape(-1, 3) @ [8, 16, 32]

    vertices, triangles = compacted(vertices, triangles)
    return TriangleSoup(read_only(vertices, np.float64), read_only(triangles, np.int32), read_only(sharp, np.int32))
