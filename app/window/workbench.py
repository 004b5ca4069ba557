"""The editor's screen: docks the panels, and passes time, drops and the close button on to the editor."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window import widgets
from app.window.documents import Documents
from app.window.editor import Editor
from app.window.host import Host
from app.window.panels import status
from app.window.panels.dialogs import Dialogs
from app.window.panels.node_list import NodeList
from app.window.panels.palette import Palette
from app.window.panels.parameters import Parameters
from app.window.panels.top_bar import TopBar
from app.window.panels.viewport import Viewport
from app.window.scene_view import SceneView
from app.window.session import Session
from app.window.theme import BACKDROP, px

LEFT_WIDTH: Final = 248
RIGHT_WIDTH: Final = 356
PALETTE_HEIGHT: Final = 282
# Size and frame rate. A software renderer takes some tenths of a second for each frame.
VIDEO: Final = (1920, 1080), 60
SOFTWARE_VIDEO: Final = (1280, 720), 30


class Workbench:
    def __init__(self, host: Host, session: Session, close: Callable[[], None]) -> None:
        self._host, self._close = host, close
        self._view = SceneView(host.gl)
        self.editor = Editor(session, *(SOFTWARE_VIDEO if self._view.software else VIDEO))
        self.documents = Documents(self.editor)
        self.viewport = Viewport(self.editor, self._view, host.ui)
        self._fields = widgets.TextFields()
        self._dialogs = Dialogs(self.documents)
        self._top_bar = TopBar(self.documents, self._dialogs, self._reset_layout)
        self._panels = {
            "World Nodes": NodeList(self.editor).draw,
            "Palette": Palette(self.editor, self.viewport, self._dialogs.ask_for_mesh).draw,
            "Parameters": Parameters(self.editor, self._fields).draw,
        }
        self._laid_out_for: float | None = None

    def update(self, elapsed: float) -> bool:
        self.documents.update()
        self.editor.update(elapsed)
        if self.documents.may_close:
            self._close()
        if self._view.software:  # It would take the cores from the work that the user is waiting for.
            return self._view.changing and not (self.editor.jobs.waiting or self.editor.recorder.busy)
        return self._view.changing or bool(self.editor.jobs.waiting)

    def drop(self, paths: list[Path], at: tuple[float, float]) -> None:
        self.documents.drop(paths, self.viewport.ray_at(*at))

    def ask_to_close(self) -> None:
        self._fields.finish()
        self._dialogs.close()
        self.documents.quit()

    def release(self) -> None:
        """Ends the processes that the editor started."""
        self._dialogs.close()
        self.editor.recorder.close()

    def draw(self) -> None:
        self._top_bar.take_shortcuts(self._fields)
        self._top_bar.draw()
        status.draw_bar(self.editor)
        self._dock()
        for title, panel in self._panels.items():
            if imgui.begin(title, None, imgui.WindowFlags_.no_collapse)[0]:
                panel()
            imgui.end()
        self._fields.end_frame()
        imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(0, 0))
        imgui.begin(
            "Viewport",
            None,
            imgui.WindowFlags_.no_decoration
            | imgui.WindowFlags_.no_scroll_with_mouse
            | imgui.WindowFlags_.no_move
            | imgui.WindowFlags_.no_background,
        )
        imgui.pop_style_var()
        self.viewport.draw(show_film_frame=self._top_bar.about_to_record)
        imgui.end()
        left, top = self.viewport.corner
        status.draw_cards(self.editor, left + self.viewport.size[0], top)
        self._dialogs.draw()
        session = self.editor.session
        caption = widgets.printable(f"{session.title}{'*' * session.unsaved} - Ballast")
        if caption != self._host.caption:
            self._host.set_caption(caption)

    def _reset_layout(self) -> None:
        self._laid_out_for = None

    def _dock(self) -> None:
        builder, space = imgui.internal, imgui.get_id("dock space")
        if self._laid_out_for != px(1):
            self._laid_out_for = px(1)
            size = imgui.get_io().display_size
            width, height = size.x, size.y - px(70)
            builder.dock_builder_remove_node(space)
            builder.dock_builder_add_node(space, builder.DockNodeFlagsPrivate_.dock_space)
            builder.dock_builder_set_node_size(space, ImVec2(width, max(height, 1)))
            left_share = min(px(LEFT_WIDTH) / width, 0.3)
            right_share = min(px(RIGHT_WIDTH) / (width * (1 - left_share)), 0.5)
            _, left, rest = builder.dock_builder_split_node_py(space, imgui.Dir.left, left_share)
            _, right, middle = builder.dock_builder_split_node_py(rest, imgui.Dir.right, right_share)
            _, below, above = builder.dock_builder_split_node_py(
                left, imgui.Dir.down, min(px(PALETTE_HEIGHT) / max(height, 1), 0.6)
            )
            places = {"World Nodes": above, "Palette": below, "Parameters": right, "Viewport": middle}
            for title, node in places.items():
                builder.dock_builder_dock_window(title, node)
            center, flags = builder.dock_builder_get_node(middle), builder.DockNodeFlagsPrivate_
            center.set_local_flags(center.local_flags | flags.no_tab_bar | flags.no_docking_over_me)
            builder.dock_builder_finish(space)
        imgui.push_style_color(imgui.Col_.border, imgui.ImVec4(*BACKDROP))  # That of the gaps between panels.
        imgui.dock_space_over_viewport(space)
        imgui.pop_style_color()
