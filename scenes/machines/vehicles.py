"""A car, a motor boat and a rocket, each driven with W, A, S and D."""

import itertools
import math
from collections.abc import Mapping
from typing import Final

from msgspec.structs import replace

from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.fields import ThrusterField
from physics.model.joints import FixedJoint, WheelJoint
from physics.model.nodes import Node
from physics.model.shapes import Box, Cylinder, Hull
from physics.model.water import Water
from scenes.machines.assembly import Assembly, held

# Seconds in which the motors come up to speed, and the wheels turn to full lock.
THROTTLE_EASE: Final = 0.6
STEERING_EASE: Final = 0.25
REVERSE: Final = 0.6  # Of the forward speed.
LOCK: Final = 32.0  # Degrees.
_GLASS: Final = "#2f3f52"
_RED: Final = "#f2765c"
_CHALK: Final = "#f6f3ec"


def throttle(speeds: Mapping[str, float]) -> list[Event]:
    """Return the events by which W runs some joints' motors at these speeds, and S runs them back."""
    return [
        held(key, f"{joint}.motor_speed", round(share * speed, 2), says, THROTTLE_EASE)
        for key, share, says in (("W", 1.0, "Forward"), ("S", -REVERSE, "Back"))
        for joint, speed in speeds.items()
    ]


def steering(key: str, values: Mapping[str, float]) -> list[Event]:
    """Return the events by which A sets one key of some nodes to these values, and D to their opposites."""
    return [
        held(pressed, f"{name}.{key}", round(side * value, 2), says, STEERING_EASE)
        for pressed, side, says in (("A", 1, "Left"), ("D", -1, "Right"))
        for name, value in values.items()
    ]


def car() -> Assembly:
    """Return a car with a motor and a spring at each wheel. The front pair steers, and pulls most."""
    radius, top_speed = 0.36, 6.5
    cabin = [(x, y, z) for x, y in ((-0.95, 0.17), (0.55, 0.17), (-0.75, 0.56), (0.15, 0.56)) for z in (-0.48, 0.48)]
    roof = Box(size=(0.96, 0.05, 1.0), position=(-0.3, 0.58, 0.0))
    nodes = _welded(
        Rigid(name="car", color=_RED, position=(0.0, 0.52, 0.0), mass=340.0, shapes=(Box(size=(2.5, 0.34, 1.1)), roof)),
        Rigid(name="cabin", color=_GLASS, mass=20.0, shapes=(Hull(points=tuple(cabin)),)),
    )
    tyre = (
        Cylinder(radius=radius, height=0.26, rotation=(90.0, 0.0, 0.0)),
        Box(size=(0.44, 0.09, 0.32)),
        Box(size=(0.09, 0.44, 0.32)),
    )
    axles = []
    for (end, x), (side, z) in itertools.product((("front", 0.85), ("rear", -0.85)), (("left", -0.7), ("right", 0.7))):
        wheel, hub = f"{end} {side} wheel", (x, radius, z)
        axles.append(f"{end} {side} axle")
        nodes += [
            Rigid(name=wheel, color="#525c6b", position=hub, mass=20.0, friction=2.0, shapes=tyre),
            WheelJoint(
                name=axles[-1],
                a=wheel,
                b="car",
                anchor=hub,
                axis=(0.0, 0.0, -1.0),
                motor_force=320.0 if end == "front" else 90.0,
                spring_stiffness=18_000.0,
                spring_damping=1600.0,
                spring_target=-0.05,
                limits=(-0.12, 0.12),
            ),
        ]
    speeds, locks = dict.fromkeys(axles, round(top_speed / radius)), dict.fromkeys(axles[:2], LOCK)
    return Assembly(nodes, [*throttle(speeds), *steering("steer", locks)])


def boat() -> Assembly:
    """Return a motor boat, with Y = 0 at its waterline. A propeller drives it, and a second one turns its stern."""
    deck = [(1.15, 0.0), *((x, side * z) for x, z in ((0.5, 0.42), (-0.95, 0.48)) for side in (-1, 1))]
    hull = [*((x, 0.16, z) for x, z in deck), *((round(0.82 * x - 0.12, 3), -0.16, round(0.8 * z, 3)) for x, z in deck)]
    house = [(x, y, z) for x, y in ((0.4, 0.16), (-0.4, 0.16), (-0.4, 0.48), (0.1, 0.48)) for z in (-0.28, 0.28)]
    nodes = _welded(
        Rigid(
            name="boat",
            color=_RED,
            position=(0.0, 0.04, 0.0),
            mass=135.0,
            shapes=(Hull(points=tuple(hull)),),
            center_of_mass=(-0.15, -0.1, 0.0),
            angular_drag=2.0,
        ),
        Rigid(name="wheelhouse", color=_CHALK, mass=5.0, shapes=(Hull(points=tuple(house)),)),
    )
    nodes += [
        ThrusterField(
            name="propeller", on="boat", position=(-0.9, -0.1, 0.0), direction=(1.0, 0.0, 0.0), exhaust="wash"
        ),
        ThrusterField(
            name="stern thruster", on="boat", position=(-0.75, -0.1, 0.0), direction=(0.0, 0.0, 1.0), exhaust="wash"
        ),
    ]
    drives = (("W", 300.0, "Forward"), ("S", -300.0 * REVERSE, "Back"))
    events = [held(key, "propeller.force", force, says, THROTTLE_EASE) for key, force, says in drives]
    return Assembly(nodes, [*events, *steering("force", {"stern thruster": 200.0})])


def lake() -> Water:
    """Return a tank with room to drive the boat in."""
    return Water(name="lake", size=(18.0, 0.7, 12.0), position=(0.0, 0.75, 0.0), tank=True)


def rocket() -> Assembly:
    """Return a rocket on four fins. Its engine lifts 1.7 times its weight on Earth, and a jet in its nose tilts it."""
    radius = 0.3
    ring = [(round(radius * math.cos(turn), 3), 0.7, round(radius * math.sin(turn), 3)) for turn in _turns(20)]
    fin = [(x, y, z) for x, y in ((0.28, 0.0), (0.28, -0.65), (0.72, -0.6), (0.72, -1.1)) for z in (-0.025, 0.025)]
    tube = (Cylinder(radius=radius, height=1.4),)
    fins = tuple(Hull(points=tuple(fin), rotation=(0.0, 45.0 + 90 * turn, 0.0)) for turn in range(4))
    nodes = _welded(
        Rigid(
            name="rocket", color=_CHALK, position=(0.0, 1.1, 0.0), mass=80.0, shapes=tube, drag=0.9, angular_drag=7.0
        ),
        Rigid(name="nose", color=_RED, mass=4.0, shapes=(Hull(points=(*ring, (0.0, 1.35, 0.0))),)),
        Rigid(name="fins", color=_RED, mass=16.0, shapes=fins),
    )
    nodes += [
        ThrusterField(name="engine", on="rocket", position=(0.0, -0.7, 0.0)),
        ThrusterField(name="nose jet", on="rocket", position=(0.0, 0.55, 0.0), direction=(-1.0, 0.0, 0.0)),
    ]
    return Assembly(nodes, [held("W", "engine.force", 1700.0, "Thrust"), *steering("force", {"nose jet": 160.0})])


def _welded(body: Rigid, *parts: Rigid) -> list[Node]:
    """Return a body with parts of other colours welded on, whose shapes are given in its frame."""
    welds = (FixedJoint(name=f"{part.name} weld", a=part.name, b=body.name, visible=False) for part in parts)
    return [body, *(replace(part, position=body.position) for part in parts), *welds]


def _turns(count: int) -> list[float]:
    return [math.tau * place / count for place in range(count)]
