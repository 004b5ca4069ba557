"""Between the world and the picture. Matrices are pyrr's: for row vectors, to be handed to GL untransposed."""

import math
from typing import Final

import numpy as np
from numpy.typing import ArrayLike
from pyrr import matrix44

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.model.settings import Camera
from render.bounds import scene_corners

# The near plane, as a share of the distance looked at. A 24-bit depth buffer then resolves 1/300,000 of that distance.
NEAR: Final = 0.02
FAR: Final = 1e4
FRAMING_DIRECTION: Final = (0.35, 0.42, 1.0)
FRAMING_FOV: Final = 40.0
FRAMING_FILL: Final = 0.8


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


def view_matrix(camera: Camera) -> Floats:
    turn = matrix44.create_from_matrix33(axes(camera).T)
    return np.asarray(matrix44.create_from_translation(-np.array(camera.position, float)) @ turn)


def projection_matrix(camera: Camera, aspect: float) -> Floats:
    reach = distance(camera)
    return np.asarray(matrix44.create_perspective_projection(camera.fov, aspect, NEAR * reach, FAR * reach))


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


def framing(frame: Frame, aspect: float) -> Camera:
    """A camera that takes in the whole scene, from the front, a little above and to the right."""
    corners = scene_corners(frame)
    if not len(corners):
        return Camera()
    target = (corners.min(axis=0) + corners.max(axis=0)) / 2
    turn = axes(Camera(position=FRAMING_DIRECTION, target=(0, 0, 0)))
    seen = (corners - target) @ turn.T
    slopes = FRAMING_FILL * math.tan(math.radians(FRAMING_FOV) / 2) * np.array([aspect, 1])
    reach = float((abs(seen[:, :2]) / slopes + seen[:, 2:]).max())
    position = target + turn[2] * (reach or distance(Camera()))
    return Camera(position=tuple(position.tolist()), target=tuple(target.tolist()), fov=FRAMING_FOV)
