"""Readies each mesh format for trimesh, which reads much that is cut off or unusual as some other shape."""

import io
import itertools
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from physics.file_input import decode_text
from physics.geometry.arrays import Floats
from physics.model.limits import LARGEST_MESH_FILE, MOST_TRIANGLES, over_limit

Json = dict[str, Any]

CUT_OFF: Final = "the file is cut off"
# Beyond this, the fifth powers of lengths that inertia needs are not safe at any scale that a scene allows.
_LARGEST_COORDINATE: Final = 1e15
_STL_HEADER, _STL_TRIANGLE = 84, 50
_PLY_HEADER: Final = 100_000  # At most, in bytes.
_DECIMAL_COMMA: Final = re.compile(r"\d,\d")
_OBJ_FACE: Final = re.compile(r"(?: -?[1-9]\d*(?:/-?\d*){0,2}){3,}")
_OBJ_NORMAL_INDEX: Final = re.compile(r"//-?\d*|(?<=\d)/(?= |$)|(/-?\d+)/-?\d*")


class FormatError(ValueError):
    """A mesh file is faulty. The message is worded to follow the file's name."""


@dataclass(frozen=True)
class PreparedMesh:
    """A file's bytes, checked and rewritten so that trimesh reads them rightly."""

    data: bytes
    file_type: str
    up: str | None = None  # "Y" or "Z", if the file or its format states it.


def check_size(count: int, things: str = "triangles") -> None:
    """Refuse too many triangles or points. A file that has no indices holds three points for each triangle."""
    if count > (most := MOST_TRIANGLES * (3 if things == "points" else 1)):
        raise FormatError(over_limit(count, most, things))


def check_unpacked(size: int) -> None:
    """Refuse a compressed file that would unpack to too many bytes."""
    if size > LARGEST_MESH_FILE:
        raise FormatError(f"it unpacks to more than the limit of {LARGEST_MESH_FILE / 1e6:,g} MB")


def check_coordinates(vertices: Floats) -> None:
    """Refuse points that are not finite, or are too far out for their inertia to be."""
    if not (abs(vertices) <= _LARGEST_COORDINATE).all():
        raise FormatError(f"some of its points are not numbers, or are beyond {_LARGEST_COORDINATE:g}")


def _text_of(data: bytes) -> str:
    return decode_text(data, fallback="cp1252")


def _refuse_decimal_commas(text: str, start: int = 0) -> None:
    """Refuse decimal commas in lines of numbers. Lines that start with other words hold names and notes."""
    if "," in text and (found := re.compile(r"^[ \t]*(?:vertex|[-+\d])[^#\n]*\d,\d.*", re.M).search(text, start)):
        raise _bad_line(text.count("\n", 0, found.start()) + 1, found[0], "numbers")


def _bad_line(number: int, line: str, wanted: str) -> FormatError:
    advice = "; write decimals with a point" if _DECIMAL_COMMA.search(line) else ""
    return FormatError(f'line {number} should hold {wanted}, but is "{line.strip()[:60]}"{advice}')


def _prepare_obj(data: bytes) -> PreparedMesh:
    """Rewrite the lines that matter, singly spaced, with indices counted from the start and no normals."""
    check_size(data.count(b"\nf"))
    lines: list[str] = []
    points: list[list[str]] = []
    counts, carried = {"v": 0, "vt": 0}, ""
    for number, line in enumerate(_text_of(data).split("\n"), 1):
        line, carried = carried + line, ""
        if line.endswith("\\") and "#" not in line:
            carried = line[:-1] + " "
            continue
        keyword, *words = line.partition("#")[0].split() or [""]
        if keyword in counts:
            if len(words) < (3 if keyword == "v" else 1) or not _are_numbers(words):
                raise _bad_line(number, line, "a point's numbers")
            counts[keyword] += 1
            if keyword == "v":
                points.append(words)
            else:
                lines.append(f"vt {words[0]} {words[1] if len(words) > 1 else 0}")
        elif keyword == "f":
            corners = " " + " ".join(words)
            if not _OBJ_FACE.fullmatch(corners):
                raise _bad_line(number, line, "a face of three or more corners, counted from 1")
            corners = _OBJ_NORMAL_INDEX.sub(r"\1", corners) if "/" in corners else corners
            lines.append("f" + (_counted_from_start(corners, counts, number) if "-" in corners else corners))
        elif keyword in ("mtllib", "usemtl"):
            lines.append(" ".join([keyword, *line.split()[1:]]))
    width = 6 if all(len(words) >= 6 for words in points) else 3
    return PreparedMesh("\n".join([*("v " + " ".join(words[:width]) for words in points), *lines]).encode(), "obj")


def _are_numbers(words: list[str]) -> bool:
    try:
        for word in words:
            float(word)
    except ValueError:
        return False
    return True


def _counted_from_start(corners: str, counts: dict[str, int], number: int) -> str:
    """Make a face's indices absolute.

    A negative one counts back from its own line, but trimesh would count from the end of the file.
    """
    rows = [
        [
            int(index) + (count + 1 if index.startswith("-") else 0)
            for index, count in zip(corner.split("/"), counts.values(), strict=False)
        ]
        for corner in corners.split()
    ]
    if min(map(min, rows)) < 1:
        raise FormatError(f"line {number} names a point before the first")
    return "".join(" " + "/".join(map(str, row)) for row in rows)


def _prepare_stl(data: bytes) -> PreparedMesh:
    declared = int.from_bytes(data[80:_STL_HEADER], "little")
    end = _STL_HEADER + _STL_TRIANGLE * declared
    # A binary file may start with "solid" too, but its length follows from its count.
    if len(data) != end and re.match(r"\s*solid.*\s*(facet|endsolid)", _text_of(data[:2000]), re.I):
        text = _text_of(data).lower()
        if text.rfind("endsolid") < text.rfind("vertex"):
            raise FormatError(f'{CUT_OFF}: it does not end with "endsolid"')
        _refuse_decimal_commas(text)
        # Names may hold keywords, and trimesh looks for those anywhere.
        text = re.sub(r"(?m)^\s*((?:end)?solid).*", r"\1", text)
        return PreparedMesh(text.encode("ascii", "replace") + b"\n", "stl")
    if len(data) < end:
        raise FormatError(f"{CUT_OFF}, or is not an STL file")
    check_size(declared)
    return PreparedMesh(data[:end], "stl")


def _prepare_off(data: bytes) -> PreparedMesh:
    text = _text_of(data)
    _refuse_decimal_commas(text)
    header = re.match(r"\s*[A-Z]*OFF\s*(\d+)\s+(\d+).*", body := re.sub(r"#.*", "", text))
    if not header:
        raise FormatError('it does not start with "OFF" and its counts')
    check_size(int(header[1]), "points")
    check_size(int(header[2]))
    rows = [line for line in body[header.end() :].split("\n") if line.strip()]
    _check_rows(rows, int(header[1]) + int(header[2]), ends_with_face=int(header[2]) > 0)
    return PreparedMesh("\n".join(["OFF", f"{header[1]} {header[2]} 0", *rows]).encode(), "off")


def _prepare_ply(data: bytes) -> PreparedMesh:
    for kind, count in re.findall(rb"element\s+(\S+)\s+(\d+)", data[:_PLY_HEADER].partition(b"end_header")[0]):
        check_size(int(count), "triangles" if kind == b"face" else "points")
    # trimesh takes the second line for the format, so comments before it are left out.
    if start := re.match(rb"ply\s+(comment.*\n\s*)*(?=format binary)", data):
        if b"end_header" not in data:
            raise FormatError(CUT_OFF)
        return PreparedMesh(b"ply\n" + data[start.end() :], "ply")
    text = _text_of(data)
    header, found, body = text.partition("end_header")
    if not found or not header.lstrip().lower().startswith("ply"):
        raise FormatError(f"{CUT_OFF}, or is not a PLY file")
    _refuse_decimal_commas(text, len(header))
    declared = [line.strip() for line in header.split("\n") if line.strip()]
    declared[1:] = itertools.dropwhile(lambda line: line.startswith("comment"), declared[1:])
    rows = [line.strip() for line in body.split("\n") if line.strip()]
    elements = re.findall(r"(?m)^\s*element\s+(\S+)\s+(\d+)", header)
    _check_rows(
        rows,
        sum(int(count) for _, count in elements),
        ends_with_face=bool(elements) and elements[-1][0] == "face" and elements[-1][1] != "0",
    )
    return PreparedMesh("\n".join([*declared, found, *rows, ""]).encode(), "ply")


def _check_rows(rows: list[str], declared: int, ends_with_face: bool) -> None:
    """Refuse a text file that is cut off, between its rows or within its last face."""
    if len(rows) < declared:
        raise FormatError(f"{CUT_OFF}: it has {len(rows)} of the {declared} rows that it declares")
    if ends_with_face and (words := rows[declared - 1].split())[0].isdecimal() and len(words) <= int(words[0]):
        raise FormatError(f"{CUT_OFF} in its last face")


def _refuse_entities(text: str) -> None:
    if "<!ENTITY" in text:
        raise FormatError("it declares XML entities, which a mesh has no use for")


def _prepare_dae(data: bytes) -> PreparedMesh:
    _refuse_entities(text := _text_of(data))
    return PreparedMesh(data, "dae", "Z" if re.search(r"<up_axis>\s*Z_UP", text) else "Y")


def _prepare_3mf(data: bytes) -> PreparedMesh:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))
        for model in (archive.read(name) for name in archive.namelist() if name.lower().endswith(".model")):
            _refuse_entities(_text_of(model))
            check_size(model.count(b"<triangle "))
    return PreparedMesh(data, "3mf", "Z")


PREPARERS: Final[dict[str, Callable[[bytes], PreparedMesh]]] = {
    ".obj": _prepare_obj,
    ".stl": _prepare_stl,
    ".ply": _prepare_ply,
    ".off": _prepare_off,
    ".dae": _prepare_dae,
    ".3mf": _prepare_3mf,
}
# The formats that have nodes, skins and animations. Each is read as a glTF.
GLTF_FILES: Final = (".glb", ".gltf", ".vrm")
NODE_FILES: Final = (*GLTF_FILES, ".fbx")
MESH_SUFFIXES: Final = (*NODE_FILES, *PREPARERS)
