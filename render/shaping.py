"""Shapes a line of text: kerning, ligatures, joined and right-to-left scripts, and fallback fonts.

Matplotlib does the work. Its wheels hold HarfBuzz, libraqm and DejaVu Sans on every platform, whereas Pillow shapes
text only where the system has FriBiDi.
"""

import functools
import importlib.util
import os
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray

# For what DejaVu Sans lacks: Chinese, Japanese, Korean, Thai and the scripts of India.
_WINDOWS_FONTS: Final = ("msyh.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf", "seguisym.ttf")
_SYSTEM_FONTS: Final = (
    *(Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts", name) for name in _WINDOWS_FONTS),
    Path("/System/Library/Fonts/Supplemental/Arial Unicode.ttf"),
    Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"),
    Path("/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc"),
    Path("/usr/share/fonts/truetype/noto/NotoSansDevanagari-Regular.ttf"),
    Path("/usr/share/fonts/truetype/noto/NotoSansThai-Regular.ttf"),
)


@dataclass(frozen=True, eq=False)
class ShapedLine:
    """The coverage of a line's pixels, and where its top left lies from the pen, with y downward."""

    ink: NDArray[np.uint8]
    left: int
    top: int

    @property
    def width(self) -> int:
        return int(self.ink.shape[1])


def roboto_path(bold: bool = False) -> Path:
    """Return the file of Roboto, which ImGui Bundle ships."""
    # Importing imgui_bundle would load all of ImGui.
    found = importlib.util.find_spec("imgui_bundle")
    assert found is not None and found.origin is not None
    return Path(found.origin).parent / f"assets/fonts/Roboto/Roboto-{'Bold' if bold else 'Regular'}.ttf"


@functools.cache
def _font_files(bold: bool) -> tuple[Path, ...]:
    import matplotlib

    fallback = Path(matplotlib.get_data_path(), "fonts/ttf", "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return roboto_path(bold), fallback, *(path for path in _SYSTEM_FONTS if os.access(path, os.R_OK))


@functools.cache
def is_in_roboto(character: str) -> bool:
    if ord(character) < 0x180:  # Most text then never waits for Matplotlib to load.
        return True
    from matplotlib.font_manager import get_font

    return bool(get_font(roboto_path()).get_char_index(ord(character)))


def printable(text: str) -> str:
    """Return a line without control characters, but for the joiners that steer shaping."""
    return "".join(each for each in text if each in "\u200c\u200d" or unicodedata.category(each)[0] != "C")


@functools.lru_cache(maxsize=256)
def shaped(line: str, size: int, bold: bool = False) -> ShapedLine:
    """Draw one line at a size in pixels. A letter that no font has is a box that names its script."""
    from matplotlib.font_manager import get_font
    from matplotlib.ft2font import LoadFlags

    font = get_font(_font_files(bold))
    font.set_size(size, 72)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        font.set_text(printable(line), flags=LoadFlags.NO_HINTING)
    font.draw_glyphs_to_bitmap()
    top = round((font.get_descent() - font.get_width_height()[1]) / 64) - 1
    return ShapedLine(np.array(font.get_image(), np.uint8), font.get_bitmap_offset()[0] // 64, top)
