"""Answers questions about solids as vessels: which have hollows, what lies in them, and what would fill them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.geometry.arrays import Flags, Floats, unit
from physics.geometry.hollows import Hollow, hollows_of
from physics.geometry.mass import pieces_of
from physics.geometry.rotations import matrix_of
from physics.geometry.triangles import area_vectors
from physics.liquid import rows
from physics.liquid.scooping import DROPS_IN_HOLLOW
from physics.model.bodies import Dummy, Solid
from physics.model.liquid import MOST_USUAL_PARTICLES, Liquid, LiquidPose
from physics.model.shapes import Plane
from physics.rigid.blueprints import MOST_DUMMY_SHAPES

FULL: Final = 0.8  # Of what a vessel holds before it runs over.
FLOODED: Final = 0.1  # Of a hollow.
LEAST_ACROSS: Final = 10  # Spacings, over a hollow's narrowest side. With fewer it holds liquid badly.
_NUDGE: Final = np.array([1.37e-7, 0.0, 2.91e-7])  # Takes points off the edges of triangles, as a share of the size.
_MOST_PLACES: Final = 4_000_000
_MOST_PAIRS: Final = 2_000_000  # Of points and triangles, at once.


@dataclass(frozen=True, eq=False)
class Vessel:
    """The hollows of a solid, in its own frame."""

    hollows: Sequence[Hollow]  # The largest first.

    @property
    def volume(self) -> float:
        return sum(hollow.moments.volume for hollow in self.hollows)

    @property
    def mouth(self) -> Floats:
        """The points of the largest hollow's rim. A sealed one has none."""
        return _rim_of(self.hollows[0])

    @property
    def opening(self) -> Floats | None:
        """The direction in which the largest hollow is open, if it is."""
        lid = self.hollows[0].lid
        return unit(area_vectors(lid.vertices, lid.triangles).sum(axis=0)) if len(lid.triangles) else None

    def holds(self, points: Floats) -> Flags:
        """Return which of some points are in a hollow."""
        return np.asarray(np.any([_inside(hollow.corners, points) for hollow in self.hollows], axis=0))


def vessel_of(tables: Tables, name: str) -> Vessel | None:
    """Return the hollows of a rigid body or a dummy. What has none, or is not in the world, gives None."""
    entry = tables.registry[name]
    if not isinstance(spec := entry.spec, Solid) or not spec.enabled or entry.is_replaced:
        return None
    if isinstance(spec, Dummy) and len(spec.shapes) > MOST_DUMMY_SHAPES:
        return None
    shapes = [shape for shape in spec.shapes if not isinstance(shape, Plane)]
    hollows = hollows_of(pieces_of(shapes, entry.blueprint.geometries)) if shapes else ()
    return Vessel(hollows) if hollows else None


def enabled_liquids(tables: Tables) -> list[str]:
    """Return the names of the free liquids that are in the world."""
    return [tables.registry.by_slot[slot].spec.name for slot in tables.store["free_liquids"]["body"].tolist()]


def particle_count(tables: Tables, name: str) -> tuple[int, float]:
    """Return how many particles a liquid has, and their spacing."""
    count, each, _ = rows.row_of(tables, tables.registry[name])
    return count, math.cbrt(each)


def may_scoop(tables: Tables) -> bool:
    """Return whether a body that can move has water in a hollow, which may become free liquid at any step."""
    hollows, body_rows = tables.store["hollow_rows"], tables.store["bodies"]
    is_wet = (hollows["flood_volume"] + hollows["held"] > 0) & ~body_rows["frozen"][hollows["body"]]
    return bool((is_wet | hollows["is_vessel"]).any() or len(tables.store["dummy_hollows"]))


def is_flooded(tables: Tables, name: str) -> bool:
    """Return whether water has run into a hollow of a rigid body."""
    hollows = tables.store["hollow_rows"]
    own = hollows[hollows["body"] == tables.registry[name].slot]
    return bool((own["flood_volume"] + own["held"] > FLOODED * own["volume"]).any())


def filling(tables: Tables, name: str, liquid: Liquid, most: float = math.inf) -> Liquid:
    """Return a liquid posed so that it fills a solid as that now stands, with at most so many cubic metres.

    This leaves an empty liquid in the world, so ask a copy.
    """
    if (vessel := vessel_of(tables, name)) is None:
        raise SceneError(f'"{name}" has no hollow to fill.')
    slot = tables.registry[name].slot
    origin, turn = bodies.positions(tables.store, slot), matrix_of(tables.store["bodies"]["orientation"][slot])
    spacing = _spacing_for(vessel)
    tables.add([replace(liquid, size=None, spacing=spacing, pose=None, position=tuple(origin.tolist()))])
    rows.lay_out(tables)
    index, filled = len(tables.store["free_liquids"]) - 1, []
    for hollow in vessel.hollows:
        places, each = _lattice_in(hollow, turn, spacing)
        if len(places):
            places = places[rows.free_places(tables, index, places + origin)]
            volume = min(FULL * len(places) * each, most * hollow.moments.volume / vessel.volume)
            filled.append(places[: round(volume / spacing**3)])
    if not sum(map(len, filled)):
        raise SceneError(f'"{name}" would hold nothing as it lies. Turn its opening up.')
    places = np.concatenate(filled)
    middle = places.mean(axis=0).round(4)
    # Laid out anew, it is a box that fits in a round vessel too.
    size = (np.ptp(places, axis=0) + spacing) * (0.7, 1.0, 0.7)
    return replace(
        liquid,
        position=tuple((origin + middle).round(6).tolist()),
        size=tuple(float(f"{side:.3g}") for side in size),
        spacing=spacing,
        pose=LiquidPose.of(spacing, np.hstack([places - middle, np.zeros_like(places)])),
    )


def _rim_of(hollow: Hollow) -> Floats:
    return np.asarray(hollow.lid.vertices[hollow.lid.triangles[:, 0]])


def _spacing_for(vessel: Vessel) -> float:
    narrowest = float(np.ptp(vessel.hollows[0].corners, axis=(0, 1)).min())
    fine = min(math.cbrt(vessel.volume / DROPS_IN_HOLLOW), narrowest / LEAST_ACROSS)
    return max(float(f"{max(fine, math.cbrt(vessel.volume / MOST_USUAL_PARTICLES)):.2g}"), 1e-5)


def _lattice_in(hollow: Hollow, turn: Floats, spacing: float) -> tuple[Floats, float]:
    """Return the points of a level lattice in a turned hollow and under its rim, the lowest first.

    The volume that each stands for comes with them.
    """
    corners = hollow.corners @ turn.T
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    high[1] = (_rim_of(hollow) @ turn[1]).min(initial=high[1])
    counts = np.round((high - low) / spacing).astype(int)
    if not 0 < counts.clip(0).prod(dtype=float) <= _MOST_PLACES:
        return np.zeros((0, 3)), 0.0
    steps = np.indices(counts[[1, 0, 2]].tolist()).reshape(3, -1).T[:, [1, 0, 2]]
    places = low + (steps + 0.5) * (high - low) / counts
    return places[_inside(corners, places)], float(np.prod((high - low) / counts))


def _inside(corners: Floats, points: Floats) -> Flags:
    """Return which points a closed surface winds round, by the triangles straight above each."""
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    near = np.flatnonzero(((points > low) & (points < high)).all(axis=1))
    near = near[points[near, 0].argsort(kind="stable")]
    places, windings = points[near] + _NUDGE * (high - low), np.zeros(len(near))
    # Each triangle meets only the run of points that its span of X takes in.
    firsts, lasts = np.searchsorted(places[:, 0], [corners[..., 0].min(axis=1), corners[..., 0].max(axis=1)])
    for batch in np.array_split(np.arange(len(corners)), (lasts - firsts).sum() // _MOST_PAIRS + 1):
        counts = lasts[batch] - firsts[batch]
        triangle = np.repeat(batch, counts)
        point = np.arange(counts.sum()) + np.repeat(firsts[batch] - counts.cumsum() + counts, counts)
        sides = corners[batch, :, 2]
        depth = places[point, 2]
        spanned = (depth >= np.repeat(sides.min(axis=1), counts)) & (depth <= np.repeat(sides.max(axis=1), counts))
        point = point[spanned]
        x, y, z = (corners[triangle[spanned]] - places[point, None]).T
        weights = z[[1, 2, 0]] * x[[2, 0, 1]] - x[[1, 2, 0]] * z[[2, 0, 1]]
        facing = (weights > 0).all(axis=0).astype(int) - (weights < 0).all(axis=0)
        windings += np.bincount(point, facing * (facing * (weights * y).sum(axis=0) > 0), len(near))
    inside = np.zeros(len(points), bool)
    inside[near] = windings > 0
    return inside
