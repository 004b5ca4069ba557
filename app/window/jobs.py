"""Slow work, kept off the window's thread."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from physics.errors import SceneError

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Runs `work` on a daemon thread: unlike an executor's, it does not hold up quitting."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as problem:
            future.set_exception(problem)

    threading.Thread(target=run, daemon=True).start()
    return future


@dataclass(eq=False)
class Job:
    label: str
    work: Callable[[], Any]
    finish: Callable[[Any], None]
    future: Future[Any] | None = None


class Jobs:
    """Does jobs one by one, in order. Each starts only once the one before has had its effect."""

    def __init__(self, on_failure: Callable[[str], None]) -> None:
        self.waiting: deque[Job] = deque()
        self._on_failure = on_failure

    def add(self, label: str, work: Callable[[], T], finish: Callable[[T], None]) -> None:
        """`work` runs on another thread; `finish` gets its result on the thread that calls `poll`."""
        self.waiting.append(Job(label, work, finish))

    def continue_with(self, label: str, work: Callable[[], T], finish: Callable[[T], None]) -> None:
        """For a `finish` to call: the new job goes ahead of those that wait."""
        self.waiting.appendleft(Job(label, work, finish))

    def poll(self) -> None:
        if not self.waiting:
            return
        job = self.waiting[0]
        if job.future is None:
            job.future = in_background(job.work)
        elif job.future.done():
            self.waiting.popleft()
            try:
                job.finish(job.future.result())
            except SceneError as problem:
                self._on_failure(str(problem))
            except Exception as problem:  # A file that trips up a library must not cost the user the open scene.
                logging.getLogger(__name__).exception("%s failed", job.label)
                self._on_failure(f"{job.label} failed: {str(problem) or type(problem).__name__}")

    def abandon(self) -> None:
        """Forget every job. One that is running ends by itself, to no effect."""
        self.waiting.clear()
