"""Which control suits a key, and how values turn into text, slider places and back."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal

import msgspec
from msgspec import inspect

from physics.geometry.rotations import euler_of, quaternion_of
from physics.model.keys import Key, Spec, keys_of
from physics.model.shapes import BaseShape

Control = Literal[
    "note",
    "switch",
    "choice",
    "choices",
    "color",
    "text",
    "words",
    "number",
    "vector",
    "matrix",
    "range",
    "part",
    "parts",
    "data",
]

_WORDS: Final = {"center": "centre", "color": "colour", "a": "A", "b": "B"}
_LABELS: Final = {"material": "Looks like"}  # Material is the preset.
# A shape has these keys beside its body's, in the same panel.
_SHAPE_LABELS: Final = {"position": "Offset", "rotation": "Turn"}


def label_of(key: Key) -> str:
    """Return the label of a key's row."""
    if (own := keys_of(BaseShape).get(key.name)) and own.help == key.help and key.group != "Notes":
        return _SHAPE_LABELS.get(key.name) or f"Own {label_of_name(key.name).lower()}"
    if key.ties == "body" and key.group == "Joints":  # A gear's ends.
        return f"Joint {key.name.upper()}"
    return label_of_name(key.name)


def label_of_name(name: str) -> str:
    label = _LABELS.get(name) or " ".join(_WORDS.get(word, word) for word in name.split("_"))
    return f"Body {label}" if len(label) == 1 else label[0].upper() + label[1:]


def numbers_of(key: Key, vector: tuple[float, ...]) -> tuple[float, ...]:
    """Return the numbers that are shown for a vector: for a quaternion, its three angles."""
    if key.unit == "°" and len(vector) == 4:
        return tuple(round(angle, 6) for angle in euler_of(quaternion_of(vector)))
    return vector


def with_parts(vector: Sequence[object], parts: Mapping[int, object]) -> tuple[object, ...]:
    """Return a vector with some of its numbers replaced."""
    return tuple(parts.get(index, number) for index, number in enumerate(vector))


def kinds_of(key: Key) -> tuple[inspect.Type, ...]:
    """Return the types that a key may hold: the members of its union, or its one type."""
    return key.kind.types if isinstance(key.kind, inspect.UnionType) else (key.kind,)


def is_optional(key: Key) -> bool:
    return any(isinstance(kind, inspect.NoneType) for kind in kinds_of(key))


def is_whole(key: Key) -> bool:
    """Return whether a key may hold an integer."""
    return any(isinstance(kind, inspect.IntType) for kind in kinds_of(key))


def options_of(key: Key) -> list[str]:
    """Return the words that a key, or each item of it, may be."""
    kind = kinds_of(key)[0]
    literal = kind.item_type if isinstance(kind, inspect.VarTupleType) else kind
    assert isinstance(literal, inspect.LiteralType)
    options = [str(value) for value in literal.values]
    return options if literal is kind else sorted(options, key=len)


def control_for(key: Key, value: object) -> Control:
    """Choose a key's control by its type and, where that allows several forms, by the value's.

    "data" takes anything, as JSON.
    """
    if key.group == "Notes":
        return "note"
    if isinstance(value, Spec):
        return "part"
    kind = next((kind for kind in kinds_of(key) if not isinstance(kind, inspect.StructType | inspect.NoneType)), None)
    if isinstance(kind, inspect.TupleType) and len(kind.item_types) == 2 and key.name.endswith("limits"):
        return "range"
    if isinstance(value, tuple) and value:
        if all(isinstance(item, Spec) for item in value):
            return "parts"
        if len(value) <= 4 and all(isinstance(item, int | float) for item in value):
            return "vector"
        if len(value) == 3 and isinstance(kind, inspect.TupleType) and isinstance(value[0], tuple):
            return "matrix"
    match kind:
        case inspect.BoolType() if value is not None:
            return "switch"
        case inspect.FloatType() | inspect.IntType():
            return "number"
        case inspect.LiteralType():
            return "choice"
        case inspect.StrType(pattern=pattern):
            return "color" if pattern and pattern.startswith("^#") else "text"
        case inspect.VarTupleType(item_type=inspect.LiteralType()):
            return "choices"
        case inspect.VarTupleType(item_type=inspect.StrType()):
            return "words"
    return "data"


def plain(value: Any) -> Any:
    """Return a live read-out in the form that a spec holds: tuples and floats."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(map(plain, value)) if isinstance(value, list | tuple) else value


@functools.lru_cache(maxsize=1024)
def short(number: float, digits: int = 4) -> str:
    """Format a number to a few significant digits, with an exponent only if it is tiny or huge."""
    if 10 ** (digits - 1) <= abs(number) < 1e7:
        return f"{number:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{number + 0.0:.{digits}g}")


def ticks(low: float, high: float, most: float) -> list[float]:
    """Return about `most` round numbers within a range, for an axis."""
    least = (high - low) / max(most, 1)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= least)
    return [tick * step for tick in range(math.ceil(low / step), math.floor(high / step) + 1)]


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=repr).decode(), indent=0)


def parsed(text: str, whole: bool = False) -> object:
    """Parse a number, several numbers or JSON. Empty text is null; any other is passed on, for the engine to refuse."""
    if not text.strip():
        return None
    try:
        numbers = [float(word) for word in re.split(r"[\s,]+", text.strip())]
    except ValueError:
        try:
            return msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError):
            return text
    if len(numbers) > 1:
        return numbers
    return int(numbers[0]) if whole and numbers[0].is_integer() else numbers[0]


def parsed_parts(names: Sequence[str], texts: Mapping[str, str]) -> dict[int, object]:
    """Parse what was typed into the named fields of a vector, by place. One field may be given all the numbers."""
    parts: dict[int, object] = {}
    for name, text in texts.items():
        value = parsed(text)
        is_whole = isinstance(value, list) and len(value) == len(names)
        parts |= dict(enumerate(value)) if isinstance(value, list) and is_whole else {names.index(name): value}
    return parts


def words_as_text(words: tuple[str, ...]) -> str:
    """Format a list of words so that `parsed_words` gives it back."""
    text = ", ".join(words)
    return text if words and parsed_words(text) == words else as_json(words)


def parsed_words(text: str) -> object:
    """Parse words between commas, or a JSON list for words that hold commas."""
    if text.lstrip().startswith("["):
        return parsed(text)
    return tuple(word.strip() for word in text.split(",") if word.strip())


@dataclass(frozen=True)
class Scale:
    """Maps a slider's travel, 0 to 1, to values. A wide range is logarithmic; one from 0 is so above a small knee."""

    low: float
    high: float

    @property
    def _knee(self) -> float | None:
        if self.low > 0 and self.high >= 50 * self.low:
            return 0.0
        return self.high / 1000 if self.low == 0 and self.high >= 50 else None

    def share_of(self, value: float) -> float:
        """Return the place of a value on the slider, from 0 to 1."""
        value, knee = min(max(value, self.low), self.high), self._knee
        if knee is None:
            return (value - self.low) / (self.high - self.low)
        return math.log((value + knee) / (self.low + knee)) / math.log((self.high + knee) / (self.low + knee))

    def value_at(self, share: float) -> float:
        """Return the value at a place on the slider, rounded to what a hand can tell apart."""
        share, knee = min(max(share, 0.0), 1.0), self._knee
        if knee is None:
            span = self.high - self.low
            return round(self.low + share * span, 2 - math.floor(math.log10(span))) + 0.0
        value = (self.low + knee) * ((self.high + knee) / (self.low + knee)) ** share - knee
        return float(f"{value:.3g}")
