"""The tools, down the viewport's left edge, and the settings of the one in hand along its top."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.common import values
from app.window.controller import edits
from app.window.controller.editor import Editor
from app.window.controller.gesture import balanced_body
from app.window.settings.tool_settings import SNAP_DEGREES, SNAP_FACTOR, SNAP_LENGTHS, TOOLS, Tool
from app.window.ui import theme, widgets
from app.window.ui.theme import px

ICONS: Final[dict[Tool, str]] = {
    "grab": icons.ICON_FA_HAND,
    "move": icons.ICON_FA_UP_DOWN_LEFT_RIGHT,
    "rotate": icons.ICON_FA_ROTATE,
    "scale": icons.ICON_FA_UP_RIGHT_AND_DOWN_LEFT_FROM_CENTER,
    "throw": icons.ICON_FA_PAPER_PLANE,
    "shoot": icons.ICON_FA_CROSSHAIRS,
    "explode": icons.ICON_FA_BOMB,
    "cut": icons.ICON_FA_SCISSORS,
    "break": icons.ICON_FA_HAMMER,
    "pin": icons.ICON_FA_THUMBTACK,
    "balance": icons.ICON_FA_SCALE_BALANCED,
    "ruler": icons.ICON_FA_RULER,
}
SIDE: Final = 30


def draw(editor: Editor, left: float, top: float, height: float) -> None:
    """Draw the tools' buttons from a corner of the viewport, and the settings of the tool in hand."""
    columns = _columns_for(height)
    per_column = -(-len(TOOLS) // columns)
    with card("tools", left + px(8), top + px(8), 3):
        corner = imgui.get_cursor_screen_pos()
        for index, tool in enumerate(TOOLS):
            column, row = divmod(index, per_column)
            imgui.set_cursor_screen_pos(ImVec2(corner.x + column * px(SIDE), corner.y + row * px(SIDE)))
            _button(editor, tool)
    if editor.tool != "grab":
        with card("settings", left + px(22 + columns * SIDE), top + px(8), 6), theme.font(theme.SMALL):
            _settings(editor)


def _columns_for(height: float) -> int:
    return -(-len(TOOLS) // max(int((height - px(24)) / px(SIDE)), 1))


def width_for(height: float) -> float:
    """Return the width of the tools' buttons in a viewport of some height."""
    return _columns_for(height) * px(SIDE)


@contextmanager
def card(name: str, x: float, y: float, padding: float) -> Iterator[None]:
    """Put what a `with` block draws on a plate that floats over the viewport."""
    imgui.set_cursor_screen_pos(ImVec2(x, y))
    imgui.push_style_color(imgui.Col_.child_bg, imgui.ImVec4(*theme.faded(theme.PANEL, 0.94)))
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(px(2 * padding - 3), px(padding)))
    flags = imgui.ChildFlags_
    imgui.begin_child(name, ImVec2(0, 0), flags.auto_resize_x | flags.auto_resize_y | flags.always_use_window_padding)
    imgui.pop_style_var()
    imgui.pop_style_color()
    yield
    imgui.end_child()


def _button(editor: Editor, tool: Tool) -> None:
    corner, side, (key, help) = imgui.get_cursor_screen_pos(), px(SIDE), TOOLS[tool]
    if imgui.invisible_button(f"{tool} tool", ImVec2(side, side)):
        editor.use(tool)
    chosen = tool == editor.tool
    if chosen or imgui.is_item_hovered():
        widgets.plate(corner, side, side, theme.ACCENT if chosen else theme.HOVERED, px(6))
    widgets.put_text(
        corner.x + side / 2, corner.y + side / 2, ICONS[tool], theme.BACKDROP if chosen else theme.TEXT, 0.5
    )
    widgets.tooltip(f"{tool.capitalize()} ({key})", help)


def _settings(editor: Editor) -> None:
    kit, tool = editor.kit, editor.tool
    imgui.align_text_to_frame_padding()
    with theme.font(theme.SMALL, bold=True):
        widgets.text(tool.capitalize())
    if tool in ("move", "rotate", "scale"):
        imgui.same_line(0, px(14))
        widgets.text("Snap", theme.MUTED)
        imgui.same_line()
        if widgets.switch("snap", kit.snap):
            kit.snap = not kit.snap
        widgets.tooltip("Holding Ctrl does the opposite.")
        imgui.same_line()
        if tool != "move":
            widgets.text(f"{SNAP_DEGREES:g}°" if tool == "rotate" else f"{SNAP_FACTOR:.0%}", theme.MUTED)
            return
        imgui.set_next_item_width(px(84))
        if imgui.begin_combo("##snap length", f"{kit.snap_length:g} m"):
            for length in SNAP_LENGTHS:
                if imgui.selectable(f"{length:g} m", length == kit.snap_length)[0]:
                    kit.snap, kit.snap_length = True, length
            imgui.end_combo()
        imgui.same_line(0, px(14))
        widgets.text("Faces", theme.MUTED)
        imgui.same_line()
        if widgets.switch("snap to faces", kit.snap_faces):
            kit.snap_faces = not kit.snap_faces
        widgets.tooltip("Moves and drops snap to the faces near them, and line up with their neighbours.")
    elif tool == "balance" and (body := balanced_body(editor)):
        imgui.same_line(0, px(14))
        imgui.begin_disabled(getattr(editor.session.spec_of(body), "center_of_mass", None) is None)
        if widgets.button("Go by its shapes"):
            edits.set_key(editor, body, ("center_of_mass",), None)
        imgui.end_disabled()
    elif tool in ("shoot", "explode"):
        key, scale = ("shot_speed", values.Scale(2, 200)) if tool == "shoot" else ("blast_speed", values.Scale(1, 50))
        imgui.same_line(0, px(14))
        if (share := widgets.slider("speed", scale.share_of(getattr(kit, key)), px(110))) is not None:
            setattr(kit, key, scale.value_at(share))
        widgets.tooltip("The ball's speed." if tool == "shoot" else "The speed that it gives a body at its centre.")
        imgui.same_line()
        widgets.text(f"{getattr(kit, key):g} m/s", theme.MUTED)
