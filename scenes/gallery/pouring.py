"""Liquid that is poured, let loose and put to work."""

import itertools
import math
from collections.abc import Sequence
from typing import Final

import numpy as np

from physics.model.scene import Scene
from scenes.gallery.props import (
    AMBER,
    CHALK,
    CORAL,
    GRASS,
    ROSE,
    SAND,
    SLATE,
    STONE,
    TEAL,
    VIOLET,
    WOOD,
    Data,
    box,
    camera,
    cylinder,
    dummy,
    frame,
    ground,
    hull,
    joint,
    liquid,
    rigid,
    sphere,
    tap,
    water,
)
from scenes.reader import from_dict

G: Final = 9.81
# Martin and Moyce (1952), figure 3, as PySPH read it: a column 2.25 in wide and twice as high. With a for its width,
# each pair is the time, t·√(2g/a), and the front's distance from the back wall over a.
MARTIN_MOYCE: Final = ((0.832, 1.217), (1.219, 1.474), (1.997, 2.292), (2.547, 2.995), (3.345, 4.134), (4.034, 4.944))
_DECOR: Final[Data] = {"collides_with": ()}


def _tube(radius: float, wall: float, bottom: float, top: float, x: float = 0, sides: int = 24) -> list[Data]:
    """Return the staves of an upright tube with this inner radius."""
    return [
        hull(
            [
                (x + out * math.cos(angle), y, out * math.sin(angle))
                for angle, out, y in itertools.product(edges, (radius, radius + wall), (bottom, top))
            ]
        )
        for edges in itertools.pairwise((np.arange(sides + 1) + 0.5) * math.tau / sides)
    ]


def _rod(start: Sequence[float], end: Sequence[float], radius: float) -> Data:
    """Return a capsule between two points."""
    x, y, z = along = np.subtract(end, start)
    turn = np.degrees([math.atan2(math.hypot(x, z), y), math.atan2(x, z), 0]).round(3).tolist()
    middle = (np.add(start, end) / 2).round(6).tolist()
    length = round(float(np.linalg.norm(along)) + 2 * radius, 6)
    return {"type": "capsule", "radius": radius, "height": length, "position": middle, "rotation": turn}


def _pipe(spout: Sequence[float], height: float, rise: float, foot: tuple[float, float], radius: float) -> Data:
    """Return the standpipe of a tap that is `height` over the floor. Its `foot` is an offset in X and Z."""
    x, z = foot
    rods = _rod((x, -height, z), (x, rise, z), radius), _rod((x, rise, z), (0, rise, 0), radius)
    return dummy("pipe", spout, *rods, material="steel", **_DECOR)


def pour() -> Scene:
    """A litre from the tap is still a litre after it is poured: it weighs 9.8 N, and fills the glass to its mark."""
    radius, height, wall, lip = 0.055, 0.15, 0.004, (-0.13, 0.154, 0)
    width, pan, jet, seconds = 0.12, 0.03, 0.014, 2
    # The jug's origin is its lip, which it turns about.
    middle = -radius - wall
    bend = [
        (2 * middle - 0.003 - 0.042 * math.sin(a), -0.07 + 0.048 * math.cos(a), 0) for a in np.linspace(0, math.pi, 19)
    ]
    jug = [
        *_tube(radius, wall, -height - wall, 0, middle),
        cylinder(radius + wall / 2, wall, position=(middle, -height - wall / 2, 0)),
        *(_rod(a, b, 0.006) for a, b in itertools.pairwise(bend)),
    ]
    spout, level = (lip[0] + middle, 0.24, 0), 0.001 / width**2
    marks = [
        box(0.03 if step % 5 == 0 else 0.014, 0.001, 0.0004, position=(0, level * step / 10, 0))
        for step in range(1, 11)
    ]
    glass = (0.1, pan + wall, 0)
    return from_dict(
        {
            "title": "Pour",
            "description": "A tap runs a litre into a jug, which pours it into a glass on a scale.",
            "duration": 11,
            "look": {"preset": "studio"},
            "camera": camera((0.08, 0.31, 0.88), (-0.03, 0.145, 0), 30),
            "bodies": [
                liquid("water", spout, None, 0.005),
                dummy("jug", lip, *jug, color=CORAL),
                rigid(
                    "glass",
                    glass,
                    box(width + 2 * wall, wall, width + 2 * wall, position=(0, -wall / 2, 0)),
                    *frame(width, width, wall, 0, 0.115),
                    density=2500,
                    gravity_scale=0,  # The scale is tared.
                    material="glass",
                ),
                dummy("marks", (glass[0], glass[1], width / 2 + wall), *marks, color=SLATE, **_DECOR),
                dummy("scale", (glass[0], 0, 0), box(0.16, 0.02, 0.16, position=(0, 0.01, 0)), color=TEAL),
                dummy("pan", (glass[0], 0.025, 0), box(0.14, 0.009, 0.14), material="steel", **_DECOR),
                dummy("dial", (glass[0] + 0.13, 0.02, 0.05), label="{load cell.force.y:.1f} N"),
                _pipe(spout, spout[1], 0.04, (0, -0.12), 0.012),
                ground(),
            ],
            "joints": [joint("fixed", "load cell", "glass", None, visible=False)],
            "fields": [tap("tap", "water", spout, radius=jet, speed=round(0.001 / (math.pi * jet**2 * seconds), 4))],
            "events": [
                {"time": 0, "caption": "One litre from the tap", "over": 2.5},
                {"time": seconds, "set": "tap.speed", "to": 0},
                {"time": 2.4, "set": "jug.position", "to": (0.03, 0.2, 0), "over": 1.4},
                {"time": 3, "set": "jug.rotation", "to": (0, 0, -108), "over": 5},
                {"time": 3.9, "set": "jug.position", "to": (0.085, 0.18, 0), "over": 2.4},
                {"time": 8.2, "set": "jug.position", "to": (0.025, 0.2, 0), "over": 1},
                {"time": 8.4, "set": "jug.rotation", "to": (0, 0, 0), "over": 1.4},
                {"time": 9.6, "set": "jug.position", "to": lip, "over": 1.2},
                {"time": 8.2, "caption": "It fills the glass to the litre mark, and weighs 9.8 N", "over": 3},
            ],
        }
    )


def dam_break() -> Scene:
    """The front runs about a tenth ahead of Martin and Moyce's, scaled to a column 3 m wide."""
    width, breadth, length, start = 3.0, 3.75, 20.0, 1.0
    marks, events = [], []
    for number, (time, front) in enumerate(MARTIN_MOYCE[1:], 1):
        name, seconds = f"mark {number}", time * math.sqrt(width / (2 * G))
        post = cylinder(0.07, 0.9, position=(0, 0.45, 0)), sphere(0.26, position=(0, 1, 0))
        keys = {"color": SLATE, "label": f"{seconds:.2f} s", "group": "marks", **_DECOR}
        marks.append(dummy(name, (round(front * width, 3), 0, breadth / 2 + 0.25), *post, **keys))
        events.append({"time": round(start + seconds, 3), "set": f"{name}.color", "to": CORAL})
    crates = [
        rigid(f"crate {number}", (x, y, z), box(1, 1, 1), density=400, color=color, material="wood")
        for number, (x, y, z, color) in enumerate(
            [(16.6, 0.5, -0.6, AMBER), (16.6, 0.5, 0.6, TEAL), (16.6, 1.5, 0, ROSE)], 1
        )
    ]
    height = 2 * width + 0.4
    return from_dict(
        {
            "title": "Dam break",
            "description": "A wall of water 6 m high is let go. Each mark turns red when a measured front reached it.",
            "duration": 10,
            "camera": camera((13, 8.5, 24), (9.6, 2.7, 0), 33),
            "bodies": [
                liquid("water", (width / 2, width, 0), (width, 2 * width, breadth), width / 16),
                dummy("dam", (width + 0.15, height / 2, 0), box(0.3, height, breadth), color=SLATE),
                dummy(
                    "flume",
                    (0, height / 2, 0),
                    box(length, height, 0.4, position=(length / 2, 0, -breadth / 2 - 0.2)),
                    box(0.4, height, breadth + 0.5, position=(-0.2, 0, -0.15)),
                    box(length + 0.8, 0.4, breadth + 1.2, position=(length / 2, -height / 2 - 0.2, 0.1)),
                    color=CHALK,
                ),
                dummy(
                    "window",
                    (0, height / 2, 0),
                    box(length, height, 0.1, position=(length / 2, 0, breadth / 2 + 0.05)),
                    box(0.1, height, breadth + 0.5, position=(length + 0.05, 0, -0.15)),
                    material="glass",
                ),
                *marks,
                *crates,
                ground(-0.4),
            ],
            "events": [
                {"time": 0, "caption": "Each mark turns red when Martin and Moyce's front reached it", "over": 4},
                {"time": start, "remove": "dam"},
                *events,
                {"time": 4, "caption": "Scaled to this size, theirs ran about a tenth behind this one", "over": 4},
            ],
        }
    )


def _plank(start: tuple[float, float], end: tuple[float, float], turn: float, thickness: float, width: float) -> Data:
    """Return a board of a wheel about Z, between two points given by radius and degrees past `turn`."""
    a, b = (out * np.exp(1j * math.radians(turn + angle)) for out, angle in (start, end))
    middle, slope = (a + b) / 2, round(float(np.angle(b - a, deg=True)), 3)
    place = (round(float(middle.real), 4), round(float(middle.imag), 4), 0)
    return box(round(float(abs(b - a)) + thickness / 2, 4), thickness, width, position=place, rotation=(0, 0, slope))


def water_wheel() -> Scene:
    """An overshot wheel turns most of its water's fall into work: here, about 60%."""
    radius, drum, width, hub, buckets = 1.0, 0.68, 0.45, (0, 1.15, 0), 12
    pitch, across = 360 / buckets, {"rotation": (90, 0, 0)}
    boards = [
        _plank(start, end, pitch * number, 0.025, width)
        for number in range(buckets)
        for start, end in (((drum, 0), (drum, pitch)), ((drum, 0), (0.84, 0)), ((0.84, 0), (radius, 20)))
    ]
    spokes = [box(2 * drum - 0.04, 0.07, 0.07, rotation=(0, 0, turn)) for turn in (0, 60, 120)]
    shroud = [stave | across for stave in _tube(drum - 0.04, radius - drum + 0.05, -width / 2 - 0.03, -width / 2)]
    pane = cylinder(radius, 0.02, position=(0, 0, width / 2 + 0.01), **across)
    roof = hull([(x * half, y, z) for half, y in ((1.9, 0), (0, 1.2)) for x in (-1, 1) for z in (-1.45, 1.45)])
    trough = [box(2.6, 0.04, 0.4, position=(-1.3, -0.02, 0))]
    trough += [box(2.6, 0.22, 0.04, position=(-1.3, 0.07, side)) for side in (-0.18, 0.18)]
    trough.append(box(0.04, 0.22, 0.32, position=(-2.58, 0.07, 0)))
    posts = [box(0.1, 2.9, 0.1, position=(x, -1.49, 0)) for x in (-1.2, -2.4)]
    return from_dict(
        {
            "title": "Water wheel",
            "description": "The weight in its buckets turns a wheel against a load. Change the axle's damping.",
            "duration": 14,
            "look": {"preset": "sunset", "sun_elevation": 24},
            "camera": camera((2.3, 2.6, 5.9), (-0.3, 1.2, 0), 32),
            "bodies": [
                liquid("stream", (0, 2.3, 0), None, 0.025),
                water("pond", (0, 0, 1), (7, 0.7, 3.2), interaction=0.5, absorb_edges=True),
                rigid(
                    "wheel",
                    hub,
                    *boards,
                    *spokes,
                    cylinder(0.09, 0.86, position=(0, 0, -0.12), **across),
                    density=600,
                    color=WOOD,
                    material="wood",
                ),
                rigid("shroud", hub, *shroud, density=600, color=SAND),
                rigid("window", hub, pane, mass=15, material="glass"),
                dummy("race", (-0.25, 2.25, 0), *trough, *posts, color=WOOD, material="wood"),
                dummy("mill", (0, 1.45, -1.92), box(3.2, 2.7, 2.6), color=CHALK),
                dummy("roof", (0, 2.8, -1.92), roof, color=CORAL),
                dummy("quay", (0, 0, 1), *frame(7, 3.2, 0.25, -0.7, 0.12), color=STONE, material="concrete"),
                dummy("meadow", (0, 0, 1), *frame(7.5, 3.7, 100, -0.7, 0.08), color=GRASS),
                ground(-0.7, color=SAND),
            ],
            "joints": [
                joint("hinge", "axle", "wheel", None, axis=(0, 0, -1), damping=400, visible=False),
                *(joint("fixed", f"{part} bolts", part, "wheel", visible=False) for part in ("shroud", "window")),
            ],
            "fields": [tap("tap", "stream", (-2.3, 2.36, 0), direction=(1, 0, 0), radius=0.09, speed=1.5)],
            "events": [
                {"time": 0, "caption": "38 litres a second fall 2.4 m, which is 880 W", "over": 5},
                {"time": 7, "caption": "The axle takes about 60% of that", "over": 5},
            ],
        }
    )


def syrup() -> Scene:
    """A thick liquid runs down a slope by Huppert's law, x³ = 9·A²·g·sin θ·t / 4ν, where A is its side's area."""
    slope, run, width, heap, start, seconds = 20, 0.75, 0.16, (0.1, 0.06), 1.0, 5
    cos, sin = math.cos(math.radians(slope)), math.sin(math.radians(slope))
    top = run * sin + 0.06

    def placed(along: float, up: float, z: float) -> tuple[float, float, float]:
        return round(along * cos + up * sin, 5), round(top - along * sin + up * cos, 5), z

    tilted = {"rotation": (0, 0, -slope)}
    bodies = [ground()]
    lanes = [("water", 1000, 0.001, None), ("honey", 1420, 10, None), ("treacle", 1420, 80, "#8a3c12")]
    for lane, (name, density, viscosity, color) in enumerate(lanes):
        z = round((lane - 1) * (width + 0.01), 3)
        bodies.append(
            liquid(
                name,
                placed(heap[0] / 2, heap[1] / 2, z),
                (*heap, width),
                0.006,
                density=density,
                viscosity=viscosity,
                color=color,
                **tilted,
            )
        )
        bodies.append(dummy(f"{name} sign", placed(-0.01, 0.1, z), label=name))
        if viscosity > 1:
            front = math.cbrt(9 * math.prod(heap) ** 2 * G * sin * seconds * density / (4 * viscosity))
            line = box(0.006, 0.001, width)
            bodies.append(dummy(f"{name} mark", placed(front, 0, z), line, color=CORAL, **_DECOR, **tilted))
    breadth = 3 * width + 0.04
    rail = ((0, 0), (0, 0.085), (0.12, 0.085), (0.26, 0.025), (0.26, 0))
    walls = [(side * (width + 0.01)) for side in (-1.5, -0.5, 0.5, 1.5)]
    bodies += [
        dummy(
            "slope",
            placed(0, 0, 0),
            box(run, 0.012, breadth, position=(run / 2, -0.006, 0)),
            box(0.01, 0.112, breadth, position=(-0.005, 0.044, 0)),
            color=CHALK,
            **tilted,
        ),
        dummy(
            "rails",
            placed(0, 0, 0),
            *(hull([(x, y, z + side) for x, y in rail for side in (-0.005, 0.005)]) for z in walls),
            *(box(run, 0.025, 0.0098, position=(run / 2, 0.0125, z)) for z in walls),
            color=TEAL,
            **tilted,
        ),
        dummy("sluice", placed(heap[0] + 0.003, 0.05, 0), box(0.006, 0.1, breadth), material="glass", **tilted),
        dummy("trestle", (0.05, (top - 0.03) / 2, 0), box(0.03, top - 0.03, breadth), color=WOOD, material="wood"),
        water("trough", (run * cos + 0.1, 0.035, 0), (0.34, 0.03, breadth + 0.06), tank=True),
    ]
    return from_dict(
        {
            "title": "Syrup",
            "description": "Water, honey and treacle race down a slope. Eight times as thick gets half as far.",
            "duration": 9,
            "look": {"preset": "studio"},
            "camera": camera((1.85, 1.0, 0.72), (0.4, 0.15, 0), 28),
            "bodies": bodies,
            "events": [
                {"time": 0, "caption": "The red lines are where Huppert's law puts each front after 5 s", "over": 4},
                {"time": start, "remove": "sluice"},
                {
                    "time": start + seconds,
                    "caption": "5 s: treacle at 80 Pa·s has gone half as far as honey at 10",
                    "over": 3,
                },
            ],
        }
    )


def leaky_bucket() -> Scene:
    """A jet's speed goes with the root of its depth, as Torricelli found. At this spacing it is 85% of √(2gh)."""
    length, width, height, wall, level, stand, hole = 0.192, 0.336, 0.54, 0.006, 0.48, 0.24, 0.048
    # From the lowest up. They are side by side, so that the jets pass each other.
    holes = [(0.384, 0.108, VIOLET), (0.24, 0, CORAL), (0.12, -0.108, AMBER)]
    x, below = (length + wall) / 2, 0.0
    sides = [box(length + 2 * wall, height, wall, position=(0, height / 2, z * (width + wall) / 2)) for z in (-1, 1)]
    sides.append(box(wall, height, width, position=(-x, height / 2, 0)))
    # A shelf breaks the tap's jet, whose eddies would turn the others upward.
    sides.append(box(length / 2, wall, 0.12, position=(-length / 4, level - 0.08, 0)))
    face, guides = [], []
    for depth, z, color in holes:
        y, speed = level - depth, math.sqrt(2 * G * depth)
        face.append(box(wall, y - hole / 2 - below, width, position=(x, (y - hole / 2 + below) / 2, 0)))
        for near, far in ((-width / 2, z - hole / 2), (z + hole / 2, width / 2)):
            face.append(box(wall, hole, far - near, position=(x, y, (near + far) / 2)))
        below = y + hole / 2
        times = np.arange(0.02, math.sqrt(2 * (stand + y) / G), 0.02).tolist()
        dots = [sphere(0.007, position=(round(speed * t, 4), round(-G * t**2 / 2, 4), 0)) for t in times]
        guides.append(dummy(f"ideal {speed:.1f} m/s", (x, stand + y, z), *dots, color=color, **_DECOR))
    face.append(box(wall, height - below, width, position=(x, (height + below) / 2, 0)))
    hoops = [part for y in (0, height - 0.018) for part in frame(2 * x + wall, width + 2 * wall, 0.006, y, y + 0.02)]
    spout = (-length / 4, stand + height + 0.01, 0)
    return from_dict(
        {
            "title": "Leaky bucket",
            "description": "The deeper the hole, the faster its jet. Shut the tap, and they droop as the level falls.",
            "duration": 10,
            "camera": camera((1.25, 1.0, 2.2), (0.22, 0.41, 0), 32),
            "bodies": [
                liquid("water", (0, stand + level / 2, 0), (length, level, width), 0.012),
                dummy("bucket", (0, stand, 0), *sides, material="glass"),
                dummy("holed side", (0, stand, 0), *face, *hoops, color=TEAL),
                dummy("stand", (0, (stand - 0.2) / 2, 0), box(0.21, stand + 0.2, 0.37), color=WOOD, material="wood"),
                _pipe(spout, spout[1] + 0.2, 0.135, (-0.28, 0), 0.035),
                *guides,
                water("pool", (0.4, 0, 0), (1.9, 0.2, 1.4), interaction=0.3, absorb_edges=True),
                dummy("rim", (0.4, 0, 0), *frame(1.9, 1.4, 0.04, -0.2, 0.03), color=CHALK),
                dummy("deck", (0.4, 0, 0), *frame(1.98, 1.48, 50, -0.2, 0.02), color=SAND),
                ground(-0.2, color=CHALK),
            ],
            "fields": [tap("tap", "water", spout, radius=0.044, speed=1.25)],
            "events": [
                {
                    "time": 0,
                    "caption": "The dots are Torricelli's speed, √(2gh). Holes this coarse give 85% of it",
                    "over": 5,
                },
                {"time": 5, "set": "tap.speed", "to": 0},
                {"time": 5, "caption": "With the tap shut the level falls, and the jets slow", "over": 4},
            ],
        }
    )
