"""The one error that bad input raises."""

import difflib
from collections.abc import Iterable


class SceneError(ValueError):
    """A bad value or file. The message names the key or file, and nothing was changed."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to put after a message: the nearest known word, or else a few of them."""
    words = list(known)
    if nearest := difflib.get_close_matches(word, words, 1) or difflib.get_close_matches(word.lower(), words, 1, 0.5):
        return f' Did you mean "{nearest[0]}"?'
    if not words:
        return ""
    return f" Known: {', '.join(words[:12])}{', …' if len(words) > 12 else '.'}"
