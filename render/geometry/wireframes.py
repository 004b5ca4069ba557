"""The edges of what really collides, as pairs of points in a node's own frame."""

import itertools
import weakref
from collections.abc import Iterable
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import quaternion_of, rotate
from physics.geometry.solids import SolidGeometry, geometry_of
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Shape, Sphere, Wedge

CORNERS: Final = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
NO_EDGES: Final = np.empty((0, 2, 3))
_ANGLES: Final = (np.arange(32)[:, None] + (0, 1)) * np.pi / 16
RING: Final = np.stack([np.cos(_ANGLES), np.zeros_like(_ANGLES), np.sin(_ANGLES)], axis=-1)  # About Y.
MERIDIANS: Final = np.concatenate([RING[..., [0, 2, 1]], RING[..., [1, 2, 0]]])
BALL: Final = np.concatenate([RING, MERIDIANS])
UP: Final = np.array([0.0, 1.0, 0.0])
UPRIGHTS: Final = RING[::8, :1] + np.array([-UP, UP])
BOX: Final = CORNERS[[(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]]
# A plane has no edges: a square of its metre grid, and its normal.
PLANE: Final = np.concatenate([BOX[(BOX[..., 1] > 0).all(axis=1)] - UP, [[0 * UP, UP / 2]]])

_edges: weakref.WeakKeyDictionary[SolidGeometry, Floats] = weakref.WeakKeyDictionary()


def shapes_wireframe(shapes: Iterable[Shape], dummy: bool = False) -> Floats:
    """Return the edges of some shapes' colliders. A `dummy`'s mesh may collide as triangles, not as convex parts."""
    edges = [NO_EDGES]
    for shape in shapes:
        own = _shape_edges(shape, dummy)
        edges.append((rotate(quaternion_of(shape.rotation), own) if any(shape.rotation) else own) + shape.position)
    return np.concatenate(edges)


def _shape_edges(shape: Shape, dummy: bool) -> Floats:
    match shape:
        case Box():
            return np.asarray(BOX * shape.size / 2)
        case Sphere():
            return np.asarray(BALL * shape.radius)
        case Cylinder() | Capsule():
            edges = np.concatenate([RING + UP, RING - UP, UPRIGHTS]) * (shape.radius, shape.height / 2, shape.radius)
            if isinstance(shape, Cylinder):
                return np.asarray(edges)
            halves = np.sign(MERIDIANS[..., 1:2].mean(axis=1, keepdims=True))
            return np.concatenate([edges, MERIDIANS * shape.radius + halves * UP * shape.height / 2])
        case Plane():
            return np.asarray(PLANE)
        case Hull() | Wedge() | Mesh():
            try:
                geometry = geometry_of(shape, dummy)
            except SceneError:  # Its file has gone since the body was added; the body lives on.
                return NO_EDGES
            if geometry not in _edges:
                _edges[geometry] = _geometry_edges(geometry)
            return np.asarray(_edges[geometry] * (shape.scales if isinstance(shape, Mesh) else 1))


def _geometry_edges(geometry: SolidGeometry) -> Floats:
    if (soup := geometry.triangle_mesh) is not None:
        return _unique_edges(soup.vertices, soup.triangles.ravel(), np.roll(soup.triangles, -1, axis=1).ravel())
    edges = []
    for part in geometry.parts:
        following = np.arange(1, len(part.face_vertices) + 1)
        following[part.face_starts[1:] - 1] = part.face_starts[:-1]
        edges.append(_unique_edges(part.vertices, part.face_vertices, part.face_vertices[following]))
    return np.concatenate(edges)


def _unique_edges(vertices: Floats, starts: np.ndarray, ends: np.ndarray) -> Floats:
    """Return the edges between these pairs of vertices, each only once."""
    keys = np.unique(np.minimum(starts, ends).astype(np.int64) * len(vertices) + np.maximum(starts, ends))
    return np.asarray(vertices[np.column_stack(np.divmod(keys, len(vertices)))])
