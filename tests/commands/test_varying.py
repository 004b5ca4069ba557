"""The values of `--vary`."""

import pytest

import scenes
from app.commands.vary import combinations, varied_keys, with_values
from physics import SceneError

SCENE = scenes.from_dict({"bodies": [{"type": "rigid", "name": "a=b"}]})


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a=b.drag=0, 2,.5", ("0", "2", ".5")),
        ("world.gravity=[0,-1,0],[0, -9, 0]", ("[0,-1,0]", "[0, -9, 0]")),
        ("a=b.drag=0:0.3:0.1,100", ("0", "0.1", "0.2", "0.3", "100")),
        ("a=b.drag=30:10:7", ("30", "23", "16")),
        ("a=b.drag=1:3", ("1", "2", "3")),
        ('a=b.label="x, y",it\'s', ('"x, y"', "it's")),
    ],
)
def test_lists_vectors_and_ranges_are_read(text, values):
    assert varied_keys([text], SCENE, 10)[0].values == values


def test_each_combination_makes_its_scene():
    varied = varied_keys(["a=b.drag=0,2", "world.gravity=[0,-1,0],[0,-9,0]"], SCENE, 4)
    made = [with_values(SCENE, values) for values in combinations(varied)]
    assert [(scene.bodies[0].drag, scene.world.gravity[1]) for scene in made] == [(0, -1), (0, -9), (2, -1), (2, -9)]


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["a=b.drag"], "KEY=A,B,C"),
        (["a=b.drag=1,,2"], "missing"),
        (["a=b.drag=0:1:0"], "step"),
        (["a=b.drag=0:1e300:1e-300"], "limit"),
        (["a=b.drag=1:4", "a=b.mass=1:4"], "limit"),
        (["a=b.drag=1", "a=b.drag=2"], "twice"),
    ],
)
def test_bad_values_are_refused(texts, words):
    with pytest.raises(SceneError, match=words):
        varied_keys(texts, SCENE, 10)
