"""Undo, rewind, the future and plots, on the real engine with no window."""

import csv
import logging
import math
from time import monotonic, sleep
from unittest.mock import Mock

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, TANK, bytes_of, drag, editor_of, step, told, wait_for_lab

from app.window.analysis.series import TRACK, Series
from app.window.controller import edits, solid_types
from app.window.controller.documents import Documents
from app.window.document import clips, history, timeline
from app.window.document.timeline import Timeline
from app.window.panels import overlays
from app.window.types import presets
from app.window.types.table import PALETTE_ENTRIES
from physics.model.events import Event
from physics.model.joints import HingeJoint
from physics.simulation import Simulation, size_of

HIGH = BALL | {"position": [0, 5.5, 0]}


def height(editor, name="ball"):
    return editor.session.sim.read(f"{name}.position.y")


def busy():
    """Every type of body. Within two seconds there is a splash, a break and a snap."""
    return editor_of(
        FLOOR,
        TANK,
        BALL | {"position": [0, 3, 0]},
        {"type": "fracture", "name": "vase", "position": [-4, 3, 0], "piece_count": 6},
        {"type": "ragdoll", "name": "sam", "position": [4, 0.5, 0]},
        {"type": "path", "name": "rail", "points": [[0, 6, 0], [1, 6, 0]]},
        {"type": "cloth", "name": "sheet", "position": [0, 1, 5], "resolution": [6, 6]},
        {
            "type": "rope",
            "name": "line",
            "position": [6, 4, 0],
            "points": [[0, 0, 0], [2, 0, 0]],
            "segments": 8,
            "break_force": 8,
        },
        joints=[{"type": "pin", "a": "line", "anchor": [6, 4, 0]}],
    )


def test_a_rewound_run_plays_again_to_the_byte_with_its_edits_and_throws():
    editor = busy()
    sim = editor.session.sim
    step(editor, 20)
    edits.set_key(editor, "ball", ("density",), 300)
    editor.toggle_playing()
    drag(editor, sim.get("ball", "position"), (1, 4, 0), steps=10)
    step(editor, 40)
    edits.add_from_palette(editor, PALETTE_ENTRIES["box"])
    step(editor, 50)
    assert sim.get("vase", "broken") and sim.get("line", "broken")
    end = bytes_of(sim)
    for time in (0.0, 0.4, 1.3):
        editor.seek(time)
        assert sim.time == pytest.approx(time) and editor.session.playhead.rewound
        assert ("box" in sim.nodes) == (time > 1.2)
        step(editor, end[0] - sim.steps)
        assert bytes_of(sim) == end


@pytest.mark.parametrize("speed", [0.1, 8])
def test_the_speed_changes_how_much_time_passes_and_nothing_else(speed):
    editor, plain = busy(), busy()
    editor.session.playhead.speed, frames = speed, 0
    while editor.session.sim.steps < 24:
        editor.session.playhead.clock.step_cost = 1e-6  # However busy the computer is.
        editor.update(1 / 60)
        frames += 1
    assert frames * speed == pytest.approx(editor.session.sim.steps, abs=1.1)
    step(plain, editor.session.sim.steps)
    assert bytes_of(editor.session.sim) == bytes_of(plain.session.sim)


def test_a_change_in_the_past_starts_a_new_future_with_later_parameters_and_without_later_throws():
    editor = editor_of(FLOOR, HIGH, BALL | {"name": "spare", "position": [3, 0.5, 0]})
    step(editor, 30)
    edits.set_key(editor, "ball", ("friction",), 0.1)
    editor.toggle_playing()
    drag(editor, (3, 0.5, 0), (3, 3, 0), steps=10)
    step(editor, 20)
    editor.seek(0.6)  # In the middle of the grab.
    editor.seek(0.2)
    assert editor.session.sim.get("ball", "friction") == 0.6
    edits.set_key(editor, "ball", ("gravity_scale",), 0)
    assert editor.session.sim.get("ball", "friction") == 0.1
    step(editor, 30)
    assert editor.session.playhead.timeline.course.end_time == pytest.approx(0.7)
    assert height(editor) == pytest.approx(5.5 - 9.81 * 0.2 * (0.1 + 0.5))
    assert height(editor, "spare") == pytest.approx(0.5, abs=0.01)
    editor.reset()
    assert (editor.session.sim.get("ball", "friction"), height(editor)) == (0.1, 5.5)


def test_a_change_in_the_middle_of_a_past_grab_lets_go():
    editor = editor_of(FLOOR, BALL)
    drag(editor, (0, 0.5, 0), (0, 3, 0), steps=60)
    step(editor, 1)
    editor.seek(0.9)
    assert height(editor) > 2
    edits.set_key(editor, "ball", ("friction",), 0.1)
    step(editor, 90)
    assert height(editor) < 0.6


def test_a_change_that_has_not_been_played_comes_along_on_a_rewind_and_undo_brings_the_old_run_back():
    editor = editor_of(HIGH)
    step(editor, 60)
    edits.set_key(editor, "ball", ("gravity_scale",), 0)
    editor.seek(0.5)
    editor.seek(0.0)
    step(editor, 10)
    assert height(editor) == 5.5
    editor.undo()
    editor.seek(0.5)
    assert height(editor) == pytest.approx(5.5 - 9.81 / 8) and editor.session.playhead.timeline.course.end_step == 60


def test_a_change_before_a_joint_was_made_starts_the_scene_again():
    editor = editor_of(HIGH)
    step(editor, 20)
    edits.add_node(editor, HingeJoint(name="pivot", a="ball", anchor=(1, 5, 0), axis=(0, 0, 1)))
    step(editor, 20)
    editor.seek(0.1)
    edits.set_key(editor, "ball", ("drag",), -1)
    assert editor.session.sim.steps == 6 and "pivot" not in editor.session.sim.nodes
    edits.set_key(editor, "ball", ("drag",), 1)
    assert "started again" in told(editor) and editor.session.sim.time == 0 and "pivot" in editor.session.sim.nodes


def test_the_timeline_keeps_the_last_minute_within_its_budget():
    scene = editor_of(FLOOR, BALL | {"restitution": 1, "position": [0, 2, 0]}, world={"timestep": 0.05}).session.opening
    sim = Simulation(scene)
    budget = 12 * size_of(sim.snapshot())
    line = Timeline(scene, sim, budget)
    for _ in range(2000):
        line.step(sim)
        assert line.size <= budget and sim.time - line.start.time >= min(sim.time, timeline.LEAST_SPAN) - 1e-6
        if sim.steps == 801:
            then = bytes_of(sim)
    assert line.start.step > 0
    line.go_to(sim, 801)
    assert bytes_of(sim) == then


def test_a_slider_drag_is_one_step_even_while_the_scene_plays():
    editor = editor_of(HIGH)
    step(editor, 5)
    editor.session.playhead.history.set_dragging(True)
    for value in (1, 2, 3):
        edits.set_key(editor, "ball", ("drag",), value)
        step(editor, 2)
    editor.session.playhead.history.set_dragging(False)
    edits.set_key(editor, "ball", ("drag",), 4)
    editor.undo()
    assert editor.session.sim.get("ball", "drag") == 3
    editor.undo()
    assert editor.session.sim.get("ball", "drag") == 0 and not editor.session.unsaved
    editor.undo()
    assert "nothing to undo" in told(editor)


TIMELESS = {
    "key": lambda editor: edits.set_key(editor, "ball", ("mass",), 3),
    "shape": lambda editor: edits.set_key(editor, "ball", ("shapes", "0", "radius"), 0.2),
    "world": lambda editor: edits.set_key(editor, "world", ("gravity", "y"), -1),
    "name": lambda editor: edits.set_key(editor, "ball", ("name",), "globe"),
    "type": lambda editor: solid_types.set_breakable(editor, ["ball"], True),
    "preset": lambda editor: edits.apply_preset(editor, ["ball", "vase"], presets.MATERIALS, "Steel"),
    "bone": lambda editor: edits.set_key(editor, "sam/head", ("mass",), 9),
    "rope": lambda editor: edits.set_key(editor, "line", ("mass",), 0.2),
    "scenery": lambda editor: edits.set_key(editor, "tank", ("position", "x"), 0.1),
    "add": lambda editor: edits.add_from_palette(editor, PALETTE_ENTRIES["box"]),
    "remove": lambda editor: edits._remove(editor, ["ball"]),
}


@pytest.mark.parametrize("change", TIMELESS.values(), ids=TIMELESS)
def test_undo_and_redo_of_an_edit_leave_time_alone_and_can_be_played_again(change):
    editor = busy()
    session, sim = editor.session, editor.session.sim
    step(editor, 3)
    first, keys = session.opening, sim.nodes["ball"].mass
    change(editor)
    second = session.opening
    for action, opening in ((editor.undo, first), (editor.redo, second), (editor.undo, first)):
        step(editor, 3)
        steps, falling = sim.steps, height(editor, "vase")
        action()
        assert session.opening is opening and (sim.steps, height(editor, "vase")) == (steps, falling)
        assert sim.nodes.keys() == {node.name for node in opening.nodes} and sim.settings == opening.world
    assert sim.nodes["ball"].mass == keys and height(editor) < 2.99
    step(editor, 3)
    end = bytes_of(sim)
    editor.seek(0)
    step(editor, end[0])
    assert bytes_of(sim) == end


def test_undo_of_a_throw_or_a_move_goes_back_to_the_moment_before_it():
    editor = editor_of(FLOOR, BALL)
    for change in (
        lambda: drag(editor, (0, 0.5, 0), (0, 3, 0), 5),
        lambda: edits.set_key(editor, "ball", ("position", "y"), 3),
    ):
        step(editor, 5)
        editor.toggle_playing()
        before = bytes_of(editor.session.sim)
        change()
        step(editor, 5)
        editor.undo()
        assert bytes_of(editor.session.sim) == before and not editor.session.unsaved


def test_after_reset_undo_goes_from_start_to_start_and_skips_throws():
    editor = editor_of(FLOOR, BALL)
    step(editor, 5)
    edits.set_key(editor, "ball", ("drag",), 1)
    editor.toggle_playing()
    drag(editor, (0, 0.5, 0), (0, 3, 0), steps=5)
    editor.reset()
    editor.undo()
    assert editor.session.sim.get("ball", "drag") == 0 == editor.session.sim.time
    editor.redo()
    assert editor.session.sim.get("ball", "drag") == 1


def test_old_steps_of_undo_give_up_their_snapshots_and_keep_their_scenes(monkeypatch):
    editor = editor_of(HIGH)
    monkeypatch.setattr(history, "BUDGET", 7 * size_of(editor.session.sim.snapshot()))
    for value in range(1, 9):
        step(editor, 1)
        edits.set_key(editor, "ball", ("drag",), value)
    assert sum(moment.motion is not None for moment in editor.session.playhead.history.done) == 3
    for value in reversed(range(8)):
        editor.undo()
        assert editor.session.sim.get("ball", "drag") == value


def test_keep_this_state_makes_the_present_the_start_until_it_is_undone():
    editor = editor_of(HIGH)
    step(editor, 30)
    editor.keep_state()
    step(editor, 7)
    editor.reset()
    assert (height(editor), editor.session.sim.get("ball", "speed")) == pytest.approx((5.5 - 9.81 / 8, 9.81 / 2))
    editor.undo()
    assert height(editor) == 5.5


def test_the_future_is_what_play_then_shows_and_follows_a_change():
    editor = editor_of(FLOOR, TANK, HIGH | {"density": 2000})
    editor.selected = "ball"
    editor.pause()
    wait_for_lab(editor)
    sinking = editor.lab.future_of(Series("ball", TRACK))
    edits.set_key(editor, "ball", ("density",), 500)
    wait_for_lab(editor)
    floating = editor.lab.future_of(Series("ball", TRACK))
    assert editor.session.sim.steps == 0 and sinking[-1, 2] < 0.7 < 1.5 < floating[-1, 2]
    step(editor, len(floating) - 1)
    assert editor.session.sim.get("ball", "position").tolist() == floating[-1, 4:7].tolist()


def test_the_future_of_an_earlier_selection_is_drawn_until_the_new_one_is_ready(monkeypatch):
    editor = editor_of(FLOOR, HIGH | {"name": "other", "position": [3, 9, 0]}, HIGH)
    editor.selected = "ball"
    editor.pause()
    wait_for_lab(editor)
    editor.lab.tracked.insert(0, Series("other", TRACK))
    touches = []
    monkeypatch.setattr(overlays, "_ticks", lambda *arguments: touches.append(arguments[-1]))
    overlays.draw_runs(Mock(), editor.lab, 0.0)
    assert touches == [pytest.approx(math.sqrt(2 * 5 / 9.81), abs=1 / 60)]


def test_the_future_says_when_a_body_lands():
    editor = editor_of(FLOOR, HIGH)
    editor.selected = "ball"
    editor.pause()
    wait_for_lab(editor)
    assert editor.lab.future.first_touch == pytest.approx(math.sqrt(2 * 5 / 9.81), abs=1 / 60)


def test_a_ghost_keeps_a_run_through_changes_and_reset():
    editor = editor_of(HIGH)
    step(editor, 30)
    editor.keep_ghost()
    assert "Select a body" in told(editor)
    editor.selected = "ball"
    editor.keep_ghost()
    edits.set_key(editor, "ball", ("drag",), 5)
    editor.reset()
    wait_for_lab(editor)
    rows = editor.lab.ghosts[0].run.rows_of(Series("ball", TRACK))
    assert rows[[0, -1], 0] == pytest.approx([0, 4.5]) and rows[:, 2] == pytest.approx(5.5 - 9.81 / 2 * rows[:, 0] ** 2)


def test_a_plot_fills_in_the_past_follows_a_new_future_and_is_exported(tmp_path):
    editor = editor_of(HIGH | {"name": "=ball", "mass": 2})
    step(editor, 30)
    editor.lab.plot(["=ball"], "speed")
    editor.lab.plot(["=ball"], "energy")
    editor.update(0.0)
    step(editor, 30)
    editor.seek(0.75)
    edits.set_key(editor, "=ball", ("gravity_scale",), 0)
    step(editor, 5)
    wait_for_lab(editor)
    Documents(editor).export_plots(tmp_path / "plots.csv")
    header, *rows = csv.reader((tmp_path / "plots.csv").read_text().splitlines())
    times, speeds, energies = np.array(rows, float).T
    assert header == ["time", "'=ball.speed", "'=ball.energy"] and times == pytest.approx(np.arange(51) / 60)
    assert speeds == pytest.approx(9.81 * np.minimum(times, 0.75))
    assert energies[:45] == pytest.approx(2 * 9.81 * 5.5)
    Documents(editor).export_plots(tmp_path / "missing" / "plots.csv")
    assert "folder does not exist" in told(editor)


def test_events_are_gathered_into_clips_which_move_and_go_as_one():
    events = [
        *({"time": time, "grab": "ball", "to": [0, 2, 0]} for time in (0.1, 0.2, 2)),
        {"time": 2.5, "release": "ball"},
        {"time": 1, "add": BALL | {"name": "late"}},
        {"time": 3, "set": "late.drag", "to": 2, "over": 1},
    ]
    editor = editor_of(FLOOR, BALL, events=events)
    grab, adding, easing = clips.clips_of(editor.session.opening.events)
    assert [(clip.start, clip.end) for clip in (grab, adding, easing)] == [(0.1, 2.5), (1, 1), (3, 4)]
    edits.move_clip(editor, grab, 1.1)
    assert [event.time for event in editor.session.opening.events] == [1.1, 1.2, 3, 3.5, 1, 3]
    editor.active_clip = adding
    edits.remove_selected(editor)
    assert len(editor.session.opening.events) == 4
    step(editor, 65)
    assert height(editor) < 0.51 and "late" not in editor.session.sim.nodes
    editor.undo()
    assert len(editor.session.opening.events) == 6


def test_a_background_run_logs_nothing_and_leaves_no_filter_on_the_logger(caplog):
    log = logging.getLogger("ballast")
    editor = editor_of(HIGH, BALL | {"name": "other"}, events=[{"time": 0.1, "set": "other.drag", "to": 1}])
    editor.session.act(Event(remove="other"))
    editor.selected = "ball"
    editor.pause()
    wait_for_lab(editor)
    assert len(editor.lab.future_of(Series("ball", TRACK))) > 60 and not caplog.records
    # Runs of earlier tests may still be ending.
    deadline = monotonic() + 60
    while log.filters:
        assert monotonic() < deadline
        sleep(0.01)
    step(editor, 10)
    assert "was skipped" in caplog.text
