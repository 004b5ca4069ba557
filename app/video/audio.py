"""Synthesises the sounds of knocks, rolling, sliding, liquid and breaks, and mixes them into a stereo soundtrack.

A struck body rings as a few damped sines, whose decay its material sets and whose pitch falls with its size: modal
synthesis (van den Doel, Kry and Pai, 2001). Water is a hiss, and bubbles that ring at Minnaert's pitch and rise in it
(van den Doel, 2005).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from physics.model.bodies import Material

Samples = NDArray[np.float32]

RATE: Final = 48_000
PITCHES: Final = (55.0, 7000.0)  # Of the lowest partial, Hz.
HIGHEST: Final = 16_000.0
# In truth pitch goes with 1/size, which would put dice and boulders out of hearing.
SIZE_POWER: Final = -0.75
LONGEST_DECAY: Final = 0.45  # s, to 1/e.
DECAYS_KEPT: Final = 7.0  # To −60 dB.
MINNAERT: Final = 3.26  # A bubble's pitch times its radius, Hz·m.
GRAIN: Final = 0.07  # s, the least length of a piece of the sound of running liquid.
BUBBLE_RATE: Final = 260.0  # In a second, where water is stirred hard.
# Pressure goes with √energy / distance. Its root is used, so that dice and boulders both fit the range of a video.
LEVEL: Final = 0.35
LOUDEST: Final = 0.75
# With room for what a codec adds.
CEILING: Final = 0.85
WIDTH: Final = 0.7  # How far to one side the edge of the picture sounds.


@dataclass(frozen=True)
class Timbre:
    """The modes in which a material rings, and how hard and loud it is."""

    pitch: float  # Of a body of 1 m³, Hz.
    loss: float  # A partial of pitch f decays in 1/(π·f·loss).
    hardness: float  # The highest pitch that a blow on it excites, Hz.
    loudness: float
    partials: tuple[float, ...]


_BLOCK: Final = (1.0, 1.58, 2.31, 3.12, 4.27)
_SHELL: Final = (1.0, 1.51, 2.32, 2.76, 4.25, 5.40, 6.63)
TIMBRES: Final[dict[Material, Timbre]] = {
    "wood": Timbre(240, 0.035, 3500, 1.0, _BLOCK),
    "steel": Timbre(520, 0.0025, 9000, 0.8, _SHELL),
    "glass": Timbre(900, 0.004, 12_000, 0.7, _SHELL),
    "ice": Timbre(560, 0.018, 8000, 0.8, _BLOCK),
    "concrete": Timbre(150, 0.11, 5000, 1.0, _BLOCK),
    "rubber": Timbre(70, 0.13, 350, 0.8, _BLOCK),
    "foam": Timbre(110, 0.3, 600, 0.35, _BLOCK),
}


@dataclass(frozen=True)
class Resonator:
    """A body as a source of sound: its material and its size."""

    material: Material
    size: float  # The cube root of its volume, m.
    gain: float = 1.0

    @property
    def pitch(self) -> float:
        """The frequency of its lowest partial, in Hz."""
        return float(np.clip(TIMBRES[self.material].pitch * max(self.size, 1e-6) ** SIZE_POWER, *PITCHES))


def knock(resonators: Sequence[Resonator], speed: float, rng: Generator) -> Samples:
    """Synthesise a blow between bodies. The softer dulls both, and a quicker blow is brighter, by Hertz's law."""
    timbres = [TIMBRES[resonator.material] for resonator in resonators]
    cutoff = min(timbre.hardness for timbre in timbres) * (speed / 3) ** 0.2
    click = 0.35 * _noise(cutoff / 12, cutoff, 0.0002, 0.004 + 4 / cutoff, rng)
    rings = [resonator.gain * _ring(resonator, cutoff, rng) for resonator in resonators]
    return _peaking_at(min(timbre.loudness for timbre in timbres), _mixed([(0.0, part) for part in (click, *rings)]))


def splash(size: float, speed: float, viscosity: float, rng: Generator) -> Samples:
    """Synthesise a slap, a hiss of spray and bubbles. A thick liquid only slaps."""
    size, thin = min(max(size, 0.01), 5.0), 1 / (1 + viscosity)
    middle, lasting = 900 * size**-0.35, 0.05 + 0.16 * math.sqrt(size)
    parts = [
        (0.0, _noise(middle / 12, middle / 2, 0.002, lasting / 4, rng)),
        (0.0, 0.6 * thin * min(speed / 4, 1.0) * _noise(middle, 5 * middle, 0.012, lasting, rng)),
        (lasting / 2, 0.5 * thin * _bubble(0.025 * size**0.6)),
    ]
    for _ in range(round(thin * min(6 + 5 * speed, 50))):
        delay = 0.02 + lasting * min(rng.exponential(1.5), 5.0)
        radius = 0.0012 * (1 + 8 * math.sqrt(size)) ** rng.random()
        parts.append((delay, rng.uniform(0.05, 0.25) * math.exp(-delay / (4 * lasting)) * _bubble(radius)))
    return _peaking_at(0.9, _mixed(parts))


def gurgle(seconds: float, speed: float, size: float, viscosity: float, rng: Generator) -> Samples:
    """Synthesise so many seconds of stirred liquid, as a grain that overlaps the next.

    Stirred slowly it is a low wash, and quickly a hiss with many small bubbles. `size` is that of its eddies, in m.
    """
    thin, rough = 1 / (1 + 5 * viscosity), speed / (speed + 0.6)
    lasting = max(3 * seconds, GRAIN)
    middle = min(max(260 * size**-0.25, 250), 1200) * (0.4 + 1.6 * rough * thin)
    wash = _band(middle / 2, 2.5 * middle, round(lasting * RATE), rng)
    wash *= np.sin(np.linspace(0, math.pi, len(wash))) * (
        (0.08 + 0.25 * rough) * math.sqrt(seconds / lasting) / wash.std()
    )
    parts = [(0.0, (0.25 + 0.75 * thin) * wash)]
    largest = min(max(1.5 * size, 0.005), 0.015)
    for _ in range(rng.poisson(thin * BUBBLE_RATE * rough * min(seconds, 0.1))):
        radius = largest * (0.0009 / largest) ** (rng.random() ** (1.5 - rough))
        parts.append((seconds * rng.random(), (0.15 + 1.1 * rng.random() ** 3) * _bubble(radius)))
    return _mixed(parts)


def rubbing(resonators: Sequence[Resonator], seconds: float, speed: float, rolls: bool, rng: Generator) -> Samples:
    """Synthesise so many seconds of rolling or sliding, as a grain that overlaps the next.

    The surfaces' roughness is noise, which rises in pitch with the speed and sets the bodies' modes ringing.
    """
    lasting, hardness = max(3 * seconds, GRAIN), min(TIMBRES[each.material].hardness for each in resonators)
    count = round(lasting * RATE)
    length = 1 << (count - 1).bit_length()
    pitches = np.fft.rfftfreq(length, 1 / RATE)
    middle = min((260 if rolls else 1300) * math.sqrt(min(max(speed, 0.2), 12)), hardness)
    low = (pitches / max(middle / 4, PITCHES[0])) ** 2
    modes = np.ones(len(pitches))
    for resonator in resonators:
        timbre = TIMBRES[resonator.material]
        for pitch in resonator.pitch * np.array(timbre.partials):
            modes += 3 * resonator.gain / (1 + ((pitches / pitch - 1) / max(timbre.loss, 0.03)) ** 2)
    spectrum = np.fft.rfft(rng.standard_normal(length)) * modes * low / (1 + low) / (1 + (pitches / middle) ** 2)
    noise = np.fft.irfft(spectrum)[:count]
    level = (0.3 if rolls else 0.2) * math.sqrt(seconds / lasting) * rng.uniform(0.75, 1.25)
    return np.asarray(noise * np.sin(np.linspace(0, math.pi, count)) * (level / noise.std()), "f4")


def shattering(whole: Resonator, count: int, rng: Generator) -> Samples:
    """Synthesise a crack, and then the pieces' own notes, ever fewer. With one piece it is a snap."""
    cutoff = max(TIMBRES[whole.material].hardness, 2500)
    parts = [(0.0, _noise(cutoff / 8, cutoff, 0.0002, 0.012, rng)), (0.0, 0.5 * _ring(whole, cutoff, rng))]
    for _ in range(min(count - 1, 24)):
        delay, piece = min(rng.exponential(0.05), 0.3), whole.size * count ** (-1 / 3) * rng.uniform(0.3, 1.2)
        gain = rng.uniform(0.1, 0.35) * math.exp(-delay / 0.15)
        parts.append((delay, gain * _ring(Resonator(whole.material, piece), cutoff, rng)))
        parts.append((delay, gain * _noise(cutoff / 6, cutoff, 0.0002, 0.005, rng)))
    return _peaking_at(1.0, _mixed(parts))


def _ring(resonator: Resonator, cutoff: float, rng: Generator) -> Samples:
    """Sum a body's damped partials. Each blow lands somewhere else, and so weighs them differently."""
    timbre, parts = TIMBRES[resonator.material], []
    for ratio in timbre.partials:
        if (pitch := resonator.pitch * ratio) < HIGHEST:
            decay = min(max(1 / (math.pi * pitch * timbre.loss), 0.003), LONGEST_DECAY)
            gain = (1.0 if ratio == 1 else rng.uniform(0.3, 0.9) / math.sqrt(ratio)) / math.hypot(1, pitch / cutoff)
            times = _times(decay)
            parts.append((0.0, 0.5 * gain * np.exp(-times / decay) * np.sin(math.tau * pitch * times)))
    return _mixed(parts)


def _bubble(radius: float) -> Samples:
    pitch = MINNAERT / radius
    decay = 1 / (0.043 * pitch + 0.0014 * pitch**1.5)
    times = _times(decay)
    return np.asarray(np.exp(-times / decay) * np.sin(math.tau * pitch * times * (1 + 0.05 * times / decay)))


def _noise(low: float, high: float, attack: float, decay: float, rng: Generator) -> Samples:
    """Return a burst of noise between two pitches, with a peak of 1."""
    times = _times(decay)
    noise = _band(low, high, len(times), rng)
    return _peaking_at(1.0, (noise * -np.expm1(-times / attack) * np.exp(-times / decay)).astype("f4"))


def _band(low: float, high: float, count: int, rng: Generator) -> Samples:
    """Return so many samples of steady noise between two pitches."""
    length = 1 << (count - 1).bit_length()
    pitches = np.fft.rfftfreq(length, 1 / RATE)
    band = (pitches / low) ** 2 / (1 + (pitches / low) ** 2) / (1 + (pitches / high) ** 2)
    return np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * band)[:count].astype("f4")


def _times(decay: float) -> Samples:
    return (np.arange(math.ceil(DECAYS_KEPT * decay * RATE)) / RATE).astype(np.float32)


def _mixed(parts: Sequence[tuple[float, Samples]]) -> Samples:
    """Sum some sounds, each after its delay in seconds."""
    starts = [round(delay * RATE) for delay, _ in parts]
    total = np.zeros(max(start + len(part) for start, (_, part) in zip(starts, parts, strict=True)), "f4")
    for start, (_, part) in zip(starts, parts, strict=True):
        total[start : start + len(part)] += part
    return total


def _peaking_at(peak: float, samples: Samples) -> Samples:
    return samples * (peak / float(abs(samples).max()))


class Soundtrack:
    """Mixes sounds into two channels, and keeps only what has yet to be written."""

    def __init__(self) -> None:
        self._ahead: Samples = np.zeros((2, 0), "f4")
        self._taken = 0

    def add(self, time: float, samples: Samples, energy: float, distance: float, side: float) -> None:
        """Mix in a sound at a time of the video. `side` runs from −1 at the picture's left to 1 at its right."""
        level = LOUDEST * math.tanh(LEVEL / LOUDEST * math.sqrt(math.sqrt(energy) / max(distance, 1e-3)))
        angle = math.pi / 4 * (1 + WIDTH * min(max(side, -1), 1))
        voice = np.outer(np.array([math.cos(angle), math.sin(angle)], "f4") * level, samples)
        start = max(round(time * RATE) - self._taken, 0)
        self._reach(start + len(samples))
        mix = self._ahead[:, start : start + len(samples)]
        # It is made just quiet enough to fit, which does not distort as clipping would.
        room = (CEILING - np.sign(voice) * mix) / np.maximum(abs(voice), 1e-9)
        mix += min(max(float(room.min()), 0.0), 1.0) * voice

    def take_until(self, time: float) -> Samples:
        """Return the samples from where the last call stopped to a time, and forget them."""
        count = max(round(time * RATE) - self._taken, 0)
        self._reach(count)
        samples, self._ahead = self._ahead[:, :count], self._ahead[:, count:]
        self._taken += count
        return samples

    def _reach(self, count: int) -> None:
        if (missing := count - self._ahead.shape[1]) > 0:
            self._ahead = np.pad(self._ahead, ((0, 0), (0, missing)))
