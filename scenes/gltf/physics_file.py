"""A glTF that is being imported: where each node is in the world, and the physics and triangles that it holds."""

from dataclasses import dataclass

import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.gltf.container import triangle_count
from physics.geometry.gltf.document import Gltf
from physics.geometry.gltf.meshes import placed_primitive
from physics.geometry.gltf.nodes import NodeTree, trs_matrix
from physics.geometry.mesh_formats import FormatError, Json, check_size
from physics.geometry.mesh_pieces import MeshPiece, piece_of
from physics.geometry.rotations import nearest_rotation, quaternion_from_matrix
from scenes.gltf.extensions import PHYSICS


@dataclass(frozen=True, eq=False)
class NodeTransform:
    """A transform as translation, rotation and scale. Shear is lost, and a mirror is a negative scale along X."""

    position: Floats
    turn: Floats
    scale: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "NodeTransform":
        """Decompose a 4×4 matrix."""
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * (-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1, 1, 1)
        turn = nearest_rotation(matrix[:3, :3] / np.where(scale, scale, 1))
        return cls(matrix[:3, 3], quaternion_from_matrix(turn), scale)

    @property
    def unscaled(self) -> Floats:
        """The 4×4 matrix of its translation and rotation alone."""
        return trs_matrix(self.position, self.turn, np.ones(3))

    @property
    def keys(self) -> Json:
        """Its `position` and `rotation`, as a scene has them."""
        turn = self.turn.round(12) * np.copysign(1, self.turn[3]) + 0.0
        return {"position": tidy(self.position)} | ({"rotation": turn.tolist()} if turn[:3].any() else {})


def tidy(values: Floats) -> list[float]:
    """Round numbers to twelve digits, so that a saved scene does not show the noise of transforms."""
    return [float(f"{value:.12g}") for value in np.round(values, 12) + 0.0]


class PhysicsFile:
    """A glTF's scene, with access to its physics extensions. It limits the triangles that are read in all."""

    def __init__(self, gltf: Gltf) -> None:
        self.gltf, self.hierarchy = gltf, NodeTree(gltf.tree)
        self.nodes = self.hierarchy.nodes
        # The transforms of the scene's nodes, each after its parent.
        self.worlds = self.hierarchy.subtree(self.hierarchy.roots)
        self._triangles = 0

    def physics(self, index: int) -> Json:
        """Return a node's KHR_physics_rigid_bodies object, which is empty if it has none."""
        found: Json = self.nodes[index].get("extensions", {}).get(PHYSICS, {})
        return found

    def listed(self, extension: str, key: str, index: int | None) -> Json:
        """Return an item of one of an extension's lists, or an empty one for no index."""
        if index is None:
            return {}
        items: list[Json] = self.gltf.tree.get("extensions", {}).get(extension, {}).get(key, [])
        if not 0 <= index < len(items):
            raise FormatError(f"it names item {index} of {key}, which it does not have")
        return items[index]

    def placed(self, index: int, matrix: Floats) -> tuple[int, Floats]:
        """Return a node's mesh, and the transforms of its instances if the node itself is at `matrix`."""
        return self.nodes[index]["mesh"], matrix @ self.gltf.instances(self.nodes[index])

    def meshes_under(self, root: int) -> list[tuple[int, Floats]]:
        """Return the meshes of a node and its descendants, with their transforms to that node's own frame."""
        family = {root: np.eye(4)} | self.hierarchy.subtree(self.nodes[root].get("children", []))
        return [self.placed(index, matrix) for index, matrix in family.items() if "mesh" in self.nodes[index]]

    def pieces(self, meshes: list[tuple[int, Floats]]) -> list[MeshPiece]:
        """Read the primitives of some meshes, each under its transforms."""
        pieces = []
        for mesh, matrices in meshes:
            self._triangles += triangle_count(self.gltf.tree, mesh) * len(matrices)
            check_size(self._triangles)
            for primitive in self.gltf.tree["meshes"][mesh]["primitives"]:
                if patch := placed_primitive(self.gltf, primitive, matrices):
                    pieces.append(piece_of(*patch))
        return pieces
