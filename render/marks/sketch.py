"""Flat shapes and text to go over a picture, in pixels from its top left. It needs no OpenGL."""

import functools
import itertools
from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from physics.geometry.arrays import Floats
from render.colors import srgb
from render.passes.glyphs import GlyphAtlas

# A row of shaders/sketch.vert is a kind, two points, two details and a colour.
STROKE: Final = 0  # From one point to the other. Its detail is its radius.
HEAD: Final = 1  # The middle of the base, and the tip. Half the base, and how far it is grown.
BOX: Final = 2  # Two corners, and their radius.
GLYPH: Final = 3  # Two corners, and its top left in the atlas.
PLATE: Final = "#1a1f2b"
WHITE: Final = "#ffffff"
MUTED: Final = "#aab3c5"
PLATE_OPACITY: Final = 0.88


@functools.lru_cache(maxsize=16)
def atlas_of(size: int) -> GlyphAtlas:
    return GlyphAtlas(size)


def text_width(text: str, size: int) -> float:
    return atlas_of(size).line(text)[1]


def fitted(text: str, size: int, width: float) -> str:
    """Return a text, cut short with an ellipsis if it is wider than some pixels."""
    if text_width(text := text[:200], size) <= width:
        return text
    while text and text_width(f"{text}…", size) > width:
        text = text[:-1]
    return f"{text.rstrip()}…"


class Sketch:
    """Collects shapes, which are drawn in order, and text, which is drawn over them all."""

    def __init__(self, taken: Sequence[Floats] = ()) -> None:
        self.opacity = 1.0  # Of all that is added from now on.
        self.shapes: list[Floats] = []
        self.glyphs: dict[GlyphAtlas, list[Floats]] = {}
        self.taken = list(taken)  # Boxes that no other text should cover, as two corners each.

    def strokes(self, starts: ArrayLike, ends: ArrayLike, width: ArrayLike, color: str, alpha: ArrayLike = 1.0) -> None:
        """Add a line with round ends from each start to its end."""
        self.shapes.append(self._rows(STROKE, starts, ends, np.divide(width, 2), 0, color, alpha))

    def curve(self, points: Floats, width: ArrayLike, color: str) -> None:
        """Add a line through points. It has a gap at each that is NaN."""
        self.strokes(points[:-1], points[1:], width, color)

    def dots(self, points: ArrayLike, width: ArrayLike, color: str, alpha: ArrayLike = 1.0) -> None:
        self.strokes(points, points, width, color, alpha)

    def head(self, base: ArrayLike, tip: ArrayLike, width: float, color: str, grown: float = 0.0) -> None:
        """Add a triangle, such as the head of an arrow."""
        self.shapes.append(self._rows(HEAD, base, tip, width / 2, grown, color, 1.0))

    def box(self, low: ArrayLike, high: ArrayLike, color: str, radius: float = 0.0, alpha: float = 1.0) -> None:
        radius = min(radius, float(np.subtract(high, low).min()) / 2)
        self.shapes.append(self._rows(BOX, low, high, radius, 0, color, alpha))

    def plate(self, low: ArrayLike, high: ArrayLike, radius: float, alpha: float = PLATE_OPACITY) -> None:
        """Add the dark ground for some text, and keep other text off it."""
        corners = np.round([low, high])
        self.box(corners[0], corners[1], PLATE, radius, alpha)
        self.taken.append(corners)

    def text(self, x: float, middle: float, text: str, size: int, color: str = WHITE, align: float = 0.0) -> float:
        """Add a line of text, and return its width. `align` is the share of it that lies left of `x`."""
        atlas = atlas_of(size)
        quads, width = atlas.line(text)
        corners = quads[:, :2] + (round(x - align * width), round(middle + 0.35 * size))
        rows = self._rows(GLYPH, corners, corners + quads[:, 2:4], quads[:, 4], quads[:, 5], color, 1.0)
        self.glyphs.setdefault(atlas, []).append(rows)
        return width

    def shift(self, right: int, down: int) -> None:
        """Move all that it holds."""
        for rows in itertools.chain(self.shapes, *self.glyphs.values()):
            rows[:, 1:5] += right, down, right, down
        self.taken = [box + np.array([right, down]) for box in self.taken]

    def _rows(
        self, kind: int, a: ArrayLike, b: ArrayLike, first: ArrayLike, second: ArrayLike, color: str, alpha: ArrayLike
    ) -> Floats:
        rows = np.empty((np.size(a) // 2, 11))
        rows[:, 0], rows[:, 1:3], rows[:, 3:5], rows[:, 5], rows[:, 6] = kind, a, b, first, second
        rows[:, 7:10], rows[:, 10] = srgb(color), np.multiply(alpha, self.opacity)
        return np.asarray(rows[np.isfinite(rows).all(axis=1)])
