"""What may be asked of a video."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from physics.errors import SceneError

SUFFIXES: Final = (".mp4", ".webm", ".gif", ".png")
SIDES: Final = (16, 8192)
MOST_PIXELS: Final = 8192 * 4320  # The most that H.264 allows, at level 6.
RATES: Final = (0.01, 1000.0)
LONGEST: Final = 86400.0
# Browsers slow down a GIF whose frames last under 20 ms to 10 frames a second.
FASTEST_GIF: Final = 50.0


@dataclass(frozen=True)
class VideoFormat:
    path: Path
    partial: Path  # Written first, beside `path`, and then renamed to it.
    suffix: str
    size: tuple[int, int]
    fps: float

    def frame_count(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)


def checked_format(path: Path, seconds: float, size: tuple[int, int], fps: float) -> VideoFormat:
    """Raises SceneError for what could not be written, so that no work is spent on it."""
    suffix, (width, height) = path.suffix.lower(), size
    if suffix not in SUFFIXES:
        raise SceneError(f"{path}: the name must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}")
    if not (SIDES[0] <= min(size) and max(size) <= SIDES[1] and width * height <= MOST_PIXELS):
        raise SceneError(
            f"size: {width}x{height} is not possible; each side must be from {SIDES[0]} to {SIDES[1]} "
            "pixels, and the whole at most 8192x4320"
        )
    if not RATES[0] <= fps <= RATES[1]:
        raise SceneError(f"fps: {fps:g} is not possible; it must be from {RATES[0]:g} to {RATES[1]:g}")
    if not 0 <= seconds <= LONGEST or (seconds == 0 and suffix != ".png"):
        raise SceneError(f"seconds: {seconds:g} is not possible; it must be above 0 and at most {LONGEST:g}")
    if suffix == ".mp4":
        # H.264 in 4:2:0 has a colour for each 2×2 pixels.
        width, height = width + width % 2, height + height % 2
    real, partial = _writable(path)
    return VideoFormat(real, partial, suffix, (width, height), min(fps, FASTEST_GIF) if suffix == ".gif" else fps)


def _writable(path: Path) -> tuple[Path, Path]:
    """The file that the path leads to, and a free name beside it."""
    try:
        real = path.resolve()
        if not real.parent.is_dir():
            raise SceneError(f"{path}: there is no folder {real.parent}")
        if real.exists() and not real.is_file():
            raise SceneError(f"{path}: it is {'a folder' if real.is_dir() else 'not a plain file'}; name a file")
        if real.exists() and not os.access(real, os.W_OK):
            raise SceneError(f"{path}: the file is read-only")
        partial = real.with_name(f".ballast-{secrets.token_hex(6)}.partial")
        partial.touch(exist_ok=False)
        partial.unlink()
    except SceneError:
        raise
    except (OSError, RuntimeError, ValueError) as error:  # A loop of links and a NUL raise the last two.
        raise SceneError(f"{path}: it cannot be written: {getattr(error, 'strerror', None) or error}") from None
    return real, partial
