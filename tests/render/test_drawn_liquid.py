"""Liquid that pours: its mesh, by measurement, and its pictures."""

import dataclasses

import numpy as np
import pytest
import trimesh
from pictures import SUN, box_around, color_at, differs, magenta, picture
from pytest import approx

import scenes
from physics.geometry.arrays import connected_components
from physics.liquid.surface.mesher import Mesher
from physics.liquid.view import Drops, LiquidView
from physics.model.settings import Camera
from physics.simulation import Simulation
from render.drawers.liquid.motion import drops_at
from render.drawers.liquid.walls import Walls
from render.layout_builder import LayoutBuilder
from render.poses import blend_poses

SPACING = 0.01
FLOOR = {"type": "dummy", "name": "floor", "shapes": [{"type": "plane"}]}
VIEW = Camera(position=(0.1, 0.45, 0.7), target=(0, 0.1, 0))
pitches = pytest.mark.parametrize("pitch", [0.7, 1.4])
qualities = pytest.mark.parametrize("quality", ["low", "high"])


def cup(width=0.2, wall=0.003, **keys):
    """A box with no lid, whose inner floor is at 0."""
    plates = [{"type": "box", "size": [width + 2 * wall, wall, width + 2 * wall], "position": [0, -wall / 2, 0]}]
    for side in (-1, 1):
        at = side * (width + wall) / 2
        plates += [
            {"type": "box", "size": [wall, 0.2, width + 2 * wall], "position": [at, 0.1, 0]},
            {"type": "box", "size": [width + 2 * wall, 0.2, wall], "position": [0, 0.1, at]},
        ]
    return {"type": "dummy", "name": "cup", "shapes": plates, **keys}


def liquid(size=(0.1, 0.1, 0.1), position=(0, 0.15, 0), **keys):
    return {"type": "liquid", "name": "liquid", "size": size, "position": position, "spacing": SPACING, **keys}


def simulation(*bodies, **keys):
    return Simulation(scenes.from_dict({"bodies": bodies, **keys}))


def lattice(*counts, jitter=0.0):
    """Points that fill a box, which stands on the origin."""
    points = np.stack(np.meshgrid(*map(np.arange, counts)), axis=-1).reshape(-1, 3) + 0.5
    points += np.random.default_rng(1).uniform(-jitter, jitter, points.shape)
    return SPACING * (points - np.multiply(counts, (0.5, 0, 0.5)))


def surface(points, pitch, *solids, travel=(0, 0, 0), origin=(0, 0, 0), budget=np.inf):
    """Return the positions, normals and triangles of the mesh of some points among solids."""
    sim, mesher, walls = simulation(*solids, liquid(None)), Mesher(), Walls(SPACING)
    frame = sim.frame()
    mesher.set_facets(walls.set_nodes(frame.nodes))
    offsets, travels = (points - origin).astype("f4"), np.tile(np.array(travel, "f4"), (len(points), 1))
    near = walls.near(sim.nodes["liquid"], points.min(axis=0), points.max(axis=0), blend_poses(frame, frame, 1))
    mesh = mesher.mesh(Drops(SPACING, np.array(origin, float), offsets, travels, False), pitch, budget, *near)
    return mesh.vertices[:, :3] + mesh.origin, mesh.vertices[:, 3:6], mesh.triangles


def volume(positions, triangles):
    return np.linalg.det(positions[triangles] - positions.mean(axis=0)).sum() / 6


def pieces_of(positions, triangles):
    """Number the connected pieces, from 0."""
    return connected_components(len(positions), triangles[:, :2].ravel(), triangles[:, 1:].ravel())


@pitches
@pytest.mark.parametrize("at", [(0, 0, 0), (100.0013, 7.0107, -3.0084)])
def test_a_cup_at_rest_is_flat_to_its_walls_and_keeps_within_them(pitch, at):
    points = lattice(20, 10, 20, jitter=0.4)
    positions, normals, triangles = surface(points + at, pitch, cup(position=at), origin=at)
    positions -= at
    assert abs(positions[:, ::2]).max() == approx(0.1, abs=0.001) and positions[:, 1].min() > -0.001
    assert volume(positions, triangles) == approx(len(points) * SPACING**3, rel=0.04)
    top = (positions[:, 1] > 0.05) & (abs(positions[:, ::2]).max(axis=1) < 0.097)
    assert positions[top, 1] == approx(0.1, abs=0.3 * SPACING)
    assert np.quantile(np.hypot(*normals[top, ::2].T), 0.9) < 0.03


@pitches
def test_particles_that_crowd_a_thin_wall_do_not_show_through_it(pitch):
    points = lattice(24, 10, 24, jitter=0.5).clip(-0.099, 0.099)
    spray = np.random.default_rng(0).uniform((0.097, 0.12, -0.099), (0.099, 0.16, 0.099), (25, 3))
    assert abs(surface(np.vstack([points, spray]), pitch)[0][:, ::2]).max() > 0.105
    assert abs(surface(np.vstack([points, spray]), pitch, cup())[0][:, ::2]).max() < 0.1015


def test_a_finely_meshed_mug_holds_the_surface(tmp_path):
    turn = trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0))
    trimesh.creation.annulus(0.08, 0.083, 0.4, sections=96, transform=turn).subdivide_to_size(0.02).export(
        tmp_path / "mug.stl"
    )
    mug = {"type": "dummy", "name": "mug", "shapes": [{"type": "mesh", "file": str(tmp_path / "mug.stl")}]}
    points = lattice(18, 8, 18, jitter=0.4)
    points[:, ::2] *= np.minimum(0.079 / np.hypot(*points[:, ::2].T), 1)[:, None]
    assert 0.079 < np.hypot(*surface(points, 1.0, mug)[0][:, ::2].T).max() < 0.083


def test_a_solid_on_another_layer_is_no_wall():
    points = lattice(24, 6, 24)
    through, alone = surface(points, 1.0, cup(collides_with=["other"])), surface(points, 1.0)
    assert np.array_equal(through[0], alone[0])


@pitches
def test_a_sparse_layer_on_a_floor_is_one_thin_puddle(pitch):
    points = lattice(15, 1, 15, jitter=0.3) * (3, 0, 3) + (0, 0.001, 0)
    positions, _, triangles = surface(points, pitch, FLOOR)
    a, b, c = positions[triangles.T]
    assert pieces_of(positions, triangles).max() + 1 == 1 and 0 < positions[:, 1].min() < positions[:, 1].max() < 0.006
    assert abs(np.cross(b - a, c - a)[:, 1]).sum() / 4 == approx(0.48**2, rel=0.2)


def test_a_wide_puddle_gets_a_coarser_mesh_within_its_budget():
    points = lattice(40, 1, 40, jitter=0.3) * (3, 0, 3) + (0, 0.001, 0)
    assert len(surface(points, 0.7, FLOOR)[2]) > 100_000 > 25_000 > len(surface(points, 0.7, FLOOR, budget=20_000)[2])


def test_a_drop_on_a_rim_does_not_spread_into_the_air():
    positions = surface(np.array([(0.1015, 0.201, z) for z in (0, 0.01, 0.02)]), 0.7, cup())[0]
    assert abs(positions[:, 0] - 0.1015).max() < 1.2 * SPACING


@pitches
def test_a_single_file_of_falling_particles_is_one_stream(pitch):
    positions, _, triangles = surface(lattice(1, 40, 1, jitter=0.3), pitch, travel=(0, -0.03, 0))
    pieces = pieces_of(positions, triangles)
    longest = positions[pieces == np.bincount(pieces).argmax()]
    assert np.ptp(longest[:, 1]) > 0.36 and abs(positions[:, ::2]).max() < 2 * SPACING


def test_spray_is_small_droplets_that_face_outward():
    points = 8 * lattice(3, 3, 3, jitter=0.1)
    positions, _, triangles = surface(points, 1.4)
    assert pieces_of(positions, triangles).max() + 1 == 27 and 0 < volume(positions, triangles) < 27 * SPACING**3
    assert np.linalg.norm(positions[:, None] - points, axis=2).min(axis=1).max() < 0.6 * SPACING


def test_the_mesh_depends_on_neither_the_order_of_the_particles_nor_their_origin():
    """Both change in every step, and would make it flicker."""
    points = lattice(20, 6, 20, jitter=0.4)
    one = surface(points, 1.0, cup())[0]
    other = surface(np.random.default_rng(0).permutation(points), 1.0, cup(), origin=(0.123, -0.456, 0.789))[0]
    assert np.sort(one, axis=0) == approx(np.sort(other, axis=0), abs=0.02 * SPACING)


@pytest.mark.parametrize("blend", [0.0, 0.25, 0.75])
def test_between_steps_a_stream_runs_evenly_from_its_tap_to_a_pool(blend):
    tap = {"type": "tap", "name": "tap", "liquid": "liquid", "position": [0, 0.4, 0], "radius": 0.02, "speed": 3}
    pool = {"type": "water", "name": "pool", "size": [1, 1, 1]}
    sim = simulation(pool, liquid(None), fields=[tap])
    sim.step(15)
    before, builder = sim.frame(), LayoutBuilder()
    sim.step()
    builder.build(now := sim.frame())
    drops = drops_at(sim.slot_of("liquid"), builder.place(before, now, blend))
    heights = drops.origin[1] + drops.offsets[:, 1]
    assert heights.min() < 0.015 and heights.max() == approx(0.4, abs=0.003)
    assert (heights > 0.38).sum() == approx(np.pi * 0.02**3 / SPACING**3, rel=0.2)


@qualities
def test_it_tints_what_is_behind_it_by_its_thickness_and_casts_half_a_shadow(renderer, quality):
    def seen(*bodies):
        return picture(renderer, simulation(FLOOR, *bodies).frame(), VIEW, quality=quality)

    bare, thick, thin = seen(), seen(liquid()), seen(liquid((0.1, 0.1, 0.03), (0, 0.15, 0.035)))
    reds = [color_at(image, VIEW, (0, 0.18, 0.05))[0] for image in (bare, thin, thick)]
    assert reds[0] - 15 > reds[1] > reds[2] + 8
    shadow = np.array((0, 0.15, 0)) - SUN * 0.15 / SUN[1]
    lit, half, full = (color_at(image, VIEW, shadow)[0] for image in (bare, thick, seen(liquid(density=13_500))))
    assert 0.25 < (lit - half) / (lit - full) < 0.65 and lit - full > 30


@qualities
def test_nothing_shows_outside_an_opaque_cup_as_it_sloshes(renderer, quality):
    side = Camera(position=(0.3, 0.15, 0.6), target=(0, 0.1, 0))
    sim = simulation(cup(), liquid((0.1, 0.06, 0.2), (0.05, 0.03, 0), spacing=0.02))
    empty = picture(renderer, simulation(cup()).frame(), side, quality=quality)
    for _ in range(4):
        sim.step(6)
        assert not differs(picture(renderer, sim.frame(), side, quality=quality), empty, 4).any()
    sim.set("cup", ("visible",), False)
    bare = picture(renderer, simulation().frame(), side, quality=quality)
    assert differs(picture(renderer, sim.frame(), side, quality=quality), bare).sum() > 500


@pytest.mark.parametrize(("keys", "strongest"), [({}, 2), ({"viscosity": 10}, 0), ({"color": "#20c020"}, 1)])
def test_its_colour_goes_by_its_keys(renderer, keys, strongest):
    color = color_at(picture(renderer, simulation(FLOOR, liquid(**keys)).frame(), VIEW), VIEW, (0, 0.17, 0.05))
    assert color.argmax() == strongest and np.ptp(color) > 40


def test_white_liquid_hides_what_is_in_it_as_milk_does(renderer):
    ball = {"type": "dummy", "name": "ball", "position": [0, 0.15, 0], "color": "#101010"}
    ball["shapes"] = [{"type": "sphere", "radius": 0.03}]
    frames = (simulation(ball, liquid(**keys)).frame() for keys in ({}, {"color": "#ffffff"}))
    water, milk = (color_at(picture(renderer, frame, VIEW), VIEW, (0.01, 0.15, 0)) for frame in frames)
    assert water[0] < 100 and milk.min() > 200


def test_a_camera_in_it_sees_its_tint(renderer):
    within = Camera(position=(0, 0.15, 0.1), target=(0, 0.1, 0))
    wet, dry = (picture(renderer, simulation(FLOOR, *own).frame(), within) for own in ([liquid((0.3,) * 3)], []))
    assert (wet[..., 0] < dry[..., 0] - 15).mean() > 0.95


def test_a_hidden_liquid_shows_only_its_outline(renderer):
    frame, bare = simulation(liquid(visible=False)).frame(), picture(renderer, simulation().frame(), VIEW)
    assert not differs(picture(renderer, frame, VIEW), bare).any()
    shown = box_around(differs(picture(renderer, simulation(liquid()).frame(), VIEW), bare))
    assert box_around(differs(picture(renderer, frame, VIEW, selected=0), bare)) == approx(shown, abs=6)


@pytest.mark.parametrize("overlay", ["tint_frozen", "collision_shapes", "centers_of_mass", "velocities"])
def test_overlays_show_on_it(renderer, overlay):
    sim = simulation(liquid(velocity=(0.5, 0, 0)))
    sim.step()
    frame = sim.frame()
    assert differs(picture(renderer, frame, VIEW, **{overlay: True}), picture(renderer, frame, VIEW)).sum() > 20


def test_liquid_that_has_not_moved_is_not_meshed_again(renderer, monkeypatch):
    sim, made, mesh = simulation(cup(), liquid((0.2, 0.04, 0.2), (0, 0.02, 0))), [], Mesher.mesh
    monkeypatch.setattr(Mesher, "mesh", lambda *given: made.append(1) or mesh(*given))
    sim.step(180)
    for _ in range(3):
        before = sim.frame()
        sim.step()
        picture(renderer, sim.frame(), VIEW, previous=before, blend=0.5, quality="low")
    assert sim.get("liquid", "frozen") and len(made) == 1


def test_a_particle_that_has_fallen_out_of_the_world_does_no_harm(renderer):
    frame = simulation(FLOOR, liquid()).frame()
    ((slot, drops),) = frame.view(LiquidView).drops.items()
    offsets = drops.offsets.copy()
    offsets[len(offsets) // 2] = 0, -1e7, 0
    lost = dataclasses.replace(frame.view(LiquidView), drops={slot: dataclasses.replace(drops, offsets=offsets)})
    image = picture(renderer, dataclasses.replace(frame, views=frame.views | {LiquidView: lost}), VIEW)
    assert differs(image, picture(renderer, frame, VIEW), 25).sum() < 50


def test_a_tap_rides_on_its_carrier_with_its_spout_behind_its_mouth(renderer):
    tap = {"type": "tap", "name": "tap", "liquid": "liquid", "on": "arm", "position": [0.1, 0, 0], "radius": 0.02}
    arm = {"type": "dummy", "name": "arm", "shapes": [], "rotation": [0, 0, 90], "visible": False}
    image = picture(renderer, simulation(arm, liquid(None), fields=[tap | {"color": "#ff00ff"}]).frame(), VIEW)
    behind, ahead = (magenta(color_at(image, VIEW, (x, 0.1, 0))) for x in (-0.04, 0.04))
    assert behind and not ahead
