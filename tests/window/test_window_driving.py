"""Machines are built and driven in the real window, from an empty scene and with no typed coordinate."""

import math

import numpy as np
import pytest

MOST_ACTIONS = 24
PARAMETERS_TAB, EVENTS_TAB = (970, 55), (1047, 55)


class Counted:
    """Counts a user's clicks, drags and keys. Typing is not among what it lets through."""

    def __init__(self, user):
        self._user, self.count = user, 0

    def __getattr__(self, name):
        assert name in ("click", "drag", "key", "holding")
        self.count += 1
        return getattr(self._user, name)


@pytest.fixture
def hand(user):
    user.key("ctrl+n")
    user.discard_until(lambda state: state["count"] == 1)
    hand = Counted(user)
    yield hand
    assert hand.count <= MOST_ACTIONS


def heading(state, name):
    x, _, z = state["nodes"][name]["velocity"]
    return math.degrees(math.atan2(-z, x))


def test_a_car_is_built_of_a_plank_and_four_wheels_and_driven_round_a_corner(user, hand):
    hand.drag("Plank", user.pixel_of((0, 0, 0)))
    for spot in ((0.9, 0.1, 0.5), (-0.8, 0.4, 0.5), (0.8, 0.5, -0.3), (-0.8, 0.5, -0.3)):
        hand.drag("Wheel", user.pixel_of(spot))
    hand.click(user.pixel_of((0, 0.5, 0)), button=3)
    hand.click("Make drivable")
    assert user.wait(lambda state: state["keys"]) == {"W": "Forward", "S": "Back", "A": "Left", "D": "Right"}
    hand.key("c")
    hand.key("space")
    with hand.holding("w"):
        straight = user.wait(lambda state: state["nodes"]["plank"]["position"][0] > 3 and state)
        with hand.holding("a"):
            turned = user.wait(lambda state: heading(state, "plank") > 90 and state)
    assert abs(heading(straight, "plank")) < 2 and sorted(turned["keys_down"]) == ["A", "W"]
    assert turned["nodes"]["plank"]["position"][1] == pytest.approx(0.4, abs=0.05)
    assert turned["nodes"]["plank"]["position"][2] < -2 and turned["chased"] == "plank"
    assert math.dist(turned["camera"][1], turned["nodes"]["plank"]["position"]) < 0.5

    with user.holding("s"):  # Step's shortcut, which would pause.
        assert user.wait(lambda state: state["keys_down"] == ["S"] and state)["playing"]


def test_a_ball_rolls_down_a_ramp_and_dominoes_fall_through_a_gate_that_sets_off_a_bomb(user, hand):
    hand.click("World")
    hand.drag("Ramp", user.pixel_of((-4, 0, 0)))
    hand.click("Stamps")
    hand.drag("Dominoes", user.pixel_of((-1, 0, 0)))
    last = np.array(user.node("domino 12")["position"]) * (1, 0, 1)
    hand.drag(user.pixel_of((2, 0, 3)), user.pixel_of((0, 0, 3)), button=2)
    hand.click("Bodies")
    hand.drag("Sphere", user.pixel_of((-5.5, 1.31, 0)))
    hand.click("World")
    hand.drag("Gate", user.pixel_of(last + np.array([0.6, 0, 0])))
    hand.click("Machines")
    hand.drag("Bomb", user.pixel_of(last + np.array([0.2, 0, -1.6])))
    hand.click(EVENTS_TAB)
    hand.click("At a gate")
    user.wait(lambda state: "Explode bomb" in state["texts"] and len(state["events"]) == 2)
    hand.key("space")
    blown = user.wait(lambda state: state["nodes"]["bomb"]["broken"] and state)
    assert blown["time"] > 2.5 and blown["nodes"]["domino 6"]["position"][1] < 0.35
    assert not [notice for notice in blown["notices"] if notice[0] == "error"]


def test_a_value_is_bound_to_a_key_and_an_event_is_added_on_the_timeline(user):
    user.click(user.node("crate")["pixel"])
    user.click(PARAMETERS_TAB)
    user.click("crate/drag/slider", button=3)
    user.click("crate/drag/Bind to a key")
    user.key("r")
    steps = user.wait(lambda state: state["keys"] and state)["steps"]
    with user.holding("r"):  # Reset's shortcut.
        assert user.wait(lambda state: state["nodes"]["crate"]["drag"] == 50 and state)["steps"] > steps
    user.wait(lambda state: state["nodes"]["crate"]["drag"] == 0)

    user.click(user.spot("timeline", 0.98), button=3)
    user.click("Add an event here")
    user.choose("event/action", "Remove")
    user.wait(lambda state: "Remove crate" in state["texts"])
    user.click("event/Delete")
    assert user.wait(lambda state: len(state["events"]) == 1 and state)["undo"][-1] == "Remove an event"
    user.click(PARAMETERS_TAB)
