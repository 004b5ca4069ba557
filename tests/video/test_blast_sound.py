"""The sound of a blast."""

import numpy as np
from pytest import approx

import scenes
from app.video.audio import RATE
from app.video.blast_sound import boom
from app.video.format import Style
from app.video.playback import Playback, Run
from physics.simulation import Simulation


def test_each_blast_is_heard_once_when_and_where_it_happens():
    events = [{"time": time, "explode": [time, 0, 0], "radius": 2, "strength": 100} for time in (0, 0.5)]
    playback = Playback(Run(Simulation(scenes.from_dict({"events": events}))), Style(sound=True))
    playback.seek(1)
    heard = np.array([(sound.time, sound.place[0]) for sound in playback.take_sounds()])
    assert heard == approx(np.array([(0, 0), (0.5, 0.5)]), abs=0.02)


def test_a_wider_blast_is_deeper_and_longer():
    small, large = (boom(radius, np.random.default_rng(0)) for radius in (0.3, 10))
    powers = [abs(np.fft.rfft(sound, 4 * RATE)) ** 2 for sound in (small, large)]
    pitches = [power @ np.arange(len(power)) / power.sum() for power in powers]
    assert len(large) > 2 * len(small) and pitches[1] < pitches[0] / 2 and 0.8 < abs(large).max() <= 1
