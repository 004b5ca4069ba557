"""The line under a key that does nothing for want of air, and the button that adds some."""

from imgui_bundle import imgui

from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.panels.readout_tiles import draw_note
from app.window.types.editor_type import Note
from app.window.types.presets import AIRS
from app.window.ui import theme, widgets
from app.window.ui.theme import px


def draw(editor: Editor, note: Note | None) -> None:
    """Draw a note of `AirWatch`, if there is one, with its button."""
    if not note:
        return
    draw_note(note)
    with theme.font(theme.TINY):
        label = "Add Earth's air"
        width = widgets.width_of(label) + px(20)
        imgui.set_cursor_pos_x(imgui.get_window_width() - px(18) - width)
        pressed = widgets.button(label, width)
    widgets.tooltip("Gives the World the density and viscosity of air at sea level. Every body then feels it.")
    if pressed:
        edits.apply_preset(editor, ["world"], AIRS, "Earth")
