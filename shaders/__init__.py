"""GLSL files, and the one step that GLSL lacks: `#include`."""

import re
from collections.abc import Iterable
from importlib.resources import files


def source(name: str, defines: Iterable[str] = ()) -> str:
    """Return the whole text of a shader. Every one starts with common.glsl.

    Comments are left out, as they hold signs that are not in GLSL's character set.
    """
    header = "".join(f"#define {define}\n" for define in defines)
    return f"#version 330 core\n{header}{_expanded('common.glsl')}{_expanded(name)}"


def _expanded(name: str) -> str:
    text = re.sub(r" *//.*", "", (files(__name__) / name).read_text(encoding="utf-8"))
    return re.sub(r'^#include "(.+)"$', lambda found: _expanded(found[1]), text, flags=re.MULTILINE)
