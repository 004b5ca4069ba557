"""Arrows of force and velocity, each kind to one scale, with tags that keep off each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from render.marks.marks import Arrow, Marks, rounded
from render.marks.sketch import PLATE, PLATE_OPACITY, WHITE, Sketch, text_width
from render.marks.trails import pixels_of
from render.viewpoint import Viewpoint

COLORS: Final = {
    "velocity": "#ffffff",
    "weight": "#ff6b6b",
    "normal": "#51d88a",
    "friction": "#ffb02e",
    "buoyancy": "#4dc3ff",
    "drag": "#ff8fd0",
    "lift": "#9fe8e0",
    "tension": "#c0a2ff",
    "applied": "#ffe94d",
    "liquid": "#7fa6ff",
}
WORDS: Final = {"joints": "joint", "locks": "lock", "added_mass": "added mass"}
OTHER_COLOR: Final = "#d9c3a5"
FULL_LENGTH: Final = 0.22  # Of the picture's shorter side.
# An arrow is cut off at this many full lengths, as in an impact, and has a gap to say so.
LONGEST: Final = 1.4
MOST_TAGGED: Final = 6  # With more bodies, as after a break, only the longest arrow of each kind has a tag.
# Two arrows of a body whose directions have a greater cosine are drawn side by side.
PARALLEL: Final = 0.985
# In ems.
SHAFT, HEAD_LENGTH, HEAD_WIDTH, EDGE, APART, TAG_HEIGHT = 0.24, 0.85, 0.78, 0.075, 0.75, 1.45
MOST_CLEARANCE: Final = 2.5
# The places that are tried for a tag, in order: a turn from its arrow's direction, and ems from its tip.
_TURNS: Final = np.radians([0, 50, -50, 90, -90, 130, -130])
_PLACES: Final = np.array([(turn, gap) for gap in (0.35, 1.3, 2.6, 4.2) for turn in _TURNS])


@dataclass(frozen=True, eq=False)
class _Placed:
    """An arrow in the picture."""

    arrow: Arrow
    center: Floats
    tail: Floats
    way: Floats
    length: float
    is_cut: bool
    clearance: float  # Its tag starts at least this far from its tail, so as not to hide a small body.

    @property
    def tip(self) -> Floats:
        return self.tail + self.length * self.way

    @property
    def color(self) -> str:
        return COLORS.get(self.arrow.name, OTHER_COLOR)


def draw_arrows(sketch: Sketch, marks: Marks, centers: Floats, view: Viewpoint, em: int) -> None:
    """Draw the arrows from their bodies' `centers`, which are by slot. Tags keep off what the sketch has `taken`."""
    if not (placed := _place(marks, centers, view, em)):
        return
    for each in placed:
        _draw_arrow(sketch, each, em)
    middles = np.array([each.center for each in placed])
    sketch.dots(middles, 0.5 * em, PLATE)
    sketch.dots(middles, 0.32 * em, WHITE)
    shafts = np.concatenate([np.linspace(each.tail, each.tip, 12) for each in placed])
    if len({each.arrow.slot for each in placed}) > MOST_TAGGED:
        placed = list({each.arrow.name: each for each in sorted(placed, key=lambda each: each.length)}.values())
    # All are placed first, so that no line to a tag is drawn over another tag.
    boxes = [_place_tag(sketch, each, shafts, view.size, em) for each in placed]
    for each, box in zip(placed, boxes, strict=True):
        if box is not None:
            name, value = _tag_of(each.arrow)
            sketch.box(box[0], box[1], PLATE, 0.4 * em, PLATE_OPACITY)
            left, middle = box[0, 0] + 0.45 * em, box[:, 1].mean()
            sketch.text(left + sketch.text(left, middle, name, em, each.color), middle, value, em)
    rim = np.array([[-em / 2], [em / 2]])
    sketch.taken += [np.sort([each.tail, each.tip], axis=0) + rim for each in placed]


def _place(marks: Marks, centers: Floats, view: Viewpoint, em: int) -> Sequence[_Placed]:
    """Project the arrows of the bodies in view. Depth does not shorten them, so that all can be compared."""
    points = centers[[arrow.slot for arrow in marks.arrows]]
    full, pixels = FULL_LENGTH * min(view.size), pixels_of(points, view)
    vectors = np.array([arrow.vector for arrow in marks.arrows]).reshape(-1, 3)
    scales = [marks.full_speed if arrow.name == "velocity" else marks.full_force for arrow in marks.arrows]
    across, up, back = view.axes @ vectors.T
    # The derivative of the projection, so that an arrow lies along the path that it is a tangent of.
    spans = np.column_stack([across, -up]) + (pixels - np.divide(view.size, 2)) * back[:, None] / view.focal_length
    spans *= full / np.maximum(scales, 1e-30)[:, None]
    in_view = ((pixels >= 0) & (pixels <= view.size)).all(axis=1) & np.isfinite(spans).all(axis=1)
    by_slot: dict[int, list[_Placed]] = {}
    for index in np.flatnonzero(in_view).tolist():
        arrow, length = marks.arrows[index], float(np.hypot(*spans[index]))
        way = spans[index] / length if length > 1e-9 else np.array([1.0, 0.0])
        others = by_slot.setdefault(arrow.slot, [])
        lane = sum(other.way @ way > PARALLEL for other in others)
        aside = APART * em * ((lane + 1) // 2) * (-1) ** lane * np.array([way[1], -way[0]])
        shown = min(length, LONGEST * full)
        radius = view.extents.radii[arrow.slot] / view.pixel_sizes(points[index] - view.eye) * view.pen
        clearance = min(float(radius), MOST_CLEARANCE * em)
        others.append(_Placed(arrow, pixels[index], pixels[index] + aside, way, shown, shown < length, clearance))
    return [each for own in by_slot.values() for each in own]


def _draw_arrow(sketch: Sketch, placed: _Placed, em: int) -> None:
    tail, way, length = placed.tail, placed.way, placed.length
    head = min(HEAD_LENGTH * em, 0.7 * length)
    neck, edge, slim = tail + (length - head) * way, max(EDGE * em, 0.8), max(head / (HEAD_LENGTH * em), 0.5)
    starts, ends = [tail], [neck]
    if placed.is_cut:
        starts, ends = [tail, neck - 0.6 * em * way, neck - 1.4 * em * way], [neck - 2 * em * way, neck]
        ends.append(neck - 1.2 * em * way)
    for color, grown in ((PLATE, edge), (placed.color, 0.0)):
        sketch.strokes(starts, ends, SHAFT * em * slim + 2 * grown, color)
        sketch.head(neck, placed.tip, HEAD_WIDTH * em * slim, color, grown)


def _tag_of(arrow: Arrow) -> tuple[str, str]:
    """Return the name and the value that an arrow's tag shows."""
    name, amount = arrow.name, float(np.linalg.norm(arrow.vector))
    if name == "velocity":
        return "", f"{rounded(amount, 1)} m/s"
    return f"{WORDS.get(name, name)}  ", _newtons(amount)


def _place_tag(sketch: Sketch, placed: _Placed, shafts: Floats, size: tuple[int, int], em: int) -> Floats | None:
    """Take the box near an arrow's tip that covers no text and the fewest arrows, if any, and draw a line to it."""
    # Digits all have one width, so the plate keeps its size as they change.
    half = np.array([text_width("".join(_tag_of(placed.arrow)), em) / 2 + 0.45 * em, TAG_HEIGHT * em / 2])
    angles = np.arctan2(placed.way[1], placed.way[0]) + _PLACES[:, 0]
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    reaches = (half / np.maximum(abs(ways), 1e-9)).min(axis=1) + em * _PLACES[:, 1]
    margin, start = half + 0.2 * em, placed.tail + max(placed.length, placed.clearance) * placed.way
    middles = np.clip(start + reaches[:, None] * ways, margin, size - margin)
    boxes = np.array(sketch.taken).reshape(-1, 2, 2)
    covers = ((middles[:, None] - margin < boxes[:, 1]) & (middles[:, None] + margin > boxes[:, 0])).all(axis=2)
    crossed = (abs(middles[:, None] - shafts) < margin).all(axis=2).sum(axis=1)
    costs = np.where(covers.any(axis=1), np.inf, 8 * crossed + np.arange(len(middles)))
    if np.isinf(costs.min()):
        return None
    middle = middles[costs.argmin()]
    if np.hypot(*((nearest := np.clip(placed.tip, middle - half, middle + half)) - placed.tip)) > 1.2 * em:
        sketch.strokes(placed.tip, nearest, max(0.07 * em, 1), placed.color)
    sketch.taken.append(box := np.round([middle - half, middle + half]))
    return box


def _newtons(force: float) -> str:
    factor, prefix = next(
        ((factor, prefix) for factor, prefix in ((1e6, "M"), (1e3, "k"), (0.1, ""), (1e-3, "m")) if force >= factor),
        (1e-6, "µ"),
    )
    return f"{rounded(force / factor if prefix else force)} {prefix}N"
