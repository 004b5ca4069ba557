#!/usr/bin/env python3
"""Sets Ballast up in .venv, and then runs it, tests it or checks it.

python3 dev.py run [ARGUMENT ...]     open the window; the arguments go to `ballast`
python3 dev.py test [ARGUMENT ...]    run the tests; the arguments go to pytest
python3 dev.py check                  run ruff, mypy and import-linter
"""

# Only the standard library, and syntax that an old Python can read as far as the version check.
from __future__ import annotations

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = VENV / "installed-from"
OLDEST_PYTHON = (3, 11)

GRAPHICS_PACKAGES = ["libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri", "libglx-mesa0"]
TEST_PACKAGES = ["xvfb", "xdotool"]


def say(message: str) -> None:
    print(f"dev.py: {message}", file=sys.stderr, flush=True)


def call(*command: str | Path, folder: Path | None = None) -> int:
    return subprocess.run([str(word) for word in command], cwd=folder, check=False).returncode


def is_debian() -> bool:
    return sys.platform == "linux" and bool(shutil.which("dpkg-query") and shutil.which("apt-get"))


def is_installed(package: str) -> bool:
    found = subprocess.run(
        ["dpkg-query", "--show", "--showformat=${Status}\n", package], capture_output=True, text=True, check=False
    )
    return "ok installed" in found.stdout


def install_system_packages(packages: list[str]) -> bool:
    """On Debian and Ubuntu. Anyone but root is given the line to run. Returns whether they are there now."""
    missing = [package for package in packages if not is_installed(package)] if is_debian() else []
    if not missing:
        return True
    if os.geteuid() == 0:
        say(f"installing {' '.join(missing)}")
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        call("apt-get", "update", "-qq")
        if call("apt-get", "install", "-qq", "-y", "--no-install-recommends", *missing) == 0:
            return True
    say(
        "some system packages are missing. This installs them:\n\n"
        f"    sudo apt-get update && sudo apt-get install -y {' '.join(missing)}\n"
    )
    return False


def venv_works() -> bool:
    try:
        return subprocess.run([str(PYTHON), "-m", "pip", "--version"], capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def make_venv() -> None:
    # Debian keeps ensurepip in a package of its own.
    package = f"python{sys.version_info.major}.{sys.version_info.minor}-venv"
    if not importlib.util.find_spec("ensurepip") and not install_system_packages([package]):
        sys.exit(1)
    say(f"making {VENV}")
    try:
        venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"dev.py: {VENV} could not be made ({error}). Is Python's venv module installed, with pip?")


def install_project() -> None:
    """Does nothing while pyproject.toml and the project's place are as they were at the last install."""
    wanted = f"{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes()).hexdigest()} {ROOT}"
    noted = STAMP.read_text(encoding="utf-8") if STAMP.exists() else ""
    if noted == wanted and PYTHON.exists():
        return
    # The programs in a venv hold its full path, so one that has been moved is made again.
    if (noted and noted.partition(" ")[2] != str(ROOT)) or not venv_works():
        make_venv()
    say("installing Ballast and what it needs")
    if call(
        PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".[dev]", folder=ROOT
    ):
        sys.exit("dev.py: the install failed, as pip says above. Run this again once that is mended.")
    STAMP.write_text(wanted, encoding="utf-8")


def run(arguments: list[str]) -> int:
    install_system_packages(GRAPHICS_PACKAGES)
    install_project()
    if arguments or sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY"):
        return call(PROGRAMS / "ballast", *arguments)
    video = ROOT / "opening-scene.mp4"
    say("there is no display for a window, so the opening scene is recorded")
    status = call(PROGRAMS / "ballast", "record", "pool", "-o", video, "--seconds", "5", "--size", "960x540")
    if status == 0:
        print(f"The video is at {video}")
    return status


def test(arguments: list[str]) -> int:
    install_system_packages(GRAPHICS_PACKAGES + TEST_PACKAGES)
    install_project()
    return call(PYTHON, "-m", "pytest", *arguments, folder=ROOT)


def check(arguments: list[str]) -> int:
    if arguments:
        say("check takes no arguments")
        return 2
    install_project()
    commands = [["ruff", "check", "."], ["mypy"], ["lint-imports"]]
    statuses = [call(PROGRAMS / program, *rest, folder=ROOT) for program, *rest in commands]
    return int(any(statuses))


def main() -> int:
    name, *arguments = sys.argv[1:] or [""]
    commands = {"run": run, "test": test, "check": check}
    if name not in commands:
        asked = name in ("-h", "--help")
        print(__doc__, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    if sys.version_info < OLDEST_PYTHON:
        say(f"Ballast needs Python {OLDEST_PYTHON[0]}.{OLDEST_PYTHON[1]} or later; this is {sys.version.split()[0]}")
        return 1
    try:
        return commands[name](arguments)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
