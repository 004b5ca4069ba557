"""Restitution, against the ground and between balls."""

from functools import partial
from math import inf, sqrt
from typing import Final

import numpy as np

from benchmarks.engines.base import Engine
from benchmarks.experiments.base import PERCENT, Experiment, percent, worst
from benchmarks.setups import TIMESTEP, ZERO, Body, Floats, G, Setup, Sphere, floor

RADIUS: Final = 0.2
PHASES: Final = 8


def bounce_heights(engine: type[Engine], restitution: float, drop: float, count: int) -> Floats:
    """The first `count` tops; fewer if the ball dies."""
    ball = Body([Sphere(RADIUS)], (0, RADIUS + drop, 0), restitution=restitution)
    seconds = (2.2 * count + 1) * sqrt(2 * drop / G)
    heights = engine(Setup([floor(), ball])).trace(seconds).position[:, 0, 1] - RADIUS
    tops = np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))[:count]
    before, at, after = heights[tops], heights[tops + 1], heights[tops + 2]
    # A top falls between steps: take the vertex of the parabola through three of them.
    return at + (after - before) ** 2 / (8 * (2 * at - before - after))


def first_bounce(restitution: float, drop: float, engine: type[Engine]) -> float:
    errors = []
    for phase in range(PHASES):
        height = G / 2 * (sqrt(2 * drop / G) + TIMESTEP * phase / PHASES) ** 2
        tops = bounce_heights(engine, restitution, height, 1)
        errors.append(percent(tops[0] if len(tops) else 0, restitution**2 * height))
    return worst(errors)


def perfect_bounces(engine: type[Engine]) -> float:
    tops = bounce_heights(engine, 1, 2, 30)
    return worst(percent(top, 2) for top in tops) if len(tops) == 30 else inf


def head_on(engine: type[Engine]) -> float:
    balls = [Body([Sphere(0.5)], velocity=(4, 0, 0), restitution=0.5), Body([Sphere(0.5)], (2.03, 0, 0), density=3000)]
    end = engine(Setup(balls, gravity=ZERO)).after(1)
    return 100 * worst(end.velocity[:, 0] - [-0.5, 1.5]) / 4


def newtons_row(engine: type[Engine]) -> float:
    cue = Body([Sphere(0.1)], (-1, 0, 0), velocity=(2, 0, 0), restitution=1)
    row = [Body([Sphere(0.1)], (0.2 * place, 0, 0), restitution=1) for place in range(4)]
    end = engine(Setup([cue, *row], gravity=ZERO)).after(1)
    return 100 * worst(end.velocity[:, 0] - [0, 0, 0, 0, 2]) / 2


EXPERIMENTS: Final = [
    *(
        Experiment(
            f"Bounce from {drop} m, e = {restitution}, worst of {PHASES} phases",
            "h = e² h₀",
            PERCENT,
            partial(first_bounce, restitution, drop),
        )
        for restitution, drop in ((0.5, 0.2), (0.5, 1), (0.9, 1), (0.9, 4))
    ),
    Experiment("Worst of 30 bounces from 2 m, e = 1", "h = h₀", PERCENT, perfect_bounces),
    Experiment("Head-on, masses 1 and 3, e = 0.5", "v = −v₀/8 and 3v₀/8", PERCENT, head_on),
    Experiment("Newton's row of four, e = 1", "The last ball takes all of v₀", PERCENT, newtons_row),
]
