"""Materials, round edges, ambient occlusion, and the pieces of broken bodies."""

import numpy as np
import pytest
import trimesh
from msgspec.structs import replace
from pictures import ABOVE, FLOOR, FRONT, box_around, color_at, differs, frame_of, magenta, picture
from pytest import approx

from physics.model.bodies import Dummy, Rigid
from physics.model.fracture import Fracture, Piece
from physics.model.settings import Camera
from physics.model.shapes import Box, Capsule, Cylinder, Mesh, Sphere
from render.geometry.layout import MATERIALS

CUBE = (Box(size=(3, 3, 3)),)
BEHIND = Rigid(shapes=(Box(size=(1, 1, 1)),), position=(0, 0, -4), color="#ff00ff")


@pytest.mark.parametrize("material", MATERIALS[1:])
def test_a_material_changes_the_look_and_only_ice_and_glass_are_seen_through(renderer, material):
    body = Rigid(shapes=CUBE, material=material, color="#a0a0a0")
    alone = picture(renderer, frame_of(body))
    assert differs(alone, picture(renderer, frame_of(replace(body, material=None))), by=3).sum() > 300
    assert differs(alone, picture(renderer, frame_of(body, BEHIND)))[120, 160] == (material in ("ice", "glass"))


def test_a_material_gives_its_colour_unless_the_body_has_one(renderer):
    own, painted = (picture(renderer, frame_of(Rigid(material="wood", color=color))) for color in (None, "#ff00ff"))
    red, green, blue = color_at(own, FRONT, (0, 0, 0))
    assert red > green > blue and magenta(painted)[120, 160]


def test_a_pattern_goes_along_with_its_body(renderer):
    here, there = (
        picture(
            renderer,
            frame_of(Rigid(shapes=CUBE, material="wood", position=(x, 0, 0))),
            Camera(position=(x, 0, 8), target=(x, 0, 0)),
        )
        for x in (0, 3.3)
    )
    assert np.ptp(here[90:150, 130:190, 2]) > 15 and not differs(here, there, by=4)[90:150, 130:190].any()


def test_glass_casts_a_faint_shadow(renderer):
    camera, shadow = Camera(position=(2.2, 9, -1.9), target=(2.2, 0, -1.9)), (2.2, 0, -1.9)
    bodies = [[Rigid(position=(0, 3, 0), shapes=(Sphere(radius=1),), material=own)] for own in ("glass", None)]
    clear, glass, solid = (
        color_at(picture(renderer, frame_of(FLOOR, *own), camera), camera, shadow).sum() for own in ([], *bodies)
    )
    assert clear > glass + 12 and glass > solid + 60


def test_a_large_box_has_round_corners_and_keeps_its_size(renderer):
    camera = Camera(position=(0, 0, 60), target=(0, 0, 0), fov=4)
    frame = frame_of(Rigid(shapes=CUBE, color="#ff00ff"))
    sharp, rounded = (magenta(picture(renderer, frame, camera, quality=own)) for own in ("low", "high"))
    left, _, top, _ = box_around(sharp)
    assert box_around(rounded) == approx(box_around(sharp), abs=1) and sharp[top, left] and not rounded[top, left]


def test_the_ground_is_darker_in_a_corner_and_even_in_the_open(renderer):
    wall = Dummy(shapes=(Box(size=(6, 2, 1)),), position=(0, 1, -0.5))
    walled, open_ground = (picture(renderer, frame_of(FLOOR, *more), ABOVE) for more in ([wall], []))
    near, far = (color_at(open_ground - walled, ABOVE, (0.5, 0, z)).mean() for z in (0.08, 1.5))
    assert near > 10 and abs(far) < 1
    assert abs(open_ground - picture(renderer, frame_of(FLOOR), ABOVE, quality="low")).mean() < 0.5


def halves(shape, gap, **keys):
    """Return a body that is cut at x = 0, with its halves this far apart."""
    return [
        Fracture(
            name=f"whole/{number}",
            shapes=(shape,),
            piece=Piece(planes=((-side, 0, 0, 0),), origin=(0.3 * side, 0, 0)),
            position=((0.3 + gap / 2) * side, 0, 0),
            **keys,
        )
        for number, side in enumerate((-1, 1))
    ]


@pytest.mark.parametrize(
    ("shape", "material"),
    [
        (Sphere(radius=1.5), None),
        (Capsule(radius=1, height=1.5, rotation=(0, 0, 30)), None),
        (Cylinder(radius=1, height=2, position=(0, 0.4, 0)), "wood"),
        (Box(size=(3, 2, 1)), "concrete"),
    ],
)
def test_pieces_in_their_places_look_like_the_whole(renderer, shape, material):
    whole = picture(renderer, frame_of(Fracture(name="whole", shapes=(shape,), material=material)))
    assert differs(whole, picture(renderer, frame_of(*halves(shape, 0, material=material))), by=20).mean() < 0.006


def test_a_fresh_face_has_the_inner_colour_or_a_paler_one(renderer):
    camera = Camera(position=(8, 0, 0), target=(0, 0, 0))
    inner, paler = (
        picture(renderer, frame_of(halves(CUBE[0], 0, color="#206020", inner_color=own)[0]), camera)
        for own in ("#ff00ff", None)
    )
    whole = picture(renderer, frame_of(Rigid(shapes=CUBE, color="#206020")), camera)
    assert magenta(inner)[120, 160] and (paler[120, 160] > whole[120, 160] + 20).all()


def test_pieces_share_their_draw_calls_and_show_their_own_collision_shapes(renderer):
    pieces, calls = halves(CUBE[0], 2), []
    for shown in (pieces, pieces[:1]):
        plain = picture(renderer, frame_of(*shown))
        calls.append(renderer.draw_calls)
    wired = picture(renderer, frame_of(pieces[0]), collision_shapes=True)
    body = differs(plain, picture(renderer, frame_of()))
    assert calls[0] == calls[1] and box_around(differs(wired, plain)) == approx(box_around(body), abs=2)


def test_a_mesh_still_breaks_in_the_picture_after_its_file_has_gone(renderer, tmp_path):
    trimesh.creation.icosphere(2).export(file := tmp_path / "ball.obj")
    shape = Mesh(file=str(file))
    whole = picture(renderer, frame_of(Fracture(name="whole", shapes=(shape,))))
    file.unlink()
    assert differs(whole, picture(renderer, frame_of(*halves(shape, 0)), collision_shapes=True), by=20).mean() < 0.006


def test_several_bodies_can_be_outlined(renderer):
    frame = frame_of(*(Rigid(position=(x, 0, 0)) for x in (-2.5, 0, 2.5)))
    marked = differs(picture(renderer, frame, selected=0, also_selected=frozenset({2})), picture(renderer, frame))
    assert [third.any() for third in (marked[:, :110], marked[:, 120:200], marked[:, 210:])] == [True, False, True]
