"""Draws sketches with OpenGL."""

from typing import Final

import moderngl
import numpy as np

from render.gpu.programs import TEXTURE_UNITS, Drawable, Programs
from render.marks.sketch import Sketch
from render.passes.glyphs import GlyphAtlas

LAYOUT: Final = ("1f 4f 2f 4f", "kind", "ends", "detail", "color")
MOST_TEXTURES: Final = 8


class Painter:
    """Draws a sketch in one call for its shapes, and one for each size of its text."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._drawable = Drawable(programs, LAYOUT, mode=moderngl.TRIANGLE_STRIP, vertex_count=4)
        self._textures: dict[GlyphAtlas, tuple[int, moderngl.Texture]] = {}  # With how many glyphs each has.

    def draw(self, sketch: Sketch) -> None:
        for atlas, rows in ((None, sketch.shapes), *sketch.glyphs.items()):
            if rows:
                if atlas is not None:
                    self._texture_of(atlas).use(TEXTURE_UNITS["image"])
                self._drawable.set_rows(np.concatenate(rows))
                self._drawable.draw(self._programs.prepare("sketch", "sketch"))

    def _texture_of(self, atlas: GlyphAtlas) -> moderngl.Texture:
        count, texture = self._textures.pop(atlas, (-1, None))
        if texture is None or count != len(atlas.glyphs):
            if texture is not None:
                texture.release()
            texture = self._programs.ctx.texture(atlas.image.size, 1, atlas.image.tobytes())
        self._textures[atlas] = len(atlas.glyphs), texture
        if len(self._textures) > MOST_TEXTURES:
            self._textures.pop(next(iter(self._textures)))[1].release()
        return texture

    def release(self) -> None:
        self._drawable.release()
        for _, texture in self._textures.values():
            texture.release()
