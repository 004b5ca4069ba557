"""Things to drive with the keys. Each first drives itself, by pressing those keys as it passes hidden gates."""

import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    BLUE,
    CHALK,
    CORAL,
    GRASS,
    SLATE,
    STONE,
    WOOD,
    Data,
    box,
    camera,
    cone,
    cylinder,
    dummy,
    gate,
    ground,
    hull,
    joint,
    rigid,
    thruster,
    wedge,
)
from scenes.reader import from_dict

MOON_GRAVITY: Final = 1.62
DIRT: Final = "#cfa877"
PINE: Final = "#3f8559"
MOON: Final = "#8d9099"


def _cue(name: str, position: Sequence[float], size: Sequence[float]) -> Data:
    return gate(name, position, size, visible=False, group="autopilot")


def _taking_over(cues: Sequence[Data], keys: str) -> list[Data]:
    """Return the events by which Enter turns off the autopilot's gates, and lets go of its keys."""
    says = {"extras": {"says": "Take over"}}
    return [
        *({"key": "Enter", "set": f"{cue['name']}.enabled", "to": False, **says} for cue in cues),
        *({"key": "Enter", "lift": key, **says} for key in keys),
    ]


def _grouped(group: str, nodes: Sequence[Data]) -> list[Data]:
    return [node | {"group": group} for node in nodes]


def _held(key: str, path: str, to: Any, says: str, over: float | None = None) -> Data:
    return {"key": key, "set": path, "to": to, "hold": True, "over": over, "extras": {"says": says}}


def _oval(half_length: float, radius: float, height: float) -> Data:
    """Return a thin plate with round ends."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, 25)
    end = np.column_stack([half_length + radius * np.cos(angles), np.zeros(len(angles)), radius * np.sin(angles)])
    return hull([point * (side, 1, 1) + (0, y, 0) for point in end for side in (-1, 1) for y in (-0.1, height)])


def _car(x: float, z: float, turn_radius: float) -> tuple[list[Data], list[Data], list[Data]]:
    """Return the bodies, joints and key events of a car that faces +X."""
    radius, wheelbase = 0.38, 2.1
    spoiler = [box(0.3, 0.05, 1.5, position=(-1.5, 0.58, 0), mass=1)]
    spoiler += [box(0.12, 0.36, 0.06, position=(-1.45, 0.38, side), mass=1) for side in (-0.5, 0.5)]
    profile = ((-1.1, 0, 0.64), (0.8, 0, 0.64), (-0.8, 0.46, 0.54), (0.25, 0.46, 0.54))
    cabin = hull([np.multiply(corner, (1, 1, side)) for corner in profile for side in (-1, 1)])
    bodies = [
        rigid("car", (x, 0.72, z), box(3.1, 0.44, 1.4, mass=480), *spoiler, center_of_mass=(0, -0.2, 0), color=CORAL),
        rigid("cabin", (x, 0.94, z), cabin, mass=15, color=SLATE),
    ]
    joints, events = [joint("fixed", "roof", "cabin", "car", visible=False)], []
    # A tyre runs on its narrow crown, as a flat tread would scrub in a bend.
    tyre = [cylinder(size, width, rotation=(90, 0, 0)) for size, width in ((radius - 0.015, 0.3), (radius, 0.06))]
    spring = {"spring_stiffness": 16_000, "spring_damping": 1500, "limits": (-0.15, 0.25)}
    for end, along in (("front", wheelbase / 2), ("rear", -wheelbase / 2)):
        for side, across in (("left", -0.88), ("right", 0.88)):
            wheel, axle = f"{end} {side} wheel", f"{end} {side} axle"
            bodies.append(rigid(wheel, (x + along, radius, z + across), *tyre, mass=20, friction=2, material="rubber"))
            joints.append(joint("wheel", axle, wheel, "car", axis=(0, 0, -1), motor_force=220, **spring))
            motor = f"{axle}.motor_speed"
            events += [_held("W", motor, 20, "Forward", 1), _held("S", motor, -10, "Back", 1)]
            # Ackermann's steering: each front wheel stands square to the line from the middle of the turn.
            for key, says, middle in (
                (("A", "Left", -turn_radius), ("D", "Right", turn_radius)) if end == "front" else ()
            ):
                angle = round(math.degrees(math.atan(wheelbase / (across - middle))), 2)
                events.append(_held(key, f"{axle}.steer", angle, says, 0.25))
    return _grouped("car", bodies), _grouped("car", joints), events


def rally() -> Scene:
    """Wheels that grip take a car round the point where their axles' lines meet: here, 7.5 m to its side."""
    half, bend, start = 11.0, 7.5, -3.0
    car, joints, controls = _car(start, bend, bend)
    bodies = [
        ground(friction=1, color=GRASS),
        dummy("track", (0, 0, 0), _oval(half, bend + 3.5, 0.01), color=DIRT, collides_with=[]),
        dummy("infield", (0, 0, 0), _oval(half, bend - 3.5, 0.03), color=GRASS, collides_with=[]),
        dummy("jump", (2, 0.35, -bend), wedge(3.2, 0.7, 4.5), friction=1, color=BLUE),
        *car,
    ]
    trees = [(-11, 0, 3.4), (-7.5, 1.5, 2.6), (9, 1.5, 2.8), (12, 0, 3.6), (-22, -11, 5), (-12, -15, 4), (-3, -14, 5)]
    trees += [(8, -15, 4.4), (19, -13, 5), (27, -4, 4), (-27, 1, 4.4)]
    crowns = [
        cone(h * wide, h * 0.55, sides=9, position=(x, h * up, z))
        for x, z, h in trees
        for wide, up in ((0.3, 0.2), (0.22, 0.48))
    ]
    bodies += [
        dummy("trees", (0, 0, 0), *crowns, color=PINE),
        dummy(
            "trunks",
            (0, 0, 0),
            *(cylinder(0.05 * h, 0.2 * h, position=(x, 0.1 * h, z)) for x, z, h in trees),
            color=WOOD,
        ),
    ]
    out = bend + 3.7
    bodies += [
        rigid(
            f"cone {index + 1}",
            (side * (half + out * math.cos(angle)), 0, out * math.sin(angle)),
            cone(0.26, 0.7, 0.04, 8),
            mass=2,
            color=AMBER,
            group="cones",
        )
        for index, (side, angle) in enumerate((side, math.radians(a)) for side in (-1, 1) for a in range(-90, 91, 30))
    ]
    bodies += [
        rigid(
            f"box {row + 1}-{place + 1}",
            (-8, 0.3 + 0.6 * row, bend + 0.66 * (place - (3 - row) / 2)),
            box(0.6, 0.6, 0.6),
            mass=1.5,
            color=color,
            group="boxes",
        )
        for row, color in enumerate((BLUE, CHALK, BLUE))
        for place in range(4 - row)
    ]
    cues = [
        _cue("first bend", (half + 0.5, 1, bend), (0.1, 2, 6)),
        _cue("second bend", (-half - 0.5, 1, -bend), (0.1, 2, 6)),
        _cue("finish", (-half - 0.5, 1, bend), (0.1, 2, 6)),
    ]
    return from_dict(
        {
            "title": "Rally",
            "description": "A car laps a track by itself. Press Enter to take the wheel, and drive with W, A, S and D.",
            "duration": 15,
            "camera": camera((start + 3, 7.5, bend + 14), (start, 0.7, bend), 34) | {"follow": "car"},
            "bodies": bodies,
            "joints": joints,
            "fields": cues,
            "events": [
                *controls,
                *_taking_over(cues, "WA"),
                {"time": 0, "caption": "Enter takes the wheel"},
                {"time": 0, "press": "W", "hold": True},
                {"when": "first bend", "press": "A", "over": 3.48},
                {"when": "second bend", "press": "A", "over": 3.48},
                {"when": "finish", "lift": "W"},
            ],
        }
    )


def lander() -> Scene:
    """A motor pushes the way that its craft points, so the pilot leans to brake, and stands upright to land."""
    start, moving = (-6.5, 16, 0), {"velocity": (2.3, 0, 0), "angular_drag": 5}
    legs = [
        shape
        for turn in (45, 135, 225, 315)
        for x, z in [(math.sin(math.radians(turn)), math.cos(math.radians(turn)))]
        for shape in (
            cylinder(0.055, 1.75, position=(1.5 * x, -0.8, 1.5 * z), rotation=(-32, turn, 0)),
            cylinder(0.28, 0.07, position=(1.97 * x, -1.55, 1.97 * z)),
        )
    ]
    cabin = [cone(0.95, 0.75, 0.75, 8, position=(0, 0.4, 0)), cone(0.75, 0.5, 0.3, 8, position=(0, 1.15, 0))]
    rocks = [
        (-17, -6, 1.5),
        (-9, 3, 0.7),
        (-7, -9, 2.2),
        (6.5, -5, 1.3),
        (8, 3, 0.6),
        (14, -12, 3),
        (-24, -16, 4),
        (1, -20, 3.4),
    ]
    chance = np.random.default_rng(1)
    boulders = [hull(size * chance.uniform((-1, -0.2, -1), (1, 0.9, 1), (24, 3)) + (x, 0, z)) for x, z, size in rocks]
    cues = [
        _cue(name, (0, height, 0), (60, 0.02, 10)) for name, height in (("lean", 13.5), ("burn", 5.67), ("level", 2))
    ]
    return from_dict(
        {
            "title": "Lander",
            "description": "A craft lands on the Moon by itself. Press Enter to fly it: W fires, and A and D lean.",
            "duration": 7,
            "world": {"gravity": (0, -MOON_GRAVITY, 0)},
            "look": {"preset": "night", "horizon_color": "#0b0d14", "sun_elevation": 30, "grid": 0},
            "camera": camera((-3.5, 24, 20), start, 40) | {"follow": "lander"},
            "bodies": [
                ground(friction=1, color=MOON),
                dummy("pad", (0, 0.1, 0), cone(3.6, 0.2, 3.4, 24, position=(0, -0.1, 0)), friction=1, color=BLUE),
                dummy("rocks", (0, 0, 0), *boulders, color=STONE, material="concrete"),
                # Its angular drag stands for gyroscopes, so that it leans only while a key is held.
                rigid(
                    "lander",
                    start,
                    cone(1.2, 0.8, 1.2, 8, position=(0, -0.4, 0)),
                    *legs,
                    mass=800,
                    friction=1,
                    color=AMBER,
                    group="lander",
                    **moving,
                ),
                rigid("cabin", start, *cabin, mass=200, color=CHALK, label="{speed:.1f} m/s", group="lander", **moving),
            ],
            "joints": [joint("fixed", "bolts", "cabin", "lander", visible=False, group="lander")],
            "fields": [
                thruster("motor", "lander", (0, -0.4, 0), group="lander"),
                thruster("right jet", "cabin", (0.7, 1.1, 0), direction=(-1, 0, 0), group="lander"),
                thruster("left jet", "cabin", (-0.7, 1.1, 0), direction=(1, 0, 0), group="lander"),
                *cues,
            ],
            "events": [
                _held("W", "motor.force", 4000, "Thrust"),
                _held("A", "right jet.force", 1500, "Lean left"),
                _held("D", "left jet.force", 1500, "Lean right"),
                *_taking_over(cues, "WAD"),
                {"time": 0, "caption": "Enter takes the controls"},
                {"when": "lean", "press": "A", "over": 0.6},
                {"when": "burn", "press": "W", "over": 2},
                {"when": "level", "press": "D", "over": 0.6},
            ],
        }
    )
