"""Live values as text: in labels and captions, such as `drag {drag} · {time} s`, and as a list of recent changes.

Braces that name no key stay as they are.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Final

import numpy as np

from physics.errors import SceneError
from physics.frame import Frame
from physics.model.bodies import BaseNode
from physics.model.cuts import Title
from physics.model.events import Event
from physics.model.key_paths import find_split, split_path, value_at
from physics.model.keys import Effect, Spec, keys_of
from physics.model.nodes import Node, whole_of_piece
from physics.model.per_node import NodeFilter, listing_of
from physics.simulation import Simulation
from physics.systems import WORLD_TOTALS, live_keys

PLACEHOLDER: Final = re.compile(r"\{([^{}]+?)(?::\.(\d)f)?\}")
NO_VALUE: Final = "–"
# The engine reports these, but only an edit changes them.
STEADY_KEYS: Final = ("mass", "density", "volume", "inertia")
# Halfway between two values of these means nothing.
JUMPING_KEYS: Final = ("rotation", "orientation")
MOST_LINES: Final = 5
# The picture itself shows a change of these: the pose and look that every node has, and points in space.
PLAIN_TO_SEE: Final = frozenset(
    [key.name for key in keys_of(BaseNode).values() if key.effect in (Effect.POSE, Effect.REDRAW)]
) | {"orientation", "anchor", "anchor_b", "points"}


@dataclass(frozen=True)
class Reading:
    """The value of one placeholder, and the key that it was read from."""

    value: object
    key: str = ""
    moving: bool = False  # It changes by itself, so it keeps its decimals and the text its width.


# By the name of a label's node, which is "" for the caption, and what stands in the braces.
Readings = Mapping[tuple[str, str], Reading]


def format_value(value: object, decimals: int | None = None) -> str | None:
    """Format a value as people would write it. Return None for what is too big to, such as a list of shapes."""
    if value is None or isinstance(value, str):
        return NO_VALUE if value is None else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        if decimals is None and abs(value) < 1000:
            return np.format_float_positional(value + 0.0, 4, fractional=False, trim="-")
        return f"{value:z.{decimals or 0}f}"
    if isinstance(value, tuple | list | np.ndarray) and 0 < len(value) <= 4:
        parts = [format_value(part, decimals) for part in value]
        return None if None in parts else f"({', '.join(map(str, parts))})"
    return None


def unit_of(sim: Simulation, path: str) -> str:
    """Return the unit of a key of the world, the camera or a node; "" if it has none, or there is no such key."""
    try:
        name, keys = split_path(path, sim.nodes)
        for count in reversed(range(len(keys))):
            holder = value_at(spec_named(sim, name), keys[:count], name)
            if isinstance(holder, Spec):
                return keys_of(type(holder))[keys[count]].unit
    except (SceneError, KeyError):
        pass
    return ""


def spec_named(sim: Simulation, name: str) -> object:
    """Return the spec of a node, of the world or of the camera."""
    return sim.settings if name == "world" else sim.camera if name == "camera" else sim.spec_of(name)


def captioned(frame: Frame, titles: Iterable[Title], time: float, within: float = 0.0) -> Frame:
    """Return a frame with the scene's captions that show at a time, or `within` so long of it, under its own."""
    shown = [each for each in titles if each.style == "caption" and each.start - within <= time < each.end + within]
    lines = [frame.caption, *(line for each in shown for line in (each.text, each.subtitle))]
    return replace(frame, caption="\n".join(filter(None, lines))) if shown else frame


class LiveTexts:
    """Reads and fills in the placeholders of labels and captions."""

    def __init__(self, nodes: Iterable[Node] = ()) -> None:
        """`nodes` are there at some time. Their values show as a dash before they come and after they have gone."""
        self._expected = {node.name: node for node in nodes}
        self._sim: Simulation | None = None
        self._nodes: Mapping[int, Node] | None = None
        self._labels: dict[int, tuple[str, str]] = {}  # Those with braces: the node's name, and the text.
        self._has_braces = NodeFilter(lambda node: "{" in getattr(node, "label", ""))
        self._paths: dict[tuple[str, str], str] = {}
        self._unknown: set[tuple[str, str]] = set()

    def read(self, sim: Simulation, frame: Frame) -> Readings:
        """Read the values that a frame's texts ask for. One whose body has gone has no value."""
        if sim is not self._sim:
            self._sim, self._paths = sim, {}
        self._follow(frame)
        readings = {}
        for owner, text in (*self._labels.values(), ("", frame.caption)):
            for found in PLACEHOLDER.finditer(text):
                if found[1] != "time" and (path := self._path_of(sim, asked := (owner, found[1]))):
                    readings[asked] = _reading(sim, path) or Reading(None)
                elif self._is_away(sim, found[1]):
                    readings[owner, found[1]] = Reading(None)
        return readings

    def _is_away(self, sim: Simulation, path: str) -> bool:
        """Return whether a key path is of a node or a piece that is expected, and is not there now."""
        if not (found := find_split(path, self._expected)):
            return False
        name = found[0]
        return name not in sim and bool(name in self._expected or whole_of_piece(name, self._expected))

    def filled(self, frame: Frame, readings: Readings, time: float) -> tuple[dict[int, str], str]:
        """Return the labels that have braces, by slot, and the caption, with their values filled in."""

        def fill(owner: str, text: str) -> str:
            def value_for(found: re.Match[str]) -> str:
                reading = Reading(time, moving=True) if found[1] == "time" else readings.get((owner, found[1]))
                if reading is None:
                    return found[0]
                # The engine is up to a step ahead of the picture.
                if reading.key in ("entered", "left") and isinstance(reading.value, float) and reading.value > time:
                    return NO_VALUE
                decimals = int(found[2]) if found[2] else 2 if reading.moving else None
                return found[0] if (words := format_value(reading.value, decimals)) is None else words

            return PLACEHOLDER.sub(value_for, text)

        self._follow(frame)
        return {slot: fill(*label) for slot, label in self._labels.items()}, fill("", frame.caption)

    def _follow(self, frame: Frame) -> None:
        """Find the labels with braces again, if the frame's nodes have changed."""
        if frame.nodes is not self._nodes:
            self._nodes, self._unknown = frame.nodes, set()
            live = self._has_braces.where(listing_of(frame.nodes))
            self._labels = {slot: (node.name, getattr(node, "label", "")) for slot, node in live.items()}

    def _path_of(self, sim: Simulation, asked: tuple[str, str]) -> str | None:
        """Return the key path that a placeholder means, or None. In a label, a key of its own node comes first."""
        if asked not in self._paths and asked not in self._unknown:
            owner, path = asked
            if found := next((each for each in (f"{owner}.{path}", path)[not owner :] if _reading(sim, each)), None):
                self._paths[asked] = found
            else:
                self._unknown.add(asked)
        return self._paths.get(asked)


def _reading(sim: Simulation, path: str) -> Reading | None:
    try:
        name, (key, *_) = split_path(path, sim.nodes)
        live = live_keys(sim.spec_of(name)) if name in sim else WORLD_TOTALS
        moving = key in live and key not in STEADY_KEYS
        return Reading(sim.read(path), key, moving)
    except SceneError:
        return None


def readings_between(before: Readings, after: Readings, blend: float) -> Readings:
    """Interpolate readings within a step, so that numbers keep pace with the picture in slow motion."""
    mixed = dict(after)
    for asked, end in after.items():
        start = before.get(asked, end).value
        if end.moving and end.key not in JUMPING_KEYS and _can_mix(start, end.value):
            value = np.add(start, blend * np.subtract(end.value, start))  # type: ignore[call-overload]
            mixed[asked] = Reading(value.tolist(), end.key, True)
    return mixed


def _can_mix(one: object, other: object) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.shape == other.shape and one.size <= 4
    return isinstance(one, float) and isinstance(other, float)


class RecentChanges:
    """Tracks which values have just been changed, by an event or an edit, for a video to show."""

    def __init__(self, sim: Simulation, events: Iterable[Event]) -> None:
        """Watch the key paths that some events, which are still to come, will set."""
        self._sim, self._revision = sim, sim.revision
        paths = dict.fromkeys(event.set for event in events if event.set)
        self._values = {path: self._value_at(path) for path in paths}
        self._changed_at: dict[str, float] = {}

    def note(self, time: float) -> None:
        """Note what has changed. Call it after each step, with the time at which that began."""
        if self._sim.revision == self._revision:
            return
        self._revision = self._sim.revision
        for path, before in self._values.items():
            self._values[path] = value = self._value_at(path)
            if value is None:
                self._changed_at.pop(path, None)
            elif before is not None and value != before:
                self._changed_at[path] = time

    def lines(self, since: float) -> list[str]:
        """Return a line for each of the last few values that changed since some time.

        Each keeps its place while shown.
        """
        self._changed_at = {path: time for path, time in self._changed_at.items() if time >= since}
        paths = list(self._changed_at)[-MOST_LINES:]
        return [setting_text(self._sim, path, self._values[path] or "") for path in paths]

    def _value_at(self, path: str) -> str | None:
        """Return a value as it was last set, as text: a velocity that changes by itself has not been changed."""
        try:
            name, keys = split_path(path, self._sim.nodes)
            if name == "camera" or keys[0] in PLAIN_TO_SEE:
                return None
            return format_value(value_at(spec_named(self._sim, name), keys, name))
        except SceneError:
            return None


def setting_text(sim: Simulation, path: str, value: str) -> str:
    """Return "KEY = VALUE UNIT"."""
    # "2 1/s" would read as two and a fraction.
    unit = unit_of(sim, path).replace("1/", "/")
    return f"{path} = {value} {unit}".strip()
