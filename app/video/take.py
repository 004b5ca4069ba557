"""A stretch of play, as what is needed to play it again."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from app.commands.added_nodes import adds_many, with_added_set
from app.commands.scene_setup import edits_for
from app.commands.vary import with_values
from app.video.pace import Pace
from app.video.revisions import Revision, as_events
from physics.model.cuts import Clip
from physics.model.events import Event
from physics.model.names import renamed_in, target_of
from physics.model.scene import Scene, free_name
from physics.model.settings import Camera

if TYPE_CHECKING:
    from physics.simulation import Snapshot


@dataclass(frozen=True, eq=False)
class Take:
    """A scene, its edits and a span of time.

    It goes back to the scene's first step, since a scene made from a later state would not play quite the same.
    """

    scene: Scene
    start: float
    end: float
    edits: tuple[Event, ...] = ()  # Each with its `time`, in order.
    camera: Camera | None = None  # In place of the scene's.
    # Saves playing from the first step: a state at or before the start, and how many of the edits it has had.
    shortcut: tuple[Snapshot, int] | None = None
    is_whole: bool = True  # Else the edits before the shortcut are lost, and it can be played only from there.
    is_built: bool = False  # Its edits at time 0 build the scene, as a script's do, and are no part of the action.
    name: str = ""  # The user's.
    number: int = 0  # Among the takes since the window opened.

    def pace(self, speed: float = 1.0) -> Pace:
        """Return the clock of its video."""
        return Pace(self.scene.slow_motion, self.start, speed)

    def seconds(self, speed: float = 1.0) -> float:
        """Return the length of its video."""
        return self.pace(speed).video_time(self.end)

    @property
    def all_events(self) -> list[Event]:
        """The scene's events, the edits, and the events that those bring."""
        revised = (event for edit in self.edits if isinstance(edit, Revision) for event in edit.events)
        return [*self.scene.events, *self.edits, *revised]

    def under(self, values: Mapping[str, str]) -> Take:
        """Return the same take with some keys set from the first step, or from when their bodies come."""
        if not values:
            return self
        scene, names = self.scene, {node.name: node for node in self.scene.nodes}
        coming = {name: event.add for event in self.all_events if (name := _name_given(event))}
        later = [
            key for key in values if target_of(Event(set=key), names) is None and target_of(Event(set=key), coming)
        ]
        scene = replace(scene, events=tuple(events_under(scene.events, values, self.start)))
        scene = with_values(scene, {key: value for key, value in values.items() if key not in later})
        return dataclasses.replace(self, scene=scene, edits=tuple(events_under(self.edits, values)), shortcut=None)

    def as_scene(self) -> Scene:
        """Return a scene whose video is the take's."""
        events = as_events(self.scene, _with_own_names(self.edits, self.scene), self.end)
        if self.camera:
            events = [event for event in events if not (event.set or "").startswith("camera.")]
        camera = self.camera or self.scene.camera
        if self.start or camera:
            camera = replace(camera or Camera(), start=self.start)
        return replace(
            self.scene,
            events=tuple(events),
            camera=camera,
            duration=self.end,
            clip=Clip(),
            title=self.name or self.scene.title,
        )


def events_under(events: Iterable[Event], values: Mapping[str, str], until: float = math.inf) -> Iterator[Event]:
    """Yield events, so that what they add gets its values at once.

    Up to `until`, those that set the same keys are dropped, as they would make a panel's title untrue.
    """
    for event in events:
        if isinstance(event, Revision):
            yield replace(event, events=tuple(events_under(event.events, values, 0.0)))
            continue
        if adds_many(event):
            for key, value in values.items():
                event = with_added_set(event, edits_for(f"{key}={value}", [_name_given(event) or ""])) or event
            yield event
            continue
        if event.set not in values or event.time is None or event.time > until:
            yield event
        if name := _name_given(event):
            for key in (key for key in values if target_of(Event(set=key), {name: event.add}) == name):
                cue = {"time": event.time, "when": event.when, "key": event.key, "delay": event.delay}
                yield replace(edits_for(f"{key}={values[key]}", [name])[0], **cue)


def _with_own_names(edits: Iterable[Event], scene: Scene) -> list[Event]:
    """Rename what takes up a name that a rename has freed, since a rename carries over to a scene's later events."""
    events, freed = list(edits), set[str]()
    given = (name for event in events if (name := _name_given(event)))
    taken = {*(node.name for node in scene.nodes), *given}
    for index, event in enumerate(events):
        if (name := _name_given(event)) and name in freed:
            taken.add(new := free_name(name, taken))
            events[index] = replace(event, add=replace(event.add, name=new)) if event.add else replace(event, to=new)
            for later in range(index + 1, len(events)):
                if _name_given(events[later]) == name:
                    break
                events[later] = _renamed_in(events[later], name, new, {name: event.add})
        if name and event.set:
            freed.add(event.set.removesuffix(".name"))
    return events


def _renamed_in(edit: Event, old: str, new: str, nodes: Mapping[str, object]) -> Event:
    if isinstance(edit, Revision):
        return replace(edit, events=tuple(renamed_in(event, old, new, nodes) for event in edit.events))
    return renamed_in(edit, old, new, nodes)


def _name_given(event: Event) -> str | None:
    """Return the name that an event gives, by adding or by renaming."""
    return event.add.name if event.add else event.to if (event.set or "").endswith(".name") else None
