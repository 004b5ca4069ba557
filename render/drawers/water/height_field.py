"""The shape of a liquid's surface at the moment drawn. No OpenGL."""

import functools
import math
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.water.view import WaterView
from render.drawers.water.grid_maps import Map, interpolate, slopes_of
from render.drawers.water.walled_waves import WalledWaves
from render.poses import Poses

# A wave is whole on a mesh that turns its phase by no more than the first of these from vertex to vertex, and is left
# out from the second, where it would only flicker.
RESOLVED: Final = (0.5 * math.pi, 0.9 * math.pi)
BREAKING_SLOPES: Final = (0.2, 0.8)  # Where ripples start to break, and where they break fully.


@dataclass(frozen=True, eq=False)
class HeightField:
    """A liquid's ripples and waves, as heights over its level, at X and Z in its own axes."""

    size: Floats  # Along X and Z.
    ripples: Map | None  # As in `WaterSurface`.
    waves: Floats  # A row (a, kx, kz, φ) adds a·cos(kx·x + kz·z + φ). Among walls these are only the short ones.
    walled: WalledWaves | None = None

    def heights(self, xs: Floats, zs: Floats) -> Floats:
        """Return the heights by Z, then X, over a grid with these rising coordinates."""
        shares = xs / self.size[0], zs / self.size[1]
        if self.walled is None:
            heights = _sum_waves(self.waves, xs, zs)
        else:
            heights = self.walled.long_heights(xs, zs)
            for shadow, waves in self.walled.shadows:
                heights += interpolate(shadow, *shares) * _sum_waves(waves, xs, zs)
        return heights if self.ripples is None else heights + interpolate(self.ripples, *shares)

    @functools.cached_property
    def cell(self) -> Floats:
        """The grid's spacing along X and Z."""
        if self.walled is not None:
            return self.walled.cell
        return self.size if self.ripples is None else self.size / self.ripples.shape[::-1]

    @functools.cached_property
    def reach(self) -> float:
        """A bound on how far any point is above or below the level."""
        return float(abs(self._highest_waves[:, 0]).sum() + (0 if self.ripples is None else abs(self.ripples).max()))

    @functools.cached_property
    def _highest_waves(self) -> Floats:
        """All of its waves, each with the amplitude that it has where it is highest."""
        if self.walled is None:
            return self.waves
        long = self.walled.long.copy()
        long[:, 0] *= self.walled.gains
        return np.concatenate([self.waves, long])

    @functools.cached_property
    def slopes(self) -> tuple[Map, Map]:
        """The ripples' slopes along X and along Z, for each cell."""
        assert self.ripples is not None
        return slopes_of(self.ripples, self.cell, None if self.walled is None else self.walled.walls)

    def shading(self) -> Map | None:
        """Return for each cell the slopes of all that lies on the grid, and the turbulence; or None if nothing does."""
        image = None if self.ripples is None else np.dstack([*self.slopes, self.turbulence])
        if self.walled is None or not len(self.walled.long):
            return image
        along_x, along_z = self.walled.slopes
        return np.asarray(np.dstack([along_x, along_z, np.zeros_like(along_x)]) + (0 if image is None else image))

    @functools.cached_property
    def turbulence(self) -> Map:
        """How hard the ripples break in each cell, from 0 to 1. It drives foam and spray."""
        along_x, along_z = self.slopes
        start, full = BREAKING_SLOPES
        return np.asarray((np.sqrt(_blur(_blur(along_x**2 + along_z**2))) - start) / (full - start)).clip(0, 1)

    def curvatures(self, tolerance: float) -> Floats:
        """Return the greatest curvature along X and along Z (1/m). Ripples lower than `tolerance` are ignored."""
        waves = self._highest_waves
        numbers = np.hypot(*waves[:, 1:3].T)[:, None]
        # Walls send a wave every way.
        curvatures = abs(waves[:, 0]) @ ((abs(waves[:, 1:3]) if self.walled is None else numbers * (1, 1)) * numbers)
        if self.ripples is not None and abs(self.ripples).max() > tolerance:
            curvatures += [abs(np.diff(self.ripples, 2, axis)).max(initial=0) for axis in (1, 0)] / self.cell**2
        return np.asarray(curvatures)


def blend_surface(slot: int, size: Floats, poses: Poses) -> HeightField:
    """Return a liquid's surface at the moment drawn. Ripples are blended, and waves are worked out for that time."""
    previous, current = poses.previous, poses.current
    if (surface := current.view(WaterView).surfaces.get(slot)) is None:
        return HeightField(size, None, np.empty((0, 4)))
    ripples, before = surface.ripples, previous.view(WaterView).surfaces.get(slot)
    if before is not None and poses.glides(slot):
        share = np.float32(poses.blend)
        if before.ripples is None:
            ripples = None if ripples is None else share * ripples
        elif ripples is None:
            ripples = (1 - share) * before.ripples
        elif ripples.shape == before.ripples.shape:
            ripples = before.ripples + share * (ripples - before.ripples)
    # Phases are those of the later frame.
    phases = surface.waves[:, 4] + surface.waves[:, 3] * (current.time - poses.time)
    waves = np.column_stack([surface.waves[:, :3], phases])
    if surface.walls is None:
        return HeightField(size, ripples, waves[waves[:, 0] != 0])
    walled = WalledWaves(surface.walls, waves, size)
    if ripples is not None and ripples.shape != surface.walls.nearest_wet.shape:
        ripples = None  # They are the earlier frame's, and it had another size.
    return HeightField(size, None if ripples is None else walled.spread(ripples), walled.short, walled)


def _sum_waves(waves: Floats, xs: Floats, zs: Floats) -> Floats:
    amplitudes, along_x, along_z, phases = waves.T
    return np.asarray(((_phasors(zs, along_z) * amplitudes * np.exp(1j * phases)) @ _phasors(xs, along_x).T).real)


def _blur(values: Map) -> Map:
    padded = np.pad(values, 1, mode="edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16)


def _phasors(places: Floats, numbers: Floats) -> NDArray[np.complex128]:
    """Return exp(ikx) for each place and wave number, faded out where the places are too sparse for the wave."""
    steps = np.gradient(places) if len(places) > 1 else np.zeros(1)
    kept = np.interp(np.outer(steps, abs(numbers)), RESOLVED, (1, 0))
    return np.asarray(kept * np.exp(1j * np.outer(places, numbers)))
