"""The world's air presets, and what the Physics tab says of keys that need air."""

import pytest
from editing_helpers import BALL, editor_of

from app.window.controller import edits
from app.window.inspector.air import AirWatch
from app.window.types.presets import AIRS
from physics.model.keys import keys_of

ROPE = {"type": "rope", "points": [[0, 0, 0], [1, 0, 0]]}


def note_of(editor, watch, name, key):
    spec = editor.session.spec_of(name)
    return watch.idle_note(editor.session.sim, spec, keys_of(type(spec))[key])


def test_an_air_preset_sets_both_keys_in_one_step_of_undo():
    editor = editor_of(BALL)
    assert AIRS.choice_of(editor.session.sim.settings) == "Vacuum"
    edits.apply_preset(editor, ["world"], AIRS, "Mars")
    assert (editor.session.sim.settings.air_density, editor.session.sim.settings.air_viscosity) == (0.02, 1.1e-5)
    editor.undo()
    assert AIRS.choice_of(editor.session.sim.settings) == "Vacuum"


@pytest.mark.parametrize("body", [BALL, ROPE, {"type": "cloth"}, {"type": "ragdoll"}])
def test_a_drag_coefficient_in_a_vacuum_is_pointed_out_and_warned_of_once_it_is_set(body):
    editor, watch = editor_of(body | {"name": "a"}), AirWatch()
    assert note_of(editor, watch, "a", "drag_coefficient") == ("No effect without air, wind or water.", False)
    assert not note_of(editor, watch, "a", "drag")
    edits.set_key(editor, "a", ("drag_coefficient",), 0.8)
    assert note_of(editor, watch, "a", "drag_coefficient")[1]
    edits.apply_preset(editor, ["world"], AIRS, "Earth")
    assert not note_of(editor, watch, "a", "drag_coefficient")


def test_a_wind_serves_both_keys_and_water_only_the_drag_coefficient():
    editor = editor_of(BALL, {"type": "water", "name": "pool"}, fields=[{"type": "wind", "name": "wind"}])
    watch = AirWatch()

    def idle():
        keys = ("ball", "drag_coefficient"), ("world", "air_viscosity")
        return [bool(note_of(editor, watch, name, key)) for name, key in keys]

    assert idle() == [False, False]
    edits.set_key(editor, "wind", ("enabled",), False)
    assert idle() == [False, True]
    editor.selected = "pool"
    edits.remove_selected(editor)
    assert idle() == [True, True]
