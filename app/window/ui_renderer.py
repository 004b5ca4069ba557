"""Draws ImGui's lists with ModernGL."""

import ctypes
from typing import Final

import moderngl
from imgui_bundle import imgui

VERTEX_SHADER: Final = """#version 330
uniform vec2 size;
in vec2 position, uv;
in vec4 color;
out vec2 at;
out vec4 tint;
void main() {
    at = uv;
    tint = color;
    gl_Position = vec4((position / size * 2 - 1) * vec2(1, -1), 0, 1);
}"""
FRAGMENT_SHADER: Final = """#version 330
uniform sampler2D image;
in vec2 at;
in vec4 tint;
out vec4 pixel;
void main() { pixel = tint * texture(image, at); }"""
OVER: Final = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA


class UiRenderer:
    """ImGui knows a texture by its GL name."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._program = ctx.program(VERTEX_SHADER, FRAGMENT_SHADER)
        self._atlases: dict[int, moderngl.Texture] = {}
        self._lent: dict[int, moderngl.Texture] = {}
        self._vertices = ctx.buffer(reserve=4, dynamic=True)
        self._indices = ctx.buffer(reserve=4, dynamic=True)
        self._array = ctx.vertex_array(
            self._program, [(self._vertices, "2f 2f 4f1", "position", "uv", "color")], self._indices, imgui.INDEX_SIZE
        )
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def borrow(self, texture: moderngl.Texture) -> imgui.ImTextureRef:
        """Lets ImGui show another's texture in this frame."""
        self._lent[texture.glo] = texture
        return imgui.ImTextureRef(texture.glo)

    def draw(self, data: imgui.ImDrawData, background: tuple[float, float, float, float]) -> None:
        self._update_atlases()
        screen, width, height = self._ctx.screen, int(data.display_size.x), int(data.display_size.y)
        screen.viewport = screen.scissor = (0, 0, width, height)  # ModernGL never notices a resize.
        screen.use()
        screen.clear(*background)
        self._ctx.enable_only(moderngl.BLEND)
        # The window's own alpha stays 1, or a compositor would show the desktop through it.
        self._ctx.blend_func = (*OVER, moderngl.ZERO, moderngl.ONE)  # type: ignore[assignment]
        self._program["size"] = width, height
        textures = self._atlases | self._lent
        for part in data.cmd_lists:
            _fill(self._vertices, part.vtx_buffer.data_address(), part.vtx_buffer.size() * imgui.VERTEX_SIZE)
            _fill(self._indices, part.idx_buffer.data_address(), part.idx_buffer.size() * imgui.INDEX_SIZE)
            for command in part.cmd_buffer:
                clip = command.clip_rect
                left, top, right, bottom = int(clip.x), int(clip.y), int(clip.z), int(clip.w)
                if right > left and bottom > top and command.elem_count:
                    screen.scissor = left, height - bottom, right - left, bottom - top
                    textures[command.get_tex_id()].use()
                    self._array.render(vertices=command.elem_count, first=command.idx_offset)
        self._ctx.blend_func = OVER
        self._lent.clear()

    def _update_atlases(self) -> None:
        """The font atlas grows as new glyphs are drawn."""
        status = imgui.ImTextureStatus
        for atlas in imgui.get_platform_io().textures:
            if atlas.status == status.want_create:
                made = self._ctx.texture((atlas.width, atlas.height), 4)
                self._atlases[made.glo] = made
                atlas.set_tex_id(made.glo)
            if atlas.status in (status.want_create, status.want_updates):
                self._atlases[atlas.get_tex_id()].write(atlas.get_pixels_array())
                atlas.set_status(status.ok)
            elif atlas.status == status.want_destroy and atlas.unused_frames > 0:
                self._atlases.pop(atlas.get_tex_id()).release()
                atlas.set_tex_id(0)
                atlas.set_status(status.destroyed)


def _fill(buffer: moderngl.Buffer, address: int, size: int) -> None:
    if size:
        buffer.orphan(size)
        buffer.write(ctypes.string_at(address, size))
