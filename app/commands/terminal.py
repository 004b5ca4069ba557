"""What the commands show people: messages and progress on standard error, tables on standard output."""

import contextlib
import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Final

_MOST_WARNINGS: Final = 10
_STOP_SIGNALS: Final = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_SECONDS_TO_STOP: Final = 5.0


def printable(text: str) -> str:
    """Spell out control characters, so that a name from a file cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def report(message: str) -> None:
    """Print a message on standard error."""
    if sys.stderr:
        print(f"ballast: {printable(message)}", file=sys.stderr)


class _Warnings(logging.Handler):
    """Reports the first few warnings, and counts them all."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1
        if self.count <= _MOST_WARNINGS:
            report(f"warning: {record.getMessage()}")


@contextlib.contextmanager
def engine_warnings() -> Iterator[None]:
    """Report parked bodies and skipped events: the first few, and then how many more."""
    handler, log = _Warnings(logging.WARNING), logging.getLogger("ballast")
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
    if handler.count > _MOST_WARNINGS:
        report(f"warning: and {handler.count - _MOST_WARNINGS} more")


@contextlib.contextmanager
def tidy_stops() -> Iterator[None]:
    """Let `kill` or a closed terminal unwind the stack as Ctrl-C does, so that half-written files are removed."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        if received:  # A second signal must not cut the tidying short.
            return
        received.append(number)
        # A callback from C swallows exceptions, and then the process must still end.
        deadline = threading.Timer(_SECONDS_TO_STOP, os._exit, [128 + number])
        deadline.daemon = True
        deadline.start()
        raise SystemExit(128 + number)

    # One that is ignored, as under nohup, stays so.
    ours = [number for number in _STOP_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def is_terminal() -> bool:
    """Return whether standard error is a terminal."""
    return bool(sys.stderr and sys.stderr.isatty())


@contextlib.contextmanager
def progress(text: str, shown: bool = True) -> Iterator[Callable[[int, int | None], None]]:
    """Give a function of (done, total). On a terminal, a bar appears at its first call and goes at the end."""
    if not (shown and is_terminal()):
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(printable(text), total=None)

    def update(done: int, total: int | None) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def print_table(rows: Sequence[Sequence[str]], right_from: int | None = None) -> None:
    """Print a line for each row, never wrapped or cut, so that scripts can read it too.

    Columns align right from `right_from` on.
    """
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        print(
            "  ".join(
                pad + cell if right_from is not None and index >= right_from else cell + pad
                for index, (cell, pad) in enumerate(zip(row, pads, strict=True))
            ).rstrip()
        )
