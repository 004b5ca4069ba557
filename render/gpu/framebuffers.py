"""The framebuffers that a picture is drawn in."""

from typing import Final

import moderngl

from render.gpu.programs import TEXTURE_UNITS
from render.options import Quality

SAMPLES: Final = 4


class SceneBuffer:
    """A framebuffer of colour and depth. With 0 `samples` it has no multisampling, and draws into `finished`."""

    def __init__(self, ctx: moderngl.Context, finished: moderngl.Texture, samples: int) -> None:
        self._ctx, self.samples = ctx, samples
        self._held: list[moderngl.Texture | moderngl.Framebuffer] = []
        self._size = finished.size
        self._color, self._depth = self._new_color() if samples else finished, self._new_depth()
        self.framebuffer = self._new_framebuffer(self._color, self._depth)
        self._refraction: tuple[moderngl.Texture, moderngl.Framebuffer, moderngl.Framebuffer] | None = None
        self._refracted_depth = self._depth
        self.refracted = False  # Whether `begin_refraction` was called for this picture.

    def begin_refraction(self) -> moderngl.Framebuffer:
        """Bind the picture so far as textures, and return a framebuffer that draws over it with a copy of its depth."""
        if self._refraction is None:
            color, depth = self._new_color(), self._new_depth()
            self._refracted_depth = depth
            self._refraction = color, self._new_framebuffer(color, depth), self._new_framebuffer(self._color, depth)
        color, copy, target = self._refraction
        target.depth_mask = True
        self._ctx.copy_framebuffer(copy, self.framebuffer)
        self.refracted = True
        color.use(TEXTURE_UNITS["behind"])
        self._depth.use(TEXTURE_UNITS["depths"])
        target.use()
        return target

    def begin_soft_edges(self) -> None:
        """Bind the solids' depth as a texture, and a framebuffer that draws over the picture and writes no depth."""
        if not self.refracted:
            self.begin_refraction()
        assert self._refraction is not None
        self._depth.use(TEXTURE_UNITS["depths"])
        self._refraction[2].depth_mask = False
        self._refraction[2].use()

    def use_nearest_depth(self) -> None:
        """Bind the depth of the solids, with that of the glass or the liquid that was drawn last."""
        (self._refracted_depth if self.refracted else self._depth).use(TEXTURE_UNITS["depths"])

    def _new_color(self) -> moderngl.Texture:
        self._held.append(color := self._ctx.texture(self._size, 4, samples=self.samples))
        return color

    def _new_depth(self) -> moderngl.Texture:
        self._held.append(depth := self._ctx.depth_texture(self._size, samples=self.samples))
        if not self.samples:
            depth.compare_func = ""
        return depth

    def _new_framebuffer(self, color: moderngl.Texture, depth: moderngl.Texture) -> moderngl.Framebuffer:
        self._held.append(framebuffer := self._ctx.framebuffer(color, depth))
        return framebuffer

    def release(self) -> None:
        for held in self._held:
            held.release()


class RenderTarget:
    """The framebuffers for one size of picture. Whatever the quality, the picture ends up in `texture`."""

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int]) -> None:
        self._ctx = ctx
        self.texture = ctx.texture(size, 4)
        self.texture.repeat_x = self.texture.repeat_y = False
        self.finished = ctx.framebuffer(self.texture)
        self.finished.use()
        self._scenes: dict[Quality, SceneBuffer] = {}

    def begin(self, quality: Quality, transparent: bool) -> SceneBuffer:
        """Bind, clear and return the scene's buffer for a quality."""
        if quality not in self._scenes:
            samples = SAMPLES if quality == "high" and self._ctx.max_samples >= SAMPLES else 0
            self._scenes[quality] = SceneBuffer(self._ctx, self.texture, samples)
        scene = self._scenes[quality]
        scene.framebuffer.depth_mask = True
        scene.framebuffer.use()
        scene.framebuffer.clear(alpha=float(not transparent))
        scene.refracted = False
        return scene

    def resolve(self, scene: SceneBuffer) -> None:
        """Resolve the scene's samples into `texture`, and bind that for flat drawing on top."""
        if scene.samples:
            self._ctx.copy_framebuffer(self.finished, scene.framebuffer)
        self.finished.use()

    def release(self) -> None:
        # ModernGL binds its last framebuffer again at odd times, which is an error if that is gone.
        if self._ctx.screen is not None:
            self._ctx.screen.use()
        for scene in self._scenes.values():
            scene.release()
        self.finished.release()
        self.texture.release()
