"""Where each pixel's line of sight runs through dry hollows, such as the inside of a boat."""

from typing import cast

import moderngl
import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.water.view import WaterView
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs


class HollowMask:
    """Draws the depths at which each pixel enters and leaves dry hollows, for shaders/hollows.glsl."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._drawable = Drawable(programs, vertex_layout=("1f 3f", "slot", "position"))
        self._shown: list[tuple[int, Floats]] = []
        self._offsets = np.empty((0, 3))
        self._target: moderngl.Framebuffer | None = None

    def draw(self, frame: Frame, size: tuple[int, int]) -> bool:
        """Draw the mask, and return whether there are hollows. If so, its texture and framebuffer are left bound."""
        self._upload(frame)
        if not self._shown:
            return False
        ctx = self._programs.ctx
        if self._target is None or self._target.size != size:
            self._release_target()
            self._target = ctx.framebuffer(ctx.texture(size, 4, dtype="f4"))
        self._target.use()
        self._target.clear()
        ctx.enable_only(moderngl.BLEND)
        ctx.blend_equation = moderngl.MAX  # type: ignore[assignment]
        self._drawable.draw(self._programs.prepare("hollow", "hollow"))
        ctx.blend_equation = moderngl.FUNC_ADD  # type: ignore[assignment]
        ctx.enable_only(moderngl.DEPTH_TEST)
        cast(moderngl.Texture, self._target.color_attachments[0]).use(TEXTURE_UNITS["hollows"])
        return True

    def _upload(self, frame: Frame) -> None:
        """Upload the visible bodies' hollows, if they have changed."""
        shown = [
            (slot, hollow)
            for slot, hollows in frame.view(WaterView).dry_hollows.items()
            if slot in frame.nodes and frame.nodes[slot].visible
            for hollow in hollows
        ]
        slots = [slot for slot, _ in shown]
        offsets = frame.offsets[slots]
        before, now = ([(slot, id(hollow)) for slot, hollow in own] for own in (self._shown, shown))
        if shown and (before != now or not np.array_equal(offsets, self._offsets)):
            counts = [3 * len(hollow) for _, hollow in shown]
            corners = np.concatenate([hollow for _, hollow in shown]).reshape(-1, 3) + offsets.repeat(counts, axis=0)
            vertices = np.column_stack([np.repeat(slots, counts), corners])
            self._drawable.set_mesh(vertices, np.arange(len(vertices)))
        self._shown, self._offsets = shown, offsets

    def _release_target(self) -> None:
        if self._target is not None:
            self._target.color_attachments[0].release()
            self._target.release()

    def release(self) -> None:
        self._release_target()
        self._drawable.release()
