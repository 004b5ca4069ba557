"""A path as a list of stations, close enough together to ride between by cubics, and to draw by straight lines."""

import functools
import math
from dataclasses import dataclass
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths, read_only
from physics.geometry.rotations import (
    quaternion_from_matrix,
)
from physics.model.bodies import Path
from physics.model.keys import Vector

STATIONS_PER_SPAN: Final = 24
STEEP: Final = 0.8  # The sine of a slope beyond which a rail has no side that is clearly its top.


@dataclass(frozen=True, eq=False)
class Rail:
    """A path's stations, in its own frame.

    A corner is two stations at one distance, and a closed rail ends where it starts.
    """

    distances: Floats
    positions: Floats
    frames: Floats  # xyzw. X is the tangent; Y is up, or towards the inside of a loop.


def rail_of(path: Path) -> Rail:
    """Return a path's stations, which are cached."""
    return _rail(path.points, path.closed, path.smooth)


@functools.lru_cache(256)
def _rail(corners: tuple[Vector, ...], closed: bool, smooth: bool) -> Rail:

    points = np.array([*corners, corners[0]] if closed else corners, float)
    steps = lengths(np.diff(points, axis=0))
    points = points[np.append(True, steps > 1e-9 * steps.max())]
    if closed:
        points[-1] = points[0]
    distances, positions, tangents = (
        _spline(points, closed) if smooth and len(points) > 2 else _polyline(points, closed)
    )
    sides = _sides(distances, tangents, closed)
    frames = quaternion_from_matrix(np.stack([tangents, np.cross(sides, tangents), sides], axis=-1))
    return Rail(*(read_only(array, np.float64) for array in (distances, positions, frames)))


def _polyline(points: Floats, closed: bool) -> tuple[Floats, Floats, Floats]:
    """Return the distances, positions and tangents of stations at both ends of each straight line."""
    chords = np.diff(points, axis=0)
    along, directions = np.append(0, lengths(chords).cumsum()), chords / lengths(chords)[:, None]
    # A closed one ends with the corner back into its first line.
    last = None if closed else -1
    tangents = np.vstack([directions.repeat(2, axis=0), directions[:1]])
    return along.repeat(2)[1:last], points.repeat(2, axis=0)[1:last], tangents[:last]


def _spline(points: Floats, closed: bool) -> tuple[Floats, Floats, Floats]:
    """Return the distances, positions and tangents of stations along a cubic spline by chord length.

    Its curvature has no jumps, so a rider feels no jolts.
    """
    from scipy.interpolate import CubicSpline

    knots = np.append(0, lengths(np.diff(points, axis=0)).cumsum())
    curve = CubicSpline(knots, points, bc_type="periodic" if closed else "natural")
    spans = len(knots) - 1
    at = np.interp(np.linspace(0, spans, spans * STATIONS_PER_SPAN + 1), range(len(knots)), knots)
    velocities, middles = curve(at, 1), curve((at[:-1] + at[1:]) / 2, 1)
    speeds = lengths(velocities)
    pieces = np.diff(at) * (speeds[:-1] + 4 * lengths(middles) + speeds[1:]) / 6  # Simpson's rule.
    # Where it doubles back on itself it has no direction for a moment; the way out will do.
    velocities = np.where((speeds > 1e-9)[:, None], velocities, np.vstack([middles, middles[-1:]]))
    return np.append(0, pieces.cumsum()), curve(at), velocities / lengths(velocities)[:, None]


def _sides(distances: Floats, tangents: Floats, closed: bool) -> Floats:
    """Return each station's side axis: parallel-transported, then rolled level wherever the rail is not steep."""
    level = np.cross(tangents, (0, 1, 0))
    carried = np.empty_like(tangents)
    side, before = level[0] if abs(tangents[0, 1]) < 0.999 else np.cross(tangents[0], (1, 0, 0)), tangents[0]
    for index, tangent in enumerate(tangents):
        if (cosine := before @ tangent) > -0.999999:
            side = side - (before + tangent) * (side @ tangent) / (1 + cosine)
        side = side - tangent * (side @ tangent)
        carried[index] = side = side / math.hypot(*side)
        before = tangent
    across, gentle = np.cross(tangents, carried), np.flatnonzero(abs(tangents[:, 1]) < STEEP)
    rolls = np.zeros(len(tangents))
    if len(gentle):
        # Half a turn is level too: after the climb of a loop, the rail goes on upside down.
        wanted = np.unwrap(np.arctan2(dots(level, across), dots(level, carried))[gentle], period=np.pi)
        rolls = np.interp(range(len(tangents)), gentle, wanted)
    if closed:
        start = carried[0] * np.cos(rolls[0]) + across[0] * np.sin(rolls[0])
        mismatch = math.remainder(math.atan2(start @ across[-1], start @ carried[-1]) - rolls[-1], math.tau)
        rolls += mismatch * distances / distances[-1]
    return np.asarray(carried * np.cos(rolls)[:, None] + across * np.sin(rolls)[:, None])
