"""Copies of nodes, for Duplicate and the clipboard, and their names and places in a scene."""

import itertools
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

import scenes
from app.window.common.geometry import Isometry, rounded
from app.window.common.nodes import are_ground, bodies_of, is_tied, owner_of
from app.window.document.contents import liquids_in
from app.window.document.event_words import names_of
from app.window.document.scene_index import possible_joints
from app.window.document.session import Session
from app.window.document.transforms import are_nozzles, carrier_of, moved
from app.window.types.table import editor_type_of, is_dynamic, starting_keys
from physics.editing import with_nodes
from physics.errors import SceneError
from physics.geometry.arrays import Floats, unit
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Dummy
from physics.model.checking import plain_data
from physics.model.events import Event
from physics.model.fields import MountedField
from physics.model.joints import GearJoint
from physics.model.keys import ZERO, Effect
from physics.model.liquid import Liquid, TapField
from physics.model.names import possible_events, target_of
from physics.model.nodes import Joint, Node, ends_of, stem_of
from physics.model.per_node import listing_of
from physics.model.ragdolls import BONE_MARK
from physics.model.scene import Scene, free_name, free_names

_STAND_IN: Final = {"stands_in": True}


def copies_of(session: Session, names: Collection[str], held: bool = False) -> list[Node]:
    """Return bodies where they are now, with their starting velocities, and the joints among them or to the world.

    What is mounted on them, or lies in them, comes too.
    With `held`, so do the joints by which other bodies hold them. Nozzles
    alone are copied as they are on their bodies.
    """
    sim, start = session.sim, session.start
    if are_nozzles(chosen := [session.spec_of(name) for name in names]):
        return [node for node in chosen if isinstance(node, Node)]
    owners = [name for name in dict.fromkeys(owner_of(sim, name) for name in names) if not carrier_of(sim.nodes[name])]
    owners += [name for name in liquids_in(sim, owners) if name not in owners]
    copies: dict[str, Node] = {}
    for name in (name for name in owners if not isinstance(sim.nodes[name], Joint)):
        node, first = sim.current_spec(name), start.node(name)
        copies[name] = replace(node, **{key: getattr(first, key) for key in starting_keys(first, Effect.MOTION)})
    shown = session.explanation.shown
    copies |= {name: replace(copies[name], show=shown[name]) for name in shown.keys() & copies.keys()}
    copies |= {
        node.name: node for node in sim.listing.of_type(MountedField) if node.on and owner_of(sim, node.on) in copies
    }
    tied = filter(is_tied, possible_joints(sim, owners))
    for joint in (*tied, *sim.listing.of_type(GearJoint)):  # A joint between joints comes after them.
        ends = bodies_of(sim, joint) or list(ends_of(joint).values())
        if all(end in copies for end in ends) or (held and ends[0] in owners):
            copies[joint.name] = sim.current_spec(joint.name)
    return list(copies.values())


def as_text(scene: Scene) -> str:
    """Return a scene file's JSON, with meshes left where they are."""
    return json.dumps(plain_data(scene))


def events_about(session: Session, nodes: Sequence[Node]) -> list[Event]:
    """Return the events that are part of some nodes, and go with their copies.

    They are on a key, at a gate or repeat, and name nothing else, and no place in the world.
    """
    own, known = {node.name for node in nodes}, session.sim.nodes
    return [
        event
        for event in session.start.events_now()
        if (event.time is None or event.every) and not _has_place(event)
        if (names := names_of(event, known)) and all(owner_of(session.sim, name) in own for name in names)
    ]


def _has_place(event: Event) -> bool:
    is_placed = (
        event.at or event.blade or event.grab or isinstance(event.explode, tuple) or (event.add and not event.on)
    )
    return bool(is_placed or re.search(r"\.(name|position(\.\w)?)\Z", event.set or ""))


def text_of(nodes: Sequence[Node], events: Sequence[Event] = ()) -> str:
    """Return the JSON of a scene that holds only these.

    Nozzles alone are on anchors that stand in for their bodies, and an empty liquid stands in for a tap's.
    """
    carriers = dict.fromkeys(carrier_of(node) or "" for node in nodes) if are_nozzles(nodes) else ()
    anchors = [Dummy(name=name, extras=_STAND_IN) for name in carriers]
    fed = {node.liquid for node in nodes if isinstance(node, TapField)} - {node.name for node in nodes}
    liquids = [Liquid(name=name, size=None, extras=_STAND_IN) for name in sorted(fed)]
    return as_text(with_nodes(Scene(events=tuple(events)), [*anchors, *liquids, *nodes]))


def contents_of(text: str) -> tuple[list[Node], list[Event]]:
    """Return the nodes in a scene file's JSON, and the events that go with them. Raise SceneError for other text."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise SceneError("There is nothing to paste: copy some bodies first, or the text of a scene file.")
    scene = scenes.from_dict(data)
    events = [event for event in scene.events if (event.time is None or event.every) and not _has_place(event)]
    nodes = [node for node in scene.nodes if node.extras != _STAND_IN or isinstance(node, Liquid)]
    return nodes, list(possible_events(events, scene.nodes))


def without_stand_ins(session: Session, nodes: Sequence[Node]) -> tuple[list[Node], list[Node]]:
    """Return pasted nodes but for the liquids that stand in, and then those of these that the scene lacks."""
    lacking = (node for node in nodes if not isinstance(session.sim.nodes.get(node.name), Liquid))
    liquids = [replace(node, extras=None) for node in lacking if node.extras == _STAND_IN]
    return [node for node in nodes if node.extras != _STAND_IN], liquids


def with_free_names_and_events(
    nodes: Sequence[Node], events: Sequence[Event], taken: set[str]
) -> tuple[list[Node], list[Event]]:
    """Return nodes as `with_free_names` does, and events that are about those copies."""
    copies, known = with_free_names(nodes, taken), {node.name: node for node in in_order(nodes)}
    names = {old: copy.name for old, copy in zip(known, copies, strict=True)}
    renamed = []
    for event in events:
        keys: dict[str, Any] = {key: _new_name(name, names) for key, name in event.names.items()}
        if event.set and (target := target_of(event, known)):
            keys["set"] = f"{_new_name(target, names)}{event.set[len(target) :]}"
        if event.add:
            taken.add(name := free_name(event.add.name or stem_of(event.add), taken))
            keys["add"] = replace(event.add, name=name)
        renamed.append(replace(event, **keys))
    return copies, renamed


def _new_name(name: str | None, names: Mapping[str, str]) -> str | None:
    figure, mark, bone = (name or "").rpartition(BONE_MARK)
    return names.get(name or "") or (names[figure] + mark + bone if figure in names else name)


def in_order(nodes: Sequence[Node]) -> list[Node]:
    """Return nodes sorted so that each comes after those that it names."""
    return sorted(nodes, key=lambda node: (isinstance(node, GearJoint), isinstance(node, Joint), bool(ends_of(node))))


def with_free_names(nodes: Sequence[Node], taken: set[str]) -> list[Node]:
    """Return nodes under names that are not taken, and add those to `taken`.

    They come back with the joints last, and joints and mounted fields follow the new names of what they hold.
    """
    names: dict[str, str] = {}
    supplies: dict[str, Iterator[str]] = {}
    copies = []
    for node in in_order(nodes):
        stem = re.sub(r"[ /]\d+\Z", "", node.name) if node.name in taken else node.name
        names[node.name] = next(supplies.setdefault(stem, free_names(stem, taken)))
        taken.add(names[node.name])
        ends = {key: _new_name(end, names) for key, end in ends_of(node).items()}
        copies.append(replace(node, name=names[node.name], **ends))
    return copies


def place_beside(session: Session, nodes: Sequence[Node]) -> list[Node]:
    """Return nodes moved along their narrower side, as planks are laid, to the first place where no body is."""
    if are_nozzles(nodes):
        return [_beside_on_carrier(session, node) for node in nodes]
    boxes = [_box_of(node) for node in nodes if not (isinstance(node, Joint) or carrier_of(node))]
    if not boxes:
        return [node for node in nodes if not isinstance(node, Joint)]
    low, high = np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))
    axis = 2 if high[2] - low[2] < 0.9 * (high[0] - low[0]) else 0
    stride, frame = np.eye(3)[axis] * 1.02 * (high - low), session.playhead.current
    listing = listing_of(frame.nodes)
    in_way = ~(listing.are(Joint | MountedField) | are_ground(listing))
    others = frame.centers[listing.slots[in_way]]
    taps = [node.position for node in listing.of_type(MountedField) if not node.on]
    others = np.vstack([others, *taps])
    ahead, behind = (_room_along(session, (low + high + side * stride) / 2, side * stride) for side in (1, -1))
    if ahead < min(behind, stride[axis]):  # Such as the wall of a tank.
        stride = -stride
    across = np.arange(3) != axis
    others = others[((others >= low) & (others <= high))[:, across].all(axis=1)]
    for count in itertools.count():
        if not ((others >= low + count * stride) & (others <= high + count * stride)).all(axis=1).any():
            break
    return [moved(node, Isometry(count * stride, np.eye(3))) for node in nodes]


def _beside_on_carrier(session: Session, nozzle: Any) -> Any:
    """Return a nozzle at the next free place across its body, along the longer side of its face."""
    carrier = session.spec_of(nozzle.on)
    across = editor_type_of(carrier).half_extents(carrier) * (1 - abs(unit(np.array(nozzle.direction))))
    stride = np.eye(3)[across.argmax()] * across.max() / 2
    taken = [node.position for node in session.sim.listing.of_type(MountedField) if node.on == nozzle.on]
    places = (rounded(nozzle.position + stride * count * side) for count in range(len(taken) + 1) for side in (1, -1))
    return replace(nozzle, position=next((place for place in places if place not in taken), nozzle.position))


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
    half = abs(matrix_of(quaternion_of(getattr(node, "rotation", ZERO)))) @ editor_type_of(node).half_extents(node)
    half = np.maximum(half, 0.05 * half.max() or 0.25)
    return node.position - half, node.position + half
