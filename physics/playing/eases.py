"""Eases: `set` events that take their time."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from physics.core import gliding
from physics.core.schedule import Ease
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.key_paths import split_path
from physics.model.names import target_of

if TYPE_CHECKING:
    from physics.simulation import Simulation

log = logging.getLogger("ballast")


def can_ease(value: object) -> bool:
    """Return whether a value is a number, or a list of numbers."""
    parts = value if isinstance(value, list | tuple | np.ndarray) else [value]
    return all(isinstance(part, int | float) and not isinstance(part, bool) for part in parts)


def set_or_ease(sim: "Simulation", edit: Event) -> None:
    """Do what a `set` does: at once, or by starting an ease if it has an `over` and its values are numbers."""
    path = edit.set or ""
    name, keys = split_path(path, sim.nodes)
    start: Any = sim.read(path) if edit.over else None
    if edit.over and keys[0] == "rotation":
        # Euler angles read back in another form past a quarter turn, so the whole rotation eases from where it is.
        end, keys, path = sim.spec_with(name, keys, edit.to)[2].rotation, keys[:1], f"{name}.rotation"
        start, edit = sim.rotation_like(name, end), msgspec.structs.replace(edit, set=path, to=end)
    if not (can_ease(start) and can_ease(edit.to) and np.shape(start) == np.shape(edit.to)):
        sim.change(name, keys, edit.to)
        return
    sim.spec_with(name, keys, edit.to)  # Refuse a bad end before setting out for it.
    schedule, ease = sim.schedule.without_ease(path), Ease(msgspec.structs.replace(edit, time=sim.time), start)
    sim.schedule = replace(schedule, eases=(*schedule.eases, ease))


def advance_eases(sim: "Simulation") -> None:
    """Move each value that is easing on to where it is at the end of the coming step."""
    end, going = sim.time + sim.settings.timestep, []
    for ease in sim.schedule.eases:
        sim.schedule = replace(sim.schedule, eases=(ease,))  # A change looks through them all for its own.
        going.append(_advance(sim, ease, end))
    sim.schedule = replace(sim.schedule, eases=tuple(filter(None, going)))


def _advance(sim: "Simulation", ease: Ease, time: float) -> Ease | None:
    """Move a value on to where it is at `time`. Return the ease, unless it has arrived or its target is gone.

    A value that is refused on the way, such as a zero axis between two opposite ones, is passed over.
    """
    if target_of(ease.edit, sim.nodes) is None:
        return None
    name, keys = split_path(ease.edit.set or "", sim.nodes)
    glides = gliding.can_glide(sim.nodes.get(name), keys[0]) and ease.share_at(sim.time) < 1
    goes_on = glides or ease.share_at(time) < 1
    try:
        if glides:
            spec = sim.spec_with(name, keys, ease.value_at(time))[2]
            sim.ask(lambda tables: gliding.glide(tables.store, sim.slot_of(name), spec, keys[0]))
        else:
            sim.change(name, keys, ease.value_at(time))
    except SceneError as error:
        if not (goes_on and ease.has_warned):
            log.warning("An ease %s at %.2f s. %s", "skipped a value" if goes_on else "fell short", time, error)
        ease = replace(ease, has_warned=True)
    return ease if goes_on else None
