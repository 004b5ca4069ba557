"""The nodes of a glTF: where each is in the world, and the triangles that it holds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from physics.geometry.arrays import Floats
from physics.geometry.gltf.document import Gltf
from physics.geometry.mesh_formats import FormatError, check_size
from physics.geometry.mesh_pieces import MeshPiece, piece_of
from physics.geometry.rotations import matrix_of, quaternion_of
from scenes.gltf.extensions import PHYSICS, Json


@dataclass(frozen=True, eq=False)
class NodeTransform:
    """A transform taken apart. Shear is lost, and a mirror is a negative scale along X."""

    position: Floats
    turn: Floats
    scale: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "NodeTransform":
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1, 1, 1)
        left, _, right = np.linalg.svd(matrix[:3, :3] / np.where(scale, scale, 1))
        left[:, 2] *= np.sign(np.linalg.det(left @ right))
        return cls(matrix[:3, 3], Rotation.from_matrix(left @ right).as_quat(), scale)

    @property
    def unscaled(self) -> Floats:
        return _matrix(self.position, self.turn, np.ones(3))

    @property
    def keys(self) -> Json:
        """As a scene has them."""
        turn = self.turn.round(12) * np.copysign(1, self.turn[3]) + 0.0
        return {"position": tidy(self.position)} | ({"rotation": turn.tolist()} if turn[:3].any() else {})


def tidy(values: Floats) -> list[float]:
    return [float(f"{value:.12g}") for value in np.round(values, 12) + 0.0]


def _matrix(position: Floats, turn: Floats, scale: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = matrix_of(turn) * scale, position
    return matrix


class PhysicsFile:
    def __init__(self, gltf: Gltf) -> None:
        self.gltf = gltf
        self.nodes: list[Json] = gltf.tree.get("nodes", [])
        self.parents = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", [])}
        self.scene: Json = gltf.tree["scenes"][gltf.tree.get("scene", 0)] if gltf.tree.get("scenes") else {}
        roots = [index for index in range(len(self.nodes)) if index not in self.parents]
        # Those in the scene, each after its parent.
        self.worlds = dict(self.under(self.scene.get("nodes", []) if self.scene else roots))
        self._triangles = 0

    def under(self, roots: list[int]) -> Iterator[tuple[int, Floats]]:
        """These nodes and all their descendants, with their transforms."""
        seen, waiting = set(), [(root, np.eye(4)) for root in reversed(roots)]
        while waiting:
            index, above = waiting.pop()
            if index in seen or index < 0:
                raise FormatError(f"node {index} is in the scene twice, or is its own ancestor")
            seen.add(index)
            yield index, (matrix := above @ self._local(index))
            waiting += [(child, matrix) for child in reversed(self.nodes[index].get("children", []))]

    def _local(self, index: int) -> Floats:
        node = self.nodes[index]
        if "matrix" in node:
            matrix = np.array(node["matrix"], float).reshape(4, 4).T
        else:
            turn = np.array(quaternion_of(node.get("rotation", (0, 0, 0, 1))))
            matrix = _matrix(node.get("translation", np.zeros(3)), turn, node.get("scale", np.ones(3)))
        if not np.isfinite(matrix).all():
            raise FormatError(f"the transform of node {index} is not made of numbers")
        return matrix

    def physics(self, index: int) -> Json:
        found: Json = self.nodes[index].get("extensions", {}).get(PHYSICS, {})
        return found

    def listed(self, extension: str, key: str, index: int | None) -> Json:
        """An item of one of an extension's lists."""
        if index is None:
            return {}
        items: list[Json] = self.gltf.tree.get("extensions", {}).get(extension, {}).get(key, [])
        if not 0 <= index < len(items):
            raise FormatError(f"it names item {index} of {key}, which it does not have")
        return items[index]

    def meshes_under(self, root: int) -> list[tuple[int, Floats]]:
        """In that node's own frame."""
        own = [(self.nodes[root]["mesh"], np.eye(4))] if "mesh" in self.nodes[root] else []
        below = self.under(self.nodes[root].get("children", []))
        return own + [(self.nodes[index]["mesh"], matrix) for index, matrix in below if "mesh" in self.nodes[index]]

    def pieces(self, meshes: list[tuple[int, Floats]]) -> list[MeshPiece]:
        pieces = []
        for mesh, matrix in meshes:
            for primitive in self.gltf.tree["meshes"][mesh]["primitives"]:
                attributes, triangles = self.gltf.geometry(primitive)
                self._triangles += len(triangles)
                check_size(self._triangles)
                if len(triangles):
                    points = attributes["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3]
                    faces = triangles[:, ::-1] if np.linalg.det(matrix[:3, :3]) < 0 else triangles
                    pieces.append(piece_of(points, faces, self.gltf.look(primitive, attributes)))
        return pieces
