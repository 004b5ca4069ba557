"""The Scene tab's look, in the real window."""

import json

from sky_samples import sunny_sky, write_sky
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


def test_a_dropped_image_becomes_the_sky_and_a_bad_one_is_refused(user, tmp_path):
    (bad := tmp_path / "bad.hdr").write_text("no image")
    user.drop([bad], (600, 400))
    user.notice("error", "bad.hdr: it is not a Radiance image")
    user.drop([write_sky(tmp_path / "sky.hdr", sunny_sky())], (600, 400))
    user.wait(lambda state: state["undo"] == ["Set the look's sky image"])
    user.key("ctrl+s")
    user.notice("done", "saved")
    assert json.loads((tmp_path / f"{tmp_path.name}.json").read_text())["look"] == {"sky_image": "sky.hdr"}
