"""The bar across the top: menus on the left, and Play and Record in the middle."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.documents import Documents
from app.window.panels.command import Submenu, draw_lines
from app.window.panels.commands import Commands
from app.window.panels.dialogs import Dialogs
from app.window.panels.help import RULE
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from render.options import Quality

OVERLAYS: Final = {
    "future": "The selection's future, in a pause",
    "trails": "The selection's trails",
    "collision_shapes": "Collision shapes",
    "contacts": "Contacts",
    "centers_of_mass": "Centres of mass",
    "buoyancies": "Centres of buoyancy",
    "velocities": "Velocities",
    "islands": "Islands",
    "joints": "Joints",
    "fields": "Fields",
    "profiler": "Profiler",
}
SCALES: Final = (None, 1.0, 1.25, 1.5, 2.0, 3.0)
QUALITIES: Final[dict[Quality | None, str]] = {None: "To suit the computer", "high": "High", "low": "Low"}


class TopBar:
    """Draws the menus, the transport buttons and the switch for frozen bodies."""

    def __init__(
        self, documents: Documents, commands: Commands, dialogs: Dialogs, reset_layout: Callable[[], None]
    ) -> None:
        self._documents, self._commands, self._dialogs, self._reset_layout = documents, commands, dialogs, reset_layout
        self._editor = documents.editor
        self.about_to_record = False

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
        for title, fill in {
            "File": self._file_menu,
            "Edit": self._edit_menu,
            "Build": self._build_menu,
            "View": self._view_menu,
        }.items():
            if imgui.begin_menu(title):
                fill()
                imgui.end_menu()
        for title, show in {"Gallery": self._dialogs.show_gallery, "Help": self._commands.help.run}.items():
            if imgui.menu_item_simple(title):
                show()
        imgui.pop_style_var()
        self._transport(middle)
        self._tint_switch(middle)
        self._commands.context_menu.draw()
        imgui.end_main_menu_bar()

    def _file_menu(self) -> None:
        recent = self._editor.preferences.recent
        draw_lines(self._commands.file[:2])
        if imgui.begin_menu("Open recent", bool(recent)):
            for index, name in enumerate(recent):
                corner, path = imgui.get_cursor_screen_pos(), Path(name)
                if imgui.selectable(f"##recent {index}", False, size=ImVec2(px(340), 0))[0]:
                    self._documents.open_file(path)
                middle, title = corner.y + imgui.get_font_size() / 2, widgets.fitted(path.name, px(200))
                widgets.put_text(corner.x, middle, title)
                folder = widgets.fitted(str(path.parent), px(325) - widgets.width_of(title))
                widgets.put_text(corner.x + px(340), middle, folder, theme.MUTED, 1)
            imgui.end_menu()
        draw_lines(self._commands.file[2:])

    def _edit_menu(self) -> None:
        history = self._editor.session.playhead.history
        for command, moments in zip(self._commands.edit, (history.done, history.undone), strict=False):
            what = f": {widgets.fitted(moments[-1].label, px(220)).replace('##', '# #')}" if moments else ""
            if imgui.menu_item_simple(f"{command.title}{what}###{command.title}", command.keys, False, bool(moments)):
                command.run()
        imgui.separator()
        draw_lines(self._commands.edit[2:])

    def _build_menu(self) -> None:
        kit = self._editor.kit
        draw_lines(self._commands.build)
        imgui.separator()
        draw_lines(self._commands.groups)
        imgui.separator()
        if imgui.menu_item_simple("Snap to faces", "", kit.snap_faces):
            kit.snap_faces = not kit.snap_faces

    def _view_menu(self) -> None:
        draw_lines([*self._commands.view, Submenu("Look from", self._commands.views[:-1]), self._commands.views[-1]])
        imgui.separator()
        for switch, title in OVERLAYS.items():
            clicked = widgets.switch(title, getattr(self._editor.switches, switch))
            imgui.same_line()
            imgui.align_text_to_frame_padding()
            widgets.text(title)
            if clicked or imgui.is_item_clicked():
                self._commands.flip(switch)
        imgui.separator()
        preferences = self._editor.preferences
        if imgui.begin_menu("Quality in motion"):
            for quality, title in QUALITIES.items():
                if imgui.menu_item_simple(title, "", quality == preferences.quality):
                    preferences.quality = quality
            imgui.end_menu()
        if imgui.begin_menu("Size of text"):
            for scale in SCALES:
                if imgui.menu_item_simple(
                    f"{scale:.0%}" if scale else "To suit the screen", "", scale == preferences.scale
                ):
                    preferences.scale = scale
            imgui.end_menu()
        if imgui.menu_item_simple("Reset the layout"):
            self._reset_layout()

    def _transport(self, middle: float) -> None:
        editor, playing, recording = (
            self._editor,
            self._editor.session.playhead.playing,
            self._editor.recorder.take is not None,
        )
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
                f"Back to the start (R). {RULE}",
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
            self._commands.flip("tint_frozen")
        widgets.tooltip("Tints frozen bodies blue and awake ones red (T).")
