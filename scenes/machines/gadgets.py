"""Parts for chain reactions: a thruster, a bomb, a balloon, a spring, a conveyor and a ball spawner."""

import itertools
from typing import Final

from physics.model.bodies import Dummy, Rigid
from physics.model.events import Event
from physics.model.fields import ThrusterField
from physics.model.fracture import Fracture
from physics.model.joints import DistanceJoint, GearJoint, HingeJoint, PrismaticJoint
from physics.model.keys import Vector
from physics.model.nodes import Node
from physics.model.shapes import Box, Cylinder, Sphere
from scenes.machines.assembly import Assembly, held

BALLOON_LIFT: Final = 8.0  # Times its own weight.
_STEEL: Final = "#6c8299"
_AMBER: Final = "#f7bd3f"


def thruster(on: str, position: Vector, direction: Vector, force: float) -> Assembly:
    """Return a thruster for a body, which T fires."""
    nozzle = ThrusterField(name="thruster", on=on, position=position, direction=direction)
    return Assembly([nozzle], [held("T", "thruster.force", force, "Thruster")])


def pod() -> Assembly:
    """Return a thruster with a body of its own, on four legs."""
    legs = (Box(size=(0.07, 0.6, 0.07), position=(x, -0.35, z)) for x in (-0.3, 0.3) for z in (-0.3, 0.3))
    body = Rigid(
        name="pod", color=_AMBER, position=(0.0, 0.65, 0.0), mass=50.0, shapes=(Box(size=(0.6, 0.4, 0.6)), *legs)
    )
    nodes, events = thruster("pod", (0.0, -0.2, 0.0), (0.0, 1.0, 0.0), 750.0)
    return Assembly([body, *nodes], events)


def bomb() -> Assembly:
    """Return a bomb, which E sets off. It is breakable, so its blast makes splinters of it."""
    body = Fracture(
        name="bomb",
        color="#343a45",
        inner_color="#ff9f43",
        position=(0.0, 0.3, 0.0),
        mass=60.0,
        rolling_resistance=0.3,
        piece_count=10,
        generations=1,
        break_impulse=1500.0,
        shapes=(Sphere(radius=0.3), Cylinder(radius=0.07, height=0.16, position=(0.0, 0.34, 0.0))),
    )
    return Assembly([body], [Event(key="E", explode="bomb", radius=4.0, strength=1600.0, extras={"says": "Explode"})])


def balloon(on: str | None = None, load: float = 50.0) -> Assembly:
    """Return a balloon that lifts `load` kilograms, on a string to the origin: of the world, or a point of a body."""
    length, radius = 1.5, 0.45
    body = Rigid(
        name="balloon",
        color="#ff6b6b",
        position=(0.0, length + radius, 0.0),
        mass=float(f"{load / BALLOON_LIFT:.2g}"),
        gravity_scale=-BALLOON_LIFT,
        drag=6.0,
        angular_drag=4.0,
        restitution=0.5,
        shapes=(Sphere(radius=radius),),
    )
    string = DistanceJoint(
        name="string",
        a="balloon",
        b=on,
        anchor=(0.0, length, 0.0),
        anchor_b=(0.0, 0.0, 0.0),
        limits=(0.0, length),
        collide=on is not None,
    )
    return Assembly([body, string])


def spring() -> Assembly:
    """Return a plate on a coil. What falls on it bounces, and Q throws what lies on it."""
    base = Dummy(name="spring base", color=_STEEL, position=(0.0, 0.05, 0.0), shapes=(Box(size=(1.2, 0.1, 1.2)),))
    plate = Rigid(
        name="spring plate", color="#63d9a0", position=(0.0, 0.6, 0.0), mass=25.0, shapes=(Box(size=(1.2, 0.1, 1.2)),)
    )
    guide = PrismaticJoint(name="spring guide", a=plate.name, b=base.name, limits=(-0.4, 0.5), visible=False)
    coil = DistanceJoint(
        name="spring",
        a=plate.name,
        b=base.name,
        anchor=(0.0, 0.55, 0.0),
        anchor_b=(0.0, 0.1, 0.0),
        spring_stiffness=25_000.0,
        spring_damping=150.0,
        spring_target=0.46,
    )
    return Assembly([base, plate, guide, coil], [held("Q", "spring.spring_target", 1.1, "Spring")])


def conveyor(count: int = 14) -> Assembly:
    """Return a row of rollers that carry things along +X at 1.5 m/s. One has a motor, and belts turn the others."""
    radius, pitch, width, height, speed = 0.12, 0.27, 1.2, 0.45, 1.5
    length = pitch * count
    rails = [Box(size=(length, 0.3, 0.08), position=(0.0, 0.05, side * (width / 2 + 0.06))) for side in (-1, 1)]
    legs = [
        Box(size=(0.12, height - 0.1, 0.08), position=(x, round(-0.05 - height / 2, 3), rail.position[2]))
        for rail in rails
        for x in (round(0.3 - length / 2, 3), round(length / 2 - 0.3, 3))
    ]
    frame = Dummy(name="conveyor", color=_AMBER, position=(0.0, height, 0.0), friction=0.1, shapes=(*rails, *legs))
    nodes: list[Node] = [frame]
    drum = (Cylinder(radius=radius, height=width, rotation=(90.0, 0.0, 0.0)),)
    axles = [f"roller axle {place + 1}" for place in range(count)]
    for place, axle in enumerate(axles):
        name, hub = f"roller {place + 1}", (round(pitch * (place - (count - 1) / 2), 3), height, 0.0)
        spin, torque = (speed / radius, 2000.0) if place == 0 else (0.0, 0.0)
        nodes += [
            Rigid(name=name, color=_STEEL, position=hub, mass=12.0, friction=1.2, shapes=drum),
            HingeJoint(name=axle, a=name, b=frame.name, axis=(0.0, 0.0, -1.0), motor_speed=spin, motor_force=torque),
        ]
    belts = enumerate(itertools.pairwise(axles), 1)
    return Assembly([*nodes, *(GearJoint(name=f"belt {place}", a=a, b=b, visible=False) for place, (a, b) in belts)])


def spawner() -> Assembly:
    """Return a barrel on a post, which lets out a ball each second. Each is removed after twelve."""
    shapes = (
        Cylinder(radius=0.28, height=0.8, rotation=(0.0, 0.0, 90.0)),
        Cylinder(radius=0.34, height=0.1, position=(0.35, 0.0, 0.0), rotation=(0.0, 0.0, 90.0)),
        Cylinder(radius=0.07, height=1.75, position=(0.0, -1.125, 0.0)),
        Cylinder(radius=0.4, height=0.08, position=(0.0, -1.96, 0.0)),
    )
    ball = Rigid(
        name="ball",
        color="#4d8fe0",
        position=(0.62, 0.0, 0.0),
        velocity=(2.5, 0.0, 0.0),
        restitution=0.4,
        shapes=(Sphere(radius=0.2),),
    )
    barrel = Dummy(name="spawner", color="#b197fc", position=(0.0, 2.0, 0.0), shapes=shapes)
    return Assembly([barrel], [Event(time=0.0, every=1.0, add=ball, on="spawner", over=12.0)])
