"""Pendulums, chains, motors, springs, rails and wind."""

from functools import partial
from math import acos, degrees, pi, sqrt
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from benchmarks.engines.base import Engine, State
from benchmarks.experiments.base import (
    AIR,
    DEGREES,
    PERCENT,
    Experiment,
    norm,
    percent,
    period,
    worst,
)
from benchmarks.setups import DRAG_COEFFICIENT, TIMESTEP, ZERO, Body, Box, G, Joint, Ring, Setup, Sphere, cube

BOB: Final = Sphere(0.1)
BOB_INERTIA: Final = 0.4 * BOB.radius**2  # Per kg.
KILOGRAM: Final = Body([cube(0.1)])
LINKS, LINK = 20, 0.2
STIFFNESS: Final = 100.0


def last_peak(path: State, axis: int, seconds: float) -> State:
    """The first body, at the step of the last `seconds` in which it is farthest along an axis."""
    rows = path.rows[-round(seconds / TIMESTEP) :, 0]
    return State(rows[rows[:, axis].argmax()])


def pendulum(engine: type[Engine]) -> State:
    """A bob on an arm of 1 m, let go level."""
    return engine(Setup([Body([BOB], (1, 0, 0))], joints=[Joint("hinge", 0, None, ZERO)])).trace(20)


def pendulum_period(engine: type[Engine]) -> float:
    return percent(period(pendulum(engine).position[:, 0, 0]), 4 * sqrt((1 + BOB_INERTIA) / G) * ellipk(0.5))


def pendulum_swing(engine: type[Engine]) -> float:
    end = last_peak(pendulum(engine), 1, 1.2)
    height = end.position[1] + (norm(end.velocity) ** 2 + BOB_INERTIA * norm(end.angular_velocity) ** 2) / (2 * G)
    return degrees(acos(np.clip(-height, -1, 1))) - 90


def chain_stretch(speed: float, engine: type[Engine]) -> float:
    """The chain hangs straight, and its load starts sideways at `speed`."""
    link, side = Box(0.04, LINK, 0.04), 0.4
    bodies = [Body([link], (0, -(n + 0.5) * LINK, 0)) for n in range(LINKS)]
    density = 100 * bodies[0].density * link.x * link.y * link.z / side**3
    bodies.append(Body([cube(side)], (0, -LINKS * LINK - side / 2, 0), density=density, velocity=(speed, 0, 0)))
    joints = [Joint("ball", n, n - 1 if n else None, (0, -n * LINK, 0)) for n in range(LINKS + 1)]
    path = engine(Setup(bodies, joints=joints)).trace(10)
    ups = Rotation.from_quat(path.orientation.reshape(-1, 4)).apply((0, 1, 0)).reshape(path.position.shape)
    tops = path.position + ups * np.append(np.full(LINKS, LINK / 2), side / 2)[:, None]
    lengths = norm(np.diff(tops, axis=1, prepend=0)).sum(axis=1)
    return percent(lengths.max(), LINKS * LINK)


def motor_lift(engine: type[Engine]) -> float:
    ram = Joint("prismatic", 0, None, ZERO, axis=(0, 1, 0), motor_speed=100, motor_force=15)
    return percent(engine(Setup([KILOGRAM], joints=[ram])).after(1).velocity[0, 1] + G, 15)


def motor_torque(engine: type[Engine]) -> float:
    axle = Joint("hinge", 0, None, ZERO, motor_speed=100, motor_force=0.01)
    return percent(engine(Setup([KILOGRAM], joints=[axle])).after(1).angular_velocity[0, 2] * 0.1**2 / 6, 0.01)


def spring(engine: type[Engine]) -> State:
    """A kilogram leaves the rest position at 1 m/s."""
    slide = Joint("prismatic", 0, None, ZERO, axis=(1, 0, 0), spring_stiffness=STIFFNESS)
    return engine(Setup([Body(KILOGRAM.shapes, velocity=(1, 0, 0))], joints=[slide])).trace(5)


def spring_period(engine: type[Engine]) -> float:
    return percent(period(spring(engine).position[:, 0, 0]), 2 * pi / sqrt(STIFFNESS))


def spring_swing(engine: type[Engine]) -> float:
    end = last_peak(spring(engine), 0, 0.63)
    return percent(sqrt(end.velocity[0] ** 2 + STIFFNESS * end.position[0] ** 2), 1)


def bead_energy(engine: type[Engine]) -> float:
    angles = np.arange(32) * pi / 16
    ring = Ring(0, np.column_stack([np.sin(angles), np.cos(angles), np.zeros(32)]))
    path = engine(Setup([Body([BOB], (0, 1, 0), velocity=(1, 0, 0))], ring=ring)).trace(20)
    energies = norm(path.velocity[:, 0]) ** 2 / 2 + G * path.position[:, 0, 1]
    return 100 * worst((energies - energies[0]) / (2 * G))


def wind_push(engine: type[Engine]) -> float:
    ball, wind = Body([BOB], density=20), 10.0
    rate = 0.5 * AIR * DRAG_COEFFICIENT * pi * BOB.radius**2 / ((ball.density + AIR / 2) * 4 / 3 * pi * BOB.radius**3)
    speed = engine(Setup([ball], gravity=ZERO, air_density=AIR, wind=(wind, 0, 0))).after(1).velocity[0, 0]
    return percent(speed, wind - wind / (1 + rate * wind))


EXPERIMENTS: Final = [
    Experiment(
        "Period of a 1 m pendulum let go at 90°, over 20 s", "T = 4K(sin 45°) √(I / mgl)", PERCENT, pendulum_period
    ),
    Experiment("That pendulum's swing after 20 s", "90°", DEGREES, pendulum_swing),
    Experiment("Chain of 20 links under 100 times a link's mass", "No stretch", PERCENT, partial(chain_stretch, 0)),
    Experiment("That chain, its load swung at 3 m/s", "No stretch", PERCENT, partial(chain_stretch, 3)),
    Experiment("Force of a motor that lifts 1 kg", "F = m(a + g)", PERCENT, motor_lift),
    Experiment("Torque of a motor that spins up a cube", "τ = Iα", PERCENT, motor_torque),
    Experiment("Period of 1 kg on a spring of 100 N/m", "T = 2π√(m / k)", PERCENT, spring_period),
    Experiment("That spring's swing after 5 s", "Constant", PERCENT, spring_swing),
    Experiment("Energy of a bead that loops a ring for 20 s", "Constant", PERCENT, bead_energy),
    Experiment(
        "Speed of a light ball after 1 s in a 10 m/s wind", "v = w − w / (1 + ρC_dAwt / (2m + ρV))", PERCENT, wind_push
    ),
]
