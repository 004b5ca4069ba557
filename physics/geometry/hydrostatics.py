"""How a solid floats in still liquid, upright and heeled: its waterline, centre of buoyancy and metacentre.

All is in the body's frame, whose +Y is upright. A hull is the corners of closed, outward triangles, shaped (n, 3, 3).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.hollows import Hollow, hollows_of
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.geometry.unions import ShapeWithGeometry, welded_surface
from physics.model.shapes import Mesh

UP: Final = np.array([0.0, 1.0, 0.0])
HEELS: Final = (5, 10, 20, 30, 45, 60, 80, 100, 125, 150, 170)  # Degrees.
BEARINGS: Final = 12  # The directions in which it is heeled.
_MOST_TRIANGLES: Final = 6000  # A finer hull is heeled as a coarser copy.
_AWASH: Final = 1.0005  # With less volume to spare than this, it has no waterplane to speak of.
_GRID: Final = 32


@dataclass(frozen=True, eq=False)
class Flotation:
    """A hull that displaces some volume with one direction up."""

    level: float  # Of the waterline, along that direction.
    buoyancy: Floats  # The centre of what is under it.
    wetted: Floats  # The triangles under it.


@dataclass(frozen=True, eq=False)
class Stability:
    """Where a body's centre of mass may be for it to float upright."""

    buoyancy: Floats  # The centre of mass has to be on the vertical through this.
    metacenter: float  # The height of the lower one, about which it heels most easily.
    # By heel in degrees: with its centre of mass under this height, it comes back from up to that heel, on any side.
    highest: dict[int, float]
    keel: float
    top: float


def outer_hull(pieces: Sequence[ShapeWithGeometry]) -> Floats:
    """Return the hull of a body's shapes, without its hollows."""
    (shape, geometry), *others = pieces
    if others or geometry is None or not isinstance(shape, Mesh):
        surface = welded_surface(tuple(pieces))
        return np.asarray(surface.vertices[surface.triangles])
    turn = matrix_of(quaternion_of(shape.rotation))
    return np.asarray((geometry.surface.vertices * shape.scales @ turn.T + shape.position)[geometry.surface.triangles])


def volume_of(hull: Floats) -> float:
    return float(_cones(hull - hull[0, 0]).sum())


def flotation_of(hull: Floats, volume: float, up: Floats = UP) -> Flotation:
    """Find the waterline under which a hull has a volume, by Newton's method within a bracket."""
    heights = hull @ up
    low, high = float(heights.min()), float(heights.max())
    level, middle = low + (high - low) * min(volume / volume_of(hull), 1.0), hull[:, 0].mean(axis=0)
    for _ in range(60):
        # From a point in the waterplane, the lid that would close the wetted part has no volume.
        apex = middle + (level - middle @ up) * up
        wetted = _under(hull - apex, heights - level)
        cones = _cones(wetted)
        if abs(excess := float(cones.sum()) - volume) < 1e-6 * volume:
            break
        low, high = (low, level) if excess > 0 else (level, high)
        area = -float((_areas(wetted) @ up).sum())
        level = guess if area > 0 and low < (guess := level - excess / area) < high else (low + high) / 2
    return Flotation(level, apex + cones @ wetted.sum(axis=1) / (4 * cones.sum()), wetted + apex)


def stability_of(pieces: Sequence[ShapeWithGeometry], volume: float) -> Stability | None:
    """Return the stability of a body that displaces a volume, or None if it sinks.

    Hollows displace liquid too, unless their rims are under it. The heels end where another rim goes under.
    """
    solid, hollows = outer_hull(pieces), list(hollows_of(pieces))
    while volume_of(hull := np.concatenate([solid, *(hollow.corners for hollow in hollows)])) > volume * _AWASH:
        upright = flotation_of(hull, volume)
        if len(dry := [hollow for hollow in hollows if not _floods(hollow, UP, upright.level)]) < len(hollows):
            hollows = dry
            continue
        metacenter = float(upright.buoyancy[1]) + _least_second_moment(upright.wetted) / volume
        highest = _highest_centers(hull, hollows, volume, upright.buoyancy, metacenter)
        return Stability(upright.buoyancy, metacenter, highest, float(hull[..., 1].min()), float(hull[..., 1].max()))
    return None


def _highest_centers(
    hull: Floats, hollows: Sequence[Hollow], volume: float, upright: Floats, metacenter: float
) -> dict[int, float]:
    """Return `Stability.highest`.

    Heeled by θ towards d, the righting arm is (G − B)·(d cos θ − ŷ sin θ). It is positive while
    G.y < B.y + (G − B)·d / tan θ, which tends to the metacentre as θ does to 0.
    """
    coarse = _coarsened(hull)
    if coarse is not hull:
        volume *= volume_of(coarse) / volume_of(hull)
        upright = flotation_of(coarse, volume).buoyancy
    highest = {0: (limit := metacenter)}
    for heel in HEELS:
        angle = math.radians(heel)
        for bearing in np.arange(BEARINGS) * 2 * math.pi / BEARINGS:
            side = np.array([math.cos(bearing), 0.0, math.sin(bearing)])
            up = math.cos(angle) * UP + math.sin(angle) * side
            heeled = flotation_of(coarse, volume, up)
            if any(_floods(hollow, up, heeled.level) for hollow in hollows):
                return highest
            limit = min(limit, float(heeled.buoyancy[1] + (upright - heeled.buoyancy) @ side / math.tan(angle)))
        highest[heel] = limit
    return highest


def _floods(hollow: Hollow, up: Floats, level: float) -> bool:
    return bool((hollow.lid.vertices[hollow.lid.triangles[:, 0]] @ up < level).any())


def _least_second_moment(wetted: Floats) -> float:
    """Return the waterplane's least second moment about its centroid. Seen from below, the wetted part covers it."""
    areas, corners = -_areas(wetted)[:, 1], wetted[..., ::2]
    if areas.sum() <= 0:
        return 0.0
    corners = corners - areas @ corners.mean(axis=1) / areas.sum()
    sums = corners.sum(axis=1)
    spread = np.einsum("n,nki,nkj->ij", areas, corners, corners) + np.einsum("n,ni,nj->ij", areas, sums, sums)
    return max(float(np.linalg.eigvalsh(spread / 12)[0]), 0.0)


def _under(corners: Floats, heights: Floats) -> Floats:
    """Return the parts of triangles whose heights are below 0, as triangles that face the same way."""
    wet = heights < 0
    counts = wet.sum(axis=1)
    cut = np.flatnonzero((counts == 1) | (counts == 2))
    tip_is_wet = counts[cut] == 1
    # Each is turned so that the corner which is alone on its side comes first.
    order = ((wet[cut] == tip_is_wet[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
    (a, b, c), (ha, hb, hc) = corners[cut[:, None], order].transpose(1, 0, 2), heights[cut[:, None], order].T[..., None]
    ab, ac = a + (b - a) * ha / (ha - hb), a + (c - a) * ha / (ha - hc)
    parts = ((a, ab, ac), tip_is_wet), ((ab, b, c), ~tip_is_wet), ((ab, c, ac), ~tip_is_wet)
    return np.concatenate([corners[counts == 3], *(np.stack(part, axis=1)[kept] for part, kept in parts)])


def _areas(corners: Floats) -> Floats:
    return np.asarray(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2)


def _cones(corners: Floats) -> Floats:
    """Return the signed volume of the tetrahedron from the origin to each triangle."""
    return np.asarray(np.einsum("ni,ni->n", _areas(corners), corners[:, 0]) / 3)


def _coarsened(hull: Floats) -> Floats:
    """Return a fine hull with the corners in each cell of a grid merged, which keeps it closed."""
    if len(hull) <= _MOST_TRIANGLES:
        return hull
    points = hull.reshape(-1, 3)
    cells = ((points - points.min(axis=0)) / np.ptp(points, axis=0) * (_GRID - 1e-6)).astype(int)
    ids = cells @ (_GRID**2, _GRID, 1)
    means = np.stack([np.bincount(ids, axis) for axis in points.T], axis=1) / np.maximum(np.bincount(ids), 1)[:, None]
    triangles = ids.reshape(-1, 3)
    coarse = means[triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]]
    # Thin walls may have collapsed.
    return coarse if len(coarse) and abs(volume_of(coarse) / volume_of(hull) - 1) < 0.1 else hull
