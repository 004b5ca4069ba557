"""Undo and redo of a session, and the edits that take a running scene to another opening scene while time goes on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Final

from app.commands.added_nodes import adds_many
from app.window.common.nodes import is_tied, placement_keys
from app.window.document.history import UndoStep
from app.window.document.initial_scene import naming_events
from app.window.document.long_edits import is_long
from app.window.document.scene_index import nodes_by_name, unshared
from app.window.document.session import Session
from app.window.types.table import is_dynamic
from physics.errors import SceneError
from physics.model.bodies import MOTION_KEYS
from physics.model.events import Event
from physics.model.keys import Spec
from physics.model.nodes import Node
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.simulation import Simulation, Snapshot

# A new type brings new keys, and a new mass scales the shapes' own, so what differs is looked for again.
_ROUNDS: Final = 3


def undo(session: Session, forward: bool = False) -> str | None:
    """Take back the last change or, if `forward`, make again the last that was taken back. Return its label."""
    return session.playhead.undo(forward, partial(_edit_towards, session))


def is_long_to_undo(session: Session, forward: bool) -> bool:
    """Return whether the next undo, or redo, would take too long for the window's thread."""
    playhead = session.playhead
    if (moment := playhead.history.next(forward)) is None or moment.presents:
        return False
    if moment.motion is None and is_long(moment.opening.nodes, rebuilds=False):
        return True
    return playhead.has_played_since(moment) and is_long(_differing(session.opening, moment.opening))


def _differing(one: Scene, other: Scene) -> list[Node]:
    """Return the nodes that only one of two scenes has, or that they have in different forms."""
    ours, theirs = _unshared(one, other)
    return [node for name, node in (ours | theirs).items() if ours.get(name) != theirs.get(name)]


def _unshared(one: Scene, other: Scene) -> tuple[dict[str, Node], dict[str, Node]]:
    """Return the nodes of each of two scenes by name, less those that are the very same in both."""
    ours, theirs = unshared(one, other)
    return {node.name: node for node in ours}, {node.name: node for node in theirs}


def _edit_towards(session: Session, moment: UndoStep) -> None:
    """Edit a session until its opening scene equals that of a step of undo.

    Raise SceneError if they differ in how things lie or move, which only going back in time can undo.
    """
    ours, theirs = _specs_of(session.opening, moment.opening)
    events = moment.opening.events
    if ours == theirs and session.opening.events == events:
        raise SceneError("only motion differs")
    gone, back = [name for name in ours if name not in theirs], [name for name in theirs if name not in ours]
    if not all(map(session.has, gone)):
        raise SceneError("an event has removed or renamed it")
    if len(gone) == len(back) == 1:
        session.set(gone.pop(), ("name",), back.pop())
    if gone:
        session.remove(gone)
    if back:
        session.add(_as_they_stood(session.sim, back, moment))
    for _ in range(_ROUNDS):
        (ours, theirs), changes = _specs_of(session.opening, moment.opening), defaultdict[str, dict[str, Any]](dict)
        for name in ours.keys() & theirs.keys() - set(back):
            if ours[name] != theirs[name]:
                for key, value in _changes(ours[name], theirs[name]).items():
                    changes[key][name] = value
        if not changes and ours.keys() == theirs.keys():
            if naming_events(session.opening.events) != naming_events(events) and _has_named(session, events):
                break
            if session.opening.events != events:
                session.set_events(events)
            return
        for key, values in changes.items():
            session.set_each((key,), dict(sorted(values.items())))
    raise SceneError("no edit leads there")


def _has_named(session: Session, events: tuple[Event, ...]) -> bool:
    """Return whether any event that adds or renames one node, of the session's or of these, may have acted."""
    both = (*naming_events(session.opening.events), *naming_events(events))
    return any(not adds_many(event) and (event.time or 0.0) < session.sim.time for event in both)


def _specs_of(one: Scene, other: Scene) -> list[dict[str, Spec]]:
    """Return the specs of two scenes that may differ, by name."""
    both = zip((one, other), _unshared(one, other), strict=True)
    return [{"world": scene.world, "camera": scene.camera or Camera(), **nodes} for scene, nodes in both]


def _changes(spec: Spec, wanted: Spec) -> dict[str, Any]:
    if type(spec) is not type(wanted):
        return {"type": wanted.__struct_config__.tag}
    changes = {key: value for key in spec.__struct_fields__ if (value := getattr(wanted, key)) != getattr(spec, key)}
    placing = (*MOTION_KEYS, "pose") if is_dynamic(spec) else placement_keys(type(spec))
    if not changes.keys().isdisjoint(placing):
        raise SceneError("it was placed or set moving")
    return changes


@contextmanager
def _visiting(sim: Simulation, snapshot: Snapshot) -> Iterator[None]:
    """Put a simulation at another moment within a `with` block. A second one would take far longer to fill."""
    now = sim.snapshot()
    sim.restore(snapshot)
    try:
        yield
    finally:
        sim.restore(now)


def _as_they_stood(sim: Simulation, names: Sequence[str], moment: UndoStep) -> list[Node]:
    """Return removed nodes where they were when they were removed or, if that is forgotten, where they start."""
    nodes = nodes_by_name(moment.opening)
    wanted = {name: nodes[name] for name in names}
    if moment.motion is not None:
        with _visiting(sim, moment.motion[0]):
            if any(sim.is_replaced(name) for name in names):
                raise SceneError("it was broken")
            wanted = {name: sim.current_spec(name) for name in names}
    for joint in filter(is_tied, wanted.values()):
        others = [end for end in (joint.a, joint.b) if end is not None and end not in wanted]
        if any(end not in nodes or is_dynamic(nodes[end]) for end in others):
            raise SceneError("its joint holds a body that may have moved on")
    return list(wanted.values())
