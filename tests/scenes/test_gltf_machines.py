"""Gears, pulleys, thrusters, wedges, liquids, groups and keys, out to glTF and back."""

import json
from pathlib import Path

import pytest
import trimesh
from command_calls import ballast
from pytest import approx

import physics
import scenes

MACHINE = Path(__file__).with_name("machine.json")


@pytest.fixture
def written(tmp_path):
    ballast("convert", MACHINE, tmp_path / "a.gltf")
    return tmp_path / "a.gltf"


def rewrite(path, change):
    tree = json.loads(path.read_text())
    change(tree)
    path.write_text(json.dumps(tree))
    return scenes.load(path)


def test_a_machine_comes_back_whole_and_plays_the_same(written):
    scene, back = scenes.load(MACHINE), scenes.load(written)
    assert back.events == scene.events and back.world == scene.world
    nodes = {node.name: node for node in back.nodes}
    assert {(node.name, node.group) for node in scene.nodes} == {(name, node.group) for name, node in nodes.items()}
    assert all(nodes[node.name] == node for node in (*scene.joints[2:], *scene.fields[:2]))
    assert nodes["ramp"].shapes[0].size == (3, 1, 2) and isinstance(nodes["ramp"].shapes[0], physics.Wedge)
    first, second = physics.World(scene), physics.World(back)
    for world in (first, second):
        world.step(60)
    assert "shot 2" in second and second.poses() == approx(first.poses(), abs=1e-3)


@pytest.mark.parametrize("baking", [(), ("--seconds", "0.5")])
def test_what_other_programs_lose_is_named(tmp_path, baking):
    notices = ballast("convert", MACHINE, tmp_path / "a.glb", *baking)[1]
    for words in (
        "mesh: glTF has no gear",
        "hoist: glTF has no pulley",
        "jet pack: glTF has no thruster",
        "mutual_gravity",
    ):
        assert words in notices
    assert "group" not in notices


def test_what_hung_on_a_body_that_another_program_removed_goes_with_it(written):
    def remove(tree):
        gone = [index for index, node in enumerate(tree["nodes"]) if node.get("name") in ("rocket", "load", "out")]
        tree["scenes"][0]["nodes"] = [index for index in tree["scenes"][0]["nodes"] if index not in gone]

    back = rewrite(written, remove)
    assert [node.name for node in (*back.joints, *back.fields)] == ["in", "line", "jet pack"]
    assert [event.set or event.action for event in back.events] == ["in.motor_speed", "add", "press", "press"]


def test_a_wedge_that_another_program_stretched_is_a_hull(written):
    def stretch(tree):
        next(node for node in tree["nodes"] if node.get("name") == "ramp")["scale"] = [1, 2, 1]

    assert isinstance(rewrite(written, stretch).bodies[0].shapes[0], physics.Hull)


@pytest.mark.parametrize("baking", [(), ("--seconds", "0.1")])
def test_a_liquid_is_shown_as_it_starts_and_comes_back_with_its_tap(tmp_path, baking):
    liquid = {"type": "liquid", "name": "milk", "size": [0.2, 0.1, 0.2], "position": [1, 2, 3], "spacing": 0.01}
    empty = {"type": "liquid", "name": "tea", "size": None}
    scene = scenes.from_dict({"bodies": [liquid, empty], "fields": [{"type": "tap", "name": "tap", "liquid": "tea"}]})
    scenes.save(scene, tmp_path / "a.json")
    notices = ballast("convert", tmp_path / "a.json", tmp_path / "a.glb", *baking)[1]
    assert "glTF has no liquid" in notices and "glTF has no tap" in notices
    assert ("its flow is not baked" in notices) == bool(baking)
    assert scenes.load(tmp_path / "a.glb").nodes == scene.nodes
    shown = trimesh.load(tmp_path / "a.glb", force="mesh")
    assert shown.volume == approx(0.004, rel=0.1) and shown.center_mass == approx([1, 2, 3], abs=0.003)
