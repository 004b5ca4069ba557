"""Writes an FBX's materials and textures as a glTF's."""

from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import ufbx

from physics.geometry.gltf.builder import Builder
from physics.geometry.mesh_formats import Json
from physics.geometry.side_files import SideFiles


@dataclass(frozen=True)
class Paint:
    """A glTF material, and how the vertices that it covers are to be coloured."""

    material: Json
    texture: Any  # The ufbx texture whose coordinates all of its maps take, or None.


class MaterialWriter:
    """Converts each material and texture once."""

    def __init__(self, builder: Builder, path: Path) -> None:
        self._builder, self._side_files, self._stem = builder, SideFiles(path), path.stem
        self._textures: dict[tuple[str, int], tuple[int, bool]] = {}

    def paint(self, material: Any, has_uvs: bool) -> Paint:
        """Return a material's paint. A texture replaces the colour, unless it is missing."""
        maps = material.pbr
        base, normal = (_file_of(own) if has_uvs else None for own in (maps.base_color, maps.normal_map))
        factor = maps.base_factor.value_vec4.x if maps.base_factor.has_value else 1.0
        color = np.nan_to_num(np.multiply(maps.base_color.value_vec4[:3], factor)).clip(0, 1).tolist()
        opacity = _opacity_of(material)
        surface: Json = {"baseColorFactor": [*color, opacity]} if maps.base_color.has_value else {}
        item: Json = {"pbrMetallicRoughness": surface} | ({"alphaMode": "BLEND"} if opacity < 1 else {})
        if base:
            index, is_there = self._texture(base)
            surface["baseColorTexture"] = {"index": index}
            if is_there:
                surface["baseColorFactor"] = [1, 1, 1, opacity]
            if any(map(_file_of, (maps.opacity, material.fbx.transparency_color, material.fbx.transparency_factor))):
                item.setdefault("alphaMode", "MASK")
        if normal:
            item["normalTexture"] = {"index": self._texture(normal)[0]}
        if material.features.pbr.enabled:
            for key, own in (("roughnessFactor", maps.roughness), ("metallicFactor", maps.metalness)):
                if own.has_value and not own.texture:
                    surface[key] = float(np.nan_to_num(own.value_vec4.x))
        return Paint(item, base or normal)

    def _texture(self, texture: Any) -> tuple[int, bool]:
        """Add a texture, and return its index and whether its picture is to be had."""
        name, content = texture.relative_filename or texture.absolute_filename, texture.content
        if (key := (name, len(content))) not in self._textures:
            found = None if content else self._find(name)
            uri = found or PureWindowsPath(name).name
            image = {"bufferView": self._builder.view(content)} if content else {"uri": uri}
            index = self._builder.add("textures", {"source": self._builder.add("images", image)})
            self._textures[key] = index, bool(content or found)
        return self._textures[key]

    def _find(self, name: str) -> str | None:
        """Return a picture's path from the FBX's folder: as it is written, or where exporters and shops put them."""
        bare = PureWindowsPath(name).name
        for spelling in (name, f"{self._stem}.fbm/{bare}", f"textures/{bare}"):
            if path := self._side_files.find(spelling):
                return path.relative_to(self._side_files.folder).as_posix()
        return None


def _file_of(material_map: Any) -> Any:
    """Return the texture that holds a map's picture, or None. Of layers, that is the first."""
    texture = material_map.texture
    files = texture.file_textures if texture and material_map.texture_enabled else ()
    return next((file for file in files if file.content or file.relative_filename or file.absolute_filename), None)


def _opacity_of(material: Any) -> float:
    """Return a material's opacity. At 0 it is taken for a mistake: exporters disagree on which way it runs."""
    own = material.pbr.opacity
    opacity = own.value_vec4.x if own.has_value else ufbx.find_real(material.props, "Opacity", 1.0)
    return opacity if 0 < opacity < 1 else 1.0
