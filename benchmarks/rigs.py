"""The scenes that are timed. The ground's top is y = 0."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from benchmarks.engines.base import State
from benchmarks.outcomes import Outcome, judge_drive, judge_heap, judge_joints, judge_stack
from benchmarks.setups import Body, Box, Capsule, Cylinder, Floats, Joint, Mesh, Setup, Shape, Sphere, cube

GROUND: Final = Body([Box(400, 2, 400)], (0, -1, 0), fixed=True)


def pyramid(base: int) -> Setup:
    """One wall of unit cubes, `base` wide at the bottom."""
    return Setup(
        [
            GROUND,
            *(
                Body([cube(1)], (column - (base - row - 1) / 2, 0.5 + row, 0))
                for row in range(base)
                for column in range(base - row)
            ),
        ]
    )


def pile(count: int) -> Setup:
    """Boxes, spheres and capsules poured into a walled pit; eight layers at any count."""
    chance = random.Random(1)
    side = max(2, round((count / 8) ** 0.5))
    half = side * 0.6 + 0.5
    bodies = [GROUND]
    for sign in (-1, 1):
        bodies += [
            Body([Box(1, 30, 2 * half + 2)], (sign * (half + 0.5), 15, 0), fixed=True),
            Body([Box(2 * half + 2, 30, 1)], (0, 15, sign * (half + 0.5)), fixed=True),
        ]
    shapes: list[Shape] = [cube(0.8), Sphere(0.45), Capsule(0.25, 0.5)]
    for number in range(count):
        layer, place = divmod(number, side * side)
        x, z = (1.2 * (cell - (side - 1) / 2) + chance.uniform(-0.1, 0.1) for cell in divmod(place, side))
        bodies.append(Body([shapes[chance.randrange(3)]], (x, 1 + 1.2 * layer, z)))
    return Setup(bodies)


def tower(height: int) -> Setup:
    """Unit cubes, one on another."""
    return Setup([GROUND, *(Body([cube(1)], (0, 0.5 + level, 0)) for level in range(height))])


def heavy(ratio: int) -> Setup:
    """A unit cube, a little off centre, on one that is `ratio` times lighter."""
    return Setup([GROUND, Body([cube(1)], (0, 0.5, 0), density=10), Body([cube(1)], (0.1, 1.5, 0), density=10 * ratio)])


def _feet(count: int, across: float, behind: float) -> list[Floats]:
    """Return where each of a crowd stands, in four layers."""
    chance, side = random.Random(1), max(1, round((count / 4) ** 0.5))
    places = [(*divmod(number % side**2, side), number // side**2) for number in range(count)]
    return [
        np.array([across * x + chance.uniform(-0.05, 0.05), 0.1 + 2 * layer, behind * z + chance.uniform(-0.1, 0.1)])
        for x, z, layer in places
    ]


def figures(count: int) -> Setup:
    """Stick figures of nine capsules and a head, on ball joints, fall into a heap."""
    # Each part's shape and place, the number of its parent, and the place of its joint.
    parts: list[tuple[Shape, tuple[float, float], int, tuple[float, float]]] = [(Sphere(0.1), (0, 1.62), 0, (0, 1.5))]
    for side in (-1, 1):
        parts += [
            (Capsule(0.07, 0.28), (0.1 * side, 0.68), 0, (0.1 * side, 0.9)),
            (Capsule(0.055, 0.32), (0.1 * side, 0.23), len(parts) + 1, (0.1 * side, 0.46)),
            (Capsule(0.045, 0.2), (0.23 * side, 1.27), 0, (0.23 * side, 1.43)),
            (Capsule(0.04, 0.2), (0.23 * side, 0.96), len(parts) + 3, (0.23 * side, 1.11)),
        ]
    chance, bodies, joints = random.Random(2), [GROUND], []
    for foot in _feet(count, 0.8, 0.5):
        trunk = len(bodies)
        bodies.append(Body([Capsule(0.14, 0.3)], np.add(foot, (0, 1.2, 0))))
        for shape, place, parent, anchor in parts:
            joints.append(Joint("ball", len(bodies), trunk + parent, np.add(foot, (*anchor, 0))))
            bodies.append(Body([shape], np.add(foot, (*place, chance.uniform(-0.01, 0.01)))))
    return Setup(bodies, joints=joints)


def net(side: int) -> Setup:
    """A level net of balls, each jointed to its four neighbours, hangs from two edges."""
    bodies = [Body([Sphere(0.08)], (0.2 * x, 5, 0.2 * z), fixed=x in (0, side - 1)) for x, z in np.ndindex(side, side)]
    numbers = np.arange(side * side).reshape(side, side)
    pairs = [
        *zip(numbers[:-1].flat, numbers[1:].flat, strict=True),
        *zip(numbers[1:-1, :-1].flat, numbers[1:-1, 1:].flat, strict=True),
    ]
    joints = [Joint("ball", int(a), int(b), np.add(bodies[a].position, bodies[b].position) / 2) for a, b in pairs]
    return Setup(bodies, joints=joints)


def ragdolls(count: int) -> Setup:
    """Ballast's own figures, of 16 bones with limits and friction at each joint, fall into a heap."""
    return Setup([GROUND], ragdolls=_feet(count, 0.9, 0.55))


def rings(count: int) -> Setup:
    """Concave meshes, each a torus of 576 triangles, fall into a heap."""
    around, across = np.meshgrid(np.arange(24), np.arange(12), indexing="ij")
    turn, tube = around * np.pi / 12, across * np.pi / 6
    radius = 0.35 + 0.12 * np.cos(tube)
    vertices = np.stack([radius * np.cos(turn), 0.12 * np.sin(tube), radius * np.sin(turn)], axis=-1).reshape(-1, 3)
    a, b, c, d = ((around + i) % 24 * 12 + (across + j) % 12 for i, j in ((0, 0), (0, 1), (1, 1), (1, 0)))
    torus, chance = Mesh(vertices, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)), np.random.default_rng(1)
    side = max(1, round((count / 8) ** 0.5))
    places = [(number % side, 0.6 + number // side**2, number // side % side) for number in range(count)]
    return Setup([GROUND, *(Body([torus], place, rotation=chance.uniform(-1.5, 1.5, 3)) for place in places)])


def cars(count: int) -> Setup:
    """Cars with a motor and a spring at each wheel drive side by side, over a bump every 20 m."""
    bump = Cylinder(0.4, 3.0 * count + 3, rotation=(np.pi / 2, 0, 0))
    bodies = [GROUND, *(Body([bump], (x, -0.32, 0), fixed=True) for x in range(10, 100, 20))]
    joints, tyre = [], Cylinder(0.36, 0.24, rotation=(np.pi / 2, 0, 0))
    for number in range(count):
        middle, chassis = np.array([-(number % 5), 0, 3.0 * (number - count / 2)]), len(bodies)
        bodies.append(Body([Box(2.9, 0.4, 1.3)], np.add(middle, (0, 0.76, 0)), density=265))
        for x, z in ((-1, -0.8), (-1, 0.8), (1, -0.8), (1, 0.8)):
            hub = np.add(middle, (x, 0.36, z))
            drive = {"motor_speed": -25.0, "motor_force": 200.0, "spring_stiffness": 12e3, "spring_damping": 900.0}
            joints.append(Joint("wheel", len(bodies), chassis, hub, axis=(0, 0, 1), **drive))
            bodies.append(Body([tyre], hub, density=205, friction=1))
    return Setup(bodies, joints=joints)


@dataclass(frozen=True)
class Rig:
    build: Callable[[int], Setup]
    size: int
    steps: int
    judge: Callable[[Setup, State], Outcome]
    cores: int = 1

    @property
    def title(self) -> str:
        return f"{self.build.__name__}({self.size})"


RIGS: Final = {
    rig.build.__name__: rig
    for rig in (
        Rig(pyramid, 40, 600, judge_stack),
        Rig(pile, 2000, 600, judge_heap),
        Rig(tower, 20, 3600, judge_stack),
        Rig(heavy, 1000, 3600, judge_stack),
        Rig(figures, 100, 300, judge_joints),
        Rig(net, 20, 600, judge_joints),
        Rig(ragdolls, 100, 300, judge_heap),
        Rig(rings, 200, 300, judge_heap),
        Rig(cars, 50, 600, judge_drive),
    )
}
TABLE: Final = (
    *RIGS.values(),
    replace(RIGS["pile"], size=10, steps=3600),
    replace(RIGS["pile"], size=10_000, steps=300),
    *(replace(RIGS[name], cores=2) for name in ("pyramid", "pile", "figures", "ragdolls")),
    replace(RIGS["pile"], size=10_000, steps=300, cores=2),
)
