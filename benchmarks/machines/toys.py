"""Toys and table-top experiments: bodies that only contacts hold."""

import math
from typing import Final

import numpy as np

from benchmarks.machines.parts import (
    G,
    Machine,
    after,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    polar,
    prism,
    rigid,
    samples,
    slope,
    sphere,
    tilt,
    time_until,
    world_of,
)


def eulers_disc(hertz: float) -> float:
    radius, lean = 0.0375, math.radians(15)
    spin = math.sqrt(4 * G * math.sin(lean) / radius)
    height = radius * math.sin(lean) + 0.002 * math.cos(lean)
    disc = rigid(
        "disc", cylinder(radius, 0.004), (0, height, 0), rotation=[0, 0, 15], angular_velocity=polar(spin, lean)
    )
    world = world_of(hertz, floor(), disc)
    return float(np.mean(samples(after(world, 1), 1, lambda: tilt(world["disc"]))))


def rolling_coin(hertz: float) -> float:
    radius, lean = 0.012, math.radians(10)
    height, spin = radius * math.cos(lean) + 0.001 * math.sin(lean), 0.6 / radius
    keys = {"velocity": [0.6, 0, 0], "angular_velocity": [0, spin * math.sin(lean), -spin * math.cos(lean)]}
    coin = rigid("coin", cylinder(radius, 0.002), (0, height, 0), rotation=[100, 0, 0], **keys)
    return 1000 * abs(float(after(world_of(hertz, floor(), coin), 0.5)["coin"].position[2]))


def tippe_top(hertz: float) -> float:
    keys = {"mass": 0.015, "center_of_mass": [0, -0.003, 0], "inertia": [1.4e-6, 1.4e-6, 1.4e-6], "friction": 0.3}
    top = rigid("top", sphere(0.015), (0, 0.015, 0), rotation=[0, 0, 6], angular_velocity=[0, 180, 0], **keys)
    world = world_of(hertz, floor(friction=0.3), top)
    return time_until(world, lambda: tilt(world["top"]) - 90, 10)


def spinning_top(hertz: float) -> float:
    lean = math.radians(15)
    shapes = [cylinder(0.025, 0.008, position=[0, 0.018, 0]), sphere(0.002)]
    spin = [-200 * math.sin(lean), 200 * math.cos(lean), 0]
    world = world_of(hertz, floor(), rigid("top", shapes, (0, 0.002, 0), rotation=[0, 0, 15], angular_velocity=spin))
    return float(after(world, 2)["top"].angular_velocity[1])


def dominoes(hertz: float) -> float:
    tiles = [rigid(f"d{i}", box(0.0075, 0.048, 0.024), (0.03 * i, 0.024, 0), friction=0.3) for i in range(20)]
    tiles[0] |= {"velocity": [0.24, 0.0375, 0], "angular_velocity": [0, 0, -10]}
    world = world_of(hertz, floor(), *tiles)
    return time_until(world, lambda: tilt(world["d19"]) - 30, 3)


def marble_off_a_table(hertz: float) -> float:
    marble = rigid("marble", sphere(0.008), (-0.1, 0.008, 0), velocity=[0.7, 0, 0], angular_velocity=[0, 0, -87.5])
    world = world_of(hertz, dummy("table", box(1, 0.02, 1), (-0.5, -0.01, 0)), marble)
    return -1000 * float(after(world, 0.3)["marble"].position[1])


def marble_off_a_dome(hertz: float) -> float:
    marble = rigid("marble", sphere(0.008), polar(0.058, math.radians(85)))
    return float(after(world_of(hertz, dummy("dome", sphere(0.05)), marble), 0.5)["marble"].velocity[0])


def loop_the_loop(hertz: float) -> float:
    angles = [math.tau * i / 48 for i in range(48)]
    track = [box(0.01, 0.0145, 0.04, position=polar(0.105, a), rotation=[0, 0, math.degrees(a)]) for a in angles]
    marble = rigid("marble", sphere(0.008), (0, -0.092, 0), velocity=[2.6, 0, 0], angular_velocity=[0, 0, -325])
    world = after(world_of(hertz, dummy("loop", track), marble), 0.25)
    return float(world["marble"].kinetic_energy / world["marble"].mass + G * (world["marble"].position[1] + 0.092))


def cut_shot(hertz: float) -> float:
    keys = {"mass": 0.17, "restitution": 0.95, "friction": 0.06}
    cue = rigid("cue", sphere(0.0286), (-0.3, 0.0286, 0.0286), velocity=[3, 0, 0], **keys)
    world = after(world_of(hertz, floor(), cue, rigid("ball", sphere(0.0286), (0, 0.0286, 0), **keys)), 0.5)
    return float(world["cue"].position[2]) * 1000


def superball(hertz: float) -> float:
    keys = {"restitution": 0.9, "friction": 1, "velocity": [1, 0, 0], "angular_velocity": [0, 0, 200]}
    return float(
        after(world_of(hertz, floor(friction=1), rigid("ball", sphere(0.02), (0, 0.5, 0), **keys)), 1)["ball"].position[
            0
        ]
    )


def rocking_block(hertz: float) -> float:
    lean = math.radians(10)
    block = rigid(
        "block", box(0.04, 0.16, 0.06), (0, 0.08 * math.cos(lean) + 0.02 * math.sin(lean), 0), rotation=[0, 0, 10]
    )
    world = after(world_of(hertz, floor(), block), 0.25)
    return max(samples(world, 0.15, lambda: tilt(world["block"])))


def sliding_ladder(hertz: float) -> float:
    lean = math.radians(20)
    middle = (0.02 + 1.5 * math.sin(lean), 0.02 + 1.5 * math.cos(lean), 0)
    ladder = rigid("ladder", capsule(0.02, 3), middle, rotation=[0, 0, 20], friction=0)
    wall = dummy("wall", box(0.2, 4, 1), (-0.1, 2, 0))
    return float(after(world_of(hertz, floor(), wall, ladder), 0.8)["ladder"].velocity[0])


def rolling_pencil(hertz: float) -> float:
    outline = [polar(0.004, math.tau * i / 6)[:2] for i in range(6)]
    keys = {"velocity": [0.14, 0.08, 0], "angular_velocity": [0, 0, -40], "friction": 1}
    pencil = rigid("pencil", prism(outline, 0.17), (0, 0.004 * math.cos(math.pi / 6), 0), **keys)
    return 1000 * float(after(world_of(hertz, floor(friction=1), pencil, gravity=slope(18)), 1)["pencil"].position[0])


def rimless_wheel(hertz: float) -> float:
    spokes = [capsule(0.004, 0.2, rotation=[0, 0, 22.5 + 45 * i]) for i in range(4)]
    keys = {"velocity": [0.6, 0, 0], "angular_velocity": [0, 0, -6], "friction": 1, "locked": ["z", "rx", "ry"]}
    wheel = rigid("wheel", spokes, (0, 0.0964, 0), **keys)
    return float(after(world_of(hertz, floor(friction=1), wheel, gravity=slope(10)), 2)["wheel"].position[0])


def die_on_its_edge(hertz: float) -> float:
    die = rigid("die", box(0.016, 0.016, 0.016), (0, 0.1, 0), rotation=[0, 0, 20], friction=0.3)
    return 1000 * float(after(world_of(hertz, floor(), die), 0.6)["die"].position[0])


def coin_on_a_turntable(hertz: float) -> float:
    table = dummy("table", cylinder(0.15, 0.01), (0, -0.005, 0), angular_velocity=[0, 8.2, 0], friction=0.3)
    keys = {"velocity": [0, 0, -0.41], "angular_velocity": [0, 8.2, 0], "friction": 0.3}
    world = world_of(hertz, table, rigid("coin", cylinder(0.012, 0.002), (0.05, 0.001, 0), **keys))
    return time_until(world, lambda: math.hypot(*world["coin"].position[::2]) - 0.13, 3)


def peg_in_a_hole(hertz: float) -> float:
    jaw = np.array([[0.0052, 0], [0.03, 0], [0.03, 0.04], [0.009, 0.04], [0.0052, 0.034]])
    hole = dummy("hole", [prism(jaw, 0.04), prism(jaw * [-1, 1], 0.04)], friction=0.1)
    peg = rigid("peg", box(0.01, 0.05, 0.01), (0.001, 0.075, 0), friction=0.1, locked=["z", "rx", "ry"])
    world = world_of(hertz, hole, peg)
    return time_until(world, lambda: 0.02 - world["peg"].position[1], 1)


MACHINES: Final = (
    Machine("Euler's disc, 75 mm across", "Mean tilt in its second second, °", eulers_disc),
    Machine("A leaning coin rolls", "Sideways drift in 0.5 s, mm", rolling_coin),
    Machine("A tippe top", "Time to turn on its side, s", tippe_top),
    Machine("A top on a 2 mm tip", "Spin after 2 s, rad/s", spinning_top),
    Machine("20 dominoes", "Time until the last falls, s", dominoes),
    Machine("A marble rolls off a table", "Drop after 0.3 s, mm", marble_off_a_table),
    Machine("A marble rolls off a dome", "Speed sideways, m/s", marble_off_a_dome),
    Machine("A marble loops 48 flat pieces", "Energy after 0.25 s, J/kg", loop_the_loop),
    Machine("A half-ball cut at pool", "The cue ball's deflection, mm", cut_shot),
    Machine("A superball with backspin", "Place after 1 s, m", superball),
    Machine("A rocking block", "Tilt after its first landing, °", rocking_block),
    Machine("A ladder slides from a wall", "Speed as it leaves, m/s", sliding_ladder),
    Machine("A pencil rolls down 18°", "Distance in 1 s, mm", rolling_pencil),
    Machine("A rimless wheel walks down 10°", "Distance in 2 s, m", rimless_wheel),
    Machine("A die lands on an edge", "Where it stops, mm", die_on_its_edge),
    Machine("A coin on a record at 78 rpm", "Time to slide off, s", coin_on_a_turntable),
    Machine("A peg drops into a chamfered slot", "Time to pass, s", peg_in_a_hole),
)
