"""Brings values that the engine has reached back within the ranges of their keys, so that they can be saved."""

import functools
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from physics.model.checking import plain_data
from physics.model.keys import Spec, keys_of

SomeSpec = TypeVar("SomeSpec", bound=Spec)


def within_ranges(spec: SomeSpec) -> SomeSpec:
    """Return the spec with each number clamped to its key's range, or the same object if all are within."""
    try:
        msgspec.convert(plain_data(spec), type(spec))
    except msgspec.ValidationError:
        return _clamped_spec(spec)
    return spec


def _clamped_spec(spec: SomeSpec) -> SomeSpec:
    keys = keys_of(type(spec)).items()
    return msgspec.structs.replace(spec, **{name: _clamped(getattr(spec, name), key.kind) for name, key in keys})


def _clamped(value: Any, kind: inspect.Type) -> Any:
    if isinstance(value, Spec):
        return _clamped_spec(value)
    match kind:
        case inspect.Metadata():
            return _clamped(value, kind.type)
        case inspect.UnionType():
            return functools.reduce(_clamped, kind.types, value)
        case inspect.FloatType() if isinstance(value, float):
            value = value if kind.ge is None else max(value, float(kind.ge))
            return value if kind.le is None else min(value, float(kind.le))
        case inspect.TupleType() if isinstance(value, tuple) and len(value) == len(kind.item_types):
            return tuple(map(_clamped, value, kind.item_types))
        case inspect.VarTupleType() if isinstance(value, tuple):
            return tuple(_clamped(item, kind.item_type) for item in value)
        case inspect.DictType() if isinstance(value, dict):
            return {name: _clamped(item, kind.value_type) for name, item in value.items()}
    return value
