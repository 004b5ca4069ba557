"""Sets up a Windows Python that Wine runs."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from platforms.checks import say
from platforms.installing import ROOT, dependencies, emptied, install_python, install_wheels, is_made, mark_made
from platforms.processes import run

# pip reads `sys_platform` markers as the host's, and so would leave these out.
WINDOWS_ONLY: Final = ["colorama", "tzdata"]
DOTS_PER_INCH: Final = 120  # 125%, as on most laptops.
# No offers to install Mono or Gecko, no menu entries on the host, and no debugger that waits after a crash.
DISABLED: Final = "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d"
SETUP_SECONDS: Final = 600


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


@dataclass(frozen=True)
class Wine:
    python: tuple[str, ...]  # The command that starts it.
    variables: dict[str, str]
    profile: Path  # The Windows user's folder.

    @property
    def settings(self) -> Path:
        """Return the folder of Ballast's preferences and autosaves."""
        return self.profile / "AppData" / "Local" / "ballast"


@contextlib.contextmanager
def running_wine(folder: Path, display: str) -> Iterator[Wine]:
    """Install what is missing, and give a Wine. Its programs end with the block."""
    python, prefix = folder / "python", folder / "prefix"
    _install_python(python, folder / "wheels")
    variables = {
        "DISPLAY": display,
        "PATH": os.environ["PATH"],
        # Wine links the user's Videos and Documents to folders in the home, if it finds any there.
        "HOME": str(prefix),
        "XDG_CONFIG_HOME": str(prefix),
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": DISABLED,
    }
    try:
        _make_prefix(prefix, variables)
        (profile,) = (user for user in (prefix / "drive_c" / "users").iterdir() if user.name != "Public")
        _unlink_folders(profile)
        for_python = {
            "WINEDLLOVERRIDES": f"{DISABLED};ucrtbase=n,b",  # NumPy aborts with Wine's own ucrtbase.
            "WINEPATH": ";".join(map(windows_path, (python, python / "Library" / "bin"))),
            "PYTHONPATH": windows_path(ROOT),
            "BALLAST_CACHE": windows_path(folder / "cache"),
        }
        yield Wine(("wine", str(python / "python.exe")), variables | for_python, profile)
    finally:
        subprocess.run(["wineserver", "-k"], env=os.environ | variables, timeout=SETUP_SECONDS, check=False)


def _unlink_folders(profile: Path) -> None:
    """Put real folders in place of Desktop, Videos and the others that Wine links to the home.

    The home is the whole prefix. The links would also break if it were moved, and with no Desktop no file dialog works.
    """
    for link in [path for path in profile.iterdir() if path.is_symlink()]:
        link.unlink()
        link.mkdir()


def _install_python(python: Path, wheels: Path) -> None:
    install_python(python, "win-64")
    (python / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)  # Wine 8 aborts in it, and Python can do without.
    shutil.rmtree(python / "lib", ignore_errors=True)  # Wine would take it for Lib.
    install_wheels(wheels, dependencies() + WINDOWS_ONLY, ["win_amd64"])
    (python / "Lib" / "site-packages" / "wheels.pth").write_text(f"{windows_path(wheels)}\n", encoding="utf-8")


def _make_prefix(prefix: Path, variables: dict[str, str]) -> None:
    if is_made(prefix, recipe := f"win10 {DOTS_PER_INCH}"):
        return
    say(f"making a Windows in {emptied(prefix)}")
    scale = ["reg", "add", r"HKCU\Control Panel\Desktop", "/v", "LogPixels", "/t", "REG_DWORD", "/d", DOTS_PER_INCH]
    for command in (["wineboot", "--init"], ["winecfg", "-v", "win10"], [*scale, "/f"]):
        run(["wine", *map(str, command)], SETUP_SECONDS, variables)
    run(["wineserver", "--wait"], SETUP_SECONDS, variables)  # It writes the registry as it ends.
    mark_made(prefix, recipe)
