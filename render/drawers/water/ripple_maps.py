"""The textures of a liquid's slopes, foam and caustics. Ripples are uploaded coarse, and shaders do the rest."""

from typing import Final, cast

import moderngl
import numpy as np

from physics.geometry.arrays import Floats
from render.drawers.water.grid_maps import Map
from render.drawers.water.height_field import HeightField
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.options import Quality

# Texels along a ripple's cell, as long as a map has no more than this many.
RESOLUTION: Final[dict[Quality, tuple[int, int]]] = {"low": (1, 1), "high": (4, 200_000)}
REFRACTION: Final = 0.25  # A slope turns a steep ray by this share of its angle: 1 − 1/n.
# Far below their focus, caustics are a blur. They are traced no more than this many cells down.
MAX_CAUSTICS_DEPTH: Final = 30.0
# The caustics of gentle ripples are traced to up to this many times the depth, which is nearer their focus.
MAX_GAIN: Final = 4.0


class RippleMaps:
    """Makes the textures that shaders/surface.glsl reads.

    `ripples` has the slopes along X and Z, and the share of foam. `caustics` has the sunlight on the bed, as a share of
    that in calm. `swell` has what walls make of the waves.
    """

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._screen = Drawable(programs, vertex_count=3)
        self._points = Drawable(programs, vertex_layout=("1f", "number"), mode=moderngl.POINTS)
        self._most_points = 0
        self._uploads: list[moderngl.Texture] = []
        # This picture's, and those of the last that are still free. Drivers are slow to make a framebuffer.
        self._targets: list[moderngl.Framebuffer] = []
        self._spares: list[moderngl.Framebuffer] = []

    def draw(self, surface: HeightField, depth: float, quality: Quality) -> tuple[moderngl.Texture, moderngl.Texture]:
        """Return `ripples` and `caustics`, good until the next picture. Another framebuffer may be left bound."""
        if (image := surface.shading()) is None:
            return self._upload(np.zeros((1, 1, 3), "f4")), self._upload(np.ones((1, 1, 1), "f4"))
        finest, most = RESOLUTION[quality]
        times = int(np.clip((most / image[..., 0].size) ** 0.5, 1, finest))
        ripples = self._upload(image)
        self._programs.ctx.enable_only(moderngl.NOTHING)
        if times > 1:
            ripples = self._enlarge(self._enlarge(ripples, (1, 0), times), (0, 1), times)
        caustics = self._trace_caustics(
            ripples, times * _deflection(image, surface.cell.tolist(), depth) / surface.cell
        )
        self._programs.ctx.enable_only(moderngl.DEPTH_TEST)
        return ripples, caustics

    def swell(self, surface: HeightField) -> moderngl.Texture:
        """Return `swell`, good until the next picture. It is blank where there are no walls."""
        return self._upload(np.zeros((1, 1, 4), "f4") if surface.walled is None else surface.walled.shading())

    def _enlarge(self, ripples: moderngl.Texture, axis: tuple[int, int], times: int) -> moderngl.Texture:
        """Return a texture that has `times` as many texels along one axis."""
        enlarged = self._begin_pass((ripples.width * times ** axis[0], ripples.height * times ** axis[1]), 4)
        ripples.use(TEXTURE_UNITS["ripples"])
        self._screen.draw(self._programs.prepare("screen", "enlarge", axis=axis, times=float(times)))
        return enlarged

    def _trace_caustics(self, ripples: moderngl.Texture, deflection: Floats) -> moderngl.Texture:
        """Send each texel's light `deflection` times its slope away, in texels, and add up what lands."""
        ctx = self._programs.ctx
        landed = self._begin_pass(ripples.size, 1)
        ripples.use(TEXTURE_UNITS["ripples"])
        ctx.enable_only(moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)
        ctx.blend_func = moderngl.ONE, moderngl.ONE
        if (count := ripples.width * ripples.height) > self._most_points:
            self._points.set_mesh(np.arange(count), np.arange(count))
            self._most_points = count
        self._points.vertex_count = count
        self._points.draw(self._programs.prepare("caustics", "caustics", deflection=deflection))
        ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        ctx.enable_only(moderngl.NOTHING)
        blurred = self._begin_pass(ripples.size, 1)
        landed.use(TEXTURE_UNITS["caustics"])
        self._screen.draw(self._programs.prepare("screen", "blur"))
        return blurred

    def _upload(self, image: Map) -> moderngl.Texture:
        height, width, channels = image.shape
        self._uploads.append(self._new_texture((width, height), channels, image.tobytes()))
        return self._uploads[-1]

    def _new_texture(self, size: tuple[int, int], channels: int, data: bytes | None = None) -> moderngl.Texture:
        texture = self._programs.ctx.texture(size, channels, data, dtype="f4")
        texture.repeat_x = texture.repeat_y = False
        return texture

    def _begin_pass(self, size: tuple[int, int], channels: int) -> moderngl.Texture:
        """Return a blank texture, which is now drawn into."""
        if fitting := [
            spare for spare in self._spares if (spare.size, _texture_of(spare).components) == (size, channels)
        ]:
            self._spares.remove(target := fitting[0])
        else:
            target = self._programs.ctx.framebuffer(self._new_texture(size, channels))
        self._targets.append(target)
        target.use()
        target.clear()
        return _texture_of(target)

    def begin_picture(self) -> None:
        """Free the last picture's maps for use again, and release what it had no use for."""
        for texture in (*self._uploads, *map(_texture_of, self._spares)):
            texture.release()
        for target in self._spares:
            target.release()
        self._uploads, self._spares, self._targets = [], self._targets, []

    def release(self) -> None:
        self._spares += self._targets
        self._targets = []
        self.begin_picture()
        self._screen.release()
        self._points.release()


def _texture_of(target: moderngl.Framebuffer) -> moderngl.Texture:
    return cast(moderngl.Texture, target.color_attachments[0])


def _deflection(slopes: Map, cell: list[float], depth: float) -> float:
    """Return how far a slope of one moves sunlight on the bed (m)."""
    deflection = REFRACTION * min(depth, MAX_CAUSTICS_DEPTH * min(cell))
    focusing = deflection * float(
        np.std(np.diff(slopes[..., 0], axis=1)) / cell[0] + np.std(np.diff(slopes[..., 1], axis=0)) / cell[1]
    )
    return float(deflection * (1 + (MAX_GAIN - 1) / (1 + (MAX_GAIN * focusing) ** 2)))
