"""What the user measures: plots and trails of the past, the selection's future, and ghosts of earlier runs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from app.commands.csv_rows import row_of, text_cell, value_cell
from app.window.analysis.background_run import BackgroundRun
from app.window.analysis.chart_preview import ChartPreview
from app.window.analysis.live_marks import LiveMarks
from app.window.analysis.series import TRACK, Series
from app.window.document.session import Session
from app.window.types.table import takes_impulses
from physics.geometry.arrays import Floats
from physics.model.keys import Spec
from render.marks.marks import TRAIL_SECONDS

FUTURE_SECONDS: Final = 4.0
MOST_FUTURE_STEPS: Final = 8000
MOST_TRACKED: Final = 8
MOST_PLOTS: Final = 12
MOST_GHOSTS: Final = 5
QUIET_FRAMES: Final = 2  # After an edit of a large scene, before its future is predicted.
# While a slider moves, each future gets this long (s) before the next takes its place.
PATIENCE: Final = 0.25


class SampleBuffer:
    """Holds one series' samples, a row for each step: the time, then the value. A NaN time marks a gap."""

    def __init__(self, width: int, first: int) -> None:
        self._first, self._rows = first, np.empty((0, 1 + width))

    def between(self, first: int, last: int) -> Floats:
        """Return a writable view of the rows from one step to another, both included. The buffer grows to hold them."""
        end = self._first + len(self._rows)
        if first < self._first or last >= end:
            room = max(self._first - first, 0), max(last + 1 - end, 0) and last + 257 - end + len(self._rows) // 8
            self._rows = np.pad(self._rows, (room, (0, 0)), constant_values=np.nan)
            self._first = min(first, self._first)
        return self._rows[first - self._first : last + 1 - self._first]

    def keep(self, first: int, end: int | None) -> None:
        """Forget the steps before `first`, and those from `end` on."""
        if first > self._first:
            self._first, self._rows = first, self._rows[first - self._first :]
        if end is not None:
            self._rows[max(end - self._first, 0) :] = np.nan


@dataclass(frozen=True, eq=False)
class Ghost:
    """An earlier run that is kept on screen, with its bodies as they were then."""

    run: BackgroundRun
    bodies: dict[Series, Spec]
    number: int


class Lab:
    """Keeps the plots, trails, predicted future and ghosts of one session up to date."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.marks, self.chart_preview = LiveMarks(session), ChartPreview()
        self.plots: list[Series] = []
        self.ghosts: list[Ghost] = []
        self._ghost_count = 0
        self.tracked: list[Series] = []
        self.future: BackgroundRun | None = None
        self._coming: BackgroundRun | None = None
        self._predicted_for: object = None
        self._last_moment: object = None
        self._quiet_frames, self._is_put_off = 0, False
        self._filling: BackgroundRun | None = None
        self._traces: dict[Series, SampleBuffer] = {}
        self._course = session.playhead.timeline.course

    @property
    def busy(self) -> bool:
        """True if any background run is still going."""
        haunting = not all(ghost.run.done for ghost in self.ghosts)
        return bool(self._coming or self._is_put_off or self._filling or haunting or self.chart_preview.busy)

    def update(self, selection: Sequence[str], trails: bool, future: bool) -> None:
        """Track the selected bodies, fill the gaps in the past, and predict the future if that is wanted."""
        session = self._session
        moving = [name for name in selection[-MOST_TRACKED:] if _can_go(session.spec_of(name))]
        # While a joint, a liquid or the world is tuned, it is the last bodies whose way one wants to see.
        names = moving or [track.name for track in self.tracked if session.has(track.name)]
        self.tracked = [Series(name, TRACK) for name in names if _can_go(session.spec_of(name))]
        first = session.playhead.timeline.start.step
        self._traces = {
            series: self._traces.get(series) or SampleBuffer(series.width, first)
            for series in (*self.plots, *self.tracked * trails, *self.marks.tracks)
        }
        self._fill_gaps()
        self._predict(future and not session.playhead.playing and bool(self.tracked or self.plots))

    def close(self) -> None:
        """Stop every background run."""
        self.chart_preview.stop()
        for run in (self._coming, self._filling, *(ghost.run for ghost in self.ghosts)):
            if run:
                run.stop()

    def plot(self, names: Sequence[str], key: str) -> None:
        """Plot a read-out of some nodes or, if all of those plots are there already, remove them."""
        wanted = [Series(name, key) for name in names[-MOST_PLOTS:]]
        others = [series for series in self.plots if series not in wanted]
        self.plots = others if len(self.plots) - len(others) == len(wanted) else (others + wanted)[-MOST_PLOTS:]

    def rename(self, old: str, new: str) -> None:
        """Make a node's plots and trail follow it to a new name."""

        def renamed(series: Series) -> Series:
            return Series(new, series.key) if series.name == old else series

        self.plots, self.tracked = (list(dict.fromkeys(map(renamed, each))) for each in (self.plots, self.tracked))
        self._traces = {renamed(series): trace for series, trace in self._traces.items()}

    def past_of(self, series: Series) -> Floats:
        """Return a plot's known rows over the whole timeline, or a trail's up to now."""
        if series not in self._traces:
            return np.empty((0, 1 + series.width))
        self._follow_course()
        rows = self._traces[series].between(*self._span_of(series))
        return rows[~np.isnan(rows[:, 0])]

    def future_of(self, series: Series) -> Floats:
        """Return a series' predicted rows. There are none while the scene plays."""
        return self.future.rows_of(series) if self.future else np.empty((0, 1 + series.width))

    def keep_ghost(self) -> None:
        """Keep a ghost of the tracked bodies and the plots: the run so far, and what would follow."""
        session, sim, timeline = self._session, self._session.sim, self._session.playhead.timeline
        checkpoint = timeline.checkpoint_for(timeline.step_at(sim.time - TRAIL_SECONDS))
        start = checkpoint.snapshot if checkpoint.step < sim.steps else sim.snapshot()
        run = BackgroundRun(start, timeline.course.settled(sim), self._horizon(), [*self.tracked, *self.plots])
        self._ghost_count += 1
        bodies = {track: session.spec_of(track.name) for track in self.tracked}
        self.ghosts.append(Ghost(run, bodies, self._ghost_count))
        for ghost in self.ghosts[:-MOST_GHOSTS]:
            self.remove_ghost(ghost)

    def remove_ghost(self, ghost: Ghost) -> None:
        ghost.run.stop()
        self.ghosts.remove(ghost)

    def as_csv(self) -> str:
        """Return the plots as CSV, with a column for each and a row for each step that has been played."""
        self._follow_course()
        tables = [self._traces[series].between(*self._span_of(series)) for series in self.plots]
        times = np.fmax.reduce([table[:, 0] for table in tables])
        rows = np.column_stack([times, *(table[:, 1] for table in tables)])[~np.isnan(times)]
        header = row_of(["time", *(text_cell(f"{series.name}.{series.key}") for series in self.plots)])
        return header + "".join(row_of([_cell(value) for value in row]) for row in rows.tolist())

    def _span_of(self, series: Series) -> tuple[int, int]:
        sim, timeline = self._session.sim, self._session.playhead.timeline
        if series.key == TRACK:
            return min(timeline.step_at(sim.time - TRAIL_SECONDS), sim.steps), sim.steps
        return timeline.start.step, timeline.course.end_step

    def _horizon(self) -> int:
        sim = self._session.sim
        return sim.steps + min(round(FUTURE_SECONDS / sim.settings.timestep), MOST_FUTURE_STEPS)

    def _follow_course(self) -> None:
        """Forget the samples from the step at which the timeline has gone a new way."""
        timeline = self._session.playhead.timeline
        if timeline.course.log is not self._course.log:
            self._course, parting = timeline.course, timeline.course.parts_from(self._course)
            for trace in self._traces.values():
                trace.keep(timeline.start.step, parting)

    def sample(self) -> None:
        """Record the present step's value of each plot and trail, unless it is known already."""
        if self._traces:
            self._follow_course()
            sim = self._session.sim
            for series, trace in self._traces.items():
                row = trace.between(sim.steps, sim.steps)[0]
                if np.isnan(row[0]):
                    row[0], row[1:] = sim.time, series.read(sim)

    def _fill_gaps(self) -> None:
        """Play the past again in the background for steps with no sample, so that a plot added late shows it too."""
        timeline, run = self._session.playhead.timeline, self._filling
        self._follow_course()
        if run:
            done, parting = run.done, timeline.course.parts_from(run.course)
            for series in filter(self._traces.__contains__, run.series):
                rows = run.rows_of(series)[: None if parting is None else max(parting - run.first_step, 0)]
                if len(rows):
                    self._traces[series].between(run.first_step, run.first_step + len(rows) - 1)[:] = rows
            if not done and parting != 0 and not self._traces.keys().isdisjoint(run.series):
                return
            run.stop()
            self._filling = None
        gaps = {}
        for series, trace in self._traces.items():
            trace.keep(timeline.start.step, None)
            first, last = self._span_of(series)
            if len(unknown := np.flatnonzero(np.isnan(trace.between(first, last)[:, 0]))):
                gaps[series] = first + int(unknown[0]), first + int(unknown[-1])
        if gaps:
            start = timeline.checkpoint_for(min(first for first, _ in gaps.values()))
            self._filling = BackgroundRun(
                start.snapshot, timeline.course, max(last for _, last in gaps.values()), list(gaps)
            )

    def _predict(self, wanted: bool) -> None:
        """Start a run into the future whenever the present has changed, and show the last one that got far enough."""
        sim, course, coming = self._session.sim, self._session.playhead.timeline.course, self._coming
        series = (*self.tracked, *self.plots)
        moment = (sim, sim.revision, sim.steps, course, series) if wanted else None
        self._quiet_frames, self._last_moment = (self._quiet_frames + 1) * (moment == self._last_moment), moment
        # A large scene's future cannot keep up with a slider, and would only slow its frames.
        self._is_put_off = wanted and self._session.is_large and self._quiet_frames < QUIET_FRAMES
        if coming and self._is_put_off:
            coming.stop()
            coming = self._coming = self._predicted_for = None
        if coming and (coming.done or not wanted or time.perf_counter() - coming.began > PATIENCE):
            self.future = coming
            if coming.done or moment != self._predicted_for:
                coming.stop()
                self._coming = None
        if not wanted:
            self.future = self._predicted_for = None
        elif self._coming is None and not self._is_put_off and moment != self._predicted_for:
            touching = self.tracked[-1].name if self.tracked else None
            self._predicted_for = moment
            self._coming = BackgroundRun(sim.snapshot(), course.settled(sim), self._horizon(), series, touching)


def _can_go(spec: Spec) -> bool:
    return takes_impulses(spec) and not getattr(spec, "immovable", False)


def _cell(value: Any) -> str:
    return value_cell(None if np.isnan(value) else value)
