"""The layouts of a scene as it is edited."""

from collections.abc import Iterable

from physics.frame import Frame
from physics.ragdoll.view import RagdollView
from render.geometry.layout import Layout, Part, SpecCache
from render.geometry.shapes import PartMaker, plain, skin_parts
from render.drawers.fracture import _families, parts_of_pieces


class LayoutBuilder:
    def __init__(self) -> None:
        self._maker = PartMaker()
        self._parts = SpecCache(self._maker.parts_of)
        self._bones = SpecCache(lambda bone: tuple(map(plain, self._maker.parts_of(bone))))
        self._latest: dict[int, tuple[Part, ...]] = {}

    def of(self, frame: Frame) -> Layout:
        nodes = frame.nodes
        for pieces in _families(self._parts.new_among(nodes)):
            self._parts.keep(pieces, parts_of_pieces(pieces, self._maker))
        self._latest = parts = self._parts.of(nodes)
        parts |= self._bones.of(
            {bone: nodes[bone] for _, bones in frame.view(RagdollView).figures.values() for bone in bones}
        )
        shown = {slot: own if nodes[slot].visible else () for slot, own in parts.items()}
        for slot, (figure, bones) in frame.view(RagdollView).figures.items():
            if not nodes[slot].visible:
                shown |= dict.fromkeys(bones, ())
            elif figure.skin:
                shown[slot] = skin_parts(nodes[slot], figure)
                shown |= {bone: tuple(Part("unseen", part.row) for part in parts[bone]) for bone in bones}
        self._maker.keep_files(parts.values())
        return Layout(shown, frame.view(RagdollView).figures)

    def of_some(self, frame: Frame, slots: Iterable[int]) -> Layout:
        """These nodes of the frame that was laid out last, visible or not."""
        parts, figures = {}, {}
        for slot in slots:
            figure, bones = frame.view(RagdollView).figures.get(slot, (None, (slot,)))
            if figure is not None and figure.skin:
                parts[slot], figures[slot] = skin_parts(frame.nodes[slot], figure), (figure, bones)
                parts = dict.fromkeys(bones, ()) | parts
            else:
                parts |= {own: self._latest[own] for own in bones}
        return Layout(parts, figures)
