"""Writes the types of handles and of constructors' arguments from the scene model. key_tables.py runs this."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Final, NamedTuple, get_args

from msgspec import inspect as kinds

from physics.model.events import Event
from physics.model.faults import options_of
from physics.model.fracture import Fracture
from physics.model.keys import Key, Spec, keys_of
from physics.model.nodes import Node
from physics.model.scene import Scene
from physics.model.settings import Camera, Settings
from physics.model.shapes import Shape
from physics.model.water import Water, Wave
from physics.systems import SYSTEMS

PHYSICS: Final = Path(__file__).parents[1] / "physics"
NODES: Final[tuple[type[Spec], ...]] = get_args(Node)
CONSTRUCTED: Final = (*NODES, *get_args(Shape), Wave, Scene, Event, Camera)
NAMING_KEYS: Final = ("follow", "when", "remove", "explode", "on", "grab", "release", "fracture", "cut", "stir")

# The types of the live values that are no arrays of floats.
_READOUTS: Final = {
    **dict.fromkeys(("speed", "mass", "volume", "density", "submerged", "drag_coefficient"), "float"),
    **dict.fromkeys(("kinetic_energy", "potential_energy", "energy"), "float"),
    **dict.fromkeys(("length", "tension", "poured", "flow", "angle", "travel", "slack"), "float"),
    **dict.fromkeys(("frozen", "parked", "broken"), "bool"),
    **dict.fromkeys(("entered", "left"), "dict[Any, float]"),
    "forces": "dict[str, Floats]",
    "bones": "list[AnyHandle]",
    "pieces": "list[FractureHandle]",
    "animations": "list[str]",
    "triangles": "NDArray[np.int64]",
}
_HEAD: Final = '''"""{}

docs/key_tables.py writes this file from the keys' declarations.
"""

# ruff: noqa
# fmt: off
'''
_KEYWORDS_HEAD: Final = """
from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, Required, TypedDict

import numpy as np
from numpy.typing import NDArray

from physics.model.shapes import Shape
{imports}


class Handle(Protocol):
    def __spec_value__(self) -> Any: ...


Number = float | np.floating[Any] | np.integer[Any]
Numbers = Sequence[Number] | NDArray[Any]
Data = Mapping[str, Any]
AnyShape = Shape | Handle | Data
"""
_HANDLES_HEAD: Final = """# mypy: disable-error-code="assignment, misc, overload-overlap"

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Never, Protocol, overload

from physics.handles import Handle, Pushable, Surface

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from physics.geometry.arrays import Floats
    from physics.handles import Live
{imports}
    from physics.model.keywords import AnyShape, Data, Number, Numbers
"""


class Member(NamedTuple):
    """An attribute's annotation and docstring."""

    annotation: str
    text: str


Members = dict[str, Member]


def _union(parts: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(parts))


def _given(kind: kinds.Type) -> str:
    """Return the type of what may be given for a kind of value."""
    options = options_of(kind)
    specs = {option.cls for option in options if isinstance(option, kinds.StructType)}
    if specs == set(get_args(Shape)):
        return "AnyShape"

    def words(option: kinds.Type) -> Iterator[str]:
        match option:
            case kinds.TupleType(item_types=(item, *_)) | kinds.VarTupleType(item_type=item):
                inner = _given(item)
                rows = ["NDArray[Any]"] * ("Numbers" in inner)
                yield from ["Numbers"] if inner == "Number" else [f"Sequence[{inner}]", *rows]
            case kinds.StructType(cls=spec):
                yield spec.__name__
            case kinds.DictType():
                yield "Data"
            case kinds.IntType() | kinds.FloatType():
                yield "Number"
            case _:
                yield _plain(option)

    return _union([*(word for option in options for word in words(option)), *["Handle", "Data"] * bool(specs)])


def _plain(kind: kinds.Type) -> str:
    if isinstance(kind, kinds.LiteralType):
        return f"Literal[{', '.join(map(repr, kind.values))}]"
    names = {kinds.NoneType: "None", kinds.BoolType: "bool", kinds.IntType: "int", kinds.FloatType: "float"}
    return (names | {kinds.StrType: "str"}).get(type(kind), "Any")


def _given_for(name: str, key: Key) -> str:
    is_text = any(isinstance(option, kinds.StrType) for option in options_of(key.kind))
    is_name = is_text and (key.ties == "body" or name in NAMING_KEYS)
    return _union([_given(key.kind), *["Handle"] * is_name, *["PathLike[str]"] * (key.mesh_file and is_text)])


def _read(kind: kinds.Type) -> str:
    """Return the type that a handle gives. Null is `Any`, so that a key which a script has set needs no check."""

    def words(option: kinds.Type) -> str:
        match option:
            case kinds.TupleType(item_types=(item, *_)) | kinds.VarTupleType(item_type=item):
                inner = _read(item)
                return "list[str]" if inner == "str" else "Any" if inner == "Any" else "Floats"
            case kinds.LiteralType():
                return "str"
            case _:
                return _plain(option).replace("None", "Any")

    return _union(map(words, options_of(kind)))


def _text(key: Key) -> str:
    return f"{key.help} In {key.unit}." if key.unit else key.help


def _keywords(spec: type[Spec]) -> Members:
    return {
        name: Member(f"Required[{_given_for(name, key)}]" if key.required else _given_for(name, key), _text(key))
        for name, key in keys_of(spec).items()
    }


def _live(spec: type[Spec]) -> Members:
    """Return a handle's keys and read-outs."""
    heirs = [SYSTEMS[node].readouts[node] for node in NODES if issubclass(node, spec) and spec is not Spec]
    readouts = [name for name in (heirs[0] if heirs else ()) if all(name in own for own in heirs)]
    members = (
        {"type": Member("Live[str, str]", "As a scene file spells it.")} if spec.__struct_config__.tag_field else {}
    )
    for name, key in keys_of(spec).items():
        read = "list[ShapeHandle]" if name == "shapes" else _read(key.kind)
        read = _READOUTS.get(name, "Floats") if name in readouts else read
        members[name] = Member(f"Live[{read}, {_given_for(name, key)}]", _text(key))
    for name in readouts:
        # A solid can be turned by its quaternion.
        given = "Numbers" if name == "orientation" else "Never"
        members.setdefault(name, Member(f"Live[{_READOUTS.get(name, 'Floats')}, {given}]", ""))
    return members


def _class(name: str, bases: Iterable[str], text: str, members: Members) -> str:
    lines = [f"class {name}({', '.join(bases)}):", f'    """{text}"""', *[""] * bool(members)]
    for key, member in members.items():
        lines += [f"    {key}: {member.annotation}", *[f"    {member.text!r}"] * bool(member.text)]
    return "\n".join(lines)


def _family(
    specs: Iterable[type[Spec]], members_of: Callable[[type[Spec]], Members], may_override: bool
) -> Iterator[tuple[type[Spec], type[Spec] | None, Members]]:
    """Yield some specs and their ancestors, each with the nearest ancestor that it can extend, and what it adds."""
    for spec in dict.fromkeys(base for each in specs for base in reversed(each.__mro__) if issubclass(base, Spec)):
        own = members_of(spec)
        for parent in (base for base in spec.__mro__[1:] if issubclass(base, Spec)):
            theirs = members_of(parent)
            same = {name for name, member in theirs.items() if own[name].annotation == member.annotation}
            if may_override or len(same) == len(theirs):
                yield spec, parent, {name: member for name, member in own.items() if name not in same}
                break
        else:
            yield spec, None, own


def _with_imports(head: str, blocks: list[str], indent: str = "") -> str:
    """Return a file's text, with an import of each spec that its annotations name."""
    text = "\n\n\n".join(blocks)
    words = set(re.findall(r"(\w+)(?: \| |\) ->)", text))
    used = sorted((spec.__module__, spec.__name__) for spec in _descendants(Spec) if spec.__name__ in words)
    imports = "\n".join(f"{indent}from {module} import {name}" for module, name in used)
    return f"{head.format(imports=imports)}\n\n{text}\n"


def _descendants(base: type[Spec]) -> list[type[Spec]]:
    own = [spec for spec in base.__subclasses__() if spec.__module__.startswith("physics.model.")]
    return [*own, *(inner for spec in own for inner in _descendants(spec))]


def current_keywords() -> str:
    """Return physics/model/keywords.py."""
    blocks = [
        _class(f"{spec.__name__}Keys", [f"{parent.__name__}Keys" if parent else "TypedDict", "total=False"], text, own)
        for spec, parent, own in _family(CONSTRUCTED, _keywords, may_override=False)
        for text in [f"The arguments of `{spec.__name__}`."]
    ]
    about = "What each spec's constructor takes, for type checkers: lists and arrays for tuples, and handles for names."
    return _HEAD.format(about) + _with_imports(_KEYWORDS_HEAD, blocks)


def _merged(specs: Iterable[type[Spec]]) -> tuple[Members, Members]:
    """Return the members on which some specs agree, and the others."""
    found: dict[str, dict[str, Member]] = {}
    for spec in specs:
        for name, member in _live(spec).items():
            found.setdefault(name, {}).setdefault(member.annotation, member)
    agreed = {name: next(iter(own.values())) for name, own in found.items() if len(own) == 1}
    reads = {name: {each.partition(", ")[0] for each in own} for name, own in found.items() if name not in agreed}
    return agreed, {
        name: Member(f"{min(own)}, Any]" if len(own) == 1 and "dict" not in min(own) else "Any", "")
        for name, own in reads.items()
    }


def current_handles() -> str:
    """Return physics/typed_handles.py."""
    blocks, leaves = [], {}
    for spec, parent, own in _family((*NODES, Settings, Camera), _live, may_override=True):
        bases = [f"{parent.__name__}Handle" if parent else "Handle"]
        is_pushed = spec in NODES and "impulse" in SYSTEMS[spec].actions.get(spec, ())
        bases += ["Pushable"] * (is_pushed and parent not in NODES) + ["Surface"] * (spec is Water)
        blocks.append(_class(f"{spec.__name__}Handle", bases, f"A live `{spec.__name__}`.", own))
        leaves[spec] = f"{spec.__name__}Handle"
        leaves.pop(parent, None)
    agreed, differing = _merged(get_args(Shape))
    blocks.append(_class("ShapeHandle", ["Handle"], "A live shape of any type.", agreed | differing))
    # To a type checker it is every type at once, and `height` is a figure's key and a water's method.
    either = {"height": Member("Any", "")}
    bases = [name for spec, name in leaves.items() if spec in NODES]
    blocks.append(_class("AnyHandle", bases, "A node that was found by its name.", _merged(NODES)[1] | either))
    public = ["Handle", "AnyHandle", "ShapeHandle", *(f"{spec.__name__}Handle" for spec in (*NODES, Settings, Camera))]
    blocks.insert(0, "\n".join(["__all__ = [", *(f'    "{name}",' for name in sorted(public)), "]"]))
    overloads = [
        f"    @overload\n    def __call__(self, node: {given}) -> {name}: ..."
        for given, name in (
            *(
                (spec.__name__, f"{spec.__name__}Handle")
                for spec in sorted(NODES, key=lambda spec: spec is not Fracture)
            ),
            ("Handle | Data", "AnyHandle"),
        )
    ]
    about = '    """Add a body, a joint or a field, and return its handle."""\n'
    blocks.append("\n".join(["class Add(Protocol):", about, *overloads]))
    blocks.append(
        "def typed_add(method: Callable[..., Any]) -> Add:\n"
        '    """Tell a type checker which handle `World.add` returns for each type of node."""\n'
        "    return method"
    )
    about = "A class of handle for each type of node, so that editors complete its keys and type checkers know them."
    return _HEAD.format(about) + _with_imports(_HANDLES_HEAD, blocks, "    ")


FILES: Final = {PHYSICS / "model" / "keywords.py": current_keywords, PHYSICS / "typed_handles.py": current_handles}
