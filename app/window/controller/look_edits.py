"""Edits of the scene's look. They are saved and can be undone, and the simulation knows nothing of them."""

from functools import partial
from pathlib import Path

from app.window.controller.editor import Editor
from physics.editing import with_key
from physics.model.look import Look
from render.panorama import load_panorama
from scenes.mesh_paths import absolute_path


def set_key(editor: Editor, key: str, value: object) -> None:
    """Set one key of the look. A refused value becomes a notice."""
    if key == "sky_image" and isinstance(value, str):
        load_sky(editor, Path(value))
    else:
        _set_key(editor, key, value)


def load_sky(editor: Editor, path: Path) -> None:
    """Read an image in the background, and then let it light the scene. A bad one only leaves a notice."""
    path = Path(absolute_path(str(path), editor.session.source.parent if editor.session.source else Path()))
    editor.jobs.add(
        f"Loading {path.name}", partial(load_panorama, path), lambda _: _set_key(editor, "sky_image", str(path))
    )


def _set_key(editor: Editor, key: str, value: object) -> None:
    with editor.reporting("look"):
        look = with_key(editor.session.opening.look, (key,), value, "look")
        editor.session.playhead.present(f"Set the look's {key.replace('_', ' ')}", look=look)


def choose_preset(editor: Editor, preset: str) -> None:
    """Give the scene a preset as it comes, with no key of its own."""
    with editor.reporting("look"):
        look = with_key(Look(extras=editor.session.opening.look.extras), ("preset",), preset, "look")
        editor.session.playhead.present(f"Choose the {preset} look", look=look)
