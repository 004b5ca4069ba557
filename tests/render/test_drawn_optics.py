"""Refraction in glass, reflection in metal, and what a mesh's file says of its surface."""

import numpy as np
import pytest
import trimesh
from msgspec.structs import replace
from pictures import FRONT, MAGENTA, color_at, frame_of, magenta, picture
from PIL import Image
from trimesh.visual.material import PBRMaterial

from physics.model.bodies import Dummy, Rigid
from physics.model.look import Look
from physics.model.settings import Camera
from physics.model.shapes import Box, Sphere
from render.camera import project

BACKDROP = Dummy(name="backdrop", position=(0, 0, -2), shapes=(Box(size=(9, 9, 0.1)),), color="#00ff00")
CORNERS = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]


def test_a_glass_ball_turns_what_is_behind_it_upside_down(renderer):
    upper = Dummy(name="upper", position=(0, 3, -4), shapes=(Box(size=(12, 6, 0.1)),), color=MAGENTA)
    image = picture(renderer, frame_of(upper, Rigid(name="ball", shapes=(Sphere(radius=1),), material="glass")))
    pixels = (project(FRONT, point, 320, 240).astype(int) for point in ((0.3, 0.5, 0.8), (0.3, -0.5, 0.8), (2, 0.5, 0)))
    assert [magenta(image)[y, x] for x, y, _ in pixels] == [False, True, True]


def test_a_tilted_pane_shifts_the_view_as_snells_law_says(renderer):
    camera, tilt, thickness = Camera(position=(0, 0, 40), target=(0, 0, 0), fov=4), np.radians(45), 0.5
    pole = Dummy(name="pole", position=(0, 0, -1.5), shapes=(Box(size=(0.1, 9, 0.1)),), color=MAGENTA)
    pane = Rigid(name="pane", shapes=(Box(size=(3, 1, thickness)),), rotation=(0, 45, 0), material="glass")
    seen = magenta(picture(renderer, frame_of(pole, pane), camera))
    shift = np.flatnonzero(seen[120]).mean() - np.flatnonzero(seen[10]).mean()
    within = np.arcsin(np.sin(tilt) / 1.5)
    expected = project(camera, (thickness * np.sin(tilt - within) / np.cos(within), 0, 0), 320, 240)[0] - 160
    assert shift == pytest.approx(expected, abs=1.5)


def test_steel_shows_a_body_where_its_mirror_image_is(renderer):
    camera = Camera(position=(0, 2, 8), target=(0, 0, 0))
    plate = Dummy(name="plate", position=(0, -0.05, 0), shapes=(Box(size=(8, 0.1, 8)),), material="steel")
    image = picture(renderer, frame_of(plate, Rigid(name="a", position=(0, 0.8, 0), color=MAGENTA)), camera)
    (red, green, _), beside = (color_at(image, camera, (x, -0.8, 0.5)) for x in (0, -1.5))
    assert red > green + 50 and abs(beside[0] - beside[1]) < 30


def sheet(folder, **keys):
    """Return a body that shows a square of a glTF material, facing the camera."""
    uvs = np.add(CORNERS, 1)[:, :2] / 2
    visual = trimesh.visual.TextureVisuals(uv=uvs, material=PBRMaterial(**keys))
    trimesh.Trimesh(CORNERS, [(0, 1, 2), (0, 2, 3)], visual=visual).export(
        path := folder / f"{len(list(folder.iterdir()))}.glb"
    )
    return Rigid(name="sheet", visual=str(path))


def halves(left, right):
    return Image.fromarray(np.tile(np.repeat(np.array([left, right], "u1"), 8, axis=0), (16, 1, 1)))


@pytest.mark.parametrize(("mode", "through"), [("OPAQUE", (0, 0)), ("MASK", (1, 0)), ("BLEND", (0.75, 0.25))])
def test_a_mesh_is_as_see_through_as_its_file_says(renderer, tmp_path, mode, through):
    body = sheet(tmp_path, baseColorTexture=halves((255, 0, 0, 64), (255, 0, 0, 191)), alphaMode=mode)
    green, black, bare_green, bare_black = (
        picture(renderer, frame_of(replace(BACKDROP, color=color), *bodies), quality="low", look=Look(sun_strength=0))
        for bodies in ([body], [])
        for color in ("#00ff00", "#000000")
    )
    shares = [
        color_at(green - black, FRONT, (x, 0, 0))[1] / (bare_green - bare_black)[120, 160, 1] for x in (-0.5, 0.5)
    ]
    assert shares == pytest.approx(through, abs=0.03)


def test_an_obj_keeps_its_opacity(renderer, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl a\nKd 1 0 0\nd 0.4\n")
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS)
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nusemtl a\n{points}f 1 2 3\nf 1 3 4\n")
    image = picture(renderer, frame_of(BACKDROP, Rigid(name="a", visual=str(tmp_path / "a.obj"))))
    assert (color_at(image, FRONT, (-0.7, 0.7, 0))[:2] > 60).all()


@pytest.mark.parametrize(("tilted", "rotation"), [((218, 128, 218), (0, 45, 0)), ((128, 218, 218), (-45, 0, 0))])
def test_a_normal_map_shades_a_face_as_if_it_were_turned(renderer, tmp_path, tilted, rotation):
    grey = {"baseColorFactor": (100, 100, 100, 255), "roughnessFactor": 1}
    mapped = sheet(tmp_path, normalTexture=halves(tilted, tilted), **grey)
    flat = sheet(tmp_path, **grey)
    turned = Rigid(name="sheet", visual=flat.visual, rotation=rotation)
    a, b, c = (color_at(picture(renderer, frame_of(body)), FRONT, (0, 0, 0)) for body in (mapped, turned, flat))
    assert a == pytest.approx(b, abs=5) and abs(a - c).max() > 15


def test_a_roughness_map_leaves_a_highlight_only_where_it_is_smooth(renderer, tmp_path):
    body = sheet(tmp_path, baseColorFactor=(5, 5, 5, 255), metallicRoughnessTexture=halves((0, 90, 0), (0, 255, 0)))
    image = picture(renderer, frame_of(body), look=Look(sun_azimuth=0, sun_elevation=0))
    assert color_at(image, FRONT, (-0.3, 0, 0)).min() > color_at(image, FRONT, (0.3, 0, 0)).max() + 60


@pytest.mark.parametrize("quality", ["low", "high"])
def test_depth_of_field_blurs_as_a_thin_lens_does(renderer, quality):
    def edge_width(depth):
        wall = Dummy(name="wall", position=(50, 0, 8 - depth), shapes=(Box(size=(100, 100, 0.001)),), color="#000000")
        image = picture(renderer, frame_of(wall), size=(640, 360), quality=quality, depth_of_field=3)
        row = image[160, 280:360, 1] ** 2.0
        return (abs((row - row[-1]) / (row[0] - row[-1]) - 0.5) < 0.4).sum()

    # Across an edge, a disc goes from a tenth covered to nine tenths in 1.37 of its radii.
    assert edge_width(8) <= 1
    assert edge_width(16) == pytest.approx(1.37 * 3 * 0.016 * 360 / 2, rel=0.35)
    assert edge_width(4) == pytest.approx(1.37 * 3 * 0.016 * 360, rel=0.35)
