"""Drops that fly where ripples break. No body feels them, and they follow from the surface and the time alone."""

import functools
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from render.drawers.water.volumes import LiquidVolume
from render.gpu.lines import OPACITY, lines
from render.viewpoint import Viewpoint

MAX_CELLS: Final = 1200
DROPS_PER_CELL: Final = 3
MIN_TURBULENCE: Final = 0.15
THROW: Final = 13.0  # The highest flight, in cells.
GRAVITY: Final = 9.81
STREAK: Final = 0.012  # s; a drop is drawn as its path in this time.


def spray_lines(liquid: LiquidVolume, view: Viewpoint) -> Floats:
    """Return a liquid's drops, as rows of lines. Each cell throws some over and over, as high as it is turbulent."""
    surface = liquid.surface
    if surface.ripples is None or liquid.eye[1] < 0:
        return np.empty((0, 12))
    strengths = (liquid.froth * surface.turbulence.ravel() - MIN_TURBULENCE) / (1 - MIN_TURBULENCE)
    if not len(cells := np.flatnonzero(strengths > 0)):
        return np.empty((0, 12))
    cells = cells[np.argsort(-strengths[cells])[:MAX_CELLS]].repeat(DROPS_PER_CELL)
    dice = _random_numbers()
    start, height, size, *aside = dice[(cells * DROPS_PER_CELL + np.arange(len(cells)) % DROPS_PER_CELL) % len(dice)].T
    strengths, (rows, columns) = strengths[cells], np.divmod(cells, surface.ripples.shape[1])
    jitter = np.column_stack(aside) - 0.5
    places = (np.column_stack([columns, rows]) + 0.5 + jitter) * surface.cell - surface.size / 2
    peaks = THROW * surface.cell.min() * (0.1 + 0.9 * height**2)
    flights = np.sqrt(8 * peaks / GRAVITY)
    shares = (liquid.time / flights + start) % 1
    # A crater's wall throws outward, which is up its slope.
    ways = np.column_stack([slopes.ravel()[cells] for slopes in surface.slopes]).clip(-0.6, 0.6) + 2 * jitter
    if surface.walled is None:
        swell = np.cos(places @ surface.waves[:, 1:3].T + surface.waves[:, 3]) @ surface.waves[:, 0]
        levels = surface.ripples.ravel()[cells] + swell
    else:
        counts = surface.ripples.shape[::-1]
        xs, zs = ((np.arange(count) + 0.5 - count / 2) * cell for count, cell in zip(counts, surface.cell, strict=True))
        levels = surface.heights(xs, zs).ravel()[cells]

    def at(share: Floats) -> Floats:
        reach = peaks * np.sqrt(strengths)
        x, z = np.clip(places + ways * (reach * share)[:, None], -surface.size / 2, surface.size / 2).T
        points = np.column_stack([x, levels + 4 * reach * share * (1 - share), z])
        return np.asarray((points - liquid.eye) @ liquid.axes.T)

    heads = at(shares)
    widths = surface.cell.min() * (0.16 + 0.36 * size**3) / view.pixel_sizes(heads)
    drops = lines(at(np.maximum(shares - STREAK / flights, 0)), heads, 0.88 + 0.12 * liquid.color, widths.clip(1, 6))
    drops[:, OPACITY] = 0.9 * np.minimum(widths, 1) * np.clip(4 * strengths, 0, 1) * np.clip(6 * (1 - shares), 0, 1)
    return drops


@functools.cache
def _random_numbers() -> Floats:
    return np.random.default_rng(0).random((9973, 5))
