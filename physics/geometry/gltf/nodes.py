"""The node hierarchy of a glTF, and the transforms of its nodes, at rest or through an animation.

It needs only the file's JSON, so it is quick to import. A damaged file raises errors of any kind.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, unit
from physics.geometry.gltf.animation import IDENTITY_TRS, Animation
from physics.geometry.mesh_formats import FormatError, Json
from physics.geometry.rotations import matrix_of, nearest_rotation, quaternion_from_matrix

NO_PARENT: Final = -1
_ONE_TIME: Final = np.zeros(1)


class NodeTree:
    """A file's nodes, each known by its index. Transforms are 4×4 matrices that act on column vectors."""

    def __init__(self, tree: Json) -> None:
        self.nodes: list[Json] = tree.get("nodes", [])
        self.names = [str(node.get("name") or "") for node in self.nodes]
        listed = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", [])}
        self.parents: list[int] = [listed.get(index, NO_PARENT) for index in range(len(self.nodes))]
        # The scene that the file shows. A library of parts has none, and shows them all.
        self.scene: Json = tree["scenes"][tree.get("scene", 0)] if tree.get("scenes") else {}
        parentless = [index for index, parent in enumerate(self.parents) if parent == NO_PARENT]
        self.roots: list[int] = self.scene.get("nodes", []) if self.scene else parentless

    def shown(self) -> list[int]:
        """Return the nodes of the scene, in the file's order. One that it lists twice counts once."""
        return sorted({index for index, _ in self._descend(self.roots)})

    def lineage(self, node: int) -> list[int]:
        """Return a node, its parent, and so on up."""
        return list(_ascend(node, self.parents))

    @functools.cached_property
    def rest(self) -> Floats:
        """The transform of every node to the file's frame, with no animation."""
        matrices = self.animated(range(len(self.nodes)), None, _ONE_TIME)[0]
        if not np.isfinite(matrices).all():
            raise FormatError("some of its nodes' places are not numbers")
        return np.asarray(matrices)

    def animated(self, nodes: Sequence[int], animation: Animation | None, times: Floats) -> Floats:
        """Return the transforms of some nodes to the file's frame, by time and by node."""
        return np.stack(self._compose(nodes, self.parents, animation, times), axis=1)

    def subtree(self, roots: Sequence[int]) -> dict[int, Floats]:
        """Map these nodes and their descendants, parents first, to their transforms. What is above them is ignored."""
        parents: dict[int, int] = {}
        for index, parent in self._descend(roots):
            if index in parents or index < 0:
                raise FormatError(f"node {index} is in the scene twice, or is its own ancestor")
            parents[index] = parent
        matrices = dict(zip(parents, (each[0] for each in self._compose(parents, parents)), strict=True))
        for index, matrix in matrices.items():
            if not np.isfinite(matrix).all():
                raise FormatError(f"the transform of node {index} is not made of numbers")
        return matrices

    def _descend(self, roots: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Yield nodes with their parents, depth first. One that is met again is yielded again, but not entered."""
        entered, waiting = set(), [(root, NO_PARENT) for root in reversed(roots)]
        while waiting:
            index, parent = waiting.pop()
            yield index, parent
            if index not in entered:
                entered.add(index)
                waiting += [(child, index) for child in reversed(self.nodes[index].get("children", []))]

    def _compose(
        self,
        nodes: Iterable[int],
        parents: Mapping[int, int] | Sequence[int],
        animation: Animation | None = None,
        times: Floats = _ONE_TIME,
    ) -> list[Floats]:
        """Multiply local transforms down to each node, and return its matrix at each time."""
        known: dict[int, Floats] = {NO_PARENT: np.broadcast_to(np.eye(4), (len(times), 4, 4))}
        found = []
        for node in nodes:
            unknown = list(itertools.takewhile(lambda link: link not in known, _ascend(node, parents)))
            for link in reversed(unknown):
                with np.errstate(invalid="ignore", over="ignore"):  # The callers refuse what is not finite.
                    known[link] = known[parents[link]] @ self._local(link, animation, times)
            found.append(known[node])
        return found

    def _local(self, index: int, animation: Animation | None, times: Floats) -> Floats:
        """Return the transform from a node's frame to its parent's: one for each time, or one for all."""
        node = self.nodes[index]
        channels = {key: found for key in IDENTITY_TRS if animation and (found := animation.channels.get((index, key)))}
        if "matrix" in node:
            matrix = np.array(node["matrix"], float).reshape(4, 4).T
            if not channels:
                return matrix
            node = _decompose(matrix)
        return trs_matrix(
            *(
                channels[key].at(times) if key in channels else np.array(node.get(key, default), float)
                for key, default in IDENTITY_TRS.items()
            )
        )


def trs_matrix(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """Return the matrix that scales, rotates by a quaternion of any length, and translates. Each may be an array."""
    linear = matrix_of(unit(rotation)) * scale[..., None, :]
    matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, translation, 1
    return matrix


def _decompose(matrix: Floats) -> Json:
    """Split a node's matrix into TRS, so that an animation can replace some of those."""
    turn = nearest_rotation(matrix[:3, :3])
    scale = np.diag(turn.T @ matrix[:3, :3])
    return {"translation": matrix[:3, 3], "rotation": quaternion_from_matrix(turn), "scale": scale}


def _ascend(node: int, parents: Mapping[int, int] | Sequence[int]) -> Iterator[int]:
    for _ in range(len(parents)):
        yield node
        if (node := parents[node]) == NO_PARENT:
            return
    raise FormatError("one of its nodes is its own parent")
