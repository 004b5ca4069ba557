"""A cup and a bucket, of ordinary shapes. Each has its origin half way up."""

import itertools
import math
from typing import Final

from physics.model.bodies import Rigid
from physics.model.keys import Vector
from physics.model.shapes import Hull, Shape

STAVES: Final = 20


def _corner(stave: int, radius: float, y: float) -> Vector:
    angle = math.tau * (stave % STAVES + 0.5) / STAVES
    return round(radius * math.cos(angle), 4), y, round(radius * math.sin(angle), 4)


def _tub(foot: float, rim: float, height: float, wall: float) -> tuple[Shape, ...]:
    """Return a bottom and a ring of staves, by their outer radii."""
    low, high = -height / 2, height / 2
    rings = ((foot, low), (foot - wall, low), (rim, high), (rim - wall, high))
    staves = (
        Hull(points=tuple(_corner(stave + side, *ring) for side in (0, 1) for ring in rings)) for stave in range(STAVES)
    )
    # It reaches half way into the staves, so that there is no seam.
    levels = (low, round(low + wall, 4))
    bottom = Hull(points=tuple(_corner(stave, foot - wall / 2, y) for y in levels for stave in range(STAVES)))
    return bottom, *staves


def _handle(points: list[tuple[float, float]], radius: float) -> tuple[Shape, ...]:
    """Return a six-sided rod through some points of the XY plane, mitred at its bends."""
    rings = []
    for index, (x, y) in enumerate(points):
        (x0, y0), (x1, y1) = points[max(index - 1, 0)], points[min(index + 1, len(points) - 1)]
        scale = radius / math.hypot(x1 - x0, y1 - y0)
        sides = ((math.cos(math.tau * side / 6), math.sin(math.tau * side / 6)) for side in range(6))
        ring = ((x + (y0 - y1) * scale * out, y + (x1 - x0) * scale * out, 1.4 * radius * z) for out, z in sides)
        rings.append([(round(x, 4), round(y, 4), round(z, 4)) for x, y, z in ring])
    return tuple(Hull(points=(*start, *end)) for start, end in itertools.pairwise(rings))


def cup() -> Rigid:
    """Return a cup with a handle. It holds about 200 litres, as the palette's box is 0.8 m wide."""
    handle = _handle([(0.352, 0.22), (0.54, 0.2), (0.61, 0.07), (0.57, -0.08), (0.327, -0.2)], 0.033)
    return Rigid(name="cup", color="#f2765c", density=2300.0, shapes=(*_tub(0.34, 0.38, 0.7, 0.04), *handle))


def bucket() -> Rigid:
    """Return a bucket with two grips, which holds three cups."""
    grips = (_handle([(side * 0.56, 0.36), (side * 0.7, 0.3), (side * 0.535, 0.18)], 0.024) for side in (-1, 1))
    shapes = *_tub(0.44, 0.6, 1.0, 0.035), *itertools.chain(*grips)
    return Rigid(name="bucket", color="#8a97a8", density=2700.0, shapes=shapes)
