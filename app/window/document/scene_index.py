"""Finds and replaces a few nodes of a scene, at a cost that hardly grows with the rest."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from physics.editing import with_nodes
from physics.model.nodes import Joint, Node, ends_of
from physics.model.per_node import Listing, PerNode, listing_of
from physics.model.ragdolls import BONE_MARK
from physics.model.scene import NODE_LISTS, Scene
from physics.simulation import Simulation

_last_indexed: tuple[Scene, dict[str, Node]] = Scene(), {}


def unshared(one: Scene, other: Scene) -> tuple[list[Node], list[Node]]:
    """Return the nodes of each of two scenes, less those that are the very same in both."""
    ours: list[Node] = []
    theirs: list[Node] = []
    for key in NODE_LISTS:
        if (first := getattr(one, key)) is not (second := getattr(other, key)):
            gone, come = listing_of(second).since(listing_of(first))
            ours, theirs = ours + gone, theirs + come
    return ours, theirs


def nodes_by_name(scene: Scene) -> Mapping[str, Node]:
    """Return a scene's nodes by their names, in no order. It is made from the last answer, by what differs."""
    global _last_indexed
    last, nodes = _last_indexed
    if last is not scene:
        (gone, come), nodes = unshared(last, scene), nodes.copy()
        come_by_name = {node.name: node for node in come}
        for name in {node.name for node in gone} - come_by_name.keys():
            del nodes[name]
        nodes |= come_by_name
        _last_indexed = scene, nodes
    return nodes


def _root_of(name: str) -> int:
    """Return a number that a body's name shares with those of its bones and pieces, and with hardly any other."""
    return hash(name.partition(BONE_MARK)[0])


def _end_roots(node: Node) -> list[int]:
    return [*map(_root_of, ends_of(node).values()), 0, 0][:2]


class HolderIndex:
    """Finds the joints and mounted fields that name some nodes, among those that it is given each time."""

    def __init__(self) -> None:
        self._roots = PerNode(_end_roots, (np.int64, 2))

    def find(self, nodes: Sequence[Node], names: Iterable[str]) -> list[Node]:
        """Return the nodes that have any of these names, or a part of one, as an end; and perhaps a few more."""
        listing = Listing(nodes)
        return list(listing.nodes[np.isin(self._roots.of(listing), list(map(_root_of, names))).any(axis=1)].tolist())


# The opening scene and the simulation have specs of their own.
_STARTING, _RUNNING = HolderIndex(), HolderIndex()


def possible_holders(scene: Scene, names: Iterable[str]) -> list[Node]:
    return _STARTING.find(scene.fields + scene.joints, names)


def possible_joints(sim: Simulation, names: Iterable[str]) -> list[Node]:
    return _RUNNING.find(sim.listing.of_type(Joint), names)


def with_replaced(scene: Scene, changes: Mapping[str, Node | None]) -> Scene:
    """Return the scene with other nodes in the places of some, by name. None leaves one out."""
    known, lists = nodes_by_name(scene), {}
    ids = [id(known[name]) for name in changes if name in known]
    for key in NODE_LISTS:
        listing = listing_of(getattr(scene, key))
        if places := np.flatnonzero(np.isin(listing.ids, ids)).tolist():
            nodes = list(getattr(scene, key))
            for place in reversed(places):
                nodes[place : place + 1] = [] if (new := changes[nodes[place].name]) is None else [new]
            lists[key] = tuple(nodes)
    return replace(scene, **lists)


def with_appended(scene: Scene, nodes: Collection[Node]) -> Scene:
    """Return the scene with more nodes, each at the end of its list."""
    more = with_nodes(scene, nodes)
    return replace(scene, **{key: getattr(scene, key) + getattr(more, key) for key in NODE_LISTS})
