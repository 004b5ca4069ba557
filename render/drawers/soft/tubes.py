"""Ropes as tubes around a spline through their particles. No OpenGL."""

from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, Integers, dots, lengths, unit
from render.geometry.primitives import bands

CAP_LEANS: Final = np.radians([90, 55, 25])  # Of the rings that round off an end, from its tip.
# Rings are turned the least way from facing this. Only a rope that starts the opposite way, which few do, would spin.
REFERENCE: Final = unit(np.array([0.31, -0.83, 0.46]))
ACROSS: Final = unit(np.cross(REFERENCE, (1.0, 0.0, 0.0)))


class RopeTubes:
    """The mesh around one set of intact segments, which are in order along their ropes.

    Each segment has `steps` bands between rings of vertices, and each end of a rope has a round cap.
    """

    def __init__(self, segments: Integers, steps: int, sides: int) -> None:
        starts, ends = segments.T
        firsts = np.append(True, starts[1:] != ends[:-1])
        lasts = np.append(firsts[1:], True)
        self._controls = np.column_stack(
            [np.where(firsts, starts, np.roll(starts, 1)), starts, ends, np.where(lasts, ends, np.roll(ends, -1))]
        )
        caps = len(CAP_LEANS)
        counts = steps + caps * firsts + (caps + 1) * lasts
        self._segments = np.repeat(np.arange(len(segments)), counts)  # Each ring's.
        places = np.arange(counts.sum()) - (counts.cumsum() - counts + caps * firsts)[self._segments]
        leans = np.concatenate([-CAP_LEANS, np.zeros(steps + 1), CAP_LEANS[::-1]])
        self._leans, self._shares = leans[places + caps, None], np.clip(places / steps, 0, 1)[:, None]
        self._openers = np.maximum.accumulate(np.where(places == -caps, np.arange(len(places)), 0))
        self._angles = np.linspace(0, 2 * np.pi, sides + 1)
        # The first and last vertex of a ring lie together, so that the pattern has no seam.
        triangles = bands(np.flatnonzero(places < steps + caps), sides + 1).reshape(-1, sides + 1, 6)
        self.triangles = triangles[:, :sides].reshape(-1, 3)
        self.turns = np.linspace(0, 1, sides + 1)  # Of each vertex of a ring, around it.

    def at_rings(self, values: Floats) -> Floats:
        """Interpolate a row for each particle into a row for each ring."""
        start, end = (values[self._controls[self._segments, which]] for which in (1, 2))
        return np.asarray(start + self._shares * (end - start))

    def surface(self, particles: Floats, radii: Floats) -> tuple[Floats, Floats]:
        """Return positions and normals, by ring and side, given a radius for each ring."""
        before, start, end, after = particles[self._controls.T]
        chords = end - start
        reaches, ways = lengths(chords)[:, None], unit(chords)
        # Hermite's cubic. Tangents as long as its chord keep it from looping where segments differ in length.
        leaving, arriving = (reaches * unit(ways + unit(other)) for other in (start - before, after - end))
        terms = start, leaving, 3 * chords - 2 * leaving - arriving, leaving + arriving - 2 * chords
        (a, b, c, d), t = (term[self._segments] for term in terms), self._shares
        middles, tangents = a + t * (b + t * (c + t * d)), unit(b + t * (2 * c + 3 * t * d))
        tangents[~tangents.any(axis=1)] = REFERENCE
        across = _transport(ACROSS, REFERENCE, tangents)
        beside = np.cross(tangents, across)
        # Undoing the twist from each ring to the next leaves the frame that parallel transport gives.
        carried = _transport(across[:-1], tangents[:-1], tangents[1:])
        twists = np.append(0, np.arctan2(dots(carried, beside[1:]), dots(carried, across[1:])).cumsum())
        angles = ((twists - twists[self._openers])[:, None] + self._angles)[..., None]
        around = np.cos(angles) * across[:, None] + np.sin(angles) * beside[:, None]
        normals = np.cos(self._leans)[:, None] * around + (np.sin(self._leans) * tangents)[:, None]
        return middles[:, None] + radii[:, None, None] * normals, normals


def _transport(vectors: Floats, starts: Floats, ends: Floats) -> Floats:
    """Rotate vectors that lie across `starts` by the least turn from those directions to `ends`."""
    halfway = unit(starts + ends)
    return np.asarray(vectors - 2 * dots(vectors, halfway)[..., None] * halfway)
