"""Names the kinds of file that people bring and Ballast does not read, and says what to make of each."""

import os
from pathlib import Path
from typing import Final

from physics.errors import SceneError

_ROBOT: Final = "which Ballast does not read; convert it to glTF, or use its links' meshes (STL, OBJ or DAE)"
_CAD: Final = "export it from your CAD program as STL, 3MF or glTF"
_CODE: Final = "which Ballast never runs; run it yourself, and have it write a JSON scene with ballast.save"
_KINDS: Final = {
    ".urdf .xacro": f"a URDF robot description, {_ROBOT}",
    ".mjcf": f"an MJCF model for MuJoCo, {_ROBOT}",
    ".sdf": f"an SDFormat model for Gazebo, {_ROBOT}",
    ".step .stp .p21": f"a STEP file, which holds no triangles; {_CAD}",
    ".iges .igs": f"an IGES file, which holds no triangles; {_CAD}",
    ".sldprt .sldasm .f3d .fcstd .scad .3dm": f"a CAD program's own file; {_CAD}",
    ".usd .usda .usdc .usdz": "a USD file, which Ballast does not read; convert it to glTF or FBX, as Blender can",
    ".blend .max .ma .mb .c4d": "a modelling program's own file; export it from there as glTF or FBX",
    ".py .pyw": f"a Python script, {_CODE}",
    ".ipynb": f"a Python notebook, {_CODE}",
    ".mp4 .m4v .mov .webm .mkv .avi .wmv .mpg .mpeg .ogv .gif": (
        "a video; track its motion into a CSV, with a program such as Tracker, and give that to ballast fit"
    ),
}
# An XML file is known by its root element.
_ROOTS: Final = {b"<mujoco": ".mjcf", b"<robot": ".urdf", b"<sdf": ".sdf"}


def foreign_kind(path: str | os.PathLike[str]) -> str | None:
    """Return what a file is and what to do with it, worded to follow its name; or None if it is no such file."""
    file = Path(path)
    if (suffix := file.suffix.lower()) == ".xml" and os.path.isfile(file):  # noqa: PTH113 (it never raises)
        try:
            with file.open("rb") as stream:
                start = stream.read(1 << 16).replace(b"\0", b"")  # Zeros are UTF-16's.
        except OSError:
            return None
        suffix = next((kind for root, kind in _ROOTS.items() if root in start), suffix)
    return next((f"this is {words}" for suffixes, words in _KINDS.items() if suffix in suffixes.split()), None)


def refuse_foreign(path: str | os.PathLike[str]) -> None:
    """Raise SceneError for a file of a kind that Ballast knows and does not read."""
    if kind := foreign_kind(path):
        raise SceneError(f"{path}: {kind}")
