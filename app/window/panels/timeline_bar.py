"""The bar under the scene: its speed, the past to scrub through, its events, and what can be kept of a run."""

import math
from collections.abc import Callable
from typing import Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.common import values
from app.window.controller import cut_edits, edits
from app.window.controller.editor import Editor
from app.window.controller.event_edits import EventEdits
from app.window.document.clips import EventClip, clips_of
from app.window.document.cutting import is_cut
from app.window.panels import cut_card, cut_lanes, plots
from app.window.panels.cut_lanes import CutLanes, TimeScale
from app.window.ui import theme, widgets
from app.window.ui.theme import packed, px
from physics.model.events import Event

HEIGHT: Final = 46
SPEEDS: Final = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
LEAST_SPAN: Final = 10.0
LEAST_CUT_SPAN: Final = 4.0
BUTTONS_WIDTH: Final = 356
MOST_CLIPS: Final = 100
MANY_EVENTS: Final = 2000
CUTS: Final[dict[str, Callable[[Editor, float], None]]] = {
    "Start the clip here": cut_edits.set_in_point,
    "End the clip here": cut_edits.set_out_point,
    "Add slow motion here": cut_edits.add_slow_motion,
    "Add a title here": cut_edits.add_title,
}


class TimelineBar:
    """Draws the timeline, and rewinds or moves clips as it is dragged."""

    def __init__(self, editor: Editor, events: EventEdits, fields: widgets.TextFields) -> None:
        self._lanes, self._fields, self._has_lanes = CutLanes(editor), fields, False
        self._editor, self._events = editor, events
        self._starts = self._ends = np.empty(0)  # Of the clips.
        self._menu_for: tuple[float, EventClip | None] = 0.0, None
        self._clips: tuple[tuple[Event, ...], list[EventClip]] = (), []
        self._left = self._width = self._start = self._span = 1.0

    def draw(self, filming: bool) -> None:
        """Draw the bar. It has the lanes of the cut if the user is `filming`, or the scene has a cut."""
        editor = self._editor
        self._has_lanes = filming or is_cut(editor.session.opening) or editor.active_mark is not None
        with widgets.bar("timeline", px(HEIGHT + self._has_lanes * cut_lanes.HEIGHT), theme.PANEL):
            top, width = imgui.get_window_pos().y, imgui.get_window_width()
            middle = top + px(HEIGHT) / 2 - imgui.get_frame_height() / 2
            imgui.set_cursor_screen_pos(ImVec2(px(12), middle))
            self._speed()
            self._left, self._width = px(112), max(width - px(112 + 24 + BUTTONS_WIDTH), 1)
            self._track(top)
            imgui.set_cursor_screen_pos(ImVec2(width - px(BUTTONS_WIDTH), middle))
            self._buttons()
            if self._has_lanes:
                self._lanes.draw(TimeScale(self._left, self._width, self._start, self._span), top + px(HEIGHT))
                self._lanes.draw_buttons(width - px(BUTTONS_WIDTH), top + px(HEIGHT), px(BUTTONS_WIDTH - 12))
        cut_card.draw(editor, self._fields, width, top)

    def _speed(self) -> None:
        session = self._editor.session
        imgui.set_next_item_width(px(80))
        if imgui.begin_combo("##speed", f"{session.playhead.speed:g}×"):
            for speed in SPEEDS:
                if imgui.selectable(f"{speed:g}×", speed == session.playhead.speed)[0]:
                    session.playhead.speed = speed
            imgui.end_combo()
        else:
            widgets.tooltip(
                "Slow motion and fast forward. The result is the same at any speed, and a recording keeps it."
            )

    def _x_of(self, time: float) -> float:
        return self._left + (time - self._start) / self._span * self._width

    def _track(self, top: float) -> None:
        editor, session, draw = self._editor, self._editor.session, imgui.get_window_draw_list()
        events = session.opening.events
        # A long take's clips wait for a slider to be let go.
        is_sliding = len(events) == len(self._clips[0]) > MANY_EVENTS and imgui.is_any_item_active()
        if events is not self._clips[0] and not is_sliding:
            self._clips = events, clips_of(events)
            self._starts, self._ends = np.array([(clip.start, clip.end) for clip in self._clips[1]]).reshape(-1, 2).T
        clips, end = self._clips[1], session.playhead.timeline.course.end_time
        if not imgui.is_any_item_active():  # The scale stays still under a drag.
            self._start = session.playhead.timeline.start.time
            latest = max(end, 1.05 * float(self._ends.max(initial=0.0)))
            latest = max(latest, 1.05 * cut_lanes.latest_time(editor) * self._has_lanes)
            self._span = max(latest - self._start, LEAST_CUT_SPAN if self._has_lanes else LEAST_SPAN)
        middle = top + px(22)
        for index in self._in_sight():
            self._clip(clips[index], top + px(9))
        imgui.set_cursor_screen_pos(ImVec2(self._left - px(8), top + px(2)))
        imgui.invisible_button("timeline", ImVec2(self._width + px(16), px(HEIGHT - 4)))
        if imgui.is_item_active() and (imgui.is_item_activated() or imgui.get_io().mouse_delta.x):
            editor.seek(self._start + (imgui.get_mouse_pos().x - self._left) / self._width * self._span)
        lit = imgui.is_item_hovered() or imgui.is_item_active()
        self._offer_menu(None)
        widgets.tooltip("Drag to rewind. Play repeats what happened; after a change, it goes a new way from there.")
        now = session.sim.time
        for until, color in ((math.inf, theme.FIELD), (end, theme.PRESSED), (now, theme.WATER)):
            length = min(self._x_of(until) - self._left, self._width)
            widgets.plate(ImVec2(self._left, middle - px(3)), length, px(6), color, px(3))
        self._ticks(middle + px(14))
        knob = ImVec2(min(self._x_of(now), self._left + self._width), middle)
        draw.add_circle_filled(knob, px(7), packed(theme.ACCENT if lit else theme.TEXT))

        self._menu()

    def _in_sight(self) -> list[int]:
        """Return the clips to draw: of those that start within a few pixels, only the first, if there are many."""
        shown = np.flatnonzero(self._ends >= self._start)
        if len(shown) > MOST_CLIPS:
            places = (self._starts[shown] - self._start) / self._span * self._width // px(6)
            shown = shown[np.unique(places, return_index=True)[1]]
        return list(shown.tolist())

    def _offer_menu(self, clip: EventClip | None) -> None:
        if imgui.is_item_hovered() and imgui.is_mouse_released(1):
            time = self._start + (imgui.get_mouse_pos().x - self._left) / self._width * self._span
            self._menu_for = clip.start if clip else max(round(time, 2), self._start), clip
            imgui.open_popup("timeline menu")

    def _menu(self) -> None:
        if not imgui.begin_popup("timeline menu"):
            return
        (time, clip), editor, events = self._menu_for, self._editor, self._events
        if clip:
            if imgui.menu_item_simple("Edit"):
                events.choose(clip.indices[0], show=True)
            if imgui.menu_item_simple("Duplicate", enabled=len(clip.indices) == 1):
                events.duplicate(clip.indices[0])
            if imgui.menu_item_simple("Delete"):
                events.remove(clip.indices)
            imgui.separator()
        if imgui.menu_item_simple("Add an event here"):
            events.add("time", time)
        is_past = time <= editor.session.playhead.timeline.course.end_time
        if imgui.menu_item_simple("Go to here", enabled=is_past):
            editor.seek(time)
        if imgui.menu_item_simple("Start the scene from here", enabled=is_past):
            editor.seek(time)
            editor.keep_state()
        if imgui.menu_item_simple("Show all events"):
            events.choose(None, show=True)
        imgui.separator()
        for title, cut in CUTS.items():
            if imgui.menu_item_simple(title):
                cut(editor, time)
        imgui.end_popup()

    def _ticks(self, middle: float) -> None:
        with theme.font(12):
            for tick in values.ticks(self._start, self._start + self._span, self._width / px(56)):
                widgets.put_text(self._x_of(tick), middle, f"{values.short(tick)} s", theme.MUTED, 0.5)

    def _clip(self, clip: EventClip, middle: float) -> None:
        editor, radius = self._editor, px(5)
        left, right = max(self._x_of(clip.start), self._left), self._x_of(clip.end)
        imgui.set_cursor_screen_pos(ImVec2(left - radius, middle - px(8)))
        imgui.invisible_button(f"event {clip.indices[0]}", ImVec2(right - left + 2 * radius, px(16)))
        if imgui.is_item_activated():
            editor.select(())
            editor.active_clip = clip
            self._events.choose(clip.indices[0])
        self._offer_menu(clip)
        held = imgui.is_item_active() or imgui.is_item_deactivated()
        shift = imgui.get_mouse_drag_delta().x if held else 0.0
        start = round(max(clip.start + shift / self._width * self._span, 0.0), 2)
        if shift and imgui.is_item_deactivated():
            edits.move_clip(editor, clip, start)
        elif shift:
            widgets.put_text(left + shift - px(10), middle, f"{start:g} s", theme.ACCENT, 1)
        lit = clip == editor.active_clip or imgui.is_item_hovered()
        corner = ImVec2(left + shift - radius, middle - radius)
        widgets.plate(corner, right - left + 2 * radius, 2 * radius, theme.ACCENT if lit else theme.VIOLET, px(3))
        if imgui.is_item_hovered():
            widgets.tooltip(
                f"{clip.title}, at {clip.start:.4g} s", "Drag to move it. Right-click to edit or delete it."
            )

    def _buttons(self) -> None:
        editor = self._editor
        if widgets.button(f"{icons.ICON_FA_CHART_LINE}  Plot###Plot", px(72)):
            imgui.open_popup("plot")
        widgets.tooltip("Plot a read-out of the selection, or of the whole world, against time.")
        if imgui.begin_popup("plot"):
            plots.offer_read_outs(editor)
            imgui.end_popup()
        imgui.same_line(0, px(6))
        if widgets.button(f"{icons.ICON_FA_GHOST}  Keep as ghost###Keep as ghost", px(128)):
            editor.keep_ghost()
        widgets.tooltip("Leaves the selection's run on screen, to compare the next one with (G).")
        imgui.same_line(0, px(6))
        if widgets.button(f"{icons.ICON_FA_FLAG}  Keep this state###Keep this state", px(132)):
            editor.keep_state()
        widgets.tooltip("Makes this moment the start, which Reset returns to and Save writes (K).")
