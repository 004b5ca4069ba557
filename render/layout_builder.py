"""Asks the drawers what a frame's nodes look like, and where they are. No OpenGL."""

import itertools
import operator
from collections.abc import Iterable, Mapping, Sequence

from physics.frame import Frame
from physics.model.nodes import Node
from physics.model.per_node import PerNode
from render.drawers import DRAWERS, DrawerClass, group_by_drawer
from render.geometry.layout import Layout, Part, Parts, SpecCache
from render.geometry.shapes import MeshFiles
from render.poses import Poses, blend_poses


class LayoutBuilder:
    """Builds the layouts of a scene as it is edited. Parts are made only for the specs that are new."""

    def __init__(self) -> None:
        self.nodes_by_drawer: dict[DrawerClass, dict[int, Node]] = {}  # Of the last frame that was built.
        self.hidden: Mapping[int, Node] = {}  # Its nodes that are not visible.
        self._is_hidden = PerNode(lambda node: not node.visible)
        self._files = MeshFiles()
        self._cache = SpecCache(lambda nodes: DRAWERS[type(nodes[0])].parts_of_all(nodes, self._files))
        self._parts: dict[int, Parts] = {}
        self._members: dict[int, Sequence[int]] = {}

    def build(self, frame: Frame) -> Layout:
        """Return the layout of a frame's visible nodes."""
        nodes = frame.nodes
        self._parts, self._members = self._cache.of(nodes), {}
        self.nodes_by_drawer = group_by_drawer(nodes)
        for drawer in self.nodes_by_drawer:
            drawer.revise_parts(frame, self._parts)
            self._members |= drawer.members(frame)
        self._files.keep_only(self._parts.values())

        self.hidden = self._is_hidden.where(nodes)
        shown = self._parts | dict.fromkeys(self.hidden, ())
        for slot, members in self._members.items():
            if not nodes[slot].visible:
                shown |= dict.fromkeys(members, ())
            elif shown[slot]:
                shown |= {own: tuple(Part("bounds", part.row) for part in self._parts[own]) for own in members}
        bare = itertools.compress(shown, map(operator.not_, shown.values()))
        markers = [slot for slot in bare if DRAWERS[type(nodes[slot])].is_marker(nodes[slot])]
        return Layout(shown, self._members, markers)

    def build_selection(self, slots: Iterable[int]) -> Layout:
        """Return the layout of some nodes of the last frame, visible or not. One with no parts shows its members'."""
        parts = self._parts
        shown = (own for slot in slots for own in ((slot,) if parts[slot] else self._members.get(slot, ())))
        return Layout({slot: parts[slot] for slot in shown})

    def place(self, previous: Frame, current: Frame, blend: float) -> Poses:
        """Return the poses `blend` of the way from one frame to the next, whose nodes must be those built last."""
        poses = blend_poses(previous, current, blend)
        for drawer in self.nodes_by_drawer:
            drawer.place(poses)
        return poses
