"""Carries the user's edits over to the opening state: the scene that Reset returns to and Save writes.

The scene's own events may add the node that an edit is about, or name one that it renames or removes.
"""

from msgspec.structs import replace

from physics.editing import possible_events, renamed_in, with_key, with_nodes
from physics.model.events import Event
from physics.model.scene import Scene


def names_in(scene: Scene) -> set[str]:
    """Every name that the scene uses at any time."""
    return {node.name for node in scene.nodes} | {event.add.name for event in scene.events if event.add is not None}


def with_value(scene: Scene, name: str, keys: tuple[str, ...], value: object, time: float) -> Scene:
    """Sets a key of the world, or of the node that bears `name` at `time`."""
    if name == "world":
        return replace(scene, world=with_key(scene.world, keys, value, name))
    if keys == ("name",):
        return _renamed(scene, name, str(value))
    adding = _event_that_added(scene, name, time)
    if adding is None or adding.add is None:
        nodes = [with_key(node, keys, value, name) if node.name == name else node for node in scene.nodes]
        return with_nodes(scene, nodes)
    changed = replace(adding, add=with_key(adding.add, keys, value, name))
    return replace(scene, events=tuple(changed if event is adding else event for event in scene.events))


def without(scene: Scene, name: str) -> Scene:
    """Removes a node, the events about it, and the events about what only those would add."""
    nodes = [node for node in scene.nodes if node.name != name]
    events = tuple(event for event in scene.events if event.add is None or event.add.name != name)
    while len(possible := possible_events(events, nodes)) < len(events):
        events = possible
    return replace(with_nodes(scene, nodes), events=events)


def _event_that_added(scene: Scene, name: str, time: float) -> Event | None:
    """A name may pass from one node to the next, so this is the latest `add` so far."""
    adding = [event for event in scene.events if event.add is not None and event.add.name == name]
    if past := [event for event in adding if event.time is not None and event.time < time]:
        return max(past, key=lambda event: event.time or 0.0)
    return adding[0] if adding and all(node.name != name for node in scene.nodes) else None


def _renamed(scene: Scene, old: str, new: str) -> Scene:
    def updated(event: Event) -> Event:
        if event.add is not None and event.add.name == old:
            event = replace(event, add=replace(event.add, name=new))
        return renamed_in(event, old, new, names)

    names = names_in(scene)
    nodes = [replace(node, name=new) if node.name == old else node for node in scene.nodes]
    return replace(with_nodes(scene, nodes), events=tuple(map(updated, scene.events)))
