"""`--vary KEY=A,B,C`: one scene under several values of a key."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Final

from app.commands.scene_setup import split_setting, with_setting
from physics.errors import SceneError
from physics.model.scene import Scene

_NUMBER: Final = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)\s*"
_RANGE: Final = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_PIECE: Final = re.compile(r'"(?:\\.|[^"\\])*"|.', re.DOTALL)


@dataclass(frozen=True)
class Varied:
    """A key path, and the values that it takes in turn."""

    key: str
    values: tuple[str, ...]  # Each as `--set` would take it.


def varied_keys(texts: Sequence[str], scene: Scene, most: int) -> list[Varied]:
    """Parse each KEY=A,B,C, where an item may be a vector or a range FROM:TO:STEP. `most` limits the combinations."""
    found: list[Varied] = []
    count = 1
    for text in texts:
        key, listed = split_setting(text, [node.name for node in scene.all_nodes])
        if not key or listed is None:
            raise SceneError(f'--vary: "{text}" must be KEY=A,B,C, such as ball.drag=0,1,2 or ball.drag=0:2:0.5')
        check_shared_look([key], scene, "--vary")
        if any(other.key == key for other in found):
            raise SceneError(f"--vary: {key} is given twice; list its values once")
        every = (value for item in _items(listed) for value in _values_of(item, text))
        values = tuple(itertools.islice(every, most + 1))
        if (count := count * len(values)) > most:
            raise SceneError(f"--vary {text}: that makes more than {most:,} runs, which is the limit")
        found.append(Varied(key, values))
    return found


def check_shared_look(keys: Sequence[str], scene: Scene, flag: str) -> None:
    """Refuse to vary a key of the look."""
    for key in keys:
        if key.startswith("look.") and all(node.name.partition(".")[0] != "look" for node in scene.all_nodes):
            way = "with --set" if flag.startswith("--") else "in the scene"
            raise SceneError(f"{flag} {key}: all runs share one look; choose it {way}")


def combinations(varied: Sequence[Varied]) -> Iterator[dict[str, str]]:
    """Yield each run's values by key. The last key changes fastest."""
    for values in itertools.product(*(each.values for each in varied)):
        yield {each.key: value for each, value in zip(varied, values, strict=True)}


def with_values(scene: Scene, values: dict[str, str]) -> Scene:
    """Apply one run's values to a scene."""
    for key, value in values.items():
        scene = with_setting(scene, f"{key}={value}", "--vary")
    return scene


def _items(listed: str) -> list[str]:
    """Split a list at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for piece in _PIECE.findall(listed):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items]


def _values_of(item: str, whole: str) -> Iterator[str]:
    """Yield an item, or each value of a range."""
    if not item:
        raise SceneError(f"--vary {whole}: a value is missing")
    if not (found := _RANGE.fullmatch(item)):
        yield item
        return
    # In decimal, so that 0:0.3:0.1 ends on 0.3 and is written so.
    start, end, step = (Decimal(number or 1) for number in found.groups())
    if step == 0:
        raise SceneError(f"--vary {whole}: a range is FROM:TO:STEP, and its step cannot be 0")
    step = step.copy_sign(end - start)
    for number in range(int((end - start) / step) + 1):
        yield f"{(start + number * step).normalize():f}"
