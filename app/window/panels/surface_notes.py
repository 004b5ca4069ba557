"""The lines under Friction, Static friction and Restitution in the Physics tab."""

from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.editor import Editor
from app.window.inspector.surfaces import SurfaceWatch, idle_static_note
from app.window.panels.readout_tiles import draw_note
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.bodies import Solid
from physics.model.keys import Spec
from physics.model.ragdolls import Ragdoll

MOST_LISTED: Final = 8


def draw(editor: Editor, watch: SurfaceWatch, spec: Spec, key: str) -> None:
    """Draw what goes under the row of a key, if it is a key of a surface."""
    if not isinstance(spec, Solid | Ragdoll):
        return
    if key == "static_friction":
        draw_note(idle_static_note(spec))
    elif key in ("friction", "restitution"):
        _in_force(editor, watch, key)
    if key == "restitution" and (words := watch.lost_bounce(editor.session.sim)):
        draw_note((f"{words} Click to change it.", True))
        if imgui.is_item_hovered():
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        if imgui.is_item_clicked():
            editor.selected = "world"


def _in_force(editor: Editor, watch: SurfaceWatch, key: str) -> None:
    """Draw the value in force. It is always one line high, so that no row moves when a body lands."""
    with theme.font(theme.TINY):
        corner, height = imgui.get_cursor_screen_pos(), imgui.get_font_size()
        width = max(imgui.get_content_region_avail().x - px(4), 1)
        words = widgets.fitted(watch.summary(key), width)
        widgets.put_text(corner.x + width, corner.y + height / 2, words, theme.MUTED, 1)
        imgui.dummy(ImVec2(width, height))
    if imgui.is_item_hovered():
        lines, rule = watch.details(key), getattr(editor.session.sim.settings, f"{key}_combine")
        more = [f"and {len(lines) - MOST_LISTED} more"] * (len(lines) > MOST_LISTED)
        widgets.tooltip(
            "\n".join([*lines[:MOST_LISTED], *more]) or "Once it touches something, this shows the value in force.",
            f'Both surfaces count. The World\'s {key.capitalize()} combine, "{rule}", makes one value of the two.',
        )
