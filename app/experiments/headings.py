"""What a trace's column headings mean: a time or a position, along which axis, and in what unit."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Final

TIME: Final = "time"
ANY_AXIS: Final = "position"  # A lone distance, along whichever axis the body moves.


def _spellings(sizes: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in sizes.items() for word in words.split()}


SECONDS: Final = _spellings(
    {
        "s sec secs second seconds seconde secondes sek sekunden seg segundos": 1,
        "ms msec millis millisecond milliseconds": 1e-3,
        "us μs micros microseconds": 1e-6,
        "ns nanoseconds": 1e-9,
        "min minute minutes": 60,
    }
)
METRES: Final = _spellings(
    {
        "m meter meters metre metres metros units": 1,
        "dm": 0.1,
        "cm centimeter centimeters centimetre centimetres": 0.01,
        "mm millimeter millimeters millimetre millimetres": 1e-3,
        "um μm": 1e-6,
        "km": 1000,
        "in inch inches": 0.0254,
        "ft foot feet": 0.3048,
    }
)
_MEANINGS: Final = {
    word: meaning
    for words, meaning in {
        "t time times timestamp elapsed temps zeit tiempo tempo tijd tid czas время 时间 時間": TIME,
        "height altitude hauteur hohe hoehe altura altezza hoogte высота 高度 h": "y",
        "position pos location loc distance dist displacement posicion posicao posizione distancia distanza "
        "abstand entfernung strecke weg ort d": ANY_AXIS,
    }.items()
    for word in words.split()
}
# With one of these, a heading is not a position or a time, whatever axis it names.
_OTHER: Final = re.compile(
    r"vel\w*|speed|vitesse|geschw\w*|acc\w*|besch\w*|rot\w*|ang\w*|euler\w*|quat\w*|orient\w*|force|"
    r"torque|gyro\w*|magnet\w*|scale|size|pixels?|delta|step|momentum|err\w*|sigma|uncertainty|std|accuracy|ω|θ|α|δ"
)


@dataclass(frozen=True)
class Heading:
    """The meaning of one column's heading."""

    meaning: str  # TIME, ANY_AXIS, "x", "y" or "z".
    unit: str  # Empty if it gives none. It may be one that is not known.
    rank: int  # Among headings of one meaning the lowest counts: "y" before "height", and "time" before "game time".
    words: tuple[str, ...]


def fold_case(text: str) -> str:
    """Return text in lower case and without accents."""
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(letter)
    )


def heading_of(text: str) -> Heading | None:
    """Read a heading such as "t", "Y (cm)", "y/m", "time_ms", "posY", "Time.fixedTime" or "ball.position.y".

    Return None for one that is no time or position.
    """
    text, unit = text.lstrip("#%'").strip()[:200], ""
    if found := re.fullmatch(r"(.+?)\s*(?:[(\[]([^()\[\]]*)[)\]]|/\s*(\S+))", text):
        text, unit = found[1], fold_case(found[2] or found[3] or "").strip().removeprefix("in ").removeprefix("en ")
    words = re.findall(r"[^\W\d_]+|\d+", fold_case(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[XYZ])(?=[A-Z][a-z])", " ", text)))
    words = [part for word in words for part in _parts_of(word)]
    if not unit and len(words) > 1 and words[-1] in SECONDS.keys() | METRES.keys():
        unit = words.pop()
        words = words[:-1] if words[-1] in ("in", "en") else words
    if not unit and len(words) == 1 and len(words[0]) > 2 and words[0] in SECONDS:
        return Heading(TIME, words[0], 1, tuple(words))
    is_symbol = len(words) == 2 and words[0] in ("v", "a", "p", "f", "q", "w", "r", "d")  # As in v_y.
    if is_symbol or "/" in unit or any(map(_OTHER.fullmatch, words[-2:] if "position" in words[-2:] else words)):
        return None
    axes = [word for word in words if word in ("x", "y", "z")]
    # A single letter counts only alone: "d" is a distance, but "dx" is not.
    meanings = [_MEANINGS[word] for word in words if word in _MEANINGS and (len(word) > 1 or len(words) == 1)]
    if words == ["s"]:
        meanings = [ANY_AXIS if unit in METRES else TIME]
    if axes:
        return Heading(axes[-1], unit, 0, tuple(words))
    if not meanings:
        return None
    meaning = TIME if TIME in meanings else "y" if "y" in meanings else ANY_AXIS
    return Heading(meaning, unit, len(words) - (meaning == TIME and words[0] != "timestamp"), tuple(words))


def _parts_of(word: str) -> tuple[str, ...]:
    found = re.fullmatch(r"(pos|position)([xyz])|([xyz])(pos|position)|(fixed)(time)", word)
    return tuple(filter(None, found.groups())) if found else (word,)
