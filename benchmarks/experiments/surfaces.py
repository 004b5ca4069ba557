"""Collision detection: thin walls, seams, triangle meshes and concave meshes."""

from functools import partial
from itertools import product
from typing import Final

import numpy as np
import trimesh

from benchmarks.engines.base import Engine
from benchmarks.experiments.base import MILLIMETRES, PERCENT, SHOTS, Experiment, millimetres, norm, worst
from benchmarks.setups import ZERO, Body, Box, Capsule, Cylinder, Mesh, Setup, Shape, Sphere, cube, floor

BULLETS: Final[list[list[Shape]]] = [
    [Sphere(0.02)],
    [cube(0.1)],
    [Capsule(0.02, 0.2)],
    [Cylinder(0.05, 0.1)],
    [Box(0.1, 0.1, 0.1, position=(0, 0, z)) for z in (-0.05, 0.05)],
]
SPEEDS: Final = (50, 200, 490)


def tunnelling(fixed: bool, engine: type[Engine]) -> float:
    wall = Body([Box(0.02, 40, 40)], (5.3, 0, 0), fixed=fixed, velocity=ZERO if fixed else (-10, 0, 0))
    through = 0
    for shapes, speed in product(BULLETS, SPEEDS):
        end = engine(Setup([Body(shapes, velocity=(speed, 0, 0)), wall], gravity=ZERO)).after(0.3)
        through += end.position[0, 0] > (wall.position[0] if fixed else end.position[1, 0])
    return through


def spinning_rods(count: int, engine: type[Engine]) -> float:
    chance, wall = np.random.default_rng(1), Body([Box(0.01, 400, 400)], (5, 0, 0), fixed=True)
    through = 0
    for speed in np.linspace(30, 480, count):
        rod = Body(
            [Box(0.02, 1, 0.02)],
            rotation=chance.normal(size=3),
            velocity=(speed, speed / 5, 0),
            angular_velocity=60 * chance.normal(size=3),
        )
        through += engine(Setup([rod, wall], gravity=ZERO)).after(0.3).position[0, 0] > 5
    return through


def tiled_floor(engine: type[Engine]) -> float:
    tiles = [Body([Box(1, 1, 4)], (x, -0.5, 0), fixed=True, friction=0) for x in range(14)]
    path = engine(Setup([*tiles, Body([cube(0.5)], (0, 0.25, 0), friction=0, velocity=(4, 0, 0))])).trace(3)
    return 100 * worst(norm(path.velocity[10:, 0] - [4, 0, 0])) / 4


def flat_mesh(cells: int, side: float) -> Mesh:
    ticks, row = np.linspace(-side / 2, side / 2, cells + 1), cells + 1
    x, z = np.meshgrid(ticks, ticks, indexing="ij")
    corners = (row * np.arange(cells)[:, None] + np.arange(cells)).reshape(-1, 1, 1)
    triangles = corners + np.array([[0, 1, row], [1, row + 1, row]])
    return Mesh(np.stack([x, 0 * x, z], axis=-1).reshape(-1, 3), triangles.reshape(-1, 3))


def over_triangles(body: Body, engine: type[Engine]) -> float:
    ground = Body([flat_mesh(317, 80)], fixed=True, friction=body.friction)
    path = engine(Setup([ground, body])).trace(3).position[:, 0]
    return millimetres(path, body.position + np.outer(np.linspace(0, 3, len(path)), body.velocity))


def ball_in_bowl(engine: type[Engine]) -> float:
    profile = [(0, 0), (0.8, 0), (1, 0.8), (0.85, 0.8), (0.68, 0.15), (0, 0.15)]
    turned = trimesh.creation.revolve(profile, sections=32)  # About Z.
    bowl = Mesh(np.roll(turned.vertices, -1, axis=1), np.array(turned.faces))
    end = engine(Setup([floor(), Body([bowl]), Body([Sphere(0.15)], (0.1, 1.5, 0))])).after(4)
    return millimetres(end.position[1, 1], 0.3)


SHOT_COUNT: Final = len(BULLETS) * len(SPEEDS)

EXPERIMENTS: Final = [
    Experiment(
        f"{SHOT_COUNT} shots of 50 to 490 m/s at a fixed 20 mm wall", "None passes", SHOTS, partial(tunnelling, True)
    ),
    Experiment(f"{SHOT_COUNT} shots at a free, oncoming 20 mm wall", "None passes", SHOTS, partial(tunnelling, False)),
    Experiment("200 spinning rods, aslant at a fixed 10 mm wall", "None passes", SHOTS, partial(spinning_rods, 200)),
    Experiment("A box slides over 12 seams of a tiled floor, μ = 0", "Constant velocity", PERCENT, tiled_floor),
    Experiment(
        "A ball rolls 15 m over 200,000 triangles",
        "x = x₀ + vt",
        MILLIMETRES,
        partial(
            over_triangles, Body([Sphere(0.25)], (-8, 0.25, 0.07), velocity=(4, 0, 3), angular_velocity=(12, 0, -16))
        ),
    ),
    Experiment(
        "A box slides 15 m over 200,000 triangles, μ = 0",
        "x = x₀ + vt",
        MILLIMETRES,
        partial(over_triangles, Body([cube(0.5)], (-8, 0.25, 0.07), velocity=(4, 0, 3), friction=0)),
    ),
    Experiment("Height of a ball in a free concave bowl", "Bowl's floor + r", MILLIMETRES, ball_in_bowl),
]
