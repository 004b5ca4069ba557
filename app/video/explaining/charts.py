"""Draws charts: cards of curves that grow with time, or of bars."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from app.video.explaining.curves import Curve
from physics.geometry.arrays import Floats
from physics.model.explaining import Chart
from render.marks.marks import rounded, type_size
from render.marks.sketch import MUTED, WHITE, Sketch, fitted, text_width

COLORS: Final = (
    *("#4dc3ff", "#ffb02e", "#51d88a", "#ff6b6b", "#c0a2ff", "#ff8fd0"),
    *("#ffe94d", "#9fe8e0", "#d9c3a5", "#7f95ff", "#b5e04a", "#ffffff"),
)
SMALLEST_TYPE: Final = 8
# In ems.
WIDTH, PADDING, MARGIN, ROW, PLOT_HEIGHT, BAR_ROW = 19.0, 0.7, 0.8, 1.35, 6.8, 2.2
# The shares of a picture's height that the cards on one side may fill: in a wide picture, and in a tall one.
MOST_HEIGHT: Final = (0.9, 0.42)
# In a tall picture, cards keep this share of its height clear for a title or a caption, and for a phone's buttons.
TALL_INSET: Final = 0.1
LEAST_CLEAR: Final = 0.25  # Of a picture. Where cards leave less, the action is better seen through them.


@dataclass(frozen=True, eq=False)
class Card:
    """The values of one chart that have one unit, and the range of their axis."""

    chart: Chart
    title: str
    unit: str
    names: Sequence[str]
    values: Floats  # A row for each name, and a column for each step.
    low: float
    high: float

    @property
    def height(self) -> float:
        """In ems."""
        body = BAR_ROW * len(self.names) if self.chart.kind == "bars" else ROW * len(self.names) + PLOT_HEIGHT
        return 2 * PADDING + ROW * bool(self.title) + body


def cards_of(charts: Sequence[Chart], curves: Mapping[str, Curve], spans: Mapping[str, Floats]) -> list[Card]:
    """Return the cards of some charts. `spans` has, for each key path, all the values that its axis must hold."""
    cards = []
    for chart in charts:
        own = [curves[path] for path in dict.fromkeys(chart.watch)]
        for index, unit in enumerate(dict.fromkeys(curve.unit for curve in own)):
            alike = [curve for curve in own if curve.unit == unit]
            seen = np.concatenate([spans[curve.path] for curve in alike])
            low, high = _range_of(seen[np.isfinite(seen)], chart.kind == "bars")
            # A title is taken to say whose values they are, if they are all one body's.
            is_told = bool(chart.title) and len({curve.owner for curve in own}) == 1
            names = [_name_of(curve, is_told) for curve in alike]
            values = np.array([curve.values for curve in alike])
            cards.append(Card(chart, chart.title * (not index), unit, names, values, low, high))
    return cards


def _name_of(curve: Curve, is_told: bool) -> str:
    if not curve.owner:
        return curve.path
    quantity = "total energy" if curve.quantity == "energy" else curve.quantity
    return quantity if is_told or curve.owner == "world" else f"{curve.owner}: {quantity}"


def _range_of(values: Floats, from_zero: bool) -> tuple[float, float]:
    """Return an axis for some values. It takes in zero unless that would flatten them, and never magnifies noise."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    size = max(-low, high)
    if size < 1e-9:
        return 0.0, 1.0
    if from_zero or not 0.01 * size < high - low < 0.4 * size:
        return min(low, 0.0), max(high, 0.0)
    return low, high


def _ticks(low: float, high: float, most: int) -> tuple[Floats, float]:
    """Return at most so many round numbers within a range, and their spacing."""
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if (high - low) / (factor * power) < most)
    return step * np.arange(math.ceil(low / step - 1e-3), math.floor(high / step + 1e-3) + 1), step


def _tick_text(value: float) -> str:
    return (f"{value:z,.10g}" if abs(value) < 1e7 else f"{value:.3g}").replace("-", "−")


def draw_cards(
    sketch: Sketch,
    cards: Sequence[Card],
    times: Floats,
    span: tuple[float, float],
    now: float,
    size: tuple[int, int],
    titled: Mapping[str, float],
) -> None:
    """Draw cards in their corners, as they are at a time of a clip that covers `span`.

    They fade out for a title at their edge. `titled` has the opacity of titles, by their place.
    """
    width, height = size
    is_tall = height > width

    def side_of(card: Card) -> str:
        return "" if is_tall else card.chart.corner.split()[1]

    for _, group in itertools.groupby(sorted(cards, key=side_of), side_of):
        own = list(group)
        ems = sum(card.height + MARGIN / 2 for card in own)
        em = min(type_size(size), max(int(MOST_HEIGHT[is_tall] * height / ems), SMALLEST_TYPE))
        margin = MARGIN * em
        wide = width - 4 * margin if is_tall else min(WIDTH * em, 0.5 * width - margin)
        inset = TALL_INSET * height if is_tall else margin
        top, bottom, inward = inset, height - inset, margin
        for card in own:
            tall = card.height * em
            if tall > bottom - top and card is not own[0] and not is_tall:  # The type is as small as it may be.
                top, bottom, inward = inset, height - inset, inward + wide + margin / 2
            if card.chart.corner.startswith("top"):
                y, top = top, top + tall + margin / 2
            else:
                y, bottom = bottom - tall, bottom - tall - margin / 2
            x = 2 * margin if is_tall else inward if side_of(card) == "left" else width - inward - wide
            sketch.opacity = 1 - titled.get(card.chart.corner.split()[0], 0.0)
            _draw_card(sketch, card, np.array([[x, y], [x + wide, y + tall]]), times, span, now, em)
    sketch.opacity = 1.0


def clear_area(taken: Sequence[Floats], size: tuple[int, int]) -> Floats:
    """Return the corners of the largest rectangle that some boxes leave free, as shares of a picture."""
    boxes = np.reshape(taken, (-1, 2, 2)) / size
    spans = (itertools.combinations(np.unique([0, 1, *boxes[..., axis].ravel().clip(0, 1)]), 2) for axis in (0, 1))
    areas = np.array(list(itertools.product(*spans))).transpose(0, 2, 1)
    overlaps = (areas[:, None, 0] < boxes[:, 1]) & (areas[:, None, 1] > boxes[:, 0])
    is_covered = (overlaps[..., 0] & overlaps[..., 1]).any(axis=1)
    shares = (areas[:, 1] - areas[:, 0]).prod(axis=1) * ~is_covered
    return np.asarray(areas[shares.argmax()] if shares.max() >= LEAST_CLEAR else [[0.0, 0.0], [1.0, 1.0]])


def _draw_card(
    sketch: Sketch, card: Card, box: Floats, times: Floats, span: tuple[float, float], now: float, em: int
) -> None:
    sketch.plate(box[0], box[1], 0.55 * em)
    now = min(max(now, span[0]), span[1])  # The viewport may be outside the clip.
    (left, y), (right, bottom) = box[0] + PADDING * em, box[1] - PADDING * em
    if card.title:
        sketch.text(left, y + ROW * em / 2, fitted(card.title, em, right - left), em)
        y += ROW * em
    is_bars, scale = card.chart.kind == "bars", max(-card.low, card.high)
    present = [float(np.interp(now, times, values)) for values in card.values]
    for name, value, color in zip(card.names, present, itertools.cycle(COLORS)):
        middle = y + ROW * em / 2
        taken = sketch.text(right, middle, f"{rounded(value, scale)} {card.unit}".strip(), em, WHITE, 1)
        sketch.text(left, middle, fitted(name, em, right - left - taken - em / 2), em, color)
        if is_bars:
            _draw_bar(sketch, card, value, (left, right), y + ROW * em, color, em)
        y += (BAR_ROW if is_bars else ROW) * em
    if not is_bars:
        _draw_plot(sketch, card, np.array([[left, y + 0.7 * em], [right, bottom]]), times, span, now, present, em)


def _draw_bar(
    sketch: Sketch, card: Card, value: float, ends: tuple[float, float], top: float, color: str, em: int
) -> None:
    bottom = top + 0.6 * em
    sketch.box((ends[0], top), (ends[1], bottom), WHITE, 0.15 * em, 0.12)
    zero, end = np.interp([0, np.nan_to_num(value)], (card.low, card.high), ends)
    if abs(end - zero) > 0.2:
        sketch.box((min(zero, end), top), (max(zero, end), bottom), color, 0.15 * em)
    if card.low < -0.01 * card.high:
        sketch.strokes((zero, top - 0.1 * em), (zero, bottom + 0.1 * em), max(0.07 * em, 1), WHITE)


def _draw_plot(
    sketch: Sketch,
    card: Card,
    box: Floats,
    times: Floats,
    span: tuple[float, float],
    now: float,
    present: Sequence[float],
    em: int,
) -> None:
    small, hair = max(round(0.8 * em), SMALLEST_TYPE), max(round(em / 20), 1)
    levels = _ticks(card.low, card.high, 4)[0]
    (left, top), (right, bottom) = box
    left += max((text_width(_tick_text(level), small) for level in levels), default=0) + 0.4 * em
    right, bottom = right - 0.3 * em, bottom - 1.25 * small

    def pixels(at: Floats, values: Floats) -> Floats:
        across, up = (at - span[0]) / (span[1] - span[0]), (values - card.low) / (card.high - card.low)
        return np.column_stack([left + across * (right - left), bottom - np.clip(up, 0, 1) * (bottom - top)])

    for level, y in zip(levels, pixels(levels, levels)[:, 1].round(), strict=True):
        sketch.box((left, y), (right, y + hair), WHITE, alpha=0.16 if level else 0.45)
        sketch.text(left - 0.4 * em, y, _tick_text(level), small, MUTED, 1)
    moments = _ticks(*span, max(int((right - left) / (3.2 * em)), 2))[0]
    for moment, x in zip(moments, pixels(moments, moments)[:, 0].round(), strict=True):
        sketch.box((x, top), (x + hair, bottom), WHITE, alpha=0.09)
        half = text_width(words := f"{_tick_text(moment)} s", small) / 2
        sketch.text(min(x, box[1, 0] + 0.3 * em - half), bottom + 0.9 * small, words, small, MUTED, 0.5)
    past = (times >= span[0] - 1e-9) & (times < now)
    for values, value, color in zip(card.values, present, itertools.cycle(COLORS)):
        points = pixels(np.append(times[past], now), np.append(values[past], value))
        sketch.curve(points, max(0.14 * em, 1.4), color)
        sketch.dots(points[-1], 0.5 * em, color)
