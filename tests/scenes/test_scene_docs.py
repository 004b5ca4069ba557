"""The page on scene files says what the code does."""

import re
import runpy
from pathlib import Path

import scenes

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "scene-files.md").read_text(encoding="utf-8")


def test_the_key_tables_are_current():
    assert runpy.run_path(str(DOCS / "key_tables.py"))["current_page"]() == PAGE, "run: python docs/key_tables.py"


def test_the_examples_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    assert scenes.load("my pool.json").title == "Pool"
    Path("a.json").write_text(re.search(r"```json\n(.*?)```", PAGE, re.S)[1])
    assert len(scenes.load("a.json").events) == 2
