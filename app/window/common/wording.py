"""Puts the engine's messages into the window's words: the labels of rows for key paths, and readable numbers."""

import functools
import math
import re
from collections.abc import Sequence
from typing import Final

import numpy as np
from msgspec import inspect

from app.window.common.values import label_of, label_of_name
from physics.model.faults import kinds_within
from physics.model.key_paths import AXES
from physics.model.keys import keys_of
from physics.model.scene import Scene
from physics.model.shapes import BaseShape

_THOUSANDS: Final = ("million", "billion", "trillion", "quadrillion", "quintillion", "sextillion", "septillion")
_NUMBER: Final = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_RANGE: Final = re.compile(rf"must be a (whole )?number from ({_NUMBER}) to ({_NUMBER}).*?, not (.*)", re.DOTALL)
# Text in quotes is the user's own, and comes first so that nothing within it is touched.
_TOKEN: Final = re.compile(r'"[^"]*"|`(\w+)`|(?<![\w./\\-])(-?\d+(?:\.\d+)?e[-+]?\d+)(?![\w/\\]|\.\w)')
_TINY: Final = 1e-4  # A lower bound up to this only stands for "above 0".
_ITEMS: Final = {"shapes": "Shape", "waves": "Wave", "points": "Point", "keyframes": "Keyframe", "inertia": "Row"}
_PHRASES: Final = {
    ", or null for the world": ", or the world",
    ", or null,": ",",
    "Null is": "Unset, it is",
    "null is": "unset, it is",
    "Null:": "Unset:",
}


def readable(number: float) -> str:
    """Return a number as it would be written by hand: 0.00001, 25,000 or 1 billion."""
    if not math.isfinite(number) or number == 0:
        return f"{number + 0.0:g}"
    power = math.floor(math.log10(abs(number)))
    if -13 <= power < 4:
        return np.format_float_positional(number, 7, fractional=False, trim="-")
    if 4 <= power < 6 or (6 <= power < 10 and float(f"{number:.4g}") != number):
        return f"{number:,.2f}".rstrip("0").rstrip(".")
    if 0 <= (place := power // 3 - 2) < len(_THOUSANDS):
        return f"{number / 1000 ** (place + 2):.6g} {_THOUSANDS[place]}"
    digits, _, exponent = f"{number:.3e}".partition("e")
    return f"{float(digits):g} × 10^{int(exponent)}"


def label_of_path(keys: Sequence[str]) -> str:
    """Return a key path within a node as the panel labels it: "Shape 1 size Z" for `shapes.0.size.2`."""
    words: list[str] = []
    for index, key in enumerate(keys):
        above = keys[index - 1] if index else ""
        if not (key.isdecimal() or key in AXES):
            in_shape = key in keys_of(BaseShape) and ("shapes" in keys[:index] or "visual" in keys[:index])
            words.append(label_of(keys_of(BaseShape)[key]) if in_shape else label_of_name(key))
            continue
        place = int(key) if key.isdecimal() else AXES.index(key)
        if above == "inertia":
            words.append(f"Row {place + 1}")
        elif above in _ITEMS:
            words[-1] = f"{_ITEMS[above]} {place + 1}"
        elif above.endswith("limits"):
            words.append("(high)" if place else "(low)")
        elif above == "resolution" or (above == "direction" and "waves" in keys):  # They are X and Z.
            words.append("Z" if place else "X")
        else:
            words.append(AXES[place].upper() if place < len(AXES) else str(place + 1))
    return " ".join([*words[:1], *(word if len(word) == 1 else word[0].lower() + word[1:] for word in words[1:])])


@functools.lru_cache(64)
def reworded(message: str) -> str:
    """Return a message that starts with a key path in the window's words. Any other, as of a file, stays as it is."""
    path, _, reason = message.partition(": ")
    parts, count = path.split("."), 0
    while count < len(parts) - 1 and ((last := parts[-1 - count]) in _key_names() or last in AXES or last.isdecimal()):
        count += 1
    while count and parts[-count] not in _key_names():  # As in the name "mark.2".
        count -= 1
    if not count or not reason:
        return message
    name = ".".join(parts[:-count])
    owner = f"the {name}" if name in ("world", "camera") else f'"{name}"'
    subject, reason = f"{label_of_path(parts[-count:])} of {owner}", plain_words(_nearest_bound(reason))
    return f"{subject}{' ' if reason.startswith('must ') else ': '}{reason}{'.' * (reason[-1] not in '.?…')}"


@functools.lru_cache(maxsize=1024)
def plain_words(text: str) -> str:
    """Return a key's help or a reason without the notation of files: null, exponents and keys in backticks."""

    def token(found: re.Match[str]) -> str:
        return label_of_name(found[1]) if found[1] else readable(float(found[2])) if found[2] else found[0]

    for phrase, plain in _PHRASES.items():
        text = text.replace(phrase, plain)
    return _TOKEN.sub(token, text)


def _nearest_bound(reason: str) -> str:
    """Return a reason that gives a whole range with only the end that was passed."""
    if not (found := _RANGE.fullmatch(reason)):
        return re.sub(r", not null\Z", ", and cannot be empty", reason)
    low, high, given = float(found[2]), float(found[3]), found[4]
    if given == "null":
        return "must be a number, and cannot be empty"
    if not re.fullmatch(_NUMBER, given):
        return "must be a number" + (f", not {given}" if given.startswith('"') else "")
    if (value := float(given)) > high:
        return f"must be at most {readable(high)}, not {readable(value)}"
    if value >= low:
        return f"must be a whole number, not {readable(value)}"
    bound = "more than 0" if value <= 0 < low <= _TINY else f"at least {readable(low)}"
    return f"must be {bound}, not {readable(value)}"


@functools.cache
def _key_names() -> frozenset[str]:
    """Return the name of every key that a scene may hold, at any depth."""
    names, seen, waiting = {"type"}, set(), [inspect.type_info(Scene)]
    while waiting:
        for kind in kinds_within(waiting.pop()):
            if isinstance(kind, inspect.StructType) and kind.cls not in seen:
                seen.add(kind.cls)
                names |= {field.encode_name for field in kind.fields}
                waiting += [field.type for field in kind.fields]
    return frozenset(names)
