"""The right-click menu of the viewport and of World Nodes: one list of lines, of which it shows those that fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.editor import Editor
from app.window.panels.command import Command, Submenu, draw_lines
from app.window.tools.clicks import Clicked
from app.window.ui.theme import px


@dataclass(frozen=True)
class Section:
    """Lines that go together. `lines` gives those for what was clicked; any that is not possible is left out."""

    lines: Callable[[Clicked], Sequence[Command | Submenu]]


class ContextMenu:
    """Opens when the editor is asked for a menu, and draws its sections with a rule between them."""

    def __init__(self, editor: Editor, sections: list[Section]) -> None:
        self._editor, self.sections = editor, sections
        self._shown: list[list[Command | Submenu]] = []
        self._opened_on: object = None

    def draw(self) -> None:
        editor = self._editor
        if clicked := editor.menu_wanted:
            editor.menu_wanted, self._opened_on = None, editor.session
            fitting = ([line for line in section.lines(clicked) if line.possible()] for section in self.sections)
            self._shown = [lines for lines in fitting if lines]
            imgui.open_popup("context menu")
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(px(14), px(7)))
        if imgui.begin_popup("context menu"):
            if self._opened_on is not editor.session:
                imgui.close_current_popup()
            for index, lines in enumerate(self._shown):
                if index:
                    imgui.separator()
                draw_lines(lines)
            imgui.end_popup()
        imgui.pop_style_var()
