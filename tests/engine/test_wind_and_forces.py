"""Wind and force fields."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, G, box, floor, make, norm, rigid, run, sphere, trace, water
from pytest import approx


def wind(**keys):
    return {"type": "wind", "name": "wind", "size": [400, 20, 20], "velocity": [10, 0, 0], **keys}


def test_wind_pushes_by_size_and_drag_coefficient_and_only_inside():
    world = run(
        make(
            rigid("a", sphere(0.5), mass=2, drag_coefficient=0.47),
            rigid("out", sphere(0.5), (0, 30, 0)),
            fields=[wind()],
            gravity=WEIGHTLESS,
        ),
        2,
    )
    rate = 0.5 * 1.2 * 0.47 * np.pi * 0.25 / (2 + 1.2 * np.pi / 12)  # It carries half its volume of air along.
    assert (world["a"].velocity[0], world["out"].speed) == (approx(10 - 10 / (1 + 20 * rate), rel=0.002), 0)


def test_wind_replaces_the_worlds_air_and_can_be_turned():
    field = wind(density=2, rotation=[30, 40, 50])
    crate = make(rigid("a", box(1, 2, 3), drag_coefficient=1), fields=[field], air_density=50)["a"]
    assert (crate.drag_force, crate.buoyant_force) == (approx([600, 0, 0], abs=0.01), approx([0, 12 * G, 0]))


def test_a_faint_wind_keeps_a_body_in_space_awake_and_a_gale_wakes_one_on_the_ground():
    assert not run(make(rigid("a", sphere(0.5), mass=50), fields=[wind(velocity=[1, 0, 0])], gravity=WEIGHTLESS), 2)[
        "a"
    ].frozen
    world = run(make(floor(), rigid("a", box(1, 0.3, 1), (0, 0.15, 0), mass=5), fields=[wind()]), 1)
    assert world["a"].frozen
    world["wind"].velocity = (40, 0, 0)
    assert run(world, 1)["a"].speed > 1


def test_wind_drives_a_float_against_the_water_and_does_not_reach_under_it():
    world = run(
        make(
            water((400, 5, 20)),
            floor(-5),
            rigid("float", sphere(0.5), density=50),
            rigid("stone", box(1), (0, -4.5, 5), density=2000),
            fields=[wind()],
        ),
        20,
    )
    assert 0.05 < world["float"].velocity[0] < 3 and world["stone"].frozen


def test_turbulence_is_a_share_of_the_winds_speed():
    # So light and so draggy a mote has the velocity of the air.
    mote = rigid("a", sphere(0.01), mass=1e-9, drag_coefficient=100)
    world = make(mote, fields=[wind(size=[9000] * 3, turbulence=0.2)], gravity=WEIGHTLESS)
    velocities = trace(world, 60, lambda: world["a"].velocity)
    assert np.sqrt((norm(velocities - [10, 0, 0]) ** 2).mean()) == approx(2, rel=0.1)


@pytest.mark.parametrize(
    ("keys", "force"),
    [
        ({"push": 8}, [8, 0, 0]),
        ({"push": -8, "falloff": 2}, [-4.5, 0, 0]),
        ({"swirl": 8}, [0, 0, -8]),
        ({"push": 8, "radius": 0.9}, [0, 0, 0]),
        ({"push": 8, "enabled": False}, [0, 0, 0]),
    ],
)
def test_a_force_field_pushes_pulls_swirls_and_wakes(keys, force):
    world = run(
        make(
            rigid("a", sphere(0.1), (1, 0, 0), mass=2),
            fields=[{"type": "force", "name": "f", "radius": 4}],
            gravity=WEIGHTLESS,
        ),
        1,
    )
    assert world["a"].frozen
    for key, value in keys.items():
        setattr(world["f"], key, value)
    world.step()
    assert world["a"].velocity * 2 * 60 == approx(force)


def test_an_orbit_in_a_pulling_field_stays_round():
    world = make(
        rigid("a", sphere(0.1), (2, 0, 0), mass=1, velocity=[0, 0, 4]),
        fields=[{"type": "force", "radius": 9, "push": -8}],
        gravity=WEIGHTLESS,
    )
    assert norm(trace(world, 60, lambda: world["a"].position)) == approx(2, abs=0.003)
