"""glTF as optimisers and game engines write it: compressed, instanced, and with extensions that it requires."""

import base64
import json
import struct

import meshopt
import numpy as np
import pytest
from mesh_samples import CUBE_FACES, CUBE_POINTS
from pytest import approx
from skin_samples import write_skin

import scenes
from app.dropping import body_for_mesh
from physics import Ragdoll
from physics.errors import SceneError
from physics.geometry.gltf.builder import Builder
from physics.geometry.mesh_files import load_mesh
from physics.geometry.moments import moments_of

INSTANCING = "EXT_mesh_gpu_instancing"


def cube():
    """A builder whose first accessor and buffer view hold the points, and whose second the indices."""
    builder = Builder()
    primitive = {"attributes": {"POSITION": builder.accessor(CUBE_POINTS)}}
    primitive["indices"] = builder.accessor(CUBE_FACES.ravel(), "<u4")
    builder.node({"mesh": builder.add("meshes", {"primitives": [primitive]})})
    return builder


def read(builder, folder, **keys):
    builder.tree |= keys
    (folder / "a.glb").write_bytes(builder.packed(binary=True))
    return load_mesh(folder / "a.glb")


def volume(mesh):
    return moments_of(mesh.vertices, mesh.triangles).volume


def packed_cube(extension="EXT_meshopt_compression", **faults):
    """As gltfpack writes it, with points that are normalised integers."""
    builder = cube()
    points = np.column_stack([CUBE_POINTS * (65535, 65535, 13107), np.zeros(8)]).astype("u2")
    builder.tree["accessors"][0] |= {"componentType": 5123, "normalized": True}
    for index, (rows, mode) in enumerate([(points, "ATTRIBUTES"), (CUBE_FACES.ravel().astype("u4"), "TRIANGLES")]):
        packed = builder.tree["bufferViews"][builder.view(meshopt.encode_gltf_buffer(rows, mode))]
        layout = {"count": len(rows), "byteStride": rows.strides[0], "mode": mode}
        view = {"buffer": 1, "byteLength": rows.nbytes, "byteStride": rows.strides[0]}
        builder.tree["bufferViews"][index] = view | {"extensions": {extension: packed | layout | faults}}
    builder.tree["extensionsRequired"] = [extension, "KHR_mesh_quantization"]
    return builder


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
def test_meshopt_and_normalised_points_are_decoded(tmp_path, extension):
    mesh = read(packed_cube(extension), tmp_path)
    assert volume(mesh) == approx(0.2) and mesh.notices == ()


@pytest.mark.parametrize(
    ("faults", "words"), [({"byteLength": 20}, "damaged"), ({"count": 10**9}, "limit of 1,000 MB")]
)
def test_bad_meshopt_is_refused_by_name(tmp_path, faults, words):
    with pytest.raises(SceneError, match=f"a.glb: .*{words}"):
        read(packed_cube(**faults), tmp_path)


def test_sparse_points_replace_their_base(tmp_path):
    builder, top = cube(), np.flatnonzero(CUBE_POINTS[:, 1])
    builder.tree["accessors"][0]["sparse"] = {
        "count": 4,
        "indices": {"bufferView": builder.view(top.astype("u1").tobytes()), "componentType": 5121},
        "values": {"bufferView": builder.view((CUBE_POINTS[top] * (1, 3, 1)).astype("f4").tobytes())},
    }
    assert volume(read(builder, tmp_path)) == approx(3)


def instanced():
    builder = cube()
    arrays = {
        "TRANSLATION": [(0, 0, 0), (5, 0, 0), (9, 0, 0)],
        "ROTATION": [(0, 0, 0, 1), (0, 0, 1, 0), (0, 0, 0, 1)],
        "SCALE": [(1, 1, 1), (2, 2, 2), (-1, 3, 1)],
    }
    attributes = {key: builder.accessor(rows) for key, rows in arrays.items()}
    builder.tree["nodes"][0] |= {"translation": [0, 10, 0], "extensions": {INSTANCING: {"attributes": attributes}}}
    return builder


def test_every_instance_counts_in_a_mesh_and_in_a_scene(tmp_path):
    mesh = read(instanced(), tmp_path)
    for each in (mesh, load_mesh(scenes.load(mesh.path).bodies[0].visual)):
        assert volume(each) == approx(1 + 8 + 3) and each.bounds == approx(np.array([(0, 8, 0), (9, 13, 2)]))


def test_too_many_instances_are_refused(tmp_path):
    builder = instanced()
    builder.tree["accessors"][2]["count"] = 10**6
    with pytest.raises(SceneError, match="12,000,000 triangles"):
        read(builder, tmp_path)


def ktx2(color, side=4):
    """One UASTC block, in the mode that is of a single colour."""
    block = (0x17 | int.from_bytes(bytes(color), "little") << 5).to_bytes(16, "little")
    description = struct.pack(
        "<3I16B HBB4B2I", 44, 0, 2 | 40 << 16, 166, 1, 2, 0, 3, 3, 0, 0, 16, *[0] * 7, 0, 127, 3, *[0] * 5, 2**32 - 1
    )
    header = struct.pack("<9I4I2Q3Q", 0, 1, side, side, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 160, 16, 16)
    return (b"\xabKTX 20\xbb\r\n\x1a\n" + header + description).ljust(160, b"\0") + block


def test_ktx2_is_drawn_or_remarked_on(tmp_path):
    builder = cube()
    (primitive,) = primitives = builder.tree["meshes"][0]["primitives"]
    primitive["attributes"]["TEXCOORD_0"] = builder.accessor(CUBE_POINTS[:, :2])
    primitives.clear()
    for data in (ktx2((200, 100, 50, 255)), ktx2((0, 0, 0, 0))[:120], ktx2((0, 0, 0, 0), 10**5)):
        source = builder.add("images", {"uri": "data:image/ktx2;base64," + base64.b64encode(data).decode()})
        texture = {"index": builder.add("textures", {"extensions": {"KHR_texture_basisu": {"source": source}}})}
        material = builder.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": texture}})
        primitives.append(primitive | {"material": material})
    mesh = read(builder, tmp_path, extensionsRequired=["KHR_texture_basisu"])
    assert mesh.pieces[0].texture[2, 2].tolist() == [200, 100, 50, 255]
    assert "KTX2 texture is damaged" in mesh.notices[0] and "over the limit" in mesh.notices[1]


def test_no_required_extension_is_passed_over_in_silence(tmp_path, caplog):
    with pytest.raises(SceneError, match="needs the glTF extension ACME_voxels"):
        read(cube(), tmp_path, extensionsRequired=["ACME_voxels"])
    assert "KHR_materials_sheen" in read(cube(), tmp_path, extensionsRequired=["KHR_materials_sheen"]).notices[0]
    (tmp_path / "s.json").write_text(json.dumps({"bodies": [{"type": "rigid", "visual": "a.glb"}]}))
    for name in ("a.glb", "s.json"):
        caplog.clear()
        scenes.load(tmp_path / name)
        assert "a.glb: it requires the glTF extension KHR_materials_sheen" in caplog.text


def test_a_cut_off_buffer_is_named(tmp_path):
    path = write_skin(tmp_path / "a.gltf")
    (tmp_path / "skin data.bin").write_bytes((tmp_path / "skin data.bin").read_bytes()[:100])
    with pytest.raises(SceneError, match=r"a\.gltf: its buffer .*bin. is cut off"):
        load_mesh(path)


def test_a_vrm_is_a_glb(tmp_path):
    assert isinstance(body_for_mesh(write_skin(tmp_path / "avatar.vrm"), ()), Ragdoll)
