"""The pieces that pictures are made of: convex faces, clockwise with Y down, in the square from -1 to 1."""

import itertools
import math

Point = tuple[float, float]
Outline = list[Point]
# Back to front; each face is lighter (above 0) or darker than the thing's colour.
Picture = list[tuple[float, Outline]]


def arc(x: float, y: float, wide: float, tall: float, start: float = 0, end: float = 345) -> Outline:
    angles = [math.radians(start + (end - start) * step / 23) for step in range(24)]
    return [(x + wide * math.cos(angle), y + tall * math.sin(angle)) for angle in angles]


def block(left: float, right: float, top: float, bottom: float) -> Outline:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def bar(start: Point, end: Point, half_width: float) -> Outline:
    (x0, y0), (x1, y1), scale = start, end, half_width / math.dist(start, end)
    x, y = (y1 - y0) * scale, (x0 - x1) * scale
    return [(x0 + x, y0 + y), (x1 + x, y1 + y), (x1 - x, y1 - y), (x0 - x, y0 - y)]


def stroke(points: Outline, half_width: float, light: float = 0) -> Picture:
    return [(light, bar(start, end, half_width)) for start, end in itertools.pairwise(points)]
