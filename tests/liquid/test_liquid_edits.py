"""A liquid's keys as it runs, its limits, and its bytes."""

import re

import numpy as np
import pytest
from engine.bench_top import G, box, dummy, floor, make, rigid, run
from liquid.vessels import liquid, plates, settled, tank, tap
from pytest import approx

import physics
import scenes
from physics import SceneError
from physics.compiling import module_of
from physics.jit.sources import kernel_files
from physics.jit.thread_pool import threads_limited_to
from physics.optional_kernels import is_needed


def test_it_starts_as_its_box_less_the_solids_as_they_are_before_its_first_step():
    world = make(liquid((0.2, 0.2, 0.2), (0, 0, 0), 0.01), dummy("a", box(0.1)))
    assert world["liquid"].volume == approx(0.007, rel=0.02)
    world["a"].position = [1, 0, 0]
    assert world["liquid"].volume == approx(0.008)
    run(world, 0.02)["a"].position = [0, 0, 0]
    assert world["liquid"].volume == approx(0.008)


def test_its_density_acts_at_once_on_what_has_frozen_in_it():
    world = settled(
        make(
            tank(),
            liquid((0.18, 0.06, 0.18), (0, 0.03, 0), 0.01),
            rigid("a", box(0.08, 0.04, 0.08), (0, 0.02, 0), density=1500),
        )
    )
    assert world["a"].position[1] == approx(0.02, abs=1e-3)
    world["liquid"].density = 3000
    level = (world["liquid"].volume + 0.08**2 * 0.02) / 0.18**2
    assert settled(run(world, 0.1))["a"].position[1] == approx(level, abs=0.004)


def test_switched_off_it_waits_as_it_was_and_with_its_vessel_gone_it_falls():
    world = settled(make(tank(0.1), liquid((0.05, 0.1, 0.1), (-0.025, 0.05, 0))))
    before, world["liquid"].enabled = world["liquid"].particles, False
    run(world, 0.2)["liquid"].enabled = True
    assert np.array_equal(world["liquid"].particles, before)
    settled(world).remove("tank")
    assert run(world, 0.5)["liquid"].velocity == approx([0, -G / 2, 0], abs=0.01)


def test_its_position_and_velocity_carry_it_as_it_lies():
    world = run(make(floor(), liquid((0.1, 0.1, 0.1), (0, 0.05, 0), 0.01)), 0.2)
    before, world["liquid"].position, world["liquid"].velocity = world["liquid"].particles, [1, 2.05, 3], [0, 1, 0]
    assert world["liquid"].particles == approx(before + np.array([1, 2, 3]))
    assert world["liquid"].velocity == approx([0, 1, 0], abs=1e-6)


def test_a_blast_gives_it_an_impulse():
    blast = {"time": 0, "explode": [-10, 0, 0], "radius": 20, "strength": 4}
    world = make(liquid((0.1, 0.1, 0.1), (0, 0, 0), 0.01), events=[blast], gravity=[0, 0, 0])
    assert run(world, 0.1)["liquid"].velocity == approx([2, 0, 0], abs=0.01)


def test_it_passes_through_what_is_on_a_layer_that_it_does_not_meet():
    sieve = dummy("sieve", box(1, 0.01, 1), (0, 0.1, 0), layers=["sieve"])
    world = make(floor(), sieve, liquid((0.05, 0.05, 0.05), (0, 0.2, 0), collides_with=["default"]))
    assert run(world, 0.6)["liquid"].particles[:, 1].max() < 0.05


def test_it_is_carried_farther_than_its_grid_reaches():
    van = dummy("van", plates(0.08, 0.12, lid=True), velocity=[300, 0, 0])
    world = run(make(van, liquid((0.08, 0.06, 0.08), (0, -0.03, 0), velocity=[300, 0, 0])), 6)
    assert world["liquid"].center_of_mass == approx([1800, -0.03, 0], abs=0.01)


def test_any_number_of_threads_gives_the_same_bytes():
    found = set()
    for count in (1, 2, 3):
        with threads_limited_to(count):
            syrup = liquid((0.15, 0.2, 0.3), (-0.075, 0.1, 0), 0.01, viscosity=2)
            world = make(tank(0.3), syrup, rigid("a", box(0.06), (0.07, 0.04, 0)), fields=[tap((0.1, 0.4, 0))])
            found.add(run(world, 0.4)["liquid"].particles.tobytes() + world.poses().tobytes())
    assert len(found) == 1


@pytest.mark.parametrize("size", [(10, 10, 10), (50, 0.001, 50), (1e6, 1, 1)])
def test_too_fine_a_liquid_is_refused_with_a_spacing_that_fits(size):
    with pytest.raises(
        SceneError, match=r"liquid\.spacing: it makes [\d,]+ particles, and the limit is 500,000"
    ) as error:
        scenes.from_dict({"bodies": [liquid(size, (0, 0, 0), 0.001)]})
    spacing = float(re.search(r"spacing of (\S+) m", str(error.value))[1])
    scenes.from_dict({"bodies": [liquid(size, (0, 0, 0), spacing)]})
    with pytest.raises(SceneError):
        scenes.from_dict({"bodies": [liquid(size, (0, 0, 0), spacing * 0.8)]})


def test_liquids_share_the_limit_and_a_tap_stops_at_it_with_one_notice(caplog):
    world = make(liquid((0.79, 0.79, 0.8), (0, 0, 0), 0.01), fields=[tap((0, 2, 0), 0.1, 2)], gravity=[0, 0, 0])
    with pytest.raises(SceneError, match=r"more\.spacing: .* other liquids take 499,280\. A spacing of 0\.012 m"):
        world.add(liquid((0.1, 0.1, 0.1), (5, 0, 0), 0.01, name="more"))
    world.step(3)
    assert len(world["liquid"].particles) == 500_000 and world["tap"].flow == 0
    assert ['"tap" stopped' in record.getMessage() for record in caplog.records] == [True]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"liquid": "floor"}, 'tap.liquid: "floor" is not of the type "liquid"'),
        ({"liquid": "liqid"}, 'tap.liquid: nothing is named "liqid". Did you mean "liquid"'),
        ({"on": "liquid"}, 'tap.on: "liquid" is a liquid; a tap goes on rigid bodies'),
    ],
)
def test_a_tap_names_what_is_wrong_with_it(keys, message):
    with pytest.raises(SceneError, match=re.escape(message)):
        make(floor(), liquid(None, (0, 0, 0)), fields=[tap((0, 1, 0), **keys)])


@pytest.mark.parametrize("text", ["not Base64!", "AAAA", "/" * 32])
def test_a_damaged_pose_is_refused(text):
    with pytest.raises(SceneError, match=r"liquid\.pose\.particles"):
        make(liquid(None, (0, 0, 0), pose={"spacing": 0.01, "particles": text}))


def test_a_world_without_liquid_needs_none_of_its_kernels():
    own = [module_of(file) for file in kernel_files() if "liquid" in file.parts[-3:]]
    assert own and not any(is_needed(module, [physics.Rigid, physics.Water]) for module in own)
