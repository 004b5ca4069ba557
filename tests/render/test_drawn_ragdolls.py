"""A figure of two bones: a post 2 m tall, which bends at its middle."""

import numpy as np
import pytest
from msgspec.structs import replace
from pictures import FLOOR, FRONT, MAGENTA, SIZE, box_around, changed, color_at, differs, frame_of, magenta, picture
from pytest import approx

from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import quaternion_of
from physics.model.bodies import Rigid
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Sphere
from physics.model.water import Water
from physics.ragdoll.figure import Bone, Figure, SkinPiece
from render.bounds import framing
from render.camera import project
from render.geometry import primitives

# The upper one is turned at rest, which the skin must not be.
BODIES = (
    Rigid(name="lower", position=(0, 0.5, 0), shapes=(Sphere(radius=0.45),), color=MAGENTA),
    Rigid(name="upper", position=(0, 1.5, 0), rotation=(0, 0, 90), shapes=(Sphere(radius=0.45),), color=MAGENTA),
)
BONES = tuple(Bone(body, None, 0, frozenset()) for body in BODIES)


def block(bone):
    """Return a box of skin, textured magenta. Its bone is the second of each vertex's four."""
    vertices, triangles = primitives.box()
    count, texture = len(vertices), np.full((2, 2, 4), (255, 0, 255, 255), "u1")
    corners = vertices[:, :3] * (0.2, 0.5, 0.2) + BODIES[bone].position
    mesh = MeshPiece(corners, vertices[:, 3:], triangles, np.zeros((count, 2)), texture, None, None)
    return SkinPiece(mesh, np.full((count, 4), (1 - bone, bone, 0, 0), "u1"), np.full((count, 4), (0, 1, 0, 0), "f4"))


PLAIN, SKINNED = Figure(BONES, (), None, ()), Figure(BONES, (block(0), block(1)), None, ())
both = pytest.mark.parametrize("figure", [PLAIN, SKINNED], ids=["shapes", "skin"])


def standing(figure, *others, **keys):
    bones = (replace(body, visible=not figure.skin) for body in BODIES)
    return frame_of(Ragdoll(name="doll", **keys), *bones, *others, figures={0: (figure, (1, 2))})


def bent(frame):
    """Return the frame with the upper bone lying level, out to +X."""
    centers, orientations = frame.centers.copy(), frame.orientations.copy()
    centers[2], orientations[2] = (1, 1, 0), quaternion_of((0, 0, 0))
    return changed(frame, centers=centers, orientations=orientations)


def is_magenta(image, point):
    return magenta(color_at(image, FRONT, point))


def test_a_skin_follows_its_bones_in_place_of_their_shapes(renderer):
    upright, level = (picture(renderer, frame) for frame in (standing(SKINNED), bent(standing(SKINNED))))
    assert is_magenta(upright, (0, 1.9, 0)) and not is_magenta(upright, (0.35, 1.5, 0))
    assert is_magenta(level, (1.4, 1, 0)) and not is_magenta(level, (1, 1.35, 0)) and is_magenta(level, (0, 0.5, 0))


def test_figures_that_share_a_skin_move_apart_in_the_same_draw_calls(renderer):
    picture(renderer, standing(SKINNED))
    calls, moved = renderer.draw_calls, [replace(body, position=(2, -body.position[1], 0)) for body in BODIES]
    frame = changed(standing(SKINNED, Ragdoll(), *moved), figures={0: (SKINNED, (1, 2)), 3: (SKINNED, (4, 5))})
    image = picture(renderer, frame)
    assert is_magenta(image, (0, 1.5, 0)) and is_magenta(image, (2, -1.5, 0)) and renderer.draw_calls == calls


@both
def test_a_figure_has_shadows_tints_and_water_like_any_solid(renderer, figure):
    lit, floor = (
        picture(renderer, frame, framing(standing(figure), 1)) for frame in (standing(figure, FLOOR), frame_of(FLOOR))
    )
    assert (differs(lit, floor, 30) & ~magenta(lit)).sum() > 400
    tinted = picture(renderer, changed(standing(figure), frozen=[False, True, False]), tint_frozen=True)
    assert color_at(tinted, FRONT, (0, 0.5, 0)).argmax() == 2 and color_at(tinted, FRONT, (0, 1.5, 0)).argmax() == 0
    wet, dry = (picture(renderer, standing(figure, *water)) for water in ([Water(position=(0, 1, 0))], []))
    assert color_at(wet, FRONT, (0, 0.5, 0))[0] < color_at(dry, FRONT, (0, 0.5, 0))[0] - 30


@both
def test_selecting_a_figure_outlines_it_all_and_a_bone_only_that_bone(renderer, figure):
    frame = standing(figure)
    whole, bone = (box_around(differs(picture(renderer, frame, selected=s), picture(renderer, frame))) for s in (0, 2))
    assert whole[2:] == approx(project(FRONT, [(0, 2, 0), (0, 0, 0)], *SIZE)[:, 1], abs=6)
    assert bone[2:] == approx(project(FRONT, [(0, 2, 0), (0, 1, 0)], *SIZE)[:, 1], abs=6)
    assert bone[1] == approx(project(FRONT, (0.45, 1.5, 0), *SIZE)[0], abs=5)


@both
def test_a_hidden_figure_shows_only_its_collision_shapes(renderer, figure):
    frame, empty = standing(figure, visible=False, label="doll"), picture(renderer, frame_of())
    assert not differs(picture(renderer, frame), empty).any()
    assert differs(picture(renderer, frame, collision_shapes=True), empty).sum() > 200


@both
def test_its_label_and_the_framing_follow_its_bones(renderer, figure):
    plain, labelled = (bent(standing(figure, position=(-50, 0, 0), label=label)) for label in ("", "doll"))
    text = box_around(differs(picture(renderer, plain), picture(renderer, labelled)))
    x, y, _ = project(FRONT, (0.5, 1.45, 0), *SIZE)
    assert text[:2].mean() == approx(x, abs=2) and y - 10 < text[3] < y
    left, right, top, bottom = box_around(magenta(picture(renderer, labelled, framing(labelled, 4 / 3))))
    assert 0 < left < right < SIZE[0] and 0 < top < bottom < SIZE[1] and bottom - top > SIZE[1] / 3
