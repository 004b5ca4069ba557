"""A free kick: Magnus lift on a spinning ball."""

from typing import Final

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import AMBER, BLUE, CHALK, GRASS, Data, box, camera, cylinder, dummy, ground, rigid, sphere
from scenes.reader import from_dict

# The goal line is z = 0, and the middle of the goal is x = 0.
GOAL_WIDTH: Final = 7.32
GOAL_HEIGHT: Final = 2.44
_NET_DEPTH: Final = 1.6
_RADIUS: Final = 0.11
_SPOT: Final = (0.0, _RADIUS, 18.0)
_KICK: Final = (6.0, 6.2, -20.5)  # m/s
_SPIN: Final = 63  # rad/s: ten turns in a second.


def free_kick() -> Scene:
    """Two balls leave the spot at one velocity. The one that spins curls round the wall and in; the other goes wide."""
    wall = [
        {"type": "ragdoll", "name": f"defender {index + 1}", "position": (x, 0, _SPOT[2] - 9.15), "limp": False}
        | {"color": BLUE}
        for index, x in enumerate((-0.7, -0.05, 0.6, 1.25))
    ]
    kicks = [
        {"time": 0.5, "set": f"{ball['name']}.{key}", "to": ball[key]}
        for ball in _balls("")
        for key in ("velocity", "angular_velocity")
    ]
    # A stream of balls, each on the heels of the last, draws the two paths in the air.
    stream: list[Data] = [
        {"time": 3 + count / 15, "add": ball} for count in range(24) for ball in _balls(f" {count + 1}")
    ]
    for event in stream[:2]:
        event["add"] |= {"label": event["add"]["name"].removesuffix(" 1")}
    at_rest = {"velocity": (0, 0, 0), "angular_velocity": (0, 0, 0)}
    return from_dict(
        {
            "title": "Free kick",
            "description": "The same kick with and without spin. Spin curls the ball round the wall and into the goal.",
            "duration": 7,
            "world": {"air_density": 1.2},
            "look": {"preset": "night", "sun_color": "#f4f8ff", "sky_light": 0.25},
            "camera": camera((-1.6, 4.2, 30), (1.4, -0.1, 10), 20),
            "bodies": [*_pitch(), *_goal(), *wall, *(ball | at_rest | {"label": ball["name"]} for ball in _balls(""))],
            "events": [
                {"time": 0, "caption": "One kick at 22 m/s, with and without ten turns a second", "over": 2.8},
                *kicks,
                {"time": 3, "caption": "Again and again, to show the two paths", "over": 3},
                *({"time": 3, "remove": ball["name"]} for ball in _balls("")),
                *stream,
            ],
        }
    )


def _balls(suffix: str) -> list[Data]:
    """Return a ball with spin and one without, as they leave the spot. They pass through each other."""
    keys = {"mass": 0.43, "rolling_resistance": 0.3, "layers": ("balls",), "velocity": _KICK}
    return [
        rigid(name + suffix, _SPOT, sphere(_RADIUS), angular_velocity=(0, spin, 0), color=color, **keys)
        | {"collides_with": ("default",)}
        for name, spin, color in (("spin", _SPIN, AMBER), ("no spin", 0, CHALK))
    ]


def _pitch() -> list[Data]:
    """Return the grass, its stripes and its lines, and the boards behind the goal."""
    stripes = [box(90, 0.002, 2.75, position=(0, 0, 1.375 + 5.5 * index)) for index in range(-1, 5)]
    lines = [box(68, 0.006, 0.12)]
    for width, depth in ((18.32, 5.5), (40.32, 16.5)):
        lines.append(box(width, 0.006, 0.12, position=(0, 0, depth)))
        lines += [box(0.12, 0.006, depth, position=(side * width / 2, 0, depth / 2)) for side in (-1, 1)]
    return [
        ground(color=GRASS),
        dummy("stripes", (0, 0, 0), *stripes, color="#6aa85c", collides_with=()),
        dummy("lines", (0, 0, 0), *lines, color=CHALK, collides_with=()),
        dummy("boards", (0, 0.6, -6), box(68, 1.2, 0.2), color="#2f4f6f"),
    ]


def _goal() -> list[Data]:
    """Return the frame, the net as it is seen, and the unseen walls that stop a ball for it."""
    half, height, depth, cord = GOAL_WIDTH / 2, GOAL_HEIGHT, _NET_DEPTH, 0.014
    frame = [
        *(cylinder(0.06, height + 0.12, position=(side * (half + 0.06), height / 2 + 0.06, 0)) for side in (-1, 1)),
        cylinder(0.06, GOAL_WIDTH + 0.12, position=(0, height + 0.06, 0), rotation=(0, 0, 90)),
    ]
    cords = []
    for x in np.linspace(-half, half, 25).round(3).tolist():
        cords += [
            box(cord, height, cord, position=(x, height / 2, -depth)),
            box(cord, cord, depth, position=(x, height, -depth / 2)),
        ]
    for y in np.linspace(0, height, 9)[1:].round(3).tolist():
        cords.append(box(GOAL_WIDTH, cord, cord, position=(0, y, -depth)))
        cords += [box(cord, cord, depth, position=(x, y, -depth / 2)) for x in (-half, half)]
    walls = [
        box(GOAL_WIDTH, height, 0.04, position=(0, height / 2, -depth)),
        box(GOAL_WIDTH, 0.04, depth, position=(0, height, -depth / 2)),
        *(box(0.04, height, depth, position=(x, height / 2, -depth / 2)) for x in (-half, half)),
    ]
    return [
        dummy("goal", (0, 0, 0), *frame, color=CHALK),
        dummy("cords", (0, 0, 0), *cords, color=CHALK, collides_with=()),
        dummy("net", (0, 0, 0), *walls, visible=False),
    ]
