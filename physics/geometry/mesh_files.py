"""Mesh files, read once and shared by the engine, the renderer and the editor."""

import functools
import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Integers, extent_of, lengths, read_only
from physics.geometry.file_cache import FileCache, read_mesh_bytes, report_damage
from physics.geometry.foreign_files import foreign_kind
from physics.geometry.mesh_formats import MESH_SUFFIXES, NODE_FILES, PREPARERS, FormatError, check_coordinates
from physics.geometry.mesh_pieces import MeshMaterial, MeshPiece, piece_of
from physics.geometry.surfaces import SHEET_THICKNESS, Repair, repair_surface
from physics.geometry.triangles import area_vectors, weld_vertices
from physics.model.shapes import Mesh

__all__ = ["MESH_SUFFIXES", "MeshFile", "load_mesh", "mesh_of", "mirrored"]

_KEPT_FILES: Final = 256
# Below this, the fifth powers of lengths that inertia needs are not safe at any scale that a scene allows.
_SMALLEST_EXTENT: Final = 1e-15


@dataclass(frozen=True, eq=False)
class MeshFile:
    """The triangles of a file, in its own numbers and axes, after its nodes' transforms.

    What takes time is worked out on first use.
    """

    path: Path
    digest: str  # Of the file and its side files.
    side_files: tuple[Path, ...]  # The buffers, materials and textures that it names, all within its folder.
    metres_per_unit: float | None  # As the file declares.
    up: str | None  # "Y" or "Z", if the file or its format states it.
    bounds: Floats  # The lowest and the highest corner.
    vertices: Floats  # Welded.
    triangles: Integers
    _patches: tuple[tuple[Floats, Integers, MeshMaterial], ...]
    _reading_notices: tuple[str, ...]

    @functools.cached_property
    def pieces(self) -> tuple[MeshPiece, ...]:
        """Its parts as they are drawn, with normals and materials."""
        return tuple(piece_of(*patch) for patch in self._patches)

    @functools.cached_property
    def repair(self) -> Repair:
        """Its closed surface, and what it took to make that."""
        return repair_surface(self.vertices, self.triangles)

    @property
    def notices(self) -> tuple[str, ...]:
        """The sentences that tell the user what was missing or had to be mended."""
        notices = list(self._reading_notices)
        if self.repair.capped:
            notices.append("it has holes, which are capped to give it a volume")
        if self.repair.thickened:
            notices.append(f"it has open sheets, which count as {SHEET_THICKNESS:.0%} of its length thick")
        return tuple(f"{self.path.name}: {notice}." for notice in notices)


def load_mesh(path: str | os.PathLike[str]) -> MeshFile:
    """Read a mesh file, cached until it or a side file changes. Raise SceneError, naming the file."""
    return _MESHES.get(path)


def mesh_of(shape: Mesh) -> MeshFile:
    """Return a shape's file, mirrored as its `scale` says, and ready to be multiplied by its `scales`."""
    return mirrored(load_mesh(shape.file), shape.signs)


def mirrored(mesh: MeshFile, signs: tuple[float, float, float]) -> MeshFile:
    """Return a mesh with each axis multiplied by 1 or -1, and its triangles still facing outward."""
    return mesh if min(signs) > 0 else _mirror_image(mesh, signs)


@functools.lru_cache(_KEPT_FILES)
def _mirror_image(mesh: MeshFile, signs: tuple[float, float, float]) -> MeshFile:
    order = int(np.prod(signs))
    return replace(
        mesh,
        digest=f"{mesh.digest}{''.join('-' if sign < 0 else '+' for sign in signs)}",
        bounds=read_only(np.sort(mesh.bounds * signs, axis=0), np.float64),
        vertices=read_only(mesh.vertices * signs, np.float64),
        triangles=read_only(mesh.triangles[:, ::order], np.int64),
        _patches=tuple((points * signs, faces[:, ::order], look) for points, faces, look in mesh._patches),
    )


def _read(path: Path) -> MeshFile:
    suffix = path.suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise FormatError(
            foreign_kind(path) or f"it is not a kind of mesh that Ballast reads: {', '.join(MESH_SUFFIXES)}"
        )
    data = read_mesh_bytes(path)
    with report_damage(path):
        if suffix in NODE_FILES:
            from physics.geometry.gltf import meshes

            contents = meshes.read_contents(path, data)
        else:
            from physics.geometry import mesh_loader

            contents = mesh_loader.read_contents(path, PREPARERS[suffix](data))
    # The order in which trimesh lists nodes changes from run to run, and the same file must give the same bytes.
    contents.patches.sort(key=lambda patch: (patch[0].tobytes(), patch[1].tobytes()))
    vertices, triangles = _joined(contents.patches)
    digest = hashlib.sha256(data)
    for file in contents.side_files:
        digest.update(file.read_bytes())
    return MeshFile(
        path,
        digest.hexdigest()[:32],
        contents.side_files,
        contents.metres_per_unit,
        contents.up,
        read_only([vertices.min(axis=0), vertices.max(axis=0)], np.float64),
        read_only(vertices, np.float64),
        read_only(triangles, np.int64),
        tuple(contents.patches),
        tuple(contents.notices),
    )


def _joined(patches: list[tuple[Floats, Integers, MeshMaterial]]) -> tuple[Floats, Integers]:
    """Weld all patches into one mesh, and refuse one with no area."""
    if not patches:
        raise FormatError("it holds no triangles")
    starts = np.cumsum([0, *(len(patch[0]) for patch in patches)])
    vertices = np.concatenate([patch[0] for patch in patches])
    triangles = np.concatenate([patch[1] + start for patch, start in zip(patches, starts, strict=False)])
    check_coordinates(vertices)
    vertices, triangles = weld_vertices(vertices, triangles)
    size = extent_of(vertices)
    if size < _SMALLEST_EXTENT or lengths(area_vectors(vertices, triangles)).sum() <= 1e-7 * size**2:
        raise FormatError("its triangles have no area")
    return vertices, triangles


_MESHES: Final = FileCache(_read, lambda mesh: mesh.side_files, _KEPT_FILES)
