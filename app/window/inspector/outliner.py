"""The rows of World Nodes: the world, bodies, fields, then joints. Members, bones and pieces fold away."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, count, starmap
from operator import is_not, itemgetter
from typing import Final

from app.window.types.table import editor_type_of
from physics.model.fracture import wholes_of
from physics.model.keys import type_name
from physics.model.nodes import Field, Joint, Node
from physics.model.per_node import PerNode
from physics.simulation import Simulation

# With more figures than this, their bones are folded away until asked for.
MOST_UNFOLDED: Final = 1
# A group's row is named by this and the group's name, so that it is never taken for a node of the same name.
GROUP_MARK: Final = "\0group:"


def group_at(row: str) -> str | None:
    """Return the group that a row stands for, or None for a node's row."""
    return row.removeprefix(GROUP_MARK) if row.startswith(GROUP_MARK) else None


def _rank_of(node: Node) -> int:
    return 2 * isinstance(node, Joint) + isinstance(node, Field)


def _place_of(node: Node) -> tuple[int, str, str]:
    """Return a node's rank, its name, and the row at the top that it is or is under, unless it is a piece."""
    return _rank_of(node), node.name, GROUP_MARK + node.group if node.group else node.name


class Outliner:
    """Lists the nodes as a tree, and remembers the search and which rows are unfolded."""

    def __init__(self) -> None:
        self.search = ""
        self.parents: dict[str, str] = {}
        self._children: dict[str, Sequence[str]] = {}
        self._tops: list[str] = []
        self._rows: list[str] = []
        self._texts: dict[str, str] = {}
        self._places = PerNode(_place_of)
        # Those that may have children, or by their names a parent.
        self._is_special = PerNode(lambda node: editor_type_of(node).has_bones or wholes_of(node.name))
        self._names: Sequence[object] = []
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
            self._seen, names = (sim, sim.revision), [*self._places.of(sim.nodes.values()), *sim.parts]
            if names != self._names or self._listed_for is None:
                self._names, self._texts, self._listed_for = names, {}, None
                self._arrange(sim)
        if self._listed_for != self.search:
            self._listed_for = self.search
            self._rows = self._found(sim) if self.search.strip() else ["world", *self._unfolded(self._tops)]
        return self._rows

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
        if (row := name) not in self.rows(sim):
            while row in self.parents:
                self.unfold(row := self.parents[row])
        return self.rows(sim).index(name) if name in self.rows(sim) else None

    def _arrange(self, sim: Simulation) -> None:
        nodes = sorted(self._is_special.where(sim.nodes).values(), key=_rank_of)
        figures = [node.name for node in nodes if editor_type_of(node).has_bones]
        pieces = defaultdict(list)
        for node in nodes:
            if whole := editor_type_of(node).parent(sim, node):
                pieces[whole].append(node.name)
        self._children = {**{figure: sim.bones_of(figure) for figure in figures}, **pieces}
        self.parents = {child: parent for parent, children in self._children.items() for child in children}
        listed, members = sorted(self._places.of(sim.nodes.values()), key=itemgetter(0)), defaultdict(list)
        if self.parents:
            listed = [place for place in listed if place[1] not in self.parents]
        self._tops = list(dict.fromkeys(map(itemgetter(2), listed)))
        for _, name, row in compress(listed, starmap(is_not, map(itemgetter(1, 2), listed))):
            members[row].append(name)
            self.parents[name] = row
        self._children |= members
        self._open = set(figures if len(figures) <= MOST_UNFOLDED else ())

    def _unfolded(self, names: Sequence[str]) -> list[str]:
        rows: list[str] = []
        done = 0
        for index in compress(count(), map(self._children.__contains__, names)):
            if self.is_unfolded(names[index]):
                rows += [*names[done : index + 1], *self._unfolded(self._children[names[index]])]
                done = index + 1
        return [*rows, *names[done:]]

    def _all_under(self, rows: Sequence[str]) -> Iterator[str]:
        """Yield the nodes and bones of some rows, and of all the rows under them."""
        for row in rows:
            if group_at(row) is None:
                yield row
            if row in self._children:
                yield from self._all_under(self._children[row])

    def _found(self, sim: Simulation) -> list[str]:
        if not self._texts:
            for name in self._all_under(self._tops):
                node = sim.nodes.get(name)
                kind = "bone" if node is None else f"{type_name(node)}{' joint' * isinstance(node, Joint)} {node.group}"
                self._texts[name] = _folded(f"{name} {kind}")
        names = list(self._texts)
        for word in _folded(self.search).split():
            names = [name for name in names if word in self._texts[name]]
        return names


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(mark for mark in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(mark))
