"""Turns data from files and scripts into valid specs, or says where it is wrong."""

import functools
import operator
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from types import UnionType
from typing import Any, Final, TypeVar, get_args, overload

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.errors import SceneError, suggestion
from physics.model.amounts import check_amounts
from physics.model.collector import collector_paused
from physics.model.events import Event
from physics.model.faults import find_fault, kinds_within, place_of, place_of_item
from physics.model.fields import GateField
from physics.model.fracture import Fracture
from physics.model.joints import PathJoint
from physics.model.keys import Spec, keys_of, type_name
from physics.model.nodes import Node, check_ends, figure_of_bone, stem_of, whole_of_piece
from physics.model.scene import FORMAT, NODE_LISTS, Scene, free_names
from physics.model.shorthands import spelt_out

SpecT = TypeVar("SpecT", bound=Spec)

_OTHER_NODES: Final[Any] = functools.reduce(operator.or_, (kind for kind in get_args(Node) if kind is not PathJoint))
_NODES_BY_TAG: Final = {type_name(kind): kind for kind in get_args(_OTHER_NODES)}
_STARTS_WITH_KEY: Final = re.compile(r"[\w.]+: ")
_DEEPEST_KEY: Final = 10
_type_info: Final = functools.cache(msgspec.inspect.type_info)


@overload
def checked(value: object, kind: type[SpecT], place: str = "") -> SpecT: ...
@overload
def checked(value: object, kind: UnionType, place: str = "") -> Any: ...
def checked(value: object, kind: type[Spec] | UnionType, place: str = "") -> Any:
    """Return a fresh, valid spec of `kind`, from plain data or another spec. `place` starts each message."""
    return _converted(plain_data(value, place), kind, place)


@collector_paused()
def checked_scene(value: object) -> Scene:
    """Return a valid scene, in which every node has a name of its own and events name things that exist."""
    data = plain_data(value)
    # A later format may have keys that this one lacks: the number explains that better than the first such key.
    if isinstance(data, dict) and isinstance(number := data.get("format"), int | float) and number != FORMAT:
        advice = " Update Ballast to open it." if number > FORMAT else ""
        raise SceneError(f"format: this version of Ballast reads format {FORMAT}, not {number}.{advice}")
    check_amounts(data)
    scene = _with_names(_converted(data, Scene, ""))
    specs = {node.name: node for node in scene.nodes} if scene.joints or scene.fields else {}
    for node in (*scene.fields, *scene.joints):
        check_ends(node, specs)
    _check_event_names(scene)
    return scene


def checked_numbers(value: ArrayLike, count: int, place: str) -> NDArray[np.float64]:
    """Return an argument as an array of `count` finite numbers, or raise SceneError."""
    try:
        numbers = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.zeros(0)
    if numbers.shape != (count,) or not np.isfinite(numbers).all():
        raise SceneError(f"{place}: it must be {('one', 'two', 'three')[count - 1]} finite numbers, not {value!r}")
    return numbers


def plain_data(value: object, place: str = "") -> Any:
    """Return a copy made of dicts, lists, tuples, text and numbers alone."""
    try:
        return msgspec.to_builtins(value, enc_hook=_plain_form)
    except RecursionError:
        raise SceneError(f"{place or 'the scene'}: it is nested too deeply, or holds itself") from None
    except (TypeError, ValueError, OverflowError) as error:
        if isinstance(error, SceneError):
            raise
        raise SceneError(f"{_place_of_odd_value(value, place) or 'the scene'}: {error}") from None


def _plain_form(value: Any) -> object:
    if hasattr(type(value), "__spec_value__"):
        return value.__spec_value__()
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, float | np.floating):
        return float(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, str | os.PathLike):
        return "".join(os.fsdecode(value))
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    given = f"the class {value.__name__}" if isinstance(value, type) else f"a Python {type(value).__name__}"
    raise TypeError(f"a scene holds numbers, text, lists and dicts, not {given}")


def _place_of_odd_value(value: object, place: str) -> str:
    """Return the innermost place whose value has no plain form."""
    if isinstance(value, msgspec.Struct):
        value = {key: item for key, item in msgspec.structs.asdict(value).items() if item is not msgspec.UNSET}
    if isinstance(value, dict):
        place = place or str(value.get("name", ""))
        inner = [(place_of(place, key), item) for key, item in value.items()]
    elif isinstance(value, list | tuple):
        inner = [(place_of_item(place, index, item), item) for index, item in enumerate(value)]
    else:
        return place
    for item_place, item in inner:
        try:
            msgspec.to_builtins(item, enc_hook=_plain_form)
        except (TypeError, ValueError, OverflowError):
            return _place_of_odd_value(item, item_place)
    return place


def _converted(data: object, kind: type[Spec] | UnionType, place: str) -> Any:
    if not place and kind is not Scene and isinstance(data, dict) and isinstance(data.get("name"), str):
        place = data["name"]
    own = None  # msgspec works a union out anew for each call, which takes several times as long as the rest.
    if kind is Node:
        tag = data.get("type") if isinstance(data, dict) else None
        kind = PathJoint if tag == "path" and isinstance(data, dict) and "a" in data else _OTHER_NODES
        own = _NODES_BY_TAG.get(tag) if kind is _OTHER_NODES and isinstance(tag, str) else None
    try:
        spec = msgspec.convert(data, own or kind)
    except (msgspec.ValidationError, UnicodeError):
        data = spelt_out(_with_whole_numbers(data), _type_info(kind))
        try:
            spec = msgspec.convert(data, kind)
        except (msgspec.ValidationError, UnicodeError) as error:
            fault = find_fault(data, _type_info(kind), place)
            raise SceneError(fault or f"{place or 'the scene'}: {error}") from None
    if isinstance(spec, Scene):
        events = tuple(_with_node(event, f"events.{index}") for index, event in enumerate(spec.events))
        spec = msgspec.structs.replace(spec, events=events)
    elif isinstance(spec, Event):
        spec = _with_node(spec, place)
    try:
        _check_all(spec)
    except ValueError:  # Places take as long to spell out as the checks do, so that waits for a fault.
        _run_checks(spec, place)
        raise
    return spec


def _with_node(event: Event, place: str) -> Event:
    if event.add is None:
        return event
    return msgspec.structs.replace(event, add=_converted(event.add, Node, place_of(place, "add")))


def _with_whole_numbers(data: object, depth: int = 0) -> object:
    """Turn 8.0 into 8 throughout. Scripts and spreadsheets write counts so, and msgspec refuses them."""
    if isinstance(data, float) and data.is_integer() and abs(data) < 1e9:
        return int(data)
    if isinstance(data, dict) and depth < _DEEPEST_KEY:
        return {
            key: item if key in ("extras", "to") else _with_whole_numbers(item, depth + 1) for key, item in data.items()
        }
    if isinstance(data, list | tuple) and depth < _DEEPEST_KEY:
        return [_with_whole_numbers(item, depth + 1) for item in data]
    return data


def _check_all(spec: Spec) -> None:
    """Run the checks of a spec, and of all within it."""
    for key, default in _keys_with_specs(type(spec)):
        if (inner := getattr(spec, key)) is default:
            continue
        if type(inner) is tuple:
            for item in inner:
                _check_all(item)
        elif type(inner) is dict:
            for item in inner.values():
                _check_all(item)
        elif isinstance(inner, Spec):
            _check_all(inner)
    spec.check()


def _run_checks(spec: Spec, place: str) -> None:
    """Run the checks of a spec and of all within it, and raise a SceneError that names the place of a fault."""
    for key, default in _keys_with_specs(type(spec)):
        if (inner := getattr(spec, key)) is default:
            continue
        if isinstance(inner, Spec):
            _run_checks(inner, place_of(place, key))
        elif isinstance(inner, dict):
            for name, item in inner.items():
                _run_checks(item, place_of(place_of(place, key), name))
        elif isinstance(inner, tuple):
            within = place_of(place, key)
            for index, item in enumerate(inner):
                _run_checks(item, place_of_item(within, index, item))
    try:
        spec.check()
    except ValueError as error:
        separator = "." if _STARTS_WITH_KEY.match(str(error)) else ": "
        raise SceneError(f"{place}{separator}{error}" if place else str(error)) from None


@functools.cache
def _keys_with_specs(kind: type[Spec]) -> tuple[tuple[str, object], ...]:
    """Return the keys that may hold other specs, with their defaults."""
    return tuple(
        (name, key.default)
        for name, key in keys_of(kind).items()
        if any(isinstance(inner, msgspec.inspect.StructType) for inner in kinds_within(key.kind))
    )


def _with_names(scene: Scene) -> Scene:
    counts = Counter(node.name for node in scene.nodes)
    for name, count in counts.items():
        if name and count > 1:
            places = [
                f"{key}.{index}"
                for key in NODE_LISTS
                for index, node in enumerate(getattr(scene, key))
                if node.name == name
            ]
            raise SceneError(f'{places[1]}.name: "{name}" is the name of {places[0]} too; each name must be unique')
    if "" not in counts:
        return scene
    taken = {*counts, *(event.add.name for event in scene.events if event.add)}
    supplies: dict[str, Iterator[str]] = {}

    def named(node: Node) -> Node:
        if node.name:
            return node
        if (stem := stem_of(node)) not in supplies:
            supplies[stem] = free_names(stem, taken)
        return msgspec.structs.replace(node, name=next(supplies[stem]))

    return msgspec.structs.replace(scene, **{key: tuple(map(named, getattr(scene, key))) for key in NODE_LISTS})


def _check_event_names(scene: Scene) -> None:
    if not scene.events:
        return
    nodes = scene.all_nodes
    renamed = [
        event.to for event in scene.events if event.set and event.set.endswith(".name") and isinstance(event.to, str)
    ]
    names = dict.fromkeys([*(node.name for node in nodes), *renamed])
    figures = {node.name: node for node in nodes}
    for event in scene.events:
        # Bones and pieces go by their body's new name, and a dummy can be made breakable.
        old, _, key = (event.set or "").rpartition(".")
        if old in figures and key == "name" and isinstance(event.to, str):
            figures[event.to] = figures[old]
        elif old in figures and key == "type" and event.to == "fracture":
            figures[old] = Fracture()
    gates = dict.fromkeys([*(node.name for node in nodes if isinstance(node, GateField)), *renamed])
    for index, event in enumerate(scene.events):
        if event.when is not None and event.when not in gates:
            raise SceneError(
                f'events.{index}.when: there is no gate named "{event.when}".' + suggestion(event.when, gates)
            )
        for key, name in event.names.items():
            if name not in names and not (figure_of_bone(name, figures) or whole_of_piece(name, figures)):
                raise SceneError(f'events.{index}.{key}: nothing is named "{name}".' + suggestion(name, names))
