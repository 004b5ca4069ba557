"""The read-outs of forces, energy and momentum, against free-body diagrams and conservation."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, G, box, floor, joint, make, rigid, run, sphere, trace, water
from liquid.vessels import liquid, plates
from pytest import approx

from physics import SceneError


def shown(body, least=1e-3):
    """Return the forces that are not next to nothing, once they are seen to add up."""
    assert sum(body.forces.values()) == approx(body.mass * body.acceleration, abs=1e-5 * body.mass * G)
    return {kind: force for kind, force in body.forces.items() if np.linalg.norm(force) > least * body.mass * G}


def assert_forces(body, tolerance=0.01, **wanted):
    found = shown(body, tolerance)
    assert found.keys() == wanted.keys()
    for kind, force in wanted.items():
        assert found[kind] == approx(force, abs=tolerance * body.mass * G), kind


def test_a_crate_that_is_dragged():
    crate = run(make(floor(), rigid("a", box(1), (0, 0.5, 0), mass=10, force=[80, 0, 0])), 1)["a"]
    assert_forces(crate, weight=[0, -10 * G, 0], normal=[0, 10 * G, 0], friction=[-6 * G, 0, 0], applied=[80, 0, 0])


def test_a_frozen_crate_on_a_slope_under_another():
    gravity = G * np.array([np.sin(0.3), -np.cos(0.3), 0])
    crates = rigid("a", box(1), (0, 0.5, 0), mass=10), rigid("b", box(0.5), (0, 1.25, 0), mass=5)
    crate = run(make(floor(), *crates, gravity=gravity.tolist()), 2)["a"]
    assert crate.frozen and not crate.acceleration.any()
    assert_forces(crate, weight=10 * gravity, normal=[0, -10 * gravity[1], 0], friction=[-10 * gravity[0], 0, 0])


def test_a_bounce_is_a_normal_force_whose_impulse_is_the_change_of_momentum():
    world = make(floor(), rigid("a", sphere(0.1), (0, 0.5, 0), mass=1, restitution=0.8, velocity=[0, -3, 0]))
    forces = trace(world, 0.3, lambda: [shown(world["a"]).get(kind, np.zeros(3))[1] for kind in ("normal", "drag")])
    assert forces[:, 0].sum() / 60 == approx(world["a"].momentum[1] + 3 + 0.3 * G, rel=0.01) and not forces[:, 1].any()


def test_a_pendulum_at_the_bottom_of_its_swing():
    bob = run(
        make(rigid("a", sphere(0.01), (0, -1, 0), mass=2, velocity=[1, 0, 0]), joints=[joint("ball", "a")]), 1 / 60
    )
    assert_forces(bob["a"], 0.02, weight=[0, -2 * G, 0], joints=[0, 2 * G + 2, 0])


def test_a_weight_on_a_rope():
    rope = {"type": "rope", "name": "rope", "points": [(0, 0, 0), (0, -1, 0)]}
    pins = [joint("pin", "rope"), joint("pin", "rope", "a", (0, -1, 0))]
    body = run(make(rope, rigid("a", box(0.1), (0, -1.05, 0), mass=3), joints=pins), 2)["a"]
    assert_forces(body, weight=[0, -3 * G, 0], tension=[0, 3 * G, 0])


def test_a_stone_at_its_final_speed():
    stone = run(make(water((20, 50, 20)), rigid("a", sphere(0.05), (0, -1, 0), density=2500)), 3)["a"]
    lift = 1000 * stone.volume * G
    assert_forces(stone, weight=[0, -2.5 * lift, 0], buoyancy=[0, lift, 0], drag=[0, 1.5 * lift, 0])


def test_a_ball_with_backspin_has_lift_across_its_way():
    ball = rigid("a", sphere(0.021), mass=0.046, velocity=[50, 0, 0], angular_velocity=[0, 0, 300])
    ball = run(make(ball, air_density=1.2), 0.1)["a"]
    forces = shown(ball)
    assert (
        forces["lift"][1] > 0.2 and forces["lift"] @ ball.velocity == approx(0, abs=1e-6) and forces["drag"][0] < -0.3
    )


def test_a_cup_bears_its_water():
    cup = rigid("a", plates(0.08, 0.12), (0, 0.063, 0), mass=0.1)
    world = run(make(floor(), cup, liquid((0.08, 0.06, 0.08), (0, 0.033, 0))), 3)
    load = world["liquid"].mass * G
    assert_forces(world["a"], 0.1, weight=[0, -0.1 * G, 0], liquid=[0, -load, 0], normal=[0, load + 0.1 * G, 0])


def test_a_locked_axis_a_thruster_and_a_body_before_its_first_step():
    world = make(
        rigid("a", box(1), mass=2, locked=["y"]),
        fields=[{"type": "thruster", "on": "a", "direction": [1, 0, 0], "force": 6}],
    )
    assert_forces(world["a"], weight=[0, -2 * G, 0], locks=[0, 2 * G, 0])
    assert_forces(run(world, 0.1)["a"], weight=[0, -2 * G, 0], locks=[0, 2 * G, 0], applied=[6, 0, 0])


def test_a_tumbling_brick_keeps_its_energy_and_angular_momentum():
    world = make(
        rigid(
            "a", box(0.1, 0.2, 0.4), (0, 5, 0), velocity=[1, 2, 0], angular_velocity=[1, 6, 0.5], rotation=[10, 20, 30]
        )
    )
    rows = trace(world, 1, lambda: [world.energy, world["a"].energy, *world["a"].angular_momentum])
    assert np.ptp(rows, axis=0).max() < 1e-3 and rows[0, 0] == approx(rows[0, 1])
    assert world["a"].potential_energy == approx(world["a"].mass * G * world["a"].position[1])


def test_a_spring_counts_in_the_worlds_energy():
    spring = joint("prismatic", "a", axis=[0, 1, 0], spring_stiffness=40)
    world = make(rigid("a", box(0.1), mass=1), joints=[spring])
    energies = trace(world, 2, lambda: (world.energy, world.kinetic_energy))
    assert np.ptp(energies[:, 0]) < 0.06 * energies[:, 1].max() and energies[:, 1].max() == approx(G**2 / 80, rel=0.05)


def test_an_eccentric_orbit_keeps_its_energy_and_momentum():
    bodies = rigid("a", sphere(0.2), mass=100), rigid("b", sphere(0.1), (4, 0, 0), mass=10, velocity=[0, 0, 3.5])
    world = make(*bodies, gravity=WEIGHTLESS, mutual_gravity=1)
    rows = trace(world, 4, lambda: [world.energy, *world.momentum])
    assert rows == approx(np.tile([5 * 3.5**2 - 250, 0, 0, 35], (240, 1)), abs=1.5)
    assert shown(world["b"]).keys() == {"weight"}


def test_ropes_and_liquids_count_too():
    rope = {"type": "rope", "name": "rope", "points": [(0, 2, 0), (1, 2, 0)], "mass": 3}
    world = make(rope, liquid((0.1, 0.1, 0.1), (5, 1, 0), 0.02))
    assert world.potential_energy == approx(7 * G)
    world["liquid"].add_impulse([2, 0, 0])
    assert run(world, 0.5).momentum == approx([2, -2 * G, 0], rel=1e-3, abs=1e-3)


def test_they_are_key_paths_that_cannot_be_set():
    simulation = run(make(rigid("a", box(1), (0, 5, 0), mass=2)), 0.1)._simulation
    assert simulation.read("a.forces.weight.y") == approx(-2 * G) and simulation.read("world.momentum.y") == approx(
        -0.2 * G
    )
    with pytest.raises(SceneError, match=r"world\.energy: it is a read-out"):
        simulation.set("world", ("energy",), 1)
