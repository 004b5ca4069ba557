"""A path's points in the Physics tab: a row each, to edit, to add to and to remove."""

from collections.abc import Callable
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.panels import controls
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.bodies import Path

NUMBER_WIDTH: Final = 34


def draw(editor: Editor, path: Path, row_for: Callable[[int], controls.KeyRow]) -> None:
    """Draw a row for each point in sight. A path may have thousands."""
    with theme.font(theme.SMALL):
        widgets.text("Points, in metres. Drag them in the scene too.", theme.MUTED)
    clipper = imgui.ListClipper()
    clipper.begin(len(path.points), imgui.get_frame_height_with_spacing())
    while clipper.step():
        for index in range(clipper.display_start, clipper.display_end):
            imgui.push_id(f"point {index}")
            _point(editor, path, index, row_for(index))
            imgui.pop_id()


def _point(editor: Editor, path: Path, index: int, row: controls.KeyRow) -> None:
    corner, height = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    width = imgui.get_content_region_avail().x - px(NUMBER_WIDTH + 4) - 1.6 * height
    imgui.begin_group()
    imgui.invisible_button("number", ImVec2(px(NUMBER_WIDTH), height))
    color = theme.ACCENT if index == editor.active_point else theme.MUTED
    widgets.put_text(corner.x + px(NUMBER_WIDTH - 6), corner.y + height / 2, str(index + 1), color, 1)
    imgui.same_line(0, 0)
    controls.CONTROLS["vector"](row, max(width, px(90)))
    imgui.end_group()
    if imgui.is_item_active():
        editor.active_point = index
    imgui.same_line(0, 0)
    if widgets.icon_button("add", icons.ICON_FA_PLUS, "Add a point after this one."):
        edits.add_point(editor, index)
    imgui.same_line(0, 0)
    if widgets.icon_button("remove", icons.ICON_FA_XMARK, "Remove this point."):
        edits.remove_point(editor, index)
