"""What may be given in place of a value: a colour's name, and a node for its name. Specs hold the plain forms only."""

from typing import Any

from msgspec import inspect as kinds

from physics.model.colors import color_names
from physics.model.faults import options_of


def spelt_out(value: Any, kind: kinds.Type) -> Any:
    """Return plain data with its shorthands replaced. It runs only after the fast conversion has failed."""
    if not isinstance(value, str | dict | list | tuple):
        return value
    for option in options_of(kind):
        match option, value:
            case kinds.StrType(pattern=str()), str():
                return color_names().get(value.lower().replace(" ", ""), value)
            case kinds.StrType(pattern=None), {"type": str(), "name": str(name)}:  # A handle has become its spec.
                return name
            case kinds.StructType(), dict() if option.tag in (None, value.get("type", option.tag)):
                known = {field.encode_name: field.type for field in option.fields}
                return {key: spelt_out(item, known[key]) if key in known else item for key, item in value.items()}
            case kinds.DictType(), dict():
                return {key: spelt_out(item, option.value_type) for key, item in value.items()}
            case kinds.VarTupleType(), list() | tuple():
                return [spelt_out(item, option.item_type) for item in value]
    return value
