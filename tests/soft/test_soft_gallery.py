"""Each scene of rope or cloth shows what it says."""

import numpy as np
from engine.bench_top import G, norm, peaks, run, tilt, trace
from pytest import approx
from soft.soft_rigs import length_of

import physics
from scenes.gallery import cloths, ropes


def test_the_crane_carries_200_times_its_ropes_mass_to_the_dock():
    world = run(physics.World(ropes.crane()), 3.2)
    strains, tensions = trace(
        world, 6, lambda: [length_of(world["rope"]) / world["rope"].length - 1, world["rope"].tension]
    ).T
    assert strains.max() < 0.01 and tensions.mean() == approx(402 * G, rel=0.02)
    assert run(world, 4.8)["crate"].position == approx([0, 1.65, 3.5], abs=0.25)


def test_the_anchors_carry_the_bridge_and_the_barrel_until_a_rope_is_cut():
    world = run(physics.World(ropes.rope_bridge()), 3)
    anchors = [world[f"{rope} {bank} anchor"] for rope in ("back", "front") for bank in ("left", "right")]
    assert trace(world, 3.9, lambda: sum(pin.force[1] for pin in anchors)).mean() == approx(106 * G, rel=0.02)
    assert run(world, 2.5)["front rope"].broken and world["barrel"].position[1] < 1


def test_the_flag_hangs_then_streams_and_flaps():
    world = run(physics.World(cloths.flag()), 1.4)
    assert world["flag"].center_of_mass[0] < 0.45
    tips = trace(run(world, 3.6), 2, lambda: world["flag"].particles[-1])
    assert world["flag"].center_of_mass[0] > 0.65 and len(peaks(tips[:, 2])) > 5 and np.ptp(tips[:, 2]) > 0.1


def test_the_dishes_stay_where_they_stand():
    world = physics.World(cloths.tablecloth())
    dishes = [(body, body.position) for body in world.bodies if body.type == "rigid"]
    assert run(world, 2)["cloth"].particles[:, 1].max() < 0.75 or world["cloth"].particles[:, 0].min() > 0.6
    for dish, start in dishes:
        assert norm(dish.position - start) < 0.05 and tilt(dish) < 1


def test_the_trampoline_throws_the_ball_back_and_carries_it():
    world = physics.World(cloths.trampoline())
    heights = trace(world, 2, lambda: world["heavy ball"].position[1])
    assert 0.7 < (peaks(heights)[0] - 1.2) / 2 < 1
    world["heavy ball"].drag = 3
    carried = trace(run(world, 4), 1, lambda: sum(world[side].force[1] for side in ("left", "right", "back", "front")))
    assert carried.mean() == approx(33 * G, rel=0.02)


def test_only_the_cannonball_tears_the_sheet():
    world = run(physics.World(cloths.tear()), 1.6)
    assert not world["sheet"].broken and world["slow ball"].position[2] < 0
    assert run(world, 1)["sheet"].broken and world["cannonball"].position[2] > 1
