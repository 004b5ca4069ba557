"""The sound of a blast: a crack, a thump that falls in pitch, and a rumble."""

import math
from typing import Final

import numpy as np
from numpy.random import Generator

from app.video.audio import RATE, Samples

# A blast is as loud as a blow that passes its impulse at this speed (m/s).
BLAST_SPEED: Final = 60.0


def boom(radius: float, rng: Generator) -> Samples:
    """Synthesise a blast. A wider one is deeper, and lasts longer."""
    from scipy import signal  # Here, as it would hold up the window's start.

    size = math.sqrt(min(max(radius, 0.05), 30.0))
    times = np.arange(round((0.4 + 0.8 * size) * RATE)) / RATE
    pitches = (45 + 30 / size) * (1 + 1.5 * np.exp(-times / 0.03))
    sound = 1.2 * np.sin(2 * math.pi * np.cumsum(pitches) / RATE) * np.exp(-times / (0.09 * size))
    for cutoff, decay, gain in ((7000, 0.012, 0.8), (1500 / size, 0.06 * size, 0.7), (300 / size, 0.2 * size, 0.45)):
        noise = signal.sosfilt(signal.butter(2, cutoff, fs=RATE, output="sos"), rng.standard_normal(len(times)))
        sound += gain * noise / noise.std() * np.exp(-times / decay)
    # Overdriven, as any microphone near one is.
    sound = np.tanh(sound) * np.minimum(times / 0.0005, 1) * np.minimum(4 * (1 - times / times[-1]), 1)
    return np.asarray(sound, np.float32)
