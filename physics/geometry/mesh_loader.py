"""Reads OBJ, STL, PLY, OFF, DAE and 3MF with trimesh, which is slow to import: import this only to read a file."""

import io
from pathlib import Path
from typing import Any, Final

import numpy as np
import trimesh
from numpy.typing import NDArray
from trimesh.visual.material import PBRMaterial, color_image

from physics.geometry.arrays import Floats, Integers
from physics.geometry.mesh_formats import FormatError, PreparedMesh, check_size
from physics.geometry.mesh_pieces import Color, MeshContents, MeshFinish, MeshMaterial, gltf_finish
from physics.geometry.side_files import SideFiles
from physics.geometry.textures import DAMAGED, PICTURE_ERRORS, pixels_of
from physics.geometry.triangles import drop_unused_vertices

# trimesh gives this picture to a mesh that has texture coordinates and no material.
_PLACEHOLDER: Final = color_image()


class _Resolver(trimesh.resolvers.FilePathResolver):
    """Gives trimesh a mesh's side files."""

    def __init__(self, side_files: SideFiles, mesh: Path) -> None:
        super().__init__(str(mesh))
        self._side_files = side_files

    def get(self, name: str) -> bytes:
        return self._side_files.get(name)


def read_contents(path: Path, prepared: PreparedMesh) -> MeshContents:
    """Load a file with trimesh, and flatten its scene into patches."""
    side_files = SideFiles(path)
    textures: dict[int, Any] = {}
    notices: list[str] = []
    try:
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(
                io.BytesIO(prepared.data), prepared.file_type, _Resolver(side_files, path), process=False
            )
            placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
            check_size(sum(len(getattr(mesh, "faces", ())) for mesh in placed))
            patches = []
            for node in scene.graph.nodes_geometry:
                transform, name = scene.graph[node]
                mesh = scene.geometry[name]
                if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
                    patches.append(_patch(mesh, transform, textures, notices))
    except FileNotFoundError as error:
        raise FormatError(f'it needs the file "{error}", which is not in its folder') from None
    notices += side_files.notices
    return MeshContents(patches, _metres_per_unit(scene), prepared.up, tuple(side_files.found), notices)


def _metres_per_unit(scene: trimesh.Scene) -> float | None:
    units = next((mesh.units for mesh in scene.geometry.values() if mesh.units), None)
    try:
        factor = float(trimesh.units.unit_conversion(units, "meters")) if units else None
    except (KeyError, ValueError):
        return None
    return factor if factor and 0 < factor < np.inf else None


def _patch(
    mesh: trimesh.Trimesh, transform: Floats, textures: dict[int, Any], notices: list[str]
) -> tuple[Floats, Integers, MeshMaterial]:
    """Return one placed mesh's vertices, triangles and material."""
    vertices: Floats = np.asarray(mesh.vertices, float)
    triangles: Integers = np.asarray(mesh.faces, np.int64)
    if triangles.min() < 0 or triangles.max() >= len(vertices):
        raise FormatError("a face names a point that the file does not have")
    uvs, colors, material = getattr(mesh.visual, "uv", None), None, getattr(mesh.visual, "material", None)
    if isinstance(mesh.visual, trimesh.visual.ColorVisuals) and mesh.visual.kind == "face":
        colors = np.repeat(mesh.visual.face_colors, 3, axis=0)
        vertices, triangles = vertices[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3)
    elif isinstance(mesh.visual, trimesh.visual.ColorVisuals) and mesh.visual.kind == "vertex":
        colors = mesh.visual.vertex_colors
    elif "color" in getattr(mesh.visual, "vertex_attributes", {}):
        colors = trimesh.visual.color.to_rgba(mesh.visual.vertex_attributes["color"])  # type: ignore[union-attr]
    uvs, colors = (
        np.asarray(rows) if rows is not None and len(rows) == len(vertices) else None for rows in (uvs, colors)
    )

    used = np.flatnonzero(np.bincount(triangles.ravel()))  # np.unique would hold the GIL for long.
    vertices, triangles = drop_unused_vertices(vertices, triangles)
    if np.linalg.det(transform[:3, :3]) < 0:
        triangles = triangles[:, ::-1]
    texture = None if uvs is None else _texture(_picture(material), textures, notices)
    base_color = _base_color(material, textured=texture is not None)
    finish = _finish(material, texture, base_color, textures, notices)
    mapped = texture is not None or (finish is not None and finish.has_maps)
    if colors is not None:
        colors = colors[used].astype(np.uint8)
    look = MeshMaterial(
        None if uvs is None or not mapped else np.nan_to_num(uvs[used, :2]).astype(np.float32),
        texture,
        colors,
        base_color,
        finish,
    )
    return vertices @ transform[:3, :3].T + transform[:3, 3], triangles, look


def _picture(material: Any) -> Any:
    return material.baseColorTexture if isinstance(material, PBRMaterial) else getattr(material, "image", None)


def _is_placeholder(picture: Any) -> bool:
    return picture is not None and picture.size == _PLACEHOLDER.size and picture.format is None


def _finish(
    material: Any, texture: NDArray[np.uint8] | None, color: Color | None, textures: dict[int, Any], notices: list[str]
) -> MeshFinish | None:
    """Return a DAE material's finish. Of an OBJ's, only its transparency is known."""
    if isinstance(material, PBRMaterial):
        names = "roughnessFactor", "metallicFactor", "alphaMode", "alphaCutoff"
        maps = (_texture(own, textures, notices) for own in (material.metallicRoughnessTexture, material.normalTexture))
        return gltf_finish({name: getattr(material, name) for name in names}, *maps)
    sheer = (color is not None and color[3] < 1) or (texture is not None and texture[..., 3].min() < 255)
    return MeshFinish(blended=True) if sheer else None


def _texture(picture: Any, textures: dict[int, Any], notices: list[str]) -> NDArray[np.uint8] | None:
    if picture is None or _is_placeholder(picture):
        return None
    if id(picture) not in textures:
        try:
            textures[id(picture)] = pixels_of(picture)
        except PICTURE_ERRORS:
            textures[id(picture)] = None
            notices.append(DAMAGED)
    texture: NDArray[np.uint8] | None = textures[id(picture)]
    return texture


def _base_color(material: Any, textured: bool) -> Color | None:
    if isinstance(material, PBRMaterial):
        color = material.baseColorFactor
    else:
        # In an OBJ's material, a picture replaces the colour.
        color = None if material is None or textured or _is_placeholder(_picture(material)) else material.diffuse
    if color is None:
        return None
    red, green, blue, alpha = (np.asarray(color) / 255).tolist()
    return red, green, blue, alpha * _dissolve(material)


def _dissolve(material: Any) -> float:
    """Return the opacity that an OBJ's material gives as `d`. At 0 it is taken for a mistake, as old writers made."""
    try:
        opacity = float(np.ravel(getattr(material, "kwargs", {}).get("d", 1))[0])
    except (ValueError, IndexError):
        return 1.0
    return opacity if 0 < opacity < 1 else 1.0
