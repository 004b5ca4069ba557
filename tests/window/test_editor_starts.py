"""What a move in a pause does to the start of bodies that the scene has carried away from it."""

import numpy as np
import pytest
from editing_helpers import BALL, FLOOR, drag, editor_of, step

from app.window.controller import edits
from app.window.controller.gesture import gizmo_of

CRATE = {"type": "rigid", "name": "crate", "position": [0, 3, 0], "velocity": [0, 0, 1], "angular_velocity": [1, 0, 0]}
WHEEL = {**BALL, "name": "wheel", "position": [0, 3, -1.2], "velocity": [0, 0, 1]}
AXLE = {"type": "wheel", "name": "axle", "a": "wheel", "b": "crate", "anchor": [0, 3, -1.2]}


def fallen(*bodies, **more):
    editor = editor_of(FLOOR, *bodies, **more)
    editor.kit.snap = True
    step(editor, 30)
    return editor


def pull(editor, axis, metres):
    editor.use("move")
    tip = next(handle.line[-1] for handle in gizmo_of(editor).handles if handle.axis == axis)
    drag(editor, tip, tip + metres * np.eye(3)[axis])


def start_of(editor, name, key="position"):
    editor.reset()
    return editor.session.sim.get(name, key).tolist()


@pytest.mark.parametrize("axis", [0, 1])
def test_an_arrow_changes_the_start_along_its_own_axis_alone(axis):
    editor = fallen(CRATE)
    editor.selected = "crate"
    pull(editor, axis, 1.0)
    wanted = [0, 3, 0]
    wanted[axis] = editor.session.sim.get("crate", "position")[axis]
    assert start_of(editor, "crate") == pytest.approx(wanted, abs=1e-5)
    assert start_of(editor, "crate", "rotation") == pytest.approx([0, 0, 0])


def test_a_plain_drag_sideways_keeps_the_starting_height():
    editor = fallen(CRATE)
    at = editor.session.sim.get("crate", "position")
    drag(editor, at, np.add(at, (2, 0, 0)))
    assert start_of(editor, "crate") == pytest.approx([2, 3, 0], abs=0.15)


def test_a_ring_turns_the_start_and_keeps_out_the_tumble():
    editor = fallen(CRATE)
    editor.selected = "crate"
    editor.use("rotate")
    gizmo = gizmo_of(editor)
    drag(
        editor,
        gizmo.center + gizmo.size * np.array([0.8, 0.6, 0]),
        gizmo.center + gizmo.size * np.array([0.26, 0.97, 0]),
    )
    x, y, z = start_of(editor, "crate", "rotation")
    assert (x, y) == pytest.approx((0, 0), abs=1e-4) and 29 < z < 46
    assert start_of(editor, "crate") == pytest.approx([0, 3, 0])


def test_several_bodies_keep_their_starting_arrangement():
    editor = fallen(CRATE, {**BALL, "position": [2, 1, 0], "velocity": [3, 0, 0]})
    editor.select(["crate", "ball"])
    pull(editor, 0, 1.0)
    assert start_of(editor, "crate") + start_of(editor, "ball") == pytest.approx([1, 3, 0, 3, 1, 0])


@pytest.mark.parametrize("typed", [False, True])
def test_a_machine_keeps_its_starting_height_and_its_joints(typed):
    editor = fallen(CRATE, WHEEL, joints=[AXLE])
    editor.selected = "crate"
    edits.set_key(editor, "crate", ("position", "x"), 1.0) if typed else pull(editor, 0, 1.0)
    assert start_of(editor, "crate") == pytest.approx([1, 3, 0], abs=1e-4)
    assert start_of(editor, "wheel") == start_of(editor, "axle", "anchor") == pytest.approx([1, 3, -1.2], abs=1e-4)
