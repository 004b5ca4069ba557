"""The editor's state: the open session, the selection, the tool in hand, the camera and the passing of time."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Final

import numpy as np

from app.window.analysis.lab import Lab
from app.window.common.geometry import Ray
from app.window.common.jobs import Jobs
from app.window.common.nodes import are_ground
from app.window.common.notices import NoticeQueue
from app.window.document import undo
from app.window.document.clips import EventClip
from app.window.document.clock import LONGEST_FRAME
from app.window.document.cutting import CutMark, clip_span, with_stretches
from app.window.document.long_edits import EditQueue, is_long
from app.window.document.session import Session
from app.window.inspector.outliner import Outliner
from app.window.recording.preview import play_preview
from app.window.recording.recorder import Recorder
from app.window.recording.viewfinder import Viewfinder
from app.window.settings.preferences import Preferences
from app.window.settings.tool_settings import Tool
from app.window.tools import orbit
from app.window.tools.arrays import ArrayPlan
from app.window.tools.clicks import Clicked
from app.window.tools.drags import Drag
from app.window.tools.joint_tool import JointTool
from app.window.tools.picker import Landing, Picker
from app.window.tools.ruler import Ruler
from app.window.tools.soft_tools import RopeTool
from app.window.tools.stamps import Layout, Stamping
from app.window.types.table import editor_type_of
from physics.compiling import compile_kernels, missing_kernels
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.liquid.vessels import may_scoop
from physics.model.fracture import Fracture
from physics.model.liquid import Liquid
from physics.model.nodes import Joint, Node
from physics.model.per_node import listing_of
from physics.model.settings import Camera
from render.bounds import framing
from render.camera import axes, distance, flattened

ENGINE_LOG: Final = logging.getLogger("ballast")
COMPILING: Final = "Compiling the physics for this, once"


class Editor:
    """Owns the open session and all that the user has in hand. The functions in `edits.py` change the scene through it.

    It is the listener of its session's playhead. After any `reporting` block, the selection, the drag and the joint
    tool name only nodes that exist.
    """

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
        self.picker, self.outliner = Picker(), Outliner()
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
        self.active_mark: CutMark | None = None
        self.layouts: dict[str, Layout] = {}  # By stamp, where the user has changed it.
        self.menu_wanted: Clicked | None = None
        self.group_to_rename: str | None = None
        self.perspective: Floats = axes(Camera())[2]  # Towards the camera, before it took a flat view.
        self._checked: object = None
        self._can_pour = self._awaits_pouring = False
        self._open(session)

    def adopt(self, session: Session) -> None:
        """Make `session` the open scene. A recording of the last one ends, and is saved."""
        self.end_drag()
        self.recorder.stop()
        self.recorder.new_stretches.clear()
        self.lab.close()
        self.jobs.abandon_edits()
        self._open(session)

    def _open(self, session: Session) -> None:
        self.session, self.lab = session, Lab(session)
        self.ruler: Ruler | None = None
        self.draft: ArrayPlan | Stamping | None = None
        self.flat_from: Floats | None = None  # The view is flat for as long as the camera lies this way.
        self.flying = self.previewing = False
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
        """The name that was selected last, or "world" if there is none."""
        return self.selection[-1] if self.selection else "world"

    @selected.setter
    def selected(self, name: str) -> None:
        self.select([name])

    def select(self, names: Iterable[str]) -> None:
        """Replace the selection. Names that do not exist are left out."""
        self.active_clip = self.active_mark = None
        if (selection := tuple(dict.fromkeys(filter(self.session.has, names)))) != self.selection:
            self.selection, self.active_point = selection, None

    def toggle_selected(self, *names: str) -> None:
        """Add names to the selection or, if the last is in it, take them out."""
        toggled = set(names)
        others = [other for other in self.selection if other not in toggled]
        self.select(others if names[-1] in self.selection else [*others, *names])

    def select_all(self) -> None:
        """Select every node but the ground and the joints, which go with their bodies."""
        listing = self.session.sim.listing
        self.select(listing.keys[~(listing.are(Joint) | are_ground(listing))].tolist())

    def use(self, tool: Tool) -> None:
        """Take up a tool, and end any drag or joint in the making."""
        self.start_joining(None)
        self.tool = tool

    def start_joining(self, kind: type[Joint] | None) -> None:
        """Let the next two clicks make a joint of this kind. None calls that off."""
        self.end_drag()
        self.notices.withdraw("joining")
        self.joining = JointTool(kind) if kind else None

    def start_rope(self) -> None:
        """Let the next two clicks string a rope."""
        self.start_joining(None)
        self.joining = RopeTool(np.array(self.camera.target))

    def cancel(self) -> None:
        """Put down one thing: a drag or a joint in the making, flying, a card, the tool, the ruler or the selection."""
        if self.hold or self.joining:
            self.start_joining(None)
        elif self.flying:
            self.flying = False
        elif self.draft:
            self.draft = None
        elif self.tool != "grab":
            self.use("grab")
        elif self.ruler:
            self.ruler = None
        else:
            self.select(())
            self.lab.tracked.clear()

    def snap_length(self) -> float | None:
        """Return the length that gizmos snap to, or None while snapping is off."""
        return self.kit.snap_length if self.kit.snap != self.snap_flipped else None

    def snaps_to_faces(self) -> bool:
        """Return whether moves and drops snap to what is near. The key that flips snapping turns that off."""
        return self.kit.snap_faces and not self.snap_flipped

    @property
    def is_flat(self) -> bool:
        """True if the viewport is orthographic."""
        return self.flat_from is not None and bool(axes(self.camera)[2] @ self.flat_from > 1 - 1e-12)

    @property
    def margin(self) -> float:
        """The viewport's height over that of the video's frame, all of which it shows."""
        return max(self.recorder.aspect / self.aspect, 1.0)

    @property
    def view(self) -> Camera:
        """The viewport's camera: `camera`, widened by the margin, and perhaps made flat."""
        view = orbit.widened(self.camera, self.margin)
        return flattened(view) if self.is_flat else view

    def pan(self, right: float, down: float) -> None:
        """Slide the camera by shares of the viewport's height."""
        self.camera = orbit.panned(self.camera, right * self.margin, down * self.margin)

    @contextmanager
    def reporting(self, topic: str = "") -> Iterator[None]:
        """Turn a SceneError within a `with` block into a notice, and then drop references to what is gone."""
        try:
            yield
        except SceneError as problem:
            self.notices.post(str(problem), "error", topic)
        self.drop_stale_references()

    def update(self, elapsed: float) -> None:
        """Let real time pass: for the scene, the notices, the recorder and the lab."""
        self.notices.age(min(elapsed, LONGEST_FRAME))  # A stall is no time to read in.
        self.recorder.poll()
        with self.stepping():
            if not (self.jobs.editing or self._waits_to_pour()):
                self._keep_recorded_speeds()
                self._advance(elapsed)
        self.lab.update(self.selection, self.switches.trails, self.switches.future)

    def _advance(self, elapsed: float) -> None:
        self.previewing &= self.session.playhead.playing
        if not self.previewing:
            self.session.playhead.advance(elapsed)
        elif not play_preview(self.session, self.recorder.choices.speed, min(elapsed, LONGEST_FRAME)):
            self.pause()

    def _keep_recorded_speeds(self) -> None:
        if stretches := self.recorder.new_stretches:
            self.recorder.new_stretches, self.active_mark = [], None
            self.session.recut(with_stretches(self.session.opening, stretches), "Record slow motion")

    def toggle_preview(self) -> None:
        """Play the clip from its in point as its video will be, or stop."""
        if self.previewing:
            self.pause()
        elif not self.recorder.take:
            if self.viewfinder.keyframes:
                self.viewfinder.look_through(True)
            self.seek(clip_span(self.session.opening)[0])
            self.session.playhead.playing = self.previewing = True

    def save_clip(self) -> None:
        """Save a video of what the preview shows."""
        viewfinder = self.viewfinder
        is_scenes = viewfinder.is_scenes or bool(viewfinder.keyframes)
        self.recorder.save_clip(self.session, None if is_scenes else viewfinder.camera or self.camera)

    @contextmanager
    def stepping(self) -> Iterator[None]:
        """Keep up with steps taken within a `with` block, as well as `reporting` refusals.

        The engine's warnings, as of a parked body or a skipped event, become notices. The view follows the scene's
        camera, and the recorder notes it.
        """
        with self.reporting(), self.notices.relaying(ENGINE_LOG):
            yield
        self.camera = self.viewfinder.update(self.camera, self.hold.name if self.hold else None)
        self.recorder.note_frame(self.session, self.camera, self.viewfinder.is_scenes)

    def drop_stale_references(self) -> None:
        """Remove from the selection and the tools whatever no longer exists."""
        session, has = self.session, self.session.has
        if (moment := (session.sim, session.sim.revision, self.selection)) != self._checked:
            self._checked = moment
            if not all(map(has, self.selection)):
                self.select(self.selection)
        if self.draft and (self.draft.names != self.selection or self.draft.opening is not session.opening):
            self.draft = self.draft if self.jobs.editing else None
        if self.hold and self.hold.name is not None and not has(self.hold.name):
            self.hold = session.playhead.steering = None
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
        self.end_drag()
        self.previewing = False
        self.session.playhead.pause()

    def toggle_playing(self) -> None:
        if self.session.playhead.playing:
            self.pause()
        else:
            self.end_drag()
            self.session.playhead.playing = True

    def step(self) -> None:
        """Pause, and take one step."""
        self.end_drag()
        with self.stepping():
            self.session.playhead.step_once()

    def reset(self) -> None:
        """Start the scene again from its opening state."""
        self.end_drag()
        session = self.session
        with self.stepping():
            self.edit_queue.submit(
                "Reset",
                session.playhead.builds_on_reset and is_long(session.opening.nodes, False),
                lambda session: session.playhead.reset(),
            )

    def seek(self, time: float) -> None:
        """Pause at the step of the timeline that is nearest to a time."""
        self.pause()
        with self.stepping():
            self.session.playhead.seek(self.session.playhead.timeline.step_at(time))

    def step_back(self) -> None:
        self.seek(self.session.sim.time - self.session.sim.settings.timestep)

    def undo(self, forward: bool = False) -> None:
        """Undo the last change or, if `forward`, redo it. Bodies that come back are selected."""
        words = "Redo" if forward else "Undo"

        def work(session: Session) -> tuple[str | None, list[str]]:
            before, label = session.opening.bodies, undo.undo(session, forward)
            gone, come = listing_of(session.opening.bodies).since(listing_of(before))
            names = {node.name for node in gone}
            return label, [node.name for node in come if node.name not in names]

        def then(undone: tuple[str | None, list[str]]) -> None:
            label, back = undone
            news = f"{words}: {label}." if label else f"There is nothing to {words.lower()}."
            self.notices.post(news, "brief", "undo")
            if back:
                self.select(back)

        self.end_drag()
        self.active_mark = None
        with self.stepping():
            self.edit_queue.submit(words, undo.is_long_to_undo(self.session, forward), work, then)

    def redo(self) -> None:
        self.undo(forward=True)

    def keep_state(self) -> None:
        """Make the present moment the scene's start."""
        self.end_drag()
        with self.stepping():
            self.edit_queue.submit(
                "Keep this state",
                is_long(self.session.sim.nodes, False),
                Session.keep_state,
                lambda _: self.notices.post("The scene now starts from this state.", "brief"),
            )

    def keep_ghost(self) -> None:
        """Leave the selection's run on screen, or say why that cannot be done."""
        self.lab.update(self.selection, self.switches.trails, self.switches.future)
        if self.lab.tracked or self.lab.plots:
            self.lab.keep_ghost()
        else:
            self.notices.post("Select a body first: a ghost is its run, kept to compare the next one with.")

    def toggle_recording(self) -> None:
        if self.recorder.take:
            self.recorder.stop()
        else:
            self.previewing = False
            self.recorder.start(self.session)
            if not self.session.playhead.playing:
                self.toggle_playing()

    def end_drag(self, throw: bool = False) -> None:
        """End the drag that is going on, if any. With `throw`, the body gets the pointer's speed."""
        hold, self.hold = self.hold, None
        if hold:
            with suppress(SceneError):  # An event may have disabled or released it already.
                hold.release(throw)
            self.drop_stale_references()

    def waits_for_kernels(self, nodes: Sequence[Node], again: Callable[[], None]) -> bool:
        """Return whether the kernels for some nodes are still to be compiled, as soon after a first start.

        If so, they are compiled in the background, and `again` is run once they are.
        """
        if not missing_kernels(nodes):
            return False
        session = self.session

        def finish(_: None) -> None:
            if session is self.session:
                again()

        self.jobs.add(COMPILING, lambda: compile_kernels(nodes=nodes), finish)
        return True

    def _waits_to_pour(self) -> bool:
        """Return whether the scene must stand still, as its water may become liquid whose kernels are not compiled.

        The engine would compile them within that step, and the window would freeze. Cancel pauses the scene.
        """
        session = self.session
        if self._can_pour or not session.playhead.playing or not self.picker.has_water(session.sim):
            return False
        if self._awaits_pouring and any(job.label == COMPILING for job in self.jobs.waiting):
            return True
        nodes: list[Node] = [Liquid(), Fracture()]
        self._can_pour, waited, self._awaits_pouring = not missing_kernels(nodes), self._awaits_pouring, False
        if self._can_pour:
            return False
        if waited:
            self.pause()
        elif session.sim.ask(may_scoop) or any(event.fracture for event in session.opening.events):
            self._awaits_pouring = self.waits_for_kernels(nodes, lambda: None)
        return waited or self._awaits_pouring

    def locate(self, typed: str) -> Path:
        """Return a typed path as an absolute one. A relative path starts from the scene's folder."""
        path = Path(typed.strip().strip("\"'"))
        with suppress(RuntimeError):  # "~name" may be a file's name, not a user's.
            path = path.expanduser()
        return (self.session.source.parent / path if self.session.source else path).absolute()

    def landing(self, ray: Ray) -> Landing:
        """Return where something that is dropped along a ray would land."""
        return self.picker.landing(self.session.sim, ray, distance(self.view))

    def frame_all(self) -> None:
        """Point the camera at the whole scene."""
        whole = framing(self.session.playhead.current, self.recorder.aspect)
        self.camera = orbit.facing(whole, axes(self.camera)[2]) if self.is_flat else whole

    def frame_selected(self) -> None:
        """Point the camera at the selection, with its bones, pieces or joined bodies."""
        if not self.selection:
            self.frame_all()
            return
        sim, frame, names = self.session.sim, self.session.playhead.current, list(self.selection)
        for node in map(self.session.spec_of, self.selection):
            names += editor_type_of(node).framed_with(sim, node)
        if nodes := (part := frame.only([sim.slot_of(name) for name in names])).nodes:
            alone = framing(part, self.recorder.aspect)
            self.camera = orbit.focused(self.camera, alone.target, (2 if len(nodes) < 3 else 1.3) * distance(alone))
