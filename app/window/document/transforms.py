"""Moves the spec of any node rigidly, with all of its keys that are in the world."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import Isometry, pose_from_spec, rounded
from app.window.common.nodes import keys_tying, mount_keys, pose_of
from app.window.types.table import editor_type_of
from physics.geometry.rotations import product, quaternion_from_matrix
from physics.model.bodies import BaseNode
from physics.model.fields import MountedField
from physics.model.keys import Vector
from physics.model.nodes import Node
from physics.simulation import Simulation


def is_turn(motion: Isometry) -> bool:
    """Return whether a motion turns things at all."""
    return not np.allclose(motion.turn, np.eye(3), rtol=0, atol=1e-12)


def carrier_of(node: object) -> str | None:
    """Return the body that a field is mounted on, if any. Such a field is placed in that body's frame."""
    return node.on if isinstance(node, MountedField) else None


def pose_keys(spec: object, pose: Isometry) -> dict[str, Vector]:
    """Return the `position` and `rotation` that give a node a pose."""
    keys = pose.as_keys()
    if editor_type_of(spec).stays_level:  # Past a quarter turn, Euler angles would tilt it.
        keys["rotation"] = rounded((0, np.degrees(np.arctan2(*pose.turn[::2, 2])), 0))
    return keys


def moved(node: Node, motion: Isometry) -> Node:
    """Return a node where a motion takes it, with its anchors, axes or bones. Its velocities stay as they are."""
    if isinstance(node, MountedField):
        if node.on:
            return node
        return replace(
            node, position=rounded(motion.point(node.position)), direction=rounded(motion.turn @ node.direction)
        )
    keys: dict[str, Any] = {}
    for key in keys_tying(type(node), "point"):
        if (point := getattr(node, key)) is not None:
            keys[key] = rounded(motion.point(point))
    if not is_turn(motion):
        if isinstance(node, BaseNode):
            keys["position"] = rounded(motion.position + node.position)
        return replace(node, **keys, **editor_type_of(node).shifted(node, motion.position))
    for key in keys_tying(type(node), "direction"):
        if (direction := getattr(node, key)) is not None:
            keys[key] = rounded(motion.turn @ direction)
    if isinstance(node, BaseNode):
        keys |= pose_keys(node, motion.after(pose_from_spec(node)))
    if editor_type_of(node).has_bones:
        turn = quaternion_from_matrix(motion.turn)
        keys["pose"] = {
            bone: (*rounded(motion.point(state[:3])), *product(turn, state[3:7]).tolist(), *state[7:])
            for bone, state in getattr(node, "pose", {}).items()
        }
    return replace(node, **keys)


def are_nozzles(nodes: Sequence[object]) -> bool:
    """Return whether there are some nodes, and all are mounted on bodies, which are therefore not among them."""
    return bool(nodes) and all(map(carrier_of, nodes))


def moved_all(sim: Simulation, nodes: Sequence[Node], motion: Isometry) -> list[Node]:
    """Return nodes where a motion takes them. Nozzles alone move over their bodies, and can be mirrored too."""
    if not are_nozzles(nodes):
        return [moved(node, motion) for node in nodes]
    return [_moved_on_carrier(sim, node, motion) for node in nodes]


def _moved_on_carrier(sim: Simulation, node: Any, motion: Isometry) -> Any:
    frame = motion.after(pose_of(sim, node.on))
    return replace(node, **mount_keys(sim, node.on, frame.point(node.position), frame.turn @ node.direction))
