"""Depth of field: blurs what is nearer or farther than the camera's target."""

from typing import Final

import moderngl

from render.drawer import Picture
from render.gpu.framebuffers import RenderTarget, SceneBuffer
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.viewpoint import nominal_height

# At a `depth_of_field` of 1, the radius of the blur of what is far away, as a share of the picture's nominal height.
BLUR_SHARE: Final = 0.016


class Lens:
    """Blurs pictures of one size. The blur is gathered at half of that size, and mixed with the sharp picture."""

    def __init__(self, programs: Programs, size: tuple[int, int]) -> None:
        ctx, self._programs, half = programs.ctx, programs, (-(-size[0] // 2), -(-size[1] // 2))
        # Two pairs of a colour and a blur radius: before the blur, and after it.
        self._maps = [(ctx.texture(half, 4, dtype="f2"), ctx.texture(half, 1, dtype="f2")) for _ in range(2)]
        self._sharp = ctx.texture(size, 4)
        for texture in (*self._maps[0], *self._maps[1]):
            texture.repeat_x = texture.repeat_y = False
        self._targets = [ctx.framebuffer(attached) for attached in (*self._maps, self._sharp)]
        self._screen = Drawable(programs, vertex_count=3)

    def blur(self, picture: Picture, scene: SceneBuffer, target: RenderTarget) -> None:
        """Resolve a scene into its target, blurred. That is left bound."""
        ctx, view = self._programs.ctx, picture.view
        ctx.enable_only(moderngl.NOTHING)
        ctx.copy_framebuffer(self._targets[2], scene.framebuffer)
        self._sharp.use(TEXTURE_UNITS["behind"])
        scene.use_nearest_depth()
        widest = picture.options.depth_of_field * BLUR_SHARE * nominal_height(view.size)
        for index, stage in enumerate(("SHRINK", "GATHER", "MIX")):
            if index:
                self._maps[index - 1][0].use(TEXTURE_UNITS["image"])
                self._maps[index - 1][1].use(TEXTURE_UNITS["blurs"])
            (target.finished if stage == "MIX" else self._targets[index]).use()
            defines = stage, f"SAMPLES {scene.samples}"
            self._screen.draw(
                self._programs.prepare("screen", "lens", *defines, widest=widest, sharpest=view.target_distance)
            )

    def release(self) -> None:
        for target in self._targets:
            target.release()
        for texture in (*self._maps[0], *self._maps[1], self._sharp):
            texture.release()
        self._screen.release()
