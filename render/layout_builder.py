"""Asks the drawers what a frame's nodes look like, and where they are. No OpenGL."""

import itertools
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from physics.frame import Frame
from physics.model.nodes import Node
from physics.model.per_node import listing_of
from render.drawers import DRAWERS, DrawerClass, group_by_drawer
from render.geometry.layout import Layout, Part, Parts, made_by_type, resized
from render.geometry.shapes import MeshFiles
from render.poses import Poses, blend_poses


class LayoutBuilder:
    """Builds the layouts of a scene as it is edited. Only the slots whose specs are new cost anything."""

    def __init__(self) -> None:
        # Of the last frame that was built, in the order of `DRAWERS`. Each is the same until one of its nodes changes.
        self.nodes_by_drawer: dict[DrawerClass, dict[int, Node]] = {}
        self.hidden: set[int] = set()  # The slots of its nodes that are not visible.
        self._nodes: Mapping[int, Node] = {}
        self._ids = np.empty(0, np.intp)  # Of those nodes, by slot.
        self._markers: set[int] = set()
        self._files, self._layout = MeshFiles(), Layout({})
        self._own_parts: dict[int, Parts] = {}  # As the specs alone decide them.
        self._overrides: dict[int, Parts] = {}  # What `Drawer.revise_parts` put in.
        self._revised: Mapping[int, Parts] = {}  # What is drawn in place of some of `_own_parts`.
        self._members: dict[int, Sequence[int]] = {}

    def build(self, frame: Frame) -> Layout:
        """Return the layout of a frame's visible nodes."""
        changed, revised = self._follow(frame.nodes), dict[int, Parts]()
        present, self._overrides, self._members = ChainMap(revised, self._own_parts), revised, {}
        for drawer in self.nodes_by_drawer:
            drawer.revise_parts(frame, present)
            self._members |= drawer.members(frame)

        shown = revised | dict.fromkeys(self.hidden & revised.keys(), ())
        for slot, members in self._members.items():
            if slot in self.hidden:
                shown |= dict.fromkeys(members, ())
            elif present[slot]:
                shown |= {own: tuple(Part("bounds", part.row) for part in present[own]) for own in members}
        parts = {
            slot: () if slot in self.hidden else self._own_parts.get(slot, ())
            for slot in (*changed, *self._revised.keys() - shown.keys())
        }
        markers = (slot for slot in self._markers if not shown.get(slot))
        self._layout = self._layout.revised(parts | shown, len(self._ids), self._members, markers)
        self._revised = shown
        unseen = (part.group for slot in (*self.hidden, *shown) for part in present[slot])
        self._files.keep_only(itertools.chain(self._layout.groups, unseen))
        return self._layout

    def _follow(self, nodes: Mapping[int, Node]) -> list[int]:
        """Bring up to date all that the specs alone decide. Return the slots that have gone, come or changed."""
        listing = listing_of(nodes)
        ids = np.zeros(listing.slots.max(initial=-1) + 1, np.intp)
        ids[listing.slots], most = listing.ids, max(len(ids), len(self._ids))
        changed: list[int] = np.flatnonzero(resized(ids, most) != resized(self._ids, most)).tolist()
        old, new = ({slot: own[slot] for slot in changed if slot in own} for own in (self._nodes, nodes))
        made = made_by_type(lambda specs: DRAWERS[type(specs[0])].parts_of_all(specs, self._files), list(new.values()))
        self._ids, self._nodes = ids, nodes
        for slot in old.keys() - new.keys():
            del self._own_parts[slot]
        self._own_parts.update(zip(new, made, strict=True))
        self.hidden = self.hidden.difference(old) | {slot for slot, node in new.items() if not node.visible}
        bare = {slot: node for slot, node in new.items() if not self._own_parts[slot] or not node.visible}
        self._markers -= old.keys()
        self._markers |= {slot for slot, node in bare.items() if DRAWERS[type(node)].is_marker(node)}
        self._sort_by_drawer(old, new)
        return changed

    def _sort_by_drawer(self, old: Mapping[int, Node], new: Mapping[int, Node]) -> None:
        """Give each drawer new nodes in place of old ones, in the order of their slots."""
        gone, come = group_by_drawer(old), group_by_drawer(new)
        by_drawer = dict(self.nodes_by_drawer)
        for drawer in gone.keys() | come.keys():
            own, added = by_drawer.get(drawer, {}).copy(), come.get(drawer, {})
            for slot in gone.get(drawer, {}).keys() - added.keys():
                del own[slot]
            last = next(reversed(own), -1)
            is_in_order = all(slot > last or slot in own for slot in added)
            own |= added
            by_drawer[drawer] = own if is_in_order else {slot: own[slot] for slot in sorted(own)}
        self.nodes_by_drawer = {drawer: by_drawer[drawer] for drawer in DRAWERS.values() if by_drawer.get(drawer)}

    def build_selection(self, slots: Iterable[int]) -> Layout:
        """Return the layout of some nodes of the last frame, visible or not. One with no parts shows its members'."""
        parts = self._own_parts | self._overrides
        shown = (own for slot in slots for own in ((slot,) if parts[slot] else self._members.get(slot, ())))
        return Layout({slot: parts[slot] for slot in shown})

    def place(self, previous: Frame, current: Frame, blend: float) -> Poses:
        """Return the poses `blend` of the way from one frame to the next, whose nodes must be those built last."""
        poses = blend_poses(previous, current, blend)
        for drawer in self.nodes_by_drawer:
            drawer.place(poses)
        return poses
