"""Machines in which one part works the next."""

from itertools import pairwise
from typing import Final

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CORAL,
    ROSE,
    SAND,
    SLATE,
    STONE,
    TEAL,
    VIOLET,
    Data,
    box,
    camera,
    cone,
    cylinder,
    dummy,
    fracture,
    frame,
    gate,
    ground,
    joint,
    rigid,
    shades,
    sphere,
    thruster,
    wedge,
)
from scenes.reader import from_dict

FORWARD: Final = (0, 0, 1)
TOOTH: Final = 0.025  # Half of the room that is left for teeth between two wheels.


def gearbox() -> Scene:
    """Three stages of 3 to 1 make a motor 27 times as slow and as strong: 45 N·m hold up 500 kg on a 0.25 m pinion."""
    # From the motor to the rack, each turns the next: a name, an axle, a radius, a layer and a colour.
    wheels = (
        ("motor", (-3.0, 0.75), 0.15, 0, SLATE),
        ("first wheel", (-1.95, 1.75), 0.45, 0, TEAL),
        ("first pinion", (-1.95, 1.75), 0.2 - TOOTH, 1, AMBER),
        ("second wheel", (-1.31, 1.27), 0.6 - TOOTH, 1, BLUE),
        ("second pinion", (-1.31, 1.27), 0.2 - TOOTH, 2, AMBER),
        ("third wheel", (-0.67, 1.75), 0.6 - TOOTH, 2, VIOLET),
        ("third pinion", (-0.67, 1.75), 0.25 - TOOTH, 3, AMBER),
    )
    stages = {"belt": 1 / 3, "first shaft": 1, "first mesh": -1 / 3, "second shaft": 1, "second mesh": -1 / 3}
    stages |= {"third shaft": 1, "rack mesh": 0.25}
    bodies = [ground(), dummy("board", (-1.55, 1.3, -0.16), box(3.9, 2.6, 0.12), color=SAND, material="wood")]
    joints: list[Data] = []
    for name, axle, radius, layer, color in wheels:
        disc = cylinder(radius, 0.11, rotation=(90, 0, 0))
        bodies.append(rigid(name, (*axle, 0.14 * layer), disc, density=300, color=color, collides_with=[]))
        joints.append(joint("hinge", f"{name} axle", name, None, axis=FORWARD, motor_force=60 * (name == "motor")))
    joints.append(joint("prismatic", "guide", "rack", None, visible=False))
    ends = pairwise([each["name"] for each in joints])
    joints += [
        joint("gear", name, *pair, ratio=ratio) for (name, ratio), pair in zip(stages.items(), ends, strict=True)
    ]
    tray = box(1.3, 0.08, 0.7, position=(0.71, -0.96, 0.3))
    bodies += [
        rigid("rack", (-0.335, 1.1, 0.42), box(0.12, 2, 0.11), tray, mass=20, color=TEAL),
        rigid("load", (0.45, 0.53, 0.72), box(0.7, 0.7, 0.6), mass=480, color=CORAL, label="{mass:.0f} kg"),
    ]
    return from_dict(
        {
            "title": "Gearbox",
            "description": "A belt, two pairs of gears and a rack: a small, fast motor lifts half a tonne, slowly.",
            "duration": 14,
            "look": {"preset": "studio"},
            "camera": camera((-2.0, 2.3, 8.2), (-1.1, 1.55, 0), 26),
            "bodies": bodies,
            "joints": joints,
            "events": [
                {"time": time, "every": 16, "set": "motor axle.motor_speed", "to": speed, "over": 1}
                for time, speed in ((0, 20), (6, 0), (8, -20), (14, 0))
            ],
        }
    )


def chain_reaction() -> Scene:
    """Each thing sets off the next: a marble, dominoes, a ball, a bucket on a pulley, a fuse, a bomb and a rocket."""
    top, count = 1.6, 9
    bodies = [
        ground(),
        dummy(
            "table",
            (-3.1, top - 0.05, 0),
            box(5.2, 0.1, 1.1),
            *(box(0.12, top - 0.1, 0.12, position=(x, -top / 2, z)) for x in (-2.4, 2.4) for z in (-0.42, 0.42)),
            material="wood",
        ),
        dummy("ramp", (-4.85, top + 0.3, 0), wedge(1.6, 0.6, 0.6), color=STONE),
        rigid(
            "marble",
            (-5.5, top + 0.72, 0),
            sphere(0.16),
            mass=0.7,
            color=SLATE,
            material="steel",
            rolling_resistance=0.01,
        ),
        *(
            rigid(
                f"domino {index + 1}",
                (-3.55 + 0.3 * index, top + 0.3, 0),
                box(0.08, 0.6, 0.3),
                mass=1,
                color=color,
                friction=0.4,
            )
            for index, color in enumerate(shades(count))
        ),
        rigid("ball", (-0.6, top + 0.17, 0), sphere(0.17), mass=2, friction=0.02, color=CORAL),
        rigid(
            "bucket",
            (-0.05, 0.95, 0),
            box(0.8, 0.05, 0.8),
            *frame(0.72, 0.72, 0.04, 0.025, 0.36),
            *(box(0.04, 0.9, 0.04, position=(0, 0.8, z)) for z in (-0.38, 0.38)),
            box(0.04, 0.04, 0.8, position=(0, 1.27, 0)),
            mass=3,
            color=TEAL,
        ),
        rigid("weight", (1.3, 0.2, 0), cylinder(0.18, 0.4), mass=3.6, color=VIOLET),
        dummy(
            "gantry",
            (0, 0, 0),
            box(0.1, 3.3, 0.1, position=(0.62, 1.65, -0.6)),
            box(1.7, 0.2, 0.06, position=(0.62, 3.2, -0.08)),
            box(0.1, 0.1, 0.5, position=(0.62, 3.25, -0.35)),
            material="wood",
        ),
        fracture(
            "bomb",
            (3.1, 0.22, 0),
            sphere(0.22),
            mass=2,
            color=SLATE,
            inner_color=AMBER,
            piece_count=10,
            break_impulse=10,
            rolling_resistance=0.1,
        ),
        *(
            rigid(
                f"crate {row + 1}-{place + 1}",
                (3.1 + x, 0.25 + 0.5 * row, 0),
                box(0.5, 0.5, 0.5),
                mass=2,
                color=(AMBER, BLUE)[(row + place) % 2],
            )
            for row, places in enumerate(((-0.49, 0.49), (-0.45, 0.45), (-0.3, 0.3), (0,)))
            for place, x in enumerate(places)
        ),
        rigid(
            "rocket",
            (5.5, 0.85, -1.6),
            cylinder(0.17, 1),
            cone(0.17, 0.4, sides=20, position=(0, 0.5, 0)),
            *(
                wedge(0.3, 0.7, 0.03, position=(0.3 * x, -0.5, 0.3 * z), rotation=(0, turn, 0))
                for x, z, turn in ((1, 0, 0), (0, -1, 90), (-1, 0, 180), (0, 1, 270))
            ),
            mass=5,
            color=ROSE,
        ),
    ]
    return from_dict(
        {
            "title": "Chain reaction",
            "description": "Dominoes drop a ball in a bucket, whose weight trips a bomb, which starts a rocket.",
            "duration": 7,
            "look": {"preset": "night"},
            "camera": camera((-0.6, 4.0, 15.5), (0, 1.7, 0), 26),
            "bodies": bodies,
            "joints": [
                joint(
                    "pulley",
                    "cord",
                    "bucket",
                    "weight",
                    anchor=(-0.05, 2.22, 0),
                    anchor_b=(1.3, 0.4, 0),
                    wheel=(-0.05, 3.2, 0),
                    wheel_b=(1.3, 3.2, 0),
                ),
                joint("prismatic", "guide", "bucket", None, visible=False),
            ],
            "fields": [
                gate("fuse", (1.3, 1.25, 0), (0.55, 0.1, 0.55)),
                gate("igniter", (4.3, 0.7, 0), (0.06, 1.4, 1)),
                thruster("motor", "rocket", (0, -0.5, 0)),
            ],
            "events": [
                {"when": "fuse", "delay": 0.5, "explode": "bomb", "radius": 2.5, "strength": 15},
                {"when": "igniter", "delay": 0.3, "set": "motor.force", "to": 65, "over": 0.4},
                {"when": "igniter", "delay": 6, "remove": "rocket"},
            ],
        }
    )
