"""A scene's timed events, gathered into the clips that the timeline shows, moves and deletes."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from msgspec.structs import replace

from app.window.common.values import as_json
from app.window.document.initial_scene import naming_events
from physics.model.events import Event
from physics.model.names import possible_events
from physics.model.scene import Scene

# Like events that follow each other this closely (s) were one drag of the hand.
GAP: Final = 0.3


@dataclass(frozen=True)
class EventClip:
    """Timed events that are shown, moved and removed as one, such as those of one grab."""

    indices: tuple[int, ...]  # In the scene's events.
    start: float
    end: float
    shown: Event  # The one that it is named after.

    @property
    def title(self) -> str:
        return _title_of(self.shown)


def clips_of(events: tuple[Event, ...]) -> list[EventClip]:
    """Gather a scene's timed events into clips. Like events that follow each other closely make one."""
    timed = sorted((e.time, index) for index, e in enumerate(events) if e.time is not None)
    runs: list[list[tuple[float, int]]] = []
    going: dict[tuple[str, str], list[tuple[float, int]]] = {}
    for time, index in timed:
        event = events[index]
        subject = ("grab", event.release) if event.release else (event.action, _subject_of(event))
        if event.torque and ("grab", event.on) in going:  # The hand turns what it holds.
            subject = "grab", event.on or ""
        run = going.get(subject)
        # A hand may hold still for any length of time.
        if run is None or (subject[0] != "grab" and time - run[-1][0] > GAP):
            runs.append(run := [])
        run.append((time, index))
        going[subject] = run
        if event.release:
            del going[subject]
    return [
        EventClip(
            tuple(index for _, index in run),
            run[0][0],
            run[-1][0] + _length_of(events[run[-1][1]]),
            events[run[-1][1] if events[run[0][1]].set else run[0][1]],
        )
        for run in runs
    ]


def _subject_of(event: Event) -> str:
    return event.set or event.grab or str(getattr(event, event.action))


def _length_of(event: Event) -> float:
    """Return how long after its time an event is done. One that repeats for ever counts only once."""
    repeats = (event.every or 0.0) * ((event.count or 1) - 1)
    return (event.delay or 0.0) + repeats + (0.0 if event.add else event.over or 0.0)


def _title_of(event: Event) -> str:
    if event.set is not None:
        return f"Set {event.set} to {as_json(event.to)[:60]}"
    subject = event.add.name if event.add else event.on or getattr(event, event.action)
    action = event.action.capitalize() + (" on" if event.on else "")
    return f'{action} "{subject}"' if isinstance(subject, str) else action


def with_moved(scene: Scene, clip: EventClip, start: float) -> Scene:
    """Return the scene with a clip starting at another time."""
    shift, moved = max(start, 0.0) - clip.start, set(clip.indices)
    events = (
        replace(event, time=max(round((event.time or 0.0) + shift, 9), 0.0)) if index in moved else event
        for index, event in enumerate(scene.events)
    )
    return replace(scene, events=tuple(events))


def without(scene: Scene, indices: Collection[int]) -> Scene:
    """Return the scene without some events, and without those about what only they add."""
    gone = set(indices)
    events = tuple(event for index, event in enumerate(scene.events) if index not in gone)
    while naming_events(tuple(scene.events[index] for index in gone)) and len(
        possible := possible_events(events, scene.nodes)
    ) < len(events):
        events = possible
    return replace(scene, events=events)
