"""Names the cache folder of a module's kernels after all that they were compiled from. It does not import Numba."""

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import re
import sys
from pathlib import Path

from physics.cache_folder import cache_folder

PACKAGE = Path(__file__).parent.parent
_NUMBA_SWITCHES = ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "BOUNDSCHECK", "OPT")


@functools.cache
def _source(file: Path) -> str:
    return file.read_text(encoding="utf-8")


@functools.cache
def _imports_of(file: Path) -> tuple[Path, ...]:
    names = re.findall(r"^from physics\.([\w.]+) import", _source(file), re.MULTILINE)
    return tuple(PACKAGE.joinpath(*name.split(".")).with_suffix(".py") for name in names)


def imported_files(file: Path) -> set[Path]:
    """Return `file` and the engine's modules that it imports, directly or not."""
    found, waiting = set(), [file]
    while waiting:
        if (current := waiting.pop()) not in found:
            found.add(current)
            waiting += _imports_of(current)
    return found


def kernel_files() -> list[Path]:
    """Return the engine's modules that define kernels."""
    return [file for file in sorted(PACKAGE.rglob("*.py")) if kernel_names(file)]


def kernel_names(file: Path) -> list[str]:
    """Return the names of a module's kernels, from its text alone."""
    return re.findall(r"^@kernel\ndef (\w+)", _source(file), re.MULTILINE)


def _processor() -> str:
    """Describe the processor as LLVM does: code that was compiled for one may not run on another."""
    from llvmlite import binding

    features = ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system.
        features = binding.get_host_cpu_features().flatten()
    return f"{binding.get_process_triple()} {binding.get_host_cpu_name()} {features}"


@functools.cache
def _toolchain() -> str:
    switches = [os.environ.get(f"NUMBA_{name}") for name in _NUMBA_SWITCHES]
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    return f"{sys.version} {_processor()} {versions} {switches}"


@functools.cache
def kernel_folder(file: Path) -> Path:
    """Return the folder for a module's kernels. Its name changes with their sources, the compiler and the processor."""
    digest = hashlib.sha256("\0".join([_toolchain(), *sorted(map(_source, imported_files(file)))]).encode())
    return cache_folder() / "kernels" / f"{file.stem}-{digest.hexdigest()[:16]}"


def kernel_file(source: Path, name: str) -> Path:
    """Return where the machine code of one of a module's kernels is cached."""
    return kernel_folder(source) / f"{name}.nbc"
