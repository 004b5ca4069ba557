"""The editor on the real engine, with no window."""

import json

import numpy as np
import pytest
import trimesh
from editing_helpers import BALL, FLOOR, TANK, click, editor_of, ray, settle, spot, step, told
from fbx_samples import rigged

import scenes
from app.window.controller import edits
from app.window.controller.documents import Documents
from app.window.controller.gesture import Gesture, ViewportPoint
from app.window.types.table import PALETTE_ENTRIES
from render.camera import project


def test_reset_keeps_edits_and_forgets_motion():
    editor = editor_of(FLOOR, BALL | {"position": [0, 5, 0], "mass": 2}, BALL | {"name": "spare"})
    step(editor, 10)
    edits.set_key(editor, "ball", ("density",), 900)
    edits.set_key(editor, "ball", ("shapes", "0", "radius"), 0.25)
    edits.set_key(editor, "world", ("drag",), 1)
    editor.selected = "spare"
    edits.remove_selected(editor)
    edits.add_from_palette(editor, PALETTE_ENTRIES["gate"])
    editor.reset()
    sim = editor.session.sim
    assert list(sim.nodes) == ["floor", "ball", "gate"] and sim.time == 0 and sim.settings.drag == 1
    assert sim.read("ball.position.y") == 5
    assert sim.read("ball.mass") == pytest.approx(900 * 4 / 3 * np.pi * 0.25**3)


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (("mass",), -1),
        (("drag",), "fast"),
        (("drag",), float("nan")),
        (("name",), "floor"),
        (("name",), "world"),
        (("name",), ""),
    ],
)
def test_a_refused_value_is_told_and_changes_nothing(keys, value):
    editor = editor_of(FLOOR, BALL)
    before = editor.session.sim.to_scene()
    edits.set_key(editor, "ball", keys, value)
    assert keys[0] in told(editor)
    assert not editor.session.unsaved and editor.session.sim.to_scene() == before


def test_edits_to_a_node_that_an_event_adds_survive_reset(tmp_path):
    editor = editor_of(FLOOR, events=[{"time": 0.05, "add": BALL}, {"time": 0.2, "set": "ball.friction", "to": 0.1}])
    step(editor, 5)
    edits.set_key(editor, "ball", ("drag",), 3)
    edits.set_key(editor, "ball", ("name",), "a.b ##")
    editor.reset()
    assert list(editor.session.sim.nodes) == ["floor"]
    step(editor, 20)
    assert (editor.session.sim.get("a.b ##", "drag"), editor.session.sim.get("a.b ##", "friction")) == (3, 0.1)
    editor.selected = "a.b ##"
    edits.remove_selected(editor)
    assert "2 events" in told(editor)
    assert Documents(editor).save(tmp_path / "left.json") and not scenes.load(tmp_path / "left.json").events


@pytest.mark.parametrize("added", [False, True])
def test_edits_to_a_node_that_events_renamed_survive_reset(added):
    events = [{"time": 0.05, "set": "ball.name", "to": "orb"}, {"time": 0.1, "set": "orb.name", "to": "globe"}]
    editor = editor_of(FLOOR, *[BALL] * (not added), events=[*[{"time": 0, "add": BALL}] * added, *events])
    step(editor, 10)
    edits.set_key(editor, "globe", ("drag",), 3)
    edits.set_key(editor, "globe", ("name",), "moon")
    editor.reset()
    step(editor, 1)
    assert editor.session.sim.get("ball", "drag") == 3
    step(editor, 10)
    editor.selected = "moon"
    edits.remove_selected(editor)
    assert [node.name for node in editor.session.opening.nodes] == ["floor"] and not editor.session.opening.events


def test_an_edit_finds_its_node_after_events_have_swapped_two_names():
    swaps = [("ball", "spare"), ("other", "ball"), ("spare", "other")]
    events = [{"time": 0.02 * turn, "set": f"{old}.name", "to": new} for turn, (old, new) in enumerate(swaps)]
    editor = editor_of(BALL, BALL | {"name": "other", "position": [3, 0, 0]}, events=events)
    step(editor, 10)
    edits.set_key(editor, "other", ("drag",), 3)
    assert [body.drag for body in editor.session.opening.bodies] == [3, 0]


def test_a_new_node_avoids_the_names_of_past_and_future_ones():
    editor = editor_of(
        FLOOR,
        BALL | {"name": "box"},
        events=[{"time": 0, "remove": "box"}, {"time": 9, "add": BALL | {"name": "box 2"}}],
    )
    editor.selected = "box"
    editor.step()
    assert editor.selected == "world"
    edits.add_from_palette(editor, PALETTE_ENTRIES["box"])
    editor.reset()
    assert list(editor.session.sim.nodes) == ["floor", "box", "box 3"]


def test_removing_a_gate_takes_along_all_that_hangs_on_it():
    editor = editor_of(
        FLOOR,
        fields=[{"type": "gate", "name": "line"}],
        events=[
            {"when": "line", "add": BALL},
            {"time": 5, "impulse": [0, 1, 0], "on": "ball"},
            {"time": 1, "caption": "Hello"},
        ],
    )
    editor.selected = "line"
    edits.remove_selected(editor)
    assert [event.action for event in editor.session.opening.events] == ["caption"]


@pytest.mark.parametrize("name", PALETTE_ENTRIES)
def test_everything_in_the_palette_rests_where_it_is_put(name):
    editor = editor_of(FLOOR)
    edits.add_from_palette(editor, PALETTE_ENTRIES[name], ray((0, 5, 5), (2, 0, 1)))
    assert editor.selected == name and not told(editor)
    x, y, z = editor.session.sim.get(name, "position")
    assert (x, z) == pytest.approx((2, 1)) and PALETTE_ENTRIES[name].half[1] <= y + 1e-9 <= 1.76 * PALETTE_ENTRIES[
        name
    ].half[1] + 1e-6


def test_a_body_aimed_at_a_tank_lands_on_the_water_clear_of_the_glass():
    editor = editor_of(FLOOR, TANK)
    edits.add_from_palette(editor, PALETTE_ENTRIES["box"], ray((1, 1, 10), (1, 1, 0)))
    x, y, z = editor.session.sim.get("box", "position")
    assert x == 1 and 2.5 < y < 3 and 1 < z < 1.6


def test_water_and_gates_are_picked_where_no_solid_in_them_is():
    editor = editor_of(
        FLOOR, TANK, BALL | {"position": [0, 1, 0]}, fields=[{"type": "gate", "name": "line", "position": [5, 0, 0]}]
    )
    aims = {(0, 1, 0): "ball", (1.5, 1, 0): "tank", (5, 0, 0): "line", (-5, 0, 0): "floor"}
    assert {aim: editor.picker.pick(editor.session.sim, ray((0, 6, 8), aim)).name for aim in aims} == aims
    assert editor.picker.pick(editor.session.sim, ray((0, 6, 8), (0, 9, 0))) is None


def test_dragging_while_paused_moves_a_body_for_good():
    editor = editor_of(FLOOR, BALL)
    editor.pause()
    gesture = Gesture(editor, spot(editor, (0, 0.5, 0)), "left", shift=False)
    gesture.move(spot(editor, (2, 0.5, 0)), 0.1)
    gesture.finish()
    editor.reset()
    assert editor.session.sim.get("ball", "position") == pytest.approx([2, 0.5, 0], abs=0.15)


def test_a_throw_has_the_pointers_velocity():
    editor = editor_of(FLOOR, BALL)
    gesture = Gesture(editor, spot(editor, (0, 0.5, 0)), "left", shift=False)
    for frame in range(1, 6):
        gesture.move(spot(editor, (0.4 * frame, 0.5, 0)), 0.05 * frame)
    gesture.finish()
    assert editor.session.sim.get("ball", "velocity") == pytest.approx([8, 0, 0], abs=0.6)


def test_a_parked_body_is_told_once():
    editor = editor_of(BALL | {"position": [0, -99_990, 0], "velocity": [0, -400, 0]})
    step(editor, 30)
    assert '"ball" left the world' in told(editor)
    editor.notices.age(100)
    step(editor, 5)
    assert not told(editor)


def test_a_mesh_dropped_with_a_scene_waits_for_the_answer_and_lands_in_it(tmp_path):
    (tmp_path / "other.json").write_text(json.dumps({"bodies": [TANK]}))
    trimesh.creation.box().export(tmp_path / "cube.stl")
    editor = editor_of(FLOOR, BALL)
    edits.set_key(editor, "ball", ("drag",), 1)
    documents = Documents(editor)
    documents.drop([tmp_path / "cube.stl", tmp_path / "other.json"], ray((0, 5, 5), (0, 0, 0)))
    settle(documents)
    assert not documents.save(tmp_path / "cube.stl" / "mine.json")
    assert list(editor.session.sim.nodes) == ["floor", "ball"]
    assert documents.save(tmp_path / "mine.json")
    settle(documents)
    assert list(editor.session.sim.nodes) == ["tank", "cube"]
    assert scenes.load(tmp_path / "mine.json").bodies[1].drag == 1


def test_a_rigged_fbx_lands_as_a_ragdoll_and_a_urdf_is_named(tmp_path):
    (tmp_path / "arm.urdf").write_text("<robot/>")
    documents = Documents(editor := editor_of(FLOOR))
    documents.drop([rigged().write(tmp_path / "hero.fbx"), tmp_path / "arm.urdf"], ray((0, 5, 5), (0, 0, 0)))
    settle(documents)
    assert editor.session.sim.nodes["hero"].height == pytest.approx(1.8) and "this is a URDF" in told(editor)


def test_a_typed_mesh_path_is_read_in_the_background(tmp_path):
    trimesh.creation.box().export(tmp_path / "skin.stl")
    editor = editor_of(BALL)
    editor.session.source = tmp_path / "scene.json"
    for typed in ("skin.stl", "missing.stl"):
        edits.set_key(editor, "ball", ("visual",), typed)
    assert not editor.session.unsaved
    settle(Documents(editor))
    assert editor.session.sim.nodes["ball"].visual == str(tmp_path / "skin.stl") and "missing.stl" in told(editor)


def test_a_narrow_viewport_shows_the_whole_width_of_the_video():
    editor = editor_of(FLOOR)
    editor.aspect = 1.0
    filmed = project(editor.camera, (3, 1, 0), 1600, 900)
    assert project(editor.view, (3, 1, 0), 1600, 1600)[0] == pytest.approx(filmed[0])


def test_one_part_of_a_position_moves_the_body_and_its_start_along_that_axis_only():
    editor = editor_of(BALL | {"velocity": [6, 0, 0]})
    step(editor, 10)
    edits.set_key(editor, "ball", ("position", "y"), 4)
    assert editor.session.sim.get("ball", "position") == pytest.approx([1, 4, 0])
    assert editor.session.opening.bodies[0].position == (0, 4, 0)


def test_a_small_body_is_picked_from_a_few_pixels_away():
    editor = editor_of(FLOOR, BALL | {"position": [0, 0.04, 0], "shapes": [{"type": "sphere", "radius": 0.04}]})
    click(editor, (0.08, 0.04, 0))
    assert editor.selected == "ball"
    click(editor, (0.3, 0.04, 0))
    assert editor.selected == "floor"


@pytest.mark.parametrize(("bodies", "low", "high"), [([FLOOR | {"position": [0, -1, 0]}], -1, -0.5), ([], -20, -5)])
def test_orbiting_stops_at_the_ground_if_there_is_one(bodies, low, high):
    editor = editor_of(*bodies)
    Gesture(editor, ViewportPoint(400, 500, 800, 600), "left", shift=False).move(ViewportPoint(400, 200, 800, 600), 0.0)
    assert low < editor.camera.position[1] < high
