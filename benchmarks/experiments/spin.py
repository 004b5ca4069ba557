"""Free rotation and tops. Inertia comes from formulas here, so an engine's own is under test too."""

from functools import partial
from math import cos, inf, pi, radians, sin, sqrt
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from benchmarks.engines.base import Engine
from benchmarks.experiments.base import PERCENT, Experiment, norm, percent, period, worst
from benchmarks.setups import ZERO, Body, Box, Cylinder, Floats, G, Setup, Sphere, Vector, floor

BRICK: Final = Box(1, 0.5, 0.2)
MOMENTS: Final = (sum(squares := np.square([BRICK.x, BRICK.y, BRICK.z])) - squares) / 12  # Per kg, rising.


def tumble(engine: type[Engine], spin: Vector, seconds: float) -> tuple[Rotation, Floats]:
    """The brick's orientation, and its angular velocity in its own frame, at each step."""
    path = engine(Setup([Body([BRICK], angular_velocity=spin)], gravity=ZERO)).trace(seconds)
    turns = Rotation.from_quat(path.orientation[:, 0])
    return turns, turns.inv().apply(path.angular_velocity[:, 0])


def momentum_size(engine: type[Engine]) -> float:
    sizes = norm(MOMENTS * tumble(engine, (6, 6, 6), 60)[1])
    return worst(percent(size, sizes[0]) for size in sizes)


def momentum_vector(engine: type[Engine]) -> float:
    turns, spins = tumble(engine, (6, 6, 6), 60)
    momenta = turns.apply(MOMENTS * spins)
    return 100 * worst(norm(momenta - momenta[0]) / norm(momenta[0]))


def energy(spin: Vector, engine: type[Engine]) -> float:
    energies = tumble(engine, spin, 60)[1] ** 2 @ MOMENTS
    return worst(percent(value, energies[0]) for value in energies)


def flip_period(spin: Floats) -> float:
    """The period of Jacobi's elliptic solution of Euler's equations."""
    twice_energy, momentum_squared = MOMENTS @ spin**2, MOMENTS**2 @ spin**2
    # The spin circles the axis whose moment is c.
    a, b, c = MOMENTS if momentum_squared > twice_energy * MOMENTS[1] else MOMENTS[::-1]
    scale = (c - b) * (momentum_squared - twice_energy * a)
    parameter = (b - a) * (twice_energy * c - momentum_squared) / scale
    return float(4 * ellipk(parameter) * sqrt(a * b * c / scale))


def middle_axis(engine: type[Engine]) -> float:
    spin = np.array([0.3, 8, 0.3])
    return percent(period(tumble(engine, spin, 20)[1][:, 1]), flip_period(spin))


def precession(spin: float, engine: type[Engine]) -> float:
    """A disc above a small round tip, on ice, started in steady precession."""
    tip, radius, thickness, stem, lean = 0.005, 0.2, 0.02, 0.08, radians(15)
    disc_volume, tip_volume = pi * radius**2 * thickness, 4 / 3 * pi * tip**3
    share = disc_volume / (disc_volume + tip_volume)
    # Per kg, about the centre of mass, which stays still as the floor pushes only upward.
    arm = share * stem
    axial = share * radius**2 / 2 + (1 - share) * 0.4 * tip**2
    across = share * (radius**2 / 4 + thickness**2 / 12 + (stem - arm) ** 2) + (1 - share) * (0.4 * tip**2 + arm**2)
    rate = 2 * G * arm / (axial * spin + sqrt((axial * spin) ** 2 - 4 * across * cos(lean) * G * arm))

    axis, up = np.array([-sin(lean), cos(lean), 0]), np.array([0, 1, 0])
    top = Body(
        [Cylinder(radius, thickness, position=(0, stem, 0)), Sphere(tip)],
        (0, tip, 0),
        rotation=(0, 0, lean),
        angular_velocity=spin * axis + rate * (up - cos(lean) * axis),
        friction=0,
    )
    axes = Rotation.from_quat(engine(Setup([floor(0), top])).trace(5).orientation[:, 0]).apply(up)
    if axes[:, 1].min() < cos(2 * lean):
        return inf  # It toppled, so its heading means nothing.
    headings = np.unwrap(np.arctan2(-axes[:, 2], axes[:, 0]))
    return percent((headings[-1] - headings[0]) / 5, rate)


EXPERIMENTS: Final = [
    Experiment("Size of L over 60 s of tumbling at 10 rad/s", "Constant", PERCENT, momentum_size),
    Experiment("L as a vector, likewise", "Constant", PERCENT, momentum_vector),
    Experiment("Energy, likewise", "Constant", PERCENT, partial(energy, (6, 6, 6))),
    Experiment("Energy over 60 s of flips about the middle axis", "Constant", PERCENT, partial(energy, (0.1, 10, 0.1))),
    Experiment("Period of flips about the middle axis", "T = 4K(k) / λ, from Euler's equations", PERCENT, middle_axis),
    *(
        Experiment(
            f"Precession of a top at {spin} rad/s", "I₃ωΩ − I₁Ω² cos θ = mgl", PERCENT, partial(precession, spin)
        )
        for spin in (40, 150)
    ),
]
