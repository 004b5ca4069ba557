"""The kinds of value that a key may hold, and what the editor and the docs can learn of a key."""

import functools
from dataclasses import dataclass
from typing import Annotated, Any, Final

import msgspec
from msgspec import Meta

# Every number has finite bounds, which also shuts out NaN. They keep products within the solver's float32.
LARGEST: Final = 1e9

Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
NonNegative = Annotated[float, Meta(ge=0, le=LARGEST)]
Share = Annotated[float, Meta(ge=0, le=1)]
Length = Annotated[float, Meta(ge=1e-5, le=1e6)]
Mass = Annotated[float, Meta(ge=1e-12, le=1e15)]
Density = Annotated[float, Meta(ge=1e-4, le=LARGEST)]
Vector = tuple[Number, Number, Number]
Size = tuple[Length, Length, Length]
Rotation = Annotated[tuple[Number, ...], Meta(min_length=3, max_length=4)]
Color = Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")]

ZERO: Final = (0.0, 0.0, 0.0)


def about(text: str, unit: str = "", slider: tuple[float, float] | None = None, group: str = "") -> Meta:
    """Describes a key. `slider` is the range that people commonly want; `group` is its heading in the editor."""
    return Meta(description=text, extra={"unit": unit, "slider": slider, "group": group})


class Spec(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, repr_omit_defaults=True
):
    """A part of a scene. Specs never change, so scenes, worlds and snapshots share them."""

    extras: Annotated[Any, about("Anything you like. Ballast keeps it and does not read it.", group="Notes")] = None

    def check(self) -> None:
        """Raise ValueError, starting with a key's name, where keys that are each valid do not fit together."""


@dataclass(frozen=True)
class Key:
    name: str
    kind: msgspec.inspect.Type
    default: Any
    required: bool
    help: str
    unit: str
    slider: tuple[float, float] | None
    group: str


@functools.cache
def keys_of(spec: type[Spec]) -> dict[str, Key]:
    """The keys of a kind of spec, in the order declared."""
    described = msgspec.inspect.type_info(spec)
    assert isinstance(described, msgspec.inspect.StructType)
    keys = {}
    for field in described.fields:
        noted = field.type
        assert isinstance(noted, msgspec.inspect.Metadata) and noted.extra and noted.extra_json_schema, field.name
        default = field.default_factory() if callable(field.default_factory) else field.default
        keys[field.name] = Key(
            field.name,
            noted.type,
            default,
            field.required,
            noted.extra_json_schema["description"],
            noted.extra["unit"],
            noted.extra["slider"],
            noted.extra["group"],
        )
    return keys


def type_name(spec: Spec | type[Spec]) -> str:
    """The `type` of a body, shape or field, as a file spells it."""
    return str(spec.__struct_config__.tag)


def check_rotation(rotation: tuple[float, ...]) -> None:
    if len(rotation) == 4 and max(map(abs, rotation)) < 1e-6:
        raise ValueError("rotation: a quaternion cannot be all zeros; [0, 0, 0, 1] is no turn")
