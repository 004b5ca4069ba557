"""What a tutorial shows of a take's events: the values that change, and the bodies that are dragged."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np

from app.video.explaining.curves import in_words
from app.video.live_text import PLAIN_TO_SEE, format_value, spec_named
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import rotate
from physics.model.bodies import Solid
from physics.model.events import Event
from physics.model.key_paths import AXES, split_path, value_at
from physics.model.keys import Key, Spec, keys_of
from physics.simulation import Simulation

_NOTHING: Final = object()


@dataclass(eq=False)
class Control:
    """One value that changes: a number, a part of a vector, a switch or a choice."""

    owner: str
    label: str
    unit: str
    usual: tuple[float, float] | None  # The range of its slider in the editor.
    values: list[Any]  # The first, and then one for each change.
    times: list[float] = field(default_factory=list)  # Of the changes.


@dataclass(eq=False)
class Drag:
    """A body's being held, from a grab to its release."""

    name: str
    grip: Floats | None  # In the body's frame. A rope or a cloth has none.
    target: Floats
    # For each step: the time, where the pointer is, and where the point that it holds is.
    rows: list[Floats] = field(default_factory=list)


class Gestures:
    """Watches a simulation for what some events change and drag."""

    def __init__(self, sim: Simulation, events: Sequence[Event]) -> None:
        self.controls: dict[tuple[str, ...], Control] = {}
        self.drags: list[Drag] = []
        self._sim, self._revision = sim, sim.revision
        self._values = {event.set: self._value_at(event.set) for event in events if event.set}
        handling = (event for event in events if (event.grab or event.release) and event.time is not None)
        self._coming = deque(sorted(handling, key=_time_of))
        self._held: dict[str, Drag] = {}

    def note(self, time: float) -> None:
        """Note what has happened in the step that began at a time."""
        self._follow_drags(time)
        if self._sim.revision != self._revision:
            self._revision = self._sim.revision
            for path, before in self._values.items():
                self._values[path] = value = self._value_at(path)
                if _NOTHING not in (before, value) and value != before:
                    self._note_change(*split_path(path, self._sim.nodes), before, value, time)

    def _value_at(self, path: str) -> Any:
        """Return a value as it was last set or, if that is null, the number in force, as for a mass."""
        try:
            name, keys = split_path(path, self._sim.nodes)
            if name == "camera" or keys[0] in PLAIN_TO_SEE:
                return _NOTHING
            value = value_at(spec_named(self._sim, name), keys, name)
            if value is None and isinstance(live := self._sim.read(path), float):
                value = live
        except SceneError:
            return _NOTHING
        return _NOTHING if format_value(value) is None else value

    def _note_change(self, name: str, keys: tuple[str, ...], before: Any, value: Any, time: float) -> None:
        if isinstance(before, tuple) and isinstance(value, tuple) and len(before) == len(value):
            axes = AXES if len(value) > 2 else ("1", "2")
            for axis, old, new in zip(axes, before, value, strict=False):
                if old != new:
                    self._note_change(name, (*keys, axis), old, new, time)
            return
        if (control := self.controls.get((name, *keys))) is None:
            key = self._declared(name, keys)
            unit, usual = (key.unit.replace("1/", "/"), key.slider) if key else ("", None)
            control = self.controls[name, *keys] = Control(name, in_words(keys), unit, usual, [before])
        if not control.times or control.times[-1] < time:
            control.values.append(value)
            control.times.append(time)

    def _declared(self, name: str, keys: tuple[str, ...]) -> Key | None:
        """Return the declaration of the last key of a path that has one."""
        found, holder = None, spec_named(self._sim, name)
        for key in keys[:-1]:
            found = keys_of(type(holder))[key] if isinstance(holder, Spec) else found
            holder = value_at(holder, (key,), name)
        return keys_of(type(holder))[keys[-1]] if isinstance(holder, Spec) else found

    def _follow_drags(self, time: float) -> None:
        sim = self._sim
        while self._coming and _time_of(self._coming[0]) < (time + sim.time) / 2:
            if (event := self._coming.popleft()).release:
                self._held.pop(event.release, None)
            elif event.grab and event.grab in sim:
                if event.grab not in self._held:
                    is_solid = isinstance(sim.spec_of(event.grab), Solid)
                    self._held[event.grab] = Drag(event.grab, np.zeros(3) if is_solid else None, np.zeros(3))
                    self.drags.append(self._held[event.grab])
                drag = self._held[event.grab]
                drag.target = np.array(event.to, float)
                if drag.grip is not None and event.at is not None:
                    drag.grip = np.array(event.at, float)
        self._held = {name: drag for name, drag in self._held.items() if name in sim}
        for name, drag in self._held.items():
            held = np.full(3, math.nan)
            if drag.grip is not None:
                held = sim.get(name, "position") + rotate(sim.get(name, "orientation"), drag.grip)
            drag.rows.append(np.array([sim.time, *drag.target, *held]))


def _time_of(event: Event) -> float:
    return (event.time or 0) + (event.delay or 0)
