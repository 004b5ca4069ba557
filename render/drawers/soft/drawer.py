"""The drawer of ropes and cloths. It makes one mesh of all ropes and one of all cloths, anew for each picture."""

from typing import Any, Final, cast

import moderngl
import numpy as np
from numpy.typing import NDArray

from physics.frame import Frame
from physics.geometry.arrays import Floats, lengths, sums_by, unit
from physics.model.nodes import Node
from physics.model.soft import Cloth, Rope
from physics.soft.view import SoftView
from render.colors import linear, srgb
from render.drawer import Drawer, Picture, Purpose
from render.drawers.soft.tubes import RopeTubes
from render.geometry.wireframes import NO_EDGES
from render.gpu.programs import Drawable, Programs
from render.options import Quality
from render.poses import Poses
from render.viewpoint import Viewpoint

SOFT_LAYOUT: Final = ("3f 3f 2f 1f 3f 1f 1f", "position", "normal", "weave", "slot", "color", "girth", "visible")
# Columns of a `SoftBatch`, which has all of a vertex but its position and normal.
WEAVE: Final = slice(0, 2)
GIRTH: Final = 6
MIN_RADIUS: Final = 0.65  # A rope's least radius, in nominal pixels.
# The longest band of a tube in pixels, and the most to a segment; then a thin tube's sides and a thick one's.
DETAIL: Final[dict[Quality, tuple[float, int, int, int]]] = {"low": (14.0, 4, 5, 8), "high": (6.0, 8, 6, 14)}
THICK: Final = 3.5  # A radius, in pixels.
CHECKS: Final = 12  # Along a cloth's longer side.
SILHOUETTE_DEFINES: Final[dict[Purpose, tuple[str, ...]]] = {
    "shadow": ("SHADOW",),
    "depth": (),
    "outline": ("OUTLINE",),
}


class SoftBatch:
    """The elements and fixed vertex columns of several bodies, joined as those of one."""

    def __init__(self, frame: Frame, slots: list[int]) -> None:
        self.slots, self._nodes = slots, [frame.nodes[slot] for slot in slots]
        self._shapes = [frame.view(SoftView).shapes[slot] for slot in slots]
        starts = np.cumsum([0, *(len(shape.particles) for shape in self._shapes)])
        self.elements = np.concatenate([own.elements + at for own, at in zip(self._shapes, starts, strict=False)])
        self.columns = np.concatenate([_columns(frame, slot) for slot in slots])

    def fits(self, frame: Frame, slots: list[int]) -> bool:
        """Return whether it still holds for these slots: none of them has been edited, torn or cut."""
        return slots == self.slots and all(
            frame.nodes[slot] is node and frame.view(SoftView).shapes[slot].elements is shape.elements
            for slot, node, shape in zip(slots, self._nodes, self._shapes, strict=True)
        )


class SoftDrawer(Drawer[Rope | Cloth]):
    """Draws ropes as tubes and cloths as sheets."""

    shows_motion = True

    @classmethod
    def place(cls, poses: Poses) -> None:
        for slot in poses.current.view(SoftView).shapes:
            poses.set_particles(slot, _blend_particles(slot, poses))

    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._drawables = {kind: Drawable(programs, vertex_layout=SOFT_LAYOUT) for kind in (Rope, Cloth)}
        self._batches: dict[type, SoftBatch] = {}
        self._tubes: tuple[object, RopeTubes] | None = None

    def arrange(self, picture: Picture) -> None:
        """Make and upload the two meshes. A hidden body is left out, unless it needs an outline."""
        frame, poses, view = picture.frame, picture.poses, picture.view
        quality, outlined = picture.options.quality, picture.options.outlined
        for kind, drawable in self._drawables.items():
            slots = [
                slot
                for slot, shape in frame.view(SoftView).shapes.items()
                if isinstance(node := frame.nodes[slot], kind)
                and len(shape.elements)
                and (node.visible or slot in outlined)
            ]
            drawable.instance_count = int(bool(slots))
            if not slots:
                self._batches.pop(kind, None)
                continue
            if kind not in self._batches or not self._batches[kind].fits(frame, slots):
                self._batches[kind] = SoftBatch(frame, slots)
            batch = self._batches[kind]
            points = np.concatenate([poses.particles[slot] for slot in slots]) - view.eye
            drawable.set_mesh(
                *(self._rope_mesh(batch, points, view, quality) if kind is Rope else _cloth_mesh(batch, points))
            )

    def _rope_mesh(
        self, ropes: SoftBatch, points: Floats, view: Viewpoint, quality: Quality
    ) -> tuple[Floats, np.ndarray]:
        """Return the vertices and triangles of the ropes' tubes, as fine as their size in the picture needs."""
        longest, most_steps, thin, thick = DETAIL[quality]
        starts, ends = ropes.elements.T
        pixels = np.maximum(view.pixel_sizes(points[starts]), view.near / view.focal_length)
        steps = int(np.clip(np.ceil((lengths(points[ends] - points[starts]) / pixels).mean() / longest), 1, most_steps))
        sides = thick if (ropes.columns[starts, GIRTH] > THICK * pixels).any() else thin
        if self._tubes is None or self._tubes[0] != (ropes, steps, sides):
            self._tubes = (ropes, steps, sides), RopeTubes(ropes.elements, steps, sides)
        tubes = self._tubes[1]
        columns = tubes.at_rings(ropes.columns)
        radii = np.maximum(columns[:, GIRTH], MIN_RADIUS * view.pixel_sizes(tubes.at_rings(points)))
        positions, normals = tubes.surface(points, radii)
        own = columns[:, None].repeat(len(tubes.turns), axis=1)
        own[..., WEAVE.start + 1] = tubes.turns
        return np.concatenate([positions, normals, own], axis=-1, dtype="f4"), tubes.triangles

    def draw_silhouettes(self, picture: Picture, purpose: Purpose, **uniforms: Any) -> None:
        if purpose != "outline" or not picture.options.outlined.isdisjoint(self.nodes):
            self._draw("silhouette", *SILHOUETTE_DEFINES[purpose], **uniforms)

    def draw_opaque(self, picture: Picture) -> None:
        self._draw("soft", picture.options.quality.upper())

    def moving_edges(self, picture: Picture) -> Floats:
        shapes, particles = picture.frame.view(SoftView).shapes, picture.poses.particles
        return np.concatenate([NO_EDGES, *(particles[slot][_edges(own.elements)] for slot, own in shapes.items())])

    def _draw(self, shader: str, *defines: str, **uniforms: Any) -> None:
        ctx = self.programs.ctx
        for kind, drawable in self._drawables.items():
            if drawable.instance_count:
                (ctx.enable if kind is Rope else ctx.disable)(moderngl.CULL_FACE)
                drawable.draw(self.programs.prepare("soft", shader, kind.__name__.upper(), *defines, **uniforms))

    def release(self) -> None:
        for drawable in self._drawables.values():
            drawable.release()


def surface_radius(soft: Node) -> float:
    """Return how far the surface of a rope or a cloth is from its particles."""
    return soft.radius if isinstance(soft, Rope) else cast(Cloth, soft).thickness / 2


def _cloth_mesh(cloths: SoftBatch, points: Floats) -> tuple[Floats, np.ndarray]:
    """Return the vertices and triangles of cloths, with normals weighted by area."""
    a, b, c = points[cloths.elements.T]
    normals = sums_by(cloths.elements.ravel(), np.cross(b - a, c - a).repeat(3, axis=0), len(points))
    return np.hstack([points, unit(normals), cloths.columns]), cloths.elements


def _columns(frame: Frame, slot: int) -> Floats:
    """Return, for each of a body's particles, the columns of its vertex that do not change as it moves.

    A rope's weave is how far along it is, in radii, and how far around; a cloth's is in checks.
    """
    node, shape = frame.nodes[slot], frame.view(SoftView).shapes[slot]
    if isinstance(node, Rope):
        laid = node.length or lengths(np.diff(np.array(node.points, float), axis=0)).sum()
        weave = shape.uvs * (laid / node.radius)
    else:
        assert isinstance(node, Cloth)
        size = np.array((1, 1) if node.file else node.size)
        weave = shape.uvs * np.maximum(np.round(CHECKS * size / size.max()), 1)
    color = linear(srgb(SoftDrawer.color(node)))
    return np.column_stack([weave, np.tile((slot, *color, surface_radius(node), node.visible), (len(weave), 1))])


def _blend_particles(slot: int, poses: Poses) -> Floats:
    now, before = poses.current.view(SoftView).shapes[slot], poses.previous.view(SoftView).shapes.get(slot)
    if before is None or not poses.glides(slot):
        return now.particles
    # One that a tear has just made moves as the one that it was split from. Tears keep the triangles' order.
    sources = np.arange(len(now.particles))
    if len(sources) > len(before.particles):
        sources[now.elements] = before.elements
    return np.asarray(now.particles + (1 - poses.blend) * (before.particles[sources] - now.particles[sources]))


def _edges(elements: NDArray[np.integer]) -> NDArray[np.integer]:
    """Return the edges of segments or of triangles, as pairs of indices."""
    return elements if elements.shape[1] == 2 else elements[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
