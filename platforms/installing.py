"""Installs another platform's Python, and Ballast's dependencies for it, in a folder that every checkout shares."""

import contextlib
import shutil
import sys
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Final

import platformdirs
from filelock import FileLock, Timeout

from platforms.checks import StoryError, say
from platforms.processes import run

ROOT: Final = Path(__file__).resolve().parents[1]
PYTHON_VERSION: Final = "3.12"
DOWNLOAD_SECONDS: Final = 1800
COMPILE_SECONDS: Final = 3 * 3600  # Under qemu it takes ten minutes on two cores.
COMPILE_ENGINE: Final = """
from physics.compiling import compile_kernels
compile_kernels(lambda done, total: print(f"compiled {done / total:.0%}", flush=True))
"""


@contextlib.contextmanager
def stand_in_folder(name: str) -> Iterator[Path]:
    """Hold a stand-in's folder, so that no other run changes it or stops its programs."""
    # Apart from Ballast's own cache, which may be copied whole: Wine's folder has a link to the root of the disk.
    (folder := platformdirs.user_cache_path("ballast-platforms") / name).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder.with_suffix(".lock")).acquire(timeout=0)
    except Timeout:
        raise StoryError(f"another run is using {folder}") from None
    with lock:
        yield folder


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def is_made(folder: Path, recipe: str) -> bool:
    stamp = folder / "made-from"
    return stamp.exists() and stamp.read_text(encoding="utf-8") == recipe


def mark_made(folder: Path, recipe: str) -> None:
    """Note that a folder is complete. One whose making was interrupted has no mark, and is made again."""
    (folder / "made-from").write_text(recipe, encoding="utf-8")


def install_python(folder: Path, conda_platform: str) -> None:
    if is_made(folder, PYTHON_VERSION):
        return
    if not shutil.which("micromamba"):
        raise StoryError("micromamba is needed, to fetch the stand-in's Python from conda-forge. Put it on the PATH.")
    say(f"installing Python {PYTHON_VERSION} for {conda_platform} in {folder}")
    shutil.rmtree(folder, ignore_errors=True)
    source = ["--platform", conda_platform, "--override-channels", "--channel", "conda-forge"]
    run(["micromamba", "create", "--yes", "--prefix", folder, *source, f"python={PYTHON_VERSION}"], DOWNLOAD_SECONDS)
    mark_made(folder, PYTHON_VERSION)


def dependencies() -> list[str]:
    return list(tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"])


def install_wheels(folder: Path, requirements: Sequence[str], wheel_platforms: Sequence[str]) -> None:
    """Install the wheels that the platform's users get, unless the same requirements are there already."""
    if is_made(folder, recipe := "\n".join(requirements)):
        return
    say(f"installing wheels in {folder}")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    choice = ["--only-binary=:all:", "--python-version", PYTHON_VERSION, *(f"--platform={p}" for p in wheel_platforms)]
    run([*pip, *choice, "--target", emptied(folder), *requirements], DOWNLOAD_SECONDS)
    mark_made(folder, recipe)
