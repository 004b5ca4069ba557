"""What shows inline in Jupyter: a world and a video. A picture does so by itself."""

import base64
import html
import io
import sys
import urllib.parse
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

WORLD_SIZE: Final = (640, 360)
MOST_EMBEDDED: Final = 50_000_000  # Bytes. A larger video is linked, to keep the notebook small.
_TYPES: Final = {".mp4": "video/mp4", ".webm": "video/webm", ".gif": "image/gif", ".png": "image/png"}


@dataclass(frozen=True)
class Video:
    """A file that `record` has written. It can be used as its path."""

    path: Path
    size: tuple[int, int]
    fps: float
    frames: int

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str | None:
        if not self.path.is_file():  # Such as the name of a sequence of frames.
            return None
        kind = _TYPES[self.path.suffix.lower()]
        if self.path.stat().st_size <= MOST_EMBEDDED:
            source = f"data:{kind};base64,{base64.b64encode(self.path.read_bytes()).decode()}"
        else:
            source = html.escape(urllib.parse.quote(self.path.as_posix()))
        common = f'src="{source}" width="{self.size[0]}" style="max-width: 100%"'
        return f"<img {common}>" if kind.startswith("image") else f"<video {common} controls loop></video>"


def show_worlds_inline() -> None:
    """Have IPython, if this runs in it, show a world as its picture."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        shell.display_formatter.formatters["image/png"].for_type_by_name("physics.world", "World", _png_of)


def _png_of(world: Any) -> bytes:
    import ballast

    ballast.picture(world, size=WORLD_SIZE).save(file := io.BytesIO(), "png")
    return file.getvalue()
