"""Conversions between the world and the picture, for a `Camera`."""

import math
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from physics.geometry.arrays import Floats
from physics.model.settings import Camera

# The near plane, as a share of the distance looked at. A 24-bit depth buffer then resolves 1/300,000 of that distance.
NEAR: Final = 0.02


# A flat view is seen from this many times as far, through a lens that is as many times as long.
FLAT_ZOOM: Final = 300.0


class FlatCamera(Camera, frozen=True, kw_only=True):
    """A camera so far away that its picture is orthographic to within a pixel or so. Its rays are parallel."""


def flattened(camera: Camera) -> FlatCamera:
    """Return a view with no perspective, in which what is as far as the target keeps its size."""
    x, y, z = (camera.target + FLAT_ZOOM * np.subtract(camera.position, camera.target)).tolist()
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) / FLAT_ZOOM))
    return FlatCamera(position=(x, y, z), target=camera.target, fov=fov)


def distance(camera: Camera) -> float:
    """Return how far the camera is from its target, which is never quite 0."""
    return max(math.dist(camera.position, camera.target), 1e-9)


def axes(camera: Camera) -> Floats:
    """Return the camera's right, up and backward directions, as the rows of a matrix."""
    back = np.subtract(camera.position, camera.target, dtype=float)
    back = back / length if (length := np.linalg.norm(back)) > 0 else np.array([0.0, 0.0, 1.0])
    level = math.hypot(back[0], back[2])
    # Looking straight up or down, any direction could be right: take +X.
    right = np.array([back[2] / level, 0.0, -back[0] / level] if level > 1e-9 else [1.0, 0.0, 0.0])
    return np.array([right, np.cross(back, right), back])


def focal_length(camera: Camera, height: float) -> float:
    """Return the pixels that a metre covers a metre away, in a picture of this height."""
    return height / 2 / math.tan(math.radians(camera.fov) / 2)


def ray(camera: Camera, x: float, y: float, width: float, height: float) -> tuple[Floats, Floats]:
    """Return the origin and unit direction of the ray through a point, given in pixels from the top left."""
    if isinstance(camera, FlatCamera):
        across = np.array([x - width / 2, height / 2 - y, 0]) * distance(camera) / focal_length(camera, height)
        return camera.position + across @ axes(camera), -axes(camera)[2]
    direction = np.array([x - width / 2, height / 2 - y, -focal_length(camera, height)]) @ axes(camera)
    return np.array(camera.position, float), direction / np.linalg.norm(direction)


def project(camera: Camera, points: ArrayLike, width: float, height: float) -> Floats:
    """Return each point's x and y in pixels from the top left, and its depth. Behind the camera, that is 0 or less."""
    seen = (np.asarray(points, float) - camera.position) @ axes(camera).T
    depth = -seen[..., 2]
    scale = focal_length(camera, height) / np.maximum(depth, 1e-12)
    return np.stack([width / 2 + seen[..., 0] * scale, height / 2 - seen[..., 1] * scale, depth], axis=-1)
