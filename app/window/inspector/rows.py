"""Which keys the Physics tab shows for the selection, and with what values. No ImGui."""

import math
from dataclasses import dataclass
from typing import Any, Final

from app.window.common import values
from app.window.document import joint_graph
from app.window.document.session import Session
from physics.model.bodies import DEFAULT_DENSITY, Dummy, Path, Rigid
from physics.model.joints import DistanceJoint, PathJoint
from physics.model.keys import Key, Spec, keys_of
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import BONE_MARK, BoneOverride, Ragdoll
from physics.model.soft import Cloth, PinJoint, Rope
from physics.model.water import Wave
from physics.simulation import Simulation
from render.drawers import color_of

# These follow each other, so both show what is in force, whichever was set.
LINKED_KEYS: Final = ("mass", "density")
# Left null, these are worked out from the shapes.
DERIVED_KEYS: Final = ("center_of_mass", "inertia")
STARTING_KEYS: Final = ("position", "rotation", "velocity", "angular_velocity")
LIVE_JOINT_KEYS: Final = ("anchor", "anchor_b", "axis")
NAMING_KEYS: Final = ("a", "b", "animation")
BONE_LIMITS: Final = ("limits", "swing_limit", "twist_limits")


@dataclass(frozen=True)
class ShownValue:
    value: Any
    inherited: bool = False  # The key is null, and `value` comes from elsewhere.
    clearable: bool = False
    remark: str = ""


def groups_of(session: Session, name: str, spec: Spec) -> dict[str, list[Key]]:
    """A bone has only the keys that its figure can override, and only the limits that its joint has."""
    sim = session.sim
    if isinstance(spec, Ragdoll | Rope | Cloth):
        spec = session.start.node(name)  # Its pose may be newer there.
    if name in sim.parts:
        keys = {key: known for key, known in keys_of(BoneOverride).items() if known.group != "Notes"}
        limits = ("limits",) if sim.get(name, "limits") is not None else BONE_LIMITS[1:]
        groups = {
            values.FIRST_GROUP: ("mass", "friction", "restitution"),
            "Limits of its joint": limits if f"{name} joint" in sim.parts else (),
            "Shapes": ("shapes",),
            "Look": ("color",),
        }
        return {group: [keys[key] for key in names] for group, names in groups.items() if names}
    shown = {
        group: [key for key in keys if is_shown(key, spec)] for group, keys in values.grouped_keys(type(spec)).items()
    }
    return {group: keys for group, keys in shown.items() if keys}


def is_shown(key: Key, spec: Spec) -> bool:
    if isinstance(spec, Cloth) and key.name in (("size", "resolution") if spec.file else ("scale",)):
        return False
    return key.group != "Notes" or getattr(spec, key.name) != key.default


def shown_for(session: Session, name: str, spec: Spec, path: tuple[str, ...], key: Key) -> ShownValue:
    """`spec` holds the key: it is the selection, or a part of it such as a shape."""
    sim = session.sim
    if name in sim.parts and len(path) == 1:
        return _for_bone(sim, name, key)
    own = getattr(spec, key.name)
    clearable = own is not None and values.is_optional(key)
    if not isinstance(spec, Node):
        return ShownValue(own, own is None, clearable)
    if isinstance(spec, Rigid) and key.name in LINKED_KEYS:
        return ShownValue(sim.get(name, key.name))
    if isinstance(spec, Rigid) and own is None and key.name in DERIVED_KEYS:
        return ShownValue(values.plain(sim.get(name, key.name)), inherited=True)
    if isinstance(spec, Rope) and own is None and key.name == "length":
        return ShownValue(sim.get(name, "length"), inherited=True)
    if isinstance(spec, Ragdoll) and key.name == "limp":
        return ShownValue(
            bool(sim.get(name, "limp")), remark="As it is now. Reset returns to the value that was last set."
        )
    if isinstance(spec, Joint) and key.name in LIVE_JOINT_KEYS and key.group != "Notes":
        return ShownValue(
            joint_graph.rounded(sim.get(name, key.name).round(4)), remark="As it is now. A change ties the joint anew."
        )
    if isinstance(spec, Joint) and key.name == "b":
        return ShownValue(own)
    if key.name in STARTING_KEYS and hasattr(session.start.node(name), key.name):
        remark = "The starting value, which Reset returns to. A change also acts at once."
        return ShownValue(getattr(session.start.node(name), key.name), remark=remark)
    if own is None and key.name == "color":
        return ShownValue(color_of(spec), inherited=True)
    return ShownValue(own, own is None, clearable)


def default_for(
    session: Session, name: str, spec: Spec, path: tuple[str, ...], key: Key, shown: ShownValue | None
) -> tuple[tuple[str, ...], object] | None:
    """The key and the value that put a row back to its default, unless it is there or has none."""
    if name in session.sim.parts:
        return (path, None) if len(path) == 1 and (shown is None or shown.clearable) else None
    if isinstance(spec, Rigid) and key.name in LINKED_KEYS:
        at_default = shown is not None and session.sim.get(name, "density") == DEFAULT_DENSITY
        return None if at_default else (("density",), DEFAULT_DENSITY)
    if key.required or key.name == "name" or (isinstance(spec, Joint) and key.name in (*NAMING_KEYS, *LIVE_JOINT_KEYS)):
        return None
    return None if shown and (shown.inherited or shown.value == key.default) else (path, key.default)


def next_wave(water: Any) -> Wave:
    """To suit its size: each is shorter than the last, and crosses it."""
    count = len(water.waves)
    length, angle = max(water.size[::2]) / 2.5 * 0.6**count, 0.7 * count
    return Wave(
        amplitude=float(f"{min(length / 40, water.size[1] / 10):.2g}"),
        length=float(f"{length:.2g}"),
        direction=(round(math.cos(angle), 2), round(math.sin(angle), 2)),
    )


def options_for(sim: Simulation, spec: Spec, key: Key) -> list[str | None]:
    """The names to choose among, for one of `NAMING_KEYS`."""
    if isinstance(spec, Ragdoll):
        return [None, *sim.get(spec.name, "animations")]
    assert isinstance(spec, Joint)
    if key.name == "b" and isinstance(spec, PathJoint):
        return [name for name, node in sim.nodes.items() if isinstance(node, Path)]
    if key.name == "a" and isinstance(spec, PinJoint):
        return [name for name, node in sim.nodes.items() if joint_graph.is_soft(node)]
    names: list[str | None] = [None] if key.name == "b" else []
    for name, node in sim.nodes.items():
        names += sim.bones_of(name) if isinstance(node, Ragdoll) else [name] * isinstance(node, Rigid | Dummy)
    return [name for name in names if name is None or name != (spec.a if key.name == "b" else spec.b)]


def null_name(spec: Spec) -> str:
    """What null means for one of `NAMING_KEYS`."""
    return "the world" if not isinstance(spec, Ragdoll) else "the file's first" if spec.file else "none"


def first_limits(sim: Simulation, spec: Spec, key: Key) -> tuple[float, float]:
    """Limits to start from, which take in where the joint is now, so that nothing jumps."""
    angles = key.unit == "°"
    now = float(sim.get(spec.name, "angle" if angles else "travel")) if isinstance(spec, Joint) else 0.0
    if isinstance(spec, DistanceJoint):
        return 0.0, round(now, 3)
    return (round(now) - 45.0, round(now) + 45.0) if angles else (round(now - 0.5, 2), round(now + 0.5, 2))


def _for_bone(sim: Simulation, name: str, key: Key) -> ShownValue:
    figure = joint_graph.spec_of(sim, joint_graph.owner_of(sim, name))
    override = figure.bone_overrides.get(name.rpartition(BONE_MARK)[2])
    value = color_of(sim.parts[name]) if key.name == "color" else values.plain(sim.get(name, key.name))
    return ShownValue(value, inherited=value is None, clearable=getattr(override, key.name, None) is not None)
