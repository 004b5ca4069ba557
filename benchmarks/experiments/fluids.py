"""Free flight under each rule of drag, air, and floating."""

from functools import partial
from math import acos, asin, cos, degrees, exp, pi, radians, sin, sqrt, tanh
from typing import Final, Literal

from scipy.spatial.transform import Rotation

from benchmarks.engines.base import Engine, State
from benchmarks.experiments.base import (
    AIR,
    DEGREES,
    MILLIMETRES,
    PERCENT,
    Experiment,
    millimetres,
    percent,
)
from benchmarks.setups import DRAG_COEFFICIENT, TIMESTEP, ZERO, Body, Box, Cylinder, G, Setup, Shape, Sphere


def fall(drag: float, engine: type[Engine]) -> float:
    end = engine(Setup([Body([Sphere(0.5)], drag=drag)])).after(1)
    exact = G / drag * (1 - (1 - exp(-drag)) / drag) if drag else G / 2
    return percent(-end.position[0, 1], exact)


def spin_down(engine: type[Engine]) -> float:
    end = engine(Setup([Body([Sphere(0.5)], angular_velocity=(0, 6, 0), angular_drag=3)], gravity=ZERO)).after(1)
    return percent(end.angular_velocity[0, 1], 6 * exp(-3))


def stepped_fall(model: Literal["unity", "godot", "bullet"], engine: type[Engine]) -> float:
    """Each rule is v ← r·v + b and x ← x + v·h, so the distance is a geometric series."""
    drag, h, steps = 0.5, TIMESTEP, round(1 / TIMESTEP)
    kept = (1 - drag) ** h if model == "bullet" else 1 - drag * h
    terminal = G * h * (kept if model == "unity" else 1) / (1 - kept)
    end = engine(Setup([Body([Sphere(0.5)], drag=drag)], drag_model=model)).after(1)
    return percent(-end.position[0, 1], terminal * h * (steps - kept * (1 - kept**steps) / (1 - kept)))


def in_air(radius: float, density: float, seconds: float, engine: type[Engine]) -> float:
    terminal = sqrt(8 * radius * G * abs(density - AIR) / (3 * AIR * DRAG_COEFFICIENT))
    upward = G * (AIR - density) / (density + AIR / 2)  # It carries half its volume of air along.
    end = engine(Setup([Body([Sphere(radius)], density=density)], air_density=AIR)).after(seconds)
    return percent(end.velocity[0, 1], terminal * tanh(upward * seconds / terminal))


def afloat(engine: type[Engine], shape: Shape, share: float, roll: float = 0) -> State:
    """Drag only shortens the wait: it is zero at rest."""
    body = Body([shape], rotation=(0, 0, roll), density=1000 * share, drag=2, angular_drag=2)
    return engine(Setup([body], water_density=1000)).after(200)


def draft(shape: Shape, share: float, height: float, engine: type[Engine]) -> float:
    return millimetres(afloat(engine, shape, share).position[0, 1], height)


def bar_heel(engine: type[Engine]) -> float:
    end = afloat(engine, Box(0.5, 0.5, 3), 0.5, radians(8))
    return degrees(acos(Rotation.from_quat(end.orientation[0]).as_matrix()[1, 1])) - 45


def sinking(engine: type[Engine]) -> float:
    terminal = sqrt(8 * 0.02 * G * (7800 / 1000 - 1) / (3 * DRAG_COEFFICIENT))
    end = engine(Setup([Body([Sphere(0.02)], (0, -1, 0), density=7800)], water_density=1000)).after(2)
    return percent(-end.velocity[0, 1], terminal)


def boat_draft(engine: type[Engine]) -> float:
    """2 m by 1 m, of 10 mm steel."""
    plates: list[Shape] = [Box(2, 0.01, 1, position=(0, 0.005, 0))]
    for side in (-1, 1):
        plates.append(Box(2, 0.59, 0.01, position=(0, 0.305, 0.495 * side)))
        plates.append(Box(0.01, 0.59, 0.98, position=(0.995 * side, 0.305, 0)))
    end = engine(Setup([Body(plates, density=7800, drag=2, angular_drag=2)], water_density=1000)).after(200)
    return millimetres(-end.position[0, 1], 7.8 * (2 * 0.6 - 1.98 * 0.59 * 0.98) / 2)


# A log whose waterline subtends this angle at its axis has the share (θ − sin θ) / 2π under water.
LOG_ANGLE: Final = 2.0

EXPERIMENTS: Final = [
    Experiment("Free fall for 1 s", "d = gt² / 2", PERCENT, partial(fall, 0)),
    *(
        Experiment(f"Fall for 1 s with drag {drag}/s", "d = (g/k)(t − (1 − e^−kt) / k)", PERCENT, partial(fall, drag))
        for drag in (2, 50)
    ),
    Experiment("Spin after 1 s of angular drag 3/s", "ω = ω₀ e^−kt", PERCENT, spin_down),
    Experiment("Fall under Unity's rule", "Sum of v ← (v + gh)(1 − kh)", PERCENT, partial(stepped_fall, "unity")),
    Experiment("Fall under Godot's rule", "Sum of v ← v(1 − kh) + gh", PERCENT, partial(stepped_fall, "godot")),
    Experiment("Fall under Bullet's rule", "Sum of v ← v(1 − k)^h + gh", PERCENT, partial(stepped_fall, "bullet")),
    Experiment(
        "A ping-pong ball's terminal speed in air", "u = √(2(m − ρV)g / ρC_dA)", PERCENT, partial(in_air, 0.02, 80, 10)
    ),
    Experiment("Its speed after 1 s", "v = u tanh(at / u)", PERCENT, partial(in_air, 0.02, 80, 1)),
    Experiment("A balloon's terminal speed", "u = √(2(ρV − m)g / ρC_dA)", PERCENT, partial(in_air, 0.5, 0.4, 10)),
    Experiment(
        "Draft of a slab, relative density s = 0.25",
        "d = s × height",
        MILLIMETRES,
        partial(draft, Box(2, 0.5, 2), 0.25, 0.25 - 0.5 * 0.25),
    ),
    *(
        Experiment(
            f"Draft of a ball, s = {share}",
            "d²(3r − d) = 4r³s",
            MILLIMETRES,
            partial(draft, Sphere(0.5), share, sin(asin(1 - 2 * share) / 3)),
        )
        for share in (0.1, 0.8)
    ),
    Experiment(
        "Draft of a log on its side",
        "θ − sin θ = 2πs",
        MILLIMETRES,
        partial(
            draft,
            Cylinder(0.25, 2, rotation=(pi / 2, 0, 0)),
            (LOG_ANGLE - sin(LOG_ANGLE)) / (2 * pi),
            0.25 * cos(LOG_ANGLE / 2),
        ),
    ),
    Experiment("Heel of a square bar, s = 0.5", "45°", DEGREES, bar_heel),
    Experiment("Draft of an open steel boat", "d = m / ρA", MILLIMETRES, boat_draft),
    Experiment("A steel ball's terminal speed in water", "u = √(2(m − ρV)g / ρC_dA)", PERCENT, sinking),
]
