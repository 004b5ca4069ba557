"""The World Nodes panel. Only the rows in sight are drawn, so its cost does not grow with the scene."""

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window import theme, widgets
from app.window.editor import Editor
from app.window.panels import pictures
from app.window.theme import px
from physics.model.bodies import BaseNode
from physics.model.keys import type_name


class NodeList:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._names: list[str] = []
        self._listed_for: object = None
        self._shown_selection = ""

    def draw(self) -> None:
        sim = self._editor.session.sim
        if self._listed_for != (sim, sim.revision):
            self._listed_for, self._names = (sim, sim.revision), ["world", *sim.nodes]
        height = round(px(26))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        imgui.begin_child("rows")
        self._reveal_selection(height)
        clipper = imgui.ListClipper()
        clipper.begin(len(self._names), height)
        while clipper.step():
            for name in self._names[clipper.display_start : clipper.display_end]:
                self._row(name, height)
        imgui.end_child()
        imgui.pop_style_var()

    def _reveal_selection(self, height: float) -> None:
        if self._editor.selected == self._shown_selection:
            return
        self._shown_selection = self._editor.selected
        top, room = self._names.index(self._shown_selection) * height, imgui.get_window_height()
        if not imgui.get_scroll_y() <= top <= imgui.get_scroll_y() + room - height:
            imgui.set_scroll_y(top - room / 2)

    def _row(self, name: str, height: float) -> None:
        editor, corner = self._editor, imgui.get_cursor_screen_pos()
        spec, width = editor.session.spec_of(name), max(imgui.get_content_region_avail().x, 1)
        imgui.push_id(widgets.printable(name))
        imgui.invisible_button("node", ImVec2(width, height))
        imgui.pop_id()
        if imgui.is_item_activated():
            editor.selected = self._shown_selection = name
            if imgui.is_mouse_double_clicked(0):
                editor.frame_selected()
        selected, middle = name == editor.selected, corner.y + height / 2
        if selected or imgui.is_item_hovered():
            widgets.plate(corner, width, height, theme.HOVERED if selected else theme.RAISED, px(6))
        pictures.draw_node(spec, ImVec2(corner.x + px(15), middle), px(8))
        node = spec if isinstance(spec, BaseNode) else None
        kind = "settings" if node is None else type_name(node) if node.enabled else "disabled"
        with theme.font(theme.TINY):
            widgets.put_text(corner.x + width - px(8), middle, kind, theme.MUTED, 1)
            room = width - px(44) - widgets.width_of(kind)
        color = theme.ACCENT if selected else theme.MUTED if kind == "disabled" else theme.TEXT
        widgets.put_text(corner.x + px(30), middle, widgets.fitted(name if node else "World", room), color)
