"""All that the engine needs of a hull or mesh shape, mirrored but not yet scaled."""

import functools
import hashlib
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import extent_of
from physics.geometry.convex_parts import convex_parts
from physics.geometry.mesh_files import MeshFile, load_mesh, mirrored
from physics.geometry.moments import Moments, moments_of
from physics.geometry.polytopes import Polytope, hull_of, is_flat, polytope_of
from physics.geometry.surfaces import Surface, surface_of
from physics.geometry.triangle_mesh import TriangleMesh, triangle_mesh_of
from physics.model.keys import Vector
from physics.model.shapes import Mesh, Polyhedron

_KEPT_HULLS: Final = 4096
_KEPT_MESHES: Final = 256
_SMALLEST_HULL: Final = 1e-5


@dataclass(frozen=True, eq=False)
class SolidGeometry:
    """The colliders, closed surface and moments of a hull or a mesh."""

    key: str  # Equal for equal content and kind of collision.
    parts: tuple[Polytope, ...]
    triangle_mesh: TriangleMesh | None  # In place of parts.
    surface: Surface
    moments: Moments  # Of what `surface` holds, whatever collides.


def geometry_of(shape: Polyhedron | Mesh, dummy: bool) -> SolidGeometry:
    """Return a shape's geometry.

    It is cached, and safe to call from any thread. The first call for a concave mesh takes seconds.
    """
    if isinstance(shape, Polyhedron):
        return _hull_geometry(shape.points)
    collision = "triangles" if dummy and shape.collision == "auto" else shape.collision
    return _mesh_geometry(load_mesh(shape.file), collision, shape.signs)


@functools.lru_cache(_KEPT_HULLS)
def _hull_geometry(corners: tuple[Vector, ...]) -> SolidGeometry:
    points = np.array(corners, float)
    if not np.isfinite(points).all():
        raise SceneError("points: each number of a hull must be finite")
    if len(points) < 4 or is_flat(points):
        raise SceneError("points: these lie in one plane, so their hull has no volume; for a sheet, use a thin box")
    if extent_of(points) < _SMALLEST_HULL:
        raise SceneError(f"points: a hull must be at least {_SMALLEST_HULL:g} m across")
    surface = surface_of(*hull_of(points))
    return SolidGeometry(
        f"{hashlib.sha256(points.tobytes()).hexdigest()[:32]} points",
        (polytope_of(points),),
        None,
        surface,
        moments_of(surface.vertices, surface.triangles),
    )


@functools.lru_cache(_KEPT_MESHES)
def _mesh_geometry(file: MeshFile, collision: str, signs: Vector) -> SolidGeometry:
    mesh = mirrored(file, signs)
    surface, triangle_mesh = mesh.repair.surface, None
    parts: tuple[Polytope, ...] = ()
    if collision == "triangles":
        triangle_mesh = triangle_mesh_of(mesh.vertices, mesh.triangles)
    elif mesh is not file:  # A left and a right collide alike, and are split only once.
        parts = tuple(polytope_of(part.vertices * signs) for part in _mesh_geometry(file, collision, (1, 1, 1)).parts)
    elif collision == "hull":
        parts = (polytope_of(surface.vertices),)
    else:
        try:
            parts = convex_parts(surface, keep_dents=collision == "parts")
        except ChildProcessError as error:
            raise SceneError(
                f'{mesh.path}: it could not be split into convex parts ({error}); try "collision": "hull"'
            ) from None
    return SolidGeometry(
        f"{mesh.digest} {collision}", parts, triangle_mesh, surface, moments_of(surface.vertices, surface.triangles)
    )
