"""Converts between a video's time and its scene's, through the stretches of slow motion."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from physics.model.cuts import SlowMotion
from physics.model.scene import Scene

EASE_PIECES: Final = 256  # An ease is played as so many pieces, each at one speed.


def in_point(scene: Scene) -> float:
    """Return the scene's time at which its video begins."""
    if scene.clip.start is not None:
        return scene.clip.start
    return scene.camera.start if scene.camera else 0.0


def out_point(scene: Scene) -> float | None:
    """Return the scene's time at which its video ends, if it says."""
    return scene.duration if scene.clip.end is None else scene.clip.end


class Pace:
    """The clock of a video that begins at `start` in the scene. Each stretch's speed multiplies `speed`."""

    def __init__(self, stretches: Sequence[SlowMotion] = (), start: float = 0.0, speed: float = 1.0) -> None:
        self._start, self._speed = start, speed
        times, speeds = [np.zeros(1)], [np.empty(0)]
        shares = np.linspace(0, 1, EASE_PIECES + 1)
        middles = (shares[:-1] + shares[1:]) / 2
        for stretch in sorted(stretches, key=lambda stretch: stretch.start):
            ease = min(stretch.ease, (stretch.end - stretch.start) / 2)
            # The eye judges speed by ratios, so it is the logarithm that eases.
            ramp = stretch.speed ** (middles**2 * (3 - 2 * middles))
            times += [stretch.start + ease * shares, stretch.end - ease * shares[::-1]]
            speeds += [np.ones(1), ramp, np.array([stretch.speed]), ramp[::-1]]
        self._times = np.maximum.accumulate(np.concatenate(times))
        self._speeds = np.concatenate([*speeds, np.ones(1)])  # From each of those times on.
        # The same moments in a video of the whole scene at a `speed` of 1.
        self._played = np.concatenate([[0.0], np.cumsum(np.diff(self._times) / self._speeds[:-1])])
        self._origin = self._played_by(start)

    def _played_by(self, time: float) -> float:
        index = max(int(np.searchsorted(self._times, time, "right")) - 1, 0)
        return float(self._played[index] + (time - self._times[index]) / self._speeds[index])

    def video_time(self, scene_time: float) -> float:
        return (self._played_by(scene_time) - self._origin) / self._speed

    def scene_time(self, video_time: float) -> float:
        if video_time == 0:
            return self._start
        played = self._origin + video_time * self._speed
        index = max(int(np.searchsorted(self._played, played, "right")) - 1, 0)
        return float(self._times[index] + (played - self._played[index]) * self._speeds[index])

    def speed_at(self, scene_time: float) -> float:
        """Return the scene's seconds in one of the video's, at a moment."""
        return self._speed * float(self._speeds[max(int(np.searchsorted(self._times, scene_time, "right")) - 1, 0)])

    def shutter(self, video_time: float, seconds: float) -> float:
        """Return the scene's seconds in an exposure. Where the speed jumps, the slower side counts."""
        before, now, after = (self.scene_time(video_time + side * seconds / 2) for side in (-1, 0, 1))
        return 2 * min(now - before, after - now)
