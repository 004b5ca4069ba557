"""Values copied for a game engine, checked against that engine's own rule for a step."""

import math
import re
from pathlib import Path

import pytest
from command_calls import BALL
from pytest import approx

import scenes
from app.experiments.code_export import ENGINES, export_code
from app.experiments.engine_presets import PRESETS
from physics.simulation import Simulation

G = 9.81
STEPS = {
    "Unity": lambda speed, drag: (speed + G / 50) * max(0, 1 - drag / 50),
    "Godot": lambda speed, drag: speed * max(0, 1 - drag / 60) + G / 60,
    "Bullet": lambda speed, drag: speed * (1 - drag) ** (1 / 60) + G / 60,
}


def simulation_of(body, *others, **world):
    return Simulation(scenes.from_dict({"world": world, "bodies": [BALL | body, *others]}))


def drag_in(engine, simulation):
    code = export_code(simulation, "ball", engine).code
    return float(re.search(r"(?:linearDamping = |linear_damp = |setDamping\()([-+.\de]+)", code)[1])


def terminal_speed_in(engine, simulation):
    drag, speed = drag_in(engine, simulation), 0
    for _ in range(5000):
        speed = STEPS[engine](speed, drag)
    return speed


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("model", ["exponential", "unity", "godot", "bullet"])
def test_the_terminal_speed_is_the_same_there(engine, model):
    simulation = simulation_of({"drag": 0.7}, drag=0.2, drag_model=model, timestep=0.05)
    there = terminal_speed_in(engine, simulation)
    simulation.step(1000)
    assert there == approx(simulation.get("ball", "speed"), rel=1e-6)


def test_air_drag_becomes_the_damping_with_its_terminal_speed():
    weight = (5 - 1.2 * math.pi / 6) * G
    expected = math.sqrt(2 * weight / (1.2 * 0.47 * math.pi / 4))
    assert terminal_speed_in("Unity", simulation_of({"mass": 5, "drag_coefficient": 0.47}, air_density=1.2)) == approx(
        expected, rel=0.01
    )


def test_what_does_not_carry_over_is_listed():
    simulation = simulation_of({"shapes": [{"type": "cylinder"}], "max_angular_speed": 9}, {"type": "water"})
    losses = {engine: " ".join(export_code(simulation, "ball", engine).losses) for engine in ENGINES}
    assert all("Buoyancy" in text and "combine rule for friction" in text for text in losses.values())
    assert ["capsule" in losses[engine] for engine in ENGINES] == [True, False, False]
    assert ["spin cap" in losses[engine] for engine in ENGINES] == [False, True, True]
    assert "maxAngularVelocity = 9f" in export_code(simulation, "ball", "Unity").code


@pytest.mark.parametrize("engine", ENGINES)
def test_a_machines_parts_are_listed_for_the_bodies_that_have_them(engine):
    simulation = Simulation(scenes.load(Path(__file__).parents[1] / "scenes" / "machine.json"))
    for name, own in {"large": "gears", "load": "pulleys", "rocket": "thrusters", "man/head": "thrusters"}.items():
        losses = " ".join(export_code(simulation, name, engine).losses)
        assert [word for word in ("gears", "pulleys", "thrusters") if word in losses] == [own]
        assert "Mutual gravity" in losses


def test_events_are_listed_for_the_bodies_that_they_work():
    simulation = Simulation(scenes.load(Path(__file__).parents[1] / "scenes" / "machine.json"))
    for name in ("small", "large", "rocket", "load", "weight", "man/head"):
        losses = " ".join(export_code(simulation, name, "Unity").losses)
        assert ("events and keys" in losses) == (name not in ("weight", "man/head"))


@pytest.mark.parametrize("engine", ENGINES)
def test_under_its_own_preset_a_ball_loses_nothing(engine):
    simulation = simulation_of({"drag": 0.5, "restitution": 0.5}, **PRESETS[engine])
    assert export_code(simulation, "ball", engine).losses == ()
    assert drag_in(engine, simulation) == approx(0.5 + PRESETS[engine]["drag"])


@pytest.mark.parametrize(("static", "in_force"), [(None, 0.3), (0.1, 0.3), (0.7, 0.7)])
def test_unity_gets_both_frictions_and_the_others_say_that_they_have_one(static, in_force):
    simulation = simulation_of({"friction": 0.3, "static_friction": static})
    codes = {engine: export_code(simulation, "ball", engine).code for engine in ENGINES}
    assert f"staticFriction = {in_force}f;" in codes["Unity"] and "dynamicFriction = 0.3f;" in codes["Unity"]
    assert "friction = 0.3\n" in codes["Godot"] and "setFriction(0.3)" in codes["Bullet"]
    assert ["has one friction" in code for code in codes.values()] == [False, in_force > 0.3, in_force > 0.3]


def test_the_material_of_an_only_shape_is_the_one_copied():
    simulation = simulation_of({"static_friction": 0.9, "shapes": [{"type": "sphere", "friction": 0.2}]})
    assert "staticFriction = 0.2f;" in export_code(simulation, "ball", "Unity").code
