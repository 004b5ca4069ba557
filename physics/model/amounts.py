"""Counts what a scene holds, and refuses too much before any of it is built."""

import math
from collections import Counter
from typing import Any, Final

from physics.errors import SceneError
from physics.model import limits
from physics.model.soft import MOST_RESOLUTION, MOST_SEGMENTS, Cloth, Rope

_BONES: Final = 16  # Those of the built-in figure, near enough.
_MOST: Final = {
    "bodies": limits.MOST_BODIES,
    "joints": limits.MOST_JOINTS,
    "fields": limits.MOST_FIELDS,
    "events": limits.MOST_EVENTS,
    "shapes": limits.MOST_SHAPES,
    "bodies of water": limits.MOST_WATERS,
    "particles of rope and cloth": limits.MOST_PARTICLES,
}
_SEGMENTS: Final = Rope(points=()).segments
_RESOLUTION: Final = Cloth().resolution


def check_amounts(data: object) -> None:
    """Refuse a scene that holds too much. It takes plain data, whose other faults are found afterwards."""
    if not isinstance(data, dict):
        return
    lists = {key: _items(data.get(key)) for key in ("bodies", "joints", "fields", "events")}
    counts = Counter({key: len(items) for key, items in lists.items()})
    _refuse_excess(counts)
    added = [event.get("add") for event in lists["events"] if isinstance(event, dict)]
    for body in (body for body in (*lists["bodies"], *added) if isinstance(body, dict)):
        kind = body.get("type")
        counts["shapes"] += len(_items(body.get("shapes")))
        if kind == "ragdoll":
            counts["bodies"] += _BONES
        elif kind == "water":
            counts["bodies of water"] += 1
        elif kind in ("rope", "cloth"):
            counts["particles of rope and cloth"] += _particles(body)
    _refuse_excess(counts)


def _items(value: object) -> Any:
    return value if isinstance(value, list | tuple) else ()


def _particles(body: dict[str, Any]) -> int:
    if body["type"] == "rope":
        return _count(body.get("segments", _SEGMENTS), MOST_SEGMENTS) + 1
    return math.prod(_count(side, MOST_RESOLUTION) for side in _items(body.get("resolution", _RESOLUTION))[:2])


def _count(value: object, most: int) -> int:
    """Return a count, or 0 for one that is out of its own range, which then gets that message."""
    return int(value) if isinstance(value, int | float) and 0 < value <= most else 0


def _refuse_excess(counts: Counter[str]) -> None:
    for things, count in counts.items():
        if count > _MOST[things]:
            raise SceneError(f"the scene: {limits.over_limit(count, _MOST[things], things)}")
