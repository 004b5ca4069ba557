"""Triangles that show a shape, for programs that draw only meshes."""

import functools
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import trimesh
from msgspec.structs import replace

from physics.fracture.skins import cut_skins
from physics.geometry.arrays import Floats
from physics.geometry.mesh_files import mesh_of
from physics.geometry.mesh_pieces import MeshMaterial, MeshPiece, piece_of
from physics.geometry.rotations import quaternion_of, rotate
from physics.geometry.solids import geometry_of
from physics.model.fracture import Fracture
from physics.model.keys import ZERO
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Plane, Polyhedron, Shape, Sphere

_SIDES: Final = 32
_PLANE_WIDTH: Final = 100.0


def pieces_of(shape: Shape) -> tuple[MeshPiece, ...]:
    """Return the meshes that show a shape, in its own frame, and before a mesh's scale."""
    if isinstance(shape, Mesh):
        return mesh_of(shape).pieces
    return (_model(replace(shape, position=ZERO, rotation=ZERO, extras=None)),)


@functools.lru_cache(1024)
def _model(shape: Shape) -> MeshPiece:
    match shape:
        case Sphere():
            return revolve_profile(rounded_profile(shape.radius, shape.radius, 0))
        case Capsule():
            return revolve_profile(rounded_profile(shape.radius, shape.radius, shape.height))
        case Cylinder():
            return revolve_profile(flat_profile(shape.radius, shape.radius, shape.height))
        case Box():
            return _piece(trimesh.creation.box(shape.size))
        case Plane():
            corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * _PLANE_WIDTH / 2
            return piece_of(corners, np.array([(0, 1, 2), (0, 2, 3)]), MeshMaterial())
    assert isinstance(shape, Polyhedron)
    return _piece(geometry_of(shape, False).surface)


def _piece(mesh: Any) -> MeshPiece:
    triangles = mesh.faces if isinstance(mesh, trimesh.Trimesh) else mesh.triangles
    return piece_of(np.asarray(mesh.vertices, float), np.asarray(triangles, np.int64), MeshMaterial())


def rounded_profile(bottom: float, top: float, height: float, steps: int = _SIDES // 4) -> Floats:
    """Return radius and height along a capsule's side, upward. `bottom` and `top` are the radii of its ends."""
    angles = np.linspace(0, np.pi / 2, steps + 1)
    quarter = np.column_stack([np.cos(angles), np.sin(angles)])
    lower = bottom * quarter[::-1] * (1, -1) - (0, height / 2)
    return np.concatenate([lower, (top * quarter + (0, height / 2))[height == 0 :]])


def flat_profile(bottom: float, top: float, height: float) -> Floats:
    """Return radius and height along a cylinder's or a cone's outline, upward."""
    return np.array([(0, -height / 2), (bottom, -height / 2), (top, height / 2), (0, height / 2)])


def ring_points(profile: Floats, sides: int) -> Floats:
    """Turn a profile about Y, and return its points by ring and by side."""
    angles, (radii, heights) = np.arange(sides) * 2 * np.pi / sides, profile.T[..., None]
    return np.stack(np.broadcast_arrays(radii * np.cos(angles), heights, -radii * np.sin(angles)), axis=-1)


def band_triangles(rings: Sequence[int], sides: int) -> Any:
    """Return the triangles that join each of these rings to the next."""
    here = np.array(rings, int)[:, None] * sides + np.arange(sides)
    beside = np.roll(here, -1, axis=1)
    return np.stack([here, beside, beside + sides, here, beside + sides, here + sides], axis=-1).reshape(-1, 3)


def revolve_profile(profile: Floats) -> MeshPiece:
    """Return the surface of revolution of a profile about Y."""
    points = ring_points(profile, _SIDES).reshape(-1, 3)
    mesh = trimesh.Trimesh(points.round(12), band_triangles(range(len(profile) - 1), _SIDES))
    mesh.update_faces((mesh.faces != mesh.faces[:, [1, 2, 0]]).all(axis=1))
    return _piece(mesh)


def fragments(pieces: Sequence[Fracture]) -> list[tuple[Floats, Floats]]:
    """Cut the surface of one body into its pieces.

    Return, in each one's frame, the triangles (n, 3, 3) of its old faces and of its fresh ones.
    """
    solids = [_corners(shape) for shape in pieces[0].shapes]
    (outer,), fresh = cut_skins(pieces, [np.concatenate(solids)], solids)
    old, new = (np.split(scraps.corners, scraps.ends[:-1]) for scraps in (outer, fresh))
    origins = [piece.piece.origin if piece.piece else ZERO for piece in pieces]
    return [(a - origin, b - origin) for a, b, origin in zip(old, new, origins, strict=True)]


def _corners(shape: Shape) -> Floats:
    if isinstance(shape, Mesh):
        surface = mesh_of(shape).repair.surface
        corners = surface.vertices[surface.triangles] * shape.scales
    else:
        (piece,) = pieces_of(shape)
        corners = piece.vertices[piece.triangles].astype(float)
    return np.asarray(shape.position + rotate(quaternion_of(shape.rotation), corners))


def piece_from_corners(corners: Floats) -> MeshPiece:
    """Make a mesh to draw of separate triangles (n, 3, 3)."""
    return piece_of(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), MeshMaterial())
