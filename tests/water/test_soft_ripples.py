"""The ripples that ropes and cloth make."""

import numpy as np
import pytest
from engine.bench_top import G, box, dummy, floor, make, run, trace, water


def rope(y, mass=15, **keys):
    return {"type": "rope", "name": "a", "points": [(-1, y, 0), (1, y, 0)], "radius": 0.04, "mass": mass, **keys}


def cloth(y, mass=1, **keys):
    return {"type": "cloth", "name": "a", "size": (1, 1), "position": (0, y, 0), "mass": mass, **keys}


def heights(world, count=60):
    line = ((np.arange(count) + 0.5) / count * 4 - 2).tolist()
    return np.array([[world["water"].height(x, z) for x in line] for z in line])


@pytest.mark.parametrize("soft", [rope, cloth])
@pytest.mark.parametrize("interaction", [0, 1])
def test_a_falling_soft_makes_ripples_with_less_energy_than_it_had(soft, interaction):
    world = make(water((4, 1, 4), interaction=interaction), floor(-1), soft(1))
    assert not trace(world, 0.4, lambda: world["water"].height(0, 0.2)).any()
    swing = np.ptp(trace(world, 1.5, lambda: world["water"].height(0, 0.9)))
    assert swing > 0.001 if interaction else swing == 0
    # Half of the ripples' energy is in their height.
    assert 1000 * G * 16 * np.mean(heights(world) ** 2) < world["a"].mass * G


def test_a_rope_that_is_let_down_to_float_heaps_up_no_more_than_it_displaces():
    world = run(make(water((4, 1, 4)), rope(0.05, mass=5)), 0.4)
    assert 0.3 < heights(world, 128).mean() * 16 * 1000 / world["a"].mass < 1


def test_a_softs_ripples_stay_on_its_side_of_a_wall():
    world = run(make(water((4, 1, 4)), floor(-1), dummy("wall", box(5, 3, 0.005), (0, 0, 0.1)), rope(1)), 1)
    assert world["water"].height(0, -0.3) != 0 and world["water"].height(0, 0.13) == 0


@pytest.mark.parametrize(
    "soft", [rope(0.5, mass=0.1), rope(0.5, mass=8), cloth(0.5, mass=0.2)], ids=["foam", "hemp", "sheet"]
)
def test_a_floating_soft_settles_and_freezes(soft):
    world = make(water((2.5, 1, 1.5), tank=True, interaction=2), soft)
    while world.time < 300 and not world["a"].frozen:
        run(world, 5)
    assert world["a"].frozen
