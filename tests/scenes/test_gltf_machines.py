"""Gears, pulleys, thrusters, wedges, groups and keys, out to glTF and back."""

import json
from pathlib import Path

import pytest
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
