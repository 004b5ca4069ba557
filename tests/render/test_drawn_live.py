"""Pictures of a running engine follow its edits."""

import pytest
from pictures import differs, picture

import scenes
from physics.simulation import Simulation

SCENE = {
    "format": 1,
    "bodies": [
        {"type": "rigid", "name": "bob", "position": [-3, -1, 0]},
        {"type": "path", "name": "rail", "points": [[-2, -2, 0], [0, -1, 0], [2, -2, 0]]},
        {"type": "ragdoll", "name": "doll", "position": [2, 0, 0]},
    ],
    "joints": [{"type": "distance", "name": "rod", "a": "bob", "anchor_b": [-3, 2, 0]}],
    "fields": [
        {"type": "wind", "name": "wind", "size": [3, 3, 3], "velocity": [5, 0, 0]},
        {"type": "force", "name": "force", "radius": 1, "push": 1},
    ],
}
EDITS = {
    "rod.spring_stiffness": 50,
    "rod.limits": [0, 3],
    "rod.anchor_b": [0, 2, 0],
    "rod.color": "#ff00ff",
    "rod.visible": False,
    "rod.enabled": False,
    "bob.enabled": False,
    "rail.points": [[-2, 2, 0], [2, 2, 0]],
    "rail.closed": True,
    "rail.smooth": False,
    "wind.velocity": [0, 5, 0],
    "wind.size": [1, 1, 1],
    "force.radius": 2,
    "force.push": -1,
    "force.swirl": 5,
    "doll.height": 2.5,
    "doll.color": "#ff00ff",
    "doll.label": "doll",
    "doll.visible": False,
    "doll.enabled": False,
}


@pytest.mark.parametrize("path", EDITS)
def test_an_edit_shows_at_once(renderer, path):
    sim, (name, key) = Simulation(scenes.from_dict(SCENE)), path.split(".")
    first = sim.frame()
    before = picture(renderer, first, fields=True)
    sim.set(name, (key,), EDITS[path])
    assert differs(picture(renderer, sim.frame(), previous=first, blend=0.5, fields=True), before).sum() > 20
