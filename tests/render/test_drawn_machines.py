"""Joints, rails and fields."""

import numpy as np
import pytest
from msgspec.structs import replace
from pictures import ABOVE, FLOOR, FRONT, MAGENTA, SIZE, box_around, changed, differs, frame_of, magenta, picture, tied
from pytest import approx

from physics.joints.view import JointView
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, WindField
from physics.model.joints import BallJoint, DistanceJoint, HingeJoint, PathJoint
from physics.model.settings import Camera
from physics.model.shapes import Box, Sphere
from render.bounds import framing
from render.camera import project

BOB = Rigid(name="bob", position=(0, -2, 0), shapes=(Sphere(),), color="#20a040")
ARM = HingeJoint(name="arm", a="bob", anchor=(0, 2, 0), axis=(0, 0, 1), color=MAGENTA)
ROD = DistanceJoint(name="rod", a="bob", anchor=(0, -2, 0), anchor_b=(0, 2, 0), color=MAGENTA)
RING = Path(name="ring", points=((2, 0, 0), (0, 2, 0), (-2, 0, 0), (0, -2, 0)), closed=True, color=MAGENTA)
LARGE = (640, 480)


def at(mask, point, camera=FRONT):
    x, y, _ = project(camera, point, mask.shape[1], mask.shape[0]).astype(int)
    return mask[y - 2 : y + 3, x - 2 : x + 3].any()


def drawn(renderer, frame, **options):
    """Return the pixels that differ from those of an empty world."""
    return differs(picture(renderer, frame, size=LARGE, **options), picture(renderer, frame_of(), size=LARGE))


@pytest.mark.parametrize("joint", [ARM, ROD])
@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_pendulum_has_an_arm_that_follows_it_between_frames(renderer, joint, quality):
    before = tied(BOB, joint)
    after = changed(before, centers=[(4.0, 2, 0), (0, 0, 0)], orientations=[(0, 0, 0.5**0.5, 0.5**0.5), (0, 0, 0, 1)])
    start, halfway = (magenta(picture(renderer, after, previous=before, blend=b, quality=quality)) for b in (0, 0.5))
    assert at(start, (0, 0, 0)) and at(start, (0, 2, 0)) and not at(start, (1, 1, 0))
    assert at(halfway, (1, 1, 0)) and not at(halfway, (0, 0, 0))


def test_a_spring_is_wider_than_a_rod_and_a_cord_thinner(renderer):
    joints = replace(ROD, limits=(0, 4)), ROD, replace(ROD, spring_stiffness=10)
    cord, rod, coil = (drawn(renderer, tied(BOB, joint))[200:280].any(axis=0).sum() for joint in joints)
    assert 0 < cord < rod < coil / 3


def test_a_slack_cord_sags(renderer):
    level = replace(ROD, anchor=(-2, 0, 0), anchor_b=(2, 0, 0))
    taut, slack = (drawn(renderer, tied(BOB, replace(level, limits=(0, length)))) for length in (4, 4.6))
    assert at(taut, (0, 0, 0)) and not at(slack, (0, 0, 0)) and at(slack, (0, -0.94, 0))


def test_a_spoke_goes_to_the_nearest_shape_even_from_within_the_bounds(renderer):
    posts = Rigid(name="bob", shapes=tuple(Box(size=(0.4, 4, 0.4), position=(x, 0, 0)) for x in (-3, 3)))
    shown = drawn(renderer, tied(posts, BallJoint(a="bob", anchor=(1, 1, 0))))
    assert at(shown, (2, 1, 0)) and not at(shown, (0.5, 0.5, 0)) and not at(shown, (-1, 1, 0))


def test_hidden_and_broken_joints_are_not_drawn_but_the_overlay_shows_hidden_ones(renderer):
    alone, hidden = picture(renderer, frame_of(BOB)), tied(BOB, replace(ARM, visible=False))
    assert not differs(picture(renderer, hidden), alone).any()
    assert not differs(picture(renderer, frame_of(BOB, ARM), joints=True, selected=1), alone).any()
    for options in ({"joints": True}, {"selected": 1}):
        marks = differs(picture(renderer, hidden, **options), alone)
        assert at(marks, (0, 2, 0)) and at(marks, (0, 0, 0)) and at(marks, BOB.position)


def test_a_greater_force_has_a_longer_arrow(renderer):
    frame, tips = tied(BOB, ARM), []
    for force in (1, 1000):
        frame.view(JointView).forces[0] = force, 0, 0
        tips.append(box_around(drawn(renderer, frame, joints=True)[:200])[1])
    assert 330 < tips[0] < tips[1] - 25


def test_rods_and_rails_cast_shadows(renderer):
    for nodes in ((replace(BOB, visible=False), ROD), (RING,)):
        frame = tied(FLOOR, *nodes) if len(nodes) > 1 else frame_of(FLOOR, *nodes)
        shown, bare = (picture(renderer, own, ABOVE, LARGE) for own in (frame, frame_of(FLOOR)))
        assert (differs(shown, bare) & ~magenta(shown))[:, 335:].sum() > 60


def test_draw_calls_do_not_grow_with_joints(renderer):
    calls = []
    for count in (2, 200):
        bobs = [replace(BOB, name=str(n), position=(n / 200, -2, 0)) for n in range(count)]
        picture(renderer, tied(*bobs, *(replace(ARM, name="", a=bob.name) for bob in bobs)), joints=True)
        calls.append(renderer.draw_calls)
    assert calls[0] == calls[1]


def test_a_bare_dummy_is_a_small_marker_unless_it_only_places_a_label(renderer):
    assert 20 < drawn(renderer, frame_of(Dummy())).sum() < 200
    assert not drawn(renderer, frame_of(Dummy(visible=False))).any()
    assert not magenta(picture(renderer, frame_of(Dummy(label=".", color=MAGENTA)))).any()


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_a_rail_runs_through_its_points_at_any_size(renderer, smooth, scale):
    path = replace(RING, smooth=smooth, points=tuple(map(tuple, np.multiply(RING.points, scale))))
    camera = Camera(position=(0, 0, 8 * scale), target=(0, 0, 0))
    rail = magenta(picture(renderer, frame_of(path), camera))
    assert all(at(rail, point, camera) for point in path.points) and rail.mean() < 0.06
    assert at(rail, (scale, scale, 0), camera) != smooth


def test_a_selected_path_has_handles_of_one_size_and_one_may_be_active(renderer):
    frame, widths = frame_of(replace(RING, position=(1, 0, 0))), []
    for distance in (8, 24):
        camera = Camera(position=(0, 0, distance), target=(0, 0, 0))
        plain, active = (picture(renderer, frame, camera, selected=0, active_point=point) for point in (None, 1))
        box = box_around(differs(plain, active))
        assert box.reshape(2, 2).mean(axis=1) == approx(project(camera, (1, 2, 0), *SIZE)[:2], abs=1.5)
        widths.append(box[1] - box[0])
        assert not differs(plain, picture(renderer, frame, camera, selected=0, active_point=9)).any()
    assert widths[0] == approx(widths[1], abs=1)


def test_a_rider_has_no_line_to_the_origin_of_its_path(renderer):
    frame = tied(BOB, RING, PathJoint(a="bob", b="ring", anchor=BOB.position))
    frame.view(JointView).anchors[0, 1] = 0
    assert not at(drawn(renderer, frame, joints=True), (0, -1, 0))


@pytest.mark.parametrize("frame", [tied(BOB, replace(ARM, anchor=(9, 30, 0))), frame_of(BOB, RING)])
def test_framing_takes_in_anchors_and_rails(frame):
    points = RING.points if RING in frame.nodes.values() else [(9, 30, 0)]
    seen = project(framing(frame, 4 / 3), [BOB.position, *points], *SIZE)[:, :2]
    assert (seen > 0).all() and (seen < SIZE).all() and np.ptp(seen[:, 1]) > SIZE[1] / 2


def test_streaks_drift_with_the_wind_inside_its_box_however_that_is_turned(renderer):
    wind = WindField(size=(4, 4, 0.1), rotation=(0, 0, 90), velocity=(2, 0, 0), color=MAGENTA)
    now, later = (drawn(renderer, frame_of(wind, time=time)) for time in (1, 1.1))
    shift = max(range(-30, 31), key=lambda pixels: (np.roll(now, pixels, axis=1) & later).sum())
    assert shift == approx(project(FRONT, (0.2, 0, 0), *LARGE)[0] - 320, abs=2)
    assert box_around(now)[1] < project(FRONT, (2.05, 0, 0), *LARGE)[0]


@pytest.mark.parametrize("field", [WindField(size=(4, 4, 0.1), velocity=(2, 0, 0)), ForceField(radius=2, push=5)])
def test_a_hidden_field_shows_only_in_the_overlay_or_when_selected(renderer, field):
    frame = frame_of(replace(field, visible=False))
    assert drawn(renderer, frame_of(field)).any() and not drawn(renderer, frame).any()
    assert at(drawn(renderer, frame, fields=True), (2, 0, 0)) and at(drawn(renderer, frame, selected=0), (2, 0, 0))


def test_a_fields_arrows_show_its_direction(renderer):
    def heads(field):
        """Return where along a small arrow on the +X axis most ink lies."""
        x = int(project(FRONT, (1.4, 0, 0), *LARGE)[0])
        ink = drawn(renderer, frame_of(replace(field, visible=False)), fields=True)[235:238, x - 32 : x + 32]
        return np.nonzero(ink)[1].mean()

    assert heads(ForceField(radius=2, push=5)) > heads(ForceField(radius=2, push=-5)) + 10


def test_a_force_field_is_seen_through(renderer):
    inside = Rigid(color=MAGENTA)
    assert at(magenta(picture(renderer, frame_of(inside, ForceField(color="#00ff00")))), (0, 0, 0))
