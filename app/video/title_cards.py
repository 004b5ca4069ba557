"""Draws a scene's titles: large type over a soft shade, which fades in and out."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from PIL import Image, ImageFilter

from app.video.format import Pixels
from app.video.pace import Pace
from physics.model.cuts import Title
from render.shaping import shaped

TYPE_SHARE: Final = 0.092  # Of the picture's shorter side.
SUBTITLE_SHARE: Final = 0.48  # Of the title's type.
SMALLEST_TYPE: Final = 8
LINE_HEIGHT: Final = 1.18
WIDEST: Final = 0.86  # These three are shares of the picture.
TALLEST: Final = 0.4
MARGIN: Final = 0.08
FADE_SECONDS: Final = 0.3  # Of the video.
SHADE_COLOR: Final = (10, 14, 22)
# White type must stand out from a white sky: a band of shade behind it, and a shadow under each letter.
WIDE_SHADE: Final = 0.5
TIGHT_SHADE: Final = 0.5
SHADE_REACH: Final = 3.5  # Ems.


@dataclass(frozen=True, eq=False)
class Card:
    """A title as RGBA rows that are as wide as the picture, and the first row that they cover."""

    pixels: Pixels
    top: int


def cards_at(titles: Sequence[Title], pace: Pace, time: float, size: tuple[int, int]) -> Iterator[tuple[Card, float]]:
    """Yield the card and the opacity of each title that shows at a time of the scene."""
    for title, opacity in showing(titles, pace, time):
        yield _card(title.text, title.subtitle, title.place, size), opacity


def showing(titles: Sequence[Title], pace: Pace, time: float) -> Iterator[tuple[Title, float]]:
    """Yield each title that shows at a time of the scene, and its opacity."""
    for title in titles:
        if title.style == "title" and title.start - 1e-9 <= time < title.end and (title.text + title.subtitle).strip():
            start, now, end = map(pace.video_time, (title.start, time, title.end))
            # One that opens the video is whole in the first frame, which sites take for the thumbnail.
            nearest = end - now if start <= 1e-6 else min(now - start, end - now)
            share = min(max(nearest, 0) / min(FADE_SECONDS, (end - start) / 3), 1.0)
            yield title, share * share * (3 - 2 * share)


def draw_on(picture: Pixels, titles: Sequence[Title], pace: Pace, time: float) -> None:
    """Draw on a picture the titles that show at a time of the scene."""
    for card, opacity in cards_at(titles, pace, time, (picture.shape[1], picture.shape[0])):
        under = picture[card.top : card.top + len(card.pixels)]
        cover = card.pixels[..., 3:] * np.float32(opacity / 255)
        under[..., :3] = np.rint(under[..., :3] + (card.pixels[..., :3].astype("i2") - under[..., :3]) * cover)


@functools.lru_cache(maxsize=8)
def _card(text: str, subtitle: str, place: str, size: tuple[int, int]) -> Card:
    width, height = size
    type_size = max(round(TYPE_SHARE * min(size)), SMALLEST_TYPE)
    while True:
        small = max(round(SUBTITLE_SHARE * type_size), SMALLEST_TYPE)
        lines = [(line, type_size, True) for line in _wrapped(text, type_size, True, WIDEST * width)]
        lines += [(line, small, False) for line in _wrapped(subtitle, small, False, WIDEST * width)]
        pitches = [round(LINE_HEIGHT * own * (1 if bold else 1.15)) for _, own, bold in lines]
        fits = sum(pitches) <= TALLEST * height and all(shaped(*line).width <= WIDEST * width for line in lines)
        if fits or type_size == SMALLEST_TYPE:
            break
        type_size = max(int(0.88 * type_size), SMALLEST_TYPE)
    spare = height - sum(pitches)
    first = round({"top": MARGIN * height, "middle": spare / 2, "bottom": spare - 2 * MARGIN * height}[place])
    letters = Image.new("L", size)
    for line, pitch, bottom in zip(lines, pitches, itertools.accumulate(pitches), strict=True):
        drawn = shaped(*line)
        left, baseline = (width - drawn.width) // 2, first + bottom - round(0.24 * pitch)
        letters.paste(255, (left, baseline + drawn.top), Image.fromarray(drawn.ink))
    ink = np.asarray(letters, "f4") / 255
    tight = np.asarray(letters.filter(ImageFilter.GaussianBlur(0.08 * type_size)), "f4") / 255
    # The band goes on to the picture's nearer edge, as a graduated filter does.
    above, below = first - np.arange(height), np.arange(height) - first - sum(pitches)
    beyond = {"top": below, "middle": np.maximum(above, below), "bottom": above}[place]
    share = np.clip(1 - (beyond + 0.5 * type_size) / (SHADE_REACH * type_size), 0, 1)
    wide = (share * share * (3 - 2 * share)).astype("f4")[:, None]
    alpha = 1 - (1 - ink) * (1 - WIDE_SHADE * wide) * (1 - TIGHT_SHADE * tight)
    rows = np.flatnonzero(alpha.max(axis=1) > 0)
    band = slice(rows[0], rows[-1] + 1)
    whiteness = (ink[band] / np.maximum(alpha[band], 1e-6))[..., None]
    color = SHADE_COLOR + np.subtract(255, SHADE_COLOR) * np.minimum(whiteness, 1)
    return Card(np.rint(np.dstack([color, 255 * alpha[band]])).astype("u1"), int(band.start))


def _wrapped(text: str, size: int, bold: bool, widest: float) -> Iterator[str]:
    """Break a text into as few lines as fit, of about one length."""
    for paragraph in text.strip().splitlines():
        # Chinese and Japanese have no spaces, and may break anywhere.
        gap = " " if " " in paragraph or paragraph.isascii() or max(paragraph) < "\u2e80" else ""
        words = paragraph.split() if gap else list(paragraph)
        widths = [shaped(word, size, bold).width + 0.3 * size * len(gap) for word in words]
        breaks = _breaks(widths, widest)
        for share in np.arange(0.95, 0.5, -0.05):
            if len(narrower := _breaks(widths, share * widest)) == len(breaks):
                breaks = narrower
        yield from (gap.join(words[start:end]) for start, end in itertools.pairwise(breaks))


def _breaks(widths: Sequence[float], widest: float) -> list[int]:
    """Return the index of each line's first word, and then the number of words."""
    starts, used = [0], 0.0
    for index, width in enumerate(widths):
        if used and used + width > widest:
            starts.append(index)
            used = 0.0
        used += width
    return [*starts, len(widths)]
