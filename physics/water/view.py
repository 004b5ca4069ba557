"""What is handed over to draw water: plain copies, which later steps do not change."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from physics.frame import View


@dataclass(frozen=True, eq=False)
class SurfaceWalls:
    """What walls do to one water's surface. Its grids are by Z, then X, over the same cells as the ripples."""

    open_x: NDArray[np.bool_]  # Whether no wall is between each cell and the next along X,
    open_z: NDArray[np.bool_]  # and along Z.
    nearest_wet: NDArray[np.int64]  # For each cell, its index in the flattened grid: its own if it is wet.
    # For each wave, the complex amplitude that stands for its e^(i·(kx·x + kz·z)); or, if it `is_shadowed`, the real
    # share of its amplitude that is left.
    patterns: tuple[NDArray[np.complex64], ...]
    is_shadowed: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class WaterSurface:
    """The shape of one water's surface. Over its position and its rise, it stands at its ripples plus its waves."""

    # Heights by Z, then X, in the water's own axes, at the middles of equal cells that cover it. Between them they are
    # bilinear, and past the outermost they stay level. None while there are no ripples.
    ripples: NDArray[np.float32] | None
    # A row (a, kx, kz, ω, φ) adds a·cos(kx·x + kz·z + φ − ω·t), with x and z from the water's position in its own
    # axes, and t from the frame's time.
    waves: NDArray[np.float64]
    walls: SurfaceWalls | None = None


@dataclass(frozen=True, eq=False)
class WaterView(View):
    """The surfaces of liquids, and the hollows that they stay out of."""

    surfaces: Mapping[int, WaterSurface]  # By slot.
    # By a body's slot, closed and outward surfaces in which there is no water: (triangles, 3, 3), from its centre of
    # mass in its own frame. Each array is the same object for as long as its shape is.
    dry_hollows: Mapping[int, tuple[NDArray[np.float64], ...]]
    rises: NDArray[np.float64]  # By slot: how far a tank's surface stands above its position.


@dataclass(frozen=True, eq=False)
class Buoyancies:
    """The buoyant forces on the bodies that are in a liquid, a row each."""

    slots: NDArray[np.int64]
    centers: NDArray[np.float64]  # Of buoyancy, in the world.
    forces: NDArray[np.float64]
