"""Rough convex solids for a node, from which a see-through picture of it is drawn."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from app.window.common.geometry import WORLD, Isometry
from app.window.types.table import editor_type_of
from physics.geometry.arrays import Floats
from physics.geometry.mesh_files import load_mesh
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Sphere, Wedge

_CORNERS: Final = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_RING: Final = np.array([(np.cos(angle), 0, np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)])
_BALL: Final = np.vstack([_RING * np.cos(up) + (0, np.sin(up), 0) for up in np.linspace(-np.pi / 2, np.pi / 2, 9)])
MOST_POINTS: Final = 200


@dataclass(frozen=True, eq=False)
class ConvexPiece:
    """The convex hull that stands in for one shape, in that shape's frame."""

    points: Floats
    triangles: Any
    normals: Floats


def convex_pieces_of(node: Any, pose: Isometry = WORLD) -> list[tuple[ConvexPiece, Isometry]]:
    """Return the pieces of a node's silhouette, each with its frame in the world for the node at `pose`."""
    found = [(_piece_of(_form_of(shape)), pose.after(place)) for shape, place in editor_type_of(node).silhouette(node)]
    return [(piece, place) for piece, place in found if piece]


def _form_of(shape: Any) -> tuple[Any, ...]:
    keys = ("size", "radius", "height", "points", "file", "factors")
    return type(shape), *(getattr(shape, key) for key in keys if hasattr(shape, key))


@functools.lru_cache(maxsize=256)
def _piece_of(form: tuple[Any, ...]) -> ConvexPiece | None:
    kind, *sizes = form
    if kind is Box:
        points = _CORNERS * sizes[0]
    elif kind is Sphere:
        points = _BALL * sizes[0]
    elif kind in (Capsule, Cylinder):
        end = (_BALL[::2] if kind is Capsule else _RING) * sizes[0]
        points = np.vstack([end + np.array([0, side * sizes[1], 0]) for side in (-0.5, 0.5)])
    elif kind in (Hull, Wedge):
        points = np.array(sizes[-1])
    elif kind is Mesh:
        points = load_mesh(sizes[0]).bounds.mean(axis=0) + _CORNERS * np.ptp(load_mesh(sizes[0]).bounds, axis=0)
        points = points * sizes[1]
    else:
        return None
    points = points[:: len(points) // MOST_POINTS + 1]
    from scipy.spatial import ConvexHull, QhullError  # Here, as it would hold up the window's start.

    try:
        hull = ConvexHull(points)
    except QhullError:
        return None
    return ConvexPiece(points, hull.simplices, hull.equations[:, :3])
