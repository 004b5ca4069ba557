"""The World Nodes panel. Only the rows in sight are drawn, so its cost does not grow with the scene."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window import theme, widgets
from app.window.editor import Editor
from app.window.outline import Outline
from app.window.panels import pictures
from app.window.theme import px
from app.window.tools.picking import is_anchor
from physics.model.keys import Spec, type_name
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import BONE_MARK, Ragdoll


class NodeList:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._outline = Outline()
        self._shown_selection = ""

    def draw(self) -> None:
        height = round(px(26))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("rows")
        self._reveal_selection(height)
        clipper, names = imgui.ListClipper(), self._outline.rows(self._editor.session.sim)
        clipper.begin(len(names), height)
        while clipper.step():
            for name in names[clipper.display_start : clipper.display_end]:
                self._row(name, height)
        imgui.end_child()
        imgui.pop_style_var()

    def _reveal_selection(self, height: float) -> None:
        if self._editor.selected == self._shown_selection:
            return
        self._shown_selection = self._editor.selected
        top = self._outline.reveal(self._editor.session.sim, self._shown_selection) * height
        room = imgui.get_window_height()
        if not imgui.get_scroll_y() <= top <= imgui.get_scroll_y() + room - height:
            imgui.set_scroll_y(top - room / 2)

    def _row(self, name: str, height: float) -> None:
        editor, corner = self._editor, imgui.get_cursor_screen_pos()
        spec, width = editor.session.spec_of(name), max(imgui.get_content_region_avail().x, 1)
        bone, middle = name in editor.session.sim.parts, corner.y + height / 2
        imgui.push_id(widgets.printable(name))
        if isinstance(spec, Ragdoll):  # Only where needed: a row that allows overlap takes a frame to be hovered.
            imgui.set_next_item_allow_overlap()
        imgui.invisible_button("node", ImVec2(width, height))
        if imgui.is_item_activated():
            editor.selected = self._shown_selection = name
            editor.active_point = None
            if imgui.is_mouse_double_clicked(0):
                editor.frame_selected()
        selected = name == editor.selected
        if selected or imgui.is_item_hovered():
            widgets.plate(corner, width, height, theme.HOVERED if selected else theme.RAISED, px(6))
        left, right = corner.x + px(16) * bone, corner.x + width - px(8)
        if isinstance(spec, Ragdoll):
            right -= self._fold_button(name, height)
        imgui.pop_id()
        pictures.draw_node(spec, ImVec2(left + px(15), middle), px(8), bone)
        kind = "bone" if bone else self._kind_of(spec)
        with theme.font(theme.TINY):
            widgets.put_text(right, middle, kind, theme.RED if kind == "broken" else theme.MUTED, 1)
            room = right - left - px(36) - widgets.width_of(kind)
        color = theme.ACCENT if selected else theme.MUTED if kind in ("disabled", "broken") else theme.TEXT
        title = name.rpartition(BONE_MARK)[2] if bone else "World" if name == "world" else name
        widgets.put_text(left + px(30), middle, widgets.fitted(title, room), color)

    def _fold_button(self, figure: str, height: float) -> float:
        """At the end of the last row. Returns its width."""
        unfolded, end = self._outline.is_unfolded(figure), imgui.get_item_rect_max()
        imgui.set_cursor_screen_pos(ImVec2(end.x - height, end.y - height))
        if imgui.invisible_button("fold", ImVec2(height, height)):
            self._outline.unfold(figure, not unfolded)
        icon = icons.ICON_FA_CHEVRON_DOWN if unfolded else icons.ICON_FA_CHEVRON_RIGHT
        color = theme.TEXT if imgui.is_item_hovered() else theme.MUTED
        widgets.put_text(end.x - height / 2, end.y - height / 2, icon, color, 0.5)
        widgets.tooltip("Hide its bones." if unfolded else "Show its bones.")
        return height - px(6)

    def _kind_of(self, spec: Spec) -> str:
        if not isinstance(spec, Node):
            return "settings"
        if not spec.enabled:
            return "disabled"
        if isinstance(spec, Joint):
            return "broken" if self._editor.session.sim.get(spec.name, "broken") else "joint"
        return "anchor" if is_anchor(spec) else type_name(spec)
