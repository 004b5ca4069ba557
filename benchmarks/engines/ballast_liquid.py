"""Ballast's liquid, on the dam break."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

import physics
import scenes
from benchmarks.dam_break import COLUMN, TANK, LiquidSolver
from benchmarks.setups import Floats


def tank_world(
    tank: Sequence[float], column: Sequence[float], spacing: float, *bodies: dict[str, Any]
) -> physics.World:
    """Return a closed tank, whose lowest corner is the origin, with a column of water in that corner."""
    size, thickness = np.array(tank), 0.1
    walls = [
        {
            "type": "box",
            "size": np.where(axis, thickness, size + 2 * thickness).tolist(),
            "position": (side * axis * (size + thickness) / 2).tolist(),
        }
        for axis, side in itertools.product(np.eye(3), (-1, 1))
    ]
    liquid = {"type": "liquid", "name": "liquid", "size": column, "position": [side / 2 for side in column]}
    fixed = {"type": "dummy", "position": (size / 2).tolist(), "shapes": walls}
    return physics.World(scenes.from_dict({"bodies": [fixed, liquid | {"spacing": spacing}, *bodies]}))


class BallastLiquid(LiquidSolver):
    """Ballast with its defaults."""

    title, module, distribution = "Ballast", "physics", "ballast-sandbox"

    def __init__(self, spacing: float) -> None:
        self._world = tank_world(TANK.tolist(), COLUMN.tolist(), spacing)

    def step(self) -> float:
        self._world.step()
        return self._world.time

    def positions(self) -> Floats:
        return np.asarray(self._world["liquid"].particles)
