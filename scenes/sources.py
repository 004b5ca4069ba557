"""Finds the scene that a user means: a file, or one from the gallery."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

from physics.errors import SceneError, suggestion
from physics.geometry.gltf.container import passed_over_in
from physics.model.scene import Scene
from scenes import gallery
from scenes.assets import meshes_of
from scenes.reader import read_file


def load(source: str | os.PathLike[str]) -> Scene:
    """Return the scene in a file or, if there is no such file, the gallery's scene of that name."""
    return load_with_notices(os.fspath(source), logging.getLogger("ballast").warning)


def load_with_notices(name: str, notify: Callable[[str], None]) -> Scene:
    """Load a scene as `load` does, and tell `notify` of what a glTF holds that a scene cannot, or its meshes need."""
    if is_gallery_name(name):
        return gallery.scene(name)
    try:
        scene = read_file(Path(name), notify)
    except FileNotFoundError:
        raise SceneError(_not_found(name)) from None
    except OSError as error:
        reason = "it is a folder, not a scene file" if os.path.isdir(name) else error.strerror  # noqa: PTH112
        raise SceneError(f"{name or 'an empty name'}: it cannot be read: {reason}") from None
    for mesh in meshes_of(scene):
        for notice in passed_over_in(mesh):
            notify(notice)
    return scene


def is_gallery_name(name: str) -> bool:
    """Return whether a name means a scene of the gallery. A file of that name comes first."""
    return name in gallery.names() and not Path(name).is_file()


def _not_found(name: str) -> str:
    path = Path(name)
    try:
        neighbors = sorted(str(file) for file in path.parent.iterdir() if file.suffix.lower() == ".json")
    except OSError:
        neighbors = []
    if path.suffix or path.name != name:
        hint = suggestion(name, neighbors)
        return f"{name}: there is no such file.{hint if 'Did you mean' in hint else ''}"
    return f"{name}: there is no such file or gallery scene.{suggestion(name, [*gallery.names(), *neighbors])}"
