"""Bodies that pull each other."""

import math
from typing import Final

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import AMBER, BLUE, CHALK, CORAL, TEAL, camera, dummy, ground, rigid, sphere
from scenes.reader import from_dict

NIGHT: Final = "#161c33"
DOT_SECONDS: Final = 0.0625


def orbits() -> Scene:
    """Kepler's laws: each body passes a dot in the same time, and its year squared goes with its orbit's size cubed."""
    pull, sun = 40.0, 1e6  # G·M, and M.
    bodies = [
        ground(-0.6, color=NIGHT, collides_with=[]),
        rigid("sun", (0, 0, 0), sphere(0.55), mass=sun, immovable=True, color=AMBER),
    ]
    for name, year, eccentricity, turn, radius, color in (
        ("2 s", 2, 0, 0.9, 0.15, CORAL),
        ("4 s", 4, 0, 3.6, 0.22, TEAL),
        ("8 s", 8, 0, 5.2, 0.3, BLUE),
        ("comet", 8, 0.72, 0.15, 0.12, CHALK),
    ):
        size = (pull * (year / math.tau) ** 2) ** (1 / 3)
        far, out = size * (1 + eccentricity), np.array([math.cos(turn), 0, -math.sin(turn)])
        ahead = np.cross((0, 1, 0), out)
        velocity = ahead * math.sqrt(pull * (1 - eccentricity) / far)
        keys = {"mass": 1, "velocity": velocity.tolist(), "color": color, "label": name, "collides_with": []}
        bodies.append(rigid(name, (far * out).tolist(), sphere(radius), **keys))
        # Kepler's equation, from the far end: M = E + e·sin E.
        means = anomalies = np.arange(0, 1, DOT_SECONDS / year) * math.tau
        for _ in range(60):
            anomalies = means - eccentricity * np.sin(anomalies)
        along, across = np.cos(anomalies) + eccentricity, math.sqrt(1 - eccentricity**2) * np.sin(anomalies)
        places = (size * (np.outer(along, out) + np.outer(across, ahead))).round(4).tolist()
        dots = [sphere(0.028, position=place) for place in places]
        bodies.append(dummy(f"{name} track", (0, 0, 0), *dots, color=color, collides_with=[]))
    return from_dict(
        {
            "title": "Orbits",
            "description": "Planets and a comet fall round a sun. Each passes a dot in the same time, as Kepler found.",
            "duration": 16,
            "world": {"gravity": (0, 0, 0), "mutual_gravity": pull / sun, "timestep": 1 / 240},
            "look": {"preset": "night", "grid": 0},
            "camera": camera((1.4, 11.5, 10.5), (1.4, 0, 0.45), 29),
            "bodies": bodies,
        }
    )
