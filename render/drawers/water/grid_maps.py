"""Interpolates and differentiates values that lie at the middles of a liquid's cells, by Z and then X. No OpenGL."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.geometry.arrays import Floats
from physics.water.view import SurfaceWalls

Map = NDArray[np.float32]


def interpolate(values: Map, xs: Floats, zs: Floats, turns: ArrayLike = (0, 0)) -> Floats:
    """Return the values over a grid whose coordinates run from −1/2 to 1/2 across the liquid.

    They are exact for a wave whose phase `turns` so much from cell to cell along X and Z, and else bilinear.
    """
    along_x, along_z = np.asarray(turns).tolist()
    return _interpolate_rows(_interpolate_rows(values, zs, along_z).T, xs, along_x).T


def slopes_of(values: Map, cell: Floats, walls: SurfaceWalls | None) -> tuple[Map, Map]:
    """Return the slopes along X and along Z in each cell. The surface meets edges and walls level."""
    (x, z), steps_x, steps_z = cell.tolist(), np.diff(values, axis=1), np.diff(values, axis=0)
    if walls is not None:
        steps_x, steps_z = steps_x * walls.open_x, steps_z * walls.open_z
    along_x, along_z = np.zeros_like(values), np.zeros_like(values)
    along_x[:, 1:], along_z[1:] = steps_x, steps_z
    along_x[:, :-1] += steps_x
    along_z[:-1] += steps_z
    return along_x / (2 * x), along_z / (2 * z)


def _interpolate_rows(rows: NDArray[np.floating], shares: Floats, turn: float) -> Floats:
    places = np.clip((shares + 0.5) * len(rows) - 0.5, 0, len(rows) - 1)
    lower = places.astype(int)
    upper, share = np.minimum(lower + 1, len(rows) - 1), (places - lower)[:, None]
    if abs(turn) < 1e-3:
        return np.asarray(rows[lower] + share * (rows[upper] - rows[lower]))
    return np.asarray((rows[lower] * np.sin((1 - share) * turn) + rows[upper] * np.sin(share * turn)) / np.sin(turn))
