"""Piles of over 1,000 contacts, for which the engine takes short cuts."""

import itertools

import numpy as np
import pytest
from bench_top import G, box, capsule, dummy, floor, hull, make, norm, rigid, run, sphere, trace
from pytest import approx
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))


def pit(half):
    walls = []
    for sign in (-1, 1):
        walls.append(dummy(f"x{sign}", box(1, 20, 2 * half + 2), (sign * (half + 0.5), 10, 0)))
        walls.append(dummy(f"z{sign}", box(2 * half + 2, 20, 1), (0, 10, sign * (half + 0.5))))
    return [floor(), *walls]


def poured(shapes, count, side, spacing, **keys):
    random, cells = np.random.default_rng(3), np.indices((count // side**2, side, side)).reshape(3, -1).T
    places = (cells[:, [1, 0, 2]] - [(side - 1) / 2, -1, (side - 1) / 2]) * spacing
    return [
        rigid(
            f"b{i}",
            shapes,
            place + random.uniform(-0.03, 0.03, 3) * spacing,
            rotation=random.uniform(0, 360, 3),
            **keys,
        )
        for i, place in enumerate(places)
    ]


def test_a_jar_of_marbles_keeps_its_volume_and_comes_to_rest():
    radius, half, count = 0.007, 0.07, 960
    world = make(*pit(half), *poured(sphere(radius), count, 8, 0.016))
    energies = trace(world, 3.5, lambda: world.energy)
    assert np.max(energies - np.minimum.accumulate(energies)) < 1e-3 * (energies[0] - energies[-1])
    assert max(body.speed for body in world.bodies[5:]) < 0.005
    # Poured spheres fill from 0.55 to 0.64 of a space (Scott, 1960; Onoda and Liniger, 1990), and less near walls.
    depth = 2 * np.mean([body.position[1] for body in world.bodies[5:]])
    assert 0.5 < count * 4 / 3 * np.pi * radius**3 / (4 * half**2 * depth) < 0.64


@pytest.mark.parametrize("speed", [0, 8])
def test_no_part_of_a_compound_body_misses_another(speed):
    radius, count = 0.05, 225
    offsets = 0.12 * np.array([(np.cos(turn), 0, np.sin(turn)) for turn in np.arange(8) * np.pi / 4])
    beads = [sphere(radius, position=offset) for offset in offsets]
    world = make(*pit(0.9), *poured(beads, count, 5, 0.36, velocity=(0, -speed, 0)))

    def deepest():
        bodies = world.bodies[5:]
        turns = Rotation.from_quat([body.orientation for body in bodies]).as_matrix()
        centers = np.array([body.position for body in bodies])[:, None] + offsets @ turns.transpose(0, 2, 1)
        first, second = KDTree(centers := centers.reshape(-1, 3)).query_pairs(2 * radius, output_type="ndarray").T
        return np.max((2 * radius - norm(centers[first] - centers[second]))[first // 8 != second // 8], initial=0)

    depths = [deepest() for _ in range(60) if run(world, 0.1)]
    assert len(world.contacts) > 500 and world["b0"].frozen
    assert max(depths) < radius and depths[-1] < 0.1 * radius


def test_a_wall_of_hulls_stands():
    brick = hull(CORNERS * (0.2, 0.1, 0.1))
    places = [((x + y % 2 / 2) * 0.402, 0.1 + 0.2 * y, 0) for y in range(12) for x in range(40 - y % 2)]
    world = run(make(floor(), *(rigid(f"b{i}", brick, place) for i, place in enumerate(places))), 3)
    assert world.poses()[:, :3] == approx(np.array(places), abs=0.01) and world["b0"].frozen


def test_a_small_hull_far_from_its_own_origin_lands_on_its_lowest_face():
    points = CORNERS * (0.01, 0.004, 0.02) + (900, 0, 0)
    world = run(make(floor(), rigid("chip", hull(points), (-900, 0.05, 0))), 1.5)
    assert world["chip"].position[1] == approx(0.004, abs=1e-4) and world["chip"].frozen


@pytest.mark.parametrize("side", [8, 12])
def test_a_tray_bears_more_balls_than_there_are_colours(side):
    tray = rigid("tray", box(3, 0.2, 3), (0, 0.1, 0), mass=50)
    cells = np.indices((side, side)).reshape(2, -1).T - (side - 1) / 2
    balls = [rigid(f"b{i}", sphere(0.1), (0.22 * x, 0.3, 0.22 * z), mass=1) for i, (x, z) in enumerate(cells)]
    world = run(make(floor(), tray, *balls, freezing=False), 2)
    borne = sum(contact.force for contact in world.contacts if "floor" in (contact.a, contact.b))
    assert borne == approx((50 + side**2) * G, rel=1e-3)


def test_mixed_shapes_come_to_rest_and_weigh_on_the_pit():
    shapes = [sphere(0.2), capsule(0.1, 0.3), box(0.35, 0.2, 0.3)]
    bodies = [body | {"shapes": [shapes[i % 3]]} for i, body in enumerate(poured(shapes[0], 640, 8, 0.55, mass=2))]
    world = make(*pit(2.2), *bodies, freezing=False)
    energies = trace(world, 5, lambda: world.energy)
    assert np.max(energies - np.minimum.accumulate(energies)) < 1e-3 * (energies[0] - energies[-1])
    assert np.median([body.speed for body in world.bodies[5:]]) < 1e-3
    borne = sum(body.forces["normal"][1] + body.forces["friction"][1] for body in world.bodies[5:])
    assert borne == approx(640 * 2 * G, rel=0.01)


@pytest.mark.parametrize("make_body", [dummy, rigid])
def test_a_body_put_inside_a_pile_throws_nothing(make_body):
    places = np.indices((10, 4, 10)).reshape(3, -1).T * (0.2005, 0.2, 0.2005) + (0, 0.1, 0)
    world = run(
        make(floor(), *(rigid(f"b{i}", box(0.2), place) for i, place in enumerate(places)), freezing=False), 2.5
    )
    world.add(make_body("intruder", box(0.78, 0.3, 0.78), (0.3, 0.15, 0.3)))
    boxes = world.bodies[1:401]
    assert trace(world, 0.5, lambda: max(body.velocity[1] for body in boxes)).max() < 0.3  # A hop of under 5 mm.
