"""Names and sets the nodes that a scene's events add, which are not there at the start."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from physics.editing import with_path
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.key_paths import split_path
from physics.model.names import target_of
from physics.model.nodes import Node, stem_of
from physics.model.scene import Scene


def adds_many(event: Event) -> bool:
    """Return whether an event adds a node each time that it acts, under numbered names."""
    return event.add is not None and (event.key is not None or event.every is not None)


def numbered_node(scene: Scene, name: str) -> Node | None:
    """Return the node that a key or a repeat would add under a name such as "shot 3"."""
    stem = re.sub(r" [1-9]\d*\Z", "", name)
    nodes = (event.add for event in scene.events if event.add and adds_many(event))
    return next((replace(node, name=name) for node in nodes if (node.name or stem_of(node)) in (stem, name)), None)


def with_added_set(event: Event, meanings: Sequence[Event]) -> Event | None:
    """Return an event with a key set on what it adds, by the first edit that is valid; None if it adds no such node."""
    nodes = {event.add.name: event.add} if event.add else {}
    if not nodes or target_of(meanings[0], nodes) in (None, "world", "camera"):
        return None
    errors = []
    for edit in meanings:
        try:
            return replace(event, add=with_path(nodes, *split_path(edit.set or "", nodes), edit.to))
        except SceneError as error:
            errors.append(error)
    raise errors[0]
