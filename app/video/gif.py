"""Writes a GIF as its frames come, with palettes that are chosen on the way.

FFmpeg's encoder would store every pixel again once the palette has changed.
"""

import struct
from collections.abc import Iterable
from typing import BinaryIO, Final

import numpy as np
from PIL import GifImagePlugin, Image

from app.video.format import Pixels

HAS_FULL_PALETTE: Final = 0xF7
LOOP_FOR_EVER: Final = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
STAYS: Final = 1  # What becomes of a frame when the next is drawn over it.
# The last entry is transparent: the encoder uses it for pixels that are as in the frame before.
COLORS: Final = 255
# A palette is kept, which keeps still things still, until this many more of the pixels are this far off.
STALE_SHARE: Final = 0.0005
FAR_OFF: Final = 12
# An ordered dither does not crawl from frame to frame, as error diffusion does.
BAYER: Final = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) * 6 // 16 - 2


def write_gif(pictures: Iterable[Pixels], file: BinaryIO, fps: float) -> None:
    """Write pictures as a looping GIF. Pixels that have not changed since the last frame are transparent."""
    palettes, shown = Palettes(), None
    for number, picture in enumerate(pictures):
        indices, table = palettes.indexed(picture)
        colors, palette = table.view("u4")[indices, 0], table[:, 1:].tobytes()
        if shown is None:
            file.write(
                b"GIF89a" + struct.pack("<HHBxx", *indices.shape[::-1], HAS_FULL_PALETTE) + palette + LOOP_FOR_EVER
            )
        else:
            indices = np.where(colors == shown, np.uint8(COLORS), indices)
        shown, image = colors, Image.fromarray(indices)
        image.putpalette(palette)
        # Times are in hundredths of a second, and must not drift.
        duration = 10 * (round(100 * (number + 1) / fps) - round(100 * number / fps))
        file.writelines(
            GifImagePlugin.getdata(
                image, duration=duration, transparency=COLORS, disposal=STAYS, include_color_table=True
            )
        )
    file.write(b";")


class Palettes:
    """Quantises frames, and keeps one palette for as long as it serves."""

    def __init__(self) -> None:
        self._palette: Image.Image | None = None
        self._first_error = 0.0

    def indexed(self, rgb: Pixels) -> tuple[Pixels, Pixels]:
        """Return each pixel's index, and the palette as 256 rows of alpha, red, green and blue."""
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
    """Choose a palette.

    Common colours count for less than their area, or sky and ground would leave none for bodies.
    """
    colors, counts = np.unique(
        (rgb[::2, ::2] // 2).astype("u4") @ np.array([1 << 16, 1 << 8, 1], "u4"), return_counts=True
    )
    samples = np.repeat((colors[:, None] >> (16, 8, 0) & 255) * 2, np.sqrt(counts).astype(int), axis=0)
    return Image.fromarray(samples[None].astype("u1")).quantize(COLORS, Image.Quantize.MAXCOVERAGE, kmeans=50)


def _mapped(image: Image.Image, palette: Image.Image) -> tuple[Pixels, Pixels, float]:
    """Return the indices and the table of an image in a palette, and the share of its pixels that are far off."""
    indices = np.asarray(image.quantize(palette=palette, dither=Image.Dither.NONE))
    colors = np.reshape(palette.getpalette() or [], (-1, 3))[:COLORS]
    table = np.zeros((256, 4), "u1")
    table[:COLORS, 0], table[: len(colors), 1:] = 255, colors
    misses = abs(table[indices[::3, ::3], 1:].astype("i2") - np.asarray(image)[::3, ::3]).max(axis=-1)
    return indices, table, float((misses > FAR_OFF).mean())
