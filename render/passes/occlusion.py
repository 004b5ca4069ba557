"""Ambient occlusion: how much of the sky each part of the picture sees, worked out at half its size."""

from collections.abc import Callable
from typing import Final

import moderngl

from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs

# The occlusion map has no more rows than this, as it is a blur at any size.
MAX_ROWS: Final = 720


class AmbientOcclusion:
    """Computes screen-space ambient occlusion for pictures of one size."""

    def __init__(self, programs: Programs, size: tuple[int, int]) -> None:
        ctx, self._programs = programs.ctx, programs
        shrink = max(2, -(-min(size) // MAX_ROWS))
        self._size = -(-size[0] // shrink), -(-size[1] // shrink)
        self._depths = ctx.depth_texture(self._size)
        self._depths.compare_func = ""
        self._maps = [ctx.texture(self._size, 2, dtype="f4") for _ in range(2)]
        self._targets = [ctx.framebuffer(depth_attachment=self._depths), *map(ctx.framebuffer, self._maps)]
        self._screen = Drawable(programs, vertex_count=3)

    def draw(self, draw_silhouettes: Callable[[], None]) -> None:
        """Draw the depths, work out the occlusion and blur it. The texture for shaders/light.glsl is left bound."""
        ctx, (solids, rough, smooth) = self._programs.ctx, self._targets
        solids.use()
        solids.clear()
        draw_silhouettes()
        ctx.disable(moderngl.CULL_FACE)
        self._depths.use(TEXTURE_UNITS["depths"])
        rough.use()
        self._screen.draw(self._programs.prepare("screen", "occlusion"))
        self._maps[0].use(TEXTURE_UNITS["occlusion"])
        smooth.use()
        self._screen.draw(self._programs.prepare("screen", "occlusion", "SMOOTH"))
        self._maps[1].use(TEXTURE_UNITS["occlusion"])

    def release(self) -> None:
        for target in self._targets:
            target.release()
        for texture in (*self._maps, self._depths):
            texture.release()
        self._screen.release()
