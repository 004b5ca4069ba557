"""The drawer of liquids. They are drawn over the picture of the solids, which they tint and refract."""

from collections.abc import Mapping
from typing import Any, Final

import moderngl
import numpy as np

from physics.geometry.arrays import Floats
from physics.model.shapes import Box
from physics.model.water import Water, tank_walls
from render.camera import project
from render.colors import GROUND, linear, srgb
from render.drawer import Drawer, Picture
from render.drawers.water.hollows import HollowMask
from render.drawers.water.mesh import WaterMesh
from render.drawers.water.optics import everyday_color, is_metal
from render.drawers.water.ripple_maps import RippleMaps
from render.drawers.water.spray import spray_lines
from render.drawers.water.volumes import LiquidVolume, place_beds, place_liquids
from render.geometry.layout import Layout, Parts
from render.geometry.shapes import MeshFiles, box_part
from render.geometry.wireframes import CORNERS, shapes_wireframe
from render.gpu.framebuffers import SceneBuffer
from render.gpu.lines import LineBatch
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.options import DrawOptions
from render.viewpoint import Viewpoint

TANK_GLASS: Final = "#cfe9ee"
# The steepest this many waves shade the surface. All of them shape it.
MAX_WAVES: Final = 64


class WaterDrawer(Drawer[Water]):
    """Draws liquids and their tanks."""

    @classmethod
    def default_color(cls, node: Water) -> str:
        return everyday_color(node)

    @classmethod
    def parts(cls, node: Water, files: MeshFiles) -> Parts:
        color, (width, depth, length) = cls.color(node), node.size
        parts = [box_part("bounds", Box(size=node.size, position=(0, -depth / 2, 0)), color)]
        if is_metal(node):
            # It stops short of the surface, whose troughs it would darken.
            shadow = Box(size=(width, 0.9 * depth, length), position=(0, -0.55 * depth, 0))
            parts.append(box_part("shadow", shadow, color))
        if node.tank:
            bed, *walls = tank_walls(node)
            parts += [box_part("slab", bed, GROUND), *(box_part("glass", wall, TANK_GLASS) for wall in walls)]
        return tuple(parts)

    @classmethod
    def wireframe(cls, node: Water) -> Floats:
        return shapes_wireframe(tank_walls(node) if node.tank else ())

    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._hollows = HollowMask(programs)
        self._surface = Drawable(programs, vertex_layout=("3f", "position"))
        self._sides = Drawable(programs, vertex_layout=("3f 3f 1f", "position", "normal", "sunk"))
        self._drops = LineBatch(programs)
        self._hollow_defines: list[str] = []  # Empty, unless this picture has hollows.
        self._maps = RippleMaps(programs)

    def set_nodes(self, nodes: Mapping[int, Water], layout: Layout) -> None:
        super().set_nodes(nodes, layout)
        self._colors = {slot: linear(srgb(self.color(node))) for slot, node in nodes.items() if node.visible}

    def arrange(self, picture: Picture) -> None:
        self._liquids = place_liquids(self._colors, picture.poses, picture.view)
        place_beds(picture.layout.group("slab"), self._liquids)

    def draw_refractive(self, picture: Picture, scene: SceneBuffer) -> None:
        """Draw each liquid, the farthest first. The scene's depth stays that of its solids."""
        view, options = picture.view, picture.options
        self._maps.begin_picture()
        self._hollow_defines = []
        spans = [(liquid, span) for liquid in self._liquids if (span := _screen_bounds(liquid, view)) is not None]
        if not spans:
            return
        self._hollow_defines = ["HOLLOWS"] * self._hollows.draw(picture.frame, view.size)
        defines = [options.quality.upper(), f"SAMPLES {scene.samples}", *self._hollow_defines]
        drawn: list[Floats] = []
        for liquid, span in spans:
            # One that shows through another must be in the copy that the other reads.
            if not drawn or any((span[0] < other[1]).all() and (other[0] < span[1]).all() for other in drawn):
                target, drawn = scene.begin_refraction(), []
            drawn.append(span)
            self._draw_liquid(liquid, target, view, options, defines)
        scene.framebuffer.use()

    def draw_transparent(self, picture: Picture) -> None:
        if self._liquids:
            self._drops.set_rows(np.concatenate([spray_lines(liquid, picture.view) for liquid in self._liquids]))
            self._drops.draw(*self._hollow_defines)

    def _draw_liquid(
        self,
        liquid: LiquidVolume,
        target: moderngl.Framebuffer,
        view: Viewpoint,
        options: DrawOptions,
        defines: list[str],
    ) -> None:
        """Draw one liquid's sides, and then its surface.

        The nearest piece of surface wins over a side: seen from below, its shader allows for the liquid in front of it.
        """
        mesh, waves = WaterMesh(liquid, view, options.quality), _shading_waves(liquid)
        ripples, caustics = self._maps.draw(liquid.surface, liquid.depth, options.quality)
        ripples.use(TEXTURE_UNITS["ripples"])
        caustics.use(TEXTURE_UNITS["caustics"])
        self._maps.swell(liquid.surface).use(TEXTURE_UNITS["swell"])
        long_waves = np.empty((0, 4)) if liquid.surface.walled is None else liquid.surface.walled.long
        target.use()
        uniforms: dict[str, Any] = liquid.optics() | {
            "to_world": liquid.axes.T,
            "to_camera": (view.axes @ liquid.axes).T,
            "own_sun": self.programs.shared["sun"] @ liquid.axes,
            "eye": liquid.eye,
            "box": np.array([liquid.surface.size[0] / 2, liquid.depth, liquid.surface.size[1] / 2]),
            "waves": waves,
            "walled": float(liquid.surface.walled is not None),
            "swell_reach": float(abs(long_waves[:, 0]).sum()),
            "cell": float(liquid.surface.cell.min()),
            "grain": liquid.grain,
            "drift": liquid.drift,
            "highlight": float(liquid.slot in options.outlined),
        }
        ctx, sides, metal = self.programs.ctx, mesh.sides(), is_metal(liquid.node)
        defines = [*defines, f"WAVES {len(waves)}", *["METAL"] * metal]
        if len(sides.triangles):
            target.depth_mask = False
            self._sides.set_mesh(*sides)
            self._sides.draw(self.programs.prepare("water", "water", "SIDE", *defines, **uniforms))
        target.depth_mask = True
        self._surface.set_mesh(*mesh.surface())
        ctx.enable(moderngl.CULL_FACE)
        if len(sides.triangles) and not metal:
            ctx.cull_face = "front"
            self._surface.draw(self.programs.prepare("water", "water", "UNDERSIDE", *defines, **uniforms))
            ctx.cull_face = "back"
        self._surface.draw(self.programs.prepare("water", "water", "TOP", *defines, **uniforms))
        ctx.disable(moderngl.CULL_FACE)

    def release(self) -> None:
        for held in (self._maps, self._hollows, self._surface, self._sides, self._drops):
            held.release()


def _shading_waves(liquid: LiquidVolume) -> Floats:
    """Return the steepest waves, padded to a power of two, as each count is a program of its own."""
    waves = liquid.surface.waves
    if not len(waves):
        return waves
    waves = waves[np.argsort(-abs(waves[:, 0]) * np.hypot(waves[:, 1], waves[:, 2]))[:MAX_WAVES]]
    return np.pad(waves, ((0, (1 << (len(waves) - 1).bit_length()) - len(waves)), (0, 0)))


def _screen_bounds(liquid: LiquidVolume, view: Viewpoint) -> Floats | None:
    """Return two corners of the part of the picture that a liquid may cover, or None if it is out of view."""
    low, high = liquid.bounds
    seen = project(view.camera, (np.where(CORNERS > 0, high, low) - liquid.eye) @ liquid.axes.T + view.eye, *view.size)
    if (seen[:, 2] <= 0).any():
        return np.array([(0, 0), view.size], float) if (seen[:, 2] > 0).any() else None
    span = np.clip([seen[:, :2].min(axis=0), seen[:, :2].max(axis=0)], 0, view.size)
    return span if (span[0] < span[1]).all() else None
