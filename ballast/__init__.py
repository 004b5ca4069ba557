"""Ballast from a script: all that `physics` and `scenes` export, and functions that trace, draw, film and fit.

`__init__.pyi` lists the public names for editors and type checkers. Everything else may change.
"""

import importlib
from typing import Any, Final

from ballast.notebooks import show_worlds_inline
from ballast.packages import claim

claim("physics", "scenes")
show_worlds_inline()

# The module of each name. It is imported when that is first used, since Numba and OpenGL take a while.
_MODULES: Final = {
    **{name: package for package in ("physics", "scenes") for name in importlib.import_module(package).__all__},
    "Camera": "physics.model.settings",
    "Event": "physics.model.events",
    "Video": "ballast.notebooks",
    "trace": "ballast.stepping",
}
# These need the other packages too. Until one is used, a program may have an `app` of its own.
_WITH_APP: Final = {
    **dict.fromkeys(("Fit", "fit", "sweep"), "ballast.experiments"),
    **dict.fromkeys(("picture", "record"), "ballast.filming"),
    "show": "ballast.window",
    "take_of": "ballast.takes",
}
__all__ = [*_MODULES, *_WITH_APP]


def __getattr__(name: str) -> Any:
    if name in _WITH_APP:
        claim("app", "render", "shaders")
    module = _WITH_APP.get(name) or _MODULES.get(name) or "physics.typed_handles" * name.endswith("Handle")
    if not module or not hasattr(found := importlib.import_module(module), name):
        hint = importlib.import_module("physics.errors").suggestion(name, __all__)
        raise AttributeError(f"module 'ballast' has no attribute {name!r}.{hint}")
    globals()[name] = value = getattr(found, name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
