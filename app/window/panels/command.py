"""The lines of menus: commands, with their shortcuts, and submenus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from imgui_bundle import imgui

from app.window.platforms.shortcuts import shortcut_label

_KEY_NAMES: Final = {"Ctrl": "mod_ctrl", "Shift": "mod_shift", "Left": "left_arrow", "Right": "right_arrow"}


@dataclass(frozen=True)
class Command:
    """An action with a title for the menus, and perhaps a shortcut."""

    title: str
    shortcut: str
    run: Callable[[], None]
    possible: Callable[[], object] = lambda: True
    repeats: bool = False  # While its key is held.

    @property
    def keys(self) -> str:
        """The shortcut, as this platform names it."""
        return shortcut_label(self.shortcut)

    def is_pressed(self) -> bool:
        if not self.shortcut:
            return False
        names = [_KEY_NAMES.get(name, "_" * name.isdigit() + name.lower()) for name in self.shortcut.split("+")]
        if self.repeats:
            return imgui.is_key_pressed(imgui.Key[names[0]])
        if "mod_ctrl" not in names and imgui.is_key_released(imgui.Key.mod_shift):  # A slow frame may hold both.
            return names[0] == "mod_shift" and imgui.is_key_pressed(imgui.Key[names[-1]], False)
        return imgui.is_key_chord_pressed(sum(imgui.Key[name].value for name in names))


@dataclass(frozen=True)
class Submenu:
    """A line that opens more lines."""

    title: str
    lines: Sequence["Command | Submenu"]
    possible: Callable[[], object] = lambda: True


def commands_in(lines: Sequence[Command | Submenu]) -> Iterator[Command]:
    """Yield the commands among some lines and in their submenus."""
    for line in lines:
        yield from commands_in(line.lines) if isinstance(line, Submenu) else [line]


def draw_lines(lines: Sequence[Command | Submenu]) -> None:
    """Draw lines in the open menu, and run the command that is chosen."""
    for line in lines:
        if isinstance(line, Command):
            if imgui.menu_item_simple(line.title, line.keys, False, bool(line.possible())):
                line.run()
        elif imgui.begin_menu(line.title, bool(line.possible())):
            draw_lines(line.lines)
            imgui.end_menu()
