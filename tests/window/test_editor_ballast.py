"""Float upright, against closed forms and against the engine's own water."""

import math

import numpy as np
import pytest
from editing_helpers import editor_of, settle, told
from pytest import approx

from app.window.common.nodes import pose_of
from app.window.controller.ballasting import float_upright
from app.window.controller.documents import Documents
from physics.geometry.hydrostatics import stability_of
from physics.model.shapes import Box, Cylinder, Sphere

POND = {"type": "water", "name": "pond", "size": [30, 10, 30], "interaction": 0, "drag": 1, "angular_drag": 1}
POST = [{"type": "box", "size": [0.5, 2, 0.7]}]
DRUM = [{"type": "cylinder", "radius": 0.3, "height": 2}]
SPIKE = [{"type": "hull", "points": [[0, -1, 0], [1, 0.6, 0], [-0.3, 1, 0.4], [-0.3, 0.8, -0.5], [0.2, 1, 0.3]]}]
BOAT = [
    {"type": "box", "size": [2, 0.05, 0.8]},
    *({"type": "box", "size": [2, 0.6, 0.05], "position": [0, 0.3, z]} for z in (-0.375, 0.375)),
    *({"type": "box", "size": [0.05, 0.6, 0.8], "position": [x, 0.3, 0]} for x in (-0.975, 0.975)),
    {"type": "box", "size": [0.2, 2, 0.2], "position": [0.4, 1, 0]},
]


def ballasted(shapes, pond=POND, steps=0, **keys):
    editor = editor_of(pond, {"type": "rigid", "name": "body", "shapes": shapes, **keys})
    editor.session.playhead.step(steps + 1)
    float_upright(editor, "body")
    settle(Documents(editor))
    return editor


def heel_after(editor, seconds):
    editor.session.sim.step(60 * seconds)
    return math.degrees(math.acos(min(pose_of(editor.session.sim, "body").turn[1, 1], 1)))


def test_buoyancy_and_metacentre_are_those_of_the_textbook():
    box = stability_of([(Box(size=(3, 2, 1), position=(5, 0, 0)), None)], 1.5)  # A draught of 0.5 m.
    assert box.buoyancy == approx((5, -0.75, 0), abs=3e-4) and box.metacenter == approx(-0.75 + 1 / 6, abs=3e-4)
    drum = stability_of([(Cylinder(radius=1, height=2), None)], math.pi)
    assert drum.metacenter == approx(-0.5 + 1 / 4, abs=1e-3)
    ball = stability_of([(Sphere(radius=1), None)], 1.0)  # At any heel, its buoyancy acts through its centre.
    assert list(ball.highest.values()) == approx([0] * len(ball.highest), abs=0.01)


@pytest.mark.parametrize("density", [100, 500, 900])
@pytest.mark.parametrize("shapes", [POST, DRUM, SPIKE])
def test_what_would_fall_over_floats_upright(shapes, density):
    keys = {"density": density, "rotation": [12, 0, 8]}
    assert heel_after(editor_of(POND, {"type": "rigid", "name": "body", "shapes": shapes, **keys}), 15) > 20
    editor = ballasted(shapes, **keys)
    assert "Moved the centre of mass" in told(editor) and heel_after(editor, 25) < 2


def test_a_boat_that_is_denser_than_water_floats_by_its_hollow():
    editor = ballasted(BOAT, density=1200, position=[0, -0.2, 0], rotation=[4, 0, 0])
    assert heel_after(editor, 15) < 1 and editor.session.sim.get("body", "position")[1] > -0.5


def test_one_that_has_capsized_is_righted_and_undo_takes_the_ballast_out():
    editor = ballasted(POST, steps=600, rotation=[10, 0, 0])
    assert "turned upright" in told(editor) and heel_after(editor, 20) < 2
    editor.undo()
    assert editor.session.opening.bodies[1].center_of_mass is None


def test_it_goes_by_the_liquid_and_says_when_it_can_or_need_do_nothing():
    assert "does not float" in told(editor := ballasted(POST, density=3000)) and not editor.session.unsaved
    assert "does not float" in told(ballasted(POST, density=1000))
    assert "Immovable" in told(ballasted(POST, immovable=True))
    editor = ballasted([{"type": "box", "size": [2, 0.2, 1]}])
    assert "needs no ballast" in told(editor) and not editor.session.unsaved
    editor = ballasted(POST, POND | {"density": 13534}, density=7850, rotation=[10, 0, 0])
    assert heel_after(editor, 20) < 2 and np.isfinite(editor.session.opening.bodies[1].center_of_mass).all()
