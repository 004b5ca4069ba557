"""The shape of a liquid's surface at the moment drawn. No OpenGL."""

import functools
import math
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats
from physics.water.view import WaterView
from render.poses import Poses

# A wave is whole on a mesh that turns its phase by no more than the first of these from vertex to vertex, and is left
# out from the second, where it would only flicker.
RESOLVED: Final = (0.5 * math.pi, 0.9 * math.pi)
BREAKING_SLOPES: Final = (0.2, 0.8)  # Where ripples start to break, and where they break fully.

Map = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class HeightField:
    """A liquid's ripples and waves, as heights over its level, at X and Z in its own axes."""

    size: Floats  # Along X and Z.
    ripples: Map | None  # As in `WaterSurface`.
    waves: Floats  # A row (a, kx, kz, φ) adds a·cos(kx·x + kz·z + φ).

    def heights(self, xs: Floats, zs: Floats) -> Floats:
        """Return the heights by Z, then X, over a grid with these rising coordinates."""
        amplitudes, along_x, along_z, phases = self.waves.T
        heights = ((_phasors(zs, along_z) * amplitudes * np.exp(1j * phases)) @ _phasors(xs, along_x).T).real
        if self.ripples is not None:
            heights = (
                heights + _interpolate_rows(_interpolate_rows(self.ripples, zs / self.size[1]).T, xs / self.size[0]).T
            )
        return np.asarray(heights)

    @functools.cached_property
    def cell(self) -> Floats:
        """The ripples' spacing along X and Z."""
        return self.size if self.ripples is None else self.size / self.ripples.shape[::-1]

    @functools.cached_property
    def reach(self) -> float:
        """A bound on how far any point is above or below the level."""
        return float(abs(self.waves[:, 0]).sum() + (0 if self.ripples is None else abs(self.ripples).max()))

    @functools.cached_property
    def slopes(self) -> tuple[Map, Map]:
        """The ripples' slopes along X and along Z, for each cell."""
        assert self.ripples is not None
        padded, (x, z) = np.pad(self.ripples, 1, mode="edge"), self.cell.tolist()
        return (padded[1:-1, 2:] - padded[1:-1, :-2]) / (2 * x), (padded[2:, 1:-1] - padded[:-2, 1:-1]) / (2 * z)

    @functools.cached_property
    def turbulence(self) -> Map:
        """How hard the ripples break in each cell, from 0 to 1. It drives foam and spray."""
        along_x, along_z = self.slopes
        start, full = BREAKING_SLOPES
        return np.asarray((np.sqrt(_blur(_blur(along_x**2 + along_z**2))) - start) / (full - start)).clip(0, 1)

    def curvatures(self, tolerance: float) -> Floats:
        """Return the greatest curvature along X and along Z (1/m). Ripples lower than `tolerance` are ignored."""
        curvatures = abs(self.waves[:, 0]) @ (abs(self.waves[:, 1:3]) * np.hypot(*self.waves[:, 1:3].T)[:, None])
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
    waves = surface.waves[surface.waves[:, 0] != 0]
    # Phases are those of the later frame.
    phases = waves[:, 4] + waves[:, 3] * (current.time - poses.time)
    return HeightField(size, ripples, np.column_stack([waves[:, :3], phases]))


def _blur(values: Map) -> Map:
    padded = np.pad(values, 1, mode="edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16)


def _phasors(places: Floats, numbers: Floats) -> NDArray[np.complex128]:
    """Return exp(ikx) for each place and wave number, faded out where the places are too sparse for the wave."""
    steps = np.gradient(places) if len(places) > 1 else np.zeros(1)
    kept = np.interp(np.outer(steps, abs(numbers)), RESOLVED, (1, 0))
    return np.asarray(kept * np.exp(1j * np.outer(places, numbers)))


def _interpolate_rows(rows: NDArray[np.floating], shares: Floats) -> Floats:
    """Interpolate linearly between rows that lie at the middles of equal cells from -1/2 to 1/2."""
    places = np.clip((shares + 0.5) * len(rows) - 0.5, 0, len(rows) - 1)
    lower = places.astype(int)
    upper = np.minimum(lower + 1, len(rows) - 1)
    return np.asarray(rows[lower] + (places - lower)[:, None] * (rows[upper] - rows[lower]))
