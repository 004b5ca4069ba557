"""GLSL files, and the one step that GLSL lacks: `#include`."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import numpy as np


def source(name: str, defines: Iterable[str] = (), constants: Mapping[str, Any] | None = None) -> str:
    """Return the whole text of a shader. Every one starts with common.glsl.

    The uniforms that are named in `constants` are declared as constants, with those values.
    Comments are left out, as they hold signs that are not in GLSL's character set.
    """
    header = "".join(f"#define {define}\n" for define in defines)
    text = f"#version 330 core\n{header}{_expanded('common.glsl')}{_expanded(name)}"
    return re.sub(r"uniform (\w+) ([\w, ]+);", lambda found: _declared(found[1], found[2], constants or {}), text)


def _declared(kind: str, names: str, constants: Mapping[str, Any]) -> str:
    return " ".join(
        f"const {kind} {name} = {kind}({', '.join(f'{part:.9e}' for part in np.ravel(constants[name]))});"
        if name in constants
        else f"uniform {kind} {name};"
        for name in names.split(", ")
    )


def _expanded(name: str) -> str:
    text = re.sub(r" *//.*", "", (files(__name__) / name).read_text(encoding="utf-8"))
    return re.sub(r'^#include "(.+)"$', lambda found: _expanded(found[1]), text, flags=re.MULTILINE)
