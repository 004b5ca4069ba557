"""Marks, charts and tutorial mode in the real window, driven by real input."""

import json

import numpy as np
from PIL import ImageGrab
from window_driver import YARD

from render.colors import srgb
from render.marks.arrows import COLORS


def weight_pixels(display):
    picture = np.asarray(ImageGrab.grab(xdisplay=display).convert("RGB")) / 255
    return (abs(picture - srgb(COLORS["weight"])) < 0.01).all(axis=2).sum()


def test_forces_show_in_the_viewport_and_are_saved_with_a_chart_of_a_plot(user, display, tmp_path):
    user.open_scene(path := tmp_path / "told.json", YARD)
    user.click("crate/node")
    user.scroll_to("crate/show/forces", over=(1000, 400))
    before = weight_pixels(display)
    user.click("crate/show/forces")
    user.wait(lambda _: weight_pixels(display) > before + 100)
    user.click("plot speed")
    user.click("Add to video")
    user.notice("done", "chart")
    user.point_at((600, 300))
    user.key("ctrl+s")
    user.notice("done", "saved")
    saved = json.loads(path.read_text())
    assert saved["bodies"][1]["show"] == ["forces"] and saved["charts"] == [{"watch": ["crate.speed"]}]
