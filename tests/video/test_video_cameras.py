"""Cameras that orbit, follow and ease, and where bodies are between steps."""

import math

import numpy as np
import pytest
from pytest import approx

import scenes
from app.commands.record import record
from app.video.cameras import keyframed_view
from app.video.playback import Playback, Run
from physics import SceneError
from physics.simulation import Simulation
from render.camera import distance, project
from render.poses import blend_poses

FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
BALL = {"type": "rigid", "name": "ball", "shapes": [{"type": "sphere"}]}
VIEW = {"position": [0, 2, 10], "target": [0, 2, 0]}


def camera_of(**keys):
    return scenes.from_dict({"camera": VIEW | keys}).camera


def moments(times, *bodies, **keys):
    playback = Playback(Run(Simulation(scenes.from_dict({"bodies": bodies, **keys}))))
    for time in times:
        playback.seek(time)
        yield playback.moment()


def test_an_orbit_circles_the_target_anticlockwise():
    views = [moment.camera for moment in moments([0, 1, 2.5], camera=VIEW | {"orbit": 90})]
    assert np.array([view.position for view in views]) == approx(
        np.array([[0, 2, 10], [10, 2, 0], [-(50**0.5), 2, -(50**0.5)]]), abs=1e-9
    )


def test_keyframes_are_met_and_are_left_and_reached_at_rest():
    camera = camera_of(keyframes=[{"time": 1, "fov": 20}, {"time": 2, "fov": 30}, {"time": 5, "fov": 90}])
    assert [keyframed_view(camera, time).fov for time in (0, 1, 2, 5, 9)] == [20, 20, 30, 90, 90]
    rates = np.diff([keyframed_view(camera, time).fov for time in np.linspace(1, 5, 801)]) * 200
    assert (rates > 0).all() and max(rates[0], rates[-1]) < 0.2 and abs(np.diff(rates)).max() < 0.3


def test_keyframes_swing_around_the_target_the_short_way_hold_and_cut():
    places = [[1, 2, -10], [-1, 2, -10], [-1, 2, -10], [0, 9, 0]]
    camera = camera_of(keyframes=[{"time": t, "position": p} for t, p in zip([0, 1, 2, 2], places, strict=True)])
    assert keyframed_view(camera, 0.5).position == approx((0, 2, -(101**0.5)))
    assert [keyframed_view(camera, time).position for time in (1.3, 1.999, 2)] == [
        (-1, 2, -10),
        (-1, 2, -10),
        (0, 9, 0),
    ]


@pytest.mark.parametrize(
    ("keyframes", "place"),
    [
        ([{"time": 2}, {"time": 1}], r"keyframes\.1\.time"),
        ([{"time": 0, "target": [0, 2, 10]}], r"keyframes\.0\.target"),
    ],
)
def test_bad_keyframes_are_refused(keyframes, place):
    with pytest.raises(SceneError, match=place):
        camera_of(keyframes=keyframes)


def test_a_follower_keeps_an_even_mover_in_the_middle():
    ball = BALL | {"velocity": [30, 0, 0], "gravity_scale": 0}
    for time, moment in zip((0, 0.51, 2), moments((0, 0.51, 2), ball, camera=VIEW | {"follow": "ball"}), strict=True):
        assert moment.camera.target == approx((30 * time, 0, 0), abs=1e-6) and distance(moment.camera) == approx(10)


def test_a_follower_rounds_off_a_bounce_and_keeps_the_body_in_view():
    ball, times = BALL | {"position": [0, 5, 0], "restitution": 0.9}, np.arange(180) / 60
    seen = list(moments(times, ball, FLOOR, camera=VIEW | {"follow": "ball"}))
    heights = np.array([(moment.camera.target[1], moment.previous.centers[0, 1]) for moment in seen])
    camera_jolt, ball_jolt = abs(np.diff(heights, 2, axis=0)).max(axis=0)
    assert camera_jolt < ball_jolt / 4
    assert all(abs(project(moment.camera, moment.previous.centers[0], 1, 1)[1] - 0.5) < 0.2 for moment in seen)


@pytest.mark.parametrize("body", [{"type": "ragdoll"}, {"type": "fracture", "piece_count": 6}])
def test_bones_and_pieces_stand_for_their_body(body):
    events = [{"time": 0.2, "fracture": "it", "at": [2, 0, 0], "normal": [1, 0, 0]}] * (body["type"] == "fracture")
    body = body | {"name": "it", "velocity": [10, 0, 0]}
    (moment,) = moments([2], body, camera=VIEW | {"follow": "it"}, events=events, world={"gravity": [0, 0, 0]})
    assert moment.camera.target[0] == approx(20, abs=0.5)


def test_following_nothing_is_refused(tmp_path):
    with pytest.raises(SceneError, match=r'camera\.follow.*"ball"'):
        record(scenes.from_dict({"bodies": [BALL], "camera": {"follow": "bal"}}), tmp_path / "a.png", 0, (64, 64), 1)


def test_slow_motion_follows_the_true_path_through_a_bounce():
    g, times = 9.81, np.arange(0.8, 1.2, 0.002)
    ball = BALL | {"position": [0, 5.5, 0], "restitution": 0.8}
    seen = moments(times, ball, FLOOR, world={"timestep": 0.02})
    heights = [blend_poses(moment.previous, moment.current, moment.blend).centers[0, 1] - 0.5 for moment in seen]
    after = times - (landing := math.sqrt(10 / g))
    exact = np.where(after < 0, 5 - g * times**2 / 2, 0.8 * g * landing * after - g * after**2 / 2)
    # A straight line between the steps would miss the floor by 9 cm.
    assert heights == approx(exact, abs=0.005)
