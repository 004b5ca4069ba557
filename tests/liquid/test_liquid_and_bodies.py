"""Free liquid and the bodies that it pushes, against Archimedes, Newton and the conservation of momentum and energy."""

import numpy as np
import pytest
from engine.bench_top import (
    WEIGHTLESS,
    G,
    box,
    capsule,
    cylinder,
    floor,
    joint,
    make,
    norm,
    period,
    rigid,
    run,
    sphere,
    trace,
    water,
)
from liquid.vessels import liquid, plates, settled, share_in, tank, tap
from pytest import approx

CUP = plates(0.08, 0.12)


@pytest.mark.parametrize("mass", [0.003, 0.3])
def test_a_cup_stands_on_the_floor_with_all_its_weight(mass):
    world = make(floor(), rigid("cup", CUP, (0, 0.068, 0), mass=mass), liquid((0.08, 0.06, 0.08), (0, 0.038, 0)))
    load = settled(world, 3)._simulation.contact_points().forces.sum()
    assert load == approx((mass + world["liquid"].mass) * G, rel=0.03)
    assert world["cup"].frozen and share_in(world, "cup", 0.08, 0.12) == 1


def test_a_light_cup_on_a_spring_bounces_with_the_mass_of_its_water():
    spring = joint("prismatic", "cup", axis=[0, 1, 0], spring_stiffness=200)
    world = make(rigid("cup", CUP, mass=0.02), liquid((0.08, 0.06, 0.08), (0, -0.03, 0)), joints=[spring])
    mass = 0.02 + world["liquid"].mass
    heights = trace(world, 1.5, lambda: world["cup"].position[1]) + mass * G / 200
    assert period(heights) == approx(2 * np.pi * np.sqrt(mass / 200), rel=0.04) and abs(heights.mean()) < 0.002


def test_a_cup_falls_with_its_water_and_keeps_it():
    world = make(floor(), rigid("cup", CUP, (0, 1.063, 0), mass=0.05), liquid((0.08, 0.06, 0.08), (0, 1.033, 0)))
    assert run(world, 0.4)["liquid"].center_of_mass[1] - world["cup"].position[1] == approx(-0.03, abs=0.002)
    assert share_in(settled(world), "cup", 0.08, 0.12) > 0.95


def test_a_full_sealed_box_that_tumbles_onto_the_floor_gains_no_energy():
    can = rigid("can", plates(0.096, 0.096, lid=True), (0, 0.3, 0), mass=0.1, angular_velocity=[3, 0, 5])
    world = make(floor(), can, liquid((0.096, 0.096, 0.096), (0, 0.3, 0)))
    assert trace(world, 2, lambda: world["can"].speed).max() < np.sqrt(2 * G * 0.3)
    assert share_in(world, "can", 0.096, 0.096) == 1


def test_a_blob_and_the_box_that_it_hits_keep_their_momentum():
    blob = liquid((0.1, 0.1, 0.1), (0, 0, 0), velocity=[1, 0, 0])
    world = run(make(rigid("a", box(0.1), (0.2, 0, 0), density=300), blob, gravity=WEIGHTLESS), 1)
    assert sum(world[name].mass * world[name].velocity for name in ("a", "liquid")) == approx([1, 0, 0], abs=0.03)
    assert world["a"].velocity[0] > 0.5


def test_a_hose_pushes_back_on_what_carries_it():
    hose = tap((0, -0.12, 0), 0.02, 2, on="a")
    world = run(make(rigid("a", box(0.2), mass=50), liquid(None, (0, 0, 0)), fields=[hose], gravity=WEIGHTLESS), 0.5)
    assert world["a"].momentum == approx([0, 2 * world["liquid"].mass, 0], rel=0.01, abs=1e-6)


def test_a_jet_presses_on_a_plate_with_its_flow_of_momentum():
    plate, hold = rigid("a", box(0.005, 0.3, 0.3), (0.2, 0, 0)), joint("fixed", "a", name="hold", anchor=(0.2, 0, 0))
    jet = tap((0, 0, 0), 0.04, 2, direction=[1, 0, 0])
    world = run(make(plate, liquid(None, (0, 0, 0), 0.008), fields=[jet], joints=[hold], gravity=WEIGHTLESS), 0.3)
    assert -trace(world, 0.3, lambda: world["hold"].force[0]).mean() == approx(1000 * np.pi * 0.04**2 * 4, rel=0.2)


@pytest.mark.parametrize("shape", [sphere(0.03), cylinder(0.035, 0.03), capsule(0.02, 0.08), sphere(0.008)])
def test_what_is_half_as_dense_floats_half_under_and_freezes(shape):
    body = rigid("a", shape, (0.01, 0.12, 0), density=500, rotation=[10, 0, 20])
    world = settled(make(tank(0.144), liquid((0.144, 0.072, 0.144), (0, 0.036, 0)), body))
    assert world["a"].position[1] == approx(0.072 + world["a"].mass / 1000 / 0.144**2, abs=0.003)
    assert world["a"].frozen and world["a"].buoyant_force[1] == approx(9.81 * world["a"].mass, rel=0.05)


def test_a_light_log_does_not_spin_itself_up():
    log = rigid("a", capsule(0.02, 0.08), (0.01, 0.13, 0), density=30, rotation=[10, 0, 20])
    world = run(make(tank(), liquid((0.18, 0.06, 0.18), (0, 0.03, 0)), log, freezing=False), 5)
    assert norm(world["a"].angular_velocity) < 0.5


def test_a_stone_on_the_bottom_is_lighter_by_what_it_displaces():
    stone = rigid("a", box(0.05), (0, 0.025, 0), density=2000)
    world = run(make(tank(0.144), liquid((0.144, 0.12, 0.144), (0, 0.06, 0)), stone), 1)
    assert world._simulation.contact_points().forces.sum() == approx(1000 * 0.05**3 * G, rel=0.1)


def test_a_laden_boat_floats_dry_at_its_draft():
    boat, cargo = (
        rigid("boat", plates(0.15, 0.08), (0, 0.14, 0), mass=0.3),
        rigid("a", box(0.05), (0, 0.13, 0), mass=0.4),
    )
    world = run(make(tank(0.3), liquid((0.3, 0.09, 0.3), (0, 0.045, 0), 0.01), boat, cargo), 6)
    keel = world["boat"].position[1] - 0.043 - (0.09 + 0.0007 / 0.09)
    assert keel == approx(-0.0007 / 0.156**2, abs=0.003) and share_in(world, "boat", 0.15, 0.08) == 0


def test_a_ball_sinks_through_syrup_as_stokes_says():
    """The walls, at four of its radii, take about half of the speed (Haberman and Sayre, 1958)."""
    syrup = liquid((0.18, 0.24, 0.18), (0, 0.12, 0), 0.0075, density=1400, viscosity=20)
    world = run(make(tank(), syrup, rigid("a", sphere(0.024), (0, 0.17, 0), density=7800)), 0.15)
    speed = -trace(world, 0.15, lambda: world["a"].velocity[1]).mean()
    assert speed == approx(0.5 * 2 / 9 * 6400 * G * 0.024**2 / 20, rel=0.3)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_crowd_of_foam_and_stone_gains_no_speed(seed):
    random, shapes = np.random.default_rng(seed), [box(0.06), sphere(0.035), cylinder(0.03, 0.07)]
    crowd = [
        rigid(
            str(i),
            shapes[i % 3],
            (-0.15 + 0.1 * (i % 4), 0.2 + 0.09 * (i // 16), -0.15 + 0.1 * (i // 4 % 4)),
            density=float(random.choice([30, 100, 500, 1500])),
            rotation=random.uniform(0, 90, 3).tolist(),
        )
        for i in range(40)
    ]
    world = make(tank(0.4, 0.5, lid=True), liquid((0.4, 0.12, 0.4), (0, 0.06, 0), 0.01), *crowd)
    assert trace(world, 2, lambda: world["liquid"].speed).max() < 3 * np.sqrt(2 * G * 0.4)
    assert share_in(world, "tank", 0.4, 0.5) == 1


def test_a_jet_drags_a_rope_aside():
    rope = {"type": "rope", "name": "rope", "points": [(0, 0, 0), (0, -0.5, 0)], "radius": 0.005}
    jet = tap((-0.1, -0.3, 0), 0.03, 2, direction=[1, 0, 0])
    world = make(
        rope, water(position=[0, -0.6, 0]), liquid(None, (0, 0, 0)), fields=[jet], joints=[joint("pin", "rope")]
    )
    assert trace(world, 1.5, lambda: world["rope"].center_of_mass[0])[45:].mean() > 0.03


def test_a_taut_cloth_takes_most_of_a_jets_momentum():
    cloth = {"type": "cloth", "name": "cloth", "size": [0.4, 0.4], "resolution": [12, 12]}
    corners = [(x, 0, z) for x in (-0.2, 0.2) for z in (-0.2, 0.2)]
    pins = [joint("pin", "cloth", anchor=corner, name=str(number)) for number, corner in enumerate(corners)]
    world = make(cloth, liquid(None, (0, 0, 0)), fields=[tap((0, 0.1, 0), 0.03, 1)], joints=pins, gravity=WEIGHTLESS)
    forces = trace(run(world, 0.4), 0.4, lambda: sum(world[str(number)].force[1] for number in range(4)))
    assert 0.5 < abs(forces.mean()) / (1000 * np.pi * 0.03**2) < 1.3
