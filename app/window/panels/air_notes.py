"""The line under a key that does nothing for want of air, and the button that adds some."""

from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.panels.readout_tiles import draw_note, note_button
from app.window.types.editor_type import Note
from app.window.types.presets import AIRS


def draw(editor: Editor, note: Note | None) -> None:
    """Draw a note of `AirWatch`, if there is one, with its button."""
    if not note:
        return
    draw_note(note)
    help = "Gives the World the density and viscosity of air at sea level. Every body then feels it."
    if note_button("Add Earth's air", help):
        edits.apply_preset(editor, ["world"], AIRS, "Earth")
