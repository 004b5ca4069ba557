"""Over the viewport: the keys that drive the scene, lit while they are down, and the question for a key to bind."""

from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller import driving
from app.window.controller.driving import Driver
from app.window.controller.editor import Editor
from app.window.panels import tool_strip
from app.window.panels.overlays import pill
from app.window.ui import theme, widgets
from app.window.ui.theme import px

ROW: Final = 23
MOST_ROWS: Final = 9
WIDEST_WORDS: Final = 210
_ARROWS: Final = {
    "Up": icons.ICON_FA_ARROW_UP,
    "Down": icons.ICON_FA_ARROW_DOWN,
    "Left": icons.ICON_FA_ARROW_LEFT,
    "Right": icons.ICON_FA_ARROW_RIGHT,
}


def cap_width(key: str) -> float:
    with theme.font(theme.TINY, bold=key not in _ARROWS):
        return max(widgets.width_of(_ARROWS.get(key, key)) + px(10), px(21))


def keycap(x: float, middle: float, key: str, lit: bool = False) -> float:
    """Draw a key of the keyboard without taking up room, and return its width."""
    width = cap_width(key)
    widgets.plate(ImVec2(x, middle - px(9.5)), width, px(19), theme.ACCENT if lit else theme.PRESSED, px(4))
    with theme.font(theme.TINY, bold=key not in _ARROWS):
        widgets.put_text(x + width / 2, middle, _ARROWS.get(key, key), theme.BACKDROP if lit else theme.TEXT, 0.5)
    return width


def draw(editor: Editor, driver: Driver, corner: tuple[float, float], size: tuple[int, int]) -> None:
    """Draw the card and the question into the viewport's window."""
    if driver.legend or editor.viewfinder.chased:
        with theme.font(theme.TINY):
            _draw_card(editor, driver, corner[0] + px(58), corner[1] + size[1] - px(44))
    if request := driver.request:
        x, y = corner[0] + size[0] / 2, corner[1] + size[1] / 3
        with theme.font(18, bold=True):
            pill(x, y, widgets.fitted(request.prompt, size[0] - px(80)), theme.ACCENT, theme.BACKDROP, 38)
        with theme.font(theme.SMALL):
            pill(x, y + px(38), "A letter, a digit, an arrow, Space, Shift or Enter.     Escape cancels")
        if imgui.is_mouse_clicked(0):
            driver.cancel_request()


def _draw_card(editor: Editor, driver: Driver, left: float, bottom: float) -> None:
    by_words: dict[str, list[str]] = {}
    for key, words in driver.legend.items():
        by_words.setdefault(words, []).append(key)
    rows = list(by_words.items())[: MOST_ROWS - (len(by_words) > MOST_ROWS)]
    if hidden := len(by_words) - len(rows):
        rows.append((f"and {hidden} more, in Events", []))
    if driver.takes_space:
        rows.append(("Pause", ["Esc"]))
    indent = max((sum(cap_width(key) + px(3) for key in keys[:4]) for _, keys in rows), default=0) + px(4)
    room = min(max((widgets.width_of(widgets.printable(words)) for words, _ in rows), default=0), px(WIDEST_WORDS))
    chased, down = editor.viewfinder.chased, editor.session.sim.keys_down
    can_chase = bool(chased or driving.body_to_chase(editor))
    height = px(ROW) * len(rows) + can_chase * (imgui.get_frame_height() + px(4)) + px(12)
    with tool_strip.card("keys", left, bottom - height, 5):
        top, width = imgui.get_cursor_screen_pos(), max(indent + room, px(110))
        imgui.dummy(ImVec2(width, max(px(ROW) * len(rows) - px(2), 0)))
        ink = theme.TEXT if editor.session.playhead.playing else theme.MUTED
        for place, (words, keys) in enumerate(rows):
            x, middle = top.x, top.y + px(ROW) * (place + 0.5)
            for key in keys[:4]:
                x += keycap(x, middle, key, key in down) + px(3)
            widgets.put_text(top.x + indent, middle, widgets.fitted(words, room + 1), ink)
        if can_chase:
            title = "Stop chasing" if chased else "Chase"
            if widgets.button(f"{icons.ICON_FA_VIDEO}  {title}###Chase", width):
                driving.toggle_chase(editor)
            widgets.tooltip("The view follows the selected body from behind (C). You can still orbit and zoom.")
