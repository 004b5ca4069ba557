"""A scene's events: which are still to come, and which are under way. It is immutable, so snapshots share it."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final

import msgspec
import numpy as np

from physics.model.events import TRIGGER_KEYS, Event
from physics.model.keyboard import key_name
from physics.model.names import renamed_in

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
class Pending:
    """An event whose trigger has come, and that waits for its delay or for its next repeat."""

    event: Event
    start: float  # When it first acts.
    done: int = 0  # How often it has.
    is_expiry: bool = False  # It is no event of the scene's, but removes what one has added for a time.

    @property
    def time(self) -> float:
        """When it next acts. A running sum would drift."""
        return self.start + self.done * (self.event.every or 0.0)

    @property
    def needs_key(self) -> bool:
        """Whether it is dropped when its key is let go."""
        event = self.event
        return event.key is not None and (bool(event.hold) or (self.done > 0 and event.count is None))

    def following(self) -> "Pending | None":
        """Return its next repeat, if it has one."""
        has_more = self.event.every is not None and self.done + 1 < (self.event.count or math.inf)
        return replace(self, done=self.done + 1) if has_more else None


@dataclass(frozen=True, eq=False)
class HeldValue:
    """A value that keys hold away from its own."""

    rest: Event  # The `set` that puts it back.
    holders: tuple[Event, ...]  # In the order in which their keys went down.


@dataclass(frozen=True, eq=False)
class Schedule:
    """The events that are still to come, the keys that are down, the eases under way, and the caption."""

    timed: tuple[Event, ...] = ()  # In order of time.
    played: int = 0  # How many of them have been triggered.
    gated: tuple[Event, ...] = ()
    keyed: tuple[Event, ...] = ()
    pending: tuple[Pending, ...] = ()
    down: Mapping[str, float] = field(default_factory=dict)  # When each key goes up; infinite until a `lift`.
    held: tuple[HeldValue, ...] = ()
    numbers: Mapping[str, int] = field(default_factory=dict)  # By stem, the last that a numbered name was given.
    eases: tuple[Ease, ...] = ()
    caption: str = ""
    caption_end: float = 0.0

    @property
    def idle(self) -> bool:
        """Whether a step has nothing to play."""
        return self.played == len(self.timed) and not (self.gated or self.eases or self.pending or self.down)

    def with_events(self, events: Collection[Event]) -> "Schedule":
        """Return the schedule with these as the events whose triggers are yet to come."""
        timed = sorted((event for event in events if event.time is not None), key=lambda event: event.time or 0)
        gated, keyed = ([event for event in events if getattr(event, key) is not None] for key in ("when", "key"))
        return replace(self, timed=tuple(timed), played=0, gated=tuple(gated), keyed=tuple(keyed))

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
        def rename(event: Event) -> Event:
            return renamed_in(event, old, new, known)

        return replace(
            self,
            timed=tuple(map(rename, self.timed)),
            gated=tuple(map(rename, self.gated)),
            keyed=tuple(map(rename, self.keyed)),
            pending=tuple(replace(waiting, event=rename(waiting.event)) for waiting in self.pending),
            held=tuple(HeldValue(rename(value.rest), tuple(map(rename, value.holders))) for value in self.held),
            eases=tuple(replace(ease, edit=rename(ease.edit)) for ease in self.eases),
        )

    def remaining(self, now: float) -> list[Event]:
        """Return the events that are still to come, for a scene that starts now with no key down."""
        change, untriggered = msgspec.structs.replace, dict.fromkeys(TRIGGER_KEYS)
        held = [value.rest.set for value in self.held]
        easing = [
            change(ease.edit, **untriggered | {"time": 0.0}, over=(1 - ease.share_at(now)) * (ease.edit.over or 0))
            for ease in self.eases
            if ease.edit.set not in held
        ]
        showing = [Event(time=0.0, caption=self.caption, over=self.caption_end - now)] if self.caption_end > now else []
        # A take's press goes on if it drives something. It would otherwise only set its events off again.
        driving = {key_name(event.key or "") for event in self.keyed if event.hold or (event.every and not event.count)}
        pressing = [
            Event(time=0.0, press=key, over=max(until - now, 0.0))
            for key, until in self.down.items()
            if until < math.inf and key in driving
        ]
        waiting = [
            change(
                each.event,
                time=max(each.time - now, 0.0),
                when=None,
                key=None,
                delay=None,
                every=each.event.every if each.event.key is None or each.event.count else None,
                count=each.event.count and each.event.count - each.done,
            )
            for each in self.pending
            if not each.needs_key
        ]
        later = [change(event, time=max((event.time or 0) - now, 0.0)) for event in self.timed[self.played :]]
        return [*easing, *showing, *pressing, *waiting, *later, *self.gated, *self.keyed]
