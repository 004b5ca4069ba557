"""The triangles of the basic shapes, which reach from -1 to 1. A vertex is a position and a normal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Model(NamedTuple):
    vertices: NDArray[np.float32]
    triangles: NDArray[np.int64]


def box() -> Model:
    vertices = []
    for axis in range(3):
        u, v, normal = np.roll(np.eye(3), axis, axis=0)
        for side in (1, -1):
            vertices += [
                (*(side * (normal + a * u) + b * v), *(side * normal)) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))
            ]
    triangles = 4 * np.arange(6)[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
    return Model(np.array(vertices, "f4"), triangles.reshape(-1, 3))


def ball(sides: int) -> Model:
    """The equator is doubled, just above and below 0, so that the shader can pull the halves apart into a capsule."""
    upper = np.linspace(1e-6, np.pi / 2, sides // 4 + 1)
    latitudes = np.concatenate([-upper[::-1], upper])
    return _revolved([np.column_stack([np.cos(latitudes), np.sin(latitudes)] * 2)], sides)


def cylinder(sides: int) -> Model:
    return _revolved(
        [
            np.array([(0, -1, 0, -1), (1, -1, 0, -1)]),
            np.array([(1, -1, 1, 0), (1, 1, 1, 0)]),
            np.array([(1, 1, 0, 1), (0, 1, 0, 1)]),
        ],
        sides,
    )


def _revolved(strips: Sequence[NDArray[np.float64]], sides: int) -> Model:
    """Sweeps strips about Y. Their rows, from the bottom up, are a radius and a height, then the normal likewise."""
    profile = np.concatenate(strips)
    angles = np.arange(sides) * 2 * np.pi / sides
    around = np.column_stack([np.sin(angles), np.ones(sides), np.cos(angles)] * 2)
    vertices = profile[:, None, [0, 1, 0, 2, 3, 2]] * around
    rings = np.delete(np.arange(len(profile)), np.cumsum([len(strip) for strip in strips]) - 1)
    here = (rings[:, None] * sides + np.arange(sides)).ravel()
    beside = here - here % sides + (here + 1) % sides
    triangles = np.column_stack([here, beside, beside + sides, here, beside + sides, here + sides])
    return Model(vertices.reshape(-1, 6).astype("f4"), triangles.reshape(-1, 3))
