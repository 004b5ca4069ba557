"""The one error that bad input raises, and the one that a failed compile does."""

import difflib
from collections.abc import Iterable


class SceneError(ValueError):
    """A bad value or file. The message names the key or file, and nothing was changed."""


class CompileError(RuntimeError):
    """The engine could not be compiled. The message holds the compiler's own text."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a sentence to put after a message: the nearest known word, or else a few of them."""
    words = list(known)
    if nearest := difflib.get_close_matches(word, words, 1) or difflib.get_close_matches(word.lower(), words, 1, 0.5):
        return f' Did you mean "{nearest[0]}"?'
    if not words:
        return ""
    return f" Known: {', '.join(words[:12])}{', …' if len(words) > 12 else '.'}"
