"""Questions about nodes and their keys that need no knowledge of the editor's types."""

import functools
import math
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from app.window.common.geometry import UP, WORLD, Isometry, rounded
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, turn_between
from physics.model.bodies import Dummy
from physics.model.fields import MountedField
from physics.model.joints import GearJoint
from physics.model.key_paths import value_at
from physics.model.keys import Key, Spec, TieRole, Vector, keys_of
from physics.model.nodes import Joint, Node, figure_of_bone
from physics.model.per_node import Listing
from physics.model.shapes import Plane
from physics.model.soft import SoftBody
from physics.simulation import Simulation


def pose_of(sim: Simulation, name: str | None) -> Isometry:
    """Return the present frame of a node or a bone. None stands for the world."""
    if name is None:
        return WORLD
    if isinstance(node := sim.nodes.get(name), MountedField):
        return nozzle_pose(sim, node)
    return Isometry(sim.get(name, "position"), matrix_of(sim.get(name, "orientation")))


def nozzle_pose(sim: Simulation, node: MountedField) -> Isometry:
    """Return a mounted field's frame in the world. Its Y is its direction."""
    direction = np.array(node.direction) / math.hypot(*node.direction)
    return pose_of(sim, node.on).after(Isometry(np.array(node.position), matrix_of(turn_between(UP, direction))))


def mount_keys(sim: Simulation, on: str | None, point: Floats, direction: Floats) -> dict[str, Vector]:
    """Return the `position` and `direction` of a nozzle on a body, for a point and a direction in the world."""
    carrier = pose_of(sim, on)
    return {"position": rounded(carrier.local(point).round(4)), "direction": rounded(direction @ carrier.turn)}


def owner_of(sim: Simulation, name: str) -> str:
    """Return the name of a bone's figure, or else the name itself."""
    return figure_of_bone(name, sim.nodes) or name


def spec_of(sim: Simulation, name: str) -> Any:
    """Return the spec of a node, or of a part such as a bone."""
    return sim.nodes[name] if name in sim.nodes else sim.parts[name]


def bodies_of(sim: Simulation, node: Node) -> list[str]:
    """Return the bodies that a joint holds, with a bone's figure in its place. Any other node holds none."""
    ends = (node.a, node.b) if is_tied(node) else ()
    return list(dict.fromkeys(owner_of(sim, end) for end in ends if end is not None))


def is_tied(node: object) -> TypeGuard[Joint]:
    """Return whether a node is a joint that holds bodies at points of the world. A gear holds only other joints."""
    return isinstance(node, Joint) and not isinstance(node, GearJoint)


def is_ground(node: object) -> bool:
    """Return whether a node is a dummy with a plane."""
    return isinstance(node, Dummy) and any(isinstance(shape, Plane) for shape in node.shapes)


def are_ground(listing: Listing[Node]) -> NDArray[np.bool_]:
    """Return which of a listing's nodes are dummies with a plane."""
    found = listing.are(Dummy)
    found[found.copy()] = list(map(is_ground, listing.nodes[found]))
    return found


def is_anchor(node: object) -> bool:
    """Return whether a node is a dummy with no shapes: a point to hang things from."""
    return isinstance(node, Dummy) and not node.shapes


def is_soft(spec: object) -> TypeGuard[SoftBody]:
    """Return whether a node is made of particles, as a rope or a cloth is."""
    return isinstance(spec, SoftBody)


def key_at(spec: Spec, path: tuple[str, ...]) -> Key | None:
    """Return the declaration of the key that a path within a spec ends at, or None if it ends at none."""
    try:
        holder = value_at(spec, path[:-1], "")
    except SceneError:
        return None
    return keys_of(type(holder)).get(path[-1]) if isinstance(holder, Spec) else None


@functools.cache
def keys_tying(kind: type[Spec], *roles: TieRole) -> tuple[str, ...]:
    """Return the names of a joint's keys that say where it is tied: those with any of some roles, or else all."""
    return tuple(key.name for key in keys_of(kind).values() if key.ties and (key.ties in roles or not roles))


def placement_keys(kind: type[Spec]) -> tuple[str, ...]:
    """Return the names of a joint's keys that must change when its bodies start elsewhere."""
    return keys_tying(kind, "point", "direction", "coordinate")


def has_two_anchors(kind: type[Spec]) -> bool:
    """Return whether a type of joint has an anchor of its own on each body, as a rod does."""
    return "anchor_b" in keys_of(kind)
