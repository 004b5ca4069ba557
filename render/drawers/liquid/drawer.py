"""The drawer of liquids that pour. Each is a mesh around its particles, which tints and refracts what is behind it."""

import math
from collections.abc import Mapping
from typing import Any, Final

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
PITCHES: Final = (0.7, 1.0, 1.4, 2.0, 2.8)  # Of the mesh's grid, in spacings.
# The least pitch, in spacings and in pixels; and how many pixels of the picture go to one of the thickness.
DETAIL: Final[dict[Quality, tuple[float, float, int]]] = {"low": (1.4, 4.0, 2), "high": (0.7, 2.0, 1)}
MANY: Final = 100_000  # So many particles show no more at a pitch under 1.
DEPTH: Final = 16.0  # In spacings. A liquid is as clear as a pool so deep, since its own depth changes as it pours.
LEAST_PATH: Final = 0.6  # Of that.
SAMPLE: Final = 2000  # The most particles that stand for a liquid in its bounds and its wireframe.


class Surface:
    """One liquid's mesh on the GPU, and what it was made from."""

    def __init__(self, programs: Programs) -> None:
        self.drawable = Drawable(programs, vertex_layout=VERTEX_LAYOUT)
        self.inputs: tuple[Any, ...] = ()
        self.origin, self.spacing = np.zeros(3), 1.0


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
        from physics.liquid.surface.mesher import Mesher

        super().__init__(programs)
        self._mesher = Mesher()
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
        inputs = drops, _pitch(drops, picture), *self._walls.near(self.nodes[slot], low, high, picture.poses)
        if not are_equal(inputs, surface.inputs):
            mesh = self._mesher.mesh(*inputs)
            surface.drawable.set_mesh(mesh.vertices, mesh.triangles)
            surface.inputs, surface.origin, surface.spacing = inputs, mesh.origin, drops.spacing

    def _draw(self, slot: int, picture: Picture, shader: str, *defines: str, **uniforms: Any) -> None:
        surface = self._surfaces[slot]
        origin = surface.origin - picture.view.eye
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
            uniforms = optics_of(node, linear(srgb(self.color(node))), DEPTH * spacing, DEPTH * spacing) | {
                "to_camera": picture.view.axes.T,
                "spacing": spacing,
                "least_path": LEAST_PATH * DEPTH * spacing,
                "froth": froth_of(node),
                "tint": _tint(picture.frame.view(LiquidView).drops[slot], options),
            }
            if not is_metal(node):
                uniforms |= self._draw_thickness(slot, picture, samples)
            target.use()
            ctx.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            self._draw(
                slot, picture, "liquid", options.quality.upper(), samples, *["METAL"] * is_metal(node), **uniforms
            )
        ctx.enable_only(moderngl.DEPTH_TEST)
        scene.framebuffer.use()

    def _draw_thickness(self, slot: int, picture: Picture, samples: str) -> dict[str, Any]:
        """Find how much of a liquid lies behind each pixel. Bind that, and return the uniforms to read it by."""
        ctx, view, coarseness = self.programs.ctx, picture.view, DETAIL[picture.options.quality][2]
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


def _tint(drops: Drops, options: DrawOptions) -> Floats:
    """Return the colour of the freezing overlay, and its strength."""
    return np.append(linear(srgb(FROZEN if drops.is_frozen else AWAKE)), options.tint_frozen and not options.islands)


def _sample(drops: Drops) -> np.ndarray:
    return drops.offsets[:: len(drops.offsets) // SAMPLE + 1]


def _pitch(drops: Drops, picture: Picture) -> float:
    """Return the finest grid that is worth its cost. It goes by the camera alone, so that it seldom changes."""
    least, pixels, _ = DETAIL[picture.options.quality]
    view = picture.view
    least = max(least, pixels * view.target_distance / view.focal_length / drops.spacing, len(drops.offsets) > MANY)
    return next((pitch for pitch in PITCHES if pitch >= least), PITCHES[-1])
