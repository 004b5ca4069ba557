"""Rigid transforms and rays, as the editor's tools use them."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike

from physics.geometry.arrays import Floats
from physics.geometry.rotations import euler_of, matrix_of, quaternion_from_matrix, quaternion_of
from physics.model.keys import Vector

UP: Final = np.array([0.0, 1.0, 0.0])
# Poses this close (m, or radians) are the same. Resting bodies sink about this far into each other.
CLOSE: Final = 2e-3


@dataclass(frozen=True, eq=False)
class Isometry:
    """A position and a rotation: a frame in the world, or a rigid motion."""

    position: Floats
    turn: Floats  # A matrix.

    def point(self, local: ArrayLike) -> Floats:
        """Transform a point from this frame to the world."""
        return np.asarray(self.position + self.turn @ np.asarray(local, float))

    def local(self, point: ArrayLike) -> Floats:
        """Transform a point from the world to this frame."""
        return np.asarray((np.asarray(point, float) - self.position) @ self.turn)

    def after(self, other: "Isometry") -> "Isometry":
        """Return the transform that applies `other` first, and then this one."""
        return Isometry(self.point(other.position), self.turn @ other.turn)

    def since(self, earlier: "Isometry") -> "Isometry":
        """Return the motion that takes `earlier` here."""
        return self.after(Isometry(earlier.local((0, 0, 0)), earlier.turn.T))

    def as_keys(self) -> dict[str, Vector]:
        """Return the `position` and `rotation` keys of a node that has this frame."""
        angles = euler_of(quaternion_from_matrix(self.turn))
        return {"position": rounded(self.position), "rotation": rounded(angles)}

    def is_near(self, other: "Isometry") -> bool:
        """Return whether two transforms are the same to within `CLOSE`."""
        return bool(max(abs(self.position - other.position).max(), abs(self.turn - other.turn).max()) < CLOSE)


WORLD: Final = Isometry(np.zeros(3), np.eye(3))


def rounded(vector: ArrayLike) -> Vector:
    """Return a vector as a spec holds it, to six decimals and with no negative zero."""
    x, y, z = (np.asarray(vector, float).round(6) + 0.0).tolist()
    return x, y, z


def triple(vector: ArrayLike) -> tuple[float, float, float]:
    """Return a vector as three floats, unrounded."""
    x, y, z = np.asarray(vector, float).tolist()
    return x, y, z


def pose_from_spec(spec: Any) -> Isometry:
    """Return the frame that a spec's `position` and `rotation` give."""
    return Isometry(np.array(spec.position, float), matrix_of(quaternion_of(spec.rotation)))


@dataclass(frozen=True, eq=False)
class Ray:
    """A ray from the pointer into the scene."""

    origin: Floats
    direction: Floats  # Of unit length.
    spread: float = 0.015  # It catches a point or a line within this angle (radians).

    def at(self, distance: float) -> Floats:
        return self.origin + distance * self.direction

    def depth_of(self, point: Floats) -> float:
        """Return how far along the ray a point lies."""
        return float((point - self.origin) @ self.direction)

    def is_hidden(self, point: Floats, surface: float) -> bool:
        """Return whether a point is behind a surface at that distance. One that lies on it is not."""
        return self.depth_of(point) > surface * (1 + 2 * self.spread)

    def distance_to_plane(self, point: Floats, normal: Floats) -> float | None:
        """Return the distance at which the ray meets a plane, or None if it never does."""
        approach = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / approach if abs(approach) > 1e-9 else -1.0
        return distance if distance > 0 else None

    def caught(self, points: Floats) -> list[int]:
        """Return the indices of the points that lie within its spread, the closest first."""
        offsets = points - self.origin
        depths = offsets @ self.direction
        misses = np.linalg.norm(offsets - depths[:, None] * self.direction, axis=1)
        near = np.flatnonzero(misses < self.spread * depths)
        return list(near[np.argsort(misses[near] / depths[near], kind="stable")].tolist())

    def through_ball(self, center: ArrayLike, radius: float) -> tuple[float, float] | None:
        """Return the distances at which its line enters and leaves a ball, or None if it misses."""
        middle = self.depth_of(np.array(center))
        inside = radius**2 - float(np.sum((self.at(middle) - np.array(center)) ** 2))
        return (middle - inside**0.5, middle + inside**0.5) if inside > 0 else None

    def through_box(self, pose: Isometry, low: Floats, high: Floats) -> tuple[float, float] | None:
        """Return the distances at which it enters and leaves a box, given in a frame at `pose`, or None on a miss."""
        origin, direction = pose.local(self.origin), self.direction @ pose.turn
        direction = np.where(abs(direction) < 1e-12, 1e-12, direction)
        sides = np.array([low - origin, high - origin]) / direction
        near, far = float(sides.min(axis=0).max()), float(sides.max(axis=0).min())
        return (near, far) if near <= far and far > 0 else None

    def neighbours(self) -> list["Ray"]:
        """Return a ring of rays around it, at half its spread."""
        across = np.linalg.svd(self.direction[None])[2][1:]
        angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        ring = self.direction + self.spread / 2 * np.column_stack([np.cos(angles), np.sin(angles)]) @ across
        return [Ray(self.origin, direction / np.linalg.norm(direction), self.spread) for direction in ring]

    def nearest_on(self, line: Floats) -> Floats:
        """Return the point of each segment of a polyline that is closest to the ray."""
        starts, spans = line[:-1], np.diff(line, axis=0)
        flatten = np.eye(3) - np.outer(self.direction, self.direction)
        offsets, across = (self.origin - starts) @ flatten, spans @ flatten
        shares = (offsets * across).sum(axis=1) / np.maximum((across * across).sum(axis=1), 1e-18)
        return np.asarray(starts + spans * shares.clip(0, 1)[:, None])


def view_axis(back: Floats) -> Floats:
    """Return the world's axis that is nearest to the camera's. Working across it keeps a machine in one plane."""
    axis = int(abs(back).argmax())
    return np.asarray(np.eye(3)[axis] * np.sign(back[axis]))
