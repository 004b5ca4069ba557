"""Makes takes from the timeline while the user plays, and has them rendered to videos in the background."""

import contextlib
import dataclasses
import itertools
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from msgspec.structs import replace

import scenes
from app.commands.vary import Varied
from app.video.export import VideoExport
from app.video.format import Style, check_room, checked_format, read_size
from app.video.pace import in_point
from app.video.take import Take
from app.window.common.notices import NoticeQueue
from app.window.document.cutting import clip_span, with_stretches
from app.window.document.explanation import Explanation
from app.window.document.session import Session
from app.window.document.timeline import MOST_SPAN, Checkpoint, Course, LoggedEdit, Timeline
from app.window.recording.viewfinder import CameraTrack, shown_time
from app.window.settings.preferences import Preferences
from app.window.settings.video_choices import SUFFIXES, VideoChoices
from physics.errors import SceneError
from physics.model.cut_times import with_cut_of
from physics.model.cuts import SlowMotion
from physics.model.events import Event
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.rehearsal import rehearse

LAST_SECONDS: Final = 10.0
MOST_KEPT: Final = 5
FRAME_NAME: Final = "frame-%05d.png"
RECORDED_EASE: Final = 0.3  # Seconds of video, roughly, in which a change of speed is made.


def timed_edits(log: Iterable[LoggedEdit]) -> tuple[Event, ...]:
    """Return the edits of a log as events that happen at the same times."""
    return tuple(replace(edit.event, time=round(edit.time, 9)) for edit in log if edit.event)


@dataclass
class TimeSpan:
    """A span of a timeline, with all that is needed to play it once the timeline has moved on or gone."""

    checkpoint: Checkpoint
    course: Course
    start: float
    end: float
    opening: Scene  # For its look and its cut, of which a timeline knows nothing.
    keyed_camera: Camera | None  # The scene's, if it has keyframes that the course lacks.
    explanation: Explanation
    speeds: list[tuple[float, float]] = field(default_factory=list)  # Each that it was played at, and from when.

    def stretches(self) -> list[SlowMotion]:
        """Return a stretch for each part that was not played at the usual speed."""
        stretches = []
        for (start, speed), (end, _) in itertools.pairwise([*self.speeds, (self.end, 1.0)]):
            if speed != 1 and (until := round(end, 4)) > (since := round(start, 4)):
                ease = round(min(RECORDED_EASE * speed, (end - start) / 4), 3) * (self.start < start and end < self.end)
                stretches.append(SlowMotion(start=since, end=until, speed=speed, ease=ease))
        return stretches


@dataclass(frozen=True)
class VideoRequest:
    """A take that is to be rendered, with the choices as they were when it was asked for."""

    take: Take
    choices: VideoChoices
    varied: tuple[Varied, ...]

    @property
    def is_picture(self) -> bool:
        return self.take.start == self.take.end


@dataclass(frozen=True)
class VideoJob:
    """A request that is being rendered."""

    order: VideoRequest
    path: Path  # For frames, their folder.
    export: VideoExport


class Recorder:
    """Cuts takes from the timeline, and has them rendered one at a time.

    Takes run on simulated time, so a video has no pauses, however slow the window was.
    """

    def __init__(self, notices: NoticeQueue, preferences: Preferences, size: tuple[int, int], fps: float) -> None:
        """Take a size and a frame rate, which hold until the user chooses others."""
        self.take: TimeSpan | None = None  # The one that is being recorded.
        self.varied: tuple[Varied, ...] = ()
        self.saving: VideoJob | None = None
        self.waiting: deque[VideoRequest] = deque()
        self.failed: list[Take] = []  # To be tried again.
        self.kept: deque[Take] = deque(maxlen=MOST_KEPT)  # The latest, whatever became of their videos.
        self.new_stretches: list[SlowMotion] = []  # From recordings, for the scene to keep.
        self._take_count = 0
        self._notices, self._preferences, self._size, self._fps = notices, preferences, size, fps
        self._timeline: Timeline | None = None
        self._track = CameraTrack()

    @property
    def choices(self) -> VideoChoices:
        return self._preferences.video

    def size_for(self, choices: VideoChoices) -> tuple[int, int]:
        return read_size(choices.size or "") or self._size

    def fps_for(self, choices: VideoChoices) -> float:
        return choices.frame_rate or self._fps

    @property
    def aspect(self) -> float:
        width, height = self.size_for(self.choices)
        return width / height

    @property
    def seconds(self) -> float:
        """The simulated time that has been recorded so far."""
        return self.take.end - self.take.start if self.take else 0.0

    @property
    def busy(self) -> bool:
        """True if a video is being saved, or waits to be."""
        return self.saving is not None or bool(self.waiting)

    def note_frame(self, session: Session, view: Camera, is_scenes: bool) -> None:
        """Note the view at the present time, and extend the recording to it."""
        if session.playhead.timeline is not self._timeline:
            self._timeline, self._track = session.playhead.timeline, CameraTrack()
        self._track.note(shown_time(session), view, is_scenes)
        if self.take:
            if not self.take.speeds or self.take.speeds[-1][1] != session.playhead.speed:
                self.take.speeds.append((self.take.end, session.playhead.speed))
            self.take.course, self.take.end = session.playhead.timeline.course, session.sim.time
            self.take.opening, self.take.keyed_camera = session.opening, _keyed_camera(session)
            self.take.explanation = session.explanation
        else:
            self._track.forget_before(session.sim.time - MOST_SPAN)

    def note_jump(self, session: Session) -> None:
        """End the video so far, and go on recording in a new one: a take cannot go back in time."""
        self._track.jump()
        if self.take:
            if self.seconds > 0:
                self.stop()
                self._notices.post("The video so far is being saved. Recording goes on in a new one.")
            self.start(session)

    def start(self, session: Session) -> None:
        self.take = _span_back(session, 0.0)

    def stop(self) -> None:
        if span := self.take:
            self.take = None
            self.new_stretches += span.stretches()
            self._finish(span)

    def save_last(self, session: Session) -> None:
        """Save a video of the last seconds, up to the present step."""
        self._finish(_span_back(session, LAST_SECONDS))

    def _finish(self, span: TimeSpan) -> None:
        if span.end > span.start:
            self._keep(self._take_of(span, self._track.camera(span.start, span.end)))
        else:
            self._notices.post("No video was made: no time passed in the scene.")

    def clip_take(self, session: Session, camera: Camera | None) -> Take:
        """Return the take of this run from its in point to its out point, which need not have been played yet."""
        timeline, (start, end) = session.playhead.timeline, clip_span(session.opening)
        course = timeline.course.settled(session.sim) if timeline.course.fresh else timeline.course
        known = min(start, session.sim.time)
        checkpoint = next((each for each in reversed(timeline.checkpoints) if each.time <= known), timeline.start)
        span = TimeSpan(checkpoint, course, start, end, session.opening, _keyed_camera(session), session.explanation)
        take = self._take_of(span, camera)
        return take if checkpoint.time <= start else dataclasses.replace(take, shortcut=None)

    def save_clip(self, session: Session, camera: Camera | None) -> None:
        self._keep(self.clip_take(session, camera))

    def save_picture(self, session: Session, view: Camera) -> None:
        self.render(self._take_of(_span_back(session, 0.0), view))

    def film_scene(self, session: Session, seconds: float, camera: Camera | None) -> None:
        """Save a video of the scene from its start, as `ballast record` would."""
        scene = replace(session.opening, tint_frozen=self._preferences.switches.tint_frozen)
        start = in_point(scene)
        self._keep(Take(scene, start, start + seconds, camera=camera))

    def _take_of(self, span: TimeSpan, camera: Camera | None) -> Take:
        course, checkpoint = span.course, span.checkpoint
        scene = replace(course.scene, look=span.opening.look, tint_frozen=self._preferences.switches.tint_frozen)
        scene = with_stretches(with_cut_of(scene, span.opening), span.stretches())
        # The log's first entry is no edit, so an edit's index is the count up to and with it.
        shortcut = (
            (checkpoint.snapshot, course.log.index(checkpoint.last_edit))
            if checkpoint.last_edit in course.log
            else None
        )
        edits = timed_edits(edit for edit in course.log if edit.time <= span.end)
        take = Take(scene, span.start, span.end, edits, camera or span.keyed_camera, shortcut)
        return span.explanation.put_on_take(take)

    def _keep(self, take: Take) -> None:
        self._take_count += 1
        self.kept.append(take := dataclasses.replace(take, number=self._take_count))
        self.render(take)

    def rename(self, take: Take, name: str) -> None:
        """Name a take, and with it the files that are made of it from now on."""
        if take in self.kept:
            self.kept[self.kept.index(take)] = dataclasses.replace(take, name=name.strip())

    def render(self, take: Take) -> None:
        """Queue a take to be rendered, with the choices as they are now."""
        self.waiting.append(VideoRequest(take, self.choices, self.varied))

    def save_take(self, take: Take) -> None:
        """Save a take as a scene file with timed events."""
        try:
            rehearse(scene := take.as_scene())  # A file that would not open is of no use.
            scenes.save(scene, path := self.choices.fresh_path(".json", take.name))
        except (SceneError, OSError) as problem:
            self._notices.post(f"The take could not be saved: {problem}", "error")
        else:
            self._notices.post(
                f"Take saved to {path}. It is a scene, which ballast record films.", "done", "take", path
            )

    def poll(self) -> None:
        """Report the video that is done, and start the next."""
        if self.saving and self.saving.export.done:
            saving, self.saving = self.saving, None
            self._report(saving)
        if self.saving is None and self.waiting:
            order = self.waiting.popleft()
            try:
                self.saving = self._begin(order)
            except (SceneError, OSError) as problem:
                self._fail(order, str(problem))

    def _begin(self, order: VideoRequest) -> VideoJob:
        take, choices = order.take, order.choices
        still = Style(depth_of_field=choices.depth_of_field, transparent=choices.style.transparent)
        suffix, style = (".png", still) if order.is_picture else (SUFFIXES[choices.format], choices.style)
        path = output = choices.fresh_path(suffix, take.name)
        if suffix == ".png" and not order.is_picture:
            (path := choices.fresh_path("", take.name)).mkdir()
            output = path / FRAME_NAME
        try:
            seconds = take.seconds(style.speed)
            video = checked_format(output, seconds, self.size_for(choices), self.fps_for(choices), style)
            check_room(video.size, [len(each.values) for each in order.varied])
            return VideoJob(order, path, VideoExport(take, video, order.varied))
        except (SceneError, OSError):
            _remove_if_empty(path)
            raise

    def _report(self, saving: VideoJob) -> None:
        _remove_if_empty(saving.path)
        if saving.export.error:
            self._fail(saving.order, saving.export.error)
        elif saving.export.cancelled:
            kept = " The take is kept in the Video tab." * any(
                take.number == saving.order.take.number for take in self.kept
            )
            self._notices.post(f"Cancelled, so no file was made.{kept}")
        else:
            # It stays, as the user may have gone away during a long export.
            thing = "Picture" if saving.order.is_picture else "Video"
            self._notices.post(f"{thing} saved to {saving.path}", "done", "video", saving.path, stay=True)

    def cancel(self) -> None:
        """Give up the video that is being saved."""
        if self.saving:
            self.saving.export.cancel()
            _remove_if_empty(self.saving.path)

    def retry(self) -> None:
        """Queue again the takes whose videos failed."""
        for take in self.failed:
            self.render(take)
        self.failed.clear()

    def close(self) -> None:
        """Give up every video, and leave no process behind."""
        self.waiting.clear()
        self.failed.clear()
        self.cancel()

    def _fail(self, order: VideoRequest, reason: str) -> None:
        self.failed.append(order.take)
        self._notices.post(f"The {'picture' if order.is_picture else 'video'} could not be saved: {reason}", "error")


def _span_back(session: Session, seconds: float) -> TimeSpan:
    """Return the span of some seconds up to the present, or of as many as the timeline holds."""
    timeline, now = session.playhead.timeline, session.sim.time
    start = min(max(now - seconds, timeline.start.time), now)
    checkpoint = next((each for each in reversed(timeline.checkpoints) if each.time <= start), timeline.start)
    course = timeline.course.settled(session.sim)
    return TimeSpan(checkpoint, course, start, now, session.opening, _keyed_camera(session), session.explanation)


def _keyed_camera(session: Session) -> Camera | None:
    return session.camera if session.has_new_keyframes else None


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
