"""Text that a video puts over its pictures: each panel's title, and the values that are changing."""

import functools
from collections.abc import Sequence
from typing import Final

import numpy as np
from PIL import Image, ImageDraw

from app.video.format import Pixels
from render.shaping import shaped

# As the labels' plates.
PLATE: Final = (26, 31, 43, 204)
TYPE_SHARE: Final = 1 / 28  # Of the height of the largest 16:9 picture that fits in a row of panels.
SMALLEST_TYPE: Final = 8
LONGEST_LINE: Final = 80


def type_size(lines: Sequence[str], nominal_height: float, width: int) -> int:
    """Return a size of type, in pixels, at which every line fits in the width, if any does."""
    size = max(round(TYPE_SHARE * nominal_height), 12)
    while size > SMALLEST_TYPE and any(_plate(line, size).shape[1] + size > width for line in lines):
        size -= 1
    return size


def write_on(picture: Pixels, title: str, notes: Sequence[str], size: int) -> None:
    """Draw a title at the top of a picture, in the middle, and notes below it on the left."""
    top = margin = round(0.7 * size)
    for line in filter(None, [title, *notes]):
        plate = _plate(line, size)
        left = max((picture.shape[1] - plate.shape[1]) // 2, 0) if line is title else margin
        under = picture[top : top + plate.shape[0], left : left + plate.shape[1]]
        over = plate[: under.shape[0], : under.shape[1]]
        under[...] = np.rint(under + (over[..., :3].astype("i2") - under) * (over[..., 3:] / 255))
        top += plate.shape[0] + size // 4


@functools.lru_cache(maxsize=64)
def _plate(line: str, size: int) -> Pixels:
    """Draw a line of text on its plate, as RGBA. Pillow does not smooth corners, so it is drawn large and shrunk."""
    line = line.replace("\n", " ")
    line = line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…"
    width, height = round((drawn := shaped(line, size)).width + 1.2 * size), round(1.6 * size)
    large = Image.new("RGBA", (4 * width, 4 * height), (*PLATE[:3], 0))
    ImageDraw.Draw(large).rounded_rectangle((0, 0, 4 * width - 1, 4 * height - 1), round(1.8 * size), PLATE)
    plate = large.reduce(4)
    plate.paste("white", (round(0.6 * size), round(height / 2 + 0.35 * size) + drawn.top), Image.fromarray(drawn.ink))
    return np.asarray(plate)
