"""Landing clear, snapping, arranging, groups, stamps, ramps and flat views, with no window."""

import itertools

import numpy as np
import pytest
from building_helpers import drop, place_of, steps_of_undo, stir_of, yard
from editing_helpers import BALL, TANK, click, drag, ray, spot, told

from app.window.controller import adding, arranging, edits, grouping, viewing
from app.window.controller.gesture import Gesture, ViewportPoint
from app.window.inspector.outliner import GROUP_MARK, Outliner
from app.window.panels.palette import GAP, grid_for
from app.window.tools.stamps import STAMPS, Layout
from app.window.types import ramps
from physics.model.bodies import Rigid
from render.camera import project


def crate(name, *position, size=(1, 1, 1), **keys):
    return {"type": "rigid", "name": name, "position": position, "shapes": [{"type": "box", "size": size}], **keys}


@pytest.mark.parametrize("at", [(0, 0.3, 0.5), (0, 1, 0), (0.8, 0, 0.8)])
def test_water_dropped_on_a_body_stands_on_the_ground_beside_it(at):
    editor = yard(crate("crate", 0, 0.5, 0))
    x, y, z = place_of(editor, drop(editor, "water", at))
    assert y == pytest.approx(1.56) and 2.05 <= max(abs(x), abs(z)) < 2.3


@pytest.mark.parametrize("tile", ["bricks", "pyramid", "dominoes", "box", "plank", "pane"])
@pytest.mark.parametrize("at", [(-1, 0.3, 1), (2.1, 0, 0), (0, 0, 1.1)])
def test_nothing_lands_inside_a_ramp_or_the_ground(tile, at):
    editor = yard(world={"gravity": [0, 0, 0]})
    drop(editor, "ramp", (0, 0, 0))
    drop(editor, tile, at)
    assert stir_of(editor) < 0.001


def test_a_stamp_on_a_slope_or_on_another_goes_to_free_ground():
    editor = yard()
    drop(editor, "ramp", (0, 0, 0))
    drop(editor, "pyramid", (0, 0.75, 0))
    drop(editor, "bricks", place_of(editor, editor.selection[3]))
    assert stir_of(editor, 60) < 0.02


def test_a_paste_lands_clear_of_the_ground_and_of_a_wall_whose_middle_is_far_away():
    sunk = yard(crate("crate", 0, -2, 0))
    sunk.selected = "crate"
    editor = yard({**crate("wall", 6, 1, 0, size=(14, 2, 0.4)), "type": "dummy"})
    edits.paste(editor, edits.copy_selection(sunk))
    assert place_of(editor, "crate")[1] == pytest.approx(0.5) and abs(place_of(editor, "crate")[2]) >= 0.7
    edits.paste(editor, edits.copy_selection(sunk), ray((-4, 5, 5), (-4, 0, 3)))
    assert place_of(editor, "crate 2") == pytest.approx([-4, 0.5, 3])


def test_a_drag_and_a_drop_snap_to_faces_unless_ctrl_is_held():
    editor = yard(crate("a", 0, 0.5, 0), crate("b", 3, 0.5, 0))
    drag(editor, (3, 0.5, 0.5), (1.06, 0.55, 0.5))
    assert place_of(editor, "b") == pytest.approx([1, 0.5, 0])
    assert place_of(editor, drop(editor, "box", (0.03, 1, 0.02))) == pytest.approx([0, 1.4, 0])
    editor.snap_flipped = True
    drag(editor, (1, 0.5, 0.5), (1.1, 0.56, 0.5))
    assert place_of(editor, "b") == pytest.approx([1.1, 0.56, 0], abs=1e-3)


def test_dropping_stacks_bodies_and_raises_what_is_buried():
    bodies = crate("high", 0.3, 9, 0), crate("low", 0, 4, 0), crate("sunk", 5, -0.2, 0, rotation=[0, 0, 45])
    editor = yard(*bodies, {**BALL, "position": [0, 20, 0]})
    editor.select_all()
    arranging.drop_to_surface(editor)
    heights = [place_of(editor, name)[1] for name in ("low", "high", "ball", "sunk")]
    assert heights == pytest.approx([0.5, 1.5, 2.5, 0.5**0.5], abs=1e-5) and steps_of_undo(editor) == 1


def test_align_goes_by_the_last_selected_and_spaces_evenly():
    editor = yard(crate("a", 0, 3, 0), crate("b", 1.5, 1, 2), crate("c", 8, 5, 0, size=(2, 2, 2)))
    editor.select("abc")
    arranging.align(editor, 1, "high")
    arranging.align(editor, 0, "even")
    assert np.array([place_of(editor, name) for name in "abc"]).tolist() == [[0, 5.5, 0], [4, 5.5, 2], [8, 5, 0]]
    assert steps_of_undo(editor) == 2


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize(
    "joint",
    [
        {"type": "hinge", "limits": [-20, 70], "motor_speed": 2, "motor_force": 900},
        {"type": "cylindrical", "motor_speed": 0.3, "motor_force": 9000, "twist_speed": 2, "twist_force": 900},
        {"type": "wheel", "steer": 20, "motor_speed": 3, "motor_force": 900, "suspension_axis": [-1, 3, 0]},
        {"type": "ball", "twist_limits": [-5, 40], "swing_limit": 30},
    ],
    ids=lambda joint: joint["type"],
)
def test_a_mirrored_machine_moves_as_the_image_of_the_first(axis, joint):
    shapes = [
        {"type": "wedge", "position": [0.3, 0.1, 0.2], "rotation": [20, 50, 10]},
        {"type": "hull", "position": [0, 1, 0], "points": [[0, 0, 0], [1, 0, 0.2], [0, 0.6, 0], [0.1, 0, 0.9]]},
    ]
    base = crate("base", 0, 30, 0, rotation=[10, 30, 5], shapes=shapes, angular_velocity=[0.5, 1, 0.2])
    arm = crate("arm", 2, 30.5, 0.4, center_of_mass=[0.1, 0.2, -0.1], velocity=[0.2, 0, 0.1])
    editor = yard(base, arm, joints=[{"a": "arm", "b": "base", "anchor": [1.4, 30, 0], "axis": [3, 1, 2], **joint}])
    editor.selected = "base"
    arranging.mirror(editor, axis)
    edits.set_all(editor, ["base", "arm", "base 2", "arm 2"], ("collides_with",), ())
    sim, flip = editor.session.sim, 1 - 2 * np.eye(3)[axis]
    across = sim.center_of("base 2") - flip * sim.center_of("base")
    editor.session.playhead.step(60)
    for name in ("base", "arm"):
        assert sim.center_of(f"{name} 2") == pytest.approx(flip * sim.center_of(name) + across, abs=0.01)
        assert sim.get(f"{name} 2", "angular_velocity") == pytest.approx(
            -flip * sim.get(name, "angular_velocity"), abs=0.03
        )


def arrayed(editor, along, axis, **keys):
    arranging.start_array(editor)
    editor.draft.aim(along, axis)
    vars(editor.draft).update(keys)
    arranging.make_array(editor)
    assert steps_of_undo(editor) == 1
    return np.array([place_of(editor, name) for name in editor.selection])


def test_an_array_along_a_line_copies_joints_and_makes_a_group():
    editor = yard({**BALL, "position": [0, 1, 0]}, joints=[{"type": "hinge", "a": "ball", "anchor": [0, 3, 0]}])
    editor.selected = "ball"
    assert arrayed(editor, "line", 0, count=3, spacing=1.0).tolist() == [[1, 1, 0], [2, 1, 0]]
    assert [joint.anchor for joint in editor.session.opening.joints] == [(0, 3, 0), (1, 3, 0), (2, 3, 0)]
    assert grouping.selected_group(editor) == "ball array"


def test_an_array_goes_round_a_circle_or_round_the_body_that_holds_it():
    editor = yard(crate("a", 0, 0.5, 2))
    editor.selected = "a"
    assert arrayed(editor, "circle", 1, count=4, radius=2) == pytest.approx(
        np.array([[2, 0.5, 0], [0, 0.5, -2], [-2, 0.5, 0]])
    )
    editor = yard(crate("hub", 0, 5, 0), crate("blade", 2, 5, 0), joints=[{"type": "fixed", "a": "blade", "b": "hub"}])
    editor.selected = "blade"
    assert arrayed(editor, "circle", 2, count=2) == pytest.approx(np.array([[-2, 5, 0]]))
    assert [joint.b for joint in editor.session.opening.joints] == ["hub", "hub"]


def test_an_array_stands_evenly_on_a_path_and_turns_with_it():
    path = {"type": "path", "name": "rail", "points": [[0, 0, 0], [4, 0, 0], [4, 0, -4]], "smooth": False}
    editor = yard(crate("a", 0, 0.5, 9), path)
    editor.selected = "a"
    assert arrayed(editor, "path", 0, count=5)[[0, 1, 3, 4]] == pytest.approx(
        np.array([[0, 0.5, 0], [2, 0.5, 0], [4, 0.5, -2], [4, 0.5, -4]]), abs=0.03
    )
    assert editor.session.sim.get(editor.selected, "rotation") == pytest.approx([0, 90, 0], abs=0.01)


def test_a_group_is_clicked_moved_copied_renamed_and_dissolved_as_one():
    editor = yard(crate("a", -2, 0.5, 0), crate("b", 0, 0.5, 0), crate("other", 3, 0.5, 0, group="taken"))
    editor.select("ab")
    grouping.make_group(editor)
    editor.select(())
    drag(editor, (0, 0.5, 0.5), (0, 2.5, 0.5))
    assert place_of(editor, "a") == pytest.approx([-2, 2.5, 0], abs=1e-3)
    click(editor, (0, 2.5, 0.5))
    assert editor.selection == ("b",)
    click(editor, (3, 0.5, 0.5))
    click(editor, (-2, 2.5, 0.5))
    assert editor.selection == ("b", "a")
    edits.duplicate(editor)
    assert grouping.selected_group(editor) == "group 2"
    grouping.rename(editor, "group 2", "taken")
    assert "already a group" in told(editor)
    grouping.rename(editor, "group 2", "a")
    outline, sim = Outliner(), editor.session.sim
    assert outline.rows(sim) == ["world", "floor", *(GROUP_MARK + name for name in ("group", "taken", "a"))]
    assert outline.reveal(sim, "b") == 4
    grouping.dissolve(editor)
    assert [body.group for body in editor.session.opening.bodies] == ["", "group", "group", "taken", "", ""]


@pytest.mark.parametrize(
    ("name", "layout"),
    [("bricks", Layout(9, 0.5, 180)), ("pyramid", Layout(5, 0.51, -90)), ("dominoes", Layout(12, 0.4, 360))],
)
def test_a_stamp_is_laid_out_anew_and_still_stands(name, layout):
    editor = yard()
    drop(editor, name, (0, 0, 0))
    adding.restamp(editor, layout)
    assert grouping.selected_group(editor) == name and len(editor.selection) == len(STAMPS[name].build(layout))
    assert len(editor.session.opening.bodies) == len(editor.selection) + 1 and stir_of(editor, 60) < 0.02


@pytest.mark.parametrize(("yaw", "curve"), [(0, 0), (130, 90)])
def test_a_ball_on_a_ramp_fells_dominoes_that_were_dropped_roughly_before_it(yaw, curve):
    editor = yard()
    edits.set_key(editor, drop(editor, "ramp", (0, 0, 0)), ("rotation",), (0, yaw, 0))
    ahead, aside = (
        np.array([np.cos(np.radians(yaw)), 0, -np.sin(np.radians(yaw))]),
        np.array([np.sin(np.radians(yaw)), 0, np.cos(np.radians(yaw))]),
    )
    drop(editor, "dominoes", 4 * ahead + 0.9 * aside, eye=(0, 9, 1))
    adding.restamp(editor, Layout(14, 0.5, curve))
    row = editor.selection
    drop(editor, "sphere", -1.4 * ahead - 0.5 * aside + (0, 1.275, 0), eye=(0, 9, 0.1))
    editor.session.playhead.step(480)
    assert max(place_of(editor, name)[1] for name in row) < 0.4


def test_a_ramp_takes_a_length_and_an_angle_and_keeps_its_foot():
    editor = yard()
    wedge = ramps.wedge_of(editor.session.spec_of(drop(editor, "ramp", (0, 0, 0))))
    edits.set_key(editor, "ramp", ("shapes",), (ramps.with_slope(wedge, 6, 30),))
    for back in (0.01, 2, 5.1):
        assert editor.session.sim.raycast((2 - back, 9, 0), (0, -1, 0)).point[1] == pytest.approx(
            back * np.tan(np.pi / 6), abs=1e-4
        )


def test_the_centre_of_mass_is_dragged_in_the_frame_of_its_body():
    editor = yard(crate("crate", 0, 1, 0, size=(2, 2, 2), rotation=[0, 0, 90]))
    editor.selected = "crate"
    editor.use("balance")
    drag(editor, (0, 1, 0), (0.02, 0.4, 0))
    assert editor.session.opening.bodies[1].center_of_mass == pytest.approx((-0.6, 0, 0), abs=1e-3)
    assert place_of(editor, "crate") == pytest.approx([0, 1, 0]) and steps_of_undo(editor) == 1


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_flat_view_has_no_perspective_and_ends_with_an_orbit(axis):
    editor = yard()
    viewing.look_along(editor, axis)
    corner = np.array([2.0, 3, 2])
    near, far = project(editor.view, [corner + 3 * side * np.eye(3)[axis] for side in (1, -1)], 800, 600)
    assert abs(near - far)[:2].max() < 0.5
    editor.pan(0.1, 0.2)
    editor.frame_all()
    assert editor.is_flat
    gesture = Gesture(editor, ViewportPoint(10, 10, 800, 600), "left", shift=False, alt=True)
    gesture.move(ViewportPoint(60, 40, 800, 600), 0)
    assert not editor.is_flat


def test_in_a_front_view_things_are_picked_dragged_and_dropped_on_the_ground():
    editor = yard({**crate("wall", 0, 0.5, -3), "type": "dummy"}, {**TANK, "position": [-4, 2.1, 0]})
    viewing.look_along(editor, 2)

    def at(*point):
        return ViewportPoint(*project(editor.view, point, 800, 600)[:2], 800, 600)

    for point, name in (((2, 0.5, 0), "world"), ((0, -1, 0), "world"), ((-4, 1, 0), "tank"), ((0, 0.5, 0), "wall")):
        Gesture(editor, at(*point), "left", shift=False).finish()
        assert editor.selected == name
    gesture = Gesture(editor, at(0, 0.5, 0), "left", shift=False)
    gesture.move(at(1.5, 2, 0), 0)
    gesture.finish()
    assert place_of(editor, "wall") == pytest.approx([1.5, 0.5, -3], abs=1e-3)
    for x, y in itertools.product((3, 4.5), (3, -1)):
        edits.add_from_palette(
            editor, edits.PaletteEntry(Rigid(name="box"), (0.5, 0.5, 0.5), ""), at(x + y / 3, y, 0).ray(editor.view)
        )
        assert place_of(editor, editor.selected)[1] in (0.5, 1.5) and abs(place_of(editor, editor.selected)[2]) < 1e-3


def test_a_right_click_selects_and_asks_for_a_menu_but_a_right_drag_pans():
    editor = yard(crate("crate", 0, 0.5, 0))
    Gesture(editor, spot(editor, (0, 0.5, 0.5)), "right", shift=False).finish()
    assert editor.selected == editor.menu_wanted.name == "crate"
    editor.menu_wanted, before = None, editor.camera
    gesture = Gesture(editor, spot(editor, (0, 0.5, 0.5)), "right", shift=False)
    gesture.move(spot(editor, (1, 0.5, 0.5)), 0)
    gesture.finish()
    assert editor.menu_wanted is None and editor.camera.target[0] < before.target[0]


@pytest.mark.parametrize("count", [4, 12, 17, 20])
def test_the_palette_shrinks_its_tiles_to_show_them_all(count):
    columns, height = grid_for(count, 244, 182)
    assert columns >= 4 and -(-count // columns) * (height + GAP) - GAP <= 182


@pytest.mark.parametrize(
    "copy", [edits.duplicate, lambda editor: arranging.mirror(editor, 0)], ids=["duplicate", "mirror"]
)
def test_copies_keep_their_thrusters_gears_and_pulleys(copy):
    joints = [
        {"type": "gear", "name": "gear", "a": "axle", "b": "shaft", "ratio": -2},
        {"type": "hinge", "name": "axle", "a": "a", "axis": [0, 0, 1]},
        {"type": "hinge", "name": "shaft", "a": "b", "axis": [0, 0, 1]},
        {"type": "pulley", "name": "cord", "a": "c", "b": "d", "wheel": [4, 9, 0], "wheel_b": [6, 9, 0]},
    ]
    jet = {"type": "thruster", "name": "jet", "on": "a", "position": [0.5, 0, 0], "force": 500}
    bodies = crate("a", 0, 5, 0), crate("b", 2, 5, 0), crate("c", 4, 5, 0, mass=600), crate("d", 6, 5, 0)
    editor = yard(*bodies, joints=joints, fields=[jet])
    editor.select_all()
    copy(editor)
    editor.reset()
    editor.session.playhead.step(60)
    sim = editor.session.sim
    assert not told(editor) and sim.get("shaft", "angle") == pytest.approx(-2 * sim.get("axle", "angle"), abs=0.1)
    assert sim.get("shaft 2", "angle") == pytest.approx(sim.get("shaft", "angle"), abs=0.1) != 0
    assert sim.get("d 2", "position")[1] == pytest.approx(sim.get("d", "position")[1], abs=1e-3) != 5


def test_duplicates_that_reach_the_glass_of_a_pool_go_on_at_the_other_side():
    editor = yard()
    drop(editor, "pool", (0, 0, 0))
    drop(editor, "plank", (0, 1.25, 0))
    edits.duplicate(editor)
    edits.duplicate(editor)
    assert [place_of(editor, f"plank {number}")[2] for number in (2, 3)] == pytest.approx([1.02, -1.02], abs=1e-3)
