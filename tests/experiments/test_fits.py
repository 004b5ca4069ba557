"""`ballast fit`, on motions from closed forms."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from command_calls import BALL, FLOOR, ballast, write_scene
from pytest import approx

from app.experiments.traces import trace_of

G, H = 9.81, 0.02
TIMES = np.arange(40) / 30


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scene("a.json", BALL)


def fit(header, columns, *arguments):
    np.savetxt("t.csv", np.column_stack(columns), "%.7f", ",", header=header, comments="")
    text, report = ballast("fit", "a.json", "--to", "t.csv", "--json", *arguments)
    return json.loads(text), report


def fall(times, drag):
    return 5.5 - G / drag * (times + np.expm1(-drag * times) / drag)


@pytest.mark.parametrize("model", ["unity", "godot"])
def test_it_finds_an_engine_s_drag_and_names_its_rule(model):
    heights, speed = [5.5], 0
    for _ in range(50):
        speed = (speed - G * H) * (1 - 2 * H) if model == "unity" else speed * (1 - 2 * H) - G * H
        heights.append(heights[-1] + speed * H)
    found, report = fit("t,y", [H * np.arange(51), heights], "--vary", "ball.drag")
    assert found["drag_model"] == model and found["values"] == approx({"ball.drag": 2}, rel=1e-5)
    assert ("godot, bullet" in report) == (model == "godot")


def test_it_finds_several_keys_between_steps():
    across = 3 / 0.7 * -np.expm1(-0.7 * TIMES)
    found, _ = fit("t,x,y", [TIMES, across, fall(TIMES, 0.7)], "--vary", "ball.drag", "--vary", "ball.velocity.x")
    assert found["values"] == approx({"ball.drag": 0.7, "ball.velocity.x": 3}, rel=1e-4) and found["residual"] < 1e-5


def test_a_video_has_its_own_clock_origin_and_direction():
    noise = np.random.default_rng(2).normal(0, 0.002, len(TIMES))
    found, report = fit("t,distance", [TIMES + 12.4, 7 - fall(TIMES, 1.5) + noise], "--vary", "ball.drag")
    assert found["values"]["ball.drag"] == approx(1.5, rel=0.01) and found["drag_model"] == "exponential"
    assert found["residual"] == approx(0.002, rel=0.3)
    assert all(words in report for words in ("12.4 s", "mirrored", "taken as y"))


def test_it_finds_a_restitution_from_several_bounces():
    write_scene("a.json", FLOOR, BALL)
    times, heights = np.arange(150) / 30, []
    for time in times:
        speed = math.sqrt(2 * G * 5)
        time += speed / G
        while time > 2 * speed / G:
            time, speed = time - 2 * speed / G, 0.83 * speed
        heights.append(0.5 + speed * time - G * time**2 / 2)
    found, _ = fit("t,y", [times, heights], "--vary", "ball.restitution")
    assert found["values"]["ball.restitution"] == approx(0.83, abs=0.002)


def test_a_key_of_the_world_is_fitted_to_the_one_moving_body_within_its_bounds():
    columns = [TIMES, 5.5 - 1.62 * TIMES**2 / 2]
    assert fit("t,y", columns, "--vary", "world.gravity.y")[0]["values"] == approx({"world.gravity.y": -1.62})
    found, report = fit("t,y", columns, "--vary", "world.gravity.y=-20:-5")
    assert found["values"] == approx({"world.gravity.y": -5}) and "poor fit" in report and "end of its range" in report


def test_keys_that_the_trace_cannot_part_are_named():
    _, report = fit("t,y", [TIMES, fall(TIMES, 1)], "--vary", "ball.drag", "--vary", "world.drag")
    assert "does not settle ball.drag" in report and "does not settle world.drag" in report


@pytest.mark.parametrize(("key", "reason"), [("ball.drag_coefficient", "vacuum"), ("ball.mass", "every mass")])
def test_a_key_that_can_have_no_effect_is_named(key, reason):
    found, report = fit("t,y", [TIMES, fall(TIMES, 1)], "--vary", "ball.drag", "--vary", key)
    assert f"{key}, which can have no effect" in report and reason in report and "ball.drag," not in report
    assert "quadratic drag fits worse" in report
    assert found["values"]["ball.drag"] == approx(1, rel=1e-4)


LAUNCH = "--vary", "ball.velocity.x", "--vary", "ball.velocity.y"


def test_a_late_clock_does_not_wind_the_launch_back():
    found, report = fit("t,x,y", [TIMES + 0.4, 5 * TIMES, 4 * TIMES - G * TIMES**2 / 2], *LAUNCH)
    assert list(found["values"].values()) == approx([5, 4], rel=1e-4)
    assert "clock starts at 0.4 s" in report and f"ball.velocity.y = {4 + 0.4 * G:.4g}" in report


def test_a_trace_that_only_misses_its_first_rows_keeps_its_clock():
    times = TIMES + 0.4
    found, report = fit("t,x,y", [times, 5 * times, 5.5 + 4 * times - G * times**2 / 2], *LAUNCH)
    assert list(found["values"].values()) == approx([5, 4], rel=1e-4) and "starts late, at 0.4 s" in report


@pytest.mark.parametrize("mass", [1, 100])
def test_quadratic_drag_is_told_from_linear(mass):
    write_scene("a.json", BALL | {"mass": mass})
    terminal = 5
    _, report = fit(
        "t,y", [TIMES, 5.5 - terminal**2 / G * np.log(np.cosh(G * TIMES / terminal))], "--vary", "ball.drag"
    )
    air, cd = (float(re.search(rf"{key}=([\d.]+)", report)[1]) for key in ("air_density", "drag_coefficient"))
    assert "quadratic drag fits better" in report
    assert air * cd * np.pi / 4 * terminal**2 / 2 == approx(mass * G, rel=0.05)


def test_linear_drag_is_offered_where_a_coefficient_is_sought():
    arguments = "--vary", "ball.drag_coefficient", "--set", "world.air_density=1.2"
    report = fit("t,y", [TIMES, fall(TIMES, 0.5)], *arguments)[1]
    assert "linear drag fits better" in report
    assert float(re.search(r"ball.drag=([\d.]+)", report)[1]) == approx(0.5, rel=0.03)


def test_a_zero_may_have_either_decimal_mark():
    assert trace_of(b"t;y\n0.000;0.000\n0,25;1,500\n0,5;2\n").positions.ravel() == approx([0, 1.5, 2])
    assert trace_of(b"t;y\n0,000;-0,0\n1.250;1.500\n2.500;2\n").times == approx([0, 1.25, 2.5])


def test_people_get_a_table_of_the_models_and_a_plot():
    Path("t.csv").write_text("t,y\n0,5.5\n0.5,4.5\n1,2\n")
    text, _ = ballast("fit", "a.json", "--vary", "ball.drag", "--to", "t.csv", "--plot", "a.svg")
    assert all(model in text for model in ("exponential", "unity", "godot", "bullet")) and "±" in text
    assert "y, measured" in Path("a.svg").read_text()


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("ball.mass", "does not depend on ball.mass"),
        ("ball.drag_coefficient", "set world.air_density"),
        ("ball.drg", 'Did you mean "drag"'),
        ("ball.velocity", "ball.velocity.y"),
        ("ball.speed", "any number"),
        ("world.substeps", "any number"),
        ("ball.drag=1,2", "LOW:HIGH"),
        ("ball.drag=-2:-1", "no values"),
    ],
)
def test_a_key_that_cannot_be_fitted_says_why(key, words):
    Path("t.csv").write_text("t,y\n0,5.5\n0.5,4.5\n1,2\n")
    assert words in ballast("fit", "a.json", "--vary", key, "--to", "t.csv", status=2)[1]
