"""The Drag coefficient row in the real window, by real input."""

import re

from window_driver import YARD

FIELD = "crate/drag_coefficient/value"
WIND = {"type": "wind", "size": [40, 20, 40], "velocity": [3, 0, 0]}
DOLL = {"type": "ragdoll", "name": "doll", "position": [2, 0, 0]}


def line(user, pattern):
    return user.wait(lambda state: any(re.fullmatch(pattern, text) for text in state["texts"]), patience=30)


def is_set(user, name):
    return "drag_coefficient" in user.node(name)["spec"]


def test_a_drag_coefficient_is_set_in_play_and_goes_back_to_the_shape(user, tmp_path):
    user.open_scene(tmp_path / "windy.json", YARD | {"bodies": [*YARD["bodies"], DOLL], "fields": [WIND]})
    user.click("crate/node")
    user.scroll_to(FIELD)
    line(user, r"Cd 1\.\d\d at Re [\d,]+")
    user.click(FIELD)
    user.key("Return")
    assert user.state["playing"] and not is_set(user, "crate")
    user.enter(FIELD, "0.8")
    line(user, r"Cd 0\.80 at Re [\d,]+")
    with user.holding("ctrl"):
        user.click("doll/node")
    user.scroll_to("doll/drag_coefficient/value")
    line(user, r"Cd [\d.]+ to [\d.]+ at Re [\d,]+ to [\d,]+")
    user.enter("doll/drag_coefficient/value", "2")
    user.wait(lambda _: is_set(user, "doll"))
    user.scroll_to("doll/Go by shape")
    user.click("doll/Go by shape")
    user.wait(lambda _: not is_set(user, "crate") and not is_set(user, "doll"))


def test_in_a_vacuum_the_row_says_both_the_cd_and_that_it_has_no_effect(user):
    user.click("crate/node")
    user.scroll_to(FIELD)
    user.enter(FIELD, "0.8")
    user.scroll_to("crate/Add Earth's air")
    line(user, r"Cd 0\.80, in no flow now")
    line(user, r".*No effect without air, wind or water\.")
