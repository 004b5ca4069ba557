"""The row of the Physics tab that copies a body's values for a game engine."""

from imgui_bundle import imgui

from app.experiments.code_export import ENGINES, export_code
from app.experiments.engine_presets import PRESETS
from app.window.controller.editor import Editor
from app.window.panels.controls import plain_label
from app.window.ui import widgets
from app.window.ui.theme import px


def draw(editor: Editor, name: str) -> None:
    """Draw a button for each engine, which copies the values of a rigid body or a bone."""
    room, gap = plain_label("Copy for", "Copies its values as code for that engine."), px(4)
    for index, engine in enumerate(ENGINES):
        if index:
            imgui.same_line(0, gap)
        if widgets.button(engine, (room + gap) / len(ENGINES) - gap):
            _copy(editor, name, engine)
        rate = 1 / PRESETS[engine]["timestep"]
        widgets.tooltip(
            f"Its drag is converted to give the same terminal speed at {engine}'s {rate:.0f} steps a second."
        )


def _copy(editor: Editor, name: str, engine: str) -> None:
    with editor.reporting("copy for"):
        port = export_code(editor.session.sim, name, engine)
        imgui.set_clipboard_text(widgets.printable(port.code))
        losses = "".join(f"\n• {loss}" for loss in port.losses)
        editor.notices.post(f"Copied for {engine}.{' Not carried over:' * bool(losses)}{losses}", "done", "copy for")
