"""Edits of a running scene's events, and how a take with those and with a hand's keys becomes one list of events."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from physics.errors import SceneError
from physics.model.events import Event
from physics.model.fields import GateField
from physics.model.keyboard import KEYBOARD, key_name
from physics.model.names import renamed_in
from physics.model.scene import Scene
from physics.playing.triggers import rest_of

if TYPE_CHECKING:
    from physics.simulation import Simulation


class Revision(Event, frozen=True, kw_only=True):
    """An edit that gives a running scene other events. No file holds one."""

    events: tuple[Event, ...] = ()
    entered: Mapping[str, float] = {}  # When each gate had first been entered, by the time that it was made.

    def made_in(self, sim: "Simulation") -> "Revision":
        """Return it with the gates that a simulation has seen entered."""
        gates = (name for name, node in sim.nodes.items() if isinstance(node, GateField) and sim.was_entered(name))
        return replace(self, entered={gate: min(sim.get(gate, "entered").values(), default=0.0) for gate in gates})


def apply_edits(sim: "Simulation", edits: Iterable[Event], note_done: Callable[[int], object] = lambda _: None) -> None:
    """Apply edits as `Simulation.apply_all` does, revisions among them."""
    for kind, run in itertools.groupby(edits, type):
        if kind is not Revision:
            sim.apply_all(run, note_done)
            continue
        for revision in run:
            assert isinstance(revision, Revision)
            sim.revise_events(revision.events)
            note_done(1)


def as_events(scene: Scene, edits: Sequence[Event], end: float) -> list[Event]:
    """Return the events that play as a scene does with some timed edits, up to the time `end`."""
    # Within a step, edits came before the scene's own events.
    made = _with_press_lengths([edit for edit in edits if not isinstance(edit, Revision)], scene, end)
    if not any(isinstance(edit, Revision) for edit in edits):
        return [*made, *scene.events]
    half_step = scene.world.timestep / 2
    terms = _terms_of(scene, edits)
    unkeyed = [event for term in terms if term.event.key is None for event in term.as_it_acted(half_step)]
    return _with_keys_apart([*made, *unkeyed], [term for term in terms if term.event.key is not None], half_step)


def _with_press_lengths(edits: list[Event], scene: Scene, end: float) -> list[Event]:
    """Make one event of a press and its lift, wherever that plays the same: a press runs out before any event acts."""
    played = {key_name(key) for event in scene.events if (key := event.press or event.lift)}
    events, down = list[Event](), dict[str, int]()
    for edit in edits:
        time = edit.time or 0.0
        if edit.press and edit.hold and edit.press not in played:
            down.setdefault(edit.press, len(events))
        elif (place := down.pop(edit.lift or "", None)) is not None and events[-1].time != time:
            events[place] = _lasting(events[place], time)
            continue
        events.append(edit)
    for place in down.values():
        events[place] = _lasting(events[place], end + 2 * scene.world.timestep)
    return events


def _lasting(press: Event, until: float) -> Event:
    return replace(press, hold=None, over=round(until - (press.time or 0.0), 9))


@dataclass
class _Term:
    """An event, and the revisions that brought it and took it away."""

    event: Event
    now: Event  # With the names that its nodes have come to have.
    first: Revision | None = None
    last: Revision | None = None

    @property
    def start(self) -> float:
        return self.first.time or 0.0 if self.first else 0.0

    @property
    def end(self) -> float:
        return self.last.time or 0.0 if self.last else math.inf

    def as_it_acted(self, half_step: float) -> Iterator[Event]:
        """Yield an event at a time or a gate, unless it came too late or went too early. Repeats end when it went."""
        event, gate = self.event, self.event.when
        if self.first and gate in self.first.entered:
            return
        if self.first and event.time is not None and event.time < self.start - half_step:
            if (rest := rest_of(event, self.start - half_step)) is None:
                return
            event = replace(event, time=rest.time, delay=None, count=event.count and event.count - rest.done)
        if self.last is None:
            yield event
            return
        cue = self.last.entered.get(self.now.when or "", math.inf) + half_step if gate else event.time or 0.0
        if (span := self.end - half_step - cue - (event.delay or 0.0)) > 0:
            count = event.every and min(math.ceil(span / event.every), event.count or 1_000_000)
            yield replace(event, count=int(count)) if count else event


def _terms_of(scene: Scene, edits: Sequence[Event]) -> list[_Term]:
    """Return every event that the scene ever had, in the order in which they act."""
    past, live = list[_Term](), [_Term(event, event) for event in scene.events]
    known: dict[str, object] = {node.name: node for node in scene.all_nodes}
    for edit in edits:
        if isinstance(edit, Revision):
            spare: dict[str, list[_Term]] = {}
            for term in reversed(live):
                spare.setdefault(repr(term.now), []).append(term)
            live = [same.pop() if (same := spare.get(repr(new))) else _Term(new, new, edit) for new in edit.events]
            for term in itertools.chain.from_iterable(spare.values()):
                term.last = edit
                past.append(term)
        elif edit.add:
            known[edit.add.name] = edit.add
        elif edit.set and edit.set.endswith(".name"):
            old = edit.set.removesuffix(".name")
            for term in live:
                term.now = renamed_in(term.now, old, edit.to, known)
            known[edit.to] = known.get(old)
    return [*past, *live]


def _with_keys_apart(events: list[Event], keyed: list[_Term], half_step: float) -> list[Event]:
    """Add the events on keys. A file binds a key for good, so what a key did before it was changed gets a spare one."""
    terms: dict[str, list[tuple[int, _Term]]] = {}
    for place, term in enumerate(keyed):
        terms.setdefault(key_name(term.event.key or ""), []).append((place, term))
    pressed = {key_name(key) for event in (*events, *(term.event for term in keyed)) if (key := event.press)}
    spare = (key for key in reversed(KEYBOARD[:36]) if key not in terms and key not in pressed)
    keys = {(key, tuple(place for place, term in own if term.last is None)): key for key, own in terms.items()}
    down: dict[str, str] = {}

    def stand_in(key: str, time: float) -> str:
        bound = tuple(place for place, term in terms.get(key, ()) if term.start <= time + half_step < term.end)
        if key in terms and (key, bound) not in keys:
            if (free := next(spare, None)) is None:
                raise SceneError("its keys were bound in more ways than a file can hold; Reset, and record it again")
            keys[key, bound] = free
        return keys.get((key, bound), key)

    result = []
    for event in events:
        if event.press and event.time is not None:
            key = key_name(event.press)
            down[key] = stand_in(key, event.time)
            event = replace(event, press=down[key])
        elif event.lift and event.time is not None:
            event = replace(event, lift=down.get(key_name(event.lift), event.lift))
        result.append(event)
    return result + [replace(keyed[place].event, key=key) for (_, bound), key in keys.items() for place in bound]
