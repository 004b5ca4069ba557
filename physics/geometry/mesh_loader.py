"""Reads mesh files with trimesh, which takes half a second to import: import this only when a file is read."""

import io
import re
import urllib.parse
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import numpy as np
import trimesh
from numpy.typing import NDArray
from trimesh.visual.material import PBRMaterial, color_image

from physics.file_input import decode_text, read_limited
from physics.geometry.arrays import Floats, Integers, read_only
from physics.geometry.mesh_formats import FormatError, PreparedMesh, check_size
from physics.geometry.mesh_pieces import Color, MeshFinish, MeshMaterial, gltf_finish
from physics.geometry.triangles import drop_unused_vertices
from physics.model.limits import LARGEST_MESH_FILE

# Every OpenGL driver in use takes a texture of this size.
_LARGEST_TEXTURE: Final = 4096
# trimesh gives this picture to a mesh that has texture coordinates and no material.
_PLACEHOLDER: Final = color_image()


@dataclass(frozen=True, eq=False)
class MeshContents:
    """All that trimesh read from a file."""

    patches: list[tuple[Floats, Integers, MeshMaterial]]  # Vertices after node transforms, triangles, and their look.
    metres_per_unit: float | None
    side_files: list[Path]
    notices: list[str]


class SideFiles(trimesh.resolvers.FilePathResolver):
    """Finds side files within the mesh's folder however another system spelled them, and notes what it was asked."""

    def __init__(self, mesh: Path) -> None:
        super().__init__(str(mesh))
        self.folder = mesh.parent
        self.found: dict[Path, None] = {}
        self.missing: dict[str, None] = {}

    def get(self, name: str) -> bytes:
        """Read a side file, or raise FileNotFoundError. A material file is given as UTF-8."""
        path = self._find(name)
        if path is None:
            self.missing[name] = None
            raise FileNotFoundError(name)
        self.found[path] = None
        data = read_limited(path, LARGEST_MESH_FILE)
        return decode_text(data, fallback="cp1252").encode() if path.suffix.lower() == ".mtl" else data

    def _find(self, name: str) -> Path | None:
        written = name.strip().strip('"').replace("\\", "/")
        # In a material file, options such as "-s 1 1 1" may come before the name.
        without_options = re.sub(r"^(-[a-z]+( +(-?[\d.]+|on|off))+ +)+", "", written)
        for spelling in (written, urllib.parse.unquote(written), without_options):
            parts = [part for part in spelling.split("/") if part not in ("", ".")]
            # A path from the author's machine often ends with one that holds here.
            for start in range(len(parts)):
                if ".." not in parts[start:] and (path := self._within(parts[start:])):
                    return path
        return None

    def _within(self, parts: list[str]) -> Path | None:
        """Find a file below the mesh's folder, ignoring case if need be. Links may not lead out of it."""
        path = self.folder
        try:
            for part in parts:
                path /= (
                    part
                    if (path / part).exists()
                    else next(
                        (entry.name for entry in sorted(path.iterdir()) if entry.name.lower() == part.lower()), part
                    )
                )
            return path if path.is_file() and path.resolve().is_relative_to(self.folder.resolve()) else None
        except (OSError, ValueError):
            return None


def read_contents(path: Path, prepared: PreparedMesh) -> MeshContents:
    """Load a file with trimesh, and flatten its scene into patches in a fixed order."""
    side_files = SideFiles(path)
    textures: dict[int, Any] = {}
    notices: list[str] = []
    try:
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(io.BytesIO(prepared.data), prepared.file_type, side_files, process=False)
            placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
            check_size(sum(len(getattr(mesh, "faces", ())) for mesh in placed))
            patches = []
            for node in scene.graph.nodes_geometry:
                transform, name = scene.graph[node]
                mesh = scene.geometry[name]
                if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
                    patches.append(_patch(mesh, transform, prepared.file_type in ("glb", "gltf"), textures, notices))
    except FileNotFoundError as error:
        raise FormatError(f'it needs the file "{error}", which is not in its folder') from None
    # The order in which trimesh lists nodes changes from run to run, and the same file must give the same bytes.
    patches.sort(key=lambda patch: (patch[0].tobytes(), patch[1].tobytes()))
    notices += [f'"{name}" is not in its folder, so it is drawn without that' for name in side_files.missing]
    return MeshContents(patches, _metres_per_unit(scene), list(side_files.found), notices)


def _metres_per_unit(scene: trimesh.Scene) -> float | None:
    units = next((mesh.units for mesh in scene.geometry.values() if mesh.units), None)
    try:
        factor = float(trimesh.units.unit_conversion(units, "meters")) if units else None
    except (KeyError, ValueError):
        return None
    return factor if factor and 0 < factor < np.inf else None


def _patch(
    mesh: trimesh.Trimesh, transform: Floats, linear: bool, textures: dict[int, Any], notices: list[str]
) -> tuple[Floats, Integers, MeshMaterial]:
    """Return one placed mesh's vertices, triangles and material. `linear` says that its colours are not yet sRGB."""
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
    base_color = _base_color(material, linear, textured=texture is not None)
    finish = _finish(material, texture, base_color, textures, notices)
    mapped = texture is not None or (finish is not None and finish.has_maps)
    if colors is not None:
        colors = np.round(255 * srgb_of(colors[used] / 255, linear)).astype(np.uint8)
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
    """Return a glTF material's finish. Of an OBJ's, only its transparency is known."""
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
        except (OSError, ValueError, SyntaxError):
            textures[id(picture)] = None
            notices.append("a texture is damaged, so it is drawn without that")
    texture: NDArray[np.uint8] | None = textures[id(picture)]
    return texture


def pixels_of(picture: Any) -> NDArray[np.uint8]:
    """Return a Pillow image as RGBA, shrunk to a size that every driver takes."""
    pixels = picture.convert("RGBA")
    pixels.thumbnail((_LARGEST_TEXTURE, _LARGEST_TEXTURE))
    return read_only(np.asarray(pixels), np.uint8)


def _base_color(material: Any, linear: bool, textured: bool) -> Color | None:
    if isinstance(material, PBRMaterial):
        color = material.baseColorFactor
    else:
        # In an OBJ's material, a picture replaces the colour.
        color = None if material is None or textured or _is_placeholder(_picture(material)) else material.diffuse
    if color is None:
        return None
    red, green, blue, alpha = srgb_of(np.asarray(color) / 255, linear).tolist()
    return red, green, blue, alpha * _dissolve(material)


def _dissolve(material: Any) -> float:
    """Return the opacity that an OBJ's material gives as `d`. At 0 it is taken for a mistake, as old writers made."""
    try:
        opacity = float(np.ravel(getattr(material, "kwargs", {}).get("d", 1))[0])
    except (ValueError, IndexError):
        return 1.0
    return opacity if 0 < opacity < 1 else 1.0


def srgb_of(colors: Floats, linear: bool) -> Floats:
    """Encode RGBA colours from 0 to 1 as sRGB, if they are `linear`."""
    if not linear:
        return colors
    encoded = np.where(colors <= 0.0031308, 12.92 * colors, 1.055 * colors ** (1 / 2.4) - 0.055)
    encoded[..., 3] = colors[..., 3]
    return encoded
