"""What the window remembers from one start to the next."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Final

import msgspec
import platformdirs

from app.window.settings.tool_settings import ToolSettings
from app.window.settings.video_choices import VideoChoices
from render.options import Quality
from scenes.atomic_files import open_atomic

MOST_RECENT: Final = 10
Pixels = Annotated[int, msgspec.Meta(ge=1, le=32768)]


@dataclass
class Switches:
    """What the viewport shows beside the scene."""

    tint_frozen: bool = False
    collision_shapes: bool = False
    contacts: bool = False
    centers_of_mass: bool = False
    buoyancies: bool = False
    velocities: bool = False
    islands: bool = False
    joints: bool = False
    fields: bool = False
    trails: bool = False
    future: bool = True
    profiler: bool = False


@dataclass
class Preferences:
    """All that is stored in the user's `editor.json`."""

    switches: Switches = field(default_factory=Switches)
    kit: ToolSettings = field(default_factory=ToolSettings)
    video: VideoChoices = field(default_factory=VideoChoices)
    recent: list[str] = field(default_factory=list)
    size: tuple[Pixels, Pixels] | None = None
    scale: Annotated[float, msgspec.Meta(ge=1, le=4)] | None = None  # Of text and controls; None suits the screen.
    quality: Quality | None = None  # Of a scene that moves; None suits the computer's speed.
    layout: str = ""  # ImGui's own text, and the scale that it is for.
    layout_scale: float = 0.0
    tour_offered: bool = False

    @classmethod
    def load(cls) -> "Preferences":
        """Read the file. A missing or damaged one gives the defaults."""
        try:
            return msgspec.json.decode(_path().read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError, UnicodeError):
            return cls()

    def save(self) -> None:
        """Write the file, if that can be done."""
        with contextlib.suppress(OSError, UnicodeError):  # A read-only home is no reason to trouble the user.
            _path().parent.mkdir(parents=True, exist_ok=True)
            with open_atomic(_path(), expendable=True) as file:
                file.write(msgspec.json.format(msgspec.json.encode(self)))

    def note_file(self, path: Path) -> None:
        """Put a file at the head of the recent ones, unless its name cannot be stored as text."""
        name = str(path.absolute())
        if name == name.encode(errors="replace").decode():
            self.recent = [name, *(other for other in self.recent if other != name)][:MOST_RECENT]


def _path() -> Path:
    return platformdirs.user_config_path("ballast", appauthor=False) / "editor.json"
