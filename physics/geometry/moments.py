"""The volume of a solid and how it is spread: all that mass, centre of mass and inertia need."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from physics.geometry.arrays import Floats, Integers, dots, read_only


@dataclass(frozen=True, eq=False)
class Moments:
    """A solid's volume, centroid and second moment of volume."""

    volume: float
    center: Floats
    spread: Floats  # ∫ (x − c)(x − c)ᵀ dV. The inertia tensor is density × (trace(spread)·1 − spread).

    def scaled(self, scale: ArrayLike) -> "Moments":
        """Return the moments of the solid stretched by a factor along each axis."""
        factors = np.asarray(scale, float)
        growth = float(factors.prod())
        return Moments(
            self.volume * growth,
            read_only(self.center * factors, np.float64),
            read_only(self.spread * np.outer(factors, factors) * growth, np.float64),
        )


def moments_of(vertices: Floats, triangles: Integers) -> Moments:
    """Return the moments of what a closed, outward surface holds, as a sum of signed tetrahedra."""
    # An apex among the vertices keeps the digits of a mesh that lies far from its origin.
    apex = vertices.mean(axis=0)
    a, b, c = (vertices[triangles[:, corner]] - apex for corner in range(3))
    volumes = dots(a, np.cross(b, c)) / 6
    volume, total = float(volumes.sum()), a + b + c
    center = volumes @ total / (4 * volume)
    about_apex = sum((point.T * volumes) @ point for point in (a, b, c, total)) / 20
    spread = about_apex - volume * np.outer(center, center)
    return Moments(volume, read_only(apex + center, np.float64), read_only((spread + spread.T) / 2, np.float64))
