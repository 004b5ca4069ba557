import numpy as np
import pytest
from pictures import FLOOR, changed, frame_of
from pytest import approx

from physics.geometry.rotations import quaternion_of
from physics.model.bodies import Dummy, Rigid
from physics.model.settings import Camera
from physics.model.shapes import Box
from render.bounds import framing
from render.camera import project, ray
from render.geometry.layout import Layout
from render.poses import blend_poses
from render.viewpoint import Viewpoint


@pytest.mark.parametrize("position", [(3, 4, 5), (0, 9, 0), (0, -9, 0), (1e4, 3, 0)])
def test_rays_projections_and_matrices_agree(position):
    camera = Camera(position=position, target=(0, 0, 0))
    origin, direction = ray(camera, 100, 50, 640, 360)
    point = origin + 7 * direction
    assert project(camera, point, 640, 360)[:2] == approx((100, 50))
    # The shaders' matrices work on points that are measured from the camera.
    uniforms = Viewpoint(camera, (640, 360), blend_poses(frame_of(), frame_of(), 1), Layout({}).extents).uniforms()
    clip = np.append(point - origin, 1) @ uniforms["to_clip"]
    assert (clip[:2] / clip[3] * (1, -1) + 1) * (320, 180) == approx((100, 50))
    sight = (100, 360 - 50, 1) @ uniforms["to_sight"]
    assert sight / np.linalg.norm(sight) == approx(direction)


@pytest.mark.parametrize("aspect", [0.5, 2.5])
@pytest.mark.parametrize("size", [0.016, 20])
def test_framing_takes_in_every_body_and_the_ground_below(aspect, size):
    places = size * np.array([(-4, 3, 0), (5, 6, 1)])
    camera = framing(
        frame_of(FLOOR, *(Rigid(shapes=(Box(size=(size,) * 3),), position=tuple(p)) for p in places)), aspect
    )
    seen = project(camera, np.vstack([places, places * (1, 0, 1)]), aspect, 1)[:, :2] / (aspect, 1)
    assert ((seen > 0) & (seen < 1)).all()
    assert np.ptp(seen, axis=0).max() > 0.5


def test_framing_leaves_out_a_floor_made_of_a_huge_box():
    floor = Dummy(shapes=(Box(size=(1000, 1, 1000)),), position=(0, -0.5, 0))
    assert np.linalg.norm(framing(frame_of(floor, Rigid(position=(0, 2, 0))), 1).position) < 15


def test_an_empty_scene_has_a_view():
    assert framing(frame_of(), 1) == framing(frame_of(FLOOR), 1) == Camera()


def test_a_body_turns_evenly_about_its_centre_of_mass_between_frames():
    before = frame_of(Rigid(), offsets=[(2.0, 0, 0)])
    after = changed(before, orientations=[-np.array(quaternion_of((0, 0, 120)))])
    assert blend_poses(before, after, 0.25).origins[0] == approx((-2 * np.cos(np.pi / 6), -1, 0))


def test_what_is_new_or_was_moved_does_not_glide():
    after = frame_of(
        Rigid(position=(4, 0, 0)), Rigid(position=(4, 0, 0)), Rigid(position=(4, 0, 0)), generations=[0, 1, 0]
    )
    assert blend_poses(frame_of(Rigid(), Rigid()), after, 0.5).origins[:, 0] == approx((2, 4, 4))
