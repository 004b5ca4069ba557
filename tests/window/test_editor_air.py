"""The world's air presets, what the Physics tab says of air and drag, and the edits that fluids bear on."""

import re
from unittest.mock import MagicMock

import numpy as np
import pytest
from editing_helpers import BALL, editor_of, step

from app.window.controller import edits
from app.window.inspector.air import AirWatch
from app.window.inspector.flow import HOLD, FlowWatch
from app.window.panels.split_section import SplitSection
from app.window.tools.throws import impulse_for
from app.window.types.presets import AIRS
from app.window.ui.widgets import TextFields
from physics.model.events import Event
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


def flow_of(editor, *names, watch=None, now=0.0):
    watch = watch or FlowWatch()
    watch.update(editor.session, names, now)
    return watch


def falling(*bodies):
    editor = editor_of(*(body | {"position": [3 * index, 50, 0]} for index, body in enumerate(bodies)))
    edits.apply_preset(editor, ["world"], AIRS, "Earth")
    return editor


def test_the_flow_line_gives_the_cd_of_the_shape_or_the_one_set():
    editor = falling({"type": "rigid", "name": "cube"})
    assert re.fullmatch(r"Cd 1\.0\d, in no flow now", flow_of(editor, "cube").summary())
    edits.set_key(editor, "cube", ("velocity",), (0, -3, 0))
    assert re.fullmatch(r"Cd 1\.0\d at Re 230,000", flow_of(editor, "cube").summary())
    edits.set_key(editor, "cube", ("drag_coefficient",), 0.8)
    watch = flow_of(editor, "cube")
    assert (watch.summary(), watch.overridden) == ("Cd 0.80 at Re 230,000", ["cube"])


def test_the_flow_line_spans_a_selection_and_passes_over_ropes_and_what_is_disabled():
    editor = falling(BALL, {"type": "rigid", "name": "cube"}, {"type": "ragdoll", "name": "doll"}, ROPE | {"name": "a"})
    editor.session.sim.step(20)
    assert re.fullmatch(r"Cd 0\.4\d to 1\.0\d at Re [\d,]+ to [\d,]+", flow_of(editor, "ball", "cube", "a").summary())
    assert re.fullmatch(r"Cd \d\.\d\d at Re [\d,]+", flow_of(editor, "doll").summary())
    assert not flow_of(editor, "a").applies
    edits.set_key(editor, "cube", ("enabled",), False)
    assert flow_of(editor, "cube").summary() == "Not in the world now"


def test_in_play_the_flow_line_holds_still_long_enough_to_be_read_but_follows_an_edit():
    editor = falling(BALL)
    editor.session.playhead.playing = True
    editor.session.sim.step(5)
    watch = flow_of(editor, "ball")
    first = watch.summary()
    editor.session.sim.step(10)
    assert flow_of(editor, "ball", watch=watch, now=HOLD / 2).summary() == first
    assert flow_of(editor, "ball", watch=watch, now=HOLD).summary() != first
    edits.set_key(editor, "ball", ("drag_coefficient",), 2)
    assert flow_of(editor, "ball", watch=watch, now=HOLD).summary().startswith("Cd 2.00")


@pytest.mark.parametrize("kind", ["rigid", "fracture", "ragdoll"])
def test_keeping_copying_and_undoing_leave_an_unset_drag_coefficient_unset(kind):
    editor = falling({"type": kind, "name": "a"})
    step(editor, 10)
    edits.set_key(editor, "a", ("drag_coefficient",), 0.8)
    editor.undo()
    step(editor, 10)
    editor.keep_state()
    editor.selected = "a"
    edits.duplicate(editor)
    bodies = [*editor.session.opening.bodies, *editor.session.sim.nodes.values()]
    assert [body.drag_coefficient for body in bodies] == [None] * 4


def test_the_flow_line_copes_with_a_broken_body_a_fixed_one_and_a_posed_figure():
    bodies = [
        {"type": "fracture", "name": "a"},
        BALL | {"immovable": True},
        {"type": "ragdoll", "name": "doll", "limp": False},
    ]
    editor = editor_of(
        *bodies,
        world={"air_density": 1.2},
        events=[{"time": 0, "fracture": "a", "at": [0, 0.5, 0], "normal": [0, -1, 0]}],
    )
    step(editor, 2)
    assert flow_of(editor, "a").summary() == "Not in the world now"
    assert all(
        re.fullmatch(r"Cd 0\.\d\d, in no flow now", flow_of(editor, name).summary()) for name in ("ball", "doll")
    )


@pytest.mark.parametrize(
    "body", [BALL | {"density": 100}, {"type": "rigid", "locked": ["y"]}, {"type": "ragdoll"}, ROPE]
)
def test_a_throw_under_water_gives_the_velocity_of_its_arrow(body):
    editor = editor_of(body | {"name": "a"}, {"type": "water", "position": [0, 5, 0], "size": [10, 10, 10]})
    sim = editor.session.sim
    editor.session.act(Event(impulse=tuple(impulse_for(sim, "a", np.array([3.0, 0, 1])).tolist()), on="a"))
    assert editor.session.sim.get("a", "velocity") == pytest.approx([3, 0, 1], abs=1e-6)


@pytest.mark.parametrize(("given", "offered"), [(None, ["null", "0.2", "2"]), (0.8, ["0.4", "0.8", "1.6"])])
def test_a_split_screen_starts_from_the_drag_coefficient_that_is_set_and_not_the_one_in_force(given, offered):
    creeping = BALL | {"velocity": [1e-3, 0, 0], "drag_coefficient": given}
    editor = editor_of(creeping, {"type": "water", "position": [0, 9, 0], "size": [10, 20, 10], "viscosity": 10})
    editor.selected = "ball"
    SplitSection(editor, TextFields(), MagicMock(), MagicMock())._pick((), "ball.drag_coefficient")
    assert list(editor.recorder.varied[0].values) == offered
