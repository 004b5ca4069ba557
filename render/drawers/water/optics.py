"""What a liquid does to light, whether it lies in a pool or pours. No OpenGL."""

import math
from typing import Any, Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.model.liquid import Liquid
from physics.model.water import Water

WATER: Final = "#38bce8"
SEA: Final = "#1fa6cf"
OIL: Final = "#f5c431"
GLYCEROL: Final = "#d3e6e4"
HONEY: Final = "#ee9a1c"
MERCURY: Final = "#d9dde3"
# A path of `clarity` metres through water leaves this power of its colour, and hides this share in haze.
TINT: Final = 0.24
HAZE: Final = 0.14
# From the first viscosity to the second, in Pa·s, a liquid's colour grows this many times as strong.
THICKENING: Final = (0.003, 10.0, 3.0)


def is_metal(liquid: Water | Liquid) -> bool:
    """Return whether a liquid is so dense that it can only be a metal."""
    return liquid.density >= 5000


def everyday_color(liquid: Water | Liquid) -> str:
    """Return the colour of the everyday liquid that it is most like."""
    if is_metal(liquid):
        return MERCURY
    if liquid.viscosity >= 2:
        return HONEY
    if liquid.density < 960:
        return OIL
    if liquid.viscosity >= 0.02:
        return GLYCEROL
    return SEA if liquid.density > 1015 else WATER


def _thickness(liquid: Water | Liquid) -> float:
    """Return its viscosity on a logarithmic scale, from 0 for water to 1 for honey."""
    return float(np.interp(math.log(max(liquid.viscosity, 1e-9)), np.log(THICKENING[:2]), (0, 1)))


def froth_of(liquid: Water | Liquid) -> float:
    """Return how readily it foams and sprays, from 0 to 1."""
    return 0.0 if is_metal(liquid) else max(1 - 3 * _thickness(liquid), 0.0)


def optics_of(liquid: Water | Liquid, color: Floats, depth: float, least_side: float) -> dict[str, Any]:
    """Return the uniforms that say how a body of it absorbs and scatters light. The colour is linear."""
    # Real water is clear in a glass and dark in a lake. Meeting that halfway lets both read as water.
    clarity = min(2 * (depth / 2) ** 0.75, 4.0, 1.1 * least_side) / THICKENING[2] ** _thickness(liquid)
    open_sea = float(np.interp(depth, (2.5, 10), (0, 1)))
    return {
        "paint": color,
        "absorbs": np.append(-TINT * np.log(np.maximum(color, 0.02)), HAZE * (1 + open_sea)) / clarity,
        "haze": (0.75 - 0.4 * open_sea) * color ** (1.15 + 0.3 * open_sea),
        # What lies past the far side of a sea is seen through this many metres more, so that its edge is not pale.
        "murk": 40 * open_sea,
    }
