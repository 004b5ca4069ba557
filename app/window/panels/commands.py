"""Everything that has a key or a line in a menu."""

from collections.abc import Callable
from functools import partial
from typing import Final

from imgui_bundle import imgui

from app.window.controller import arranging, cut_edits, driving, edits, grouping, viewing
from app.window.controller.documents import Documents
from app.window.panels import build_commands
from app.window.panels.command import Command, commands_in
from app.window.panels.context_menu import ContextMenu
from app.window.panels.dialogs import Dialogs
from app.window.settings.tool_settings import TOOLS
from app.window.tools.arrays import ArrayPlan
from app.window.ui import widgets

# What Help calls the commands whose titles make sense only in their submenus.
_TITLES: Final = {f"Shift+{axis}": f"Mirror along {axis}" for axis in "XYZ"}


class Commands:
    """Lists the commands by menu, and runs those whose shortcuts are pressed."""

    def __init__(self, documents: Documents, dialogs: Dialogs, rename: Callable[[], None], find: Callable[[], None]):
        self._editor, self._dialogs = documents.editor, dialogs
        editor = self._editor

        def chosen() -> object:
            return editor.selection

        self.file = [
            Command("New", "Ctrl+N", documents.new),
            Command("Open…", "Ctrl+O", dialogs.ask_to_open),
            Command("Gallery…", "Ctrl+G", dialogs.show_gallery),
            Command("Add a mesh…", "Ctrl+I", dialogs.ask_for_mesh),
            Command("Save", "Ctrl+S", dialogs.save),
            Command("Save as…", "Ctrl+Shift+S", dialogs.ask_to_save),
            Command("Export the plots…", "Ctrl+E", dialogs.ask_to_export, lambda: editor.lab.plots),
            Command("Save the last 10 seconds", "Ctrl+L", lambda: editor.recorder.save_last(editor.session)),
            Command("Save a picture", "Ctrl+P", lambda: editor.recorder.save_picture(editor.session, editor.camera)),
            Command("Quit", "Ctrl+Q", documents.quit),
        ]
        self.edit = [
            Command("Undo", "Ctrl+Z", editor.undo),
            Command("Redo", "Ctrl+Shift+Z", editor.redo),
            Command("Cut", "Ctrl+X", self._cut, chosen),
            Command("Copy", "Ctrl+C", self._copy, chosen),
            Command("Paste", "Ctrl+V", lambda: edits.paste(editor, imgui.get_clipboard_text() or "")),
            Command("Duplicate", "Ctrl+D", partial(edits.duplicate, editor), chosen),
            Command(
                "Delete",
                "Delete",
                partial(edits.remove_selected, editor),
                lambda: editor.selection or editor.active_clip or editor.active_mark,
            ),
            Command("Rename", "F2", partial(self._rename, rename), lambda: editor.selected in editor.session.sim.nodes),
            Command("Weld together", "Ctrl+J", partial(edits.weld, editor), lambda: len(editor.selection) > 1),
            Command("Select all", "Ctrl+A", editor.select_all),
            Command("Find", "Ctrl+F", find),
        ]
        self.view = [
            Command("Look at the selection", "F", editor.frame_selected),
            Command("Look at everything", "Home", editor.frame_all),
            Command("Chase or stop chasing", "C", partial(driving.toggle_chase, editor)),
        ]
        self.views = build_commands.view_lines(editor)
        self.build, self.groups = build_commands.build_lines(editor), build_commands.group_lines(editor)
        self.time = [
            Command("Play or pause", "Space", editor.toggle_playing),
            Command("Step", "S", editor.step),
            Command("Step forward", "Right", editor.step, repeats=True),
            Command("Step back", "Left", editor.step_back, repeats=True),
            Command("Reset", "R", editor.reset),
            Command("Keep this state", "K", editor.keep_state),
            Command("Keep as ghost", "G", editor.keep_ghost),
            Command("Show frozen", "T", partial(self.flip, "tint_frozen")),
        ]
        self.clips = [
            Command("Record or stop", "Ctrl+R", editor.toggle_recording),
            Command("Set the in point", "I", lambda: cut_edits.set_in_point(editor, cut_edits.now(editor))),
            Command("Set the out point", "O", lambda: cut_edits.set_out_point(editor, cut_edits.now(editor))),
            Command("Preview the clip", "Shift+P", editor.toggle_preview),
        ]
        self.tools = [Command(tool.capitalize(), key, partial(editor.use, tool)) for tool, (key, _) in TOOLS.items()]
        self.help = Command("Help", "F1", lambda: dialogs.show_help(self._listed()))
        self._all = [
            *(self.file + self.edit + self.view + self.time + self.clips + self.tools),
            *commands_in([*self.views, *self.build, *self.groups]),
            self.help,
            Command("Redo", "Ctrl+Y", editor.redo),
            Command("Delete", "Backspace", partial(edits.remove_selected, editor)),  # Laptops may have no other.
        ]
        known = {command.title: command for command in reversed(self._all)}
        self.context_menu = ContextMenu(editor, build_commands.context_sections(editor, known))

    def flip(self, switch: str) -> None:
        """Toggle one of the viewport's switches, by name."""
        setattr(self._editor.switches, switch, not getattr(self._editor.switches, switch))

    def take_shortcuts(self, fields: widgets.TextFields) -> None:
        """Run the commands whose keys were pressed. While the user types only File's work, and they commit the text."""
        if self._dialogs.open:
            return
        editor, typing = self._editor, imgui.get_io().want_text_input
        escaped = imgui.is_key_pressed(imgui.Key.escape, False) and not typing
        if imgui.is_popup_open("", imgui.PopupFlags_.any_popup):  # A menu, a list of choices or the colour picker.
            if escaped:
                imgui.internal.close_popups_except_modals()
        elif escaped and not (imgui.is_any_item_active() and not editor.hold):
            editor.cancel()
        elif editor.joining and editor.joining.can_pin and imgui.is_key_pressed(imgui.Key.enter, False) and not typing:
            edits.click_to_join(editor, None)
        elif isinstance(editor.draft, ArrayPlan) and imgui.is_key_pressed(imgui.Key.enter, False) and not typing:
            arranging.make_array(editor)
        flies = editor.flying or imgui.is_mouse_down(1)
        for command in self.file if typing else self._all:
            if flies and command.shortcut.removeprefix("Shift+") in viewing.FLYING_KEYS:
                continue
            if command.is_pressed() and command.possible():
                if typing:
                    imgui.internal.clear_active_id()
                    fields.finish()
                command.run()

    def _listed(self) -> dict[str, dict[str, str]]:
        groups = {"Clips": self.clips, "Tools": self.tools, "Time and view": self.time + self.view, "Edit": self.edit}
        groups |= {"File": self.file, "Views": self.views, "Build": list(commands_in([*self.build, *self.groups]))}
        return {
            title: {_TITLES.get(each.shortcut, each.title.rstrip("…")): each.keys for each in group if each.shortcut}
            for title, group in groups.items()
        }

    def _rename(self, rename_node: Callable[[], None]) -> None:
        if len(self._editor.selection) > 1 and (group := grouping.selected_group(self._editor)):
            self._editor.group_to_rename = group
            imgui.set_window_focus("World Nodes")
        else:
            rename_node()

    def _copy(self) -> None:
        if text := edits.copy_selection(self._editor):
            imgui.set_clipboard_text(text)

    def _cut(self) -> None:
        self._copy()
        self._editor.active_point = None
        edits.remove_selected(self._editor)
