"""Triggers: times, gates and keys set events off, and delays and repeats put them off."""

import logging
import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from physics.core.schedule import Pending
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.keyboard import key_name
from physics.playing import holds
from physics.playing.eases import advance_eases, set_or_ease
from physics.playing.spawning import numbered

if TYPE_CHECKING:
    from physics.simulation import Simulation

log = logging.getLogger("ballast")


def play_due(sim: "Simulation") -> None:
    """Play all that is to happen before the coming step. Keys go up first, so that one may go down again."""
    for key in [key for key, until in sim.schedule.down.items() if sim.is_due(until)]:
        lift(sim, key)
    sim.schedule, due = sim.schedule.take_due(sim.is_due, sim.was_entered)
    for event in due:
        _set_off(sim, event, sim.time if event.time is None else event.time)
    # What these set off in turn waits for the next step, so that keys that press each other cannot hang it.
    soon = sim.time + sim.settings.timestep
    coming = [each for each in sim.schedule.pending if each.start < soon and sim.is_due(each.time)]
    for waiting in sorted(coming, key=lambda each: each.time):
        if waiting in (pending := sim.schedule.pending):
            place = pending.index(waiting)
            sim.schedule = replace(sim.schedule, pending=pending[:place] + pending[place + 1 :])
            _play(sim, waiting)
    if sim.schedule.eases:
        advance_eases(sim)


def press(sim: "Simulation", event: Event) -> None:
    """Put a key down, and set off its events. One that is down already only stays down for longer."""
    key, down = key_name(event.press or ""), sim.schedule.down
    seconds = math.inf if event.hold else sim.settings.timestep if event.over is None else event.over
    until = (sim.time if event.time is None else event.time) + seconds
    sim.schedule = replace(sim.schedule, down={**down, key: max(until, down.get(key, 0.0))})
    for bound in () if key in down else sim.schedule.keyed:
        if key_name(bound.key or "") == key:
            _set_off(sim, bound, sim.time)
    if sim.is_due(sim.schedule.down[key]):
        lift(sim, key)


def lift(sim: "Simulation", key: str) -> None:
    """Let a key go: its repeats end, and the values that it holds go back."""
    schedule = sim.schedule
    pending = (
        _without_repeats(each) if _waits_on(each, key) else each
        for each in schedule.pending
        if not (each.needs_key and _waits_on(each, key))
    )
    down = {other: until for other, until in schedule.down.items() if other != key}
    sim.schedule = replace(schedule, pending=tuple(pending), down=down)
    for edit in holds.let_go(sim, key):
        _try(sim, partial(set_or_ease, sim, edit))


def _waits_on(waiting: Pending, key: str) -> bool:
    return waiting.event.key is not None and key_name(waiting.event.key) == key


def _without_repeats(waiting: Pending) -> Pending:
    """Return a delayed event whose key has gone up, to act once. It must not repeat on that key's next press."""
    event = waiting.event
    is_endless = event.every is not None and event.count is None
    return replace(waiting, event=msgspec.structs.replace(event, every=None)) if is_endless else waiting


def revise(sim: "Simulation", events: Collection[Event]) -> None:
    """Give a running scene other events. Those whose time or gate is past do not act, nor do those that are gone.

    A delay or a repeat from a time in the past goes on as if it had been there all along.
    """
    past = sim.time - sim.settings.timestep / 2

    def is_coming(event: Event) -> bool:
        if event.time is not None:
            return sim.steps == 0 or event.time >= past
        return event.when is None or event in sim.schedule.gated or not sim.was_entered(event.when)

    pending = [each for each in sim.schedule.pending if each.is_expiry or each.event in events]
    begun = (
        event for event in events if (event.every or event.delay) and event.time is not None and not is_coming(event)
    )
    waiting = [each.event for each in pending]
    pending += filter(None, (rest_of(event, past) for event in begun if event not in waiting))
    sim.schedule = replace(sim.schedule.with_events(list(filter(is_coming, events))), pending=tuple(pending))


def rest_of(event: Event, time: float) -> Pending | None:
    """Return the first act of a timed event that is not before some time, if it has one."""
    start = (event.time or 0.0) + (event.delay or 0.0)
    if start >= time:
        return Pending(event, start)
    done = math.ceil((time - start) / event.every) if event.every else math.inf
    return Pending(event, start, int(done)) if done < (event.count or math.inf) else None


def put_off(sim: "Simulation", waiting: Pending) -> None:
    """Add to the events that are waiting."""
    sim.schedule = replace(sim.schedule, pending=(*sim.schedule.pending, waiting))


def _set_off(sim: "Simulation", event: Event, time: float) -> None:
    waiting = Pending(event, time + (event.delay or 0.0))
    is_key_on_key = event.key is not None and event.action in ("press", "lift")
    if is_key_on_key or (event.delay and not sim.is_due(waiting.start)):
        put_off(sim, waiting)
    else:
        _play(sim, waiting)


def _play(sim: "Simulation", first: Pending) -> None:
    """Act on an event, as often as it is due, and put off its next repeat. One that fails does not repeat."""
    waiting: Pending | None = first
    while waiting and _try(sim, partial(_act, sim, waiting)):
        waiting = waiting.following()
        if waiting and waiting.needs_key and key_name(waiting.event.key or "") not in sim.schedule.down:
            return
        if waiting and not sim.is_due(waiting.time):
            put_off(sim, waiting)
            return


def _act(sim: "Simulation", waiting: Pending) -> None:
    event = waiting.event
    if event.hold and event.set is not None:
        holds.hold(sim, event)
    elif event.add is not None and (event.key is not None or event.every is not None):
        sim.act(msgspec.structs.replace(event, add=numbered(sim, event.add)))
    elif event.press is not None:
        sim.act(msgspec.structs.replace(event, time=waiting.time))
    elif isinstance(event.explode, str) and event.explode in sim.nodes and sim.is_replaced(event.explode):
        return  # A bomb that has burst is spent.
    elif not waiting.is_expiry or event.remove in sim:  # It may have been removed before its time.
        sim.act(event)


def _try(sim: "Simulation", act: Callable[[], object]) -> bool:
    """Do what an event does, and return whether that worked."""
    try:
        act()
    except SceneError as error:
        # It was valid when the scene was loaded, so an edit or another event has come in between.
        log.warning("An event at %.2f s was skipped. %s", sim.time, error)
        return False
    return True
