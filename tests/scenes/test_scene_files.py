"""Scene files as people save them, and as Ballast does."""

import functools
import json
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, get_args

import pytest
from mesh_samples import CUBE_POINTS, write_obj
from skin_samples import write_skin

import scenes
from physics.errors import SceneError
from physics.geometry.mesh_files import load_mesh
from physics.model.bodies import BaseBody
from physics.model.events import Event
from physics.model.keys import about, keys_of
from physics.model.nodes import Node
from physics.model.shapes import Box, Mesh, Shape
from physics.ragdoll.figure_builder import figure_of
from scenes import assets, gallery
from scenes.mesh_paths import with_mesh_paths

DATA = {"bodies": [{"type": "rigid", "name": "бак // é,]", "drag": 1.5, "rotation": [0, 22.5, 0]}]}
TEXT = json.dumps(DATA, indent=2, ensure_ascii=False)


def loaded(folder, data):
    (folder / "a.json").write_bytes(data)
    return scenes.load(folder / "a.json")


def with_mesh(file, name="a"):
    return {"type": "rigid", "name": name, "shapes": [{"type": "mesh", "file": str(file)}]}


def mesh_paths(scene):
    found = []
    with_mesh_paths(scene, lambda file: found.append(file) or file)
    return found


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n  ", "\n\u00a0\t").encode(),
        (
            '// a "note\r' + TEXT.replace("1.5,", '1.5, /* "drag": 2,\n */ # more').replace("]\n}", "], // end\n}")
        ).encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(tmp_path, data):
    assert loaded(tmp_path, data) == scenes.from_dict(DATA)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (TEXT[:60], "cut off"),
        ("[" * 100_000, "line 1: .*nested"),
        (TEXT.replace("1.5", "1,5"), "line 6.*decimals with a point"),
        (TEXT.replace("22.5", "22,5").replace("\n        ", " "), "line 7: is 22,5 one number or two"),
        (TEXT.replace("1.5", '1.5, "dra\\u0067": 3'), 'line 6: "drag" is given twice'),
        (TEXT.replace("1.5", "NaN"), "line 6: NaN"),
        (TEXT.replace("1.5", "1e999"), "line 6: 1e999"),
        (TEXT.replace("1.5,", "1.5"), "line 7.*expected a comma"),
        (TEXT.replace('"drag"', "“drag”"), "straight double"),
        (TEXT.replace("бак", "C:\\Users"), "line 5: .*backslash"),
        (TEXT.replace("бак", "\\ud800"), "half of a character"),
        (TEXT + "/* open", "never closed"),
        (TEXT + TEXT, "expected the end of the file"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, words):
    with pytest.raises(SceneError, match=f"a.json: .*{words}"):
        loaded(tmp_path, text.encode())


def test_what_is_no_scene_is_explained(tmp_path):
    for source, words in (
        ("pol", 'Did you mean "pool"'),
        (tmp_path, "folder"),
        (tmp_path / "b.json", "no such file"),
        (write_obj(tmp_path / "a.obj"), "--drop"),
    ):
        with pytest.raises(SceneError, match=words):
            scenes.load(source)
    with pytest.raises(SceneError, match=r"line 1: .*UTF-8"):
        loaded(tmp_path, '{"title": "é"}'.encode("cp1252"))


@pytest.mark.parametrize("name", gallery.names())
def test_a_saved_scene_loads_the_same(tmp_path, name):
    scenes.save(scenes.load(name), tmp_path / "a.json")
    back, scene = scenes.load(tmp_path / "a.json"), scenes.load(name)
    assert (back.nodes, back.world, back.camera, back.title) == (scene.nodes, scene.world, scene.camera, scene.title)
    scenes.save(back, tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def test_a_saved_file_is_short(tmp_path):
    body = {"type": "rigid", "name": "é", "position": [0, 0, 0], "friction": 0.6, "drag": 2.0, "extras": {"a": 1.0}}
    scenes.save(scenes.from_dict({"bodies": [body], "world": {"substeps": 4}}), tmp_path / "a.json")
    assert (tmp_path / "a.json").read_text(encoding="utf-8") == (
        '{\n  "format": 1,\n  "bodies": [{"type": "rigid", "name": "é", "drag": 2, "extras": {"a": 1.0}}]\n}\n'
    )


def test_every_mesh_moves_with_a_saved_scene(tmp_path):
    files = [str(write_obj(tmp_path / "out" / str(size) / "a.obj", CUBE_POINTS * size)) for size in range(1, 8)]
    Path(files[0]).write_text("mtllib a.mtl\n" + Path(files[0]).read_text())
    Path(files[0]).with_suffix(".mtl").write_text("newmtl paint\n")
    events = [
        {"add": with_mesh(files[2], "b")},
        {"set": "a.shapes.0.file", "to": files[3]},
        {"set": "a.shapes", "to": with_mesh(files[4])["shapes"]},
        {"set": "a.visual", "to": files[5]},
        {"set": "a.visual", "to": {"file": files[6]}},
        {"set": "a.label", "to": "a.obj"},
    ]
    scene = scenes.from_dict(
        {"bodies": [with_mesh(files[0]) | {"visual": files[1]}], "events": [event | {"time": 1} for event in events]}
    )
    (tmp_path / "here").mkdir()
    for _ in range(2):
        scenes.save(scene, tmp_path / "here" / "s.json")
    shutil.rmtree(tmp_path / "out")
    moved = scenes.load(shutil.move(tmp_path / "here", tmp_path / "there") / "s.json")
    assert [load_mesh(file).bounds[1, 0] for file in mesh_paths(moved)] == list(range(1, 8))
    assert len(load_mesh(mesh_paths(moved)[0]).side_files) == 1 and moved.events[-1].to == "a.obj"
    assert len(list((tmp_path / "there").rglob("*.obj"))) == 7 and moved.version


def test_a_mesh_within_the_folder_stays_where_it_is(tmp_path):
    write_obj(tmp_path / "meshes" / "a.obj")
    scenes.save(scenes.from_dict({"bodies": [with_mesh("meshes\\a.obj")]}, tmp_path), tmp_path / "s.json")
    assert '"meshes/a.obj"' in (tmp_path / "s.json").read_text() and not (tmp_path / "s.assets").exists()


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (tmp_path / "a.json").write_text("old")
    with pytest.raises(SceneError, match=r"a\.json"):
        scenes.save(scenes.from_dict({"extras": float("nan")}), tmp_path / "a.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with pytest.raises(SceneError, match="folder does not exist"):
        scenes.save(scenes.Scene(), tmp_path / "lost" / "a.json")


def test_a_ragdoll_is_saved_with_its_file_its_bones_and_its_pose(tmp_path):
    for folder in ("from", "to"):
        (tmp_path / folder).mkdir()
    write_skin(tmp_path / "from/ann.gltf", packed=True)
    overrides = {"Head": {"mass": 9, "shapes": [{"type": "sphere", "radius": 0.2}]}}
    ragdoll = {"type": "ragdoll", "name": "a", "file": "ann.gltf", "bone_overrides": overrides}
    data = {
        "bodies": [ragdoll | {"pose": {"Head": [1 / 3] * 13}}],
        "joints": [{"type": "ball", "name": "hook", "a": "a/Head"}],
        "events": [{"time": 1, "set": "a.file", "to": "ann.gltf"}],
    }
    scenes.save(scenes.from_dict(data, tmp_path / "from"), tmp_path / "to/a.json")
    shutil.rmtree(tmp_path / "from")
    text = (tmp_path / "to/a.json").read_text()
    saved = json.loads(text)
    assert saved["bodies"][0]["bone_overrides"] == overrides and saved["joints"] == data["joints"]
    assert saved["bodies"][0]["file"] == saved["events"][0]["to"] == "a.assets/ann.gltf"
    assert f'"Head": {[1 / 3] * 13}' in text
    assert 9 in [bone.body.mass for bone in figure_of(scenes.load(tmp_path / "to/a.json").bodies[0]).bones]


def test_threads_that_first_ask_together_share_one_unpacking_folder(monkeypatch):
    """Each once made its own, and all but one were deleted while in use."""
    make = tempfile.mkdtemp
    monkeypatch.setattr(tempfile, "mkdtemp", lambda *names: time.sleep(0.05) or make(*names))
    monkeypatch.setattr(assets, "_unpacking", functools.cache(assets._unpacking.__wrapped__))
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: assets.unpacking_folder(), range(4)))
    assert folder.is_dir()


def test_the_mesh_files_of_a_new_type_are_found_by_what_its_keys_declare():
    class Sand(BaseBody, frozen=True, kw_only=True, tag="sand"):
        grains: Annotated[tuple[str, ...], about("Meshes.", mesh_file=True)] = ()
        mold: Annotated[Shape | None, about("What it fills.")] = None
        liners: Annotated[dict[str, Shape] | None, about("By name.")] = None
        note: Annotated[str, about("No path.")] = "a.obj"

    def sand(*files):
        return Sand(grains=files[:2], mold=Mesh(file=files[2]), liners={"x": Mesh(file=files[3]), "y": Box()})

    scene = scenes.Scene(bodies=(sand(*"abcd"),), events=(Event(add=sand(*"efgh")),))
    assert with_mesh_paths(scene, str.upper) == scenes.Scene(
        bodies=(sand(*"ABCD"),), events=(Event(add=sand(*"EFGH")),)
    )


def test_every_key_named_file_is_declared_as_a_mesh_file():
    specs = [spec for spec in (*get_args(Node), *get_args(Shape)) if "file" in keys_of(spec)]
    assert specs and [spec.__name__ for spec in specs if not keys_of(spec)["file"].mesh_file] == []
