"""What the Events panel and the timeline's menu do: choose, add, change and remove the scene's events."""

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from msgspec.structs import replace

from app.window.controller.driving import change
from app.window.controller.editor import Editor
from app.window.document import clips, new_events
from app.window.document.session import Session
from physics.geometry.arrays import Floats
from physics.model.events import Event

Remake = Callable[[Session, Event], Event]


class EventEdits:
    """Holds the event that is being edited. Each change is a step of undo, and holds in the running scene at once."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._chosen: tuple[Session, int] | None = None
        self.wants_showing = False  # The panel should come to the front.

    @property
    def index(self) -> int | None:
        """The chosen event's place among the scene's."""
        session, index = self._chosen or (None, 0)
        return index if session is self._editor.session and index < len(session.opening.events) else None

    @property
    def spot(self) -> Floats:
        """Where the user is looking."""
        return np.array(self._editor.camera.target)

    def note_on(self, event: Event) -> str:
        """Return why an event will not act in this run, if so."""
        sim = self._editor.session.sim
        if event.key or any(waiting.event == event for waiting in sim.schedule.pending):
            return ""
        if event.when is not None:
            return "Its gate has been entered, so it acts again after Reset." * sim.was_entered(event.when)
        return "Its time has passed, so it acts after Reset." * (
            (event.time or 0) < sim.time - sim.settings.timestep / 2
        )

    def choose(self, index: int | None, show: bool = False) -> None:
        self._chosen = None if index is None else (self._editor.session, index)
        self.wants_showing |= show

    def add(self, trigger: new_events.Trigger, time: float | None = None) -> None:
        """Add and choose an event that suits the selection. For one at a time the scene waits, before that time."""
        editor = self._editor
        if time is not None and time < editor.session.sim.time:
            editor.seek(time)
            time = math.ceil(editor.session.sim.time * 100 - 1e-6) / 100
        elif trigger == "time":
            editor.pause()
        selection, spot = editor.selection, self.spot

        def make(session: Session) -> Event:
            event = new_events.first_event(session, trigger, selection, spot)
            return event if time is None else replace(event, time=round(time, 2))

        self._append("Add an event", make)

    def duplicate(self, index: int) -> None:
        def make(session: Session) -> Event:
            event = session.opening.events[index]
            if event.add is None:
                return event
            return replace(event, add=replace(event.add, name=session.free_name(event.add.name)))

        self._append("Duplicate an event", make)

    def _append(self, label: str, make: Callable[[Session], Event]) -> None:
        opened = self._editor.session

        def work(session: Session) -> None:
            session.set_events((*session.opening.events, session.checked_event(make(session))), label)
            self._chosen, self.wants_showing = (opened, len(session.opening.events) - 1), True

        change(self._editor, label, work)

    def remake(self, index: int, make: Remake) -> None:
        """Put in an event's place what a function makes of it."""

        def work(session: Session) -> None:
            events = session.opening.events
            if index < len(events) and (new := session.checked_event(make(session, events[index]))) != events[index]:
                before, after = events[:index], events[index + 1 :]
                if (old := events[index].add) and (new.add is None or new.add.name != old.name):
                    before, after = clips.without(session.opening, [index]).events, ()
                    self._chosen = self._chosen and (self._chosen[0], len(before))
                session.set_events((*before, new, *after), "Change an event")

        change(self._editor, "Change an event", work)

    def set(self, index: int, **keys: Any) -> None:
        """Set some keys of an event, and unset those that would contradict them."""
        if keys.get("hold"):
            keys |= {"every": None, "count": None}
        elif "every" in keys:
            keys |= {"hold": None} if keys["every"] else {"count": None}
        self.remake(index, lambda _, event: replace(event, **keys))

    def set_trigger(self, index: int, trigger: new_events.Trigger) -> None:
        selection = self._editor.selection
        self.remake(index, lambda session, event: new_events.with_trigger(session, event, trigger, selection))

    def set_action(self, index: int, action: str, subject: str | None = None) -> None:
        """Give an event another action, which is about a subject, or else its old one or the selection."""
        selection, spot = self._editor.selection, self.spot

        def make(session: Session, event: Event) -> Event:
            old = (event.set or "").rpartition(".")[0], *(name for key, name in event.names.items() if key != "when")
            wanted = [subject] if subject else [*selection, *old]
            return new_events.with_action(event, new_events.acting(session, action, wanted, spot))

        self.remake(index, make)

    def remove(self, indices: Collection[int]) -> None:
        """Remove some events, with those about what only they add."""
        label = "Remove an event" if len(indices) == 1 else f"Remove {len(indices):,} events"
        self._chosen = self._editor.active_clip = None
        change(
            self._editor,
            label,
            lambda session: session.set_events(clips.without(session.opening, indices).events, label),
        )
