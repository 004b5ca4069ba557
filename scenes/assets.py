"""The mesh files that go with a scene, and their copies in NAME.assets."""

import contextlib
import filecmp
import functools
import itertools
import os
import shutil
import tempfile
import threading
from pathlib import Path

from physics.errors import SceneError
from physics.geometry.mesh_files import MESH_SUFFIXES, load_mesh
from physics.model.look import SKY_SUFFIXES
from physics.model.scene import Scene
from physics.ragdoll.skin_files import load_skin
from scenes.atomic_files import open_atomic
from scenes.mesh_paths import absolute_path, with_mesh_paths

# The cache alone lets two threads each make a folder, and the one that it does not keep is deleted while in use.
_making = threading.Lock()


@functools.cache
def _unpacking() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="ballast-")


def unpacking_folder() -> Path:
    """Return the folder for meshes that came inside another file.

    It goes when the program ends, so saving always copies from it.
    """
    with _making:
        return Path(_unpacking().name).resolve()


def meshes_of(scene: Scene) -> list[str]:
    """Return the distinct mesh paths that a scene's bodies and events name, and that of its sky's image."""
    found: list[str] = []

    def note(mesh: str) -> str:
        found.append(mesh)
        return mesh

    with_mesh_paths(scene, note)
    return found


def files_of(mesh: Path) -> list[Path]:
    """Return a mesh's path, and then those of the buffers, materials and textures that it names."""
    files = [mesh]
    # A skinned file may serve as a mesh and as a ragdoll, and each reads its own side files.
    for load in (load_mesh, load_skin):
        with contextlib.suppress(SceneError):
            files += load(mesh).side_files
    return files


def copy_to_assets(file: str, scene_path: Path) -> str:
    """Return a mesh's path from the scene's folder, after copying it to NAME.assets if it is outside that."""
    given = Path(absolute_path(file, Path()))
    mesh, folder = Path(os.path.realpath(given.parent)) / given.name, scene_path.parent
    if mesh.is_relative_to(folder) and not mesh.is_relative_to(unpacking_folder()):
        return mesh.relative_to(folder).as_posix()
    if not mesh.is_file() or mesh.suffix.lower() not in (*MESH_SUFFIXES, *SKY_SUFFIXES):
        # A lost mesh must not cost the user the rest of the scene. Nor may a scene have any other file copied.
        return mesh.as_posix()
    sources = files_of(mesh)
    assets = folder / f"{scene_path.stem}.assets"
    # Another scene may use what is there, so a different file of the same name goes in a numbered folder.
    homes = itertools.chain([assets], (assets / str(number) for number in itertools.count(2)))
    home = next(
        home
        for home in homes
        if all(_is_free_for(source, home / source.relative_to(mesh.parent)) for source in sources)
    )
    for source in sources:
        if not (copy := home / source.relative_to(mesh.parent)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with source.open("rb") as original, open_atomic(copy, expendable=True) as duplicate:
                shutil.copyfileobj(original, duplicate)
    return (home / mesh.name).relative_to(folder).as_posix()


def _is_free_for(source: Path, copy: Path) -> bool:
    return not copy.exists() or filecmp.cmp(source, copy, shallow=False)
