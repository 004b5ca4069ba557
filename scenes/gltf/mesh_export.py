"""Gives nodes the meshes that show them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Final, cast

import numpy as np

from physics.geometry.arrays import Floats, Integers
from physics.geometry.gltf.builder import VERTICES, Builder, placement
from physics.geometry.mesh_formats import Json
from physics.geometry.mesh_pieces import Color, MeshMaterial, MeshPiece, piece_with_sources
from physics.geometry.rotations import matrix_of, quaternion_of, rotate, turn_between
from physics.liquid.surface.mesher import Mesher
from physics.liquid.view import Drops
from physics.model.bodies import Solid
from physics.model.fracture import PIECE_MARK, Fracture
from physics.model.liquid import Liquid
from physics.model.nodes import Node
from physics.model.shapes import Box, Mesh, Shape
from physics.model.soft import Cloth, Rope
from physics.model.water import Water
from physics.ragdoll.figure import Figure
from scenes.gltf.extensions import STAND_IN
from scenes.gltf.tessellation import band_triangles, fragments, piece_from_corners, pieces_of, ring_points

_ROPE_SIDES: Final = 8
_WATER_OPACITY: Final = 0.45
_LIQUID_PITCH: Final = 1.0
STAND_IN_KEYS: Final[Json] = {"extras": {STAND_IN: True}}


class MeshExporter:
    """Adds the meshes that show a scene's nodes. One that only stands in for a collider is marked so."""

    def __init__(self, builder: Builder, color_of: Callable[[Node], str]) -> None:
        self._builder, self._color_of = builder, color_of
        self._fragments: dict[str, tuple[Floats, Floats]] = {}

    def paint(self, node: Node | Solid, opacity: float = 1.0) -> Color:
        """Return a node's colour as sRGB and alpha."""
        return _color(self._color_of(cast(Node, node)), opacity)

    def shape_node(self, shape: Shape, body: Node | Solid, shown: bool, stands_in: bool = True) -> Json:
        """Return a node that is placed as a shape is, with a mesh of it if it is `shown`."""
        item = placement(shape.position, quaternion_of(shape.rotation), getattr(shape, "scales", (1, 1, 1)))
        return item | {"mesh": self.mesh(shape, body, stands_in)} if shown else item

    def mesh(self, shape: Shape, body: Node | Solid, stands_in: bool = True) -> int:
        """Add a mesh of a shape in its body's colour, and return its index."""
        return self._builder.mesh(pieces_of(shape), self.paint(body), **STAND_IN_KEYS if stands_in else {})

    def cut_fragments(self, nodes: Sequence[Node]) -> None:
        """Cut the meshes of the fracture pieces among some nodes, a body's at a time, for `fragment` to add."""
        families: dict[object, list[Fracture]] = {}
        for node in nodes:
            if isinstance(node, Fracture) and node.piece:
                families.setdefault((node.name.rpartition(PIECE_MARK)[0], repr(node.shapes)), []).append(node)
        for pieces in families.values():
            self._fragments |= zip((piece.name for piece in pieces), fragments(pieces), strict=True)

    def fragment(self, piece: Fracture) -> int:
        """Add the mesh of a piece that has been cut, with its fresh faces in the inner colour, and return its index."""
        outside = self.paint(piece)
        red, green, blue = (0.6 * part + 0.4 for part in outside[:3])
        paints = outside, _color(piece.inner_color) if piece.inner_color else (red, green, blue, 1.0)
        parts = zip(self._fragments[piece.name], paints, strict=True)
        primitives = [
            self._builder.primitive(piece_from_corners(corners), paint) for corners, paint in parts if len(corners)
        ]
        return self._builder.add("meshes", {"primitives": primitives, **STAND_IN_KEYS})

    def add_visual(self, body: Solid, parent: int) -> None:
        """Add the mesh that is drawn in place of a body's shapes, if it has one."""
        if body.visual is not None and body.visible:
            visual = Mesh(file=body.visual) if isinstance(body.visual, str) else body.visual
            self._builder.node(self.shape_node(visual, body, shown=True, stands_in=False), parent)

    def add_water(self, water: Water) -> None:
        """Add a still, translucent box."""
        turn = quaternion_of(water.rotation)
        mesh = self._builder.mesh(pieces_of(Box(size=water.size)), self.paint(water, _WATER_OPACITY), **STAND_IN_KEYS)
        middle = np.subtract(water.position, (0, water.size[1] / 2, 0))
        self._builder.node({"name": water.name, "mesh": mesh, **placement(middle, turn)})

    def add_liquid(self, liquid: Liquid, drops: Drops) -> None:
        """Add the still, translucent surface of some drops."""
        surface = Mesher().mesh(drops, _LIQUID_PITCH)
        if len(surface.triangles):
            points, normals, triangles = surface.vertices[:, :3], surface.vertices[:, 3:6], surface.triangles
            piece = MeshPiece(points, normals, triangles.astype(np.uint32), None, None, None, None)
            mesh = self._builder.mesh((piece,), self.paint(liquid, _WATER_OPACITY), **STAND_IN_KEYS)
            self._builder.node({"name": liquid.name, "mesh": mesh, "translation": surface.origin.tolist()})

    def add_skin(self, ragdoll: Node, figure: Figure, bones: Sequence[int]) -> None:
        """Add a ragdoll's skinned mesh, bound to the nodes of its bones."""
        builder, primitives = self._builder, []
        for piece in figure.skin:
            primitive = builder.primitive(piece.mesh, self.paint(ragdoll))
            binding = {
                "JOINTS_0": builder.accessor(np.where(piece.weights > 0, piece.bones, 0), "u1", VERTICES),
                "WEIGHTS_0": builder.accessor(piece.weights, target=VERTICES),
            }
            primitives.append(primitive | {"attributes": primitive["attributes"] | binding})
        rests = np.tile(np.eye(4), (len(bones), 1, 1))
        for rest, bone in zip(rests, figure.bones, strict=True):
            rest[:3, :3], rest[:3, 3] = matrix_of(quaternion_of(bone.body.rotation)), bone.body.position
        binds = builder.accessor(np.linalg.inv(rests).transpose(0, 2, 1))
        skin = builder.add("skins", {"name": ragdoll.name, "joints": list(bones), "inverseBindMatrices": binds})
        mesh = builder.add("meshes", {"primitives": primitives})
        builder.node({"name": f"{ragdoll.name} skin", "mesh": mesh, "skin": skin})

    def add_soft(self, body: Rope | Cloth, moments: Sequence[Floats], elements: Integers) -> int:
        """Add a rope or a cloth, and return its node.

        Its particles at the first moment make the mesh, and those at each later one a morph target.
        """
        if isinstance(body, Rope):
            moments, elements = [_tube(points[elements], body.radius) for points in moments], _tube_faces(len(elements))
        piece, sources = piece_with_sources(moments[0], elements, MeshMaterial())
        primitive = self._builder.primitive(piece, self.paint(body))
        if targets := [self._target(piece, points[sources]) for points in moments[1:]]:
            primitive["targets"] = targets
        mesh = self._builder.add("meshes", {"primitives": [primitive], **STAND_IN_KEYS})
        return self._builder.node({"name": body.name, "mesh": mesh})

    def _target(self, piece: MeshPiece, points: Floats) -> Mapping[str, int]:
        return {"POSITION": self._builder.accessor(points - piece.vertices, target=VERTICES, bounded=True)}


def _color(text: str, opacity: float = 1.0) -> Color:
    red, green, blue = bytes.fromhex(text[1:])
    return red / 255, green / 255, blue / 255, opacity


def _tube(segments: Floats, radius: float) -> Floats:
    """Return a ring of points at each end of each segment. Each turns on from the last, so the tube does not twist."""
    ring, along, rings = ring_points(np.array([(radius, 0.0)]), _ROPE_SIDES)[0], np.array([0.0, 1.0, 0.0]), []
    for start, end in segments:
        if (end != start).any():
            ring, along = rotate(turn_between(along, end - start), ring), end - start
        rings += [start + ring, end + ring]
    return np.concatenate(rings)


def _tube_faces(count: int) -> Integers:
    return np.asarray(band_triangles(range(0, 2 * count, 2), _ROPE_SIDES))
