"""Labels and the caption."""

from collections.abc import Mapping, Sequence
from typing import Final

import moderngl
import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.rotations import conjugate, rotate
from physics.model.keys import Vector
from physics.model.nodes import Node
from physics.model.per_node import NodeFilter, listing_of
from render.camera import project
from render.drawer import Picture, label_of
from render.drawers import DRAWERS
from render.geometry.layout import Layout, SpecCache
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.passes.glyphs import GlyphAtlas, TextBlock
from render.poses import Poses
from render.viewpoint import Viewpoint, nominal_height

# Type sizes: a share of the picture's nominal height or, for the caption, of its shorter side; and the least in pixels.
LABEL_SIZE: Final = (1 / 42, 12)
CAPTION_SIZE: Final = (1 / 26, 14)
MAX_LABEL_WIDTH: Final = 18  # Ems.
GAP: Final = 0.4  # Ems, between a thing and its label.
# Up to this many labels in view step out of each other's way, in at most this many rounds.
MAX_STACKED: Final = 64
STACKING_ROUNDS: Final = 12
MAX_SHOWN: Final = 400  # More than a picture has room for.


def _type_size(rule: tuple[float, int], side: float) -> int:
    return max(round(rule[0] * side), rule[1])


class TextLayer:
    """Draws blocks of text of one size, in one call."""

    def __init__(self, programs: Programs, size: int) -> None:
        self.atlas = GlyphAtlas(size)
        self._programs = programs
        self._drawable = Drawable(programs, ("4f 2f", "box", "glyph"), mode=moderngl.TRIANGLE_STRIP, vertex_count=4)
        self._texture: moderngl.Texture | None = None
        self._uploaded = 0
        self.set_blocks([])

    def set_blocks(self, blocks: Sequence[TextBlock]) -> None:
        self.sizes = np.array([(block.width, block.height) for block in blocks], float).reshape(-1, 2)
        self._quads = np.concatenate([np.empty((0, 6)), *(block.quads for block in blocks)])
        self._owners = np.repeat(np.arange(len(blocks)), np.array([len(block.quads) for block in blocks], int))

    def draw(self, corners: Floats, shown: np.ndarray) -> None:
        """Draw the blocks that are `shown`, with their top left at `corners`."""
        if not shown.any():
            return
        if self._texture is None or self._uploaded != len(self.atlas.glyphs):
            if self._texture is not None:
                self._texture.release()
            image = self.atlas.image
            self._texture = self._programs.ctx.texture(image.size, 1, image.tobytes())
            self._uploaded = len(self.atlas.glyphs)
        kept = shown[self._owners]
        quads = self._quads[kept]
        quads[:, :2] += np.round(corners)[self._owners[kept]]
        self._drawable.set_rows(quads)
        self._texture.use(TEXTURE_UNITS["image"])
        self._drawable.draw(self._programs.prepare("text", "text"))

    def release(self) -> None:
        self._drawable.release()
        if self._texture is not None:
            self._texture.release()


class Labels:
    """Places and draws the text of pictures of one size."""

    def __init__(self, programs: Programs, size: tuple[int, int]) -> None:
        self._size, self._programs = size, programs
        self._labels = TextLayer(programs, _type_size(LABEL_SIZE, nominal_height(size)))
        self._captions = TextLayer(programs, _type_size(CAPTION_SIZE, min(size)))
        self._blocks = SpecCache(lambda nodes: [self._block(label_of(node)) for node in nodes])
        self._nodes: Mapping[int, Node] | None = None
        self._labelled = NodeFilter(label_of)
        self._plain: dict[int, TextBlock] = {}  # The nodes' own labels, by slot.
        self._slots = self._sides = np.empty(0, int)  # For each label: its slot, and 1 for over or -1 for under.
        self._texts: tuple[dict[int, str], dict[int, str]] | None = None  # The last stand-ins and notes.
        self._caption = "", 0.0  # With the width that it was wrapped to.

    def _block(self, text: str) -> TextBlock:
        atlas = self._labels.atlas
        return atlas.block(text, min(MAX_LABEL_WIDTH * atlas.size, self._size[0]))

    def draw(
        self,
        picture: Picture,
        notes: Mapping[int, str],
        keep_clear: Sequence[Vector] = (),
        boxes: Sequence[Floats] = (),
    ) -> None:
        """Draw the labels and the caption. `notes` are lines to go under labels, by slot.

        No label covers another, any of the `boxes` of pixels, or the box in the picture around the points `keep_clear`.
        """
        frame = picture.frame
        self._set_texts(frame.nodes, picture.options.labels, notes)
        if len(self._slots):
            self._labels.draw(*self._place_labels(picture.poses, picture.layout, picture.view, keep_clear, boxes))
        for box in self.caption_boxes(picture):
            self._captions.draw(box[:1], np.ones(1, bool))

    def caption_boxes(self, picture: Picture) -> list[Floats]:
        """Lay out the caption, and return the two corners of its plate. The list is empty if there is none."""
        if not (caption := picture.frame.caption).strip():
            return []
        aspect = picture.options.film_aspect or self._size[0] / self._size[1]
        height = min(self._size[1], self._size[0] / aspect)
        if (caption, width := height * aspect) != self._caption:
            self._caption = caption, width
            if (size := _type_size(CAPTION_SIZE, min(width, height))) != self._captions.atlas.size:
                self._captions.release()
                self._captions = TextLayer(self._programs, size)
            self._captions.set_blocks([self._captions.atlas.block(caption, 0.9 * width)])
        foot = self._size[0] / 2, self._size[1] / 2 + 0.45 * height
        return [foot + self._captions.sizes * np.array([(-0.5, -1), (0.5, 0)])]

    def _set_texts(self, nodes: Mapping[int, Node], stand_ins: Mapping[int, str], notes: Mapping[int, str]) -> None:
        """Set the labels' text anew, if any of it has changed."""
        if nodes is not self._nodes:
            self._nodes, self._texts = nodes, None
            self._plain = self._blocks.by_slot(self._labelled.where(listing_of(nodes)))
        if (stand_ins, notes) == self._texts:
            return
        self._texts = dict(stand_ins), dict(notes)
        blocks = self._plain | {slot: self._block(text) for slot, text in stand_ins.items() if slot in self._plain}
        for slot, note in notes.items():
            blocks[slot] = self._block(f"{stand_ins.get(slot, label_of(nodes[slot]))}\n{note}")
        self._slots = np.array(list(blocks), int)
        self._sides = np.where([DRAWERS[type(nodes[slot])].has_label_below(nodes[slot]) for slot in blocks], -1, 1)
        self._labels.set_blocks(list(blocks.values()))

    def _place_labels(
        self, poses: Poses, layout: Layout, view: Viewpoint, keep_clear: Sequence[Vector], boxes: Sequence[Floats]
    ) -> tuple[Floats, np.ndarray]:
        """Return each label's top left corner in pixels, and whether it shows."""
        slots, sides, sizes = self._slots, self._sides, self._labels.sizes
        middles, reaches = _label_anchors(slots, poses, layout, view)
        anchors = project(view.camera, view.eye + middles + np.outer(sides * reaches, view.axes[1]), *self._size)
        gap = GAP * self._labels.atlas.size
        corners = anchors[:, :2] - sizes / 2
        corners[:, 1] -= sides * (sizes[:, 1] / 2 + gap) * (reaches > 0)
        seen = project(view.camera, view.eye + middles, *self._size)
        in_view = ((seen[:, :2] >= 0) & (seen[:, :2] <= self._size)).all(axis=1)
        corners[in_view] = np.clip(corners[in_view], 0, self._size - sizes[in_view])
        shown = (anchors[:, 2] > view.near) & ((corners + sizes > 0) & (corners < self._size)).all(axis=1)
        taken = np.array(boxes).reshape(-1, 2, 2)
        if len(keep_clear) and (spots := project(view.camera, np.array(keep_clear), *self._size))[:, 2].min() > 0:
            taken = np.concatenate([taken, [[spots[:, :2].min(axis=0) - gap, spots[:, :2].max(axis=0) + gap]]])
        if shown.sum() + len(taken) > 1:
            corners[shown], shown[shown] = arrange_labels(
                corners[shown], sizes[shown], sides[shown], taken, self._size[1]
            )
        return corners, shown

    def release(self) -> None:
        self._labels.release()
        self._captions.release()


def _label_anchors(slots: np.ndarray, poses: Poses, layout: Layout, view: Viewpoint) -> tuple[Floats, Floats]:
    """Return each node's middle, from the camera, and how far it reaches from there up the picture."""
    extents, up = view.extents, view.axes[1]

    def reaches_of(chosen: np.ndarray) -> Floats:
        upward = rotate(conjugate(poses.orientations[chosen]), up)
        return np.asarray(np.minimum((abs(upward) * extents.halves[chosen]).sum(axis=1), extents.radii[chosen]))

    if not layout.members and not poses.particles:
        return view.middles[slots], reaches_of(slots)
    members = np.flatnonzero(layout.owners != np.arange(layout.slot_count))
    owners, middles, reaches = layout.owners[members], view.middles.copy(), np.zeros(layout.slot_count)
    reaches[slots] = reaches_of(slots)
    for slot in poses.particles.keys() & slots.tolist():
        # A body of particles fills little of its bounds, so its label stands on the top of its middle part.
        points = poses.particles[slot] - view.eye
        aside = abs((points - middles[slot]) @ view.axes[0])
        points = points[aside <= aside.min() + 0.2 * aside.max()]
        middles[slot] += up * ((points - middles[slot]) @ up).max()
        reaches[slot] = 0.03 * extents.radii[slot]
    middles[owners] = 0
    np.add.at(middles, owners, view.middles[members] / np.bincount(owners)[owners, None])
    # A nearer member stands higher in the picture.
    depths = np.maximum(-middles @ view.axes[2], view.near)
    tops = (middles[members] @ up + reaches_of(members)) * depths[owners] / depths[members]
    np.maximum.at(reaches, owners, tops - middles[owners] @ up)
    return middles[slots], reaches[slots]


def arrange_labels(
    corners: Floats, sizes: Floats, sides: np.ndarray, taken: Floats, height: float
) -> tuple[Floats, np.ndarray]:
    """Return the corners of labels that keep off each other and the boxes `taken`, and which of them found room.

    A few step aside: up, or down where their side is -1 or the picture ends. Of a crowd, the earliest stay.
    """
    shown = np.ones(len(corners), bool)
    if len(corners) <= MAX_STACKED:
        stacked = _stack_labels(corners, sizes, sides, taken)
        if (outside := (stacked[:, 1] < 0) | (stacked[:, 1] + sizes[:, 1] > height)).any():
            stacked = _stack_labels(corners, sizes, np.where(outside, -sides, sides), taken)
        corners = stacked
    else:
        # Two that start in one cell are sure to overlap.
        firsts = np.unique(corners // np.maximum(np.median(sizes, axis=0), 1) @ (1, 1e6), return_index=True)[1]
        shown[:] = False
        shown[np.sort(firsts)[:MAX_SHOWN]] = True
    covers = _covers(corners[shown], sizes[shown], taken)
    kept = np.ones(covers.shape[1], bool)
    while not np.array_equal(kept[len(taken) :], free := ~(covers & kept).any(axis=1)):
        kept[len(taken) :] = free
    shown[shown] = free
    return corners, shown


def _covers(corners: Floats, sizes: Floats, taken: Floats) -> np.ndarray:
    """Return for each label whether it covers each box that is `taken`, and then each earlier label."""
    lows, highs = np.concatenate([taken[:, 0], corners]), np.concatenate([taken[:, 1], corners + sizes])
    return np.tril(((corners[:, None] < highs) & ((corners + sizes)[:, None] > lows)).all(axis=2), len(taken) - 1)


def _stack_labels(corners: Floats, sizes: Floats, sides: np.ndarray, taken: Floats) -> Floats:
    """Move each label that covers a box or an earlier label past it: up, or down where its side is -1."""
    corners = corners.copy()
    for _ in range(STACKING_ROUNDS):
        covers = _covers(corners, sizes, taken)
        # It waits until the label in its way has settled, so that a row becomes two rows and not a staircase.
        covers[:, len(taken) :] &= ~covers.any(axis=1)
        if not covers.any():
            break
        top, bottom = corners[:, 1], corners[:, 1] + sizes[:, 1]
        tops, bottoms = np.concatenate([taken[:, 0, 1], top]), np.concatenate([taken[:, 1, 1], bottom])
        moves = np.where(sides[:, None] > 0, bottom[:, None] - tops, bottoms - top[:, None]) + 1
        corners[:, 1] -= sides * (moves * covers).max(axis=1)
    return corners
