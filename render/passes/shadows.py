"""The sun's shadow maps, which cover what the camera looks at."""

import math
from collections.abc import Iterator
from typing import Any, Final

import moderngl
import numpy as np

from physics.geometry.arrays import Floats
from render.gpu.programs import TEXTURE_UNITS
from render.options import Quality
from render.viewpoint import Viewpoint

# Texels across a cascade, and each cascade's half width, in half diagonals of the view at its focus.
CASCADES: Final[dict[Quality, tuple[int, tuple[float, ...]]]] = {"low": (1024, (1.25,)), "high": (1536, (1.1, 4.4))}
DEPTH: Final = 8.0  # In half widths. What is nearer the sun than this is clamped, and still casts a shadow.
SIZES_PER_DOUBLING: Final = 3


class ShadowMaps:
    """The cascaded shadow maps of one quality, side by side in one texture."""

    def __init__(self, ctx: moderngl.Context, quality: Quality) -> None:
        self._size, self._reaches = CASCADES[quality]
        self._texture = ctx.depth_texture((self._size * len(self._reaches), self._size))
        self._texture.repeat_x = self._texture.repeat_y = False
        self._texture.filter = moderngl.LINEAR, moderngl.LINEAR
        self._texture.compare_func = "<="
        self._target = ctx.framebuffer(depth_attachment=self._texture)
        self._cascades = np.ones((2, 4))

    def passes(self, view: Viewpoint, sun_axes: Floats) -> Iterator[Floats]:
        """Aim the drawing at each cascade in turn, and yield its matrix."""
        self._target.use()
        self._target.clear()
        slope = min(math.hypot(*view.size) / 2 / view.focal_length, 2.0)
        eye = sun_axes @ view.eye
        for index, reach in enumerate(self._reaches):
            # Sizes come in steps and move by whole texels, so that edges do not crawl as the camera moves.
            wanted = math.log2(reach * slope * view.focus)
            half_width = 2 ** (math.ceil(wanted * SIZES_PER_DOUBLING) / SIZES_PER_DOUBLING)
            texel = 2 * half_width / self._size
            ahead = -view.axes[2] * (view.focus + (reach - 1) * slope * view.focus / 2)
            middle = np.round((eye + sun_axes @ ahead) / texel) * texel - eye
            self._cascades[index] = *middle, half_width
            matrix = np.eye(4)
            matrix[:, :3] = np.vstack([sun_axes.T, -middle]) / (half_width, half_width, -DEPTH * half_width)
            self._target.viewport = index * self._size, 0, self._size, self._size
            yield matrix

    def use(self, sun_axes: Floats, striped: bool) -> dict[str, Any]:
        """Bind the maps, and return the uniforms of shaders/light.glsl. See `Drawer.stripes_shadows`."""
        self._texture.use(TEXTURE_UNITS["shadow_map"])
        return {
            "to_sun": sun_axes.T,
            "cascades": self._cascades,
            "shadow_size": self._size,
            "shadow_depth": DEPTH,
            "striped": float(striped),
        }

    def release(self) -> None:
        self._target.release()
        self._texture.release()
