"""Key paths, such as `ball.shapes.0.radius`: a name, then the keys that lead to one value."""

from collections.abc import Collection, Mapping
from typing import Any, Final

import numpy as np

from physics.errors import SceneError, suggestion
from physics.model.bodies import RESERVED_NAMES
from physics.model.keys import Spec, keys_of
from physics.model.nodes import figure_of_bone, whole_of_piece

AXES: Final = ("x", "y", "z", "w")


def find_split(path: str, names: Mapping[str, object]) -> tuple[str, tuple[str, ...]] | None:
    """Split a path into a name and keys, if it starts with one. Names may hold dots, so the longest that fits wins."""
    parts = path.split(".")
    for count in range(len(parts) - 1, 0, -1):
        name = ".".join(parts[:count])
        if name in names or name in RESERVED_NAMES or figure_of_bone(name, names) or whole_of_piece(name, names):
            return name, tuple(parts[count:])
    return None


def split_path(path: str, names: Mapping[str, object]) -> tuple[str, tuple[str, ...]]:
    """Split a path as `find_split` does, or refuse it."""
    if found := find_split(path, names):
        return found
    if path in names or path in RESERVED_NAMES:
        raise SceneError(f'{path}: a key path is a name and a key, such as "ball.drag"')
    raise unknown_name(path.partition(".")[0], [*names, *RESERVED_NAMES], path)


def unknown_name(name: str, names: Collection[str], place: str = "") -> SceneError:
    """Return the error for a name that nothing has, with the nearest that something does."""
    return SceneError(f'{f"{place}: " if place else ""}nothing is named "{name}".{suggestion(str(name), names)}')


def unknown_key(key: str, known: Collection[str], place: str) -> SceneError:
    """Return the error for a key that does not exist, with the nearest that does."""
    return SceneError(f'{place}.{key}: there is no key "{key}".{suggestion(key, known)}')


def index_of(key: str, count: int, place: str) -> int:
    """Return a position in a list, from a number or from the name of an axis."""
    index = AXES.index(key) if key in AXES else int(key) if key.isdecimal() and len(key) < 10 else -1
    if not 0 <= index < count:
        allowed = f"0 to {count - 1}" + (f", or {', '.join(AXES[:count])}" if count in (3, 4) else "")
        raise SceneError(f'{place}.{key}: there is no item "{key}"; ' + (f"use {allowed}" if count else "it is empty"))
    return index


def value_at(value: Any, keys: tuple[str, ...], place: str) -> Any:
    """Return the value that some keys lead to, through specs, mappings and lists."""
    for key in keys:
        if isinstance(value, Spec):
            if key not in keys_of(type(value)):
                raise unknown_key(key, keys_of(type(value)), place)
            value = getattr(value, key)
        elif isinstance(value, Mapping):
            if key not in value:
                raise unknown_key(key, list(map(str, value)), place)
            value = value[key]
        elif isinstance(value, tuple | list | np.ndarray):
            value = value[index_of(key, len(value), place)]
        else:
            reason = "is not set; give it a whole value first" if value is None else "is one value, and has no parts"
            raise SceneError(f"{place}.{key}: {place} {reason}")
        place = f"{place}.{key}"
    return value
