"""Sound, checked by its onsets and spectra."""

import math
import tracemalloc

import av
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from pytest import approx
from scipy import signal

import scenes
from app.commands.record import record
from app.video.audio import RATE, Soundtrack
from app.video.format import Style
from app.video.playback import Playback, Run
from physics.simulation import Simulation

G = 9.81
FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
CAMERA = {"position": [0, 2, 10], "target": [0, 2, 0]}


def ball(height=1.0, radius=0.25, x=0, **keys):
    shapes = [{"type": "sphere", "radius": radius}]
    return {"type": "rigid", "name": "ball", "position": [x, radius + height, 0], "shapes": shapes, **keys}


def heard(seconds, *bodies, **keys):
    playback = Playback(Run(Simulation(scenes.from_dict({"bodies": bodies, **keys}))), Style(sound=True))
    playback.seek(seconds)
    return list(playback.take_sounds())


def first_knock(**keys):
    return heard(1, FLOOR, ball(**keys))[0].samples(np.random.default_rng(0))


def mean_pitch(samples):
    power = abs(np.fft.rfft(samples)) ** 2
    return power @ np.fft.rfftfreq(len(samples), 1 / RATE) / power.sum()


def lasting(samples):
    """Until nine tenths of its energy are out."""
    return np.searchsorted(energy := np.cumsum(samples**2), 0.9 * energy[-1]) / RATE


def decoded(path):
    """Each sample's time, and the two channels."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    samples = np.hstack([frame.to_ndarray() for frame in frames])
    return frames[0].time + np.arange(samples.shape[1]) / RATE, samples


@pytest.mark.parametrize(("name", "speed"), [("a.mp4", 1), ("a.webm", 1), ("a.mp4", 0.5)])
def test_knocks_come_when_the_ball_lands_from_its_side_and_fade_with_its_bounces(tmp_path, name, speed):
    scene = scenes.from_dict({"camera": CAMERA, "bodies": [FLOOR, ball(2, x=-4, restitution=0.5, material="wood")]})
    record(scene, tmp_path / name, 1.5 / speed, (64, 36), 4, Style(speed=speed, sound=True))
    times, (left, right) = decoded(tmp_path / name)
    assert times[-1] == approx(1.5 / speed, abs=0.03)
    fall, levels = math.sqrt(4 / G), []
    for landing in (fall / speed, 2 * fall / speed):
        near = abs(times - landing) < 0.2
        levels.append(left[near].std())
        assert times[near][(abs(left[near]) > 0.2 * abs(left[near]).max()).argmax()] == approx(landing, abs=0.003)
    assert abs(left[times < fall / speed - 0.05]).max() < 1e-4
    assert 0.01 < levels[1] < 0.85 * levels[0] and abs(left).max() < 0.89 and left.std() > 1.5 * right.std()


def test_material_sets_pitch_and_ring():
    knocks = {material: first_knock(material=material) for material in ("rubber", "wood", "steel", "glass")}
    pitches = [mean_pitch(samples) for samples in knocks.values()]
    assert (np.diff(np.log(pitches)) > 0.2).all()
    assert lasting(knocks["steel"]) > 4 * lasting(knocks["wood"])
    assert mean_pitch(first_knock(density=7800)) == approx(pitches[2])


def test_a_bigger_body_is_deeper():
    assert mean_pitch(first_knock(radius=0.05)) > 3 * mean_pitch(first_knock(radius=0.5))


@pytest.mark.parametrize("height", [0.5, 4])
def test_a_dead_drop_is_heard_once_with_the_energy_that_it_loses(height):
    (sound,) = heard(2, FLOOR, ball(height, mass=3))
    assert sound.energy == approx(3 * G * height, rel=0.08)


def test_a_stack_at_rest_and_a_box_that_rides_on_another_are_silent():
    assert not heard(1, FLOOR, *({"type": "rigid", "position": [0, 0.5 + level, 5]} for level in range(5)))
    table = {"type": "dummy", "angular_velocity": [0, 1, 0], "shapes": [{"type": "box", "size": [6, 1, 6]}]}
    rider = {"type": "rigid", "position": [1, 1, 0], "velocity": [0, 0, -1], "angular_velocity": [0, 1, 0]}
    assert not heard(1, table, rider)


def test_sliding_is_heard_for_as_long_as_it_lasts_and_fades():
    sounds = heard(2, FLOOR, {"type": "rigid", "position": [0, 0.5, 0], "velocity": [6, 0, 0]})
    stop = 6 / (0.6 * G)
    assert sounds[-1].time == approx(stop, abs=0.05) and len(sounds) == approx(60 * stop, abs=3)
    assert sounds[30].energy / sounds[5].energy == approx((stop - 31 / 60) / (stop - 6 / 60), rel=0.05)


@pytest.mark.parametrize("speed", [1, 20])
@pytest.mark.parametrize("order", [1, -1])
def test_rolling_is_one_steady_sound_that_is_deeper_and_softer_than_a_skid(speed, order):
    rolling = heard(0.5, *[FLOOR, ball(0, velocity=[speed, 0, 0], angular_velocity=[0, 0, -4 * speed])][::order])
    skid = heard(0.05, FLOOR, ball(0, velocity=[speed, 0, 0], friction=0))[1]
    assert len(rolling) == approx(30, abs=1) and rolling[-1].energy == approx(rolling[2].energy, rel=0.1)
    rumble, hiss = (mean_pitch(sound.samples(np.random.default_rng(0))) for sound in (rolling[2], skid))
    assert rumble < 0.75 * hiss and rolling[2].energy < skid.energy / 5


def lufs(samples):
    """The integrated loudness of ITU-R BS.1770, at 48 kHz."""
    shelf = [1.53512486, -2.69169619, 1.19839281, 1, -1.69065929, 0.73248077]
    weighted = signal.sosfilt([shelf, [1, -2, 1, 1, -1.99004745, 0.99007225]], samples)
    powers = sliding_window_view((weighted**2).sum(axis=0), round(0.4 * RATE))[:: RATE // 10].mean(axis=1)
    powers = powers[powers > 10 ** (-6.93)]
    return 10 * np.log10(powers[powers > powers.mean() / 10].mean()) - 0.691


@pytest.mark.parametrize(("name", "radius"), [("a.mp4", 0.02), ("a.webm", 1)])
def test_a_marble_and_a_boulder_both_come_out_at_the_loudness_of_video_sites(tmp_path, name, radius):
    bodies = [FLOOR, ball(0.3, radius, velocity=[2, 0, 0], restitution=0.6, material="steel")]
    record(scenes.from_dict({"camera": CAMERA, "bodies": bodies}), tmp_path / name, 3, (64, 36), 2, Style(sound=True))
    _, samples = decoded(tmp_path / name)
    assert lufs(samples) == approx(-14, abs=1)
    assert abs(signal.resample_poly(samples, 4, 1, axis=1)).max() < 10 ** (-1 / 20)
    with av.open(str(tmp_path / name)) as container:
        assert [frame.time for frame in container.decode(video=0)] == approx(np.arange(6) / 2, abs=0.01)


def test_a_knock_in_slow_motion_comes_with_its_picture(tmp_path):
    keys = {"camera": CAMERA, "bodies": [FLOOR, ball(2)], "slow_motion": [{"from": 0.5, "to": 1}]}
    record(scenes.from_dict(keys), tmp_path / "a.mp4", 2, (64, 36), 2, Style(sound=True))
    times, (left, _) = decoded(tmp_path / "a.mp4")
    assert times[(abs(left) > 0.1).argmax()] == approx(0.5 + 4 * (math.sqrt(4 / G) - 0.5), abs=0.01)


def test_a_splash_comes_as_the_body_meets_the_water():
    (sound,) = heard(1, {"type": "water"}, ball(2, density=2000))
    assert sound.time == approx(math.sqrt(4 / G), abs=0.02)
    assert lasting(sound.samples(np.random.default_rng(0))) > 2 * lasting(first_knock())
    assert not heard(1, {"type": "water"}, ball(-1, velocity=[3, 0, 0], density=1000))


def test_breaks_of_bodies_and_joints_are_heard():
    vase = {"type": "fracture", "name": "vase", "material": "glass", "gravity_scale": 0, "position": [9, 0, 0]}
    rod = {"type": "distance", "a": "ball", "anchor_b": [0, 3, 0], "break_force": 1000}
    events = [
        {"time": 0.5, "fracture": "vase", "at": [9, 0, 0], "normal": [1, 0, 0]},
        {"time": 0.8, "set": "ball.mass", "to": 500},
    ]
    sounds = heard(1, vase, ball(), joints=[rod], events=events)
    assert [sound.time for sound in sounds] == approx([0.5, 0.8], abs=0.03)
    assert mean_pitch(sounds[0].samples(np.random.default_rng(0))) > 1000


def test_a_din_never_clips_and_an_hour_takes_no_more_memory():
    track, rng, loudest = Soundtrack(), np.random.default_rng(1), 0
    tracemalloc.start()
    for second in range(3600):
        for _ in range(30 * (second % 600 == 0)):
            track.add(second + 0.1, rng.uniform(-1, 1, 9000).astype("f4"), 1e6, 1, 0)
        loudest = max(loudest, abs(track.take_until(second + 1)).max())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0.7 < loudest < 0.9 and peak < 5e6
