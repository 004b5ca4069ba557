"""Making joints, and moving what they hold."""

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, click, drag, editor_of, ray, step, told

import scenes
from app.window.controller import edits
from app.window.controller.documents import Documents
from app.window.document.joint_graph import JointGraph
from app.window.inspector.outliner import Outliner
from app.window.inspector.readouts import state_of
from app.window.tools.picker import anchors_of
from app.window.types.table import PALETTE_ENTRIES, RECIPES, editor_type_of
from physics.joints.view import JointView
from physics.model.joints import DistanceJoint, FixedJoint, HingeJoint, PathJoint, PrismaticJoint, WheelJoint
from physics.model.keys import type_name
from physics.model.settings import Camera
from physics.simulation import Simulation

BOB = BALL | {"name": "bob", "position": [-2, 3, 0]}
HOOK = {"type": "dummy", "name": "hook", "position": [0, 3, 0]}
RAIL = {"type": "path", "name": "rail", "points": [[0, 4, 0], [2, 2, 0], [4, 4, 0]]}
PIVOT = {"type": "hinge", "name": "pivot", "a": "bob", "b": "hook", "anchor": [0, 3, 0], "axis": [0, 0, 1]}


def join(editor, kind, *targets):
    """Each target is a point, or a body to click in the middle."""
    editor.start_joining(kind)
    for target in targets:
        click(editor, editor.session.sim.get(target, "position") if isinstance(target, str) else target)
    return editor.session.sim.nodes.get(editor.selected)


def grips(sim):
    """The points that the joints hold, in their bodies' frames."""
    return sim.frame().view(JointView).anchors


def assert_reset_and_save_give_what_is_seen(editor, tmp_path):
    seen = editor.session.sim.frame()
    assert Documents(editor).save(tmp_path / "saved.json")
    editor.reset()
    for sim in (editor.session.sim, Simulation(scenes.load(tmp_path / "saved.json"))):
        frame = sim.frame()
        assert anchors_of(frame) == pytest.approx(anchors_of(seen), abs=5e-3)
        assert frame.centers[frame.movable] == pytest.approx(seen.centers[seen.movable], abs=1e-4)


@pytest.mark.parametrize("kind", [kind for kind in RECIPES if not RECIPES[kind].needs_body], ids=type_name)
def test_a_joint_made_in_mid_flight_holds_the_same_points_after_reset(kind):
    tumbling = {"velocity": [0, 3, 0], "angular_velocity": [1, 2, 3]}
    editor = editor_of(BOB | tumbling, {"type": "rigid", "name": "crate", "position": [0, 1, 0]}, RAIL)
    step(editor, 15)
    joint = join(editor, kind, "bob", (2, 2, 0) if kind is PathJoint else "crate")
    assert isinstance(joint, kind) and joint.a == "bob" and editor.joining is None
    held = grips(editor.session.sim)
    editor.reset()
    assert grips(editor.session.sim)[:, : 1 if kind is PathJoint else 2] == pytest.approx(
        held[:, : 1 if kind is PathJoint else 2], abs=1e-4
    )
    step(editor, 5)
    assert state_of(editor.session.sim, joint.name, joint) == "Holding"


def test_bodies_that_have_moved_together_keep_their_start():
    editor = editor_of(BOB, BOB | {"name": "other", "position": [1, 3, 0]})
    step(editor, 20)
    join(editor, FixedJoint, "bob", "other")
    assert not told(editor) and editor.session.opening.bodies[0].position == (-2, 3, 0)
    assert editor.session.opening.joints[0].anchor[1] == pytest.approx(3, abs=0.1)


def test_closing_a_loop_in_a_swinging_machine_starts_it_as_it_stands(tmp_path):
    twin = [BOB | {"name": "twin", "position": [2, 3, 0]}], [PIVOT | {"name": "twin pivot", "a": "twin"}]
    editor = editor_of(HOOK, BOB, *twin[0], joints=[PIVOT, *twin[1]])
    step(editor, 15)
    join(editor, FixedJoint, "bob", "twin")
    assert "Reset now starts" in told(editor)
    assert_reset_and_save_give_what_is_seen(editor, tmp_path)


@pytest.mark.parametrize(
    ("clicks", "b"), [(("bob", "hook"), "hook"), (("hook", "bob"), "hook"), (("bob", (1, 3, 0)), None)]
)
def test_a_hinge_is_at_the_anchor_or_in_the_air_and_turns_in_the_picture(clicks, b):
    joint = join(editor_of(FLOOR, HOOK, BOB), HingeJoint, *clicks)
    assert (joint.a, joint.b, joint.axis) == ("bob", b, (0, 0, 1))
    assert joint.anchor == pytest.approx((0 if b else 1, 3, 0), abs=1e-5)


def test_a_click_on_the_ground_joins_to_the_world_there():
    editor = editor_of(FLOOR, BALL)
    rod = join(editor, DistanceJoint, "ball", (2, 0, 2))
    assert rod.b is None and rod.anchor_b == pytest.approx((2, 0, 2), abs=1e-4)
    assert join(editor, PrismaticJoint, "ball", (3, 0, 0.2)).axis == (1, 0, 0)


def test_a_pin_goes_through_the_body_where_it_was_clicked():
    editor = editor_of({"type": "rigid", "name": "sail", "position": [0, 2, 0]})
    join(editor, HingeJoint, (0.3, 2, 0.5))
    edits.click_to_join(editor, None)
    assert editor.session.sim.nodes["hinge joint"].anchor == pytest.approx((0.3, 2, 0), abs=1e-4)


def test_wheels_clicked_in_either_order_carry_a_cart_that_drives_straight():
    deck = {"type": "rigid", "name": "deck", "position": [0, 0.6, 0], "shapes": [{"type": "box", "size": [3, 0.2, 1]}]}
    corners = [(x, 0.5, z) for x in (-1.5, 1.5) for z in (1.1, -1.1)]
    editor = editor_of(FLOOR, deck, *(BALL | {"name": f"wheel {n}", "position": at} for n, at in enumerate(corners)))
    editor.camera = Camera(position=(0, 9, 3), target=(0, 0, 0))
    for n in range(4):
        joint = join(editor, WheelJoint, *(f"wheel {n}", "deck")[:: 1 if n % 2 else -1])
        assert (joint.a, joint.axis, joint.anchor) == (f"wheel {n}", (0, 0, 1), corners[n])
        edits.set_key(editor, joint.name, ("motor_speed",), -4)
        edits.set_key(editor, joint.name, ("motor_force",), 5000)
    editor.reset()
    step(editor, 90)
    assert editor.session.sim.get("deck", "velocity") == pytest.approx([2, 0, 0], abs=0.05)


@pytest.mark.parametrize(
    ("kind", "clicks", "words"),
    [
        (HingeJoint, [(4, 0, 0)], "starts on a body"),
        (HingeJoint, ["bob", "bob"], "itself"),
        (HingeJoint, ["hook", (3, 3, 0)], "does not move"),
        (PathJoint, ["bob", "hook"], "needs a rail"),
    ],
)
def test_a_refused_click_is_told_and_may_be_made_again(kind, clicks, words):
    editor = editor_of(FLOOR, HOOK, BOB)
    join(editor, kind, *clicks)
    assert words in told(editor) and editor.joining and not editor.session.unsaved


def test_a_joint_on_bodies_that_events_add_and_rename_comes_back_with_them():
    events = [{"time": 0.02, "add": BOB | {"gravity_scale": 0}}, {"time": 0.05, "set": "hook.name", "to": "peg"}]
    editor = editor_of(HOOK, events=events)
    step(editor, 6)
    join(editor, HingeJoint, "bob", "peg")
    editor.reset()
    step(editor, 6)
    assert editor.session.sim.nodes["hinge joint"].b == "peg" and not told(editor)


@pytest.mark.parametrize("steps", [0, 20])
@pytest.mark.parametrize("moved", ["bob", "hook"])
def test_a_jointed_body_moved_while_paused_is_as_reset_and_save_give_it(moved, steps, tmp_path):
    editor = editor_of(HOOK, BOB, joints=[PIVOT])
    step(editor, steps)
    editor.pause()
    sim = editor.session.sim
    start = sim.get(moved, "position")
    drag(editor, start, start + np.array([-1, 1, 0]))
    assert sim.get(moved, "position") == pytest.approx(start + np.array([-1, 1, 0]), abs=0.15)
    assert sim.get("pivot", "anchor") == pytest.approx(sim.get("hook", "position"), abs=5e-3)
    assert_reset_and_save_give_what_is_seen(editor, tmp_path)


def test_loose_wheels_go_on_the_side_that_is_clicked_and_move_with_their_chassis():
    editor = editor_of(FLOOR)
    editor.camera = Camera(position=(0, 9, 3), target=(0, 0, 0))
    edits.add_from_palette(editor, PALETTE_ENTRIES["plank"], ray((0, 5, 1), (0, 0, 0)))
    corners = [(x, z) for x in (-0.9, 0.9) for z in (-0.3, 0.3)]
    for x, z in corners:
        edits.add_from_palette(editor, PALETTE_ENTRIES["wheel"], ray((3, 5, 1), (3, 0, 0)))
        join(editor, WheelJoint, editor.selected, (x, 0.275, z))
    edits.set_key(editor, "plank", ("position",), (5, 2, 0))
    editor.reset()
    for name, (x, z) in zip(["wheel", "wheel 2", "wheel 3", "wheel 4"], corners, strict=True):
        assert editor.session.sim.get(name, "position") == pytest.approx([5 + x, 2, np.copysign(0.655, z)], abs=1e-3)


def test_what_hangs_from_a_body_moves_with_it_unless_something_else_holds_it():
    links = [BALL | {"name": name, "position": [0, -2 * n, 0]} for n, name in enumerate("xyz")]
    chain = [{"type": "ball", "a": a, "b": b} for a, b in (("x", "hook"), ("y", "x"), ("z", "y"))]
    free = JointGraph(editor_of(HOOK, *links, joints=chain).session.sim)
    assert [free.hanging_from(name) for name in ("hook", "y", "z")] == [["x", "y", "z"], ["z"], []]
    assert not JointGraph(
        editor_of(HOOK, *links, joints=[*chain, {"type": "ball", "a": "z"}]).session.sim
    ).hanging_from("hook")


def test_a_rider_dragged_while_paused_slides_along_its_rail(tmp_path):
    editor = editor_of(BOB, RAIL)
    editor.pause()
    join(editor, PathJoint, "bob", (2, 2, 0))
    drag(editor, (2, 2, 0), (-1, 5, 0))
    assert editor.session.sim.get("bob", "position") == pytest.approx([0, 4, 0], abs=1e-4)
    assert_reset_and_save_give_what_is_seen(editor, tmp_path)


def test_an_anchor_typed_in_mid_swing_holds_the_same_points_after_reset():
    editor = editor_of(HOOK, BOB, joints=[PIVOT])
    step(editor, 20)
    edits.set_key(editor, "pivot", ("anchor", "y"), 4)
    held = grips(editor.session.sim)
    editor.reset()
    assert grips(editor.session.sim) == pytest.approx(held, abs=1e-4)


def test_renaming_and_removing_a_body_reach_its_joints():
    editor = editor_of(HOOK, BOB, joints=[PIVOT])
    edits.set_key(editor, "bob", ("name",), "weight")
    editor.reset()
    assert editor.session.sim.nodes["pivot"].a == "weight"
    editor.selected = "hook"
    edits.remove_selected(editor)
    editor.reset()
    assert list(editor.session.sim.nodes) == ["weight"] and "1 joint" in told(editor)


def test_clicks_on_one_spot_go_through_all_that_is_there():
    editor = editor_of(HOOK, BOB, RAIL, joints=[PIVOT], fields=[{"type": "force", "position": [-3, 0, 0], "radius": 1}])
    seen = []
    for point in [(0, 3, 0)] * 3 + [(2, 2, 0), (-3, 0.5, 0)]:
        click(editor, point)
        seen.append(editor.selected)
    assert seen == ["hook", "pivot", "hook", "rail", "force"]


def test_a_rod_is_picked_along_its_length_and_looked_at_with_both_its_ends():
    editor = editor_of(
        HOOK, BOB, BALL, joints=[{"type": "distance", "a": "bob", "b": "hook"}, {"type": "ball", "a": "ball"}]
    )
    click(editor, (-0.8, 3, 0))
    editor.frame_selected()
    assert editor.selected == "distance" and editor.camera.target == pytest.approx((-1.2, 3, 0), abs=0.2)


def test_scenery_is_dragged_in_play_only_once_it_is_selected():
    editor = editor_of(FLOOR, {"type": "dummy", "name": "wall", "position": [0, 1, 0], "shapes": [{"type": "box"}]})
    camera, sim = editor.camera, editor.session.sim
    drag(editor, (0, 1, 0.5), (2, 1, 0.5), steps=60)
    assert editor.camera != camera and sim.get("wall", "position")[0] == 0
    editor.camera, editor.selected = camera, "wall"
    drag(editor, (0, 1, 0.5), (2, 1, 0.5), steps=60)
    assert sim.get("wall", "position") == pytest.approx([2, 1, 0], abs=0.02) and not editor.session.unsaved


def test_a_path_keeps_the_points_that_it_needs():
    editor = editor_of(RAIL)
    editor.selected = "rail"
    edits.add_point(editor, 2)
    assert editor.session.opening.bodies[0].points[3] == (6, 6, 0)
    for _ in range(3):
        edits.remove_selected(editor)
    assert len(editor.session.opening.bodies[0].points) == 2 and "rail.points" in told(editor)


def test_a_broken_joint_says_so_and_choosers_offer_what_a_joint_can_hold():
    editor = editor_of(HOOK, BOB, RAIL, BALL, joints=[PIVOT | {"break_force": 1}], fields=[{"type": "wind"}])
    step(editor, 20)
    sim = editor.session.sim
    joint = sim.nodes["pivot"]
    assert state_of(sim, "pivot", joint) == "Broken"
    assert [editor_type_of(joint).row(end).names(sim, joint) for end in "ab"] == [
        ["bob", "ball"],
        [None, "hook", "ball"],
    ]
    assert Outliner().rows(sim)[-2:] == ["wind", "pivot"]


@pytest.mark.parametrize("name", ["wind", "force"])
def test_the_palettes_fields_shift_the_palettes_box(name):
    editor = editor_of(
        FLOOR,
        {"type": "rigid", "name": "box", "position": [-1, 0.4, 0], "shapes": [PALETTE_ENTRIES["box"].node.shapes[0]]},
    )
    edits.add_node(editor, PALETTE_ENTRIES[name].node)
    edits.set_key(editor, name, ("position", "y"), PALETTE_ENTRIES[name].half[1])
    step(editor, 60)
    assert np.linalg.norm(editor.session.sim.get("box", "position") - (-1, 0.4, 0)) > 0.5
