"""The colours that several types of node share, and conversions between sRGB and linear light."""

import functools
import zlib
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Neither the red nor the blue of the freezing tint is among them, nor the selection's orange.
PALETTE: Final = ("#f2765c", "#f7bd3f", "#35b597", "#5b9be6", "#9779dc", "#ee86ab", "#8fc653", "#e09a5b")
GROUND: Final = "#dddcd9"
JOINT: Final = "#6b7482"
FROZEN: Final = "#3a76e8"
AWAKE: Final = "#e5383b"
SELECTED: Final = "#ff8a00"
LUMA: Final = np.array([0.2126, 0.7152, 0.0722])  # Times a linear colour, its luminance.


def palette_color(name: str) -> str:
    """Pick a colour of the palette by a name's hash, so that it is the same in every run."""
    return PALETTE[zlib.crc32(name.encode(errors="replace")) % len(PALETTE)]


@functools.lru_cache(maxsize=4096)
def srgb(color: str) -> tuple[float, float, float]:
    """Parse "#rrggbb" into three numbers from 0 to 1."""
    red, green, blue = bytes.fromhex(color[1:])
    return red / 255, green / 255, blue / 255


def linear(encoded: ArrayLike) -> NDArray[np.float64]:
    """Convert sRGB to linear light, by the same power law as the shaders' `decode`."""
    return np.asarray(np.asarray(encoded, float) ** 2.2)


def island_colors(islands: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return a linear colour for each island. Steps of the golden ratio keep the hues of near numbers far apart."""
    hues = islands[:, None] * 0.6180339887 + np.array([0, 2 / 3, 1 / 3])
    return linear(0.25 + 0.68 * np.clip(abs(hues % 1 * 6 - 3) - 1, 0, 1))
