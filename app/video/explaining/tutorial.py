"""Draws a tutorial: a slider for each value while it changes, and the pointer that drags a body."""

import bisect
import math
from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from app.video.explaining.gestures import Control, Drag, Gestures
from app.video.live_text import format_value
from physics.geometry.arrays import Floats
from physics.model.settings import Camera
from render.camera import project
from render.marks.marks import rounded, type_size
from render.marks.sketch import MUTED, PLATE, WHITE, Sketch, fitted

ACCENT: Final = "#ffb02e"
# In seconds of the scene: a slider comes before its value changes, and stays after.
LEAD, STAY, FADE, GLIDE = 0.7, 1.8, 0.2, 0.25
MOST_SLIDERS: Final = 3
# In ems.
WIDTH, HEIGHT, PADDING, GAP, MARGIN = 17.0, 3.5, 0.9, 0.4, 0.65
# The shares of the height that are left below for a caption: in a wide picture, and in a tall one.
INSET: Final = (0.14, 0.16)
LOGARITHMIC: Final = 100.0  # A range whose ends differ by this factor has a logarithmic slider.


class Tutorial:
    """Draws the gestures of a take."""

    def __init__(self, gestures: Gestures) -> None:
        self._drags = [_rows_of(drag) for drag in gestures.drags if drag.rows]
        self._ranges = {control: _range_of(control) for control in gestures.controls.values()}
        # When each slider is on screen, and in which row, which it keeps.
        self._showings: list[tuple[float, float, int, Control]] = []
        free_at = [-math.inf] * MOST_SLIDERS
        spells = [(*spell, control) for control in self._ranges for spell in self._spells_of(control.times)]
        for start, end, control in sorted(spells, key=lambda spell: spell[0]):
            row = int(np.maximum(free_at, start).argmin())
            if end - max(start, free_at[row]) > STAY / 2:  # With every row taken, it waits for one.
                self._showings.append((max(start, free_at[row]), end, row, control))
                free_at[row] = end

    def _spells_of(self, times: Sequence[float]) -> list[tuple[float, float]]:
        spells: list[tuple[float, float]] = []
        for time in times:
            start = time - LEAD
            spells.append((spells.pop()[0] if spells and start <= spells[-1][1] else start, time + STAY))
        return spells

    def draw_sliders(self, sketch: Sketch, now: float, size: tuple[int, int]) -> None:
        """Draw the sliders low down, clear of charts: in a wide picture at one side, to leave the action free."""
        em = round(1.25 * type_size(size))
        wide = min(WIDTH * em, size[0] - em)
        left, bottom = (size[0] - wide) / 2, size[1] * (1 - INSET[size[1] > size[0]])
        if size[0] > 2.5 * wide:
            is_left_taken = any(low[0] < wide and high[1] > size[1] / 2 for low, high in sketch.taken)
            left = size[0] - wide - MARGIN * em if is_left_taken else MARGIN * em
        for low, high in sorted(sketch.taken, key=lambda box: -box[1, 1]):
            if low[0] < left + wide and high[0] > left and low[1] < bottom < high[1] + HEIGHT * em:
                bottom = max(low[1] - GAP * em, size[1] / 2)
        for start, end, row, control in self._showings:
            if start < now < end:
                sketch.opacity = min(min(now - start, end - now) / FADE, 1)
                top = bottom - (HEIGHT + row * (HEIGHT + GAP)) * em
                self._draw_control(sketch, control, now, np.array([[left, top], [left + wide, top + HEIGHT * em]]), em)
        sketch.opacity = 1.0

    def _draw_control(self, sketch: Sketch, control: Control, now: float, box: Floats, em: int) -> None:
        sketch.plate(box[0], box[1], 0.6 * em)
        (left, top), (right, _) = box[0] + PADDING * em, box[1] - PADDING * em
        value, ends = self._value_of(control, now), self._ranges[control]
        is_slider = ends is not None and _is_number(value)
        line = top + 0.25 * em if is_slider else box[:, 1].mean()
        if isinstance(value, bool):
            taken = _draw_switch(sketch, right, line, value, em)
        else:
            words = f"{_number_text(value, control)} {control.unit}" if _is_number(value) else format_value(value)
            taken = sketch.text(right, line, fitted((words or "").strip(), em, (right - left) / 2), em, WHITE, 1)
        room = right - left - taken - 0.6 * em
        used = sketch.text(left, line, fitted(control.label.capitalize(), em, room), em) + 0.5 * em
        if control.owner != "world" and room - used > 2 * em:
            sketch.text(left + used, line, fitted(control.owner, em, room - used), em, MUTED)
        if ends and is_slider:
            y = top + 1.6 * em
            knob = left + _share_of(value, *ends) * (right - left), y
            sketch.strokes((left, y), (right, y), 0.28 * em, WHITE, 0.22)
            sketch.strokes((left, y), knob, 0.28 * em, ACCENT)
            sketch.dots(knob, 1.4 * em, ACCENT, 0.3)
            sketch.dots(knob, 0.9 * em, WHITE)

    def _value_of(self, control: Control, now: float) -> Any:
        """Return the value to show. A number that jumps glides there, and arrives just as the change acts."""
        done = bisect.bisect_right(control.times, now)
        value = control.values[done]
        if done == len(control.times) or not (isinstance(value, float) and _is_number(control.values[done + 1])):
            return value
        end = control.times[done]
        start = max([end - GLIDE, *control.times[max(done - 1, 0) : done]])
        return value + max((now - start) / (end - start), 0) * (control.values[done + 1] - value)

    def draw_pointers(self, sketch: Sketch, now: float, camera: Camera, size: tuple[int, int]) -> None:
        """Draw a pointer for each body that is held, with a line to the point that it holds."""
        em, fade = type_size(size), 2 * FADE
        for rows in self._drags:
            if (away := max(rows[0, 0] - now, now - rows[-1, 0], 0)) >= fade:
                continue
            points = np.array([np.interp(now, rows[:, 0], column) for column in rows.T[1:]]).reshape(2, 3)
            seen = project(camera, points, *size)
            pointer, held = np.where(seen[:, 2:] > 0, seen[:, :2], np.nan)
            sketch.opacity = 1 - away / fade
            if not away:
                for color, grown in ((PLATE, 0.14 * em), (ACCENT, 0.0)):
                    sketch.strokes(held, pointer, 0.14 * em + grown, color)
                    sketch.dots(held, 0.45 * em + grown, color)
                sketch.dots(pointer, 2 * em, ACCENT, 0.4)
            _draw_pointer(sketch, pointer, em)
        sketch.opacity = 1.0


def _rows_of(drag: Drag) -> Floats:
    """Return a drag's rows. The window may take several steps for one move of the mouse, so the moves are joined up."""
    rows = np.array(drag.rows)
    moved = np.diff(rows[:, 1:4], axis=0, prepend=np.nan).any(axis=1)
    times = rows[:, 0]
    next_move = np.minimum.accumulate(np.where(moved, times, np.inf)[::-1])[::-1]
    known = moved | (next_move - times > GLIDE / 2)
    for column in (1, 2, 3):
        rows[:, column] = np.interp(times, times[known], rows[known, column])
    return rows


def _draw_pointer(sketch: Sketch, tip: Floats, em: int) -> None:
    way = em * np.array([math.sin(math.pi / 8), math.cos(math.pi / 8)])
    for color, grown in ((PLATE, max(0.11 * em, 1)), (WHITE, 0.0)):
        sketch.strokes(tip + way, tip + 1.85 * way, 0.28 * em + 2 * grown, color)
        sketch.head(tip + 1.35 * way, tip, 1.12 * em, color, grown)


def _draw_switch(sketch: Sketch, right: float, y: float, is_on: bool, em: int) -> float:
    """Draw a switch that ends at `right`, and return its width."""
    off, on = (right - 1.7 * em, y), (right - 0.6 * em, y)
    sketch.strokes(off, on, 1.25 * em, ACCENT if is_on else WHITE, 1.0 if is_on else 0.22)
    sketch.dots(on if is_on else off, 0.95 * em, WHITE)
    return 2.3 * em


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _number_text(value: float, control: Control) -> str:
    """Format a value. One that was typed is given as it was, and one on its way keeps a steady width."""
    if isinstance(value, int) or value in (control.values[0], control.values[-1]):
        return (format_value(value) or "").replace("-", "−")
    return rounded(value).replace(",", "")


def _range_of(control: Control) -> tuple[float, float] | None:
    """Return the ends of a control's slider, which hold all of its values, or None if it has no number."""
    if not (numbers := [value for value in control.values if _is_number(value)]):
        return None
    low, high = min(numbers), max(numbers)
    if control.usual:
        ends = min(low, control.usual[0]), max(high, control.usual[1])
        # The editor's range, unless the knob would hardly move in it.
        if _share_of(high, *ends) - _share_of(low, *ends) > 0.15:
            return ends
    return 1.25 * min(low, 0), 1.25 * max(high, 0) or float(low >= 0)


def _share_of(value: float, low: float, high: float) -> float:
    if low > 0 and high >= LOGARITHMIC * low:
        return math.log(value / low) / math.log(high / low)
    return (value - low) / (high - low)
