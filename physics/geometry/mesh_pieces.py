"""The parts of a mesh file as they are drawn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.geometry.arrays import Floats, Integers, connected_components, dots, read_only, sums_by, unit
from physics.geometry.triangles import area_vectors, distinct_vertices, edges_of

Color = tuple[float, float, float, float]

# Faces that meet at more than this angle keep a hard edge.
_CREASE_COSINE: Final = math.cos(math.radians(40))


@dataclass(frozen=True, eq=False)
class MeshFinish:
    """What a file says of a surface besides its colour, in glTF's terms. Maps are RGBA, top row first."""

    roughness: float = 0.4
    metal: float = 0.0
    roughness_map: NDArray[np.uint8] | None = None  # Its green scales `roughness`, and its blue `metal`.
    normal_map: NDArray[np.uint8] | None = None
    normal_scale: float = 1.0
    blended: bool = False  # Its alpha is its opacity.
    cutoff: float = 0.0  # Otherwise, it has holes where its alpha is less than this.

    @property
    def has_maps(self) -> bool:
        return self.roughness_map is not None or self.normal_map is not None


def gltf_finish(
    keys: Mapping[str, Any], roughness_map: NDArray[np.uint8] | None, normal_map: NDArray[np.uint8] | None
) -> MeshFinish | None:
    """Return the finish of a glTF material, from its keys by their own names; or None if they say nothing of it.

    Without a map, a missing factor means plastic, and not glTF's rough metal: most such files only left it out.
    """
    names = "roughnessFactor", "metallicFactor", "alphaCutoff"
    mode, mapped = keys.get("alphaMode"), roughness_map is not None
    if not (
        mapped
        or normal_map is not None
        or mode in ("BLEND", "MASK")
        or any(keys.get(name) is not None for name in names)
    ):
        return None
    roughness, metal, cutoff = (
        usual if keys.get(name) is None else float(np.clip(np.nan_to_num(float(keys[name])), 0, 1))
        for name, usual in zip(names, (1.0 if mapped else MeshFinish.roughness, float(mapped), 0.5), strict=True)
    )
    scale = float(np.clip(np.nan_to_num(float(keys.get("scale", 1))), -10, 10))
    return MeshFinish(roughness, metal, roughness_map, normal_map, scale, mode == "BLEND", cutoff * (mode == "MASK"))


@dataclass(frozen=True, eq=False)
class MeshMaterial:
    """The texture and colours that a file gives to some triangles. All colours are sRGB."""

    uvs: NDArray[np.float32] | None = None
    texture: NDArray[np.uint8] | None = None
    colors: NDArray[np.uint8] | None = None
    base_color: Color | None = None
    finish: MeshFinish | None = None


@dataclass(frozen=True, eq=False)
class MeshContents:
    """All that a reader found in a file."""

    patches: list[tuple[Floats, Integers, MeshMaterial]]  # Vertices after node transforms, triangles, and their look.
    metres_per_unit: float | None
    up: str | None  # "Y" or "Z", if the file or its format states it.
    side_files: tuple[Path, ...]
    notices: list[str]


@dataclass(frozen=True, eq=False)
class MeshPiece:
    """An indexed mesh with one material, ready to draw."""

    vertices: NDArray[np.float32]
    normals: NDArray[np.float32]  # Smooth, but for creases.
    triangles: NDArray[np.uint32]
    uvs: NDArray[np.float32] | None  # From the bottom left.
    texture: NDArray[np.uint8] | None  # RGBA, top row first.
    colors: NDArray[np.uint8] | None  # RGBA, for each vertex.
    base_color: Color | None  # sRGB and alpha, from 0 to 1; None if the file gives no colour.
    finish: MeshFinish | None = None


def piece_of(vertices: Floats, triangles: Integers, look: MeshMaterial) -> MeshPiece:
    """Make a mesh ready to draw, with normals that are smooth but for creases."""
    return piece_with_sources(vertices, triangles, look)[0]


def piece_with_sources(vertices: Floats, triangles: Integers, look: MeshMaterial) -> tuple[MeshPiece, Integers]:
    """Make a mesh ready to draw, and return each new vertex's old index too.

    Vertices are split along creases, and normals are smoothed across the seams of textures.
    """
    edges = edges_of(distinct_vertices(vertices)[1][triangles])
    faces = unit(area_vectors(vertices, triangles))
    first, second = edges.first, edges.second
    wound_alike = edges.starts[first] == edges.ends[second]
    smooth = wound_alike & (dots(faces[first // 3], faces[second // 3]) > _CREASE_COSINE)
    first, second = first[smooth], second[smooth]
    # A corner has the number of the side that leaves it. A fan is the corners about one point with no crease between.
    following = np.arange(triangles.size).reshape(-1, 3)[:, [1, 2, 0]].ravel()
    fans = connected_components(
        triangles.size, np.concatenate([first, following[first]]), np.concatenate([following[second], second])
    )

    sides = unit(vertices[triangles[:, [1, 2, 0]]] - vertices[triangles])
    angles = np.arccos(np.clip(-dots(sides, sides[:, [2, 0, 1]]), -1, 1))
    normals = unit(sums_by(fans, (faces[:, None] * angles[..., None]).reshape(-1, 3), 0))
    normals[~normals.any(axis=1)] = 0, 1, 0

    _, corners, renumbered = np.unique(triangles.ravel().astype(np.int64) << 32 | fans, True, True)
    sources = triangles.ravel()[corners]
    piece = MeshPiece(
        read_only(vertices[sources], np.float32),
        read_only(normals[fans[corners]], np.float32),
        read_only(renumbered.reshape(-1, 3), np.uint32),
        None if look.uvs is None else read_only(look.uvs[sources], np.float32),
        look.texture,
        None if look.colors is None else read_only(look.colors[sources], np.uint8),
        look.base_color,
        look.finish,
    )
    return piece, sources
