"""Edits of the scene's look. They are saved and can be undone, and the simulation knows nothing of them."""

from app.window.controller.editor import Editor
from physics.editing import with_key
from physics.model.look import Look


def set_key(editor: Editor, key: str, value: object) -> None:
    """Set one key of the look. A refused value becomes a notice."""
    with editor.reporting("look"):
        look = with_key(editor.session.opening.look, (key,), value, "look")
        editor.session.playhead.present(f"Set the look's {key.replace('_', ' ')}", look=look)


def choose_preset(editor: Editor, preset: str) -> None:
    """Give the scene a preset as it comes, with no key of its own."""
    with editor.reporting("look"):
        look = with_key(Look(extras=editor.session.opening.look.extras), ("preset",), preset, "look")
        editor.session.playhead.present(f"Choose the {preset} look", look=look)
