"""Many bodies at one stroke, by a count, a spacing and a curve. Each stamp is built along X, and stands on Y = 0."""

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, Isometry, pose_from_spec
from app.window.tools.picker import Landing
from app.window.types.icons import WALL, Picture, arc, bar, block
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_about
from physics.model.bodies import Rigid
from physics.model.shapes import Box, Capsule, Sphere
from render.colors import PALETTE

# A row bends by at most this many degrees from one body to the next.
SHARPEST: Final = 30.0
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
class Layout:
    """How a stamp's bodies are laid out."""

    count: int  # Along the row.
    spacing: float  # From the middle of one to the next.
    curve: float = 0.0  # The degrees that the whole row bends by, to the left.

    @property
    def bend(self) -> float:
        """The radians that the row bends by from one body to the next."""
        return math.radians(min(max(self.curve / self.count, -SHARPEST), SHARPEST))


@dataclass(frozen=True)
class Stamp:
    """Many bodies that the palette adds at one stroke, as a group."""

    name: str
    build: Callable[[Layout], list[Rigid]]  # Straight, and centred on the origin.
    help: str
    picture: Picture
    layout: Layout
    most: int
    spacings: tuple[float, float]
    curves: bool = True
    follows_ramps: bool = False  # Dropped on a ramp or before it, it runs on from the foot.

    def nodes(self, layout: Layout, from_start: bool = False) -> list[Rigid]:
        """Return its bodies, bent about their middle at the origin or, with `from_start`, about the first."""
        straight = self.build(layout)
        first = min(node.position[0] for node in straight) * from_start
        curvature, bent = layout.bend / layout.spacing * self.curves, []
        for node in straight:
            pose = pose_from_spec(node)
            along = pose.position[0] - first
            angle = along * curvature
            place = np.array([math.sin(angle), 0, math.cos(angle) - 1]) / curvature if angle else (along, 0, 0)
            frame = Isometry(np.array(place, float), matrix_of(quaternion_about(UP, angle)))
            bent.append(replace(node, **frame.after(Isometry(pose.position * (0, 1, 1), pose.turn)).as_keys()))
        return bent


@dataclass(eq=False)
class Stamping:
    """A stamp and where it goes. Once it is down, its layout can be changed until the scene or the selection is."""

    stamp: Stamp
    landing: Landing
    turn: Floats
    from_start: bool = False
    group: str = ""
    names: tuple[str, ...] = ()  # The selection, and the opening scene, that it left.
    opening: object = None


def _wall(layout: Layout, courses: int = 7) -> list[Rigid]:
    """Return a wall of bricks in running bond, with half bricks at the ends. On a curve, their inner corners meet."""
    columns, length, height, depth, bricks = layout.count, layout.spacing, 0.3, 0.3, []
    shrink = max(1 - 1.1 * abs(layout.bend) * depth / 2 / length, 0.3)
    for course in range(courses):
        joints = sorted({0, columns, *(column + course % 2 / 2 for column in range(columns))})
        bricks += [
            Rigid(
                name="brick",
                color=("#c9694a", "#d67d58", "#bd5f45")[(course + 2 * index) % 3],
                position=(round(((left + right) - columns) * length / 2, 3), round((course + 0.5) * height, 3), 0.0),
                shapes=(Box(size=(round((right - left) * length * shrink - 0.004, 3), height, depth)),),
            )
            for index, (left, right) in enumerate(itertools.pairwise(joints))
        ]
    return bricks


def _pyramid(layout: Layout) -> list[Rigid]:
    base, pitch = layout.count, layout.spacing
    width = round(min(0.5, pitch - 0.3 * abs(layout.bend)), 3)
    return [
        Rigid(
            name="block",
            color=PALETTE[level % len(PALETTE)],
            position=(round(pitch * (place - (base - level - 1) / 2), 3), 0.25 + 0.5 * level, 0.0),
            shapes=(Box(size=(width, 0.5, 0.5)),),
        )
        for level in range(base)
        for place in range(base - level)
    ]


def _dominoes(layout: Layout) -> list[Rigid]:
    return [
        Rigid(
            name="domino",
            color=PALETTE[place % len(PALETTE)],
            position=(layout.spacing * (place - (layout.count - 1) / 2), 0.45, 0.0),
            friction=0.4,
            shapes=(Box(size=(0.12, 0.9, 0.45)),),
        )
        for place in range(layout.count)
    ]


def _rain(layout: Layout) -> list[Rigid]:
    """Return small bodies, one to a cell of a grid so that none starts inside another."""
    chance, cell = random.Random(0), layout.spacing
    shapes = Sphere(radius=0.2), Box(size=(0.34, 0.34, 0.34)), Capsule(radius=0.13, height=0.3)
    layers = range(max(8, layout.count // 15))
    cells = chance.sample([(x, y, z) for x in range(-2, 3) for y in layers for z in range(-2, 3)], layout.count)
    return [
        Rigid(
            name="drop",
            color=chance.choice(PALETTE),
            position=(round(cell * x + chance.uniform(-0.05, 0.05), 3), round(2.8 + cell * y, 3), round(cell * z, 3)),
            rotation=tuple(float(chance.randrange(-90, 90)) for _ in range(3)),
            restitution=0.3,
            shapes=(chance.choice(shapes),),
        )
        for x, y, z in cells
    ]


STAMPS: Final = {
    stamp.name: stamp
    for stamp in (
        Stamp("bricks", _wall, "A wall of loose bricks.", WALL, Layout(6, 0.6), 30, (0.4, 1.5)),
        Stamp("pyramid", _pyramid, "A pyramid of blocks.", _PYRAMID, Layout(7, 0.53), 20, (0.51, 0.8)),
        Stamp(
            "dominoes",
            _dominoes,
            "A row of dominoes.",
            _DOMINOES,
            Layout(12, 0.5),
            200,
            (0.25, 0.8),
            follows_ramps=True,
        ),
        Stamp("rain", _rain, "A shower of small bodies.", _RAIN, Layout(40, 0.7), 200, (0.7, 2.0), curves=False),
    )
}
