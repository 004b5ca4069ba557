"""Moves the camera about its target. Each function returns a new camera."""

import math
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from app.window.common.geometry import triple
from physics.geometry.arrays import Floats
from physics.model.settings import Camera
from render.camera import axes, distance

# Short of straight up or down, where the view would flip.
STEEPEST: Final = math.radians(89)
# Above the floor, as a share of the distance to the target.
CLEARANCE: Final = 0.02
FLYING_SPEED: Final = 0.7  # Distances to the target in a second.
WIDEST: Final = 170.0
NEAREST: Final = 1e-3
FARTHEST: Final = 1e5


def orbited(camera: Camera, right: float, down: float, floor: float = -math.inf) -> Camera:
    """Turn the scene with the pointer, by angles in radians. The camera stops just above the height `floor`."""
    yaw, pitch = _angles_of(camera)
    grazing = math.asin(min(max((floor - camera.target[1]) / distance(camera) + CLEARANCE, -1), 1))
    back = _direction(yaw - right, min(max(pitch + down, min(grazing, pitch), -STEEPEST), STEEPEST))
    return _looking(camera, camera.target, back * distance(camera))


def panned(camera: Camera, right: float, down: float) -> Camera:
    """Slide the scene with the pointer, by shares of the picture's height."""
    across, up, back = axes(camera)
    height = 2 * distance(camera) * math.tan(math.radians(camera.fov) / 2)
    return _looking(camera, camera.target + height * (down * up - right * across), back * distance(camera))


def zoomed(camera: Camera, notches: float) -> Camera:
    """Move towards the target by some notches of the wheel."""
    return focused(camera, camera.target, distance(camera) * 0.88 ** min(max(notches, -20), 20))


def focused(camera: Camera, center: ArrayLike, reach: float) -> Camera:
    """Look at another point from the same side, and from a distance of `reach`."""
    return _looking(camera, center, axes(camera)[2] * min(max(reach, NEAREST), FARTHEST))


def facing(camera: Camera, back: Floats) -> Camera:
    """Look at the same target from as far, but from another direction."""
    return _looking(camera, camera.target, back * distance(camera))


def looked_around(camera: Camera, right: float, down: float) -> Camera:
    """Turn the camera where it stands, by angles in radians."""
    offset = np.subtract((turned := orbited(camera, right, down)).position, turned.target)
    return _looking(camera, camera.position - offset, offset)


def flown(camera: Camera, way: ArrayLike, seconds: float) -> Camera:
    """Fly to the right, straight up and ahead by the three parts of `way`, at a speed that suits the view's size."""
    right, _, back = axes(camera)
    travel = np.asarray(way, float) @ np.array([right, (0, 1, 0), -back]) * FLYING_SPEED * distance(camera) * seconds
    return _looking(camera, camera.target + travel, back * distance(camera))


def widened(camera: Camera, factor: float) -> Camera:
    """Return the same view, taking in `factor` times the height."""
    fov = 2 * math.degrees(math.atan(factor * math.tan(math.radians(camera.fov) / 2)))
    return Camera(position=camera.position, target=camera.target, fov=min(fov, WIDEST))


def _angles_of(camera: Camera) -> tuple[float, float]:
    x, y, z = np.subtract(camera.position, camera.target)
    return math.atan2(x, z), math.atan2(y, math.hypot(x, z))


def _direction(yaw: float, pitch: float) -> Floats:
    return np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)])


def _looking(camera: Camera, target: ArrayLike, offset: Floats) -> Camera:
    return Camera(position=triple(np.add(target, offset)), target=triple(target), fov=camera.fov)
