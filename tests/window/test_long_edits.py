"""Edits that are too long for the window's thread."""

import time

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, bytes_of, editor_of, step, told

from app.window.common.geometry import Isometry
from app.window.controller import edits, solid_types
from app.window.document import long_edits
from app.window.tools.drags import GroupMove
from app.window.types import presets
from app.window.types.table import PALETTE_ENTRIES
from physics.model.bodies import Rigid
from physics.model.shapes import Box, Mesh

NAMES = ["a", "b", "c"]
EDITS = {
    "set": lambda editor: edits.set_all(editor, NAMES, ("density",), 300),
    "preset": lambda editor: edits.apply_preset(editor, NAMES, presets.MATERIALS, "Steel"),
    "type": lambda editor: solid_types.set_scenery(editor, NAMES, True),
    "move": lambda editor: GroupMove(editor.edit_queue, NAMES).move(Isometry(np.ones(3), np.eye(3))),
    "add": lambda editor: edits.add_from_palette(editor, PALETTE_ENTRIES["box"]),
    "duplicate": lambda editor: edits.duplicate(editor),
    "paste": lambda editor: edits.paste(editor, edits.copy_selection(editor)),
    "remove": lambda editor: edits.remove_selected(editor),
    "keep": lambda editor: editor.keep_state(),
    "reset": lambda editor: editor.reset(),
    "undo": lambda editor: editor.undo(),
}


def row_of_balls():
    editor = editor_of(FLOOR, *(BALL | {"name": name, "position": [2 * at, 3, 0]} for at, name in enumerate(NAMES)))
    edits.set_key(editor, "a", ("drag",), 1)
    step(editor, 5)
    editor.select(NAMES)
    return editor


def land(editor):
    while editor.jobs.waiting:
        editor.jobs.poll()
        time.sleep(0.001)


def outcome(editor):
    session = editor.session
    return (
        session.opening,
        bytes_of(session.sim),
        editor.selection,
        [moment.label for moment in session.playhead.history.done],
    )


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_a_long_edit_lands_later_and_does_what_a_short_one_does(edit, monkeypatch):
    short, long = row_of_balls(), row_of_balls()
    edit(short)
    before = outcome(long)
    monkeypatch.setattr(long_edits, "LONG", 0)
    edit(long)
    assert outcome(long) == before != outcome(short)
    land(long)
    assert outcome(long) == outcome(short)
    for editor in (short, long):
        step(editor, 5)
        editor.seek(0)
        step(editor, 12)
    assert outcome(long) == outcome(short)


@pytest.fixture
def editor(monkeypatch):
    """An edit of all three balls is long, and one of a single ball is not."""
    editor = row_of_balls()
    monkeypatch.setattr(long_edits, "LONG", 0.002)
    return editor


def test_the_scene_waits_for_a_long_edit_and_later_edits_keep_their_order(editor):
    editor.toggle_playing()
    edits.set_all(editor, NAMES, ("drag",), 2)
    edits.set_key(editor, "b", ("drag",), 3)
    editor.update(1.0)
    assert editor.session.sim.steps == 5
    land(editor)
    assert [editor.session.sim.get(name, "drag") for name in NAMES] == [2, 3, 2]


def test_what_happens_while_a_long_edit_runs_is_not_lost(editor):
    edits.set_all(editor, NAMES, ("drag",), 2)
    editor.jobs.poll()
    step(editor, 3)
    land(editor)
    assert (editor.session.sim.steps, editor.session.sim.get("c", "drag")) == (8, 2)


def test_a_drag_of_long_edits_skips_to_its_last_value_and_is_one_step(editor):
    editor.session.playhead.history.set_dragging(True)
    for value in range(2, 9):
        edits.set_all(editor, NAMES, ("drag",), value)
        if value == 2:
            editor.jobs.poll()
    editor.session.playhead.history.set_dragging(False)
    assert len(editor.jobs.waiting) == 2
    land(editor)
    assert editor.session.sim.get("c", "drag") == 8 and len(editor.session.playhead.history.done) == 2


def test_a_long_edit_that_is_refused_changes_nothing(editor):
    before = outcome(editor)
    edits.set_all(editor, NAMES, ("mass",), -1)
    land(editor)
    assert outcome(editor) == before and "a.mass" in told(editor)


def test_many_bodies_many_shapes_and_large_files_are_long(tmp_path):
    (tmp_path / "large.stl").write_bytes(bytes(10_000_000))
    tangle, scan = Rigid(shapes=(Box(),) * 400), Rigid(shapes=(Mesh(file=str(tmp_path / "large.stl")),))
    assert all(map(long_edits.is_long, ([Rigid()] * 10_000, [tangle], [scan])))
    assert not long_edits.is_long([Rigid()] * 50) and not long_edits.is_long([tangle, scan], rebuilds=False)
