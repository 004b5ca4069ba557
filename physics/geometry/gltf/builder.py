"""Collects the lists and the one buffer of a glTF, and packs them as a file."""

import base64
import io
import json
import struct
from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from physics.geometry.mesh_formats import Json
from physics.geometry.mesh_pieces import Color, MeshPiece
from physics.geometry.textures import linear_of

_COMPONENTS: Final = {"u1": 5121, "<u4": 5125, "<f4": 5126}
_TYPES: Final = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTICES, INDICES = 34962, 34963
_WHITE: Final = (1.0, 1.0, 1.0, 1.0)


class Builder:
    """A glTF that is being written. Methods that add an item return its index."""

    def __init__(self) -> None:
        self.tree: Json = {"asset": {"version": "2.0", "generator": "Ballast"}, "scene": 0, "scenes": [{}]}
        self._buffer = bytearray()
        self._shared: dict[tuple[str, str], int] = {}
        # By identity, so each is held here too.
        self._geometries: dict[MeshPiece, Json] = {}
        self._textures: dict[int, tuple[int, object]] = {}

    def add(self, key: str, item: Json, extension: str = "") -> int:
        """Append an item to one of the file's lists, or of an extension's."""
        owner = self.tree.setdefault("extensions", {}).setdefault(extension, {}) if extension else self.tree
        owner.setdefault(key, []).append(item)
        return len(owner[key]) - 1

    def shared(self, key: str, item: Json, extension: str = "") -> int:
        """Append an item as `add` does, unless an equal one was shared before."""
        identity = key, json.dumps(item)
        if identity not in self._shared:
            self._shared[identity] = self.add(key, item, extension)
        return self._shared[identity]

    def node(self, item: Json, parent: int | None = None) -> int:
        """Add a node under a parent, or else to the scene."""
        index = self.add("nodes", item)
        if parent is None:
            self.tree["scenes"][0].setdefault("nodes", []).append(index)
        else:
            self.tree["nodes"][parent].setdefault("children", []).append(index)
        return index

    def accessor(self, rows: ArrayLike, kind: str = "<f4", target: int | None = None, bounded: bool = False) -> int:
        """Add an array to the buffer, and an accessor for it. If `bounded`, that has a `min` and a `max`."""
        array = np.asarray(rows, kind)
        array = array.reshape(len(array), -1)
        item = {
            "bufferView": self.view(array.tobytes(), target),
            "componentType": _COMPONENTS[kind],
            "count": len(array),
            "type": _TYPES[array.shape[1]],
        }
        bounds = {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()} if bounded else {}
        return self.add("accessors", item | bounds)

    def primitive(self, piece: MeshPiece, paint: Color | None = None) -> Json:
        """Return a primitive that draws a piece. `paint` is for a piece that has no colours of its own."""
        if piece not in self._geometries:
            self._geometries[piece] = self._geometry(piece)
        is_plain = piece.base_color is None and piece.texture is None and piece.colors is None
        color = (paint if is_plain else piece.base_color) or _WHITE
        surface: Json = {"baseColorFactor": linear_of(np.array(color)).round(5).tolist(), "metallicFactor": 0}
        if piece.texture is not None and piece.uvs is not None:
            surface["baseColorTexture"] = {"index": self._texture(piece.texture)}
        material = {"pbrMetallicRoughness": surface | {"roughnessFactor": 0.6}, "doubleSided": True}
        painted = {"material": self.shared("materials", material | ({"alphaMode": "BLEND"} if color[3] < 1 else {}))}
        return self._geometries[piece] | ({} if is_plain and paint is None else painted)

    def mesh(self, pieces: Sequence[MeshPiece], paint: Color | None = None, **keys: Any) -> int:
        """Add a mesh of some pieces, unless an equal one is there."""
        return self.shared("meshes", {"primitives": [self.primitive(piece, paint) for piece in pieces], **keys})

    def packed(self, binary: bool) -> bytes:
        """Return the file's bytes: as .glb, or as a .gltf that holds its own buffer."""
        data, tree = bytes(self._buffer), self.tree.copy()
        if data:
            uri = {} if binary else {"uri": f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"}
            tree["buffers"] = [{"byteLength": len(data)} | uri]
        if not binary:
            return json.dumps(tree, indent=1, allow_nan=False).encode() + b"\n"
        text = json.dumps(tree, separators=(",", ":"), allow_nan=False).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", data)]
        body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks if chunk)
        return struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body

    def view(self, data: bytes, target: int | None = None) -> int:
        """Add bytes to the buffer, and a buffer view of them."""
        item = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)}
        self._buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", item | ({"target": target} if target else {}))

    def _geometry(self, piece: MeshPiece) -> Json:
        arrays: dict[str, Any] = {"POSITION": piece.vertices, "NORMAL": piece.normals}
        if piece.uvs is not None:
            arrays["TEXCOORD_0"] = piece.uvs * (1, -1) + (0, 1)
        if piece.colors is not None:
            arrays["COLOR_0"] = linear_of(piece.colors / 255)
        return {
            "attributes": {
                key: self.accessor(rows, target=VERTICES, bounded=key == "POSITION") for key, rows in arrays.items()
            },
            "indices": self.accessor(piece.triangles.ravel(), "<u4", INDICES),
        }

    def _texture(self, pixels: NDArray[np.uint8]) -> int:
        if id(pixels) not in self._textures:
            Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=3)
            source = self.add("images", {"bufferView": self.view(file.getvalue()), "mimeType": "image/png"})
            self._textures[id(pixels)] = self.add("textures", {"source": source}), pixels
        return self._textures[id(pixels)][0]


def placement(position: ArrayLike, turn: ArrayLike, scale: ArrayLike = (1, 1, 1)) -> Json:
    """Return a node's translation, rotation and scale, without those that have their defaults."""
    keys = {"translation": (position, [0, 0, 0]), "rotation": (turn, [0, 0, 0, 1]), "scale": (scale, [1, 1, 1])}
    lists = {key: (np.add(value, 0.0).tolist(), default) for key, (value, default) in keys.items()}
    return {key: value for key, (value, default) in lists.items() if value != default}
