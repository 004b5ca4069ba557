"""Selection, gizmos, copies, presets and the pointer's tools, on the real engine with no window."""

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, TANK, click, drag, editor_of, ray, spot, step, told

from app.window.controller import edits, solid_types
from app.window.controller.gesture import Gesture, gizmo_of
from app.window.inspector.multi_edit import MultiEdit
from app.window.inspector.outliner import Outliner
from app.window.inspector.readouts import readings_of
from app.window.tools.placement import NEW_SHAPES
from app.window.tools.stamps import STAMPS
from app.window.types.solids import drag_note
from app.window.types.table import PALETTE_ENTRIES, PRESETS, editor_type_of
from physics.geometry.rotations import rotate
from physics.model.bodies import Rigid
from physics.model.joints import FixedJoint
from physics.model.keys import keys_of
from physics.water.view import WaterView

CRATE = {"type": "rigid", "name": "crate", "position": [2, 0.5, 0]}
ROPE = {"type": "rope", "name": "line", "position": [0, 4, 0], "points": [[0, 0, 0], [0, -2, 0]], "segments": 10}
NAIL = {"type": "pin", "name": "nail", "a": "line", "anchor": [0, 4, 0]}
SHEET = {"type": "cloth", "name": "sheet", "position": [0, 2, 0], "rotation": [90, 0, 0], "resolution": [9, 9]}


def paused(*bodies, **more):
    editor = editor_of(*bodies, **more)
    editor.pause()
    return editor


def get(editor, path):
    return editor.session.sim.read(path)


def pull_handle(editor, tool, axis, to, at=-1):
    """`to` turns the point that is gripped into the one that it is dragged to."""
    editor.use(tool)
    grip = next(handle for handle in gizmo_of(editor).handles if handle.axis == axis).line[at]
    drag(editor, grip, to(grip))


def test_a_box_selects_what_is_in_it_and_one_change_reaches_them_all_in_one_step():
    editor = paused(FLOOR, BALL | {"drag": 1}, CRATE, CRATE | {"name": "far", "position": [5, 0.5, 0]})
    gesture = Gesture(editor, spot(editor, (-1, 2, 0)), "left", shift=False, ctrl=True)
    gesture.move(spot(editor, (3, -0.5, 0)), 0.0)
    gesture.finish()
    multi_edit = MultiEdit(editor.session, editor.selection)
    assert (
        editor.selection == ("ball", "crate")
        and not multi_edit.has(keys_of(Rigid)["shapes"])
        and not multi_edit.has(keys_of(Rigid)["name"])
    )
    assert multi_edit.is_mixed(("drag",)) and multi_edit.is_mixed(("mass",)) and not multi_edit.is_mixed(("density",))
    edits.set_all(editor, editor.selection, ("drag",), 3)
    assert [body.drag for body in editor.session.opening.bodies[1:]] == [3, 3, 0]
    editor.undo()
    assert (get(editor, "ball.drag"), get(editor, "crate.drag")) == (1, 0)


def test_a_change_that_one_of_several_refuses_reaches_none():
    editor = paused(BALL, TANK)
    edits.set_all(editor, ["ball", "tank"], ("rotation", "x"), 30)
    assert "level" in told(editor) and get(editor, "ball.rotation.x") == 0 and not editor.session.playhead.history.done


def test_the_move_gizmo_keeps_to_its_axis_and_snaps():
    editor = paused(FLOOR, BALL, CRATE)
    editor.select(["ball", "crate"])
    editor.kit.snap = True
    pull_handle(editor, "move", 1, lambda grip: grip + np.array([0.3, 1.07, 0]))
    editor.reset()
    assert [get(editor, f"{name}.position").tolist() for name in editor.selection] == [[0, 1.5, 0], [2, 1.5, 0]]


def test_the_rotate_gizmo_turns_a_jointed_pair_about_its_middle_and_the_joint_goes_along():
    rod = {"type": "hinge", "name": "pivot", "a": "ball", "b": "crate", "anchor": [1.5, 0.5, 0], "axis": [1, 0, 0]}
    editor = paused(BALL, CRATE, joints=[rod])
    editor.select(["ball", "crate"])
    editor.kit.snap, middle = True, np.array([1, 0.5, 0])
    quarter = (0, 0, np.sin(0.77), np.cos(0.77))  # A little short of it.
    pull_handle(editor, "rotate", 2, lambda grip: middle + rotate(quarter, grip - middle), at=30)
    editor.reset()
    assert get(editor, "crate.position") == pytest.approx([1, 1.5, 0]) and get(
        editor, "ball.rotation.z"
    ) == pytest.approx(90)
    assert get(editor, "pivot.anchor") == pytest.approx([1, 1, 0], abs=1e-5)


def test_water_turns_past_a_quarter_turn_and_stays_level():
    editor = paused(TANK | {"rotation": [0, 80, 0], "position": [0, 0, 0]})
    editor.selected = "tank"
    pull_handle(editor, "rotate", 1, lambda grip: rotate((0, 0.3, 0, 0.954), grip), at=24)
    assert not told(editor) and editor.session.opening.bodies[0].rotation[1] > 100


@pytest.mark.parametrize(("name", "factor"), [("box", 2), ("sphere", 8), ("wheel", 4), ("hull", 2), ("cylinder", 4)])
def test_the_scale_gizmo_stretches_along_an_axis_and_what_is_round_stays_round(name, factor):
    editor = paused(FLOOR)
    edits.add_from_palette(editor, PALETTE_ENTRIES[name])
    volume, center = get(editor, f"{name}.volume"), get(editor, f"{name}.position")
    pull_handle(editor, "scale", 0, lambda grip: 2 * grip - center)
    assert get(editor, f"{name}.volume") == pytest.approx(factor * volume, rel=1e-3)


def test_copies_keep_their_joints_and_lie_beside_the_rest():
    weld = {"type": "fixed", "name": "weld", "a": "ball", "b": "crate", "anchor": [1, 0.5, 0]}
    editor = paused(FLOOR, BALL, CRATE, joints=[weld])
    editor.select(["ball", "crate"])
    text = edits.copy_selection(editor)
    edits.duplicate(editor)
    edits.paste(editor, text)
    joint = editor.session.opening.joints[-1]
    assert editor.selection == ("ball 3", "crate 3") == (joint.a, joint.b)
    assert get(editor, "ball 3.position") == pytest.approx([0, 0.5, 2.04]) and joint.anchor == pytest.approx(
        (1, 0.5, 2.04)
    )
    other = paused(FLOOR)
    edits.paste(other, text)
    assert other.session.opening.bodies[1:] == editor.session.opening.bodies[1:3]


@pytest.mark.parametrize("text", ["", "hello", "[1]", '{"bodies": [{"type": "rigid", "mass": -1}]}'])
def test_pasting_what_is_no_scene_is_refused(text):
    editor = paused(FLOOR)
    edits.paste(editor, text)
    assert told(editor) and not editor.session.unsaved


@pytest.mark.parametrize("kind", NEW_SHAPES)
def test_a_shape_is_added_on_top_and_stays_through_reset(kind):
    editor = paused(CRATE)
    edits.add_shape(editor, "crate", kind)
    editor.reset()
    assert get(editor, "crate.center_of_mass.y") > 0.1 and type(editor.session.sim.nodes["crate"].shapes[1]) is kind


@pytest.mark.parametrize("table", PRESETS, ids=lambda table: table.title)
def test_each_preset_is_one_step_and_is_recognised_after_reset(table):
    editor = paused(CRATE | {"type": "fracture", "mass": 3, "color": "#ff0000"}, TANK, SHEET)
    name = next(
        name
        for name in ("world", "crate", "tank", "sheet")
        if table in editor_type_of(editor.session.spec_of(name)).presets
    )
    for count, choice in enumerate(table.choices, 1):
        edits.apply_preset(editor, [name], table, choice)
        editor.reset()
        assert (
            table.choice_of(editor.session.spec_of(name)) == choice
            and len(editor.session.playhead.history.done) == count
        )


@pytest.mark.parametrize("model", ["exponential", "unity", "godot", "bullet"])
def test_the_terminal_speed_beside_drag_is_the_one_that_the_body_reaches(model):
    editor = paused(BALL | {"drag": 0.7, "gravity_scale": 2}, world={"drag_model": model, "drag": 0.2, "timestep": 0.1})
    sim = editor.session.sim
    words, warns = drag_note(sim, sim.nodes["ball"])
    step(editor, 150)
    assert not warns and float(words.split()[2]) == pytest.approx(sim.get("ball", "speed"), rel=0.003)
    edits.set_key(editor, "ball", ("drag",), 9.8)
    words, warns = drag_note(sim, sim.nodes["ball"])
    step(editor, 1)
    assert warns == (model != "exponential") and ("dead" in words) == (sim.get("ball", "speed") == 0)


@pytest.mark.parametrize("name", ["bricks", "pyramid", "dominoes"])
def test_a_stamp_stands_still_where_it_is_put(name):
    editor = paused(FLOOR)
    edits.add_from_palette(editor, STAMPS[name], ray((0, 5, 5), (2, 0, 1)))
    start = editor.session.sim.moving()[1][:, :3]
    step(editor, 60)
    assert len(editor.selection) == len(start) > 10 and start.mean(axis=0)[::2] == pytest.approx([2, 1], abs=0.01)
    assert editor.session.sim.moving()[1][:, :3] == pytest.approx(start, abs=0.02)


def test_the_throw_tool_sets_the_starting_velocity_in_a_pause_and_only_pushes_in_play():
    editor = paused(BALL)
    editor.use("throw")
    drag(editor, (0, 0.5, 0), (1.5, 3.5, 0))
    editor.toggle_playing()
    drag(editor, (0, 0.5, 0), (-3, 0.5, 0))
    assert get(editor, "ball.velocity") == pytest.approx([-10, 0, 0])
    assert editor.session.opening.bodies[0].velocity == pytest.approx((5, 10, 0))


@pytest.mark.parametrize("tool", ["shoot", "explode"])
def test_a_shot_or_a_blast_moves_a_body_and_reset_forgets_it(tool):
    editor = paused(FLOOR, CRATE)
    editor.use(tool)
    click(editor, (2, 0.5, 0.5))
    step(editor, 40)
    assert get(editor, "crate.position.z") < -0.2 and not editor.session.unsaved
    editor.reset()
    assert list(editor.session.sim.nodes) == ["floor", "crate"]


def test_pieces_are_listed_under_their_whole_can_be_edited_and_go_at_reset():
    editor, outline = paused(FLOOR, CRATE), Outliner()
    editor.use("break")
    click(editor, (2, 0.5, 0.5))
    sim = editor.session.sim
    first, second, *_ = pieces = sim.get("crate", "pieces")
    assert outline.rows(sim) == ["world", "floor", "crate"] and outline.reveal(sim, second) == 4
    edits.set_key(editor, first, ("drag",), 2)
    editor.selected = second
    edits.remove_selected(editor)
    assert sim.get(first, "drag") == 2 and len(sim.get("crate", "pieces")) == len(pieces) - 1
    assert not editor.session.unsaved
    editor.reset()
    assert outline.rows(sim) == ["world", "floor", "crate"] and get(editor, "crate.mass") == 500


@pytest.mark.parametrize(("drop", "breaks"), [(0.05, False), (2, True)])
def test_a_body_made_breakable_survives_being_set_down_but_not_a_fall(drop, breaks):
    editor = paused(FLOOR, CRATE | {"position": [0, 0.5 + drop, 0]})
    solid_types.set_breakable(editor, ["crate"], True)
    step(editor, 60)
    assert get(editor, "crate.broken") == breaks


def test_a_rope_of_two_clicks_holds_a_load_and_is_strung_anew_when_that_is_moved():
    editor = paused(CRATE | {"position": [0, 1, 0], "mass": 50, "drag": 3, "angular_drag": 3})
    editor.start_rope()
    click(editor, (0, 1.5, 0))
    click(editor, (0, 4, 0))
    assert [pin.b for pin in editor.session.opening.joints] == ["crate", None] and len(
        editor.session.playhead.history.done
    ) == 1
    edits.set_key(editor, "crate", ("position", "y"), 0)
    for _ in range(2):
        step(editor, 120)
        assert get(editor, "rope.length") == pytest.approx(3.5) and get(editor, "crate.position.y") == pytest.approx(
            0, abs=0.05
        )
        assert get(editor, "rope.tension") == pytest.approx(9.81 * (50 + get(editor, "rope.mass")), rel=0.05)
        editor.reset()
    assert "tension" in readings_of(editor.session.sim, "rope", editor.session.spec_of("rope"))


def test_a_rope_is_picked_from_beside_it_pulled_and_cut_and_reset_mends_it():
    editor = editor_of(ROPE, joints=[NAIL])
    drag(editor, (0.05, 2.1, 0), (1.2, 2.8, 0), steps=40)
    assert editor.selected == "line" and get(editor, "line.particles")[-1, 0] > 1
    editor.reset()
    editor.use("cut")
    drag(editor, (-1, 3.1, 0), (1, 3.1, 0))
    step(editor, 60)
    assert get(editor, "line.broken") and get(editor, "line.particles")[-1, 1] < -2
    editor.reset()
    assert not get(editor, "line.broken")


@pytest.mark.parametrize("wait", [0, 10])
def test_a_pin_holds_a_cloth_where_it_was_clicked_through_reset_and_a_new_resolution(wait):
    editor = paused(SHEET)
    step(editor, wait)
    corner = get(editor, "sheet.position") + np.array([0.75, 0.75, 0])
    editor.use("pin")
    click(editor, corner)
    for _ in range(2):
        editor.reset()
        step(editor, 30)
        assert get(editor, "pin.anchor") == pytest.approx(corner, abs=0.02) and not get(editor, "sheet.frozen")
        edits.set_key(editor, "sheet", ("resolution",), (17, 17))
    click(editor, corner)
    assert not editor.session.opening.joints


def test_dragging_across_water_in_play_stirs_it_and_in_a_pause_orbits():
    editor = editor_of(TANK)
    camera = editor.camera
    drag(editor, (-1, 2.1, 0), (1, 2.1, 0), steps=5)
    heights = editor.session.sim.frame().view(WaterView).surfaces[editor.session.sim.slot_of("tank")].ripples
    assert editor.camera == camera and abs(heights).max() > 1e-3
    editor.pause()
    drag(editor, (-1, 2.1, 0), (1, 2.1, 0))
    assert editor.camera != camera


def test_the_ruler_follows_the_body_that_it_ends_on():
    editor = paused(FLOOR, CRATE | {"position": [0, 3, 0]})
    editor.use("ruler")
    drag(editor, (0, 3, 0.5), (0, 0, 0.5))
    step(editor, 30)
    assert editor.ruler.ends(editor.session.sim) == pytest.approx(
        np.array([(0, 3 - 9.81 / 8, 0.5), (0, 0, 0.5)]), abs=1e-6
    )


def test_search_goes_by_name_and_type_whatever_the_case_and_accents():
    names = ["Škoda", "ΜΠΆΛΑ", "Straße 2"]
    sim, outline = paused(FLOOR, *(BALL | {"name": name} for name in names)).session.sim, Outliner()
    for outline.search, found in {
        "skod": names[:1],
        "μπαλα": names[1:2],
        "2 STRASSE": names[2:],
        "rigid": names,
    }.items():
        assert outline.rows(sim) == found


def test_scaling_in_the_past_survives_a_restart_that_takes_the_body_away():
    weld = FixedJoint(name="weld", a="crate")
    editor = paused(FLOOR, CRATE, events=[{"time": 0.05, "add": BALL}])
    step(editor, 20)
    edits.add_node(editor, weld)
    editor.seek(10 / 60)
    editor.selected, opening = "ball", editor.session.opening
    pull_handle(editor, "scale", 0, lambda grip: 2 * grip - (0, 0.5, 0))
    assert editor.session.opening is opening and editor.session.sim.steps == 10
