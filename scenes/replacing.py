"""Writes a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well. Raises OSError at once if it could not."""
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced, and has nothing to lose. A folder fails here.
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".ballast-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            # Some shares and memory cards have no modes.
            with contextlib.suppress(OSError):
                shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_failure(path: Path, error: OSError) -> str:
    reason = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror or error
    return f"{path}: it cannot be written: {reason}"
