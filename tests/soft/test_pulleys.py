"""Ropes over pulleys and bars, with segments as long as those are thick."""

import numpy as np
import pytest
from engine.bench_top import G, cylinder, dummy, joint, make, rigid, run, sphere, trace
from pytest import approx
from soft.soft_rigs import rope

AXLE = {"axis": [0, 0, 1]}


def arc(x, y, radius, start, end):
    """Points round (x, y), between two angles in half turns."""
    return [(x + radius * np.cos(t), y + radius * np.sin(t), 0) for t in np.pi * np.linspace(start, end, 13)]


def wheel(name, radius, x=0, y=0, **keys):
    return rigid(name, cylinder(radius, 0.03, rotation=[90, 0, 0]), (x, y, 0), **keys)


def loaded(points, masses, *bodies, joints=(), **keys):
    """A rope with a weight on each end, or an end that is tied to the world for None."""
    ends = list(zip(("first", "last"), (points[0], points[-1]), masses, strict=True))
    weights = [rigid(name, sphere(0.015), end, mass=mass) for name, end, mass in ends if mass]
    pins = [joint("pin", "rope", name if mass else None, end) for name, end, mass in ends]
    return make(rope(points, **keys), *bodies, *weights, joints=[*joints, *pins])


def acceleration(world, name, seconds):
    rows = trace(world, seconds, lambda: (world.time, world[name].position[1]))
    return 2 * np.polyfit(*rows.T, 2)[0]


@pytest.mark.parametrize(
    ("radius", "drop", "mass", "xs"),
    [
        (0.025, 0.8, 0.1, [0]),
        (0.025, 1.2, 0.1, [0]),
        (0.3, 0.8, 0.1, [0]),
        (0.1, 2, 20, [0]),
        (0.025, 0.8, 0.1, [0, 0.3]),
    ],
    ids=["desk", "long segments", "large", "heavy", "two pulleys"],
)
def test_atwoods_machine_runs_as_it_should_and_the_rope_stays_on(radius, drop, mass, xs):
    reach = radius + 0.0005
    points = [(-reach, -drop, 0), *arc(0, 0, reach, 1, 0.5), *arc(xs[-1], 0, reach, 0.5, 0), (xs[-1] + reach, -drop, 0)]
    wheels = [wheel(f"wheel {x}", radius, x, mass=0.05 * mass) for x in xs]
    axles = [joint("hinge", f"wheel {x}", anchor=(x, 0, 0), **AXLE) for x in xs]
    world = loaded(points, (1.1 * mass, mass), *wheels, joints=axles, radius=0.0005, mass=0.002 * mass)
    assert acceleration(world, "last", 1.5) == approx(0.1 * G / (2.102 + 0.025 * len(xs)), rel=0.025)
    assert abs(world["rope"].particles[:, 2]).max() < 0.002


def test_a_tackle_lifts_its_load_with_half_the_force():
    points = [(-0.192, 0, 0), *arc(-0.128, -1.2, 0.064, 1, 2), *arc(0, 0, 0.064, 1, 0), (0.064, -0.5, 0)]
    bodies = wheel("upper", 0.06, mass=0.2), wheel("lower", 0.06, -0.128, -1.2, mass=0.2)
    load = rigid("load", sphere(0.08), (-0.128, -1.5, 0), mass=19.8)
    axles = joint("hinge", "upper", **AXLE), joint("hinge", "lower", "load", (-0.128, -1.2, 0), **AXLE)
    world = loaded(points, (None, 12), *bodies, load, joints=axles, radius=0.004, mass=0.02)
    assert acceleration(world, "load", 1.5) == approx((2 * 12 - 20) * G / (4 * 12 + 20 + 5 * 0.1), rel=0.03)


@pytest.mark.parametrize("share", [0.85, 1.3])
def test_two_segments_round_a_bar_hold_as_a_capstan_does(share):
    points = [(-0.055, -1.5, 0), *arc(0, 0, 0.055, 1, 0), (0.055, -1.5, 0)]
    bar = dummy("bar", cylinder(0.05, 1), rotation=[90, 0, 0], friction=0.3)
    world = loaded(points, (5 * share * float(np.exp(0.3 * np.pi)), 5), bar, radius=0.005, mass=0.05, friction=0.3)
    slipping = acceleration(run(world, 0.4), "last", 0.8)
    assert slipping == approx(G * max(share - 1, 0) / (share + 1), abs=0.01, rel=0.03)


@pytest.mark.parametrize(("speed", "torque"), [(10, 50), (0, 50), (0, 2)])
def test_a_driven_pulley_moves_its_rope_at_its_speed_or_yields_at_its_torque(speed, torque):
    points = [(-0.053, -2, 0), *arc(0, 0, 0.053, 1, 0), (0.053, -1.5, 0)]
    motor = joint("hinge", "wheel", motor_speed=-speed, motor_force=torque, **AXLE)
    world = loaded(points, (10, 4), wheel("wheel", 0.05, mass=0.5), joints=[motor], radius=0.003, mass=0.01)
    if torque > 6 * G * 0.053:
        start = run(world, 0.5)["first"].position[1]
        assert run(world, 1)["first"].position[1] - start == approx(0.053 * speed, abs=0.005, rel=0.02)
    else:
        assert acceleration(world, "last", 1) == approx((6 * G - torque / 0.053) / 14.23, rel=0.03)
