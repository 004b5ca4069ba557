"""Edits of the look: saved, undoable, in videos, and no change to the simulation."""

import pytest
from editing_helpers import BALL, FLOOR, editor_of

from app.window.controller import look_edits
from app.window.document.undo import undo
from physics.model.look import Look


@pytest.mark.parametrize("steps_between", [0, 5])
def test_a_look_is_undone_and_redone_and_leaves_the_timeline_alone(steps_between):
    editor = editor_of(FLOOR, BALL)
    session, playhead = editor.session, editor.session.playhead
    playhead.step(20)
    playhead.seek(10)
    log = playhead.timeline.course.log
    look_edits.choose_preset(editor, "night")
    look_edits.set_key(editor, "exposure", 1)
    assert session.unsaved and session.opening.look == Look(preset="night", exposure=1)
    assert playhead.timeline.course.log is log and playhead.rewound and not playhead.builds_on_reset
    for _ in range(steps_between):
        editor.step()
    undo(session)
    assert session.opening.look == Look(preset="night") and session.sim.steps == 10 + steps_between
    undo(session, forward=True)
    editor.reset()
    session.keep_state()
    assert session.opening.look == Look(preset="night", exposure=1)


def test_a_bad_value_is_refused_by_its_key():
    editor = editor_of(FLOOR)
    look_edits.set_key(editor, "sun_elevation", -5)
    assert editor.session.opening.look == Look() and "look.sun_elevation" in editor.notices.shown[-1].text


def test_a_take_has_the_look_that_was_chosen_while_it_ran(monkeypatch):
    editor, takes = editor_of(FLOOR, BALL), []
    monkeypatch.setattr(editor.recorder, "render", takes.append)
    editor.recorder.start(editor.session)
    look_edits.choose_preset(editor, "dark")
    editor.step()
    editor.recorder.stop()
    assert takes[0].scene.look.preset == "dark"
