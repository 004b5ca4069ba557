"""Binds keys to values. A binding is an ordinary event: a `set` on a key, which goes back when the key is let go."""

from collections.abc import Sequence
from typing import Any, Final

from msgspec.structs import replace

from app.window.common import values
from app.window.common.nodes import key_at
from app.window.document.motors import FORCE_KEYS, lifting_force, suited_force
from app.window.document.session import Session
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.key_paths import value_at
from physics.model.keyboard import key_name
from physics.model.keys import Effect, Key, Spec, keys_of
from physics.model.ragdolls import BoneOverride

# Values that drive something: they rest at 0, and keys run them either way. With each is the ease (s) that suits it.
_DRIVES: Final = {"motor_speed": None, "twist_speed": None, "force": None, "push": None, "swirl": None, "steer": 0.2}
_BACKWARD_KEYS: Final = ("S", "Down", "D", "Right")
_BINDABLE: Final = ("number", "vector", "range", "switch", "choice", "color")
_SPIN_UP: Final = 20.0  # rad/s², of a body that a key twists.


def can_bind(key: Key, value: object) -> bool:
    """Return whether a value can be held. What is slow to set, or lays a node out anew, cannot."""
    is_light = not (key.slow or key.ties or Effect.LAYOUT in key.effect)
    return is_light and values.control_for(key, value) in _BINDABLE and (value is not None or bool(key.slider))


def path_of(name: str, path: tuple[str, ...]) -> str:
    return ".".join((name, *path))


def declaration_of(session: Session, name: str, path: tuple[str, ...]) -> Key | None:
    """Return the key that a path within a node, a bone or the world ends at."""
    if name in session.sim.parts and len(path) == 1:
        return keys_of(BoneOverride).get(path[0])
    return key_at(session.spec_of(name), path) if name == "world" or session.has(name) else None


def resting_value(session: Session, name: str, path: tuple[str, ...]) -> Any:
    """Return a value as the scene starts with it or, if that leaves it open, as it is in force."""
    sim = session.sim
    if name in sim.parts and path == ("limp",):
        return not getattr(sim.parts[name], "immovable", False)
    spec: Spec = session.opening.world if name == "world" else sim.parts.get(name) or session.start.node(name)
    try:
        own = value_at(spec, path, name)
    except SceneError:
        own = None
    return values.plain(sim.read(path_of(name, path)) if own is None else own)


def other_value(session: Session, name: str, path: tuple[str, ...], key: Key) -> Any:
    """Return a value that is plainly not the resting one, for a new event to start from."""
    rest, (low, high) = resting_value(session, name, path), key.slider or (0.0, 2.0)
    if isinstance(rest, bool):
        return not rest
    if key.name in _DRIVES and not rest:
        return _drive_for(session, name, key)
    if path in (("force",), ("torque",)) and isinstance(rest, tuple) and not any(rest):
        sim = session.sim
        size = lifting_force(sim, name) if key.name == "force" else _SPIN_UP * sim.get(name, "inertia")[1][1]
        return 0.0, float(f"{size:.2g}"), 0.0
    match values.control_for(key, rest):
        case "number":
            value = (high / 2 if not rest else 2 * rest if 2 * rest <= high else rest / 2) or high
            return max(round(value), 1) if values.is_whole(key) else float(f"{value:.3g}")
        case "choice":
            options = values.options_of(key)
            return options[(options.index(rest) + 1) % len(options)] if rest in options else options[0]
        case "range":
            middle = sum(rest) / 2 if rest else 0.0
            return (low, high) if rest and rest[0] == rest[1] else (middle, middle)
        case "color":
            return "#ff6b6b" if rest == "#ffc83d" else "#ffc83d"
        case "vector" if key.name == "gravity" or (low < 0 and any(rest)):
            return tuple(0.0 - part for part in rest)
        case "vector" if low > 0:
            return tuple(2 * part for part in rest)
        case "vector" if len(rest) == 3:
            return rest[0], rest[1] + {"°": 45.0, "m": 1.0}.get(key.unit, 5.0), rest[2]
    return rest


def _drive_for(session: Session, name: str, key: Key) -> float:
    _, high = key.slider or (0.0, 1.0)
    if carrier := getattr(session.spec_of(name), "on", None):
        return lifting_force(session.sim, carrier)
    return 25.0 if key.name == "steer" else 0.3 * high


def bind(session: Session, names: Sequence[str], path: tuple[str, ...], pressed: str) -> None:
    """Make a key hold a value of some nodes. A drive that was running now waits for it, and a motor gets a force."""
    with session.changing(f"Bind {pressed}"):
        paths = {path_of(name, path): name for name in names}
        kept = [event for event in session.opening.events if not (event.set in paths and is_on_key(event, pressed))]
        earlier = {event.set: event.to for event in reversed(kept) if event.key and event.hold}
        new = []
        for whole, name in paths.items():
            if (key := declaration_of(session, name, path)) is None or not session.start.has(name):
                raise SceneError(f'No key can be bound to "{name}": Reset forgets it.')
            to, over = other_value(session, name, path, key), None
            if key.name in _DRIVES and isinstance(to, float):
                to, over = _driven(session, name, path, pressed, earlier.get(whole), to), _DRIVES[key.name]
            new.append(session.checked_event(Event(key=pressed, set=whole, to=to, hold=True, over=over)))
        session.set_events((*kept, *new))


def _driven(session: Session, name: str, path: tuple[str, ...], pressed: str, earlier: Any, usual: float) -> float:
    """Return what a key runs a drive at, and make the drive ready for that. A second key runs it the other way."""
    if rest := resting_value(session, name, path):
        session.set(name, path, 0.0)
    is_reversible = path != ("force",)
    backward = -1 if is_reversible and pressed in _BACKWARD_KEYS else 1
    to = rest or (earlier * (-1 if is_reversible else 1) if isinstance(earlier, int | float) else backward * usual)
    if path[0] in FORCE_KEYS and not getattr(session.spec_of(name), FORCE_KEYS[path[0]]):
        session.set(name, (FORCE_KEYS[path[0]],), suited_force(session.sim, name, to, path[0]))
    return float(to)


def is_on_key(event: Event, key: str) -> bool:
    return event.key is not None and key_name(event.key) == key


def rebind(session: Session, paths: Sequence[str], key: str, to: object) -> None:
    """Change the value that a key sets at some key paths."""
    events = (
        session.checked_event(replace(event, to=to)) if event.set in paths and is_on_key(event, key) else event
        for event in session.opening.events
    )
    session.set_events(tuple(events), f"Change what {key} does")


def unbind(session: Session, paths: Sequence[str], key: str) -> None:
    """Remove the events by which a key sets the values at some key paths."""
    kept = (event for event in session.opening.events if not (event.set in paths and is_on_key(event, key)))
    session.set_events(tuple(kept), f"Unbind {key}")
