"""Finds the bodies that a joint names."""

from physics.core.registry import Registry
from physics.errors import SceneError
from physics.model.nodes import Joint, check_ends
from physics.state import NONE


def end_slots(registry: Registry, joint: Joint) -> tuple[int, int]:
    """Return the slots of a joint's `a` and `b`, with NONE for the world. Refuse any that it cannot hold."""
    check_ends(joint, registry.specs)
    slots = []
    for key, name in (("a", joint.a), ("b", joint.b)):
        entry = None if name is None else registry.find(name, f"{joint.name}.{key}")
        if entry and isinstance(entry.spec, Joint):
            raise SceneError(f'{joint.name}.{key}: "{name}" is a joint, not a body')
        if entry and entry.is_replaced:
            raise SceneError(f'{joint.name}.{key}: "{name}" is broken; name one of its pieces')
        slots.append(entry.slot if entry else NONE)
    return slots[0], slots[1]
