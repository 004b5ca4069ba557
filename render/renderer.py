"""A picture of the world: its passes, in order."""

import itertools
from collections.abc import Mapping
from typing import Any, Final

import moderngl
import numpy as np

from physics.frame import Frame
from physics.model.nodes import Node
from physics.model.settings import Camera
from render.colors import SELECTED, linear, srgb
from render.passes.backdrop import Backdrop
from render.gpu.batches import ALL_MATERIALS, OPAQUE_MATERIALS, Batches
from render.drawers.joints.joint_meshes import Hardware
from render.passes.labels import Labels
from render.geometry.layout import GLASS, ICE, Layout
from render.layout_builder import LayoutBuilder
from render.drawers.water.volumes import place_liquids, place_beds
from render.passes.occlusion import AmbientOcclusion
from render.options import DrawOptions, Quality
from render.passes.overlays import Overlays
from render.poses import Poses, PoseTexture, blend_poses, path_slots, tints
from render.gpu.programs import Programs
from render.passes.shadows import SUN, ShadowMaps
from render.drawers.soft.drawer import Softs
from render.gpu.framebuffers import RenderTarget
from render.viewpoint import Viewpoint
from render.drawers.water.drawer import Waters

__all__ = ["DrawOptions", "Renderer"]

GL_DEPTH_CLAMP: Final = 0x864F
# Where faces lie in one plane, a solid wins over water and glass, and they win over the ground.
CLEAR_OFFSET: Final = (0.5, 4.0)
PLANE_OFFSET: Final = (1.0, 8.0)
SHADOW_OFFSET: Final = (1.5, 4.0)
# How far each ring of the outline reaches, in nominal pixels. The white one parts it from a body of its own colour.
OUTLINE: Final = ((1, "#ffffff"), (3, SELECTED))


class Renderer:
    """Draws into a texture of its own. Its context must be current; it leaves its own framebuffer bound."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx, self._programs = ctx, Programs(ctx)
        self._layouts, self._layout = LayoutBuilder(), Layout({})
        self._nodes: Mapping[int, Node] | None = None
        self._paths, self._hardware = np.empty(0, int), Hardware({}, self._layout)
        self._batches, self._joints, self._selection = (Batches(self._programs) for _ in range(3))
        self._outlined: frozenset[int] = frozenset()
        self._poses, self._backdrop = PoseTexture(ctx), Backdrop(self._programs)
        self._overlays, self._waters = Overlays(self._programs), Waters(self._programs)
        self._softs = Softs(self._programs)
        self._shadows: dict[Quality, ShadowMaps] = {}
        self._sized: tuple[RenderTarget, Labels] | None = None
        self._occlusion: AmbientOcclusion | None = None

    @property
    def draw_calls(self) -> int:
        """Those of the last picture."""
        return self._programs.draw_calls

    def draw(
        self, previous: Frame, current: Frame, blend: float, camera: Camera, size: tuple[int, int], options: DrawOptions
    ) -> moderngl.Texture:
        """The world `blend` of the way from one frame to the next: RGBA8, sRGB, bottom row first.

        It is the same texture until the size changes.
        """
        ctx = self._ctx
        target, labels = self._of_size((max(int(size[0]), 1), max(int(size[1]), 1)))
        self._follow(current, options.outlined)
        poses = blend_poses(previous, current, blend, self._paths)
        view = Viewpoint(camera, target.texture.size, poses, self._layout.extents.around(poses.particles))
        self._poses.use(poses, tints(current, self._layout.owners, options), view.eye)
        self._joints.set_layout(self._hardware.layout(current, poses, view))
        liquids = place_liquids(self._layout.group("liquid"), previous, current, blend, poses, view)
        place_beds(self._layout.group("slab"), liquids)
        for batches in (self._batches, self._joints):
            batches.arrange(poses, view, options.quality)
        self._softs.arrange(current, poses, view, options.quality, self._outlined)
        self._backdrop.arrange(self._layout.group("plane"), poses, view)
        self._programs.draw_calls = 0
        self._programs.shared = view.uniforms() | {
            "sun": SUN,
            "selected_color": linear(srgb(SELECTED)),
        }

        ctx.enable_only(moderngl.DEPTH_TEST)
        ctx.depth_func, ctx.blend_func = "<=", (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
        self._draw_shadows(view, options.quality)
        if options.quality == "high":
            self._occlusion = self._occlusion or AmbientOcclusion(self._programs, view.size)
            self._occlusion.draw(self._draw_depths)
        scene = target.begin(options.quality)
        self._draw_opaque(scene.framebuffer, options.quality)

        # Clamped, the near plane cuts no hole in a surface that the camera skims.
        ctx.enable_direct(GL_DEPTH_CLAMP)
        ctx.polygon_offset = CLEAR_OFFSET
        self._waters.draw(liquids, current, scene, view, options)
        ctx.enable(moderngl.BLEND)
        scene.framebuffer.depth_mask = False
        self._batches.draw_solids({GLASS}, options.quality.upper())
        self._batches.draw_clear()
        ctx.polygon_offset = 0, 0
        ctx.disable_direct(GL_DEPTH_CLAMP)
        self._waters.draw_spray(liquids, view)
        if options.collision_shapes:
            self._overlays.draw_wireframes(current, poses, view)
        self._overlays.draw_fields(poses, view, options)
        scene.framebuffer.depth_mask = True
        if self._outlined:
            self._draw_outline(poses, view, options.quality)

        target.resolve(scene)
        ctx.enable_only(moderngl.BLEND)
        self._overlays.draw_marks(current, poses, view, options)
        if options.text:
            labels.draw(current, poses, self._layout, view, options.labels)
        ctx.enable_only(moderngl.NOTHING)
        ctx.depth_func, ctx.blend_func = "<", (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA)
        return target.texture

    def _of_size(self, size: tuple[int, int]) -> tuple[RenderTarget, Labels]:
        if self._sized is None or self._sized[0].texture.size != size:
            old, self._sized = self._sized, (RenderTarget(self._ctx, size), Labels(self._programs, size))
            for spent in (*(old or ()), self._occlusion):
                if spent is not None:
                    spent.release()
            self._occlusion = None
        return self._sized

    def _follow(self, frame: Frame, selected: frozenset[int]) -> None:
        if edited := frame.nodes is not self._nodes:
            self._layout = self._layouts.of(frame)
            self._batches.set_layout(self._layout)
            self._overlays.set_nodes(frame.nodes)
            self._paths, self._hardware = path_slots(frame), Hardware(frame.nodes, self._layout)
            self._nodes = frame.nodes
        selected = frozenset(slot for slot in selected if slot in frame.nodes)
        if edited or selected != self._outlined:
            self._outlined = selected
            self._selection.set_layout(self._layouts.of_some(frame, sorted(selected)))

    def _draw_shadows(self, view: Viewpoint, quality: Quality) -> None:
        if quality not in self._shadows:
            self._shadows[quality] = ShadowMaps(self._ctx, quality)
        self._ctx.enable_direct(GL_DEPTH_CLAMP)
        self._ctx.polygon_offset = SHADOW_OFFSET
        for matrix in self._shadows[quality].passes(view):
            self._draw_silhouettes(to_clip=matrix)
            self._softs.draw("silhouette", "SHADOW", to_clip=matrix)
            self._batches.draw_opaque_kind("shade", to_clip=matrix)
            if quality == "high":
                self._batches.draw_silhouettes({GLASS}, "SHEER", to_clip=matrix)
        self._ctx.polygon_offset = 0, 0
        self._ctx.disable_direct(GL_DEPTH_CLAMP)

    def _draw_silhouettes(self, **uniforms: Any) -> None:
        for batches in (self._batches, self._joints):
            batches.draw_silhouettes(ALL_MATERIALS - {GLASS}, **uniforms)

    def _draw_depths(self) -> None:
        self._draw_silhouettes()
        self._softs.draw("silhouette")
        self._ctx.disable(moderngl.CULL_FACE)
        self._backdrop.draw_planes("silhouette")

    def _draw_opaque(self, target: moderngl.Framebuffer, quality: Quality) -> None:
        """Near things first, so that few pixels are shaded twice. Ice is nearly opaque, and has a waterline."""
        ctx = self._ctx
        self._programs.shared |= self._shadows[quality].use()
        if len(self._layout.group("slab")) > 1:
            # Walls and floors are large, and in no order do they keep from hiding each other. Their depth goes first.
            target.color_mask, ctx.polygon_offset = (False,) * 4, CLEAR_OFFSET
            self._batches.draw_opaque_kind("slab")
            target.color_mask, ctx.polygon_offset = (True,) * 4, (0, 0)
        self._softs.draw("soft", quality.upper())
        for batches in (self._joints, self._batches):
            batches.draw_solids(OPAQUE_MATERIALS, quality.upper())
        ctx.disable(moderngl.CULL_FACE)
        ctx.polygon_offset = PLANE_OFFSET
        self._backdrop.draw_planes("plane", quality.upper())
        ctx.polygon_offset = 0, 0
        self._backdrop.draw_sky()
        ctx.enable(moderngl.BLEND)
        self._batches.draw_solids({ICE}, quality.upper())
        ctx.enable_only(moderngl.DEPTH_TEST)

    def _draw_outline(self, poses: Poses, view: Viewpoint, quality: Quality) -> None:
        """The selected body masks its own pixels through the depth buffer; shifted copies then show only around it."""
        self._selection.arrange(poses, view, quality)
        self._ctx.depth_func = "<"
        instance_count = [((0, 0), -0.9999, (0.0, 0.0, 0.0, 0.0))]
        for index, (width, color) in enumerate(OUTLINE):
            pixels, layer, ink = round(width * view.pen), -0.999 + 0.001 * index, (*srgb(color), 1.0)
            instance_count += [((x, y), layer, ink) for x, y in itertools.product((-pixels, pixels), repeat=2)]
        for shift, layer, ink in instance_count:
            self._selection.draw_silhouettes(ALL_MATERIALS, "OUTLINE", shift=shift, layer=layer, ink=ink)
            if not self._outlined.isdisjoint(poses.particles):
                self._softs.draw("silhouette", "OUTLINE", shift=shift, layer=layer, ink=ink)

    def release(self) -> None:
        for held in (self._batches, self._joints, self._selection, self._poses, self._backdrop, self._overlays):
            held.release()
        self._waters.release()
        self._softs.release()
        self._programs.release()
        for shadows in self._shadows.values():
            shadows.release()
        for sized in (*(self._sized or ()), self._occlusion):
            if sized is not None:
                sized.release()
