"""The presets, and the keys of the sun, the sky and the ground."""

import itertools

import numpy as np
import pytest
from pictures import FLOOR, color_at, differs, frame_of, picture

from physics.model.bodies import Dummy, Rigid
from physics.model.look import PRESETS, Look
from physics.model.settings import Camera
from physics.model.shapes import Box, Plane
from physics.model.water import Water

VIEW = Camera(position=(4, 2.5, 6), target=(0, 1.5, 0))
CRATE = Rigid(name="crate", position=(0, 0.5, 0), color="#b0b0b0")
CHANGES = {
    "exposure": -1,
    "sun_azimuth": 60,
    "sun_elevation": 20,
    "sun_color": "#ff4040",
    "sun_strength": 0.2,
    "sky_color": "#30a030",
    "horizon_color": "#a03030",
    "sky_light": 0.1,
    "clouds": 1,
    "ground_color": "#306030",
    "grid": 1,
}


@pytest.mark.parametrize("quality", ["low", "high"])
def test_each_preset_is_its_own_and_gives_each_face_of_a_box_its_own_tone(renderer, quality):
    images = [picture(renderer, frame_of(FLOOR, CRATE), VIEW, look=Look(preset=n), quality=quality) for n in PRESETS]
    assert all(differs(a, b, 20).mean() > 0.4 for a, b in itertools.combinations(images, 2))
    for image in images:
        faces = [color_at(image, VIEW, point) for point in ((0, 1, 0), (0, 0.6, 0.5), (0.5, 0.6, 0))]
        assert all(abs(a - b).max() > 10 for a, b in itertools.combinations(faces, 2))


@pytest.mark.parametrize("key", CHANGES)
def test_each_key_changes_the_picture(renderer, key):
    frame = frame_of(FLOOR, CRATE)
    changed = picture(renderer, frame, VIEW, look=Look(**{key: CHANGES[key]}))
    assert differs(changed, picture(renderer, frame, VIEW)).mean() > 0.01


def test_a_stop_of_exposure_halves_the_light_of_solids_sky_and_water_alike(renderer):
    frame = frame_of(FLOOR, CRATE, Water(name="pool", position=(-2, 1, 1), size=(2, 1, 2)))
    brighter, darker = (picture(renderer, frame, VIEW, look=Look(exposure=stops)) for stops in (-1, -2))
    assert np.percentile((darker / brighter) ** 2.2, (1, 99)) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("azimuth", "shadow"), [(0, (0, 0, -2)), (90, (-2, 0, 0))])
def test_a_shadow_falls_away_from_the_sun(renderer, azimuth, shadow):
    frame, above = frame_of(FLOOR, Rigid(name="a", position=(0, 2, 0))), Camera(position=(1, 12, 1), target=(0, 0, 0))
    image = picture(renderer, frame, above, look=Look(sun_azimuth=azimuth, sun_elevation=45))
    assert color_at(image, above, shadow).sum() < 0.75 * color_at(image, above, np.negative(shadow)).sum()


def test_a_plane_with_a_color_keeps_it(renderer):
    frame = frame_of(Dummy(name="lawn", shapes=(Plane(),), color="#40a040"))
    red, green, _ = color_at(picture(renderer, frame, VIEW, look=Look(ground_color="#ff0000")), VIEW, (0.5, 0, 0.5))
    assert green > red + 60


@pytest.mark.parametrize("degrees", [-30, -15, 15, 30])
def test_a_ramps_slope_is_lighter_than_its_side(renderer, degrees):
    wedge = Dummy(name="wedge", position=(0, 1, 0), rotation=(0, 0, degrees), shapes=(Box(size=(3, 1, 3)),))
    image = picture(renderer, frame_of(wedge), high := Camera(position=(0, 6, 6), target=(0, 1, 0)))
    assert color_at(image, high, (0, 1.55, 0.3)).mean() > color_at(image, high, (0.1, 1.1, 1.5)).mean() + 15
