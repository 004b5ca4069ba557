"""Saves scenes as JSON that people can read, in a folder that can be moved."""

import importlib.metadata
import json
import os
from pathlib import Path
from typing import Any, Final

from msgspec import UNSET

from physics.errors import SceneError
from physics.geometry.mesh_files import MESH_SUFFIXES
from physics.model.checking import checked_scene
from physics.model.keys import Spec, keys_of, type_name
from physics.model.scene import FORMAT, Scene
from scenes.assets import copy_to_assets
from scenes.atomic_files import open_atomic, write_failure
from scenes.mesh_paths import with_mesh_paths

_WIDTH: Final = 120
_INDENT: Final = "  "
_compact: Final = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def save(scene: Scene, path: str | os.PathLike[str]) -> None:
    """Write a scene as JSON. Meshes from outside the file's folder are copied to NAME.assets.

    If saving fails, an old file stays as it was.
    """
    scene, path = checked_scene(scene), Path(path)
    if path.suffix.lower() in MESH_SUFFIXES:
        raise SceneError(f"{path}: a scene is saved as JSON; give it a name that ends with .json")
    try:
        with open_atomic(path) as file:
            target = Path(os.path.realpath(path))
            data = data_of(with_mesh_paths(scene, lambda mesh: copy_to_assets(mesh, target)))
            data.pop("version", None)
            head = {"format": FORMAT} | ({"version": installed_version()} if scene.events else {})
            file.write(f"{_format_json(head | data, '', 0)}\n".encode())
    except OSError as error:
        raise SceneError(write_failure(path, error)) from None
    except UnicodeEncodeError as error:
        raise SceneError(
            f"{path}: it cannot be saved: some text is not valid Unicode, near "
            f"{error.object[max(error.start - 20, 0) : error.end]!a}"
        ) from None
    except ValueError as error:
        raise SceneError(f"{path}: it cannot be saved: extras or an event hold what JSON cannot ({error})") from None


def installed_version() -> str:
    """Return Ballast's version, or "unknown" if it is not installed."""
    try:
        return importlib.metadata.version("ballast-sandbox")
    except importlib.metadata.PackageNotFoundError:
        return "unknown"


def data_of(value: Any) -> Any:
    """Return a spec as plain data, without the keys that have their defaults, and with 1 for 1.0."""
    if isinstance(value, Spec):
        data = {"type": type_name(value)} if value.__struct_config__.tag else {}
        for name, key in sorted(keys_of(type(value)).items(), key=lambda pair: pair[0] == "extras"):
            if (item := getattr(value, name)) not in (key.default, UNSET):
                data[key.name] = item if name in ("extras", "to") else data_of(item)
        return data
    if isinstance(value, dict):
        return {name: data_of(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [data_of(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e9 and str(value) != "-0.0":
        return int(value)
    return value


def _format_json(value: Any, indent: str, used: int) -> str:
    """Format a value on one line if that fits or it is a row of numbers, and otherwise an item to a line."""
    line, inner = _compact(value), indent + _INDENT
    if not isinstance(value, dict | list | tuple) or not value or (indent and used + len(line) < _WIDTH):
        return line
    if isinstance(value, dict):
        heads = [f"{inner}{_compact(str(key))}: " for key in value]
        rows = [head + _format_json(item, inner, len(head)) for head, item in zip(heads, value.values(), strict=True)]
    elif all(isinstance(item, int | float) for item in value):
        return line
    else:
        rows = [inner + _format_json(item, inner, len(inner)) for item in value]
    return line[0] + "\n" + ",\n".join(rows) + "\n" + indent + line[-1]
