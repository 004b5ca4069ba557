"""Opens the system's own file dialogs."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Final

from imgui_bundle import portable_file_dialogs as native

LINUX_PROGRAMS: Final = ("zenity", "matedialog", "qarma", "kdialog")

FileDialog = native.open_file | native.save_file


def open_file_dialog(
    title: str, start: str, suffixes: Sequence[str], saving: bool, platform: str = sys.platform
) -> FileDialog | None:
    """Show a dialog that offers the path `start`, without waiting for it. Return None if the system has none."""
    # On Linux it is another program, and a missing one would look like Cancel.
    if platform not in ("win32", "darwin") and not any(map(shutil.which, LINUX_PROGRAMS)):
        return None
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in suffixes)
    filters = ["Files that Ballast reads", patterns, "All files", "*"]
    if not saving:
        return native.open_file(title, start, filters, native.opt.multiselect)
    if platform == "darwin":  # AppleScript is given all of it as the file's name.
        start = PurePosixPath(start).name
    # The caller asks about replacing, once the suffix is on.
    return native.save_file(title, start, filters, native.opt.force_overwrite)
