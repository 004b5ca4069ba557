"""Many nodes of one kind give what a few do, however they are added."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, G, box, floor, make, rigid, run, sphere
from numpy.linalg import norm
from pytest import approx

import physics
from physics.jit.thread_pool import threads_limited_to
from physics.model.events import Event


def yard():
    nodes = [physics.Dummy(name="floor", shapes=(physics.Plane(),))]
    for n in range(6):
        shapes = (physics.Box(size=(0.4, 0.2, 0.3)), physics.Sphere(radius=0.15))[: 1 + n % 2]
        nodes += [
            physics.Rigid(name=f"b{n}", position=(n / 2, 2, 0), rotation=(0, 20 * n, 5), shapes=shapes),
            physics.HingeJoint(a=f"b{n}", b=f"b{n - 1}" if n else None, axis=(n % 2 - 1, 0, n % 2)),
            physics.GateField(position=(n / 2, 1, 0)),
            physics.WindField(position=(n, 1, 0), size=(2, 2, 2), velocity=(0, 0, n)),
            physics.ThrusterField(on=f"b{n}", force=10 * n),
            physics.Water(position=(3 * n, 0.5, 0), size=(2, 1, 2)),
        ]
    rail = physics.Path(name="rail", points=((0, 3, 2), (4, 1, 2)))
    return [*nodes, rail, physics.Rigid(name="car", position=(0, 3, 2)), physics.PathJoint(a="car", b="rail")]


@pytest.mark.parametrize("has_gaps", [False, True])
def test_looking_at_a_world_between_additions_changes_nothing(has_gaps):
    ends = []
    for looks in (False, True):
        world = physics.World()
        for name in [world.add(physics.Rigid()).name for _ in range(5 * has_gaps)][::2]:
            world.remove(name)
        for node in yard():
            world.add(node)
            assert not looks or np.isfinite(world.poses()).all()
        ends.append(run(world, 1).poses().tobytes())
    assert ends[0] == ends[1]


def test_a_refused_addition_leaves_those_before_it_whole():
    world = physics.World()
    world.add(physics.Rigid(name="bob", position=(1, 0, 0)))
    with pytest.raises(physics.SceneError, match="nothing is named"):
        world.add(physics.DistanceJoint(a="bob", b="nobody"))
    world.add(physics.DistanceJoint(a="bob"))
    world["bob"].name = "weight"
    assert norm(run(world, 1)["weight"].position) == approx(1, abs=1e-3)


def test_an_unnamed_body_gets_the_first_free_name():
    world = physics.World()
    world.add(physics.Rigid(name="rigid 3"))
    assert [world.add(physics.Rigid()).name for _ in range(4)] == ["rigid", "rigid 2", "rigid 4", "rigid 5"]
    for name in ("rigid 4", "rigid"):
        world.remove(name)
    assert [world.add(physics.Rigid()).name for _ in range(3)] == ["rigid", "rigid 4", "rigid 6"]
    world["rigid 2"].name = "crate"
    assert world.add(physics.Rigid()).name == "rigid 2"


def test_each_body_feels_the_force_fields_that_it_is_in_and_no_others():
    random = np.random.default_rng(1)
    places, centers = random.uniform(-6, 6, (2, 60, 3))
    world = make(*(rigid(str(n), sphere(0.01), place, mass=2) for n, place in enumerate(places)), gravity=WEIGHTLESS)
    fields = [world.add(physics.ForceField(position=center, radius=3, push=5)) for center in centers]
    world.remove(fields[0].name)
    fields[1].enabled, fields[2].position, centers[2] = False, places[0] + 1, places[0] + 1
    ways = places[:, None] - centers[2:]
    distances = norm(ways, axis=2, keepdims=True)
    world.step()
    expected = (5 * ways / distances * (distances < 3)).sum(axis=1) / 2 / 60
    assert np.array([body.velocity for body in world.bodies]) == approx(expected, abs=1e-9)


def test_each_body_has_the_drag_of_its_own_wind():
    world = make(
        *(rigid(str(n), sphere(0.2), (0, 0, 4 * n), drag_coefficient=0.5, mass=50) for n in range(20)),
        gravity=WEIGHTLESS,
    )
    for n in range(20):  # The ball is at the far end of a box that has been turned.
        world.add(physics.WindField(position=(19, 0, 4 * n), rotation=(0, 90, 0), size=(2, 2, 40), velocity=(n, 0, 0)))
    expected = 1.2 / 2 * 0.5 * np.pi * 0.2**2 * np.arange(20) ** 2 / 50
    assert [body.velocity[0] for body in run(world, 1).bodies] == approx(expected, rel=0.03)


def test_gates_keep_their_times_as_others_and_bodies_go():
    world = make(*(rigid(str(n), sphere(0.1), (0, n, 0), velocity=(n + 1, 0, 0)) for n in range(4)), gravity=WEIGHTLESS)
    for n in range(1, 7):
        world.add(physics.GateField(name=f"g{n}", position=(n, 0, 0), size=(0.4, 10, 1)))
    run(world, 1)  # Each ball is in a gate.
    for name in ("g2", "2"):
        world.remove(name)
    run(world, 6)
    for n in (1, 3, 4, 5, 6):
        speeds = {str(body): body + 1 for body in range(4) if body != 2 or n <= 3}
        assert world[f"g{n}"].entered == approx({name: (n - 0.3) / speed for name, speed in speeds.items()}, abs=2e-3)
        speeds.pop("2" if n == 3 else "", None)
        assert world[f"g{n}"].left == approx({name: (n + 0.3) / speed for name, speed in speeds.items()}, abs=2e-3)


def test_pins_keep_their_loads_as_others_come_and_go():
    world = make(drag=3)
    for n in range(4):
        world.add(physics.Cloth(name=f"c{n}", position=(3 * n, 0, 0), size=(1, 1), resolution=(6, 6), mass=n + 1))
    for n, x in ((2, -0.5), (0, 0.5), (3, 0.5), (0, -0.5), (2, 0.5), (1, 0.5), (3, -0.5)):
        world.add(physics.PinJoint(name=f"{n} {x}", a=f"c{n}", anchor=(3 * n + x, 0, 0.5)))
    world.remove("c1")
    world.remove("0 0.5")
    run(world, 6)
    for n, pins in ((0, ["-0.5"]), (2, ["-0.5", "0.5"]), (3, ["-0.5", "0.5"])):
        assert sum(world[f"{n} {x}"].force[1] for x in pins) == approx((n + 1) * G, rel=0.02)


@pytest.mark.parametrize("shape", [sphere(0.1), box(0.2)])
def test_a_crowd_that_is_made_in_one_place_parts_with_few_contacts(shape):
    world, most = make(*[rigid(f"b{n}", shape) for n in range(300)], gravity=WEIGHTLESS), 0
    for _ in range(300):
        world.step()
        most = max(most, len(world._simulation._store["contacts"]))
    places = world.poses()[:, :3]
    assert most < 40 * 300 and max(body.speed for body in world.bodies) < 0.5
    assert np.sort(norm(places[:, None] - places, axis=2), axis=1)[:, 1].min() > 0.19


def test_a_deck_whose_boxes_all_overlap_is_no_crowd():
    tilt = np.radians(30)
    normal = np.array([-np.sin(tilt), np.cos(tilt), 0])
    cards = [rigid(str(n), box(1, 0.004, 1), normal * 0.004 * n, rotation=(0, 0, 30)) for n in range(60)]
    world = make(*cards, gravity=WEIGHTLESS)
    world.step()
    assert len(world._simulation._store["contacts"]) == 60 * 59 // 2


def blown_cloth(strength):
    world = make(floor(), gravity=WEIGHTLESS)
    world.add(physics.Cloth(name="cloth", position=(0, 0.5, 0), size=(2, 2), resolution=(30, 30)))
    world.apply(Event(explode=(0.1, 0, 0.05), radius=3, strength=strength))
    return world


def test_a_blast_leaves_a_cloth_its_momentum_and_does_not_knot_it():
    world, most = blown_cloth(300), 0
    momentum = world.momentum
    for _ in range(90):
        world.step()
        most = max(most, int(world._simulation._store["feature_pair_count"]))
    assert world.momentum == approx(momentum, abs=0.01 * norm(momentum))
    assert np.ptp(world["cloth"].particles, axis=0).max() > 1 and most < 50_000


def washing():
    """Islands of every sort: ropes with loads, a cloth on a crate, two cloths in a heap; and tanks with floats."""
    world = make(floor(), rigid("crate", box(0.5), (0, 0.25, -3)))
    for n in range(12):
        world.add(physics.Rope(name=f"r{n}", position=(n, 3, 3), points=((0, 0, 0), (0, 0, 1)), bend_stiffness=n % 2))
        world.add(physics.Rigid(name=f"l{n}", position=(n, 3, 4), shapes=(physics.Sphere(radius=0.1),)))
        world.add(physics.PinJoint(a=f"r{n}"))
        world.add(physics.PinJoint(a=f"r{n}", b=f"l{n}", anchor=(n, 3, 4)))
    for position, turn in (((0, 0.6, -3), 0), ((4, 0.6, -3), 80), ((4, 1.2, -3), 10)):
        world.add(physics.Cloth(position=position, rotation=(turn, 0, 0), size=(1, 1), resolution=(20, 20)))
    for n in range(5):
        world.add(physics.Water(position=(3 * n, 1, 8), size=(1 + n / 4, 1, 1), tank=True))
        world.add(physics.Dummy(position=(3 * n + 0.3, 1, 8), shapes=(physics.Box(size=(0.1, 1, 0.1 + n / 10)),)))
        world.add(physics.Rigid(position=(3 * n, 1.2, 8), density=500, shapes=(physics.Sphere(radius=0.1),)))
    return world


def test_ropes_cloths_and_ripples_give_the_same_bytes_on_any_number_of_threads():
    ends = []
    for count in (1, 3):
        with threads_limited_to(count):
            store = (world := run(washing(), 0.75))._simulation._store
        ends.append((world.poses().tobytes(), store["particles"].tobytes(), store["cells"].tobytes()))
    assert store["soft_work"] > 300 and store["ripple_work"] > 0
    assert ends[0] == ends[1]
