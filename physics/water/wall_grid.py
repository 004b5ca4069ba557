"""Lays the outlines of walls on a liquid's grid: which ways between cells they shut, and the basins that they leave.

A way is shut if an outline crosses the line between two cells' middles, so a wall is tight however thin it is.
"""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.jit.rows import layout_of
from physics.water.layout import GAP_UNITS, WallCell
from physics.water.wall_outlines import Outlines

# In cells. Walls are moved by this, so that none with round coordinates runs right through a cell's middle.
NUDGE: Final = (6.18e-5, 3.77e-5)

Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


def wall_grid(outlines: Outlines, shape: tuple[int, int], cell: Floats) -> Any:
    """Return rows of `WallCell` by Z and then X, or None if the outlines part no wet cell from another cell."""
    from scipy.ndimage import distance_transform_cdt, distance_transform_edt

    solid, sheet, roofs = (points / cell + (np.array(shape[::-1]) - 1) / 2 + NUDGE for points in outlines)
    grid, segments = np.zeros(shape, layout_of(WallCell).dtype), np.concatenate([solid, sheet])
    grid["gaps_x"], grid["gaps_z"] = _gaps(segments, shape), _gaps(segments[..., ::-1], shape[::-1]).swapaxes(0, 1)
    if not (grid["gaps_x"].any() or grid["gaps_z"].any()):
        return None
    is_dry = _windings(solid, shape) != 0
    _shut(grid, is_dry)
    if len(roofs):
        # A mesh may be a mere sheet, with liquid on both sides. It is land where it shuts cells in and covers them all.
        is_covered = _windings(np.stack([roofs, np.roll(roofs, -1, axis=1)], axis=2).reshape(-1, 2, 2), shape) != 0
        basins = label_basins(grid, np.ones(shape, bool))
        is_dry |= ~np.isin(basins, basins[~is_covered])
        _shut(grid, is_dry)
    if is_dry.all():
        return None
    grid["basin"][~is_dry] = np.unique(label_basins(grid, ~is_dry)[~is_dry], return_inverse=True)[1]
    if is_dry.any():
        rows, columns = distance_transform_edt(is_dry, cell[::-1], return_distances=False, return_indices=True)
        grid["basin"][is_dry] = -1 - (rows * shape[1] + columns)[is_dry]
    is_clear = np.ones(shape, bool)
    for clear, ways in zip((is_clear, is_clear.T), (open_ways(grid)[0], open_ways(grid)[1].T), strict=True):
        clear[:, 1:] &= ways
        clear[:, :-1] &= ways
    grid["clearance"] = distance_transform_cdt(is_clear)
    return grid


def open_ways(grid: Any) -> tuple[Mask, Mask]:
    """Return whether the way is open between each two neighbours along X, and along Z."""
    return grid["gaps_x"][:, :-1, 1] == 0, grid["gaps_z"][:-1, :, 1] == 0


def label_basins(grid: Any, within: Mask) -> Indices:
    """Return a number for each cell, the same for those that open ways join without leaving `within`."""
    from scipy.ndimage import label

    # On a grid that is twice as fine, the ways are cells too.
    fine = np.zeros(2 * np.array(grid.shape) - 1, bool)
    fine[::2, ::2], (fine[::2, 1::2], fine[1::2, ::2]) = within, open_ways(grid)
    return np.asarray(label(fine)[0][::2, ::2])


def _crossings(segments: Floats, rows: int) -> tuple[Indices, Floats, Floats]:
    """Return the row, the X and the sense of each crossing of a segment with the line through a row's middles."""
    (x0, z0), (x1, z1) = segments.transpose(1, 2, 0)
    first, last = (np.ceil(end.clip(0, rows)).astype(int) for end in (np.minimum(z0, z1), np.maximum(z0, z1)))
    counts = last - first
    own = np.arange(len(segments)).repeat(counts)
    row = np.arange(len(own)) + (last - counts.cumsum())[own]
    return row, x0[own] + (x1 - x0)[own] * (row - z0[own]) / (z1 - z0)[own], np.sign(z1 - z0)[own]


def _gaps(segments: Floats, shape: tuple[int, int]) -> Any:
    """Return each cell's gaps along the rows."""
    row, x, _ = _crossings(segments, shape[0])
    is_within = (x >= 0) & (x < shape[1] - 1)
    row, (column, share) = row[is_within], np.divmod(x[is_within], 1)
    gaps = np.full((*shape, 2), np.inf)
    np.minimum.at(gaps[..., 1], (row, column.astype(int)), share)
    np.minimum.at(gaps[..., 0], (row, column.astype(int) + 1), 1 - share)
    return np.where(gaps <= 1, np.round(gaps * GAP_UNITS).clip(1, GAP_UNITS), 0)


def _windings(segments: Floats, shape: tuple[int, int]) -> Floats:
    """Return how often closed outlines wind around each cell's middle."""
    row, x, sense = _crossings(segments, shape[0])
    steps = np.zeros((shape[0], shape[1] + 1))
    np.add.at(steps, (row, (np.floor(x) + 1).clip(0, shape[1]).astype(int)), sense)
    return steps.cumsum(axis=1)[:, :-1]


def _shut(grid: Any, is_dry: Mask) -> None:
    """Shut every way that leads out of the grid, or to or from a dry cell."""
    for gaps, dry in ((grid["gaps_x"], is_dry), (grid["gaps_z"].swapaxes(0, 1), is_dry.T)):
        beside = np.pad(dry, ((0, 0), (1, 1)), constant_values=True)
        is_shut = np.stack([beside[:, :-2], beside[:, 2:]], axis=-1) | dry[..., None]
        gaps[is_shut & (gaps == 0)] = GAP_UNITS
