"""Gives Wine a desktop with a window manager and a taskbar, and a user who works Ballast's window on it."""

import contextlib
import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

from PIL import Image, ImageGrab

from platforms.checks import StoryError
from platforms.processes import run, started
from platforms.wine import Wine, windows_path
from tests.window.window_driver import PATIENCE, User, x_server

SCREEN: Final = (1600, 1000)  # At 125%, smaller than the size that the window prefers.
TASKBAR: Final = 60  # Pixels at the bottom.
OPENBOX_SETTINGS: Final = f"""<openbox_config xmlns="http://openbox.org/3.4/rc">
  <margins><bottom>{TASKBAR}</bottom></margins>
</openbox_config>
"""


@contextlib.contextmanager
def running_desktop(folder: Path) -> Iterator[str]:
    """Start a private X server and its window manager, and give the display's name."""
    (settings := folder / "openbox.xml").write_text(OPENBOX_SETTINGS, encoding="utf-8")
    ready, quiet = folder / "openbox-ready", {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    ready.unlink(missing_ok=True)
    manager = ["openbox", "--sm-disable", "--config-file", str(settings), "--startup", f"touch {ready.name}"]
    with (
        x_server(*SCREEN) as display,
        started(manager, cwd=folder, env=os.environ | {"DISPLAY": display, "HOME": str(folder)}, **quiet),
    ):
        deadline = time.monotonic() + PATIENCE
        while not ready.exists():  # Wine reads the work area only as it starts.
            if time.monotonic() > deadline:
                raise StoryError("openbox did not start")
            time.sleep(0.05)
        yield display


class WindowsUser(User):  # type: ignore[misc]
    """Drives the window under Wine with real X input, as the window's tests do on Linux."""

    def __init__(self, wine: Wine, folder: Path, *arguments: str) -> None:
        self.display = wine.variables["DISPLAY"]
        self._report, self._log, self._facts = folder / "report.json", folder / "window.log", folder / "facts.json"
        files = {"WINDOW_REPORT": windows_path(self._report), "WINDOW_FACTS": windows_path(self._facts)}
        self._report.unlink(missing_ok=True)
        self._log.touch()
        # Through a pipe, because Python under Wine does not start if its output is a file of the host's.
        self.process = subprocess.Popen(
            [*wine.python, "-m", "platforms.windows_probe", *arguments],
            cwd=folder,
            env=os.environ | wine.variables | files,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        threading.Thread(target=self._copy_output, daemon=True).start()

    def _copy_output(self) -> None:
        assert self.process.stdout
        with self._log.open("wb", buffering=0) as log:
            log.writelines(self.process.stdout)

    @property
    def facts(self) -> Any:
        """Return what Windows said of the window at its last frame."""
        return json.loads(self._facts.read_text(encoding="utf-8"))

    def screenshot(self, file: Path) -> Image.Image:
        """Save the whole screen, and return the part that is inside the window's frame."""
        (screen := ImageGrab.grab(xdisplay=self.display)).save(file)
        left, top, right, bottom = self.facts["inside"]
        return screen.crop((left, top, right, bottom))

    def point_at(self, target: str | tuple[float, float]) -> None:
        """Move the pointer to a widget or a pixel."""
        x, y = map(round, self.spot(target))
        self.xdotool("mousemove", "--window", self.state["window"], x, y)
        self.wait(lambda state: state["pointer"] == [x, y])

    def answer_file_dialog(self, title: str, path: Path) -> None:
        """Type a path into the system's file dialog, and confirm it."""
        search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", f"^{title}$"]
        dialog = run(search, PATIENCE, {"DISPLAY": self.display}).split()[0]
        self.xdotool("windowactivate", "--sync", dialog)
        self.xdotool("type", "--delay", 20, "--", windows_path(path))
        self.xdotool("key", "Return")
