"""Convex decomposition of a solid, which `convex_parts.py` calls in a child process.

A solid with bores and slots, or a plain ring, is cut by planes, since its fits matter. Neighbours are then merged
where they can be, and what still bridges a hollow is trimmed. Any other solid is left to V-HACD, which makes better use
of a few parts when no number of them would be exact.
"""

import heapq
import itertools
from typing import Final

import numpy as np
from manifold3d import Manifold, ManifoldError, Mesh64

from physics.geometry.arrays import Floats, Integers, extent_of
from physics.geometry.bridging import (
    FLUSH,
    Probes,
    arrays_of,
    bridging_of,
    hull_planes,
    joined_probes,
    probe_surface,
    trim_bridges,
)
from physics.geometry.convex_parts import MOST_PARTS, THINNEST_PART, USUAL_PARTS
from physics.geometry.plane_cuts import Piece, cut_pieces, pieces_of
from physics.geometry.polytopes import MOST_VERTICES, hull_of, pad_thin_axes, principal_frame
from physics.geometry.vhacd import voxel_parts

# Contacts cost more with each vertex. Where parts are few, each may have more than this.
_PART_VERTICES, _VERTICES_IN_ALL = 40, 512
_MOST_PIECES: Final = 96  # Merging wins back about a third.
_PROBES: Final = 100  # On each piece, to judge merges by.
_JUDGED_VERTICES: Final = 48  # A merge takes time to judge with each face of its hull.
# Parts beyond the usual number are merged if that bridges by up to this many tolerances, which trimming then removes.
_SPARE_BRIDGING: Final = 2.0
# A solid has fits if this share of its hollows' area faces a wall that is parallel to within this cosine. The first
# allows for a cup's taper. The second, for a solid with a hole right through, finds the bore among a gear's teeth.
_WALLED_SHARE, _WALLED_COSINE = 0.5, 0.9
_BORE_SHARE, _BORE_COSINE = 0.05, 0.99
# Numbers of pieces, and the most tolerances that a plain ring's then bridge by. A sculpted ring is soon given up.
_RING_STAGES: Final = ((8, 8.0), (16, 2.5), (USUAL_PARTS, 1.0))
# A larger mesh is first simplified, by far less than the tolerance, as every cut reads all of a piece.
_DETAIL: Final = 4000
_MOST_TRIANGLES: Final = 200_000  # More are a scan or a sculpture, and would take many seconds to look at.


def decompose(vertices: Floats, triangles: Integers) -> list[Floats]:
    """Split a closed, outward surface into convex parts, and return the corners of each."""
    parts = _cut_parts(vertices, triangles) or voxel_parts(vertices, triangles)
    most = min(max(_PART_VERTICES, _VERTICES_IN_ALL // len(parts)), MOST_VERTICES)
    return [hull_of(pad_thin_axes(part, THINNEST_PART * extent_of(vertices)), most)[0] for part in parts]


def _cut_parts(vertices: Floats, triangles: Integers) -> list[Floats]:
    """Return the corners of the parts that cutting by planes gives, or none if that does not suit the solid."""
    if len(triangles) > _MOST_TRIANGLES:
        return []
    middle, size = vertices.mean(axis=0), principal_frame(vertices)[1].max()
    try:
        whole = Manifold(Mesh64((vertices - middle) / size, triangles.astype(np.uint64)))
    except ManifoldError:
        return []
    if len(triangles) > _DETAIL:
        whole = whole.simplify(FLUSH)
    if len(whole.decompose()) > USUAL_PARTS or not (pieces := _fine_pieces(whole)):
        return []
    sparse = joined_probes([probe_surface(whole, piece.vertices, piece.triangles, _PROBES) for piece in pieces])
    probes = joined_probes([sparse, *(piece.dents for piece in pieces)])
    parts = _merge_parts([arrays_of(piece.solid.hull())[0] for piece in pieces], probes)
    if len(parts) > MOST_PARTS:
        return []
    outline = arrays_of(whole.hull())[0]
    return [trim_bridges(part, _probes_near(part, probes), outline) * size + middle for part in parts]


def _fine_pieces(whole: Manifold) -> list[Piece]:
    """Cut up a solid that has fits, or a ring that the usual number of parts will do for. Return none for any other."""
    pieces = pieces_of(whole, whole)
    if not pieces:
        return []
    dents = joined_probes([piece.dents for piece in pieces])
    walled, bored = (dents.areas[dents.facing > cosine].sum() for cosine in (_WALLED_COSINE, _BORE_COSINE))
    is_pierced, area = any(piece.solid.genus() > 0 for piece in pieces), dents.areas.sum()
    if walled > _WALLED_SHARE * area or (is_pierced and bored > _BORE_SHARE * area):
        return cut_pieces(pieces, whole, _MOST_PIECES)
    if not is_pierced:
        return []
    for most, allowed in _RING_STAGES:
        pieces = cut_pieces(pieces, whole, most)
        if any(piece.bridging > allowed for piece in pieces):
            return []
    return pieces


def _probes_near(corners: Floats, probes: Probes) -> Probes:
    """Return the probes within some points' bounding box."""
    low, high = corners.min(axis=0) - FLUSH, corners.max(axis=0) + FLUSH
    return probes.where(((probes.points >= low) & (probes.points <= high)).all(axis=1))


def _merge_parts(parts: list[Floats], probes: Probes) -> list[Floats]:
    """Merge neighbours, the best fit first. The more parts there are, the more bridging is allowed."""
    live = dict(enumerate(parts))
    offers: list[tuple[float, int, int]] = []

    def offer(first: int, second: int) -> None:
        a, b = live[first], live[second]
        if np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)).max() <= FLUSH:
            both = np.concatenate([a, b])
            if len(both) > _JUDGED_VERTICES:
                both = hull_of(both, _JUDGED_VERTICES)[0]
            heapq.heappush(offers, (bridging_of(hull_planes(both), _probes_near(both, probes)), first, second))

    for pair in itertools.combinations(live, 2):
        offer(*pair)
    numbers = itertools.count(len(parts))
    while offers:
        bridging, first, second = heapq.heappop(offers)
        if len(live) <= MOST_PARTS and bridging > (1 if len(live) <= USUAL_PARTS else _SPARE_BRIDGING):
            break
        if first in live and second in live:
            joined = arrays_of(Manifold.hull_points(np.concatenate([live.pop(first), live.pop(second)])))[0]
            others, number = list(live), next(numbers)
            live[number] = joined
            for other in others:
                offer(other, number)
    return list(live.values())
