"""Boats, cups and sealed boxes, and bodies whose shapes overlap."""

import numpy as np
import pytest
from engine.bench_top import G, box, capsule, cylinder, floor, joint, make, revolved, rigid, run, sphere, tilt, water
from pytest import approx
from scipy.spatial.transform import Rotation

import scenes
from physics.simulation import Simulation
from physics.water.readouts import buoyancies
from physics.water.view import WaterView

STILL = water(interaction=0)
CALM = {"drag": 2, "angular_drag": 2}
CUP = [(0, 0), (0.5, 0), (0.5, 0.4), (0.49, 0.4), (0.49, 0.01), (0, 0.01)]
SECTION = 16 * np.sin(2 * np.pi / 32)  # The area of a unit circle of 32 sides.


def plates(overlap=0.0):
    """2 m by 1 m and 0.6 m tall, of 10 mm plates, with its origin under the keel."""
    shapes = [box(2, 0.01, 1, position=[0, 0.005, 0])]
    for side in (-1, 1):
        shapes += [
            box(2, 0.59 + overlap, 0.01, position=[0, 0.305 - overlap / 2, 0.495 * side]),
            box(0.01, 0.59 + overlap, 0.98 + 2 * overlap, position=[0.995 * side, 0.305 - overlap / 2, 0]),
        ]
    return shapes


def boat(y, shapes=None, **keys):
    return rigid("a", shapes or plates(), (0, y, 0), **({} if "mass" in keys else {"density": 7800}) | CALM | keys)


@pytest.mark.parametrize(
    "shapes",
    [
        plates(),
        plates(0.01),
        [
            *plates(),
            cylinder(0.01, 3, position=[0, 1.505, 0], density=500),
            box(0.2, 0.01, 1.4, position=[0, 0.6, 0], density=500),
        ],
    ],
    ids=["touching", "overlapping", "with a mast and a thwart"],
)
def test_a_steel_boat_draws_its_own_weight_of_water(shapes):
    body = run(make(STILL, boat(-0.1, shapes)), 10)["a"]
    assert body.position[1] == approx(-body.mass / 2000, abs=0.001) and body.frozen
    assert body.submerged == approx(body.mass / 2000 / 0.6, abs=0.005)


def test_a_boat_that_is_modelled_askew_floats_the_same():
    turn = Rotation.from_euler("xyz", [50, 20, 130], degrees=True)
    shapes = [shape | {"position": turn.apply(shape["position"]), "rotation": turn.as_quat()} for shape in plates()]
    body = run(make(STILL, boat(-0.1, shapes, rotation=turn.inv().as_quat())), 10)["a"]
    assert body.position[1] == approx(-body.mass / 2000, abs=0.001)


@pytest.mark.parametrize(("mass", "floats"), [(1170, True), (1230, False)])
def test_a_boat_floats_until_it_is_loaded_to_its_rim(mass, floats):
    world = run(make(STILL, floor(-3), boat(-0.55, mass=mass, drag=5)), 12)
    assert world["a"].position[1] == approx(-mass / 2000 if floats else -3, abs=0.002)
    if not floats:
        assert world["a"].buoyant_force[1] == approx(1000 * G * world["a"].volume)


@pytest.mark.parametrize("cargo", [box(0.6, 0.2, 0.6), box(0.5, 1.4, 0.5, position=[0, 0.6, 0])], ids=["low", "tall"])
def test_cargo_under_the_waterline_is_dry_and_weighs_in_full(cargo):
    load = rigid("load", cargo, (0, -0.15, 0), mass=100, center_of_mass=[0, 0, 0])
    world = run(make(water((4, 2, 4), tank=True, interaction=0), boat(-0.26), load), 10)
    weight = world["a"].mass + 100
    assert world["water"].height(0, 0) == approx(weight / 16000, abs=1e-4) and world["load"].submerged == 0
    assert world["a"].position[1] == approx(weight / 16000 - weight / 2000, abs=0.001)


def test_cargo_floats_out_of_a_boat_that_sinks():
    world = run(make(STILL, floor(-3), boat(-0.26), rigid("load", box(0.6, 0.2, 0.6), (0, -0.15, 0), **CALM)), 1)
    world["a"].density = 30000
    assert (run(world, 10)["a"].position[1], world["load"].position[1]) == approx((-3, 0), abs=0.002)


def test_a_vessel_with_a_liquid_in_it_is_no_boat():
    liquid = water((1.98, 0.39, 0.98), position=[0, 0.4, 0], interaction=0)
    world = run(make(floor(), boat(0), liquid, rigid("raft", box(0.4, 0.1, 0.4), (0, 0.4, 0))), 3)
    assert world["raft"].position[1] == approx(0.4, abs=0.001) and world["a"].buoyant_force[1] < 1


def test_a_boat_fills_over_the_part_of_its_rim_that_dips():
    world = run(make(STILL, floor(-3), boat(-0.2, torque=[1500, 0, 0])), 8)
    assert world["a"].position[1] < -2


def test_a_swamped_boat_comes_up_full_and_sinks_again():
    crane = joint("prismatic", "a", name="crane", axis=[0, 1, 0], motor_speed=0.5, motor_force=1e5)
    world = run(make(STILL, boat(-1), joints=[crane]), 0.2)
    assert world["a"].buoyant_force[1] == approx(1000 * G * world["a"].volume, rel=1e-4)
    assert run(world, 2)["water scooped"].volume == approx(1.98 * 0.98 * 0.59, rel=0.06)
    world.remove("crane")
    assert run(world, 5)["a"].position[1] < -2 and world["water scooped"].volume == 0


def test_a_swamped_wooden_boat_lifts_its_water_by_its_wood_alone():
    body = run(make(STILL, boat(-0.7, density=900, locked=["rx", "ry", "rz"], drag=60)), 40)["a"]
    assert body.position[1] == approx(-0.6 + 0.1 * body.volume / 2, abs=0.001)
    assert body.buoyant_force[1] == approx(G * body.mass, rel=0.01)


def test_a_cup_of_one_mesh_floats_upright_and_sinks_on_its_side(tmp_path):
    cup = revolved(tmp_path / "cup.obj", CUP, collision="hull")
    body = run(make(STILL, boat(-0.1, cup)), 10)["a"]
    assert body.position[1] == approx(-body.mass / (1000 * SECTION * 0.25), abs=0.001) and tilt(body) < 0.1
    assert run(make(STILL, boat(-0.1, cup, rotation=[90, 0, 0])), 2)["a"].position[1] < -2


@pytest.mark.parametrize("rotation", [[0, 0, 0], [90, 0, 0], [180, 0, 0]])
def test_the_hole_of_a_ring_never_counts(tmp_path, rotation):
    ring = revolved(tmp_path / "ring.obj", [(0.6, -0.2), (1, -0.2), (1, 0.2), (0.6, 0.2)], collision="hull")
    body = run(make(STILL, rigid("a", ring, rotation=rotation, immovable=True)), 0.1)["a"]
    assert body.buoyant_force[1] == approx(500 * G * body.volume, rel=1e-5)


def test_a_sealed_hollow_displaces_at_any_depth_and_any_way_up(tmp_path):
    lidded = [*plates(), box(2, 0.01, 1, position=[0, 0.605, 0])]
    world = run(make(STILL, boat(-3, lidded, rotation=[120, 30, 0])), 0.1)
    assert world["a"].buoyant_force[1] == approx(1000 * G * 2 * 0.61, rel=1e-3)
    tube = [(0.5, -0.2), (1, -0.2), (1, 0.2), (0.5, 0.2)]
    revolved(tmp_path / "outer.obj", tube)
    revolved(tmp_path / "inner.obj", [(0.6, 0.1), (0.9, 0.1), (0.9, -0.1), (0.6, -0.1)])
    lines = [line.split() for line in (tmp_path / "inner.obj").read_text().splitlines()]
    moved = [" ".join(["f", *(str(int(i) + 128) for i in words[1:])] if words[0] == "f" else words) for words in lines]
    (tmp_path / "tyre.obj").write_text((tmp_path / "outer.obj").read_text() + "\n".join(moved))
    tyre = make(STILL, boat(-3, {"type": "mesh", "file": str(tmp_path / "tyre.obj"), "collision": "hull"}))["a"]
    assert tyre.volume == approx(SECTION * (0.75 * 0.4 - 0.45 * 0.2))
    assert tyre.buoyant_force[1] == approx(1000 * G * SECTION * 0.75 * 0.4)


def test_no_water_is_drawn_in_a_boat_until_it_is_swamped():
    bodies = [STILL, boat(-0.2) | {"name": "first", "position": [5, -0.2, 0]}, boat(-0.2)]
    running = Simulation(scenes.from_dict({"bodies": bodies, "events": [{"time": 0, "remove": "first"}]}))
    running.step()
    ((corners,),) = running.frame().view(WaterView).dry_hollows.values()
    assert np.linalg.det(corners).sum() / 6 == approx(1.98 * 0.98 * 0.59, rel=1e-3)
    lifted = running.ask(buoyancies)
    assert lifted.centers == approx(np.array([[0, -0.1, 0]]), abs=0.002) and lifted.slots == [running.slot_of("a")]
    assert lifted.forces == approx(np.array([[0, 400 * G, 0]]), rel=0.01)
    running.set("a", ("position",), [0, -2, 0])
    running.step()
    assert not running.frame().view(WaterView).dry_hollows


def test_overlapping_boxes_are_the_one_box_that_they_fill():
    halves = [box(2, 0.5, 1, position=[-0.5, 0, 0]), box(2, 0.5, 1, position=[0.5, 0, 0]), box(0.3)]
    pair, whole = (
        make(STILL, rigid("a", shapes, rotation=[5, 10, 15], velocity=[1, 0, 0]))["a"]
        for shapes in (halves, box(3, 0.5, 1))
    )
    for key in ("volume", "mass", "center_of_mass", "inertia", "submerged", "buoyant_force"):
        assert getattr(pair, key) == approx(getattr(whole, key), rel=1e-5, abs=1e-9), key
    assert pair.drag_force == approx(whole.drag_force, abs=0.03 * np.linalg.norm(whole.drag_force))


def test_overlapping_balls_lose_the_lens_between_them():
    body = make(STILL, rigid("a", [sphere(0.5), sphere(0.5, position=[0.5, 0, 0])]))["a"]
    volume = np.pi / 3 - np.pi * 2.5 * 0.25 / 12
    assert (body.volume, body.buoyant_force[1], body.center_of_mass[0]) == approx(
        (volume, 500 * G * volume, 0.25), rel=1e-3
    )


@pytest.mark.parametrize(
    ("core", "extra"), [({"density": 11000}, 10500 * 0.4**3), ({"mass": 7}, 7 - 500 * 0.4**3), ({"density": 100}, 0)]
)
def test_what_shapes_share_belongs_to_the_denser(core, extra):
    body = make(rigid("a", [capsule(0.5, 1), box(0.4, **core)]))["a"]
    volume = np.pi * 0.25 * (1 + 2 / 3)
    assert (body.volume, body.mass) == approx((volume, 500 * volume + extra), rel=1e-6)
