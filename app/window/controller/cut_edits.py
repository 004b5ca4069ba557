"""What the timeline's lanes do to a scene's cut. Each change is a step of undo, and leaves the run as it is."""

import math
from collections.abc import Callable
from typing import Final, Literal

from msgspec.structs import replace

from app.video.action_framing import free_camera
from app.video.playback import shot_of
from app.window.controller.editor import Editor
from app.window.document import cutting
from app.window.document.cutting import SHORTEST, CutMark, Lane
from app.window.document.session import Session
from physics.editing import with_key
from physics.errors import SceneError
from physics.model.cuts import SlowMotion, Title
from physics.model.scene import Scene
from physics.model.settings import Camera

NOUNS: Final[dict[Lane, str]] = {
    "clip": "the in and out points",
    "slow_motion": "slow motion",
    "titles": "a title",
    "keyframes": "a camera key",
}
# What new ones last, in the scene's seconds.
TITLE_SECONDS: Final = 2.5
SLOW_SECONDS: Final = 0.6
SLOW_EASE: Final = 0.15


def _recut(editor: Editor, label: str, remake: Callable[[Scene], Scene]) -> None:
    def work(session: Session) -> None:
        session.recut(remake(session.opening), label)

    with editor.reporting("cut"):
        editor.edit_queue.submit(label, False, work, lambda _: editor.notices.withdraw("cut"))


def _choose(editor: Editor, mark: CutMark) -> None:
    editor.select(())
    editor.active_mark = mark


def now(editor: Editor) -> float:
    """Return the present time, rounded down to what the lanes show."""
    return math.floor(editor.session.sim.time * 100 + 1e-6) / 100


def add_title(editor: Editor, time: float, style: Literal["title", "caption"] = "title") -> None:
    def remake(scene: Scene) -> Scene:
        text = scene.title[:100] or "Title" if style == "title" else "Caption"
        _choose(editor, CutMark("titles", len(scene.titles)))
        title = Title(start=time, end=round(time + TITLE_SECONDS, 2), text=text, style=style)
        return replace(scene, titles=(*scene.titles, title))

    _recut(editor, f"Add a {style}", remake)


def add_slow_motion(editor: Editor, time: float) -> None:
    """Add a stretch that ends before the next one or, if there is one at that time, choose it."""

    def remake(scene: Scene) -> Scene:
        stretches = scene.slow_motion
        there = [index for index, old in enumerate(stretches) if old.start <= time < old.end]
        _choose(editor, CutMark("slow_motion", there[0] if there else len(stretches)))
        end = min([round(time + SLOW_SECONDS, 2), *(old.start for old in stretches if old.start > time)])
        return (
            scene
            if there
            else replace(scene, slow_motion=(*stretches, SlowMotion(start=time, end=end, ease=SLOW_EASE)))
        )

    _recut(editor, "Add slow motion", remake)


def add_keyframe(editor: Editor, time: float) -> None:
    view = editor.camera
    _recut(editor, "Add a camera key", lambda scene: editor.viewfinder.with_keyframe(scene, view, time))


def set_in_point(editor: Editor, time: float) -> None:
    """Set the in point. An out point that is no later gives way."""

    def remake(scene: Scene) -> Scene:
        end = scene.clip.end if (scene.clip.end or 0) > time else None
        return replace(scene, clip=replace(scene.clip, start=time, end=end))

    _recut(editor, "Set the in point", remake)


def set_out_point(editor: Editor, time: float) -> None:
    """Set the out point. An in point that is no earlier goes back to 0."""

    def remake(scene: Scene) -> Scene:
        if time <= 0:
            raise SceneError("A clip cannot end at 0 s. Play on a little first.")
        start = scene.clip.start if cutting.clip_span(scene)[0] < time else 0.0
        return replace(scene, clip=replace(scene.clip, start=start, end=time))

    _recut(editor, "Set the out point", remake)


def move(editor: Editor, mark: CutMark, span: tuple[float, float], shift: float, ends: tuple[bool, bool]) -> None:
    """Shift the start or the end of a thing, or both, from `span`. It stops at 0 and at its neighbours."""

    def remake(scene: Scene) -> Scene:
        items, (start, end) = cutting.items_of(scene, mark.lane), span
        low, high = _room_for(scene, mark)
        least = low - start if ends[0] else min(start + SHORTEST - end, 0)
        most = high - end if ends[1] else max(end - SHORTEST - start, 0)
        by = min(max(shift, least), most)
        start = min(max(round(start + by, 2), low), high) if ends[0] else start
        end = min(round(end + by, 2), high) if ends[1] else end
        if mark.index >= len(items) or (mark.lane != "keyframes" and end <= start):
            return scene
        keys = {"time": start} if mark.lane == "keyframes" else {"start": start, "end": end}
        return _with_item(scene, mark, replace(items[mark.index], **keys))

    _recut(editor, f"Move {NOUNS[mark.lane]}", remake)


def _room_for(scene: Scene, mark: CutMark) -> tuple[float, float]:
    if mark.lane == "keyframes":
        keys = cutting.keyframes_of(scene)
        before, after = keys[: mark.index][-1:], keys[mark.index + 1 :][:1]
        return before[0].time if before else 0.0, after[0].time if after else math.inf
    if mark.lane == "slow_motion" and mark.index < len(stretches := scene.slow_motion):
        own = stretches[mark.index]
        low = max((other.end for other in stretches if other.start < own.start), default=0.0)
        return low, min((other.start for other in stretches if other.start > own.start), default=math.inf)
    return 0.0, math.inf


def set_key(editor: Editor, mark: CutMark, keys: tuple[str, ...], value: object) -> None:
    def remake(scene: Scene) -> Scene:
        if mark.index >= len(items := cutting.items_of(scene, mark.lane)):  # It went while the text was being typed.
            return scene
        changed = with_key(items[mark.index], keys, value, mark.lane)
        scene = _with_item(scene, mark, changed)
        if editor.active_mark == mark:  # A camera key may have passed another.
            after = cutting.items_of(scene, mark.lane)
            editor.active_mark = CutMark(mark.lane, next((i for i, x in enumerate(after) if x is changed), mark.index))
        return scene

    _recut(editor, f"Change {NOUNS[mark.lane]}", remake)


def remove(editor: Editor, mark: CutMark) -> None:
    editor.active_mark = None
    _recut(editor, f"Remove {NOUNS[mark.lane]}", lambda scene: _with_item(scene, mark, None))


def _with_item(scene: Scene, mark: CutMark, item: object) -> Scene:
    """Return the scene with something else in a thing's place, or with None without it."""
    if mark.lane == "clip":
        return replace(scene, clip=item or Scene().clip)
    old = cutting.items_of(scene, mark.lane)
    items = (*old[: mark.index], *[item] * (item is not None), *old[mark.index + 1 :])
    if mark.lane == "keyframes":
        return cutting.with_keyframes(scene, items)  # type: ignore[arg-type]
    return replace(scene, **{mark.lane: items})


def frame_the_action(editor: Editor) -> None:
    """Play the clip on another thread, and give the camera keys that follow what moves."""
    session, aspect = editor.session, editor.recorder.aspect
    take = editor.recorder.clip_take(session, None)

    def scout() -> Camera:
        shot = shot_of(take, explained=bool(take.scene.charts))
        return free_camera(shot.runs, take.start, take.end, (round(1080 * aspect), 1080))

    def finish(camera: Camera) -> None:
        if session is editor.session:
            _recut(editor, "Frame the action", lambda scene: cutting.with_keyframes(scene, camera.keyframes))
            editor.viewfinder.look_through(True)

    editor.jobs.add("Framing the action", scout, finish)
