"""Keeps a take while the user plays, then has it rendered to a video in the background."""

import itertools
import os
from collections import deque
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import platformdirs

from app.video.export import Export
from app.video.take import Take
from app.window.notices import Notices
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.settings import Camera
from physics.simulation import Simulation


def fresh_video_path() -> Path:
    folder = platformdirs.user_videos_path()
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        folder = Path.home()
    stem = f"ballast-{datetime.now():%Y-%m-%d-%H%M%S}"
    names = itertools.chain([f"{stem}.mp4"], (f"{stem}-{number}.mp4" for number in itertools.count(2)))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


@dataclass(frozen=True)
class Saving:
    take: Take
    path: Path
    export: Export


class Recorder:
    """Takes run on simulated time, so a video has no pauses and no slow stretches."""

    def __init__(self, notices: Notices, size: tuple[int, int], fps: float) -> None:
        self.take: Take | None = None
        self.saving: Saving | None = None
        self.waiting: deque[Take] = deque()
        self.failed: list[Take] = []  # Kept, to be tried again.
        self._notices, self._size, self._fps = notices, size, fps
        self._start_time = 0.0

    @property
    def seconds(self) -> float:
        return self.take.end_time - self._start_time if self.take else 0.0

    @property
    def busy(self) -> bool:
        return self.saving is not None or bool(self.waiting)

    def start(self, sim: Simulation, camera: Camera, tint_frozen: bool) -> None:
        self._start_time = sim.time
        self.take = Take(
            start=sim.snapshot(), edits=[], cameras=[(sim.time, camera)], end_time=sim.time, tint_frozen=tint_frozen
        )

    def note_edit(self, step: int, edit: Event) -> None:
        if self.take:
            self.take.edits.append((step, edit))

    def note_frame(self, time: float, camera: Camera) -> None:
        if self.take:
            # While the scene is paused the camera's moves take no time: the video cuts from the first to the last.
            track = self.take.cameras
            if len(track) > 1 and track[-2][0] == time:
                track.pop()
            track.append((time, camera))
            self.take.end_time = time

    def stop(self) -> None:
        if self.take and self.seconds > 0:
            self.waiting.append(self.take)
        elif self.take:
            self._notices.post("No video was made: no time passed in the scene.")
        self.take = None

    def poll(self) -> None:
        if self.saving and self.saving.export.done:
            saving, self.saving = self.saving, None
            if saving.export.error:
                self._fail(saving.take, saving.export.error)
            elif not saving.export.cancelled:
                # It stays, as the user may have gone away during a long export.
                self._notices.post(f"Video saved to {saving.path}", "done", "video", saving.path, stay=True)
        if self.saving is None and self.waiting:
            take, path = self.waiting.popleft(), fresh_video_path()
            try:
                self.saving = Saving(take, path, Export(take, path, self._size, self._fps))
            except (SceneError, OSError) as problem:
                self._fail(take, str(problem))

    def cancel(self) -> None:
        """Gives up the video that is being saved."""
        if self.saving:
            self.saving.export.cancel()

    def retry(self) -> None:
        self.waiting.extend(self.failed)
        self.failed.clear()

    def close(self) -> None:
        """Gives up every video, and leaves no process behind."""
        self.waiting.clear()
        self.failed.clear()
        self.cancel()

    def _fail(self, take: Take, reason: str) -> None:
        self.failed.append(take)
        self._notices.post(f"The video could not be saved: {reason}", "error")
