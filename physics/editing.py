"""Edits of specs and scenes. Nothing here changes its argument, or needs a kernel."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Final, TypeVar, cast

from msgspec.structs import replace

from physics.errors import SceneError
from physics.mass import geometries_of, mass_properties
from physics.model.bodies import Rigid
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.fields import GateField
from physics.model.keys import Spec, type_name
from physics.model.nodes import Node
from physics.model.scene import Scene, free_name
from physics.model.settings import Camera
from physics.model.shapes import BaseShape
from physics.paths import index_of, split_path, unknown_name, value_at

SomeSpec = TypeVar("SomeSpec", bound=Spec)
NAMING_KEYS: Final = ("when", "on", "remove", "grab", "release")


def with_key(spec: SomeSpec, keys: tuple[str, ...], value: object, place: str) -> SomeSpec:
    """The spec with one value changed, checked. `mass` and `density` replace each other."""
    changed = checked(_with(spec, keys, value, place), type(spec), place)
    if isinstance(changed, Rigid) and keys in (("mass",), ("density",)) and value is not None:
        return cast(SomeSpec, _in_proportion(cast(Rigid, spec), changed))
    return changed


def _with(whole: Any, keys: tuple[str, ...], value: object, place: str) -> Any:
    if not keys:
        return value
    key = keys[0]
    if isinstance(whole, Mapping) and len(keys) == 1:
        return {**whole, key: value}
    part = _with(value_at(whole, (key,), place), keys[1:], value, f"{place}.{key}")
    if isinstance(whole, Mapping):
        return {**whole, key: part}
    if not isinstance(whole, Spec):
        index = index_of(key, len(whole), place)
        return (*whole[:index], part, *whole[index + 1 :])
    if isinstance(whole, Rigid | BaseShape) and key in ("mass", "density") and part is not None:
        whole = replace(whole, mass=None, density=None)
    return replace(whole, **{key: part})


def _in_proportion(before: Rigid, after: Rigid) -> Rigid:
    """Where shapes have weights of their own, a new mass or density scales them all, and keeps the balance."""
    if not any(shape.mass or shape.density for shape in before.shapes):
        return after
    shapes = tuple(
        shape if shape.mass or shape.density else replace(shape, density=before.density) for shape in before.shapes
    )
    if after.density is None:
        return replace(after, shapes=shapes)
    volume = mass_properties(before, geometries_of(before.shapes, False, before.name)).volume
    return checked(replace(after, shapes=shapes, density=None, mass=after.density * volume), Rigid, before.name)


def named(node: Node, taken: Collection[str]) -> Node:
    """The node with a name that is its own: made up if it has none."""
    if node.name in taken:
        raise SceneError(f'{node.name}.name: "{node.name}" is taken; each name must be unique')
    return node if node.name else replace(node, name=free_name(type_name(node), taken))


def check_new_name(old: str, new: str, taken: Collection[str]) -> None:
    if new != old and (not new or new in taken):
        raise SceneError(
            f'{old}.name: "{new}" is taken; each name must be unique' if new else f"{old}.name: it cannot be empty"
        )


def target_of(event: Event, names: Collection[str]) -> str | None:
    """The name that a `set` event changes, if it is among `names`."""
    try:
        return split_path(event.set or "", names)[0]
    except SceneError:
        return None


def renamed_in(event: Event, old: str, new: str, names: Collection[str]) -> Event:
    """`names` are those from before."""
    changes = {key: new for key in NAMING_KEYS if getattr(event, key) == old}
    if event.set and target_of(event, names) == old:
        changes["set"] = new + event.set[len(old) :]
    return replace(event, **changes) if changes else event


def possible_events(events: Iterable[Event], nodes: Iterable[Node]) -> tuple[Event, ...]:
    """Without the events that name something which is neither there nor yet to come."""
    events = tuple(events)
    names = {node.name for node in nodes} | {event.add.name for event in events if event.add}
    names |= {event.to for event in events if event.set and event.set.endswith(".name") and isinstance(event.to, str)}
    return tuple(
        event
        for event in events
        if (event.set is None or target_of(event, names) is not None)
        and all(getattr(event, key) in names for key in NAMING_KEYS if getattr(event, key) is not None)
    )


def with_nodes(scene: Scene, nodes: Collection[Node]) -> Scene:
    return replace(
        scene,
        bodies=tuple(node for node in nodes if not isinstance(node, GateField)),
        fields=tuple(node for node in nodes if isinstance(node, GateField)),
    )


def edited(scene: Scene, edit: Event) -> Scene:
    """The scene after a `set`, an `add` or a `remove`."""
    edit = checked(edit, Event)
    nodes, events = {node.name: node for node in scene.nodes}, scene.events
    if edit.add is not None:
        node = named(edit.add, nodes)
        nodes[node.name] = node
    elif edit.remove is not None:
        if nodes.pop(edit.remove, None) is None:
            raise unknown_name(edit.remove, nodes)
        events = possible_events(events, nodes.values())
    else:
        name, keys = split_path(edit.set or "", nodes)
        if name == "world":
            return replace(scene, world=with_key(scene.world, keys, edit.to, name))
        if name == "camera":
            return replace(scene, camera=with_key(scene.camera or Camera(), keys, edit.to, name))
        nodes[name] = node = with_key(nodes[name], keys, edit.to, name)
        check_new_name(name, node.name, nodes)
        events = tuple(renamed_in(event, name, node.name, nodes) for event in events)
    return replace(with_nodes(scene, nodes.values()), events=events)
