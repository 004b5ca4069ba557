"""The gallery, as a grid of pictures."""

from functools import cache
from typing import Final

import moderngl
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.ui import theme, widgets
from app.window.ui.theme import packed, px
from app.window.ui.ui_renderer import UiRenderer
from app.window.views.thumbnails import Thumbnails
from physics.model.scene import Scene
from scenes import gallery

TILE_WIDTH: Final = 200  # About.
TAKEN_HEIGHT: Final = 120  # By the dialog's heading and footer. ImGui keeps the whole between the window's bars.


class Gallery:
    """Draws the gallery's scenes as tiles."""

    def __init__(self, ctx: moderngl.Context, ui: UiRenderer) -> None:
        self._thumbnails, self._ui = Thumbnails(ctx), ui
        self.description = ""  # Of the scene under the pointer.

    def draw(self) -> str | None:
        """Draw the tiles, and return the name of the scene that was clicked, if any."""
        chosen, gap, self.description = None, px(10), ""
        imgui.begin_child("scenes", ImVec2(0, min(imgui.get_main_viewport().work_size.y - px(TAKEN_HEIGHT), px(880))))
        room = imgui.get_content_region_avail().x - px(4) + gap
        columns = max(round(room / (px(TILE_WIDTH) + gap)), 1)
        for index, (name, scene) in enumerate(_scenes().items()):
            if index % columns:
                imgui.same_line(0, gap)
            if self._tile(name, scene, room / columns - gap):
                chosen = name
        imgui.end_child()
        return chosen

    def _tile(self, name: str, scene: Scene, width: float) -> bool:
        corner, height, draw = imgui.get_cursor_screen_pos(), width * 9 / 16, imgui.get_window_draw_list()
        clicked = imgui.invisible_button(scene.title, ImVec2(width, height + px(24)))
        if not imgui.is_item_visible():
            return False
        far_corner, lit = ImVec2(corner.x + width, corner.y + height), imgui.is_item_hovered()
        if texture := self._thumbnails.of(name, scene):
            picture = self._ui.borrow(texture, changed=False)
            draw.add_image_rounded(picture, corner, far_corner, ImVec2(0, 1), ImVec2(1, 0), packed(theme.WHITE), px(8))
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
def _scenes() -> dict[str, Scene]:
    return {name: gallery.scene(name) for name in gallery.names()}
