"""Breaks text into lines. ImGui would also break after each full stop, which splits numbers and file names."""

import re
from collections.abc import Callable, Iterator


def wrapped(text: str, width: float, width_of: Callable[[str], float]) -> str:
    """Return text with line breaks put in, so that no line is wider than `width`."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _pieces(paragraph, lambda words: width_of(words.rstrip()) <= width):
            if line and width_of((line + piece).rstrip()) > width:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return "\n".join(lines)


def abridged(text: str, most_lines: int, most_letters: int) -> str:
    """Return the start of `text`, with an ellipsis if there is more."""
    start = "\n".join(text[:most_letters].split("\n")[:most_lines])
    return text if start == text else f"{start}…"


def _pieces(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """Yield the words of a text. One that is too long for a line comes apart after its slashes, or else anywhere."""
    for word in re.findall(r"\S+\s*|\s+", text):
        for part in [word] if fits(word) else re.split(r"(?<=[/\\])", word):
            yield from [part] if fits(part) else part
