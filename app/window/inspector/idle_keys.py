"""What the Physics tab says of a key that does nothing for want of another. No ImGui."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from app.window.common.values import short
from app.window.document.motors import FORCE_KEYS
from app.window.types.editor_type import Note
from physics.model.bodies import Rigid
from physics.model.fields import ForceField, WindField
from physics.model.fracture import Fracture
from physics.model.joints import BaseJoint
from physics.model.keys import Key, Spec
from physics.model.ragdolls import Ragdoll
from physics.model.settings import Settings
from physics.model.water import Wave

SPEED_KEYS: Final = {force: speed for speed, force in FORCE_KEYS.items()}
_PUSHING: Final = ("velocity", "angular_velocity", "force", "torque")
# An immovable body's pieces move, and take these from it.
_MOVING: Final = ("drag", "angular_drag", "gravity_scale", "locked", "max_speed", "max_angular_speed")
_RESTING: Final = ("freeze_speed", "freeze_angular_speed", "freeze_frames")
_CAPS: Final = ("max_speed", "max_angular_speed")

# For a class of spec: given one, the world's settings and a key, it yields why that key does nothing.
_Rule = Callable[[Any, Settings, str], Iterator[str]]


def idle_note(spec: Spec, world: Settings, key: Key) -> Note | None:
    """Return a note on a key that has been set, but that another key leaves with nothing or little to do."""
    if lacks_force(spec, key.name):
        return "The motor is off until it is given some force.", True
    if getattr(spec, key.name, key.default) == key.default:
        return None
    if key.name in SPEED_KEYS and not getattr(spec, SPEED_KEYS[key.name]):
        return "With no speed, it acts as a brake.", False
    if key.name == "spring_damping" and not getattr(spec, "spring_stiffness", 0):
        return "With no stiffness, it damps but does not spring back.", False
    reasons = (why for kind, rule in _RULES.items() if isinstance(spec, kind) for why in rule(spec, world, key.name))
    return (f"No effect {reason}.", True) if (reason := next(reasons, None)) else None


def lacks_force(spec: Spec, key: str) -> bool:
    """Return whether a key is the force of a motor that has a speed and no force."""
    return key in SPEED_KEYS and bool(getattr(spec, SPEED_KEYS[key], 0)) and not getattr(spec, key)


def _of_any(spec: Any, world: Settings, key: str) -> Iterator[str]:
    if key in _RESTING and not world.freezing:
        yield "while the World's Freezing is off"
    if key in _RESTING and not getattr(spec, "freezable", True):
        yield "while Freezable is off"
    if key in _RESTING and not isinstance(spec, Settings) and getattr(spec, key) < getattr(world, key):
        yield f"below the World's {short(getattr(world, key))}"
    if key in _CAPS and getattr(spec, key) > getattr(world, key):
        yield f"above the World's {short(getattr(world, key))}"
    if key == "gravity_scale" and not any(world.gravity):
        yield "without gravity"
    if key in ("color", "material", "visual", "inner_color") and not getattr(spec, "visible", True):
        yield "while Visible is off"


def _of_dragged(spec: Rigid | Ragdoll, world: Settings, key: str) -> Iterator[str]:
    if key == "drag_model" and not (spec.drag or spec.angular_drag or world.drag or world.angular_drag):
        yield "without Drag or Angular drag"


def _of_rigid(body: Rigid, world: Settings, key: str) -> Iterator[str]:
    if body.immovable and (key in _PUSHING or (key in _MOVING and not isinstance(body, Fracture))):
        yield "while it is Immovable"


def _of_fracture(body: Fracture, world: Settings, key: str) -> Iterator[str]:
    if key == "break_impulse" and body.generations == 0:
        yield "while Generations is 0"
    if key == "piece_count" and body.pattern == "slice":
        yield "on a slice, which is one cut"


def _of_ragdoll(figure: Ragdoll, world: Settings, key: str) -> Iterator[str]:
    if key in ("animation", "limp_speed") and figure.limp:
        yield "while it starts Limp"


def _of_joint(joint: Any, world: Settings, key: str) -> Iterator[str]:
    if key == "spring_target" and not joint.spring_stiffness:
        yield "without Spring stiffness"
    if key == "collide" and joint.b is None:
        yield "without a Body B"


def _of_wind(wind: WindField, world: Settings, key: str) -> Iterator[str]:
    if key == "turbulence" and not any(wind.velocity):
        yield "without a Velocity"


def _of_force(field: ForceField, world: Settings, key: str) -> Iterator[str]:
    if key in ("radius", "falloff") and not (field.push or field.swirl):
        yield "without Push or Swirl"


def _of_wave(wave: Wave, world: Settings, key: str) -> Iterator[str]:
    if key in ("length", "direction") and not wave.amplitude:
        yield "without an Amplitude"


_RULES: Final[Mapping[Any, _Rule]] = {
    Rigid: _of_rigid,
    Spec: _of_any,
    Rigid | Ragdoll: _of_dragged,
    Fracture: _of_fracture,
    Ragdoll: _of_ragdoll,
    BaseJoint: _of_joint,
    WindField: _of_wind,
    ForceField: _of_force,
    Wave: _of_wave,
}
