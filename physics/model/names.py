"""Keeps the names in a scene unique, and what refers to them right when a node is renamed or removed."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from msgspec.structs import replace

from physics.errors import SceneError
from physics.model.events import Event
from physics.model.key_paths import find_split
from physics.model.nodes import Node, ends_of, figure_of_bone, stem_of, whole_of_piece
from physics.model.scene import Scene, free_name

SomeNode = TypeVar("SomeNode", bound=Node)


def named(node: Node, taken: Collection[str]) -> Node:
    """Return the node with a name that is its own, made up if it has none. Refuse one that is taken."""
    if node.name in taken:
        raise SceneError(f'{node.name}.name: "{node.name}" is taken; each name must be unique')
    return node if node.name else replace(node, name=free_name(stem_of(node), taken))


def check_new_name(old: str, new: str, taken: Collection[str]) -> None:
    """Refuse a rename to a name that is empty or taken."""
    if new != old and (not new or new in taken):
        raise SceneError(
            f'{old}.name: "{new}" is taken; each name must be unique' if new else f"{old}.name: it cannot be empty"
        )


def target_of(event: Event, nodes: Mapping[str, object]) -> str | None:
    """Return the name that a `set` event changes, if it is among `nodes`."""
    found = find_split(event.set or "", nodes)
    return found[0] if found else None


def _renamed(name: str | None, old: str, new: str, nodes: Mapping[str, object]) -> str | None:
    if name is not None and old in (name, figure_of_bone(name, nodes), _whole_of_absent(name, nodes)):
        return new + name[len(old) :]
    return name


def _whole_of_absent(name: str, nodes: Mapping[str, object]) -> str | None:
    """Return the body that a name is a piece of. A body of the scene with a name like a piece's is no piece."""
    is_piece = name not in nodes or getattr(nodes[name], "piece", None) is not None
    return whole_of_piece(name, nodes) if is_piece else None


def with_end_renamed(node: SomeNode, old: str, new: str, nodes: Mapping[str, object]) -> SomeNode:
    """Return a node with another renamed wherever it names it. `nodes` are those from before."""
    ends = ends_of(node)
    return replace(node, **{key: _renamed(name, old, new, nodes) for key, name in ends.items()}) if ends else node


def with_camera_renamed(scene: Scene, old: str, new: str, nodes: Mapping[str, object]) -> Scene:
    """Return the scene with its camera still following the same body, under its new name."""
    camera = scene.camera
    return replace(scene, camera=camera and replace(camera, follow=_renamed(camera.follow, old, new, nodes)))


def renamed_path(path: str, old: str, new: str, nodes: Mapping[str, object]) -> str:
    """Return a key path that leads to the same value once a node is renamed. `nodes` are those from before."""
    target = target_of(Event(set=path), nodes)
    return f"{_renamed(target, old, new, nodes)}{path[len(target) :]}" if target else path


def renamed_in(event: Event, old: str, new: str, nodes: Mapping[str, object]) -> Event:
    """Return an event with a node renamed wherever it names it. `nodes` are those from before."""
    changes: dict[str, Any] = {key: _renamed(name, old, new, nodes) for key, name in event.names.items()}
    if event.set:
        changes["set"] = renamed_path(event.set, old, new, nodes)
    return replace(event, add=event.add and with_end_renamed(event.add, old, new, nodes), **changes)


def _all_exist(names: Iterable[str | None], nodes: Mapping[str, object]) -> bool:
    return all(
        name is None or name in nodes or figure_of_bone(name, nodes) or whole_of_piece(name, nodes) for name in names
    )


def without_loose_ends(nodes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the nodes, less those that name one which is missing or is left out in turn, as a gear's joint may be."""
    kept = {name: node for name, node in nodes.items() if node is None or _all_exist(ends_of(node).values(), nodes)}
    return kept if len(kept) == len(nodes) else without_loose_ends(kept)


class _Held(Mapping[str, Any]):
    """The nodes whose ends all exist: `without_loose_ends`, worked out only for the names that are asked for."""

    def __init__(self, nodes: Mapping[str, Any]) -> None:
        self._nodes, self._is_held = nodes, dict[str, bool]()

    def __getitem__(self, name: str) -> Any:
        node = self._nodes[name]
        if name not in self._is_held:
            self._is_held[name] = True  # It may name itself.
            self._is_held[name] = node is None or _all_exist(ends_of(node).values(), self)
        if not self._is_held[name]:
            raise KeyError(name)
        return node

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, self._nodes)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def possible_events(events: Iterable[Event], nodes: Iterable[Node] | Mapping[str, Node]) -> tuple[Event, ...]:
    """Return the events, less those that name something which is neither there nor yet to come."""
    if not (events := tuple(events)):
        return ()
    there: Any = nodes if isinstance(nodes, Mapping) else {node.name: node for node in nodes}
    added: dict[str, Any] = {event.add.name: event.add for event in events if event.add}
    renames = [event.to for event in events if event.set and event.set.endswith(".name") and isinstance(event.to, str)]
    known = _Held(ChainMap(added, there, dict.fromkeys(renames)))
    return tuple(
        event
        for event in events
        if (event.set is None or target_of(event, known) is not None)
        and (event.add is None or _all_exist(ends_of(event.add).values(), known))
        and _all_exist(event.names.values(), known)
    )
