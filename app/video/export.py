"""Renders a take in a child process, so that the window stays quick and the video drops no frames."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence

from app.commands.vary import Varied
from app.video.format import VideoFormat
from app.video.take import Take
from physics.host.processes import search_path


class VideoExport:
    """A take that is being rendered.

    It starts at once; when `done`, the file is written unless `error` or `cancelled` is set.
    """

    def __init__(self, take: Take, video: VideoFormat, varied: Sequence[Varied] = ()) -> None:
        self._video = video
        self.progress = 0.0
        self.error: str | None = None
        self.cancelled = False
        self._cancelling = False
        self._done = threading.Event()
        job = pickle.dumps((take, video, varied))
        # The child imports what this process does, and nothing from the folder that it happens to run in.
        paths = os.pathsep.join(search_path())
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "app.video.export_child"],
            env=os.environ | {"PYTHONPATH": paths},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        threading.Thread(target=self._attend, args=(job,), name="export", daemon=True).start()

    @property
    def done(self) -> bool:
        return self._done.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the end, and return whether that came in time."""
        return self._done.wait(timeout)

    def cancel(self) -> None:
        """Stop the child, and return when nothing of it is left. A finished export stays finished."""
        self._cancelling = True
        self._child.kill()
        self.wait()

    def _attend(self, job: bytes) -> None:
        """Send the child its job, and follow its reports until it ends."""
        child, finished, last_words = self._child, False, ""
        assert child.stdin is not None and child.stdout is not None
        try:
            # A child that has died cannot read, and its output says why. Its input stays open while this process lives.
            with contextlib.suppress(OSError):
                child.stdin.write(job)
                child.stdin.flush()
            for line in child.stdout:
                match line.decode(errors="replace").strip().split(" ", 1):
                    case ["@progress", share]:
                        self.progress = float(share)
                    case ["@error", message]:
                        self.error = json.loads(message)
                    case ["@finished"]:
                        finished = True
                    case words:
                        last_words = " ".join(words) or last_words
            status = child.wait()
            if finished:
                self.progress = 1.0
            elif self._cancelling:
                self.cancelled, self.error = True, None
            elif self.error is None:
                self.error = f"{self._video.path}: the export stopped unexpectedly ({last_words or f'status {status}'})"
        finally:
            for tidy in (child.stdin.close, child.stdout.close, self._video.discard_partial):
                with contextlib.suppress(OSError):
                    tidy()
            self._done.set()
