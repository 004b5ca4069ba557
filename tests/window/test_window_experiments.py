"""Rewind, the future, plots and three whole jobs, in the real window by real input."""

import csv
import math

import numpy as np
import pytest
from window_driver import YARD

FLOOR = YARD["bodies"][0]
BALL = {"type": "rigid", "name": "ball", "position": [0, 3, 0], "restitution": 0.8, "shapes": [{"type": "sphere"}]}


def at_time(user, seconds):
    """On a timeline of ten seconds."""
    left, top, right, bottom = user.wait(lambda state: state["widgets"].get("timeline"))
    return left + 8 + (right - left - 16) * seconds / 10, (top + bottom) / 2


def start_anew(user):
    user.key("ctrl+n")
    user.discard_until(lambda state: list(state["nodes"]) == ["ground"])


def test_a_run_is_rewound_played_again_changed_and_kept(user, tmp_path):
    user.open_scene(tmp_path / "bounce.json", YARD | {"bodies": [FLOOR, BALL]})
    user.pause()
    user.click("Reset")
    user.choose("speed", "2×")
    user.key("space")
    user.wait(lambda state: state["time"] > 1.5)
    user.click(at_time(user, 1))
    then = user.state
    assert not then["playing"] and then["time"] == pytest.approx(1, abs=0.02) and then["speed"] == 2
    for key in ("Left", "Left", "Right", "Right"):
        steps = user.state["steps"]
        user.key(key)
        user.wait(lambda state, steps=steps: state["steps"] != steps)
    assert user.node("ball") == then["nodes"]["ball"]
    user.drag(at_time(user, 1), at_time(user, 0.5))
    user.click("ball/node")
    assert {"MOTION AT THE START", "MOTION NOW"} <= scrolled_past(user, "MOTION NOW")
    user.scroll_to("ball/drag/value", button=4)
    user.enter("ball/drag/value", "3")
    user.click("Step")
    fallen = user.node("ball")
    assert user.state["end_time"] == user.state["time"] < 0.6
    user.click("Keep this state")
    user.click("Step")
    user.click("Reset")
    assert user.node("ball")["position"] == fallen["position"] and user.node("ball")["drag"] == 3


def scrolled_past(user, section):
    user.scroll_to(section)
    return set(user.state["widgets"])


def test_events_are_moved_and_deleted_on_the_timeline(user, tmp_path):
    events = [{"time": 2, "impulse": [0, 900, 0], "on": "crate"}, {"time": 6, "caption": "Hello"}]
    user.open_scene(tmp_path / "take.json", YARD | {"events": events})
    user.pause()
    user.drag("event 0", (at_time(user, 4)[0], user.spot("event 0")[1]))
    assert user.state["events"] == pytest.approx([4, 6], abs=0.03)
    user.click("event 1")
    user.key("Delete")
    user.wait(lambda state: len(state["events"]) == 1 and state["count"] == 2)


def test_a_throw_is_aimed_by_its_future_then_measured_plotted_and_exported(user, tmp_path):
    user.pause()
    user.click("Reset")
    user.click("throw tool")
    user.drag(user.node("crate")["pixel"], user.pixel_of((-1.4, 2.3, 0)))
    speed = user.node("crate")["velocity"][1]
    assert speed == pytest.approx(6, abs=0.2)
    user.wait(lambda state: state["touch"] == pytest.approx(2 * speed / 9.81, abs=0.03))
    user.click("Keep as ghost")
    user.click("ruler tool")
    user.drag(user.pixel_of((0, 0, 0)), user.pixel_of((3, 4, 0)))
    assert math.dist(*user.state["ruler"]) == pytest.approx(5, abs=0.1)
    user.choose("View", "The selection's trails")
    user.key("Escape")
    user.click("Play")
    user.wait(lambda state: state["time"] > 1.6)
    user.click("Play")
    user.click("plot height")
    user.choose("Plot", "Kinetic energy")
    rows = user.state["steps"] + 1
    user.wait(lambda state: [*state["plots"].values(), *state["trails"]] == [rows] * 3 and state["ghosts"] == 1)
    user.click("Export CSV…")
    user.key("ctrl+a")
    user.type(str(tmp_path / "flight"))
    user.notice("done", "flight.csv")
    header, *table = csv.reader((tmp_path / "flight.csv").read_text().splitlines())
    assert header == ["time", "crate.height", "crate.kinetic_energy"] and len(table) == rows
    assert np.array(table, float)[:, 1].max() == pytest.approx(0.5 + speed**2 / 19.62, abs=0.01)
    left, top, width, height = user.state["viewport"]
    user.click((left + 0.14 * width, top + height + 120))  # Early in the first chart.
    assert user.state["steps"] < rows - 10
    user.choose("View", "The selection's trails")
    user.key("Escape")


def test_finding_the_drag_that_makes_a_ball_fall_five_metres_in_two_seconds(user):
    start_anew(user)
    user.click("Sphere")
    user.scroll_to("sphere/position/y")
    user.enter("sphere/position/y", "5.4")
    user.scroll_to("sphere/drag/slider", button=4)
    x, y = map(round, user.spot("sphere/drag/slider"))
    user.point_at((x, y))
    user.press()
    seen = None
    for pixels in range(20):
        user.point_at((x + pixels, y))
        user.let_frames_pass()
        if (seen := user.wait(lambda state: state["touch"])) > 1.97:
            break
    user.press(False)
    drag = user.node("sphere")["drag"]
    assert seen == pytest.approx(2, abs=0.08) and len(user.state["undo"]) == 3
    assert 9.81 / drag * (seen - (1 - math.exp(-drag * seen)) / drag) == pytest.approx(5, abs=0.06)


def test_building_a_raft_that_carries_a_ragdoll(user):
    start_anew(user)
    for tile in ("World", "Pool", "Bodies", "Plank"):
        user.click(tile)
    user.key("ctrl+d")
    user.key("ctrl+d")
    planks = ["plank", "plank 2", "plank 3"]
    user.click("plank 3/node")
    with user.holding("shift"):
        user.click("plank/node")
    for target in ("Joints", "Fixed", "Bodies"):
        user.click(target)
    user.drag("Ragdoll", user.pixel_of(np.add(user.node("plank 3")["position"], (0, 0.1, 0.2))))  # It falls forward.
    user.click("Play")
    state = user.wait(lambda state: state["time"] > 8 and state)  # It has nearly stopped bobbing.
    assert state["nodes"]["ragdoll/pelvis"]["submerged"] == 0
    shares = [state["nodes"][name]["submerged"] for name in planks]
    assert np.mean(shares) == pytest.approx((720 + 70) / 1440, abs=0.04)


def test_building_a_catapult_that_breaks_a_wall(user):
    start_anew(user)
    user.drag("Plank", user.pixel_of((-2.5, 0, 0)))
    user.drag(user.pixel_of((-2.5, 0.1, 0.5)), user.pixel_of((-2.5, 0.6, 0.5)))
    user.drag("Box", user.pixel_of((-3.3, 0.7, 0)))
    for target in ("Joints", "Hinge", user.pixel_of((-1.45, 0.6, 0.5))):
        user.click(target)
    user.key("Return")
    user.click("hinge joint/limits/Set limits")
    user.enter("hinge joint/limits/low", "-60")
    user.enter("hinge joint/motor_speed/value", "-3.5")
    assert "motor_force=" in user.node("hinge joint")["spec"]  # Enough for the plank alone.
    user.enter("hinge joint/motor_force/value", "60000")
    user.wait(lambda state: state["future"] and state["future"][0][1] > 4)  # Where the box comes to lie.
    user.click("World")
    user.drag("Wall", user.pixel_of((4.7, 0, 0)))
    user.scroll_to("wall/rotation/y")
    user.enter("wall/rotation/y", "90")
    user.scroll_to("wall/breakable", button=4)
    user.click("wall/breakable")
    user.click("Play")
    user.wait(lambda state: state["nodes"]["wall"]["broken"] or state["time"] > 5)
    assert user.node("wall")["broken"]
