"""`ballast.show` runs a script's controller in the window, whose timeline keeps what it does."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import ballast
from app.window.document.session import Session
from ballast.window import Script


def shown(steps_before=0, on_step=None):
    """A ball on a spring, which a controller pushes sideways, in a session as the window has."""
    world = ballast.World()
    world.settings.gravity = (0, 0, 0)
    ball = world.add(ballast.Rigid(name="ball", mass=1, position=(1, 0, 0)))
    world.add_force_law(lambda _: ball.add_force((-4 * ball.position[0], 0, 0)))
    calls = []

    def push(world):
        calls.append(world.time)
        ball.add_force((0, 0, 2))

    ballast.trace(world, steps_before / 60, on_step=push)
    script = Script(world, on_step or push)
    script.attach(session := Session(script.opening))
    return world, ball, script, session, calls


def expected(steps):
    return approx([np.cos(2 * steps / 60), 0, (steps / 60) ** 2], abs=1e-3)


@pytest.mark.parametrize("before", [0, 20])
def test_a_rewind_plays_the_pushes_again_without_the_controller(before):
    world, ball, script, session, calls = shown(before)
    session.playhead.step(60 - before)
    place = session.sim.get("ball", "position")
    session.playhead.seek(10)
    assert session.sim.get("ball", "position") == expected(10)
    session.playhead.step(50)
    assert np.array_equal(session.sim.get("ball", "position"), place) and len(calls) == 60
    session.playhead.step(30)
    script.detach()
    (again := ballast.World(ballast.take_of(world))).step(90)
    assert ball.position == expected(90) and np.array_equal(again.poses(), world.poses()) and not session.unsaved


def test_the_controller_takes_over_after_an_edit_in_the_past_and_after_a_reset():
    _, _, _, session, _ = shown(20)
    session.playhead.step(40)
    session.playhead.seek(30)
    session.set("ball", ("friction",), 0.1)
    session.playhead.step(10)
    assert session.sim.get("ball", "velocity")[2] == approx(2 * 40 / 60)
    session.playhead.reset()
    session.playhead.step(30)
    assert session.sim.get("ball", "position") == expected(30)


def test_a_fault_only_stops_the_script_if_there_are_unsaved_edits():
    _, _, script, session, _ = shown(on_step=lambda _: 1 / 0)
    session.set("ball", ("drag",), 1)
    session.playhead.step(2)
    assert isinstance(script.fault, ZeroDivisionError) and not session.playhead.playing


def test_the_real_window_runs_a_controller_and_opens_again(display, tmp_path):
    script = """
import ballast
world = ballast.World()
ball = world.add(ballast.Rigid(mass=1))

def hover(world):
    if world.time > end:
        raise KeyError("enough")
    ball.add_force((0, 9.81, 0))

for end in (0.09, 0.19):
    try:
        ballast.show(world, on_step=hover)
    except KeyError:
        print(round(world.time, 6), round(ball.speed, 6))
"""
    (tmp_path / "app.py").write_text(script, encoding="utf-8")
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    variables = os.environ | homes | {"DISPLAY": display, "PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(
        [sys.executable, "app.py"], cwd=tmp_path, env=variables, capture_output=True, text=True, timeout=300
    )
    assert done.stdout.splitlines() == ["0.1 0.0", "0.2 0.0"], done.stderr
