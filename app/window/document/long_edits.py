"""Edits that would freeze the window. Each is made on a twin of the session, on another thread, and then taken over."""

import contextlib
import os
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Final

from app.window.common.jobs import Job, Jobs
from physics.geometry.unions import cutting_seconds
from physics.model.shapes import Mesh, Shape
from physics.simulation import Simulation, Snapshot

if TYPE_CHECKING:
    from app.window.document.session import Session

# These are seconds on a slow computer. They are reckoned, not measured, so an edit always goes the same way.
LONG: Final = 0.25
_PER_NODE: Final = 1e-3
_PER_TRIANGLE: Final = 1e-6
_BYTES_PER_TRIANGLE: Final = 25  # Of a mesh file, which may not have been read yet.


def is_long(nodes: Collection[object], rebuilds: bool = True) -> bool:
    """Whether an edit of these would be. One that `rebuilds` them works out their mass and colliders anew."""
    seconds = _PER_NODE * len(nodes)
    if rebuilds and seconds <= LONG:
        for shapes in (getattr(node, "shapes", None) or () for node in nodes):
            triangles = sum(map(_file_triangles, shapes))
            seconds += _PER_TRIANGLE * triangles + cutting_seconds(shapes, triangles)
    return seconds > LONG


def _file_triangles(shape: Shape) -> int:
    with contextlib.suppress(OSError, ValueError):
        return os.stat(shape.file).st_size // _BYTES_PER_TRIANGLE if isinstance(shape, Mesh) else 0  # noqa: PTH116
    return 0


class LongEdit:
    """If the session changes meanwhile, the edit is made again from there."""

    def __init__(
        self, jobs: Jobs, session: "Session", label: str, work: Callable[["Session"], Any], then: Callable[[Any], None]
    ) -> None:
        self._jobs, self._session, self._label, self._work, self._then = jobs, session, label, work, then
        self._drag = session.history.drag

    def job(self) -> Job:
        return Job(self._label, self._run, self._finish, begin=self._begin, is_edit=True, drag=self._drag)

    def _mark(self) -> tuple[object, ...]:
        session = self._session
        return session.sim, session.sim.revision, session.sim.steps, session.timeline.course, session.opening

    def _begin(self) -> None:
        self._began, self._twin = self._mark(), self._session.twin()

    def _run(self) -> tuple["Session", Snapshot, bool, list[str], Any]:
        (twin, snapshot), jumps, news = self._twin, list[bool](), list[str]()
        twin.sim = Simulation.resumed(snapshot)
        twin.history.drag, twin.on_edit = self._drag, None
        twin.on_jump, twin.tell = lambda: jumps.append(True), news.append
        result = self._work(twin)
        return twin, twin.sim.snapshot(), bool(jumps), news, result

    def _finish(self, made: tuple["Session", Snapshot, bool, list[str], Any]) -> None:
        twin, snapshot, jumped, news, result = made
        if self._mark() != self._began:
            self._jobs.add_edit(self.job())
            return
        self._session.take_over(twin, snapshot, jumped)
        for sentence in news:
            self._session.tell(sentence)
        self._then(result)
