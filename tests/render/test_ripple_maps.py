"""The maps that shaders make of the ripples, against formulas."""

import numpy as np
import pytest

from render.drawers.water.height_field import HeightField
from render.drawers.water.ripple_maps import RippleMaps
from render.gpu.programs import Programs

SIZE, CELLS = np.array([8.0, 3.0]), np.array([64, 48])
AXES = pytest.mark.parametrize("axis", [0, 1])


@pytest.fixture(scope="module")
def screen(ctx):
    return ctx.simple_framebuffer((1, 1))


@pytest.fixture
def maps(ctx, screen):
    made = RippleMaps(programs := Programs(ctx))
    yield made
    assert ctx.error == "GL_NO_ERROR"
    screen.use()  # ModernGL would bind a released framebuffer again, after making the next.
    made.release()
    programs.release()


def phases(axis, times=1):
    """Return the phases of four waves along an axis, at the middles of the texels."""
    return 8 * np.pi * np.meshgrid(*((np.arange(count) + 0.5) / count for count in CELLS * times))[axis]


def drawn(maps, heights, quality="high"):
    maps.begin_picture()
    textures = maps.draw(HeightField(SIZE, heights.astype("f4"), np.empty((0, 4))), 1.0, quality)
    return [np.frombuffer(texture.read(), "f4").reshape(texture.height, texture.width, -1) for texture in textures]


@AXES
def test_enlarged_slopes_follow_the_wave_between_its_cells(maps, axis):
    slopes = drawn(maps, 0.01 * np.cos(phases(axis)))[0]
    # A central difference of a cosine is a sine of this height.
    steepest = 0.01 * np.sin(8 * np.pi / CELLS[axis]) / (SIZE / CELLS)[axis]
    misses = slopes[..., axis] + steepest * np.sin(phases(axis, 4))
    assert abs(misses[16:-16, 16:-16]).max() < 0.01 * steepest and not slopes[..., 1 - axis].any()


@AXES
@pytest.mark.parametrize(("quality", "times"), [("low", 1), ("high", 4)])
def test_crests_gather_the_light_and_none_is_lost(maps, axis, quality, times):
    light = drawn(maps, 0.001 * np.cos(phases(axis)), quality)[1][..., 0]
    assert light.mean() == pytest.approx(1, abs=1e-3) and light.max() > 1.005
    assert np.corrcoef(light.ravel(), np.cos(phases(axis, times)).ravel())[0, 1] > 0.9


def test_a_level_surface_lights_the_bed_evenly_after_a_rough_one(maps):
    drawn(maps, 0.1 * np.cos(phases(0)))
    assert drawn(maps, 0 * phases(0))[1] == pytest.approx(1, abs=1e-4)


def test_two_liquids_of_one_picture_have_maps_of_their_own(maps):
    swell = HeightField(SIZE, np.zeros((8, 8), "f4"), np.empty((0, 4)))
    pictures = []
    for _ in range(2):
        maps.begin_picture()
        pictures.append({id(texture) for _ in range(2) for texture in maps.draw(swell, 1.0, "high")})
    assert len(pictures[0]) == 4 and pictures[0] == pictures[1]
