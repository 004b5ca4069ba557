"""Things that spin."""

import math

from physics.model.scene import Scene
from scenes.gallery.props import AMBER, CORAL, VIOLET, box, camera, cylinder, ground, rigid, sphere
from scenes.reader import from_dict


def tumbling_box() -> Scene:
    """A box that sits askew in its body's frame has products of inertia. Without them, its spin is falsely steady."""
    sides, mass, skew = (2.0, 1.1, 0.3), 12, 20
    x, y, z = (mass / 12 * (sum(side**2 for side in sides) - side**2) for side in sides)
    share = math.sin(math.radians(skew)) ** 2
    diagonal = (x + share * (y - x), y + share * (x - y), z)
    twins = [
        rigid(
            name,
            (place, 1.9, 0),
            box(*sides, rotation=(0, 0, skew)),
            mass=mass,
            inertia=inertia,
            angular_velocity=(0, 4, 0),
            gravity_scale=0,
            color=color,
            label=name,
        )
        for name, place, inertia, color in (
            ("full inertia", -1.9, None, CORAL),
            ("diagonal only", 1.9, diagonal, VIOLET),
        )
    ]
    return from_dict(
        {
            "title": "Tumbling box",
            "description": "A spinning box keeps flipping. Its twin, with only its inertia's diagonal, does not.",
            "duration": 12,
            "camera": camera((0, 3.2, 9), (0, 1.65, 0), 30),
            "bodies": [ground(), *twins],
        }
    )


def spinning_top() -> Scene:
    """A fast top precesses at m·g·l / (I·ω): twice the spin, half the rate."""
    lean, tip = 18, 0.005
    axis = (-math.sin(math.radians(lean)), math.cos(math.radians(lean)), 0)
    shapes = [
        sphere(tip),
        cylinder(0.004, 0.15, position=(0, 0.075, 0)),
        cylinder(0.1, 0.02, position=(0, 0.08, 0)),
        sphere(0.011, position=(0, 0.15, 0)),
    ]
    tops = [
        rigid(
            name,
            (x, tip, 0),
            *shapes,
            rotation=(0, 0, lean),
            angular_velocity=[spin * part for part in axis],
            friction=0,
            color=color,
            label=f"{spin} rad/s",
        )
        for name, x, spin, color in (("slow top", -0.17, 100, AMBER), ("fast top", 0.22, 200, CORAL))
    ]
    return from_dict(
        {
            "title": "Spinning top",
            "description": "Two leaning tops on ice circle instead of falling. The faster one circles slower.",
            "duration": 12,
            "camera": camera((0, 0.3, 0.95), (0, 0.085, 0), 28),
            "bodies": [ground(friction=0, material="ice"), *tops],
        }
    )
