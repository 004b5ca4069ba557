"""In the Physics tab: a value's right-click menu, and a line under it for each key that is bound to it."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.common import values
from app.window.controller import driving
from app.window.controller.driving import Driver
from app.window.controller.editor import Editor
from app.window.document import bindings
from app.window.panels import controls
from app.window.panels.key_card import keycap
from app.window.ui import theme, widgets
from app.window.ui.theme import px


def draw(editor: Editor, driver: Driver, names: Sequence[str], row: controls.KeyRow) -> None:
    """Draw a key's row, with its menu and its bindings. They are for all of `names`; those of the last are shown."""
    top = imgui.get_cursor_screen_pos()
    controls.draw(row)
    corner = ImVec2(imgui.get_window_pos().x + imgui.get_window_width(), imgui.get_item_rect_max().y)
    can_bind, bound = bindings.can_bind(row.key, row.value), driver.bound_to(bindings.path_of(names[-1], row.path))
    imgui.push_id(row.key.name)
    is_pointed_at = imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(top, corner)
    if is_pointed_at and imgui.is_mouse_released(1) and (can_bind or row.reset or bound):
        imgui.open_popup("menu")
    if imgui.begin_popup("menu"):
        if imgui.menu_item_simple("Bind to a key", enabled=can_bind):
            driver.ask_to_bind(names, row.path, values.label_of(row.key))
        for key in bound:
            if imgui.menu_item_simple(f"Unbind {key}"):
                _unbind(editor, names, row.path, key)
        if imgui.menu_item_simple("Back to its default", enabled=row.reset is not None) and row.reset:
            row.reset()
        imgui.end_popup()
    for key, event in bound.items():
        imgui.push_id(f"key {key}")
        _draw_binding(editor, names, row, key, values.plain(event.to), bool(event.hold))
        imgui.pop_id()
    imgui.pop_id()


def _draw_binding(editor: Editor, names: Sequence[str], row: controls.KeyRow, key: str, to: object, hold: bool) -> None:
    session, paths = editor.session, [bindings.path_of(name, row.path) for name in names]

    def change(_: tuple[str, ...], value: object) -> None:
        if session is editor.session:  # Text may be committed after another scene has opened.
            driving.change(editor, f"Change what {key} does", partial(bindings.rebind, paths=paths, key=key, to=value))

    (column, room), corner, height = controls.columns(), imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    width = keycap(corner.x + px(8), corner.y + height / 2, key, key in session.sim.keys_down)
    if width < px(30):
        with theme.font(theme.TINY):
            widgets.put_text(corner.x + width + px(13), corner.y + height / 2, "holds" if hold else "sets", theme.MUTED)
    imgui.dummy(ImVec2(column - 0.8 * height, height))
    widgets.tooltip(f"The value while {key} is held." if hold else f"The value that {key} sets.")
    imgui.same_line(0, 0)
    if widgets.icon_button("unbind", icons.ICON_FA_XMARK, f"Unbind {key}."):
        _unbind(editor, names, row.path, key)
    imgui.same_line(0, 0)
    held = dataclasses.replace(row, value=to, set=change, set_parts=None, mixed=False, inherited=False)
    controls.draw_control(held, room)


def _unbind(editor: Editor, names: Sequence[str], path: tuple[str, ...], key: str) -> None:
    paths = [bindings.path_of(name, path) for name in names]
    driving.change(editor, f"Unbind {key}", partial(bindings.unbind, paths=paths, key=key))
