"""Names the hidden files that results are first written to, and clears those that a killed process left.

A draft's name holds its machine and its process, so telling whether it is live needs no lock and no second file.
"""

import contextlib
import hashlib
import os
import re
import secrets
import shutil
import socket
import sys
import time
from pathlib import Path
from typing import Final

# Seconds for which a draft is left unwritten if its process cannot be looked up, as on a shared drive.
UNKNOWN_OWNER_LIFETIME: Final = 7 * 24 * 3600
# Earlier versions named no owner, and ended a video's draft with .partial.
_DRAFT_NAME: Final = re.compile(
    r"\.ballast-((?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{8}\.part|\.ballast-[0-9a-f]{12}\.partial"
)


def new_draft(target: Path) -> Path:
    """Return a free name beside the target, for a file or a folder. It is safe while this process lives."""
    return target.with_name(f".ballast-{_machine()}-{os.getpid()}-{secrets.token_hex(4)}.part")


def discard_draft(draft: Path) -> None:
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
