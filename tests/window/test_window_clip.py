"""A clip is cut in the real window, by real input."""

import json
import shutil
import sys

import av
import numpy as np
import pytest
from PIL import ImageGrab
from pytest import approx

if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("xdotool")):
    pytest.skip("needs Xvfb and xdotool", allow_module_level=True)

from window_driver import User, x_server

BALL = {"type": "rigid", "name": "ball", "position": [0, 1, 0], "color": "#ff00ff", "shapes": [{"type": "sphere"}]}
SCENE = {
    "camera": {"position": [0, 0, 12], "target": [0, 0, 0]},
    "world": {"gravity": [0, 0, 0], "timestep": 0.25},
    "bodies": [BALL | {"velocity": [0, -1, 0]}],
}


def ball_row(picture):
    return np.nonzero(picture[..., ::2].min(axis=-1) > picture[..., 1] + 60)[0].mean()


def slider_pixels(picture):
    """Those of its amber track."""
    return ((picture[..., 0] > picture[..., 2] + 90) & (picture[..., 1] > picture[..., 2] + 50)).sum()


def white_rows(picture):
    return np.nonzero(picture.min(axis=-1) > 247)[0]


def test_a_titled_portrait_clip_with_a_slow_moment_and_a_slider(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(SCENE))
    with x_server(1440, 900) as display, User(display, tmp_path, "a.json") as user:
        user.wait_until_ready()
        user.click("Play")
        user.click("Reset")
        left, top, width, _ = user.state["viewport"]
        parameters_tab, video_tab = ((left + width + across, top + 13) for across in (50, 190))
        user.click(video_tab)
        user.enter("video/size/value", "180x320")
        user.enter("video/frame_rate/value", "4")
        user.scroll_to("video/tutorial/switch", over=(left + width + 30, 400))
        user.click("video/tutorial/switch")
        user.point_at((left + width + 30, 400))
        user.send("click", "--repeat", 20, "--delay", 1, 4)
        user.click("cut/Title")
        user.enter("cut card/text/value", "Falling")
        user.enter("cut card/to/value", "1")
        left, top, width, height = user.state["viewport"]
        frame = left + width / 2 - height / 4, top + 50, left + width / 2 + height / 4, top + height / 5
        user.wait(lambda _: len(white_rows(np.asarray(ImageGrab.grab(frame, xdisplay=display)))) > 300)
        for steps in range(1, 13):
            user.key("s")
            if steps == 4:
                user.click("cut/Slow")
                user.enter("cut card/ease/value", "0")
                user.click("cut card/close")
            if steps == 10:
                user.click(parameters_tab)
                user.click("ball/node")
                user.click("ball/friction/slider")
                user.click(video_tab)
        user.key("o")
        (start, y), (end, _) = user.spot("cut/clip 0 from"), user.spot("cut/clip 0 to")
        user.drag("cut/slow_motion 0 to", (start + (end - start) * 2 / 3, y + 20))
        cut = user.state["cut"]
        assert cut["clip"] == {"to": 3} and cut["slow_motion"][0]["to"] == approx(2, abs=0.03)
        user.enter("cut card/to/value", "2")
        user.click("cut/Preview")
        user.wait(lambda state: not state["previewing"] and state["time"] == 3)
        user.click("cut/Save")
        user.wait(lambda state: "saved video/Play" in state["widgets"], patience=600)
        user.enter("video/take 0/name", "Slow fall")
        user.click("video/take 0/Film again")
        user.wait(lambda _: (user.videos / "Slow fall.mp4").exists(), patience=600)
        user.click("saved video/Show in folder")
        user.notice("error", "could not be started")  # The window has an empty PATH.
    with av.open(user.videos / "Slow fall.mp4") as file:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in file.decode(video=0)]
    moves = np.diff([ball_row(frame) for frame in frames])
    assert len(frames) == 24 and frames[0].shape == (320, 180, 3)
    assert moves[4:20].mean() == approx(moves[:4].mean() / 4, rel=0.1)
    assert slider_pixels(frames[-1]) > 50 and not slider_pixels(frames[10])
    assert len(white_rows(frames[0][:60])) > 50 and not len(white_rows(frames[5][:60]))
