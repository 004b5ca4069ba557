"""FBX files: their units, axes, polygons, textures and skins, and what becomes of damaged ones."""

import io
import struct

import numpy as np
import pytest
from fbx_samples import BOX, Y_UP, Z_UP, Fbx, rigged
from PIL import Image
from pytest import approx

import physics
import scenes
from app.dropping import body_for_mesh
from app.mesh_guesses import sides_of
from physics.errors import SceneError
from physics.geometry.fbx import reader
from physics.geometry.mesh_files import load_mesh
from physics.geometry.moments import moments_of
from physics.geometry.triangles import area_vectors
from physics.host.subprocess_call import call_apart


def brick(centimetres=1.0, axes=Y_UP):
    fbx = Fbx(centimetres, axes)
    fbx.geometry(fbx.node("brick", Lcl_Scaling=(10, 20, 30)))
    return fbx


def png(color):
    Image.new("RGB", (2, 2), color).save(file := io.BytesIO(), "png")
    return file.getvalue()


@pytest.mark.parametrize(
    ("binary", "centimetres", "axes", "sides"),
    [
        (True, 1, Y_UP, (0.1, 0.2, 0.3)),
        (False, 2.54, Z_UP, (0.254, 0.762, 0.508)),
        (True, 10, ((2, 1), (0, 1), (1, -1)), (3, 1, 2)),  # X is up, and it is left-handed.
    ],
)
def test_a_dropped_fbx_has_its_units_and_axes(tmp_path, binary, centimetres, axes, sides):
    path = brick(centimetres, axes).write(tmp_path / "a.FBX", binary)
    assert sides_of(body_for_mesh(path, ()).shapes[0]) == approx(sides)
    # A shape's scale is on the file's own numbers, and faces still look outward.
    mesh = load_mesh(path)
    assert moments_of(mesh.vertices, mesh.triangles).volume == approx(6000)


def test_text_is_read_however_it_was_saved(tmp_path):
    path = brick().write(tmp_path / "a.fbx", binary=False)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert load_mesh(path).bounds[1] == approx([10, 20, 30])


def test_concave_polygons_keep_their_area(tmp_path):
    dart, comb = [(0, 0), (2, 1), (4, 0), (2, 3)], [(5, 0), (8, 0), (8, 3), (7, 3), (7, 1), (6, 1), (6, 3), (5, 3)]
    fbx = Fbx()
    fbx.geometry(fbx.node("a"), [(x, 0, y) for x, y in dart + comb], [range(4), range(4, 12)])
    mesh = load_mesh(fbx.write(tmp_path / "a.fbx"))
    assert abs(area_vectors(mesh.vertices, mesh.triangles)).sum() == approx(4 + 7)


def test_instances_count_and_colliders_and_coarse_copies_do_not(tmp_path):
    fbx = Fbx()
    geometry = fbx.geometry(group := fbx.node("crate_LOD0", GeometricTranslation=(0, 7, 0)))
    for place, name in enumerate(("twin", "crate_LOD1", "UCX_crate"), 1):
        fbx.link(geometry, fbx.node(name, group, Lcl_Translation=(2 * place, 0, 0)))
    mesh = load_mesh(fbx.write(tmp_path / "a.fbx"))
    assert mesh.bounds == approx(np.array([(0, 0, 0), (3, 8, 1)])) and len(mesh.triangles) == 24
    assert "colliders" in mesh.notices[0]


def test_textures_are_found_inside_and_beside_it_and_go_with_a_saved_scene(tmp_path):
    (tmp_path / "in/Textures").mkdir(parents=True)
    (tmp_path / "in/Textures/wood.png").write_bytes(png((0, 200, 0)))
    fbx = Fbx()
    for place, file in enumerate([("own.png", png((200, 0, 0))), (r"D:\art\wood.png",), ("lost.png",), ("gone.png",)]):
        fbx.geometry(node := fbx.node("a", Lcl_Translation=(2 * place, 0, 0)), uvs=BOX[:, :2] / 4)
        fbx.material(node, (0, 0, 0.2140), *file)
    body = physics.Dummy(shapes=[physics.Mesh(file=str(fbx.write(tmp_path / "in/a.fbx")))])
    (tmp_path / "out").mkdir()
    scenes.save(scenes.Scene(bodies=(body,)), tmp_path / "out/s.json")
    mesh = load_mesh(tmp_path / "out/s.assets/a.fbx")
    inside, beside, lost, _ = sorted(mesh.pieces, key=lambda piece: piece.vertices[:, 0].min())
    assert (inside.texture[0, 0, 0], beside.texture[0, 0, 1], inside.base_color) == (200, 200, approx((1, 1, 1, 1)))
    assert inside.uvs == approx(inside.vertices[:, :2] / 4)
    assert lost.base_color == approx((0, 0, 0.5, 1), abs=1e-3) and '"lost.png" and "gone.png"' in mesh.notices[0]


@pytest.mark.parametrize(("binary", "centimetres", "axes"), [(True, 1, Y_UP), (False, 2.54, Z_UP)])
def test_a_rigged_fbx_is_a_ragdoll_that_plays_its_take(tmp_path, binary, centimetres, axes):
    path = rigged(centimetres, axes).write(tmp_path / "hero.fbx", binary)
    dropped = body_for_mesh(path, ())
    assert isinstance(dropped, physics.Ragdoll) and dropped.height == approx(1.8)
    world = physics.World()
    world.add(physics.Ragdoll(name="hero", file=str(path), height=1.8, animation="wave", limp=False))
    world.step(30)
    arm = world["hero/LeftHand"].position - world["hero/LeftArm"].position
    assert arm == approx(0.54 * np.array([np.cos(np.pi / 6), 0.5, 0]), abs=0.012)


@pytest.mark.parametrize("binary", [True, False])
def test_a_cut_off_fbx_is_refused_by_name(tmp_path, binary):
    data = brick().write(tmp_path / "a.fbx", binary).read_bytes()
    for length in range(10, len(data) - 1, 7):
        (tmp_path / "cut.fbx").write_bytes(data[:length])
        with pytest.raises(SceneError, match=r"cut\.fbx: the file is cut off"):
            load_mesh(tmp_path / "cut.fbx")


def test_an_fbx_over_a_limit_is_refused_before_it_is_unpacked(tmp_path):
    path = brick().write(tmp_path / "a.fbx")
    data = path.read_bytes()
    for count, words in ((2 * 10**8, "unpacks to more than the limit"), (99 * 10**6, "33,000,000 points")):
        path.write_bytes(data.replace(b"Verticesd" + struct.pack("<I", 24), b"Verticesd" + struct.pack("<I", count)))
        with pytest.raises(SceneError, match=words):
            load_mesh(path)


@pytest.mark.parametrize("fault", [("os:abort",), ("time:sleep", 60)], ids=["crash", "hang"])
def test_a_reader_that_crashes_or_hangs_costs_only_the_file(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(reader, "call_apart", lambda *_, seconds: call_apart(*fault, seconds=1))
    with pytest.raises(SceneError, match=r"a\.fbx: the file is damaged"):
        load_mesh(brick().write(tmp_path / "a.fbx"))


def test_where_ufbx_has_no_wheel_the_message_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "find_spec", lambda _: None)
    with pytest.raises(SceneError, match=r"a\.fbx: FBX needs the package ufbx"):
        load_mesh(brick().write(tmp_path / "a.fbx"))


def test_a_take_without_its_skin_is_explained(tmp_path):
    fbx = Fbx()
    fbx.add("NodeAttribute", "", "LimbNode", to=fbx.node("hips", kind="LimbNode"))
    with pytest.raises(SceneError, match="export it with its skin"):
        body_for_mesh(fbx.write(tmp_path / "run.fbx"), ())
