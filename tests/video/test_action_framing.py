"""The camera of a scene that has none."""

import numpy as np
import pytest

import scenes
from app.video.action_framing import action_camera, free_camera
from app.video.cameras import keyframed_view
from app.video.playback import Run, shot_of
from app.video.take import Take
from physics.liquid.view import LiquidView
from physics.simulation import Simulation
from render.camera import focal_length, project

FLOOR = {"type": "dummy", "shapes": [{"type": "plane"}]}
BALL = {"type": "rigid", "name": "ball", "position": [0, 0.5, 0], "shapes": [{"type": "sphere"}]}
SIZES = [(160, 90), (90, 160)]


def filmed(bodies, seconds, size):
    """Yield the simulation and the view, five times a second."""
    run = Run(Simulation(scenes.from_dict({"bodies": bodies})))
    camera = action_camera([run], 0, seconds, size[0] / size[1])
    assert run.sim.time == 0
    for time in np.arange(0, seconds, 0.2):
        run.skip_to(time)
        yield run.sim, keyframed_view(camera, time)


@pytest.mark.parametrize("size", SIZES)
def test_a_ball_that_rolls_far_stays_in_the_picture_and_large(size):
    bystander = BALL | {"name": "far", "position": [-60, 0.5, 0]}
    for sim, view in filmed([FLOOR, bystander, BALL | {"velocity": [5, 0, 0]}], 10, size):
        x, y, depth = project(view, sim.get("ball", "position"), *size)
        assert 0 < x < size[0] and 0 < y < size[1] and focal_length(view, size[1]) / depth > 0.08 * min(size)


def test_the_camera_stands_still_for_action_in_one_place():
    assert len({view for _, view in filmed([FLOOR, BALL | {"position": [0, 2, 0]}], 3, SIZES[0])}) == 1


@pytest.mark.parametrize("size", SIZES)
def test_liquid_that_falls_is_followed(size):
    liquid = {"type": "liquid", "position": [0, 9, 0], "spacing": 0.1, "size": [0.4] * 3}
    for sim, view in filmed([liquid], 1, size):
        (drops,) = sim.frame().view(LiquidView).drops.values()
        seen = project(view, drops.origin + drops.offsets, *size)[:, :2]
        assert ((seen > 0) & (seen < size)).all()


@pytest.mark.parametrize("start", [0, 1.5], ids=["video", "still"])
@pytest.mark.parametrize("corner", ["top right", "bottom left"])
@pytest.mark.parametrize("size", [(1280, 720), (720, 1280)])
def test_a_throw_and_its_trail_stay_in_the_picture_and_clear_of_charts(size, corner, start):
    charts = [{"watch": ["ball.speed", "ball.energy"], "corner": corner}]
    scene = scenes.from_dict({"bodies": [FLOOR, BALL | {"velocity": [3, 8, 0], "show": ["trail"]}], "charts": charts})
    (run,) = shot_of(Take(scene, start, 1.5)).runs
    run.skip_to(start)
    camera = free_camera([run], start, 1.5, size)
    for time in np.arange(0, 1.5, 0.1):
        view = keyframed_view(camera, time)
        seen = project(view, np.array([3 * time, 0.5 + 8 * time - 4.905 * time**2, 0]), *size)[:2]
        cards = run.explainer.sketch_at(time, view, size).taken
        assert ((seen > 0) & (seen < size)).all() and len(cards) == 2
        assert not any(((low < seen) & (seen < high)).all() for low, high in cards)
