"""Makes a scene's shapes of a glTF's colliders and meshes."""

import re
import tempfile
from pathlib import Path
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.gltf.builder import Builder
from physics.geometry.mesh_formats import FormatError, Json
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.polytopes import MOST_VERTICES, hull_of, is_flat
from physics.geometry.rotations import rotate
from scenes.assets import unpacking_folder
from scenes.gltf.extensions import SHAPES
from scenes.gltf.notices import ConversionNotices
from scenes.gltf.physics_file import NodeTransform, PhysicsFile, tidy
from scenes.gltf.tessellation import flat_profile, ring_points, rounded_profile

_EVEN: Final = 1e-4  # Scales that differ by less than this share are one scale.
_PLATE: Final = 0.02  # A finite plane becomes a box, this share of its narrower side thick.
_HULL_SIDES: Final = 16


class ShapeReader:
    """Reads the geometry of colliders. Triangles that need a file are written to the unpacking folder."""

    def __init__(self, source: PhysicsFile, notices: ConversionNotices) -> None:
        self._source, self._notices = source, notices
        self._folder: Path | None = None
        self._files: dict[object, str | None] = {}
        self._pieces: dict[object, list[MeshPiece]] = {}

    def shape(self, geometry: Json, matrix: Floats, body: str, keeps_look: bool = False) -> Json | None:
        """Return the keys of a shape that `matrix` places in its body, or None if it has no size.

        If it `keeps_look`, a convex mesh stays a mesh.
        """
        pose = NodeTransform.of(matrix)
        if not pose.scale.all():
            return None
        if "shape" in geometry:
            return self._implicit(self._source.listed(SHAPES, "shapes", geometry["shape"]), pose, body)
        meshes, convex = self.meshes_of(geometry), geometry.get("convexHull", False)
        # What a shape's own keys cannot say, a mirror or a shear, goes into its triangles.
        scale = abs(pose.scale)
        rest = (np.linalg.inv(pose.unscaled * (*scale, 1)) @ matrix).round(9) + 0.0
        meshes = [(mesh, rest @ own) for mesh, own in meshes]
        if convex and not keeps_look and (points := self._few_corners(meshes)) is not None:
            return {"type": "hull", "points": [tidy(point) for point in points * scale], **pose.keys}
        if (file := self.file_of(meshes, body)) is None:
            return None
        factors = tidy(scale)[0] if _is_even(scale) else tidy(scale)
        return {"type": "mesh", "file": file, "scale": factors, "collision": "hull" if convex else "auto", **pose.keys}

    def meshes_of(self, geometry: Json) -> list[tuple[int, Floats]]:
        """Return the meshes of a collider's geometry, each as its index and its instances' transforms."""
        if "mesh" in geometry:
            return [(geometry["mesh"], np.eye(4)[None])]
        # Drafts before 2026 name a node.
        if "node" not in geometry:
            raise FormatError("one of its colliders has neither a shape nor a mesh")
        return self._source.meshes_under(geometry["node"])

    def file_of(self, meshes: list[tuple[int, Floats]], body: str) -> str | None:
        """Return the path of a mesh file that holds just these, or None if they have no triangles."""
        if (identity := _identity(meshes)) not in self._files:
            self._files[identity] = self._written(pieces, body) if (pieces := self._pieces_of(meshes)) else None
        return self._files[identity]

    def points_of(self, meshes: list[tuple[int, Floats]]) -> Floats:
        """Return all the vertices of some placed meshes."""
        return np.concatenate([np.zeros((0, 3)), *(piece.vertices for piece in self._pieces_of(meshes))])

    def _pieces_of(self, meshes: list[tuple[int, Floats]]) -> list[MeshPiece]:
        if (identity := _identity(meshes)) not in self._pieces:
            self._pieces[identity] = self._source.pieces(meshes)
        return self._pieces[identity]

    def _few_corners(self, meshes: list[tuple[int, Floats]]) -> Floats | None:
        """Return the corners of some meshes' convex hull, if a hull shape can have that many."""
        points = np.unique(self.points_of(meshes), axis=0)
        if len(points) < 4 or is_flat(points) or len(corners := hull_of(points)[0]) > MOST_VERTICES:
            return None
        return corners

    def _written(self, pieces: list[MeshPiece], body: str) -> str:
        builder = Builder()
        builder.node({"mesh": builder.mesh(pieces)})
        self._folder = self._folder or Path(tempfile.mkdtemp(dir=unpacking_folder()))
        # A node's name may hold anything, and a file's may not.
        stem = re.sub(r"[^\w-]+", "_", body)[:40]
        name = f"{len(self._files) + 1}_{stem}.glb"
        (self._folder / name).write_bytes(builder.packed(binary=True))
        return str(self._folder / name)

    def _implicit(self, item: Json, pose: NodeTransform, body: str) -> Json | None:
        kind, scale = item["type"], abs(pose.scale)
        keys = item.get(kind, {})
        if kind == "box":
            return {"type": kind, "size": tidy(scale * keys.get("size", 1)), **pose.keys}
        if kind == "plane":
            return self._plane(keys, pose, body)
        if kind not in ("sphere", "capsule", "cylinder"):
            self._notices.add(body, f'a shape of the unknown type "{kind}" is left out')
            return None
        if kind == "sphere":
            height, bottom, top = 0.0, keys.get("radius", 0.5), keys.get("radius", 0.5)
        else:
            height, bottom, top = keys.get("height", 0.5), keys.get("radiusBottom", 0.25), keys.get("radiusTop", 0.25)
        if bottom == top and _is_even(scale[::2] if kind == "cylinder" else scale):
            radius, height = tidy(scale[:2] * (top, height))
            return {"type": kind, "radius": radius, **({} if kind == "sphere" else {"height": height}), **pose.keys}
        self._notices.add(body, f"a {kind} that tapers or is stretched becomes a convex hull")
        profile = flat_profile(bottom, top, height) if kind == "cylinder" else rounded_profile(bottom, top, height, 4)
        points = ring_points(profile, _HULL_SIDES * (2 if kind == "cylinder" else 1)).reshape(-1, 3) * scale
        return {"type": "hull", "points": hull_of(points, MOST_VERTICES)[0].round(9).tolist(), **pose.keys}

    def _plane(self, keys: Json, pose: NodeTransform, body: str) -> Json:
        sides = [keys.get("sizeX"), keys.get("sizeZ")]
        if None in sides:
            if any(sides) or keys.get("doubleSided"):
                self._notices.add(body, "its plane is taken as endless both ways, and solid below")
            return {"type": "plane", **pose.keys}
        self._notices.add(body, "a finite plane becomes a thin box")
        width, length = abs(pose.scale[::2]) * np.array(sides, float)
        thickness = _PLATE * min(width, length)
        lowered = NodeTransform(pose.position - rotate(pose.turn, (0, thickness / 2, 0)), pose.turn, pose.scale)
        return {"type": "box", "size": tidy(np.array([width, thickness, length])), **lowered.keys}


def _is_even(scale: Floats) -> bool:
    return bool(np.ptp(scale) <= _EVEN * scale.max())


def _identity(meshes: list[tuple[int, Floats]]) -> object:
    return tuple((mesh, (matrix.round(9) + 0.0).tobytes()) for mesh, matrix in meshes)
