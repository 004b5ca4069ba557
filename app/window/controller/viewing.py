"""Flat views along the world's axes, and flying."""

from typing import Final

import numpy as np

from app.window.controller.editor import Editor
from app.window.tools import orbit
from render.camera import axes

# By axis: the view from its positive end, and from its negative end.
VIEW_NAMES: Final = (("Right", "Left"), ("Top", "Bottom"), ("Front", "Back"))
# Each flying key's direction: to the right, up and ahead.
FLYING_KEYS: Final = {"W": (0, 0, 1), "A": (-1, 0, 0), "S": (0, 0, -1), "D": (1, 0, 0), "Q": (0, -1, 0), "E": (0, 1, 0)}
HURRY: Final = 3.0


def look_along(editor: Editor, axis: int, sign: int = 1) -> None:
    """Take the flat view from one end of an axis or, if that is the view already, from the other end."""
    back = sign * np.eye(3)[axis]
    if not editor.is_flat:
        editor.perspective = axes(editor.camera)[2]
    elif np.allclose(axes(editor.camera)[2], back):
        back = -back
    editor.camera, editor.flat_from, editor.flying = orbit.facing(editor.camera, back), back, False


def leave_flat_view(editor: Editor) -> None:
    """Go back to perspective, from the direction that the view had before it was flat."""
    if editor.is_flat:
        editor.camera, editor.flat_from = orbit.facing(editor.camera, editor.perspective), None


def view_name(editor: Editor) -> str:
    """Return the name of the flat view, or nothing in perspective."""
    back = axes(editor.camera)[2]
    return VIEW_NAMES[axis := int(abs(back).argmax())][int(back[axis] < 0)] if editor.is_flat else ""


def toggle_flying(editor: Editor) -> None:
    leave_flat_view(editor)
    editor.flying = not editor.flying


def fly(editor: Editor, keys: list[str], seconds: float, hurry: bool = False) -> None:
    """Move the camera for a time in which some of the flying keys were held."""
    way = np.sum([FLYING_KEYS[key] for key in keys], axis=0)
    if np.any(way):
        editor.camera = orbit.flown(editor.camera, way / np.linalg.norm(way), seconds * (HURRY if hurry else 1))
        editor.flat_from = None
