"""Adds and removes a path's points, and finds places on its rail."""

import numpy as np

from app.window.document.joint_graph import Transform, pose_of, rounded, spec_of
from physics.geometry.arrays import Floats
from physics.geometry.rails import rail_of
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Path
from physics.model.keys import Vector
from physics.simulation import Simulation


def with_point_after(path: Path, index: int) -> tuple[Vector, ...]:
    """Halfway to the next point; after the end of an open path, as far on again."""
    points = np.array(path.points)
    if index + 1 < len(points) or path.closed:
        new = (points[index] + points[(index + 1) % len(points)]) / 2
    else:
        new = 2 * points[index] - points[index - 1]
    return (*path.points[: index + 1], rounded(new), *path.points[index + 1 :])


def without_point(path: Path, index: int) -> tuple[Vector, ...]:
    return (*path.points[:index], *path.points[index + 1 :])


def seat_on(sim: Simulation, path: str, point: Floats) -> Transform:
    """The place on a rail that is nearest to a point. Its X runs along the rail."""
    pose, rail = pose_of(sim, path), rail_of(spec_of(sim, path))
    offsets, spans = pose.local(point) - rail.positions[:-1], np.diff(rail.positions, axis=0)
    shares = ((offsets * spans).sum(axis=1) / np.maximum((spans * spans).sum(axis=1), 1e-18)).clip(0, 1)
    piece = int(np.linalg.norm(offsets - spans * shares[:, None], axis=1).argmin())
    place = rail.positions[piece] + spans[piece] * shares[piece]
    return pose.after(Transform(place, matrix_of(rail.frames[piece + round(shares[piece])])))
