"""Ropes, cloth and pins."""

import numpy as np
import pytest
from pictures import (
    ABOVE,
    FLOOR,
    FRONT,
    MAGENTA,
    SUN,
    box_around,
    changed,
    color_at,
    differs,
    frame_of,
    magenta,
    picture,
)
from pytest import approx

from physics.geometry.arrays import dots, unit
from physics.model.bodies import Dummy
from physics.model.settings import Camera
from physics.model.shapes import Box
from physics.model.soft import Cloth, PinJoint, Rope
from physics.model.water import Water
from physics.soft.view import PinShape, SoftShape, SoftView
from render.bounds import framing
from render.camera import focal_length, project
from render.drawers.soft.tubes import RopeTubes

LINE = np.outer(np.linspace(-3, 3, 7), (1, 0, 0))
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
LEVEL = SQUARE[:, [0, 2, 1]]
PIXEL = 8 / focal_length(FRONT, 240)


def shaped(node, particles, elements, *others, origins=None):
    count = len(particles)
    uvs = np.column_stack([np.linspace(0, 1, count), np.arange(count) % 2 * isinstance(node, Cloth)])
    shape = SoftShape(np.array(particles), np.array(elements), uvs, np.array(origins or range(count)))
    frame = frame_of(node, *others, softs={0: shape})
    frame.movable[0] = True
    return frame


def rope(particles=LINE, *others, missing=(), radius=0.2, **keys):
    segments = [(first, first + 1) for first in range(len(particles) - 1) if first not in missing]
    node = Rope(points=tuple(map(tuple, particles)), radius=radius, **{"color": MAGENTA} | keys)
    return shaped(node, particles, segments, *others)


def cloth(particles=SQUARE, *others, **keys):
    return shaped(Cloth(color=MAGENTA, **keys), particles, [(0, 1, 2), (0, 2, 3)], *others)


def shows(image, camera, point):
    x, y, _ = project(camera, point, image.shape[1], image.shape[0]).astype(int)
    return magenta(image)[y, x]


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_rope_is_a_tube_of_its_radius_with_round_ends(renderer, quality):
    mask = magenta(picture(renderer, rope(), quality=quality))
    left, right, top, bottom = box_around(mask)
    assert (right - left, bottom - top) == approx((6.4 / PIXEL, 0.4 / PIXEL), abs=2)
    assert mask[:, left + 1].sum() < 0.7 * mask[:, 160].sum()


def test_a_rope_curves_through_its_particles(renderer):
    angles = np.radians(np.arange(0, 301, 60))
    image = picture(renderer, rope(2.5 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), radius=0.1))
    assert shows(image, FRONT, (-2.5, 0, 0)) and shows(image, FRONT, (0, 2.48, 0))
    assert not shows(image, FRONT, (0, 2.5 * np.sin(np.pi / 3), 0))


def test_a_tube_does_not_twist_whichever_way_it_winds():
    particles = np.random.default_rng(1).normal(size=(60, 3)).cumsum(axis=0)
    tubes = RopeTubes(np.column_stack([np.arange(59), np.arange(1, 60)]), 40, 4)
    _, normals = tubes.surface(particles, np.ones(len(tubes.at_rings(particles))))
    first, second = normals[3:-3, 0], normals[3:-3, 1]
    twists = dots(np.diff(first, axis=0), unit(second[1:] + second[:-1]))
    assert abs(twists).max() < 0.02


def test_a_snapped_rope_is_two_lengths(renderer):
    image = picture(renderer, rope(missing=[3]))
    assert [shows(image, FRONT, (x, 0, 0)) for x in (-0.5, 0.1, 0.5, 0.9, 1.5)] == [True, True, False, True, True]


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_thread_never_breaks_up(renderer, quality):
    image = picture(renderer, rope(LINE + LINE[:, [1, 0, 2]] * 0.3, radius=1e-4), quality=quality)
    assert differs(image, picture(renderer, frame_of()), by=30)[:, 60:260].any(axis=0).all()


@pytest.mark.parametrize("make", [rope, cloth])
def test_they_glide_between_frames_unless_an_edit_moved_them(renderer, make):
    before = make()
    after = make(before.view(SoftView).shapes[0].particles + np.array([0, 2, 0]))
    for generation, height in ((0, 0.5), (1, 2)):
        image = picture(renderer, changed(after, generations=[generation]), previous=before, blend=0.25)
        assert box_around(magenta(image))[2:].mean() == approx(120 - height / PIXEL, abs=1.5)


def test_a_cloth_that_has_just_torn_parts_along_its_triangles(renderer):
    particles = np.vstack([SQUARE + np.outer([0, 0, 0, 1], (-1, 0, 0)), SQUARE[[0, 2]] - (1, 0, 0)])
    torn = shaped(Cloth(color=MAGENTA), particles, [(0, 1, 2), (4, 5, 3)], origins=[0, 1, 2, 3, 0, 2])
    image = picture(renderer, torn, previous=cloth(), blend=0.9)
    assert [shows(image, FRONT, (x, 0, 0)) for x in (-1.3, -0.5, 0.3)] == [True, False, True]


def test_both_sides_of_a_cloth_are_lit_by_where_they_face(renderer):
    behind = Camera(position=(0, 0, -8), target=(0, 0, 0))
    front, back, flipped = (
        color_at(picture(renderer, cloth(points), camera), camera, (0.3, -0.3, 0))[0]
        for points, camera in ((SQUARE, FRONT), (SQUARE, behind), (SQUARE[::-1], FRONT))
    )
    assert front == approx(flipped, abs=4) and front > back + 15 > 150


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_cloth_wins_over_what_it_lies_on(renderer, quality):
    table = Dummy(shapes=(Box(size=(5, 1, 5)),), position=(0, -0.5, 0))
    image = picture(renderer, cloth(LEVEL, table, thickness=1e-5), ABOVE, quality=quality)
    assert magenta(image)[105:135, 135:185].all()


@pytest.mark.parametrize(("make", "points"), [(rope, LINE), (cloth, LEVEL)])
def test_they_cast_shadows_and_take_tints(renderer, make, points):
    raised, shadow = points + np.array([0, 2, 0]), -2 * SUN / SUN[1] * (1, 0, 1)
    camera = Camera(position=(5, 9, 0), target=(0, 1, 0))  # Clear of the sun's glint on the water.
    dry, bare = picture(renderer, make(raised, FLOOR), camera), picture(renderer, frame_of(FLOOR), camera)
    assert color_at(dry, camera, shadow).sum() < color_at(bare, camera, shadow).sum() - 80
    wet = picture(renderer, make(raised, FLOOR, Water(position=(0, 3, 0))), camera)
    awake = picture(renderer, make(raised, FLOOR), camera, tint_frozen=True)
    own, sunk, tinted = (color_at(image, camera, (0, 2, 0)) for image in (dry, wet, awake))
    assert sunk[0] < own[0] - 30 and tinted[2] < own[2] - 60


@pytest.mark.parametrize("make", [rope, cloth])
def test_a_hidden_one_shows_only_its_outline(renderer, make):
    empty = picture(renderer, frame_of())
    assert (picture(renderer, make(visible=False)) == empty).all()
    outlined = differs(picture(renderer, make(visible=False), selected=0), empty)
    assert not outlined[120, 160]
    assert box_around(outlined) == approx(box_around(magenta(picture(renderer, make()))), abs=4.5)


def test_a_label_stands_over_the_sag_of_a_rope(renderer):
    sagging = LINE + np.outer(LINE[:, 0] ** 2 / 3 - 1, (0, 1, 0))
    _, _, _, bottom = box_around(differs(*(picture(renderer, rope(sagging, label=own)) for own in ("rope", ""))))
    assert 0 < 120 + 1 / PIXEL - bottom < 15


def test_framing_takes_in_where_a_rope_lies_now():
    points = 5 * LINE + (40, 7, 0)
    seen = project(framing(rope(points), 4 / 3), points, 320, 240)
    assert (seen[:, :2] > 0).all() and (seen[:, :2] < (320, 240)).all() and np.ptp(seen[:, 0]) > 160


def test_a_pin_is_marked_and_shows_its_force_in_the_overlay(renderer):
    pins = {1: PinShape(0, np.array([2]), -1, np.array([0.0, 100.0, 0.0]))}
    frame = changed(cloth(SQUARE, PinJoint(a="cloth")), pins=pins)
    marked, x, y = picture(renderer, frame), 160 + 1 / PIXEL, 120 - 1 / PIXEL
    assert box_around(differs(marked, picture(renderer, cloth()), by=40)) == approx((x, x, y, y), abs=4.5)
    assert box_around(differs(picture(renderer, frame, joints=True), marked))[2] < y - 30
