"""Copies of nodes, for Duplicate and the clipboard, and their names and places in a scene."""

import itertools
import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

import scenes
from app.window.common.geometry import Isometry
from app.window.common.nodes import bodies_of, is_ground, owner_of
from app.window.document.session import Session
from app.window.document.transforms import carrier_of, moved
from app.window.types.table import editor_type_of, is_dynamic, starting_keys
from physics.editing import with_nodes
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.checking import plain_data
from physics.model.events import Event
from physics.model.joints import GearJoint
from physics.model.keys import Effect
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import BONE_MARK
from physics.model.scene import Scene, free_names


def copies_of(session: Session, names: Collection[str], held: bool = False) -> list[Node]:
    """Return bodies where they are now, with their starting velocities, and the joints among them or to the world.

    What is mounted on them comes too. With `held`, so do the joints by which other bodies hold them.
    """
    sim, start = session.sim, session.start
    owners = [name for name in dict.fromkeys(owner_of(sim, name) for name in names) if not carrier_of(sim.nodes[name])]
    copies: dict[str, Node] = {}
    for name in (name for name in owners if not isinstance(sim.nodes[name], Joint)):
        node, first = sim.current_spec(name), start.node(name)
        copies[name] = replace(node, **{key: getattr(first, key) for key in starting_keys(first, Effect.MOTION)})
    copies |= {
        name: node for name, node in sim.nodes.items() if (on := carrier_of(node)) and owner_of(sim, on) in copies
    }
    joints = [node for node in sim.nodes.values() if isinstance(node, Joint)]
    # A joint between joints comes after them.
    for joint in sorted(joints, key=lambda joint: isinstance(joint, GearJoint)):
        ends = bodies_of(sim, joint)
        if all(end in copies for end in ends) or (held and ends[0] in owners):
            copies[joint.name] = sim.current_spec(joint.name)
    return list(copies.values())


def add_to(session: Session, nodes: Sequence[Node]) -> None:
    """Add copies within a change. A gear holds joints, and not points of bodies, so it has nothing to be tied to."""
    session.add([node for node in nodes if not isinstance(node, GearJoint)])
    for gear in (node for node in nodes if isinstance(node, GearJoint)):
        opening = session.start.with_joint(gear)
        session.act(Event(add=gear), "tie")
        session.playhead.opening = opening


def as_text(scene: Scene) -> str:
    """Return a scene file's JSON, with meshes left where they are."""
    return json.dumps(plain_data(scene))


def text_of(nodes: Sequence[Node]) -> str:
    """Return the JSON of a scene that holds only these nodes."""
    return as_text(with_nodes(Scene(), nodes))


def nodes_in(text: str) -> tuple[Node, ...]:
    """Return the nodes in a scene file's JSON. Raise SceneError for any other text."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise SceneError("There is nothing to paste: copy some bodies first, or the text of a scene file.")
    return scenes.from_dict(data).nodes


def in_order(nodes: Sequence[Node]) -> list[Node]:
    """Return nodes sorted so that each comes after those that it names."""
    return sorted(
        nodes, key=lambda node: (isinstance(node, GearJoint), isinstance(node, Joint), bool(carrier_of(node)))
    )


def with_free_names(nodes: Sequence[Node], taken: set[str]) -> list[Node]:
    """Return nodes under names that are not taken, and add those to `taken`.

    They come back with the joints last, and joints and mounted fields follow the new names of what they hold.
    """
    names: dict[str, str] = {}
    supplies: dict[str, Iterator[str]] = {}

    def end(name: str | None) -> str | None:
        figure, mark, bone = (name or "").rpartition(BONE_MARK)
        return names.get(name or "") or (names[figure] + mark + bone if figure in names else name)

    copies = []
    for node in in_order(nodes):
        stem = re.sub(r"[ /]\d+\Z", "", node.name) if node.name in taken else node.name
        names[node.name] = next(supplies.setdefault(stem, free_names(stem, taken)))
        taken.add(names[node.name])
        ends = {"a": end(node.a), "b": end(node.b)} if isinstance(node, Joint) else {}
        ends |= {"on": end(carrier)} if (carrier := carrier_of(node)) else {}
        copies.append(replace(node, name=names[node.name], **ends))
    return copies


def place_beside(session: Session, nodes: Sequence[Node]) -> list[Node]:
    """Return nodes moved along their narrower side, as planks are laid, to the first place where no body is."""
    boxes = [_box_of(node) for node in nodes if not (isinstance(node, Joint) or carrier_of(node))]
    if not boxes:
        return []
    low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
    axis = 2 if high[2] - low[2] < 0.9 * (high[0] - low[0]) else 0
    stride, frame = np.eye(3)[axis] * 1.02 * (high - low), session.playhead.current
    others = frame.centers[
        [slot for slot, node in frame.nodes.items() if not (isinstance(node, Joint) or is_ground(node))]
    ]
    ahead, behind = (_room_along(session, (low + high + side * stride) / 2, side * stride) for side in (1, -1))
    if ahead < min(behind, stride[axis]):  # Such as the wall of a tank.
        stride = -stride
    for count in itertools.count():
        if not ((others >= low + count * stride) & (others <= high + count * stride)).all(axis=1).any():
            break
    return [moved(node, Isometry(count * stride, np.eye(3))) for node in nodes]


def _room_along(session: Session, start: Floats, stride: Floats) -> float:
    """Return the distance to scenery that is within a stride of a point, or else infinity."""
    sim, point, length = session.sim, start, float(np.linalg.norm(stride))
    while (hit := sim.raycast(point, stride)) and (gone := float(np.linalg.norm(hit.point - start))) < length:
        if not is_dynamic(session.spec_of(hit.body)):
            return gone
        point = hit.point + 0.01 * stride
    return math.inf


def _box_of(node: Any) -> tuple[Floats, Floats]:
    """Return the two corners of a node's AABB, which is never flat."""
    half = abs(matrix_of(quaternion_of(node.rotation))) @ editor_type_of(node).half_extents(node)
    half = np.maximum(half, 0.05 * half.max() or 0.25)
    return node.position - half, node.position + half
