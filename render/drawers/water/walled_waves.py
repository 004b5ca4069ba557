"""A liquid's waves among its walls, at the moment drawn. No OpenGL."""

import functools
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.water.view import SurfaceWalls
from render.drawers.water.grid_maps import Map, interpolate, slopes_of

SHORE_CELLS: Final = 2  # How far the surface is carried on into what is dry, so that it meets a wall at its own height.


class WalledWaves:
    """Sums the waves that have patterns on the grid, and holds the shadows of those that are too short for it.

    `waves` has a row (a, kx, kz, φ) for each of the walls' patterns.
    """

    def __init__(self, walls: SurfaceWalls, waves: Floats, size: Floats) -> None:
        self.walls, self.cell, self._size = walls, size / walls.nearest_wet.shape[::-1], size
        (rows, columns), nearest = (
            np.indices(walls.nearest_wet.shape),
            np.divmod(walls.nearest_wet, walls.nearest_wet.shape[1]),
        )
        self._is_near = np.maximum(abs(nearest[0] - rows), abs(nearest[1] - columns)) <= SHORE_CELLS
        is_short, is_long = (kind & (waves[:, 0] != 0) for kind in (walls.is_shadowed, ~walls.is_shadowed))
        self.short, self.long = waves[is_short], waves[is_long]
        self._shadows = [walls.patterns[index] for index in np.flatnonzero(is_short)]
        self._patterns = [self.spread(walls.patterns[index]) for index in np.flatnonzero(is_long)]
        self._heights = [
            (pattern * np.complex64(amplitude * np.exp(1j * phase))).real
            for pattern, (amplitude, *_, phase) in zip(self._patterns, self.long, strict=True)
        ]

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return a grid in which each dry cell by the shore has the value of the nearest wet one."""
        return np.asarray(values.ravel()[self.walls.nearest_wet] * self._is_near)

    def long_heights(self, xs: Floats, zs: Floats) -> Floats:
        """Return the height of the long waves by Z, then X, over a grid with these coordinates."""
        heights = np.zeros((len(zs), len(xs)))
        for own, wave in zip(self._heights, self.long, strict=True):
            heights += interpolate(own, xs / self._size[0], zs / self._size[1], wave[1:3] * self.cell)
        return heights

    @functools.cached_property
    def shadows(self) -> list[tuple[Map, Floats]]:
        """Each shadow, with the short waves that share it."""
        shared = {id(shadow): shadow for shadow in self._shadows}
        return [
            (self.spread(shadow.real), self.short[[own is shadow for own in self._shadows]])
            for shadow in shared.values()
        ]

    @functools.cached_property
    def gains(self) -> Floats:
        """For each long wave, its greatest height over that in open water."""
        return np.array([abs(pattern).max() for pattern in self._patterns])

    @functools.cached_property
    def slopes(self) -> Map:
        """The long waves' slopes along X and along Z, for each cell."""
        slopes = np.zeros((2, *self._is_near.shape), "f4")
        for own, wave in zip(self._heights, self.long, strict=True):
            # A difference across two cells is short of a wave's slope by this.
            slopes += slopes_of(own, self.cell, self.walls) / np.sinc(wave[1:3] * self.cell / np.pi)[:, None, None]
        return slopes

    def shading(self) -> Map:
        """Return the texture `swell` of shaders/surface.glsl."""
        image, reach = (
            np.zeros((4, *self._is_near.shape), "f4"),
            abs(self.long[:, 0]).sum() + abs(self.short[:, 0]).sum(),
        )
        for own, pattern, (amplitude, *vector, _) in zip(
            self._heights, self._patterns, self.long.tolist(), strict=True
        ):
            number = float(np.hypot(*vector))
            image[0] += own / reach
            image[1] += own * number
            image[2] += abs(pattern) * abs(amplitude * number)
        for shadow, waves in self.shadows:
            image[3] += shadow * (abs(waves[:, 0]).sum() / abs(self.short[:, 0]).sum())
        return np.ascontiguousarray(np.moveaxis(image, 0, -1))
