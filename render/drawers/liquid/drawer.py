"""The drawer of liquids that pour. Each is a mesh around its particles, which tints and refracts what is behind it."""

import math
from collections.abc import Mapping
from typing import Any, Final, NamedTuple

import moderngl
import numpy as np

from physics.frame import are_equal
from physics.geometry.arrays import Floats
from physics.liquid.view import Drops, LiquidView
from physics.model.liquid import Liquid
from render.colors import AWAKE, FROZEN, linear, srgb
from render.drawer import Drawer, Picture, Purpose
from render.drawers.liquid.motion import drops_at
from render.drawers.liquid.walls import Walls
from render.drawers.water.optics import everyday_color, froth_of, is_metal, optics_of
from render.geometry.layout import Layout
from render.geometry.wireframes import NO_EDGES
from render.gpu.framebuffers import SceneBuffer
from render.gpu.lines import mass_dots
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.options import DrawOptions, Quality
from render.poses import Poses

VERTEX_LAYOUT: Final = ("3f 3f 2f", "position", "normal", "traits")
DEPTH: Final = 16.0  # In spacings. A liquid is as clear as a pool so deep, since its own depth changes as it pours.
LEAST_PATH: Final = 0.6  # Of that.
MILKY: Final = (0.66, 0.8)  # As its weakest linear channel goes from the first to the second,
CLOUDINESS: Final = 30.0  # its haze grows by so many times.
SHADOW_LAG: Final = 2.5  # In spacings, how far behind it its shadow starts. A puddle casts none on its own bed.
SAMPLE: Final = 2000  # The most particles that stand for a liquid in its bounds and its wireframe.


class Detail(NamedTuple):
    """How finely one quality draws."""

    pitch: float  # The least between the nodes of a mesh's grid, in spacings,
    pixels: float  # and in pixels.
    triangles: int  # About the most in a mesh.
    coarseness: int  # Pixels of the picture to one of the thickness.


DETAILS: Final[dict[Quality, Detail]] = {"low": Detail(1.4, 4.0, 50_000, 2), "high": Detail(0.7, 2.0, 500_000, 1)}


class Surface:
    """One liquid's mesh on the GPU, and what it was made from."""

    def __init__(self, programs: Programs) -> None:
        self.drawable = Drawable(programs, vertex_layout=VERTEX_LAYOUT)
        self.inputs: tuple[Any, ...] = ()
        self.origin, self.spacing = np.zeros(3), 1.0
        self.low = self.high = np.zeros(3)

    def may_hold(self, point: Floats) -> bool:
        """Return whether a point is within the bounds of its particles. A camera there may see it from inside."""
        return bool(((self.low - self.spacing < point) & (point < self.high + self.spacing)).all())


class LiquidDrawer(Drawer[Liquid]):
    """Draws liquids that pour."""

    shows_motion = True
    stripes_shadows = True

    @classmethod
    def default_color(cls, node: Liquid) -> str:
        return everyday_color(node)

    @classmethod
    def place(cls, poses: Poses) -> None:
        for slot, drops in poses.current.view(LiquidView).drops.items():
            if len(offsets := drops.offsets):
                extremes = [pick(offsets[:, axis]) for axis in range(3) for pick in (np.argmin, np.argmax)]
                poses.set_particles(slot, drops.origin + np.vstack([offsets[extremes], _sample(drops)]))

    def __init__(self, programs: Programs) -> None:
        # Here, so that a renderer needs Numba only for a scene with liquid.
        from physics.liquid.surface.mesher import Mesher, fitting_pitch

        super().__init__(programs)
        self._mesher, self._fitting_pitch = Mesher(), fitting_pitch
        self._walls: Walls | None = None
        self._walled: object = None  # The frame's nodes that the walls were made of.
        self._surfaces: dict[int, Surface] = {}
        self._shown: list[int] = []
        self._thickness: tuple[moderngl.Texture, moderngl.Framebuffer] | None = None

    def set_nodes(self, nodes: Mapping[int, Liquid], layout: Layout) -> None:
        super().set_nodes(nodes, layout)
        for slot in self._surfaces.keys() - nodes.keys():
            self._surfaces.pop(slot).drawable.release()

    def arrange(self, picture: Picture) -> None:
        """Make the mesh of each liquid that has changed. A hidden one is left out, unless it needs an outline."""
        liquids = {
            slot: drops
            for slot, node in self.nodes.items()
            if (node.visible or slot in picture.options.outlined)
            and len((drops := drops_at(slot, picture.poses)).offsets)
        }
        if liquids:
            self._follow_solids(picture, min(drops.spacing for drops in liquids.values()))
        for slot, drops in liquids.items():
            self._update(slot, drops, picture)
        self._shown = sorted(liquids, key=lambda slot: -math.dist(picture.poses.centers[slot], picture.view.eye))

    def _follow_solids(self, picture: Picture, spacing: float) -> None:
        if self._walls is None or self._walls.spacing != spacing:
            self._walls, self._walled = Walls(spacing), None
        if self._walled is not picture.frame.nodes:
            self._walled = picture.frame.nodes
            self._mesher.set_facets(self._walls.set_nodes(picture.frame.nodes))
            for surface in self._surfaces.values():
                surface.inputs = ()

    def _update(self, slot: int, drops: Drops, picture: Picture) -> None:
        assert self._walls is not None
        if slot not in self._surfaces:
            self._surfaces[slot] = Surface(self.programs)
        surface, columns = self._surfaces[slot], drops.offsets.T
        low, high = (drops.origin + [pick(column) for column in columns] for pick in (np.min, np.max))
        # The pitch goes by the camera's target and not by the liquid, so that it seldom changes.
        detail, pixel = DETAILS[picture.options.quality], picture.view.target_distance / picture.view.focal_length
        pitch = self._fitting_pitch(max(detail.pitch, detail.pixels * pixel / drops.spacing))
        inputs = drops, pitch, detail.triangles, *self._walls.near(self.nodes[slot], low, high, picture.poses)
        if not are_equal(inputs, surface.inputs):
            mesh = self._mesher.mesh(*inputs)
            surface.drawable.set_mesh(mesh.vertices, mesh.triangles)
            surface.inputs, surface.origin, surface.spacing = inputs, mesh.origin, drops.spacing
            surface.low, surface.high = low, high

    def _draw(self, slot: int, picture: Picture, shader: str, *defines: str, **uniforms: Any) -> None:
        surface = self._surfaces[slot]
        origin = surface.origin - picture.view.eye
        if "STRIPED" in defines:
            origin -= picture.lighting.sun * SHADOW_LAG * surface.spacing
        surface.drawable.draw(self.programs.prepare("liquid", shader, *defines, origin=origin, **uniforms))

    def draw_silhouettes(self, picture: Picture, purpose: Purpose, **uniforms: Any) -> None:
        self.programs.ctx.enable(moderngl.CULL_FACE)
        for slot in self._shown:
            node = self.nodes[slot]
            if purpose == "outline" and slot in picture.options.outlined:
                self._draw(slot, picture, "silhouette", "OUTLINE", **uniforms)
            elif purpose == "shadow" and node.visible:
                self._draw(slot, picture, "silhouette", *["STRIPED"] * (not is_metal(node)), **uniforms)

    def draw_refractive(self, picture: Picture, scene: SceneBuffer) -> None:
        """Draw each liquid, the farthest first."""
        ctx, options, samples = self.programs.ctx, picture.options, f"SAMPLES {scene.samples}"
        for slot in (slot for slot in self._shown if self.nodes[slot].visible):
            node, spacing, target = self.nodes[slot], self._surfaces[slot].spacing, scene.begin_refraction()
            uniforms = _optics(node, spacing) | {
                "to_camera": picture.view.axes.T,
                "tint": _tint(picture.frame.view(LiquidView).drops[slot], options),
            }
            if not is_metal(node):
                uniforms |= self._draw_thickness(slot, picture, samples)
            target.use()
            ctx.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            if self._surfaces[slot].may_hold(picture.view.eye):
                ctx.disable(moderngl.CULL_FACE)
            defines = options.quality.upper(), samples, *["METAL"] * is_metal(node)
            self._draw(slot, picture, "liquid", *defines, **uniforms)
        ctx.enable_only(moderngl.DEPTH_TEST)
        scene.framebuffer.use()

    def _draw_thickness(self, slot: int, picture: Picture, samples: str) -> dict[str, Any]:
        """Find how much of a liquid lies behind each pixel. Bind that, and return the uniforms to read it by."""
        ctx, view, coarseness = self.programs.ctx, picture.view, DETAILS[picture.options.quality].coarseness
        size = -(-view.size[0] // coarseness), -(-view.size[1] // coarseness)
        if self._thickness is None or self._thickness[0].size != size:
            self._release_thickness()
            texture = ctx.texture(size, 1, dtype="f4")
            texture.repeat_x = texture.repeat_y = False
            self._thickness = texture, ctx.framebuffer(texture)
        texture, target = self._thickness
        target.use()
        target.clear()
        ctx.enable_only(moderngl.BLEND)
        ctx.blend_func = moderngl.ONE, moderngl.ONE
        self._draw(slot, picture, "thickness", samples, coarseness=float(coarseness))
        ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        texture.use(TEXTURE_UNITS["thickness"])
        return {"thickness_scale": 1 / np.array(view.size)}

    def moving_edges(self, picture: Picture) -> Floats:
        """Return a small cross on each of a sample of the particles."""
        crosses = [NO_EDGES]
        for drops in picture.frame.view(LiquidView).drops.values():
            arms = 0.3 * drops.spacing * np.stack([-np.eye(3), np.eye(3)], axis=1)
            crosses.append(((drops.origin + _sample(drops))[:, None, None] + arms).reshape(-1, 2, 3))
        return np.concatenate(crosses)

    def marks(self, picture: Picture) -> list[Floats]:
        if not picture.options.centers_of_mass:
            return []
        return mass_dots(picture.poses.centers[self._shown] - picture.view.eye)

    def _release_thickness(self) -> None:
        for held in self._thickness or ():
            held.release()

    def release(self) -> None:
        self._release_thickness()
        for surface in self._surfaces.values():
            surface.drawable.release()


def _optics(node: Liquid, spacing: float) -> dict[str, Any]:
    """Return the uniforms of shaders/liquid.frag that say what a liquid does to light."""
    color, depth = linear(srgb(LiquidDrawer.color(node))), DEPTH * spacing
    optics = optics_of(node, color, depth, depth)
    # White absorbs nothing, so a liquid can only be white by scattering, as milk does.
    cloudiness = float(np.interp(color.min(), MILKY, (0, 1)))
    optics["absorbs"][3] *= 1 + CLOUDINESS * cloudiness
    optics["haze"] += (0.9 * color - optics["haze"]) * cloudiness
    return optics | {"spacing": spacing, "least_path": LEAST_PATH * depth, "froth": froth_of(node) * (1 - cloudiness)}


def _tint(drops: Drops, options: DrawOptions) -> Floats:
    """Return the colour of the freezing overlay, and its strength."""
    return np.append(linear(srgb(FROZEN if drops.is_frozen else AWAKE)), options.tint_frozen and not options.islands)


def _sample(drops: Drops) -> np.ndarray:
    return drops.offsets[:: len(drops.offsets) // SAMPLE + 1]
