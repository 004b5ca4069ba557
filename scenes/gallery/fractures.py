"""Things that break."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import AMBER, CORAL, SAND, SLATE, box, camera, dummy, fracture, ground, joint, rigid, sphere
from scenes.reader import from_dict


def window_pane() -> Scene:
    """The ball flies on through the pane, slower, and the shards weigh what the pane did."""
    width, height, sill = 1.8, 1.5, 0.5
    frame = [
        *(
            box(0.1, sill + height + 0.1, 0.14, position=(x * (width + 0.1) / 2, (sill + height + 0.1) / 2, 0))
            for x in (-1, 1)
        ),
        *(box(width, 0.1, 0.14, position=(0, y, 0)) for y in (sill - 0.05, sill + height + 0.05)),
        *(box(0.1, 0.08, 0.9, position=(x * (width + 0.1) / 2, 0.04, 0)) for x in (-1, 1)),
    ]
    return from_dict(
        {
            "title": "Window pane",
            "description": "Cracks run out from wherever the ball hits. Raise Break impulse until it bounces off.",
            "duration": 5,
            "look": {"preset": "night", "sun_azimuth": 70},
            "camera": camera((2.6, 1.7, 4), (0, 0.92, 0.3)),
            "bodies": [
                fracture(
                    "pane",
                    (0, sill + height / 2, 0),
                    box(width - 0.004, height - 0.004, 0.012),
                    material="glass",
                    density=2500,
                    friction=0.3,
                    immovable=True,
                    pattern="crack",
                    piece_count=90,
                    break_impulse=6,
                ),
                rigid(
                    "ball",
                    (-0.3, 0.6, -5.4),
                    sphere(0.13),
                    mass=7,
                    velocity=(0.6, 4.3, 9),
                    color=CORAL,
                    rolling_resistance=0.3,
                    restitution=0.3,
                ),
                dummy("frame", (0, 0, 0), *frame, material="wood"),
                ground(),
            ],
        }
    )


def wrecking_ball() -> Scene:
    """The wall stands under its own weight, and breaks where the ball meets it."""
    hook, reach, swing = (-0.9, 7.0, 0.0), 5.3, math.radians(62)
    way = (-math.sin(swing), -math.cos(swing), 0.0)
    eye, ball = (
        tuple(start + along * length for start, along in zip(hook, way, strict=True))
        for length in (reach - 0.55, reach)
    )
    slabs = [
        fracture(
            f"slab {3 * row + column + 1}",
            (0, 0.75 + 1.5 * row, 1.5 * (column - 1)),
            box(0.22, 1.5, 1.49),
            material="concrete",
            density=1200,
            piece_count=28,
            break_impulse=500,
            seed=3 * row + column,
        )
        for row in range(2)
        for column in range(3)
    ]
    gantry = [
        *(box(0.25, 7.25, 0.25, position=(0, 3.625, z)) for z in (-3.4, 3.4)),
        box(0.25, 0.25, 7.05, position=(0, 7.15, 0)),
    ]
    return from_dict(
        {
            "title": "Wrecking ball",
            "description": "Two tonnes on a rope against a wall. Lighten the ball, or strengthen a slab.",
            "duration": 8,
            "look": {"preset": "sunset", "sun_azimuth": 115},
            "camera": camera((10.5, 1.9, 8.6), (0, 2.7, 0), 36),
            "bodies": [
                *slabs,
                rigid("ball", ball, sphere(0.55), mass=2000, material="steel", color=SLATE),
                {"type": "rope", "name": "rope", "points": (hook, eye), "radius": 0.035, "mass": 15, "color": SAND},
                dummy("gantry", (hook[0], 0, 0), *gantry, color=AMBER),
                ground(),
            ],
            "joints": [
                joint("pin", "hook", "rope", None, anchor=hook),
                joint("pin", "eye", "rope", "ball", anchor=eye),
            ],
        }
    )


def ice() -> Scene:
    """The floes weigh what the slab did, and each floats with 92% of it under water."""
    return from_dict(
        {
            "title": "Ice",
            "description": "A boulder breaks a slab of ice and sinks. The floes float with a twelfth above the water.",
            "duration": 10,
            "look": {"preset": "night", "sun_strength": 1.4},
            "camera": camera((4.8, 5.6, 10), (0.15, -0.8, 0)),
            "bodies": [
                {"type": "water", "name": "water", "size": (7, 1.6, 6), "tank": True, "color": "#2a93c4"},
                fracture(
                    "slab",
                    (0, -0.0834, 0),
                    box(3.6, 0.2, 3),
                    material="ice",
                    density=917,
                    friction=0.05,
                    pattern="crack",
                    piece_count=30,
                    break_impulse=600,
                ),
                rigid("boulder", (0.3, 3.5, 0.2), sphere(0.42), density=2700, material="concrete"),
                ground(-1.7),
            ],
        }
    )
