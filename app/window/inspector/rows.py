"""Which keys the Physics tab shows for the selection, and with what values. No ImGui."""

import dataclasses
import functools
from typing import Final, Literal

from msgspec.inspect import type_info

from app.window.common import values
from app.window.common.nodes import owner_of, spec_of
from app.window.document.session import Session
from app.window.types.editor_type import ESSENTIALS, Setting, ShownValue
from app.window.types.table import editor_type_for, editor_type_of, starting_keys
from physics.model.bodies import Rigid
from physics.model.keys import Key, Spec, keys_of
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import BONE_MARK, LIMIT_KEYS, BoneOverride, Ragdoll
from physics.simulation import Simulation
from render.drawers import color_of

FIRST_KEYS: Final = ("mass", "density", "drag", "angular_drag", "friction", "static_friction", "restitution")
LATE_GROUPS: Final = ("Collision", "Look", "Identity", "Notes")


@functools.cache
def grouped_keys(kind: type[Spec]) -> dict[str, list[Key]]:
    """Return every key of a class of spec under its heading, in the order shown."""
    keys = keys_of(kind)
    first = [keys[name] for name in FIRST_KEYS if name in keys] if "friction" in keys else []
    groups = {ESSENTIALS: first} if first else {}
    for key in keys.values():
        if key not in first:
            groups.setdefault(key.group, []).append(key)
    early = editor_type_for(kind).first_groups
    order = [*early, *(name for name in groups if name not in (*early, *LATE_GROUPS)), *LATE_GROUPS]
    return {name: groups[name] for name in order if name in groups}


def groups_of(session: Session, name: str, spec: Spec) -> dict[str, list[Key]]:
    """Return the keys that are shown for a node, by heading.

    A bone has only the keys that its figure can override, and only the limits that its joint has.
    """
    sim = session.sim
    if "pose" in keys_of(type(spec)):
        spec = session.start.node(name)  # Its pose may be newer there.
    if name in sim.parts:
        keys = {key: known for key, known in keys_of(BoneOverride).items() if known.group != "Notes"}
        limits = ("limits",) if sim.get(name, "limits") is not None else LIMIT_KEYS[1:]
        groups = {
            ESSENTIALS: ("mass", "friction", "static_friction", "restitution"),
            "Figure": ("limp",),
            "Limits of its joint": limits if f"{name} joint" in sim.parts else (),
            "Shapes": ("shapes",),
            "Look": ("color",),
        }
        return {group: [keys[key] for key in names] for group, names in groups.items() if names}
    shown = {group: [key for key in keys if is_shown(key, spec)] for group, keys in grouped_keys(type(spec)).items()}
    return {group: [_narrowed(key, spec) for key in keys] for group, keys in shown.items() if keys}


def _narrowed(key: Key, spec: Spec) -> Key:
    """Return a key with only the choices that suit a node: only some can `show` their forces."""
    if key.name != "show" or isinstance(spec, Rigid | Ragdoll):
        return key
    return dataclasses.replace(key, kind=type_info(tuple[Literal["velocity", "trail"], ...]))


def is_shown(key: Key, spec: Spec) -> bool:
    """Return whether a key has a row. Under Notes, only a key that is not at its default has."""
    if editor_type_of(spec).row(key.name).hidden(spec):
        return False
    return key.group != "Notes" or (key.name != "set_aside" and getattr(spec, key.name) != key.default)


def shown_for(session: Session, name: str, spec: Spec, path: tuple[str, ...], key: Key) -> ShownValue:
    """Return what a key's row shows. `spec` holds the key: it is the selection, or a part of it such as a shape."""
    sim = session.sim
    if name in sim.parts and len(path) == 1:
        return _for_bone(sim, name, key)
    own = getattr(spec, key.name)
    clearable = own is not None and values.is_optional(key)
    if not isinstance(spec, Node):
        return ShownValue(own, own is None, clearable)
    if shown := editor_type_of(spec).row(key.name).shown(sim, spec, key):
        return shown
    if key.name in starting_keys(spec) and hasattr(session.start.node(name), key.name):
        remark = "The starting value, which Reset returns to. A change also acts at once."
        return ShownValue(getattr(session.start.node(name), key.name), remark=remark)
    if key.name == "show":
        return ShownValue(session.explanation.shown.get(name, own))
    if own is None and key.name == "color":
        return ShownValue(color_of(spec), inherited=True)
    return ShownValue(own, own is None, clearable)


def default_for(
    session: Session, name: str, spec: Spec, path: tuple[str, ...], key: Key, shown: ShownValue | None
) -> Setting | None:
    """Return the edit that puts a row back to its default, or None if it is there or has none."""
    if name in session.sim.parts:
        return (path, None) if len(path) == 1 and (shown is None or shown.clearable) else None
    if default := editor_type_of(spec).row(key.name).default:
        return default(session.sim, spec, shown)
    if key.required or key.name == "name":
        return None
    return None if shown and (shown.inherited or shown.value == key.default) else (path, key.default)


def first_limits(sim: Simulation, spec: Spec, key: Key) -> tuple[float, float]:
    """Return limits to start from, which take in where the joint is now, so that nothing jumps."""
    if own := editor_type_of(spec).row(key.name).first_limits:
        return own(sim, spec)
    angles = key.unit == "°"
    now = float(sim.get(spec.name, "angle" if angles else "travel")) if isinstance(spec, Joint) else 0.0
    return (round(now) - 45.0, round(now) + 45.0) if angles else (round(now - 0.5, 2), round(now + 0.5, 2))


def _for_bone(sim: Simulation, name: str, key: Key) -> ShownValue:
    figure = spec_of(sim, owner_of(sim, name))
    override = figure.bone_overrides.get(name.rpartition(BONE_MARK)[2])
    if key.name == "limp":
        remark = "The whole figure is limp; turn that off to choose bone by bone." * bool(sim.get(figure.name, "limp"))
        is_limp = not spec_of(sim, name).immovable
        return ShownValue(is_limp, clearable=getattr(override, "limp", None) is not None, remark=remark)
    value = color_of(sim.parts[name]) if key.name == "color" else values.plain(sim.get(name, key.name))
    return ShownValue(value, inherited=value is None, clearable=getattr(override, key.name, None) is not None)
