"""Gears, pulleys, thrusters, mutual gravity and limp bones, against closed forms."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import physics
import scenes

G, Z = 9.81, [0, 0, 1]
SPACE = {"gravity": [0, 0, 0]}


def make(bodies, joints=(), fields=(), **world):
    return physics.World(scenes.from_dict({"world": world, "bodies": bodies, "joints": joints, "fields": fields}))


def ball(name, position=(0, 0, 0), mass=1, radius=0.05, **keys):
    shapes = [{"type": "sphere", "radius": radius}]
    return {"type": "rigid", "name": name, "position": position, "mass": mass, "shapes": shapes, **keys}


def rotor(name, x, inertia=1, **keys):
    return ball(name, (x, 0, 0), inertia=[inertia] * 3, **keys)


def hinge(a, b=None, **keys):
    return {"type": "hinge", "name": f"{a} axle", "a": a, "b": b, "axis": Z, **keys}


def gear(a, b, ratio, **keys):
    return {"type": "gear", "name": f"{a}:{b}", "a": f"{a} axle", "b": f"{b} axle", "ratio": ratio, **keys}


def run(world, seconds):
    world.step(round(seconds / world.settings.timestep))
    return world


def pair(ratio=-0.5, **keys):
    return make(
        [rotor("a", 0, torque=[0, 0, 5]), rotor("b", 1)], [gear("a", "b", ratio, **keys), hinge("a"), hinge("b")]
    )


@pytest.mark.parametrize("ratio", [-0.5, 3, 0.01, -100])
def test_a_gear_reflects_inertia_by_the_square_of_its_ratio(ratio):
    world = run(pair(ratio), 4)
    assert world["a"].angular_velocity[2] == approx(20 / (1 + ratio**2), rel=1e-3)
    assert world["b axle"].angle == approx(ratio * world["a axle"].angle, abs=0.05)
    assert world["a:b"].torque[2] == approx(-5 * ratio**2 / (1 + ratio**2), rel=0.01)


@pytest.mark.parametrize(("share", "lifts"), [(1.05, True), (0.95, False)])
def test_a_small_motor_lifts_a_tonne_through_four_stages_if_it_is_strong_enough(share, lifts):
    names = ["s0", "s1", "s2", "s3"]
    bodies = [rotor(name, x, 1e-4 * 3**x) for x, name in enumerate(names)] + [ball("rack", (5, 0, 0), 1000)]
    joints = [hinge("s0", motor_speed=100, motor_force=share * 1000 * G * 0.05 / 64), *map(hinge, names[1:])]
    joints += [{"type": "prismatic", "name": "rack axle", "a": "rack"}, gear("s3", "rack", -0.05)]
    world = run(make(bodies, joints + [gear(a, b, -0.25) for a, b in pairwise(names)]), 2)
    speed = world["rack"].velocity[1]
    assert speed == approx(100 * 0.05 / 64, rel=0.01) if lifts else speed < -0.01


def test_gears_on_a_free_carrier_keep_its_angular_momentum():
    bodies = [rotor("carrier", 0, 3), rotor("a", -1, 0.2), rotor("b", 1, 0.7)]
    joints = [hinge("a", "carrier", motor_speed=10, motor_force=20), hinge("b", "carrier"), gear("a", "b", 2)]
    world = run(make(bodies, joints, **SPACE), 6)
    # The carrier with its wheels locked has 3 + 0.2 + 0.7 + 2 × 1 × 1².
    assert world["carrier"].angular_velocity[2] == approx(-(0.2 * 10 + 0.7 * 20) / 5.9, rel=2e-3)


def test_a_dummy_drives_a_gear_and_one_that_stands_still_jams_it():
    crank = {"type": "dummy", "name": "a", "angular_velocity": [0, 0, 7]}
    world = run(make([crank, rotor("b", 1, torque=[0, 0, 1])], [hinge("a"), hinge("b"), gear("a", "b", -2)]), 3)
    assert world["b axle"].angle == approx(np.degrees(-42), rel=0.005)
    world["a"].angular_velocity = 0, 0, 0
    assert run(world, 1)["b"].angular_velocity[2] == approx(0, abs=1e-3)


def test_a_gear_is_a_clutch_and_a_gearbox_and_never_winds_back():
    world = run(pair(1), 2)
    world["a:b"].enabled = False
    assert run(world, 1)["b"].angular_velocity[2] == approx(5, rel=1e-3)
    world["a"].torque, world["a:b"].ratio, world["a:b"].enabled = (0, 0, 0), 2, True
    before = world["a axle"].angle
    # They engage as in an inelastic hit: ωa + 2ωb is kept.
    assert run(world, 1)["a"].angular_velocity[2] == approx(4, rel=1e-3)
    assert world["a axle"].angle - before == approx(np.degrees(4), rel=0.01)


def test_a_gear_breaks_and_goes_with_its_joints_through_renames_and_saving():
    assert run(pair(1, break_torque=2), 1)["a:b"].broken
    world = run(pair(1, break_torque=3), 1)
    world["b axle"].name = "output"
    again = run(physics.World(world.to_scene()), 1)
    assert again["b"].angular_velocity[2] == approx(5, rel=1e-3)
    again.remove("b")
    assert [joint.name for joint in again.to_scene().joints] == ["a axle"]


@pytest.mark.parametrize("radius", [0.002, 0.01])
def test_a_small_bob_on_a_long_arm_swings_a_flywheel_by_its_reflected_inertia(radius):
    bodies = [ball("a", (np.sin(0.05), -np.cos(0.05), 0), radius=radius), rotor("b", 3, 0.03)]
    world = make(bodies, [hinge("a", anchor=[0, 0, 0]), hinge("b"), gear("a", "b", 10)], freezing=False)
    period = 2 * np.pi * np.sqrt((1 + 0.03 * 10**2) / G)
    assert run(world, 5 * period)["a"].position[0] == approx(np.sin(0.05), rel=0.005)


@pytest.mark.parametrize("keys", [{"limits": [0, 0]}, {"axis": [0, 1, 0]}, {"type": "fixed"}])
def test_a_small_bob_on_a_long_arm_does_not_sag(keys):
    world = make([ball("a", (1, 0, 0), radius=0.01)], [hinge("a", anchor=[0, 0, 0]) | keys])
    assert run(world, 2)["a"].position[1] == approx(0, abs=5e-4)


def atwood(mass_a=3, mass_b=2, height=5, a=(-1, 0, 0), **keys):
    pulley = {"type": "pulley", "name": "p", "a": "a", "b": "b", "wheel": [-1, height, 0], "wheel_b": [1, height, 0]}
    return make([ball("a", a, mass_a), ball("b", (1, 0, 0), mass_b)], [pulley | keys])


@pytest.mark.parametrize(("mass_a", "mass_b", "ratio"), [(3, 2, 1), (3, 2, 2), (0.01, 100, 1), (30, 100, 4)])
def test_atwoods_machine_has_its_acceleration_and_tension(mass_a, mass_b, ratio):
    world = run(atwood(mass_a, mass_b, 8, ratio=ratio), 1)
    fall = G * (mass_a - mass_b / ratio) / (mass_a + mass_b / ratio**2)
    assert [world[name].velocity[1] for name in "ab"] == approx([-fall, fall / ratio], rel=0.005)
    assert world["p"].force[1] == approx(mass_a * (G - fall), rel=0.01)


def test_a_swinging_atwoods_machine_keeps_its_energy():
    world = atwood(1, 1.1, 3, a=(1 - 0.5, 0.5, 0.3))

    def energy():
        return sum(body.kinetic_energy + body.mass * G * body.position[1] for body in world.bodies)

    start = energy()
    assert max(abs(run(world, 0.25) and energy() - start) for _ in range(40)) < 0.005 * G * 3


def test_a_cord_goes_slack_and_a_body_stops_at_its_wheel():
    world = run(atwood(height=1, slack=1), 0.2)
    assert world["a"].velocity[1] == world["b"].velocity[1] == approx(-0.2 * G, rel=1e-3)
    again = physics.World(world.to_scene())
    for each in (world, again):
        assert run(each, 4)["b"].position == approx([1, 0.95, 0], abs=0.02)
        assert each["a"].position[1] == approx(-1.95, abs=0.02)


def thruster(**keys):
    return {"type": "thruster", "name": "t", "on": "a", "force": 6, **keys}


def test_a_thruster_on_a_spinning_body_drives_it_round_a_circle():
    world = make([ball("a", mass=2, angular_velocity=[0, 0, 20])], fields=[thruster(direction=[0, 5, 0])], **SPACE)
    turned = 20 * run(world, 1).time
    assert world["a"].velocity == approx(np.array([np.cos(turned) - 1, np.sin(turned), 0]) * 3 / 20, abs=1e-6)


@pytest.mark.parametrize(("direction", "force", "gain"), [([0, 1, 0], 20, 20 / 2.002), ([1, 0, 0], 200, 0)])
def test_a_jet_on_an_arm_works_only_by_its_part_along_the_circle(direction, force, gain):
    jet = ball("a", (1, 0, 0), 2, velocity=[0, 10, 0], angular_velocity=[0, 0, 10])
    world = make([jet], [hinge("a", anchor=[0, 0, 0])], [thruster(direction=direction, force=force)], **SPACE)
    assert run(world, 6)["a"].angular_velocity[2] == approx(10 + 6 * gain, rel=2e-3)


def test_a_thruster_wakes_its_body_and_lifts_it_only_if_it_beats_its_weight():
    floor = {"type": "dummy", "shapes": [{"type": "plane"}]}
    world = run(make([floor, ball("a", (0, 0.05, 0))], fields=[thruster(force=9)]), 2)
    assert world["a"].frozen
    world["t"].force = G + 2
    assert run(world, 1)["a"].velocity[1] == approx(2, rel=0.01)


def test_a_thruster_follows_a_rename_stays_on_a_piece_and_goes_with_its_body():
    bar = {"type": "fracture", "name": "a", "rotation": [0, 0, 30], "shapes": [{"type": "box", "size": [4, 1, 1]}]}
    world = make([bar], fields=[thruster(position=[1.8, 0, 0])], **SPACE)
    world["a"].name = "bar"
    nozzle, thrust = world["t"].nozzle, world["t"].thrust
    world["bar"].break_at((0, 0, 0), (0, 1, 0))
    assert (
        world["t"].on.startswith("bar/") and world["t"].nozzle == approx(nozzle) and world["t"].thrust == approx(thrust)
    )
    world.remove(world["t"].on)
    assert "t" not in world


@pytest.mark.parametrize("immovable", [False, True])
def test_an_ellipse_has_keplers_period_and_keeps_its_size(immovable):
    mass, far = 1e4, 3.0
    mu = 0.001 * (mass + (not immovable))
    planet = ball("planet", (far, 0, 0), velocity=[0, 0, 0.7 * np.sqrt(mu / far)])
    world = make([ball("sun", mass=mass, immovable=immovable), planet], mutual_gravity=0.001, **SPACE)
    period = 2 * np.pi * np.sqrt((far / (2 - 0.7**2)) ** 3 / mu)
    distances = [
        np.linalg.norm(run(world, 1 / 60).poses()[-1, :3] - world["sun"].position) for _ in range(int(630 * period))
    ]
    last = int(570 * period)
    assert max(distances[last:]) == approx(far, rel=1e-3)
    assert (last + np.argmax(distances[last:]) + 1) / 60 == approx(10 * period, rel=2e-3)


@pytest.mark.parametrize("support", ["joint", "ice"])
@pytest.mark.parametrize("pull", ["gravity", "field"])
def test_a_body_that_is_jointed_or_slides_stays_in_its_orbit(support, pull):
    bodies = [ball("a", (2, 0, 0), friction=0, velocity=[0, 0, 2])]
    joints, fields, keys = [], [], {}
    if support == "joint":
        bodies.append(bodies[0] | {"name": "b"})
        joints, keys = [{"type": "fixed", "a": "a", "b": "b"}], dict(SPACE)
    else:
        bodies.append({"type": "dummy", "position": [0, -0.05, 0], "friction": 0, "shapes": [{"type": "plane"}]})
    if pull == "gravity":  # Either gives v² / r = 2 m/s².
        bodies.append(ball("sun", mass=8e6, immovable=True))
        keys["mutual_gravity"] = 1e-6
    else:
        fields = [{"type": "force", "radius": 10, "push": -2, "falloff": 0}]
    world = run(make(bodies, joints, fields, **keys), 60)
    assert [np.linalg.norm(world["a"].position), world["a"].speed] == approx([2, 2], rel=0.005)


def test_a_stone_in_a_tunnel_through_a_planet_swings_with_the_period_of_a_low_orbit():
    bodies = [ball("planet", mass=1e6, radius=10, immovable=True), ball("stone", (0, 2, 0), collides_with=[])]
    world = make(bodies, mutual_gravity=1e-3, **SPACE)  # ω² = G·M / R³ = 1
    for _ in range(4):
        assert run(world, 1)["stone"].position[1] == approx(2 * np.cos(world.time), abs=1e-3)


def test_natures_constant_draws_lead_balls_together():
    world = make([ball("a", mass=158, radius=0.15), ball("b", (0.25, 0, 0), 0.73)], mutual_gravity=6.674e-11, **SPACE)
    assert run(world, 10)["b"].velocity[0] == approx(-10 * 6.674e-11 * 158 / 0.25**2, rel=1e-3)


def test_a_limp_arm_swings_from_a_figure_that_stands_and_can_be_stiffened_again():
    world = make([{"type": "ragdoll", "name": "man", "limp": False, "limp_speed": 0.01}])
    head, hand = world["man/head"].position, world["man/left hand"].position
    world["man/left upper arm"].limp = True
    assert world["man/left hand"].limp and not world["man/right hand"].limp
    world["man/left hand"].add_impulse([0, 0, 3])
    run(world, 0.1)
    assert world["man/left hand"].position[2] > hand[2] + 0.1 and world["man/head"].position == approx(head)
    world["man/left upper arm"].limp = False
    held = world["man/left hand"].position
    assert run(world, 1)["man/left hand"].position == approx(held) and not world["man"].limp


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ({"fields": [thruster(on="nobody")]}, 't.on: nothing is named "nobody"'),
        ({"fields": [thruster(direction=[0, 0, 0])]}, "t.direction"),
        ({"fields": [thruster(on="a axle")], "joints": [hinge("a")]}, "a thruster goes on rigid bodies"),
        ({"joints": [hinge("a"), gear("a", "b", 1) | {"b": "a"}]}, "not a hinge, wheel or prismatic joint"),
    ],
)
def test_a_part_that_makes_no_sense_is_refused(nodes, words):
    with pytest.raises(physics.SceneError, match=words):
        make([ball("a")], **nodes)
