"""Motion blur: the mean of pictures taken while the shutter is open, in linear light."""

import math
from typing import Final

import numpy as np

from app.video.format import Pixels
from app.video.playback import BlendedFrame
from physics.model.settings import Camera
from render.camera import project
from render.colors import linear

OPEN_SHARE: Final = 0.5  # Of a frame's time, as in a film camera.
# A picture is taken for each so many pixels that the quickest body moves. Spin, cloth and water rely on the least.
PIXELS_APART: Final = 1.5
COUNTS: Final = (4, 24)
_TO_LIGHT: Final = np.rint(65535 * linear(np.arange(256) / 255)).astype("u2")
_FROM_LIGHT: Final = np.searchsorted((_TO_LIGHT[:-1] / 2 + _TO_LIGHT[1:] / 2), np.arange(65536)).astype("u1")


def exposure_count(moment: BlendedFrame, last_view: Camera, seconds: float, size: tuple[int, int]) -> int:
    """Return how many pictures to blend, for a shutter that is open for `seconds` of the scene.

    `last_view` is that of the frame before.
    """
    slots = list(moment.current.nodes)
    places, velocities = moment.current.centers[slots], moment.current.velocities[slots]
    # The target stands for the scenery, which moves when the camera does.
    places, velocities = np.vstack([places, moment.camera.target]), np.vstack([velocities, np.zeros(3)])
    now = project(moment.camera, places, *size)
    before = project(last_view, places - velocities * seconds / OPEN_SHARE, *size)
    seen = (now[:, 2] > 0) & (before[:, 2] > 0) & ((now[:, :2] >= 0) & (now[:, :2] <= size)).all(axis=1)
    travel = OPEN_SHARE * np.linalg.norm((now - before)[seen, :2], axis=1).max(initial=0)
    return min(max(math.ceil(travel / PIXELS_APART), COUNTS[0]), COUNTS[1])


class Exposure:
    """Averages sRGB pictures in linear light."""

    def __init__(self) -> None:
        self._light, self._count = np.zeros((), "u4"), 0

    def add(self, picture: Pixels) -> None:
        self._light, self._count = self._light + _TO_LIGHT[picture], self._count + 1

    def mean(self) -> Pixels:
        return np.asarray(_FROM_LIGHT[self._light // self._count])
