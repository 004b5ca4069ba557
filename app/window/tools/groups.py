"""Groups: the nodes that share a `group`, and names for new ones."""

import re
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Final

from msgspec.structs import replace

from app.window.common.nodes import owner_of
from app.window.document.session import Session
from physics.model.nodes import Joint, Node, whole_of_piece
from physics.model.per_node import NodeFilter
from physics.model.scene import free_name
from physics.simulation import Simulation

_GROUPED: Final = NodeFilter(attrgetter("group"))


def group_of(sim: Simulation, name: str) -> str:
    """Return the group of a node or of a bone's figure. A piece has gone its own way, so it is in none."""
    node = sim.nodes.get(owner_of(sim, name))
    return node.group if node and node.group and not whole_of_piece(node.name, sim.nodes) else ""


def nodes_in(sim: Simulation, groups: Iterable[str]) -> list[str]:
    """Return the names of all that is in some groups."""
    wanted = set(groups) - {""}
    grouped = _GROUPED.among(sim.listing) if wanted else ()
    return [node.name for node in grouped if node.group in wanted and group_of(sim, node.name)]


def members_of(sim: Simulation, group: str) -> list[str]:
    """Return what selecting a group selects. Its joints go with their bodies, so they are left out if it has any."""
    names = nodes_in(sim, [group])
    return [name for name in names if not isinstance(sim.nodes[name], Joint)] or names


def with_groups(sim: Simulation, names: Sequence[str]) -> list[str]:
    """Return some names, after the other bodies and fields of their groups."""
    chosen = set(names)
    mates = nodes_in(sim, (group_of(sim, name) for name in names if not isinstance(sim.nodes.get(name), Joint)))
    return [*(name for name in mates if name not in chosen and not isinstance(sim.nodes[name], Joint)), *names]


def whole_groups(sim: Simulation, names: Sequence[str]) -> list[str]:
    """Return the groups that have all of their bodies and fields among some names."""
    if not (grouped := _GROUPED.among(sim.listing)):
        return []
    chosen, groups = set(names), dict.fromkeys(filter(None, (group_of(sim, name) for name in names)))
    for node in grouped if groups else ():
        if node.group in groups and node.name not in chosen and not isinstance(node, Joint):
            groups.pop(group_of(sim, node.name), None)
    return list(groups)


def taken_groups(session: Session) -> set[str]:
    return set(map(attrgetter("group"), (*session.sim.nodes.values(), *session.opening.nodes)))


def regrouped(nodes: Sequence[Node], taken: set[str]) -> list[Node]:
    """Return copies in groups of their own, and add the names of those to `taken`."""
    names = {"": ""}
    for group in (node.group for node in nodes):
        if group not in names:
            names[group] = free_name(re.sub(r" \d+\Z", "", group) if group in taken else group, taken)
            taken.add(names[group])
    return [replace(node, group=names[node.group]) for node in nodes]
