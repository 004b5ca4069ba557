"""Between the world and the picture. Matrices are pyrr's: for row vectors, to be handed to GL untransposed."""

import math
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from physics.geometry.arrays import Floats
from physics.model.settings import Camera

# The near plane, as a share of the distance looked at. A 24-bit depth buffer then resolves 1/300,000 of that distance.
NEAR: Final = 0.02


def distance(camera: Camera) -> float:
    return max(math.dist(camera.position, camera.target), 1e-9)


def axes(camera: Camera) -> Floats:
    """The rows are the camera's right, up and backward directions."""
    back = np.subtract(camera.position, camera.target, dtype=float)
    back = back / length if (length := np.linalg.norm(back)) > 0 else np.array([0.0, 0.0, 1.0])
    level = math.hypot(back[0], back[2])
    # Looking straight up or down, any direction could be right: take +X.
    right = np.array([back[2] / level, 0.0, -back[0] / level] if level > 1e-9 else [1.0, 0.0, 0.0])
    return np.array([right, np.cross(back, right), back])


def focal_length(camera: Camera, height: float) -> float:
    """The pixels that a metre covers, a metre away."""
    return height / 2 / math.tan(math.radians(camera.fov) / 2)


def ray(camera: Camera, x: float, y: float, width: float, height: float) -> tuple[Floats, Floats]:
    """The origin and unit direction of the ray through a point, in pixels from the top left."""
    direction = np.array([x - width / 2, height / 2 - y, -focal_length(camera, height)]) @ axes(camera)
    return np.array(camera.position, float), direction / np.linalg.norm(direction)


def project(camera: Camera, points: ArrayLike, width: float, height: float) -> Floats:
    """For each point: x and y in pixels from the top left, and its depth, which is not above 0 behind the camera."""
    seen = (np.asarray(points, float) - camera.position) @ axes(camera).T
    depth = -seen[..., 2]
    scale = focal_length(camera, height) / np.maximum(depth, 1e-12)
    return np.stack([width / 2 + seen[..., 0] * scale, height / 2 - seen[..., 1] * scale, depth], axis=-1)
