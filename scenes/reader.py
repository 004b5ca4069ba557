"""Makes scenes from files and from plain data."""

import mmap
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from physics.errors import SceneError
from physics.file_input import read_limited
from physics.geometry.foreign_files import foreign_kind
from physics.geometry.mesh_formats import GLTF_FILES, MESH_SUFFIXES
from physics.model.amounts import check_amounts
from physics.model.checking import checked_scene
from physics.model.limits import LARGEST_SCENE_FILE
from physics.model.scene import Scene
from scenes.gltf.extensions import PHYSICS
from scenes.lenient_json import parse
from scenes.mesh_paths import absolute_path, with_mesh_paths


def from_dict(data: Mapping[str, Any], folder: str | os.PathLike[str] | None = None) -> Scene:
    """Make a scene from what a scene file holds. Mesh files are relative to `folder`, or else to the working folder."""
    if isinstance(data, Mapping):
        # That key only tells an editor where the JSON Schema is.
        data = {key: value for key, value in data.items() if key != "$schema"}
        check_amounts(data)  # `checked_scene` does this too, but only after it has copied the data.
    return with_mesh_paths(checked_scene(data), lambda file: absolute_path(file, Path(folder or "")))


def is_gltf_scene(path: Path) -> bool:
    """Return whether a file is a glTF with physics, which opens as a scene where any other is dropped as a mesh."""
    if path.suffix.lower() not in GLTF_FILES or not path.is_file():
        return False
    try:
        # Searched, not parsed, so that the window can ask at once.
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = 20 + int.from_bytes(data[12:16], "little") if data[:4] == b"glTF" else len(data)
            return data.find(f'"{PHYSICS}"'.encode(), 0, end) >= 0
    except (OSError, ValueError):
        return False


def read_file(path: Path, notify: Callable[[str], None]) -> Scene:
    """Read a scene from JSON or glTF. Raise OSError if the file cannot be read.

    `notify` hears of what a glTF holds that a scene cannot.
    """
    try:
        if path.suffix.lower() in GLTF_FILES:
            from scenes.gltf.importer import import_scene

            scene, notices = import_scene(path)
            for notice in notices:
                notify(f"{path.name}: {notice}")
            return scene
        if path.suffix.lower() in MESH_SUFFIXES and path.is_file():
            raise SceneError("this is a mesh, not a scene; add it to one, such as: pool --drop MESH")
        if path.is_file() and (kind := foreign_kind(path)):
            raise SceneError(kind)
        # A scene that is reached through a link finds its meshes beside the real file, where saving puts them.
        folder = path.resolve().parent if path.is_symlink() else path.parent
        return from_dict(parse(read_limited(path, LARGEST_SCENE_FILE)), folder)
    except ValueError as error:
        raise SceneError(f"{path}: {error}") from None
