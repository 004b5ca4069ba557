"""The open scene as the user watches it: the selection, the camera and the passing of time."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

import numpy as np

from app.window.analysis.lab import Lab
from app.window.common.geometry import Ray
from app.window.common.jobs import Jobs
from app.window.common.nodes import is_ground
from app.window.common.notices import NoticeQueue
from app.window.document import undo
from app.window.document.clips import EventClip
from app.window.document.clock import LONGEST_FRAME
from app.window.document.long_edits import EditQueue, is_long
from app.window.document.session import Session
from app.window.recording.recorder import Recorder
from app.window.recording.viewfinder import Viewfinder
from app.window.settings.preferences import Preferences
from app.window.settings.tool_settings import Tool
from app.window.tools import orbit
from app.window.tools.drags import Drag
from app.window.tools.joint_tool import JointTool
from app.window.tools.picker import Landing, Picker
from app.window.tools.ruler import Ruler
from app.window.tools.soft_tools import RopeTool
from app.window.types.table import editor_type_of
from physics.compiling import compile_kernels, missing_kernels
from physics.errors import SceneError
from physics.model.nodes import Joint, Node
from physics.model.settings import Camera
from render.bounds import framing
from render.camera import distance

ENGINE_LOG: Final = logging.getLogger("ballast")


class Editor:
    def __init__(
        self,
        session: Session,
        video_size: tuple[int, int] = (1280, 720),
        video_fps: float = 30,
        preferences: Preferences | None = None,
    ) -> None:
        self.notices = NoticeQueue()
        self.jobs = Jobs(
            lambda message: self.notices.post(message, "error"),
            # It may come minutes after the start, with nobody looking.
            lambda message: self.notices.post(message, "error", "compiling", stay=True),
        )
        self.picker = Picker()
        self.preferences = preferences or Preferences()
        self.switches, self.kit = self.preferences.switches, self.preferences.kit
        self.recorder = Recorder(self.notices, self.preferences, video_size, video_fps)
        self.aspect = self.recorder.aspect  # The viewport's.
        self.tool: Tool = "grab"
        self.snap_flipped = False  # By a key that is held down.
        self.hold: Drag | None = None
        self.joining: JointTool | None = None
        self.selection: tuple[str, ...] = ()  # Nodes and bones, in the order chosen.
        self.active_point: int | None = None  # Of the selected path.
        self.active_clip: EventClip | None = None
        self._checked: object = None
        self._open(session)

    def adopt(self, session: Session) -> None:
        """Makes `session` the open scene. A recording of the last one ends, and is saved."""
        self.let_go()
        self.recorder.stop()
        self.lab.close()
        self.jobs.abandon_edits()
        self._open(session)

    def _open(self, session: Session) -> None:
        self.session, self.lab = session, Lab(session)
        self.ruler: Ruler | None = None
        self.edit_queue = EditQueue(session, self.jobs, self.stepping)
        session.playhead.listen(self)
        self.select(())
        self.use("grab")
        self.notices.withdraw("start")
        self.viewfinder = Viewfinder(session, self.recorder.aspect)
        self.camera: Camera = self.viewfinder.update(Camera())
        self.switches.tint_frozen = session.opening.tint_frozen

    @property
    def selected(self) -> str:
        """The last of the selection, or else "world"."""
        return self.selection[-1] if self.selection else "world"

    @selected.setter
    def selected(self, name: str) -> None:
        self.select([name])

    def select(self, names: Iterable[str]) -> None:
        self.active_clip = None
        if (selection := tuple(dict.fromkeys(filter(self.session.has, names)))) != self.selection:
            self.selection, self.active_point = selection, None

    def toggle_selected(self, name: str) -> None:
        others = [other for other in self.selection if other != name]
        self.select(others if name in self.selection else [*others, name])

    def select_all(self) -> None:
        """But for the ground and joints, which go with their bodies."""
        nodes = self.session.sim.nodes.values()
        self.select(node.name for node in nodes if not (isinstance(node, Joint) or is_ground(node)))

    def use(self, tool: Tool) -> None:
        self.start_joining(None)
        self.tool = tool

    def start_joining(self, kind: type[Joint] | None) -> None:
        """The next two clicks make a joint of this kind. None calls that off."""
        self.let_go()
        self.notices.withdraw("joining")
        self.joining = JointTool(kind) if kind else None

    def start_rope(self) -> None:
        self.start_joining(None)
        self.joining = RopeTool(np.array(self.camera.target))

    def cancel(self) -> None:
        """Puts down one thing at a time: a drag or a joint in the making, the tool, the ruler, the selection."""
        if self.hold or self.joining:
            self.start_joining(None)
        elif self.tool != "grab":
            self.use("grab")
        elif self.ruler:
            self.ruler = None
        else:
            self.select(())
            self.lab.tracked.clear()

    def snap_length(self) -> float | None:
        return self.kit.snap_length if self.kit.snap != self.snap_flipped else None

    @property
    def margin(self) -> float:
        """The viewport's height over that of the video's frame, all of which it shows."""
        return max(self.recorder.aspect / self.aspect, 1.0)

    @property
    def view(self) -> Camera:
        """The camera of the viewport."""
        return orbit.widened(self.camera, self.margin)

    def pan(self, right: float, down: float) -> None:
        """By shares of the viewport's height."""
        self.camera = orbit.panned(self.camera, right * self.margin, down * self.margin)

    @contextmanager
    def reporting(self, topic: str = "") -> Iterator[None]:
        """A refusal becomes a notice. Afterwards, nothing points to what is gone."""
        try:
            yield
        except SceneError as problem:
            self.notices.post(str(problem), "error", topic)
        self.drop_stale_references()

    def update(self, elapsed: float) -> None:
        self.notices.age(min(elapsed, LONGEST_FRAME))  # A stall is no time to read in.
        self.recorder.poll()
        with self.stepping():
            if not self.jobs.editing:
                self.session.playhead.advance(elapsed)
        self.lab.update(self.selection, self.switches.trails, self.switches.future)

    @contextmanager
    def stepping(self) -> Iterator[None]:
        """Keeps up with what steps do: bodies get parked, and events get skipped, remove nodes or move the camera."""
        with self.reporting(), self.notices.relaying(ENGINE_LOG):
            yield
        self.camera = self.viewfinder.update(self.camera, self.hold.name if self.hold else None)
        self.recorder.note_frame(self.session, self.camera, self.viewfinder.is_scenes)

    def drop_stale_references(self) -> None:
        session, has = self.session, self.session.has
        if (moment := (session.sim, session.sim.revision, self.selection)) != self._checked:
            self._checked = moment
            if not all(map(has, self.selection)):
                self.select(self.selection)
        if self.hold and self.hold.name is not None and not has(self.hold.name):
            self.hold = None
        if self.joining and self.joining.first and not has(self.joining.first.name):
            self.joining.first = None
        if self.active_point is not None and self.active_point >= len(
            getattr(session.spec_of(self.selected), "points", ())
        ):
            self.active_point = None

    def on_step(self) -> None:
        self.lab.sample()

    def on_news(self, sentence: str) -> None:
        self.notices.post(sentence, topic="start")

    def on_jump(self) -> None:
        self.active_clip = None
        self.recorder.note_jump(self.session)

    def pause(self) -> None:
        self.let_go()
        self.session.playhead.pause()

    def toggle_playing(self) -> None:
        if self.session.playhead.playing:
            self.pause()
        else:
            self.let_go()
            self.session.playhead.playing = True

    def step(self) -> None:
        self.let_go()
        with self.stepping():
            self.session.playhead.step_once()

    def reset(self) -> None:
        self.let_go()
        session = self.session
        with self.stepping():
            self.edit_queue.submit(
                "Reset",
                session.playhead.builds_on_reset and is_long(session.opening.nodes, False),
                lambda session: session.playhead.reset(),
            )

    def seek(self, time: float) -> None:
        """Pauses at the nearest step that the timeline holds."""
        self.pause()
        with self.stepping():
            self.session.playhead.seek(self.session.playhead.timeline.step_at(time))

    def step_back(self) -> None:
        self.seek(self.session.sim.time - self.session.sim.settings.timestep)

    def undo(self, forward: bool = False) -> None:
        """What comes back is selected."""
        words = "Redo" if forward else "Undo"

        def work(session: Session) -> tuple[str | None, list[str]]:
            before = {node.name for node in session.opening.nodes}
            return undo.undo(session, forward), [
                node.name for node in session.opening.bodies if node.name not in before
            ]

        def then(undone: tuple[str | None, list[str]]) -> None:
            label, back = undone
            news = f"{words}: {label}." if label else f"There is nothing to {words.lower()}."
            self.notices.post(news, "brief", "undo")
            if back:
                self.select(back)

        self.let_go()
        with self.stepping():
            self.edit_queue.submit(words, undo.is_long_to_undo(self.session, forward), work, then)

    def redo(self) -> None:
        self.undo(forward=True)

    def keep_state(self) -> None:
        self.let_go()
        with self.stepping():
            self.edit_queue.submit(
                "Keep this state",
                is_long(self.session.sim.nodes, False),
                Session.keep_state,
                lambda _: self.notices.post("The scene now starts from this state.", "brief"),
            )

    def keep_ghost(self) -> None:
        self.lab.update(self.selection, self.switches.trails, self.switches.future)
        if self.lab.tracked or self.lab.plots:
            self.lab.keep_ghost()
        else:
            self.notices.post("Select a body first: a ghost is its run, kept to compare the next one with.")

    def toggle_recording(self) -> None:
        if self.recorder.take:
            self.recorder.stop()
        else:
            self.recorder.start(self.session)
            if not self.session.playhead.playing:
                self.toggle_playing()

    def let_go(self, throw: bool = False) -> None:
        hold, self.hold = self.hold, None
        if hold:
            with suppress(SceneError):  # An event may have disabled or released it already.
                hold.release(throw)
            self.drop_stale_references()

    def waits_for_kernels(self, nodes: Sequence[Node], again: Callable[[], None]) -> bool:
        """Soon after a first start, their physics may not be compiled yet. Then `again` is run once it is."""
        if not missing_kernels(nodes):
            return False
        session = self.session

        def finish(_: None) -> None:
            if session is self.session:
                again()

        self.jobs.add("Compiling the physics for this, once", lambda: compile_kernels(nodes=nodes), finish)
        return True

    def locate(self, typed: str) -> Path:
        """A typed path; a relative one starts from the scene's folder."""
        path = Path(typed.strip().strip("\"'"))
        with suppress(RuntimeError):  # "~name" may be a file's name, not a user's.
            path = path.expanduser()
        return (self.session.source.parent / path if self.session.source else path).absolute()

    def landing(self, ray: Ray) -> Landing:
        return self.picker.landing(self.session.sim, ray, distance(self.camera))

    def frame_all(self) -> None:
        self.camera = framing(self.session.playhead.current, self.recorder.aspect)

    def frame_selected(self) -> None:
        if not self.selection:
            self.frame_all()
            return
        sim, frame, names = self.session.sim, self.session.playhead.current, list(self.selection)
        for node in map(self.session.spec_of, self.selection):
            names += editor_type_of(node).framed_with(sim, node)
        if nodes := (part := frame.only([sim.slot_of(name) for name in names])).nodes:
            alone = framing(part, self.recorder.aspect)
            self.camera = orbit.focused(self.camera, alone.target, (2 if len(nodes) < 3 else 1.3) * distance(alone))
