"""Any run of edits is either refused or done, and plays the same again from a snapshot."""

import numpy as np
import pytest
from bench_top import floor, random_shapes, rigid, water

import physics
import scenes
from physics.model.events import Event
from physics.model.keys import keys_of
from physics.simulation import Simulation

SEEDS = [0, 1, 2, 38]
JOINTS = ["fixed", "hinge", "prismatic", "cylindrical", "ball", "distance", "wheel", "path", "pin", "pin", "pin"]


def pick(random, options):
    return list(options)[random.integers(len(options))]


def new_node(random, names):
    place = (random.normal(size=3) + np.array([0, 1, 0])).tolist()
    solid = rigid("", random_shapes(random), place)
    return pick(
        random,
        [
            solid,
            solid,
            solid | {"type": "dummy"},
            *[solid | {"type": "fracture", "piece_count": 3, "generations": 2, "break_impulse": 20}] * 2,
            {"type": "rope", "position": place, "points": random.normal(size=(3, 3)).tolist(), "segments": 8},
            {"type": "cloth", "position": place, "resolution": [5, 4], "stiffness": 500, "tear_strain": 0.3},
            {"type": "dummy", "position": place},
            {"type": "ragdoll", "position": place, "limp": bool(random.integers(2))},
            {"type": "path", "points": random.normal(size=(4, 3)).tolist(), "smooth": bool(random.integers(2))},
            {"type": pick(random, ["gate", "wind", "force", "water"]), "position": place},
            *[
                {
                    "type": pick(random, JOINTS),
                    "a": pick(random, names),
                    "b": pick(random, [None, *names]),
                    "anchor": place,
                }
            ]
            * 5,
        ],
    )


def new_value(random, key, old, names):
    if key in ("a", "b", "name"):
        return pick(random, [*names, f"new {random.integers(9)}"])
    if key in ("shapes", "points"):
        return rigid("", random_shapes(random))["shapes"] if key == "shapes" else random.normal(size=(3, 3)).tolist()
    if isinstance(old, bool):
        return not old
    if key == "timestep":
        return random.uniform(0.005, 0.03)
    return pick(random, [random.uniform(0.1, 3), random.uniform(0.1, 3, 3).tolist(), [-1, 1], None, 0, ["x", "ry"]])


def new_edit(random, simulation):
    specs = {**simulation.nodes, **simulation.parts, "world": simulation.settings}
    name = pick(random, specs if random.integers(4) == 0 else [*simulation.nodes, "world"])
    key, vector = pick(random, keys_of(type(specs[name]))), random.normal(size=3).tolist()
    change = Event(
        set=f"{name}.{key}",
        to=new_value(random, key, getattr(specs[name], key), specs),
        over=pick(random, [None, None, 0.1]),
    )
    return pick(
        random,
        [
            *[change] * 8,
            *[Event(add=new_node(random, specs))] * 3,
            Event(remove=name),
            Event(impulse=vector, on=name, at=vector),
            Event(grab=name, to=vector),
            Event(release=name),
            Event(set=f"{name}.type", to=pick(random, ["rigid", "fracture", "dummy"])),
            Event(fracture=name, at=vector, normal=vector),
            Event(cut=name, blade=(random.normal(size=(3, 3)) * 5).tolist()),
            Event(stir=name, at=vector, to=[0, 0, 0], radius=0.2),
            Event(explode=vector, radius=3, strength=100),
        ],
    )


def play(simulation, edit):
    before = simulation.to_scene()
    try:
        simulation.apply(edit)
    except physics.SceneError:
        assert simulation.to_scene() == before
    simulation.step()


@pytest.mark.parametrize("seed", SEEDS)
def test_random_edits_are_refused_or_done_and_replay_to_the_byte(seed):
    random, edits = np.random.default_rng(seed), []
    simulation = Simulation(scenes.from_dict({"bodies": [floor(-1), water((4, 1, 4), tank=True)]}))
    for number in range(160):
        if number == 80:
            halfway, edits = simulation.snapshot(), []
        edits.append(new_edit(random, simulation))
        play(simulation, edits[-1])
        simulation.frame(), simulation.contact_points(), simulation.raycast((0, 9, 0), (0, -1, 0))
    assert np.isfinite(simulation.moving()[1]).all()
    again = Simulation.resumed(halfway)
    for edit in edits:
        play(again, edit)
    assert again.moving()[1].tobytes() == simulation.moving()[1].tobytes()
    assert list(Simulation(simulation.to_scene()).nodes) == [node.name for node in simulation.to_scene().nodes]
