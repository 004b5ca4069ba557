"""The sound of liquid that pours."""

import numpy as np
import pytest
from pytest import approx

import scenes
from app.video.audio import RATE, Soundtrack, gurgle
from app.video.format import Style
from app.video.playback import Playback, Run
from physics.simulation import Simulation

G = 9.81
FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
POOL = {"type": "water", "name": "pool", "size": [2, 1, 2]}
TAP = {"type": "tap", "name": "tap", "liquid": "liquid", "position": [0.3, 0.5, 0], "radius": 0.02, "speed": 1}
PLATES = [{"type": "box", "size": [0.14, 0.02, 0.14], "position": [0, -0.01, 0]}] + [
    {"type": "box", "size": [0.02, 0.3, 0.14], "position": [0.06 * x, 0.15, 0.06 * z], "rotation": [0, 90 * z, 0]}
    for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1))
]


def liquid(size=None, **keys):
    return {"type": "liquid", "name": "liquid", "size": size, "spacing": 0.01, **keys}


def heard(seconds, *bodies, **keys):
    playback = Playback(Run(Simulation(scenes.from_dict({"bodies": bodies, **keys}))), Style(sound=True))
    playback.seek(seconds)
    return list(playback.take_sounds())


@pytest.mark.parametrize("below", [FLOOR, POOL], ids=["floor", "pool"])
def test_a_stream_is_heard_where_and_while_it_lands(below):
    sounds = heard(0.6, below, liquid(), fields=[TAP])
    loud = [sound for sound in sounds if sound.energy > 0.05 * max(sound.energy for sound in sounds)]
    landing = np.sqrt(1 + 2 * G * 0.5)
    assert loud[0].time == approx((landing - 1) / G, abs=0.03) and len(loud) >= (0.6 - loud[0].time) * 60 - 2
    assert np.mean([sound.place for sound in loud], axis=0) == approx((0.3, 0, 0), abs=0.05)
    power = 1000 * np.pi * 0.02**2 * landing**2 / 2
    assert 0.3 < np.mean([sound.energy for sound in loud]) * 60 / power < 2


@pytest.mark.parametrize("velocity", [(0, 0, 0), (0.3, 0.1, 0)])
def test_liquid_that_rests_in_a_cup_or_is_carried_steadily_is_silent(velocity):
    cup = {"type": "dummy", "name": "cup", "shapes": PLATES, "velocity": velocity}
    sounds = heard(1, cup, liquid((0.1, 0.06, 0.1), position=(0, 0.03, 0), velocity=velocity))
    assert sum(sound.energy for sound in sounds) < 1e-5 and not [sound for sound in sounds if sound.time > 0.3]


def test_liquid_that_falls_freely_is_silent():
    assert not heard(0.5, liquid((0.1, 0.1, 0.1), velocity=(2, 1, 0)))


def test_a_cup_that_is_stopped_sloshes_and_then_dies_down():
    cup = {"type": "dummy", "name": "cup", "shapes": PLATES, "velocity": (0.5, 0, 0)}
    stop = {"time": 0.5, "set": "cup.velocity", "to": (0, 0, 0)}
    sounds = heard(3, cup, liquid((0.1, 0.06, 0.1), position=(0, 0.03, 0), velocity=(0.5, 0, 0)), events=[stop])
    after, late = (sum(sound.energy for sound in sounds if start < sound.time < start + 0.5) for start in (0.55, 2.5))
    assert after > 1e-4 and late < after / 20


def mixed(seconds, speed, viscosity):
    track, rng = Soundtrack(), np.random.default_rng(0)
    for time in np.arange(0, 3, seconds):
        track.add(time, gurgle(seconds, speed, 0.01, viscosity, rng), 0.01, 1, 0)
    return track.take_until(3)[0, RATE:]


def test_a_hard_pour_is_brighter_than_a_slosh_or_than_honey():
    powers = [abs(np.fft.rfft(mixed(1 / 60, *own))) ** 2 for own in ((2, 0.001), (0.1, 0.001), (2, 10))]
    pour, slosh, honey = (power[2 * 1500 :].sum() for power in powers)
    assert pour > 3 * slosh and pour > 20 * honey


@pytest.mark.parametrize("seconds", [1 / 240, 1 / 60, 1 / 6])
def test_it_has_no_gaps_and_one_loudness_at_any_timestep_and_in_slow_motion(seconds):
    levels = mixed(seconds, 2, 0.001).reshape(-1, RATE // 50).std(axis=1)
    assert levels.min() > 0.3 * np.median(levels)
    assert np.median(levels) == approx(
        np.median(mixed(1 / 120, 2, 0.001).reshape(-1, RATE // 50).std(axis=1)), rel=0.35
    )
