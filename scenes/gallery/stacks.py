"""Things that stand until they are knocked down."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import Data, box, camera, ground, rigid, shades, sphere
from scenes.reader import from_dict


def freezing() -> Scene:
    """A pile at rest freezes as one, and a touch wakes all of it."""
    return from_dict(
        {
            "title": "Freezing",
            "description": "A pyramid comes to rest and freezes, turning blue. A ball wakes it, and it freezes again.",
            "duration": 10,
            "tint_frozen": True,
            "look": {"preset": "studio"},
            "camera": camera((4.4, 3.0, 7.6), (-0.3, 1.2, -0.1), 31),
            # The gaps give it something to settle from.
            "bodies": [
                ground(),
                *_wall(6, 0.5, gap=0.02),
                rigid("ball", (-2.2, 0.35, 3), sphere(0.35), density=1000, rolling_resistance=0.15, material="rubber"),
            ],
            "events": [
                {"time": 1.2, "caption": "At rest, bodies freeze and cost no time", "over": 1.6},
                {"time": 3, "set": "ball.velocity", "to": (4.4, 5, -6)},
                {"time": 3.4, "caption": "A touch wakes the whole pile", "over": 2},
            ],
        }
    )


def dominoes() -> Scene:
    """Each domino topples the next, to the end of the spiral."""
    count, height, spacing = 90, 0.8, 0.45
    bodies, angle = [ground()], 0.0
    for index, color in enumerate(shades(count)):
        radius = 4.2 - 0.19 * angle
        position = (radius * math.sin(angle), height / 2, radius * math.cos(angle))
        bodies.append(
            rigid(
                f"domino {index + 1}",
                position,
                box(0.1, height, 0.4),
                rotation=(0, math.degrees(angle), 0),
                friction=0.35,
                color=color,
            )
        )
        angle += spacing / radius
    return from_dict(
        {
            "title": "Dominoes",
            "description": "One push runs through a spiral of 90 dominoes.",
            "duration": 15,
            "look": {"preset": "dark"},
            "camera": camera((0.3, 8, 10.5), (0.3, -0.2, 0.6), 30),
            "bodies": bodies,
            "events": [{"time": 0.5, "impulse": (6, 0, 0), "on": "domino 1", "at": (0, 0.9 * height, 4.2)}],
        }
    )


def pyramid() -> Scene:
    """A wall of 210 cubes stands still until a heavy ball goes through it."""
    return from_dict(
        {
            "title": "Pyramid",
            "description": "210 cubes stand without a tremor, until an iron ball goes through them.",
            "duration": 10,
            "look": {"preset": "sunset"},
            "camera": camera((11, 4, 19), (0, 4.5, -0.5)),
            "bodies": [
                ground(),
                *_wall(20, 0.5),
                rigid("ball", (-3, 0.8, 7), sphere(0.8), density=7800, rolling_resistance=0.2, material="steel"),
            ],
            "events": [{"time": 2, "set": "ball.velocity", "to": (5, 6.5, -12)}],
        }
    )


def _wall(base: int, side: float, gap: float = 0) -> list[Data]:
    """Return a triangle of cubes, `base` wide at the bottom."""
    return [
        rigid(
            f"cube {row + 1}-{column + 1}",
            (1.04 * side * (column - (base - row - 1) / 2), side / 2 + row * (side + gap), 0),
            box(side, side, side),
            color=color,
        )
        for row, color in enumerate(shades(base))
        for column in range(base - row)
    ]
