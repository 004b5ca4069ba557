"""Cloth against closed forms."""

import numpy as np
import pytest
from engine.bench_top import (
    WEIGHTLESS,
    G,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    hull,
    joint,
    make,
    momentum,
    norm,
    obj_mesh,
    revolved,
    rigid,
    run,
    slope,
    sphere,
    trace,
    water,
)
from pytest import approx
from soft.soft_rigs import cloth, corners, crossings, hem, samples


@pytest.mark.parametrize(("count", "stiffness", "rate"), [(5, 200, 60), (31, 2000, 60), (11, 200, 240)])
def test_a_hanging_strip_lengthens_by_its_stiffness(count, stiffness, rate):
    strip = cloth(1, count, mass=2, drag=6, stiffness=stiffness, self_collision=False)
    heights = run(make(strip, joints=[hem(1)], timestep=1 / rate, freezing=False), 4)["cloth"].particles[-count:, 1]
    assert -heights.mean() - 1 == approx(G / stiffness, rel=0.02)


@pytest.mark.parametrize("count", [8, 64])
def test_without_stiffness_it_hangs_to_its_own_length(count):
    pin = joint("pin", "cloth", anchor=(0, 1, 0), size=[3, 0.01, 0.01])
    sheet = run(make(cloth(2, count, rotation=[90, 0, 0], drag=3, self_collision=False), joints=[pin]), 2)["cloth"]
    assert np.ptp(sheet.particles[:, 1]) == approx(2, rel=0.012) and sheet.frozen


def thread_strain(sheet, size, count):
    grid = sheet.particles.reshape(count, count, 3)
    return max(norm(np.diff(grid, axis=axis)).max() for axis in (0, 1)) * (count - 1) / size - 1


@pytest.mark.parametrize("pins", [2, 4])
def test_it_does_not_stretch_next_to_point_pins(pins):
    held = corners(2)[:pins]
    world = run(make(cloth(2, 64, drag=3, self_collision=False), joints=held), 3)
    assert thread_strain(world["cloth"], 2, 64) < 0.01
    assert sum(world[pin["name"]].force[1] for pin in held) == approx(G, rel=0.02)


def test_a_heavy_body_hangs_from_a_corner_at_the_length_of_the_diagonal():
    load = rigid("a", box(0.1), (0.5, 0, 0.5), mass=30, drag=3)
    pins = [corners(1)[0] | {"name": "top"}, joint("pin", "cloth", "a", (0.5, 0, 0.5))]
    world = run(make(cloth(1, 40, drag=3, self_collision=False), load, joints=pins), 3.5)
    assert norm(world["a"].position - (-0.5, 0, -0.5)) == approx(np.sqrt(2), rel=0.01)
    assert world["top"].force[1] == approx(31 * G, rel=0.02)


@pytest.mark.parametrize("mass", [0.01, 50])
def test_a_body_that_tows_it_keeps_their_momentum_and_adds_no_energy(mass):
    tug = rigid("a", box(0.1), (0.5, 0, 0.5), mass=mass, velocity=[3, 1, 0])
    pin = joint("pin", "cloth", "a", (0.5, 0, 0.5))
    world = make(cloth(1, 30, self_collision=False), tug, joints=[pin], gravity=WEIGHTLESS)
    assert trace(world, 1, lambda: world["a"].kinetic_energy + world["cloth"].kinetic_energy).max() < 5 * mass
    assert momentum(world.bodies) / mass == approx([3, 1, 0], abs=1e-4)


@pytest.mark.parametrize("loosening", ["cut", "stiffness", "unpin"])
def test_a_pin_holds_only_what_the_cloth_joins_to_it(loosening):
    cut = {"time": 2, "cut": "cloth", "blade": [(-9, -0.55, -5), (9, -0.55, -5), (0, -0.55, 9)]}
    world = run(make(cloth(1, 11, mass=2, drag=6), joints=[hem(1)], events=[cut] if loosening == "cut" else []), 2)
    if loosening == "stiffness":
        world["cloth"].stiffness = 100
    elif loosening == "unpin":
        world["hem"].enabled = False
    lowest = run(world, 2)["cloth"].particles[:, 1].min()
    assert lowest == approx(-1 - G / 100, rel=0.01) if loosening == "stiffness" else lowest < -3


@pytest.mark.parametrize("count", [6, 16])
def test_a_stiff_sheet_bends_as_a_cantilever(count):
    link = 0.4 / (count - 1)
    keys = {"size": [0.4, 0.4 + link], "resolution": [count, count + 1], "mass": 0.5 * 0.4 * (0.4 + link)}
    sheet = cloth(1, 2, bend_stiffness=1, drag=30, self_collision=False) | keys
    world = run(make(sheet, joints=[joint("pin", "cloth", anchor=(0, 0, -0.2), size=[1, 0.01, 1.1 * link])]), 0.5)
    assert world["cloth"].particles[-count:, 1].mean() == approx(-0.5 * G * (0.4 + link / 2) ** 4 / 8, rel=0.1)


def test_a_mesh_file_is_a_cloth_with_the_same_stiffness(tmp_path):
    rows, columns = 13, 12
    points = [(x / 11, -y / 12, 0) for y in range(rows) for x in range(columns)]
    cells = [y * columns + x for y in range(rows - 1) for x in range(columns - 1)]
    faces = [face for at in cells for face in ((at, at + columns, at + 1), (at + 1, at + columns, at + columns + 1))]
    sheet = {"type": "cloth", "name": "cloth", "file": obj_mesh(tmp_path / "sheet.obj", points, faces)["file"]}
    pin = joint("pin", "cloth", size=[5, 0.01, 0.01])
    sheet = run(make(sheet | {"mass": 2, "stiffness": 200, "drag": 6}, joints=[pin], freezing=False), 3)["cloth"]
    assert len(sheet.triangles) == len(faces)
    assert -np.sort(sheet.particles[:, 1])[:columns].mean() - 1 == approx(G / 200, rel=0.05)


@pytest.mark.parametrize(("count", "radius"), [(64, 0.5), (40, 0.5), (40, 0.15), (12, 0.5)])
def test_no_part_of_a_ball_comes_through(count, radius):
    world = make(dummy("ball", sphere(radius)), cloth(2, count, (0, radius + 0.3, 0), self_collision=False))
    assert min(norm(samples(run(world, 0.1)["cloth"])).min() for _ in range(10)) == approx(radius + 0.0025, abs=0.0026)


def test_no_corner_of_a_box_comes_through():
    world = make(dummy("table", box(1), rotation=[0, 20, 0]), cloth(2, 12, (0, 1, 0)))
    c, s = np.cos(np.radians(20)), np.sin(np.radians(20))
    depths = trace(
        world, 2, lambda: abs(samples(world["cloth"]) @ [[c, 0, s], [0, 1, 0], [-s, 0, c]]).max(axis=1).min()
    )
    assert depths.min() > 0.498 and world["cloth"].particles[:, 1].min() < 0.2


@pytest.mark.parametrize("kind", ["cylinder", "capsule", "hull", "parts", "triangles"])
def test_it_drapes_over_every_kind_of_shape(kind, tmp_path):
    shape = {
        "cylinder": cylinder(0.3, 0.6),
        "capsule": capsule(0.1, 0.4),
        "hull": hull([(0, 0.3, 0), *((x, -0.5, z) for x in (-0.4, 0.4) for z in (-0.4, 0.4))]),
    }.get(kind) or revolved(tmp_path / "ring.obj", [(0.2, 0), (0.4, 0), (0.4, 0.3), (0.2, 0.3)], 12, collision=kind)
    sheet = run(make(dummy("prop", shape), cloth(1.6, 14, (0, 0.4, 0), drag=1)), 1.5)["cloth"]
    assert 0.298 < samples(sheet)[:, 1].max() + 0.015 < 0.38 and sheet.particles[:, 1].min() < 0


def test_it_falls_in_a_heap_without_passing_through_itself():
    world = make(floor(), cloth(2, 24, (0, 1.5, 0), rotation=[70, 10, 30]))
    assert [crossings(run(world, 0.4)["cloth"]) for _ in range(4)] == [0] * 4
    loose = make(floor(), cloth(2, 24, (0, 1.5, 0), rotation=[70, 10, 30], self_collision=False))
    assert crossings(run(loose, 0.8)["cloth"]) > 20


def test_one_cloth_lies_on_another():
    world = run(make(floor(), cloth(1, 8, (0, 0.1, 0)), cloth(0.6, 7, (0, 0.5, 0), name="upper")), 1.5)
    assert world["upper"].particles[:, 1] == approx(0.015, abs=0.002) and world["upper"].frozen


def test_thin_cloths_that_meet_at_speed_stop_each_other_and_keep_their_momentum():
    upper = cloth(0.6, 9, (0.02, 0.3, 0.01), name="upper", thickness=0.002, velocity=[0, -6, 0], rotation=[10, 20, 5])
    world = run(make(cloth(1, 12, thickness=0.002), upper, gravity=WEIGHTLESS), 0.2)
    assert world["upper"].velocity[1] > -3.1  # They go on together, or bounce apart.
    assert momentum(world.bodies) == approx([0, -6, 0], abs=1e-3)


@pytest.mark.parametrize(("shape", "mass", "speed"), [(sphere(0.25), 5, 0), (sphere(0.02), 0.1, 15), (box(0.04), 2, 0)])
def test_it_catches_a_body_and_carries_its_weight(shape, mass, speed):
    thrown = rigid("a", shape, (0.04, 0.8, 0.03), mass=mass, velocity=[0, -speed, 0], rotation=[20, 30, 40], drag=2)
    world = run(make(cloth(2, 15, drag=2, stiffness=2000), thrown, joints=corners(2)), 5)
    carried = trace(world, 1, lambda: sum(world[pin["name"]].force[1] for pin in corners(2)))
    assert world["a"].position[1] > -0.8 and carried.mean() == approx((1 + mass) * G, rel=0.02)


@pytest.mark.parametrize(
    ("shape", "mass", "speed", "height"),
    [
        (sphere(0.11), 5, 30, 0.6),
        (sphere(0.11), 5, 30, 0.12),
        (box(0.2), 8, 30, 0.6),
        (sphere(0.0045), 0.008, 300, 0.6),
    ],
    ids=["ball", "from close by", "box", "bullet"],
)
def test_it_stops_a_fast_body_with_little_stretch_and_adds_no_energy(shape, mass, speed, height):
    thrown = rigid("a", shape, (0.1, height, 0.07), mass=mass, velocity=[0, -speed, 0], rotation=[20, 30, 10])
    world = make(cloth(2, 40, self_collision=False), thrown, joints=corners(2))
    assert trace(world, 0.15, lambda: world["a"].position[1]).min() > -0.6
    assert world["a"].velocity[1] > -1 and world["a"].speed < 0.9 * speed


@pytest.mark.parametrize("degrees", [25, 40])
def test_it_holds_or_slides_on_a_slope_by_its_friction(degrees):
    sheet = run(make(floor(), cloth(1, 6, (0, 0.005, 0)), gravity=slope(degrees)), 1)["cloth"]
    tilt = np.radians(degrees)
    assert sheet.speed == approx(G * max(np.sin(tilt) - 0.6 * np.cos(tilt), 0), abs=0.02)


def test_a_heavy_box_rests_on_it_and_rides_on_it():
    world = make(
        floor(),
        cloth(1, 16, (0, 0.005, 0)),
        rigid("a", box(0.3, 0.1), (0, 0.06, 0), mass=5),
        dummy("hand", [], (0, 0, -0.5)),
        joints=[hem(1, 0.005, b="hand")],
    )
    assert run(world, 1)["a"].position == approx([0, 0.06, 0], abs=0.001) and world["a"].frozen
    world["hand"].velocity = (0, 0, -0.3)
    assert run(world, 1)["a"].velocity == approx([0, 0, -0.3], abs=0.03)


def test_a_moving_platform_carries_it():
    sheet = run(make(dummy("belt", box(9, 0.2, 3), velocity=[1, 0, 0]), cloth(1, 6, (0, 0.11, 0))), 1)["cloth"]
    assert sheet.velocity == approx([1, 0, 0], abs=0.001) and not sheet.frozen


def test_it_falls_flat_at_its_final_speed_in_air_and_in_water():
    in_air = run(make(cloth(1, 6, mass=0.2), air_density=1.2), 1.5)["cloth"]
    assert in_air.velocity[1] == approx(-np.sqrt(2 * 0.2 * G / 1.2**2), rel=0.005)
    sunk = run(make(water(), cloth(1, 6, (0, 0.1, 0), mass=2, thickness=0.001)), 1)["cloth"]
    assert sunk.velocity[1] == approx(-np.sqrt(2 * G / 1200), rel=0.005)


def test_a_light_one_floats_at_its_draft():
    sheet = run(make(water(), cloth(1, 6, (0, 0.1, 0), mass=2.5)), 30)["cloth"]
    assert sheet.frozen and sheet.particles[:, 1] == approx(0.005 - 0.0025, abs=3e-4)


def test_wind_presses_on_a_sail_with_the_drag_of_a_plate():
    pin = joint("pin", "cloth", size=[2, 2, 2], name="all")
    wind = {"type": "wind", "size": [5, 5, 5], "velocity": [0, 0, 10]}
    world = run(make(cloth(1, 6, rotation=[90, 0, 0]), joints=[pin], fields=[wind]), 0.2)
    assert world["all"].force == approx([0, G, -0.6 * 1.2 * 100], rel=0.01, abs=0.01)


def test_a_force_field_pushes_it_as_one_body():
    field = {"type": "force", "position": [-1000, 0, 0], "radius": 2000, "push": 3}
    assert run(make(cloth(1, 4, mass=2), fields=[field]), 1)["cloth"].velocity == approx([1.5, -G, 0], abs=0.01)


@pytest.mark.parametrize(("share", "tears"), [(0.8, False), (1.2, True)])
def test_it_tears_across_the_pull_at_its_strain_and_keeps_its_mass(share, tears):
    far = joint("pin", "cloth", "hand", (0, 0, 0.5), size=[1.01, 0.01, 0.01])
    world = make(
        cloth(1, 11, stiffness=1000, tear_strain=0.2, gravity_scale=0, drag=2),
        dummy("hand", []),
        joints=[hem(1), far],
        events=[{"time": 0, "set": "hand.position.z", "to": 0.2 * share, "over": 1}],
    )
    sheet = run(world, 2)["cloth"]
    assert sheet.broken == tears == (len(sheet.particles) > 121) and len(sheet.triangles) == 200
    assert (norm(world["hem"].force) < 100) == tears
    world.remove("hem"), world.remove("pin")
    before = sheet.velocity
    sheet.add_impulse([1, 0, 0])
    assert sheet.velocity - before == approx([1, 0, 0])
