"""Flattens the nodes of a glTF or an FBX into one mesh."""

from pathlib import Path
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Integers
from physics.geometry.gltf.container import check_triangles, extension_notices
from physics.geometry.gltf.document import Gltf
from physics.geometry.gltf.nodes import NodeTree
from physics.geometry.mesh_formats import Json
from physics.geometry.mesh_pieces import MeshContents, MeshMaterial

_FLOAT: Final = 5126
_Y_UP_TO_Z_UP: Final = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def read_contents(path: Path, data: bytes) -> MeshContents:
    """Read the scene that a file shows, in the file's own numbers."""
    gltf, patches = Gltf(path, data), []
    tree = gltf.tree
    if not tree.get("nodes"):  # A library of parts. Show them all.
        tree["nodes"] = [{"mesh": index} for index in range(len(tree.get("meshes", [])))]
    hierarchy, to_own = NodeTree(tree), np.eye(4)
    to_own[:3, :3] = (_Y_UP_TO_Z_UP if gltf.up == "Z" else np.eye(3)) / gltf.metres_per_unit
    shown = {index: node for index in hierarchy.shown() if "mesh" in (node := hierarchy.nodes[index])}
    check_triangles(tree, list(shown.values()))
    with np.errstate(all="ignore"):
        for index, node in shown.items():
            for primitive in tree["meshes"][node["mesh"]]["primitives"]:
                matrices = to_own @ _placement(gltf, hierarchy, index, primitive) @ gltf.instances(node)
                if patch := placed_primitive(gltf, primitive, matrices):
                    patches.append(patch)
    notices = [*extension_notices(tree), *gltf.notices]
    return MeshContents(patches, gltf.metres_per_unit, gltf.up, gltf.side_files, notices)


def _placement(gltf: Gltf, hierarchy: NodeTree, index: int, primitive: Json) -> Floats:
    """Return a node's transform. A skin whose points are integers has their scale in its bind matrices instead."""
    node, points = hierarchy.nodes[index], primitive["attributes"].get("POSITION")
    if "skin" in node and points is not None and gltf.tree["accessors"][points]["componentType"] != _FLOAT:
        skin = gltf.tree["skins"][node["skin"]]
        if "inverseBindMatrices" in skin:
            bind = gltf.array(skin["inverseBindMatrices"])[0].reshape(4, 4).T
            return np.asarray(hierarchy.rest[skin["joints"][0]] @ bind)
    return np.asarray(hierarchy.rest[index])


def placed_primitive(gltf: Gltf, primitive: Json, matrices: Floats) -> tuple[Floats, Integers, MeshMaterial] | None:
    """Return the vertices, triangles and look of a copy of a primitive at each transform, or None if it is empty."""
    attributes, triangles = used_geometry(gltf, primitive, matrices)
    return (attributes["POSITION"], triangles, gltf.look(primitive, attributes)) if len(triangles) else None


def used_geometry(gltf: Gltf, primitive: Json, matrices: Floats) -> tuple[dict[str, Floats], Integers]:
    """Return the attributes and triangles of a copy of a primitive at each transform, without unused vertices."""
    attributes, triangles = gltf.geometry(primitive)
    if not len(triangles):
        return attributes, triangles
    is_used = np.bincount(triangles.ravel()) > 0  # np.unique would hold the GIL for long.
    used, triangles = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[triangles]
    points = attributes["POSITION"][used] @ matrices[:, :3, :3].mT + matrices[:, None, :3, 3]
    copies = {key: np.tile(rows[used], (len(matrices), 1)) for key, rows in attributes.items() if key != "POSITION"}
    mirrored = np.linalg.det(matrices[:, :3, :3])[:, None, None] < 0
    faces = np.where(mirrored, triangles[:, ::-1], triangles) + len(used) * np.arange(len(matrices))[:, None, None]
    return copies | {"POSITION": points.reshape(-1, 3)}, faces.reshape(-1, 3)
