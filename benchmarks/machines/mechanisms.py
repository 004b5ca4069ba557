"""Machines in which joints, motors and springs work against contacts."""

import math
from typing import Final

import numpy as np

from benchmarks.machines.parts import (
    ALONG_Z,
    WEIGHTLESS,
    Keys,
    Machine,
    X,
    Y,
    Z,
    after,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    joint,
    polar,
    prism,
    rigid,
    samples,
    sphere,
    world_of,
)

MODULE: Final = 0.002  # m: of the gears.
PRESSURE_ANGLE: Final = math.radians(20)
BACKLASH: Final = 3e-4  # m


def gear(teeth: int, phase: float) -> list[Keys]:
    """Return the shapes of an involute spur gear about Z. `phase` turns it by that many teeth."""
    pitch = MODULE * teeth / 2
    base = pitch * math.cos(PRESSURE_ANGLE)
    radii = np.array([pitch - 1.3 * MODULE, *np.linspace(max(base, pitch - MODULE), pitch + MODULE, 6)])
    rolled = np.arccos(np.minimum(base / radii, 1))
    halves = (
        (math.pi * MODULE - BACKLASH) / (4 * pitch)
        + math.tan(PRESSURE_ANGLE)
        - PRESSURE_ANGLE
        - np.tan(rolled)
        + rolled
    )
    shapes = [cylinder(pitch - 1.25 * MODULE, 0.01, rotation=ALONG_Z)]
    for middle in math.tau * (np.arange(teeth) + phase) / teeth:
        flanks = [polar(r, middle + side * half)[:2] for r, half in zip(radii, halves, strict=True) for side in (1, -1)]
        shapes.append(prism(flanks, 0.01))
    return shapes


def spur_gears(hertz: float) -> float:
    axle = (MODULE * (16 + 24) / 2, 0, 0)
    gears = (
        rigid("pinion", gear(16, 0), friction=0.1),
        rigid("wheel", gear(24, 0.5), axle, friction=0.1, angular_drag=20),
    )
    joints = [
        joint("hinge", "pinion", axis=Z, motor_speed=63, motor_force=0.2),
        joint("hinge", "wheel", None, axle, axis=Z),
    ]
    return -float(after(world_of(hertz, *gears, joints=joints), 0.5)["wheel joint"].angle)


def rack_and_pinion(hertz: float) -> float:
    half, flank = (math.pi * MODULE - BACKLASH) / 4, MODULE * math.tan(PRESSURE_ANGLE)
    tooth = np.array(
        [[-half - flank, -MODULE], [half + flank, -MODULE], [half - flank, MODULE], [flank - half, MODULE]]
    )
    teeth = [prism(tooth + np.array([(0.5 - i) * math.pi * MODULE, 0]), 0.01) for i in range(-2, 30)]
    line = (0, -8 * MODULE, 0)
    bodies = rigid("pinion", gear(16, 0), friction=0.1), rigid("rack", teeth, line, mass=0.5, friction=0.1)
    joints = [
        joint("hinge", "pinion", axis=Z, motor_speed=30, motor_force=0.03),
        joint("prismatic", "rack", None, line, axis=X),
    ]
    return 1000 * float(after(world_of(hertz, *bodies, joints=joints), 0.25)["rack joint"].travel)


def geneva_drive(hertz: float) -> float:
    apart, crank = 0.06, 0.06 / math.sqrt(2)
    walls = [
        box(
            0.027,
            0.004,
            0.006,
            position=np.add(polar(0.029, a), polar(side * 0.0052, a + math.pi / 2)).tolist(),
            rotation=[0, 0, math.degrees(a)],
        )
        for a in math.tau * (np.arange(4) + 0.5) / 4
        for side in (1, -1)
    ]
    pin = cylinder(0.003, 0.01, position=polar(crank, -math.pi / 4), rotation=ALONG_Z)
    bodies = (
        rigid("crank", [pin, sphere(0.01)], friction=0.1),
        rigid("cross", walls, (apart, 0, 0), friction=0.1, angular_drag=150),
    )
    joints = [
        joint("hinge", "crank", axis=Z, motor_speed=4 * math.pi, motor_force=2),
        joint("hinge", "cross", None, (apart, 0, 0), axis=Z),
    ]
    return -float(after(world_of(hertz, *bodies, joints=joints, gravity=WEIGHTLESS), 1.4)["cross joint"].angle)


def cam_and_follower(hertz: float) -> float:
    cam = rigid("cam", cylinder(0.02, 0.01, position=[0, -0.005, 0], rotation=ALONG_Z), friction=0.05)
    follower = rigid("follower", box(0.03, 0.01, 0.01), (0, 0.02, 0), mass=0.05, friction=0.05)
    spring = {"spring_stiffness": 300, "spring_target": -0.01}
    joints = [
        joint("hinge", "cam", axis=Z, motor_speed=94, motor_force=5),
        joint("prismatic", "follower", None, (0, 0.02, 0), axis=Y, **spring),
    ]
    world = world_of(hertz, cam, follower, joints=joints)
    return 1000 * float(np.mean(samples(world, 0.5, lambda: world["follower joint"].travel)))


def ratchet(hertz: float) -> float:
    pitch = math.tau / 12
    teeth = [prism([(0, 0), polar(0.02, i * pitch)[:2], polar(0.024, (i - 0.9) * pitch)[:2]], 0.006) for i in range(12)]
    wheel = rigid("wheel", teeth, mass=0.2, friction=0.1, angular_velocity=[0, 0, 25])
    pivot = (-0.03, 0.027, 0)
    pawl = rigid("pawl", capsule(0.001, 0.028, rotation=[0, 0, 90]), (-0.016, 0.027, 0), mass=0.002, friction=0.1)
    spring = {"spring_stiffness": 0.004, "spring_target": -40, "spring_damping": 2e-5}
    joints = [joint("hinge", "wheel", axis=Z), joint("hinge", "pawl", None, pivot, axis=Z, **spring)]
    return float(after(world_of(hertz, wheel, pawl, joints=joints), 0.5)["wheel joint"].angle)


def flipper(hertz: float) -> float:
    bat = rigid("bat", capsule(0.008, 0.07, rotation=[0, 0, 90]), (0.035, 0, 0), mass=0.05, restitution=0.3)
    ball = rigid("ball", sphere(0.0135), (0.05, 0.0215, 0), mass=0.08)
    hinge = joint("hinge", "bat", axis=Z, limits=[0, 50], motor_speed=40, motor_force=2)
    return float(after(world_of(hertz, bat, ball, joints=[hinge], gravity=(0, -1.1, 0)), 0.1)["ball"].speed)


def catapult(hertz: float) -> float:
    arm = rigid(
        "arm", [box(0.3, 0.01, 0.03), box(0.005, 0.03, 0.03, position=[-0.1475, 0.02, 0])], (-0.15, 0, 0), mass=0.06
    )
    ball = rigid("ball", sphere(0.012), (-0.283, 0.017, 0), mass=0.02)
    hinge = joint("hinge", "arm", axis=Z, limits=[-50, 0], spring_stiffness=1.5, spring_target=-90)
    return float(after(world_of(hertz, arm, ball, joints=[hinge]), 0.5)["ball"].position[0])


def golf_drive(hertz: float) -> float:
    head = rigid(
        "club",
        box(0.04, 0.05, 0.1, rotation=[0, 0, 12]),
        (-1.1, 0, 0),
        mass=0.2,
        velocity=[0, -44, 0],
        angular_velocity=[0, 0, 40],
    )
    ball = rigid("ball", sphere(0.0213), (0, -1.1, 0), mass=0.046, restitution=0.8)
    world = world_of(hertz, head, ball, joints=[joint("hinge", "club", axis=Z)], gravity=WEIGHTLESS)
    return float(after(world, 0.1)["ball"].speed)


def newtons_cradle(hertz: float) -> float:
    balls = [
        rigid(f"b{i}", sphere(0.011), (0.0221 * i, -0.13, 0), density=7800, restitution=0.98, friction=0)
        for i in range(5)
    ]
    balls[0] |= {"position": polar(0.13, math.radians(-120))}
    joints = [joint("hinge", f"b{i}", None, (0.0221 * i, 0, 0), axis=Z) for i in range(5)]
    return float(after(world_of(hertz, *balls, joints=joints), 0.35)["b4 joint"].angle)


def pendulum_hammer(hertz: float) -> float:
    hammer = rigid("hammer", box(0.04, 0.08, 0.04), (-0.4, 0.43, 0), mass=1)
    block = rigid("block", box(0.1, 0.06, 0.06), (0.09, 0.03, 0), mass=0.3, friction=0.4)
    world = world_of(hertz, floor(), hammer, block, joints=[joint("hinge", "hammer", None, (0, 0.43, 0), axis=Z)])
    return float(after(world, 1)["block"].position[0])


def toy_car(hertz: float) -> float:
    bodies, joints = [rigid("car", box(0.25, 0.03, 0.1), (0, 0.05, 0), mass=1.5)], []
    for i, (x, z) in enumerate([(0.09, 0.07), (0.09, -0.07), (-0.09, 0.07), (-0.09, -0.07)]):
        bodies.append(rigid(f"w{i}", cylinder(0.035, 0.025, rotation=ALONG_Z), (x, 0.035, z), mass=0.04, friction=1))
        keys = {"spring_stiffness": 500, "spring_damping": 12, "motor_speed": -150, "motor_force": 0.06}
        joints.append(joint("wheel", f"w{i}", "car", (x, 0.035, z), axis=Z, **keys))
    bump = dummy("bump", cylinder(0.05, 1, rotation=ALONG_Z), (1, -0.04, 0))
    return float(after(world_of(hertz, floor(), bump, *bodies, joints=joints), 1.5)["car"].position[0])


def roller_conveyor(hertz: float) -> float:
    rollers = [rigid(f"r{i}", cylinder(0.025, 0.4, rotation=ALONG_Z), (0.075 * i, 0, 0), mass=0.8) for i in range(16)]
    joints = [
        joint("hinge", f"r{i}", None, (0.075 * i, 0, 0), axis=Z, motor_speed=-30, motor_force=0.1) for i in range(16)
    ]
    parcel = rigid("parcel", box(0.3, 0.2, 0.3), (0.16, 0.125, 0), mass=8)
    return float(after(world_of(hertz, *rollers, parcel, joints=joints), 1)["parcel"].position[0])


def wedge_press(hertz: float) -> float:
    lever = rigid(
        "lever", [box(0.2, 0.01, 0.02, position=[0, 0.012, 0]), sphere(0.008)], (0.1, 0.042, 0), mass=0.1, friction=0.05
    )
    wedge = rigid(
        "wedge",
        prism([(-0.03, 0), (0.03, 0), (0.03, 0.04), (-0.03, 0.025)], 0.03),
        (0.1, 0, 0),
        mass=0.3,
        friction=0.05,
    )
    hinge = joint("hinge", "lever", None, (0, 0.045, 0), axis=Z, motor_speed=-3, motor_force=5)
    return (
        float(
            after(world_of(hertz, floor(friction=0.05), lever, wedge, joints=[hinge]), 0.15)["wedge"].position[0] - 0.1
        )
        * 1000
    )


MACHINES: Final = (
    Machine("Spur gears of 16 and 24 teeth at 600 rpm", "The wheel's turn in 0.5 s, °", spur_gears),
    Machine("A rack and pinion", "Travel in 0.25 s, mm", rack_and_pinion),
    Machine("A Geneva drive at 120 rpm", "Turn after three strokes, °", geneva_drive),
    Machine("A cam and follower at 900 rpm", "Mean lift, mm", cam_and_follower),
    Machine("A ratchet coasts against its pawl", "Turn in 0.5 s, °", ratchet),
    Machine("A pinball flipper", "The ball's speed, m/s", flipper),
    Machine("A spring catapult", "The ball's place after 0.5 s, m", catapult),
    Machine("A golf drive", "The ball's speed, m/s", golf_drive),
    Machine("Newton's cradle", "The last ball's swing, °", newtons_cradle),
    Machine("A pendulum hammer hits a block", "Where the block is after 1 s, m", pendulum_hammer),
    Machine("A toy car drives over a bump", "Distance in 1.5 s, m", toy_car),
    Machine("A parcel on driven rollers", "Place after 1 s, m", roller_conveyor),
    Machine("A lever squeezes out a wedge", "The wedge's travel, mm", wedge_press),
)
