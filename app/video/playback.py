"""Plays a take: one simulation for each panel of a video, which can be seen at any time, between its steps too."""

import logging
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from app.commands.vary import Varied, combinations
from app.video.cameras import CameraRig, keyframed_view, moves, wants_framing, with_view
from app.video.explaining.explainer import Explainer, explainers_of
from app.video.format import PLAIN, Style
from app.video.interpolation import frames_at
from app.video.live_text import LiveTexts, Readings, RecentChanges, captioned, readings_between
from app.video.pace import Pace
from app.video.revisions import Revision, apply_edits
from app.video.sound_events import Sound, SoundDetector
from app.video.take import Take
from physics.errors import SceneError
from physics.frame import Frame
from physics.model.cuts import SlowMotion, Title
from physics.model.events import Event
from physics.model.look import Look
from physics.model.nodes import Node
from physics.model.settings import Camera
from physics.simulation import Simulation

log = logging.getLogger("ballast")
# A frame whose time is this share of a step short of the step's start, by rounding, is at that start.
ROUNDING: Final = 1e-6


@dataclass
class Run:
    """The simulation that one panel of a video shows, and edits that are still to act on it, each at its `time`."""

    sim: Simulation
    camera: Camera | None = None  # In place of the scene's.
    values: Mapping[str, str] = field(default_factory=dict)  # What sets it apart from the other panels.
    edits: deque[Event] = field(default_factory=deque)
    explainer: Explainer | None = None
    nodes: Sequence[Node] = ()  # All that its take has at some time.

    def apply_due(self) -> None:
        """Apply the edits whose time has come, and skip any that cannot be."""
        while self.edits and (self.edits[0].time or 0) < self.sim.time + self.sim.settings.timestep / 2:
            try:
                apply_edits(self.sim, [self.edits.popleft()])
            except SceneError as error:  # Under another value, what it acts on may not be there.
                log.warning("An edit at %.2f s was skipped. %s", self.sim.time, error)

    def skip_to(self, time: float) -> None:
        """Step to the start of the step that holds some time."""
        sim = self.sim
        while sim.time + (1 - ROUNDING) * sim.settings.timestep <= time:
            self.apply_due()
            sim.step()
        self.apply_due()


@dataclass(frozen=True)
class BlendedFrame:
    """A moment that lies `blend` of the way from one frame to the next, and the view of it."""

    previous: Frame
    current: Frame
    blend: float
    camera: Camera


class Playback:
    """Steps a run to any later time, and gives its picture's frames, texts and sounds there."""

    def __init__(self, run: Run, style: Style = PLAIN, pace: Pace | None = None, titles: Sequence[Title] = ()) -> None:
        self.run, sim = run, run.sim
        self._titles = titles
        self.time, self.blend = sim.time, 0.0
        self.previous = self.current = sim.frame()
        self.framed = Camera()  # The views, where the scene leaves it open.
        self._cameras = deque([self._camera_now()] * 3, maxlen=3)
        self._camera_rig, self._texts = CameraRig(), LiveTexts(run.nodes)
        self._readings: Sequence[Readings] = ()
        self._sound_detector = SoundDetector(sim, pace or Pace(speed=style.speed)) if style.sound else None
        self._heard: list[Sound] = []
        self._changes = RecentChanges(sim, _events_to_come(run)) if style.show_changes else None

    def seek(self, time: float) -> None:
        """Step until some time lies within the last step. It does not go back."""
        sim, self.time = self.run.sim, max(time, self.time)
        while sim.time <= self.time + ROUNDING * sim.settings.timestep:
            self._step()
        self.blend = max((self.time - self.previous.time) / (self.current.time - self.previous.time), 0.0)

    def _step(self) -> None:
        sim = self.run.sim
        self.run.apply_due()
        is_last = sim.time + (1 + ROUNDING) * sim.settings.timestep > self.time
        before = self._read() if is_last else {}
        if self._sound_detector:
            self._sound_detector.before_step()
        sim.step()
        self.previous, self.current = self.current, sim.frame()
        self._cameras.append(camera := self._camera_now())
        if sim.time > self.time:
            self._readings = before, self._read()
        if camera and camera.follow:  # So that it moves alike at any frame rate.
            self._camera_rig.view(camera, self.previous, self.current, 0.0)
        if self._sound_detector:
            self._heard += self._sound_detector.after_step(self.previous, self.current)
        if self._changes:
            self._changes.note(self.previous.time)

    def _read(self) -> Readings:
        """Read the live values, those of a caption that begins or ends within this step included."""
        step = self.run.sim.settings.timestep
        return self._texts.read(self.run.sim, captioned(self.current, self._titles, self.time, step))

    def _camera_now(self) -> Camera | None:
        return self.run.camera or self.run.sim.camera

    @property
    def unframed(self) -> bool:
        """Whether the scene leaves the view open, so that `framed` is used."""
        return wants_framing(self._cameras[-1])

    @property
    def is_free(self) -> bool:
        """Whether the scene leaves open how the view moves, too."""
        return self.unframed and not moves(self._cameras[-1])

    def moment(self) -> BlendedFrame:
        """Return the frames and the view for the present time."""
        earlier, before, camera = self._cameras
        if camera is None or self.unframed:
            camera = with_view(camera, keyframed_view(self.framed, self.time))
        # A change after a step with none is a cut, which must not leave a frame halfway.
        elif before is not None and before is not camera and earlier != before and before.orbit == camera.orbit:
            camera = with_view(camera, _between(before, camera, self.blend))
        view = self._camera_rig.view(camera, self.previous, self.current, self.blend)
        return BlendedFrame(*frames_at(self.previous, self.current, self.blend), self.blend, view)

    def texts(self) -> tuple[dict[int, str], str]:
        """Return the labels that show live values, by slot, and the caption."""
        before, after = self._readings
        frame = captioned(self.current, self._titles, self.time)
        return self._texts.filled(frame, readings_between(before, after, self.blend), self.time)

    def changed(self, within: float) -> list[str]:
        """Return a line for each value that was changed in the last so many seconds of the scene."""
        return self._changes.lines(self.time - within) if self._changes else []

    def take_sounds(self) -> Iterable[Sound]:
        """Return the sounds since the last call, and forget them."""
        heard, self._heard = self._heard, []
        return heard


def _events_to_come(run: Run) -> list[Event]:
    revised = (event for edit in run.edits if isinstance(edit, Revision) for event in edit.events)
    return [*run.sim.to_scene().events, *run.edits, *revised]


def _between(a: Camera, b: Camera, share: float) -> Camera:
    start, end = (np.array([*camera.position, *camera.target, camera.fov]) for camera in (a, b))
    x, y, z, *target, fov = (start + share * (end - start)).tolist()
    return Camera(position=(x, y, z), target=tuple(target), fov=fov)


@dataclass(frozen=True)
class Shot:
    """All the runs that one video shows: one, or one for each panel of a split screen."""

    runs: Sequence[Run]  # In rows, from the top left.
    columns: int
    start: float  # The scene's time at the first frame.
    tint_frozen: bool
    look: Look
    slow_motion: Sequence[SlowMotion] = ()
    titles: Sequence[Title] = ()
    end: float = 0.0  # The scene's time at which the video ends.


def shot_of(take: Take, varied: Sequence[Varied] = (), explained: bool = True) -> Shot:
    """Start a simulation of a take for each combination of the varied values.

    To be `explained`, by its marks, charts and tutorial, the take must be whole.
    """
    takes = [take.under(values) for values in combinations(varied)]
    runs = list(map(_run_of, takes, combinations(varied)))
    for run, explainer in zip(runs, explainers_of(takes) if explained else (), strict=False):
        run.explainer = explainer
    return Shot(
        runs,
        len(varied[-1].values) if varied else 1,
        take.start,
        take.scene.tint_frozen,
        take.scene.look,
        slow_motion=take.scene.slow_motion,
        titles=take.scene.titles,
        end=take.end,
    )


def _run_of(take: Take, values: dict[str, str]) -> Run:
    snapshot, had = take.shortcut or (None, 0)
    sim = Simulation(take.scene) if snapshot is None else Simulation.resumed(snapshot)
    nodes = [*take.scene.nodes, *(event.add for event in take.all_events if event.add)]
    return Run(sim, take.camera, values, deque(take.edits[had:]), nodes=nodes)
