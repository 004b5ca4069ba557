"""The page on scene files says what the code does."""

import json
import re
import runpy
from pathlib import Path
from typing import get_args

import jsonschema
import pytest

import scenes
from physics.model.nodes import Node
from physics.model.shapes import Shape

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "scene-files.md").read_text(encoding="utf-8")
SCHEMA = Path(scenes.__file__).with_name("scene.schema.json").read_text(encoding="utf-8")


def test_the_key_tables_are_current():
    assert runpy.run_path(str(DOCS / "key_tables.py"))["current_page"]() == PAGE, "run: python docs/key_tables.py"


@pytest.mark.parametrize("spec", [*get_args(Node), *get_args(Shape)])
def test_a_type_names_each_of_its_keys_once_in_its_own_section(spec):
    (section,) = (part for part in PAGE.split("\n#") if f"\n\n{spec.__doc__}\n" in part)
    rows, shared = re.findall(r"^\| `(\w+)` \|", section, re.M), section.rpartition("): ")[2]
    assert sorted([*rows, *re.findall(r"`(\w+)`", shared), "extras"]) == sorted(spec.__struct_fields__)


def test_the_schema_is_current():
    assert runpy.run_path(str(DOCS / "key_tables.py"))["current_schema"]() == SCHEMA, "run: python docs/key_tables.py"


@pytest.mark.parametrize("name", ["scene.json", "take.json"])
def test_the_schema_allows_every_key(name):
    jsonschema.validate(json.loads((Path(__file__).parent / "format_1" / name).read_bytes()), json.loads(SCHEMA))


@pytest.mark.parametrize("keys", [{"drg": 1}, {"drag": -1}, {"color": "redd"}, {"position": [0, 0]}, {"type": "gate"}])
def test_the_schema_refuses_what_ballast_does(keys):
    data = {"$schema": "scene.schema.json", "bodies": [{"type": "rigid", "color": "#e8590c"}]}
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA))
    assert validator.is_valid(data) and scenes.from_dict(data).bodies
    data["bodies"][0] |= keys
    assert not validator.is_valid(data)


def test_the_examples_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    assert scenes.load("my pool.json").title == "Pool"
    Path("a.json").write_text(re.search(r"```json\n(.*?)```", PAGE, re.S)[1])
    assert len(scenes.load("a.json").events) == 2
