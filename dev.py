#!/usr/bin/env python3
"""Sets Ballast up in .venv, and then runs it, tests it or checks it.

python3 dev.py run [ARGUMENT ...]     open the window; the arguments go to `ballast`
python3 dev.py test [ARGUMENT ...]    run the tests; the arguments go to pytest
python3 dev.py check                  run ruff, mypy and import-linter
python3 dev.py wheel                  build a wheel in dist/, install it afresh, and run it from another folder
python3 dev.py platforms [NAME]       run a story on a stand-in: `windows` under Wine, `arm` under qemu, or both
"""

# Only the standard library, and syntax that an old Python can read as far as the version check.
from __future__ import annotations

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = VENV / "installed-from"
OLDEST_PYTHON = (3, 11)
OLDEST_MACOS = 14

GRAPHICS_PACKAGES = ["libegl1", "libegl-mesa0", "libgl1", "libgl1-mesa-dri", "libglx-mesa0"]
TEST_PACKAGES = ["xvfb", "xdotool", "glslang-tools"]
# A process for each core. Those of one file share their fixtures, so they stay together.
WHOLE_SUITE = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
STAND_IN_PACKAGES = {
    "windows": [*GRAPHICS_PACKAGES, "xvfb", "xdotool", "openbox", "wine", "wine64"],
    "arm": ["qemu-user-static", "libc6-arm64-cross"],
}

PACKAGES = ["app", "ballast", "physics", "render", "scenes", "shaders"]
# Between them, they need the shaders, the font, and the libraries for video, plots and meshes.
WHEEL_JOBS = [
    "record pool -o pool.mp4 --seconds 0.1 --size 320x180",
    "sweep pool --vary world.drag=0,1 --seconds 0.1 --csv runs.csv --plot runs.png",
    "convert pool pool.glb --seconds 0.1",
    "run pool.glb --seconds 0.1 --csv steps.csv",
]
# It is run as physics.py. mypy reports the last comment as unused unless it knows a handle's keys.
WHEEL_SCRIPT = """import ballast

world = ballast.World()
ball = world.add(ballast.Rigid(shapes=[ballast.Sphere()], color="tomato"))
ballast.record(world, "ball.png", seconds=0.1, size=(160, 90), on_step=lambda _: ball.add_force((0, 1, 0)))
if world.time < 0:
    print(ball.velocty)  # type: ignore[attr-defined]
"""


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


def missing_wheels(system: str, machine: str, macos: str) -> str | None:
    """Return which dependencies have no wheel for a platform and what to do about it, or None if none is known to."""
    if system == "darwin" and machine != "arm64":
        return (
            "Numba and imgui-bundle have no wheels for Intel Macs. "
            "On Apple silicon, use an arm64 Python, not one that runs under Rosetta."
        )
    major = macos.partition(".")[0]
    # A Python that was built for an old macOS calls every later one 10.16.
    if system == "darwin" and major.isdecimal() and int(major) < OLDEST_MACOS and macos != "10.16":
        return f"imgui-bundle and av have no wheels for macOS {macos}. They need macOS {OLDEST_MACOS} or later."
    if system == "linux" and machine == "aarch64":
        return "moderngl has no wheel for Linux on ARM. Building it needs a C++ compiler and Python's headers."
    return None


def install_project() -> None:
    """Does nothing while pyproject.toml and the project's place are as they were at the last install."""
    wanted = f"{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes()).hexdigest()} {ROOT}"
    noted = STAMP.read_text(encoding="utf-8") if STAMP.exists() else ""
    if noted == wanted and PYTHON.exists():
        return
    if lack := missing_wheels(sys.platform, platform.machine(), platform.mac_ver()[0]):
        say(f"{lack} pip will try to build from source, which is slow and may fail.")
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
    return call(PYTHON, "-m", "pytest", *arguments or WHOLE_SUITE, folder=ROOT)


def check(arguments: list[str]) -> int:
    if arguments:
        say("check takes no arguments")
        return 2
    install_project()
    commands = [["ruff", "check", "."], ["mypy"], ["lint-imports"]]
    statuses = [call(PROGRAMS / program, *rest, folder=ROOT) for program, *rest in commands]
    return int(any(statuses))


def wheel(arguments: list[str]) -> int:
    if arguments:
        say("wheel takes no arguments")
        return 2
    install_system_packages(GRAPHICS_PACKAGES)
    install_project()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        built = build_wheel(Path(name))
        say(f"installing {built.name} in a new environment")
        venv.create(fresh := Path(name, "venv"), symlinks=os.name != "nt")
        programs, pip = fresh / PROGRAMS.name, ["-m", "pip", "--quiet", "--disable-pip-version-check"]
        (away := Path(name, "work")).mkdir()
        for script in (Path(name, "physics.py"), away / "typed.py"):
            script.write_text(WHEEL_SCRIPT, encoding="utf-8")
        commands: list[Sequence[str | Path]] = [
            [PYTHON, *pip, "--python", programs / PYTHON.name, "install", "--no-compile", built],
            [programs / PYTHON.name, "-c", "import app.window.controller.editor, app.window.ui.theme"],
            *([str(programs / "ballast"), *job.split()] for job in WHEEL_JOBS),
            [programs / PYTHON.name, Path(name, "physics.py")],
            [PYTHON, "-m", "mypy", "--strict", "--python-executable", programs / PYTHON.name, "typed.py"],
        ]
        for command in commands:
            if call(*command, folder=away):
                sys.exit(f"dev.py: with the wheel, this failed: {' '.join(map(str, command))}")
    say(f"{built} works")
    return 0


def build_wheel(scratch: Path) -> Path:
    """From a copy, since setuptools would also pack whatever an earlier build left in build/."""
    source = scratch / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    wanted = {file.relative_to(source).as_posix() for file in source.rglob("*") if file.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if call(
        PYTHON, "-m", "pip", "wheel", "--quiet", "--disable-pip-version-check", "--no-deps", source, folder=scratch
    ):
        sys.exit("dev.py: the wheel could not be built, as pip says above")
    (built,) = scratch.glob("*.whl")
    with zipfile.ZipFile(built) as archive:
        if missing := sorted(wanted - set(archive.namelist())):
            sys.exit(f"dev.py: the wheel lacks {', '.join(missing)}; see package-data in pyproject.toml")
    (ROOT / "dist").mkdir(exist_ok=True)
    return Path(shutil.copy(built, ROOT / "dist"))


def platforms(arguments: list[str]) -> int:
    if len(arguments) > 1 or not set(arguments) <= set(STAND_IN_PACKAGES):
        say(f"platforms takes {' or '.join(STAND_IN_PACKAGES)}, or no argument for both")
        return 2
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        say("the stand-ins run only on Linux on x86-64")
        return 1
    needed = [package for name in arguments or STAND_IN_PACKAGES for package in STAND_IN_PACKAGES[name]]
    if not install_system_packages(needed):
        return 1
    install_project()
    return call(PYTHON, "-m", "platforms", *arguments, folder=ROOT)


def main() -> int:
    name, *arguments = sys.argv[1:] or [""]
    commands = {"run": run, "test": test, "check": check, "wheel": wheel, "platforms": platforms}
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
