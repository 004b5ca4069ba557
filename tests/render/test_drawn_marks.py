"""Tints, the selection, overlays and text."""

import numpy as np
import pytest
from pictures import FLOOR, FRONT, SIZE, box_around, changed, color_at, differs, frame_of, picture
from pytest import approx

from physics.frame import ContactPoints
from physics.model.bodies import Dummy, Rigid
from physics.model.fields import GateField
from physics.model.shapes import Box, Mesh, Sphere
from physics.model.water import Water
from render.camera import project
from render.passes.glyphs import GlyphAtlas

ROW = [Rigid(position=(x, 0, 0), color="#808080") for x in (-2, 0, 2)]


def change(renderer, frame, **options):
    return differs(picture(renderer, frame, **options), picture(renderer, frame))


def text_box(renderer, frame, plain, size=SIZE):
    return box_around(differs(picture(renderer, frame, size=size), picture(renderer, plain, size=size)))


def test_frozen_is_blue_and_awake_is_red(renderer):
    frame = frame_of(*ROW, frozen=[True, False, False], movable=[True, True, False])
    frozen, awake, fixed = (color_at(picture(renderer, frame, tint_frozen=True), FRONT, body.position) for body in ROW)
    assert frozen[2] > frozen[0] + 100 and awake[0] > awake[2] + 100 and np.ptp(fixed) < 10


def test_each_island_has_a_colour(renderer):
    image = picture(renderer, frame_of(*ROW, islands=[4, 4, 5]), islands=True)
    first, second, other = (color_at(image, FRONT, body.position) for body in ROW)
    assert first == approx(second, abs=6) and abs(first - other).max() > 60


def test_the_selected_body_is_outlined_even_behind_a_wall(renderer):
    frame = frame_of(Rigid(shapes=(Sphere(radius=1),)), Dummy(shapes=(Box(size=(5, 5, 0.1)),), position=(0, 0, 2)))
    ys, xs = np.nonzero(change(renderer, frame, selected=0))
    assert len(xs) > 300 and np.hypot(xs - 159.5, ys - 119.5) == approx(38.5, abs=3)


@pytest.mark.parametrize(
    "node",
    [
        Dummy(),
        GateField(),
        Water(size=(2, 1, 2)),
        Rigid(visible=False),
        Dummy(shapes=FLOOR.shapes, position=(0, -1, 0)),
    ],
)
def test_anything_can_be_seen_to_be_selected(renderer, node):
    assert change(renderer, frame_of(node), selected=0).sum() > 50
    assert not change(renderer, frame_of(node), selected=7).any()


def test_collision_shapes_show_what_collides_in_place_of_the_visual(renderer, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    body = Rigid(shapes=(Mesh(file=str(tmp_path / "a.obj"), scale=2),), visual=str(tmp_path / "a.obj"))
    _, right, top, _ = box_around(change(renderer, frame_of(body), collision_shapes=True))
    assert (right, top) == approx(project(FRONT, (2, 2, 0), *SIZE)[:2], abs=2)


def test_a_dot_marks_the_centre_of_mass(renderer):
    frame = frame_of(Rigid(position=(0.3, 0.2, 0)), offsets=[(0.3, 0.2, 0)])
    middle = box_around(change(renderer, frame, centers_of_mass=True)).reshape(2, 2).mean(axis=1)
    assert middle == approx(project(FRONT, (0.3, 0.2, 0), *SIZE)[:2], abs=1)


def test_an_arrow_shows_a_quarter_second_of_travel(renderer):
    left, right, _, _ = box_around(change(renderer, frame_of(Rigid(), velocities=[(8.0, 0, 0)]), velocities=True))
    assert (left, right) == approx((160, project(FRONT, (2, 0, 0), *SIZE)[0]), abs=3)
    assert not change(renderer, frame_of(Rigid()), velocities=True).any()


def test_a_harder_contact_has_a_longer_normal(renderer):
    contacts = ContactPoints(
        np.zeros((2, 2), int), np.array([(-2.0, 0, 0), (2, 0, 0)]), np.array([(0.0, 1, 0)] * 2), np.array([1.0, 100])
    )
    light, hard = (box_around(half)[2] for half in np.hsplit(change(renderer, frame_of(), contacts=contacts), 2))
    assert hard + 25 < light < 115


def test_a_label_stands_over_its_body_and_grows_with_the_picture(renderer):
    frames = frame_of(Rigid(label="drag 15")), frame_of(Rigid())
    small, large = (text_box(renderer, *frames, size=(16 * side, 9 * side)) for side in (60, 120))
    assert small[:2].mean() == approx(480, abs=1) and 215 < small[3] < project(FRONT, (0, 0.5, 0), 960, 540)[1]
    assert large == approx(2 * small, abs=5)
    assert np.ptp(text_box(renderer, *frames, size=(960, 960))[:2]) == np.ptp(small[:2])


def test_a_label_behind_the_camera_is_not_drawn(renderer):
    behind = frame_of(Rigid(position=(0, 0, 20), label="behind"))
    assert not differs(picture(renderer, behind), picture(renderer, frame_of())).any()


def test_labels_step_out_of_each_others_way(renderer):
    one, two = (text_box(renderer, frame_of(*[Rigid(label="same place")] * n), frame_of(Rigid())) for n in (1, 2))
    assert two[3] - two[2] >= 2 * (one[3] - one[2])


def test_a_gate_is_see_through_and_shows_its_time_once_that_has_come(renderer):
    waiting = frame_of(GateField(size=(2, 2, 2)), Rigid(color="#ff0000"))
    assert color_at(picture(renderer, waiting), FRONT, (0, 0, 0))[0] > 150
    entered = changed(waiting, time=2.0, gate_times=[1.0, np.nan])
    early, late = (
        differs(picture(renderer, entered, previous=waiting, blend=blend), picture(renderer, waiting))
        for blend in (0.4, 0.6)
    )
    assert not early.any() and late.sum() > 200


def test_a_long_caption_wraps_inside_the_picture(renderer):
    left, right, top, bottom = text_box(renderer, frame_of(caption="Twice the drag. " * 9 + "x" * 70), frame_of())
    assert 0 < left < right < SIZE[0] and bottom - top > 45 and bottom < SIZE[1]


def test_european_scripts_have_glyphs():
    atlas = GlyphAtlas(20)

    def shape(character):
        *_, (_, _, width, height, x, y) = atlas.block(character, 100).quads.astype(int)
        return atlas.image.crop(tuple(map(int, (x, y, x + width, y + height)))).tobytes()

    letters = "éßøłőșğΩλЖїђ³€\u4e2d"
    assert len({shape(letter) for letter in letters}) == len(letters)
    assert shape("e\u0301") == shape("é")
