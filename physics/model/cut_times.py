"""Moves a cut to a scene that starts later."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from physics.model.cuts import SlowMotion, Title
from physics.model.scene import Scene

_Timed = TypeVar("_Timed", SlowMotion, Title)


def with_cut_of(scene: Scene, other: Scene, elapsed: float = 0.0) -> Scene:
    """Return a scene with the cut of another, which began `elapsed` seconds before it."""
    start, end = (
        None if time is None or time <= elapsed else time - elapsed for time in (other.clip.start, other.clip.end)
    )
    clip = replace(other.clip, start=start, end=end) if elapsed else other.clip
    return replace(
        scene, clip=clip, slow_motion=_after(other.slow_motion, elapsed), titles=_after(other.titles, elapsed)
    )


def _after(items: Iterable[_Timed], time: float) -> tuple[_Timed, ...]:
    return tuple(
        replace(item, start=max(item.start - time, 0.0), end=item.end - time) for item in items if item.end > time
    )
