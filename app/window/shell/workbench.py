"""The editor's screen: draws the panels, and passes time, drops and the close button on to the editor."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Final

import msgspec
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.documents import Documents
from app.window.controller.driving import Driver
from app.window.controller.editor import Editor
from app.window.controller.event_edits import EventEdits
from app.window.controller.large_scene import LargeSceneCare
from app.window.controller.tour import Tour
from app.window.document.session import Session
from app.window.panels import key_card, status, tour_card, trace_card
from app.window.panels.commands import Commands
from app.window.panels.dialogs import Dialogs
from app.window.panels.docking import Docking
from app.window.panels.event_form import EventForm
from app.window.panels.event_list import EventList
from app.window.panels.gallery import Gallery
from app.window.panels.node_list import NodeList
from app.window.panels.overlays import Canvas
from app.window.panels.palette import Palette
from app.window.panels.parameters import Parameters
from app.window.panels.plots import Plots
from app.window.panels.profiler import Profiler
from app.window.panels.split_section import SplitSection
from app.window.panels.timeline_bar import TimelineBar
from app.window.panels.top_bar import TopBar
from app.window.panels.video import VideoPanel
from app.window.panels.viewport import Viewport
from app.window.platforms.scene_keys import SceneKeys
from app.window.shell.host import Host
from app.window.ui import widgets
from app.window.views.scene_view import SceneView
from app.window.views.title_view import TitleView
from physics.jit.thread_pool import limit_threads, spare_cores

# Size and frame rate. A software renderer takes some tenths of a second for each frame.
VIDEO: Final = (1920, 1080), 60
SOFTWARE_VIDEO: Final = (1280, 720), 30
REMEMBER_SECONDS: Final = 2.0


class Workbench:
    """Owns the editor and its panels, and fills the window with them."""

    def __init__(self, host: Host, session: Session, close: Callable[[], None]) -> None:
        self._host, self._close = host, close
        self._view = SceneView(host.gl)
        if self._view.software:  # It has threads of its own on every core.
            limit_threads(1)
        else:  # For the driver's threads, and the compositor.
            spare_cores(1)
        self.editor = editor = Editor(session, *(SOFTWARE_VIDEO if self._view.software else VIDEO), host.preferences)
        self.documents = Documents(editor)
        self.documents.look_for_lost_work()
        if session.source:
            host.preferences.note_file(session.source)
        self.viewport = Viewport(editor, self._view, TitleView(host.gl), host.ui)
        self._fields = widgets.TextFields()
        self.tour = Tour(editor)
        self._dialogs = Dialogs(self.documents, Gallery(host.gl, host.ui), self.tour.start)
        self._docking = Docking(host.preferences)
        self.driver, self.event_edits = Driver(editor), EventEdits(editor)
        host.scene_keys = SceneKeys(self.driver)
        self._event_form = EventForm(editor, self.event_edits, self.driver, self._fields)
        nodes, parameters = NodeList(editor), Parameters(editor, self._fields, self.driver)
        self._commands = Commands(self.documents, self._dialogs, parameters.start_renaming, nodes.start_searching)
        self._top_bar = TopBar(self.documents, self._commands, self._dialogs, self._docking.reset)
        self._timeline, self._plots = (
            TimelineBar(editor, self.event_edits, self._fields),
            Plots(editor, self._dialogs.ask_to_export),
        )
        self._split = SplitSection(editor, self._fields, host.gl, host.ui)
        self._video = VideoPanel(self.documents, self._fields, self._split)
        self._profiler = Profiler(editor)
        self._panels = {
            "World Nodes": nodes.draw,
            "Palette": Palette(editor, self.viewport, self._dialogs.ask_for_mesh).draw,
            "Parameters": parameters.draw,
            "Events": EventList(editor, self.event_edits, self._event_form).draw,
            "Video": self._video.draw,
        }
        self._large_scene = LargeSceneCare(editor)
        self._remembered, self._remember_at = b"", time.monotonic() + REMEMBER_SECONDS

    def update(self, elapsed: float) -> bool:
        """Let time pass, and return whether frames are wanted at the full rate."""
        began = time.perf_counter()
        self.documents.update()
        self._large_scene.update()
        self.editor.update(elapsed)
        self.tour.update()
        self._view.discount(time.perf_counter() - began)
        self.documents.autosave()
        if time.monotonic() > self._remember_at:
            self._remember()
        if self.documents.may_close:
            self._close()
        if self._view.software:  # It would take the cores from the work that the user is waiting for.
            return self._view.changing and not (self.editor.jobs.waiting or self.editor.recorder.busy)
        return self._view.changing or bool(self.editor.jobs.waiting) or self.editor.lab.busy

    def drop(self, paths: list[Path], at: tuple[float, float]) -> None:
        self.documents.drop(paths, self.viewport.ray_at(*at))

    def ask_to_close(self) -> None:
        self._fields.finish()
        self._dialogs.close()
        self.documents.quit()

    def release(self) -> None:
        """Save the preferences, and end the processes and runs that the editor started."""
        self._host.scene_keys = None
        self._remember()
        self._dialogs.close()
        self.editor.lab.close()
        self.editor.recorder.close()

    def draw(self) -> None:
        editor = self.editor
        editor.session.playhead.history.set_dragging(imgui.is_mouse_down(0) or imgui.is_mouse_released(0))
        self._commands.take_shortcuts(self._fields)
        self._top_bar.draw()
        status.draw_bar(editor, self._host.frame_rate, self.tour)
        self._timeline.draw(filming=self._video.in_sight)
        self._docking.draw()
        flags = imgui.WindowFlags_.no_collapse | imgui.WindowFlags_.no_focus_on_appearing
        for title, panel in self._panels.items():
            if title == "Events":
                self._place_events()
            if imgui.begin(title, None, flags)[0]:
                panel()
            imgui.end()
        if editor.lab.plots:
            shown, kept = imgui.begin("Plots", True, flags)
            if shown:
                self._plots.draw()
            imgui.end()
            if not kept:
                editor.lab.plots.clear()
        self._fields.end_frame()
        self._draw_viewport()
        left, top = self.viewport.corner
        self._split.draw_window(left, top + self.viewport.size[1])
        if not self._dialogs.open:
            tour_card.draw(self.tour, (left, top, left + self.viewport.size[0], top + self.viewport.size[1]))
        self._dialogs.draw()
        if not imgui.is_mouse_down(0):
            editor.session.playhead.history.set_dragging(False)
        caption = widgets.printable(f"{editor.session.title}{'*' * editor.session.unsaved} - Ballast")
        if caption != self._host.caption:
            self._host.set_caption(caption)

    def _place_events(self) -> None:
        """Dock the Events panel, if a remembered layout lacks it, and bring it forward to edit an event."""
        if beside := imgui.internal.find_window_by_name("Parameters"):
            imgui.set_next_window_dock_id(beside.dock_id, imgui.Cond_.first_use_ever)
        if self.event_edits.wants_showing:
            self.event_edits.wants_showing = False
            imgui.set_next_window_focus()

    def _draw_viewport(self) -> None:
        window = imgui.WindowFlags_
        imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(0, 0))
        imgui.begin(
            "Viewport", None, window.no_decoration | window.no_scroll_with_mouse | window.no_move | window.no_background
        )
        imgui.pop_style_var()
        self.viewport.draw(show_film_frame=self._top_bar.about_to_record or self._video.in_sight)
        (left, top), (width, height) = self.viewport.corner, self.viewport.size
        canvas = Canvas(self.editor.view, self.viewport.corner, self.viewport.size)
        key_card.draw(self.editor, self.driver, self.viewport.corner, self.viewport.size)
        self._event_form.draw_over(self.viewport, canvas)
        trace_card.draw(self.documents.trace_fit, canvas, left, top + height)
        imgui.end()
        self._profiler.draw(left + width, top)
        status.draw_cards(self.editor, left + width, top)

    def _remember(self) -> None:
        preferences, self._remember_at = self._host.preferences, time.monotonic() + REMEMBER_SECONDS
        self._docking.remember()
        preferences.size = self._host.size_to_remember() or preferences.size
        if (now := msgspec.msgpack.encode(preferences)) != self._remembered:
            self._remembered = now
            preferences.save()
