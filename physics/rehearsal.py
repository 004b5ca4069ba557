"""Tries a scene's events on its specs, so that a bad one is refused and slow files are read at once, not in mid-run."""

from collections.abc import Mapping

import msgspec

from physics.editing import with_key, with_path
from physics.errors import SceneError
from physics.model.bodies import MOTION_KEYS, RESERVED_NAMES, BaseNode
from physics.model.events import Event
from physics.model.key_paths import split_path
from physics.model.names import target_of
from physics.model.nodes import Node, ends_of, figure_of_bone, whole_of_piece
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.playing.eases import can_ease
from physics.systems import SYSTEMS


def rehearse(scene: Scene) -> None:
    """Raise SceneError for the first event, in order of time, that could not be played."""
    if not scene.events:
        return
    nodes = {
        node.name: node for node in (*scene.all_nodes, *scene.nodes) if node.name
    }  # Of two with one name, the first in time.
    for index, event in sorted(enumerate(scene.events), key=lambda pair: (pair[1].time is None, pair[1].time or 0)):
        if _is_about_a_piece(event, nodes):
            continue
        prefix = f"events.{index}: "
        if event.add and not event.add.name:  # Its place stands for its name, which starts each message.
            unnamed = msgspec.structs.replace(event.add, name=f"events.{index}.add")
            event, prefix = msgspec.structs.replace(event, add=unnamed), ""
        try:
            if (node := event.add if event.set is None else _rehearse_set(scene, nodes, event)) is not None:
                nodes[node.name] = node
                SYSTEMS[type(node)].preload(node, nodes)
            for key in ("explode", "on" if event.add else "explode"):
                if (name := event.names.get(key)) in nodes and not isinstance(nodes[name], BaseNode):
                    raise SceneError(f'{key}: "{name}" has no place of its own; name a body')
            if event.target in nodes:
                SYSTEMS[type(target := nodes[event.target])].check_action(target, event.action)
        except SceneError as error:
            raise SceneError(f"{prefix}{error}") from None


def _is_about_a_piece(event: Event, nodes: Mapping[str, Node]) -> bool:
    """Return whether an event names a piece. Which pieces there will be is not known until then."""
    ends = ends_of(event.add).values() if event.add else ()
    names = (target_of(event, nodes), *ends, *event.names.values())
    return any(name is not None and name not in nodes and whole_of_piece(name, nodes) for name in names)


def _rehearse_set(scene: Scene, nodes: Mapping[str, Node], event: Event) -> Node | None:
    name, keys = split_path(event.set or "", nodes)
    if event.over and not can_ease(event.to):
        raise SceneError(f'{event.set}: only numbers can ease; leave out "over"')
    if name in RESERVED_NAMES:
        with_key(scene.world if name == "world" else scene.camera or Camera(), keys, event.to, name)
        return None
    # Some values, and parts of others, exist only on a live body.
    is_live = len(keys) > 1 and keys[0] in ("center_of_mass", "inertia", "anchor", "anchor_b")
    if is_live or keys[0] == "orientation" or (figure_of_bone(name, nodes) and keys[0] in MOTION_KEYS):
        return None
    return with_path(nodes, name, keys, event.to)
