"""Where the seeds of a break lie. Each piece is what is nearer to its seed than to any other."""

import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, lengths, unit

CANDIDATES_PER_SHARD: Final = 6
# Shards thin out with this power of the distance from the hit, beyond this share of the farthest.
SHARD_FALLOFF: Final = 2.5
SHARD_CORE: Final = 0.15
PLATE_THINNESS: Final = 0.3  # A body that is this much thinner one way than any other cracks through that way.
FIRST_RING: Final = 0.035  # Of the distance to the farthest point.
# Cracks are this uneven, in shares of their spacing.
SPOKE_JITTER: Final = 0.6
RING_JITTER: Final = 0.12


@dataclass(frozen=True, eq=False)
class ImpactSite:
    """A hit on a solid that is given as tetrahedra, (n, 4, 3)."""

    tetrahedra: Floats
    point: Floats
    direction: Floats
    random: np.random.Generator

    def samples(self, count: int) -> Floats:
        """Return random points, spread evenly through the solid."""
        totals = abs(np.linalg.det(self.tetrahedra[:, 1:] - self.tetrahedra[:, :1])).cumsum()
        chosen = np.searchsorted(totals, self.random.random(count) * totals[-1])
        weights = self.random.standard_exponential((count, 1, 4))
        return np.asarray((weights @ self.tetrahedra[chosen])[:, 0] / weights.sum(axis=2))


def shatter(site: ImpactSite, count: int) -> Floats:
    """Return seeds throughout the solid, which crowd around the hit."""
    points = site.samples(CANDIDATES_PER_SHARD * max(count, 50))
    distances = lengths(points - site.point)
    weights = (distances - distances.min() + SHARD_CORE * np.ptp(distances)) ** -SHARD_FALLOFF
    # The first to ring of exponential clocks with these rates: a weighted draw without replacement.
    return points[np.argsort(site.random.standard_exponential(len(points)) / weights)[:count]]


def crack(site: ImpactSite, count: int) -> Floats:
    """Return seeds on spokes and rings in one plane. The cracks run between them, and straight through the body."""
    points = site.samples(2000)
    spreads, axes = np.linalg.eigh(np.cov(points.T))
    through = axes[:, 0] if spreads[0] < PLATE_THINNESS**2 * spreads[1] else site.direction
    u = unit(np.cross(through, np.eye(3)[abs(through).argmin()]))
    flat = np.array([u, np.cross(through, u)])
    places = (points - site.point) @ flat.T
    radii, bearings = np.hypot(*places.T), np.arctan2(places[:, 1], places[:, 0])
    spokes = count if count < 8 else round(1.8 * math.sqrt(count))
    # Each spoke has a like share of the body around it, so a hit on an edge makes a fan.
    bearings = np.sort(bearings)
    start = int(np.diff(bearings, append=bearings[0] + math.tau).argmax()) + 1
    bearings = np.concatenate([bearings[start:], bearings[:start] + math.tau])
    shares = (np.arange(spokes) + 0.5 + SPOKE_JITTER * site.random.uniform(-0.5, 0.5, spokes)) / spokes
    angles = bearings[0] + shares * (bearings[-1] - bearings[0])
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    ends = np.zeros(spokes)
    np.maximum.at(ends, (places @ ways.T).argmax(axis=1), radii)
    first = max(FIRST_RING * radii.max(), radii.min())
    # Rings grow by one ratio. The seeds are those that come first when each ring is measured against its spoke's end.
    lengths_in_ratios = np.log(np.maximum(0.8 * ends, 1.01 * first) / first)
    ratio = lengths_in_ratios.sum() / max(count - spokes / 2, 1)
    rings = np.arange(count)[:, None] * ratio
    order = np.argsort(np.where(rings > 0, rings - lengths_in_ratios, -np.inf), axis=None, kind="stable")[:count]
    ring, spoke = np.divmod(order, spokes)
    reach = first * np.exp((ring + RING_JITTER * site.random.uniform(-1, 1, count) * (ring > 0)) * min(ratio, 3))
    return np.asarray(site.point + (ways[spoke] * reach[:, None]) @ flat)


def cleave(site: ImpactSite, drawn_in: float) -> Floats:
    """Return two seeds, either side of a plane that holds the impact and lies across the body's length.

    An impact that only grazes would cut off nothing, so the plane can be drawn in, by a share of the way to the middle.
    """
    corners, size = site.tetrahedra - site.point, float(np.ptp(site.tetrahedra, axis=(0, 1)).max())
    volumes, sums = abs(np.linalg.det(corners[:, 1:] - corners[:, :1])), corners.sum(axis=1)
    volumes /= volumes.sum()
    middle, flatten = volumes @ sums / 4, np.eye(3) - np.outer(site.direction, site.direction)
    spread = (np.einsum("n,nki,nkj->ij", volumes, corners, corners) + (sums.T * volumes) @ sums) / 20
    spread -= np.outer(middle, middle)
    # Where the body is as long one way as another, the seed decides.
    tie = site.random.normal(size=3)
    normal = np.linalg.eigh(flatten @ (spread / np.trace(spread) + 1e-6 * np.outer(tie, tie)) @ flatten)[1][:, 2]
    # Shifted a hair, so that it cannot lie in a face of the body.
    return np.asarray(site.point + middle * drawn_in + np.outer((-1, 1 + 1e-9), normal) * size)
