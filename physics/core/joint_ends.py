"""Finds the bodies that a joint or a mounted field names."""

from typing import Final, get_args

from physics.core.registry import Registry
from physics.errors import SceneError
from physics.model.nodes import Joint, Node, check_ends
from physics.state import NONE

_JOINTS: Final = frozenset(get_args(Joint))  # Several times quicker than `isinstance`.


def end_slots(registry: Registry, joint: Joint) -> tuple[int, int]:
    """Return the slots of a joint's `a` and `b`, with NONE for the world. Refuse any that it cannot hold."""
    check_ends(joint, registry.specs)
    return end_slot(registry, joint, "a"), end_slot(registry, joint, "b")


def end_slot(registry: Registry, node: Node, key: str) -> int:
    """Return the slot of the body that a key names, or NONE for null. Refuse a joint, or a body that is broken."""
    if (name := getattr(node, key)) is None:
        return NONE
    entry = registry.find(name, f"{node.name}.{key}")
    if type(entry.spec) in _JOINTS:
        raise SceneError(f'{node.name}.{key}: "{name}" is a joint, not a body')
    if entry.is_replaced:
        raise SceneError(f'{node.name}.{key}: "{name}" is broken; name one of its pieces')
    return entry.slot
