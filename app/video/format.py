"""The formats, sizes and styles that a video may have, and the checks that refuse any other before work starts."""

import itertools
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.errors import SceneError
from scenes.atomic_files import check_replaceable, discard_draft, prepare_draft, write_failure

Pixels = NDArray[np.uint8]

SUFFIXES: Final = (".mp4", ".webm", ".gif", ".png")
SOUND_SUFFIXES: Final = (".mp4", ".webm")
ALPHA_SUFFIXES: Final = (".webm", ".png")
DEPTHS_OF_FIELD: Final = (0.0, 3.0)
SIZES: Final = {"landscape": (1920, 1080), "portrait": (1080, 1920), "square": (1080, 1080), "4k": (3840, 2160)}
SIDES: Final = (16, 8192)
MOST_PIXELS: Final = 8192 * 4320  # The most that H.264 allows, at level 6.
RATES: Final = (0.01, 1000.0)
SPEEDS: Final = (0.001, 1000.0)
LONGEST: Final = 86400.0
MOST_PANELS: Final = 16
# Browsers slow down a GIF whose frames last under 20 ms to 10 frames a second.
FASTEST_GIF: Final = 50.0
# In the name of a PNG it asks for every frame, as it does of FFmpeg.
FRAME_NUMBER: Final = re.compile(r"%0([1-9])d")


@dataclass(frozen=True, kw_only=True)
class Style:
    """The options of filming that do not depend on the file's format."""

    speed: float = 1.0  # Seconds of the scene in a second of video.
    blur: bool = False
    sound: bool = False
    show_changes: bool = False
    depth_of_field: float = 0.0
    transparent: bool = False


PLAIN: Final = Style()


@dataclass(frozen=True)
class VideoFormat:
    """A checked request for a file: where it goes, its size and its rate. `checked_format` makes one."""

    path: Path
    partial: Path  # Written first, beside `path`, and then renamed to it. For a sequence, a folder.
    suffix: str
    size: tuple[int, int]
    fps: float
    style: Style

    @property
    def is_sequence(self) -> bool:
        return self.suffix == ".png" and bool(FRAME_NUMBER.search(self.path.name))

    @property
    def is_still(self) -> bool:
        return self.suffix == ".png" and not self.is_sequence

    def frame_name(self, number: int) -> str:
        """Return the file name of one frame of a sequence."""
        return FRAME_NUMBER.sub(lambda found: f"{number:0{found[1]}}", self.path.name)

    def discard_partial(self) -> None:
        discard_draft(self.partial)

    def frame_count(self, seconds: float) -> int:
        return max(round(seconds * self.fps), 1)


def read_size(text: str) -> tuple[int, int] | None:
    """Parse WxH or the name of a preset, or return None."""
    if found := re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text):
        return int(found[1]), int(found[2])
    return SIZES.get(text.strip().lower())


def check_size(size: tuple[int, int]) -> None:
    if not (SIDES[0] <= min(size) and max(size) <= SIDES[1] and size[0] * size[1] <= MOST_PIXELS):
        raise SceneError(
            f"size: {size[0]}x{size[1]} is not possible; each side must be from {SIDES[0]} to {SIDES[1]} "
            "pixels, and the whole at most 8192x4320"
        )


def check_room(size: tuple[int, int], counts: Sequence[int]) -> None:
    """Refuse a split screen whose panels would be too small, with so many values of each key. The last runs across."""
    if counts and min(size[0] // counts[-1], size[1] // math.prod(counts[:-1])) < SIDES[0]:
        raise SceneError(f"size: {size[0]}x{size[1]} has no room for {math.prod(counts)} panels")


def _check_within(name: str, value: float, bounds: tuple[float, float]) -> None:
    if not bounds[0] <= value <= bounds[1]:
        raise SceneError(f"{name}: {value:g} is not possible; it must be from {bounds[0]:g} to {bounds[1]:g}")


def checked_format(path: Path, seconds: float, size: tuple[int, int], fps: float, style: Style = PLAIN) -> VideoFormat:
    """Return the format of a video. Raise SceneError for what could not be written, so that no work is spent on it."""
    suffix, (width, height) = path.suffix.lower(), size
    if suffix not in SUFFIXES:
        raise SceneError(f"{path}: the name must end in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}")
    check_size(size)
    _check_within("fps", fps, RATES)
    _check_within("speed", style.speed, SPEEDS)
    if style.sound and suffix not in SOUND_SUFFIXES:
        raise SceneError(f"sound: a {suffix} file holds none; use {' or '.join(SOUND_SUFFIXES)}")
    _check_within("depth of field", style.depth_of_field, DEPTHS_OF_FIELD)
    if style.transparent and suffix not in ALPHA_SUFFIXES:
        raise SceneError(f"transparent: a {suffix} file cannot be; use {' or '.join(ALPHA_SUFFIXES)}")
    if not 0 <= seconds <= LONGEST or (seconds == 0 and suffix != ".png"):
        raise SceneError(f"seconds: {seconds:g} is not possible; it must be above 0 and at most {LONGEST:g}")
    if suffix == ".mp4":
        # H.264 in 4:2:0 has a colour for each 2×2 pixels.
        width, height = width + width % 2, height + height % 2
    real, partial = _writable(path)
    fps = min(fps, FASTEST_GIF) if suffix == ".gif" else fps
    video = VideoFormat(real, partial, suffix, (width, height), fps, style)
    if video.is_sequence:
        _check_old_frames(video, video.frame_count(seconds))
    return video


def _check_old_frames(video: VideoFormat, count: int) -> None:
    """Refuse a sequence that could not replace the frames of an earlier one."""
    frames = (video.path.with_name(video.frame_name(number)) for number in range(count))
    for frame in itertools.takewhile(os.path.exists, frames):
        try:
            check_replaceable(frame)
        except OSError as error:
            raise SceneError(write_failure(frame, error)) from None


def _writable(path: Path) -> tuple[Path, Path]:
    """Return the file that a path leads to, and a free name beside it, if both can be written."""
    try:
        real = path.resolve()
        if not real.parent.is_dir():
            raise SceneError(f"{path}: there is no folder {real.parent}")
        if real.exists() and not real.is_file():
            raise SceneError(f"{path}: it is {'a folder' if real.is_dir() else 'not a plain file'}; name a file")
        if real.exists() and not os.access(real, os.W_OK):
            raise SceneError(f"{path}: the file is read-only")
        partial = prepare_draft(real)
        partial.touch(exist_ok=False)
        partial.unlink()
    except SceneError:
        raise
    except (OSError, RuntimeError, ValueError) as error:  # A loop of links and a NUL raise the last two.
        raise SceneError(f"{path}: it cannot be written: {getattr(error, 'strerror', None) or error}") from None
    return real, partial
