"""Coulomb friction: holding, sliding, rolling and twisting."""

from functools import partial
from math import atan, cos, degrees, pi, radians, sin, sqrt
from typing import Final

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.engines.base import Engine
from benchmarks.experiments.base import DEGREES, MILLIMETRES, PERCENT, Experiment, millimetres, norm, percent
from benchmarks.setups import Body, Box, Cylinder, Floats, G, Setup, Shape, Sphere, floor

BLOCK: Final = Box(0.4, 0.1, 0.4)


def slope(angle: float, heading: float = 0) -> Floats:
    """Gravity as it is on a slope of `angle` degrees, so that the floor can stay level."""
    tilt, turn = radians(angle), radians(heading)
    return np.array([G * sin(tilt) * cos(turn), -G * cos(tilt), G * sin(tilt) * sin(turn)])


def creep(engine: type[Engine]) -> float:
    end = engine(Setup([floor(0.5), Body([BLOCK], (0, 0.05, 0), friction=0.5)], gravity=slope(25.5))).after(60)
    return millimetres(end.position[0, [0, 2]], 0)


def sliding(heading: float, engine: type[Engine]) -> float:
    """The error of the velocity as a vector, so that a wrong direction counts."""
    gravity = slope(20, heading)
    end = engine(Setup([floor(0.2), Body([BLOCK], (0, 0.05, 0), friction=0.2)], gravity=gravity)).after(2)
    downhill = gravity * [1, 0, 1]
    exact = 2 * downhill * (1 + 0.2 * gravity[1] / norm(downhill))
    return float(100 * norm(end.velocity[0] - exact) / norm(exact))


def stopping(offset: float, engine: type[Engine]) -> float:
    block = Body([BLOCK], (offset, 0.05, offset), velocity=(3, 0, 0), friction=0.4)
    end = engine(Setup([floor(0.1), block])).after(3)
    return percent(end.position[0, 0] - offset, 3**2 / (2 * sqrt(0.1 * 0.4) * G))


def sliding_to_rolling(engine: type[Engine]) -> float:
    end = engine(Setup([floor(), Body([Sphere(0.25)], (0, 0.25, 0), velocity=(7, 0, 0))])).after(3)
    return percent(end.velocity[0, 0], 5)


def rolling(shape: Shape, share: float, engine: type[Engine]) -> float:
    end = engine(Setup([floor(), Body([shape], (0, 0.25, 0))], gravity=slope(15))).after(3)
    return percent(end.velocity[0, 0] / 3, share * G * sin(radians(15)))


def rolling_bumps(shape: Shape, engine: type[Engine]) -> float:
    path = engine(Setup([floor(), Body([shape], (0, 0.25, 0))], gravity=slope(15))).trace(3)
    return 1000 * float(np.ptp(path.position[10:, 0, 1]))


def rolling_resistance(engine: type[Engine]) -> float:
    ball = Body([Sphere(0.1)], (0, 0.1, 0), velocity=(1, 0, 0), angular_velocity=(0, 0, -10), rolling_resistance=0.05)
    return percent(engine(Setup([floor(), ball])).after(6).position[0, 0], 0.7 / (0.05 * G))


def twisting(shapes: list[Shape], arm: float, gyration_squared: float, engine: type[Engine]) -> float:
    """`arm` is the mean distance of the load from the axis. The body is 0.2 m tall."""
    body = Body(shapes, (0, 0.1, 0), angular_velocity=(0, 10, 0), friction=0.2)
    end = engine(Setup([floor(0.2), body])).after(0.5)
    return percent((10 - end.angular_velocity[0, 1]) / 0.5, 0.2 * G * arm / gyration_squared)


def tipping(shape: Shape, engine: type[Engine]) -> float:
    """The steepest slope on which a body 0.2 m wide and 0.6 m tall stands, by bisection."""
    stands, falls = 0.0, 30.0
    for _ in range(12):
        angle = (stands + falls) / 2
        end = engine(Setup([floor(1), Body([shape], (0, 0.3, 0), friction=1)], gravity=slope(angle, 20))).after(3)
        stands, falls = (angle, falls) if end.position[0, 1] > 0.25 else (stands, angle)
    return stands - degrees(atan(0.2 / 0.6))


def rocking(engine: type[Engine]) -> float:
    """A roller with a rod on each end, below its axis. Its energy goes as 1 − cos of its swing."""
    start = radians(45)
    # Within the roller they would weigh nothing in an engine that counts overlaps once.
    rods = [Cylinder(0.1, 0.25, position=(0, -0.14, z), rotation=ROLLER.rotation) for z in (-0.375, 0.375)]
    path = engine(Setup([floor(1), Body([ROLLER, *rods], (0, 0.25, 0), rotation=(0, 0, start), friction=1)])).trace(30)
    swing = Rotation.from_quat(path.orientation[-300:, 0]).magnitude().max()
    return percent(1 - cos(swing), 1 - cos(start))


ROLLER: Final = Cylinder(0.25, 0.5, rotation=(pi / 2, 0, 0))
FEET: Final[list[Shape]] = [Box(0.02, 0.2, 0.02, position=(x, 0, z)) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]

EXPERIMENTS: Final = [
    Experiment("Creep in 60 s on 25.5°, μ = 0.5", "None below atan μ = 26.6°", MILLIMETRES, creep),
    *(
        Experiment(
            f"Sliding down 20°, μ = 0.2, heading {heading}°",
            "a = g(sin θ − μ cos θ)",
            PERCENT,
            partial(sliding, heading),
        )
        for heading in (0, 30, 45)
    ),
    Experiment("Stopping from 3 m/s, μ = 0.1 on 0.4", "d = v² / 2g√(μ₁μ₂)", PERCENT, partial(stopping, 0)),
    Experiment("Stopping, 10 km from the origin", "d = v² / 2g√(μ₁μ₂)", PERCENT, partial(stopping, 10_000)),
    Experiment("A sliding ball starts to roll", "v = 5/7 v₀", PERCENT, sliding_to_rolling),
    Experiment("A ball rolls down 15°", "a = 5/7 g sin θ", PERCENT, partial(rolling, Sphere(0.25), 5 / 7)),
    Experiment("A cylinder rolls down 15°", "a = 2/3 g sin θ", PERCENT, partial(rolling, ROLLER, 2 / 3)),
    Experiment("Bumps of the rolling cylinder", "Constant height", MILLIMETRES, partial(rolling_bumps, ROLLER)),
    Experiment("Energy of a weighted roller after rocking for 30 s", "Constant", PERCENT, rocking),
    Experiment("Slope that tips an upright cylinder", "tan θ = 2R / h", DEGREES, partial(tipping, Cylinder(0.1, 0.6))),
    Experiment("Rolling resistance c = 0.05 stops a ball", "d = 7v² / 10cg", PERCENT, rolling_resistance),
    Experiment(
        "Twist on four narrow feet", "α = μg / r", PERCENT, partial(twisting, FEET, sqrt(0.5), 0.5 + 0.02**2 / 6)
    ),
    Experiment(
        "Twist of a disc, under even pressure",
        "α = 4μg / 3R",
        PERCENT,
        partial(twisting, [Cylinder(0.5, 0.2)], 2 / 3 * 0.5, 0.5**2 / 2),
    ),
    Experiment(
        "Twist of a square, on its corners",
        "α = 3√2 μg / side",
        PERCENT,
        partial(twisting, [Box(1, 0.2, 1)], 1 / sqrt(2), 1 / 6),
    ),
]
