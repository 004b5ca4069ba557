"""Offers the keys that a scene can listen to before ImGui sees them, so that a bound key is no shortcut."""

from typing import Final, Protocol

from pyglet.window import key

from physics.model.keyboard import KEYBOARD

NAMES: Final[dict[int, str]] = {
    **{getattr(key, name.upper()): name for name in KEYBOARD if name.isalpha() and name != "Shift"},
    **{getattr(key, prefix + name): name for name in KEYBOARD if name.isdigit() for prefix in ("_", "NUM_")},
    **{key.LSHIFT: "Shift", key.RSHIFT: "Shift", key.NUM_ENTER: "Enter", key.ESCAPE: "Escape"},
}
_CHORDS: Final = key.MOD_CTRL | key.MOD_COMMAND | key.MOD_ALT


class KeyListener(Protocol):
    """What may want a key."""

    def press(self, key: str) -> bool:
        """Take a key that has gone down, and return whether it was wanted."""

    def lift(self, key: str) -> None: ...

    def let_go(self) -> None: ...


class SceneKeys:
    """Passes pyglet's keys to a listener by name. Of two keys with one name, the last to go up lifts it."""

    def __init__(self, listener: KeyListener) -> None:
        self._listener = listener
        self._taken: set[int] = set()

    def press(self, symbol: int, modifiers: int, is_busy: bool) -> bool:
        """Offer a key, unless the user `is_busy` in a field or a dialog. Return whether ImGui must not have it."""
        if symbol in (key.LCOMMAND, key.RCOMMAND):  # macOS reports no release while Cmd is down.
            self.let_go()
        if is_busy or modifiers & _CHORDS or symbol not in NAMES or not self._listener.press(NAMES[symbol]):
            return False
        self._taken.add(symbol)
        return NAMES[symbol] != "Shift"  # The pointer and chords still need it.

    def release(self, symbol: int) -> None:
        if symbol in self._taken:
            self._taken.remove(symbol)
            if NAMES[symbol] not in map(NAMES.get, self._taken):
                self._listener.lift(NAMES[symbol])

    def let_go(self) -> None:
        self._taken.clear()
        self._listener.let_go()
