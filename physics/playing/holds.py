"""Held values: a `set` on a key that goes back when the key is let go. Of several on one value, the latest wins."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec

from physics.core.schedule import HeldValue
from physics.model.checking import plain_data
from physics.model.events import Event
from physics.model.key_paths import AXES, split_path
from physics.model.keyboard import key_name
from physics.model.keys import keys_of
from physics.model.names import target_of
from physics.playing.eases import set_or_ease

if TYPE_CHECKING:
    from physics.simulation import Simulation


def hold(sim: "Simulation", event: Event) -> None:
    """Set a value, and note what it is to go back to."""
    path, others = event.set or "", sim.schedule.held
    before = _held_at(sim, path)
    rest = before.rest if before else Event(set=path, to=_without_holds(sim, path, _resting_value(sim, path)))
    set_or_ease(sim, event)
    now = HeldValue(rest, (*(before.holders if before else ()), event))
    sim.schedule = replace(sim.schedule, held=(*(value for value in others if value is not before), now))


def let_go(sim: "Simulation", key: str) -> list[Event]:
    """Drop a key's holds. Return the sets that hand each value to the key before, or back; they ease as it did."""
    kept, sets = [], []
    for value in sim.schedule.held:
        if target_of(value.rest, sim.nodes) is None:
            continue
        holders = tuple(event for event in value.holders if key_name(event.key or "") != key)
        if holders:
            kept.append(replace(value, holders=holders))
        if not holders or holders[-1] is not value.holders[-1]:
            sets.append(holders[-1] if holders else msgspec.structs.replace(value.rest, over=value.holders[-1].over))
    sim.schedule = replace(sim.schedule, held=tuple(kept))
    # A vector and one of its items may be held by different keys, and putting one back must not undo the other.
    again = [
        value.holders[-1] for value in kept if any(_overlaps(value.rest.set or "", each.set or "") for each in sets)
    ]
    return sets + again


def note_set(sim: "Simulation", path: str, to: object) -> None:
    """Make a value that is set while keys hold it the one that it goes back to."""
    if found := _held_at(sim, path):
        changed = replace(found, rest=Event(set=path, to=plain_data(to)))
        sim.schedule = replace(
            sim.schedule, held=tuple(changed if each is found else each for each in sim.schedule.held)
        )


def _held_at(sim: "Simulation", path: str) -> HeldValue | None:
    return next((value for value in sim.schedule.held if _is_same(value.rest.set or "", path)), None)


def _is_same(path: str, other: str) -> bool:
    """Return whether two key paths lead to one value, as `a.force.y` and `a.force.1` do."""
    (head, _, last), (other_head, _, other_last) = path.rpartition("."), other.rpartition(".")
    items = {str(AXES.index(key)) if key in AXES else key for key in (last, other_last)}
    return head == other_head and len(items) == 1


def _item_of(path: str, whole: str) -> int | None:
    """Return which item of the vector at `whole` a key path leads to, if any."""
    head, _, last = path.rpartition(".")
    return None if head != whole else AXES.index(last) if last in AXES else int(last) if last.isdecimal() else None


def _overlaps(path: str, other: str) -> bool:
    return _item_of(path, other) is not None or _item_of(other, path) is not None


def _without_holds(sim: "Simulation", path: str, value: Any) -> object:
    """Return a value as it would be if no key held an item of it, or the vector that it is in."""
    for held in sim.schedule.held:
        other, rest = held.rest.set or "", held.rest.to
        if (item := _item_of(path, other)) is not None and rest is not None:
            return rest[item]
        if (item := _item_of(other, path)) is not None and value is not None:
            value = [rest if index == item else each for index, each in enumerate(value)]
    return value


def _resting_value(sim: "Simulation", path: str) -> object:
    """Return what a value is now or, if it is easing, will be. A key that is unset goes back to being so."""
    for ease in sim.schedule.eases:
        if _is_same(ease.edit.set or "", path):
            return ease.edit.to
    name, keys = split_path(path, sim.nodes)
    # Of a mass and a density, the one that is unset follows from the other, which setting it would clear.
    node = sim.nodes.get(name)
    declared = keys_of(type(node)).get(keys[0]) if node and len(keys) == 1 else None
    if declared and getattr(node, keys[0]) is None and not declared.clears:
        return None
    return plain_data(sim.read(path))
