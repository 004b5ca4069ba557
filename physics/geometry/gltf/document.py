"""The accessors, primitives and materials of a glTF, or of an FBX that has been converted to one."""

import base64
import contextlib
import functools
import io
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from physics.geometry.arrays import Floats, Integers, read_only
from physics.geometry.fbx.reader import converted_fbx
from physics.geometry.gltf.animation import IDENTITY_TRS
from physics.geometry.gltf.container import (
    FAN,
    IMAGE_EXTENSIONS,
    INSTANCING,
    MESHOPT,
    TRIANGLES,
    check_arrays,
    extension_of,
    split_gltf,
)
from physics.geometry.gltf.nodes import trs_matrix
from physics.geometry.mesh_formats import CUT_OFF, FormatError, Json
from physics.geometry.mesh_pieces import Color, MeshMaterial, gltf_finish
from physics.geometry.side_files import SideFiles
from physics.geometry.textures import DAMAGED, KTX2_START, PICTURE_ERRORS, pixels_of, srgb_of, transcode_ktx2
from physics.host.subprocess_call import call_apart

_COMPONENTS: Final = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS: Final = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_KEPT_ARRAYS: Final = 16
_KTX2_SECONDS: Final = 30  # For each texture.


class Gltf:
    """A parsed glTF or GLB, whose buffers and images are read on first use.

    A damaged file raises errors of any kind.
    """

    def __init__(self, path: Path, data: bytes) -> None:
        fbx = converted_fbx(path) if path.suffix.lower() == ".fbx" else None
        self.tree, self._binary = split_gltf(fbx.glb if fbx else data)
        check_arrays(self.tree)
        # The nodes are always in metres with Y up. These say what the file's own numbers were.
        self.metres_per_unit, self.up = (fbx.metres_per_unit, fbx.up) if fbx else (1.0, "Y")
        self._remarks: list[str] = list(fbx.notices) if fbx else []
        self._side_files = SideFiles(path)
        self._buffers: dict[int, bytes] = {}
        self._unpacked: dict[int, bytes] = {}
        self._pictures: dict[int, NDArray[np.uint8] | None] = {}
        # Primitives often share one long array.
        self._array = functools.lru_cache(_KEPT_ARRAYS)(self._decode)

    @property
    def side_files(self) -> tuple[Path, ...]:
        """The buffers and images that have been read from other files so far."""
        return tuple(self._side_files.found)

    @property
    def notices(self) -> list[str]:
        """What has been left out so far."""
        return self._remarks + self._side_files.notices

    def array(self, index: int) -> Floats:
        """Decode an accessor, with a row for each element. Refuse values that are not finite."""
        return _finite(self._array(index))

    def _decode(self, index: int) -> Floats:
        accessor = self.tree["accessors"][index]
        count, width, kind = accessor["count"], _WIDTHS[accessor["type"]], accessor["componentType"]
        rows = self._rows(accessor, count, width, kind) if "bufferView" in accessor else np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            places = self._rows(sparse["indices"], sparse["count"], 1, sparse["indices"]["componentType"])
            rows[places[:, 0].astype(int)] = self._rows(sparse["values"], sparse["count"], width, kind)
        return _normalised(rows, accessor)

    def instances(self, node: Json) -> Floats:
        """Return the transform of each copy of a node's mesh, in the node's frame. Most nodes have one."""
        given = extension_of(node, INSTANCING).get("attributes", {})
        arrays = {key.lower(): self.array(at) for key, at in given.items() if key.lower() in IDENTITY_TRS}
        if not arrays:
            return np.eye(4)[None]
        return trs_matrix(*(arrays.get(key, np.array([default])) for key, default in IDENTITY_TRS.items()))

    def geometry(self, primitive: Json) -> tuple[dict[str, Floats], Integers]:
        """Return a primitive's attributes by name, and its triangles. Points and lines have none."""
        mode = primitive.get("mode", TRIANGLES)
        if mode < TRIANGLES or "POSITION" not in primitive["attributes"]:
            return {}, np.zeros((0, 3), int)
        wanted = ("POSITION", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_")
        attributes = {key: self._array(at) for key, at in primitive["attributes"].items() if key.startswith(wanted)}
        if packed := primitive.get("extensions", {}).get("KHR_draco_mesh_compression"):
            import DracoPy

            mesh = DracoPy.decode(bytes(self._view(packed["bufferView"])))
            by_number = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
            for key in attributes.keys() & packed["attributes"].keys():
                rows = np.array(by_number[packed["attributes"][key]], float)
                attributes[key] = _normalised(rows, self.tree["accessors"][primitive["attributes"][key]])
            corners, mode = np.asarray(mesh.faces, np.int64).ravel(), TRIANGLES
        elif "indices" in primitive:
            corners = self.array(primitive["indices"])[:, 0].astype(np.int64)
        else:
            corners = np.arange(len(attributes["POSITION"]))
        for key, rows in list(attributes.items()):
            if not key.startswith(("TEXCOORD_", "COLOR_")):
                _finite(rows)
            elif len(rows) < len(attributes["POSITION"]):  # A fault in its paint does not cost the mesh.
                del attributes[key]
        if len(corners) and not 0 <= corners.min() <= corners.max() < min(map(len, attributes.values())):
            raise FormatError("a face names a point that the file does not have")
        return attributes, _triangles(corners, mode)

    def look(self, primitive: Json, attributes: dict[str, Floats]) -> MeshMaterial:
        """Return a primitive's base colour, texture, vertex colours and finish."""
        material = self.tree["materials"][primitive["material"]] if "material" in primitive else {}
        paint, named, factor = material.get("pbrMetallicRoughness", {}), _maps_of(material), _base(material, "Factor")
        base_color: Color | None = None
        if factor:
            red, green, blue, alpha = srgb_of(np.clip(np.array(factor, float), 0, 1)).tolist()
            base_color = red, green, blue, alpha
        colors = None
        if (linear := attributes.get("COLOR_0")) is not None:
            opaque = np.column_stack([linear, np.ones(len(linear))])[:, :4]
            colors = np.round(255 * srgb_of(np.nan_to_num(opaque).clip(0, 1))).astype(np.uint8)
        first: Json = next(filter(None, named), {})  # All of its maps take the coordinates of this one.
        uvs = attributes.get(f"TEXCOORD_{first.get('texCoord', 0)}")
        pixels, *maps = (self._picture(own["index"]) if own and uvs is not None else None for own in named)
        finish = gltf_finish(material | paint | material.get("normalTexture", {}), *maps)
        if uvs is None or all(own is None for own in (pixels, *maps)):
            return MeshMaterial(None, None, colors, base_color, finish)
        moved = first.get("extensions", {}).get("KHR_texture_transform", {})
        sine, cosine = np.sin(moved.get("rotation", 0)), np.cos(moved.get("rotation", 0))
        u, v = (uvs * moved.get("scale", 1) @ np.array([[cosine, -sine], [sine, cosine]]) + moved.get("offset", 0)).T
        return MeshMaterial(
            np.nan_to_num(np.column_stack([u, 1 - v]).astype(np.float32)), pixels, colors, base_color, finish
        )

    def _picture(self, texture: int) -> NDArray[np.uint8] | None:
        """Return a texture's pixels; or None, with a notice if it is missing or damaged."""
        if (source := self._source_of(texture)) is None:
            self._remark("a texture has no image that Ballast reads, so it is drawn without that")
            return None
        if source not in self._pictures:
            self._pictures[source] = None
            try:
                if (data := self._image(source)).startswith(KTX2_START):
                    self._transcode()
                else:
                    self._pictures[source] = pixels_of(Image.open(io.BytesIO(data)))
            except FileNotFoundError:
                pass  # `SideFiles` has noted it.
            except PICTURE_ERRORS:
                self._remark(DAMAGED)
        return self._pictures[source]

    def _transcode(self) -> None:
        """Decode the KTX2 images of all materials, in one child process."""
        files: dict[int, bytes] = {}
        for named in (own for material in self.tree["materials"] for own in _maps_of(material) if own):
            with contextlib.suppress(*PICTURE_ERRORS):
                source = self._source_of(named["index"])
                if source is not None and (data := self._image(source)).startswith(KTX2_START):
                    files[source] = data
        try:
            function = f"{transcode_ktx2.__module__}:{transcode_ktx2.__name__}"
            results = call_apart(function, list(files.values()), seconds=_KTX2_SECONDS * len(files))
        except ChildProcessError:
            results = ["could not be decoded"] * len(files)
        for source, result in zip(files, results, strict=True):
            if isinstance(result, str):
                self._remark(f"a KTX2 texture {result}, so it is drawn without that")
            self._pictures[source] = None if isinstance(result, str) else read_only(result, np.uint8)

    def _remark(self, notice: str) -> None:
        if notice not in self._remarks:
            self._remarks.append(notice)

    def _source_of(self, index: int) -> int | None:
        texture = self.tree["textures"][index]
        source: int | None = texture.get("source", extension_of(texture, *IMAGE_EXTENSIONS).get("source"))
        return source

    def _image(self, index: int) -> bytes:
        image = self.tree["images"][index]
        return self._fetched(image["uri"]) if "uri" in image else bytes(self._view(image["bufferView"]))

    def _fetched(self, uri: str) -> bytes:
        """Return the bytes of a data URI or a side file."""
        return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else self._side_files.get(uri)

    def _view(self, index: int) -> memoryview:
        view = self.tree["bufferViews"][index]
        if not (packed := extension_of(view, *MESHOPT)):
            return self._slice(view)
        if index not in self._unpacked:
            import meshopt

            layout = packed["count"], packed["byteStride"], packed["mode"], packed.get("filter")
            self._unpacked[index] = meshopt.decode_gltf_buffer(self._slice(packed), *layout).tobytes()
        return memoryview(self._unpacked[index])

    def _slice(self, view: Json) -> memoryview:
        if view["buffer"] not in self._buffers:
            uri = self.tree["buffers"][view["buffer"]].get("uri")
            try:
                self._buffers[view["buffer"]] = self._fetched(uri) if uri else self._binary
            except FileNotFoundError as error:
                raise FormatError(f'it needs the file "{error}", which is not in its folder') from None
        data = memoryview(self._buffers[view["buffer"]])[view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) < view["byteLength"]:
            uri = self.tree["buffers"][view["buffer"]].get("uri", "data:")
            raise FormatError(CUT_OFF if uri.startswith("data:") else f'its buffer "{uri}" is cut off')
        return data

    def _rows(self, place: Json, count: int, width: int, kind: int) -> Floats:
        """Read elements from a buffer view, as floats."""
        dtype, view = np.dtype(_COMPONENTS[kind]), place["bufferView"]
        stride = self.tree["bufferViews"][view].get("byteStride") or width * dtype.itemsize
        data = bytes(self._view(view)[place.get("byteOffset", 0) :][: count * stride])
        with np.errstate(invalid="ignore"):
            return np.ndarray((count, width), dtype, data, strides=(stride, dtype.itemsize)).astype(float)


def _base(material: Json, key: str) -> Any:
    """Return the "Texture" or the "Factor" of a material's base colour, or None."""
    older = extension_of(material, "KHR_materials_pbrSpecularGlossiness")
    return material.get("pbrMetallicRoughness", {}).get(f"baseColor{key}", older.get(f"diffuse{key}"))


def _maps_of(material: Json) -> tuple[Json | None, ...]:
    """Return a material's references to its colour, roughness and normal maps."""
    roughness = material.get("pbrMetallicRoughness", {}).get("metallicRoughnessTexture")
    return _base(material, "Texture"), roughness, material.get("normalTexture")


def _finite(rows: Floats) -> Floats:
    if not np.isfinite(rows).all():
        raise FormatError("some of its values are not numbers")
    return rows


def _normalised(rows: Floats, accessor: Json) -> Floats:
    """Scale an accessor's integers to fractions, if it says that they are normalised."""
    dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
    return np.maximum(rows / np.iinfo(dtype).max, -1) if accessor.get("normalized") and dtype.kind != "f" else rows


def _triangles(corners: Integers, mode: int) -> Integers:
    """Make triangles of a list, a strip or a fan of indices."""
    if mode == TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(corners) - 2, 0))
    odd = first % 2
    places = (first + 1, first + 2, 0 * first) if mode == FAN else (first, first + 1 + odd, first + 2 - odd)
    return corners[np.column_stack(places)]
