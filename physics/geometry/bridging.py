"""Measures how far a convex hull bridges the hollows of a solid, and trims it back.

Lengths here are shares of the solid's own length.
"""

from dataclasses import dataclass
from typing import Final

import numpy as np
from manifold3d import Manifold

from physics.geometry.arrays import Flags, Floats, Integers, dots, lengths, unit
from physics.geometry.polytopes import hull_of
from physics.geometry.triangles import area_vectors

# A hull may stand this far off the surface, and no farther than this share of the gap to the opposite wall. That makes
# sixteen parts of a bore, however narrow it is beside the solid.
TOLERANCE: Final = 0.005
_GAP_SHARE: Final = 0.011
# Places this near to a plane lie on it. Files often keep only six digits.
FLUSH: Final = 1e-4
# A ray that runs just under a hull's face goes far, though little is filled. It counts for this many times its cover.
_MOST_SLANT: Final = 10.0
# A face is trimmed by no more than this, nor by more than this share of its part's width, so thin walls stay closed.
_DEEPEST_TRIM: Final = 0.01
_TRIM_SHARE: Final = 1 / 3
_LEAST_ALIGNMENT: Final = 0.7  # A cosine. A face is not trimmed for the sake of a surface that looks another way.
# Each probe is tested against each face of a hull. On this many vertices, a ball's is within the tolerance.
_HULL_VERTICES: Final = 256
# Weights of a triangle's corners: its middle, and near each corner, where a hollow is deepest.
_SPOTS: Final = np.array([[10, 10, 10], [28, 1, 1], [1, 28, 1], [1, 1, 28]]) / 30


@dataclass(frozen=True, eq=False)
class Probes:
    """Points on a solid's surface, each standing for some of its area."""

    points: Floats
    normals: Floats
    areas: Floats
    gaps: Floats  # To the next wall along the normal. Infinite if there is none.
    facing: Floats  # The cosine of the angle by which that wall is out of parallel, or 0.

    @property
    def tolerances(self) -> Floats:
        """How far a hull may stand off each point."""
        return np.clip(_GAP_SHARE * self.gaps, FLUSH, TOLERANCE)

    def where(self, chosen: Flags) -> "Probes":
        """Return some of the probes."""
        return Probes(*(column[chosen] for column in vars(self).values()))


def joined_probes(groups: list[Probes]) -> Probes:
    """Return the probes of several groups as one."""
    return Probes(*map(np.concatenate, zip(*(vars(group).values() for group in groups), strict=True)))


def arrays_of(solid: Manifold) -> tuple[Floats, Integers]:
    """Return a Manifold's vertices and triangles."""
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties[:, :3], float), np.array(mesh.tri_verts, np.int64)


def hull_planes(points: Floats) -> Floats:
    """Return rows of a normal and an offset. The points' hull is where normal · x ≤ offset for all of them."""
    vertices, triangles = arrays_of(Manifold.hull_points(points))
    if len(vertices) > _HULL_VERTICES:
        vertices, triangles = hull_of(vertices, _HULL_VERTICES)
    areas = area_vectors(vertices, triangles)
    normals = unit(areas[lengths(areas) > 1e-14])
    return np.column_stack([normals, (vertices @ normals.T).max(axis=0, initial=-np.inf)])


def depths_under(planes: Floats, points: Floats) -> Floats:
    """Return how far each point (row) lies under each plane (column)."""
    return np.asarray(planes[:, 3] - points @ planes[:, :3].T)


def spread_evenly(weights: Floats, count: int) -> tuple[Integers, Floats]:
    """Choose at most `count` items in proportion to their weights. Return them, and the weight that each stands for."""
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    # Golden-ratio steps within each stratum, so that the choice does not beat with a regular mesh.
    marks = (np.arange(count) + np.arange(1, count + 1) * 0.618034 % 1) * weights.sum() / count
    chosen, times = np.unique(np.searchsorted(np.cumsum(weights)[:-1], marks), return_counts=True)
    return chosen, times * weights.sum() / count


def probe_surface(solid: Manifold, vertices: Floats, triangles: Integers, count: int) -> Probes:
    """Lay up to `count` probes on some triangles. Those that lie within the solid, as on a cut, are dropped."""
    vectors = area_vectors(vertices, triangles)
    spots = _SPOTS if len(_SPOTS) * len(triangles) <= count else _SPOTS[:1]
    sound = np.flatnonzero(lengths(vectors) > 1e-12)
    chosen, areas = spread_evenly(lengths(vectors[sound]), count)
    points = (spots @ vertices[triangles[sound[chosen]]]).reshape(-1, 3)
    normals = unit(vectors[sound[chosen]]).repeat(len(spots), axis=0)
    gaps, facing = np.full(len(points), np.inf), np.zeros(len(points))
    rays = zip((points + 1e-6 * normals).tolist(), (points + 2 * normals).tolist(), strict=True)
    for index, (start, end) in enumerate(rays):
        if hits := solid.ray_cast(start, end):
            gaps[index], facing[index] = 2 * hits[0].distance, -normals[index] @ hits[0].normal
    return Probes(points, normals, areas.repeat(len(spots)) / len(spots), gaps, facing).where(facing >= 0)


def _exits(planes: Floats, probes: Probes) -> tuple[Probes, Floats, Integers]:
    """Return the probes that a hull covers, how far along its normal each leaves the hull, and by which plane."""
    depths = depths_under(planes, probes.points)
    cover = depths.min(axis=1)
    covered = cover > FLUSH
    probes = probes.where(covered)
    runs = depths[covered] / np.maximum(probes.normals @ planes[:, :3].T, 1e-12)
    return probes, np.minimum(runs.min(axis=1), _MOST_SLANT * cover[covered]), runs.argmin(axis=1)


def bridging_of(planes: Floats, probes: Probes) -> float:
    """Return how far a hull stands off the surface at worst, in tolerances."""
    covered, runs, _ = _exits(planes, probes)
    return float((np.minimum(runs, covered.gaps) / covered.tolerances).max(initial=0.0))


def trim_bridges(corners: Floats, probes: Probes, outline: Floats) -> Floats:
    """Return the corners of a hull whose faces over a hollow are moved in, until they touch its bottom.

    The parts of a bore then lie around the true circle and not across it, so whatever fits the mesh fits them. Faces
    that touch `outline`, the corners of the whole solid's hull, or that some of the surface lies in, stay as they are.
    """
    planes = hull_planes(corners)
    covered, _, exits = _exits(planes, probes)
    aligned = dots(covered.normals, planes[exits, :3]) > _LEAST_ALIGNMENT
    trims = np.zeros(len(planes))
    np.maximum.at(trims, exits[aligned], (planes[exits, 3] - dots(covered.points, planes[exits, :3]))[aligned])
    lying = (abs(depths_under(planes, probes.points)) < FLUSH) & (probes.normals @ planes[:, :3].T > 1 - FLUSH)
    trims[lying.any(axis=0) | (depths_under(planes, outline).min(axis=0) > -FLUSH)] = 0
    trims = np.minimum(trims, np.minimum(_DEEPEST_TRIM, _TRIM_SHARE * depths_under(planes, corners).max(axis=0)))
    whole = hull = Manifold.hull_points(corners)
    for plane, trim in zip(planes[trims > 0], trims[trims > 0], strict=True):
        hull = hull.trim_by_plane(tuple(-plane[:3]), trim - plane[3])
    return arrays_of(hull if hull.volume() > whole.volume() / 2 else whole)[0]
