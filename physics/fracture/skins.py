"""What there is to draw of pieces: their share of the whole body's surfaces, and their fresh faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from physics.fracture.breaking import carve_pieces, source_geometry_for
from physics.fracture.scratch import NOTHING
from physics.fracture.source_geometry import Triangles
from physics.geometry.arrays import Floats, Integers, dots
from physics.geometry.mass import geometries_of
from physics.model.fracture import Fracture


@dataclass(frozen=True, eq=False)
class PieceSurfaces:
    """The triangles of several pieces, in order of piece."""

    ends: Integers  # Where each piece's end.
    corners: Floats  # (n, 3, 3), in the frame of the whole body's shapes.
    sources: Integers  # The triangle of its surface that each is a part of,
    weights: Floats  # and each corner as a blend of that one's: (n, 3, 3).


def cut_skins(
    pieces: Sequence[Fracture], surfaces: Sequence[Floats], solids: Sequence[Floats]
) -> tuple[list[PieceSurfaces], PieceSurfaces]:
    """Return, for pieces of one body, what is left of each of `surfaces`, and the faces that are cut through `solids`.

    Both are triangles, (n, 3, 3). A fresh face has no source.
    """
    source = source_geometry_for(pieces[0], geometries_of(pieces[0].shapes, False, pieces[0].name))
    first = len(source.meshes)
    source = source.with_meshes(
        [*(Triangles(own, solid=False) for own in surfaces), *(Triangles(own, shown=False) for own in solids)]
    )
    carving = carve_pieces(source, pieces)
    triangles, corners = carving.triangles, carving.vertices[carving.triangles["corners"]]
    starts = np.cumsum([0, *(len(mesh.corners) for mesh in source.meshes)])

    def ends_of(chosen: Integers) -> Integers:
        return np.bincount(triangles["fragment"][chosen], minlength=len(pieces)).cumsum()

    outer = []
    for mesh, surface in enumerate(surfaces, first):
        chosen = np.flatnonzero(triangles["mesh"] == mesh)
        sources = triangles["source"][chosen] - starts[mesh]
        outer.append(
            PieceSurfaces(ends_of(chosen), corners[chosen], sources, _weights(corners[chosen], surface[sources]))
        )
    chosen = np.flatnonzero((triangles["mesh"] >= first) & (triangles["source"] == NOTHING))
    return outer, PieceSurfaces(ends_of(chosen), corners[chosen], chosen[:0], np.empty((0, 3, 3)))


def _weights(points: Floats, triangles: Floats) -> Floats:
    origins, u, v = triangles[:, :1], triangles[:, 1:2] - triangles[:, :1], triangles[:, 2:] - triangles[:, :1]
    normals = np.cross(u, v)
    normals /= np.maximum(dots(normals, normals), 1e-300)[..., None]
    s, t = dots(points - origins, np.cross(v, normals)), dots(points - origins, np.cross(normals, u))
    return np.stack([1 - s - t, s, t], axis=-1)
