"""Short messages for the user, which go away by themselves."""

import logging
import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal

Tone = Literal["brief", "info", "done", "error"]

MOST_SHOWN: Final = 4
SECONDS_SHOWN: Final[dict[Tone, float]] = {"brief": 2.5, "info": 7.0, "done": 12.0, "error": 20.0}


@dataclass(frozen=True)
class NoticeChoice:
    """A setting that a notice lets the user change."""

    title: str
    options: Sequence[str]
    chosen: str
    pick: Callable[[str], None]


@dataclass(eq=False)
class Notice:
    """One message on screen. Its topic says which later message replaces it."""

    text: str
    tone: Tone
    topic: str
    path: Path | None
    seconds_left: float
    choices: Sequence[NoticeChoice] = ()


class NoticeQueue:
    """Holds the notices. The newest few are shown, so that each action is answered at once, and older ones wait."""

    def __init__(self) -> None:
        self._queue: list[Notice] = []

    @property
    def shown(self) -> list[Notice]:
        return self._queue[-MOST_SHOWN:]

    def post(
        self,
        text: str,
        tone: Tone = "info",
        topic: str = "",
        path: Path | None = None,
        stay: bool = False,
        choices: Sequence[NoticeChoice] = (),
    ) -> None:
        """Show a notice, in place of any with the same topic or text. One that is to `stay` must be dismissed."""
        self.withdraw(topic or text)
        self._queue.append(Notice(text, tone, topic or text, path, math.inf if stay else SECONDS_SHOWN[tone], choices))

    def withdraw(self, topic: str) -> None:
        self._queue = [notice for notice in self._queue if notice.topic != topic]

    def forget_scene(self) -> None:
        """Withdraw all that is about the open scene. What tells of a saved file, or must be dismissed, stays."""
        self._queue = [notice for notice in self._queue if notice.path or notice.seconds_left == math.inf]

    @contextmanager
    def relaying(self, log: logging.Logger) -> Iterator[None]:
        """Show as notices the warnings that this thread logs within a `with` block."""
        relay = _Relay(self)
        log.addHandler(relay)
        try:
            yield
        finally:
            log.removeHandler(relay)

    def age(self, elapsed: float) -> None:
        """Let time pass for the notices that are shown. Those that only inform go stale out of sight too."""
        shown = self.shown
        for notice in self._queue:
            if notice in shown or notice.tone in ("brief", "info"):
                notice.seconds_left -= elapsed
        self._queue = [notice for notice in self._queue if notice.seconds_left > 0]


class _Relay(logging.Handler):
    """A log handler that posts warnings as notices."""

    def __init__(self, notices: NoticeQueue) -> None:
        super().__init__(logging.WARNING)
        self._notices = notices
        # Other threads play other worlds, and must not touch the notices.
        thread = threading.get_ident()
        self.addFilter(lambda _: threading.get_ident() == thread)

    def emit(self, record: logging.LogRecord) -> None:
        # By the message's template, so that a thousand of one kind take one place.
        self._notices.post(record.getMessage(), topic=str(record.msg))
