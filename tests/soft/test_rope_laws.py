"""Ropes against closed forms."""

import numpy as np
import pytest
from engine.bench_top import (
    WEIGHTLESS,
    G,
    box,
    cylinder,
    dummy,
    floor,
    joint,
    make,
    momentum,
    norm,
    period,
    rigid,
    run,
    sphere,
    trace,
    water,
)
from pytest import approx
from scipy.optimize import brentq
from soft.soft_rigs import hanging, length_of, rope


def test_it_hangs_in_a_catenary_and_reports_its_tension():
    pins = [joint("pin", "rope", anchor=(x, 0, 0), name=str(x)) for x in (-2, 2)]
    world = run(make(rope([(-2, 0, 0), (2, 0, 0)], length=5, segments=60, mass=1, drag=2), joints=pins), 10)
    a = brentq(lambda a: 2 * a * np.sinh(2 / a) - 5, 0.5, 10)
    x, y, _ = world["rope"].particles.T
    assert y == approx(a * (np.cosh(x / a) - np.cosh(2 / a)), abs=0.01)
    assert world["2"].force == approx([a * G / 5, G / 2, 0], abs=0.05)
    assert world["rope"].tension == approx(a * np.cosh(2 / a) * G / 5, rel=0.025)
    assert world["rope"].frozen


@pytest.mark.parametrize(("segments", "load"), [(1, 20), (20, 20), (300, 20), (40, 1000)])
def test_it_does_not_stretch(segments, load):
    world = hanging(load, segments=segments)
    assert trace(world, 1, lambda: length_of(world["rope"])).max() < 2.02
    assert world["rope"].tension == approx((load + 0.1) * G, rel=0.01)


@pytest.mark.parametrize("segments", [20, 100])
def test_a_falling_load_snaps_it_taut_and_loses_most_of_its_energy(segments):
    rebounds = []
    for aside in (0.03, 0.04, 0.05, 0.06, 0.07):
        world = hanging(20, (aside, -0.5, 0), length=2, segments=segments)
        lengths, heights = trace(
            world, 1.5, lambda world=world: [length_of(world["rope"]), world["load"].position[1]]
        ).T
        assert lengths.max() < 2.02 and heights.min() > -2.02
        rebounds.append((heights[40:].max() + 2) / 1.5)
    # A rope that cannot stretch should give nothing back. What this one does depends on how it happens to fold.
    assert np.mean(rebounds) < 0.4 and max(rebounds) < 0.6


def test_a_slack_rope_does_not_push():
    world = hanging(20, body={"velocity": [0, 4, 0]})
    assert trace(world, 1, lambda: world["load"].position[1]).max() + 2 == approx(4**2 / 2 / G, rel=0.02)


def test_a_pendulum_keeps_its_swing():
    world = hanging(20, (2 * np.sin(0.5), -2 * np.cos(0.5), 0))
    x = trace(world, 12, lambda: world["load"].position[0])
    assert period(x) == approx(2 * np.pi * np.sqrt(2 / G) * 1.0159, rel=0.005)
    assert x[-180:].max() == approx(2 * np.sin(0.5), rel=0.02)


@pytest.mark.parametrize(("segments", "rate"), [(5, 60), (80, 60), (20, 30), (20, 240)])
def test_a_bungee_bounces_as_hooke_says(segments, rate):
    world, stretch = hanging(10, stiffness=500, segments=segments, settings={"timestep": 1 / rate}), 2 * 10.05 * G / 500
    y = trace(world, 4, lambda: world["load"].position[1] + 2 + stretch)
    assert period(y, 1 / rate) == approx(2 * np.pi * np.sqrt((10 + 0.1 / 3) / 250), rel=0.01)
    assert y.min() == approx(-stretch, rel=0.03)


def cantilever(count, stiffness, drag=0, **settings):
    """A wire of 0.1 kg/m, whose first segment is clamped. It is free from the middle of that on."""
    link = 1 / count
    keys = {"segments": count + 1, "mass": 0.1 * (1 + link), "radius": 0.001, "bend_stiffness": stiffness, "drag": drag}
    clamp = joint("pin", "rope", anchor=(-link / 2, 0, 0), radius=0.6 * link, name="clamp")
    return make(rope([(-link, 0, 0), (1, 0, 0)], **keys), joints=[clamp], freezing=False, **settings)


@pytest.mark.parametrize(
    ("count", "stiffness", "rate"), [(10, 4, 60), (20, 4, 240), (200, 1, 60), (200, 100, 30), (600, 4, 60)]
)
def test_a_wire_bends_as_a_cantilever(count, stiffness, rate):
    world = run(cantilever(count, stiffness, drag=20, timestep=1 / rate), 0.7)
    assert world["rope"].particles[-1, 1] == approx(-0.1 * G * (1 + 0.5 / count) ** 4 / (8 * stiffness), rel=0.04)
    assert world["clamp"].force[1] == approx(world["rope"].mass * G, rel=0.01)


@pytest.mark.parametrize("count", [30, 200])
def test_a_wire_rings_at_the_note_of_a_cantilever(count):
    world, length = cantilever(count, 4), 1 + 0.5 / count
    sag = 0.1 * G * length**4 / (8 * 4)
    y = trace(world, 2, lambda: world["rope"].particles[-1, 1] + sag)
    assert period(y) == approx(2 * np.pi / 3.516 * np.sqrt(0.1 * length**4 / 4), rel=0.01)
    assert y[-30:].max() == approx(sag, rel=0.1)


def test_a_wire_on_two_bars_sags_as_a_beam():
    bars = [dummy(str(x), cylinder(0.02, 1), (x, -0.022, 0), rotation=[90, 0, 0], friction=0) for x in (-0.5, 0.5)]
    wire = rope([(-0.55, 0, 0), (0.55, 0, 0)], segments=220, mass=0.11, radius=0.002, bend_stiffness=1, drag=20)
    heights = run(make(*bars, wire, freezing=False), 0.7)["rope"].particles[:, 1]
    assert heights[10] - heights[110] == approx(0.1 * G * (5 - 24 * 0.05**2) / 384, rel=0.02)


def test_a_wire_holds_out_a_body_that_is_clamped_to_its_end():
    world = cantilever(100, 10)
    world.add(rigid("load", sphere(0.05), (1, 0, 0), mass=0.2))
    world.add(joint("pin", "rope", "load", (1, 0, 0), radius=0.015))
    heights = trace(world, 3, lambda: world["load"].position[1])
    assert heights.min() / 2 == approx(-G * (0.1 / 8 + 0.2 / 3) * 1.005**3 / 10, rel=0.02)


@pytest.mark.parametrize("stiffness", [1, 1e9])
def test_a_bent_wire_springs_straight_and_keeps_its_momentum(stiffness):
    arc = [(np.cos(t), np.sin(t), 0) for t in np.linspace(0, 1, 30)]
    world = make(rope(arc, segments=100, radius=0.002, bend_stiffness=stiffness, drag=20), gravity=WEIGHTLESS)
    center = world["rope"].center_of_mass
    points = run(world, 1)["rope"].particles
    assert norm(points[-1] - points[0]) == approx(1, rel=0.002)
    assert world["rope"].center_of_mass == approx(center, abs=0.002)


def over_a_bar(friction, heavy, turns):
    arc = [(-0.26 * np.cos(t), 0.26 * np.sin(t), 0.01 * t * (turns > 1)) for t in np.linspace(0, 2 * np.pi * turns, 60)]
    ends = {"light": (-0.26, -2.5, 0), "heavy": (0.26, -2.5, float(arc[-1][2]))}
    return make(
        dummy("bar", cylinder(0.25, 2), rotation=[90, 0, 0], friction=friction),
        rope([ends["light"], *arc, ends["heavy"]], segments=120, mass=0.02, friction=friction),
        rigid("light", sphere(0.03), ends["light"], mass=1),
        rigid("heavy", sphere(0.03), ends["heavy"], mass=heavy),
        joints=[joint("pin", "rope", name, end) for name, end in ends.items()],
    )


def test_a_smooth_bar_is_a_pulley():
    world = run(over_a_bar(0, 2, 0.5), 1)
    assert (world["light"].velocity[1], world["heavy"].velocity[1]) == approx((G / 3, -G / 3), rel=0.02)


@pytest.mark.parametrize("turns", [0.5, 1.5])
@pytest.mark.parametrize("share", [0.85, 1.3])
def test_a_capstan_holds_up_to_its_limit(turns, share):
    world = run(over_a_bar(0.3, share * float(np.exp(0.3 * 2 * np.pi * turns)), turns), 0.5)
    before = world["heavy"].velocity[1]
    slipping = (before - run(world, 0.5)["heavy"].velocity[1]) / 0.5
    assert slipping == approx(G * max(share - 1, 0) / (share + 1), abs=0.02, rel=0.15)


@pytest.mark.parametrize("speed", [3, 60])
def test_it_does_not_slip_through_a_thin_plate_or_a_thin_bar(speed):
    line = rope([(-1, 1, 0), (1, 1, 0)], radius=0.003, segments=11, velocity=[0, -speed, 0])
    assert run(make(dummy("plate", box(3, 0.002, 3)), line), 1)["rope"].particles[:, 1] == approx(0.004, abs=1e-3)
    world = make(dummy("bar", box(0.002, 0.002, 3)), line | {"drag": 2})
    assert trace(world, 0.5 if speed < 10 else 0.2, lambda: world["rope"].particles[:, 1].max()).min() > 0


def test_a_loaded_rope_hangs_over_another():
    ends = {"near": (0, 0.5, -1), "far": (0, 0.5, 1)}
    world = make(
        rope([(-1, 0, 0), (1, 0, 0)], name="line", radius=0.005, segments=21),
        rope(list(ends.values()), radius=0.005, segments=21),
        *(rigid(name, sphere(0.03), end, mass=5, drag=2) for name, end in ends.items()),
        joints=[joint("pin", "line", anchor=(x, 0, 0)) for x in (-1, 1)]
        + [joint("pin", "rope", name, end) for name, end in ends.items()],
    )
    assert run(world, 2)["rope"].particles[:, 1].max() > -0.1


def test_dropped_on_end_it_coils_up_without_passing_through_itself():
    line = run(make(floor(), rope([(0, 0.1, 0), (0, 3, 0)], segments=100)), 5)["rope"]
    points = line.particles
    assert line.frozen and length_of(line) == approx(2.9, rel=0.005) and points[:, 1].max() < 0.2
    assert norm(points[:, None] - points)[np.triu_indices(101, 3)].min() > 0.018


@pytest.mark.parametrize(("strength", "broken"), [(90, True), (110, False)])
def test_it_snaps_at_its_strength(strength, broken):
    world = run(hanging(10, break_force=strength), 1)
    assert world["rope"].broken == broken == (world["load"].position[1] < -5)


def test_as_it_snaps_it_takes_no_more_than_its_strength_from_the_load():
    world = run(hanging(10, break_force=200, body={"velocity": [0, -10, 0]}), 0.2)
    assert world["load"].velocity[1] == approx(-10 - 0.2 * G + 200 / 60 / 10, abs=0.1)


def test_it_keeps_momentum_between_two_bodies():
    world = make(
        rope([(0, 0, 0), (1, 0, 0)], length=1.5, mass=0.2),
        rigid("a", sphere(0.1), mass=3, velocity=[-4, 1, 0]),
        rigid("b", sphere(0.1), (1, 0, 0), mass=1),
        joints=[joint("pin", "rope", "a"), joint("pin", "rope", "b", (1, 0, 0))],
        gravity=WEIGHTLESS,
    )
    assert momentum(run(world, 2).bodies) == approx([-12, 3, 0], abs=0.15)
    assert world["b"].speed > 2


def test_a_light_jointed_hook_passes_a_great_load_on():
    world = make(
        rigid("hook", box(0.1), mass=1),
        rope([(0, 0, 0), (0, -2, 0)]),
        rigid("load", sphere(0.1), (0, -2, 0), mass=200),
        joints=[joint("ball", "hook"), joint("pin", "rope", "hook"), joint("pin", "rope", "load", (0, -2, 0))],
    )
    assert trace(world, 3, lambda: world["load"].position[1]).min() > -2.02
    assert world["rope"].frozen and world["rope"].tension == approx(200.5 * G, rel=0.02)


def test_planks_knotted_into_a_loaded_rope_do_not_tremble_and_its_anchors_read_their_weight():
    points = [(x, 0.1 * (x * x - 4), 0) for x in np.linspace(-2, 2, 41)]
    planks = [rigid(f"plank {n}", box(0.3, 0.04, 0.3), points[n], mass=15, drag=3) for n in range(5, 40, 5)]
    knots = [joint("pin", "rope", plank["name"], plank["position"], radius=0.13) for plank in planks]
    anchors = [joint("pin", "rope", anchor=points[end], name=f"anchor {end}") for end in (0, 40)]
    world = run(make(rope(points, mass=6, drag=3), *planks, joints=[*anchors, *knots], freezing=False), 6)
    assert max(norm(world[plank["name"]].angular_velocity) for plank in planks) < 0.2
    assert world["anchor 0"].force[1] + world["anchor 40"].force[1] == approx(111 * G, rel=0.01)


def test_it_floats_at_its_draft_or_sinks_at_its_final_speed():
    def dropped(density):
        return run(make(water(), rope([(-1, 0.1, 0), (1, 0.1, 0)], mass=density * np.pi * 0.01**2 * 2)), 2.5)["rope"]

    afloat = dropped(500)
    assert afloat.frozen and afloat.particles[:, 1] == approx(0, abs=5e-4)
    assert dropped(2000).velocity[1] == approx(-np.sqrt(np.pi * 0.01 * G / 1.2), rel=0.01)


def test_in_a_boat_it_stays_dry():
    walls = [box(2, 0.6, 0.05, position=(0, 0.3, z)) for z in (-0.975, 0.975)]
    walls += [box(0.05, 0.6, 2, position=(x, 0.3, 0)) for x in (-0.975, 0.975)]
    boat = rigid("boat", [box(2, 0.1, 2), *walls], (0, -0.25, 0), mass=1200)
    world = run(make(water(), boat, rope([(-0.5, 0.1, 0), (0.5, 0.1, 0)], mass=0.05)), 2)
    assert world["rope"].particles[:, 1] == approx(world["boat"].position[1] + 0.06, abs=0.005)
