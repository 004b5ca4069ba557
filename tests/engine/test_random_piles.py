"""What must hold for any heap of bodies."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, energy, floor, make, momentum, norm, random_shapes, rigid, run, trace

SEEDS = range(6)


def random_bodies(seed, count=14):
    """Apart at first, and bouncy for odd seeds."""
    random = np.random.default_rng(seed)
    return [
        rigid(
            f"b{i}",
            random_shapes(random),
            (i % 2 * 1.5 - 0.75, 1 + i // 4 * 1.5, i // 2 % 2 * 1.5 - 0.75),
            rotation=random.uniform(0, 360, 3),
            density=random.uniform(200, 3000),
            friction=random.uniform(0, 1),
            restitution=seed % 2 * random.uniform(0, 1),
            velocity=random.normal(size=3),
            angular_velocity=random.normal(size=3) * 4,
        )
        for i in range(count)
    ]


def largest_rise(values):
    return np.max(values - np.minimum.accumulate(values)) / values[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_energy_never_grows(seed):
    world = make(floor(), *random_bodies(seed))
    bodies = world.bodies[1:]
    energies = trace(world, 3, lambda: energy(bodies))
    assert largest_rise(energies) < 5e-4
    assert energies[-1] < 0.7 * energies[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_momentum_is_kept_when_bodies_rush_together(seed):
    rushing = [
        body | {"velocity": body["velocity"] - 2 * (np.array(body["position"]) - [0, 3, 0])}
        for body in random_bodies(seed)
    ]
    world = make(*rushing, gravity=WEIGHTLESS, freezing=False)
    bodies = world.bodies
    before, scale = momentum(bodies), sum(body.mass * body.speed for body in bodies)
    energies, contacts = trace(world, 1, lambda: (energy(bodies, 0), len(world.contacts))).T
    assert norm(momentum(bodies) - before) < 1e-5 * scale
    assert largest_rise(energies) < 1e-4
    # No law says how much a few bouncy, glancing hits lose. These only show that the bodies did hit each other.
    assert contacts.sum() >= 5 and energies[-1] < 0.95 * energies[0]


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_ends_inside_the_ground(seed):
    world = run(make(floor(), *random_bodies(seed)), 8)
    depths = [-contact.point[1] for contact in world.contacts if contact.b == "floor"]
    assert len(depths) >= 10 and max(depths) < 0.003
    for body in world.bodies[1:]:
        assert body.position[1] > -0.2


@pytest.mark.parametrize("seed", range(40))
def test_no_values_that_are_accepted_make_a_nan(seed):
    random = np.random.default_rng(seed)

    def extreme(low, high):
        return 10.0 ** random.choice([low, high, random.uniform(low, high)])

    bodies = [
        body
        | {
            "density": None,
            "mass": extreme(-12, 15),
            "drag": extreme(-9, 9) * random.integers(2),
            "friction": extreme(-9, 3),
            "rolling_resistance": extreme(-9, 3),
            "position": random.normal(size=3) * 0.3,
            "inertia": [extreme(-20, 20)] * 3 if random.integers(4) == 0 else None,
            "force": random.uniform(-1, 1, 3) * extreme(-9, 18) * (random.integers(4) == 0),
            "torque": random.uniform(-1, 1, 3) * extreme(-9, 18) * (random.integers(4) == 0),
            "angular_velocity": random.uniform(-1, 1, 3) * extreme(-9, 9),
        }
        for body in random_bodies(seed, 5)
    ]
    pool = {"type": "water", "density": extreme(-4, 9), "viscosity": extreme(-9, 9), "tank": seed % 3 == 0}
    world = make(
        floor(-1),
        pool,
        *bodies,
        timestep=extreme(-6, 0),
        air_density=extreme(-9, 5) * (seed % 2),
        gravity=random.uniform(-1, 1, 3) * extreme(-3, 9),
        max_speed=extreme(0, 6),
        max_angular_speed=extreme(0, 6),
    )
    world.step(20)
    assert np.isfinite(world.poses()).all()
    assert np.isfinite([(body.kinetic_energy, *body.drag_force) for body in world.bodies[2:]]).all()
    assert np.isfinite([contact.force for contact in world.contacts]).all()
