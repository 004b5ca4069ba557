"""Pictures of a running engine follow its edits."""

import random

import numpy as np
import pytest
from pictures import MAGENTA, differs, picture

import scenes
from physics.model.events import Event
from physics.simulation import Simulation
from render.renderer import Renderer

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


def test_a_renderer_that_follows_many_edits_draws_what_a_new_one_would(ctx, renderer):
    dice, kinds = random.Random(2), ["box", "sphere", "wedge", "wedge", "cylinder"]
    places = {f"body {n}": [1.2 * (n % 6) - 3, 1.2 * (n // 6) - 2, 0] for n in range(24)}

    def body(name):
        return {"type": "rigid", "name": name, "position": places[name], "shapes": shapes()}

    def shapes():
        return [{"type": dice.choice(kinds), "position": [0, 0, -1.1 * n]} for n in range(dice.randint(1, 2))]

    sim = Simulation(scenes.from_dict({"bodies": list(map(body, places))}))
    start = sim.snapshot()
    for turn in range(90):
        name = dice.choice(list(places))
        if turn == 70:
            sim.restore(start)
        elif name not in sim:
            sim.apply(Event(add=body(name)))
        else:
            rod = {"type": "distance", "a": name, "anchor": np.add(places[name], 0.55), "anchor_b": [0, 3, 2]}
            values = {"shapes": shapes(), "color": MAGENTA, "visible": turn % 2 == 0, "enabled": turn % 3 == 0}
            sets = [Event(set=f"{name}.{key}", to=value) for key, value in values.items()]
            sim.apply(dice.choice([*sets, Event(remove=name), Event(add=rod)]))
        followed = picture(renderer, sim.frame())
        if turn % 23 == 20:
            new = Renderer(ctx)
            assert not differs(followed, picture(new, sim.frame())).any()
            new.release()
