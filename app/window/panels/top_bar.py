"""The bar across the top: menus on the left, Play and Record in the middle, and the shortcuts for both."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window import theme, widgets
from app.window.documents import Documents
from app.window.panels.dialogs import Dialogs
from app.window.theme import px
from scenes import gallery

OVERLAYS: Final = {
    "collision_shapes": "Collision shapes",
    "contacts": "Contacts",
    "centers_of_mass": "Centres of mass",
    "velocities": "Velocities",
    "islands": "Islands",
    "joints": "Joints",
    "fields": "Fields",
}
POINTER_HELP: Final = {
    "Select": "Click",
    "Throw a body": "Drag it, and let go",
    "Move a body": "Pause, then drag it",
    "Move scenery": "Select it, then drag it",
    "Make a joint": "Pick its type, then click two bodies",
    "Shape a path": "Select it, then drag its points",
    "Select what is behind": "Click again",
    "Orbit": "Drag anywhere else",
    "Pan": "Shift-drag, right-drag or Shift-scroll",
    "Zoom": "Scroll",
    "Type a value": "Click its number",
}
_KEY_NAMES: Final = {"Ctrl": "mod_ctrl", "Shift": "mod_shift"}


@dataclass(frozen=True)
class Command:
    title: str
    shortcut: str
    run: Callable[[], None]

    @property
    def chord(self) -> int:
        return sum(imgui.Key[_KEY_NAMES.get(name, name.lower())].value for name in self.shortcut.split("+"))

    @property
    def keys(self) -> str:
        return self.shortcut.replace("Ctrl", "Cmd") if sys.platform == "darwin" else self.shortcut


class TopBar:
    def __init__(self, documents: Documents, dialogs: Dialogs, reset_layout: Callable[[], None]) -> None:
        self._documents, self._dialogs, self._reset_layout = documents, dialogs, reset_layout
        self._editor = editor = documents.editor
        self.about_to_record = False
        self._file = [
            Command("New", "Ctrl+N", documents.new),
            Command("Open…", "Ctrl+O", dialogs.ask_to_open),
            Command("Add a mesh…", "Ctrl+I", dialogs.ask_for_mesh),
            Command("Save", "Ctrl+S", dialogs.save),
            Command("Save as…", "Ctrl+Shift+S", dialogs.ask_to_save),
            Command("Quit", "Ctrl+Q", documents.quit),
        ]
        self._view = [
            Command("Look at the selection", "F", editor.frame_selected),
            Command("Look at everything", "Home", editor.frame_all),
        ]
        self._scene = [
            Command("Play or pause", "Space", editor.toggle_playing),
            Command("Step", "S", editor.step),
            Command("Reset", "R", editor.reset),
            Command("Record or stop", "Ctrl+R", editor.toggle_recording),
            Command("Show frozen", "T", partial(self._flip, "tint_frozen")),
            Command("Remove the selection", "Delete", editor.remove_selected),
        ]
        self._commands = self._file + self._view + self._scene
        if sys.platform == "darwin":  # The key marked "delete" there.
            self._commands.append(Command("Remove the selection", "Backspace", editor.remove_selected))

    def take_shortcuts(self, fields: widgets.TextFields) -> None:
        """While the user types, only the File menu's work, and they take the typed value first."""
        if self._dialogs.open:
            return
        typing = imgui.get_io().want_text_input
        if imgui.is_popup_open("", imgui.PopupFlags_.any_popup):  # A menu, a list of choices or the colour picker.
            if imgui.is_key_pressed(imgui.Key.escape, False) and not typing:
                imgui.internal.close_popups_except_modals()
        elif self._editor.joining and not typing:
            if imgui.is_key_pressed(imgui.Key.escape, False):
                self._editor.start_joining(None)
            elif self._editor.joining.can_pin and imgui.is_key_pressed(imgui.Key.enter, False):
                self._editor.click_to_join(None)
        for command in self._file if typing else self._commands:
            if imgui.is_key_chord_pressed(command.chord):
                if typing:
                    imgui.internal.clear_active_id()
                    fields.finish()
                command.run()

    def draw(self) -> None:
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(8), px(14)))
        opened = imgui.begin_main_menu_bar()
        imgui.pop_style_var()
        if not opened:
            return
        middle = imgui.get_window_height() / 2
        widgets.logo(ImVec2(px(24), middle), px(10))
        with theme.font(18, bold=True):
            widgets.put_text(px(41), middle, "Ballast")
        imgui.set_cursor_pos_x(px(116))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(px(14), px(9)))
        menus: dict[str, Callable[[], None]] = {
            "File": partial(_items, self._file),
            "Gallery": self._gallery_menu,
            "View": self._view_menu,
            "Help": self._help_menu,
        }
        for title, fill in menus.items():
            if imgui.begin_menu(title):
                fill()
                imgui.end_menu()
        imgui.pop_style_var()
        self._transport(middle)
        self._tint_switch(middle)
        imgui.end_main_menu_bar()

    def _flip(self, switch: str) -> None:
        setattr(self._editor.switches, switch, not getattr(self._editor.switches, switch))

    def _gallery_menu(self) -> None:
        for name, title, description in _gallery_entries():
            if imgui.menu_item_simple(title):
                self._documents.open_gallery(name)
            widgets.tooltip(description)

    def _view_menu(self) -> None:
        _items(self._view)
        imgui.separator()
        for switch, title in OVERLAYS.items():
            clicked = widgets.switch(title, getattr(self._editor.switches, switch))
            imgui.same_line()
            imgui.align_text_to_frame_padding()
            widgets.text(title)
            if clicked or imgui.is_item_clicked():
                self._flip(switch)
        imgui.separator()
        if imgui.menu_item_simple("Reset the layout"):
            self._reset_layout()

    def _help_menu(self) -> None:
        for lines in (POINTER_HELP, {command.title: command.keys for command in self._scene + self._view}):
            for what, how in lines.items():
                widgets.text(what)
                imgui.same_line(px(180))
                widgets.text(how, theme.MUTED)
            if lines is POINTER_HELP:
                imgui.separator()

    def _transport(self, middle: float) -> None:
        editor, playing, recording = self._editor, self._editor.session.playing, self._editor.recorder.take is not None
        play = f"{icons.ICON_FA_PAUSE}  Pause" if playing else f"{icons.ICON_FA_PLAY}  Play"
        record = (
            f"{icons.ICON_FA_STOP}  {editor.recorder.seconds:.1f} s" if recording else f"{icons.ICON_FA_CIRCLE}  Record"
        )
        buttons = [
            (f"{play}###Play", theme.ACCENT, None, editor.toggle_playing, "Play or pause (Space)."),
            (f"{icons.ICON_FA_FORWARD_STEP}  Step###Step", None, None, editor.step, "Pause, and take one step (S)."),
            (
                f"{icons.ICON_FA_ROTATE_LEFT}  Reset###Reset",
                None,
                None,
                editor.reset,
                "Back to the start (R). Your changes stay.",
            ),
            (
                f"{record}###Record",
                theme.RED if recording else None,
                None if recording else theme.RED,
                editor.toggle_recording,
                "Stop, and save the video." if recording else "Start recording a video.",
            ),
        ]
        width, gap = px(88), px(6)
        left = max((imgui.get_window_width() - len(buttons) * (width + gap)) / 2, imgui.get_cursor_pos_x() + px(8))
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(8), px(7)))
        for index, (label, fill, ink, run, help) in enumerate(buttons):
            imgui.set_cursor_pos(ImVec2(left + index * (width + gap), middle - imgui.get_frame_height() / 2))
            if widgets.button(label, width, fill, ink):
                run()
            widgets.tooltip(help)
        self.about_to_record = imgui.is_item_hovered()
        imgui.pop_style_var()

    def _tint_switch(self, middle: float) -> None:
        left = imgui.get_window_width() - px(48)
        widgets.put_text(left - px(8), middle, "Show frozen", theme.MUTED, 1)
        imgui.set_cursor_pos(ImVec2(left, middle - imgui.get_frame_height() / 2))
        if widgets.switch("Show frozen", self._editor.switches.tint_frozen):
            self._flip("tint_frozen")
        widgets.tooltip("Tints frozen bodies blue and awake ones red (T).")


@cache
def _gallery_entries() -> list[tuple[str, str, str]]:
    scenes = {name: gallery.scene(name) for name in gallery.names()}
    return [(name, scene.title, scene.description) for name, scene in scenes.items()]


def _items(commands: list[Command]) -> None:
    for command in commands:
        if imgui.menu_item_simple(command.title, command.keys):
            command.run()
