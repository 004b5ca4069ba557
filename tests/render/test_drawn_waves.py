"""A liquid's moving surface, its dry hollows, its layers and its look."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from pictures import FLOOR, FRONT, changed, color_at, differs, frame_of, picture
from pytest import approx

from physics.handles import handle_of
from physics.journal import Journal
from physics.model.bodies import Dummy, Rigid
from physics.model.events import Event
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.model.shapes import Box
from physics.model.water import Water, Wave
from physics.simulation import Simulation
from physics.water.view import Buoyancies, WaterSurface, WaterView
from render.camera import project, ray
from render.drawers.water.height_field import blend_surface
from render.geometry import primitives
from render.poses import blend_poses

DOWN = Camera(position=(0, 9, 0), target=(0, 0, 0))
WALL = Dummy(shapes=(Box(size=(900, 900, 1)),), position=(0, 0, -30), color="#ffffff")
QUALITIES = pytest.mark.parametrize("quality", ["low", "high"])


def moving(frame, ripples=None, waves=(), hollows=None):
    """Return the frame with this surface on the water in its first slot."""
    surface = WaterSurface(None if ripples is None else ripples.astype("f4"), np.array(waves, float).reshape(-1, 5))
    return changed(frame, surfaces={0: surface}, dry_hollows=hollows or {})


def mound(height, x=0.0, z=0.0, radius=0.1):
    """Return the ripples of one round mound. Its place and radius are shares of the water's size."""
    places = (np.arange(64) + 0.5) / 64 - 0.5
    return height * np.exp(-((places - x) ** 2 + (places[:, None] - z) ** 2) / radius**2)


def top_of(mask, camera, x, z):
    """Return the height at which a mask starts, on the upright through (x, z)."""
    rows, columns = mask.shape
    column = int(project(camera, (x, 0, z), columns, rows)[0])
    origin, way = ray(camera, column + 0.5, mask[:, column].argmax(), columns, rows)
    return origin[1] + way[1] * (z - origin[2]) / way[2]


def is_wet(image):
    return image[..., 2] > image[..., 0] + 35


@QUALITIES
@pytest.mark.parametrize("scale", [0.03, 1, 30])
def test_a_wave_stands_where_it_is_at_the_blended_time(renderer, quality, scale):
    camera = Camera(position=(0, 0, 8 * scale), target=(0, 0, 0))
    wall = Dummy(shapes=(Box(size=(30 * scale, 30 * scale, scale)),), position=(0, 0, -3 * scale), color="#ffffff")
    amplitude, number, rate, phase = 0.5 * scale, 2 / scale, 3.0, 0.4
    frame = moving(
        frame_of(Water(size=(7 * scale, 2 * scale, 0.1 * scale)), wall), waves=[amplitude, number, 0, rate, phase]
    )
    before, after = changed(frame, time=1.0), changed(frame, time=1.5)
    wet = is_wet(picture(renderer, after, camera, (640, 480), previous=before, blend=0.5, quality=quality))
    xs = np.linspace(-3, 3, 13) * scale
    heights = [top_of(wet, camera, x, 0) for x in xs]
    assert heights == approx(amplitude * np.cos(number * xs + phase + rate * 0.25), abs=0.07 * scale)


def test_ripples_are_blended_between_frames_and_turn_with_their_water(renderer):
    # A quarter turn takes its own +Z to the world's +X.
    calm = frame_of(Water(size=(0.2, 2, 6), rotation=(0, 90, 0)), WALL)
    frame = moving(calm, mound(1.0, z=0.25)[:, 31:33])
    wet = is_wet(picture(renderer, frame, previous=moving(calm), blend=0.6))
    assert [top_of(wet, FRONT, x, 0) for x in (-1.5, 1.5)] == approx([0, 0.6], abs=0.07)


def test_the_waterline_on_a_body_follows_the_wave(renderer):
    camera = Camera(position=(0, 3, 8), target=(0, 0, 0))
    frame = frame_of(Water(size=(30, 2, 30)), Rigid(shapes=(Box(size=(40, 30, 0.01)),), color="#ff0000"))
    image = picture(renderer, moving(frame, waves=[0.4, math.pi / 2, 0, 1, 0]), camera)
    covered = image[..., 2] > 70
    assert [top_of(covered, camera, x, 0) for x in (-2, 0, 2)] == approx([-0.4, 0.4, -0.4], abs=0.07)


def test_calm_water_is_the_same_at_any_time(renderer):
    frame = moving(frame_of(Water(position=(0, 1, 0)), FLOOR))
    assert (picture(renderer, frame, DOWN) == picture(renderer, changed(frame, time=1.3), DOWN)).all()


@QUALITIES
def test_a_slope_bends_the_view_of_the_bed_towards_its_high_side(renderer, quality):
    stripe = Dummy(shapes=(Box(size=(0.15, 0.01, 20)),), position=(0, -2, 0), color="#000000")
    frame = frame_of(Water(size=(8, 2, 8)), stripe, Dummy(shapes=FLOOR.shapes, position=(0, -2, 0)))
    ramp = np.tile(0.15 * 8 * ((np.arange(64) + 0.5) / 64 - 0.5), (64, 1))
    row = picture(renderer, moving(frame, ramp), DOWN, quality=quality)[120, 120:200].sum(axis=1)
    # By Snell's law a steep ray turns by a quarter of the slope, so the stripe shows that far down the slope.
    expected = project(DOWN, (-0.25 * 0.15 * 2, -2, 0), 320, 240)[0]
    assert 120.5 + np.flatnonzero(row < row.min() + 40).mean() == approx(expected, abs=1)


@pytest.mark.parametrize(("height", "sign"), [(0.12, 1), (-0.12, -1)])
def test_a_crest_gathers_light_on_the_bed_and_a_trough_spreads_it(renderer, height, sign):
    camera = Camera(position=(0, -0.5, 3), target=(0, -2, 0))
    frame = frame_of(Water(size=(8, 2, 8)), Dummy(shapes=FLOOR.shapes, position=(0, -2, 0), color="#909090"))
    calm, bent = (picture(renderer, moving(frame, mound(own, radius=0.08)), camera) for own in (0, height))
    # The sun's rays are bent to three quarters of their sine.
    assert sign * color_at(bent - calm, camera, (0.75 * 2 * 0.53, -2, -0.75 * 2 * 0.45)).sum() > 12


@QUALITIES
def test_violent_water_foams_and_honey_does_not(renderer, quality):
    def whites(height, **keys):
        frame = moving(frame_of(Water(size=(6, 20, 6), color="#104080", **keys)), mound(height, radius=0.12))
        return (picture(renderer, frame, DOWN, quality=quality)[60:180, 100:220].min(axis=2) > 170).sum()

    assert whites(0.03) == 0 and whites(-0.6) > 600 > 3 * whites(-0.6, viscosity=10)


def open_boat(x=0.0):
    plates = [
        Box(size=(3, 0.02, 2), position=(0, -0.5, 0)),
        *(Box(size=(3, 1, 0.02), position=(0, 0, z)) for z in (-1, 1)),
        *(Box(size=(0.02, 1, 2), position=(x, 0, 0)) for x in (-1.5, 1.5)),
    ]
    cube = primitives.box()
    return Rigid(shapes=tuple(plates), position=(x, 0, 0), color="#c04030"), cube.vertices[cube.triangles, :3] * (
        1.49,
        0.5,
        0.99,
    )


@QUALITIES
@pytest.mark.parametrize("position", [(0, 9, 0), (1, 6, 4), (0.3, 0.3, 0.3)])
def test_a_boat_is_dry_inside_until_it_is_swamped(renderer, quality, position):
    camera, (boat, hollow) = Camera(position=position, target=(0, -0.49, 0)), open_boat()
    frame = frame_of(Water(size=(30, 2, 30)), boat)
    dry, swamped, ashore = (
        picture(renderer, own, camera, quality=quality)
        for own in (moving(frame, hollows={1: (hollow,)}), frame, frame_of(boat))
    )
    assert color_at(dry, camera, camera.target) == approx(color_at(ashore, camera, camera.target), abs=2)
    assert differs(dry, swamped)[120, 160]
    if position[1] > 1:
        outside = [(x, 0, z) for x in (-1.8, 1.8) for z in (-1.5, 1.3)]
        assert all((color_at(dry, camera, own) == color_at(swamped, camera, own)).all() for own in outside)


@pytest.mark.parametrize("oil_depth", [1, 3])
def test_oil_lies_on_water_whether_or_not_its_box_reaches_into_it(renderer, oil_depth):
    oil = Water(size=(4, oil_depth, 1), position=(0, 1, 0), density=900, viscosity=0.08)
    layered, alone = (picture(renderer, frame_of(Water(size=(4, 2, 1)), WALL, *more)) for more in ([oil], []))
    red, _, blue = color_at(layered, FRONT, (0, 0.5, 0.5))
    assert red > blue + 40
    assert color_at(layered, FRONT, (0, -1, 0.5)) == approx(color_at(alone, FRONT, (0, -1, 0.5)), abs=2)


def test_a_liquid_shows_through_another_in_front_of_it(renderer):
    near, far = (Water(size=(3, 2, 1), position=(0, 1, z), color=own) for z, own in ((2, "#ffff40"), (-2, "#40ffff")))
    for order in ((near, far), (far, near)):
        red, green, blue = color_at(picture(renderer, frame_of(*order, WALL)), FRONT, (0, 0, 0))
        assert green > max(red, blue) + 25


def test_honey_is_amber_and_mercury_hides_what_is_in_it(renderer):
    def seen(color, **keys):
        frame = frame_of(Water(size=(3, 2, 2), position=(0, 1, 0), **keys), Rigid(color=color), WALL)
        return color_at(picture(renderer, frame), FRONT, (0, 0, 0))

    red, green, blue = seen("#ffffff", density=1420, viscosity=10)
    assert red > green > blue + 30
    assert seen("#ffffff").sum() > seen("#000000").sum() + 150
    assert (seen("#ffffff", density=13500) == seen("#000000", density=13500)).all()


def test_a_centre_of_buoyancy_has_a_mark_and_an_arrow_along_its_force(renderer):
    frame = frame_of(Rigid(shapes=(Box(size=(3, 3, 3)),), color="#808080"))
    lift = Buoyancies(np.array([0]), np.array([(1.0, -1.0, 0.0)]), np.array([(0.0, 50.0, 0.0)]))
    ys, xs = np.nonzero(differs(picture(renderer, frame, buoyancies=lift), picture(renderer, frame)))
    x, y, _ = project(FRONT, lift.centers[0], 320, 240)
    assert xs.mean() == approx(x, abs=1) and ys.max() == approx(y + 5, abs=2) and ys.min() < y - 40


def test_stacked_tanks_have_no_bed_between_them(renderer):
    camera = Camera(position=(0, 6, 3), target=(0, -1, 0))
    oil = Water(size=(4, 1, 4), position=(0, 1, 0), density=900, tank=True)
    sunk = Rigid(position=(0, -1, 0), color="#000000")
    empty, full = (
        picture(renderer, frame_of(Water(size=(4, 2, 4), tank=True), oil, *more), camera) for more in ([], [sunk])
    )
    assert differs(empty, full, by=30)[120, 160]


def test_spray_flies_over_a_splash_and_not_over_a_swell(renderer):
    camera = Camera(position=(0, 0.1, 8), target=(0, 0.1, 0))
    frame = frame_of(Water(size=(6, 2, 6)), replace(WALL, color="#000000"))
    swell, splash = (picture(renderer, moving(frame, mound(own)), camera)[:116].max(axis=2) for own in (-0.05, -0.6))
    assert swell.max() < 60 and (splash[:, 110:210] > 100).sum() > 20 and splash[:, :90].max() < 60


def test_no_spray_flies_inside_a_dry_boat(renderer):
    camera, (boat, hollow) = Camera(position=(0, 0.45, 0.01), target=(0, -0.5, 0)), open_boat()
    frame = frame_of(Water(size=(2, 2, 1.5)), boat)
    calm, rough = (picture(renderer, moving(frame, mound(own), hollows={1: (hollow,)}), camera) for own in (0, -0.2))
    assert (calm == rough).all()


def test_the_drawn_surface_is_the_one_that_bodies_feel(renderer):
    waves = (Wave(amplitude=0.2, length=4), Wave(amplitude=0.05, length=1.5, direction=(-1, 0)))
    water = Water(name="water", size=(7, 2, 0.5), position=(0.2, 0.3, 0), rotation=(0, 180, 0), waves=waves)
    stone = Rigid(name="stone", shapes=(Box(size=(0.8, 0.4, 0.4)),), position=(-1, 1, 0), density=3000)
    sim = Simulation(Scene(bodies=(water, stone, replace(WALL, name="wall"))))
    for _ in range(70):
        sim.step()
    assert abs(sim.frame().view(WaterView).surfaces[sim.slot_of("water")].ripples).max() > 0.04
    # From far off, so that the surface behind its near edge does not show above it.
    camera = Camera(position=(0, -0.2, 60), target=(0, -0.2, 0), fov=6)
    wet, xs = is_wet(picture(renderer, sim.frame(), camera, (960, 720))), np.linspace(-3, 3, 25)
    felt = [handle_of(Journal(sim), "water").height(x, 0.25) for x in xs]
    assert [top_of(wet, camera, x, 0.25) for x in xs] == approx(felt, abs=0.025)


def sheltered_sea(*lengths):
    waves = tuple(Wave(amplitude=0.02 * length, length=length, direction=(1, 0.2)) for length in lengths)
    wall = Dummy(name="wall", shapes=(Box(size=(0.4, 6, 12)),))
    return Simulation(Scene(bodies=(Water(name="water", size=(10, 2, 10), waves=waves), wall)))


@pytest.mark.parametrize("lengths", [(2,), (0.25,), (3, 1, 0.25)])
def test_the_drawn_surface_among_walls_is_the_one_that_bodies_feel(lengths):
    sim = sheltered_sea(*lengths)
    sim.apply(Event(stir="water", at=(-2, 0, 0), to=(-1, 0, 0), radius=0.3))
    sim.step(30)
    frame, xs, zs = sim.frame(), np.linspace(-4.9, 4.9, 400), np.linspace(-1, 1, 21)
    drawn = blend_surface(0, np.array([10.0, 10.0]), blend_poses(frame, frame, 1.0)).heights(xs, zs)[10]
    felt, is_wet = np.array([handle_of(Journal(sim), "water").height(x, 0) for x in xs.tolist()]), abs(xs) > 0.2
    assert drawn[is_wet] == approx(felt[is_wet], abs=1e-5) and np.ptp(felt) > 0.005


@QUALITIES
@pytest.mark.parametrize("length", [2, 0.3])
def test_the_water_behind_a_wall_is_shaded_as_calm(renderer, quality, length):
    camera = Camera(position=(0, 14, 0.01), target=(0, 0, 0))
    calm, rough = (picture(renderer, sheltered_sea(*own).frame(), camera, quality=quality) for own in ((), (length,)))
    moved, middle = abs(rough.astype(int) - calm).max(axis=2) > 2, calm.shape[1] // 2
    assert moved[:, : middle - 10].mean() > 0.1 and moved[:, middle + 10 :].mean() < 0.002
