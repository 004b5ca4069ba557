"""Thrusters, gears and pulleys, drawn from running worlds."""

import numpy as np
import pytest
from pictures import FRONT, MAGENTA, box_around, differs, frame_of, magenta, picture
from pytest import approx

import scenes
from physics.model.events import Event
from physics.model.joints import PulleyJoint
from physics.model.settings import Camera
from physics.simulation import Simulation
from render.camera import project
from scenes.gallery.props import box, cylinder, joint, rigid, water

LARGE = (640, 480)
# So far off that the picture has no perspective: 80 pixels to the metre.
FLAT = Camera(position=(0, 0, 200), target=(0, 0, 0), fov=float(np.degrees(2 * np.arctan(3 / 200))))
RED, BLUE = "#ff0000", "#0000ff"


def started(bodies, joints=(), fields=(), gravity=0):
    data = {"world": {"gravity": [0, -gravity, 0]}, "bodies": bodies, "joints": joints, "fields": fields}
    return Simulation(scenes.from_dict(data))


def seen(renderer, simulation, camera=FLAT):
    return picture(renderer, simulation.frame(), camera, LARGE)


def drawn(renderer, simulation):
    return differs(seen(renderer, simulation), picture(renderer, frame_of(), FLAT, LARGE))


def along(mask, points):
    x, y, _ = project(FLAT, points, *LARGE).astype(int).T
    return mask[y, x]


def ring(x, y, radius):
    angles = np.linspace(0, 2 * np.pi, 720)
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles), 0 * angles])


def runs(flags):
    return int((np.diff(flags.astype(int)) == 1).sum())


def channel(image, index):
    return image[..., index] > np.delete(image, index, axis=-1).max(axis=-1) + 60


def rocket(force, *others, **keys):
    body = rigid("rocket", (0, 0, 0), cylinder(0.2, 1), mass=10, immovable=True, color=BLUE)
    return started([body, *others], fields=[{"type": "thruster", "name": "t", "on": "rocket", "force": force, **keys}])


def test_a_flame_grows_with_the_thrust_and_comes_out_in_front_when_that_is_negative(renderer):
    off, weak, strong, back = (channel(seen(renderer, rocket(force), FRONT), 0) for force in (0, 10, 500, -500))
    assert not off.any() and 240 < box_around(weak)[2] < box_around(weak)[3] < box_around(strong)[3] - 30
    assert box_around(back)[3] < 240


def test_a_nozzle_shows_outside_its_body_and_turns_with_it(renderer):
    simulation = rocket(0, color=MAGENTA)
    assert box_around(magenta(seen(renderer, simulation)))[2] == approx(280, abs=3)
    simulation.set("rocket", ("rotation",), (0, 0, 90))
    assert box_around(magenta(seen(renderer, simulation)))[0] == approx(360, abs=3)


def test_under_water_a_flame_is_a_wash(renderer):
    off, on = (seen(renderer, rocket(force, water("sea", (0, 3, 0), (4, 7, 1)))) for force in (0, 500))
    assert not channel(on, 0).any() and differs(on, off)[300:].sum() > 500


def test_exhaust_streams_and_looks_the_same_after_a_rewind(renderer):
    simulation = rocket(500)
    start, first = simulation.snapshot(), seen(renderer, simulation)
    simulation.step(3)
    assert differs(seen(renderer, simulation), first).any()
    simulation.restore(start)
    assert (seen(renderer, simulation) == first).all()


def geared(ratio, x, second=None, slides=False, **keys):
    bodies = [
        rigid("a", (-1, 0, 0), cylinder(0.7, 0.1, rotation=(90, 0, 0)), color=RED),
        rigid("b", (x, 0, 0), second or cylinder(1.5, 0.1, rotation=(90, 0, 0)), color=BLUE),
    ]
    other = {"type": "prismatic", "axis": (0, 1, 0)} if slides else {}
    joints = [
        joint("hinge", "in", "a", None, axis=(0, 0, 1), motor_speed=0.5, motor_force=1e5),
        joint("hinge", "out", "b", None, axis=(0, 0, 1)) | other,
        joint("gear", "gear", "in", "out", ratio=ratio, **keys),
    ]
    return started(bodies, joints)


def test_wheels_that_meet_have_teeth_in_their_ratio(renderer):
    image = seen(renderer, geared(-0.5, 1.4))
    small, large = runs(along(channel(image, 0), ring(-1, 0, 0.78))), runs(along(channel(image, 2), ring(1.4, 0, 1.58)))
    assert small >= 12 and large == 2 * small


@pytest.mark.parametrize(
    "keys", [{"ratio": -0.5}, {"ratio": -0.4871}, {"ratio": 0.8, "x": 0.1, "second": box(0.4, 5, 0.1), "slides": True}]
)
def test_teeth_pass_between_each_other(renderer, keys):
    simulation = geared(**{"x": 1.4} | keys)
    pitch_line = np.column_stack([np.full(48, -0.2), np.linspace(-0.3, 0.3, 48), np.zeros(48)])
    for _ in range(5):
        simulation.step(17)
        image = seen(renderer, simulation)
        # Teeth that clashed would hide each other, and leave half of the line empty.
        red, blue = (along(channel(image, index), pitch_line)[8:-8].mean() for index in (0, 2))
        assert red > 0.2 and blue > 0.2 and red + blue > 0.62


@pytest.mark.parametrize("keys", [{"visible": False}, {"enabled": False}, {"ratio": 0.5}, {"ratio": -3}])
def test_wheels_that_could_not_roll_on_each_other_have_no_teeth(renderer, keys):
    image = seen(renderer, geared(**{"ratio": -0.5, "x": 1.4} | keys))
    assert not along(channel(image, 0), ring(-1, 0, 0.76)).any()


@pytest.mark.parametrize("ratio", [1, -1])
def test_a_belt_is_crossed_if_its_wheels_turn_opposite_ways(renderer, ratio):
    simulation = geared(ratio, 2, cylinder(0.7, 0.1, rotation=(90, 0, 0)))
    across = np.column_stack([np.full(200, 0.5), np.linspace(-1, 1, 200), np.zeros(200)])
    heights = across[along(drawn(renderer, simulation), across), 1]
    assert abs(heights).mean() == approx(0.73 if ratio > 0 else 0, abs=0.04)


@pytest.mark.parametrize("ratio", [1, 2])
def test_a_pulleys_cord_runs_over_its_wheels_and_a_block_hangs_by_two_falls(renderer, ratio):
    loads = [rigid(name, (x, -2, 0), box(0.3, 0.3, 0.3)) for name, x in (("a", -2), ("b", 2))]
    shown = drawn(
        renderer, started(loads, [joint("pulley", "p", "a", "b", wheel=(-2, 2, 0), wheel_b=(2, 2, 0), ratio=ratio)])
    )
    assert [runs(shown[240, :320]), runs(shown[240, 320:]), runs(shown[:, 320])] == [1, ratio, 1]


def test_a_pulley_that_is_added_to_moved_bodies_is_drawn_taut(renderer):
    loads = [rigid(name, (x, -12, 0), box(0.3, 0.3, 0.3), velocity=(0, 10, 0)) for name, x in (("a", -2), ("b", 2))]
    simulation = started(loads)
    simulation.step(60)
    simulation.apply(Event(add=PulleyJoint(name="p", a="a", b="b", wheel=(-2, 2, 0), wheel_b=(2, 2, 0))))
    assert along(drawn(renderer, simulation), np.array([(-2.0, 0, 0), (2, 0, 0)])).all()
