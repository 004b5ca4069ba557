"""Questions for the user: which file, what becomes of unsaved edits, and whether to wait for a video."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.dropping import MESH_SUFFIXES
from app.window.controller.documents import SCENE_SUFFIX, Documents
from app.window.controller.file_browser import FileBrowser
from app.window.panels import help
from app.window.panels.file_list import FileList
from app.window.panels.gallery import Gallery
from app.window.platforms.file_dialogs import FileDialog, open_file_dialog, places
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.geometry.mesh_formats import GLTF_FILES

WIDTH: Final = 460
PAGE_WIDTH: Final = 880
BROWSER_WIDTH: Final = 760
GALLERY_WIDTH: Final = 1320
BUTTON_WIDTH: Final = 110


@dataclass
class FileRequest:
    """A question for a path, and the system's dialog or else the window's own browser that is open for it."""

    title: str
    verb: str
    suffixes: tuple[str, ...]
    answer: Callable[[list[Path]], object]
    text: str = ""
    saving: bool = False
    system_dialog: FileDialog | None = None
    file_list: FileList | None = None


class Dialogs:
    """Draws the modal dialogs and pages, one at a time."""

    def __init__(self, documents: Documents, gallery: Gallery, start_tour: Callable[[], None]) -> None:
        self._gallery, self._start_tour = gallery, start_tour
        self._last_folders: dict[str, Path] = {}  # By the title of the request.
        self._page: Callable[[], None] | None = None
        self._keys: Mapping[str, Mapping[str, str]] = {}
        self._documents, self._editor = documents, documents.editor
        self._request: FileRequest | None = None
        self._replacing: tuple[Path, Callable[[Path], object]] | None = None
        self._showing: Callable[[], None] | None = None
        self._fresh = False

    @property
    def open(self) -> bool:
        return self._current() is not None

    def ask_to_open(self) -> None:
        self._ask(FileRequest("Open a scene", "Open", (SCENE_SUFFIX, *GLTF_FILES), self._documents.drop))

    def ask_for_mesh(self) -> None:
        self._ask(FileRequest("Add a mesh", "Add", tuple(sorted(MESH_SUFFIXES)), self._documents.drop))

    def save(self) -> None:
        """Save the scene to its file, or ask for one if it has none."""
        if source := self._editor.session.source:
            self._documents.save(source)
        else:
            self.ask_to_save()

    def ask_to_save(self) -> None:
        path = self._editor.session.source or self._editor.locate(f"scene{SCENE_SUFFIX}")
        answer = partial(self._save_to, SCENE_SUFFIX, self._documents.save)
        self._ask(FileRequest("Save the scene", "Save", (SCENE_SUFFIX,), answer, str(path), saving=True))

    def ask_to_export(self) -> None:
        answer, path = partial(self._save_to, ".csv", self._documents.export_plots), self._editor.locate("plots.csv")
        self._ask(FileRequest("Export the plots", "Export", (".csv",), answer, str(path), saving=True))

    def show_gallery(self) -> None:
        self._page = self._offer_gallery

    def show_help(self, keys: Mapping[str, Mapping[str, str]]) -> None:
        self._page, self._keys = self._help, keys

    def close(self) -> None:
        """Close the file request and the page, if either is open."""
        if self._request and self._request.system_dialog:
            self._request.system_dialog.kill()
        self._request = self._page = self._replacing = None

    def _ask(self, request: FileRequest) -> None:
        self._request, start = request, widgets.printable(request.text)
        request.system_dialog = open_file_dialog(request.title, start, request.suffixes, request.saving)
        if request.system_dialog is None:
            source, here = self._editor.session.source, self._editor.locate("")
            folder = here if source and request.saving else self._last_folders.get(request.title, here)
            browser = FileBrowser(folder, request.suffixes, request.saving, Path(request.text).name)
            request.file_list = FileList(browser, {"This scene" if source else "Started in": here} | places())

    def _save_to(self, suffix: str, write: Callable[[Path], object], paths: list[Path]) -> None:
        path = paths[0] if paths[0].suffix.lower() == suffix else Path(f"{paths[0]}{suffix}")
        if os.path.lexists(path) and path != self._editor.session.source:
            self._replacing = path, write
        else:
            write(path)

    def _current(self) -> Callable[[], None] | None:
        if self._replacing:
            return self._confirm_replacing
        if self._request:
            return self._browse if self._request.file_list else self._ask_for_path
        if self._documents.held_back:
            return self._ask_about_edits
        if self._documents.quitting:
            return None if self._documents.may_close else self._wait_for_videos
        return self._offer_lost_work if self._documents.orphan else self._page

    def draw(self) -> None:
        current = self._current()
        self._fresh, self._showing = current != self._showing, current
        if current and not imgui.is_popup_open("dialog"):
            imgui.open_popup("dialog")
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), imgui.Cond_.always, ImVec2(0.5, 0.5))
        widths: dict[object, int] = {
            self._offer_gallery: GALLERY_WIDTH,
            self._help: PAGE_WIDTH,
            self._browse: BROWSER_WIDTH,
        }
        width = widths.get(current, WIDTH)
        imgui.set_next_window_size(ImVec2(min(px(width), imgui.get_io().display_size.x - px(80)), 0))
        imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(px(20), px(18)))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(px(8), px(10)))
        flags = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move
        if imgui.begin_popup_modal("dialog", None, flags)[0]:
            (current or imgui.close_current_popup)()
            imgui.end_popup()
        imgui.pop_style_var(2)

    def _browse(self) -> None:
        request = self._request
        assert request is not None and request.file_list is not None
        browser, choosing_kind = request.file_list.browser, imgui.is_popup_open("kinds")
        with theme.font(18, bold=True):
            widgets.text(request.title)
        double_clicked, corner = request.file_list.draw(), imgui.get_cursor_screen_pos()
        problem = widgets.fitted(browser.problem, imgui.get_content_region_avail().x - px(2 * BUTTON_WIDTH + 24))
        widgets.put_text(corner.x, corner.y + imgui.get_frame_height() / 2, problem, theme.RED)
        into_folder = bool(browser.marked) and browser.marked[-1].is_folder
        answer = self._buttons("Cancel", "Open" if into_folder else request.verb)
        if choosing_kind and imgui.is_key_pressed(imgui.Key.escape, False):
            imgui.internal.close_popups_except_modals()
        elif answer == "Cancel":
            self.close()
        elif (answer or double_clicked) and (paths := browser.accept()):
            self._last_folders[request.title], self._request = paths[0].parent, None
            request.answer(paths)
            if self._replacing:  # Cancel there comes back to the browser.
                self._request = request

    def _ask_for_path(self) -> None:
        request = self._request
        assert request is not None
        if request.system_dialog and request.system_dialog.ready(0):
            chosen, self._request = request.system_dialog.result(), None
            if chosen:
                request.answer([Path(path) for path in ([chosen] if isinstance(chosen, str) else chosen)])
            return
        _heading(request.title, f"Choose in the file dialog, or type a path here ({' '.join(request.suffixes)}).")
        if self._fresh:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        request.text = imgui.input_text("##path", widgets.printable(request.text))[1]
        answer = self._buttons("Cancel", request.verb)
        if answer == "Cancel":
            self.close()
        elif answer and request.text.strip():
            self.close()
            request.answer([self._editor.locate(request.text)])

    def _confirm_replacing(self) -> None:
        assert self._replacing is not None
        path, write = self._replacing
        _heading("Replace this file?", f"{path} already exists.")
        if answer := self._buttons("Cancel", "Replace", by_enter=False):
            self._replacing = None
            if answer == "Replace":
                self._request = None
                write(path)

    def _offer_gallery(self) -> None:
        with theme.font(18, bold=True):
            widgets.text("Gallery")
        name, top = self._gallery.draw(), imgui.get_cursor_pos_y()
        # In a box of its own, so that a longer text does not move the pictures from under the pointer.
        imgui.begin_child("about", ImVec2(-px(BUTTON_WIDTH + 20), px(34)), 0, imgui.WindowFlags_.no_scrollbar)
        widgets.paragraph(self._gallery.description or "Click a scene to open it and play with it.", theme.MUTED)
        imgui.end_child()
        imgui.set_cursor_pos_y(top + px(8))
        if self._buttons("Close", by_enter=False) or name:
            self._page = None
        if name:
            self._documents.open_gallery(name)

    def _help(self) -> None:
        with theme.font(18, bold=True):
            widgets.text("Help")
        help.draw(self._keys)
        top = imgui.get_cursor_pos_y()
        if widgets.button("Take the tour", px(BUTTON_WIDTH), theme.HOVERED, theme.TEXT):
            self._page = None
            self._start_tour()
        imgui.set_cursor_pos_y(top)
        if self._buttons("Close"):
            self._page = None

    def _offer_lost_work(self) -> None:
        documents, orphan = self._documents, self._documents.orphan
        assert orphan is not None
        when = f"{datetime.fromtimestamp(orphan.saved_at):%d %B at %H:%M}"
        _heading(
            "Recover your work?", f'Ballast ended with unsaved edits to "{orphan.title}". It kept a copy on {when}.'
        )
        actions = {
            "Later": documents.put_off_lost_work,
            "Discard": documents.discard_lost_work,
            "Recover": documents.recover,
        }
        if answer := self._buttons(*actions):
            actions[answer]()

    def _ask_about_edits(self) -> None:
        _heading("Save your changes?", f'"{self._editor.session.title}" has edits that are not saved.')
        actions = {"Cancel": self._documents.stay, "Discard": self._documents.go_ahead, "Save": self.save}
        if answer := self._buttons(*actions):
            actions[answer]()

    def _wait_for_videos(self) -> None:
        recorder = self._editor.recorder
        if recorder.busy:
            where = f" to {recorder.saving.path}" if recorder.saving else ""
            _heading("Finishing your video", f"Ballast closes as soon as it is saved{where}.")
            widgets.progress_bar(recorder.saving.export.progress if recorder.saving else 0, px(WIDTH - 40))
        else:
            _heading("A video is not saved", "Go back to try again, or quit without it.")
        actions = {"Go back": self._documents.stay, "Quit without it": recorder.close}
        if answer := self._buttons(*actions, by_enter=False):
            actions[answer]()

    def _buttons(self, *labels: str, by_enter: bool = True) -> str | None:
        """Draw a row of buttons, and return the label that was chosen. Escape gives the first, and Enter the last."""
        answer = None
        width, gap = px(BUTTON_WIDTH), imgui.get_style().item_spacing.x
        imgui.set_cursor_pos_x(imgui.get_window_width() - px(20) - len(labels) * (width + gap) + gap)
        for label in labels:
            main = by_enter and label == labels[-1]
            if widgets.button(label, width, theme.ACCENT if main else theme.HOVERED, None if main else theme.TEXT):
                answer = label
            imgui.same_line()
        if self._fresh:
            return None
        if imgui.is_key_pressed(imgui.Key.escape, False):
            return labels[0]
        entered = imgui.is_key_pressed(imgui.Key.enter, False) or imgui.is_key_pressed(imgui.Key.keypad_enter, False)
        return labels[-1] if by_enter and entered else answer


def _heading(title: str, words: str) -> None:
    with theme.font(18, bold=True):
        widgets.text(title)
    widgets.paragraph(words, theme.MUTED)
