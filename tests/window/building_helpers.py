"""A paused yard to build in, and a check that nothing in it overlaps."""

import numpy as np
from editing_helpers import FLOOR, editor_of, ray

from app.window.controller import edits
from app.window.tools.machines import MACHINES
from app.window.tools.stamps import STAMPS
from app.window.types.table import PALETTE_ENTRIES


def yard(*bodies, **more):
    editor = editor_of(FLOOR, *bodies, **more)
    editor.pause()
    return editor


def drop(editor, tile, at, eye=(0, 4, 8)):
    """Drop a tile where a point is seen from the side `eye`, and return the name that is then selected."""
    edits.add_from_palette(editor, (PALETTE_ENTRIES | STAMPS | MACHINES)[tile], ray(np.add(at, eye), at))
    return editor.selected


def place_of(editor, name):
    return editor.session.sim.get(name, "position")


def steps_of_undo(editor):
    return len(editor.session.playhead.history.done)


def stir_of(editor, steps=20):
    """Return how far any body strays in some steps, beyond falling. What starts inside another is pushed out."""
    sim = editor.session.sim
    before = sim.moving()[1][:, :3].copy()
    editor.session.playhead.step(steps)
    moved = sim.moving()[1][:, :3] - before
    editor.reset()
    return max(abs(moved[:, ::2]).max(initial=0), moved[:, 1].max(initial=0))
