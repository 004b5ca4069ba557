"""Fits the polynomials with which `walled_ripples` gives each mode its true frequency and its viscous decay."""

import functools
import math
from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebval, chebvander

from physics.geometry.arrays import Floats
from physics.water.ripples import QUICKEST

# A series takes this many terms, times the grid's greatest wavenumber over the least at which its factor bends.
# Frequencies are then within 0.3%.
TERMS: Final = 3.0
FEWEST_TERMS: Final = 16
MOST_TERMS: Final = 256  # Each is a pass over the grid.


class Medium(NamedTuple):
    """All that the factors depend on."""

    cell_x: float
    cell_z: float
    longest: float  # Of the liquid's sides.
    depth: float
    gravity: float
    timestep: float


@functools.lru_cache(16)
def rise_series(medium: Medium) -> Floats:
    """Return the series of the rise that a potential causes in a step."""

    def rise(k: Floats) -> Floats:
        lift = k * np.tanh(k * medium.depth)
        half = np.sqrt(lift * medium.gravity) * medium.timestep / 2
        capped = np.minimum(half, math.sqrt(QUICKEST))
        return np.asarray(
            lift * medium.timestep * np.where(half > 1e-9, np.sin(capped) / np.maximum(half, 1e-9), 1) ** 2
        )

    # A leapfrog is stable while gravity × timestep × rise is under 4.
    return _fit(medium, rise, 3 / max(medium.gravity * medium.timestep, 1e-30))


@functools.lru_cache(16)
def viscous_series(medium: Medium, viscosity: float) -> Floats:
    """Return the series of the share of its potential that a kinematic viscosity takes from a mode in a step."""

    def share(k: Floats) -> Floats:
        deepness = np.tanh(k * medium.depth)
        bed = k * np.sqrt(np.sqrt(medium.gravity * k * deepness) * viscosity / 2) * (1 - deepness**2) / deepness
        loss = (4 * viscosity * k * k + bed) * medium.timestep
        return np.asarray(loss / (1 + loss))

    return _fit(medium, share, 1.0)


def _fit(medium: Medium, factor: Callable[[Floats], Floats], most: float) -> Floats:
    """Return a series in L that, times L, is near a factor of the wavenumber, and always between 0 and `most`."""
    per_area = medium.cell_x**-2 + medium.cell_z**-2
    least = math.hypot(math.pi / medium.longest, math.pi / 2 / medium.depth)
    terms = min(max(math.ceil(TERMS * 2 * math.sqrt(per_area) / least), FEWEST_TERMS), MOST_TERMS)
    nodes, checked = (np.cos((np.arange(count) + 0.5) * math.pi / count) for count in (2 * terms, 32 * terms))
    # Differences between cells see a ripple as longer than it is. This is the mean of that over all headings.
    squares = 2 * (1 - nodes) * per_area
    k = np.sqrt(squares * (1 + squares * (medium.cell_x**2 + medium.cell_z**2) / 32))
    # No mode is much longer than the liquid, so the fit may be loose there.
    weights = np.minimum(k * medium.longest / math.pi, 1)
    basis = chebvander(nodes, terms - 1) * (weights * 2 * (1 - nodes) / factor(k))[:, None]
    series = np.linalg.solve(basis.T @ basis, basis.T @ weights)
    series[0] -= min(chebval(np.append(checked, (1, -1)), series).min(), 0) * 1.01
    series *= min(most / (chebval(checked, series) * 2 * (1 - checked)).max(), 1)
    return np.asarray(series, "f4").astype(float)
