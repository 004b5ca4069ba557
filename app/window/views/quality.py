"""Chooses how well to draw a moving scene, from the time that its frames take. No OpenGL, and no clock of its own."""

import math
import statistics
from dataclasses import dataclass
from typing import Final

from render.options import Quality

# A frame may take this long besides stepping (s). It lies between one and two refreshes at 60 Hz, so that waiting for
# the monitor does not count as slow.
BUDGET: Final = 1 / 40
# A level is judged by the median of at least this many frames and seconds, so that a stall changes nothing.
LEAST_FRAMES: Final = 5
LEAST_SECONDS: Final = 0.5
# The lowest level is kept only if it is this many times as fast as the best.
LEAST_GAIN: Final = 1.2
# A better level is tried again once the scene has moved for this long (s), but only after a rest.
RETRY_SECONDS: Final = 20.0

Size = tuple[int, int]


@dataclass(frozen=True)
class Level:
    """A quality of rendering, and a limit on the picture's size."""

    quality: Quality
    most_pixels: float  # A larger picture is drawn smaller, and stretched to fit.

    def size_for(self, size: Size) -> Size:
        """Return the size to draw at, for a viewport of some size."""
        shrink = min(math.sqrt(self.most_pixels / max(size[0] * size[1], 1)), 1.0)
        return max(round(size[0] * shrink), 1), max(round(size[1] * shrink), 1)


BEST: Final = Level("high", math.inf)
REDUCED: Final = Level("high", 1_500_000)
LOWEST: Final = Level("low", 1_000_000)


class QualityGovernor:
    """Steps down through the levels while frames are slow, for one scene at one size.

    Under vsync a fast frame does not show its headroom, so a better level can only be tried. That waits for a rest,
    when the best picture is on the screen anyway, so that levels do not alternate while things move.
    """

    def __init__(self, size: Size) -> None:
        self._levels = [BEST, LOWEST] if REDUCED.size_for(size) == size else [BEST, REDUCED, LOWEST]
        self._index = 0
        self._budget = BUDGET
        self._times: list[float] = []
        self._time_at_best = math.inf
        self._seconds_at_level = 0.0

    @property
    def level(self) -> Level:
        return self._levels[self._index]

    def note_frame(self, seconds: float) -> None:
        """Take the time of a frame that was drawn at `level`, less its stepping."""
        self._times.append(seconds)
        self._seconds_at_level += seconds
        if len(self._times) < LEAST_FRAMES or sum(self._times) < LEAST_SECONDS:
            return
        typical, self._times = statistics.median(self._times), []
        if typical <= self._budget:
            if self.level is not BEST:
                self._time_at_best = math.inf  # It has helped, so later slowness is not weighed against that time.
        elif self.level is not LOWEST:
            if self.level is BEST:
                self._time_at_best = typical
            self._move_to(self._index + 1)
        elif typical * LEAST_GAIN > self._time_at_best:
            # Something else sets the pace, such as a 30 Hz monitor, so the better picture is free.
            self._budget = typical * LEAST_GAIN
            self._move_to(0)
        else:
            self._time_at_best = math.inf

    def note_rest(self) -> None:
        """Take note that the scene has come to rest, and is shown at its best."""
        if self._index and self._seconds_at_level >= RETRY_SECONDS:
            self._move_to(self._index - 1)

    def _move_to(self, index: int) -> None:
        self._index, self._times, self._seconds_at_level = index, [], 0.0
