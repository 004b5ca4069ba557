"""A piece of a mesh or a skin on the GPU, with a row for each body that shows it."""

from collections.abc import Sequence
from typing import Any, Final

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from physics.geometry.arrays import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.ragdoll.figure import MOST_BONES, SkinPiece
from render.colors import linear
from render.geometry.layout import DRAWN, ROW_LAYOUT
from render.gpu.programs import TEXTURE_UNITS, VERTEX_SHADERS, Drawable, Programs

MESH_LAYOUT: Final = ("3f 3f 2f 4f", "position", "normal", "uv", "vertex_color")
SKIN_LAYOUT: Final = (f"{MESH_LAYOUT[0]} 4f 4f", *MESH_LAYOUT[1:], "bones", "weights")
MAX_TEXTURE_SIZE: Final = 4096
# Between these alphas a mesh is blended. Above, it is drawn as opaque, and so hides its own far side.
FAINTEST: Final = 0.01
NEARLY_OPAQUE: Final = 0.96


def mesh_vertices(mesh: MeshPiece) -> NDArray[np.float32]:
    """Return a mesh's vertices in `MESH_LAYOUT`. What it lacks is filled with ones."""
    vertices = np.ones((len(mesh.vertices), 12), "f4")
    vertices[:, :3], vertices[:, 3:6] = mesh.vertices, mesh.normals
    if mesh.uvs is not None:
        vertices[:, 6:8] = mesh.uvs
    if mesh.colors is not None:
        vertices[:, 8:] = mesh.colors / 255
    return vertices


def merged_drawable(programs: Programs, layout: tuple[str, ...]) -> Drawable:
    """Return an empty drawable in which each vertex starts with its part's row."""
    return Drawable(programs, vertex_layout=(f"{ROW_LAYOUT[0]} {layout[0]}", *ROW_LAYOUT[1:], *layout[1:]))


class MeshBatch:
    """Instances of one piece of a mesh or a skin, with its textures, drawn in one call."""

    def __init__(self, programs: Programs, piece: MeshPiece | SkinPiece, finished: bool, merged: bool = False) -> None:
        """Upload a piece, `finished` as its file says. A `merged` one is given its vertices later, with their rows."""
        self._programs = programs
        mesh = piece.mesh if isinstance(piece, SkinPiece) else piece
        vertices = mesh_vertices(mesh)
        self._finish = finish = mesh.finish if finished else None
        maps = {"image": mesh.texture}
        if finish:
            maps |= {"normal_map": finish.normal_map, "roughness_map": finish.roughness_map}
        self._maps = {
            name: _texture(programs.ctx, pixels)
            for name, pixels in maps.items()
            if pixels is not None and mesh.uvs is not None
        }
        color = mesh.base_color or (1.0, 1.0, 1.0, 1.0)
        self._uniforms: dict[str, Any] = {"base_color": np.append(linear(color[:3]), color[3])}
        if finish:
            self._uniforms["mesh_finish"] = finish.roughness, finish.metal, float("roughness_map" in self._maps)
            self._uniforms["bump"] = finish.normal_scale * ("normal_map" in self._maps)
        self._skeletons: moderngl.Texture | None = None
        if isinstance(piece, SkinPiece):
            vertices = np.hstack([vertices, piece.bones, piece.weights], dtype="f4")
        layout = SKIN_LAYOUT if isinstance(piece, SkinPiece) else MESH_LAYOUT
        self.drawable = (
            merged_drawable(programs, layout)
            if merged
            else Drawable(programs, ROW_LAYOUT, layout, vertices, mesh.triangles)
        )

    def set_rows(self, rows: Floats, skeletons: Sequence[NDArray[np.floating]]) -> None:
        """Upload its instances. A skin has a skeleton for each, and a mesh has none."""
        self.drawable.set_rows(rows[:, DRAWN])
        if not skeletons:
            return
        table = np.array(skeletons, "f4")
        if self._skeletons is not None:
            self._skeletons.release()
        self._skeletons = self._programs.ctx.texture((2 * MOST_BONES, len(rows)), 4, table.tobytes(), dtype="f4")
        self._skeletons.filter = moderngl.NEAREST, moderngl.NEAREST

    def draw(self, shader: str, *defines: str, **uniforms: Any) -> None:
        """Draw all that is opaque of it or, for an outline, all that shows."""
        if finish := self._finish:
            if finish.blended:
                uniforms["alpha_range"] = FAINTEST if "OUTLINE" in defines else NEARLY_OPAQUE, 2.0
            elif finish.cutoff:
                uniforms["alpha_range"] = finish.cutoff, 2.0
        self._draw(shader, *defines, **uniforms)

    def draw_sheer(self, shader: str, *defines: str, **uniforms: Any) -> None:
        """Draw what is see-through of it, if anything is."""
        if self._finish and self._finish.blended:
            self._draw(shader, *defines, alpha_range=(FAINTEST, NEARLY_OPAQUE), **uniforms)

    def _draw(self, shader: str, *defines: str, **uniforms: Any) -> None:
        for name, texture in (*self._maps.items(), ("skeletons", self._skeletons)):
            if texture is not None:
                texture.use(TEXTURE_UNITS[name])
        own = {
            "TEXTURED": "image" in self._maps,
            "SKIN": self._skeletons is not None,
            "FINISHED": self._finish is not None and shader == "solid",
            "CUTOUT": "alpha_range" in uniforms,
        }
        defines = ("MESH", *defines, *(define for define, wanted in own.items() if wanted))
        self._programs.ctx.disable(moderngl.CULL_FACE)
        vertex = VERTEX_SHADERS.get(shader, shader)
        self.drawable.draw(self._programs.prepare(vertex, shader, *defines, **self._uniforms, **uniforms))

    def release(self) -> None:
        for held in (self.drawable, *self._maps.values(), self._skeletons):
            if held is not None:
                held.release()


def _texture(ctx: moderngl.Context, pixels: NDArray[np.uint8]) -> moderngl.Texture:
    image = Image.fromarray(pixels)
    image.thumbnail((min(MAX_TEXTURE_SIZE, ctx.info["GL_MAX_TEXTURE_SIZE"]),) * 2)
    texture = ctx.texture(image.size, 4, image.convert("RGBA").tobytes())
    texture.build_mipmaps()
    return texture
