"""The Scene tab's look, in the real window."""

import json

from window_driver import YARD


def test_a_look_is_chosen_changed_undone_and_saved(user, tmp_path):
    user.open_scene(path := tmp_path / "lit.json", YARD)
    user.click(next(name for name in user.state["widgets"] if name.endswith("Scene")))
    user.click("look/sunset")
    user.enter("look/Sun/elevation/value", "9")
    user.enter("look//exposure/value", "2")
    user.wait(lambda state: len(state["undo"]) == 3)
    user.point_at((600, 400))
    user.key("ctrl+z")
    user.wait(lambda state: len(state["undo"]) == 2)
    user.key("ctrl+s")
    user.notice("done", "saved")
    assert json.loads(path.read_text())["look"] == {"preset": "sunset", "sun_elevation": 9}
