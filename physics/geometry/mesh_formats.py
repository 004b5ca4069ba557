"""Readies each mesh format for trimesh, which reads much that is cut off or unusual as some other shape."""

import io
import itertools
import json
import re
import struct
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

from physics.file_input import decode_text
from physics.geometry.arrays import Floats
from physics.model.limits import LARGEST_MESH_FILE, MOST_TRIANGLES, over_limit

Json = dict[str, Any]

_CUT_OFF: Final = "the file is cut off"
# Beyond this, the fifth powers of lengths that inertia needs are not safe at any scale that a scene allows.
_LARGEST_COORDINATE: Final = 1e15
_STL_HEADER, _STL_TRIANGLE = 84, 50
_PLY_HEADER: Final = 100_000  # At most, in bytes.
_DECIMAL_COMMA: Final = re.compile(r"\d,\d")
_OBJ_FACE: Final = re.compile(r"(?: -?[1-9]\d*(?:/-?\d*){0,2}){3,}")
_OBJ_NORMAL_INDEX: Final = re.compile(r"//-?\d*|(?<=\d)/(?= |$)|(/-?\d+)/-?\d*")
# Extensions that change no geometry, or that trimesh reads.
_HARMLESS_EXTENSIONS: Final = re.compile(
    r"KHR_(draco_mesh_compression|materials_.*|texture_.*|lights_.*|physics_.*|implicit_shapes|mesh_quantization)"
    r"|EXT_texture_.*|OMI_.*"
)


class FormatError(ValueError):
    """A mesh file is faulty. The message is worded to follow the file's name."""


@dataclass(frozen=True)
class PreparedMesh:
    """A file's bytes, checked and rewritten so that trimesh reads them rightly."""

    data: bytes
    file_type: str
    z_up: bool = False


def check_size(count: int, things: str = "triangles") -> None:
    """Refuse too many triangles or points. A file that has no indices holds three points for each triangle."""
    if count > (most := MOST_TRIANGLES * (3 if things == "points" else 1)):
        raise FormatError(over_limit(count, most, things))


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
            raise FormatError(f'{_CUT_OFF}: it does not end with "endsolid"')
        _refuse_decimal_commas(text)
        # Names may hold keywords, and trimesh looks for those anywhere.
        text = re.sub(r"(?m)^\s*((?:end)?solid).*", r"\1", text)
        return PreparedMesh(text.encode("ascii", "replace") + b"\n", "stl", z_up=True)
    if len(data) < end:
        raise FormatError(f"{_CUT_OFF}, or is not an STL file")
    check_size(declared)
    return PreparedMesh(data[:end], "stl", z_up=True)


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
            raise FormatError(_CUT_OFF)
        return PreparedMesh(b"ply\n" + data[start.end() :], "ply")
    text = _text_of(data)
    header, found, body = text.partition("end_header")
    if not found or not header.lstrip().lower().startswith("ply"):
        raise FormatError(f"{_CUT_OFF}, or is not a PLY file")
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
        raise FormatError(f"{_CUT_OFF}: it has {len(rows)} of the {declared} rows that it declares")
    if ends_with_face and (words := rows[declared - 1].split())[0].isdecimal() and len(words) <= int(words[0]):
        raise FormatError(f"{_CUT_OFF} in its last face")


def _prepare_gltf(data: bytes) -> PreparedMesh:
    if data.startswith(b"glTF"):
        return _prepare_glb(data)
    return PreparedMesh(_prepare_gltf_json(data), "gltf")


def glb_chunks(data: bytes) -> tuple[bytes, bytes]:
    """Split a GLB into its JSON, and the chunks that follow it, each with its header."""
    if not data.startswith(b"glTF"):
        raise FormatError("it is not a binary glTF file")
    if len(data) < 20 or len(data) < int.from_bytes(data[8:12], "little"):
        raise FormatError(_CUT_OFF)
    length, tree_length = struct.unpack_from("<2I", data, 8)
    return data[20 : 20 + tree_length], data[20 + tree_length : length]


def _prepare_glb(data: bytes) -> PreparedMesh:
    text, rest = glb_chunks(data)
    tree = _prepare_gltf_json(text)
    tree += b" " * (-len(tree) % 4)
    header = struct.pack("<8s2I4s", data[:8], 20 + len(tree) + len(rest), len(tree), b"JSON")
    return PreparedMesh(header + tree + rest, "glb")


def parse_gltf(data: bytes) -> Json:
    """Parse a glTF's JSON, and refuse one that requires an extension which cannot be read."""
    try:
        tree: Json = json.loads(_text_of(data))
    except json.JSONDecodeError as error:
        raise FormatError(f"{_CUT_OFF}, or is not a glTF file (line {error.lineno}: {error.msg})") from None
    for extension in tree.get("extensionsRequired", []):
        if not _HARMLESS_EXTENSIONS.fullmatch(extension):
            raise FormatError(f"it needs the glTF extension {extension}; export it without that")
    return tree


def _prepare_gltf_json(data: bytes) -> bytes:
    """Refuse what trimesh would misread, and give a scene to a file that has none."""
    tree = parse_gltf(data)
    _check_gltf_size(tree)
    for primitive in (primitive for mesh in tree.get("meshes", []) for primitive in mesh["primitives"]):
        indices = primitive["attributes"].get("POSITION"), primitive.get("indices")
        used = [tree["accessors"][index] for index in indices if index is not None]
        if any("sparse" in accessor or accessor.get("normalized") for accessor in used):
            raise FormatError("its points are sparse or normalised integers; export it without compression")
        if primitive.get("mode") == 6:
            raise FormatError("it has triangle fans; export it with plain triangles")
    if not tree.get("scenes"):
        # A library of parts. Show them all.
        nodes = tree["nodes"] = tree.get("nodes") or [{"mesh": index} for index in range(len(tree.get("meshes", [])))]
        children = {child for node in nodes for child in node.get("children", [])}
        tree |= {"scene": 0, "scenes": [{"nodes": [index for index in range(len(nodes)) if index not in children]}]}
    return json.dumps(tree).encode()


def _check_gltf_size(tree: Json) -> None:
    """Refuse a glTF that would expand too far: an array need have no bytes, and a mesh may be placed many times."""
    counts = [accessor["count"] for accessor in tree.get("accessors", [])]
    check_size(max(counts, default=0), "points")
    check_size(
        sum(accessor["count"] for accessor in tree.get("accessors", []) if "bufferView" not in accessor) // 8, "points"
    )
    corners = [
        sum(
            counts[at]
            for part in mesh["primitives"]
            if (at := part.get("indices", part["attributes"].get("POSITION"))) is not None
        )
        for mesh in tree.get("meshes", [])
    ]
    check_size(sum(corners[node["mesh"]] for node in tree.get("nodes", []) if "mesh" in node) // 3)


def _refuse_entities(text: str) -> None:
    if "<!ENTITY" in text:
        raise FormatError("it declares XML entities, which a mesh has no use for")


def _prepare_dae(data: bytes) -> PreparedMesh:
    _refuse_entities(text := _text_of(data))
    return PreparedMesh(data, "dae", z_up=bool(re.search(r"<up_axis>\s*Z_UP", text)))


def _prepare_3mf(data: bytes) -> PreparedMesh:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_MESH_FILE:
            raise FormatError(f"it unpacks to more than the limit of {LARGEST_MESH_FILE / 1e6:,g} MB")
        for model in (archive.read(name) for name in archive.namelist() if name.lower().endswith(".model")):
            _refuse_entities(_text_of(model))
            check_size(model.count(b"<triangle "))
    return PreparedMesh(data, "3mf", z_up=True)


FORMATS: Final[dict[str, Callable[[bytes], PreparedMesh]]] = {
    ".glb": _prepare_glb,
    ".gltf": _prepare_gltf,
    ".obj": _prepare_obj,
    ".stl": _prepare_stl,
    ".ply": _prepare_ply,
    ".off": _prepare_off,
    ".dae": _prepare_dae,
    ".3mf": _prepare_3mf,
}
