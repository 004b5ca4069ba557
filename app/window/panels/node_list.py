"""The World Nodes panel. Only the rows in sight are drawn, so its cost does not grow with the scene."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.editor import Editor
from app.window.inspector.outliner import Outliner
from app.window.inspector.readouts import state_of
from app.window.panels import pictures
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
        self._outliner = Outliner()
        self._shown_selection = ""
        self._searching = False
        self._chosen: tuple[tuple[str, ...], frozenset[str]] = (), frozenset()

    def start_searching(self) -> None:
        self._searching = True
        imgui.set_window_focus("World Nodes")

    def draw(self) -> None:
        height = round(px(26))
        self._search_field()
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("rows")
        self._reveal_selection(height)
        clipper, names = imgui.ListClipper(), self._outliner.rows(self._editor.session.sim)
        if not names:
            widgets.text("Nothing has that name or type.", theme.MUTED)
        clipper.begin(len(names), height)
        while clipper.step():
            for name in names[clipper.display_start : clipper.display_end]:
                self._row(name, height)
        imgui.end_child()
        imgui.pop_style_var()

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
            widgets.tooltip("By name or type. Enter selects all that it finds.")
            imgui.same_line(0, px(3))
            if widgets.icon_button("clear search", icons.ICON_FA_XMARK, "Show everything."):
                outline.search = self._shown_selection = ""

    def _reveal_selection(self, height: float) -> None:
        if self._editor.selected == self._shown_selection:
            return
        self._shown_selection = self._editor.selected
        if (row := self._outliner.reveal(self._editor.session.sim, self._shown_selection)) is not None:
            top, room = row * height, imgui.get_window_height()
            if not imgui.get_scroll_y() <= top <= imgui.get_scroll_y() + room - height:
                imgui.set_scroll_y(top - room / 2)

    def _click(self, name: str) -> None:
        editor, io, rows = self._editor, imgui.get_io(), self._outliner.rows(self._editor.session.sim)
        if io.key_shift and editor.selection and editor.selected in rows:
            first, last = rows.index(editor.selected), rows.index(name)
            editor.select([*editor.selection, *(rows[first : last + 1] if first < last else rows[last:first][::-1])])
        elif io.key_ctrl:
            editor.toggle_selected(name)
        else:
            editor.selected = name
        self._shown_selection, editor.active_point = editor.selected, None
        if imgui.is_mouse_double_clicked(0):
            editor.frame_selected()

    def _row(self, name: str, height: float) -> None:
        editor, corner = self._editor, imgui.get_cursor_screen_pos()
        spec, width = editor.session.spec_of(name), max(imgui.get_content_region_avail().x, 1)
        bone, middle = name in editor.session.sim.parts, corner.y + height / 2
        folds = self._outliner.has_children(name)
        parent = None if self._outliner.search.strip() else self._outliner.parents.get(name)
        imgui.push_id(widgets.printable(name))
        if folds:  # Only where needed: a row that allows overlap takes a frame to be hovered.
            imgui.set_next_item_allow_overlap()
        imgui.invisible_button("node", ImVec2(width, height))
        if imgui.is_item_activated():
            self._click(name)
        if self._chosen[0] is not editor.selection:
            self._chosen = editor.selection, frozenset(editor.selection)
        selected = name in self._chosen[1] or name == editor.selected
        if selected or imgui.is_item_hovered():
            widgets.plate(corner, width, height, theme.HOVERED if selected else theme.RAISED, px(6))
        left, right = corner.x + px(16) * bool(parent), corner.x + width - px(8)
        if folds:
            right -= self._fold_button(name, height)
        imgui.pop_id()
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
