"""What the Physics tab says of the friction and restitution in force."""

import pytest
from editing_helpers import BALL, FLOOR, editor_of

from app.window.controller import edits
from app.window.inspector.multi_edit import MultiEdit
from app.window.inspector.surfaces import NO_CONTACT, SurfaceWatch, idle_static_note
from app.window.types import presets
from physics.model.bodies import Rigid
from physics.model.shapes import Box

CRATE = {"type": "rigid", "name": "crate", "position": [0, 0.5, 0], "friction": 0.4}


def watched(editor, name, steps, watch=None):
    watch = watch or SurfaceWatch()
    watch.update(editor.session, name)
    for _ in range(steps):
        editor.step()
        watch.update(editor.session, name)
    return watch


def test_the_friction_in_force_follows_edits_in_a_pause_and_outlasts_a_reset():
    editor = editor_of(FLOOR, CRATE)
    assert watched(editor, "crate", 0).summary("friction") == NO_CONTACT
    watch = watched(editor, "crate", 3)
    assert (watch.summary("friction"), watch.summary("restitution")) == ("0.49 against floor", "0 against floor")
    edits.set_key(editor, "crate", ("static_friction",), 0.8)
    assert watched(editor, "crate", 0, watch).summary("friction") == "0.49 (static 0.69) against floor"
    edits.set_key(editor, "world", ("friction_combine",), "min")
    editor.reset()
    assert watched(editor, "crate", 0, watch).summary("friction") == "0.4 (static 0.6) against floor"
    editor.selected = "floor"
    edits.remove_selected(editor)
    assert watched(editor, "crate", 0, watch).summary("friction") == NO_CONTACT


def test_several_neighbors_are_named_or_counted():
    others = [CRATE | {"name": f"c{x}", "position": [2 * x, 0.5, 0], "friction": 0.15 * x} for x in (1, 4)]
    editor = editor_of(FLOOR, CRATE, BALL | {"position": [0, 1.5, 0], "friction": 0.1}, *others)
    watch = watched(editor, "crate", 5)
    assert watch.summary("friction") == "0.49 against floor, 0.2 against ball"
    assert watch.summary("restitution") == "0 against floor and ball"
    assert watched(editor, "floor", 0, watch).summary("friction") == "0.3 to 0.6 against 3 bodies"
    assert "0.3 against c1" in watch.details("friction")


def test_a_figure_names_what_its_bones_touch():
    watch = watched(editor_of(FLOOR, {"type": "ragdoll", "name": "a", "static_friction": 2.4}), "a", 20)
    assert watch.summary("friction") == "0.6 (static 1.2) against floor"


def test_a_neighbor_that_breaks_is_forgotten():
    pane = CRATE | {"type": "fracture", "name": "pane", "position": [0, 1.5, 0], "piece_count": 2}
    editor = editor_of(
        FLOOR, CRATE, pane, events=[{"time": 0.1, "fracture": "pane", "at": [0, 1.5, 0], "normal": [0, 1, 0]}]
    )
    crate, whole = watched(editor, "crate", 3), watched(editor, "pane", 0)
    assert "pane" in dict(crate.neighbors) and "crate" in dict(whole.neighbors)
    assert "pane" not in dict(watched(editor, "crate", 10, crate).neighbors)
    assert not watched(editor, "pane", 0, whole).neighbors


def test_a_bouncing_ball_keeps_its_line_and_then_tells_of_the_bounce_that_it_lost():
    editor = editor_of(FLOOR, BALL | {"position": [0, 1, 0], "restitution": 0.6})
    watch, sim = watched(editor, "ball", 22), editor.session.sim
    assert watch.lost_bounce(sim) == ""
    lines = {watched(editor, "ball", 1, watch).summary("restitution") for _ in range(150)}
    assert lines == {"0.6 against floor"}
    assert "did not bounce" in watch.lost_bounce(sim) and "threshold is 0.3 m/s" in watch.lost_bounce(sim)
    edits.set_key(editor, "world", ("bounce_threshold",), 0.01)
    assert watched(editor, "ball", 0, watch).lost_bounce(editor.session.sim) == ""


def test_a_static_friction_below_the_friction_is_pointed_out():
    assert idle_static_note(Rigid(static_friction=0.5)) == ("No effect: it is below the friction, 0.6.", True)
    assert idle_static_note(Box(static_friction=0.5), Rigid())
    assert not idle_static_note(Box(friction=0.4, static_friction=0.5), Rigid()) and not idle_static_note(Rigid())


@pytest.mark.parametrize("table", [presets.MATERIALS, presets.BRITTLE])
def test_a_preset_leaves_no_static_friction_behind(table):
    editor, names = editor_of(*(CRATE | {"type": "fracture", "name": name} for name in "ab")), ["a", "b"]
    edits.apply_preset(editor, names, table, "Ice")
    edits.set_key(editor, "a", ("static_friction",), 0.9)
    assert {table.choice_of(spec) for spec in MultiEdit(editor.session, names).sorts} == {"Ice", None}
    edits.apply_preset(editor, names, table, "Ice")
    assert editor.session.spec_of("a").static_friction is None
