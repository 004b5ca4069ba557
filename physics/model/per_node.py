"""Values that are derived from each of many specs, and kept from one edit to the next.

An edit changes few specs, and leaves the rest as the very same objects. A `Listing` finds which by comparing arrays of
their addresses, once for all who ask, so to follow 10,000 nodes costs some microseconds for each value that is kept.
"""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Final, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Item = TypeVar("Item")
Places = NDArray[np.intp]

LEAST_REMEMBERED: Final = 200  # Nodes. Fewer are listed anew, and do not push a large scene's listings out.
MOST_REMEMBERED: Final = 10
_serials: Final = itertools.count()
_remembered: tuple[tuple[object, "Listing[Any]"], ...] = ()  # Replaced as one, so that threads may share it.


def objects(items: Collection[object]) -> NDArray[Any]:
    """Return an array of some objects as they are, tuples too. The garbage collector does not look through it."""
    return np.fromiter(items, object, len(items))


class Listing(Generic[Item]):
    """The nodes of a sequence or a mapping, as they were when it was made. `keys` are the mapping's."""

    def __init__(self, nodes: Sequence[Item] | Mapping[Any, Item] = ()) -> None:
        self.nodes = objects(nodes.values() if isinstance(nodes, Mapping) else nodes)
        self.keys = objects(nodes if isinstance(nodes, Mapping) else ())
        self.ids = np.frombuffer(self.nodes.tobytes(), np.intp)
        self._serial = next(_serials)
        self._traced: tuple[int, Places] = -1, self.ids

    @cached_property
    def slots(self) -> Places:
        """The keys, if they are whole numbers."""
        return self.keys.astype(np.intp)

    @cached_property
    def _types(self) -> tuple[dict[int, type], Places]:
        """The classes of its nodes by their ids, and each node's."""
        types = list(map(type, self.nodes))
        return {id(kind): kind for kind in set(types)}, np.frombuffer(objects(types).tobytes(), np.intp)

    def are(self, kinds: Any) -> NDArray[np.bool_]:
        """Return which of its nodes are of a class, or of a union of them."""
        (classes, ids), found = self._types, np.zeros(len(self.ids), bool)
        for own, kind in classes.items():
            if issubclass(kind, kinds):
                found |= ids == own
        return found

    def of_type(self, kinds: Any) -> list[Any]:
        """Return the nodes that are of a class, or of a union of them."""
        return list(self.nodes[self.are(kinds)].tolist())

    def places_in(self, other: "Listing[Any]") -> Places:
        """Return where each of its nodes is in another listing, or -1."""
        if (traced := self._traced)[0] != other._serial:
            traced = self._traced = other._serial, _places(self.ids, other.ids)
        return traced[1]

    def since(self, old: "Listing[Item]") -> tuple[list[Item], list[Item]]:
        """Return the nodes that only an earlier listing has, and those that only this has."""
        places, gone = self.places_in(old), np.ones(len(old.ids) + 1, bool)
        gone[places] = False
        return old.nodes[gone[:-1]].tolist(), self.nodes[places < 0].tolist()


def _places(new: Places, old: Places) -> Places:
    # Most are as far from the start as they were, or from the end.
    places, most = np.full(len(new), -1), min(len(new), len(old))
    for ours, theirs in ((len(new) - most, len(old) - most), (0, 0)):
        same = np.flatnonzero(new[ours : ours + most] == old[theirs : theirs + most])
        places[same + ours] = same + theirs
    if len(old) and len(rest := np.flatnonzero(places < 0)):
        if len(rest) < 10:  # Quicker than to sort.
            guesses = np.array([(old == own).argmax() for own in new[rest]])
        else:
            order = old.argsort()
            guesses = order[np.searchsorted(old[order][:-1], new[rest])]
        places[rest] = np.where(old[guesses] == new[rest], guesses, -1)
    return places


def listing_of(nodes: Sequence[Item] | Mapping[Any, Item]) -> Listing[Item]:
    """Return the listing of nodes that never change, as a scene's or a frame's. Those who ask in turn share it."""
    global _remembered
    if len(nodes) < LEAST_REMEMBERED:
        return Listing(nodes)
    known = _remembered
    found = next((entry for entry in known if entry[0] is nodes), None) or (nodes, Listing(nodes))
    _remembered = (found, *(entry for entry in known if entry is not found))[:MOST_REMEMBERED]
    return found[1]


class PerNode:
    """Keeps `derive(node)`, which must depend on the spec alone, for the nodes that it was last given."""

    def __init__(self, derive: Callable[[Any], Any], dtype: DTypeLike = object) -> None:
        self._derive, self._dtype = derive, dtype
        # Replaced as one, so that threads may share it.
        self._last: tuple[Listing[Any], NDArray[Any]] = Listing(), np.empty(0, dtype)

    def of(self, listing: Listing[Any]) -> NDArray[Any]:
        """Return the value of each node. The array must not be changed."""
        old, values = self._last
        if listing is not old:
            places = listing.places_in(old)
            values = values.take(places, axis=0) if len(values) else np.empty(len(places), self._dtype)
            if len(new := np.flatnonzero(places < 0)):
                values[new] = np.fromiter(self._derive_all(listing.nodes[new].tolist()), self._dtype, len(new))
            self._last = listing, values
        return values

    def _derive_all(self, nodes: Sequence[Any]) -> Iterable[object]:
        return map(self._derive, nodes)


class NodeFilter(PerNode):
    """Finds the nodes that pass a test, which must depend on the spec alone."""

    def __init__(self, test: Callable[[Any], object]) -> None:
        super().__init__(lambda node: bool(test(node)), bool)

    def among(self, listing: Listing[Item]) -> list[Item]:
        """Return the nodes that pass."""
        return list(listing.nodes[self.of(listing)].tolist())

    def where(self, listing: Listing[Item]) -> dict[Any, Item]:
        """Return the items of a mapping whose nodes pass."""
        passes = self.of(listing)
        return dict(zip(listing.keys[passes].tolist(), listing.nodes[passes].tolist(), strict=True))
