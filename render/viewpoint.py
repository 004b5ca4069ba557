"""One picture's view and projection. Its matrices are pyrr's: for row vectors, to be handed to GL untransposed."""

import math
from typing import Any, Final

import numpy as np
from pyrr import matrix44

from physics.geometry.arrays import Floats
from physics.model.settings import Camera
from render import camera as cameras
from render.geometry.layout import Extents
from render.poses import Poses, offset_by

# Lines have their nominal width in a picture this tall, and no less in a smaller one.
NOMINAL_HEIGHT: Final = 720


def nominal_height(size: tuple[int, int]) -> float:
    """Return the height of the largest 16:9 picture that fits in a size.

    Text and lines are scaled by it, so that they do not crowd a narrow picture.
    """
    return min(size[1], size[0] * 9 / 16)


class Viewpoint:
    """A camera fitted to one picture. Points are measured from its `eye`, so that float32 serves anywhere."""

    def __init__(self, camera: Camera, size: tuple[int, int], poses: Poses, extents: Extents) -> None:
        self.camera, self.size = camera, size
        self.eye, self.axes = np.array(camera.position, float), cameras.axes(camera)
        self.focal_length = cameras.focal_length(camera, size[1])
        self.pen = max(nominal_height(size) / NOMINAL_HEIGHT, 1.0)  # Pixels per nominal pixel.
        self.extents = extents
        count = len(extents.radii)
        # The middle of each node's bounds, from the camera.
        self.middles = offset_by(poses.origins[:count], poses.orientations, extents.middles) - self.eye
        self.target_distance = cameras.distance(camera)
        self.zoom = cameras.FLAT_ZOOM if isinstance(camera, cameras.FlatCamera) else 1.0
        self.focus = self._focus(extents.radii)
        # A lone body that flies off draws the focus along, and the ground at the camera's feet must stay.
        self.near = cameras.NEAR * min(self.focus, max(self.target_distance, self.focus / 100))
        if self.zoom > 1:  # All is far away, and needs the depth buffer's precision there.
            self.focus, self.near = self.target_distance, self.target_distance / 2

    def _focus(self, radii: Floats) -> float:
        """Return the distance that depth and shadows are scaled to: the target's, kept near what is in view."""
        across, up, back = self.axes @ self.middles.T
        depths = -back
        slope = math.hypot(*self.size) / 2 / self.focal_length
        in_view = np.sqrt(across * across + up * up) - radii < slope * (depths + radii)
        shown = in_view & (depths + radii > 0) & (radii * self.focal_length > abs(depths))
        if not shown.any():
            return self.target_distance
        return float(
            np.clip(
                self.target_distance,
                (depths - radii).min(where=shown, initial=np.inf) / 1.5,
                (depths + radii).max(where=shown, initial=0) * 2,
            )
        )

    def pixel_sizes(self, points: Floats) -> Floats:
        """Return the metres that a nominal pixel covers at each point, which is measured from the camera."""
        return np.asarray(np.linalg.norm(points, axis=-1) * self.pen / self.focal_length)

    def uniforms(self) -> dict[str, Any]:
        """Return the uniforms that describe the camera to every shader."""
        width, height = self.size
        lens = matrix44.create_perspective_projection(self.camera.fov, width / height, self.near, 2 * self.near)
        # The far plane is beyond infinity by enough that the horizon of an endless plane survives rounding.
        slack = 1e-5
        lens[2, 2], lens[3, 2] = slack - 1, (slack - 2) * self.near
        sight = np.array([(1, 0, 0), (0, 1, 0), (-width / 2, -height / 2, -self.focal_length)]) @ self.axes
        return {
            "to_clip": matrix44.create_from_matrix33(self.axes.T) @ lens,
            "to_sight": sight / self.focal_length,
            "picture_size": self.size,
            "backward": self.axes[2],
            "focus": self.focus,
            "zoom": self.zoom,
            "near": self.near,
            "focal_length": self.focal_length,
            "depth_scale": ((1 - slack / 2) * self.near, 1 - slack / 2),
            "pen": self.pen,
        }
