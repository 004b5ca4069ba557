"""Icons, and those of the shapes. A picture is convex faces, clockwise with Y down, in the square from -1 to 1."""

import itertools
import math
from dataclasses import dataclass
from typing import Final

Point = tuple[float, float]
Outline = list[Point]
# Back to front; each face is lighter (above 0) or darker than the thing's colour.
Picture = list[tuple[float, Outline]]


@dataclass(frozen=True, eq=False)
class Icon:
    """A picture, and the colour that it has for a node with none of its own."""

    picture: Picture
    # The scene is light and the panels are dark, so this may differ from the scene's colour, which None stands for.
    color: str | None = None


def arc(x: float, y: float, wide: float, tall: float, start: float = 0, end: float = 345) -> Outline:
    """Return points along an ellipse, between two angles in degrees."""
    angles = [math.radians(start + (end - start) * step / 23) for step in range(24)]
    return [(x + wide * math.cos(angle), y + tall * math.sin(angle)) for angle in angles]


def block(left: float, right: float, top: float, bottom: float) -> Outline:
    """Return the corners of an upright rectangle."""
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def bar(start: Point, end: Point, half_width: float) -> Outline:
    """Return the corners of a rectangle from one point to another."""
    (x0, y0), (x1, y1), scale = start, end, half_width / math.dist(start, end)
    x, y = (y1 - y0) * scale, (x0 - x1) * scale
    return [(x0 + x, y0 + y), (x1 + x, y1 + y), (x1 - x, y1 - y), (x0 - x, y0 - y)]


def stroke(points: Outline, half_width: float, light: float = 0) -> Picture:
    """Return the faces of a thick line through some points."""
    return [(light, bar(start, end, half_width)) for start, end in itertools.pairwise(points)]


BOX: Final[Picture] = [
    (0, [(0, -0.95), (0.85, -0.5), (0.85, 0.5), (0, 0.95), (-0.85, 0.5), (-0.85, -0.5)]),
    (0.4, [(0, -0.95), (0.85, -0.5), (0, -0.05), (-0.85, -0.5)]),
    (-0.25, [(0, -0.05), (0.85, -0.5), (0.85, 0.5), (0, 0.95)]),
]
SPHERE: Final[Picture] = [
    (-0.25, arc(0, 0, 0.9, 0.9)),
    (0, arc(-0.1, -0.1, 0.75, 0.75)),
    (0.55, arc(-0.33, -0.36, 0.22, 0.2)),
]
CAPSULE: Final[Picture] = [
    (-0.25, arc(0.36, -0.36, 0.5, 0.5, 225, 405) + arc(-0.36, 0.36, 0.5, 0.5, 45, 225)),
    (0, arc(0.29, -0.43, 0.4, 0.4, 225, 405) + arc(-0.43, 0.29, 0.4, 0.4, 45, 225)),
    (0.55, arc(0.25, -0.52, 0.15, 0.14)),
]
CYLINDER: Final[Picture] = [
    (0, [(-0.7, -0.6), (0.7, -0.6), *arc(0, 0.6, 0.7, 0.32, 0, 180)]),
    (-0.25, [(0.3, -0.6), (0.7, -0.6), *arc(0, 0.6, 0.7, 0.32, 0, 65)]),
    (0.4, arc(0, -0.6, 0.7, 0.32)),
]
HULL: Final[Picture] = [
    (0, [(-0.5, -0.75), (0.5, -0.75), (0.95, -0.2), (0, 0.9), (-0.95, -0.2)]),
    (0.4, [(-0.5, -0.75), (0.5, -0.75), (0.95, -0.2), (-0.95, -0.2)]),
    (-0.25, [(0.35, -0.2), (0.95, -0.2), (0, 0.9)]),
]
MESH: Final[Picture] = [
    (-0.25, [(0, -0.95), (0.85, -0.48), (0.85, 0.48), (0, 0.95), (-0.85, 0.48), (-0.85, -0.48)]),
    (0.5, [(0, -0.95), (0, -0.5), (-0.5, 0.32), (-0.85, -0.48)]),
    (0, [(0, -0.5), (0.85, -0.48), (0.5, 0.32)]),
    (0.25, [(0, -0.5), (0.5, 0.32), (-0.5, 0.32)]),
    (0, [(-0.5, 0.32), (0.5, 0.32), (0, 0.95)]),
]
PLANE: Final[Picture] = [
    (0, [(0, -0.55), (1, 0), (0, 0.55), (-1, 0)]),
    (-0.3, [(0, -0.55), (0.5, -0.275), (0, 0), (-0.5, -0.275)]),
    (-0.3, [(0, 0), (0.5, 0.275), (0, 0.55), (-0.5, 0.275)]),
]
WALL: Final[Picture] = [
    (0.2, block(-0.95, -0.05, -0.7, -0.28)),
    (0, block(0.05, 0.95, -0.7, -0.28)),
    (-0.2, block(-0.95, -0.55, -0.19, 0.23)),
    (0, block(-0.45, 0.45, -0.19, 0.23)),
    (0.2, block(0.55, 0.95, -0.19, 0.23)),
    (0, block(-0.95, -0.05, 0.32, 0.74)),
    (-0.2, block(0.05, 0.95, 0.32, 0.74)),
]
BONE: Final[Picture] = [
    (0, bar((-0.55, 0.55), (0.55, -0.55), 0.18)),
    *((0, arc(side * x, -side * y, 0.26, 0.26)) for side in (-1, 1) for x, y in ((0.7, 0.42), (0.42, 0.7))),
]
