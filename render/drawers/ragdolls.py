"""How ragdolls are drawn: as their bones, which are rigid bodies in a frame, or as a skin that follows them."""

import functools
from collections.abc import Mapping, MutableMapping, Sequence
from typing import cast

import numpy as np

from physics.frame import Frame
from physics.geometry.rotations import quaternion_of
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Box
from physics.ragdoll.figure import MOST_BONES, Figure
from physics.ragdoll.view import RagdollView
from render.drawer import Drawer
from render.geometry.layout import STYLE, Part, Parts
from render.geometry.shapes import has_colors, pack_row


class RagdollDrawer(Drawer[Ragdoll]):
    """Ties a ragdoll's bones to it, and gives it its skin."""

    @classmethod
    def members(cls, frame: Frame) -> Mapping[int, Sequence[int]]:
        return {slot: bones for slot, (_, bones) in frame.view(RagdollView).figures.items()}

    @classmethod
    def revise_parts(cls, frame: Frame, parts: MutableMapping[int, Parts]) -> None:
        for slot, (figure, bones) in frame.view(RagdollView).figures.items():
            for bone in bones:
                parts[bone] = tuple([Part(part.group, _unstriped(part.row), part.data) for part in parts[bone]])
            if figure.skin:
                parts[slot] = _skin_parts(cast(Ragdoll, frame.nodes[slot]), figure, bones)


@functools.lru_cache(maxsize=4096)
def _unstriped(packed: bytes) -> bytes:
    """Return a part's row without the stripe that shows a round shape's spin."""
    row = np.frombuffer(packed).copy()
    row[STYLE - 1] = 1  # A packed row lacks the slot.
    return row.tobytes()


def _skin_parts(ragdoll: Ragdoll, figure: Figure, bones: Sequence[int]) -> Parts:
    """Return a part for each piece of a skin. They have no bounds: the bones have."""
    skeleton = np.zeros((MOST_BONES, 8), "f4")
    skeleton[: len(bones)] = [
        (*bone.body.position, slot, *quaternion_of(bone.body.rotation))
        for bone, slot in zip(figure.bones, bones, strict=True)
    ]
    color, painted = RagdollDrawer.color(ragdoll), ragdoll.color is not None
    styles = [painted or not has_colors(piece.mesh) for piece in figure.skin]
    return tuple(
        Part(piece, pack_row(Box(), (1, 1, 1), color, half=(0, 0, 0), style=style), skeleton)
        for piece, style in zip(figure.skin, styles, strict=True)
    )
