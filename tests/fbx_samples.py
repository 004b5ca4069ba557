"""Small FBX files for tests, as text or binary. A record is (name, values, children)."""

import itertools
import struct
import zlib

import numpy as np
from skin_samples import person, tube

BOX = np.array(list(itertools.product((0.0, 1.0), repeat=3)))
BOX_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
SECOND = 46_186_158_000
# The axis and its sign that are right, up and front.
Y_UP, Z_UP = ((0, 1), (1, 1), (2, 1)), ((0, 1), (2, 1), (1, -1))


def _record(name, *values, children=()):
    return name, values, list(children)


def _properties(keys):
    rows = [_record("P", key, "", "", "A", *np.ravel(value).tolist()) for key, value in keys.items()]
    return _record("Properties70", children=rows)


class Fbx:
    """Each method adds an object and returns its number. Lengths are in units of `centimetres`."""

    def __init__(self, centimetres=1.0, axes=Y_UP):
        self.objects, self.links, self.settings = [], [], {"UnitScaleFactor": float(centimetres)}
        for name, (axis, sign) in zip(("CoordAxis", "UpAxis", "FrontAxis"), axes, strict=True):
            self.settings |= {name: axis, f"{name}Sign": sign}

    def add(self, kind, name, subkind, *children, to=None, key=None):
        number = 1000 + len(self.objects)
        self.objects.append(_record(kind, number, (kind, name), subkind, children=children))
        if to is not None:
            self.link(number, to, key)
        return number

    def link(self, number, to, key=None):
        self.links.append(_record("C", "OP", number, to, key) if key else _record("C", "OO", number, to))

    def node(self, name, parent=0, kind="Mesh", **keys):
        keys = {key.replace("_", " "): np.array(value, float) for key, value in keys.items()}
        return self.add("Model", name, kind, _properties(keys), to=parent)

    def geometry(self, node, points=BOX, faces=BOX_QUADS, uvs=None):
        corners = np.array([index for *first, last in faces for index in (*first, ~last)], "i4")
        records = [_record("Vertices", np.ravel(points).astype(float)), _record("PolygonVertexIndex", corners)]
        if uvs is not None:
            how = _record("MappingInformationType", "ByVertice"), _record("ReferenceInformationType", "Direct")
            records.append(_record("LayerElementUV", 0, children=[*how, _record("UV", np.ravel(uvs).astype(float))]))
        return self.add("Geometry", "", "Mesh", *records, to=node)

    def material(self, node, color, file=None, content=None):
        material = self.add("Material", "paint", "", _properties({"DiffuseColor": np.array(color, float)}), to=node)
        if file:
            named = _record("RelativeFilename", file)
            texture = self.add("Texture", "map", "", named, to=material, key="DiffuseColor")
            if content:
                self.add("Video", "map", "Clip", named, _record("Content", content), to=texture)

    def swing(self, name, node, axis, degrees):
        """Adds a take in which a node turns evenly, from 1 s to 2 s."""
        span = _properties({"LocalStart": SECOND, "LocalStop": 2 * SECOND})
        layer = self.add("AnimationLayer", "", "", to=self.add("AnimationStack", name, "", span))
        turn = self.add("AnimationCurveNode", "R", "", _properties({f"d|{own}": 0.0 for own in "XYZ"}), to=layer)
        self.link(turn, node, "Lcl Rotation")
        keys = {
            "KeyTime": np.array([0, 2 * SECOND]),
            "KeyValueFloat": np.array([-degrees, degrees], "f4"),
            "KeyAttrFlags": np.array([4], "i4"),  # Linear.
            "KeyAttrDataFloat": np.zeros(4, "f4"),
            "KeyAttrRefCount": np.array([2], "i4"),
        }
        self.add("AnimationCurve", "", "", *itertools.starmap(_record, keys.items()), to=turn, key=f"d|{axis}")

    def write(self, path, binary=True):
        records = [
            _record("FBXHeaderExtension", children=[_record("FBXVersion", 7400)]),
            _record("GlobalSettings", children=[_properties(self.settings)]),
            _record("Objects", children=self.objects),
            _record("Connections", children=self.links),
        ]
        start = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
        path.write_bytes(start + _packed(records, len(start)) if binary else _TITLE + _text(records).encode())
        return path


def rigged(centimetres=1.0, axes=Y_UP):
    """A person 1.8 m tall, who raises the left arm by 60° in the take "wave"."""
    fbx, bones, nodes = Fbx(centimetres, axes), person(), {None: 0}
    to_file = np.array([np.eye(3)[axis] * sign for axis, sign in axes]) * 100 / centimetres
    for name, (parent, start, _, _) in bones.items():
        offset = np.subtract(start, bones[parent][1] if parent else 0) @ to_file
        nodes[name] = fbx.node(f"rig:{name}", nodes[parent], "LimbNode", Lcl_Translation=offset)
    tubes = {name: tube(*bone[1:]) for name, bone in bones.items() if bone[3]}
    faces = np.concatenate([faces + 24 * index for index, (_, faces) in enumerate(tubes.values())])
    geometry = fbx.geometry(fbx.node("skin"), np.concatenate([own for own, _ in tubes.values()]) @ to_file, faces)
    skin = fbx.add("Deformer", "", "Skin", to=geometry)
    for index, name in enumerate(tubes):
        bind = np.eye(4)
        bind[3, :3] = bones[name][1] @ to_file
        keys = {"Indexes": np.arange(24, dtype="i4") + 24 * index, "Weights": np.ones(24)}
        keys |= {"Transform": np.linalg.inv(bind).ravel(), "TransformLink": bind.ravel()}
        fbx.link(nodes[name], fbx.add("Deformer", "", "Cluster", *itertools.starmap(_record, keys.items()), to=skin))
    fbx.swing("wave", nodes["LeftArm"], "XYZ"[axes[2][0]], 60 * axes[2][1])
    return fbx


_TITLE = b"; FBX 7.4.0 project file\n"


def _text(records, indent=""):
    lines = []
    for name, values, children in records:
        inside = f" {{\n{_text(children, indent + chr(9))}{indent}}}" if children or len(indent) < 2 else ""
        inside = "" if name in ("C", "FBXVersion") else inside
        lines.append(f"{indent}{name}: {', '.join(map(_word, values))}{inside}\n")
    return "".join(lines)


def _word(value):
    if isinstance(value, np.ndarray):
        return f"*{len(value)} {{\na: {','.join(map(str, value.tolist()))}\n}}"
    return (
        f'"{"::".join(value)}"' if isinstance(value, tuple) else f'"{value}"' if isinstance(value, str) else str(value)
    )


def _packed(records, at):
    data = b""
    for name, values, children in records:
        own = b"".join(map(_bytes, values))
        inner = at + len(data) + 13 + len(name) + len(own)
        rest = _packed(children, inner) if children else b""
        data += struct.pack("<3IB", inner + len(rest), len(values), len(own), len(name)) + name.encode() + own + rest
    return data + bytes(13)


def _bytes(value):
    if isinstance(value, np.ndarray):
        packed, code = zlib.compress(value.tobytes()), {"f8": b"d", "f4": b"f", "i4": b"i", "i8": b"l"}
        return code[value.dtype.str[1:]] + struct.pack("<3I", len(value), 1, len(packed)) + packed
    if isinstance(value, int | float):
        return struct.pack("<cq", b"L", value) if isinstance(value, int) else struct.pack("<cd", b"D", value)
    text = "\0\1".join(value[::-1]) if isinstance(value, tuple) else value
    code, data = (b"S", text.encode()) if isinstance(text, str) else (b"R", text)
    return code + struct.pack("<I", len(data)) + data
