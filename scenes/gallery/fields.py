"""Wind and force fields."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import TEAL, box, camera, dummy, ground, joint, rigid, shades, sphere
from scenes.reader import from_dict


def wind() -> Scene:
    """A hanging ball leans until tan θ = ½·ρ·Cd·A·v² / ((m − ρ·V)·g). A force field holds beads up in a ring."""
    top, length, radius = 2.6, 1.3, 0.22
    frame = [
        box(4.0, 0.08, 0.08, position=(0, top + 0.04, 0)),
        *(box(0.08, top, 0.08, position=(x, top / 2, 0)) for x in (-1.96, 1.96)),
    ]
    bodies, strings = [ground(), dummy("frame", (-2.3, 0, 0), *frame, material="wood")], []
    for grams, x, color in zip((1600, 600, 250), (-3.85, -2.9, -1.95), shades(3), strict=True):
        name = f"{grams} g"
        place = (x, top - length, 0.0)
        bodies.append(rigid(name, place, sphere(radius), mass=grams / 1000, drag=1, color=color, label=name))
        strings.append(joint("distance", f"{name} string", name, "frame", anchor_b=(x, top, 0)))
    for index in range(10):
        angle = math.tau * index / 10
        place = (2.5 + 0.9 * math.cos(angle), 0.4 + 0.1 * index, 0.9 * math.sin(angle))
        bodies.append(rigid(f"bead {index + 1}", place, sphere(0.11), mass=0.1, drag=1, color=TEAL))
    # In a stronger wind, balls this big near the drag crisis, where Cd is no longer one number.
    breeze = {
        "type": "wind",
        "name": "breeze",
        "position": (-2.3, 1.5, 0),
        "size": (4.6, 3, 2),
        "velocity": (6.5, 0, 0),
    }
    whirl = {"type": "force", "name": "whirl", "position": (2.5, 1.7, 0), "radius": 1.7, "push": -2, "swirl": 0.42}
    return from_dict(
        {
            "title": "Wind",
            "description": "Wind leans the lightest ball the most. Beside it, a force field pulls and swirls beads.",
            "duration": 10,
            "look": {"preset": "night"},
            "camera": camera((0.4, 4.2, 11.5), (-0.05, 1.5, 0), 28),
            "bodies": bodies,
            "joints": strings,
            "fields": [breeze | {"label": "wind, 6.5 m/s"}, whirl | {"label": "force field"}],
        }
    )
