"""Lines, dots and arrows, as rows of shaders/line.vert.

Points are measured from the camera, and widths are in nominal pixels.
"""

from typing import Final

import moderngl
import numpy as np

from physics.geometry.arrays import Floats, lengths, unit
from render.colors import srgb
from render.gpu.programs import Drawable, Programs
from render.viewpoint import Viewpoint

LINE_LAYOUT: Final = ("1f 3f 3f 4f 1f", "slot", "start", "end", "color", "width")
INK: Final = slice(7, 10)
OPACITY: Final = 10
DARK: Final = "#161a22"
LIGHT: Final = "#ffffff"
FORCE: Final = "#e8202f"
LINK: Final = "#6d28d9"  # Of joints and pins, in their overlay.
ARROW_HEAD: Final = 11.0
# A force's arrow grows by this many nominal pixels for each factor of ten, from this many newtons.
FORCE_SCALE: Final = (12.0, 0.1)
HIDDEN_OPACITY: Final = 0.22


class LineBatch:
    """Rows of lines on the GPU."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._drawable = Drawable(programs, LINE_LAYOUT, mode=moderngl.TRIANGLE_STRIP, vertex_count=4)

    def set_rows(self, rows: Floats) -> None:
        self._drawable.set_rows(rows)

    def draw(self, *defines: str, opacity: float = 1.0) -> None:
        self._drawable.draw(self._programs.prepare("line", "line", *defines, opacity=opacity))

    def draw_x_ray(self) -> None:
        """Draw them strong where they are in sight, and faint where they are hidden, as inside a `visual`."""
        for comparison, opacity in ((">", HIDDEN_OPACITY), ("<=", 0.9)):
            self._programs.ctx.depth_func = comparison
            self.draw(opacity=opacity)

    def release(self) -> None:
        self._drawable.release()


def lines(starts: Floats, ends: Floats, color: str | Floats, widths: float | Floats) -> Floats:
    """Return a line from each start to its end. `color` is one for all, or a row of sRGB for each."""
    rows = np.empty((len(starts), 12))
    rows[:, 0], rows[:, 1:4], rows[:, 4:7] = -1, starts, ends
    rows[:, INK], rows[:, OPACITY], rows[:, 11] = srgb(color) if isinstance(color, str) else color, 1, widths
    return rows


def dots(points: Floats, *rings: tuple[str, float]) -> list[Floats]:
    """Return a dot of concentric rings on each point. Each ring is a colour and a width, from the outside in."""
    return [lines(points, points, color, width) for color, width in rings]


def mass_dots(points: Floats) -> list[Floats]:
    """Return the mark of a centre of mass on each point."""
    return dots(points, (DARK, 10), (LIGHT, 7.5), (DARK, 3))


def arrows(starts: Floats, spans: Floats, view: Viewpoint, color: str | Floats, width: float) -> Floats:
    """Return an arrow along each span, as three lines. Those shorter than a pixel are left out."""
    tips, sizes, ways = starts + spans, lengths(spans), unit(spans)
    heads = np.minimum(ARROW_HEAD * view.pixel_sizes(tips), sizes / 2)[:, None]
    across = unit(np.cross(ways, tips))
    tails = starts, tips - heads * (ways + 0.45 * across), tips - heads * (ways - 0.45 * across)
    shown = sizes > view.pixel_sizes(starts)
    return np.concatenate([lines(tail, tips, color, width)[shown] for tail in tails])


def edged_arrows(starts: Floats, spans: Floats, view: Viewpoint, color: str) -> list[Floats]:
    """Return arrows with a light edge, which show on any colour."""
    return [arrows(starts, spans, view, LIGHT, 4), arrows(starts, spans, view, color, 2.4)]


def force_arrows(points: Floats, forces: Floats, view: Viewpoint) -> list[Floats]:
    """Return arrows whose lengths grow with the logarithm of their forces (N)."""
    sizes = FORCE_SCALE[0] * np.log10(1 + lengths(forces) / FORCE_SCALE[1]) * view.pixel_sizes(points)
    return edged_arrows(points, unit(forces) * sizes[:, None], view, FORCE)
