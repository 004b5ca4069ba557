"""Things that fly: air lifts, turns and slows each by its shape alone."""

import math
from collections.abc import Sequence
from typing import Final

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CHALK,
    CORAL,
    GRASS,
    ROSE,
    SLATE,
    VIOLET,
    WOOD,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    gate,
    ground,
    hull,
    joint,
    rigid,
    sphere,
)
from scenes.reader import from_dict

_AIR: Final = {"air_density": 1.2}
_ALONG_X: Final = (0, 0, 90)


def gliders() -> Scene:
    """A balanced glider goes several metres for each that it sinks, and a nose-heavy one dives.

    An arrow's vanes turn it into its flight, and a canopy fills and lets its crate down at a steady speed.
    """
    height, start = 2.6, -5.5
    planes = [
        _glider(name, (start + 0.6, height + 0.2, z), balance, color)
        for name, z, balance, color in (("balanced", 0.2, -0.02, AMBER), ("nose-heavy", 2.6, 0.16, VIOLET))
    ]
    legs = [box(0.08, height, 0.08, position=(x, height / 2, z)) for x in (-0.7, 0.3) for z in (-0.3, 2.9)]
    rails = [box(0.06, 0.06, 3.2, position=(x, height / 2, 1.3)) for x in (-0.7, 0.3)]
    tower = dummy("tower", (start - 0.4, 0, 0), box(1.2, 0.08, 3.4, position=(-0.2, height, 1.3)), *legs, *rails)
    target = (5.4, 0.0, -2.2)
    rings = [
        dummy(f"target ring {index + 1}", target, cylinder(radius, 0.02 + 0.01 * index), color=color)
        for index, (radius, color) in enumerate([(1.0, CHALK), (0.75, BLUE), (0.5, CORAL), (0.25, AMBER)])
    ]
    canopy, lines = _parachute((3.2, 4.0, -6.4))
    return from_dict(
        {
            "title": "Gliders",
            "description": "Wings glide, vanes turn an arrow and a canopy fills. Move a glider's centre of mass.",
            "duration": 4.5,
            "world": _AIR,
            "camera": camera((12, 5.6, 10.5), (0.6, 1.9, -0.4), 31),
            "bodies": [
                ground(color=GRASS),
                tower | {"color": WOOD, "material": "wood"},
                *planes,
                _arrow((start + 0.6, 0.8, target[2]), 10.1, 52),
                *rings,
                *canopy,
            ],
            "joints": lines,
            "fields": [gate("turf", (target[0], 0.06, target[2]), (2, 0.12, 2), visible=False)],
            "events": [
                {"time": 0, "caption": "Air lifts, turns and slows each by its shape alone", "over": 2},
                {"when": "turf", "set": "arrow.immovable", "to": True},
            ],
        }
    )


def _glider(name: str, position: Sequence[float], balance: float, color: str) -> Data:
    """Return a glider of flat plates that flies along X. Its centre of mass is `balance` ahead of mid-wing."""
    # The wings' tips are raised, which rolls it level.
    wings = [box(0.3, 0.006, 0.75, position=(0, 0.04, 0.373 * side), rotation=(-6 * side, 0, 0)) for side in (-1, 1)]
    return rigid(
        name,
        position,
        *wings,
        box(0.2, 0.006, 0.6, position=(-0.85, 0, 0), rotation=(0, 0, -4)),
        box(0.2, 0.2, 0.006, position=(-0.85, 0.105, 0)),
        box(1.4, 0.03, 0.02, position=(-0.25, -0.02, 0)),
        mass=0.15,
        center_of_mass=(balance, 0, 0),
        velocity=(3.8, -0.4, 0),
        color=color,
        label=name,
        show=["trail"],
    )


def _arrow(position: Sequence[float], speed: float, degrees: float) -> Data:
    """Return an arrow that is shot up along X. It is as long as a javelin, so as to be seen."""
    head = [(0.9, 0, 0), *((0.7, 0.045 * y, 0.045 * z) for y, z in ((1, 0), (0, 1), (-1, 0), (0, -1)))]
    angle = math.radians(degrees)
    return rigid(
        "arrow",
        position,
        cylinder(0.015, 1.4, rotation=_ALONG_X),
        hull(head),
        box(0.3, 0.2, 0.003, position=(-0.55, 0, 0)),
        box(0.3, 0.003, 0.2, position=(-0.55, 0, 0)),
        mass=0.3,
        center_of_mass=(0.3, 0, 0),
        rotation=(0, 0, degrees),
        velocity=(round(speed * math.cos(angle), 2), round(speed * math.sin(angle), 2), 0),
        color=ROSE,
        label="arrow",
        show=["trail"],
    )


def _parachute(position: Sequence[float], size: float = 2.0, load: float = 0.5) -> tuple[list[Data], list[Data]]:
    """Return the bodies and joints of a crate at `position`, under a square canopy that is `size` above it."""
    x, y, z = position
    side, fabric = size / 7, 0.06 * size**2
    canopy = {"type": "cloth", "name": "canopy", "position": (x, y + size, z), "size": (size, size), "color": CORAL}
    bodies = [
        canopy | {"resolution": (25, 25), "mass": fabric, "thickness": size / 400, "self_collision": False},
        rigid("crate", position, box(side, side, side), mass=load, material="wood", color=WOOD),
    ]
    joints, hook, marks = [], (x, y + side / 2, z), np.linspace(-0.5, 0.5, 5).tolist()
    rim = [(x + u * size, y + size, z + v * size) for u in marks for v in marks if 0.5 in (abs(u), abs(v))]
    reach = math.dist(rim[0], hook)  # Lines of one length draw the corners down, and round the dome.
    for number, at in enumerate(rim, 1):
        # A pin ties to a solid, so each line meets the canopy at a knot.
        knot = f"knot {number}"
        bodies.append(rigid(knot, at, sphere(size / 200), mass=fabric / 40, locked=("rx", "ry", "rz"), color=CHALK))
        joints += [
            joint("pin", f"hem {number}", "canopy", knot, anchor=at, visible=False),
            joint(
                "distance", f"line {number}", knot, "crate", anchor=at, anchor_b=hook, limits=(0, reach), color=SLATE
            ),
        ]
    return bodies, joints
