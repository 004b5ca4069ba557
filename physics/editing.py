"""Edits of specs and scenes. Nothing here changes its argument, or needs a kernel."""

import itertools
from collections.abc import Collection, Mapping
from typing import Any, Final, TypeVar, cast

from msgspec import json
from msgspec.structs import replace

from physics.errors import SceneError, suggestion
from physics.geometry.mass import geometries_of, mass_properties
from physics.model.bodies import Dummy, Rigid, Solid
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.fracture import Fracture
from physics.model.key_paths import index_of, split_path, unknown_name, value_at
from physics.model.keys import Spec, keys_of, type_name
from physics.model.names import (
    check_new_name,
    named,
    possible_events,
    renamed_in,
    with_camera_renamed,
    with_end_renamed,
    without_loose_ends,
)
from physics.model.nodes import Body, Field, Joint, Node, check_ends, figure_of_bone
from physics.model.ragdolls import BONE_MARK, LIMIT_KEYS, SHARED_KEYS, BoneOverride, Ragdoll
from physics.model.scene import NODE_LISTS, Scene
from physics.model.settings import Camera
from physics.model.soft import PinJoint, SoftBody
from physics.ragdoll.figure_builder import figure_of

SomeSpec = TypeVar("SomeSpec", bound=Spec)
SOLID_TYPES: Final[Mapping[str, type[Solid]]] = {type_name(kind): kind for kind in (Rigid, Fracture, Dummy)}


def with_key(spec: SomeSpec, keys: tuple[str, ...], value: object, place: str) -> SomeSpec:
    """Return the spec with one value changed and checked. The keys that it `clears` become null."""
    if keys == ("type",) and isinstance(spec, Solid):
        return cast(SomeSpec, _as_type(spec, value, place))
    changed = checked(_with(spec, keys, value, place), type(spec), place)
    if isinstance(changed, Rigid) and keys in (("mass",), ("density",)) and value is not None:
        return cast(SomeSpec, _in_proportion(cast(Rigid, spec), changed))
    return changed


def _as_type(spec: Solid, name: object, place: str) -> Solid:
    """Return a solid as another type of solid, which sets aside the keys that it lacks and takes back its own."""
    if not isinstance(name, str) or name not in SOLID_TYPES:
        hint = suggestion(str(name), SOLID_TYPES)
        raise SceneError(f"{place}.type: it can become one of {', '.join(SOLID_TYPES)}, not {name!r}.{hint}")
    kind = SOLID_TYPES[name]
    if kind is not Fracture and getattr(spec, "piece", None):
        raise SceneError(f'{place}.type: a piece stays a fracture body; with "generations" at 0 it does not break')
    given = {
        key: value for key, declared in keys_of(type(spec)).items() if (value := getattr(spec, key)) != declared.default
    }
    keys = given.pop("set_aside", {}) | given
    # In the form that a file would give back.
    aside = {key: json.decode(json.encode(value)) for key, value in keys.items() if key not in keys_of(kind)}
    own = {key: value for key, value in keys.items() if key not in aside}
    return checked(own | {"type": name, "shapes": spec.shapes, "set_aside": aside or None}, kind, place)


def _with(whole: Any, keys: tuple[str, ...], value: object, place: str) -> Any:
    if not keys:
        return value
    key = keys[0]
    if isinstance(whole, Mapping) and len(keys) == 1:
        return {**whole, key: value}
    part = _with(value_at(whole, (key,), place), keys[1:], value, f"{place}.{key}")
    if isinstance(whole, Mapping):
        return {**whole, key: part}
    if not isinstance(whole, Spec):
        index = index_of(key, len(whole), place)
        return (*whole[:index], part, *whole[index + 1 :])
    declared = keys_of(type(whole))
    # Null leaves mass and density to each other, but for any other key it is a value like another.
    cleared = () if part is None and key in ("mass", "density") else declared[key].clears
    return replace(whole, **{other: None for other in cleared if other in declared}, **{key: part})


def _in_proportion(before: Rigid, after: Rigid) -> Rigid:
    """Return a body whose new mass or density scales its shapes' own weights alike, which keeps its balance."""
    if not any(shape.mass or shape.density for shape in before.shapes):
        return after
    if after.density is not None and getattr(after, "piece", None):
        return replace(after, shapes=tuple(replace(shape, mass=None, density=None) for shape in after.shapes))
    shapes = tuple(
        shape if shape.mass or shape.density else replace(shape, density=before.density) for shape in before.shapes
    )
    if after.density is None:
        return replace(after, shapes=shapes)
    volume = mass_properties(before, geometries_of(before.shapes, False, before.name)).volume
    return checked(replace(after, shapes=shapes, density=None, mass=after.density * volume), Rigid, before.name)


def with_bone_key(spec: Ragdoll, bone: str, keys: tuple[str, ...], value: object) -> Ragdoll:
    """Return the ragdoll with one key of one bone overridden."""
    place, override = f"{spec.name}{BONE_MARK}{bone}", spec.bone_overrides.get(bone, BoneOverride())
    bones = {part.body.name: part for part in figure_of(spec).bones}
    if bone not in bones:
        raise unknown_name(place, [f"{spec.name}{BONE_MARK}{name}" for name in bones])
    if keys == ("density",):
        density = with_key(spec, keys, value, place).density
        mass = next(
            part.body.mass for part in figure_of(replace(spec, bone_overrides={})).bones if part.body.name == bone
        )
        keys, value = ("mass",), (mass or 0.0) * density / spec.density
    if keys[0] in SHARED_KEYS and keys[0] not in keys_of(BoneOverride):
        raise SceneError(f'{place}.{keys[0]}: all bones share this key; set it on "{spec.name}"')
    if len(keys) > 1 and getattr(override, keys[0], ()) is None:
        fitted = bones[bone].joint if keys[0] in LIMIT_KEYS else bones[bone].body
        override = replace(override, **{keys[0]: getattr(fitted, keys[0], None)})
    return replace(spec, bone_overrides={**spec.bone_overrides, bone: with_key(override, keys, value, place)})


def with_path(nodes: Mapping[str, Node], name: str, keys: tuple[str, ...], value: object) -> Node:
    """Return the spec that a `set` makes of a node or, for a bone, of its ragdoll."""
    if (spec := nodes.get(figure_of_bone(name, nodes) or name)) is None:
        raise unknown_name(name, nodes)
    if isinstance(spec, Ragdoll) and spec.name != name:
        return with_bone_key(spec, name.rpartition(BONE_MARK)[2], keys, value)
    if isinstance(spec, Ragdoll) and keys[0] == "bone_overrides" and len(keys) > 2:
        return with_bone_key(spec, keys[1], keys[2:], value)
    return with_key(spec, keys, value, name)


def with_nodes(scene: Scene, nodes: Collection[Node]) -> Scene:
    """Return the scene with these bodies, fields and joints in place of its own."""
    kinds, lists = list(map(type, nodes)), {}
    for key, union in zip(NODE_LISTS, (Body, Field, Joint), strict=True):
        own = {kind for kind in set(kinds) if issubclass(kind, union)}
        lists[key] = tuple(itertools.compress(nodes, map(own.__contains__, kinds))) if own else ()
    return replace(scene, **lists)


def edited(scene: Scene, edit: Event) -> Scene:
    """Return the scene after a `set`, an `add` or a `remove`."""
    edit = checked(edit, Event)
    nodes, events = {node.name: node for node in scene.nodes}, scene.events
    if edit.remove is not None:
        if nodes.pop(edit.remove, None) is None:
            raise unknown_name(edit.remove, nodes)
        kept = without_loose_ends(nodes).values()
        return replace(with_nodes(scene, kept), events=possible_events(events, kept))
    if edit.add is not None:
        node = named(edit.add, nodes)
        name = node.name
    else:
        name, keys = split_path(edit.set or "", nodes)
        if name == "world":
            return replace(scene, world=with_key(scene.world, keys, edit.to, name))
        if name == "camera":
            return replace(scene, camera=with_key(scene.camera or Camera(), keys, edit.to, name))
        node, name = with_path(nodes, name, keys, edit.to), figure_of_bone(name, nodes) or name
        check_new_name(name, node.name, nodes)
        if (
            isinstance(node, SoftBody) and "pose" in keys_of(type(node))[keys[0]].clears
        ):  # Its particles are numbered anew.
            pins = [pin for pin in nodes.values() if isinstance(pin, PinJoint) and pin.a == name]
            nodes |= {pin.name: replace(pin, particles=None) for pin in pins}
    check_ends(node, nodes)
    if node.name != name:
        scene = with_camera_renamed(scene, name, node.name, nodes)
        events = tuple(renamed_in(event, name, node.name, nodes) for event in events)
        nodes = {key: with_end_renamed(other, name, node.name, nodes) for key, other in nodes.items()}
    return replace(with_nodes(scene, (nodes | {name: node}).values()), events=events)
