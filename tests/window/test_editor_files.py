"""Traces, glTF scenes and meshes in other units, dropped on the editor."""

import numpy as np
import pytest
import trimesh
from command_calls import ballast, write_scene
from editing_helpers import BALL, FLOOR, editor_of, settle, told
from pytest import approx

from app.window.controller import edits
from app.window.controller.documents import Documents
from app.window.types import presets

HIGH_BALL = BALL | {"position": [2, 5.5, 0]}


def dropped(editor, *paths):
    documents = Documents(editor)
    documents.drop(paths)
    settle(documents)
    return documents


@pytest.fixture
def trace(tmp_path):
    times = np.arange(20) / 20
    heights = 5.5 - 9.81 / 1.5 * (times + np.expm1(-1.5 * times) / 1.5)
    np.savetxt(tmp_path / "fall.csv", np.column_stack([times, heights]), delimiter=",", header="t,y", comments="")
    return tmp_path / "fall.csv"


def test_a_trace_is_a_ghost_until_the_body_is_fitted_to_it_in_one_step(trace):
    editor = editor_of(FLOOR, HIGH_BALL)
    documents = dropped(editor, trace)
    measurement = documents.trace_fit.measurement
    assert measurement.course()[1][0] == approx([2, 5.5, 0])
    documents.trace_fit.start_fit(measurement)
    settle(documents)
    assert editor.session.opening.bodies[1].drag == approx(1.5, rel=1e-4) and measurement.fit.residual < 1e-5
    editor.undo()
    assert editor.session.opening.bodies[1].drag == 0


def test_a_trace_needs_a_body_that_moves(trace):
    editor = editor_of(FLOOR)
    assert dropped(editor, trace).trace_fit.measurement is None and "no body moves" in told(editor)


def test_the_notice_changes_a_mesh_s_unit_and_axis(tmp_path):
    trimesh.creation.box((200, 100, 50)).export(tmp_path / "part.stl")
    editor = editor_of(FLOOR)
    dropped(editor, tmp_path / "part.stl")

    def choose(index, option):
        editor.notices.shown[-1].choices[index].pick(option)
        editor.session.sim.step(120)
        return editor.session.sim.get("part", "position")[1]

    assert "Z up" in told(editor)
    assert choose(0, "millimetres") == approx(0.025, abs=1e-3) and "0.2 m long" in told(editor)
    assert choose(1, "Y") == approx(0.05, abs=1e-3) and editor.session.sim.get("part", "volume") == approx(1e-3)


def test_a_gltf_with_physics_opens_as_a_scene_that_is_not_saved_over_it(tmp_path):
    ballast("convert", write_scene(tmp_path / "a.json", HIGH_BALL), tmp_path / "a.glb")
    editor = editor_of(FLOOR)
    dropped(editor, tmp_path / "a.glb")
    assert list(editor.session.sim.nodes) == ["ball"] and editor.session.source is None


def test_an_engine_s_preset_sets_the_world_and_can_be_left_again():
    editor = editor_of(BALL)
    before = editor.session.sim.settings
    edits.apply_preset(editor, ["world"], presets.ENGINES, "Unity")
    assert (editor.session.sim.settings.timestep, editor.session.sim.settings.drag_model) == (0.02, "unity")
    edits.apply_preset(editor, ["world"], presets.ENGINES, "Ballast")
    assert editor.session.sim.settings == before
