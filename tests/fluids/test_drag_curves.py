"""Drag against the measured curves, and what a set coefficient means."""

import numpy as np
import pytest
from engine.bench_top import G, box, capsule, cylinder, hull, make, norm, rigid, run, sphere, water
from fluids.handbook import ball_drag
from pytest import approx

from benchmarks import laboratory
from physics.fluids.readouts import flow_numbers

# The misses that the manual states. Every other figure is within a tenth.
MISSES = {"Cd of a smooth ball at Re 400,000": 2.5}
MISSES |= {
    "A strip flutters down in water, m/s": 0.6,
    "A narrower one tumbles down, m/s": 0.4,
    "CL of a baseball at 0.183": 0.15,
}


@pytest.mark.parametrize("measurement", laboratory.MEASUREMENTS, ids=lambda each: each.title)
def test_published_figures(measurement):
    assert measurement.run() == approx(measurement.value, rel=MISSES.get(measurement.title, 0.1))


@pytest.mark.parametrize("reynolds", [0.01, 1, 10, 100, 1e3, 1e4, 1e5])
def test_a_balls_drag_follows_the_standard_curve_and_is_read_out(reynolds):
    world = make(water(viscosity=100 / reynolds), rigid("a", sphere(0.05), (0, -2, 0), velocity=[0.6, 0, 0.8]))
    assert world["a"].drag_coefficient == approx(ball_drag(reynolds), rel=0.1)
    assert world._simulation.ask(flow_numbers, [1]).reynolds_number == approx(reynolds, rel=1e-3)


def test_a_ball_has_the_same_drag_however_it_is_turned():
    random = np.random.default_rng(0)
    for rotation in random.uniform(0, 360, (10, 3)).tolist():
        body = make(rigid("a", sphere(0.05), rotation=rotation, velocity=[20, 0, 0]), air_density=1.2)["a"]
        assert body.drag_force / (0.6 * 400 * np.pi * 0.0025) == approx([-0.47, 0, 0], abs=0.03)
        assert norm(body.drag_force[1:]) < 2e-3 * norm(body.drag_force)


@pytest.mark.parametrize("viscosity", [1.8e-5, 5e-5])
def test_mist_falls_at_stokes_speed(viscosity):
    world = make(rigid("a", sphere(1e-5), density=1000), air_density=1.2, air_viscosity=viscosity)
    assert run(world, 1)["a"].speed == approx(2 / 9 * 998.8 * G * 1e-10 / viscosity, rel=0.02)


def test_a_raindrop_falls_as_gunn_and_kinzer_measured():
    assert run(make(rigid("a", sphere(0.001), density=1000), air_density=1.2), 6)["a"].speed == approx(6.49, rel=0.05)


@pytest.mark.parametrize(
    ("shape", "area"),
    [(sphere(0.5), np.pi / 4), (box(1, 2, 3), 6), (cylinder(0.5, 3), 3), (capsule(0.5, 2), 2 + np.pi / 4)],
)
def test_a_set_coefficient_holds_through_the_drag_crisis(shape, area):
    body = make(rigid("a", shape, velocity=[50, 0, 0], drag_coefficient=0.3), air_density=1.2)["a"]
    assert body.drag_force == approx([-0.6 * 0.3 * area * 2500, 0, 0], rel=1e-3, abs=1e-3)
    assert body.drag_coefficient == 0.3


def test_an_unset_coefficient_reads_as_the_shapes_own_in_a_vacuum_and_follows_edits():
    body = make(rigid("a", box(1)))["a"]
    assert body.drag_coefficient == approx(1.05, rel=0.03)
    body.shapes = [sphere(1)]
    assert body.drag_coefficient == approx(0.47, rel=0.03)


def test_a_hull_has_the_drag_of_the_primitive_that_it_is():
    corners = [[x, y, z] for x in (-1, 1) for y in (-0.2, 0.2) for z in (-0.5, 0.5)]
    forces = [
        make(rigid("a", shape, rotation=[10, 20, 30], velocity=[9, 0, 0]), air_density=1.2)["a"].drag_force
        for shape in (hull(corners), box(2, 0.4, 1))
    ]
    assert forces[0] == approx(forces[1], abs=0.03 * norm(forces[1]))


def test_the_logs_of_a_raft_shelter_each_other():
    logs = [cylinder(0.1, 2, position=[0.2 * number, 0, 0]) for number in range(10)]
    raft, log = (make(rigid("a", shapes, velocity=[5, 0, 0]), air_density=1.2)["a"] for shapes in (logs, logs[:1]))
    assert raft.drag_force[0] / log.drag_force[0] < 2


def test_the_pieces_of_a_break_have_drag():
    pane = rigid("pane", box(1, 0.01, 1), density=100, piece_count=8) | {"type": "fracture"}
    world = make(pane, events=[{"time": 0, "fracture": "pane", "at": [0, 0, 0], "normal": [0, 1, 0]}], air_density=1.2)
    pieces = run(world, 3)["pane"].pieces
    assert len(pieces) > 3 and all(-piece.position[1] < 0.6 * G * 9 / 2 for piece in pieces)


def test_air_that_is_turned_on_and_off_leaves_no_trace():
    world = run(make(rigid("a", box(1, 0.01, 0.5), mass=0.1, angular_velocity=[1, 2, 3])), 0.1)
    world.settings.air_density = 1.2
    assert run(world, 2)["a"].speed < 0.5 * G * 2
    world.settings.air_density = 0
    body = run(world, 0.1)["a"]
    spin, speed = body.kinetic_energy - 0.05 * body.speed**2, body.velocity[1]
    run(world, 1)
    assert (body.kinetic_energy - 0.05 * body.speed**2, body.velocity[1]) == approx((spin, speed - G), rel=1e-3)


def test_a_skydiver_on_her_belly_has_the_drag_area_of_one():
    figure = {"type": "ragdoll", "name": "a", "rotation": [90, 0, 0], "velocity": [0, -55, 0]}
    assert make(figure, air_density=1.2)["a"].drag_force[1] / (0.6 * 55**2) == approx(0.45, rel=0.25)
