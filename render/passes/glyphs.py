"""Text as rows of quads over an atlas of glyphs, drawn at the very size at which they are shown."""

import functools
import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Final

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from physics.geometry.arrays import Floats
from render.shaping import is_in_roboto, printable, roboto_path, shaped

ATLAS_WIDTH: Final = 2048
MAX_LINES: Final = 12
LINE_HEIGHT: Final = 1.25  # These four are in ems.
SPACE: Final = 0.27  # Rounded up: the font's own rounds down to too little in small type.
SIDE_PADDING: Final = 0.5
TOP_PADDING: Final = 0.17
# Letters that take their form or order from their neighbours: Hebrew to Myanmar, Khmer, and Arabic's other forms.
_JOINING: Final = "\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc\u200c\u200d"
# What is drawn as one: a phrase of those, or a character with its accents. Digits stay apart, as live values change.
_UNIT: Final = re.compile(f"[{_JOINING}]+(?: [{_JOINING}]+)*|.[\u0300-\u036f\u20d0-\u20ff\ufe0f]*")
_MIRRORED: Final = str.maketrans("()[]<>", ")(][><")


@dataclass(frozen=True, eq=False)
class TextBlock:
    """A text that is laid out on its plate. A row is a quad of shaders/text.vert, from the plate's top left."""

    quads: Floats
    width: int
    height: int


@functools.lru_cache(maxsize=8)
def font(size: int) -> ImageFont.FreeTypeFont:
    """Return Roboto, which ImGui Bundle ships, at a size in pixels."""
    return ImageFont.truetype(roboto_path(), size, layout_engine=ImageFont.Layout.BASIC)


def _units(line: str) -> list[str]:
    """Split a line into what is drawn as one, from left to right."""
    units: list[str] = _UNIT.findall(line)
    ways = [] if line.isascii() else [unicodedata.bidirectional(unit[0]) for unit in units]
    if next((way for way in ways if way in ("L", "R", "AL")), "L") == "L":
        return units
    # In a line that runs leftward, numbers and Latin words keep their own order.
    kinds = "".join("R" if way in ("R", "AL") else "L" if way in ("L", "EN", "ET") else "-" for way in ways)
    return [
        unit if run[0][0] == "L" else unit.translate(_MIRRORED)
        for run in reversed(list(re.finditer("L(?:[L-]*L)?|.", kinds)))
        for unit in units[run.start() : run.end()]
    ]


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
            for character in _units(line):
                advance, (left, above, *rest) = self._glyph(character)
                quads.append((round(pen) + left, baseline + above, *rest))  # type: ignore[arg-type]
                pen += advance
        return TextBlock(np.array(quads, float), width, height)

    def line(self, text: str) -> tuple[Floats, float]:
        """Lay out one line with no plate. Return its quads, from the start of its baseline, and its width."""
        quads, pen = [], 0.0
        for unit in _units(printable(text.replace("\n", " "))):
            advance, (left, *rest) = self._glyph(unit)
            quads.append((round(pen) + left, *rest))
            pen += advance
        return np.array(quads, float).reshape(-1, 6), pen

    def _width(self, line: str) -> float:
        return sum(self._glyph(character)[0] for character in _units(line))

    def _wrap(self, text: str, widest: float) -> list[str]:
        """Break a text into lines, without its control characters. Past `MAX_LINES`, it ends in an ellipsis."""
        lines = []
        for paragraph in text.strip().splitlines() or [""]:
            line, width = "", 0.0
            whole = printable(" ".join(paragraph.split()))
            # A phrase is drawn as one, but may break at its spaces.
            for character in (part for unit in _UNIT.findall(whole) for part in re.split("( )", unit) if part):
                line, width = line + character, width + self._glyph(character)[0]
                if width > widest and len(line) > len(character):
                    cut = line.rfind(" ") if " " in line else len(line) - len(character)
                    lines.append(line[:cut])
                    line = line[cut:].lstrip()
                    width = self._width(line)
                if len(lines) > MAX_LINES:
                    break
            lines.append(line)
        return lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES - 1], "…"]

    def _glyph(self, character: str) -> tuple[float, tuple[int, ...]]:
        """Return a unit's advance and its quad, drawing it into the atlas if it is new."""
        if character not in self.glyphs:
            other = None if len(character) == 1 and is_in_roboto(character) else shaped(character, self.size)
            if other is None:
                left, top, right, bottom = map(int, self.font.getbbox(character, anchor="ls"))
            else:
                left, top, right, bottom = 0, other.top, other.width, other.top + len(other.ink)
            width, height = min(right - left, ATLAS_WIDTH), min(bottom - top, 2 * self.size)
            if self._x + width > ATLAS_WIDTH:
                self._x, self._y = 0, self._y + 2 * self.size
                self.image = self.image.crop((0, 0, ATLAS_WIDTH, self._y + 2 * self.size))
            if other is None:
                ImageDraw.Draw(self.image).text((self._x - left, self._y - top), character, 255, self.font, anchor="ls")
                advance = math.ceil(SPACE * self.size) if character == " " else self.font.getlength(character)
            else:
                self.image.paste(Image.fromarray(other.ink[:height]), (self._x, self._y))
                advance = width
            self.glyphs[character] = advance, (left, top, width, height, self._x, self._y)
            self._x += width + 1
        return self.glyphs[character]
