"""256 colours for a GIF, chosen as the frames stream by."""

from typing import Final

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]

# The last entry is transparent: the encoder uses it for pixels that are as in the frame before.
COLORS: Final = 255
# A palette is kept, which keeps still things still, until this many more of the pixels are this far off.
STALE_SHARE: Final = 0.0005
FAR_OFF: Final = 12
# An ordered dither does not crawl from frame to frame, as error diffusion does.
BAYER: Final = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) * 6 // 16 - 2


class Palettes:
    def __init__(self) -> None:
        self._palette: Image.Image | None = None
        self._first_error = 0.0

    def indexed(self, rgb: Pixels) -> tuple[Pixels, Pixels]:
        """Each pixel's index, and the palette as 256 rows of alpha, red, green and blue."""
        height, width, _ = rgb.shape
        dither = BAYER.astype("i2")[np.arange(height)[:, None] % 4, np.arange(width) % 4, None]
        image = Image.fromarray(np.clip(rgb + dither, 0, 255).astype("u1"))
        if self._palette is not None:
            indices, table, error = _mapped(image, self._palette)
            if error <= self._first_error + STALE_SHARE:
                return indices, table
        self._palette = _palette_for(rgb)
        indices, table, self._first_error = _mapped(image, self._palette)
        return indices, table


def _palette_for(rgb: Pixels) -> Image.Image:
    """Common colours count for less than their area, or sky and ground would leave none for the bodies."""
    colors, counts = np.unique(
        (rgb[::2, ::2] // 2).astype("u4") @ np.array([1 << 16, 1 << 8, 1], "u4"), return_counts=True
    )
    samples = np.repeat((colors[:, None] >> (16, 8, 0) & 255) * 2, np.sqrt(counts).astype(int), axis=0)
    return Image.fromarray(samples[None].astype("u1")).quantize(COLORS, Image.Quantize.MAXCOVERAGE, kmeans=50)


def _mapped(image: Image.Image, palette: Image.Image) -> tuple[Pixels, Pixels, float]:
    indices = np.asarray(image.quantize(palette=palette, dither=Image.Dither.NONE))
    colors = np.reshape(palette.getpalette() or [], (-1, 3))[:COLORS]
    table = np.zeros((256, 4), "u1")
    table[:COLORS, 0], table[: len(colors), 1:] = 255, colors
    misses = abs(table[indices[::3, ::3], 1:].astype("i2") - np.asarray(image)[::3, ::3]).max(axis=-1)
    return indices, table, float((misses > FAR_OFF).mean())
