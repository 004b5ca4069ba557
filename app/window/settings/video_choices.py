"""What the user has chosen for the window's videos."""

import itertools
import os
import re
from datetime import datetime
from pathlib import Path
from typing import Annotated, Final, Literal

import platformdirs
from msgspec import Meta

from app.video.format import (
    ALPHA_SUFFIXES,
    DEPTHS_OF_FIELD,
    RATES,
    SIZES,
    SOUND_SUFFIXES,
    SPEEDS,
    Style,
    check_size,
    read_size,
)
from physics.errors import SceneError
from physics.model.keys import Spec, about

SUFFIXES: Final = {"MP4": ".mp4", "WebM": ".webm", "GIF": ".gif", "PNG frames": ".png"}
# What some system does not allow in a file's name, or would be taken for a frame's number; and Windows' devices.
_UNFIT: Final = re.compile(r'[<>:"/\\|?*%\x00-\x1f]+')
_DEVICE: Final = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


class VideoChoices(Spec, frozen=True, kw_only=True):
    """The format, size, speed and folder of the window's videos. Each key is a row of the Video tab."""

    format: Annotated[
        Literal["MP4", "WebM", "GIF", "PNG frames"],
        about("MP4 plays everywhere. PNG frames go in a folder of their own."),
    ] = "MP4"
    size: Annotated[str | None, about("Width x height, in pixels.")] = None
    frame_rate: Annotated[
        Annotated[float, Meta(ge=RATES[0], le=RATES[1])] | None,
        about("Frames a second. A GIF has at most 50.", "fps", (10, 120)),
    ] = None
    speed: Annotated[
        float, Meta(ge=SPEEDS[0], le=SPEEDS[1]), about("Below 1 it is slow motion, and as smooth.", "×", (0.05, 4))
    ] = 1.0
    motion_blur: Annotated[bool, about("Blurs what moves, as a film camera does. It takes several times as long.")] = (
        False
    )
    depth_of_field: Annotated[
        float,
        Meta(ge=DEPTHS_OF_FIELD[0], le=DEPTHS_OF_FIELD[1]),
        about("Blurs what is nearer or farther than the point that the camera looks at.", "", DEPTHS_OF_FIELD),
    ] = 0.0
    transparent: Annotated[bool, about("Leaves out the sky and the ground, but for shadows. WebM and PNG only.")] = (
        False
    )
    sound: Annotated[
        bool, about("Knocks, rolling, splashes and breaks, by each body's material. MP4 and WebM only.")
    ] = False
    show_changes: Annotated[bool, about("Shows each value on screen as you change it.")] = False
    folder: Annotated[str | None, about("Where videos, pictures and takes are saved.")] = None

    def check(self) -> None:
        if self.size is not None:
            if (size := read_size(self.size)) is None:
                raise ValueError(f"size: give a width and a height, such as 1280x720, or one of {', '.join(SIZES)}")
            check_size(size)

    def __post_init__(self) -> None:
        """Check the keys, so that a damaged preferences file is refused as it is read."""
        self.check()

    @property
    def has_sound(self) -> bool:
        """True if the format can carry sound."""
        return SUFFIXES[self.format] in SOUND_SUFFIXES

    @property
    def has_alpha(self) -> bool:
        """True if the format can be transparent."""
        return SUFFIXES[self.format] in ALPHA_SUFFIXES

    @property
    def style(self) -> Style:
        sound = self.sound and self.has_sound
        return Style(
            speed=self.speed,
            blur=self.motion_blur,
            sound=sound,
            show_changes=self.show_changes,
            depth_of_field=self.depth_of_field,
            transparent=self.transparent and self.has_alpha,
        )

    @property
    def place(self) -> Path:
        """The folder to save in: the chosen one, or else the user's videos, or else their home."""
        if self.folder:
            return Path(self.folder)
        folder = platformdirs.user_videos_path()
        return folder if folder.is_dir() and os.access(folder, os.W_OK) else Path.home()

    def fresh_path(self, suffix: str, title: str = "") -> Path:
        """Return a path in that folder that is named for a title or else the present time, and is not taken."""
        if not (folder := self.place).is_dir():
            raise SceneError(f"there is no folder {folder}")
        stem = _UNFIT.sub("-", title).encode(errors="replace")[:120].decode(errors="ignore").strip(" .-")
        if not stem or _DEVICE.match(stem):
            stem = "ballast-" + (stem or f"{datetime.now():%Y-%m-%d-%H%M%S}")
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        return next(path for name in names if not os.path.lexists(path := folder / f"{name}{suffix}"))
