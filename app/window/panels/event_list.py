"""The Events panel: a list of all the scene's events, buttons for new ones, and the form of the chosen one."""

from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.editor import Editor
from app.window.controller.event_edits import EventEdits
from app.window.document.event_words import action_words, trigger_words
from app.window.document.new_events import Trigger
from app.window.panels.event_form import EventForm
from app.window.panels.key_card import keycap
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.events import Event

ROW: Final = 24
ROWS_OVER_FORM: Final = 5
_NEW: Final[dict[Trigger, tuple[str, str]]] = {
    "time": ("At a time", "A new event that acts once the scene has played for some time."),
    "when": ("At a gate", "A new event that acts when a body first enters a gate."),
    "key": ("On a key", "A new event that acts each time that a key goes down."),
}
_EMPTY: Final = (
    "An event does something at a time, at a gate or on a key: it sets a value, kicks or adds a body, or explodes.\n\n"
    "Select what it should be about, and press a button above. Or right-click a value in the Physics tab."
)


class EventList:
    """Draws the events: those on keys and at gates first, and then the others by time. Only rows in sight cost time."""

    def __init__(self, editor: Editor, edits: EventEdits, form: EventForm) -> None:
        self._editor, self._edits, self._form = editor, edits, form
        self._events: tuple[Event, ...] = ()
        self._order: list[int] = []
        self._shown: int | None = None

    def draw(self) -> None:
        width = (imgui.get_content_region_avail().x - px(8)) / 3
        for place, (trigger, (title, help)) in enumerate(_NEW.items()):
            if place:
                imgui.same_line(0, px(4))
            if widgets.button(f"{icons.ICON_FA_PLUS}  {title}###{title}", width):
                self._edits.add(trigger)
            widgets.tooltip(help)
        events = self._editor.session.opening.events
        if not events:
            widgets.paragraph(_EMPTY, theme.MUTED)
            return
        # The rows stay still while a slider moves.
        if events is not self._events and (len(events) != len(self._events) or not imgui.is_any_item_active()):
            ranks = [
                (-2.0, event.key.title()) if event.key else (-1.0 if event.when else event.time or 0.0, "")
                for event in events
            ]
            self._events, self._order = events, sorted(range(len(events)), key=ranks.__getitem__)
        chosen = self._edits.index
        height = 0.0 if chosen is None else px(ROW) * min(len(events), ROWS_OVER_FORM + 0.5)
        imgui.begin_child("events", ImVec2(0, height))
        self._rows(events, chosen)
        imgui.end_child()
        if (index := self._edits.index) is not None:
            imgui.separator()
            imgui.begin_child("event")
            self._form.draw(index)
            imgui.end_child()

    def _rows(self, events: tuple[Event, ...], chosen: int | None) -> None:
        if chosen != self._shown and chosen is not None:
            imgui.set_scroll_y(px(ROW) * (self._order.index(chosen) - ROWS_OVER_FORM // 2))
        # A list that has just grown has its new length only in the next frame.
        self._shown = chosen if imgui.get_scroll_max_y() or len(events) <= ROWS_OVER_FORM else None
        imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
        clipper = imgui.ListClipper()
        clipper.begin(len(events), px(ROW))
        while clipper.step():
            for index in self._order[clipper.display_start : clipper.display_end]:
                self._row(index, events[index], index == chosen)
        imgui.pop_style_var()

    def _row(self, index: int, event: Event, is_chosen: bool) -> None:
        sim, corner, width = self._editor.session.sim, imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        if imgui.invisible_button(f"event row {index}", ImVec2(max(width, 1), px(ROW))):
            self._edits.choose(None if is_chosen else index)
        if is_chosen or imgui.is_item_hovered():
            widgets.plate(corner, width, px(ROW), theme.HOVERED if is_chosen else theme.RAISED, px(4))
        cue, words, middle = trigger_words(event), action_words(event, sim.nodes), corner.y + px(ROW) / 2
        widgets.tooltip(words)
        with theme.font(theme.SMALL):
            if event.key:
                keycap(corner.x + px(4), middle, cue, cue in sim.keys_down)
            else:
                color = theme.GREEN if event.when else theme.VIOLET
                widgets.put_text(corner.x + px(4), middle, widgets.fitted(cue, px(56)), color)
            widgets.put_text(corner.x + px(64), middle, widgets.fitted(words, width - px(68)))
