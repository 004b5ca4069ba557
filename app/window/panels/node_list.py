"""The World Nodes panel. Only the rows in sight are drawn, so its cost does not grow with the scene."""

from collections.abc import Sequence
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller import grouping
from app.window.controller.editor import Editor
from app.window.inspector.outliner import GROUP_MARK, group_at
from app.window.inspector.readouts import state_of
from app.window.panels import pictures
from app.window.tools import groups
from app.window.tools.clicks import Clicked
from app.window.types.table import editor_type_of
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.keys import Spec
from physics.model.nodes import Node
from physics.model.ragdolls import BONE_MARK


class NodeList:
    """Draws the outliner's rows under a search field, and selects what is clicked."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._outliner = editor.outliner
        self._shown_selection = ""
        self._searching = False
        self._chosen: frozenset[str] = frozenset()  # The rows that are selected.
        self._chosen_for: object = None
        self._fields, self._naming = widgets.TextFields(), 0  # Frames for which a group's name field has been shown.

    def start_searching(self) -> None:
        self._searching = True
        imgui.set_window_focus("World Nodes")

    def draw(self) -> None:
        height = round(px(26))
        self._search_field()
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("rows")
        self._note_selection()
        self._reveal_selection(height)
        clipper, names = imgui.ListClipper(), self._outliner.rows(self._editor.session.sim)
        if not names:
            widgets.text("Nothing has that name or type.", theme.MUTED)
        clipper.begin(len(names), height)
        while clipper.step():
            for name in names[clipper.display_start : clipper.display_end]:
                if (group := group_at(name)) is not None:
                    self._group_row(name, group, height)
                elif name == "world" or self._editor.session.has(name):
                    self._row(name, height)
        if imgui.is_window_hovered() and imgui.is_mouse_released(1) and not imgui.is_any_item_hovered():
            self._editor.menu_wanted = Clicked()
        imgui.end_child()
        imgui.pop_style_var()
        self._fields.end_frame()
        if self._editor.group_to_rename and GROUP_MARK + self._editor.group_to_rename not in names:
            self._editor.group_to_rename, self._naming = None, 0

    def _note_selection(self) -> None:
        editor, sim = self._editor, self._editor.session.sim
        if (moment := (editor.selection, sim, sim.revision)) != self._chosen_for:
            whole = (GROUP_MARK + group for group in groups.whole_groups(sim, editor.selection))
            self._chosen_for, self._chosen = moment, frozenset((*editor.selection, editor.selected, *whole))

    def _search_field(self) -> None:
        outline = self._outliner
        if self._searching:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-px(24) if outline.search else -1)
        flags = imgui.InputTextFlags_.escape_clears_all | imgui.InputTextFlags_.auto_select_all
        hint, self._searching = f"{icons.ICON_FA_MAGNIFYING_GLASS}  Search", False
        outline.search = imgui.input_text_with_hint("##search", hint, outline.search, flags)[1]
        if outline.search:
            if imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter):
                self._editor.select(outline.rows(self._editor.session.sim))
            widgets.tooltip("By name, type or group. Enter selects all that it finds.")
            imgui.same_line(0, px(3))
            if widgets.icon_button("clear search", icons.ICON_FA_XMARK, "Show everything."):
                outline.search = self._shown_selection = ""

    def _selected_row(self) -> str:
        """Return the row of the node selected last or, if its whole group is selected, that group's."""
        group = groups.group_of(self._editor.session.sim, self._editor.selected)
        return GROUP_MARK + group if group and GROUP_MARK + group in self._chosen else self._editor.selected

    def _reveal_selection(self, height: float) -> None:
        if self._editor.group_to_rename and not self._naming:
            self._outliner.search = self._shown_selection = ""
        if self._selected_row() == self._shown_selection:
            return
        self._shown_selection = self._selected_row()
        if (row := self._outliner.reveal(self._editor.session.sim, self._shown_selection)) is not None:
            top, room = row * height, imgui.get_window_height()
            if not imgui.get_scroll_y() <= top <= imgui.get_scroll_y() + room - height:
                imgui.set_scroll_y(top - room / 2)

    def _names_in(self, rows: Sequence[str]) -> list[str]:
        sim = self._editor.session.sim
        lists = [groups.members_of(sim, group) if (group := group_at(row)) else [row] for row in rows]
        return [name for names in lists for name in names]

    def _click(self, row: str) -> None:
        editor, io, rows = self._editor, imgui.get_io(), self._outliner.rows(self._editor.session.sim)
        anchor = editor.selected if editor.selected in rows else self._selected_row()
        if io.key_shift and editor.selection and anchor in rows:
            first, last = rows.index(anchor), rows.index(row)
            editor.select(
                [*editor.selection, *self._names_in(rows[first : last + 1] if first < last else rows[last:first][::-1])]
            )
        elif io.key_ctrl:
            editor.toggle_selected(*self._names_in([row]))
        else:
            editor.select(self._names_in([row]))
        self._note_selection()
        self._shown_selection, editor.active_point = self._selected_row(), None
        if imgui.is_mouse_double_clicked(0):
            editor.frame_selected()

    def _plate(self, row: str, label: str, height: float) -> tuple[float, float, float]:
        """Draw what all rows have, and take their clicks. Return the left, right and middle of the rest's room."""
        corner, width = imgui.get_cursor_screen_pos(), max(imgui.get_content_region_avail().x, 1)
        folds = self._outliner.has_children(row)
        imgui.push_id(widgets.printable(label))
        if folds:  # Only where needed: a row that allows overlap takes a frame to be hovered.
            imgui.set_next_item_allow_overlap()
        imgui.invisible_button("node", ImVec2(width, height))
        if imgui.is_item_activated():
            self._click(row)
        if imgui.is_item_hovered() and imgui.is_mouse_released(1):
            if row not in self._chosen:
                self._editor.select(self._names_in([row]))
            self._editor.menu_wanted = Clicked(None if row == "world" else self._names_in([row])[-1])
        if row in self._chosen or imgui.is_item_hovered():
            widgets.plate(corner, width, height, theme.HOVERED if row in self._chosen else theme.RAISED, px(6))
        right = corner.x + width - px(8) - (self._fold_button(row, height) if folds else 0)
        imgui.pop_id()
        return corner.x + px(16) * self._outliner.depth_of(row), right, corner.y + height / 2

    def _group_row(self, row: str, group: str, height: float) -> None:
        if self._editor.group_to_rename == group:
            self._name_field(row, group, height)
            return
        left, right, middle = self._plate(row, f"group {group}", height)
        color, count = theme.ACCENT if row in self._chosen else theme.TEXT, f"{len(self._outliner.children_of(row)):,}"
        widgets.put_text(left + px(15), middle, icons.ICON_FA_LAYER_GROUP, theme.WATER, 0.5)
        with theme.font(theme.TINY):
            widgets.put_text(right, middle, count, theme.MUTED, 1)
            room = right - left - px(36) - widgets.width_of(count)
        widgets.put_text(left + px(30), middle, widgets.fitted(group, room), color)

    def _name_field(self, row: str, group: str, height: float) -> None:
        def keep_folding(name: str) -> None:
            self._outliner.unfold(GROUP_MARK + name, self._outliner.is_unfolded(row))

        if not self._naming:
            imgui.set_keyboard_focus_here()
        imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(30), (height - imgui.get_font_size()) / 2))
        rename = partial(grouping.rename, self._editor, group, then=keep_folding)
        self._fields.field("group name", group, imgui.get_content_region_avail().x, rename)
        imgui.pop_style_var()
        self._naming += 1
        if self._naming > 3 and not imgui.is_item_active():
            self._editor.group_to_rename, self._naming = None, 0

    def _row(self, name: str, height: float) -> None:
        editor = self._editor
        left, right, middle = self._plate(name, name, height)
        spec, bone, selected = editor.session.spec_of(name), name in editor.session.sim.parts, name in self._chosen
        parent = None if self._outliner.search.strip() else self._outliner.parents.get(name)
        pictures.draw_node(spec, ImVec2(left + px(15), middle), px(8), bone)
        kind = "bone" if bone else self._kind_of(spec)
        with theme.font(theme.TINY):
            widgets.put_text(right, middle, kind, theme.RED if kind == "broken" else theme.MUTED, 1)
            room = right - left - px(36) - widgets.width_of(kind)
        color = theme.ACCENT if selected else theme.MUTED if kind in ("disabled", "broken") else theme.TEXT
        title = name.removeprefix(parent + BONE_MARK) if parent and bone else "World" if name == "world" else name
        widgets.put_text(left + px(30), middle, widgets.fitted(title, room), color)

    def _fold_button(self, name: str, height: float) -> float:
        """Draw the fold button at the end of the last row, and return its width."""
        unfolded, end = self._outliner.is_unfolded(name), imgui.get_item_rect_max()
        imgui.set_cursor_screen_pos(ImVec2(end.x - height, end.y - height))
        if imgui.invisible_button("fold", ImVec2(height, height)):
            self._outliner.unfold(name, not unfolded)
        icon = icons.ICON_FA_CHEVRON_DOWN if unfolded else icons.ICON_FA_CHEVRON_RIGHT
        color = theme.TEXT if imgui.is_item_hovered() else theme.MUTED
        widgets.put_text(end.x - height / 2, end.y - height / 2, icon, color, 0.5)
        widgets.tooltip("Hide its parts." if unfolded else "Show its parts.")
        return height - px(6)

    def _kind_of(self, spec: Spec) -> str:
        state = state_of(self._editor.session.sim, spec.name, spec).lower() if isinstance(spec, Node) else ""
        return state if state in ("disabled", "broken", "torn") else editor_type_of(spec).tag(spec)
