"""Makes scenes from files and from plain data."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from physics.errors import SceneError
from physics.geometry.mesh_formats import FORMATS
from physics.model.checking import checked_scene
from physics.model.scene import Scene
from scenes.lenient_json import parse
from scenes.mesh_paths import absolute_path, with_mesh_paths


def from_dict(data: Mapping[str, Any], folder: str | os.PathLike[str] | None = None) -> Scene:
    """A scene from what a scene file holds. Mesh files are relative to `folder`, or else to the working folder."""
    return with_mesh_paths(checked_scene(data), lambda file: absolute_path(file, Path(folder or "")))


def read_file(path: Path) -> Scene:
    """Raises OSError if the file cannot be read."""
    try:
        if path.suffix.lower() in FORMATS and path.is_file():
            raise SceneError("this is a mesh, not a scene; add it to one, such as: pool --drop MESH")
        # A scene that is reached through a link finds its meshes beside the real file, where saving puts them.
        return from_dict(parse(path.read_bytes()), path.resolve().parent if path.is_symlink() else path.parent)
    except ValueError as error:
        raise SceneError(f"{path}: {error}") from None
