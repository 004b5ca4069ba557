"""Rough convex solids for a node, from which a see-through picture of it is drawn."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from app.window.document.joint_graph import WORLD, Transform
from physics.geometry.arrays import Floats
from physics.geometry.mesh_files import load_mesh
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Solid
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Sphere
from physics.model.water import Water
from physics.ragdoll.figure_builder import figure_of

_CORNERS: Final = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_RING: Final = np.array([(np.cos(angle), 0, np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)])
_BALL: Final = np.vstack([_RING * np.cos(up) + (0, np.sin(up), 0) for up in np.linspace(-np.pi / 2, np.pi / 2, 9)])
MOST_POINTS: Final = 200


@dataclass(frozen=True, eq=False)
class ConvexPiece:
    points: Floats
    triangles: Any
    normals: Floats


def pose_given(spec: Any) -> Transform:
    return Transform(np.array(spec.position, float), matrix_of(quaternion_of(spec.rotation)))


def convex_pieces_of(node: Any, pose: Transform = WORLD) -> list[tuple[ConvexPiece, Transform]]:
    """Each with its place, for the node at `pose`."""
    if isinstance(node, Ragdoll):
        bodies = [bone.body for bone in figure_of(node).bones]
        return [lump for body in bodies for lump in convex_pieces_of(body, pose.after(pose_given(body)))]
    if isinstance(node, Solid):
        found = [(_piece_of(_form_of(shape)), pose.after(pose_given(shape))) for shape in node.shapes]
    elif size := getattr(node, "size", None):
        drop = Transform(np.array([0, -size[1] / 2 * isinstance(node, Water), 0]), np.eye(3))
        found = [(_piece_of((Box, size if len(size) == 3 else (size[0], 0.01, size[1]))), pose.after(drop))]
    else:
        found = [] if hasattr(node, "points") else [(_piece_of((Sphere, getattr(node, "radius", 0.1))), pose)]
    return [(lump, place) for lump, place in found if lump]


def _form_of(shape: Any) -> tuple[Any, ...]:
    keys = ("size", "radius", "height", "points", "file", "scales")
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
    elif kind is Hull:
        points = np.array(sizes[0])
    elif kind is Mesh:
        points = load_mesh(sizes[0]).bounds.mean(axis=0) + _CORNERS * np.ptp(load_mesh(sizes[0]).bounds, axis=0)
        points = points * sizes[1]
    else:
        return None
    points = points[:: len(points) // MOST_POINTS + 1]
    try:
        hull = ConvexHull(points)
    except QhullError:
        return None
    return ConvexPiece(points, hull.simplices, hull.equations[:, :3])
