"""Read-outs at every step of a stretch of time, from a second simulation that runs off the window's thread."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final

import numpy as np

from app.window.analysis.series import Series
from app.window.common.jobs import in_background
from app.window.document.timeline import Course
from physics.geometry.arrays import Floats
from physics.simulation import Simulation, Snapshot

# Two bodies that part for less than this (s) are rattling, not meeting.
LEAST_FLIGHT: Final = 0.08


class _LogMute(logging.Filter):
    """Drops what background runs log: it has not happened to the user's scene, or has been told already.

    It is on the engine's logger only while some run is going, and passes all that other threads log.
    """

    def __init__(self) -> None:
        super().__init__()
        self._threads: set[int] = set()
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        return threading.get_ident() not in self._threads

    @contextmanager
    def this_thread(self) -> Iterator[None]:
        """Mute the calling thread within a `with` block."""
        log = logging.getLogger("ballast")
        with self._lock:
            self._threads.add(threading.get_ident())
            log.addFilter(self)
        try:
            yield
        finally:
            with self._lock:
                self._threads.remove(threading.get_ident())
                if not self._threads:
                    log.removeFilter(self)


_MUTE: Final = _LogMute()


class BackgroundRun:
    """Plays a second simulation on another thread, and samples some series at every step.

    It starts at once, and can be read while it grows. The engine is deterministic, so it is what Play will show.
    """

    def __init__(
        self, start: Snapshot, course: Course, last_step: int, series: Sequence[Series], touching: str | None = None
    ) -> None:
        self.course, self.series, self.began = course, tuple(series), time.perf_counter()
        self.first_step = 0
        self.touching = touching
        self.first_touch: float | None = None  # When the body `touching` first meets something new.
        self._rows: list[list[Any]] = []
        self._tables: dict[Series, Floats] = {}
        self._stopped = False
        self._work = in_background(lambda: self._run(start, last_step, touching))

    @property
    def done(self) -> bool:
        return self._work.done() and self._work.result()  # A failure is raised here, on the window's thread.

    def stop(self) -> None:
        """Ask the run to end after its present step."""
        self._stopped = True

    def rows_of(self, series: Series) -> Floats:
        """Return a row for each step so far: the time, then the series' value."""
        table = self._tables.get(series, np.empty((0, 1 + series.width)))
        if series in self.series and (new := self._rows[len(table) :]):
            column = 1 + self.series.index(series)
            values = np.column_stack([[row[0] for row in new], [row[column] for row in new]])
            table = self._tables[series] = np.vstack([table, values])
        return table

    @_MUTE.this_thread()
    def _run(self, start: Snapshot, last_step: int, touching: str | None) -> bool:
        sim = Simulation.resumed(start)
        self.first_step, began = sim.steps, sim.time
        touched: dict[int, float] = {}  # When it last touched each slot.
        while True:
            self._rows.append([sim.time, *(series.read(sim) for series in self.series)])
            if sim.steps >= last_step or self._stopped:
                return True
            self.course.step(sim)
            if touching in sim and self.first_touch is None:
                pairs, slot = sim.contact_points().slots, sim.slot_of(touching or "")
                others = pairs[(pairs == slot).any(axis=1)].ravel().tolist()
                if any(sim.time - touched.get(other, began) > LEAST_FLIGHT + sim.settings.timestep for other in others):
                    self.first_touch = sim.time
                touched |= dict.fromkeys(others, sim.time)
