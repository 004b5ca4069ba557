"""Things that hang and swing."""

import math
from typing import Final

from physics.model.scene import Scene
from scenes.gallery.props import (
    WOOD,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    ground,
    joint,
    rigid,
    shades,
    sphere,
)
from scenes.reader import from_dict

_GRAVITY: Final = 9.81


def pendulums() -> Scene:
    """A period is 2π·√(l/g). The lengths give from 15 to 26 swings in 30 s, so then all are in line again."""
    top, angle, radius, cycle, count = 1.3, math.radians(18), 0.045, 30, 12
    # A wide swing takes a little longer than a narrow one.
    slowing = 1 + angle**2 / 16 + 11 * angle**4 / 3072
    frame = [
        box(1.9, 0.04, 0.05, position=(0, top + 0.02, 0)),
        *(box(0.04, top, 0.05, position=(x, top / 2, 0)) for x in (-0.93, 0.93)),
        *(box(0.08, 0.03, 0.7, position=(x, 0.015, 0)) for x in (-0.93, 0.93)),
    ]
    bodies, joints = [ground(), dummy("frame", (0, 0, 0), *frame, material="wood")], []
    for index, color in enumerate(shades(count)):
        swings, x = 15 + index, 0.14 * (index - (count - 1) / 2)
        length = _GRAVITY * (cycle / swings / slowing / (2 * math.pi)) ** 2
        place = (x, top - length * math.cos(angle), length * math.sin(angle))
        bodies.append(rigid(f"bob {swings}", place, sphere(radius), mass=1, color=color, freezable=False))
        joints.append(joint("distance", f"string {swings}", f"bob {swings}", "frame", anchor_b=(x, top, 0)))
    return from_dict(
        {
            "title": "Pendulums",
            "description": "Twelve pendulums, each shorter than the last, weave waves and line up again at 30 s.",
            "duration": cycle,
            "look": {"preset": "dark"},
            "camera": camera((2.9, 1.45, 2.5), (0.1, 0.6, 0), 28),
            "bodies": bodies,
            "joints": joints,
        }
    )


def newtons_cradle() -> Scene:
    """Equal balls that bounce fully trade velocities, so the one that strikes stops and only the last flies out."""
    top, length, radius, gap, lift, spread = 0.8, 0.55, 0.07, 0.001, math.radians(38), 0.2
    rails = [cylinder(0.012, 1.4, position=(0, top, z), rotation=(0, 0, 90)) for z in (-spread, spread)]
    for x, z in ((x, z) for x in (-0.7, 0.7) for z in (-spread, spread)):
        rails += [cylinder(0.012, top, position=(x, top / 2, z)), sphere(0.012, position=(x, top, z))]
    bodies = [
        ground(),
        dummy("base", (0, 0.025, 0), box(1.56, 0.05, 0.56), material="wood", color=WOOD),
        dummy("frame", (0, 0, 0), *rails, material="steel"),
    ]
    joints: list[Data] = []
    for index in range(5):
        name, x, angle = f"ball {index + 1}", (index - 2) * (2 * radius + gap), 0 if index else lift
        place = (x - length * math.sin(angle), top - length * math.cos(angle), 0)
        bodies.append(rigid(name, place, sphere(radius), density=7800, restitution=1, friction=0, material="steel"))
        joints += [
            joint("distance", f"{side} string {index + 1}", name, "frame", anchor_b=(x, top, z))
            for side, z in (("back", -spread), ("front", spread))
        ]
    return from_dict(
        {
            "title": "Newton's cradle",
            "description": "One ball swings in and stops dead. The blow passes down the row, and the last flies out.",
            "duration": 10,
            "world": {"bounce_threshold": 0.02},
            "look": {"preset": "studio"},
            "camera": camera((0.4, 0.8, 2.5), (0.02, 0.39, 0), 28),
            "bodies": bodies,
            "joints": joints,
        }
    )
