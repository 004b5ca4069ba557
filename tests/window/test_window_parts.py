"""The parts of the editor that need no simulation."""

import logging
import math
import threading
from typing import get_args

import numpy as np
import pytest

from app.window.common import values
from app.window.common.jobs import Jobs, in_background
from app.window.common.notices import MOST_SHOWN, NoticeQueue
from app.window.document.clock import StepClock
from app.window.inspector import rows
from app.window.tools import orbit
from app.window.ui.text_wrap import wrapped
from physics.errors import SceneError
from physics.model.bodies import Dummy, Rigid
from physics.model.joints import BallJoint, HingeJoint
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.model.settings import Camera, Settings
from physics.model.shapes import Box, Hull, Mesh
from physics.model.water import Water
from render.camera import distance, project


def run_clock(frames, drawing, step_cost, timestep=1 / 60):
    """Yields the clock, the real time and the simulated time shown, after each frame."""
    clock, elapsed, real, steps = StepClock(), drawing, 0.0, 0
    for _ in range(frames):
        count = clock.steps_due(elapsed, timestep)
        real, steps = real + elapsed, steps + count
        if count:
            clock.note_cost(count, count * step_cost)
        elapsed = drawing + count * step_cost
        yield clock, real, (steps - 1 + clock.blend) * timestep, elapsed


@pytest.mark.parametrize("drawing", [1 / 144, 1 / 60, 1 / 7])
def test_the_time_shown_follows_real_time_at_any_frame_rate(drawing):
    clocks, real, shown, _ = zip(*run_clock(200, drawing, 1e-4), strict=True)
    assert np.diff(shown[1:]) == pytest.approx(np.diff(real[1:]))
    assert clocks[-1].pace == pytest.approx(1)


@pytest.mark.parametrize(("step_cost", "timestep"), [(0.05, 1 / 60), (1e-4, 1e-6)])
def test_slow_steps_slow_time_down_and_frames_stay_short(step_cost, timestep):
    clocks, real, shown, lengths = zip(*run_clock(200, 0.01, step_cost, timestep), strict=True)
    assert max(lengths) < 0.07
    assert clocks[-1].pace == pytest.approx(shown[-1] / real[-1], rel=0.1)


def test_a_stall_is_not_caught_up_with():
    clock = StepClock()
    clock.note_cost(1, 1e-6)
    assert clock.steps_due(30, 0.01) <= 26
    assert clock.steps_due(0.01, 0.01) <= 2


def test_orbiting_keeps_the_distance_and_never_flips():
    camera = orbit.orbited(Camera(), 1.0, 10.0)
    assert distance(camera) == pytest.approx(distance(Camera()))
    assert 0 < math.hypot(camera.position[0], camera.position[2]) < 0.5 < camera.position[1]


def test_panning_keeps_the_target_under_the_pointer():
    moved = orbit.panned(Camera(), 0.1, 0.2)
    assert project(moved, Camera().target, 800, 600)[:2] == pytest.approx([460, 420])


def test_zooming_never_reaches_the_target():
    camera = Camera()
    for _ in range(100):
        camera = orbit.zoomed(camera, 1e6)
    assert distance(camera) == pytest.approx(orbit.NEAREST)


@pytest.mark.parametrize("kind", [*get_args(Node), Settings])
def test_every_key_is_shown_once(kind):
    assert sorted(key.name for keys in rows.grouped_keys(kind).values() for key in keys) == sorted(keys_of(kind))


def test_the_essential_keys_come_first():
    first = next(iter(rows.grouped_keys(Rigid).values()))
    assert [key.name for key in first] == [
        "mass",
        "density",
        "drag",
        "angular_drag",
        "friction",
        "static_friction",
        "restitution",
    ]


@pytest.mark.parametrize(
    ("kind", "key", "value", "control"),
    [
        (Rigid, "mass", None, "number"),
        (Rigid, "locked", (), "choices"),
        (Rigid, "collides_with", None, "words"),
        (Rigid, "drag_model", None, "choice"),
        (Rigid, "color", None, "color"),
        (Rigid, "visual", None, "text"),
        (Rigid, "visual", Mesh(file="a.obj"), "part"),
        (Rigid, "shapes", (Box(),), "parts"),
        (Dummy, "shapes", (), "data"),
        (Rigid, "inertia", ((1, 0, 0),) * 3, "matrix"),
        (Mesh, "scale", 1.0, "number"),
        (Mesh, "scale", (1, 2, 3), "vector"),
        (Hull, "points", ((0, 0, 0),) * 4, "data"),
        (HingeJoint, "limits", None, "range"),
        (BallJoint, "twist_limits", (-5, 5), "range"),
        (Water, "interaction", 2.0, "number"),
        (Rigid, "extras", (1, 2), "note"),
    ],
)
def test_a_control_suits_its_key(kind, key, value, control):
    assert values.control_for(keys_of(kind)[key], value) == control


@pytest.mark.parametrize(("low", "high", "middle"), [(10, 1000, 100), (0, 2, 1), (-2, 2, 0), (0, 100, 3.06)])
def test_a_slider_reaches_its_ends_and_is_logarithmic_when_wide(low, high, middle):
    scale = values.Scale(low, high)
    assert [scale.value_at(share) for share in (-1, 0, 0.5, 1, 2)] == [low, low, middle, high, high]
    assert [scale.share_of(value) for value in (low - 1, middle, 2 * high)] == pytest.approx([0, 0.5, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "value"),
    [(" 1e3 ", 1000.0), (".5", 0.5), ("", None), ("1, 2 3", [1, 2, 3]), ("[[1, 2]]", [[1, 2]]), ("heavy", "heavy")],
)
def test_typed_text_becomes_a_value(text, value):
    assert values.parsed(text) == value


@pytest.mark.parametrize("words", [(), ("a", "b c"), ("a, b",), ("[a]",)])
def test_lists_of_names_come_back_from_their_text(words):
    assert tuple(values.parsed_words(values.words_as_text(words))) == words


def test_a_new_notice_shows_at_once_and_an_unread_error_waits():
    notices = NoticeQueue()
    notices.post("by the way")
    for number in range(MOST_SHOWN):
        notices.post(f"file {number}", "error")
    for value in (-1, -2):
        notices.post(f"mass is {value}", "error", topic="mass")
    assert [notice.text for notice in notices.shown][-2:] == [f"file {MOST_SHOWN - 1}", "mass is -2"]
    notices.age(1000)
    assert [notice.text for notice in notices.shown] == ["file 0"]


def test_jobs_work_off_the_thread_and_finish_on_it_in_order():
    def refuse():
        raise SceneError("no such file")

    seen = []
    jobs = Jobs(seen.append)
    jobs.add("Reading", refuse, seen.append)
    jobs.add("Dividing", lambda: 1 / 0, seen.append)
    jobs.add("Looking", threading.current_thread, lambda worker: seen.append(worker is threading.current_thread()))
    while jobs.waiting:
        jobs.poll()
    assert seen == ["no such file", "Dividing failed: division by zero", False]


@pytest.mark.parametrize(
    "lines",
    [["reads .glb,", ".stl or", "12345.678 m"], ["to /home/me/", "my-film.mp4"], ["abcdefghijkl", "mn o"], [""]],
)
def test_lines_break_between_words_and_never_inside_a_number_or_a_name_that_fits(lines):
    text = "".join(line if len(line) == 12 else f"{line} " for line in lines)
    assert wrapped(text, 12, len).split("\n") == lines


def test_what_another_thread_logs_during_a_step_is_no_notice():
    notices, log = NoticeQueue(), logging.getLogger("relayed")
    with notices.relaying(log):
        in_background(lambda: log.warning("theirs")).result()
        log.warning("ours")
    assert [notice.text for notice in notices.shown] == ["ours"]
