"""The rows of World Nodes: the world, bodies, fields, then joints. Members, bones and pieces fold away."""

import functools
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress, count
from typing import Final

import numpy as np
from numpy.typing import NDArray

from app.window.types.table import editor_type_of
from physics.model.fracture import wholes_of
from physics.model.keys import type_name
from physics.model.nodes import Field, Joint, Node
from physics.model.per_node import Listing, NodeFilter, PerNode
from physics.simulation import Simulation

# With more figures than this, their bones are folded away until asked for.
MOST_UNFOLDED: Final = 1
# A group's row is named by this and the group's name, so that it is never taken for a node of the same name.
GROUP_MARK: Final = "\0group:"


def group_at(row: str) -> str | None:
    """Return the group that a row stands for, or None for a node's row."""
    return row.removeprefix(GROUP_MARK) if row.startswith(GROUP_MARK) else None


def _ranks_of(listing: Listing[Node]) -> NDArray[np.int8]:
    """Return 0 for each body, 1 for each field and 2 for each joint."""
    return np.asarray(2 * listing.are(Joint) + listing.are(Field), np.int8)


@functools.cache
def _words_for(kind: type[Node]) -> str:
    return type_name(kind) + " joint" * issubclass(kind, Joint)


def _text_of(node: Node) -> str:
    """Return what a search looks through."""
    return _folded(f"{node.name} {_words_for(type(node))} {node.group}")


class Outliner:
    """Lists the nodes as a tree, and remembers the search and which rows are unfolded."""

    def __init__(self) -> None:
        self.search = ""
        self.parents: dict[str, str] = {}
        self._children: dict[str, Sequence[str]] = {}
        self._tops: list[str] = []
        self._rows: list[str] = []
        self._texts: dict[str, str] = {}  # By name, in the order of the rows. They are made for a search.
        self._groups = PerNode(lambda node: node.group)
        self._is_grouped, self._own_texts = NodeFilter(lambda node: node.group), PerNode(_text_of)
        # Those that may have children, or by their names a parent.
        self._is_special = NodeFilter(lambda node: editor_type_of(node).has_bones or wholes_of(node.name))
        self._arranged_for: object = None
        self._seen: object = None
        self._listed_for: object = None
        self._chosen: dict[str, bool] = {}  # Rows that the user has unfolded or folded.
        self._open: set[str] = set()

    def rows(self, sim: Simulation) -> list[str]:
        """Return the names of the rows in sight.

        With a search, they are those that hold each of its words in their name, type or group, whatever the
        case and accents.
        """
        if self._seen != (sim, sim.revision):
            self._seen, listing = (sim, sim.revision), sim.listing
            basis = listing.keys.tolist(), self._groups.of(listing).tolist(), list(sim.parts)
            self._texts, self._listed_for = {}, None if self.search.strip() else self._listed_for
            if (basis, ranks := _ranks_of(listing).tobytes()) != self._arranged_for:
                self._arranged_for, self._listed_for = (basis, ranks), None
                self._arrange(sim)
        if self._listed_for != self.search:
            self._listed_for = self.search
            self._rows = self._found(sim) if self.search.strip() else ["world", *self._unfolded(self._tops)]
        return self._rows

    def prepare_search(self, sim: Simulation) -> None:
        """Do ahead what the first search would do for each node."""
        self._own_texts.of(sim.listing)

    def has_children(self, name: str) -> bool:
        return name in self._children and not self.search.strip()

    def children_of(self, name: str) -> Sequence[str]:
        return self._children.get(name, ())

    def depth_of(self, name: str) -> int:
        """Return how many rows a row is listed under."""
        return self.depth_of(self.parents[name]) + 1 if name in self.parents and not self.search.strip() else 0

    def is_unfolded(self, name: str) -> bool:
        return self._chosen.get(name, name in self._open)

    def unfold(self, name: str, unfolded: bool = True) -> None:
        self._chosen[name], self._listed_for = unfolded, None

    def reveal(self, sim: Simulation, name: str) -> int | None:
        """Return the number of a node's row, and unfold its parents if need be.

        A search may hide it, which gives None.
        """
        row, _ = name, self.rows(sim)
        while row in self.parents and not self.search.strip():
            if not self.is_unfolded(row := self.parents[row]):
                self.unfold(row)
        with suppress(ValueError):
            return self.rows(sim).index(name)
        return None

    def _arrange(self, sim: Simulation) -> None:
        nodes = self._is_special.among(listing := sim.listing)
        figures = [node.name for node in nodes if editor_type_of(node).has_bones]
        pieces = defaultdict(list)
        for node in nodes:
            if whole := editor_type_of(node).parent(sim, node):
                pieces[whole].append(node.name)
        self._children = {**{figure: sim.bones_of(figure) for figure in figures}, **pieces}
        self.parents = {child: parent for parent, children in self._children.items() for child in children}
        is_top, members = np.ones(len(listing.keys), bool), defaultdict(list)
        if pieces:
            special = np.flatnonzero(self._is_special.of(listing))
            is_top[special] = [name not in self.parents for name in listing.keys[special]]
        order, tops = _ranks_of(listing).argsort(kind="stable"), listing.keys.copy()
        grouped = order[(self._is_grouped.of(listing) & is_top)[order]]
        is_top[grouped] = False
        for place, name, group in zip(grouped.tolist(), tops[grouped], self._groups.of(listing)[grouped], strict=True):
            if (row := GROUP_MARK + group) not in members:  # It is listed where its first member would be.
                is_top[place], tops[place] = True, row
            members[row].append(name)
            self.parents[name] = row
        self._tops = tops[order[is_top[order]]].tolist()
        self._children |= members
        self._open = set(figures if len(figures) <= MOST_UNFOLDED else ())

    def _unfolded(self, names: Sequence[str], wholly: bool = False) -> list[str]:
        """Return some rows, each followed by those that are in sight under it or, if `wholly`, by all."""
        rows: list[str] = []
        done = 0
        for index in compress(count(), map(self._children.__contains__, names)):
            if wholly or self.is_unfolded(names[index]):
                rows += [*names[done : index + 1], *self._unfolded(self._children[names[index]], wholly)]
                done = index + 1
        return [*rows, *names[done:]]

    def _found(self, sim: Simulation) -> list[str]:
        if not self._texts:
            texts = dict(zip(sim.nodes, self._own_texts.of(sim.listing).tolist(), strict=True))
            rows = self._unfolded(self._tops, wholly=True)
            self._texts = {
                row: texts.get(row) or _folded(f"{row} bone") for row in rows if row in texts or row in sim.parts
            }
        names = list(self._texts)
        for word in _folded(self.search).split():
            names = [name for name in names if word in self._texts[name]]
        return names


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(mark for mark in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(mark))
