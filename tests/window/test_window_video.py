"""The Video tab in the real window, driven by real input."""

import json
import shutil
import sys

import av
import numpy as np
import pytest
from PIL import Image, ImageGrab

import scenes

if sys.platform != "linux" or not (shutil.which("Xvfb") and shutil.which("xdotool")):
    pytest.skip("needs Xvfb and xdotool", allow_module_level=True)

from window_driver import User, x_server

BALL = {"type": "rigid", "name": "ball", "position": [0, 1, 0], "color": "#ff00ff", "shapes": [{"type": "sphere"}]}
SCENE = {
    "camera": {"position": [0, 0, 12], "target": [0, 0, 0]},
    "world": {"gravity": [0, -1, 0], "timestep": 0.5},
    "bodies": [BALL | {"drag": 0.5}],
}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    folder = tmp_path_factory.mktemp("video")
    (folder / "a.json").write_text(json.dumps(SCENE))
    with x_server(1440, 900) as display, User(display, folder, "a.json") as user:
        user.wait_until_ready()
        user.click("Play")
        user.click("ball/node")
        left, top, width, _ = user.state["viewport"]
        user.click((left + width + 190, top + 13))  # The Video tab.
        user.enter("video/size/value", "240x120")
        yield user


def play_two_seconds(user):
    user.click("Reset")
    for steps in range(1, 5):
        user.key("s")
        user.wait(lambda state, steps=steps: state["steps"] == steps)


def saved(user, pattern):
    user.wait(lambda state: any(user.videos.glob(pattern)), patience=600)
    return next(user.videos.glob(pattern))


def ball_heights(picture, panels):
    """As shares of the picture's height, from the top."""
    parts = np.array_split(np.asarray(picture).astype(int), panels, axis=1)
    return [np.nonzero(part[..., 0] > part[..., 1] + 60)[0].mean() / len(part) for part in parts]


def test_the_last_seconds_become_a_video_and_a_take_with_the_scenes_camera(user):
    user.enter("video/frame_rate/value", "5")
    user.enter("video/speed/value", "0.5")
    user.click("video/follow/choice")
    user.click("video/follow/option 1")
    play_two_seconds(user)
    user.click("video/last")
    with av.open(saved(user, "*.mp4")) as file:
        frames = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
    assert len(frames) == 20 and frames[0].shape == (120, 240, 3)
    assert ball_heights(frames[-1], 1) == pytest.approx([0.5], abs=0.02)
    user.click("video/take 0/Save take")
    assert scenes.load(saved(user, "*.json")).camera.follow == "ball"
    user.spot("video/take 0/Open take")
    user.key("ctrl+z")
    user.notice("brief", "Undo")


def test_a_split_screen_shows_live_and_in_a_picture(user):
    play_two_seconds(user)
    left, top, width, _ = user.state["viewport"]
    user.point_at((left + width + 30, top + 300))
    user.send("click", "--repeat", 20, "--delay", 1, 5)
    user.click("video/vary/choice")
    user.click("video/vary/option 3")
    user.send("click", "--repeat", 10, "--delay", 1, 5)
    user.enter("video/values/value", "50, 1")
    user.key("ctrl+p")
    with Image.open(saved(user, "*.png")) as picture:
        slow, quick = heights = ball_heights(picture, 2)
    assert quick > slow + 0.03
    left, top, _, height = user.state["viewport"]
    box = left + 60, top + height - 354, left + 612, top + height - 84
    user.wait(lambda _: ball_heights(ImageGrab.grab(box, xdisplay=user.display), 2) == pytest.approx(heights, abs=0.03))
