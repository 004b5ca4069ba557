"""Passes a function's arguments on to the code of the commands, and brings its messages back."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from app.commands.scene_setup import edits_for
from app.commands.vary import Varied
from physics.errors import SceneError
from physics.handles import name_of
from physics.model.checking import plain_data

Vary = Mapping[str, Iterable[Any]]


@dataclass(frozen=True)
class Given(Varied):
    """A varied key, with its values as plain data too."""

    given: tuple[Any, ...]


def varied_of(vary: Vary, most: int) -> list[Given]:
    """Return the keys and values of `vary`. `most` limits their combinations."""
    example = 'such as {"ball.drag": [0, 1, 2]}'
    if not isinstance(vary, Mapping):
        raise SceneError(f"vary: must be a dict of key paths and their values, {example}, not {vary!r}")
    found, count = list[Given](), 1
    for key, given in vary.items():
        if not isinstance(key, str) or isinstance(given, str | Mapping) or not isinstance(given, Iterable):
            raise SceneError(f"vary: {key!r} needs a list of values, {example}")
        values = tuple(plain_data(name_of(value), key) for value in itertools.islice(given, most + 1))
        if not 0 < (count := count * len(values)) <= most:
            raise SceneError(f"vary: {key} " + (f"makes more than {most:,} runs" if values else "has no values"))
        found.append(Given(key, tuple(map(_text_of, values)), values))
    return found


def _text_of(value: object) -> str:
    """Return a value as `--set` takes it, and as a panel's title shows it."""
    if isinstance(value, str) and edits_for(f"world.extras={value}", ())[0].to == value:
        return value
    return f"{value:.15g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


@contextlib.contextmanager
def flags_as_arguments() -> Iterator[None]:
    """Within a `with` block, let messages say `vary` for `--vary`."""
    try:
        yield
    except SceneError as error:
        error.args = (without_flags(str(error)),)
        raise


def without_flags(message: str) -> str:
    return re.sub(r"(?<!\S)--(vary|watch|body|plot|seconds|scheduler)\b", r"\1", message)
