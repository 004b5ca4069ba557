"""Rows of shaders/line.vert. Points are measured from the camera, and widths are nominal pixels."""

from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, lengths, unit
from render.colors import srgb
from render.viewpoint import Viewpoint

LINE_LAYOUT: Final = ("1f 3f 3f 4f 1f", "slot", "start", "end", "color", "width")
INK: Final = slice(7, 10)
OPACITY: Final = 10
DARK: Final = "#161a22"
LIGHT: Final = "#ffffff"
ARROW_HEAD: Final = 11.0


def lines(starts: Floats, ends: Floats, color: str | Floats, widths: float | Floats) -> Floats:
    """`color` is one for all, or a row of sRGB for each."""
    rows = np.empty((len(starts), 12))
    rows[:, 0], rows[:, 1:4], rows[:, 4:7] = -1, starts, ends
    rows[:, INK], rows[:, OPACITY], rows[:, 11] = srgb(color) if isinstance(color, str) else color, 1, widths
    return rows


def dots(points: Floats, *rings: tuple[str, float]) -> list[Floats]:
    """Each ring is a colour and a width, from the outside in."""
    return [lines(points, points, color, width) for color, width in rings]


def arrows(starts: Floats, spans: Floats, view: Viewpoint, color: str | Floats, width: float) -> Floats:
    """Those shorter than a pixel are left out."""
    tips, sizes, ways = starts + spans, lengths(spans), unit(spans)
    heads = np.minimum(ARROW_HEAD * view.pixel_sizes(tips), sizes / 2)[:, None]
    across = unit(np.cross(ways, tips))
    tails = starts, tips - heads * (ways + 0.45 * across), tips - heads * (ways - 0.45 * across)
    shown = sizes > view.pixel_sizes(starts)
    return np.concatenate([lines(tail, tips, color, width)[shown] for tail in tails])


def edged_arrows(starts: Floats, spans: Floats, view: Viewpoint, color: str) -> list[Floats]:
    """With a light edge, to be seen on any colour."""
    return [arrows(starts, spans, view, LIGHT, 4), arrows(starts, spans, view, color, 2.4)]
