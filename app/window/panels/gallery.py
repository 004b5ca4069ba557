"""The gallery, as a grid of pictures under each topic."""

from contextlib import suppress
from functools import cache
from typing import Final

import moderngl
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2
from PIL import Image

from app.window.ui import theme, widgets
from app.window.ui.theme import packed, px
from app.window.ui.ui_renderer import UiRenderer
from physics.model.scene import Scene
from scenes import gallery

TILE_WIDTH: Final = 200  # About.
TAKEN_HEIGHT: Final = 120  # By the dialog's heading and footer. ImGui keeps the whole between the window's bars.


class Gallery:
    """Draws the gallery's scenes as tiles."""

    def __init__(self, ctx: moderngl.Context, ui: UiRenderer) -> None:
        self._ctx, self._ui = ctx, ui
        self._pictures: dict[str, moderngl.Texture | None] = {}
        self.description = ""  # Of the scene under the pointer.

    def draw(self) -> str | None:
        """Draw the tiles, and return the name of the scene that was clicked, if any."""
        chosen, gap, self.description = None, px(10), ""
        wanted = self._topic_buttons()
        height = min(imgui.get_main_viewport().work_size.y - px(TAKEN_HEIGHT), px(880))
        imgui.begin_child("scenes", ImVec2(0, height))
        room = imgui.get_content_region_avail().x - px(4) + gap
        columns = max(round(room / (px(TILE_WIDTH) + gap)), 1)
        for topic, names in gallery.topics().items():
            with theme.font(theme.TINY, bold=True):
                widgets.text(topic.upper(), theme.WATER)
            if topic == wanted:
                imgui.set_scroll_here_y(0)
            for index, name in enumerate(names):
                if index % columns:
                    imgui.same_line(0, gap)
                if self._tile(name, _scene(name), room / columns - gap):
                    chosen = name
        imgui.end_child()
        return chosen

    def _topic_buttons(self) -> str | None:
        """Draw a button for each topic that fits beside the heading, and return the one that was pressed."""
        wanted = None
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(9), px(3)))
        with theme.font(theme.SMALL):
            room = imgui.get_content_region_avail().x - px(100)
            for index, topic in enumerate(gallery.topics()):
                if (room := room - widgets.width_of(topic) - px(24)) > 0:
                    imgui.same_line(0, px(6 if index else 24))
                    wanted = topic if widgets.button(f"{topic}###topic {topic}") else wanted
        imgui.pop_style_var()
        return wanted

    def _picture_of(self, name: str) -> moderngl.Texture | None:
        """Return a scene's picture, which is read when it is first in sight, or None if it has none."""
        if name not in self._pictures:
            self._pictures[name] = None
            with suppress(OSError), Image.open(gallery.picture_path(name)) as image:
                self._pictures[name] = texture = self._ctx.texture(image.size, 4, image.convert("RGBA").tobytes())
                texture.build_mipmaps()
        return self._pictures[name]

    def _tile(self, name: str, scene: Scene, width: float) -> bool:
        corner, height, draw = imgui.get_cursor_screen_pos(), width * 9 / 16, imgui.get_window_draw_list()
        clicked = imgui.invisible_button(scene.title, ImVec2(width, height + px(24)))
        if not imgui.is_item_visible():
            return False
        far_corner, lit = ImVec2(corner.x + width, corner.y + height), imgui.is_item_hovered()
        if texture := self._picture_of(name):
            picture = self._ui.borrow(texture, changed=False)
            draw.add_image_rounded(picture, corner, far_corner, ImVec2(0, 0), ImVec2(1, 1), packed(theme.WHITE), px(8))
        else:
            widgets.plate(corner, width, height, theme.FIELD, px(8))
        if lit:
            draw.add_rect(corner, far_corner, packed(theme.ACCENT), px(8), thickness=px(2))
            self.description = scene.description
        with theme.font(theme.SMALL):
            title = widgets.fitted(scene.title, width)
            widgets.put_text(corner.x + px(2), far_corner.y + px(13), title, theme.ACCENT if lit else theme.TEXT)
        return clicked


@cache
def _scene(name: str) -> Scene:
    return gallery.scene(name)
