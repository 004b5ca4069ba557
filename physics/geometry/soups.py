"""Triangles that collide as they are, for ground and other things that never move."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Indices, Integers, dots, lengths, read_only
from physics.geometry.triangles import area_vectors, compacted, without_repeats

# A triangle whose height is below this share of its longest side has no normal to trust.
_THINNEST: Final = 1e-7


@dataclass(frozen=True, eq=False)
class TriangleSoup:
    """Welded, with no triangle twice and none without area. Neighbours need not agree on which side is the front."""

    vertices: Floats
    triangles: Indices


def soup_of(vertices: Floats, triangles: Integers) -> TriangleSoup:
    """From a welded mesh."""
    triangles, _ = without_repeats(triangles)
    sides = vertices[triangles[:, [1, 2, 0]]] - vertices[triangles]
    sound = 2 * lengths(area_vectors(vertices, triangles)) > _THINNEST * dots(sides, sides).max(axis=1)
    vertices, triangles = compacted(vertices, triangles[sound])
    return TriangleSoup(read_only(vertices, np.float64), read_only(triangles, np.int32))
