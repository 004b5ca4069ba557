"""A layout's parts on the GPU: one draw call for each model, however many bodies share it."""

from collections.abc import Iterator
from typing import Any, Final

import moderngl
import numpy as np
from PIL import Image

from physics.frame import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.geometry.rotations import rotate
from render import looks, models
from render.layout import DRAWN, OFFSET, ROW_LAYOUT, SCALE, SLOT, Kind, Layout
from render.options import Quality
from render.poses import Poses
from render.programs import TEXTURE_UNITS, Drawable, Programs
from render.view import View

VERTEX_LAYOUT: Final = ("3f 3f", "position", "normal")
MESH_LAYOUT: Final = ("3f 3f 2f 4f", "position", "normal", "uv", "vertex_color")
ROUND_KINDS: Final[tuple[Kind, ...]] = ("sphere", "capsule", "cylinder")
CLEAR_KINDS: Final[tuple[Kind, ...]] = ("liquid", "glass", "gate")
# A round shape is drawn with the fewest of these sides that keep its outline within a tolerance, in pixels.
SIDES: Final = (8, 16, 32, 64, 128)
TOLERANCE: Final[dict[Quality, float]] = {"low": 0.4, "high": 0.15}
LARGEST_TEXTURE: Final = 4096


class MeshBatch:
    def __init__(self, programs: Programs, piece: MeshPiece) -> None:
        vertices = np.ones((len(piece.vertices), 12), "f4")
        vertices[:, :3], vertices[:, 3:6] = piece.vertices, piece.normals
        if piece.colors is not None:
            vertices[:, 8:] = piece.colors / 255
        self.texture = None
        if piece.uvs is not None and piece.texture is not None:
            vertices[:, 6:8] = piece.uvs
            image = Image.fromarray(piece.texture[..., :3])
            image.thumbnail((min(LARGEST_TEXTURE, programs.ctx.info["GL_MAX_TEXTURE_SIZE"]),) * 2)
            self.texture = programs.ctx.texture(image.size, 4, image.convert("RGBA").tobytes())
            self.texture.build_mipmaps()
        self.base_color = np.ones(3) if piece.base_color is None else looks.linear(piece.base_color[:3])
        self.drawable = Drawable(programs, ROW_LAYOUT, MESH_LAYOUT, vertices, piece.triangles)

    def release(self) -> None:
        self.drawable.release()
        if self.texture is not None:
            self.texture.release()


class Batches:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._layout = Layout({})
        self._boxes = {kind: self._instanced(models.box()) for kind in ("box", "slab", *CLEAR_KINDS)}
        self._round: dict[tuple[Kind, int], Drawable] = {}
        self._hulls: Drawable | None = None
        self._meshes: dict[MeshPiece, MeshBatch] = {}

    def _instanced(self, model: models.Model) -> Drawable:
        return Drawable(self._programs, ROW_LAYOUT, VERTEX_LAYOUT, model.vertices, model.triangles)

    def set_layout(self, layout: Layout) -> None:
        self._layout = layout
        for kind, drawable in self._boxes.items():
            drawable.set_rows(layout.group(kind)[:, DRAWN])
        for piece in self._meshes.keys() - layout.groups.keys():
            self._meshes.pop(piece).release()
        for group, rows in layout.groups.items():
            if isinstance(group, MeshPiece) and len(group.triangles):
                if group not in self._meshes:
                    self._meshes[group] = MeshBatch(self._programs, group)
                self._meshes[group].drawable.set_rows(rows[:, DRAWN])
        if self._hulls is not None:
            self._hulls.release()
        self._hulls = self._merged_hulls(layout) if layout.facets else None

    def _merged_hulls(self, layout: Layout) -> Drawable:
        """Hulls are small and rarely alike, so all share one buffer, in which each vertex carries its part's row."""
        rows = np.repeat(layout.group("hull")[:, DRAWN].astype("f4"), [len(own) for own in layout.facets], axis=0)
        vertices = np.hstack([rows, np.concatenate(layout.facets, dtype="f4")])
        merged = (f"{ROW_LAYOUT[0]} {VERTEX_LAYOUT[0]}", *ROW_LAYOUT[1:], *VERTEX_LAYOUT[1:])
        return Drawable(self._programs, vertex_layout=merged, vertices=vertices, vertex_count=len(vertices))

    def arrange(self, poses: Poses, view: View, quality: Quality) -> None:
        """Fits the detail of round shapes to their size in the picture."""
        if quality == "low":
            # Near ones first spares a software renderer the shading of what they hide.
            for boxy in ("box", "slab"):
                rows = self._layout.group(boxy)
                self._boxes[boxy].set_rows(rows[np.argsort(_ranges(rows, poses, view)), DRAWN])
        for drawable in self._round.values():
            drawable.copies = 0
        largest_radii = TOLERANCE[quality] / (1 - np.cos(np.pi / np.array(SIDES[:-1])))
        for kind in ROUND_KINDS:
            if not len(rows := self._layout.group(kind)):
                continue
            radii = rows[:, SCALE.start]
            pixels = view.focal_length * radii / np.maximum(_ranges(rows, poses, view), radii)
            levels = np.searchsorted(largest_radii, pixels)
            for level in np.unique(levels):
                key = kind, SIDES[level]
                if key not in self._round:
                    self._round[key] = self._instanced((models.cylinder if kind == "cylinder" else models.ball)(key[1]))
                self._round[key].set_rows(rows[levels == level, DRAWN])

    def _closed(self) -> Iterator[tuple[str, Drawable]]:
        drawables = [
            *((kind, drawable) for (kind, _), drawable in self._round.items()),
            ("hull", self._hulls),
            ("box", self._boxes["box"]),
            ("slab", self._boxes["slab"]),
        ]
        return ((kind, drawable) for kind, drawable in drawables if drawable is not None and drawable.copies)

    def draw_solids(self, *defines: str) -> None:
        ctx = self._programs.ctx
        ctx.disable(moderngl.CULL_FACE)
        for batch in self._meshes.values():
            if batch.texture is not None:
                batch.texture.use(TEXTURE_UNITS["image"])
            textured = ("TEXTURED",) if batch.texture is not None else ()
            batch.drawable.draw(
                self._programs.ready("solid", "solid", "MESH", *textured, *defines, base_color=batch.base_color)
            )
        ctx.enable(moderngl.CULL_FACE)
        for kind, drawable in self._closed():
            drawable.draw(self._programs.ready("solid", "solid", kind.upper(), *defines))

    def draw_silhouettes(self, *defines: str, **uniforms: Any) -> None:
        ctx, program = self._programs.ctx, self._programs.ready("silhouette", "silhouette", *defines, **uniforms)
        ctx.disable(moderngl.CULL_FACE)
        for batch in self._meshes.values():
            batch.drawable.draw(program)
        ctx.enable(moderngl.CULL_FACE)
        for _, drawable in self._closed():
            drawable.draw(program)

    def draw_clear(self) -> None:
        self._programs.ctx.disable(moderngl.CULL_FACE)
        for kind in CLEAR_KINDS:
            if self._boxes[kind].copies:
                self._boxes[kind].draw(self._programs.ready("clear", "clear", kind.upper()))

    def release(self) -> None:
        self.set_layout(Layout({}))
        for drawable in (*self._boxes.values(), *self._round.values()):
            drawable.release()


def _ranges(rows: Floats, poses: Poses, view: View) -> Floats:
    slots = rows[:, SLOT].astype(int)
    centers = poses.origins[slots] + rotate(poses.orientations[slots], rows[:, OFFSET])
    return np.asarray(np.linalg.norm(centers - view.eye, axis=1))
