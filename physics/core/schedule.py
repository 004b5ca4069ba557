"""A scene's events: which are still to come, and the values that are easing. It is immutable, so snapshots share it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

import msgspec
import numpy as np

from physics.model.events import Event
from physics.model.names import renamed_in
from physics.model.scene import Scene

CAPTION_SECONDS: Final = 3.0


@dataclass(frozen=True, eq=False)
class Ease:
    """A value on its way from `start` to that of a `set` event, along a smoothstep curve."""

    edit: Event  # Its `time` is when it began.
    start: Any
    has_warned: bool = False  # Of a value that was refused on the way.

    def share_at(self, time: float) -> float:
        """Return how much of its time has passed, up to 1."""
        return min((time - (self.edit.time or 0)) / (self.edit.over or 1) + 1e-12, 1.0)

    def value_at(self, time: float) -> Any:
        share = self.share_at(time)
        if share == 1:
            return self.edit.to
        value = self.start + (np.array(self.edit.to, float) - self.start) * share * share * (3 - 2 * share)
        return round(float(value)) if isinstance(self.start, int) else value.tolist()


@dataclass(frozen=True, eq=False)
class Schedule:
    """The events that are still to come, the eases under way, and the caption."""

    timed: tuple[Event, ...] = ()  # In order of time.
    played: int = 0  # How many of them have acted.
    gated: tuple[Event, ...] = ()
    eases: tuple[Ease, ...] = ()
    caption: str = ""
    caption_end: float = 0.0

    @classmethod
    def of(cls, scene: Scene) -> "Schedule":
        timed = sorted((event for event in scene.events if event.when is None), key=lambda event: event.time or 0)
        return cls(tuple(timed), gated=tuple(event for event in scene.events if event.when is not None))

    @property
    def idle(self) -> bool:
        return self.played == len(self.timed) and not self.gated and not self.eases

    def take_due(
        self, is_due: Callable[[float], bool], was_entered: Callable[[str], bool]
    ) -> tuple["Schedule", list[Event]]:
        """Return the schedule without the events whose time or gate has come, and those events."""
        played = self.played
        while played < len(self.timed) and is_due(self.timed[played].time or 0):
            played += 1
        tripped = [event for event in self.gated if was_entered(event.when or "")]
        if played == self.played and not tripped:
            return self, []
        waiting = tuple(event for event in self.gated if not was_entered(event.when or ""))
        return replace(self, played=played, gated=waiting), [*self.timed[self.played : played], *tripped]

    def without_ease(self, path: str) -> "Schedule":
        return replace(self, eases=tuple(ease for ease in self.eases if ease.edit.set != path)) if self.eases else self

    def renamed(self, old: str, new: str, known: Mapping[str, object]) -> "Schedule":
        return replace(
            self,
            timed=tuple(renamed_in(event, old, new, known) for event in self.timed),
            gated=tuple(renamed_in(event, old, new, known) for event in self.gated),
            eases=tuple(replace(ease, edit=renamed_in(ease.edit, old, new, known)) for ease in self.eases),
        )

    def remaining(self, now: float) -> list[Event]:
        """Return the events that are still to come, for a scene that starts now."""
        change = msgspec.structs.replace
        easing = [
            change(ease.edit, time=0.0, when=None, over=(1 - ease.share_at(now)) * (ease.edit.over or 0))
            for ease in self.eases
        ]
        showing = [Event(time=0.0, caption=self.caption, over=self.caption_end - now)] if self.caption_end > now else []
        later = [change(event, time=max((event.time or 0) - now, 0.0)) for event in self.timed[self.played :]]
        return [*easing, *showing, *later, *self.gated]


def can_ease(value: object) -> bool:
    """Return whether a value is a number, or a list of numbers."""
    parts = value if isinstance(value, list | tuple | np.ndarray) else [value]
    return all(isinstance(part, int | float) and not isinstance(part, bool) for part in parts)
