"""The line under Drag coefficient in the Physics tab, and the button that goes back to the shape's own."""

from collections.abc import Sequence
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.inspector.flow import FlowWatch
from app.window.ui import theme, widgets
from app.window.ui.theme import px

HELP: Final = (
    "The drag coefficient and the Reynolds number in force. By shape, Cd changes with the speed and with the side "
    "that faces the flow. A set Cd holds at high Reynolds numbers, and rises at low ones."
)
STILL_HELP: Final = "In no flow, this is the Cd at Re 100,000, along the body's way or else downward."


def draw(editor: Editor, watch: FlowWatch, names: Sequence[str]) -> None:
    """Draw the figures in force. They are always one line high, so that no row moves as they change."""
    watch.update(editor.session, names, imgui.get_time())
    if not watch.applies:
        return
    with theme.font(theme.TINY):
        corner, height = imgui.get_cursor_screen_pos(), imgui.get_font_size()
        width = max(imgui.get_content_region_avail().x - px(4), 1)
        widgets.put_text(
            corner.x + width, corner.y + height / 2, widgets.fitted(watch.summary(), width), theme.MUTED, 1
        )
        imgui.dummy(ImVec2(width, height))
    widgets.tooltip(HELP, STILL_HELP)
    if not watch.overridden:
        return
    with theme.font(theme.TINY):
        label = "Go by shape"
        width = widgets.width_of(label) + px(20)
        imgui.set_cursor_pos_x(imgui.get_window_width() - px(18) - width)
        pressed = widgets.button(label, width)
    widgets.tooltip("Unsets the drag coefficient, so that it goes by the shape and how that faces the flow.")
    if pressed:
        edits.set_all(editor, watch.overridden, ("drag_coefficient",), None)
