"""Edits that are made together give the bytes that they give one by one, as a take plays them."""

import pytest

import scenes
from physics.errors import SceneError
from physics.model.events import Event
from physics.simulation import Simulation

BOX = {"type": "box", "size": [0.6, 0.4, 0.5]}
BODIES = [
    {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]},
    *({"type": "rigid", "name": f"box {n}", "position": [n, 0.2, 0], "shapes": [BOX]} for n in range(3)),
    {"type": "rigid", "name": "hung", "position": [0, 3, 4], "shapes": [BOX]},
    {"type": "rigid", "name": "pair", "position": [0, 9, 2], "shapes": [BOX, BOX | {"position": [0.3, 0.2, 0]}]},
    {"type": "rigid", "name": "top", "position": [4, 9, 2], "angular_velocity": [1, 2, 3], "shapes": [BOX]},
    {"type": "rigid", "name": "post", "position": [8, 1, 2], "immovable": True, "shapes": [BOX]},
]
NAMES = [body["name"] for body in BODIES[1:]]
CHANGES = {
    "drag": 2,
    "friction": 0.1,
    "mass": 7,
    "color": "#102030",
    "position.y": 4,
    "rotation": [10, 20, 30],
    "velocity.x": 1,
    "shapes.0.size.x": 0.2,
    "shapes": [BOX, BOX | {"position": [0, 0.4, 0]}],
    "layers": ["other"],
    "immovable": False,
    "enabled": False,
}


def settled():
    sim = Simulation(scenes.from_dict({"bodies": BODIES, "joints": [{"type": "ball", "a": "hung"}]}))
    sim.step(50)
    return sim


def state_of(sim):
    saved = sim.snapshot()._tables
    return dict(sim.nodes), saved.values, saved.lasting, saved.pool.tables


@pytest.mark.parametrize("path", CHANGES)
def test_one_key_of_many_bodies(path):
    singly, together = settled(), settled()
    edits = [Event(set=f"{name}.{path}", to=CHANGES[path]) for name in NAMES]
    for edit in edits:
        singly.apply(edit)
    together.apply_all(edits, (done := []).append)
    assert done == [3, 1, 3]
    assert state_of(together) == state_of(singly)


def test_a_refusal_leaves_undone_all_that_was_not_counted():
    sim = settled()
    before = state_of(sim)
    with pytest.raises(SceneError, match=r"box 1\.mass"):
        sim.apply_all([Event(set="box 0.mass", to=1), Event(set="box 1.mass", to=-1)])
    assert state_of(sim) == before
