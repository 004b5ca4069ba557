"""Mesh files as exporters write them, and as accidents leave them."""

import json

import numpy as np
import pytest
import trimesh
from mesh_samples import CUBE_FACES, CUBE_POINTS, obj_text, revolved, write_obj
from PIL import Image
from pytest import approx

from physics.errors import SceneError
from physics.geometry.mesh_files import load_mesh
from physics.geometry.solids import geometry_of
from physics.model.shapes import Mesh

BRICK = trimesh.Trimesh(CUBE_POINTS * [1, 2, 3], CUBE_FACES)
OBJ = obj_text(BRICK.vertices, CUBE_FACES)
EXPORTS = {
    "a.stl": BRICK.export(file_type="stl"),
    "text.STL": BRICK.export(file_type="stl_ascii").encode(),
    "a.ply": BRICK.export(file_type="ply"),
    "text.ply": BRICK.export(file_type="ply", encoding="ascii"),
    "a.off": BRICK.export(file_type="off").encode(),
    "a.glb": BRICK.export(file_type="glb"),
    "a.gltf": trimesh.exchange.gltf.export_gltf(BRICK, embed_buffers=True)["model.gltf"],
    "a.3mf": BRICK.export(file_type="3mf"),
    "a.dae": BRICK.export(file_type="dae"),
}
TEXTS = {"a.obj": OBJ} | {name: EXPORTS[name].decode() for name in ("text.STL", "text.ply", "a.off", "a.gltf")}


def volume_of(path, data):
    path.write_bytes(data)
    return geometry_of(Mesh(file=str(path), collision="hull"), dummy=False).moments.volume


@pytest.mark.parametrize("name", EXPORTS)
def test_each_format_is_read(tmp_path, name):
    assert volume_of(tmp_path / name, EXPORTS[name]) == approx(6)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n\n"), ("utf-8", " \r")])
def test_text_is_read_however_it_was_saved(tmp_path, name, encoding, line_end):
    assert volume_of(tmp_path / name, TEXTS[name].replace("\n", line_end).encode(encoding)) == approx(6)
    assert load_mesh(tmp_path / name).notices == ()


def test_a_text_ply_may_begin_with_many_comments(tmp_path):
    text = TEXTS["text.ply"].replace("ply\n", "ply\n" + "comment scanned \n" * 60, 1).replace("\n", "\r\n")
    assert volume_of(tmp_path / "a.ply", text.encode()) == approx(6)


def test_a_binary_ply_may_begin_with_a_comment(tmp_path):
    assert volume_of(tmp_path / "a.ply", EXPORTS["a.ply"].replace(b"ply\n", b"ply\ncomment scanned\n", 1)) == approx(6)


def test_an_obj_may_be_indented_commented_and_counted_backwards(tmp_path):
    brick = obj_text(BRICK.vertices, CUBE_FACES - 9).replace(" ", "\t").replace("\n", " # é\n  ")
    cube = obj_text(CUBE_POINTS + 5, CUBE_FACES - 9)
    assert volume_of(tmp_path / "a.obj", (brick + cube).encode("cp1252")) == approx(7)


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 0.98])
def test_a_cut_off_file_is_refused_by_name(tmp_path, name, share):
    with pytest.raises(SceneError, match=name):
        volume_of(tmp_path / name, EXPORTS[name][: int(share * len(EXPORTS[name]))])


@pytest.mark.parametrize("name", [*EXPORTS, "a.obj", "a.fbx"])
def test_junk_is_refused_by_name(tmp_path, name):
    with pytest.raises(SceneError, match=name):
        volume_of(tmp_path / name, np.random.default_rng(0).bytes(3000))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OBJ.replace("2.0", "2,5"), "line 3 .* decimals with a point"),
        (OBJ[:-3], "line 20"),
        (OBJ.replace("2.0", "nan"), "not numbers"),
        (OBJ + "f 1 2 99\n", "damaged"),
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no area"),
        ("v 0 0 0\n", "no triangles"),
    ],
)
def test_a_bad_obj_is_explained(tmp_path, text, words):
    with pytest.raises(SceneError, match=f"a.obj: .*{words}"):
        volume_of(tmp_path / "a.obj", text.encode())


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(SceneError, match=r"lost\.obj: there is no such file"):
        load_mesh(tmp_path / "lost.obj")
    with pytest.raises(SceneError, match="folder"):
        load_mesh(tmp_path)


def test_a_file_is_read_again_only_when_it_changes(tmp_path):
    path = write_obj(tmp_path / "a.obj")
    assert load_mesh(path) is load_mesh(str(path))
    assert load_mesh(write_obj(path, CUBE_POINTS * 10)).bounds[1] == approx(10)


def test_a_gltf_keeps_its_transforms_and_says_what_it_needs(tmp_path):
    tree = json.loads(EXPORTS["a.gltf"]) | {"nodes": [{"mesh": 0, "scale": [-2, 1, 1]}], "scenes": []}
    assert volume_of(tmp_path / "mirrored.gltf", json.dumps(tree).encode()) == approx(12)
    tree["buffers"][0]["uri"] = "lost.bin"
    with pytest.raises(SceneError, match=r"lost\.bin"):
        volume_of(tmp_path / "c.gltf", json.dumps(tree).encode())


def painted(folder, texture):
    folder.mkdir(exist_ok=True)
    (folder / "a.mtl").write_text(f"newmtl paint\nmap_Kd {texture}\n")
    (folder / "a.obj").write_text(
        "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1\n"
    )
    return load_mesh(folder / "a.obj")


@pytest.mark.parametrize(
    "spelling",
    [
        "maps/red dot.png",
        r"Maps\Red Dot.PNG",
        r"C:\art\maps\red dot.png",
        "maps/red%20dot.png",
        "-s 1 1 1 maps/red dot.png",
    ],
)
def test_a_texture_is_found_however_its_path_is_spelled(tmp_path, spelling):
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (2, 2), "red").save(tmp_path / "maps" / "red dot.png")
    (piece,) = painted(tmp_path, spelling).pieces
    assert piece.texture[0, 0].tolist() == [255, 0, 0, 255] and piece.uvs == approx(piece.vertices[:, :2])


def test_a_texture_outside_the_folder_is_left_out_with_a_notice(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "red.png")
    mesh = painted(tmp_path / "model", "../red.png")
    assert mesh.pieces[0].texture is None and "../red.png" in mesh.notices[0]


def test_normals_are_smooth_but_for_creases(tmp_path):
    (piece,) = load_mesh(write_obj(tmp_path / "can.obj", *revolved([(0, 0), (1, 0), (1, 1), (0, 1)]))).pieces
    corners = np.unique(piece.triangles)
    side = corners[abs(piece.normals[corners, 1]) < 0.5]
    assert len(side) == 64 and piece.normals[side] == approx(piece.vertices[side] * [1, 0, 1], abs=1e-5)
    assert piece.base_color is None
