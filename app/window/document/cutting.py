"""A scene's cut: its in and out points, slow motion, titles and camera keys. The simulation reads none of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final, Literal

from msgspec.structs import replace

from app.commands.flags import DEFAULT_SECONDS
from app.video.pace import in_point, out_point
from physics.model.cuts import Clip, SlowMotion, Title
from physics.model.scene import Scene
from physics.model.settings import Camera, Keyframe

Lane = Literal["clip", "slow_motion", "titles", "keyframes"]

SHORTEST: Final = 0.01  # s


@dataclass(frozen=True)
class CutMark:
    """One thing of a cut, by its list and its place in that."""

    lane: Lane
    index: int = 0


def clip_span(scene: Scene) -> tuple[float, float]:
    """Return the in and out points that hold, as for `ballast record`."""
    start, end = in_point(scene), out_point(scene)
    return start, end if end is not None and end > start else start + DEFAULT_SECONDS


def is_cut(scene: Scene) -> bool:
    return bool(scene.slow_motion or scene.titles or scene.clip != Clip())


def keyframes_of(scene: Scene) -> tuple[Keyframe, ...]:
    return scene.camera.keyframes if scene.camera else ()


def items_of(scene: Scene, lane: Lane) -> Sequence[Clip | SlowMotion | Title | Keyframe]:
    return {
        "clip": (scene.clip,),
        "slow_motion": scene.slow_motion,
        "titles": scene.titles,
        "keyframes": keyframes_of(scene),
    }[lane]  # type: ignore[return-value]


def with_keyframes(scene: Scene, keyframes: Iterable[Keyframe]) -> Scene:
    keys = tuple(sorted(keyframes, key=lambda key: key.time))
    return (
        scene
        if keys == keyframes_of(scene)
        else replace(scene, camera=replace(scene.camera or Camera(), keyframes=keys))
    )


def with_stretches(scene: Scene, stretches: Iterable[SlowMotion]) -> Scene:
    """Return the scene with more slow motion. What it had gives way where the two overlap."""
    for new in stretches:
        before = [replace(old, end=min(old.end, new.start)) for old in scene.slow_motion if old.start < new.start]
        after = [replace(old, start=max(old.start, new.end)) for old in scene.slow_motion if old.end > new.end]
        scene = replace(scene, slow_motion=(*before, new, *after))
    return scene
