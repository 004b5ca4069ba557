"""Keeps what was read from a file until that file changes, and words the ways in which reading fails."""

import contextlib
import functools
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from physics.errors import SceneError
from physics.file_input import name_file_in_errors, read_limited
from physics.geometry.mesh_formats import FormatError
from physics.model.limits import LARGEST_MESH_FILE

T = TypeVar("T")
_Stamp = tuple[int, int, int]


class FileCache(Generic[T]):
    """Keeps what `read` made of the last `size` files, until one of them or of their side files changes."""

    def __init__(self, read: Callable[[Path], T], side_files: Callable[[T], Iterable[Path]], size: int) -> None:
        @functools.lru_cache(size)
        def kept(name: str, _: _Stamp) -> tuple[T, list[tuple[Path, _Stamp]]]:
            contents = read(Path(name).absolute())
            return contents, [(file, _stamp(file)) for file in side_files(contents)]

        self._kept = kept

    def get(self, path: str | os.PathLike[str]) -> T:
        """Return what was read from a file, reading it if need be. Raise SceneError, naming the file."""
        name = os.fspath(path)
        with name_file_in_errors(name):
            stamp = _stamp(name)
            contents, side_stamps = self._kept(name, stamp)
            if not all(file.exists() and _stamp(file) == kept for file, kept in side_stamps):
                self._kept.cache_clear()
                contents, _ = self._kept(name, stamp)
        return contents


def kept_by_stamp(size: int) -> Callable[[Callable[[Path], T]], Callable[[Path], T]]:
    """Decorate a reader so that it keeps its last results until their files change. Its errors pass as they are."""

    def decorate(read: Callable[[Path], T]) -> Callable[[Path], T]:
        kept = functools.lru_cache(size)(lambda path, _: read(path))
        return functools.wraps(read)(lambda path: kept(path, _stamp(path)))

    return decorate


def _stamp(path: str | Path) -> _Stamp:
    """Return a value that changes when a file does, and refuse what is not a plain file."""
    status = os.stat(path)  # noqa: PTH116 (a Path costs more than the rest of a cache hit)
    if not stat.S_ISREG(status.st_mode):
        raise FormatError("it is a folder, not a mesh file" if stat.S_ISDIR(status.st_mode) else "it is not a file")
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_mesh_bytes(path: Path) -> bytes:
    """Read a mesh file, and refuse one that is too large, empty or only a Git LFS pointer."""
    data = read_limited(path, LARGEST_MESH_FILE)
    if not data.strip():
        raise FormatError("the file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise FormatError('it is only a Git LFS pointer; fetch the mesh with "git lfs pull"')
    return data


@contextlib.contextmanager
def report_damage(path: Path) -> Iterator[None]:
    """Turn any error of a parser into a FormatError. On a damaged file, they raise errors of every kind."""
    try:
        yield
    except (FormatError, SceneError):
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:100] or type(error).__name__
        raise FormatError(f"the file is damaged or cut off, or is no {path.suffix.lower()} file ({detail})") from None
