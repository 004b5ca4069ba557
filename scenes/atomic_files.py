"""Writes files atomically, and never loses a finished result because its target cannot be replaced.

A result is first written to a draft: a hidden file beside its target. A draft's name holds its machine and its process,
so telling whether a killed process left it needs no lock and no second file.
"""

import contextlib
import errno
import hashlib
import itertools
import os
import re
import secrets
import shutil
import socket
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, Final

# Windows cannot rename or replace a file that a program has open.
OPEN_FILES_ARE_LOCKED = sys.platform == "win32"
# Seconds between tries. A virus scanner or an indexer holds a file for only a moment.
RETRY_PAUSES: Final = (0.02, 0.08, 0.3)
# Seconds for which a draft is left unwritten if its process cannot be looked up, as on a shared drive.
UNKNOWN_OWNER_LIFETIME: Final = 7 * 24 * 3600
# Earlier versions named no owner, and ended a video's draft with .partial.
_DRAFT_NAME: Final = re.compile(
    r"\.ballast-((?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{8}\.part|\.ballast-[0-9a-f]{12}\.partial"
)


class KeptElsewhereError(OSError):
    """A finished result could not replace its target. The message says under which name it is kept."""


@contextlib.contextmanager
def open_atomic(path: Path, expendable: bool = False) -> Iterator[BinaryIO]:
    """Give a new file that takes the place of `path` if the block ends well. Raise OSError at once if it could not.

    If that fails only at the end, the file is kept as by `put_in_place`, unless it is `expendable`.
    """
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced, and has nothing to lose. A folder fails here.
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = prepare_draft(target)
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (_replace if expendable else put_in_place)(draft, target)
    finally:
        discard_draft(draft)


def prepare_draft(target: Path) -> Path:
    """Check that the target can be replaced, clear stale drafts from its folder, and return a name for a new one."""
    check_replaceable(target)
    clear_stale_drafts(target.parent)
    return new_draft(target)


def check_replaceable(target: Path) -> None:
    """Raise PermissionError for a file that is read-only, or that cannot be replaced because it is open."""
    if not target.exists():
        return
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    if OPEN_FILES_ARE_LOCKED:
        try:
            # This changes nothing, and needs the same right as replacing. Opening it to write needs another.
            _retrying(lambda: target.rename(target))
        except PermissionError:
            raise PermissionError(errno.EACCES, "it is open in another program, or protected") from None


def put_in_place(draft: Path, target: Path) -> None:
    """Replace the target by a finished draft. Failing that, keep it as NAME-2.EXT and raise KeptElsewhereError."""
    try:
        _replace(draft, target)
    except OSError as error:
        names = (target.with_stem(f"{target.stem}-{number}") for number in itertools.count(2))
        kept = next(name for name in names if not os.path.lexists(name))
        try:
            draft.rename(kept)
        except PermissionError:  # It is the draft that is held open.
            shutil.copyfile(draft, kept)
        raise KeptElsewhereError(error.errno, f"{error.strerror}. The result is in {kept} instead") from None


def _replace(draft: Path, target: Path) -> None:
    # The target may not exist, and some shares and memory cards have no modes.
    with contextlib.suppress(OSError):
        shutil.copymode(target, draft)
    _retrying(lambda: draft.replace(target))


def _retrying(rename: Callable[[], object]) -> None:
    """Call `rename`, and where open files are locked, try it again after each of some pauses."""
    for pause in RETRY_PAUSES if OPEN_FILES_ARE_LOCKED else ():
        with contextlib.suppress(PermissionError):
            rename()
            return
        time.sleep(pause)
    rename()


def write_failure(path: Path, error: OSError) -> str:
    """Return the message for a file that could not be written."""
    reason = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror or error
    return f"{path}: it cannot be written: {reason}"


def new_draft(target: Path) -> Path:
    """Return a free name beside the target, for a file or a folder. It is safe while this process lives."""
    return target.with_name(f".ballast-{_machine()}-{os.getpid()}-{secrets.token_hex(4)}.part")


def discard_draft(draft: Path) -> None:
    """Delete a draft, which may be a file or a folder, if that can be done."""
    with contextlib.suppress(OSError):
        shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def clear_stale_drafts(folder: Path) -> None:
    """Delete the folder's drafts whose processes have ended. What cannot be read or deleted is left."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if (name := _DRAFT_NAME.fullmatch(entry.name)) and _is_stale(name, entry):
                    discard_draft(Path(entry.path))


def _is_stale(name: re.Match[str], entry: os.DirEntry[str]) -> bool:
    if name["machine"] != _machine():
        return time.time() - entry.stat().st_mtime > UNKNOWN_OWNER_LIFETIME
    import psutil  # Few writes get this far, so the others do not wait for it.

    return not psutil.pid_exists(int(name["process"]))


def _machine() -> str:
    """Name the set of processes that this one can see. WSL and containers may share a host name, but not that."""
    try:
        namespace = Path("/proc/self/ns/pid").stat().st_ino
    except OSError:
        namespace = 0
    return hashlib.sha256(ascii((socket.gethostname(), sys.platform, namespace)).encode()).hexdigest()[:8]
