"""Marks, charts and tutorial mode in the editor: saved, undoable, in takes, and no change to the simulation."""

import time

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, drag, editor_of, told

import scenes
from app.video.explaining.survey import Survey
from app.window.analysis.series import Series, keys_for
from app.window.controller import chart_edits, edits
from app.window.document.undo import undo
from physics.model.explaining import Chart
from physics.simulation import Simulation

G = 9.81
THROWN = BALL | {"position": [0, 5, 0], "velocity": [2, 0, 0], "mass": 3}


def last_take(editor):
    editor.recorder.save_last(editor.session)
    return editor.recorder.kept[-1]


def test_a_mark_leaves_the_timeline_alone_and_is_saved_and_undone():
    editor = editor_of(FLOOR, THROWN)
    session, playhead = editor.session, editor.session.playhead
    playhead.step(20)
    playhead.seek(10)
    course = playhead.timeline.course
    edits.set_key(editor, "ball", ("show",), ("forces",))
    assert playhead.timeline.course is course and playhead.rewound and session.opening.bodies[1].show == ("forces",)
    [arrow] = editor.lab.marks.now(editor.lab.past_of, 10).arrows
    assert arrow.name == "weight" and arrow.vector == pytest.approx([0, -3 * G, 0])
    undo(session)
    assert editor.lab.marks.now(editor.lab.past_of, 10) is None and session.sim.steps == 10
    undo(session, forward=True)
    editor.reset()
    session.keep_state()
    assert session.opening.bodies[1].show == ("forces",)


@pytest.mark.parametrize("renames", [False, True])
def test_what_is_chosen_after_the_moment_holds_for_the_whole_take(renames):
    editor, name = editor_of(FLOOR, THROWN), "shot" if renames else "ball"
    editor.session.playhead.step(10)
    editor.lab.plot(["ball"], "height")
    chart_edits.add_plots(editor)
    chart_edits.set_tutorial(editor, True)
    edits.set_key(editor, "ball", ("name",), name)
    editor.session.playhead.step(20)
    edits.set_key(editor, name, ("show",), ("trail",))
    take = last_take(editor)
    assert take.scene.tutorial and take.scene.charts == (Chart(watch=(f"{name}.position.y",)),)
    survey = Survey(take)
    [trail] = survey.trails
    assert trail.points[:, 0] == pytest.approx(2 * trail.times) and (renames or trail.times[0] == 0)
    assert survey.curves[f"{name}.position.y"].values == pytest.approx(5 - G * survey.times**2 / 2)


def test_a_mark_that_is_switched_off_leaves_the_take():
    editor = editor_of(FLOOR, THROWN)
    edits.set_key(editor, "ball", ("show",), ("velocity",))
    editor.reset()
    editor.session.playhead.step(5)
    assert Survey(last_take(editor)).arrows[-1]
    edits.set_key(editor, "ball", ("show",), ())
    assert not np.any([len(arrows) for arrows in Survey(last_take(editor)).arrows])


def test_a_chart_with_a_bad_key_path_is_refused_and_so_is_a_second_of_the_same():
    editor = editor_of(FLOOR, BALL)
    chart_edits.add_energy_bars(editor)
    chart_edits.add_energy_bars(editor)
    assert "already" in told(editor)
    charts = editor.session.opening.charts
    chart_edits.set_key(editor, 0, "watch", ("ball.sped",))
    assert len(charts) == 1 and editor.session.opening.charts == charts and '"speed"' in told(editor)


def test_the_preview_of_a_chart_follows_an_edit():
    editor = editor_of(FLOOR, THROWN, duration=0.5, charts=[{"watch": ["ball.mass"]}])
    preview = editor.lab.chart_preview

    def previewed(basis):
        for _ in range(2):
            explainer = preview.explainer_for(basis, lambda: editor.recorder.clip_take(editor.session, None))
            while preview.busy:
                time.sleep(0.005)
        return explainer._cards[0].high

    assert previewed("before") == 3
    edits.set_key(editor, "ball", ("mass",), 8)
    assert previewed("before") == 3 and previewed("after") == 8


def test_a_drag_by_hand_becomes_a_pointer_that_holds_the_point_that_was_clicked():
    editor = editor_of(FLOOR, BALL, tutorial=True)
    drag(editor, (0, 0.5, 0), (2, 2, 0), steps=90)
    editor.session.playhead.step(10)
    [held] = Survey(last_take(editor)).gestures.drags
    time, *ends = held.rows[-1]
    assert time == pytest.approx(1.5, abs=0.04) and np.linalg.norm(held.grip) == pytest.approx(0.5, abs=0.01)
    assert ends[:3] == pytest.approx([2, 2, 0.4], abs=0.2) and ends[3:] == pytest.approx(ends[:3], abs=0.2)


@pytest.mark.parametrize(
    "body",
    [
        {"type": "rigid", "mass": 8},
        {"type": "rope", "points": [[-1, 0, 0], [1, 0, 0]], "mass": 8},
        {"type": "liquid", "size": [0.2, 0.2, 0.2], "spacing": 0.05},
    ],
)
def test_a_plot_of_energy_is_offered_once_and_a_chart_reads_the_same(body):
    sim = Simulation(scenes.from_dict({"bodies": [body | {"name": "a", "position": [0, 5, 0]}]}))
    sim.step(20)
    keys, series = keys_for(sim, "a"), Series("a", "energy")
    assert len(keys) == len(set(keys))
    assert series.read(sim) == sim.read(series.path(sim)) == pytest.approx(8 * 9.81 * 5, rel=0.01)
