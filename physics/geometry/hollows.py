"""The hollows of a solid: sealed cavities, and basins that would hold water with one side up, as a boat or a cup does.

A basin is found as on a terrain. Each vertex has a spill height, the least that a path from the outside must climb to
reach it, and those that lie under theirs line a basin. A ring's hole spills at its own bottom, so it is none.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Flags, Floats, Integers, connected_components, dots, extent_of, sums_by, unit
from physics.geometry.moments import Moments, moments_of
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.surfaces import Surface, surface_of
from physics.geometry.triangles import area_vectors, edges_of
from physics.geometry.unions import MOST_PIECES, ShapeWithGeometry, cache_key_of, three_may_meet, welded_surface
from physics.model.shapes import Mesh

MOST_HOLLOWS: Final = 32
SMALLEST_HOLLOW: Final = 0.02  # Of the solid's own volume.
_MOST_ROUNDS: Final = 4  # Of each search that repeats itself.
_UPS: Final = np.array([(0, 1, 0), (0, 0, 1), (1, 0, 0), (0, -1, 0), (0, 0, -1), (-1, 0, 0)], float)


@dataclass(frozen=True, eq=False)
class Hollow:
    """A cavity or a basin, in the body's frame."""

    lining: Surface  # The solid's own faces, so they look into the hollow.
    lid: Surface  # It looks outward. The first two corners of each triangle are on the rim. Empty, if it is sealed.
    corners: Floats  # Of both, as one closed and outward surface.
    moments: Moments


def hollows_of(pieces: Sequence[ShapeWithGeometry]) -> tuple[Hollow, ...]:
    """Find the hollows of a body's shapes, the largest first."""
    if len(pieces) > MOST_PIECES:
        return ()
    if not any(isinstance(shape, Mesh) for shape, _ in pieces) and (len(pieces) < 3 or not three_may_meet(pieces)):
        return ()  # Convex shapes enclose nothing without a corner.
    (shape, geometry), *others = pieces
    if others or geometry is None or not isinstance(shape, Mesh):
        return _hollows_of_union(cache_key_of(pieces))
    # A mesh is searched once, whatever its scale.
    surface, turn = geometry.surface, matrix_of(quaternion_of(shape.rotation))
    vertices = surface.vertices * shape.scales @ turn.T + shape.position
    return tuple(_hollow(vertices, lining) for lining in _linings(surface))


@functools.lru_cache(1024)
def _hollows_of_union(pieces: tuple[ShapeWithGeometry, ...]) -> tuple[Hollow, ...]:
    surface = welded_surface(pieces)
    return tuple(_hollow(surface.vertices, lining) for lining in _linings.__wrapped__(surface))


def _rim(lining: Integers) -> Integers:
    """Return the boundary edges (start, end) of some triangles."""
    edges = edges_of(lining)
    return np.column_stack([edges.starts[edges.uses == 1], edges.ends[edges.uses == 1]])


def _hollow(vertices: Floats, lining: Integers) -> Hollow:
    """Make a hollow of its lining, with a lid that fans from the middle of the rim."""
    rim = _rim(lining)
    points = np.vstack([vertices, vertices[rim[:, 0] if len(rim) else [0]].mean(axis=0)])
    lid = np.column_stack([rim, np.full(len(rim), len(vertices))])
    closed = surface_of(points, np.vstack([lining[:, ::-1], lid]))
    return Hollow(
        surface_of(points, lining),
        surface_of(points, lid),
        closed.vertices[closed.triangles],
        moments_of(closed.vertices, closed.triangles),
    )


@functools.lru_cache(256)
def _linings(surface: Surface) -> tuple[Integers, ...]:
    """Return the triangles that line each hollow of a surface, the largest first. No two share a triangle."""
    land = _Terrain(surface)
    found = land.cavities() + [basin for up in _UPS for basin in land.basins(up)]
    taken = np.zeros(len(land.triangles), bool)
    linings: list[Integers] = []
    for volume, faces in sorted(found, key=lambda basin: -basin[0]):
        if taken[faces].any() or len(linings) == MOST_HOLLOWS:
            continue
        lining = _best_tilt(land, volume, faces, taken) if len(_rim(land.triangles[faces])) else faces
        taken |= lining
        linings.append(land.triangles[lining])
    return tuple(linings)


def _best_tilt(land: "_Terrain", volume: float, faces: Flags, taken: Flags) -> Flags:
    """Return a basin's faces with its opening up, as one that is modelled askew then holds more."""
    for _ in range(_MOST_ROUNDS):
        opening = unit(land.areas[faces].sum(axis=0))
        basins = land.basins(opening) if abs(opening).max() < 0.9999 else []
        fuller = [(held, more) for held, more in basins if held > 1.001 * volume and (more & faces).any()]
        if not fuller or taken[fuller[0][1]].any():
            break
        volume, faces = fuller[0]
    return faces


class _Terrain:
    """A closed surface, seen as a terrain. Each hollow that it finds is a volume, and the triangles that line that."""

    def __init__(self, surface: Surface) -> None:
        self.vertices, self.triangles = surface.vertices - surface.vertices.mean(axis=0), surface.triangles.astype(int)
        self.areas = area_vectors(self.vertices, self.triangles)
        self.starts, self.ends = self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel()
        self.normals = sums_by(self.starts, np.repeat(self.areas, 3, axis=0), len(self.vertices))
        self.shells = connected_components(len(self.vertices), self.starts, self.ends)
        self.volumes = np.bincount(
            self.shells[self.triangles[:, 0]], dots(self.areas, self.vertices[self.triangles[:, 0]]) / 3
        )
        self.least = SMALLEST_HOLLOW * self.volumes.sum()

    def cavities(self) -> list[tuple[float, Flags]]:
        """Find the sealed hollows, which are the shells of negative volume."""
        of_faces = self.shells[self.triangles[:, 0]]
        return [(-self.volumes[shell], of_faces == shell) for shell in np.flatnonzero(self.volumes < -self.least)]

    def basins(self, up: Floats) -> list[tuple[float, Flags]]:
        """Find the hollows that would hold water with one direction up."""
        heights, count = self.vertices @ up, len(self.vertices)
        # A level floor or rim must be level to the last digit.
        heights = np.round(heights / (step := 1e-7 * extent_of(self.vertices))) * step
        order = np.argsort(heights, kind="stable")
        ranks = np.argsort(order)
        falls = ranks[self.ends] < ranks[self.starts]
        is_lowest = np.bincount(self.starts[falls], minlength=count) == 0
        if not (is_lowest & (self.normals @ up > 0)).any():
            return []
        outside = order[np.unique(self.shells[order], return_index=True)[1]]
        for _ in range(_MOST_ROUNDS):  # Other parts of the outside may hang down too, as a second hull does.
            spills = heights[order[self._spill_ranks(ranks, outside)]]
            sunk = spills > heights
            joins = sunk[self.starts] & sunk[self.ends]
            pools = connected_components(count, self.starts[joins], self.ends[joins])
            volumes = self._held(up, heights, spills, sunk, pools)
            feet = order[np.unique(pools[order], return_index=True)[1]][volumes < -self.least]
            if not len(feet):
                break
            outside = np.concatenate([outside, feet])
        lowest = order[ranks[self.triangles].min(axis=1)]
        return [
            (float(volumes[pool]), self._drained_into(pools == pool, falls)[lowest])
            for pool in np.flatnonzero(volumes > self.least)
        ]

    def _spill_ranks(self, ranks: Integers, outside: Integers) -> Integers:
        """Return the highest rank on each vertex's path from the outside, in the tree that keeps those lowest."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

        root = len(ranks)
        starts, ends = np.append(self.starts, outside), np.append(self.ends, np.full(len(outside), root))
        starts, ends = np.divmod(np.unique(np.minimum(starts, ends) * (root + 1) + np.maximum(starts, ends)), root + 1)
        highest = np.append(ranks, 0)
        weights = np.where(ends == root, 0.5, np.maximum(highest[starts], highest[ends]) + 1.0)
        tree = minimum_spanning_tree(csr_array((weights, (starts, ends)), shape=(root + 1, root + 1)))
        parents = breadth_first_order(tree, root, directed=False)[1]
        parents[parents < 0] = root
        while (parents != root).any():
            highest, parents = np.maximum(highest, highest[parents]), parents[parents]
        return np.asarray(highest[:root])

    def _held(self, up: Floats, heights: Floats, spills: Floats, sunk: Flags, pools: Integers) -> Floats:
        """Return the volume of each pool, up to its spill height. It is negative for a part of the outside."""
        faces = np.flatnonzero(sunk[self.triangles].any(axis=1))
        corners = np.take_along_axis(self.triangles[faces], np.argsort(heights[self.triangles[faces]], axis=1), 1)
        deep, middle, high = spills[corners[:, 0]] - heights[corners].T
        with np.errstate(divide="ignore", invalid="ignore"):
            wet_tip = deep**3 / ((deep - middle) * (deep - high))
            dry_tip = np.where(high < 0, high**3 / ((high - middle) * (high - deep)), 0.0)
        depths = np.where(deep > 0, np.where(middle > 0, deep + middle + high - dry_tip, wet_tip), 0.0) / 3
        return np.bincount(pools[corners[:, 0]], depths * (self.areas[faces] @ up), pools.max() + 1).astype(float)

    def _drained_into(self, basin: Flags, falls: Flags) -> Flags:
        """Grow a basin by the vertices from which every way down leads into it: a rim need not be level."""
        tops, bottoms = self.starts[falls], self.ends[falls]
        ways = np.bincount(tops, minlength=len(basin))
        while True:
            grown = basin | ((np.bincount(tops, basin[bottoms], len(basin)) == ways) & (ways > 0))
            if (grown == basin).all():
                return basin
            basin = grown
