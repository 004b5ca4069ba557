"""Finds and rewrites the paths of mesh files in a scene: in the keys that are declared `mesh_file`, at any depth."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Final, TypeVar, get_args

from msgspec import inspect
from msgspec.structs import replace

from physics.model.events import Event
from physics.model.keys import Key, Spec, keys_of
from physics.model.nodes import Node
from physics.model.scene import Scene

SomeSpec = TypeVar("SomeSpec", bound=Spec)
PathChange = Callable[[str], str]

# The last key of a key path, before any index into it.
_LAST_KEY: Final = re.compile(r"\.([a-z_]+)(?:\.\d+)?\Z")


def absolute_path(file: str, folder: Path) -> str:
    """Resolve a path from a folder. A backslash parts folders, as on Windows, unless a file has one in its name."""
    if "\\" in file and not os.path.lexists(folder / file):
        file = file.replace("\\", "/")
    path = (folder / file).absolute()
    # The system decides what ".." means after a link.
    return str(Path(os.path.realpath(path.parent)) / path.name if ".." in path.parts and "\0" not in file else path)


def with_mesh_paths(scene: Scene, change: PathChange) -> Scene:
    """Return the scene with `change` applied to its mesh paths. That is called once for each distinct path."""
    change = functools.cache(change)
    return replace(
        scene,
        look=_spec_with_paths(scene.look, change),
        bodies=tuple(_spec_with_paths(body, change) for body in scene.bodies),
        events=tuple(event_with_mesh_paths(event, change) for event in scene.events),
    )


def event_with_mesh_paths(event: Event, change: PathChange) -> Event:
    """Return an event with `change` applied to the mesh paths in what it adds or sets."""
    if event.add is not None:
        return replace(event, add=_spec_with_paths(event.add, change))
    if event.set is None or ".extras." in event.set or not (last := _LAST_KEY.search(event.set)):
        return event
    return replace(event, to=_plain_with_paths(last[1], event.to, change)) if last[1] in _path_key_names() else event


def _spec_with_paths(spec: SomeSpec, change: PathChange) -> SomeSpec:
    changed = {}
    for key in _path_keys(type(spec)):
        if (value := getattr(spec, key.name)) and (new := _value_with_paths(key, value, change)) != value:
            changed[key.name] = new
    return replace(spec, **changed) if changed else spec


def _value_with_paths(key: Key, value: Any, change: PathChange) -> Any:
    if isinstance(value, Spec):
        return _spec_with_paths(value, change)
    if isinstance(value, tuple):
        return tuple(_value_with_paths(key, item, change) for item in value)
    if isinstance(value, dict):
        return {name: _value_with_paths(key, item, change) for name, item in value.items()}
    return change(value) if key.mesh_file and isinstance(value, str) else value


def _plain_with_paths(name: str, value: Any, change: PathChange) -> Any:
    """Rewrite the `to` of an event. It is plain data for a node of unknown type, so the key's name must decide."""
    if (is_file := _path_key_names().get(name)) is None:
        return value
    if isinstance(value, list | tuple):
        return [_plain_with_paths(name, item, change) for item in value]
    if isinstance(value, dict):
        return {inner: _plain_with_paths(inner, item, change) for inner, item in value.items()}
    return change(value) if is_file and isinstance(value, str) and value else value


@functools.cache
def _path_keys(spec: type[Spec]) -> tuple[Key, ...]:
    """Return the keys that hold a mesh path, or specs that do."""
    return tuple(key for key in keys_of(spec).values() if key.mesh_file or any(map(_path_keys, _specs_in(key.kind))))


@functools.cache
def _path_key_names() -> dict[str, bool]:
    """Map the name of each path key, of any type of node or its parts, to whether it holds a path itself."""
    names: dict[str, bool] = {}
    specs = list(get_args(Node))
    for spec in specs:
        for key in _path_keys(spec):
            names[key.name] = names.get(key.name, False) or key.mesh_file
            specs += _specs_in(key.kind)
    return names


def _specs_in(kind: inspect.Type) -> Iterator[type[Spec]]:
    """Yield the classes of spec that a value of some kind may be, or may list."""
    match kind:
        case inspect.StructType(cls=spec) if issubclass(spec, Spec):
            yield spec
        case inspect.Metadata(type=one) | inspect.VarTupleType(item_type=one) | inspect.DictType(value_type=one):
            yield from _specs_in(one)
        case inspect.UnionType(types=several) | inspect.TupleType(item_types=several):
            for one in several:
                yield from _specs_in(one)
