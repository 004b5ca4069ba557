"""Hands a file to the system: to its usual player or viewer, or to the file manager."""

import os
import subprocess
import sys
import threading
from pathlib import PurePath

from physics.errors import SceneError


def open_file(path: PurePath, platform: str = sys.platform) -> None:
    """Open a file or a folder, given by its absolute path, as a double click would."""
    _check_there(path)
    if platform != "win32":
        _start(["open" if platform == "darwin" else "xdg-open", str(path)])
        return
    try:
        os.startfile(path)  # type: ignore[attr-defined, unused-ignore]
    except OSError as error:
        raise SceneError(f"{path} could not be opened: {error.strerror or error}") from None


def show_in_folder(path: PurePath, platform: str = sys.platform) -> None:
    """Open the folder that holds a file. On Windows and macOS the file is selected."""
    _check_there(path)
    if platform == "win32":
        # Explorer reads its command line itself, and splits an unquoted path at commas. No name there has a quote.
        _start(f'explorer /select,"{path}"')
    else:
        _start(["open", "-R", str(path)] if platform == "darwin" else ["xdg-open", str(path.parent)])


def _check_there(path: PurePath) -> None:
    if not os.path.exists(path):  # noqa: PTH110
        raise SceneError(f"{path} is no longer there.")


def _start(command: list[str] | str) -> None:
    """Start a program that may outlive this one, without waiting for it."""
    silent = subprocess.DEVNULL
    try:
        child = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
    except OSError as error:
        name = command.split()[0] if isinstance(command, str) else command[0]
        raise SceneError(f"The program {name} could not be started: {error.strerror or error}") from None
    threading.Thread(target=child.wait, name="launcher", daemon=True).start()
