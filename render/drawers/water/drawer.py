"""Liquids, drawn over the picture of the solids, which they tint and bend."""

from collections.abc import Sequence
from typing import Any, Final

import moderngl
import numpy as np

from physics.frame import Frame
from physics.geometry.arrays import Floats
from render.colors import is_metal
from render.bounds import CORNERS
from render.camera import project
from render.drawers.water.hollows import HollowMask
from render.drawers.water.volumes import LiquidVolume
from render.options import DrawOptions
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.drawers.water.ripple_maps import RippleMaps
from render.passes.shadows import SUN
from render.drawers.water.spray import spray
from render.gpu.lines import LINE_LAYOUT
from render.gpu.framebuffers import SceneBuffer
from render.viewpoint import Viewpoint
from render.drawers.water.mesh import WaterMesh

# The steepest this many waves shade the surface. All of them shape it.
MAX_WAVES: Final = 64


class Waters:
    def __init__(self, programs: Programs) -> None:
        self._programs, self._hollows = programs, HollowMask(programs)
        self._surface = Drawable(programs, vertex_layout=("3f", "position"))
        self._sides = Drawable(programs, vertex_layout=("3f 3f 1f", "position", "normal", "sunk"))
        self._drops = Drawable(programs, LINE_LAYOUT, mode=moderngl.TRIANGLE_STRIP, vertex_count=4)
        self._hollowed: list[str] = []  # The define for the picture in hand, if it has hollows.
        self._maps = RippleMaps(programs)

    def draw(self, liquids: Sequence[LiquidVolume], frame: Frame, scene: SceneBuffer, view: Viewpoint, options: DrawOptions) -> None:
        """The farthest must be first. The scene's depth stays that of its solids."""
        self._maps.begin_picture()
        self._hollowed = []
        spans = [(liquid, span) for liquid in liquids if (span := _span(liquid, view)) is not None]
        if not spans:
            return
        self._hollowed = ["HOLLOWS"] * self._hollows.draw(frame, view.size)
        defines = [options.quality.upper(), f"SAMPLES {scene.samples}", *self._hollowed]
        drawn: list[Floats] = []
        for liquid, span in spans:
            # One that shows through another must be in the copy that the other reads.
            if not drawn or any((span[0] < other[1]).all() and (other[0] < span[1]).all() for other in drawn):
                target, drawn = scene.begin_refraction(), []
            drawn.append(span)
            self._draw_one(liquid, target, view, options, defines)
        scene.framebuffer.use()

    def draw_spray(self, liquids: Sequence[LiquidVolume], view: Viewpoint) -> None:
        if liquids:
            self._drops.set_rows(np.concatenate([spray(liquid, view) for liquid in liquids]))
            self._drops.draw(self._programs.prepare("line", "line", *self._hollowed, opacity=1.0))

    def _draw_one(
        self, liquid: LiquidVolume, target: moderngl.Framebuffer, view: Viewpoint, options: DrawOptions, defines: list[str]
    ) -> None:
        """The nearest piece of surface wins over a side: seen from below, it finds the way in by itself."""
        mesh, waves = WaterMesh(liquid, view, options.quality), _waves(liquid)
        ripples, caustics = self._maps.draw(liquid.surface, liquid.depth, options.quality)
        ripples.use(TEXTURE_UNITS["ripples"])
        caustics.use(TEXTURE_UNITS["caustics"])
        target.use()
        uniforms: dict[str, Any] = liquid.optics() | {
            "to_world": liquid.axes.T,
            "to_camera": (view.axes @ liquid.axes).T,
            "own_sun": SUN @ liquid.axes,
            "eye": liquid.eye,
            "box": np.array([liquid.surface.size[0] / 2, liquid.depth, liquid.surface.size[1] / 2]),
            "waves": waves,
            "cell": float(liquid.surface.cell.min()),
            "grain": liquid.grain,
            "drift": liquid.drift,
            "highlight": float(liquid.slot in options.outlined),
        }
        ctx, sides, metal = self._programs.ctx, mesh.sides(), is_metal(liquid.node)
        defines = [*defines, f"WAVES {len(waves)}", *["METAL"] * metal]
        if len(sides.triangles):
            target.depth_mask = False
            self._sides.set_mesh(*sides)
            self._sides.draw(self._programs.prepare("water", "water", "SIDE", *defines, **uniforms))
        target.depth_mask = True
        self._surface.set_mesh(*mesh.surface())
        ctx.enable(moderngl.CULL_FACE)
        if len(sides.triangles) and not metal:
            ctx.cull_face = "front"
            self._surface.draw(self._programs.prepare("water", "water", "UNDERSIDE", *defines, **uniforms))
            ctx.cull_face = "back"
        self._surface.draw(self._programs.prepare("water", "water", "TOP", *defines, **uniforms))
        ctx.disable(moderngl.CULL_FACE)

    def release(self) -> None:
        for held in (self._maps, self._hollows, self._surface, self._sides, self._drops):
            held.release()


def _waves(liquid: LiquidVolume) -> Floats:
    """Padded to a power of two, as each count is a program of its own."""
    waves = liquid.surface.waves
    if not len(waves):
        return waves
    waves = waves[np.argsort(-abs(waves[:, 0]) * np.hypot(waves[:, 1], waves[:, 2]))[:MAX_WAVES]]
    return np.pad(waves, ((0, (1 << (len(waves) - 1).bit_length()) - len(waves)), (0, 0)))


def _span(liquid: LiquidVolume, view: Viewpoint) -> Floats | None:
    """The corners of the part of the picture that it may cover, if any."""
    low, high = liquid.bounds
    seen = project(view.camera, (np.where(CORNERS > 0, high, low) - liquid.eye) @ liquid.axes.T + view.eye, *view.size)
    if (seen[:, 2] <= 0).any():
        return np.array([(0, 0), view.size], float) if (seen[:, 2] > 0).any() else None
    span = np.clip([seen[:, :2].min(axis=0), seen[:, :2].max(axis=0)], 0, view.size)
    return span if (span[0] < span[1]).all() else None
