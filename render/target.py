"""The framebuffers that a picture is drawn in."""

from typing import Final

import moderngl

from render.options import Quality

SAMPLES: Final = 4


class Target:
    """One size of picture. Whatever the quality, it ends up in `texture`."""

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int]) -> None:
        self._ctx = ctx
        self.texture = ctx.texture(size, 4)
        self.texture.repeat_x = self.texture.repeat_y = False
        self._finished = ctx.framebuffer(self.texture)
        self._finished.use()
        self._scenes: dict[Quality, moderngl.Framebuffer] = {}

    def begin(self, quality: Quality) -> moderngl.Framebuffer:
        """Binds and clears a framebuffer with depth."""
        ctx, size = self._ctx, self.texture.size
        if quality not in self._scenes:
            samples = min(SAMPLES, ctx.max_samples) if quality == "high" else 0
            color = ctx.renderbuffer(size, samples=samples) if samples else self.texture
            self._scenes[quality] = ctx.framebuffer(color, ctx.depth_renderbuffer(size, samples=samples))
        scene = self._scenes[quality]
        scene.depth_mask = True
        scene.use()
        scene.clear(alpha=1)
        return scene

    def resolve(self, scene: moderngl.Framebuffer) -> None:
        """Brings the picture to `texture`, and binds that for flat drawing on top."""
        if scene.color_attachments[0] is not self.texture:
            self._ctx.copy_framebuffer(self._finished, scene)
        self._finished.use()

    def release(self) -> None:
        # ModernGL binds its last framebuffer again at odd times, which is an error if that is gone.
        if self._ctx.screen is not None:
            self._ctx.screen.use()
        for scene in self._scenes.values():
            for held in (scene.color_attachments[0], scene.depth_attachment, scene):
                held.release()
        self._finished.release()
        self.texture.release()
