"""Wings, vanes, rotors, falling plates and skipping stones."""

import numpy as np
import pytest
from engine.bench_top import G, axes, box, cylinder, joint, make, norm, period, rigid, run, sphere, tilt, trace, water
from pytest import approx
from scipy.spatial.transform import Rotation

from benchmarks.laboratory import wing_lift

WEIGHTLESS = [0, 0, 0]
GLIDER = [
    box(0.06, 0.001, 0.3),
    box(0.04, 0.001, 0.12, position=[-0.17, 0, 0], rotation=[0, 0, -4]),
    box(0.04, 0.04, 0.001, position=[-0.17, 0.021, 0]),
    box(0.28, 0.004, 0.003, position=[-0.05, -0.003, 0]),
]


def wind(velocity):
    return {"type": "wind", "size": [50, 50, 50], "velocity": velocity}


def rotor(pitch):
    turns = [Rotation.from_euler("y", 90 * number, degrees=True) for number in range(4)]
    twist = Rotation.from_euler("z", pitch, degrees=True)
    blades = [
        box(0.08, 0.002, 0.4, position=turn.apply([0, 0, 0.25]).tolist(), rotation=(turn * twist).as_quat().tolist())
        for turn in turns
    ]
    return rigid("a", [cylinder(0.05, 0.03), *blades])


@pytest.mark.parametrize("aspect", [1, 3, 10])
def test_lift_has_the_slope_of_lifting_line_theory_and_then_stalls(aspect):
    slope = 2 * np.pi * aspect / (2 + np.sqrt(aspect**2 + 4))
    assert wing_lift(aspect, 2) == approx(slope * np.radians(2), rel=0.06)
    assert wing_lift(aspect, 45) == approx(0.75, rel=0.15) and wing_lift(aspect, 90) == approx(0, abs=1e-3)


def test_a_wing_of_two_boxes_is_one_wing():
    halves = [box(0.1, 0.001, 0.3, position=[0, 0, z]) for z in (-0.15, 0.15)]
    body = make(rigid("a", halves, rotation=[0, 0, 5], velocity=[15, 0, 0]), air_density=1.2)["a"]
    assert body.drag_force[1] / (0.6 * 225 * 0.06) == approx(wing_lift(6, 5), rel=0.02)


def test_a_glider_glides_alike_at_any_timestep():
    glider = rigid("a", GLIDER, mass=0.006, center_of_mass=[0.005, 0, 0], velocity=[4, -0.4, 0])
    ends = [run(make(glider, air_density=1.2, timestep=1 / hertz), 6)["a"].position for hertz in (20, 60, 600)]
    assert 3 < -ends[2][0] / ends[2][1] < 7 and ends[:2] == approx(np.array([ends[2]] * 2), abs=0.2)


def test_a_vane_swings_at_the_rate_that_its_lift_slope_gives():
    vane = rigid("a", box(0.05, 0.2, 0.0005, position=[1, 0, 0]), rotation=[0, 3, 0], mass=1)
    world = make(vane, joints=[joint("hinge", "a", axis=[0, 1, 0])], fields=[wind([20, 0, 0])])
    stiffness = 0.6 * 400 * 0.01 * 2 * np.pi * 4 / (2 + np.sqrt(20)) * (1 - 0.05 / 4)
    assert period(trace(world, 6, lambda: axes(world["a"])[2, 0])) == approx(2 * np.pi / np.sqrt(stiffness), rel=0.05)


def test_a_windmill_runs_up_until_its_blades_meet_the_wind_edge_on():
    world = make(rotor(15), joints=[joint("hinge", "a", axis=[0, 1, 0])], fields=[wind([0, 5, 0])])
    # Blade elements balance where ω·r·tan(pitch) is the wind, at about three quarters of the radius.
    assert abs(run(world, 10)["a"].angular_velocity[1]) * 0.33 * np.tan(np.radians(15)) == approx(5, rel=0.2)


def test_a_propellers_thrust_goes_with_the_square_of_its_speed_and_turns_with_it():
    def thrust(speed):
        motor = joint("hinge", "a", name="motor", axis=[0, 1, 0], motor_speed=speed, motor_force=100)
        return run(make(rotor(6), joints=[motor], air_density=1.2, gravity=WEIGHTLESS), 1)["motor"].force[1]

    by_elements = 4 * 0.6 * 0.08 * 4.25 * np.radians(6) * (0.45**3 - 0.05**3) / 3
    assert [thrust(50), thrust(100), thrust(-100)] == approx(np.array([-0.25, -1, 1]) * by_elements * 1e4, rel=0.06)


def test_sidespin_curves_a_ball_without_giving_it_speed():
    ball = rigid("a", sphere(0.11), mass=0.43, velocity=[25, 0, 0], angular_velocity=[0, 60, 0])
    world = make(ball, air_density=1.2, gravity=WEIGHTLESS)
    speeds = trace(world, 1, lambda: world["a"].speed)
    assert -5 < world["a"].position[2] < -2.5 and (np.diff(speeds) < 0).all()


@pytest.mark.parametrize(("width", "tumbles"), [(0.04, False), (0.01134, False), (0.005, True)])
def test_a_light_strip_flutters_and_a_heavy_one_tumbles(width, tumbles):
    """Andersen, Pesavento and Wang (2005) saw the change between widths of 14 and 8 thicknesses."""
    strip = rigid("a", box(width, 0.00081, 0.19), (0, -1, 0), density=2700, rotation=[0, 0, 25])
    world = run(make(water((20, 10, 20)), strip), 2)
    leans = trace(world, 4, lambda: tilt(world["a"]))
    assert leans.max() > 170 if tumbles else 20 < leans.max() < 90


def throw(descent, timestep=1 / 60):
    """Return the heights and the submerged shares of a flat stone that spins at 60 turns a second."""
    face, way = np.radians(20), np.radians(descent)
    motion = {
        "velocity": [10 * np.cos(way), -10 * np.sin(way), 0],
        "angular_velocity": [-380 * np.sin(face), 380 * np.cos(face), 0],
    }
    stone = rigid("a", cylinder(0.035, 0.01), (-20, 0.03, 0), density=2700, rotation=[0, 0, 20], **motion)
    world = make(water((60, 3, 20)), stone, timestep=timestep)
    return trace(world, 1, lambda: (world["a"].position[1], world["a"].velocity[1])).T


@pytest.mark.parametrize("timestep", [1 / 60, 1 / 500])
def test_a_flat_stone_skips_and_a_steep_one_sinks(timestep):
    heights, rates = throw(10, timestep)
    assert np.count_nonzero((rates[:-1] < 0) & (rates[1:] > 0)) >= 2 and 0.04 < heights.max() < 1.74**2 / (2 * G)
    assert throw(60, timestep)[0][-1] < -0.1


def test_a_ball_does_not_skip():
    world = make(water((60, 3, 20)), rigid("a", sphere(0.02), (-20, 0.03, 0), density=2700, velocity=[9.4, -3.4, 0]))
    assert trace(world, 1, lambda: world["a"].velocity[1]).max() < 0 < norm(world["a"].velocity)


def test_a_sheet_of_paper_that_is_tilted_two_ways_does_not_dive_edge_on():
    world = run(make(rigid("a", box(0.297, 0.0001, 0.21), mass=0.005, rotation=[20, 10, 5]), air_density=1.2), 8)
    assert 0.8 < -world["a"].position[1] / 8 < 2


def test_a_steady_wind_does_nothing_to_what_moves_with_it():
    sheet = rigid("a", box(0.3, 0.0001, 0.2), mass=0.005, velocity=[15, 0, 0], angular_velocity=[0, 0, 4])
    world = run(make(sheet, fields=[wind([15, 0, 0])], gravity=WEIGHTLESS), 1)
    assert world["a"].velocity == approx([15, 0, 0], abs=1e-3)


def test_a_light_pull_moves_a_canoe_at_the_speed_of_its_form_drag():
    canoe = rigid("a", box(4, 0.3, 0.7), (0, 0.114, 0), mass=100, force=[10, 0, 0], drag_coefficient=1)
    speed = run(make(water((400, 5, 20), interaction=0), canoe), 40)["a"].velocity[0]
    assert speed == approx(np.sqrt(10 / (500 * 0.7 * 100 / 2800)), rel=0.15)
