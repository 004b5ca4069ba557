"""Draws ImGui's lists with ModernGL."""

import ctypes
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _DrawList:
    """A copy of a draw list. A command is a clip rectangle, a texture, and the start and count of its indices."""

    vertices: bytes
    indices: bytes
    commands: list[tuple[tuple[int, ...], int, int, int]]

    @classmethod
    def of(cls, part: imgui.ImDrawList) -> "_DrawList":
        vertices, indices = part.vtx_buffer, part.idx_buffer
        return cls(
            ctypes.string_at(vertices.data_address(), vertices.size() * imgui.VERTEX_SIZE),
            ctypes.string_at(indices.data_address(), indices.size() * imgui.INDEX_SIZE),
            [
                (tuple(map(int, command.clip_rect)), command.get_tex_id(), command.idx_offset, command.elem_count)
                for command in part.cmd_buffer
                if command.elem_count
            ],
        )


class UiRenderer:
    """ImGui's rendering backend. ImGui knows each texture by its GL name."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._program = ctx.program(VERTEX_SHADER, FRAGMENT_SHADER)
        self._atlases: dict[int, moderngl.Texture] = {}
        self._lent: dict[int, moderngl.Texture] = {}
        self._on_screen: object = None
        self._vertices = ctx.buffer(reserve=4, dynamic=True)
        self._indices = ctx.buffer(reserve=4, dynamic=True)
        self._array = ctx.vertex_array(
            self._program, [(self._vertices, "2f 2f 4f1", "position", "uv", "color")], self._indices, imgui.INDEX_SIZE
        )
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def borrow(self, texture: moderngl.Texture, changed: bool) -> imgui.ImTextureRef:
        """Let ImGui show a texture that it does not own, in this frame."""
        self._lent[texture.glo] = texture
        if changed:
            self.invalidate()
        return imgui.ImTextureRef(texture.glo)

    def invalidate(self) -> None:
        """Make the next frame be drawn, even if its lists are those of the last."""
        self._on_screen = None

    def draw(self, data: imgui.ImDrawData, background: tuple[float, float, float, float]) -> bool:
        """Draw a frame, and return whether it did. It does not if the screen shows the same, which spares the CPU."""
        self._update_atlases()
        size = int(data.display_size.x), int(data.display_size.y)
        parts = [_DrawList.of(part) for part in data.cmd_lists]
        if self._on_screen == (size, parts):
            return False
        self._on_screen = size, parts
        screen = self._ctx.screen
        screen.viewport = screen.scissor = (0, 0, *size)  # ModernGL never notices a resize.
        screen.use()
        screen.clear(*background)
        self._ctx.enable_only(moderngl.BLEND)
        # The window's own alpha stays 1, or a compositor would show the desktop through it.
        self._ctx.blend_func = (*OVER, moderngl.ZERO, moderngl.ONE)  # type: ignore[assignment]
        self._program["size"] = size
        for part in parts:
            self._draw_part(part, size[1])
        self._ctx.blend_func = OVER
        return True

    def _draw_part(self, part: _DrawList, height: int) -> None:
        if not part.commands:
            return
        for buffer, content in ((self._vertices, part.vertices), (self._indices, part.indices)):
            buffer.orphan(len(content))
            buffer.write(content)
        for (left, top, right, bottom), texture, first, count in part.commands:
            if right > left and bottom > top:
                self._ctx.screen.scissor = left, height - bottom, right - left, bottom - top
                (self._atlases.get(texture) or self._lent[texture]).use()
                self._array.render(vertices=count, first=first)

    def _update_atlases(self) -> None:
        """Create, update and release font atlases as ImGui asks. They grow as new glyphs are drawn."""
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
