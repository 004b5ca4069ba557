"""The accessors, primitives and materials of a glTF. It is slow to import.

Plain meshes are read by trimesh, which leaves out the skins, animations and physics that this is for.
"""

import base64
import io
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from physics.geometry.arrays import Floats, Integers
from physics.geometry.mesh_formats import FormatError, Json, check_size, glb_chunks, parse_gltf
from physics.geometry.mesh_loader import SideFiles, pixels_of, srgb_of
from physics.geometry.mesh_pieces import Color, MeshMaterial, gltf_finish

_COMPONENTS: Final = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS: Final = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TRIANGLES, _FAN = 4, 6  # Strips lie between.
_CHUNK_HEADER: Final = 8


class Gltf:
    """A parsed glTF or GLB, whose buffers and images are read on first use.

    A damaged file raises errors of any kind.
    """

    def __init__(self, path: Path, data: bytes) -> None:
        text, rest = glb_chunks(data) if data.startswith(b"glTF") else (data, b"")
        self.tree = parse_gltf(text)
        self.notices: list[str] = []
        self._binary = rest[_CHUNK_HEADER:]
        self._side_files = SideFiles(path)
        self._buffers: dict[int, bytes] = {}
        self._pictures: dict[int, NDArray[np.uint8] | None] = {}

    @property
    def side_files(self) -> tuple[Path, ...]:
        """The buffers and images that have been read from other files so far."""
        return tuple(self._side_files.found)

    def array(self, index: int) -> Floats:
        """Decode an accessor, with a row for each element."""
        accessor = self.tree["accessors"][index]
        count, width, kind = accessor["count"], _WIDTHS[accessor["type"]], accessor["componentType"]
        check_size(count, "points")
        rows = self._rows(accessor, count, width, kind) if "bufferView" in accessor else np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            places = self._rows(sparse["indices"], sparse["count"], 1, sparse["indices"]["componentType"])
            rows[places[:, 0].astype(int)] = self._rows(sparse["values"], sparse["count"], width, kind)
        return _decoded(rows, accessor)

    def geometry(self, primitive: Json) -> tuple[dict[str, Floats], Integers]:
        """Return a primitive's attributes by name, and its triangles. Points and lines have none."""
        mode = primitive.get("mode", _TRIANGLES)
        if mode < _TRIANGLES or "POSITION" not in primitive["attributes"]:
            return {}, np.zeros((0, 3), int)
        wanted = ("POSITION", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_")
        attributes = {key: self.array(at) for key, at in primitive["attributes"].items() if key.startswith(wanted)}
        if packed := primitive.get("extensions", {}).get("KHR_draco_mesh_compression"):
            import DracoPy

            mesh = DracoPy.decode(bytes(self._view(packed["bufferView"])))
            by_number = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
            for key in attributes.keys() & packed["attributes"].keys():
                rows = np.array(by_number[packed["attributes"][key]], float)
                attributes[key] = _decoded(rows, self.tree["accessors"][primitive["attributes"][key]])
            corners, mode = np.asarray(mesh.faces, np.int64).ravel(), _TRIANGLES
        elif "indices" in primitive:
            corners = self.array(primitive["indices"])[:, 0].astype(np.int64)
        else:
            corners = np.arange(len(attributes["POSITION"]))
        if len(corners) and corners.max() >= min(map(len, attributes.values())):
            raise FormatError("a face names a point that the file does not have")
        return attributes, _triangles(corners, mode)

    def look(self, primitive: Json, attributes: dict[str, Floats]) -> MeshMaterial:
        """Return a primitive's base colour, texture, vertex colours and finish."""
        material = self.tree["materials"][primitive["material"]] if "material" in primitive else {}
        paint = material.get("pbrMetallicRoughness", {})
        older = material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness", {})
        texture, factor = (paint.get(f"baseColor{key}", older.get(f"diffuse{key}")) for key in ("Texture", "Factor"))
        base_color: Color | None = None
        if factor:
            red, green, blue, alpha = srgb_of(np.clip(np.array(factor, float), 0, 1), True).tolist()
            base_color = red, green, blue, alpha
        colors = None
        if (linear := attributes.get("COLOR_0")) is not None:
            opaque = np.column_stack([linear, np.ones(len(linear))])[:, :4]
            colors = np.round(255 * srgb_of(opaque.clip(0, 1), True)).astype(np.uint8)
        named = texture, paint.get("metallicRoughnessTexture"), material.get("normalTexture")
        first: Json = next(filter(None, named), {})  # All of its maps take the coordinates of this one.
        uvs = attributes.get(f"TEXCOORD_{first.get('texCoord', 0)}")
        pixels, *maps = (self._picture(own["index"]) if own and uvs is not None else None for own in named)
        finish = gltf_finish(material | paint | material.get("normalTexture", {}), *maps)
        if uvs is None or all(own is None for own in (pixels, *maps)):
            return MeshMaterial(None, None, colors, base_color, finish)
        moved = first.get("extensions", {}).get("KHR_texture_transform", {})
        sine, cosine = np.sin(moved.get("rotation", 0)), np.cos(moved.get("rotation", 0))
        u, v = (uvs * moved.get("scale", 1) @ np.array([[cosine, -sine], [sine, cosine]]) + moved.get("offset", 0)).T
        return MeshMaterial(np.column_stack([u, 1 - v]).astype(np.float32), pixels, colors, base_color, finish)

    def _picture(self, index: int) -> NDArray[np.uint8] | None:
        """Return a texture's pixels; or None, with a notice if it is missing or damaged."""
        texture = self.tree["textures"][index]
        source = texture.get("source", texture.get("extensions", {}).get("EXT_texture_webp", {}).get("source"))
        if source is None:
            return None
        if source not in self._pictures:
            image, self._pictures[source] = self.tree["images"][source], None
            try:
                data = self._fetched(image["uri"]) if "uri" in image else self._view(image["bufferView"])
                self._pictures[source] = pixels_of(Image.open(io.BytesIO(data)))
            except FileNotFoundError as error:
                self.notices.append(f'"{error}" is not in its folder, so it is drawn without that')
            except (OSError, ValueError, SyntaxError):
                self.notices.append("a texture is damaged, so it is drawn without that")
        return self._pictures[source]

    def _fetched(self, uri: str) -> bytes:
        """Return the bytes of a data URI or a side file."""
        return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else self._side_files.get(uri)

    def _view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        if view["buffer"] not in self._buffers:
            uri = self.tree["buffers"][view["buffer"]].get("uri")
            try:
                self._buffers[view["buffer"]] = self._fetched(uri) if uri else self._binary
            except FileNotFoundError as error:
                raise FormatError(f'it needs the file "{error}", which is not in its folder') from None
        return memoryview(self._buffers[view["buffer"]])[view.get("byteOffset", 0) :][: view["byteLength"]]

    def _rows(self, place: Json, count: int, width: int, kind: int) -> Floats:
        """Read elements from a buffer view, as floats."""
        dtype, view = np.dtype(_COMPONENTS[kind]), place["bufferView"]
        stride = self.tree["bufferViews"][view].get("byteStride") or width * dtype.itemsize
        data = bytes(self._view(view)[place.get("byteOffset", 0) :][: count * stride])
        with np.errstate(invalid="ignore"):
            return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize)).astype(float)


def _decoded(rows: Floats, accessor: Json) -> Floats:
    """Scale an accessor's normalised integers, and refuse values that are not finite."""
    if not np.isfinite(rows).all():
        raise FormatError("some of its values are not numbers")
    dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
    return np.maximum(rows / np.iinfo(dtype).max, -1) if accessor.get("normalized") and dtype.kind != "f" else rows


def _triangles(corners: Integers, mode: int) -> Integers:
    """Make triangles of a list, a strip or a fan of indices."""
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(corners) - 2, 0))
    odd = first % 2
    places = (first + 1, first + 2, 0 * first) if mode == _FAN else (first, first + 1 + odd, first + 2 - odd)
    return corners[np.column_stack(places)]
