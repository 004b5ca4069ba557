"""A thruster's model, sized to the body that carries it. In its own frame, it pushes along +Y."""

import functools
import math
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, rotate
from physics.model.fields import ThrusterField
from physics.model.shapes import Box, Cylinder, Sphere
from render.geometry.layout import CENTER, HALF_SIZE, OFFSET, RADIUS, ROTATION, SLOT, Layout, Merged, Part, Parts
from render.geometry.shapes import box_part, pack_row, plain_part

GIRTH_SHARE: Final = 0.62  # A lone thruster's radius, over half of its body's width.
LEAST_SHARE: Final = 0.4  # Of that, for one of many, or one that mostly turns its body.
LENGTH: Final = 1.5  # From where it leaves its body to its mouth, in radii.
HUB: Final = 0.24  # A propeller's, in radii.
BELL_SIDES: Final = 28
# The radius and the height over the mouth, in radii: down the outside, over the lip, and up the inside.
BELL: Final = np.array(
    [(0.42, 1.5), (0.4, 1.3), (0.64, 1), (0.84, 0.55), (0.97, 0.08), (1, 0), (0.9, 0), (0.72, 0.55), (0, 1.1)]
)


def nozzle_parts(spec: ThrusterField, color: str, radius: float, depth: float) -> Parts:
    """Return a bell, or a propeller's hub, on a pipe that runs `depth` from the thruster's position."""
    mouth, half = -depth - LENGTH * radius, (radius, LENGTH * radius / 2, radius)
    middle = mouth + half[1]
    if spec.exhaust == "flame":
        row = pack_row(Box(position=(0, mouth, 0)), (1, 1, 1), color, half=half, center=(0, half[1], 0))
        return Part(Merged("hull"), row, _bell() * (radius, radius, radius, 1, 1, 1)), *_pipe(color, radius, depth, 0.4)
    bounds = box_part("bounds", Box(size=(2 * radius, 2 * half[1], 2 * radius), position=(0, middle, 0)), color)
    hub = plain_part(Sphere(radius=1.3 * HUB * radius, position=(0, mouth + 1.3 * HUB * radius, 0)), color)
    return bounds, hub, *_pipe(color, radius, depth + (LENGTH - 1.3 * HUB) * radius, HUB)


def _pipe(color: str, radius: float, length: float, share: float) -> Parts:
    if length <= 0.01 * radius:
        return ()
    return (plain_part(Cylinder(radius=share * radius, height=length, position=(0, -length / 2, 0)), color),)


@functools.cache
def _bell() -> Floats:
    """Return the corners of a bell's triangles, each a point and a normal."""
    angles = np.linspace(0, math.tau, BELL_SIDES + 1)
    slopes = np.gradient(BELL, axis=0)
    normals = np.column_stack([-slopes[:, 1], slopes[:, 0]]) / np.hypot(*slopes.T)[:, None]

    def turned(profile: Floats) -> Floats:
        across, up = profile.T[..., None]
        return np.stack(np.broadcast_arrays(across * np.cos(angles), up, across * np.sin(angles)), axis=-1)

    grid = np.concatenate([turned(BELL), turned(normals)], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 6)


def nozzle_radius(layout: Layout, body: int, reach: float, point: Floats, way: Floats, count: int) -> float:
    """Return the radius of one of a body's `count` thrusters. `reach` serves for a body that has no parts."""
    rows = _rows_of(layout, body)
    if not len(rows):
        return 0.2 * reach or 0.1
    # The bulkiest part stands for the body, so that fins and legs do not count.
    main = rows[rows[:, HALF_SIZE].prod(axis=1).argmax()]
    halves, along = np.maximum(main[HALF_SIZE], 1e-9), abs(rotate(conjugate(main[ROTATION]), way))
    girth = min(math.sqrt(halves.prod() / halves[along.argmax()]), float(np.median(halves)))
    arm = np.linalg.norm(np.cross(point - main[OFFSET] - rotate(main[ROTATION], main[CENTER]), way))
    share = 1 if arm < 0.25 * girth else max(1 / math.sqrt(count) / (1 + 0.3 * arm / girth), LEAST_SHARE)
    return float(GIRTH_SHARE * girth * share)


def depth_in_body(layout: Layout, body: int, point: Floats, way: Floats) -> float:
    """Return how far a ray goes before it is clear of the boxes around a body's parts. Both are in the body's frame."""
    rows = _rows_of(layout, body)
    back = conjugate(rows[:, ROTATION])
    starts, ways = rotate(back, point - rows[:, OFFSET]) - rows[:, CENTER], rotate(back, way)
    ways = np.where(abs(ways) < 1e-12, 1e-12, ways)
    walls = (np.multiply.outer((-1, 1), rows[:, HALF_SIZE]) - starts) / ways
    entries, exits = walls.min(axis=0).max(axis=1), walls.max(axis=0).min(axis=1)
    # A ball is well within its box.
    middles = -(starts * ways).sum(axis=1)
    chords = np.sqrt(np.maximum(rows[:, RADIUS] ** 2 - (starts**2).sum(axis=1) + middles**2, 0))
    entries, exits = np.maximum(entries, middles - chords), np.minimum(exits, middles + chords)
    depth = 0.0
    while (within := (entries <= depth * 1.001 + 1e-9) & (exits > depth) & (exits > entries)).any():
        depth = float(exits[within].max())
    return depth


def _rows_of(layout: Layout, body: int) -> Floats:
    return np.asarray(layout.rows[(layout.rows[:, SLOT] == body) & (layout.rows[:, RADIUS] > 0)])
