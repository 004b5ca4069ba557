"""An HDR image as the sky and the light."""

import numpy as np
import pytest
from pictures import FLOOR, FRONT, color_at, frame_of, picture
from pytest import approx
from sky_samples import WAY_TO_SUN, sunny_sky, write_sky

import scenes
from physics.errors import SceneError
from physics.model.bodies import Rigid
from physics.model.look import Look
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.model.shapes import Sphere
from render.panorama import load_panorama


@pytest.mark.parametrize(("name", "half"), [("a.hdr", False), ("a.exr", False), ("a.exr", True)])
def test_the_sun_and_the_sky_are_measured(tmp_path, name, half):
    found = load_panorama(write_sky(tmp_path / name, 7 * sunny_sky(), half))
    level = 1 + 3 * WAY_TO_SUN[1]
    assert found.sun == approx(WAY_TO_SUN, abs=0.01) and found.sunlight == approx(3 / level, rel=0.03)
    assert found.ambient == approx(1 / level, rel=0.03)
    # Radiance that grows along an axis sheds a light that grows two thirds as fast.
    assert found.ambient_slope[2] * level == approx((-0.6, 0, 0.6), abs=0.03)


@pytest.mark.parametrize(("turn", "way"), [(0, WAY_TO_SUN), (90, (0.48, 0.64, -0.6))])
def test_the_sun_shows_and_casts_shadows_where_the_image_has_it(renderer, tmp_path, turn, way):
    look = Look(sky_image=str(write_sky(tmp_path / "a.hdr", sunny_sky())), sky_rotation=turn)
    sky = picture(renderer, frame_of(), Camera(position=(0, 0, 0), target=tuple(way)), look=look)
    assert sky[120, 160].min() > 240 and sky[120, 100].min() < 200
    above, shadow = Camera(position=(0, 12, 1), target=(0, 0, 0)), -2 * np.divide(way, way[1]) * (1, 0, 1)
    image = picture(renderer, frame_of(FLOOR, Rigid(name="a", position=(0, 2, 0))), above, look=look)
    assert color_at(image, above, shadow).sum() < 0.7 * color_at(image, above, -shadow).sum()


@pytest.mark.parametrize("material", [None, "steel"])
@pytest.mark.parametrize(("turn", "behind", "lit"), [(0, 0, 2), (180, 2, 0)])
def test_a_ball_takes_the_color_of_the_sky_that_it_faces(renderer, tmp_path, material, turn, behind, lit):
    look = Look(sky_image=str(write_sky(tmp_path / "a.hdr", sunny_sky())), sky_rotation=turn, sun_strength=0)
    image = picture(
        renderer, frame_of(Rigid(name="a", shapes=(Sphere(),), color="#ffffff", material=material)), look=look
    )
    assert image[120, 10].argmax() == behind and color_at(image, FRONT, (0.1, 0.1, 0.5)).argmax() == lit


@pytest.mark.parametrize(
    ("name", "write", "reason"),
    [
        ("a.hdr", lambda path: None, "no such file"),
        ("a.hdr", lambda path: path.write_bytes(b""), "not a Radiance image"),
        ("a.exr", lambda path: path.write_text("hello"), "not an OpenEXR image"),
        ("a.hdr", lambda path: path.write_bytes(write_sky(path, sunny_sky()).read_bytes()[:9000]), "damaged"),
        ("a.hdr", lambda path: path.write_text("#?RADIANCE\n\n-Y 30000 +X 60000\n" + "x" * 99), "larger than"),
        ("a.hdr", lambda path: write_sky(path, np.ones((64, 64, 3))), "twice as wide"),
        ("a.exr", lambda path: write_sky(path, np.full((32, 64, 3), np.nan)), "all black"),
        ("a.png", lambda path: path.write_text(""), "ends in .hdr or .exr"),
    ],
)
def test_a_bad_file_is_refused_with_its_reason_and_the_preset_stands_in(renderer, tmp_path, name, write, reason):
    write(path := tmp_path / name)
    with pytest.raises(SceneError, match=f"{name}: .*{reason}"):
        load_panorama(path)
    assert (picture(renderer, frame_of(), look=Look(sky_image=str(path))) == picture(renderer, frame_of())).all()


def test_it_is_saved_with_the_scene(tmp_path):
    (tmp_path / "kept").mkdir()
    sky = write_sky(tmp_path / "sky.hdr", sunny_sky())
    scenes.save(Scene(look=Look(sky_image=str(sky))), tmp_path / "kept/a.json")
    moved = (tmp_path / "kept").rename(tmp_path / "moved")
    assert scenes.load(moved / "a.json").look.sky_image == str(copy := moved / "a.assets/sky.hdr")
    assert copy.read_bytes() == sky.read_bytes()
