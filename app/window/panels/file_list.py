"""Draws the file browser: the folder's path, places, the listing, and a field for a name or a path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window.controller.file_browser import FileBrowser, FolderItem
from app.window.ui import theme, widgets
from app.window.ui.theme import px

PLACES_WIDTH: Final = 150
ROW_HEIGHT: Final = 24
TAKEN_HEIGHT: Final = 250  # By all of the dialog but the listing.
MOVES: Final = {imgui.Key.down_arrow: 1, imgui.Key.up_arrow: -1, imgui.Key.page_down: 10, imgui.Key.page_up: -10}


class FileList:
    """Draws a `FileBrowser`, and passes it clicks and keys. Its field keeps the keyboard."""

    def __init__(self, browser: FileBrowser, places: Mapping[str, Path]) -> None:
        self.browser, self._places = browser, places
        self._shown: tuple[Path, str] | None = None  # The folder and the text, as last drawn.

    def draw(self) -> bool:
        """Draw it all, and return whether an item was double-clicked."""
        browser, row = self.browser, None
        with_alt = imgui.get_io().key_alt or imgui.is_key_released(imgui.Key.mod_alt)  # A slow frame may hold both.
        if with_alt and imgui.is_key_pressed(imgui.Key.up_arrow):
            browser.go_up()
        elif rows := sum(rows for key, rows in MOVES.items() if imgui.is_key_pressed(key)):
            row = browser.move(rows)
        self._trail()
        height = min(max(imgui.get_main_viewport().work_size.y - px(TAKEN_HEIGHT), px(100)), px(420))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(px(8), 0))
        self._place_list(height)
        imgui.same_line()
        opened = self._listing(height, row)
        imgui.pop_style_var()
        imgui.dummy(ImVec2(0, 0))
        self._field()
        return opened

    def _trail(self) -> None:
        """Draw the way up, and a button for each of the last folders on the way here."""
        folder = self.browser.folder
        if widgets.icon_button("up", icons.ICON_FA_ARROW_UP, "The folder above (Alt+Up)."):
            self.browser.go_up()
        room, crumbs = imgui.get_content_region_avail().x - px(40), list[tuple[Path, str, float]]()
        for above in (folder, *folder.parents):
            title = widgets.fitted(above.name or str(above), px(220))
            if (room := room - (width := widgets.width_of(title) + px(16)) - px(3)) < 0:
                break
            crumbs.insert(0, (above, title, width))
        for index, (above, title, width) in enumerate(crumbs):
            imgui.same_line(0, px(3))
            if widgets.button(f"##folder {index}", width):
                self.browser.go_to(above)
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            widgets.put_text(low.x + px(8), (low.y + high.y) / 2, title, theme.TEXT if above == folder else theme.MUTED)

    def _place_list(self, height: float) -> None:
        imgui.begin_child("places", ImVec2(px(PLACES_WIDTH), height))
        for title, folder in self._places.items():
            if _row(f"place {title}", icons.ICON_FA_FOLDER, theme.MUTED, title, folder == self.browser.folder):
                self.browser.go_to(folder)
            widgets.tooltip(str(folder))
        imgui.end_child()

    def _listing(self, height: float, wanted_row: int | None) -> bool:
        browser, opened = self.browser, False
        if self._shown is None or self._shown[0] != browser.folder:
            imgui.set_next_window_scroll(ImVec2(0, 0))
        imgui.push_style_color(imgui.Col_.child_bg, ImVec4(*theme.FIELD))
        imgui.begin_child("listing", ImVec2(0, height))
        imgui.pop_style_color()
        if wanted_row is not None:
            top = wanted_row * px(ROW_HEIGHT)
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top + px(ROW_HEIGHT) - height), top))
        if remark := browser.remark:
            corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
            widgets.put_text(corner.x + width / 2, corner.y + px(40), widgets.fitted(remark, width), theme.MUTED, 0.5)
        items, clipper = browser.items, imgui.ListClipper()
        clipper.begin(len(items), px(ROW_HEIGHT))
        while clipper.step():
            for index in range(clipper.display_start, clipper.display_end):
                opened |= self._item(index, items[index])
        imgui.end_child()
        return opened

    def _item(self, index: int, item: FolderItem) -> bool:
        browser = self.browser
        icon, color = (icons.ICON_FA_FOLDER, theme.ACCENT) if item.is_folder else (icons.ICON_FA_FILE, theme.WATER)
        if not _row(f"item {index}", icon, color, item.name, item in browser.marked):
            return False
        again = imgui.is_mouse_double_clicked(0) and browser.marked == [item]
        browser.mark(item, also=imgui.get_io().key_ctrl)
        if browser.saving and not item.is_folder:
            browser.text = widgets.printable(item.name)
        return again and bool(browser.marked)

    def _field(self) -> None:
        browser = self.browser
        if self._shown and self._shown[1] != browser.text:
            imgui.internal.clear_active_id()  # While it has the keyboard, ImGui goes by its own copy of the text.
        elif not (imgui.is_any_item_active() or imgui.is_any_mouse_down() or imgui.is_popup_open("kinds")):
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-px(168))
        hint = "A name or a path" if browser.saving else "Type a path, or part of a name"
        changed, text = imgui.input_text_with_hint(
            "##path", hint, widgets.printable(browser.text), imgui.InputTextFlags_.auto_select_all
        )
        if changed:
            browser.type(text)
        self._shown = browser.folder, browser.text
        imgui.same_line()
        self._kinds()

    def _kinds(self) -> None:
        browser = self.browser
        own = f"{' '.join(browser.suffixes)} files" if len(browser.suffixes) <= 3 else "Mesh files"
        if widgets.button(f"{'All files' if browser.all_kinds else own}  {icons.ICON_FA_CARET_DOWN}###kinds", px(160)):
            imgui.open_popup("kinds")
        widgets.tooltip(" ".join(browser.suffixes))
        if imgui.begin_popup("kinds"):
            for title, all_kinds in ((own, False), ("All files", True)):
                if imgui.menu_item_simple(title, "", browser.all_kinds == all_kinds):
                    browser.all_kinds = all_kinds
            imgui.separator()
            if imgui.menu_item_simple("Hidden files too", "", browser.hidden_too):
                browser.hidden_too = not browser.hidden_too
            imgui.end_popup()


def _row(name: str, icon: str, color: theme.Rgba, title: str, lit: bool) -> bool:
    """Draw a row with an icon and the user's text, and return whether the pointer went down on it."""
    corner, width, height = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 1), px(ROW_HEIGHT)
    imgui.invisible_button(name, ImVec2(width, height))
    if lit or imgui.is_item_hovered():
        widgets.plate(corner, width, height, theme.PRESSED if lit else theme.RAISED, px(4))
    widgets.put_text(corner.x + px(16), corner.y + height / 2, icon, color, 0.5)
    widgets.put_text(corner.x + px(32), corner.y + height / 2, widgets.fitted(title, width - px(38)))
    return imgui.is_item_clicked()
