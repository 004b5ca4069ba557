"""The palette's machines, Make drivable, and thrusters, gears and pulleys in the editor."""

import math

import numpy as np
import pytest
from building_helpers import drop, place_of, steps_of_undo, yard
from editing_helpers import click, drag, ray, told

import scenes
from app.window.controller import adding, arranging, driving, edits, grouping, key_edits
from app.window.tools.machines import MACHINES
from physics.geometry.rotations import matrix_of
from physics.model.events import Event
from physics.model.joints import GearJoint, PulleyJoint
from physics.simulation import Simulation

BOX = {"type": "rigid", "name": "box", "position": [0, 0.5, 0]}


def hold(editor, keys, seconds):
    for key in keys:
        editor.session.act(Event(press=key, over=seconds))
    editor.session.playhead.step(round(seconds * 60))
    return editor.session.sim


def turn_of(sim, name):
    return matrix_of(sim.get(name, "orientation"))


def disc(name, x, radius):
    shape = {"type": "cylinder", "radius": radius, "height": 0.2, "rotation": [90, 0, 0]}
    return {"type": "rigid", "name": name, "position": [x, 2, 0], "shapes": [shape]}


def join(editor, kind, first, second):
    editor.start_joining(kind)
    for name in (first, second):
        click(editor, place_of(editor, name))
    return editor.session.spec_of(editor.selected)


@pytest.mark.parametrize("name", MACHINES)
def test_a_machine_is_one_group_and_one_step_that_saves_and_goes_whole(name, tmp_path):
    editor = yard()
    drop(editor, name, (0, 0, 0))
    scene = editor.session.opening
    assert {node.group for node in scene.nodes if node.name not in ("floor", "lake")} == {name}
    assert steps_of_undo(editor) == 1 and not told(editor)
    scenes.save(scene, tmp_path / "it.json")
    saved = Simulation(scenes.load(tmp_path / "it.json"))
    saved.step(30)
    assert hold(editor, "", 0.5).moving()[1] == pytest.approx(saved.moving()[1], abs=1e-3)
    edits.remove_selected(editor)
    assert {node.name for node in editor.session.opening.nodes} <= {"floor", "lake"}
    assert not editor.session.opening.events


@pytest.mark.parametrize("name", ["car", "boat"])
@pytest.mark.parametrize(("key", "left"), [("A", 1), ("D", -1)])
def test_a_vehicle_goes_ahead_and_turns_as_it_is_steered(name, key, left):
    editor = yard()
    drop(editor, name, (0, 0, 0))
    x, _, z = hold(editor, "W", 1.5).get(name, "position")
    assert x > 1 and abs(z) < 0.05
    turn = turn_of(hold(editor, "W" + key, 1.2), name)
    assert -left * turn[2, 0] > math.sin(math.radians(30)) and turn[1, 1] > 0.95


def test_the_rocket_rises_straight_and_tilts():
    editor = yard()
    drop(editor, "rocket", (0, 0, 0))
    x, y, _ = hold(editor, "W", 1.5).get("rocket", "position")
    assert y > 5 and abs(x) < 0.01 and turn_of(hold(editor, "WD", 0.7), "rocket")[0, 1] > 0.2


def test_a_boat_that_is_clicked_goes_to_the_water_that_there_is():
    editor = yard({"type": "water", "name": "pond", "position": [20, 1.1, 0], "size": [7, 1, 5], "tank": True})
    edits.add_from_palette(editor, MACHINES["boat"])
    assert 0.2 < hold(editor, "", 2).get("boat", "submerged") < 0.6 and "lake" not in editor.session.sim


def test_the_third_balloon_lifts_a_body():
    editor, heights = yard(BOX), []
    for _ in range(3):
        drop(editor, "balloon", (0, 1, 0), (0, 2, 8))
        heights.append(hold(editor, "", 2).get("box", "position")[1])
        editor.reset()
    assert heights[:2] == pytest.approx([0.5, 0.5], abs=0.02) and heights[2] > 1.5


def test_a_bomb_goes_off_once():
    editor = yard(BOX | {"position": [1.2, 0.5, 0], "mass": 200})
    drop(editor, "bomb", (0, 0, 0))
    assert hold(editor, "E", 0.1).get("box", "speed") > 3 and editor.session.sim.get("bomb", "broken")
    hold(editor, "", 3)
    edits.set_key(editor, "box", ("position",), (1.2, 0.5, 0))
    assert hold(editor, "E", 0.1).get("box", "speed") < 1


def test_the_conveyor_carries_at_its_rollers_speed_and_the_spring_throws():
    editor = yard()
    drop(editor, "conveyor", (0, 0, 0))
    drop(editor, "box", (-1.2, 0.57, 0), (0, 8, 1))
    drop(editor, "spring", (0, 0, 4))
    drop(editor, "sphere", (0, 0.65, 4), (0, 8, 1))
    assert hold(editor, "", 1).get("box", "velocity") == pytest.approx([1.5, 0, 0], abs=0.05)
    assert hold(editor, "Q", 0.5).get("sphere", "position")[1] > 2


def test_a_spawner_that_is_added_in_play_starts_at_once_and_its_copy_spawns_too():
    editor = yard()
    hold(editor, "", 2.5)
    drop(editor, "spawner", (0, 0, 0))
    arranging.mirror(editor, 0)
    editor.session.place({"spawner 2": {"position": (-2, 2, 0)}})
    sim = hold(editor, "", 0.6)
    speeds = sorted(sim.get(name, "velocity")[0] for name in sim.nodes if name.startswith("ball"))
    assert speeds == pytest.approx([-2.5, 2.5])


@pytest.mark.parametrize(
    "copy",
    [edits.duplicate, lambda editor: edits.paste(editor, edits.copy_selection(editor))],
    ids=["duplicate", "paste"],
)
def test_a_copy_of_a_car_drives_with_it(copy):
    editor = yard()
    drop(editor, "car", (0, 0, 0))
    copy(editor)
    sim = hold(editor, "W", 1)
    assert sim.get("car 2", "speed") == pytest.approx(sim.get("car", "speed"), rel=0.01) and sim.get("car", "speed") > 2


def test_the_mirror_image_of_a_car_steers_as_its_image():
    editor = yard()
    drop(editor, "car", (0, 0, 0))
    arranging.mirror(editor, 2)
    drag(editor, start := place_of(editor, "car 2"), np.add(start, (5, 0, 0)))  # Side by side, their tyres would rub.
    sim = hold(editor, "WA", 1.5)
    assert sim.get("car 2", "velocity") == pytest.approx(sim.get("car", "velocity") * (1, 1, -1), abs=0.1)


@pytest.mark.parametrize("size", [0.1, 1, 4])
def test_a_cart_of_any_size_is_made_drivable_once_however_often_it_is_asked(size):
    editor = yard(
        BOX | {"position": [0, size / 10, 0], "shapes": [{"type": "box", "size": [2.4 * size, size / 5, size]}]}
    )
    editor.select(["box"])
    assert not driving.axles_to_drive(editor)
    adding.add_four_wheels(editor)
    driving.make_drivable(editor)
    driving.make_drivable(editor)
    assert len(editor.session.opening.events) == 12
    seconds = math.sqrt(size)
    assert hold(editor, "W", 0.6 + seconds).get("box", "velocity")[0] > 4 * seconds
    turn = turn_of(hold(editor, "WA", 0.25 + seconds), "box")
    assert turn[2, 0] < -0.5 and turn[1, 1] > 0.98


def test_a_cart_on_hinges_steers_by_skidding():
    hubs = [(x, z) for x in (-0.5, 0.5) for z in (-0.7, 0.7)]
    wheels = [disc(f"w{index}", 0, 0.4) | {"position": [x, 0.4, z]} for index, (x, z) in enumerate(hubs)]
    hinges = [
        {"type": "hinge", "a": wheel["name"], "b": "box", "axis": [0, 0, wheel["position"][2]]} for wheel in wheels
    ]
    editor = yard(BOX | {"shapes": [{"type": "box", "size": [1.5, 0.2, 1]}]}, *wheels, joints=hinges)
    editor.select(["w2"])
    driving.make_drivable(editor)
    assert hold(editor, "A", 1).get("box", "angular_velocity")[1] > 0.5
    editor.reset()
    assert hold(editor, "W", 1).get("box", "velocity")[0] > 2


def test_a_thruster_dropped_near_a_face_s_middle_pushes_straight_and_is_picked_moved_and_deleted():
    editor = yard(BOX, BOX | {"name": "other", "position": [3, 0.5, 0], "rotation": [0, 90, 0]})
    drop(editor, "thruster", (0.1, 0.6, 0.5))
    sim = hold(editor, "T", 0.5)
    assert sim.get("box", "velocity")[2] < -3 and np.linalg.norm(sim.get("box", "angular_velocity")) < 0.01
    editor.reset()
    editor.select([])
    click(editor, (0, 0.5, 0.7))
    assert editor.selection == ("thruster",)
    drag(editor, (0, 0.5, 0.7), (3, 1, 0))
    editor.reset()
    sim = editor.session.sim
    assert sim.get("thruster", "on") == "other" and sim.get("thruster", "nozzle") == pytest.approx([3, 1, 0], abs=1e-3)
    edits.remove_selected(editor)
    assert not editor.session.opening.fields and not editor.session.opening.events


def test_a_thruster_alone_is_turned_mirrored_arrayed_and_pasted_with_its_key():
    editor = yard(BOX | {"rotation": [0, 90, 0]}, BOX | {"name": "other", "position": [4, 0.5, 0]})
    drop(editor, "thruster", (0.4, 0.5, 0.5))
    text, sim = edits.copy_selection(editor), editor.session.sim
    arranging.mirror(editor, 0)
    assert sim.get("thruster 2", "nozzle") == pytest.approx([-0.4, 0.5, 0.5], abs=1e-3)
    editor.session.place({"thruster 2": {"position": (-0.4, 0.5, 0.5), "rotation": (0, 0, -90)}})
    arranging.start_array(editor)
    editor.draft.aim("circle", 1)
    editor.draft.count = 2
    arranging.make_array(editor)
    assert sim.get("thruster 3", "nozzle") == pytest.approx([0.4, 0.5, -0.5], abs=1e-3)
    edits.paste(editor, text, ray((4, 5, 0), (4, 0, 0)))
    edits.duplicate(editor)
    assert sim.get("thruster 5", "position") != sim.get("thruster 4", "position")
    editor.session.act(Event(press="T", hold=True))
    editor.session.playhead.step(1)
    ways = [sim.get(f"thruster{number}", "thrust") / 7400 for number in ("", " 2", " 3", " 4", " 5")]
    assert ways == pytest.approx(np.array([(0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, -1, 0), (0, -1, 0)]), abs=0.05)


@pytest.mark.parametrize(("apart", "name", "ratio"), [(1.5, "gear", -0.5), (3, "belt", 0.5)])
def test_two_clicks_gear_loose_wheels_and_a_motor_turns_both(apart, name, ratio):
    editor = yard(disc("small", 0, 0.5), disc("large", apart, 1) | {"mass": 20_000})
    gear = join(editor, GearJoint, "small", "large")
    assert (gear.name, gear.ratio) == (name, ratio) and steps_of_undo(editor) == 1
    key_edits.set_value(editor, [gear.a], ("motor_speed",), 4.0)
    sim = hold(editor, "", 1)
    assert sim.get("large", "angular_velocity") == pytest.approx(ratio * sim.get("small", "angular_velocity"), abs=1e-3)
    assert np.linalg.norm(sim.get("small", "angular_velocity")) == pytest.approx(4, rel=1e-3)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_rack_moves_with_the_rim_that_it_touches(side):
    rack = BOX | {"position": [0.5, 2 + 0.6 * side, 0], "shapes": [{"type": "box", "size": [3, 0.2, 0.2]}]}
    editor = yard(disc("pinion", 0, 0.5), rack)
    key_edits.set_value(editor, [join(editor, GearJoint, "box", "pinion").b], ("motor_speed",), 1.0)
    sim = hold(editor, "", 0.5)
    rim = np.cross(sim.get("pinion", "angular_velocity"), (0, 0.5 * side, 0))
    assert sim.get("box", "velocity") == pytest.approx(rim, abs=1e-3) and abs(rim[0]) == pytest.approx(0.5, abs=1e-3)


def test_a_gear_goes_only_with_both_of_its_wheels():
    editor = yard(disc("a", 0, 0.5), disc("b", 3, 0.5), BOX | {"position": [-4, 0.5, 0]})
    join(editor, GearJoint, "a", "b")
    editor.select([])
    click(editor, (1.5, 2, 0))
    assert editor.selected == "belt"
    editor.select(["box", "a"])
    grouping.make_group(editor)
    edits.duplicate(editor)
    assert [joint.group for joint in editor.session.opening.joints if isinstance(joint, GearJoint)] == [""]
    editor.select(["b"])
    edits.remove_selected(editor)
    assert "belt" not in Simulation(editor.session.opening)


def test_a_pulley_is_an_atwood_machine_whose_wheels_are_dragged_and_go_with_its_bodies():
    editor = yard(
        BOX | {"position": [-1, 2, 0], "mass": 30}, BOX | {"name": "light", "position": [1, 2, 0], "mass": 10}
    )
    pulley = join(editor, PulleyJoint, "box", "light")
    for start, end in ((pulley.wheel, (-1, 4, 0)), (pulley.wheel_b, (1, 4, 0))):
        drag(editor, start, end)
    editor.session.place({"box": {"position": (-1, 2.5, 0)}})
    editor.session.place({"box": {"position": (4, 3.5, 0)}, "light": {"position": (6, 3, 0)}})
    [pulley] = editor.session.opening.joints
    assert (*pulley.wheel, *pulley.wheel_b, pulley.slack) == pytest.approx((4, 5, 0, 6, 5, 0, 0), abs=0.01)
    for _ in range(2):
        assert hold(editor, "", 0.3).get("light", "velocity") == pytest.approx([0, 9.81 / 2 * 0.3, 0], abs=0.02)
        editor.reset()
