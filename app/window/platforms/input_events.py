"""Translates each platform's keys, text and scrolling into what ImGui expects."""

import ctypes
import sys
from typing import Any, Final

from imgui_bundle import imgui
from pyglet.window import key

WM_MOUSEHWHEEL: Final = 0x020E
WHEEL_DELTA: Final = 120  # What Windows reports for one notch.

_MODIFIERS: Final = {"CTRL": "ctrl", "SHIFT": "shift", "ALT": "alt", "OPTION": "alt", "COMMAND": "super"}
_KEY_NAMES: Final = {
    **{name: name.lower() for name in dir(key)},
    **{name: f"{name.lower()}_arrow" for name in ("LEFT", "RIGHT", "UP", "DOWN")},
    **{side + name: f"mod_{modifier}" for side in "LR" for name, modifier in _MODIFIERS.items()},
    "RETURN": "enter",
    "NUM_ENTER": "keypad_enter",
    "PAGEUP": "page_up",
    "PAGEDOWN": "page_down",
}
KEYS: Final = {
    getattr(key, ours): imgui.Key[theirs] for ours, theirs in _KEY_NAMES.items() if theirs in imgui.Key.__members__
}
MODIFIER_KEYS: Final = frozenset(getattr(key, side + name) for side in "LR" for name in _MODIFIERS)


class Keyboard:
    """Passes pyglet's keys and text to ImGui.

    macOS reports no release of an ordinary key while Cmd is down. Only there does pyglet report Cmd.
    """

    def __init__(self, io: imgui.IO) -> None:
        self._io = io
        self._held: set[int] = set()  # Modifiers aside.

    def press(self, symbol: int, modifiers: int) -> None:
        """Queue a key. ImGui takes one change of a key per frame, and holds back the events behind a second."""
        if symbol not in KEYS:
            return
        character = symbol < 128
        if symbol in MODIFIER_KEYS:
            self._io.add_key_event(KEYS[symbol], True)
        elif modifiers & key.MOD_COMMAND or (character and modifiers & key.MOD_CTRL):
            # Released at once. With Ctrl too, or letting go of that within the same frame would leave a plain letter.
            self._io.add_key_event(KEYS[symbol], True)
            self._io.add_key_event(KEYS[symbol], False)
        elif not (character and self._io.want_text_input):  # A field needs only the text, and keys would make it lag.
            self._io.add_key_event(KEYS[symbol], True)
            self._held.add(symbol)

    def release(self, symbol: int) -> None:
        """Queue a key's release. Cmd takes with it the keys that were down before it, which may be up by now."""
        released = [*self._held, symbol] if symbol in (key.LCOMMAND, key.RCOMMAND) else [symbol]
        for each in released:
            self._held.discard(each)
            if each in KEYS:
                self._io.add_key_event(KEYS[each], False)

    def type(self, text: str) -> None:
        """Queue text as UTF-16, because Windows sends the halves of a surrogate pair one by one."""
        for unit in memoryview(text.strip("\r").encode("utf-16", "surrogatepass")).cast("H")[1:]:  # After the BOM.
            self._io.add_input_character_utf16(unit)


def pointer_row(y: float, height: int, platform: str = sys.platform) -> float:
    """Turn pyglet's height of the pointer over the window's bottom into a row of pixels from its top."""
    return height - y if platform == "win32" else height - 1 - y  # On Windows, pyglet counts rows from 1.


def wheel_motion(x: float, y: float, platform: str = sys.platform) -> tuple[float, float]:
    """Turn pyglet's scroll into ImGui's, which is positive to the left and up."""
    # On macOS pyglet gives AppKit's (deltaX, −deltaY), and AppKit's signs are ImGui's.
    return (x, -y) if platform == "darwin" else (-x, y)


def enable_sideways_scroll(window: Any, platform: str = sys.platform) -> None:
    """Make a pyglet window report sideways scrolling on Windows, as it does elsewhere."""

    def scroll(message: int, w_param: int, l_param: int) -> int:
        notches = ctypes.c_short(w_param >> 16).value / WHEEL_DELTA
        window.dispatch_event("on_mouse_scroll", window._mouse_x, window._mouse_y, notches, 0)
        return 0

    if platform == "win32":  # The message goes to the window with the focus, or to its child under the pointer.
        window._event_handlers[WM_MOUSEHWHEEL] = window._view_event_handlers[WM_MOUSEHWHEEL] = scroll
