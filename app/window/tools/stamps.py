"""Many bodies at one stroke. Each stamp stands on its origin."""

import itertools
import random
from dataclasses import dataclass
from typing import Final

from app.window.types.icons import WALL, Picture, arc, bar, block
from physics.model.bodies import Rigid
from physics.model.shapes import Box, Capsule, Sphere
from render.colors import PALETTE

_PYRAMID: Final[Picture] = [
    (0.2 * level - 0.2, block(x - 0.28, x + 0.28, 0.3 - 0.6 * level, 0.85 - 0.6 * level))
    for level in range(3)
    for x in (0.62 * (place - (2 - level) / 2) for place in range(3 - level))
]
_DOMINOES: Final[Picture] = [
    (0.2 - lean / 2, bar((x, 0.7), (x + lean, -0.7 + lean**2), 0.14)) for x, lean in ((-0.85, 0.6), (0, 0.25), (0.7, 0))
]
_RAIN: Final[Picture] = [
    face
    for x, y in ((-0.65, 0.1), (0, 0.65), (0.6, -0.15))
    for face in ((-0.4, block(x - 0.04, x + 0.04, y - 0.85, y - 0.35)), (0.1, arc(x, y, 0.28, 0.28)))
]


@dataclass(frozen=True)
class Stamp:
    """Many bodies that the palette adds at one stroke."""

    nodes: tuple[Rigid, ...]
    help: str
    picture: Picture


def _wall(columns: int = 6, courses: int = 7) -> tuple[Rigid, ...]:
    """Return a wall of bricks in running bond, with half bricks at the ends."""
    length, height, bricks = 0.6, 0.3, []
    for course in range(courses):
        joints = sorted({0, columns, *(column + course % 2 / 2 for column in range(columns))})
        bricks += [
            Rigid(
                name="brick",
                color=("#c9694a", "#d67d58", "#bd5f45")[(course + 2 * index) % 3],
                position=(round(((left + right) - columns) * length / 2, 3), round((course + 0.5) * height, 3), 0.0),
                shapes=(Box(size=(round((right - left) * length - 0.004, 3), height, 0.3)),),
            )
            for index, (left, right) in enumerate(itertools.pairwise(joints))
        ]
    return tuple(bricks)


def _pyramid(base: int = 7) -> tuple[Rigid, ...]:
    return tuple(
        Rigid(
            name="block",
            color=PALETTE[level],
            position=(round(0.53 * (place - (base - level - 1) / 2), 3), 0.25 + 0.5 * level, 0.0),
            shapes=(Box(size=(0.5, 0.5, 0.5)),),
        )
        for level in range(base)
        for place in range(base - level)
    )


def _dominoes(count: int = 12) -> tuple[Rigid, ...]:
    return tuple(
        Rigid(
            name="domino",
            color=PALETTE[place % len(PALETTE)],
            position=(0.5 * (place - (count - 1) / 2), 0.45, 0.0),
            friction=0.4,
            shapes=(Box(size=(0.12, 0.9, 0.45)),),
        )
        for place in range(count)
    )


def _rain(count: int = 40) -> tuple[Rigid, ...]:
    """Return small bodies, one to a cell of a grid so that none starts inside another."""
    chance = random.Random(0)
    shapes = Sphere(radius=0.2), Box(size=(0.34, 0.34, 0.34)), Capsule(radius=0.13, height=0.3)
    cells = chance.sample([(x, y, z) for x in range(-2, 3) for y in range(4, 12) for z in range(-2, 3)], count)
    return tuple(
        Rigid(
            name="drop",
            color=chance.choice(PALETTE),
            position=(round(0.7 * x + chance.uniform(-0.05, 0.05), 3), round(0.7 * y, 3), round(0.7 * z, 3)),
            rotation=tuple(float(chance.randrange(-90, 90)) for _ in range(3)),
            restitution=0.3,
            shapes=(chance.choice(shapes),),
        )
        for x, y, z in cells
    )


STAMPS: Final = {
    "bricks": Stamp(_wall(), "A wall of loose bricks.", WALL),
    "pyramid": Stamp(_pyramid(), "A pyramid of blocks.", _PYRAMID),
    "dominoes": Stamp(_dominoes(), "A row of dominoes.", _DOMINOES),
    "rain": Stamp(_rain(), "A shower of small bodies.", _RAIN),
}
