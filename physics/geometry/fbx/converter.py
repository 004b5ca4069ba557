"""Converts an FBX to a GLB with ufbx. Only a child process imports this."""

import re
from pathlib import Path
from typing import Any, Final

import numpy as np
import ufbx

from physics.geometry.arrays import Floats, Integers
from physics.geometry.fbx.binding import array_of, load_scene
from physics.geometry.fbx.materials import MaterialWriter, Paint
from physics.geometry.fbx.polygons import triangulate
from physics.geometry.fbx.reader import ConvertedFbx
from physics.geometry.gltf.animation import AnimationChannel
from physics.geometry.gltf.builder import Builder, placement
from physics.geometry.mesh_formats import FormatError, Json, check_coordinates, check_size
from physics.geometry.textures import linear_of

_Z_UP: Final = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
# Unreal's names for colliders, and Unity's for the coarser levels of detail.
_STAND_IN: Final = re.compile(r"^U(CX|BX|SP|CP)_|_LOD0*[1-9]\d*$", re.I)
_INFLUENCES: Final = 4


def convert(path: Path, data: bytes) -> ConvertedFbx | str:
    """Return an FBX as a GLB, or else what is wrong with it."""
    try:
        with np.errstate(all="ignore"):
            return _Converter(load_scene(data), path).converted()
    except FormatError as error:
        return str(error)


class _Converter:
    """Writes one scene. Each node keeps its index, and the root also turns the file to metres with Y up."""

    def __init__(self, scene: Any, path: Path) -> None:
        self._scene, self._builder = scene, Builder()
        self._materials = MaterialWriter(self._builder, path)
        self._meshes: dict[tuple[int, ...], int] = {}

    def converted(self) -> ConvertedFbx:
        scene, builder = self._scene, self._builder
        holders = [node for node in scene.nodes if node.mesh and node.mesh.num_triangles]
        shown = [node for node in holders if _is_shown(node)] or holders
        if not holders and len(scene.bones):
            raise FormatError("it has a skeleton but no mesh; export it with its skin")
        check_size(sum(node.mesh.num_triangles for node in shown))
        metres = scene.settings.unit_meters if 1e-12 < scene.settings.unit_meters < 1e12 else 0.01
        turn, root = _axes_of(scene), np.eye(4)
        root[:3, :3] = metres * turn
        for node in scene.nodes:
            item = {"name": node.name, **placement(*node.local_transform)}
            builder.add("nodes", item | {"children": [child.typed_id for child in node.children]})
        top = builder.node({"matrix": root.T.ravel().tolist(), "children": [scene.root_node.typed_id]})
        for node in shown:
            self._add_mesh(node, top)
        if "skins" in builder.tree:
            for stack in scene.anim_stacks:
                self._add_animation(stack)
        notices = []
        if len(shown) < len(holders):
            notices.append("its hidden meshes, colliders and coarser levels of detail are left out")
        if len(scene.nurbs_surfaces):
            notices.append("its NURBS surfaces are left out")
            if not shown:
                raise FormatError("it has only NURBS surfaces; export them as polygons")
        return ConvertedFbx(builder.packed(binary=True), metres, "Z" if (turn == _Z_UP).all() else "Y", tuple(notices))

    def _add_mesh(self, node: Any, top: int) -> None:
        """Add a node's mesh. A skin is written as the bones pose it, and bound to them as they are."""
        mesh, builder = node.mesh, self._builder
        skin = next((skin for skin in mesh.skin_deformers if any(own.num_weights for own in skin.clusters)), None)
        if (key := (mesh.typed_id, *(material.typed_id for material in node.materials))) not in self._meshes:
            self._meshes[key] = builder.add("meshes", {"primitives": self._primitives(node, skin)})
        item: Json = {"name": node.name, "mesh": self._meshes[key]}
        if skin:
            # A bone that ufbx has split in two is known by the half that has its name.
            bones = [own.parent if own.is_scale_helper else own for own in (each.bone_node for each in skin.clusters)]
            binds = np.linalg.pinv([_matrix(bone.node_to_world) for bone in bones]).mT
            joints = {"joints": [bone.typed_id for bone in bones], "inverseBindMatrices": builder.accessor(binds)}
            item["skin"] = builder.add("skins", joints)
        if mesh.skinned_is_local:
            builder.node(item | {"matrix": _matrix(node.geometry_to_node).T.ravel().tolist()}, node.typed_id)
        else:
            builder.node(item, top)

    def _primitives(self, node: Any, skin: Any) -> list[Json]:
        """Return a primitive for each of a mesh's materials."""
        mesh, builder = node.mesh, self._builder
        points, vertices = array_of(mesh.skinned_position.values, float), array_of(mesh.vertex_indices, np.int64)
        check_coordinates(points)
        triangles, polygons = triangulate(points[vertices], *array_of(mesh.faces, np.int64).T)
        if skin and np.median([np.linalg.det(_matrix(own.geometry_to_world)) for own in skin.clusters]) < 0:
            triangles = triangles[:, ::-1]
        slots = array_of(mesh.face_material, np.int64)[polygons] if len(mesh.face_material) else 0 * polygons
        by_vertex = {"POSITION": points} | (_influences(skin, len(points)) if skin else {})
        primitives = []
        for slot in np.unique(slots).tolist():
            corners = triangles[slots == slot].ravel()
            has_material = slot < len(node.materials)
            paint = self._materials.paint(node.materials[slot], mesh.vertex_uv.exists) if has_material else None
            by_corner = _painted(mesh, corners, paint)
            # Corners that are alike in all share a vertex.
            rows = np.column_stack([vertices[corners], *by_corner.values()])
            _, firsts, indices = np.unique(rows.view(f"V{rows.strides[0]}").ravel(), True, True)
            arrays = {key: own[vertices[corners[firsts]]] for key, own in by_vertex.items()}
            arrays |= {key: own[firsts] for key, own in by_corner.items()}
            primitive = {
                "attributes": {key: builder.accessor(own) for key, own in arrays.items()},
                "indices": builder.accessor(indices, "<u4"),
            }
            if paint and "COLOR_0" not in arrays:
                primitive["material"] = builder.shared("materials", paint.material)
            primitives.append(primitive)
        return primitives

    def _add_animation(self, stack: Any) -> None:
        """Add a take, with its layers, curves and pivots baked into keys of translation, rotation and scale."""
        builder, baked = self._builder, ufbx.bake_anim(self._scene, stack.anim)
        start, end = stack.time_begin, stack.time_end
        if end <= start:
            start, end = baked.key_time_min, baked.key_time_max
        samplers: list[Json] = []
        channels: list[Json] = []
        for node in baked.nodes:
            for path in ("translation", "rotation", "scale"):
                keys = np.array([(key.time, *key.value) for key in getattr(node, f"{path}_keys")])
                times = np.unique([start, end, *keys[:, 0].clip(start, end)])
                values = AnimationChannel(keys[:, 0], keys[:, None, 1:], "LINEAR").at(times)
                channels.append({"sampler": len(samplers), "target": {"node": node.typed_id, "path": path}})
                samplers.append({"input": builder.accessor(times - start), "output": builder.accessor(values)})
        if channels:
            builder.add("animations", {"name": stack.name, "samplers": samplers, "channels": channels})


def _is_shown(node: Any) -> bool:
    """Return whether a game would draw a node's mesh from close by."""
    if not node.visible or _STAND_IN.search(node.name):
        return False
    while parent := node.parent:
        if parent.attrib_type == ufbx.ElementType.LOD_GROUP and parent.children[0] is not node:
            return False
        node = parent
    return True


def _axes_of(scene: Any) -> Floats:
    """Return the matrix that takes the file's right, up and front to X, Y and Z."""
    if {axis // 2 for axis in scene.settings.axes} != {0, 1, 2}:
        return np.eye(3)
    return np.array([np.eye(3)[axis // 2] * (-1) ** (axis % 2) for axis in scene.settings.axes])


def _matrix(columns: Any) -> Floats:
    """Return a ufbx matrix as a 4×4 one."""
    if not np.isfinite(columns).all():
        raise FormatError("some of its nodes' places are not numbers")
    return np.vstack([np.transpose(columns), (0, 0, 0, 1)])


def _influences(skin: Any, count: int) -> dict[str, Floats]:
    """Return the bones that move each vertex most, as indices into a skin's clusters, and their weights."""
    clusters = [(bone, own) for bone, own in enumerate(skin.clusters) if own.num_weights]
    vertices = np.concatenate([array_of(own.vertices, np.int64) for _, own in clusters])
    weights = np.concatenate([array_of(own.weights, float) for _, own in clusters])
    bones = np.concatenate([np.full(own.num_weights, bone) for bone, own in clusters])
    order = np.lexsort((-weights, vertices))
    ranks = np.arange(len(order)) - np.searchsorted(vertices[order], vertices[order])
    kept = (ranks < _INFLUENCES) & (vertices[order] < count)
    tables = np.zeros((2, count, _INFLUENCES))
    tables[:, vertices[order[kept]], ranks[kept]] = bones[order[kept]], weights[order[kept]]
    return {"JOINTS_0": tables[0], "WEIGHTS_0": tables[1]}


def _painted(mesh: Any, corners: Integers, paint: Paint | None) -> dict[str, Floats]:
    """Return the texture coordinates or the colours of some corners.

    Beside a texture, vertex colours are a mask for a game's own shader, and are left out.
    """
    if paint and (texture := paint.texture):
        named = (own.vertex_uv for own in mesh.uv_sets if own.name == texture.uv_set)
        uvs = _at_corners(next(named, mesh.vertex_uv), corners)
        if texture.has_uv_transform:
            matrix = _matrix(texture.texture_to_uv)
            uvs = uvs @ matrix[:2, :2].T + matrix[:2, 3]
        return {"TEXCOORD_0": uvs * (1, -1) + (0, 1)}
    if mesh.vertex_color.exists:
        colors = _at_corners(mesh.vertex_color, corners).clip(0, 1)
        colors[:, 3] = 1
        # All white or all black is a layer that nobody painted.
        if colors[:, :3].any() and not (colors == 1).all():
            return {"COLOR_0": linear_of(colors)}
    return {}


def _at_corners(attribute: Any, corners: Integers) -> Floats:
    return np.take(array_of(attribute.values, float), array_of(attribute.indices, np.int64)[corners], axis=0)
