"""Walls and banks in the water, against the closed forms for ponds, standing waves and breakwaters."""

import numpy as np
import pytest
from engine.bench_top import (
    G,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    hull,
    make,
    period,
    revolved,
    rigid,
    run,
    sphere,
    terrain,
    trace,
    water,
)
from pytest import approx
from scipy.special import fresnel, h1vp, hankel1, jnp_zeros, jv, jvp

import physics
import scenes
from physics.handles import handle_of
from physics.journal import Journal
from physics.simulation import Simulation
from physics.water.diffraction import REFLECTION
from physics.water.ripples import SLOSH_DECAY
from physics.water.view import WaterView


def stir(at, to, radius, time=0):
    return {"time": time, "stir": "water", "at": at, "to": to, "radius": radius}


def sea(length=6, direction=(1, 0), size=(30, 3, 20), amplitude=0.1, **keys):
    return water(size, waves=[{"amplitude": amplitude, "length": length, "direction": direction}], **keys)


def simulation(*bodies, events=(), **settings):
    return Simulation(scenes.from_dict({"world": settings, "bodies": bodies, "events": events}))


def surface(running):
    return running.frame().view(WaterView).surfaces[running.slot_of("water")]


def swings(world, points, seconds=3):
    """Half the range of the surface's height at each (x, z)."""
    height = world["water"].height
    return np.ptp(trace(world, seconds, lambda: [height(x, z) for x, z in points]), axis=0) / 2


def gains(walls, points, length, **keys):
    """A wave's amplitude at each (x, z), over that in open water: from its heights a quarter of a period apart."""
    liquid, k = sea(length, **keys), 2 * np.pi / length
    world = make(liquid, *walls, timestep=np.pi / 2 / np.sqrt(G * k * np.tanh(k * liquid["size"][1])) / 20)
    first = [world["water"].height(x, z) for x, z in points]
    world.step(20)
    return np.hypot(first, [world["water"].height(x, z) for x, z in points]) / 0.1


def mode_period(running, shape, seconds):
    """The period of the ripples' part that has this shape, a function of x and z."""
    running.step()
    size, (rows, columns) = running.spec_of("water").size, surface(running).ripples.shape
    weights = shape(
        ((np.arange(columns) + 0.5) / columns - 0.5) * size[0],
        ((np.arange(rows)[:, None] + 0.5) / rows - 0.5) * size[2],
    )
    history = []
    while running.time < seconds:
        running.step()
        history.append((surface(running).ripples * weights).sum())
    return period(np.array(history), running.settings.timestep)


@pytest.mark.parametrize(("order", "number", "depth"), [(1, 1, 0.3), (1, 1, 2), (0, 1, 1), (3, 2, 1)])
def test_a_round_pond_rings_at_the_zeros_of_bessels_functions(tmp_path, order, number, depth):
    rim = revolved(tmp_path / "rim.obj", [(2.5, -3), (4, -3), (4, 1), (2.5, 1), (2.5, -3)], 96)
    running = simulation(water((6, depth, 6)), dummy("rim", rim), events=[stir([1.2, 0, 0], [2.2, 0, 0], 0.2)])
    k = jnp_zeros(order, number)[-1] / 2.5
    expected = 2 * np.pi / np.sqrt(G * k * np.tanh(k * depth))

    def shape(x, z):
        return jv(order, k * np.hypot(x, z)) * np.cos(order * np.arctan2(z, x))

    assert mode_period(running, shape, 3.3 * expected) == approx(expected, rel=0.01)
    assert handle_of(Journal(running), "water").height(2.9, 2.9) == 0


@pytest.mark.parametrize(("number", "timestep"), [(1, 1 / 60), (9, 1 / 60), (3, 1 / 10)])
def test_a_thin_wall_makes_a_shorter_trough(number, timestep):
    wall, push = dummy("wall", box(0.002, 3, 2), (1, 0, 0)), stir([-1.8, 0, 0], [-1.5, 0, 0], 0.1)
    running = simulation(water((4, 0.5, 1)), wall, events=[push], timestep=timestep)
    k = number * np.pi / 3
    expected = 2 * np.pi / np.sqrt(G * k * np.tanh(k * 0.5))
    found = mode_period(running, lambda x, z: np.cos(k * (x + 2)) * (x < 1) + 0 * z, 2.3 * expected)
    assert found == approx(expected, rel=0.005)


def test_viscosity_damps_at_stokes_rate_among_walls_too():
    left, k = [], 6 * np.pi / 3
    for viscosity in (0.001, 3):
        liquid, wall = water((4, 1, 0.5), viscosity=viscosity), dummy("wall", box(0.002, 3, 2), (1, 0, 0))
        world = make(liquid, wall, events=[stir([-1.8, 0, 0], [-1.5, 0, 0], 0.1)])
        run(world, 5 * 2 * np.pi / np.sqrt(G * k))
        xs, zs = np.linspace(-2, 1, 121)[1::2], (-0.2, -0.1, 0, 0.1, 0.2)
        left.append(sum(np.cos(k * (x + 2)) * world["water"].height(x, z) for x in xs.tolist() for z in zs))
    assert np.log(left[0] / left[1]) / world.time == approx(2 * 0.003 * k**2, rel=0.05)


def barriers(folder):
    wedge = hull([(x, y, z) for x, y in ((-1, -2), (1, -2), (0, 0.6)) for z in (-9, 9)])
    ridge = terrain(folder / "ridge.obj", lambda x, z: 0.6 - 2 * abs(x - 0.2 * np.sin(z)))
    return {
        "thin and askew": dummy("wall", box(0.004, 4, 20), rotation=[0, 12, 0]),
        "leaning": dummy("wall", box(0.1, 4, 20), rotation=[0, 0, 40]),
        "log": dummy("wall", capsule(0.4, 18), rotation=[90, 0, 0]),
        "piles": dummy("wall", [cylinder(0.3, 4, position=[0, 0, z / 2]) for z in range(-9, 10)]),
        "boulders": dummy("wall", [sphere(0.6, position=[0, 0, z]) for z in range(-5, 6)]),
        "wedge": dummy("wall", wedge),
        "ridge": dummy("wall", ridge),
        "immovable": rigid("wall", box(0.3, 4, 20), immovable=True),
        "locked": rigid("wall", box(0.3, 4, 20), locked=["x", "y", "z", "rx", "ry", "rz"]),
    }


@pytest.mark.parametrize(
    "kind", ["thin and askew", "leaning", "log", "piles", "boulders", "wedge", "ridge", "immovable", "locked"]
)
def test_nothing_crosses_a_wall_of_any_shape(tmp_path, kind):
    rock, cork = rigid("rock", sphere(0.3), (-1.5, 1, 0), density=2500), rigid("cork", box(0.2, 0.05, 0.2), (1.5, 0, 0))
    world = make(sea(3, (1, 0.3), (12, 2, 8)), floor(-2), barriers(tmp_path)[kind], rock, cork)
    before, behind = swings(world, [(-2, 1), (3, 1)])
    assert before > 0.01 and behind < 1e-4 and world["cork"].frozen
    assert world["water"].height(3, 1) == approx(0, abs=1e-4)


def test_each_side_of_a_wall_that_is_thinner_than_a_cell_has_its_own_surface():
    turn = np.radians(25)
    along, across = np.array([np.sin(turn), np.cos(turn)]), np.array([np.cos(turn), -np.sin(turn)])
    walls, places = (
        [dummy("wall", box(0.02, 8, 300), (0, 0, 0), rotation=[0, 25, 0])],
        np.linspace(-20, 20, 97)[:, None] * along,
    )
    before, behind = (
        gains(walls, (places + side * across).tolist(), 20, direction=across.tolist(), size=(100, 5, 100))
        for side in (-0.04, 0.04)
    )
    assert before.min() > 1.3 and not behind.any()


@pytest.mark.parametrize("length", [1.2, 6, 20])
def test_a_wave_stands_before_a_wall(length):
    face, xs = 120 * 30 / 128 - 15, np.linspace(0.01, 1, 40) * length
    wall = dummy("wall", box(1, 8, 22), (face + 0.5, 0, 0))
    found = gains([wall], [(face - x, 3) for x in xs], length)
    assert found == approx(abs(1 + REFLECTION * np.exp(4j * np.pi * xs / length)), abs=0.03)


def test_a_wave_bends_round_the_end_of_a_breakwater_as_sommerfeld_found():
    k, points = 2 * np.pi / 4, np.array([(x, z) for x in (5, 12) for z in (-6, -3, -1, 0, 1, 3, 6)])
    r, angle = np.hypot(*points.T), np.arctan2(points[:, 1], points[:, 0])

    def half(angle):
        sine, cosine = fresnel(2 * np.sqrt(k * r / np.pi) * np.sin(-angle / 2))
        return np.exp(1j * k * r * np.cos(angle)) * (0.5 + (cosine + 1j * sine) * (1 - 1j) / 2)

    found = gains([dummy("wall", box(0.05, 8, 40), (0, 0, 20))], points.tolist(), 4, size=(36, 3, 36))
    assert found == approx(abs(half(angle) + half(np.pi - angle)), abs=0.07)


def test_a_pile_scatters_a_wave_as_maccamy_and_fuchs_found():
    k, points = 2 * np.pi / 8, np.array([(-2.1, 0), (-4, 0), (-6, 2), (0, 3), (0, -6), (8, 4)])
    r, angle, n = np.hypot(*points.T), np.arctan2(points[:, 1], points[:, 0]), np.arange(-15, 16)[:, None]
    modes = 1j**n * (jv(n, k * r) - jvp(n, 2 * k) / h1vp(n, 2 * k) * hankel1(n, k * r)) * np.exp(1j * n * angle)
    found = gains([dummy("pile", cylinder(2, 8))], points.tolist(), 8, size=(24, 3, 24))
    assert found == approx(abs(modes.sum(axis=0)), abs=0.12)


@pytest.mark.parametrize(("length", "direction"), [(6, (1, 0)), (3, (-1, 0.1)), (40, (1, -1)), (0.5, (-0.3, -1))])
def test_far_from_a_thin_post_the_waves_are_those_of_open_water(length, direction):
    liquid = sea(length, direction, position=[3, 0, 1], rotation=[0, 30, 0])
    worlds = [run(make(liquid, *walls), 0.4) for walls in ([], [dummy("post", box(0.25, 8, 0.25), (3.1, 0, 1.1))])]
    free, walled = ([world["water"].height(x, z) for x, z in ((-6, 8), (9, -7), (12, 3))] for world in worlds)
    assert walled == approx(free, abs=0.006)


@pytest.mark.parametrize("length", [0.5, 5])
def test_a_harbour_is_calmer_than_the_sea_and_calmer_with_a_narrower_mouth(length):
    def inside(mouth):
        moles = [box(1, 8, 12, position=[0, 0, side * (6 + mouth / 2)]) for side in (-1, 1)]
        quays = [box(1, 8, 24, position=[12, 0, 0]), *(box(12, 8, 1, position=[6, 0, z]) for z in (-8, 8))]
        points = [(x, z) for x in np.linspace(2, 11, 8).tolist() for z in np.linspace(-7, 7, 9).tolist()]
        return np.sqrt(np.mean(gains([dummy("harbour", moles + quays)], points, length) ** 2))

    assert 0.02 < inside(1) < inside(3) < 0.6


def test_a_tilted_plane_is_a_bank():
    bank = dummy("bank", {"type": "plane"}, (4, 0, 0), rotation=[0, 0, 20])
    assert gains([bank], [(3.9, 0), (2.5, 0), (6, 0)], 6) == approx([1.95, 0.05, 0], abs=0.1)
    running = simulation(water((16, 1, 2)), bank, events=[stir([-7, 0, 0], [-5, 0, 0], 0.3)])
    k = np.pi / 12
    expected = 2 * np.pi / np.sqrt(G * k * np.tanh(k))
    assert mode_period(running, lambda x, z: np.cos(k * (x + 8)) + 0 * z, 2.3 * expected) == approx(expected, rel=0.005)


@pytest.mark.parametrize(
    "thing",
    [
        dummy("reef", box(1, 2, 30), (0, -1.2, 0)),
        dummy("flush", box(1, 2, 30), (0, -1, 0)),
        dummy("awash", box(1, 2, 30), (0, -0.98, 0)),
        dummy("bridge", box(1, 2, 30), (0, 1.01, 0)),
        dummy("ghost", box(1, 8, 30), collides_with=[]),
        dummy("hidden", box(1, 8, 30), enabled=False),
        dummy("quay", box(1, 8, 30), (15.5, 0, 0)),
        floor(0),
    ],
    ids=lambda thing: thing["name"],
)
def test_what_does_not_stand_in_the_surface_is_no_wall(thing):
    assert surface(simulation(sea(tank=False), thing)).walls is None


def test_a_low_course_of_a_high_wall_is_a_wall():
    courses = [dummy("low", box(1, 2, 30), (0, -0.98, 0)), dummy("high", box(1, 2, 30), (0, 1.02, 0))]
    assert not gains(courses, [(4, 0)], 6).any()


def test_a_tank_that_rises_over_a_weir_has_no_wall():
    stone = {"time": 0.2, "add": dummy("stone", box(0.6, 0.4, 0.6), (-0.5, -0.5, 0))}
    running = simulation(water((2, 1, 1), tank=True), dummy("weir", box(0.01, 1, 1), (0.5, -0.47, 0)), events=[stone])
    running.step(6)
    assert surface(running).walls is not None
    running.step(12)
    assert surface(running).walls is None


def test_floats_and_ropes_feel_the_standing_wave_and_the_shelter():
    corks = [
        rigid(name, box(0.1, 0.02, 0.1), (x, 0, 0), density=300)
        for name, x in (("crest", -6.5), ("node", -5), ("lee", 4))
    ]
    ropes = [
        {"type": "rope", "name": name, "points": [(x, 0, 3), (x, 0, 5)], "radius": 0.03, "mass": 2}
        for name, x in (("rope", -3.5), ("lee rope", 4))
    ]
    world = run(make(sea(amplitude=0.02, size=(32, 3, 20)), dummy("wall", box(1, 8, 22)), *corks, *ropes), 4)
    names = ("crest", "node", "lee", "rope", "lee rope")
    sways, heaves, _ = np.ptp(trace(world, 2, lambda: [world[name].position for name in names]), axis=0).T / 2
    assert heaves == approx([0.039, 0, 0, 0.039, 0], abs=0.004)
    assert sways[:3] == approx([0, 0.039, 0], abs=0.006) and world["lee"].frozen and world["lee rope"].frozen


def test_walls_follow_every_edit_at_once_and_rewind_to_the_byte():
    world = run(make(sea(), rigid("a", sphere(0.3), (-3, 1, 0)), events=[stir([-2, 0, 0], [-3, 0, 0], 0.3)]), 0.5)
    wall = physics.Dummy(name="wall", shapes=(physics.Box(size=(0.5, 8, 22)),))
    edits = [
        (lambda: world.add(wall), True),
        (lambda: setattr(world["wall"], "position", (8, 0, 0)), False),
        (lambda: setattr(world["wall"], "position", (1, 0, 0)), True),
        (lambda: setattr(world["water"], "size", (40, 3, 21)), True),
        (lambda: setattr(world["water"], "size", (12, 2, 8)), True),
        (lambda: setattr(world["wall"], "velocity", (0, 0, 0.01)), False),
        (lambda: setattr(world["wall"], "velocity", (0, 0, 0)), True),
        (lambda: setattr(world["water"], "waves", [physics.Wave(length=3), physics.Wave(length=0.2)]), True),
        (lambda: setattr(world["water"], "position", (0, 5, 0)), False),
        (lambda: setattr(world["water"], "position", (0, 0, 0)), True),
        (lambda: world.remove("wall"), False),
    ]

    def later():
        return run(world, 0.2).poses().tobytes(), world["water"].height(5, 1), world["water"].height(-2, 1)

    history = []
    for edit, is_sheltered in edits:
        edit()
        saved = world.snapshot()
        heights = [world["water"].height(x, 0) - world["water"].position[1] for x in np.linspace(3, 6, 12).tolist()]
        assert world.snapshot()._tables.lasting == saved._tables.lasting
        assert (np.abs(heights).max() < 0.02) == is_sheltered
        history.append((saved, later()))
    for saved, expected in reversed(history):
        world.restore(saved)
        assert later() == expected


@pytest.mark.parametrize(("flow", "timestep"), [((0, 0, 0), 1 / 60), ((0, 0, 0), 1 / 5), ((1, 0, 0.3), 1 / 30)])
def test_ripples_among_walls_only_ever_die_down(flow, timestep):
    random = np.random.default_rng(1)
    rocks = [
        box(
            0.02 + random.random() ** 3, 4, 2, position=[*random.uniform(-3, 3, 3) * (1, 0, 1)], rotation=[0, 40 * n, 0]
        )
        for n in range(14)
    ]
    pushes = [stir([x, 0, 0], [x, 0, 0.3], 0.3) for x in (-2, 0, 2)]
    running = simulation(water((8, 0.5, 8), flow=flow), dummy("rocks", rocks), events=pushes, timestep=timestep)
    sizes = []
    for _ in range(4):
        sizes.append(np.mean([running.step() or surface(running).ripples.std() for _ in range(round(10 / timestep))]))
    assert sizes == sorted(sizes, reverse=True) and sizes[-1] < np.exp(-SLOSH_DECAY * 30) * sizes[0]


def test_a_wall_that_comes_and_goes_feeds_no_ripples():
    running = simulation(
        water((4, 1, 1)), dummy("wall", box(0.05, 4, 2)), events=[stir([-1.5, 0, 0], [-0.5, 0, 0], 0.2)]
    )
    running.step()
    start = surface(running).ripples.std()
    for turn in range(40):
        running.set("wall", ("enabled",), turn % 2 == 1)
        running.step(13)
        assert surface(running).ripples.std() < start


def test_a_flow_carries_ripples_down_a_channel():
    profiles, banks = [], [box(30, 4, 2, position=[0, 0, z]) for z in (-3, 3)]
    for flow in (0, 1.5):
        liquid, push = water((16, 1, 8), flow=[flow, 0, 0]), stir([-3, 0, 0], [-3, 0, 0.3], 0.4)
        world = run(make(liquid, dummy("banks", banks), events=[push]), 1.5)
        profiles.append([world["water"].height(x + 1.5 * flow, 0.8) for x in np.linspace(-5, -1, 40)])
    assert profiles[1] == approx(profiles[0], abs=0.05 * np.ptp(profiles[0]))
