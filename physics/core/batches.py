"""Sorts nodes into batches whose body rows can be written together."""

import contextlib
from collections.abc import Callable, Hashable, Sequence
from typing import Final

from msgspec.structs import replace

from physics.model.bodies import MOTION_KEYS, Solid
from physics.model.nodes import Node

LEAST_BATCH: Final = 100
_UNSHARED: Final = dict.fromkeys(("name", "color", "label", "extras", *MOTION_KEYS))
# The indices of some nodes, and either each one's spec or one that stands for them all.
Batch = tuple[list[int], Sequence[Node]]


def batches_of(nodes: Sequence[Node], can_batch: Callable[[Node], bool]) -> list[Batch]:
    """Return the batches. Solids that differ only in name, look, pose and motion count as one, if they are enough."""
    groups: dict[Hashable, list[int]] = {}
    batches: list[Batch] = []
    for index, node in enumerate(nodes):
        if not can_batch(node):
            batches.append(([index], [node]))
        elif isinstance(node, Solid) and len(nodes) >= LEAST_BATCH:
            with contextlib.suppress(TypeError):  # A shape's `extras` may have no hash.
                groups.setdefault(replace(node, **_UNSHARED), []).append(index)
    batches += [(own, [nodes[own[0]]]) for own in groups.values() if len(own) >= LEAST_BATCH]
    rest = sorted(set(range(len(nodes))).difference(*(members for members, _ in batches)))
    return [(rest, [nodes[index] for index in rest]), *batches] if rest else batches
