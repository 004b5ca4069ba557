"""Canopies, sails, flags and ropes in a flow, against handbook values and closed forms."""

import numpy as np
import pytest
from canopy_rigs import cloth_file, disc, folded, force_on, slung, square_parachute
from engine.bench_top import G, joint, make, norm, peaks, run, trace, water
from pytest import approx
from soft_rigs import cloth, rope

from physics.model.soft import Cloth
from physics.soft.mesh import soft_mesh_of
from physics.soft.sheets import sheets_of

cases = pytest.mark.parametrize


def descent_drag(parachute, area, *pool):
    """The Cd on its cloth, from the speed at which a parachute comes to fall."""
    bodies, joints = parachute
    world = run(make(*bodies, *pool, joints=joints, air_density=0 if pool else 1.2), 4)
    speed = -trace(world, 1, lambda: world["load"].velocity[1]).mean()
    weight = G * (sum(body["mass"] for body in bodies) - 1000 * len(pool) * area * bodies[0].get("thickness", 0))
    return weight / ((500 if pool else 0.6) * speed**2 * area)


@cases(("size", "count", "load", "ropes"), [(0.5, 13, 0.2, False), (7, 25, 80, False), (3, 13, 10, True)])
def test_a_flat_canopy_fills_and_falls_with_a_cd_near_three_quarters(size, count, load, ropes):
    assert descent_drag(square_parachute(size, count, load, ropes=ropes), size**2) == approx(0.77, rel=0.2)


def test_a_drogue_fills_under_water():
    pool = water((50, 100, 50), position=[0, 5, 0])
    assert descent_drag(square_parachute(1, 17, 100, fabric=1.2), 1, pool) == approx(0.77, rel=0.2)


@cases(("dome", "least", "most"), [(False, 0.7, 0.85), (True, 0.6, 0.77)], ids=["flat", "hemisphere"])
def test_a_round_canopy_from_a_file_fills_however_its_triangles_are_wound(tmp_path, dome, least, most):
    points, faces = disc(3, 8, 32, dome)
    faces = np.where(np.random.default_rng(0).random((len(faces), 1)) < 0.5, faces, faces[:, ::-1])
    canopy = cloth_file(tmp_path / "canopy.obj", points, faces, mass=3)
    assert least < descent_drag(slung(canopy, points[-32::2].tolist(), 6, 50), 9 * np.pi * (1 + dome)) < most


@cases(
    "fold",
    [
        lambda flat: np.stack([abs(flat[:, 0]), 0.02 * (flat[:, 0] < 0), flat[:, 2]], axis=1),
        lambda flat: np.stack([0.12 * flat[:, 0], 2.1 - norm(flat), 0.12 * flat[:, 2]], axis=1),
    ],
    ids=["in half", "furled"],
)
def test_a_folded_canopy_opens(fold):
    assert descent_drag(folded(square_parachute(3, 17, 10), fold), 9) == approx(0.77, rel=0.2)


def test_a_cup_has_its_measured_drag_towards_the_flow_and_less_away_from_it(tmp_path):
    cup = cloth_file(tmp_path / "cup.obj", *disc(1, 12, 32, dome=True))
    into, away = (abs(force_on(cup, (0, speed, 0))[1]) / (60 * np.pi) for speed in (10, -10))
    assert into == approx(1.42, rel=0.06) and away < 0.6 * into


@cases(("aspect_ratio", "slope"), [(1, 1.46), (2, 2.47), (6, 4.2)])
def test_a_flat_sail_has_the_lift_slope_of_lifting_surface_theory(aspect_ratio, slope):
    sail, angle = cloth(1, 12) | {"size": [1, aspect_ratio]}, np.radians(1)
    force = force_on(sail, (10 * np.cos(angle), 10 * np.sin(angle), 0))
    assert force[1] / (60 * aspect_ratio * angle) == approx(slope, rel=0.1)


@cases("degrees", [40, 60, 90])
def test_a_stalled_sail_has_its_drag_coefficient(degrees):
    wind = 10 * np.cos(np.radians(degrees)), 10 * np.sin(np.radians(degrees)), 0
    assert force_on(cloth(1, 8, drag_coefficient=0.9), wind)[1] == approx(0.9 * 60, rel=0.01)


def test_a_slack_sail_fills_at_a_small_angle_and_lifts_more_than_a_flat_one():
    """A camber of a tenth is worth 11° by thin aerofoil theory."""
    sail, angle = cloth(1, 15, mass=0.4, self_collision=False) | {"size": [1, 4]}, np.radians(8)
    wind = [10 * np.cos(angle), 10 * np.sin(angle), 0]
    points = make(sail)["cloth"].particles * (0.974, 1, 1)
    sail["pose"] = {"particles": np.hstack([points, 0 * points]).tolist()}
    spars = [joint("pin", "cloth", anchor=(x, 0, 0), size=[0.01, 1, 5], name=f"{x}") for x in (-0.487, 0.487)]
    world = run(make(sail, joints=spars, fields=[{"type": "wind", "size": [9] * 3, "velocity": wind}]), 2)
    force = -trace(world, 0.5, lambda: world["-0.487"].force + world["0.487"].force).mean(axis=0) / 240
    lift, drag = force @ (-np.sin(angle), np.cos(angle), 0), force @ (np.cos(angle), np.sin(angle), 0)
    assert world["cloth"].particles[:, 1].min() > -0.005
    assert lift == approx(3.6 * np.radians(8 + 11), rel=0.2) and lift > 3 * drag


def test_a_flag_flutters_in_a_steady_wind():
    pole = joint("pin", "cloth", anchor=(-0.5, 0, 0), size=[0.01, 1.01, 0.01])
    wind = {"type": "wind", "size": [10] * 3, "velocity": [8, 0, 0.5]}
    flag = cloth(1, 21, rotation=[90, 0, 0], mass=0.1, self_collision=False)
    world = run(make(flag, joints=[pole], fields=[wind]), 3)
    tip = trace(world, 2, lambda: world["cloth"].particles[230])
    assert tip[:, 0].mean() > 0.3 and 0.15 < np.ptp(tip[:, 2]) < 0.8 and len(peaks(tip[:, 2])) > 5


@cases("density", [1.2, 1000])
@cases("seed", range(3))
def test_a_cloth_of_any_shape_only_loses_energy_in_a_still_fluid(tmp_path, density, seed):
    """Its links are so weak that only the fluid acts."""
    random = np.random.default_rng(seed)
    points, faces = disc(1, 5, 16, dome=True)
    points = points * (1, seed**2 / 3, 1) + random.normal(0, 0.02, points.shape)
    sheet = cloth_file(tmp_path / "sheet.obj", points, faces, mass=0.3, stiffness=1e-6)
    points = make(sheet)["cloth"].particles
    sheet["pose"] = {"particles": np.hstack([points, points @ random.normal(0, 1, (3, 3)) + (4, -1, 0)]).tolist()}
    world = make(sheet, gravity=[0, 0, 0], air_density=density, timestep=1 / 240, freezing=False)
    energies = [world["cloth"].kinetic_energy, *trace(world, 0.3, lambda: world["cloth"].kinetic_energy)]
    assert np.diff(energies).max() < 0


def test_a_light_cloth_that_is_held_in_a_fast_current_pulls_with_its_whole_drag():
    river = water(position=[0, 2, 0], flow=[0, 0, 3])
    force = force_on(cloth(1, 6, mass=0.2, rotation=[90, 0, 0]), (0, 0, 0), river)
    assert force[2] == approx(500 * 1.2 * 9, rel=0.01)


@cases(("reynolds", "cd"), [(0.01, 380), (0.1, 58.4), (1, 10.3), (10, 2.85), (40, 1.55), (100, 1.4), (1e4, 1.2)])
@cases("in_air", [True, False])
def test_a_ropes_drag_follows_the_curve_of_a_cylinder(reynolds, cd, in_air):
    """Below a Reynolds number of 1 the values are Lamb's, 8π / (Re·(2.002 - ln Re))."""
    line, density = rope([(-5, 0, 0), (5, 0, 0)], radius=0.001, mass=5), 1.2 if in_air else 1000
    viscosity = density * 0.1 * 0.002 / reynolds
    pool = [] if in_air else [water(position=[0, 2, 0], flow=[0, 0, 0.1], viscosity=viscosity)]
    force = force_on(line, (0, 0, 0.1), *pool, air_viscosity=viscosity)
    assert force[2] / (density / 2 * 0.01 * 0.02) == approx(cd, rel=0.1)


def test_a_scrap_of_cloth_sinks_through_thick_air_as_a_disc_does_in_creeping_flow():
    scrap = cloth(0.1, 4, mass=0.001)
    speed = -run(make(scrap, air_density=1.2, air_viscosity=1), 0.3)["cloth"].velocity[1]
    assert speed == approx(0.001 * G / (16 * 0.1 / np.sqrt(np.pi)), rel=0.01)
    assert run(make(scrap, air_viscosity=1), 1)["cloth"].velocity[1] == approx(-G, rel=1e-3)


def test_sheets_end_at_seams_and_a_band_with_one_side_is_none(tmp_path):
    def numbers(name, points, faces):
        return sheets_of(soft_mesh_of(Cloth(file=cloth_file(tmp_path / name, points, faces)["file"]))).numbers

    fins = [(0, 0, 0), (0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0)]
    assert sorted(numbers("fins.obj", fins, [(0, 1, 2), (0, 1, 3), (0, 1, 4)])) == [0, 0, 1, 2, 3]
    band = np.random.default_rng(0).random((5, 3))
    assert not numbers("band.obj", band, (np.arange(5)[:, None] + (0, 1, 2)) % 5).any()
