"""Says in plain words why data does not fit a kind of spec. It runs only after the fast conversion has failed."""

import json
import re
from collections.abc import Iterator
from typing import Any, Final

from msgspec import inspect as kinds

from physics.errors import suggestion
from physics.model.bodies import RESERVED_NAMES
from physics.model.colors import color_names
from physics.model.scene import NODE_LISTS

_LONGEST_SHOWN: Final = 60
_PYTHON_TYPES: Final[dict[type[kinds.Type], tuple[type, ...]]] = {
    kinds.NoneType: (type(None),),
    kinds.BoolType: (bool,),
    kinds.IntType: (int,),
    kinds.FloatType: (int, float),
    kinds.StrType: (str,),
    kinds.LiteralType: (str,),
    kinds.TupleType: (list, tuple),
    kinds.VarTupleType: (list, tuple),
    kinds.StructType: (dict,),
    kinds.DictType: (dict,),
}


def place_of(place: str, key: object) -> str:
    """Return the key path of a key within a place."""
    return f"{place}.{key}" if place else str(key)


def place_of_item(place: str, index: int, item: object) -> str:
    """Return the key path of an item in a list. A scene's nodes go by their names."""
    if place in NODE_LISTS:
        name = item.get("name") if isinstance(item, dict) else getattr(item, "name", None)
        if name and isinstance(name, str) and name not in RESERVED_NAMES:
            return name
    return place_of(place, index)


def kinds_within(kind: kinds.Type) -> Iterator[kinds.Type]:
    """Yield each alternative of a kind and of its items, without entering specs."""
    for option in options_of(kind):
        yield option
        if isinstance(option, kinds.VarTupleType):
            yield from kinds_within(option.item_type)
        elif isinstance(option, kinds.DictType):
            yield from kinds_within(option.value_type)


def options_of(kind: kinds.Type) -> list[kinds.Type]:
    """Return the alternatives that a kind allows."""
    if isinstance(kind, kinds.Metadata):
        return options_of(kind.type)
    if isinstance(kind, kinds.UnionType):
        return [option for member in kind.types for option in options_of(member)]
    return [kind]


def find_fault(value: Any, kind: kinds.Type, place: str) -> str | None:
    """Return a message for the first thing in `value` that `kind` does not allow, or None."""
    options = options_of(kind)
    if any(isinstance(option, kinds.AnyType) for option in options):
        return None
    fitting = [option for option in options if type(value) in _PYTHON_TYPES[type(option)]]
    if fitting and isinstance(fitting[0], kinds.DictType):
        faults = (find_fault(item, fitting[0].value_type, place_of(place, key)) for key, item in value.items())
        return next(filter(None, faults), None)
    if fitting and isinstance(value, dict):
        return _fault_in_spec(value, [option for option in fitting if isinstance(option, kinds.StructType)], place)
    if not fitting or not _is_within_limits(value, fitting[0]):
        choices = [choice for option in fitting if isinstance(option, kinds.LiteralType) for choice in option.values]
        if fitting and isinstance(fitting[0], kinds.StrType) and fitting[0].pattern:
            choices = list(color_names())
        hint = suggestion(value, map(str, choices)) if choices else ""
        hint = f".{hint}" if "Did you mean" in hint else ""
        return f"{place or 'the scene'}: must be {allowed_values(kind)}, not {_shown(value)}{hint}"
    match fitting[0]:
        case kinds.TupleType(item_types=item_kinds):
            pass
        case kinds.VarTupleType(item_type=item_kind):
            item_kinds = (item_kind,) * len(value)
        case _:
            return None
    faults = (
        find_fault(item, item_kinds[index], place_of_item(place, index, item)) for index, item in enumerate(value)
    )
    return next(filter(None, faults), None)


def allowed_values(kind: kinds.Type) -> str:
    """Return what a kind allows, as words that follow "must be"."""
    return ", or ".join(dict.fromkeys(map(_words_for, options_of(kind))))


def _fault_in_spec(value: dict[Any, Any], specs: list[kinds.StructType], place: str) -> str | None:
    by_type = {str(spec.tag): spec for spec in specs if spec.tag is not None}
    spec = specs[0]
    if by_type and ("type" in value or len(specs) > 1):
        given = value.get("type")
        if not isinstance(given, str):
            problem = f"must be text, not {_shown(given)}" if "type" in value else "is missing"
            return f"{place_of(place, 'type')}: {problem}; give one of {', '.join(by_type)}"
        if given not in by_type:
            if "rigid" in by_type and given in ("gate", "wind", "force"):
                return f'{place_of(place, "type")}: a {given} belongs under "fields", not "bodies"'
            return f"{place_of(place, 'type')}: unknown type {_shown(given)}.{suggestion(given, by_type)}"
        spec = by_type[given]
    fields = {field.encode_name: field for field in spec.fields}
    for key, item in value.items():
        if key == "type" and by_type:
            continue
        if key not in fields:
            owner = f' for type "{spec.tag}"' if by_type else ""
            return f"{place_of(place, key)}: unknown key{owner}.{suggestion(str(key), fields)}"
        if fault := find_fault(item, fields[key].type, place_of(place, key)):
            return fault
    for field in spec.fields:
        if field.required and field.encode_name not in value:
            return f"{place_of(place, field.encode_name)}: is missing; give {allowed_values(field.type)}"
    return None


def _is_within_limits(value: Any, kind: kinds.Type) -> bool:
    match kind:
        case kinds.IntType() | kinds.FloatType():
            return (kind.ge is None or value >= kind.ge) and (kind.le is None or value <= kind.le)
        case kinds.StrType():
            return len(value) >= (kind.min_length or 0) and bool(re.search(kind.pattern or "", value))
        case kinds.LiteralType():
            return value in kind.values
        case kinds.TupleType():
            return len(value) == len(kind.item_types)
        case kinds.VarTupleType():
            return (kind.min_length or 0) <= len(value) <= (kind.max_length or len(value))
    return True


def _words_for(kind: kinds.Type) -> str:
    match kind:
        case kinds.IntType() | kinds.FloatType():
            noun = "a whole number" if isinstance(kind, kinds.IntType) else "a number"
            if kind.ge is None or kind.le is None:
                return noun
            return f"{noun} from {_number(kind.ge)} to {_number(kind.le)}"
        case kinds.StrType():
            if kind.pattern:
                return 'a colour such as "#e8590c" or "tomato"'
            return "some text" if kind.min_length else "text"
        case kinds.LiteralType():
            return "one of " + ", ".join(f'"{choice}"' for choice in kind.values)
        case kinds.TupleType():
            noun = "numbers" if isinstance(kind.item_types[0], kinds.FloatType) else "items"
            return f"a list of {len(kind.item_types)} {noun}"
        case kinds.VarTupleType():
            noun = "numbers" if isinstance(kind.item_type, kinds.FloatType) else "items"
            if kind.max_length == kind.min_length and kind.max_length:
                return f"a list of {kind.max_length} {noun}"
            if kind.max_length and not kind.min_length:
                return f"a list of at most {kind.max_length} {noun}"
            if kind.max_length:
                between = "or" if kind.max_length - 1 == kind.min_length else "to"
                return f"a list of {kind.min_length} {between} {kind.max_length} {noun}"
            return f"a list of {kind.min_length} or more {noun}" if kind.min_length else "a list"
        case kinds.StructType() | kinds.DictType():
            return "an object {…}"
        case kinds.BoolType():
            return "true or false"
        case kinds.NoneType():
            return "null"
    return "anything"


def _number(value: float) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:g}")


def _shown(value: object) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, skipkeys=True)
    except ValueError:
        return "a number that large"
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
