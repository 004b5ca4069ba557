"""Loads Ballast's packages from beside this one, so that a user's file of the same name cannot stand in for them."""

import importlib.util
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, Final

_ROOT: Final = Path(__file__).resolve().parents[1]


def claim(*names: str) -> None:
    """Import some of Ballast's packages. Raise ImportError if a user's module has been imported under such a name."""
    for name in names:
        own = _ROOT / name / "__init__.py"
        file = getattr(sys.modules.get(name), "__file__", None)
        if file is None:  # At most a plain folder has been imported, such as one of scenes, and that holds no code.
            _load(name, own)
        elif Path(file).resolve() != own:
            raise _clash(name, Path(file))


def _load(name: str, file: Path) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    package = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(package)
    except BaseException:
        del sys.modules[name]
        raise
    hidden = PathFinder.find_spec(name)
    if hidden and hidden.origin and Path(hidden.origin).resolve() != file:
        _explain_misses(package, Path(hidden.origin))


def _explain_misses(package: ModuleType, hidden: Path) -> None:
    """Have a package name the user's file that it hides, if it is asked for something which that file defines."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    if script and Path(script).resolve() == hidden.resolve():
        return
    own = vars(package).get("__getattr__")

    def missing(name: str) -> Any:
        if not name.startswith("__") and name not in getattr(package, "__all__", ()) and _defines(hidden, name):
            raise _clash(package.__name__, hidden)
        if own is None:
            raise AttributeError(f"module {package.__name__!r} has no attribute {name!r}")
        return own(name)

    vars(package)["__getattr__"] = missing


def _defines(file: Path, name: str) -> bool:
    pattern = rf"^(?:(?:def|class) {name}\b|{name} *[:=])".encode()
    return bool(re.search(pattern, file.read_bytes(), re.MULTILINE))


def _clash(name: str, file: Path) -> ImportError:
    shown = file.parent if file.stem == "__init__" else file
    return ImportError(
        f'Ballast has a package named "{name}", and one program cannot import two modules of that name. '
        f"Rename {shown}, such as to my_{shown.name}."
    )
