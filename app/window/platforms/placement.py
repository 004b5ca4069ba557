"""Chooses the size and the place of a new window, so that all of it is in reach."""

import sys
from dataclasses import dataclass
from typing import Any, Final

SMALLEST: Final = (960, 600)
PREFERRED: Final = (1440, 860)
LEAST_SHARE: Final = 0.7  # Of a large monitor.
# On Windows at 100%, rounded up: the resizing border, and the title bar with the border over it (pixels).
BORDER: Final = 8
TITLE_BAR: Final = 32
# On macOS, in points: the menu bar, the title bar and a Dock of the usual size.
MAC_BARS: Final = 150

Size = tuple[int, int]


@dataclass(frozen=True)
class Placement:
    """Describes the window's client area, in points on macOS and in pixels elsewhere."""

    size: Size
    smallest: Size
    corner: tuple[int, int] | None  # The top left. None leaves it to the system.


def place_window(screen: Any, remembered: Size | None, platform: str = sys.platform) -> Placement:
    """Fit a window on one of pyglet's screens, at the size that it last had if there is room."""
    scale = 1.0 if platform == "darwin" else screen.get_scale()
    left, top, width, height = 0, 0, screen.width, screen.height
    if platform == "win32":
        work = screen._get_monitor_info().rcWork  # The monitor less the taskbar.
        border = round(BORDER * scale)
        left, top = work.left + border, work.top + round(TITLE_BAR * scale)
        width, height = work.right - border - left, work.bottom - border - top
    elif platform == "darwin" and remembered is None:
        height -= MAC_BARS
    wanted = remembered or (
        max(PREFERRED[0] * scale, LEAST_SHARE * screen.width),
        max(PREFERRED[1] * scale, LEAST_SHARE * screen.height),
    )
    size = min(int(wanted[0]), width), min(int(wanted[1]), height)
    smallest = min(int(SMALLEST[0] * scale), size[0]), min(int(SMALLEST[1] * scale), size[1])
    # Windows cascades new windows wherever that takes them. pyglet centres them on macOS, and X11 has its managers.
    corner = (left + (width - size[0]) // 2, top + (height - size[1]) // 2) if platform == "win32" else None
    return Placement(size, smallest, corner)


def pixels_per_unit(scale: float, platform: str = sys.platform) -> float:
    """Return the pixels in one unit of a window's size or a drop's place, for a window with this `scale`."""
    return scale if platform == "darwin" else 1.0
