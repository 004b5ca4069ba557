"""The file browser within the window, apart from how it is drawn: a folder, its listing and the user's choice."""

import os
import re
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from app.window.common.jobs import in_background


@dataclass(frozen=True)
class FolderItem:
    """A file or a folder in a listing."""

    name: str
    is_folder: bool


class FileBrowser:
    """Goes from folder to folder, and turns what is highlighted or typed into paths.

    Folders are read on another thread, as one may be huge or on a slow network.
    """

    def __init__(self, folder: Path, suffixes: tuple[str, ...], saving: bool = False, text: str = "") -> None:
        self.suffixes, self.saving = suffixes, saving
        self.text = text  # A name or a path. When opening, it also narrows the listing.
        self.all_kinds = self.hidden_too = False
        self.marked: list[FolderItem] = []  # The last is where the arrow keys go on from.
        self.problem = ""
        self._filtered: tuple[object, list[FolderItem]] = None, []
        self.go_to(next((above for above in (folder, *folder.parents) if os.path.isdir(above)), folder))  # noqa: PTH112

    def go_to(self, folder: Path) -> None:
        """Show a folder. A name to save under is kept."""
        self.folder, self.marked, self.problem = Path(os.path.normpath(folder.absolute())), [], ""
        self.text = self.text if self.saving else ""
        self._listing: Future[list[FolderItem]] = in_background(partial(_listed, self.folder))

    def go_up(self) -> None:
        self.go_to(self.folder.parent)

    @property
    def loading(self) -> bool:
        return not self._listing.done()

    @property
    def items(self) -> list[FolderItem]:
        """The folders and then the files that pass the filters, in order of name."""
        if self.loading or self._listing.exception():
            return []
        sought = "" if self.saving else self.text.strip().casefold()
        if (filters := (self._listing, sought, self.all_kinds, self.hidden_too)) != self._filtered[0]:
            self._filtered = filters, [item for item in self._listing.result() if self._passes(item, sought)]
        return self._filtered[1]

    @property
    def remark(self) -> str:
        """Why the listing is empty, or "" if it is not."""
        if self.loading:
            return "Reading the folder…"
        if problem := self._listing.exception():
            return f"This folder cannot be read: {getattr(problem, 'strerror', None) or problem}."
        if self.items:
            return ""
        if self.text.strip() and not self.saving:
            return "No name here has that in it. Enter goes to a path that is typed."
        return "Nothing here is of this kind." if self._listing.result() else "This folder is empty."

    def type(self, text: str) -> None:
        self.text, self.marked, self.problem = text, [], ""

    def mark(self, item: FolderItem, also: bool = False) -> None:
        """Highlight an item. With `also`, add a file to those to open, or take it from them."""
        others = [other for other in self.marked if other != item and not other.is_folder]
        several = also and not self.saving and not item.is_folder
        self.marked, self.problem = [*others, *[item] * (item not in self.marked)] if several else [item], ""

    def move(self, rows: int) -> int | None:
        """Highlight the item some rows further down, and return its row if there is one."""
        if not (items := self.items):
            return None
        start = items.index(self.marked[-1]) if self.marked and self.marked[-1] in items else -1
        self.mark(items[row := min(max(start + rows, 0), len(items) - 1)])
        return row

    def accept(self) -> list[Path]:
        """Return the files that are chosen. For a folder, go there and return none; for a bad path, set `problem`."""
        if self.marked and self.marked[-1].is_folder:
            self.go_to(self.folder / self.marked[-1].name)
        elif self.marked:
            return [self.folder / item.name for item in self.marked]
        elif typed := self.text.strip().strip("\"'"):
            return self._accept_typed(typed)
        return []

    def _accept_typed(self, typed: str) -> list[Path]:
        path = Path(typed)
        with suppress(RuntimeError, ValueError):  # "~name" may be a file's name, not a user's.
            path = path.expanduser()
        path = self.folder / path
        # These, unlike a Path's, raise nothing for a name that is too long or a folder that is shut.
        is_folder, exists = os.path.isdir, os.path.exists
        if is_folder(path):
            self.text = ""
            self.go_to(path)
        elif not is_folder(path.parent) or typed.endswith(("/", os.sep)):
            self.problem = f'There is no folder "{typed if is_folder(path.parent) else Path(typed).parent}".'
        elif self.saving or exists(path):
            return [path]
        elif len(self.items) == 1:
            self.mark(self.items[0])
            return self.accept()
        else:
            self.problem = f'There is no file "{path.name}" in that folder.'
        return []

    def _passes(self, item: FolderItem, sought: str) -> bool:
        name = item.name.casefold()
        if name.startswith(".") and not (self.hidden_too or sought.startswith(".")):
            return False
        return sought in name and (item.is_folder or self.all_kinds or name.endswith(self.suffixes))


def _listed(folder: Path) -> list[FolderItem]:
    with os.scandir(folder) as entries:
        return sorted((FolderItem(entry.name, _is_folder(entry)) for entry in entries), key=_order)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link in a circle, or into a folder that is shut.
        return False


def _order(item: FolderItem) -> tuple[bool, str]:
    """Folders come first, and "take 2" before "take 10"."""
    return not item.is_folder, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), item.name.casefold())
