"""What an experiment is, and the measures that several of them use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.engines.base import Engine
from benchmarks.setups import TIMESTEP, Floats

AIR: Final = 1.2  # kg/m³


@dataclass(frozen=True)
class Unit:
    suffix: str
    resolution: float  # Smaller errors are not told apart.
    large: float  # An error of this size is listed as a shortfall even if no peer does better.


PERCENT: Final = Unit("%", 0.01, 2)
MILLIMETRES: Final = Unit(" mm", 0.01, 10)
DEGREES: Final = Unit("°", 0.01, 1)
SPEED: Final = Unit(" m/s", 0.001, 0.1)
SHOTS: Final = Unit(" through", 1, 1)


@dataclass(frozen=True)
class Experiment:
    title: str
    closed_form: str
    unit: Unit
    error: Callable[[type[Engine]], float]


def percent(measured: float, exact: float) -> float:
    """Positive where the measure is too large."""
    return 100 * (measured / exact - 1)


def millimetres(measured: ArrayLike, exact: ArrayLike) -> float:
    """The greatest distance between points and where they belong."""
    return 1000 * float(np.linalg.norm(np.atleast_1d(np.subtract(measured, exact)), axis=-1).max())


def worst(errors: Iterable[float] | Floats) -> float:
    """The error of greatest size, with its sign. NaN outranks every number."""
    values = np.fromiter(errors, float)
    return float(values[np.argmax(np.abs(values))])


def period(signal: Floats) -> float:
    """The mean time between its rises through 0, from a value at each step; infinite if there are not two."""
    rises = np.flatnonzero((signal[:-1] < 0) & (signal[1:] >= 0))
    if len(rises) < 2:
        return np.inf
    return float(TIMESTEP * np.diff(rises + signal[rises] / (signal[rises] - signal[rises + 1])).mean())


def norm(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1))
