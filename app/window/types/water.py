"""Water in the editor."""

import math
from typing import Final

import numpy as np

from app.window.common.geometry import Isometry, Ray, pose_from_spec
from app.window.types import presets
from app.window.types.editor_type import (
    EditorType,
    PaletteEntry,
    RowOverride,
)
from app.window.types.icons import Icon, Picture, arc
from physics.model.shapes import Box, Shape
from physics.model.water import Water, Wave
from physics.simulation import Simulation
from physics.water.view import WaterView

_DROP: Final[Picture] = [(0, [(0, -0.98), *arc(0, 0.28, 0.66, 0.66, -32, 212)]), (0.55, arc(-0.25, 0.32, 0.14, 0.22))]
_POOL: Final[Picture] = [
    (0.3, [(-1, -0.05), (-0.2, -0.5), (1, -0.25), (0.25, 0.25)]),
    (0, [(-1, -0.05), (0.25, 0.25), (0.25, 0.7), (-1, 0.4)]),
    (-0.25, [(0.25, 0.25), (1, -0.25), (1, 0.2), (0.25, 0.7)]),
]
_BLUE: Final = "#4cc3e8"


def _level_of(sim: Simulation, water: Water) -> float:
    """Return the height of the still surface. In a tank it rises by what is displaced."""
    return (
        water.position[1] + float(sim.frame().view(WaterView).rises[sim.slot_of(water.name)])
        if water.tank
        else water.position[1]
    )


def _through_liquid(sim: Simulation, water: Water, ray: Ray) -> tuple[float, float] | None:
    high = np.array(water.size) / 2
    low = -high
    low[1], high[1] = -water.size[1], _level_of(sim, water) - water.position[1]
    return ray.through_box(pose_from_spec(water), low, high)


def _silhouette(water: Water) -> list[tuple[Shape, Isometry]]:
    return [(Box(size=water.size), Isometry(np.array([0, -water.size[1] / 2, 0]), np.eye(3)))]


def _next_wave(water: Water) -> Wave:
    """Return one more wave to suit a water's size: each is shorter than the last, and crosses it."""
    count = len(water.waves)
    length, angle = max(water.size[::2]) / 2.5 * 0.6**count, 0.7 * count
    return Wave(
        amplitude=float(f"{min(length / 40, water.size[1] / 10):.2g}"),
        length=float(f"{length:.2g}"),
        direction=(round(math.cos(angle), 2), round(math.sin(angle), 2)),
    )


WATER: Final = EditorType(
    icon=Icon(_DROP, _BLUE),
    palette=(
        PaletteEntry(
            Water(name="water", size=(3.0, 1.5, 3.0), tank=True), (1.56, 1.56, 1.56), "A glass tank of water."
        ),
        PaletteEntry(
            Water(name="pool", size=(7.0, 1.2, 5.0), tank=True),
            (3.55, 1.25, 2.55),
            "A wide pool, for rafts and boats.",
            Icon(_POOL, _BLUE),
        ),
    ),
    silhouette=_silhouette,
    volume=_through_liquid,
    liquid_level=_level_of,
    stays_level=True,
    presets=(presets.LIQUIDS,),
    readouts=("poured",),
    first_groups=("Liquid", "Waves", "Placement"),
    rows={
        "show": RowOverride(hidden=lambda _: True),
        "waves": RowOverride(new_part=_next_wave, part_name="wave", may_be_empty=True),
    },
)
