"""Small skinned glTF files for tests: a tube around each bone, weighted to it and, at its start, to its parent."""

import io
import json
import struct

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

_KINDS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_SIDES = (("Left", 1), ("Right", -1))


def person():
    """By name: parent, start, end and radius. It is 1.8 tall, in a T-pose, with straight knees and elbows."""
    bones = {
        "Root": (None, (0, 0, 0), (0, 0.1, 0), 0),
        "Hips": ("Root", (0, 0.92, 0), (0, 1.05, 0), 0.15),
        "Spine": ("Hips", (0, 1.05, 0), (0, 1.17, 0), 0.14),
        "Spine1": ("Spine", (0, 1.17, 0), (0, 1.3, 0), 0.14),
        "Spine2": ("Spine1", (0, 1.3, 0), (0, 1.5, 0), 0.15),
        "Neck": ("Spine2", (0, 1.5, 0), (0, 1.58, 0), 0.05),
        "Head": ("Neck", (0, 1.58, 0), (0, 1.8, 0), 0.1),
    }
    for side, x in _SIDES:
        limb = {
            "Shoulder": ("Spine2", (0.06, 1.44, 0), (0.19, 1.44, 0), 0.06),
            "Arm": ("Shoulder", (0.19, 1.44, 0), (0.47, 1.44, 0), 0.05),
            "ArmTwist": ("Arm", (0.33, 1.44, 0), (0.46, 1.44, 0), 0.052),
            "ForeArm": ("Arm", (0.47, 1.44, 0), (0.73, 1.44, 0), 0.04),
            "Hand": ("ForeArm", (0.73, 1.44, 0), (0.83, 1.44, 0), 0.038),
            "UpLeg": ("Hips", (0.1, 0.92, 0), (0.1, 0.5, 0), 0.08),
            "Leg": ("UpLeg", (0.1, 0.5, 0), (0.1, 0.09, 0), 0.055),
            "Foot": ("Leg", (0.1, 0.09, 0), (0.1, 0.04, 0.13), 0.04),
            "ToeBase": ("Foot", (0.1, 0.04, 0.13), (0.1, 0.04, 0.2), 0.04),
        }
        for finger in range(4):
            for link in range(3):
                ends = [(0.83 + 0.03 * (link + end), 1.44, 0.02 * finger - 0.03) for end in (0, 1)]
                limb[f"Hand{finger}.{link}"] = (f"Hand{finger}.{link - 1}" if link else "Hand", *ends, 0.009)
        bones |= _mirrored(limb, side, x)
    return bones


def dog():
    """On four straight legs, with a tail."""
    bones = {
        "Hips": (None, (0, 0.5, -0.3), (0, 0.5, 0), 0.11),
        "Chest": ("Hips", (0, 0.5, 0), (0, 0.5, 0.32), 0.12),
        "Head": ("Chest", (0, 0.52, 0.32), (0, 0.68, 0.52), 0.08),
        "Tail": ("Hips", (0, 0.52, -0.3), (0, 0.55, -0.55), 0.035),
    }
    for side, x in _SIDES:
        for end, parent, z in (("Front", "Chest", 0.24), ("Hind", "Hips", -0.24)):
            limb = {
                f"{end}1": (parent, (0.09, 0.46, z), (0.09, 0.3, z), 0.05),
                f"{end}2": (f"{end}1", (0.09, 0.3, z), (0.09, 0.14, z), 0.04),
                f"{end}3": (f"{end}2", (0.09, 0.14, z), (0.09, 0.01, z + 0.03), 0.035),
            }
            bones |= _mirrored(limb, side, x)
    return bones


def _mirrored(limb, side, x):
    flip = np.array([x, 1, 1])
    return {
        side + name: (side + parent if parent in limb else parent, start * flip, end * flip, radius)
        for name, (parent, start, end, radius) in limb.items()
    }


class _Arrays:
    def __init__(self):
        self.data, self.views, self.accessors = b"", [], []

    def view(self, data):
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def add(self, rows, kind="f4", sparse=False, **keys):
        rows = np.asarray(rows).astype(kind).reshape(len(rows), -1)
        accessor = {"count": len(rows), "type": _TYPES[rows.shape[1]], "componentType": _KINDS[kind], **keys}
        if sparse:
            indices = {"bufferView": self.view(np.arange(len(rows), dtype="u2")[::-1].tobytes()), "componentType": 5123}
            values = {"bufferView": self.view(rows[::-1].tobytes())}
            accessor["sparse"] = {"count": len(rows), "indices": indices, "values": values}
        else:
            accessor["bufferView"] = self.view(rows.tobytes())
        self.accessors.append(accessor)
        return len(self.accessors) - 1


def tube(start, end, radius):
    """Three rings of eight points, and capped."""
    start, end = np.array(start, float), np.array(end, float)
    angles = np.arange(8) * np.pi / 4
    turn = Rotation.align_vectors(end - start, (0, 0, 1))[0]
    ring = turn.apply(radius * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))
    points = np.concatenate([start + share * (end - start) + ring for share in (0, 0.25, 1)])
    quads = [(row + k, row + (k + 1) % 8, row + (k + 1) % 8 + 8, row + k + 8) for row in (0, 8) for k in range(8)]
    caps = [cap for k in range(1, 7) for cap in ((0, k + 1, k), (16, 16 + k, 17 + k))]
    return points, np.array([face for a, b, c, d in quads for face in ((a, b, c), (a, c, d))] + caps)


def write_skin(
    path, bones=None, *, named=True, scale=1, turn=(0, 0, 0), packed=False, parents=None, moves=None, props=None
):
    """`packed` uses sparse and normalised arrays. `parents` rehangs bones, whatever their skin touches. `moves` is
    {animation: (interpolation, {bone: its rotation vector in degrees after 1 s})}. `props` is {bone or None: tube}."""
    bones, arrays = bones or person(), _Arrays()
    names = list(bones)
    hung = {name: bone[0] for name, bone in bones.items()} | (parents or {})
    nodes = [
        {"translation": (np.subtract(bones[name][1], bones[hung[name]][1] if hung[name] else 0) / scale).tolist()}
        | {"children": [names.index(child) for child in names if hung[child] == name]}
        | ({"name": f"rig:{name}"} if named else {})
        for name in names
    ]
    armature = {"scale": [scale] * 3, "rotation": Rotation.from_rotvec(turn, degrees=True).as_quat().tolist()}
    nodes.append(armature | {"children": [names.index(name) for name in names if not hung[name]]})
    roots, meshes = [len(names)], []
    fleshed = [name for name in names if bones[name][3]]
    for half in (fleshed[::2], fleshed[1::2]):
        tubes = [tube(*bones[name][1:]) for name in half]
        joints = [
            [names.index(name), names.index(bones[name][0] if bones[name][0] in fleshed else name), 0, 0]
            for name in half
        ]
        weights = np.tile(np.repeat([[0.6, 0.4, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]], 8, axis=0), (len(half), 1))
        attributes = {
            "POSITION": arrays.add(np.concatenate([points for points, _ in tubes]), sparse=packed),
            "JOINTS_0": arrays.add(np.repeat(joints, 24, axis=0), "u1"),
            "WEIGHTS_0": arrays.add(255 * weights, "u1", normalized=True) if packed else arrays.add(weights),
            "TEXCOORD_0": arrays.add(np.full((len(weights), 2), 0.25)),
        }
        corners = np.concatenate([faces.ravel() + 24 * index for index, (_, faces) in enumerate(tubes)])
        meshes.append({"primitives": [{"attributes": attributes, "indices": arrays.add(corners, "u2"), "material": 0}]})
        roots.append(len(nodes))
        nodes.append({"mesh": len(meshes) - 1, "skin": 0, "translation": [5, 5, 5]})
    for bone, ends in (props or {}).items():
        points, faces = tube(*ends)
        (nodes[names.index(bone)]["children"] if bone else roots).append(len(nodes))
        nodes.append({"mesh": len(meshes)})
        local = (points - bones[bone][1]) / scale if bone else points
        meshes.append({"primitives": [{"attributes": {"POSITION": arrays.add(local[faces.ravel()])}}]})
    binds = np.tile(np.diag([1 / scale] * 3 + [1]), (len(names), 1, 1))
    binds[:, 3, :3] = [np.divide(bones[name][1], -scale) for name in names]
    picture = io.BytesIO()
    Image.new("RGB", (2, 2), (200, 120, 40)).save(picture, "png")
    tree = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": meshes,
        "skins": [{"joints": list(range(len(names))), "inverseBindMatrices": arrays.add(binds)}],
        "animations": [_animation(name, *move, names, arrays) for name, move in (moves or {}).items()],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": arrays.view(picture.getvalue()), "mimeType": "image/png"}],
        "accessors": arrays.accessors,
        "bufferViews": arrays.views,
        "buffers": [{"byteLength": len(arrays.data)}],
    }
    if path.suffix == ".gltf":
        tree["buffers"][0]["uri"] = "skin%20data.bin"
        path.with_name("skin data.bin").write_bytes(arrays.data)
        path.write_text(json.dumps(tree))
        return path
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(arrays.data), b"BIN") + arrays.data
    )
    path.write_bytes(struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks)
    return path


def _animation(name, interpolation, turns, names, arrays):
    samplers, channels = [], []
    for bone, turn in turns.items():
        keys = Rotation.from_rotvec([(0, 0, 0), turn], degrees=True).as_quat()
        if interpolation == "CUBICSPLINE":
            keys = np.stack([0 * keys, keys, 0 * keys], axis=1).reshape(-1, 4)
        channels.append({"sampler": len(samplers), "target": {"node": names.index(bone), "path": "rotation"}})
        samplers.append({"input": arrays.add([0, 1]), "output": arrays.add(keys), "interpolation": interpolation})
    return {"name": name, "samplers": samplers, "channels": channels}
