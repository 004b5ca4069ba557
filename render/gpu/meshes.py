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
from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs

MESH_LAYOUT: Final = ("3f 3f 2f 4f", "position", "normal", "uv", "vertex_color")
SKIN_LAYOUT: Final = (f"{MESH_LAYOUT[0]} 4f 4f", *MESH_LAYOUT[1:], "bones", "weights")
MAX_TEXTURE_SIZE: Final = 4096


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

    def __init__(self, programs: Programs, piece: MeshPiece | SkinPiece, merged: bool = False) -> None:
        """Upload a piece. A `merged` one is given its vertices later, each with its part's row."""
        self._programs = programs
        mesh = piece.mesh if isinstance(piece, SkinPiece) else piece
        vertices = mesh_vertices(mesh)
        self._image: moderngl.Texture | None = None
        if mesh.uvs is not None and mesh.texture is not None:
            image = Image.fromarray(mesh.texture[..., :3])
            image.thumbnail((min(MAX_TEXTURE_SIZE, programs.ctx.info["GL_MAX_TEXTURE_SIZE"]),) * 2)
            self._image = programs.ctx.texture(image.size, 4, image.convert("RGBA").tobytes())
            self._image.build_mipmaps()
        self._base_color = np.ones(3) if mesh.base_color is None else linear(mesh.base_color[:3])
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
        for texture, name, define in ((self._image, "image", "TEXTURED"), (self._skeletons, "skeletons", "SKIN")):
            if texture is not None:
                texture.use(TEXTURE_UNITS[name])
                defines = (*defines, define)
        self._programs.ctx.disable(moderngl.CULL_FACE)
        program = self._programs.prepare(shader, shader, "MESH", *defines, base_color=self._base_color, **uniforms)
        self.drawable.draw(program)

    def release(self) -> None:
        for held in (self.drawable, self._image, self._skeletons):
            if held is not None:
                held.release()
