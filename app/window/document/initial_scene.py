"""Carries the user's edits over to the opening state: the scene that Reset returns to and Save writes.

Names are those of the running simulation. The scene's own events may have added or renamed the node that an edit is
about, or may name one that it renames or removes.
"""

import math
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from app.commands.added_nodes import adds_many
from app.window.document.event_words import names_of
from app.window.document.scene_index import nodes_by_name, possible_holders, with_appended, with_replaced
from physics.editing import with_key, with_path
from physics.errors import SceneError
from physics.model.bodies import RESERVED_NAMES
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.names import named, possible_events, renamed_in, renamed_path, with_end_renamed
from physics.model.nodes import Node, check_ends, ends_of, figure_of_bone
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.simulation import Simulation

_last_sifted: tuple[tuple[Event, ...], tuple[Event, ...]] = (), ()


def naming_events(events: tuple[Event, ...]) -> tuple[Event, ...]:
    """Return the events that add or rename. The last answer is kept, as a take has many and is asked in each frame."""
    global _last_sifted
    if (sifted := _last_sifted)[0] is not events:
        sifted = _last_sifted = events, tuple(e for e in events if e.add is not None or (e.set and _renames(e)))
    return sifted[1]


def names_in(scene: Scene) -> set[str]:
    """Return every name that a scene uses at any time."""
    return names_given(scene).union(nodes_by_name(scene))


def names_given(scene: Scene) -> set[str]:
    """Return the names that a scene's events give."""
    return {event.add.name if event.add else event.to for event in naming_events(scene.events)}


class InitialScene:
    """The opening scene, addressed by the names that the running simulation has now. Each edit returns a new scene."""

    def __init__(self, scene: Scene, sim: Simulation) -> None:
        self._scene, self._sim = scene, sim
        self._nodes = nodes_by_name(scene)
        # What a key or a repeat adds is one of many, so it is forgotten as a shot is.
        self._history = [e for e in naming_events(scene.events) if not adds_many(e) and self._has_acted(e)]

    def events_now(self) -> tuple[Event, ...]:
        """Return the scene's events, with the names that its renames have given so far."""
        events = self._scene.events
        for renaming in filter(_renames, self._history):
            known = _chained(self._sim.nodes, self._nodes)
            events = tuple(renamed_in(event, _old_name(renaming), renaming.to, known) for event in events)
        return events

    def has_all_of(self, event: Event) -> bool:
        """Return whether Reset keeps every node that an event names."""
        return all(map(self.has, names_of(event, self._sim.nodes)))

    def node(self, name: str) -> Node:
        """Return the spec that a node starts out with. One that Reset forgets is given as it is now."""
        first, adding = self._origin(name)
        if adding is not None and adding.add is not None:
            return adding.add
        return self._nodes.get(first) or self._sim.nodes[name]

    def first_name(self, name: str) -> str:
        """Return the name that a node or a bone had before any event renamed it."""
        if figure := figure_of_bone(name, self._sim.nodes):
            return self._origin(figure)[0] + name.removeprefix(figure)
        return self._origin(name)[0]

    def has(self, name: str) -> bool:
        """Return whether Reset keeps a node. It forgets pieces and shots."""
        first, adding = self._origin(figure_of_bone(name, self._sim.nodes) or name)
        return name in RESERVED_NAMES or adding is not None or first in self._nodes

    def with_each(self, keys: tuple[str, ...], values: Mapping[str, object]) -> Scene:
        """Return the scene with a key set on nodes or bones, or else on the world or the camera.

        A `name` can be set on only one node at a time.
        """
        if "world" in values:
            return replace(self._scene, world=with_key(self._scene.world, keys, values["world"], "world"))
        if "camera" in values:
            camera = self._scene.camera or Camera()
            return replace(self._scene, camera=with_key(camera, keys, values["camera"], "camera"))
        if keys == ("name",):
            [(old, new)] = values.items()
            return self._renamed(old, str(new))
        changed: dict[str, Node] = {}
        for name, value in values.items():
            if keys in (("a",), ("b",), ("on",), ("liquid",)) and isinstance(value, str):
                value = self.first_name(value)
            owner = figure_of_bone(name, self._sim.nodes) or name
            node = changed.get(owner) or self.node(owner)
            changed[owner] = with_path({node.name: node}, self.first_name(name), keys, value)
        return self.with_specs(changed)

    def with_values(self, changes: Mapping[str, Mapping[str, Any]]) -> Scene:
        """Return the scene with several keys of several nodes set."""
        nodes = {name: replace(self.node(name), **values) for name, values in changes.items()}
        return self.with_specs({name: checked(node, type(node), name) for name, node in nodes.items()})

    def with_added(self, nodes: Iterable[Node]) -> Scene:
        """Return the scene with more bodies and fields."""
        added: dict[str, Node] = {}
        for node in nodes:
            new = named(checked(node, Node), _chained(added, self._nodes))
            added[new.name] = new
        return with_appended(self._scene, added.values())

    def with_held(self, node: Node) -> Scene:
        """Return the scene with one more joint or thruster. One on what an event adds comes by an event of its own."""
        ends = [figure_of_bone(end, self._sim.nodes) or end for end in ends_of(node).values()]
        adding = [event for end in ends if end in self._sim.nodes and (event := self._origin(end)[1])]
        cues = {(event.when, event.time, event.delay) for event in adding}
        joint = replace(node, **{key: self.first_name(end) for key, end in ends_of(node).items()})
        if not cues:
            joint = named(checked(joint, Node, "add"), self._nodes)
            check_ends(joint, self._nodes)
            return with_appended(self._scene, [joint])
        if len(cues) > 1 and any(when is not None for when, *_ in cues):
            raise SceneError(f"{node.name}: events add its two bodies, and there is no telling which comes last")
        when, time, delay = max(cues, key=lambda cue: (cue[1] or 0.0) + (cue[2] or 0.0))
        return replace(self._scene, events=(*self._scene.events, Event(when=when, time=time, delay=delay, add=joint)))

    def without(self, names: Iterable[str]) -> Scene:
        """Return the scene without some nodes, their joints, and the events about them or about what only those add."""
        gone = set(map(self.first_name, names))
        for _ in range(2):  # A gear goes with a joint, which goes with a body.
            holders = possible_holders(self._scene, gone)
            gone |= {node.name for node in holders if not gone.isdisjoint(self._ends_of(node))}
        scene = with_replaced(self._scene, dict.fromkeys(gone))
        events = tuple(event for event in self._scene.events if event.add is None or event.add.name not in gone)
        while len(possible := possible_events(events, nodes_by_name(scene))) < len(events):
            events = possible
        return replace(scene, events=events)

    def _ends_of(self, node: Node) -> list[str]:
        return [figure_of_bone(end, self._nodes) or end for end in ends_of(node).values()]

    def _has_acted(self, event: Event) -> bool:
        if event.time is not None:
            return event.time + (event.delay or 0.0) < self._sim.time
        if event.add is not None:
            return event.add.name not in self._nodes or self._was_entered(event.when)
        return _old_name(event) not in self._sim.nodes or self._was_entered(event.when)

    def _was_entered(self, gate: str | None) -> bool:
        return gate is not None and gate in self._sim.nodes and bool(self._sim.get(gate, "entered"))

    def _origin(self, name: str) -> tuple[str, Event | None]:
        """Return the name that a node first had, and the event that added it. A name may pass from node to node."""
        history = self._history
        while giving := [event for event in history if name == (event.add.name if event.add else event.to)]:
            latest = max(reversed(giving), key=lambda event: math.inf if event.time is None else event.time)
            if latest.add is not None:
                return name, latest
            name, history = _old_name(latest), list(_before(latest, history))
        return name, None

    def with_specs(self, changed: Mapping[str, Node]) -> Scene:
        """Return the scene with other starting specs for some nodes."""
        nodes, events = {}, self._scene.events
        for name, node in changed.items():
            first, adding = self._origin(name)
            if adding is not None:
                events = tuple(replace(event, add=node) if event is adding else event for event in events)
            else:
                nodes[first] = node
        return replace(with_replaced(self._scene, nodes), events=events)

    def _renamed(self, old: str, new: str) -> Scene:
        def updated(event: Event) -> Event:
            if event.add is not None and event.add.name == old:
                event = replace(event, add=replace(event.add, name=new))
            elif _renames(event) and event.to == old:
                event = replace(event, to=new)
            return renamed_in(event, old, new, known)

        known = _chained(self._sim.nodes, self._nodes, dict.fromkeys(names_given(self._scene)))
        nodes = {node.name: with_end_renamed(node, old, new, known) for node in possible_holders(self._scene, [old])}
        if old in self._nodes:
            nodes[old] = replace(nodes.get(old, self._nodes[old]), name=new)
        charts = tuple(
            replace(chart, watch=tuple(renamed_path(path, old, new, known) for path in chart.watch))
            for chart in self._scene.charts
        )
        return replace(with_replaced(self._scene, nodes), events=tuple(map(updated, self._scene.events)), charts=charts)


def _chained(*nodes: Any) -> Mapping[str, Any]:
    """Return several mappings as one, in which the first to have a name gives its node."""
    return ChainMap(*nodes)


def _renames(event: Event) -> bool:
    return (event.set or "").endswith(".name") and isinstance(event.to, str)


def _old_name(renaming: Event) -> str:
    return (renaming.set or "").removesuffix(".name")


def _before(last: Event, events: list[Event]) -> Iterable[Event]:
    """Yield the events that may have acted before `last`. When a gate set one off is not known."""
    place = events.index(last)
    for index, event in enumerate(events):
        if index != place and (event.time is None or last.time is None or (event.time, index) < (last.time, place)):
            yield event
