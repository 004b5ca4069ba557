"""What an event is about, and how to say in a few words when it acts and what it does."""

import re
from collections.abc import Iterable, Mapping
from typing import Final

from app.window.common import values
from app.window.common.wording import label_of_path
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.key_paths import split_path
from physics.model.keyboard import KEYBOARD, key_name
from physics.model.names import target_of
from physics.model.nodes import ends_of

# Each action's title in a list of choices, and the verb of its sentence.
ACTION_WORDS: Final = {
    "set": ("Set a value", "Set"),
    "explode": ("Explode", "Explode"),
    "add": ("Add a body", "Add"),
    "remove": ("Remove", "Remove"),
    "impulse": ("Kick a body", "Kick"),
    "force": ("Push for one step", "Push"),
    "torque": ("Twist for one step", "Twist"),
    "grab": ("Grab a body", "Grab"),
    "release": ("Release a body", "Release"),
    "fracture": ("Break a body", "Break"),
    "cut": ("Cut a rope or a cloth", "Cut"),
    "stir": ("Stir water", "Stir"),
    "caption": ("Show a caption", "Show"),
    "press": ("Press a key", "Press"),
    "lift": ("Let go of a key", "Let go of"),
}
_HABITUAL_KEYS: Final = ("W", "Up", "S", "Down", "A", "Left", "D", "Right")


def names_of(event: Event, nodes: Mapping[str, object]) -> list[str]:
    """Return the names that an event depends on. A key path that leads to none of `nodes` is given whole."""
    ends = ends_of(event.add).values() if event.add else ()
    return [*([target_of(event, nodes) or event.set] if event.set else []), *event.names.values(), *ends]


def trigger_words(event: Event) -> str:
    """Return an event's key, gate or time."""
    return key_name(event.key) if event.key else event.when or f"{values.short(event.time or 0.0)} s"


def action_words(event: Event, nodes: Mapping[str, object]) -> str:
    """Return what an event does, as in "Explode bomb, after 2 s"."""
    if event.set is not None:
        name, label = _name_and_label(event, nodes)
        words = f"{name}: {label} to {value_words(event.to)}"
    else:
        subject = event.add.name if event.add else event.on or getattr(event, event.action)
        words = f"{ACTION_WORDS[event.action][1]} {subject if isinstance(subject, str) else 'at a point'}"
    words += f", after {values.short(event.delay)} s" if event.delay else ""
    words += f", every {values.short(event.every)} s" if event.every else ""
    return words + (f", {event.count:,} times" if event.count else "")


def value_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return values.short(value)
    if isinstance(value, list | tuple) and len(value) <= 4:
        return f"({', '.join(map(value_words, value))})"
    return "none" if value is None else value if isinstance(value, str) else values.as_json(value)[:40]


def key_legend(keyed: Iterable[Event], nodes: Mapping[str, object]) -> dict[str, str]:
    """Return what each bound key does. An event with a `says` among its `extras` is told in those words."""
    by_key: dict[str, list[Event]] = {}
    for event in keyed:
        by_key.setdefault(key_name(event.key or ""), []).append(event)
    order = sorted(by_key, key=(*_HABITUAL_KEYS, *KEYBOARD).index)
    return {key: _summary(by_key[key], nodes) for key in order}


def _summary(events: list[Event], nodes: Mapping[str, object]) -> str:
    said = [event.extras.get("says") if isinstance(event.extras, dict) else None for event in events]
    others = [event for event, words in zip(events, said, strict=True) if words is None]
    own = dict.fromkeys(str(words) for words in said if words is not None)
    return ", ".join([*own, _actions_words(others, nodes)] if others else own)


def _actions_words(events: list[Event], nodes: Mapping[str, object]) -> str:
    first = action_words(events[0], nodes)
    if len(events) == 1:
        return first
    if all(event.set for event in events) and len({_name_and_label(event, nodes)[1] for event in events}) == 1:
        name, label = _name_and_label(events[0], nodes)
        return f"{re.sub(r' [0-9]+$', '', name)} ×{len(events)}: {label} to {value_words(events[0].to)}"
    return f"{first}, and {len(events) - 1} more"


def _name_and_label(event: Event, nodes: Mapping[str, object]) -> tuple[str, str]:
    try:
        name, keys = split_path(event.set or "", nodes)
    except SceneError:  # It is yet to be added.
        name, _, key = (event.set or "").rpartition(".")
        keys = (key,)
    return name, label_of_path(keys).lower()
