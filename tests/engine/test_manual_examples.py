"""The Python in the manual runs, and does what it says."""

import re
from pathlib import Path

from pytest import approx

ROOT = Path(__file__).parents[2]


def run_example(page):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec(code, names)
    return names


def test_the_readme_floats_its_crate():
    assert run_example("README.md")["crate"].submerged == approx(0.3, abs=0.02)


def test_the_python_page_swings_its_ball():
    assert 20 < run_example("docs/python.md")["world"]["pivot"].angle < 40
