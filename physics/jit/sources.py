"""Names the cache folder of a module's kernels after all that they were compiled from. It does not import Numba."""

import functools
import hashlib
import importlib.metadata
import os
import platform
import re
import sys
from pathlib import Path

from physics.cache_folder import cache_folder

PACKAGE = Path(__file__).parent.parent


@functools.cache
def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def imported_files(file: Path) -> set[Path]:
    """`file` and the engine's modules that it imports, directly or not."""
    found, waiting = set(), [file]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            names = re.findall(r"^from physics\.([\w.]+) import", _source(current), re.MULTILINE)
            waiting += [PACKAGE.joinpath(*name.split(".")).with_suffix(".py") for name in names]
    return found


def kernel_files() -> list[Path]:
    return [file for file in sorted(PACKAGE.rglob("*.py")) if "\n@kernel\n" in _source(file)]


@functools.cache
def _toolchain() -> str:
    switches = [os.environ.get(f"NUMBA_{name}") for name in ("CPU_NAME", "CPU_FEATURES", "BOUNDSCHECK", "OPT")]
    return f"{sys.version} {platform.machine()} {importlib.metadata.version('numba')} {switches}"


@functools.cache
def kernel_folder(file: Path) -> Path:
    """The hash is in the folder's name: Numba writes its index before the code, so a stamp alone can pass old code."""
    digest = hashlib.sha256("\0".join([_toolchain(), *sorted(map(_source, imported_files(file)))]).encode())
    return cache_folder() / "kernels" / f"{file.stem}-{digest.hexdigest()[:16]}"
