"""The frame guide: the part of the viewport that a video takes in."""

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.editor import Editor
from app.window.ui import theme, widgets
from app.window.ui.theme import packed, px


def draw_guide(editor: Editor, corner: tuple[float, float], size: tuple[int, int]) -> None:
    """Red while recording. Before that it has thirds, to compose by."""
    (left, top), (width, height), draw = corner, size, imgui.get_window_draw_list()
    tall = height / editor.margin
    wide = tall * editor.recorder.aspect
    side, band, shade = (width - wide) / 2, (height - tall) / 2, theme.faded(theme.BACKDROP, 0.55)
    for y in (top, top + height - band):
        widgets.plate(ImVec2(left, y), width, band, shade, 0)
    for x in (left, left + width - side):
        widgets.plate(ImVec2(x, top + band), side, tall, shade, 0)
    low, high = ImVec2(left + side + 1, top + band + 1), ImVec2(left + width - side - 1, top + height - band - 1)
    if editor.recorder.take:
        draw.add_rect(low, high, packed(theme.RED), thickness=px(3))
        return
    for share in (1 / 3, 2 / 3):
        x, y, ink = round(low.x + share * wide), round(low.y + share * tall), packed(theme.faded(theme.WHITE, 0.3))
        draw.add_line(ImVec2(x, low.y), ImVec2(x, high.y), ink)
        draw.add_line(ImVec2(low.x, y), ImVec2(high.x, y), ink)
    draw.add_rect(low, high, packed(theme.faded(theme.WHITE, 0.8)), thickness=px(1))
