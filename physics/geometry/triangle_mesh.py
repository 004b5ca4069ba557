"""Triangles that collide as they are, for ground and other things that never move."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Indices, Integers, dots, lengths, read_only
from physics.geometry.triangles import area_vectors, drop_unused_vertices, edges_of, without_repeats

# A triangle whose height is below this share of its longest side has no normal to trust.
_THINNEST: Final = 1e-7
_FLAT: Final = 2e-3  # Radians. Files round their numbers, so no slope is quite flat.


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    """A welded mesh to collide with, with no triangle twice and none without area.

    Neighbours need not agree on which side is the front.
    """

    vertices: Floats
    triangles: Indices
    # Bit k is set if, seen from the front, the surface goes on flat or rises beyond the edge from corner k to the next,
    # so that nothing can hit that edge. Bit k + 3 is the same from the back.
    inner_edges: Indices


def triangle_mesh_of(vertices: Floats, triangles: Integers) -> TriangleMesh:
    """Make a collision mesh of a welded one: drop repeats and slivers, and flag its internal edges."""
    triangles, _ = without_repeats(triangles)
    sides = vertices[triangles[:, [1, 2, 0]]] - vertices[triangles]
    sound = 2 * lengths(area_vectors(vertices, triangles)) > _THINNEST * dots(sides, sides).max(axis=1)
    vertices, triangles = drop_unused_vertices(vertices, triangles[sound])
    inner = _inner_edges(vertices, triangles)
    return TriangleMesh(read_only(vertices, np.float64), read_only(triangles, np.int32), read_only(inner, np.int32))


def _inner_edges(vertices: Floats, triangles: Integers) -> Integers:
    """Return each triangle's bits for `TriangleMesh.inner_edges`, which prevent ghost collisions."""
    edges, far = edges_of(triangles), triangles[:, [2, 0, 1]].ravel()
    shared, beyond = edges.uses == 2, far.copy()  # The neighbour's corner that is not on the edge.
    beyond[edges.first], beyond[edges.second] = far[edges.second], far[edges.first]
    along, wing = vertices[edges.ends] - vertices[edges.starts], vertices[beyond] - vertices[edges.starts]
    normals = area_vectors(vertices, triangles).repeat(3, axis=0)
    sine = dots(wing, normals) * lengths(along) / (lengths(normals) * lengths(np.cross(along, wing)))
    # A neighbour that is folded right back lies in the plane too, but the edge is then a knife's.
    flat = (abs(sine) < _FLAT) & (dots(np.cross(wing, along), normals) > 0)
    sides = [(shared & (flat | (sign * sine >= _FLAT))).reshape(-1, 3) for sign in (1, -1)]
    return np.asarray(np.hstack(sides) @ (1 << np.arange(6)))
