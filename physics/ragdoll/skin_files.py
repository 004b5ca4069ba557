"""Reads the skinned meshes of a glTF or an FBX, as its nodes pose them at rest."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats, Integers, extent_of, lengths
from physics.geometry.fbx.reader import converted_fbx
from physics.geometry.file_cache import FileCache, read_mesh_bytes, report_damage
from physics.geometry.foreign_files import foreign_kind
from physics.geometry.gltf.animation import Animation, read_animations
from physics.geometry.gltf.container import check_triangles, extension_notices, split_gltf
from physics.geometry.gltf.nodes import NodeTree
from physics.geometry.mesh_formats import NODE_FILES, FormatError, Json, check_coordinates
from physics.geometry.mesh_pieces import MeshMaterial
from physics.geometry.triangles import area_vectors

if TYPE_CHECKING:
    from physics.geometry.gltf.document import Gltf

_NO_SKIN: Final = "it has no skin, so it cannot be a ragdoll; use a rigged glTF or FBX, or make it a rigid body's mesh"
_SMALLEST_HEIGHT: Final = 1e-15


@dataclass(frozen=True, eq=False)
class SkinPrimitive:
    """One primitive of a skinned file, as its nodes pose it at rest."""

    vertices: Floats
    triangles: Integers
    look: MeshMaterial
    nodes: Integers  # For each vertex, those that move it.
    weights: Floats  # They sum to 1.
    is_prop: bool  # It has no skin of its own, and rides on one node.


@dataclass(frozen=True, eq=False)
class SkinFile:
    """The skeleton, animations and meshes of a skinned file, in its metres and with Y up."""

    path: Path
    side_files: tuple[Path, ...]
    notices: tuple[str, ...]
    skeleton: NodeTree
    animations: tuple[Animation, ...]
    patches: tuple[SkinPrimitive, ...]
    bounds: Floats  # The lowest and the highest corner.


def load_skin(path: str | os.PathLike[str]) -> SkinFile:
    """Read a skinned file, cached until it or a side file changes. Raise SceneError, naming the file."""
    return _SKINS.get(path)


def has_skin(path: str | os.PathLike[str]) -> bool:
    """Return whether a file has a skinned mesh. One that cannot be read has none."""
    try:
        return Path(path).suffix.lower() in NODE_FILES and _SKIN_FLAGS.get(path)
    except SceneError:
        return False


def _declares_skin(path: Path) -> bool:
    data = converted_fbx(path).glb if path.suffix.lower() == ".fbx" else read_mesh_bytes(path)
    with report_damage(path):
        tree = split_gltf(data)[0]
        return any(_is_skinned(node, primitive) for _, node, primitive in _primitives(tree, NodeTree(tree)))


def _is_skinned(node: Json, primitive: Json) -> bool:
    return "skin" in node and {"JOINTS_0", "WEIGHTS_0"} <= primitive["attributes"].keys()


def _primitives(tree: Json, skeleton: NodeTree) -> list[tuple[int, Json, Json]]:
    """Return the primitives of the scene that the file shows, each after its node's index and its node."""
    return [
        (index, node, primitive)
        for index in skeleton.shown()
        if "mesh" in (node := skeleton.nodes[index])
        for primitive in tree["meshes"][node["mesh"]]["primitives"]
    ]


def _read(path: Path) -> SkinFile:
    if path.suffix.lower() not in NODE_FILES or not _declares_skin(path):
        raise FormatError(foreign_kind(path) or _NO_SKIN)

    from physics.geometry.gltf.document import Gltf

    with report_damage(path), np.errstate(all="ignore"):
        gltf = Gltf(path, read_mesh_bytes(path))
        skeleton, animations = NodeTree(gltf.tree), read_animations(gltf)
        check_triangles(gltf.tree, [skeleton.nodes[index] for index in skeleton.shown()])
        found = [patch for source in _primitives(gltf.tree, skeleton) if (patch := _patch(gltf, skeleton, *source))]
        skins = [patch for patch in found if not patch.is_prop]
        if not skins:
            raise FormatError("its skin has no triangles")
        for each in found:
            check_coordinates(each.vertices)
        joints = {joint for skin in gltf.tree["skins"] for joint in skin["joints"]}
        props = [patch for patch in found if patch.is_prop and _is_carried(patch, skins, joints, skeleton)]
        if _area_of(props) > _area_of(skins):
            # A robot or a puppet is mostly rigid parts, and those are its body.
            props = [_as_flesh(prop, joints, skeleton) for prop in props]
    vertices = np.concatenate([patch.vertices for patch in skins + props])
    size = extent_of(vertices)
    if np.ptp(vertices[:, 1]) <= max(_SMALLEST_HEIGHT, 1e-3 * size) or _area_of(skins + props) <= 1e-7 * size**2:
        raise FormatError("its skin has no height or no area, so it cannot be scaled to a height")
    remarks = [*extension_notices(gltf.tree), *gltf.notices]
    if len(skins) + len(props) < len(found):
        remarks.append("meshes that stand apart from its skeleton are left out")
    notices = tuple(f"{path.name}: {notice}." for notice in remarks)
    bounds = np.array([vertices.min(axis=0), vertices.max(axis=0)])
    return SkinFile(path, gltf.side_files, notices, skeleton, animations, (*skins, *props), bounds)


def _area_of(patches: list[SkinPrimitive]) -> float:
    return sum(float(lengths(area_vectors(patch.vertices, patch.triangles)).sum()) for patch in patches)


def _as_flesh(prop: SkinPrimitive, joints: set[int], skeleton: NodeTree) -> SkinPrimitive:
    """Bind a rigid mesh to the joint that it hangs from, as if it were skin."""
    joint = next((node for node in skeleton.lineage(int(prop.nodes[0, 0])) if node in joints), None)
    return prop if joint is None else replace(prop, nodes=np.full_like(prop.nodes, joint), is_prop=False)


def _is_carried(prop: SkinPrimitive, skins: list[SkinPrimitive], joints: set[int], skeleton: NodeTree) -> bool:
    """Return whether a rigid mesh belongs to the figure.

    A sword hangs from a joint, and loose eyes lie within the skin. A floor or a backdrop does neither.
    """
    if joints.intersection(skeleton.lineage(int(prop.nodes[0, 0]))):
        return True
    corners = np.array([end(patch.vertices, axis=0) for patch in skins for end in (np.min, np.max)])
    reach = np.ptp(corners, axis=0) / 2 + 0.1 * extent_of(corners)
    return bool((abs(prop.vertices - (corners.min(axis=0) + corners.max(axis=0)) / 2) <= reach).all())


def _patch(gltf: "Gltf", skeleton: NodeTree, index: int, node: Json, primitive: Json) -> SkinPrimitive | None:
    """Pose one primitive at rest, or return None if it has no triangles."""
    from physics.geometry.gltf.meshes import used_geometry

    attributes, triangles = used_geometry(gltf, primitive, gltf.instances(node))
    if not len(triangles):
        return None
    count = len(attributes["POSITION"])
    is_prop = not _is_skinned(node, primitive)
    if is_prop:
        joints, matrices = np.array([index]), skeleton.rest[[index]]
        places, weights = np.zeros((count, 1), int), np.ones((count, 1))
    else:
        # The standard has a skin ignore its own node's transform.
        skin = gltf.tree["skins"][node["skin"]]
        joints = np.array(skin["joints"], int) % len(skeleton.parents)
        matrices = skeleton.rest[skin["joints"]]
        if "inverseBindMatrices" in skin:
            matrices = matrices @ gltf.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)[: len(joints)].mT
        places, weights = _influences(attributes, len(joints))
    blended = np.einsum("vk,vkij->vij", weights, matrices[:, :3][places])
    vertices = np.einsum("vij,vj->vi", blended[..., :3], attributes["POSITION"]) + blended[..., 3]
    if np.median(np.linalg.det(blended[..., :3])) < 0:
        triangles = triangles[:, ::-1]
    return SkinPrimitive(vertices, triangles, gltf.look(primitive, attributes), joints[places], weights, is_prop)


def _influences(attributes: dict[str, Floats], count: int) -> tuple[Integers, Floats]:
    """Return each vertex's joints, as indices into its skin's, and their weights, which sum to 1."""
    sets = [key.removeprefix("JOINTS") for key in attributes if key.startswith("JOINTS")]
    weights = np.hstack([attributes[f"WEIGHTS{ending}"] for ending in sets]).clip(0)
    places: Any = np.where(weights > 0, np.hstack([attributes[f"JOINTS{ending}"] for ending in sets]), 0).astype(int)
    if places.max() >= count or places.min() < 0:
        raise FormatError("a point is weighted to a joint that its skin does not have")
    loose = ~weights.any(axis=1)
    if loose.all():
        weights[:, 0] = 1
    elif loose.any():
        from scipy.spatial import KDTree

        # A point with no weights moves with its nearest neighbour, or it would tear the skin.
        nearest = KDTree(attributes["POSITION"][~loose]).query(attributes["POSITION"][loose])[1]
        places[loose], weights[loose] = places[~loose][nearest], weights[~loose][nearest]
    return places, weights / weights.sum(axis=1, keepdims=True)


_SKINS: Final = FileCache(_read, lambda skin: skin.side_files, 32)
_SKIN_FLAGS: Final = FileCache(_declares_skin, lambda _: (), 256)
