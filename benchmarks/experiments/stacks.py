"""Stacks, which should not move at all, and bodies that start inside each other."""

from functools import partial
from typing import Final

import numpy as np

from benchmarks import rigs
from benchmarks.engines.base import Engine, State
from benchmarks.experiments.base import MILLIMETRES, PERCENT, SPEED, Experiment, millimetres, norm
from benchmarks.setups import ZERO, Body, Cylinder, Setup, Shape, cube, floor


def displacement(setup: Setup, seconds: float, engine: type[Engine]) -> float:
    return millimetres(engine(setup).after(seconds).position, np.array([body.position for body in setup.moving]))


def tower(shape: Shape, height: float, count: int, engine: type[Engine]) -> float:
    """The farthest that a body moves, as a share of the tower's height."""
    bodies = [Body([shape], (0, (level + 0.5) * height, 0)) for level in range(count)]
    return 100 * displacement(Setup([floor(), *bodies], length_unit=height), 60, engine) / 1000 / (count * height)


def heavy_die(engine: type[Engine]) -> float:
    side = 0.016
    dice = [
        Body([cube(side)], (0, side / 2, 0), density=10),
        Body([cube(side)], (side / 10, 1.5 * side, 0), density=1e4),
    ]
    return displacement(Setup([floor(), *dice], length_unit=side), 10, engine)


def parted(engine: type[Engine]) -> State:
    return engine(Setup([Body([cube(1)]), Body([cube(1)], (0.4, 0, 0))], gravity=ZERO)).after(3)


def overlap_left(engine: type[Engine]) -> float:
    first, second = parted(engine).position
    return 1000 * max(0, 1 - float(norm(second - first)))


def speed_left(engine: type[Engine]) -> float:
    return float(norm(parted(engine).velocity).max())


STILL: Final = "Nothing moves"

EXPERIMENTS: Final = [
    Experiment("Tower of 20 cubes of 1 m, 60 s", STILL, PERCENT, partial(tower, cube(1), 1, 20)),
    Experiment("Tower of 6 dice of 16 mm, 60 s", STILL, PERCENT, partial(tower, cube(0.016), 0.016, 6)),
    Experiment("Tower of 5 blocks of 20 m, 60 s", STILL, PERCENT, partial(tower, cube(20), 20, 5)),
    Experiment("Tower of 5 cylinders of 1 m, 60 s", STILL, PERCENT, partial(tower, Cylinder(0.5, 1), 1, 5)),
    Experiment(
        "A 1 m cube on one 1,000 times lighter, 10 s", STILL, MILLIMETRES, partial(displacement, rigs.heavy(1000), 10)
    ),
    Experiment("The same with dice of 16 mm", STILL, MILLIMETRES, heavy_die),
    Experiment("Cubes start 0.6 m inside each other: overlap after 3 s", "None", MILLIMETRES, overlap_left),
    Experiment("Cubes start 0.6 m inside each other: speed after 3 s", "No energy is made", SPEED, speed_left),
]
