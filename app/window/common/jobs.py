"""Slow work, kept off the window's thread."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from physics.errors import CompileError, SceneError

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Run `work` on a daemon thread: unlike an executor's, it does not hold up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as problem:
            future.set_exception(problem)
        except BaseException as problem:  # A library's `sys.exit` would end this thread alone, with nobody told.
            failure = RuntimeError(f"it was stopped by {problem!r}")
            failure.__cause__ = problem
            future.set_exception(failure)

    threading.Thread(target=run, daemon=True).start()
    return future


@dataclass(eq=False)
class Job:
    """Work for another thread, and what to do with its result on the window's."""

    label: str
    work: Callable[[], Any]
    finish: Callable[[Any], None]
    future: Future[Any] | None = None
    begin: Callable[[], None] = lambda: None  # On the window's thread, just before the work.
    is_edit: bool = False  # The scene stands still while it runs.
    drag: object = None


class Jobs:
    """Runs jobs one by one, in order. Each starts only once the one before has had its effect."""

    def __init__(
        self, on_failure: Callable[[str], None], on_compile_error: Callable[[str], None] | None = None
    ) -> None:
        self.waiting: deque[Job] = deque()
        self._on_failure, self._on_compile_error = on_failure, on_compile_error or on_failure
        self._finishing = False
        self._aside: list[tuple[str, Future[Any]]] = []

    def add(self, label: str, work: Callable[[], T], finish: Callable[[T], None]) -> None:
        """Queue `work` for another thread. `finish` gets its result on the thread that calls `poll`."""
        self.waiting.append(Job(label, work, finish))

    def continue_with(self, label: str, work: Callable[[], T], finish: Callable[[T], None]) -> None:
        """Queue a job ahead of those that wait. This is for a `finish` to call."""
        self.waiting.appendleft(Job(label, work, finish))

    def run_aside(self, label: str, work: Callable[[], object]) -> None:
        """Start work that no job waits for. Only its failure is reported."""
        self._aside.append((label, in_background(work)))

    def add_edit(self, job: Job) -> None:
        """Queue an edit of the scene. It replaces an edit of the same drag that has not started."""
        if self._finishing:  # Those that wait count on its effect.
            self.waiting.appendleft(job)
            return
        last = self.waiting[-1] if self.waiting else None
        if job.drag and last and last.future is None and (last.label, last.drag) == (job.label, job.drag):
            self.waiting.pop()
        self.waiting.append(job)

    @property
    def editing(self) -> bool:
        """True if the job at the head of the queue is an edit, for which the scene must stand still."""
        return bool(self.waiting and self.waiting[0].is_edit)

    @property
    def edit_is_due(self) -> bool:
        """True if a queued edit has to land before an edit that is made now."""
        return not self._finishing and any(job.is_edit for job in self.waiting)

    def abandon_edits(self) -> None:
        self.waiting = deque(job for job in self.waiting if not job.is_edit)

    def poll(self) -> None:
        """Finish the job that is done, start the next, and report failures."""
        for label, future in [entry for entry in self._aside if entry[1].done()]:
            self._aside.remove((label, future))
            with self._reporting(label):
                future.result()
        if self.waiting and (job := self.waiting[0]).future and job.future.done():
            self.waiting.popleft()
            self._finishing = True
            try:
                with self._reporting(job.label):
                    job.finish(job.future.result())
            finally:
                self._finishing = False
        if self.waiting and (job := self.waiting[0]).future is None:
            job.begin()
            job.future = in_background(job.work)

    @contextmanager
    def _reporting(self, label: str) -> Iterator[None]:
        try:
            yield
        except CompileError as problem:
            self._on_compile_error(str(problem))
        except SceneError as problem:
            self._on_failure(str(problem))
        except Exception as problem:  # A file that trips up a library must not cost the user the open scene.
            logging.getLogger(__name__).exception("%s failed", label)
            self._on_failure(f"{label} failed: {str(problem) or type(problem).__name__}")

    def abandon(self) -> None:
        """Forget every job. One that is running ends by itself, to no effect."""
        self.waiting.clear()
