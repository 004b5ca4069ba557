"""Events to start from: for each action and trigger, one that works as it is, and is about the selection."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Final, Literal

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, rounded
from app.window.common.nodes import is_ground, is_soft
from app.window.document import bindings
from app.window.document.event_words import ACTION_WORDS
from app.window.document.session import Session
from app.window.types.table import PALETTE_ENTRIES, is_dynamic, takes_impulses
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import BaseNode, Rigid, Solid
from physics.model.events import TRIGGER_KEYS, Event
from physics.model.fields import GateField
from physics.model.fracture import Fracture
from physics.model.keyboard import key_name
from physics.model.keys import ZERO, Key, Spec, keys_of
from physics.model.nodes import Node
from physics.model.ragdolls import BoneOverride, Ragdoll
from physics.model.water import Water

Trigger = Literal["time", "when", "key"]

# The key that names each action's subject, what that may be, and what to call such a thing.
SUBJECTS: Final[dict[str, tuple[str, Callable[[Any], bool], str]]] = {
    "set": ("set", lambda node: True, "node"),
    "explode": ("explode", lambda node: isinstance(node, BaseNode) and not is_ground(node), "body"),
    "add": ("on", lambda node: isinstance(node, Solid) and not is_ground(node), "body"),
    "remove": ("remove", lambda node: True, "node"),
    "impulse": ("on", takes_impulses, "body that moves"),
    "force": ("on", takes_impulses, "body that moves"),
    "torque": ("on", lambda node: isinstance(node, Rigid), "rigid body"),
    "grab": ("grab", lambda node: isinstance(node, Rigid), "rigid body"),
    "release": ("release", lambda node: isinstance(node, Rigid), "rigid body"),
    "fracture": ("fracture", lambda node: isinstance(node, Fracture) or getattr(node, "tank", False), "breakable body"),
    "cut": ("cut", is_soft, "rope or cloth"),
    "stir": ("stir", lambda node: isinstance(node, Water), "water"),
}
# What people mostly want to set, by the first of these that a node has.
_FAVOURITES: Final = ("motor_speed", "force", "push", "limp", "velocity", "gravity", "enabled")
_SPARE_KEYS: Final = "EQXZVBNMHJLYUIO"
_SPEED: Final = 5.0  # m/s: what a kick or a blast gives its body.


def subjects_for(session: Session, action: str) -> list[str]:
    """Return the names of the nodes that an action can be about."""
    fits, names = SUBJECTS[action][1], list[str]()
    for node in session.opening.nodes:
        names += [node.name] * fits(node)
        if isinstance(node, Ragdoll) and action in ("set", "impulse", "force", "grab") and session.has(node.name):
            names += session.sim.bones_of(node.name)
    return [*names, "world"] if action == "set" else names


def gates_of(session: Session) -> list[str]:
    return [node.name for node in session.opening.fields if isinstance(node, GateField)]


def settable_paths(session: Session, name: str) -> list[tuple[str, ...]]:
    """Return the paths of a node's values that an event can well set, those of its shapes last."""
    if name != "world" and not session.has(name):
        return []
    spec = session.spec_of(name)
    if name in session.sim.parts:
        return [(key,) for key in ("limp", "mass", "friction", "restitution", "color") if key in keys_of(BoneOverride)]

    def within(holder: Spec, above: tuple[str, ...]) -> list[tuple[str, ...]]:
        keys: list[Key] = list(keys_of(type(holder)).values())
        return [(*above, key.name) for key in keys if bindings.can_bind(key, getattr(holder, key.name))]

    shapes = enumerate(getattr(spec, "shapes", ())[:4])
    return within(spec, ()) + [path for index, shape in shapes for path in within(shape, ("shapes", str(index)))]


def setting(session: Session, name: str, path: tuple[str, ...] = ()) -> Event:
    """Return an edit that sets a value of a node: the one at a path if it has that, or else its likeliest."""
    if not (paths := settable_paths(session, name)):
        raise SceneError(f'"{name}" is not there now. Reset first, to choose among its values.')
    path = next(each for each in (path, *((key,) for key in _FAVOURITES), paths[0]) if each in paths)
    key = bindings.declaration_of(session, name, path)
    assert key is not None
    return Event(set=bindings.path_of(name, path), to=bindings.other_value(session, name, path, key))


def acting(session: Session, action: str, wanted: Sequence[str], spot: Floats) -> Event:
    """Return an edit about the last of some nodes that it suits, or else the last in the scene, or else a spot."""
    sim = session.sim
    if action in ("press", "lift"):
        return replace(Event(), **{action: next((key_name(each.key or "") for each in sim.schedule.keyed), "W")})
    if action == "caption":
        return Event(caption="Look!")
    if action == "add":
        return Event(add=addable(session, "sphere", spot + 3 * UP))
    names = [name for name in subjects_for(session, action) if name == "world" or session.has(name)]
    name = next((name for name in reversed(wanted) if name in names), None)
    if action == "explode" and name is None:
        return Event(explode=rounded(np.round(spot, 2)), radius=4.0, strength=1000.0)
    if (name := name or next(reversed(names), None)) is None:
        raise SceneError(f"{ACTION_WORDS[action][0]} needs a {SUBJECTS[action][2]}, and the scene has none.")
    if action in ("set", "remove", "release"):
        return setting(session, name) if action == "set" else replace(Event(), **{action: name})
    return _acting_on(session, action, name)


def _acting_on(session: Session, action: str, name: str) -> Event:
    sim, spec = session.sim, session.spec_of(name)
    mass = float(sim.get(name, "mass")) if is_dynamic(spec) else 200.0
    center = np.round(sim.get(name, "particles").mean(axis=0) if is_soft(spec) else sim.get(name, "position"), 2)
    kick, at = float(f"{mass * _SPEED:.2g}"), rounded(center)
    push = float(f"{kick / sim.settings.timestep:.2g}")
    match action:
        case "explode":
            own = (event for event in session.opening.events if event.explode == name)
            return without_trigger(next(own, Event(explode=name, radius=4.0, strength=max(2 * kick, 1000.0))))
        case "impulse":
            return Event(impulse=(0.0, kick, 0.0), on=name)
        case "force":
            return Event(force=(0.0, push, 0.0), on=name)
        case "torque":
            inertia = float(sim.get(name, "inertia")[1][1])
            return Event(torque=(0.0, float(f"{inertia * _SPEED / sim.settings.timestep:.2g}"), 0.0), on=name)
        case "grab":
            return Event(grab=name, to=rounded(center + 2 * UP))
        case "fracture":
            return Event(fracture=name, at=at, normal=(0.0, -1.0, 0.0))
        case "cut":
            return Event(cut=name, blade=blade_across(session, name, center))
    return Event(stir=name, at=at, to=rounded(np.add(center, (0.3, 0, 0))), radius=0.3)


def blade_across(session: Session, name: str, point: Floats) -> Any:
    """Return a triangle that cuts a rope or a cloth across its length, at its particle that is nearest to a point."""
    particles = session.sim.get(name, "particles")
    near = particles[np.linalg.norm(particles - point, axis=1).argmin()]
    along, across, through = np.linalg.svd(particles - particles.mean(axis=0), full_matrices=False)[2]
    reach = 4 * float(np.ptp(particles, axis=0).max())
    # A blade through the particle itself would cross no link.
    middle = near + 1e-4 * reach * along
    return tuple(rounded(middle + reach * corner) for corner in (through, across - through, -across - through))


def addable(session: Session, choice: str, position: Any = ZERO) -> Node:
    """Return a node for an event to add: a copy of one in the scene, or else the palette's of that name."""
    own = next((node for node in session.opening.bodies if node.name == choice), None)
    node: Any = own or PALETTE_ENTRIES[choice].node
    name = session.free_name(f"new {choice}")
    added: Node = replace(node, name=name, group="", position=rounded(np.round(position, 2)))
    return added


def addable_choices(session: Session) -> list[str]:
    """Return the names that `addable` takes."""
    nodes = (*(entry.node for entry in PALETTE_ENTRIES.values()), *session.opening.bodies)
    return list(dict.fromkeys(node.name for node in nodes if is_dynamic(node) and not getattr(node, "pose", None)))


def without_trigger(event: Event) -> Event:
    return replace(event, **dict.fromkeys(TRIGGER_KEYS), extras=None)


def with_action(event: Event, edit: Event) -> Event:
    """Return an event with the trigger of one and the action of another. A value that a key sets is held."""
    hold = (event.hold or event.set is None) and event.key and edit.set and event.every is None
    return replace(edit, **{key: getattr(event, key) for key in TRIGGER_KEYS} | {"hold": bool(hold) or None})


def with_trigger(session: Session, event: Event, trigger: Trigger, wanted: Sequence[str] = ()) -> Event:
    """Return an event with another trigger: in a second from now, at a gate, or on a key that is free."""
    cue: dict[str, Any] = {"time": None, "when": None, "key": None}
    if trigger == "time":
        cue["time"] = float(math.ceil(session.sim.time + 0.5))
    elif trigger == "when":
        if not (gates := gates_of(session)):
            raise SceneError("The scene has no gate yet. The palette has one, under World.")
        cue["when"] = next((name for name in wanted if name in gates), gates[-1])
    else:
        taken = {key_name(each.key or "") for each in session.sim.schedule.keyed}
        cue["key"] = next((key for key in _SPARE_KEYS if key not in taken), _SPARE_KEYS[0])
    if event.set is not None:
        cue["hold"] = (trigger == "key" and event.every is None) or None
    return replace(event, **cue)


def first_event(session: Session, trigger: Trigger, selection: Sequence[str], spot: Floats) -> Event:
    """Return the likeliest event for a selection: it sets off a bomb, kicks a body, runs a motor or adds a ball."""
    chosen = [name for name in selection if session.start.has(name) and name not in gates_of(session)]
    bombs = [event.explode for event in session.sim.schedule.keyed if isinstance(event.explode, str)]
    if bombs and (not chosen or chosen[-1] in bombs):
        edit = acting(session, "explode", [*bombs, *chosen], spot)
    elif chosen:
        edit = acting(session, "impulse" if takes_impulses(session.spec_of(chosen[-1])) else "set", chosen, spot)
    else:
        edit = acting(session, "add", (), spot)
    return with_trigger(session, edit, trigger, selection)
