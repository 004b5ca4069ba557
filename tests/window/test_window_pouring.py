"""Carrying and pouring liquid in the real window."""

import math

import numpy as np
from window_driver import YARD

POND = {
    "camera": {"position": [0, 4.2, 6.5], "target": [0, 1.2, 0]},
    "bodies": [
        YARD["bodies"][0],
        {"type": "water", "name": "pool", "position": [-1.5, 1.15, 0], "size": [2.4, 1.1, 2.4], "tank": True},
    ],
}


def play_for(user, seconds):
    end = user.state["time"] + seconds
    user.wait(lambda state: state["time"] > end)


def carry(user, *points):
    """Move the pointer to each of some points, and wait for the mug to come near."""
    for point in points:
        user.point_at(pixel := user.pixel_of(point))
        user.wait(lambda state, pixel=pixel: math.dist(state["nodes"]["mug"]["pixel"], pixel) < 20)


def litres_in(user, vessel, radius, liquid):
    own = user.node(liquid)
    offsets = np.subtract(own["particles"], user.node(vessel)["position"])
    inside = (np.hypot(*offsets.T[::2]) < radius) & (abs(offsets[:, 1]) < radius)
    return 1000 * own["volume"] * inside.mean()


def test_a_mug_is_lifted_out_of_the_pool_and_poured_into_a_cup(user, tmp_path):
    user.open_scene(tmp_path / "pond.json", POND)
    user.pause()
    user.drag("Cup", user.pixel_of((1.5, 0, 0)))
    user.node("cup")
    user.drag("Cup", user.pixel_of((-1.5, 1.15, 0)))
    user.node("cup 2")
    user.key("F2")
    user.type("mug")
    user.point_at((600, 150))
    user.key("space")
    play_for(user, 1)

    # It floats, so it is pushed under first.
    x, y, z = user.node("mug")["position"]
    user.point_at(user.pixel_of((x, y, z)))
    user.press()
    carry(user, (x, 0.5, z))
    assert user.state["held"] == "mug"
    play_for(user, 1)
    carry(user, (x, 2.4, z), (0.8, 2.4, z), (0.85, 1.3, z))
    play_for(user, 0.7)
    lifted = litres_in(user, "mug", 0.36, "pool scooped")
    assert lifted > 130

    for _ in range(13):
        user.xdotool("click", 5)
        play_for(user, 0.15)
    play_for(user, 1)
    assert litres_in(user, "cup", 0.36, "pool scooped") > 0.6 * lifted
    with user.holding("q"):
        user.wait(lambda state: abs(state["nodes"]["mug"]["rotation"][2]) < 60)
    user.press(False)


def test_a_bucket_is_filled_from_its_menu_and_a_tap_runs(user):
    user.pause()
    user.drag("Bucket", user.pixel_of((1, 0, 2)))
    user.point_at(user.node("bucket")["pixel"])
    user.press(True, 3)
    user.press(False, 3)
    user.click("Fill with…")
    user.click("Honey")
    assert 0.5 < user.node("honey in bucket")["volume"] < 0.62

    user.click("World")
    user.drag("Tap", user.pixel_of((3, 0, 2)))
    user.node("tap")
    user.key("space")
    user.wait(lambda state: state["nodes"]["tap water"]["volume"] > 0.005 and "30.5 L/s" in state["texts"])
