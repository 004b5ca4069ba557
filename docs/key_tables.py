"""Writes the key tables of scene-files.md, the JSON Schema and the type hints: python docs/key_tables.py"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final, NamedTuple, get_args

import msgspec
from msgspec import NODEFAULT
from msgspec import inspect as kinds

from physics.model.bodies import BaseBody, BaseNode
from physics.model.colors import color_names
from physics.model.cuts import Clip, SlowMotion, Title
from physics.model.events import Event
from physics.model.explaining import Chart
from physics.model.faults import allowed_values, options_of
from physics.model.fracture import Piece
from physics.model.joints import BaseJoint
from physics.model.keys import Key, Spec, keys_of, type_name
from physics.model.liquid import LiquidPose
from physics.model.look import Look
from physics.model.nodes import Body, Field, Joint, Node
from physics.model.ragdolls import BoneOverride
from physics.model.scene import FORMAT, Scene
from physics.model.settings import Camera, Keyframe, Settings
from physics.model.shapes import BaseShape, Shape
from physics.model.soft import SoftPose
from physics.model.water import Wave

PAGE: Final = Path(__file__).with_name("scene-files.md")
SCHEMA: Final = Path(__file__).parents[1] / "scenes" / "scene.schema.json"
MARK: Final = "<!-- The rest of this page is written by docs/key_tables.py. -->\n"

# The objects that have no `type`, with their headings.
_TOP_LEVEL: Final[dict[type[Spec], str]] = {
    Scene: "The scene",
    Settings: "`world`",
    Camera: "`camera`",
    Event: "An event",
}
_NESTED: Final[dict[type[Spec], str]] = {
    Keyframe: "A camera's keyframe",
    Wave: "A water's wave",
    BoneOverride: "A ragdoll's bone override",
    SoftPose: "A rope's or cloth's pose",
    Look: "Look",
    Clip: "In and out points",
    SlowMotion: "Slow motion",
    Title: "A title or caption",
    Chart: "Chart",
    LiquidPose: "A liquid's pose",
    Piece: "A fracture's piece",
}


class Family(NamedTuple):
    """The types that share a base class. Its keys have one table, to which each type links."""

    noun: str
    plural: str
    base: type[Spec]
    types: tuple[type[Spec], ...]

    @property
    def shared_title(self) -> str:
        return f"Every {self.noun}"

    def title_of(self, spec: type[Spec]) -> str:
        """Return a type's heading. Only a body's has no noun, so that the two kinds of `path` differ."""
        return f"`{type_name(spec)}`" if self.base is BaseBody else f"{self.noun.capitalize()} `{type_name(spec)}`"


_FAMILIES: Final = (
    Family("body", "bodies", BaseBody, get_args(Body)),
    Family("shape", "shapes", BaseShape, get_args(Shape)),
    Family("joint", "joints", BaseJoint, get_args(Joint)),
    Family("field", "fields", BaseNode, get_args(Field)),
)
_TITLES: Final = _TOP_LEVEL | _NESTED | {spec: family.title_of(spec) for family in _FAMILIES for spec in family.types}


def current_page() -> str:
    """Return scene-files.md, with all that follows `MARK` written anew."""
    blocks = [_index()]
    for spec, title in _TOP_LEVEL.items():
        blocks += [f"### {title}", _table(_keys(spec))]
    for family in _FAMILIES:
        blocks += [f"### {family.plural.capitalize()}", f"#### {family.shared_title}"]
        blocks.append(_table(_keys(family.base)))
        for spec in family.types:
            blocks += _type_section(family, spec)
    blocks.append("### Nested objects")
    for spec, title in _NESTED.items():
        blocks += [f"#### {title}", spec.__doc__ or "", _table(_keys(spec))]
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(blocks) + "\n"


def current_schema() -> str:
    """Return the JSON Schema of a scene, with one definition on each line."""
    _, definitions = msgspec.json.schema_components([Scene])
    definitions = _for_editors(definitions) | {"ColorName": {"enum": sorted(color_names())}}
    nodes = [{"$ref": f"#/$defs/{spec.__name__}"} for spec in get_args(Node)]
    definitions["Event"]["properties"]["add"] |= {"anyOf": [*nodes, {"type": "null"}]}
    scene = definitions.pop("Scene")
    scene["properties"]["format"]["const"] = FORMAT
    scene["properties"]["$schema"] = {"description": "Where an editor finds this schema.", "type": "string"}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", **scene, "title": "Ballast scene"}
    head |= {"allowComments": True, "allowTrailingCommas": True}

    def lines(items: dict[str, Any], indent: str) -> str:
        return ",\n".join(f'{indent}"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in items.items())

    return f'{{\n{lines(head, "  ")},\n  "$defs": {{\n{lines(definitions, "    ")}\n  }}\n}}\n'


def _for_editors(part: Any) -> Any:
    """Return a part of the schema with no OpenAPI discriminator, with colours' names, and JavaScript's patterns."""
    if isinstance(part, list):
        return [_for_editors(item) for item in part]
    if isinstance(part, dict) and "pattern" in part and part.get("type") == "string":
        hexadecimal = {key: _for_editors(value) for key, value in part.items()}
        return {"anyOf": [hexadecimal, {"$ref": "#/$defs/ColorName"}]}
    if isinstance(part, dict):
        return {key: _for_editors(value) for key, value in part.items() if key != "discriminator"}
    return part.removesuffix("\\Z") + "$" if isinstance(part, str) and part.endswith("\\Z") else part


def _index() -> str:
    rows = {"Top level": [_link(title, title) for title in _TOP_LEVEL.values()]}
    for family in _FAMILIES:
        rows[family.plural.capitalize()] = [_link(f"`{type_name(spec)}`", _TITLES[spec]) for spec in family.types]
    rows["Nested objects"] = [_link(title, title) for title in _NESTED.values()]
    return "\n".join(f"- **{group}:** {', '.join(links)}" for group, links in rows.items())


def _type_section(family: Family, spec: type[Spec]) -> list[str]:
    """Return the blocks that name every key of a type: a row for each, but for those that its whole family shares."""
    shared_rows = set(map(_row, _keys(family.base)))
    keys = [key for key in _keys(spec) if _row(key) not in shared_rows]
    # What sets the type apart comes first, ahead of what it inherits.
    keys.sort(key=lambda key: key.name not in spec.__annotations__)
    shared = ", ".join(f"`{key.name}`" for key in _keys(spec) if key not in keys)
    link = _link(f"every {family.noun}", family.shared_title)
    table = [_table(keys)] if keys else []
    return [f"#### {_TITLES[spec]}", spec.__doc__ or "", *table, f"It shares these keys with {link}: {shared}."]


def _keys(spec: type[Spec]) -> list[Key]:
    """Return a spec's keys but `extras`, which every object has and the page explains once."""
    return [key for key in keys_of(spec).values() if key.name not in keys_of(Spec)]


def _link(text: str, title: str) -> str:
    """Return a link to a heading of this page, by the anchor that GitHub gives it."""
    anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
    return f"[{text}](#{anchor})"


def _table(keys: Iterable[Key]) -> str:
    return "\n".join(["| Key | Default | Unit | Meaning | Allowed |", "|---|---|---|---|---|", *map(_row, keys)])


def _row(key: Key) -> str:
    default = "required" if key.required else "" if key.default in (None, NODEFAULT) else f"`{_shown(key.default)}`"
    return f"| `{key.name}` | {default} | {key.unit} | {key.help} | {_allowed(key.kind)} |"


def _allowed(kind: kinds.Type) -> str:
    """Say what a key may hold. Unlike the engine's messages, this describes a list's items and links to objects."""
    options = [option for option in options_of(kind) if not isinstance(option, kinds.NoneType)]
    specs: list[Any] = [option.cls for option in options if isinstance(option, kinds.StructType)]
    family = next((family for family in _FAMILIES if set(specs) == set(family.types)), None)
    words = [f"a {_link(family.noun, family.plural)}"] if family else [_object_link(spec) for spec in specs]
    for option in options:
        match option:
            case kinds.StructType():
                pass
            case kinds.DictType(value_type=item):
                words.append(f"an object, with {_allowed(item)} under each name")
            case kinds.TupleType(item_types=items):
                words.append(_list_of(str(len(items)), items[0]))
            case kinds.VarTupleType(item_type=item, min_length=least, max_length=most):
                words.append(_list_of(_count(least, most), item))
            case _:
                words.append(allowed_values(option))
    return ", or ".join(words)


def _object_link(spec: type[Spec]) -> str:
    title = _TITLES[spec]
    return _link(f"a `{type_name(spec)}`" if spec.__struct_config__.tag else title[0].lower() + title[1:], title)


def _count(least: int | None, most: int | None) -> str:
    if most is None:
        return f"{least} or more" if least else ""
    if not least or least == most:
        return f"{most:,}" if least else f"up to {most:,}"
    return f"{least} {'or' if most == least + 1 else 'to'} {most:,}"


def _list_of(count: str, item: kinds.Type) -> str:
    for kind, plural in ((kinds.FloatType, "numbers"), (kinds.StrType, "names")):
        if all(isinstance(option, kind) for option in options_of(item)):
            return f"a list of {count} {plural}" if count else f"a list of {plural}"
    return f"a list of {count}, each {_allowed(item)}" if count else f"a list, each {_allowed(item)}"


def _shown(value: object) -> str:
    if isinstance(value, Spec):
        return json.dumps({"type": type_name(value)} if value.__struct_config__.tag else {})
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
    SCHEMA.write_text(current_schema(), encoding="utf-8")
    from type_hints import FILES

    for file, current in FILES.items():
        file.write_text(current(), encoding="utf-8")
