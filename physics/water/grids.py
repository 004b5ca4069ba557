"""The grid that a liquid's ripples lie on, and the steps of the cosine transform along one of its axes."""

import functools
import math
from typing import Final, NamedTuple

import numpy as np

from physics.geometry.arrays import Floats
from physics.jit.values import WIDTH
from physics.water.layout import MOST_ALONG, MOST_CELLS

SMALLEST_CELL: Final = 0.008  # Metres. Finer ripples would be a matter of surface tension.


class CosineTransform(NamedTuple):
    """The steps of a cosine transform of one length."""

    butterflies: tuple[tuple[int, int, float], ...]
    modes: Floats  # The number of the mode that they leave in each place.


def grid_of(width: float, length: float) -> tuple[int, int]:
    """Return the cells along X and along Z: powers of two, which make them as small and as square as they can be."""
    counts, sizes = [WIDTH, WIDTH], (width, length)
    while counts[0] * counts[1] < MOST_CELLS:
        axis = int(length / counts[1] > width / counts[0])
        if counts[axis] == MOST_ALONG or sizes[axis] / counts[axis] < 2 * SMALLEST_CELL:
            break
        counts[axis] *= 2
    return counts[0], counts[1]


@functools.cache
def transform_of(count: int) -> CosineTransform:
    """Return the cosine transform for `count` cells, a power of two."""
    steps: list[tuple[int, int, float]] = []

    def split(places: list[int]) -> list[int]:
        """Return the place of each mode."""
        if (half := len(places) // 2) == 0:
            return places
        sums, differences = places[:half], places[: half - 1 : -1]
        steps.extend((sums[i], differences[i], 0.5 / math.cos((i + 0.5) * math.pi / len(places))) for i in range(half))
        even, odd = split(sums), split(differences)
        steps.extend((odd[i], odd[i + 1], 0.0) for i in range(half - 1))
        return [place for pair in zip(even, odd, strict=True) for place in pair]

    modes = np.argsort(split(list(range(count)))).astype(float)
    return CosineTransform(tuple(steps), modes)
