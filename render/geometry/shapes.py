"""Each node as the parts that show it. No OpenGL."""

import functools
import math
import zlib
from collections.abc import Iterable
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.mesh_files import MeshFile, load_mesh
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rails import rail_of
from physics.geometry.rotations import quaternion_of
from physics.geometry.solids import geometry_of
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, GateField, WindField
from physics.model.nodes import Node
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Shape, Sphere
from physics.model.water import Water, tank_walls
from physics.ragdoll.figure import Figure
from render.colors import GLASS, GROUND, SLEEPER, color_of, is_metal, srgb, whole_name
from render.geometry.layout import HALF_SIZE, MATERIAL, MATERIALS, OFFSET, PATTERN, STYLE, Kind, Merged, Part
from render.drawers.paths import rail_pieces

Triple = tuple[float, float, float]
# A material's pattern is sized to its part, up to this many metres. Sixteen of them are the ground's period.
MAX_PATTERN_SIZE: Final = 0.625


class PartMaker:
    def __init__(self) -> None:
        self._files: dict[str, MeshFile] = {}

    def keep_files(self, parts: Iterable[tuple[Part, ...]]) -> None:
        """Forgets the mesh files that none of these use."""
        if self._files:
            used = {part.group.of if isinstance(part.group, Merged) else part.group for own in parts for part in own}
            self._files = {path: file for path, file in self._files.items() if not used.isdisjoint(file.pieces)}

    def parts_of(self, node: Node) -> tuple[Part, ...]:
        color = color_of(node)
        if isinstance(node, GateField):
            return (_box("gate", Box(size=node.size), color),)
        if isinstance(node, Water):
            return _water(node, color)
        if isinstance(node, WindField):
            return (_box("unseen", Box(size=node.size), color),)
        if isinstance(node, ForceField):
            return (Part("aura", _simple(Sphere(radius=node.radius), color).row),)
        if isinstance(node, Path):
            return _rail(node, color)
        if not isinstance(node, Rigid | Dummy):
            return ()
        return tuple(part for shape in shown_shapes(node) for part in self.parts_of_shape(node, shape))

    def parts_of_shape(self, node: Rigid | Dummy, shape: Shape) -> list[Part]:
        color = color_of(node)
        if isinstance(shape, Mesh):
            parts = self._mesh(shape, color, node.color is not None)
        elif isinstance(shape, Box) and isinstance(node, Dummy):
            # Drawn edges would show the seams of a wall or floor that is made of several boxes.
            parts = [_box("slab", shape, color, style=len(node.shapes) == 1)]
        else:
            parts = [_simple(shape, color)]
        return parts if node.material is None else [_made_of(part, node) for part in parts]

    def file_of(self, shape: Mesh) -> MeshFile:
        try:
            self._files[shape.file] = load_mesh(shape.file)
        except SceneError:
            # A body stays in view, and can still be edited, after its file is moved or damaged.
            if shape.file not in self._files:
                raise
        return self._files[shape.file]

    def _mesh(self, shape: Mesh, color: str, painted: bool) -> list[Part]:
        file = self.file_of(shape)
        low, high = file.bounds * shape.scales
        radius = min(_radius_of(file) * max(shape.scales), math.dist(low, high) / 2)
        return [
            Part(
                piece,
                _row(
                    shape,
                    shape.scales,
                    color,
                    middle=tuple((low + high) / 2),
                    radius=radius,
                    half=tuple((high - low) / 2),
                    style=painted or not _is_colored(piece),
                ),
            )
            for piece in file.pieces
        ]


def shown_shapes(node: Rigid | Dummy) -> tuple[Shape, ...]:
    visual = Mesh(file=node.visual) if isinstance(node.visual, str) else node.visual
    return node.shapes if visual is None else (visual,)


def prepare_to_draw(file: MeshFile) -> None:
    """Does the slow part of first showing it, on any thread."""
    _ = file.pieces, _radius_of(file)


def row_of(part: Part) -> Floats:
    """With all of its columns, to be changed; `row[1:].tobytes()` is a part's again."""
    return np.append(0.0, np.frombuffer(part.row))


def _made_of(part: Part, node: Rigid | Dummy) -> Part:
    row = row_of(part)
    least, _, most = np.sort(row[HALF_SIZE])
    size = min(math.sqrt(max(least, most / 8) * most) or math.inf, MAX_PATTERN_SIZE)
    seed = zlib.crc32(whole_name(node).encode(errors="replace") + row[OFFSET].tobytes())
    row[PATTERN], row[MATERIAL] = (seed / 2**32, size, row[HALF_SIZE].argmax()), MATERIALS.index(node.material)
    return Part(part.group, row[1:].tobytes(), part.corners)


@functools.lru_cache(maxsize=32)
def _radius_of(file: MeshFile) -> float:
    return float(np.linalg.norm(file.vertices - file.bounds.mean(axis=0), axis=1).max())


def _is_colored(piece: MeshPiece) -> bool:
    return piece.texture is not None or piece.colors is not None or piece.base_color is not None


def _row(
    shape: Shape,
    scale: Triple,
    color: str,
    *,
    half: Triple,
    middle: Triple = (0, 0, 0),
    radius: float | None = None,
    stretch: float = 0,
    style: float = 0,
) -> bytes:
    """A `style` of 1 paints over a mesh's own colours, draws a slab's edges, or leaves a round shape unstriped."""
    return np.array(
        (
            *shape.position,
            *quaternion_of(shape.rotation),
            *scale,
            stretch,
            *srgb(color),
            style,
            *(0, 1, 0),
            *middle,
            *half,
            math.hypot(*half) if radius is None else radius,
            0,
        ),
        float,
    ).tobytes()


def plain(part: Part) -> Part:
    row = row_of(part)
    row[STYLE] = 1
    return Part(part.group, row[1:].tobytes(), part.corners)


def skin_parts(ragdoll: Node, figure: Figure) -> tuple[Part, ...]:
    """It has no bounds of its own: its bones have."""
    color, painted = color_of(ragdoll), ragdoll.color is not None
    return tuple(
        Part(piece, _row(Box(), (1, 1, 1), color, half=(0, 0, 0), style=painted or not _is_colored(piece.mesh)))
        for piece in figure.skin
    )


def _water(water: Water, color: str) -> tuple[Part, ...]:
    width, depth, length = water.size
    parts = [_box("liquid", Box(size=water.size, position=(0, -depth / 2, 0)), color)]
    if is_metal(water):
        # It stops short of the surface, whose troughs it would darken.
        parts.append(_box("shade", Box(size=(width, 0.9 * depth, length), position=(0, -0.55 * depth, 0)), color))
    if water.tank:
        bed, *walls = tank_walls(water)
        parts += [_box("slab", bed, GROUND), *(_box("glass", wall, GLASS) for wall in walls)]
    return tuple(parts)


def _rail(path: Path, color: str) -> tuple[Part, ...]:
    pieces = rail_pieces(rail_of(path))
    low, high = pieces[0].vertices.min(axis=0), pieces[0].vertices.max(axis=0)
    middle, half = tuple((low + high) / 2), tuple((high - low) / 2)
    return tuple(
        Part(piece, _row(Box(), (1, 1, 1), paint, middle=middle, half=half, style=1))
        for piece, paint in zip(pieces, (color, SLEEPER), strict=True)
    )


def _box(kind: Kind, shape: Box, color: str, style: float = 0) -> Part:
    half = (shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2)
    return Part(kind, _row(shape, half, color, half=half, style=style))


def _simple(shape: Sphere | Box | Capsule | Cylinder | Hull | Plane, color: str) -> Part:
    match shape:
        case Box():
            return _box("box", shape, color)
        case Sphere(radius=r):
            return Part("sphere", _row(shape, (r, r, r), color, half=(r, r, r), radius=r))
        case Capsule(radius=r, height=h):
            return Part(
                "capsule", _row(shape, (r, r, r), color, half=(r, r + h / 2, r), radius=r + h / 2, stretch=h / 2)
            )
        case Cylinder(radius=r, height=h):
            return Part("cylinder", _row(shape, (r, h / 2, r), color, half=(r, h / 2, r), radius=math.hypot(r, h / 2)))
        case Plane():
            return Part("plane", _row(shape, (1, 1, 1), color, half=(0, 0, 0)))
        case Hull():
            return _hull(shape, color)


def _hull(shape: Hull, color: str) -> Part:
    surface = geometry_of(shape, False).surface
    corners = surface.vertices[surface.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    low, high = surface.vertices.min(axis=0), surface.vertices.max(axis=0)
    row = _row(shape, (1, 1, 1), color, middle=tuple((low + high) / 2), half=tuple((high - low) / 2))
    return Part(Merged("hull"), row, np.hstack([corners.reshape(-1, 3), np.repeat(normals, 3, axis=0)]))
