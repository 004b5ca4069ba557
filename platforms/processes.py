"""Runs programs under a time limit, and ends whatever they started."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from platforms.checks import StoryError, say

Command = Sequence[str | Path]


@contextlib.contextmanager
def started(command: Command, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """Start a program in a process group of its own, which is killed when the block ends."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(command, text=True, errors="replace", start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(
    command: Command,
    seconds: float,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    status: int = 0,
    shown: bool = False,
) -> str:
    """Run a program and return its output, which is printed as it comes if `shown`.

    Raise StoryError if it is late, or ends with another status.
    """
    name, environment, lines = " ".join(map(str, command)), {**os.environ, **(variables or {})}, list[str]()

    def collect(output: Iterable[str]) -> None:
        for line in output:
            lines.append(line)
            if shown:
                say(line.rstrip())

    # Always through a pipe, because Python under Wine does not start if its output is a file of the host's.
    with started(command, env=environment, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        reader = threading.Thread(target=collect, args=(process.stdout,), daemon=True)
        reader.start()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise StoryError(f"this did not end in {seconds:g} s: {name}\n{''.join(lines)}") from None
        reader.join(seconds)
    if process.returncode != status:
        raise StoryError(f"this ended with status {process.returncode}, not {status}: {name}\n{''.join(lines)}")
    return "".join(lines)
