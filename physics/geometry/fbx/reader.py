"""Checks an FBX's length and size, and has a child process convert it. It is quick to import."""

import re
import struct
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Final

from physics.file_input import decode_text
from physics.geometry.file_cache import kept_by_stamp, read_mesh_bytes
from physics.geometry.mesh_formats import CUT_OFF, FormatError, check_size, check_unpacked
from physics.host.subprocess_call import call_apart

_BINARY_START: Final = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD: Final = 27
_ITEM_SIZES: Final = {b"b": 1, b"c": 1, b"i": 4, b"f": 4, b"l": 8, b"d": 8}
# How long ufbx may take before it counts as hung.
_SECONDS, _SECONDS_PER_BYTE = 60, 5e-6


@dataclass(frozen=True, eq=False)
class ConvertedFbx:
    """An FBX as a GLB, in metres and with Y up, and what the file's own numbers were."""

    glb: bytes
    metres_per_unit: float
    up: str
    notices: tuple[str, ...]


@kept_by_stamp(4)  # One file is asked whether it has a skin, and then read as a mesh or as a ragdoll.
def converted_fbx(path: Path) -> ConvertedFbx:
    """Convert an FBX, or raise FormatError. ufbx is native, so a damaged file must not reach it in this process."""
    if not find_spec("ufbx"):
        raise FormatError("FBX needs the package ufbx, which on Windows needs Python 3.13 or earlier; or use glTF")
    data = read_mesh_bytes(path)
    data = _checked_binary(data) if _BINARY_START.startswith(data[: len(_BINARY_START)]) else _checked_text(data)
    try:
        result: ConvertedFbx | str = call_apart(
            "physics.geometry.fbx.converter:convert", path, data, seconds=_SECONDS + _SECONDS_PER_BYTE * len(data)
        )
    except ChildProcessError as error:
        raise FormatError(f"the file is damaged or cut off, or is no .fbx file ({str(error)[:100]})") from None
    if isinstance(result, str):
        raise FormatError(result)
    return result


def _checked_binary(data: bytes) -> bytes:
    """Walk the records, to refuse a file that is cut off or whose arrays unpack too far, before any is unpacked."""
    try:
        order = ">" if data[22:23] == b"\1" else "<"
        (version,) = struct.unpack_from(f"{order}I", data, 23)
        header = struct.Struct(f"{order}3QB" if version >= 7500 else f"{order}3IB")
        at, section_end, unpacked, points = _FIRST_RECORD, 0, 0, 0
        while True:
            end, count, length, name_length = header.unpack_from(data, at)
            if end > len(data):
                raise FormatError(CUT_OFF)
            if not end and at >= section_end:  # An empty record closes each list, and so the file.
                break
            values, section_end = at + header.size + name_length, max(section_end, end)
            if count and (size := _ITEM_SIZES.get(data[values : values + 1])):
                (items,) = struct.unpack_from(f"{order}I", data, values + 1)
                unpacked += size * items
                points = max(points, items // 3 * (data[at + header.size : values] == b"Vertices"))
            at = values + length
    except (struct.error, OverflowError):
        raise FormatError(CUT_OFF) from None
    check_unpacked(unpacked)
    check_size(points, "points")
    return data


def _checked_text(data: bytes) -> bytes:
    """Return an ASCII FBX as UTF-8, and refuse one that is cut off."""
    text = decode_text(data, fallback="cp1252")
    if "FBX" not in text[:10_000]:
        raise FormatError("it is not an FBX file")
    check_size(max(map(int, re.findall(r"Vertices: \*(\d{1,18})", text)), default=0) // 3, "points")
    bare = re.sub(r'"[^"\n]*"|;.*', "", text)
    # Since version 6, connections follow the objects.
    is_old = re.search(r"FBXVersion: *[0-5]\d{3}\b", bare)
    if bare.count("{") > bare.count("}") or not bare.rstrip().endswith("}") or not (is_old or "Connections:" in bare):
        raise FormatError(CUT_OFF)
    return text.encode()
