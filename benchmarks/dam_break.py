"""Martin and Moyce's dam break, as any solver of liquids is given it, timed and scored."""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Final

import numpy as np

from benchmarks.setups import Floats
from scenes.gallery.pouring import MARTIN_MOYCE

GRAVITY: Final = 9.81
WIDTH: Final = 0.4  # Of the column, which is twice as high, and stands at one end of a closed tank.
COLUMN: Final = WIDTH * np.array([1, 2, 1.25])
TANK: Final = WIDTH * np.array([6, 4, 1.25])
_TIMES, _FRONTS = (np.array(MARTIN_MOYCE) * (math.sqrt(WIDTH / (2 * GRAVITY)), WIDTH)).T


class LiquidSolver(ABC):
    """The column in its tank, whose lowest corner is the origin. A subclass imports its library when it is built."""

    title: ClassVar[str]
    module: ClassVar[str]
    distribution: ClassVar[str]

    @abstractmethod
    def __init__(self, spacing: float) -> None: ...

    @abstractmethod
    def step(self) -> float:
        """Take one step, and return the time at its end."""

    @abstractmethod
    def positions(self) -> Floats:
        """Return where the particles are."""


@dataclass(frozen=True)
class Run:
    """What one run of the dam break cost, and how well it did."""

    particles: int
    steps: int
    cost: float  # Seconds of the clock for each simulated second.
    front_errors: list[float]  # At each measured time that the run reached, as a share of the measured front.
    escaped: int


def run(solver: type[LiquidSolver], across: int, seconds: float, clock: str) -> Run:
    """Break the dam with so many particles `across` the column. `clock` names a function of `time`."""
    spacing, read_clock = WIDTH / across, getattr(time, clock)
    liquid = solver(spacing)
    start = now = liquid.step()  # Loads code.
    spent, steps, times, fronts = 0.0, 0, [0.0], [WIDTH]
    while now < seconds - 1e-9 or not steps:
        began = read_clock()
        now = liquid.step()
        spent, steps = spent + read_clock() - began, steps + 1
        if times[-1] < _TIMES[-1]:
            times.append(now)
            # The first 0.1% of the particles may be spray.
            fronts.append(float(np.quantile(liquid.positions()[:, 0], 0.999)) + spacing / 2)
    errors, end = (np.interp(_TIMES, times, fronts) / _FRONTS - 1)[now >= _TIMES], liquid.positions()
    escaped = ((end < -spacing) | (end > TANK + spacing)).any(axis=1)
    return Run(len(end), steps, spent / (now - start), errors.tolist(), int(escaped.sum()))
