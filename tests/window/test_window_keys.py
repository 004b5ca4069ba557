"""The Physics tab in the real window."""

from window_driver import YARD

HINGE = {"type": "hinge", "name": "pivot", "a": "crate"}


def test_an_axis_is_typed_whole_a_motor_runs_and_the_next_body_is_shown_from_the_top(user, tmp_path):
    user.open_scene(tmp_path / "motor.json", YARD | {"joints": [HINGE]})
    user.click("pivot/node")
    user.enter("pivot/motor_speed/value", "2")
    assert "motor_force=" in user.node("pivot")["spec"]
    user.pause()
    user.scroll_to("pivot/axis/x")
    steps = len(user.state["undo"])
    user.click("pivot/axis/x")
    for number, then in (("0", "Tab"), ("0", "Tab"), ("1", "Return")):
        user.type(number, then)
    assert "axis=(0.0, 0.0, 1.0)" in user.node("pivot")["spec"]
    assert len(user.state["undo"]) == steps + 1 and all(tone != "error" for tone, _ in user.state["notices"])
    user.click("pivot/axis/x")
    user.type("5", "Tab")
    user.type("5", "Escape")
    assert len(user.state["undo"]) == steps + 1
    user.click("crate/node")
    user.enter("crate/mass/value", "-3")
    assert any('Mass of "crate" must be more than 0' in text for text in user.state["texts"])
