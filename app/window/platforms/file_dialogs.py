"""Opens the system's own file dialogs, and lists the places that the window's own browser offers."""

import os
import string
import sys
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import platformdirs
from imgui_bundle import portable_file_dialogs as native

FileDialog = native.open_file | native.save_file


def places(platform: str = sys.platform) -> dict[str, Path]:
    """Return those of the user's usual folders and of the computer's drives that exist, by title."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user who has none.)
    found = {
        "Home": home,
        "Desktop": platformdirs.user_desktop_path(),
        "Documents": platformdirs.user_documents_path(),
        "Downloads": platformdirs.user_downloads_path(),
    }
    if platform == "win32":
        found |= {f"{letter}:": Path(f"{letter}:\\") for letter in string.ascii_uppercase}
    else:
        media = (
            [Path("/Volumes")] if platform == "darwin" else [Path(top, home.name) for top in ("/media", "/run/media")]
        )
        found |= {"Computer": Path("/"), "Drives": next(filter(os.path.isdir, media), media[0])}
    return {title: path for title, path in found.items() if os.path.isdir(path) and (title == "Home" or path != home)}  # noqa: PTH112


def open_file_dialog(
    title: str, start: str, suffixes: Sequence[str], saving: bool, platform: str = sys.platform
) -> FileDialog | None:
    """Show a dialog that offers the path `start`, without waiting for it. Return None if the system has none."""
    if platform not in ("win32", "darwin"):  # It would be another program, which may be missing.
        return None
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    filters = ["Files that Ballast reads", patterns, "All files", "*"]
    if not saving:
        return native.open_file(title, start, filters, native.opt.multiselect)
    if platform == "darwin":  # AppleScript is given all of it as the file's name.
        start = PurePosixPath(start).name
    # The caller asks about replacing, once the suffix is on.
    return native.save_file(title, start, filters, native.opt.force_overwrite)
