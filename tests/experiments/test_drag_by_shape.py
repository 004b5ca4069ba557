"""Sweeps, fits, eases and exports of a drag coefficient that is not set."""

import json

import numpy as np
import pytest
from command_calls import ballast, table, write_scene
from pytest import approx

import scenes
from app.experiments.code_export import export_code
from physics.simulation import Simulation

CUBE = {"type": "rigid", "name": "cube", "mass": 0.2, "shapes": [{"type": "box", "size": [0.2, 0.2, 0.2]}]}
AIR = {"air_density": 1.2}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scene("a.json", CUBE, world=AIR, duration=4)


def cube_in_air(events=(), **keys):
    return Simulation(scenes.from_dict({"world": AIR, "bodies": [CUBE | keys], "events": events}))


def test_a_sweep_compares_the_shapes_own_with_set_ones():
    rows = table(ballast("sweep", "a.json", "--vary", "cube.drag_coefficient=null,0.5,1.05", "--csv", "-")[0])
    by_shape, sleek, blunt = (float(row["cube.position.y"]) for row in rows)
    assert by_shape == approx(blunt, rel=0.03) and sleek < 1.2 * blunt


def test_a_fit_finds_it_from_unset():
    simulation, rows = cube_in_air(drag_coefficient=0.7), []
    for _ in range(30):
        rows.append((simulation.time, simulation.read("cube.position.y")))
        simulation.step(4)
    np.savetxt("t.csv", rows, "%.7f", ",", header="t,y", comments="")
    text, _ = ballast("fit", "a.json", "--to", "t.csv", "--json", "--vary", "cube.drag_coefficient")
    assert json.loads(text)["values"] == approx({"cube.drag_coefficient": 0.7}, rel=1e-3)


def test_an_ease_sets_out_from_the_one_in_force():
    simulation = cube_in_air([{"time": 1, "set": "cube.drag_coefficient", "to": 2, "over": 1}])
    simulation.step(62)
    assert simulation.spec_of("cube").drag_coefficient == approx(1.05, abs=0.03)
    simulation.step(60)
    assert simulation.spec_of("cube").drag_coefficient == 2


@pytest.mark.parametrize("given", [None, 0.47])
def test_it_comes_back_from_gltf_as_it_was(given):
    report = ballast("convert", write_scene("b.json", CUBE | {"drag_coefficient": given}, world=AIR), "b.glb")[1]
    assert ("drag_coefficient" in report) == (given is not None)
    assert scenes.load("b.glb").bodies[0].drag_coefficient == given


def test_code_for_an_engine_has_the_shapes_terminal_speed_and_owns_up_to_lift():
    exported = export_code(cube_in_air(), "cube", "Unity")
    assert "terminal speed in Ballast is 8.6" in exported.code and "lift" in " ".join(exported.losses)
