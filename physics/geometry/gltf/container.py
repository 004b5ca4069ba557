"""A glTF's JSON and chunks, the extensions that it requires, and its size. It is quick to import."""

import contextlib
import json
import re
import struct
from collections import Counter
from pathlib import Path
from typing import Final

from physics.file_input import decode_text
from physics.geometry.file_cache import read_mesh_bytes, report_damage
from physics.geometry.mesh_formats import CUT_OFF, GLTF_FILES, FormatError, Json, check_size, check_unpacked

TRIANGLES, FAN = 4, 6  # Modes of a primitive. Strips lie between.
INSTANCING: Final = "EXT_mesh_gpu_instancing"
MESHOPT: Final = ("EXT_meshopt_compression", "KHR_meshopt_compression")
# Each gives a texture an image in another format.
IMAGE_EXTENSIONS: Final = ("EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif", "MSFT_texture_dds")
_READ: Final = {
    *("KHR_draco_mesh_compression", "KHR_mesh_quantization", "KHR_texture_transform"),
    *(INSTANCING, *MESHOPT, *IMAGE_EXTENSIONS),
}
# These move no triangle, so a file can be read without them.
_DISPENSABLE: Final = re.compile(r"(KHR_(materials|texture|lights|physics|implicit)|EXT_(texture|lights)|OMI)_.*|VRM.*")
_CHUNK_HEADER: Final = 8


def split_gltf(data: bytes) -> tuple[Json, bytes]:
    """Return the JSON and the binary chunk of a glTF or a GLB. Refuse one that needs an extension to be read."""
    binary = b""
    if data.startswith(b"glTF"):
        if len(data) < 20 or len(data) < int.from_bytes(data[8:12], "little"):
            raise FormatError(CUT_OFF)
        version, length, tree_length = struct.unpack_from("<3I", data, 4)
        if version == 1:
            raise FormatError("it is glTF 1; export it as glTF 2")
        data, binary = data[20 : 20 + tree_length], data[20 + tree_length + _CHUNK_HEADER : length]
    try:
        tree: Json = json.loads(decode_text(data, fallback="cp1252"))
    except json.JSONDecodeError as error:
        raise FormatError(f"{CUT_OFF}, or is not a glTF file (line {error.lineno}: {error.msg})") from None
    for extension in tree.get("extensionsRequired", []):
        if extension not in _READ and not _DISPENSABLE.fullmatch(extension):
            raise FormatError(f"it needs the glTF extension {extension}; export it without that")
    return tree, binary


def extension_notices(tree: Json, also_read: tuple[str, ...] = ()) -> list[str]:
    """Return a notice for each extension that a file requires and that is passed over."""
    return [
        f"it requires the glTF extension {extension}, and is read without that"
        for extension in tree.get("extensionsRequired", [])
        if extension not in _READ and extension not in also_read
    ]


def passed_over_in(file: str) -> list[str]:
    """Return those notices for a mesh file, each with its name. One that cannot be read is refused when it is used."""
    path = Path(file)
    with contextlib.suppress(OSError, ValueError):
        if path.suffix.lower() in GLTF_FILES and path.is_file():
            with report_damage(path):
                return [f"{path.name}: {notice}." for notice in extension_notices(split_gltf(read_mesh_bytes(path))[0])]
    return []


def extension_of(item: Json, *names: str) -> Json:
    """Return an item's object for the first of some extensions that it has, or else an empty one."""
    extensions: dict[str, Json] = item.get("extensions", {})
    return next((extensions[name] for name in names if name in extensions), {})


def check_arrays(tree: Json) -> None:
    """Refuse a glTF whose arrays would expand too far: one may be compressed, or have no bytes at all."""
    accessors = tree.get("accessors", [])
    check_size(max((accessor["count"] for accessor in accessors), default=0), "points")
    check_size(sum(accessor["count"] for accessor in accessors if "bufferView" not in accessor) // 8, "points")
    packed = filter(None, (extension_of(view, *MESHOPT) for view in tree.get("bufferViews", [])))
    check_unpacked(sum(abs(view["count"] * view["byteStride"]) for view in packed))


def triangle_count(tree: Json, mesh: int) -> int:
    """Return how many triangles a mesh declares."""
    return sum(
        tree["accessors"][at]["count"] // (3 if part.get("mode", TRIANGLES) == TRIANGLES else 1)
        for part in tree["meshes"][mesh]["primitives"]
        if part.get("mode", TRIANGLES) >= TRIANGLES
        and (at := part.get("indices", part["attributes"].get("POSITION"))) is not None
    )


def check_triangles(tree: Json, nodes: list[Json]) -> None:
    """Refuse some nodes if their meshes have too many triangles, each counted as often as it is placed."""
    placings: Counter[int] = Counter()
    for node in (node for node in nodes if "mesh" in node):
        arrays = extension_of(node, INSTANCING).get("attributes", {}).values()
        placings[node["mesh"]] += max((tree["accessors"][at]["count"] for at in arrays), default=1)
    check_size(sum(triangle_count(tree, mesh) * count for mesh, count in placings.items()))
