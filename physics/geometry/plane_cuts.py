"""Cuts a solid by planes into pieces that are nearly convex.

Two places on the surface that face each other cannot be in one convex part. So each cut is by the plane that parts the
most such pairs, among those through a concave edge or across a principal axis. Lengths are shares of the solid's own.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
from manifold3d import Manifold

from physics.geometry.arrays import Floats, Integers, dots, lengths, unit
from physics.geometry.bridging import (
    FLUSH,
    Probes,
    arrays_of,
    bridging_of,
    depths_under,
    hull_planes,
    probe_surface,
    spread_evenly,
)
from physics.geometry.triangles import area_vectors, edges_of

_PROBES: Final = 400  # On one piece. Choosing its cut takes time as the square of this.
_TRIED_EDGES: Final = 64
_BATCH: Final = 500  # Triangles tested against a hull at once, so that the work stays in the processor's cache.
_LEAST_BEND: Final = 2e-3  # Radians. Files round their numbers, so no face is quite flat.
# A cut along a face passes this far over it, so that rounding leaves no film of the face on the other piece.
_CLEARANCE: Final = 0.3 * FLUSH


@dataclass(frozen=True, eq=False)
class Piece:
    """A connected piece of a solid."""

    solid: Manifold
    vertices: Floats
    triangles: Integers
    dents: Probes  # On the surface that its hull covers.
    bridging: float  # How far its hull stands off that, in tolerances.


def pieces_of(portion: Manifold, whole: Manifold) -> list[Piece]:
    """Return the connected pieces of some portion of a solid, less any that are too thin to have a hull."""
    pieces = []
    for solid in portion.decompose():
        vertices, triangles = arrays_of(solid)
        if solid.volume() > 1e-12 and len(planes := hull_planes(vertices)) >= 4:
            batches = np.array_split(vertices[triangles].mean(axis=1), len(triangles) // _BATCH + 1)
            covered = np.concatenate([depths_under(planes, batch).min(axis=1) > FLUSH for batch in batches])
            dents = probe_surface(whole, vertices, triangles[covered], _PROBES)
            pieces.append(Piece(solid, vertices, triangles, dents, bridging_of(planes, dents)))
    return pieces


def cut_pieces(pieces: list[Piece], whole: Manifold, most: int) -> list[Piece]:
    """Cut the piece that is bridged worst, until all are within tolerance or there are `most` of them."""
    pieces = list(pieces)
    # Counting the cuts ends the search even if some of them divide nothing.
    for _ in range(most - len(pieces)):
        worst = max(pieces, key=lambda piece: piece.bridging)
        if worst.bridging <= 1 or len(pieces) >= most:
            break
        plane = _best_plane(worst)
        sides = worst.solid.split_by_plane(tuple(plane[:3]), plane[3])
        pieces.remove(worst)
        pieces += [piece for side in sides for piece in pieces_of(side, whole)] or [worst]
    return pieces


def _best_plane(piece: Piece) -> Floats:
    """Return the normal and offset of the plane that parts the most pairs of probes that face each other."""
    dents = piece.dents
    weights = dents.areas / dents.tolerances
    heights = dents.normals @ dents.points.T - dots(dents.normals, dents.points)[:, None]
    clashes = (np.minimum(heights, heights.T) > FLUSH) * weights * weights[:, None]
    middle = np.average(dents.points, axis=0, weights=weights)
    spokes = dents.points - middle
    axes = np.linalg.eigh(spokes.T * weights @ spokes)[1].T[::-1]
    planes = np.concatenate([np.column_stack([axes, axes @ middle]), _planes_through_edges(piece)])
    below = (depths_under(planes, dents.points) > 0).astype(float)
    # A pair counts by how squarely it faces across the plane. Slicing a bore into rings parts many, and helps none.
    toward = dents.normals @ planes[:, :3].T
    parted = (toward * (below * (clashes @ (1 - below)) - (1 - below) * (clashes @ below))).sum(axis=0)
    # Planes through edges come last, and win a tie: they leave no step to cut again.
    return np.asarray(planes[np.flatnonzero(parted >= 0.999 * parted.max())[-1] if parted.max() > 0 else 0])


def _planes_through_edges(piece: Piece) -> Floats:
    """Return, for some of a piece's concave edges, the planes of the two faces and the one that halves their angle."""
    vertices, edges = piece.vertices, edges_of(piece.triangles)
    normals = unit(area_vectors(vertices, piece.triangles))
    left, right = normals[edges.first // 3], normals[edges.second // 3]
    starts = vertices[edges.starts[edges.first]]
    along = vertices[edges.ends[edges.first]] - starts
    bends = -np.arctan2(dots(np.cross(left, right), unit(along)), dots(left, right))
    concave = np.flatnonzero(bends > _LEAST_BEND)
    chosen = concave[spread_evenly((bends * lengths(along))[concave], _TRIED_EDGES)[0]]
    left, right, starts = left[chosen], right[chosen], starts[chosen]
    kinds = ((unit(left - right), 0.0), (left, _CLEARANCE), (right, _CLEARANCE))
    return np.concatenate([np.column_stack([normal, dots(normal, starts) + lift]) for normal, lift in kinds])
