"""Approximate convex decomposition of any closed surface, by V-HACD.

V-HACD chooses the cuts, on voxels, so its hulls stand up to a voxel proud of the mesh. Each is then replaced by the
hull of the solid that lies within it, which puts flat bases and floors exactly where the mesh has them. Last,
neighbours are merged wherever that hardly changes the shape.
"""

import heapq
import itertools
from typing import Final

import numpy as np
import vhacdx

from physics.geometry.arrays import Floats, Integers, extent_of, lengths, unit
from physics.geometry.convex_parts import THINNEST_PART, USUAL_PARTS
from physics.geometry.polytopes import hull_of, pad_thin_axes
from physics.geometry.triangles import area_vectors, winding_numbers

_VOXELS: Final = 50_000
# V-HACD halves a solid this many times, then merges; the time for that grows fourfold with each.
_MOST_CUTS: Final = 8
# Merges are judged on hulls of this many vertices, which is twice what a part usually keeps.
_JUDGED_VERTICES: Final = 80
# A merged part may stand this far outside the parts that it replaces, as a share of each side of the solid's bounds.
_MERGE_TOLERANCE: Final = 0.01
# Thin solids are stretched by up to this much first, so that their hollows are several voxels deep.
_MOST_STRETCH: Final = 8.0
# The faces that bridge a hollow are among a merged part's largest. These are probed, at these weights of their corners.
_PROBED_FACES: Final = 24
_PROBES: Final = np.array([[2, 2, 2], [3, 3, 0], [3, 0, 3], [0, 3, 3], [4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6


def voxel_parts(vertices: Floats, triangles: Integers) -> list[Floats]:
    """Split a closed, outward surface into convex parts, and return the corners of each."""
    low, size = vertices.min(axis=0), extent_of(vertices)
    sides = np.maximum(np.ptp(vertices, axis=0), size / _MOST_STRETCH)
    boxed = (vertices - low) / sides
    faces = np.column_stack([np.full(len(triangles), 3), triangles]).astype(np.uint32).ravel()
    regions = vhacdx.compute_vhacd(
        boxed,
        faces,
        maxConvexHulls=USUAL_PARTS,
        resolution=_VOXELS,
        shrinkWrap=False,
        maxRecursionDepth=_MOST_CUTS,
        maxNumVerticesPerCH=64,
        asyncACD=False,
    )
    corners = boxed[triangles]
    pieces = [_solid_within(np.asarray(region), corners) for region, _ in regions]
    parts = [hull_of(pad_thin_axes(points, THINNEST_PART))[0] for points in pieces if len(points) >= 3]
    return [part * sides + low for part in _merge_parts(parts) or [boxed]]


def _planes(points: Floats) -> tuple[Floats, Floats]:
    """Return the normals and offsets of the points' hull, which is where normals · x ≤ offsets."""
    vertices, triangles = hull_of(points)
    areas = area_vectors(vertices, triangles)
    normals = unit(areas[lengths(areas) > 1e-14])
    return normals, (vertices @ normals.T).max(axis=0)


def _solid_within(region: Floats, corners: Floats) -> Floats:
    """Return points whose hull is that of the solid, given as triangles (m, 3, 3), inside the hull of `region`."""
    overlaps = (corners.max(axis=1) >= region.min(axis=0)) & (corners.min(axis=1) <= region.max(axis=0))
    pieces = corners[overlaps.all(axis=1)]
    for normal, offset in zip(*_planes(region), strict=True):
        pieces = _clip_triangles(pieces, normal, offset)
    column = corners[overlaps[:, :2].all(axis=1)]
    buried = region[winding_numbers(region, column) > 0] if len(column) else region[:0]
    return np.concatenate([pieces.reshape(-1, 3), buried])


def _clip_triangles(corners: Floats, normal: Floats, offset: float) -> Floats:
    """Clip triangles (m, 3, 3) by a plane, and return what lies below it."""
    heights = (corners.reshape(-1, 3) @ normal).reshape(-1, 3) - offset
    above = heights > 1e-9
    counts = above.sum(axis=1)
    kept = [corners[counts == 0]]
    for count in (1, 2):
        rows = np.flatnonzero(counts == count)[:, None]
        # Corner a is alone on its side of the plane.
        order = ((above[rows[:, 0]] == (count == 1)).argmax(axis=1)[:, None] + [0, 1, 2]) % 3
        (a, b, c), (ha, hb, hc) = corners[rows, order].transpose(1, 0, 2), heights[rows, order].T[..., None]
        ab, ac = a + (b - a) * np.clip(ha / (ha - hb), 0, 1), a + (c - a) * np.clip(ha / (ha - hc), 0, 1)
        kept += [np.stack(piece, axis=1) for piece in ([(ab, b, c), (ab, c, ac)] if count == 1 else [(a, ab, ac)])]
    return np.concatenate(kept)


def _merge_parts(parts: list[Floats]) -> list[Floats]:
    """Merge pairs of parts, the best fit first. Each is measured against the first parts, so errors do not add up."""
    planes = [np.column_stack(_planes(hull_of(part, _JUDGED_VERTICES)[0])) for part in parts]
    live = dict(enumerate(parts))
    offers: list[tuple[float, int, int]] = []

    def offer(first: int, second: int) -> None:
        a, b = live[first], live[second]
        if np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)).max() > _MERGE_TOLERANCE:
            return
        vertices, triangles = hull_of(np.concatenate([a, b]), _JUDGED_VERTICES)
        largest = np.argsort(-lengths(area_vectors(vertices, triangles)), kind="stable")[:_PROBED_FACES]
        probes = (_PROBES @ vertices[triangles[largest]]).reshape(-1, 3).T
        gap = np.min([(part[:, :3] @ probes - part[:, 3:]).max(axis=0) for part in planes], axis=0).max()
        if gap <= _MERGE_TOLERANCE:
            heapq.heappush(offers, (gap, first, second))

    for pair in itertools.combinations(live, 2):
        offer(*pair)
    numbers = itertools.count(len(parts))
    while offers:
        _, first, second = heapq.heappop(offers)
        if first in live and second in live:
            joined = hull_of(np.concatenate([live.pop(first), live.pop(second)]))[0]
            others, number = list(live), next(numbers)
            live[number] = joined
            for other in others:
                offer(other, number)
    return list(live.values())
