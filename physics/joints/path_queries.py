"""Where a distance along a path is, and which distance is nearest to a point. All is in the path's own frame."""

from typing import NamedTuple

from physics.algebra import Quat, chord_rotation, integrate_rotation, rotate, unit
from physics.jit.kernels import helper
from physics.jit.values import Vec3, dot, vec3
from physics.state import Body, State


class PathPoint(NamedTuple):
    """A point of a path, between two stations."""

    position: Vec3
    tangent: Vec3
    frame: Quat
    curvature: Vec3  # The frame's turn per metre.
    distance: float
    station: int


@helper
def tangent_at(state: State, station: int) -> Vec3:
    return rotate(state.stations[station].frame, vec3(1.0, 0.0, 0.0))


@helper
def _point_at(state: State, path: Body, station: int, distance: float) -> PathPoint:
    """Return the point at a distance. Past a corner or an open end the path goes straight on: see `turn_corners`."""
    stations, first, last = state.stations, path.stations.first, path.stations.last - 1
    if not path.cornered:
        if path.closed:
            distance %= stations[last].distance
        while station + 1 < last and distance > stations[station + 1].distance:
            station += 1
        while station > first and distance < stations[station].distance:
            station -= 1
    start, end = stations[station], stations[station + 1]
    span = end.distance - start.distance
    t = min(max((distance - start.distance) / span, 0.0), 1.0)
    # Hermite's cubic.
    out = tangent_at(state, station) * span
    into = tangent_at(state, station + 1) * span
    chord = end.position - start.position
    second, third = chord * 3 - out * 2 - into, out + into - chord * 2
    tangent, turn = unit(out + (second * 2 + third * (3 * t)) * t), chord_rotation(start.frame, end.frame)
    position = start.position + (out + (second + third * t) * t) * t + tangent * (distance - start.distance - t * span)
    return PathPoint(position, tangent, integrate_rotation(start.frame, turn * t), turn / span, distance, station)


@helper
def nearest_path_point(state: State, path: Body, station: int, distance: float, point: Vec3) -> PathPoint:
    """Return a path's nearest point.

    It is found by sliding from a distance, so a rider keeps to its own stretch at a crossing.
    """
    found = _point_at(state, path, station, distance)
    for _ in range(8):
        slide = dot(point - found.position, found.tangent)
        if abs(slide) < 1e-9:
            break
        found = _point_at(state, path, found.station, found.distance + slide)
    return found
