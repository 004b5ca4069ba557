"""Building by hand in the real window, with no typed coordinate."""

import pytest
from window_driver import User


def right_click(user, target):
    user.point_at(target)
    user.press(True, 3)
    user.press(False, 3)


def test_a_cart_is_built_grouped_and_arrayed_and_seen_from_all_sides(user):
    user.pause()
    user.drag("Plank", user.pixel_of((1, 0, 2)))
    for spot in ((1.9, 0.1, 2.5), (0.2, 0.4, 2.5), (1.8, 0.5, 1.7), (0.2, 0.5, 1.7)):
        user.drag("Wheel", user.pixel_of(spot))
    hubs = [user.node(f"wheel joint{number}")["position"] for number in ("", " 2", " 3", " 4")]
    assert [hub[1] for hub in hubs] == pytest.approx([0.4] * 4, abs=1e-3)
    assert [hub[0] for hub in hubs[:2]] == pytest.approx([hub[0] for hub in hubs[2:]])

    user.click("axes")  # In the middle, no end is under the pointer.
    user.key("y")
    with user.holding("ctrl"):
        user.drag(user.pixel_of((-1, 0, 0.9)), user.pixel_of((3, 0, 3.2)))
    right_click(user, user.pixel_of((1, 0.5, 2)))
    user.click("Group")
    right_click(user, "group group/node")
    user.click("Rename")
    user.type("cart ##1")
    assert "group='cart ##1'" in user.node("wheel joint 4")["spec"]

    user.key("shift+a")
    user.click("array -Z")
    user.enter("count/number", "2")
    user.click("make array")
    assert user.node("plank 2")["position"][2] < 0.5 and "group='cart ##1 2'" in user.node("wheel 8")["spec"]
    assert user.state["undo"][-3:] == ["Group 5 things", 'Rename "group"', "Array 5 things"]

    user.click("perspective")
    before, steps = user.state["camera"], user.state["steps"]
    user.key("shift+f")
    with user.holding("s"):
        user.wait(lambda state: state["camera"][0][2] > before[0][2] + 0.1)
    user.key("Escape")
    assert before[2] > 10 and user.state["steps"] == steps


def test_the_palette_shows_every_tile_on_a_second_start(display, tmp_path):
    rows = []
    for _ in range(2):
        with User(display, tmp_path, "newton") as user:
            user.wait_until_ready()
            user.spot("Mesh…")
            rows.append({name: user.state["widgets"][name] for name in ("Box", "Cylinder", "Mesh…")})
            user.press_close()
            user.process.wait()
    assert rows[0] == rows[1]
