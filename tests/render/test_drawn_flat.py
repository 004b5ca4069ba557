"""Flat views."""

import numpy as np
import pytest
from pictures import box_around, color_at, frame_of, magenta, picture

from physics.model.bodies import Dummy, Rigid
from physics.model.settings import Camera
from physics.model.shapes import Plane
from render.camera import flattened

FLAT = flattened(Camera(position=(0, 2, 8), target=(0, 2, 0)))
FLOOR = Dummy(shapes=(Plane(),), color="#00a000")


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_body_is_as_large_near_as_far_and_the_ground_is_cut_through_at_its_height(renderer, quality):
    near, far = (
        picture(renderer, frame_of(FLOOR, Rigid(position=(1, 0.5, z), color="#ff00ff")), FLAT, quality=quality)
        for z in (6, -6)
    )
    assert box_around(magenta(near)) == pytest.approx(box_around(magenta(far)), abs=1)
    over, under = (color_at(near, FLAT, (-1.5, y, 0)) for y in (0.3, -0.3))
    assert np.argmax(under) == 1 and np.argmax(over) == 2
