"""Where compiled kernels and convex parts are kept between runs, in files that show when they are damaged."""

import atexit
import contextlib
import functools
import os
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Final

import platformdirs

CHECKSUM_BYTES: Final = 4


@functools.cache
def cache_folder() -> Path:
    """$BALLAST_CACHE or the user's cache folder; if that cannot be written, one that lasts as long as this process."""
    folder = Path(os.environ.get("BALLAST_CACHE") or platformdirs.user_cache_dir("ballast", appauthor=False))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="ballast-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder.absolute()


def _checksum(file: Path, data: bytes) -> bytes:
    # With the name, so that a sound file in the wrong place counts as damaged too.
    return zlib.crc32(data, zlib.crc32(os.fsencode(file.name))).to_bytes(CHECKSUM_BYTES)


def read_cached(file: Path) -> bytes | None:
    """Return what `write_cached` stored, or None if the file is missing, unreadable or damaged."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    data, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
    return data if data and _checksum(file, data) == checksum else None


def write_cached(file: Path, data: bytes) -> None:
    """Store bytes with a checksum after them, whole or not at all. Raises OSError if they cannot be stored."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f"{file.name}.{os.urandom(4).hex()}")
    try:
        draft.write_bytes(data + _checksum(file, data))
        draft.replace(file)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
