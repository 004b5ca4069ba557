"""The split screen, live: the scene under each value, keeping time with the window's own run and taking its edits."""

import time
from typing import Final

import moderngl
from msgspec.structs import replace

from app.video.compositor import Compositor
from app.video.format import PLAIN
from app.video.playback import Shot, shot_of
from app.video.take import Take, events_under
from app.window.controller.editor import Editor
from app.window.document.timeline import LoggedEdit
from app.window.recording.recorder import timed_edits
from app.window.recording.viewfinder import shown_time
from render.context import is_software
from render.options import Quality
from render.renderer import Renderer

# After a rewind its runs start again. They catch up for this long in a frame (s), in strides of the scene's time.
BUDGET: Final = 0.04
STRIDE: Final = 0.05


class SplitView:
    """Runs the scene once for each varied value, and renders the runs side by side."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.redrawn = self.behind = False
        self._ctx = ctx
        self._quality: Quality = "low" if is_software(ctx) else "high"
        self._renderers: list[Renderer] = []  # Kept, as each compiles its own shaders.
        self._texture: moderngl.Texture | None = None
        self._built: tuple[object, Shot, Compositor] | None = None
        self._log: tuple[LoggedEdit, ...] = ()
        self._time = 0.0
        self._drawn: object = None

    def picture(self, editor: Editor, size: tuple[int, int]) -> moderngl.Texture:
        """Return the picture, top row first. Raise SceneError if the scene cannot take the values."""
        session, camera = editor.session, editor.viewfinder.camera
        # Its runs must not take a step before the window's has, or they would miss that step's edits.
        wanted = max(min(shown_time(session), session.sim.time - session.sim.settings.timestep / 1000), 0.0)
        shot, screen = self._in_step_with(editor, size, wanted)
        follows = camera is not None and camera.follow is not None
        for run in shot.runs:
            run.camera = camera if follows else editor.camera
        deadline = time.perf_counter() + BUDGET
        while self._time < wanted and time.perf_counter() < deadline:
            self._time = min(self._time + STRIDE, wanted)
            screen.pass_to(self._time)
        self.behind = self._time < wanted
        if self._texture is None or self._texture.size != size:
            if self._texture is not None:
                self._texture.release()
            self._texture = self._ctx.texture(size, 3)
        self.redrawn = self._drawn != (moment := (screen, self._time, editor.camera))
        if self.redrawn:
            self._drawn = moment
            self._texture.write(screen.picture(self._time, self._quality, None if follows else editor.camera))
        return self._texture

    def _in_step_with(self, editor: Editor, size: tuple[int, int], wanted: float) -> tuple[Shot, Compositor]:
        session, varied, tinted = editor.session, editor.recorder.varied, editor.switches.tint_frozen
        course, look = session.playhead.timeline.course.settled(session.sim), session.opening.look
        basis, had, self._log = (course.log[0], varied, size, tinted, look), self._log, course.log
        if self._built and self._built[0] == basis and wanted >= self._time and self._only_adds_to(had):
            for run in self._built[1].runs:
                run.edits.extend(events_under(timed_edits(course.log[len(had) :]), run.values))
        else:
            self._built, self._time, spare = None, 0.0, iter(self._renderers[:])
            # It keeps the window's time, so it has no slow motion.
            scene = replace(course.scene, tint_frozen=tinted, look=look, slow_motion=(), titles=())
            take = Take(scene, 0, 0, timed_edits(course.log), editor.camera)
            shot = shot_of(take, varied, explained=False)
            self._built = (
                basis,
                shot,
                Compositor(shot, size, 1, PLAIN, lambda: next(spare, None) or self._new_renderer()),
            )
        return self._built[1:]

    def _only_adds_to(self, had: tuple[LoggedEdit, ...]) -> bool:
        """Return whether the log is the one that it `had`, and then only edits that the runs have yet to reach."""
        if len(had) > len(self._log):
            return False
        last = self._log[len(had) - 1]
        is_same = last.event is had[-1].event and last.step == had[-1].step
        return is_same and all(edit.time > self._time for edit in self._log[len(had) :])

    def _new_renderer(self) -> Renderer:
        self._renderers.append(Renderer(self._ctx))
        return self._renderers[-1]

    def release(self) -> None:
        """Free the renderers and the runs. The view may be used again."""
        for renderer in self._renderers:
            renderer.release()
        self._renderers, self._built, self.redrawn, self.behind = [], None, False, False
