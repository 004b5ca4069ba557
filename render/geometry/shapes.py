"""Shapes as parts: what a drawer builds its nodes from."""

import functools
import math
import zlib
from collections.abc import Iterable
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.mesh_files import MeshFile, mesh_of
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import quaternion_of
from physics.geometry.solids import geometry_of
from physics.model.bodies import Material
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Polyhedron, Shape, Sphere, Wedge
from render.colors import srgb
from render.geometry.layout import HALF_SIZE, MATERIAL, MATERIALS, OFFSET, PATTERN, STYLE, Group, Kind, Merged, Part

Triple = tuple[float, float, float]
# A material's pattern is sized to its part, up to this many metres. Sixteen of them are the ground's period.
MAX_PATTERN_SIZE: Final = 0.625


class MeshFiles:
    """The mesh files in use. They are kept so that a body can still be drawn after its file is moved or damaged."""

    def __init__(self) -> None:
        self._files: dict[tuple[str, Triple], MeshFile] = {}

    def load(self, shape: Mesh) -> MeshFile:
        """Return a shape's file, mirrored as it says: as it is now, or else as it was when it could last be read."""
        key = shape.file, shape.signs
        try:
            self._files[key] = mesh_of(shape)
        except SceneError:
            if key not in self._files:
                raise
        return self._files[key]

    def keep_only(self, groups: Iterable[Group]) -> None:
        """Forget the files that none of these groups of parts use."""
        if self._files:
            used = {group.of if isinstance(group, Merged) else group for group in groups}
            self._files = {key: file for key, file in self._files.items() if not used.isdisjoint(file.pieces)}


def pack_row(
    shape: Shape,
    scale: Triple,
    color: str,
    *,
    half: Triple,
    center: Triple = (0, 0, 0),
    radius: float | None = None,
    stretch: float = 0,
    style: float = 0,
) -> bytes:
    """Return the row of a part that is placed as a shape is, with no material."""
    return np.array(
        (
            *shape.position,
            *quaternion_of(shape.rotation),
            *scale,
            stretch,
            *srgb(color),
            style,
            *(0, 1, 0),
            *center,
            *half,
            math.hypot(*half) if radius is None else radius,
            0,
        ),
        float,
    ).tobytes()


def box_part(kind: Kind, shape: Box, color: str, style: float = 0) -> Part:
    """Return the part of a box, drawn as one of the kinds that are boxes."""
    half = (shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2)
    return Part(kind, pack_row(shape, half, color, half=half, style=style))


def shape_part(shape: Sphere | Box | Capsule | Cylinder | Polyhedron | Plane, color: str) -> Part:
    """Return the part that shows any shape but a mesh, in a colour "#rrggbb"."""
    match shape:
        case Box():
            return box_part("box", shape, color)
        case Sphere(radius=r):
            return Part("sphere", pack_row(shape, (r, r, r), color, half=(r, r, r), radius=r))
        case Capsule(radius=r, height=h):
            return Part(
                "capsule", pack_row(shape, (r, r, r), color, half=(r, r + h / 2, r), radius=r + h / 2, stretch=h / 2)
            )
        case Cylinder(radius=r, height=h):
            return Part(
                "cylinder", pack_row(shape, (r, h / 2, r), color, half=(r, h / 2, r), radius=math.hypot(r, h / 2))
            )
        case Plane():
            return Part("plane", pack_row(shape, (1, 1, 1), color, half=(0, 0, 0)))
        case Hull() | Wedge():
            return _hull_part(shape, color)


def plain_part(shape: Sphere | Cylinder, color: str) -> Part:
    """Return the part of a round shape, without its stripe."""
    row = (part := shape_part(shape, color)).copy_row()
    row[STYLE] = 1
    return Part(part.group, row[1:].tobytes())


def _hull_part(shape: Polyhedron, color: str) -> Part:
    surface = geometry_of(shape, False).surface
    corners = surface.vertices[surface.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    row = pack_row(shape, (1, 1, 1), color, center=tuple((low + high) / 2), half=tuple((high - low) / 2))
    return Part(Merged("hull"), row, np.hstack([corners.reshape(-1, 3), np.repeat(normals, 3, axis=0)]))


def mesh_parts(shape: Mesh, file: MeshFile, color: str, painted: bool) -> list[Part]:
    """Return a part for each piece of a mesh. Unless it is `painted`, a piece keeps any colours of its own."""
    low, high = file.bounds * shape.scales
    center, half = tuple((low + high) / 2), tuple((high - low) / 2)
    radius = min(_bounding_radius(file) * max(shape.scales), math.dist(low, high) / 2)
    styles = [painted or not has_colors(piece) for piece in file.pieces]
    return [
        Part(piece, pack_row(shape, shape.scales, color, center=center, radius=radius, half=half, style=style))
        for piece, style in zip(file.pieces, styles, strict=True)
    ]


def with_material(part: Part, material: Material, name: str) -> Part:
    """Return the part in a material. The pattern is sized to the part, and seeded by its offset and a body's name."""
    row = part.copy_row()
    least, _, most = np.sort(row[HALF_SIZE])
    size = min(math.sqrt(max(least, most / 8) * most) or math.inf, MAX_PATTERN_SIZE)
    seed = zlib.crc32(name.encode(errors="replace") + row[OFFSET].tobytes())
    row[PATTERN], row[MATERIAL] = (seed / 2**32, size, row[HALF_SIZE].argmax()), MATERIALS.index(material)
    return Part(part.group, row[1:].tobytes(), part.data)


def prepare_to_draw(file: MeshFile) -> None:
    """Do the slow work of first drawing a mesh file, on any thread. The renderer then finds it in the caches."""
    _ = file.pieces, _bounding_radius(file)


@functools.lru_cache(maxsize=32)
def _bounding_radius(file: MeshFile) -> float:
    return float(np.linalg.norm(file.vertices - file.bounds.mean(axis=0), axis=1).max())


def has_colors(piece: MeshPiece) -> bool:
    """Return whether a piece of a mesh has a texture, vertex colours or a base colour."""
    return piece.texture is not None or piece.colors is not None or piece.base_color is not None
