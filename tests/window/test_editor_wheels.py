"""Wheels that are dropped on bodies."""

import numpy as np
import pytest
from building_helpers import drop, place_of, steps_of_undo, yard
from editing_helpers import drag, told

from app.window.controller import adding, arranging, edits
from app.window.tools.wheels import disc_of
from app.window.types.table import PALETTE_ENTRIES
from physics.model.joints import WheelJoint


def axles(editor):
    return [node for node in editor.session.opening.joints if isinstance(node, WheelJoint)]


def drives_straight(editor, way):
    """Check that the cart rests level where it was built, and that one speed for all wheels drives it."""
    chassis = axles(editor)[0].b
    start, names = place_of(editor, chassis), [joint.name for joint in axles(editor)]
    editor.reset()
    editor.session.playhead.step(90)
    assert place_of(editor, chassis) == pytest.approx(start, abs=0.01)
    edits.set_all(editor, names, ("motor_force",), 5 * editor.session.sim.get(chassis, "mass"))
    edits.set_all(editor, names, ("motor_speed",), 5.0)
    editor.session.playhead.step(120)
    gone = place_of(editor, chassis) - start
    assert abs(gone @ way) > 2 and np.linalg.norm(np.cross(gone, way)) < 0.1


def test_four_rough_drops_on_a_plank_make_a_square_cart():
    editor = yard()
    drop(editor, "plank", (0, 0, 0))
    drop(editor, "wheel", (0.9, 0, 0.62))  # On the ground, just short of its side.
    assert place_of(editor, "plank")[1] == pytest.approx(0.4) and steps_of_undo(editor) == 2
    drop(editor, "wheel", (-0.7, 0.45, 0.5))  # On its side.
    drop(editor, "wheel", (0.65, 0.5, -0.35))  # On its top, near the far edge.
    drop(editor, "wheel", place_of(editor, "wheel 2") + np.array([0, 0, 0.125]))  # On a wheel.
    hubs = np.array([joint.anchor for joint in axles(editor)])
    x = hubs[0, 0]
    assert hubs == pytest.approx(np.array([[x, 0.4, 0.655], [-x, 0.4, 0.655], [x, 0.4, -0.655], [-x, 0.4, -0.655]]))
    assert {joint.axis for joint in axles(editor)} == {(0, 0, 1)} and not told(editor)
    drives_straight(editor, np.array([1, 0, 0]))


@pytest.mark.parametrize(
    ("size", "yaw", "density"), [((2.4, 0.2, 1), 35, 1000), ((1.6, 1, 4), -100, 7850), ((3, 0.3, 2), 0, 100)]
)
def test_four_wheels_suit_a_turned_body_of_any_mass(size, yaw, density):
    shapes = [{"type": "box", "size": size}]
    editor = yard(
        {
            "type": "rigid",
            "name": "car",
            "position": [3, size[1] / 2, 1],
            "rotation": [0, yaw, 0],
            "density": density,
            "shapes": shapes,
        }
    )
    editor.selected = "car"
    adding.add_four_wheels(editor)
    assert len(axles(editor)) == 4 and steps_of_undo(editor) == 1
    angle = np.radians(yaw + 90 * (size[2] > size[0]))
    drives_straight(editor, np.array([np.cos(angle), 0, -np.sin(angle)]))


def test_the_axle_is_the_normal_of_the_side_and_scenery_is_not_lifted():
    editor = yard(
        {"type": "dummy", "name": "post", "position": [0, 1, 0], "shapes": [{"type": "box", "size": [1, 2, 1]}]}
    )
    drop(editor, "wheel", (0.5, 0.1, 0), eye=(8, 2, 1))
    [joint] = axles(editor)
    assert joint.axis == (1, 0, 0) and joint.anchor == pytest.approx((0.655, 0.4, 0)) and not joint.spring_stiffness
    assert place_of(editor, "post")[1] == 1


def test_a_wheel_is_left_loose_in_the_middle_of_a_deck_far_from_a_body_and_with_ctrl():
    editor = yard(
        {"type": "rigid", "name": "deck", "position": [0, 0.1, 0], "shapes": [{"type": "box", "size": [6, 0.2, 4]}]}
    )
    drop(editor, "wheel", (0, 0.2, 0))
    drop(editor, "wheel", (0, 0, 4))
    editor.snap_flipped = True
    drop(editor, "wheel", (2, 0.1, 2))
    assert not axles(editor) and len(editor.session.opening.bodies) == 5


def test_a_disc_that_lies_flat_is_stood_up_when_dragged_to_a_side():
    coin = {"type": "rigid", "name": "coin", "position": [3, 0.1, 0], "shapes": [{"type": "cylinder", "height": 0.2}]}
    editor = yard({"type": "rigid", "name": "crate", "position": [0, 0.5, 0]}, coin)
    drag(editor, (3, 0.2, 0), (0, 0.6, 0.5))
    [joint] = axles(editor)
    assert (joint.a, joint.b, joint.axis) == ("coin", "crate", (0, 0, 1)) and steps_of_undo(editor) == 1
    assert abs(editor.session.sim.get("coin", "rotation")[0]) == pytest.approx(90)


def test_only_what_is_round_and_flat_is_a_disc():
    assert [name for name, entry in PALETTE_ENTRIES.items() if disc_of(entry.node)] == ["wheel"]


def test_mirrored_wheels_stay_on_their_chassis_and_drive_the_same_way():
    editor = yard()
    drop(editor, "plank", (0, 0, 0))
    drop(editor, "wheel", (0.9, 0.1, 0.5))
    arranging.mirror(editor, 0)
    editor.select(["wheel", "wheel 2"])
    arranging.mirror(editor, 2)
    assert sorted(joint.anchor[::2] for joint in axles(editor)) == [
        (x, z) for x in (-0.9, 0.9) for z in (-0.655, 0.655)
    ]
    drives_straight(editor, np.array([1, 0, 0]))
