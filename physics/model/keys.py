"""The kinds of value that a key may hold, and what the editor and the docs can learn of a key."""

import enum
import functools
from dataclasses import dataclass
from typing import Annotated, Any, Final, Literal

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


class Effect(enum.Flag):
    """What editing a key of a running world does. Each type's system carries it out."""

    REDRAW = enum.auto()  # It is drawn differently. With no other effect, no table is touched and nothing wakes.
    PARAMETER = enum.auto()  # The value is copied into its rows, and its contacts stay.
    POSE = enum.auto()
    MOTION = enum.auto()
    CONTACTS = enum.auto()  # Its contacts are found anew.
    LAYERS = enum.auto()  # Its collision filter is written anew.
    REBUILD = enum.auto()  # Its mass properties, colliders or constraints are worked out anew.
    LAYOUT = enum.auto()  # Its particles, bones or anchors are laid out anew, so what they had come to is lost.


# Colliders carry a body's surface and its filter, so any of these writes them anew.
REBUILDING: Final = Effect.REBUILD | Effect.CONTACTS | Effect.LAYERS

# How a key says where a joint is tied: by naming a body or another node, as a point or a direction in the world, as a
# coordinate of the joint's own, or as the extent of what it takes hold of.
TieRole = Literal["body", "point", "direction", "coordinate", "extent"]


def about(
    text: str,
    unit: str = "",
    slider: tuple[float, float] | None = None,
    group: str = "",
    effect: Effect = Effect.REBUILD,
    clears: tuple[str, ...] = (),
    own: bool = False,
    *,
    ties: TieRole | None = None,
    slow: bool = False,
    mesh_file: bool = False,
    individual: bool = False,
) -> Meta:
    """Describe a key. `Key` says what each argument means. A key that changes the look must have REDRAW."""
    extra = {"unit": unit, "slider": slider, "group": group, "effect": effect, "clears": clears, "own": own}
    extra |= {"ties": ties, "slow": slow or mesh_file, "mesh_file": mesh_file, "individual": individual}
    return Meta(description=text, extra=extra)


class Spec(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, repr_omit_defaults=True
):
    """A part of a scene. Specs never change, so scenes, worlds and snapshots share them."""

    extras: Annotated[
        Any, about("Anything you like. Ballast keeps it and does not read it.", group="Notes", effect=Effect.REDRAW)
    ] = None

    def check(self) -> None:
        """Raise ValueError, starting with a key's name, where keys that are each valid do not fit together."""


@dataclass(frozen=True)
class Key:
    """One key of a kind of spec, as `about` and its annotation declare it."""

    name: str  # As files spell it.
    kind: msgspec.inspect.Type
    default: Any
    required: bool
    help: str
    unit: str
    slider: tuple[float, float] | None  # The range that people commonly want.
    group: str  # Its heading in the editor.
    effect: Effect
    clears: tuple[str, ...]  # The keys that giving it a value sets to null, as they would contradict it.
    own: bool  # A body's pieces or bones each have their own. Any other key they take from the whole.
    ties: TieRole | None  # On a joint: the editor ties the joint anew when the key changes.
    slow: bool  # As with any `mesh_file`, a new value may mean slow work, which the editor does in the background.
    mesh_file: bool  # Text in it is the path of a mesh file, which is found from the scene's folder and saved with it.
    individual: bool  # The editor does not offer to give several nodes the same value.


@functools.cache
def keys_of(spec: type[Spec]) -> dict[str, Key]:
    """Return the keys of a kind of spec, by attribute, in the order declared."""
    described = msgspec.inspect.type_info(spec)
    assert isinstance(described, msgspec.inspect.StructType)
    keys = {}
    for field in described.fields:
        noted = field.type
        assert isinstance(noted, msgspec.inspect.Metadata) and noted.extra and noted.extra_json_schema, field.name
        default = field.default_factory() if callable(field.default_factory) else field.default
        keys[field.name] = Key(
            field.encode_name,
            noted.type,
            default,
            field.required,
            noted.extra_json_schema["description"],
            **noted.extra,
        )
    return keys


def effect_of(spec: Spec | type[Spec], key: str) -> Effect:
    """Return what editing a key does. `type`, which is no key of any spec, rebuilds and redraws."""
    declared = keys_of(spec if isinstance(spec, type) else type(spec)).get(key)
    return declared.effect if declared else Effect.REBUILD | Effect.REDRAW


@functools.cache
def keys_with(spec: type[Spec], effects: Effect) -> tuple[str, ...]:
    """Return the names of the keys that have any of some effects."""
    return tuple(key.name for key in keys_of(spec).values() if key.effect & effects)


def type_name(spec: Spec | type[Spec]) -> str:
    """Return the `type` of a body, shape or field, as a file spells it."""
    return str(spec.__struct_config__.tag)


def check_rotation(rotation: tuple[float, ...]) -> None:
    """Refuse a quaternion of no length."""
    if len(rotation) == 4 and max(map(abs, rotation)) < 1e-6:
        raise ValueError("rotation: a quaternion cannot be all zeros; [0, 0, 0, 1] is no turn")
