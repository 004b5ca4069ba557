"""Plays a take once ahead of its video, so that axes and arrows have one scale from the first frame to the last."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from app.video.explaining.bodies import Marked, Scales, arrows_of, marked_bodies
from app.video.explaining.curves import check_charts, curves_of
from app.video.explaining.gestures import Gestures
from app.video.revisions import apply_edits
from app.video.take import Take
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.events import Event
from physics.model.nodes import Node
from physics.simulation import Simulation
from render.marks.marks import TRAIL_SECONDS, Arrow, Trail


@dataclass(eq=False)
class _Track:
    """A trail as it grows."""

    body: Marked
    rows: list[tuple[float, ...]] = field(default_factory=list)  # The time, then the centre.

    def trail(self) -> Trail:
        rows = np.array(self.rows)
        return Trail(self.body.slot, rows[:, 0], rows[:, 1:], self.body.color)


def shows_marks(take: Take) -> bool:
    """Return whether any body of a take shows a mark at some time."""
    events = take.all_events
    nodes = (*take.scene.bodies, *(event.add for event in events))
    return any(getattr(node, "show", ()) for node in nodes) or any((e.set or "").endswith(".show") for e in events)


def _apply_due(sim: Simulation, edits: deque[Event]) -> None:
    while edits and (edits[0].time or 0) < sim.time + sim.settings.timestep / 2:
        with suppress(SceneError):
            apply_edits(sim, [edits.popleft()])


class Survey:
    """All that a take's charts, marks and tutorial show, at each of its steps.

    It plays from the scene's first step, since a trail and a chart reach back to before the take starts.
    """

    def __init__(self, take: Take, marks: bool = True, is_stopped: Callable[[], bool] = lambda: False) -> None:
        sim = Simulation(take.scene) if take.is_whole or not take.shortcut else Simulation.resumed(take.shortcut[0])
        edits = deque(take.edits)
        if take.is_built and take.is_whole:
            _apply_due(sim, edits)
        check_charts(take, sim)
        self.curves = curves_of(take)
        self.arrows: list[list[Arrow]] = []
        self.scales = Scales()
        self.gestures = Gestures(sim, take.all_events) if take.scene.tutorial else None
        self._take, self._marks = take, marks and shows_marks(take)
        self._times: list[float] = []
        self._bodies: tuple[Mapping[int, Node] | None, list[Marked]] = None, []
        self._tracks: list[_Track] = []
        self._growing: dict[tuple[int, int], _Track] = {}  # By slot and generation: a body that is moved starts anew.
        with unlogged():
            self._play(sim, edits, is_stopped)
        self.times: Floats = np.array(self._times)
        self.trails = [track.trail() for track in self._tracks]

    def _play(self, sim: Simulation, edits: deque[Event], is_stopped: Callable[[], bool]) -> None:
        take = self._take
        since = take.start - TRAIL_SECONDS
        while not is_stopped():
            if sim.time + sim.settings.timestep > since:
                self._sample(sim)
            if sim.time > take.end + 1e-9:
                return
            _apply_due(sim, edits)
            began = sim.time
            sim.step()
            if self.gestures:
                self.gestures.note(began)

    def _sample(self, sim: Simulation) -> None:
        self._times.append(sim.time)
        for curve in self.curves.values():
            curve.sample(sim)
        if not self._marks:
            return
        frame = sim.frame()
        if frame.nodes is not self._bodies[0]:
            self._bodies = frame.nodes, marked_bodies(sim, frame, {})
        self.arrows.append(arrows_of(sim, frame, self._bodies[1]))
        if sim.time >= self._take.start:
            self.scales.note(sim.time, self.arrows[-1])
        growing, self._growing = self._growing, {}
        for body in self._bodies[1]:
            if "trail" in body.show:
                if (track := growing.get(key := (body.slot, int(frame.generations[body.slot])))) is None:
                    self._tracks.append(track := _Track(body))
                track.rows.append((sim.time, *frame.centers[body.slot].tolist()))
                self._growing[key] = track


@contextmanager
def unlogged() -> Iterator[None]:
    """Drop what the engine logs on this thread, which it will log again as the take is played."""
    thread = threading.get_ident()

    def refuse(_: logging.LogRecord) -> bool:
        return threading.get_ident() != thread

    (log := logging.getLogger("ballast")).addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)
