"""Walls in the water."""

import itertools
from typing import Final

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CHALK,
    CORAL,
    SAND,
    SLATE,
    STONE,
    TEAL,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    rigid,
    sphere,
)
from scenes.reader import from_dict

DEPTH: Final = 4.0
QUAY: Final = 1.1  # The height of the walls over the water.


def harbour() -> Scene:
    """The buoy at sea rides the full swell, while its twin and the boats behind the mole hardly move."""
    swell = [(0.22, 7, (1, 0.25)), (0.05, 3.9, (1, -0.2)), (0.02, 2.3, (0.8, 0.6))]
    mole = [(1.5, -11.5), (-1.5, -7), (-2.5, -1), (-1, 4.5), (3.5, 8), (8, 8.6)]
    boats = [("red boat", 6, -7.5, 80, CORAL), ("blue boat", 9.3, -7.8, 95, BLUE), ("yellow boat", 8.5, 1, 200, AMBER)]
    buoys = {"at sea": (-9.5, 3), "in harbour": (3, 1)}
    houses = [
        (5.5, -15.5, 3.4, CHALK),
        (9.4, -15.2, 4.4, AMBER),
        (13.2, -15.6, 3, TEAL),
        (18, -9, 3.6, CHALK),
        (18.4, -4, 2.8, BLUE),
    ]
    return from_dict(
        {
            "title": "Harbour",
            "description": "A mole throws the swell back, and the boats behind it lie still. Move it, or take it away.",
            "duration": 14,
            "look": {"preset": "sunset", "sun_elevation": 24},
            "camera": camera((-5, 21, 30.5), (2, -1.6, -1.5), 35),
            "bodies": [
                {
                    "type": "water",
                    "name": "sea",
                    "position": (-8, 0, -14),
                    "size": (72, DEPTH, 72),
                    "density": 1025,
                    "viscosity": 0.0011,
                    "absorb_edges": True,
                    "waves": [{"amplitude": a, "length": length, "direction": way} for a, length, way in swell],
                },
                dummy("mole", (0, 0, 0), *_wall(mole, 1.5), color=STONE, material="concrete"),
                dummy(
                    "quay",
                    (0, (QUAY - DEPTH) / 2, 0),
                    box(60, QUAY + DEPTH, 60, position=(31.5, 0, -41.5)),
                    box(47.5, QUAY + DEPTH, 17, position=(37.75, 0, -3)),
                    color=SAND,
                ),
                dummy("bed", (-8, -DEPTH - 0.1, -14), box(72, 0.2, 72), color=SAND),
                *_lighthouse(*mole[-1]),
                *(part for number, house in enumerate(houses) for part in _house(number + 1, *house)),
                *(_boat(*boat) for boat in boats),
                *(_buoy(name, *place) for name, place in buoys.items()),
            ],
            "events": [{"time": 1, "caption": "The mole reflects the swell, and little gets round its end", "over": 6}],
        }
    )


def _hull(points: list[tuple[float, float, float]], **keys: float) -> Data:
    return {"type": "hull", "points": points, **keys}


def _wall(corners: list[tuple[float, float]], width: float) -> list[Data]:
    """Return boxes along a line of (x, z), with a round pier at each corner."""
    height, middle, shapes = QUAY + DEPTH, (QUAY - DEPTH) / 2, []
    for (x0, z0), (x1, z1) in itertools.pairwise(corners):
        span, turn = (
            round(float(np.hypot(x1 - x0, z1 - z0)), 3),
            round(float(np.degrees(np.arctan2(z0 - z1, x1 - x0))), 2),
        )
        shapes.append(box(span, height, width, position=((x0 + x1) / 2, middle, (z0 + z1) / 2), rotation=(0, turn, 0)))
    return shapes + [cylinder(0.62 * width, height + 0.2, position=(x, middle + 0.1, z)) for x, z in corners]


def _lighthouse(x: float, z: float) -> list[Data]:
    white = [cylinder(radius, 0.8, position=(0, y, 0)) for radius, y in ((0.62, 0.4), (0.52, 2))]
    red = [
        cylinder(0.57, 0.8, position=(0, 1.2, 0)),
        cylinder(0.72, 0.14, position=(0, 2.47, 0)),
        cylinder(0.46, 0.12, position=(0, 3.1, 0)),
        sphere(0.3, position=(0, 3.12, 0)),
    ]
    foot = (x, QUAY + 0.2, z)
    return [
        dummy("lighthouse", foot, *white, color=CHALK),
        dummy("lighthouse bands", foot, *red, color=CORAL),
        dummy("lantern", foot, cylinder(0.34, 0.5, position=(0, 2.79, 0)), color=AMBER),
    ]


def _house(number: int, x: float, z: float, height: float, color: str) -> list[Data]:
    roof = _hull([(side * half, y, end * 2) for half, y in ((1.8, 0), (0, 1.3)) for side in (-1, 1) for end in (-1, 1)])
    return [
        dummy(f"house {number}", (x, QUAY + height / 2, z), box(3.2, height, 3.6), color=color),
        dummy(f"roof {number}", (x, QUAY + height, z), roof, color=CORAL if color == CHALK else SLATE),
    ]


def _boat(name: str, x: float, z: float, heading: float, color: str) -> Data:
    outline = [(-2, 0.65), (-0.4, 0.85), (1, 0.65), (2.1, 0)]
    hull = _hull(
        [
            (along * scale, y, side * half * scale)
            for along, half in outline
            for side in (-1, 1)
            for y, scale in ((-0.25, 0.8), (0.4, 1))
        ]
    )
    cabin = box(1.2, 0.6, 0.95, position=(-0.5, 0.7, 0), density=60)
    mast = cylinder(0.04, 2.2, position=(0.5, 1.5, 0), density=200)
    return rigid(
        name, (x, 0, z), hull, cabin, mast, rotation=(0, heading, 0), density=330, color=color, angular_drag=0.3
    )


def _buoy(name: str, x: float, z: float) -> Data:
    tower = _hull(
        [(u * r, y, v * r) for y, r in ((0.25, 0.22), (1.3, 0.06)) for u in (-1, 1) for v in (-1, 1)], density=60
    )
    top, ballast = sphere(0.14, position=(0, 1.42, 0), density=60), sphere(0.15, position=(0, -0.55, 0), density=6000)
    return rigid(
        name,
        (x, 0, z),
        cylinder(0.65, 0.5),
        tower,
        top,
        ballast,
        density=200,
        color=CORAL,
        label=name,
        angular_drag=0.5,
    )
