"""Text as rows of quads over an atlas of glyphs, drawn at the very size at which they are shown."""

import functools
import importlib.util
import math
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from physics.geometry.arrays import Floats

ATLAS_WIDTH: Final = 2048
MAX_LINES: Final = 12
LINE_HEIGHT: Final = 1.25  # These four are in ems.
SPACE: Final = 0.27  # Rounded up: the font's own rounds down to too little in small type.
SIDE_PADDING: Final = 0.5
TOP_PADDING: Final = 0.17


@dataclass(frozen=True, eq=False)
class TextBlock:
    """A text that is laid out on its plate. A row is a quad of shaders/text.vert, from the plate's top left."""

    quads: Floats
    width: int
    height: int


@functools.lru_cache(maxsize=8)
def font(size: int) -> ImageFont.FreeTypeFont:
    """Return Roboto, which ImGui Bundle ships, at a size in pixels."""
    # Importing imgui_bundle would load all of ImGui.
    found = importlib.util.find_spec("imgui_bundle")
    assert found is not None and found.origin is not None
    path = Path(found.origin).parent / "assets/fonts/Roboto/Roboto-Regular.ttf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


class GlyphAtlas:
    """Lays out text in one size, in pixels, and adds each glyph to its `image` when it is first used."""

    def __init__(self, size: int) -> None:
        self.size, self.font = size, font(size)
        self.image = Image.new("L", (ATLAS_WIDTH, 2 * size))
        self.glyphs: dict[str, tuple[float, tuple[int, ...]]] = {}  # The advance, and the quad from the pen.
        self._x = self._y = 0

    def block(self, text: str, widest: float) -> TextBlock:
        """Lay out a text, centred, and wrapped to a plate that is at most `widest` pixels wide."""
        size = self.size
        side, top, pitch = round(SIDE_PADDING * size), round(TOP_PADDING * size), round(LINE_HEIGHT * size)
        lines = self._wrap(unicodedata.normalize("NFC", text), max(widest - 2 * side, size))
        width, height = round(max(map(self._width, lines))) + 2 * side, len(lines) * pitch + 2 * top
        quads = [(0, 0, width, height, -1, 0.45 * size)]
        for number, line in enumerate(lines):
            pen, baseline = (width - self._width(line)) / 2, top + number * pitch + round(pitch / 2 + 0.35 * size)
            for character in line:
                advance, (left, above, *rest) = self._glyph(character)
                quads.append((round(pen) + left, baseline + above, *rest))  # type: ignore[arg-type]
                pen += advance
        return TextBlock(np.array(quads, float), width, height)

    def _width(self, line: str) -> float:
        return sum(self._glyph(character)[0] for character in line)

    def _wrap(self, text: str, widest: float) -> list[str]:
        """Break a text into lines, without its control characters. Past `MAX_LINES`, it ends in an ellipsis."""
        lines = []
        for paragraph in text.strip().splitlines() or [""]:
            line, width = "", 0.0
            for character in " ".join(paragraph.split()):
                if unicodedata.category(character).startswith("C"):
                    continue
                line, width = line + character, width + self._glyph(character)[0]
                if width > widest and len(line) > 1:
                    cut = line.rfind(" ") if " " in line else len(line) - 1
                    lines.append(line[:cut])
                    line = line[cut:].lstrip()
                    width = self._width(line)
                if len(lines) > MAX_LINES:
                    break
            lines.append(line)
        return lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES - 1], "…"]

    def _glyph(self, character: str) -> tuple[float, tuple[int, ...]]:
        """Return a character's advance and its quad, drawing it into the atlas if it is new."""
        if character not in self.glyphs:
            left, top, right, bottom = map(int, self.font.getbbox(character, anchor="ls"))
            width, height = right - left, min(bottom - top, 2 * self.size)
            if self._x + width > ATLAS_WIDTH:
                self._x, self._y = 0, self._y + 2 * self.size
                self.image = self.image.crop((0, 0, ATLAS_WIDTH, self._y + 2 * self.size))
            ImageDraw.Draw(self.image).text((self._x - left, self._y - top), character, 255, self.font, anchor="ls")
            advance = math.ceil(SPACE * self.size) if character == " " else self.font.getlength(character)
            self.glyphs[character] = advance, (left, top, width, height, self._x, self._y)
            self._x += width + 1
        return self.glyphs[character]
