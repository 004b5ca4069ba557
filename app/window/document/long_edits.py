"""Edits that would freeze the window. Each is made on a twin of the session, on another thread, and then taken over."""

import contextlib
import os
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Final, TypeVar

from app.window.common.jobs import Job, Jobs
from app.window.document.playhead import Playhead
from app.window.document.session import Session
from physics.geometry.unions import cutting_seconds
from physics.model.keys import REBUILDING, effect_of
from physics.model.shapes import Mesh, Shape
from physics.simulation import Simulation, Snapshot

T = TypeVar("T")

# These are seconds on a slow computer. They are reckoned, not measured, so an edit always goes the same way.
LONG: Final = 0.25
_PER_NODE: Final = 1e-3
_PER_TRIANGLE: Final = 1e-6
_BYTES_PER_TRIANGLE: Final = 25  # Of a mesh file, which may not have been read yet.


def is_long(nodes: Collection[object], rebuilds: bool = True) -> bool:
    """Return whether an edit of these nodes would take too long for the window's thread.

    One that `rebuilds` them works out their mass and colliders anew.
    """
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


class EditQueue:
    """Makes a session's edits in the order given: a short one at once, and a long one as a background job."""

    def __init__(self, session: Session, jobs: Jobs, landing: Callable[[], AbstractContextManager[None]]) -> None:
        """Take, as `landing`, the context in which the result of a background edit is to be handed over."""
        self.session, self._jobs, self._landing = session, jobs, landing

    def submit(
        self, label: str, long: bool, work: Callable[[Session], T], then: Callable[[T], None] = lambda _: None
    ) -> None:
        """Run `work` on the session, and then `then` on its result.

        If the edit is long, or waits behind one that is, `work` is given a twin on another thread, so it must change
        nothing but that twin.
        """

        def land(result: T) -> None:
            with self._landing():
                then(result)

        if long or self._jobs.edit_is_due:
            self._jobs.add_edit(_LongEdit(self._jobs, self.session, label, work, land).job())
        else:
            then(work(self.session))

    def is_long(self, names: Collection[str], key: str | None = None) -> bool:
        """Return whether it would take long to set a key of some nodes or, with no key, to build them."""
        nodes = [self.session.sim.nodes.get(name) for name in names]
        return is_long(nodes, key is None or any(node and effect_of(node, key) & REBUILDING for node in nodes))


@dataclass
class _Transcript:
    """Keeps what a twin's playhead reports, to be passed on when its edit lands."""

    jumped: bool = False
    news: list[str] = field(default_factory=list)

    def on_step(self) -> None:
        pass

    def on_jump(self) -> None:
        self.jumped = True

    def on_news(self, sentence: str) -> None:
        self.news.append(sentence)


class _LongEdit:
    """One edit that is made on a twin. If the session changes meanwhile, it is made again from there."""

    def __init__(
        self, jobs: Jobs, session: Session, label: str, work: Callable[[Session], Any], then: Callable[[Any], None]
    ) -> None:
        self._jobs, self._session, self._label, self._work, self._then = jobs, session, label, work, then
        self._drag = session.playhead.history.drag

    def job(self) -> Job:
        return Job(self._label, self._run, self._finish, begin=self._begin, is_edit=True, drag=self._drag)

    def _mark(self) -> tuple[object, ...]:
        """Return a value that differs once the session has changed in any way."""
        session = self._session
        return session.sim, session.sim.revision, session.sim.steps, session.playhead.timeline.course, session.opening

    def _begin(self) -> None:
        self._began, self._heard = self._mark(), _Transcript()
        self._twin = self._session.playhead.twin(self._heard)

    def _run(self) -> tuple[Playhead, Snapshot, Any]:
        twin, snapshot = self._twin
        twin.sim, twin.history.drag = Simulation.resumed(snapshot), self._drag
        result = self._work(self._session.with_playhead(twin))
        return twin, twin.sim.snapshot(), result

    def _finish(self, made: tuple[Playhead, Snapshot, Any]) -> None:
        (twin, snapshot, result), playhead = made, self._session.playhead
        if self._mark() != self._began:
            self._jobs.add_edit(self.job())
            return
        playhead.take_over(twin, snapshot, self._heard.jumped)
        for sentence in self._heard.news:
            playhead.tell(sentence)
        self._then(result)
