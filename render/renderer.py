"""The renderer: the passes that make a picture, in order.

It knows no type of node. Each pass draws the parts and instances that the drawers have given it, and lets each drawer
draw what is its own. See `drawer.py`.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, Final

import moderngl
import numpy as np
from msgspec.structs import replace

from physics.frame import Frame
from physics.geometry.arrays import Floats
from physics.model.look import Look
from physics.model.nodes import Node
from physics.model.settings import Camera
from render.colors import SELECTED, linear, srgb
from render.drawer import Drawer, Picture, Purpose
from render.drawers import DrawerClass
from render.geometry.layout import GLASS, ICE, SLOT, STEEL, Kind, Layout
from render.gpu.batches import ALL_MATERIALS, OPAQUE_MATERIALS, Batches
from render.gpu.framebuffers import RenderTarget, SceneBuffer
from render.gpu.programs import Programs
from render.layout_builder import LayoutBuilder
from render.lighting import lighting_of
from render.options import DrawOptions, Quality
from render.passes.backdrop import Backdrop
from render.passes.bursts import Bursts
from render.passes.labels import Labels
from render.passes.lens import Lens
from render.passes.occlusion import AmbientOcclusion
from render.passes.overlays import Overlays
from render.passes.shadows import ShadowMaps
from render.poses import PoseTexture, tints
from render.viewpoint import Viewpoint

__all__ = ["DrawOptions", "Renderer"]

GL_DEPTH_CLAMP: Final = 0x864F
# Where faces lie in one plane, a solid wins over water and glass, and they win over the ground.
CLEAR_OFFSET: Final = (0.5, 4.0)
PLANE_OFFSET: Final = (1.0, 8.0)
MIRROR_OFFSET: Final = (0.0, -2.0)  # Reflections are drawn over the metal's own faces.
SHADOW_OFFSET: Final = (1.5, 4.0)
# How far each ring of the outline reaches, in nominal pixels. The white one parts it from a body of its own colour.
OUTLINE: Final = ((1, "#ffffff"), (3, SELECTED))


class Renderer:
    """Draws pictures into a texture of its own. Its context must be current; it leaves its own framebuffer bound."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx, self._programs = ctx, Programs(ctx)
        self._builder, self._layout = LayoutBuilder(), Layout({})
        self._nodes: Mapping[int, Node] | None = None
        self._drawers: dict[DrawerClass, Drawer[Any]] = {}
        self._parts, self._instances = Batches(self._programs), Batches(self._programs)
        self._selected_parts, self._selected_instances = Batches(self._programs), Batches(self._programs)
        self._selected: frozenset[int] = frozenset()
        self._visible = np.empty(0, bool)  # By slot.
        self._poses, self._backdrop = PoseTexture(ctx), Backdrop(self._programs)
        self._overlays = Overlays(self._programs)
        self._bursts = Bursts(self._programs)
        self._shadows: dict[Quality, ShadowMaps] = {}
        self._sized: tuple[RenderTarget, Labels] | None = None
        self._occlusion: AmbientOcclusion | None = None
        self._lens: Lens | None = None
        self._lit = Look(), lighting_of(Look())

    @property
    def draw_calls(self) -> int:
        """The number of draw calls that the last picture took."""
        return self._programs.draw_calls

    def draw(
        self, previous: Frame, current: Frame, blend: float, camera: Camera, size: tuple[int, int], options: DrawOptions
    ) -> moderngl.Texture:
        """Draw the world `blend` of the way from one frame to the next.

        The texture is RGBA8 in sRGB, bottom row first. It is the same one until the size changes.
        """
        ctx = self._ctx
        target, labels = self._resize((max(int(size[0]), 1), max(int(size[1]), 1)))
        self._follow_edits(current, options.outlined)
        poses = self._builder.place(previous, current, blend)
        view = Viewpoint(camera, target.texture.size, poses, self._layout.extents.around(poses.particles))
        if options.look != self._lit[0]:
            self._lit = options.look, lighting_of(options.look)
        picture, drawers = Picture(current, poses, self._layout, view, options, self._lit[1]), self._drawers.values()
        self._arrange(picture)

        ctx.enable_only(moderngl.DEPTH_TEST)
        ctx.depth_func, ctx.blend_func = "<=", (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
        self._draw_shadows(picture)
        if options.quality == "high":
            self._occlusion = self._occlusion or AmbientOcclusion(self._programs, view.size)
            self._occlusion.draw(lambda: self._draw_depths(picture))
        scene = target.begin(options.quality, options.transparent)
        self._draw_opaque(picture, scene.framebuffer)
        self._draw_optics(picture, scene, STEEL)
        self._draw_see_through(picture, scene)
        if self._selected:
            self._draw_outline(picture)

        if options.depth_of_field and view.zoom == 1:
            self._lens = self._lens or Lens(self._programs, view.size)
            self._lens.blur(picture, scene, target)
        else:
            target.resolve(scene)
        ctx.enable_only(moderngl.BLEND)
        self._overlays.draw_marks(picture, drawers)
        if options.text:
            notes = dict(note for drawer in drawers for note in drawer.label_notes(picture).items())
            taken = self._overlays.draw_explanations(picture, labels.caption_boxes(picture))
            labels.draw(picture, notes, options.keep_clear, taken)
        ctx.enable_only(moderngl.NOTHING)
        ctx.depth_func, ctx.blend_func = "<", (moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA)
        return target.texture

    def _resize(self, size: tuple[int, int]) -> tuple[RenderTarget, Labels]:
        """Return the render target and the labels for a size, made anew if it has changed."""
        if self._sized is None or self._sized[0].texture.size != size:
            old, self._sized = self._sized, (RenderTarget(self._ctx, size), Labels(self._programs, size))
            for spent in (*(old or ()), self._occlusion, self._lens):
                if spent is not None:
                    spent.release()
            self._occlusion = self._lens = None
        return self._sized

    def _follow_edits(self, frame: Frame, selected: frozenset[int]) -> None:
        """Rebuild what depends on the nodes' specs or on the selection, if either has changed."""
        if edited := frame.nodes is not self._nodes:
            self._layout = self._builder.build(frame)
            self._parts.set_layout(self._layout)
            self._overlays.set_nodes(frame.nodes)
            self._visible = np.ones(self._layout.slot_count, bool)
            self._visible[list(self._builder.hidden)] = False
            self._keep_drawers(self._builder.nodes_by_drawer)
            for kind, nodes in self._builder.nodes_by_drawer.items():
                self._drawers[kind].set_nodes(nodes, self._layout)
            self._nodes = frame.nodes
        selected = frozenset(slot for slot in selected if slot in frame.nodes)
        if edited or selected != self._selected:
            self._selected = selected
            self._selected_parts.set_layout(self._builder.build_selection(sorted(selected)))

    def _keep_drawers(self, kinds: Collection[DrawerClass]) -> None:
        """Have an instance of each of these drawers, in their order, and release any others."""
        old = self._drawers
        self._drawers = {kind: old.pop(kind) if kind in old else kind(self._programs) for kind in kinds}
        for drawer in old.values():
            drawer.release()

    def _arrange(self, picture: Picture) -> None:
        """Work out and upload all that the passes need for one picture."""
        poses, view, options = picture.poses, picture.view, picture.options
        self._poses.use(poses, tints(picture.frame, self._layout.owners, options), view.eye)
        for drawer in self._drawers.values():
            drawer.arrange(picture)
        self._gather_instances(picture)
        for batches in (self._parts, self._instances):
            batches.arrange(poses, view, options.quality)
        self._backdrop.arrange(picture)
        self._programs.draw_calls = 0
        # A software renderer pays for each uniform in each pixel, so a preset's light is compiled in. A look that has
        # been changed is not, or each move of a slider would compile the shaders again.
        look = replace(options.look, sky_image=None, extras=None)
        is_preset = look == Look(preset=look.preset) and picture.lighting.panorama is None
        self._programs.baked = (look.preset, picture.lighting.uniforms) if is_preset else ("", {})
        self._programs.shared = view.uniforms() | picture.lighting.uniforms | {"selected_color": linear(srgb(SELECTED))}
        self._programs.shared |= self._bursts.arrange(picture)

    def _gather_instances(self, picture: Picture) -> None:
        """Batch the drawers' instances: visible nodes' to be drawn, and selected nodes' to be outlined."""
        shown: defaultdict[Kind, list[Floats]] = defaultdict(list)
        outlined: defaultdict[Kind, list[Floats]] = defaultdict(list)
        for drawer in self._drawers.values():
            for kind, rows in drawer.instances(picture).items():
                visible = self._visible[rows[:, SLOT].astype(int)]
                shown[kind].append(rows if visible.all() else rows[visible])
                if self._selected and drawer.outlines_instances:
                    outlined[kind].append(rows[np.isin(rows[:, SLOT], list(self._selected))])
        for batches, by_kind in ((self._instances, shown), (self._selected_instances, outlined)):
            batches.set_instances({kind: np.concatenate(own) if own[1:] else own[0] for kind, own in by_kind.items()})

    def _draw_shadows(self, picture: Picture) -> None:
        quality = picture.options.quality
        if quality not in self._shadows:
            self._shadows[quality] = ShadowMaps(self._ctx, quality)
        self._ctx.enable_direct(GL_DEPTH_CLAMP)
        self._ctx.polygon_offset = SHADOW_OFFSET
        for matrix in self._shadows[quality].passes(picture.view, picture.lighting.sun_axes):
            self._draw_silhouettes(picture, "shadow", to_clip=matrix)
            self._parts.draw_kind_silhouettes("shadow", to_clip=matrix)
            if quality == "high":
                self._parts.draw_silhouettes({GLASS}, "SHEER", to_clip=matrix)
                self._parts.draw_sheer("silhouette", "SHEER", to_clip=matrix)
        self._ctx.polygon_offset = 0, 0
        self._ctx.disable_direct(GL_DEPTH_CLAMP)

    def _draw_silhouettes(self, picture: Picture, purpose: Purpose, **uniforms: Any) -> None:
        for batches in (self._parts, self._instances):
            batches.draw_silhouettes(ALL_MATERIALS - {GLASS}, **uniforms)
        for drawer in self._drawers.values():
            drawer.draw_silhouettes(picture, purpose, **uniforms)

    def _draw_depths(self, picture: Picture) -> None:
        """Draw the depth of all that occludes the sky, for ambient occlusion."""
        self._draw_silhouettes(picture, "depth")
        self._ctx.disable(moderngl.CULL_FACE)
        self._backdrop.draw_planes("silhouette")

    def _draw_opaque(self, picture: Picture, target: moderngl.Framebuffer) -> None:
        """Draw the solids, planes and sky. Near things go first, so that few pixels are shaded twice.

        Ice is drawn here too, last: it is nearly opaque, and liquids must draw a waterline on it.
        """
        ctx, quality = self._ctx, picture.options.quality
        striped = any(kind.stripes_shadows for kind in self._drawers)
        self._programs.shared |= self._shadows[quality].use(picture.lighting.sun_axes, striped)
        if len(self._layout.group("slab")) > 1:
            # Walls and floors are large, and hide each other in any order, so they get a depth pre-pass.
            target.color_mask, ctx.polygon_offset = (False,) * 4, CLEAR_OFFSET
            self._parts.draw_kind_silhouettes("slab")
            target.color_mask, ctx.polygon_offset = (True,) * 4, (0, 0)
        for drawer in self._drawers.values():
            drawer.draw_opaque(picture)
        for batches in (self._instances, self._parts):
            batches.draw_solids(OPAQUE_MATERIALS, quality.upper())
        ctx.disable(moderngl.CULL_FACE)
        ctx.polygon_offset = PLANE_OFFSET
        self._backdrop.draw_planes("plane", quality.upper())
        ctx.polygon_offset = 0, 0
        self._backdrop.draw_sky()
        ctx.enable(moderngl.BLEND)
        self._parts.draw_solids({ICE}, quality.upper())
        ctx.enable_only(moderngl.DEPTH_TEST)

    def _draw_optics(self, picture: Picture, scene: SceneBuffer, material: int) -> None:
        """At high quality, draw what steel reflects of the picture so far, or what glass refracts of it."""
        if picture.options.quality != "high" or not self._parts.has(material):
            return
        ctx, samples = self._ctx, f"SAMPLES {scene.samples}"
        scene.begin_refraction()
        if material == GLASS:
            ctx.disable(moderngl.BLEND)
            self._parts.draw_optics(GLASS, "bending", "BENDING", samples)
        else:
            ctx.enable(moderngl.BLEND)
            ctx.polygon_offset = MIRROR_OFFSET
            self._parts.draw_optics(STEEL, "mirror", samples)
            ctx.polygon_offset = 0, 0
        ctx.enable_only(moderngl.DEPTH_TEST)
        scene.framebuffer.use()

    def _draw_see_through(self, picture: Picture, scene: SceneBuffer) -> None:
        """Draw liquids, glass, spray, wireframes and guides, in that order. None of them changes the scene's depth."""
        ctx, drawers = self._ctx, self._drawers.values()
        # Clamped, the near plane cuts no hole in a surface that the camera skims.
        ctx.enable_direct(GL_DEPTH_CLAMP)
        ctx.polygon_offset = CLEAR_OFFSET
        for drawer in drawers:
            drawer.draw_refractive(picture, scene)
        self._draw_optics(picture, scene, GLASS)
        ctx.enable(moderngl.BLEND)
        scene.framebuffer.depth_mask = False
        self._parts.draw_solids({GLASS}, picture.options.quality.upper())
        self._parts.draw_sheer("solid", picture.options.quality.upper())
        self._parts.draw_clear()
        ctx.polygon_offset = 0, 0
        ctx.disable_direct(GL_DEPTH_CLAMP)
        for drawer in drawers:
            drawer.draw_transparent(picture)
        self._bursts.draw(scene)
        if picture.options.collision_shapes:
            self._overlays.draw_wireframes(picture, drawers)
        for drawer in drawers:
            drawer.draw_guides(picture)
        scene.framebuffer.depth_mask = True

    def _draw_outline(self, picture: Picture) -> None:
        """Outline the selection. It masks its own pixels by depth, so that shifted copies show only around it."""
        view, selection = picture.view, (self._selected_parts, self._selected_instances)
        for batches in selection:
            batches.arrange(picture.poses, view, picture.options.quality)
        self._ctx.depth_func = "<"
        copies = [((0, 0), -0.9999, (0.0, 0.0, 0.0, 0.0))]
        for index, (width, color) in enumerate(OUTLINE):
            pixels, layer, ink = round(width * view.pen), -0.999 + 0.001 * index, (*srgb(color), 1.0)
            copies += [((x, y), layer, ink) for x, y in itertools.product((-pixels, pixels), repeat=2)]
        for shift, layer, ink in copies:
            for batches in selection:
                batches.draw_silhouettes(ALL_MATERIALS, "OUTLINE", shift=shift, layer=layer, ink=ink)
            for drawer in self._drawers.values():
                drawer.draw_silhouettes(picture, "outline", shift=shift, layer=layer, ink=ink)

    def release(self) -> None:
        """Free all of its OpenGL objects, the texture too."""
        self._keep_drawers(())
        for batches in (self._parts, self._instances, self._selected_parts, self._selected_instances):
            batches.release()
        for held in (self._poses, self._backdrop, self._bursts, self._overlays, self._programs):
            held.release()
        for shadows in self._shadows.values():
            shadows.release()
        for sized in (*(self._sized or ()), self._occlusion, self._lens):
            if sized is not None:
                sized.release()
