"""Repeats experiments on bodies in air and water, and shows Ballast's results beside the published ones."""

import argparse
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Final

import numpy as np

from benchmarks import report
from benchmarks.engines.ballast import Ballast
from benchmarks.machines import parts
from benchmarks.machines.parts import ALONG_Z, WEIGHTLESS, G, Keys, box, cylinder, rigid, sphere

AIR: Final = 1.2
UPRIGHT: Final = ["rx", "ry", "rz"]


@dataclass(frozen=True)
class Measurement:
    """A published figure, and how Ballast's is found."""

    title: str
    source: str
    value: float
    run: Callable[[], float]
    is_fitted: bool = False  # The model's curves were drawn through it, so it is no test of them.


world_of = partial(parts.world_of, 60)


def water(size: Sequence[float], **keys: Any) -> Keys:
    return {"type": "water", "name": "water", "size": list(size), **keys}


def cone(radius: float, height: float) -> Keys:
    """Return a cone that points down."""
    rim = [[radius * math.cos(angle), 0, radius * math.sin(angle)] for angle in np.arange(32) * math.tau / 32]
    return {"type": "hull", "points": [[0, -height, 0], *rim]}


def sinking_speed(density: float, viscosity: float) -> float:
    oil = water((1, 3, 1), density=density, viscosity=viscosity)
    world = world_of(oil, rigid("a", sphere(0.0075), (0, -0.5, 0), density=1120))
    world.step(120)
    return float(world["a"].speed)


def drag_coefficient(shape: Keys, area: float, reynolds: float, rotation: Sequence[float] = (0, 0, 0)) -> float:
    """Return the Cd of a shape that goes down through air, at a Reynolds number on the diameter of its frontal area."""
    speed = reynolds * 1.8e-5 / (AIR * math.sqrt(4 * area / math.pi))
    body = world_of(rigid("a", shape, rotation=list(rotation), velocity=[0, -speed, 0]), air_density=AIR)["a"]
    return float(body.drag_force[1] / (AIR / 2 * speed**2 * area))


def wing_lift(aspect: float, degrees: float) -> float:
    wing = rigid("a", box(0.1, 0.001, 0.1 * aspect), rotation=[0, 0, degrees], velocity=[15, 0, 0])
    return float(world_of(wing, air_density=AIR)["a"].drag_force[1] / (AIR / 2 * 15**2 * 0.01 * aspect))


def magnus_lift(radius: float, ratio: float) -> float:
    ball = rigid("a", sphere(radius), velocity=[40, 0, 0], angular_velocity=[0, 0, ratio * 40 / radius])
    return float(world_of(ball, air_density=AIR)["a"].drag_force[1] / (AIR / 2 * 40**2 * math.pi * radius**2))


def added_mass(shape: Keys) -> float:
    """Return the kilograms of water that a shape takes along as it is pushed upward."""
    world = world_of(water((40, 40, 40)), rigid("a", shape, (0, -20, 0)), gravity=WEIGHTLESS)
    world["a"].add_force([0, 0.01, 0])
    world.step()
    return float(0.01 * world.time / world["a"].velocity[1] - world["a"].mass)


def first_crest(shape: Keys, density: float, rest: float, lift: float, basin: Sequence[float]) -> tuple[float, float]:
    """Let a float go from `lift` over its rest. Return when it next peaks, and that peak's share of `lift`."""
    world = world_of(water(basin), rigid("a", shape, (0, rest + lift, 0), density=density, locked=UPRIGHT))
    heights = [lift]
    while len(heights) < 3 or not heights[-3] < heights[-2] >= heights[-1]:
        world.step()
        heights.append(world["a"].position[1] - rest)
    before, top, after = heights[-3:]
    return (len(heights) - 2 + (before - after) / (2 * (before - 2 * top + after))) / 60, top / lift


@cache
def _kramers_ball() -> tuple[float, float]:
    return first_crest(sphere(0.15), 500, 0, 0.03, (13, 0.9, 8.44))


def strip_descent(width: float) -> float:
    """Return the mean speed at which a long aluminium strip, 0.81 mm thick, falls through water."""
    strip = rigid("a", box(width, 0.00081, 0.19), (0, -1, 0), density=2700, rotation=[0, 0, 25])
    world = world_of(water((20, 10, 20)), strip)
    world.step(120)
    start = world["a"].position[1]
    world.step(360)
    return float(start - world["a"].position[1]) / 6


def light_ball_start() -> float:
    world = world_of(water((20, 20, 20)), rigid("a", sphere(0.1), (0, -10, 0), density=80))
    world.step()
    return float(world["a"].velocity[1] / world.time)


_HOERNER, _BLEVINS, _PANELS = "Hoerner 1965", "Blevins 1984", "Panel method (Capytaine)"
_ball = partial(drag_coefficient, sphere(0.1), math.pi * 0.01)

MEASUREMENTS: Final = (
    Measurement(
        "A ball sinks in oil at Re 1.5, m/s", "ten Cate et al. 2002", 0.038, partial(sinking_speed, 970, 0.373)
    ),
    Measurement("A ball sinks in oil at Re 32, m/s", "ten Cate et al. 2002", 0.128, partial(sinking_speed, 960, 0.058)),
    Measurement("A half-sunk ball bobs: period, s", "Kramer et al. 2021", 0.76, lambda: _kramers_ball()[0]),
    Measurement("The share of its swing that it keeps", "Kramer et al. 2021", 0.6, lambda: _kramers_ball()[1]),
    Measurement("A light ball starts to rise, m/s²", "Potential flow", 920 * G / 580, light_ball_start),
    Measurement("Cd of a ball at Re 100", "Brown and Lawler 2003", 1.07, partial(_ball, 100), True),
    Measurement("Cd of a ball at Re 10,000", "Brown and Lawler 2003", 0.41, partial(_ball, 1e4), True),
    Measurement("Cd of a smooth ball at Re 400,000", "Achenbach 1972", 0.08, partial(_ball, 4e5)),
    Measurement("Cd of a ball at Re 5,000,000", "Achenbach 1972", 0.19, partial(_ball, 5e6), True),
    Measurement(
        "Cd of a cube, face on", _HOERNER, 1.05, partial(drag_coefficient, box(0.2, 0.2, 0.2), 0.04, 1e5), True
    ),
    Measurement(
        "Cd of a cube, edge on",
        _HOERNER,
        0.8,
        partial(drag_coefficient, box(0.2, 0.2, 0.2), 0.04 * math.sqrt(2), 1e5, (0, 0, 45)),
    ),
    Measurement(
        "Cd of a disc", _HOERNER, 1.17, partial(drag_coefficient, cylinder(0.1, 0.001), math.pi * 0.01, 1e5), True
    ),
    Measurement(
        "Cd of a rod ten diameters long, side on",
        _BLEVINS,
        0.82,
        partial(drag_coefficient, cylinder(0.05, 1), 0.1, 3e5, ALONG_Z),
        True,
    ),
    Measurement(
        "Cd of a 60° cone, point first",
        _HOERNER,
        0.5,
        partial(drag_coefficient, cone(0.1, 0.173), math.pi * 0.01, 1e5),
        True,
    ),
    Measurement(
        "Cd of that cone, base first",
        _HOERNER,
        1.14,
        partial(drag_coefficient, cone(0.1, 0.173), math.pi * 0.01, 1e5, (180, 0, 0)),
    ),
    Measurement("CL of a wing of aspect ratio 6 at 5°", "Helmbold's formula", 0.395, partial(wing_lift, 6, 5), True),
    Measurement(
        "CL of a golf ball at a spin ratio of 0.1", "Bearman and Harvey 1976", 0.146, partial(magnus_lift, 0.0213, 0.1)
    ),
    Measurement("CL of a golf ball at 0.3", "Bearman and Harvey 1976", 0.279, partial(magnus_lift, 0.0213, 0.3)),
    Measurement("CL of a baseball at 0.183", "Sawicki et al. 2003", 0.2, partial(magnus_lift, 0.0366, 0.183)),
    Measurement(
        "A strip flutters down in water, m/s", "Andersen et al. 2005", 0.091, partial(strip_descent, 0.01134), True
    ),
    Measurement(
        "A narrower one tumbles down, m/s", "Andersen et al. 2005", 0.115, partial(strip_descent, 0.00648), True
    ),
    Measurement("Added mass of a 1 m cube, kg", _PANELS, 649, partial(added_mass, box(1, 1, 1)), True),
    Measurement("Added mass of a brick of 2 × 1 × 0.5 m, flat, kg", _PANELS, 1572, partial(added_mass, box(2, 0.5, 1))),
    Measurement(
        "Added mass of a disc 1 m across, kg", "Lamb 1932", 333, partial(added_mass, cylinder(0.5, 0.002)), True
    ),
)


def row_of(measurement: Measurement) -> list[str]:
    own, source = measurement.run(), measurement.source + " †" * measurement.is_fitted
    return [
        measurement.title,
        source,
        f"{measurement.value:,.4g}",
        f"{float(f'{own:.3g}'):,g}",
        f"{own / measurement.value - 1:+z.0%}",
    ]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.laboratory", description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the results in docs/accuracy.md")
    options = parser.parse_args(arguments)
    table = report.table(["Experiment", "Source", "Published", "Ballast", "Miss"], map(row_of, MEASUREMENTS))
    report.publish(
        f"{table}\n\n{report.provenance(report.command_line(parser.prog, arguments), [Ballast])}",
        report.DOCS / "accuracy.md" if options.write else None,
        "laboratory",
    )


if __name__ == "__main__":
    main()
