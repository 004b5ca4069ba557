"""The form of one event: when it acts, and what it does. Names are chosen from lists, and points are clicked."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2
from msgspec.structs import replace

from app.window.common import values
from app.window.common.geometry import rounded
from app.window.common.nodes import is_soft, pose_of
from app.window.common.wording import label_of_path
from app.window.controller.driving import Driver
from app.window.controller.editor import Editor
from app.window.controller.event_edits import EventEdits
from app.window.document import bindings, new_events
from app.window.document.event_words import ACTION_WORDS
from app.window.document.session import Session
from app.window.panels import controls
from app.window.panels.overlays import Canvas, pill
from app.window.panels.parameters import section
from app.window.panels.viewport import Viewport
from app.window.types.table import editor_type_of
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.editing import with_key
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import BaseNode
from physics.model.events import ACTIONS, Event
from physics.model.key_paths import split_path
from physics.model.keyboard import key_name
from physics.model.keys import ZERO, Key, keys_of
from physics.playing.eases import can_ease

_KEYS: Final = keys_of(Event)
_TRIGGERS: Final[dict[new_events.Trigger, str]] = {"time": "Time", "when": "Gate", "key": "Key"}
# What `over` is called for each action, and what it is when unset.
_OVER: Final = {
    "set": ("ease", "at once"),
    "add": ("lifetime", "for ever"),
    "caption": ("shown_for", "3 s"),
    "press": ("held_for", "one step"),
}
_SLIDERS: Final = {"time": (0.0, 30.0), "over": (0.0, 10.0), "radius": (0.1, 20.0), "strength": (0.0, 1e5)}
Place = Callable[[Session, Event, Floats], Event]


class EventForm:
    """Draws the rows of an event, and lets its points be clicked in the viewport."""

    def __init__(self, editor: Editor, edits: EventEdits, driver: Driver, fields: widgets.TextFields) -> None:
        self._editor, self._edits, self._driver, self._fields = editor, edits, driver, fields
        self._index = 0
        self._picking: tuple[int, Place] | None = None
        self._picked = ""  # Which of its points that is.
        self._marks: list[tuple[str, Any]] = []  # Points to show in this frame.

    def draw(self, index: int) -> None:
        self._index, event = index, self._editor.session.opening.events[index]
        imgui.push_id("event")
        if section("When"):
            self._trigger(event)
        if section("What"):
            self._action(event)
        imgui.spacing()
        half = (imgui.get_content_region_avail().x - px(10)) / 2
        if widgets.button(f"{icons.ICON_FA_CLONE}  Duplicate###Duplicate", half):
            self._edits.duplicate(index)
        imgui.same_line(0, px(6))
        if widgets.button(f"{icons.ICON_FA_TRASH_CAN}  Delete###Delete", half):
            self._edits.remove([index])
        imgui.pop_id()

    def _row(self, key: Key, value: object, change: Callable[[Any], None], **more: Any) -> None:
        session = self._editor.session

        def commit(_: tuple[str, ...], new: object) -> None:
            if session is self._editor.session:  # Text may be committed after another scene has opened.
                change(new)

        controls.draw(controls.KeyRow(key, values.plain(value), (key.name,), commit, self._fields, **more))

    def _own(self, event: Event, name: str, label: str = "", hint: str = "", **more: Any) -> None:
        """Draw one of the event's own keys. With a `hint` for when it is unset, it may be."""
        key, index = _KEYS[name], self._index
        key = dataclasses.replace(key, name=label or name, slider=_SLIDERS.get(name, key.slider))
        if hint:
            more |= {"hint": hint, "clearable": getattr(event, name) is not None}
        self._row(key, getattr(event, name), lambda new: self._edits.set(index, **{name: new}), **more)

    def _choice(
        self, label: str, help: str, value: str | None, options: Callable[[], Sequence[str | None]], change: Any
    ) -> None:
        key = dataclasses.replace(_KEYS["on"], name=label, help=help)
        self._row(key, value, change, options=options, unset="a point")

    def _trigger(self, event: Event) -> None:
        session, index = self._editor.session, self._index
        room = controls.plain_label("Trigger", "What sets it off.")
        for place, (trigger, title) in enumerate(_TRIGGERS.items()):
            if place:
                imgui.same_line(0, px(3))
            is_own = getattr(event, trigger) is not None
            if widgets.button(title, (room - px(6)) / 3, theme.ACCENT if is_own else None) and not is_own:
                self._edits.set_trigger(index, trigger)
        if event.key is not None:
            self._keyboard_key(event, "key")
        elif event.when is not None:
            self._own(event, "when", "gate", options=partial(new_events.gates_of, session))
        else:
            self._own(event, "time")
        self._own(event, "delay", hint="none")
        self._own(event, "every", "repeat_every", "once")
        if event.every is not None:
            self._own(event, "count", "times", "while held" if event.key else "for ever")
        if note := self._edits.note_on(event):
            with theme.font(theme.TINY):
                widgets.paragraph(note, theme.MUTED)

    def _keyboard_key(self, event: Event, name: str) -> None:
        index, room = self._index, controls.plain_label("Key", "Click, and then press the key.")
        if widgets.button(f"{icons.ICON_FA_KEYBOARD}  {key_name(getattr(event, name))}###{name}", room):
            self._driver.ask_for_key("Press the key for this event", lambda key: self._edits.set(index, **{name: key}))

    def _action(self, event: Event) -> None:
        action, index, session = event.action, self._index, self._editor.session
        titles = {title: name for name, (title, _) in ACTION_WORDS.items()}
        room = controls.plain_label("Action", "What it does.")
        if picked := controls.combo("action", list(titles), {ACTION_WORDS[action][0]}, room):
            self._edits.set_action(index, titles[picked])
        if action == "set":
            self._setting(event)
        elif action == "add":
            self._adding(event)
        elif action in ("press", "lift"):
            self._keyboard_key(event, action)
        elif action == "caption":
            self._own(event, "caption", "text")
        elif action == "explode":
            self._blast(event)
        else:
            subjects = partial(new_events.subjects_for, session, action)
            name = getattr(event, new_events.SUBJECTS[action][0])
            self._choice("of", "What it acts on.", name, subjects, partial(self._edits.set_action, index, action))
            self._details(event)
        if action in _OVER and not (action == "set" and not can_ease(event.to)) and not (event.press and event.hold):
            self._own(event, "over", *_OVER[action])

    def _details(self, event: Event) -> None:
        needed, optional = ACTIONS[action := event.action]
        if action in ("impulse", "force", "torque"):
            self._own(event, action)
        for name in (*needed, *optional):
            if name in ("at", "to"):
                self._point(name, name, getattr(event, name), partial(_with_point, name), name in optional)
            elif name == "blade":
                middle = rounded(np.mean(event.blade or [ZERO], axis=0))
                self._point("blade", "at", None, _with_blade, mark=middle)
            elif name != "on":
                self._own(event, name, "direction" if name == "normal" else "")

    def _blast(self, event: Event) -> None:
        session, index, name = self._editor.session, self._index, event.names.get("explode")

        def center_on(new: str | None) -> None:
            here = session.sim.get(name, "position") if name and session.has(name) else self._edits.spot
            self._edits.set(index, explode=new or rounded(np.round(here, 2)))

        options = partial(new_events.subjects_for, session, "explode")
        self._choice("centre", "What the blast is centred on.", name, lambda: [None, *options()], center_on)
        if name is None:
            self._point("explode", "at", event.explode, partial(_with_point, "explode"))
        self._own(event, "radius")
        self._own(event, "strength")

    def _setting(self, event: Event) -> None:
        session, index, edits = self._editor.session, self._index, self._edits
        try:
            name, path = split_path(event.set or "", session.sim.nodes)
        except SceneError:  # It is yet to be added.
            name, _, last = (event.set or "").rpartition(".")
            path = (last,)

        def aim(name: str, path: tuple[str, ...]) -> None:
            edits.remake(index, lambda now, old: new_events.with_action(old, new_events.setting(now, name, path)))

        def paths() -> dict[str, tuple[str, ...]]:
            return {label_of_path(each): each for each in new_events.settable_paths(session, name)}

        subjects = partial(new_events.subjects_for, session, "set")
        self._choice("of", "Whose value it sets.", name, subjects, lambda new: aim(new, path))
        self._choice("value", "", label_of_path(path), lambda: list(paths()), lambda label: aim(name, paths()[label]))
        key = dataclasses.replace(bindings.declaration_of(session, name, path) or _KEYS["to"], name="to", group="")
        if path == ("position",) and name != "camera":
            self._point("to", "to", event.to, partial(_with_point, "to"))
        else:
            self._row(key, event.to, lambda new: edits.set(index, to=new))
        if event.key is not None:
            held = dataclasses.replace(_KEYS["hold"], name="while_held", help="It goes back when the key is let go.")
            self._row(held, bool(event.hold), lambda new: edits.set(index, hold=new or None))

    def _adding(self, event: Event) -> None:
        session, index, edits, node = self._editor.session, self._index, self._edits, event.add
        assert node is not None

        def set_key(path: tuple[str, ...], value: object) -> None:
            edits.remake(index, lambda _, old: replace(old, add=with_key(old.add or node, path, value, node.name)))

        def choose(choice: str) -> None:
            position = getattr(node, "position", ZERO)
            edits.remake(index, lambda now, old: replace(old, add=new_events.addable(now, choice, position)))

        help = "A body from the palette, or a copy of one in the scene."
        self._choice("body", help, node.name, partial(new_events.addable_choices, session), choose)
        if not isinstance(node, BaseNode):
            return
        key = dataclasses.replace(_KEYS["on"], name="from", help="The body that it comes from, as a shot from a gun.")
        options = partial(new_events.subjects_for, session, "add")
        launch = partial(edits.remake, index)
        self._row(
            key,
            event.on,
            lambda on: launch(partial(_launched, on)),
            options=lambda: [None, *options()],
            unset="the world",
        )
        self._point("position", "position", node.position, _with_position, change=partial(set_key, ("position",)))
        for name, declared in keys_of(type(node)).items():
            if name == "velocity":
                self._row(declared, getattr(node, name), partial(set_key, (name,)))

    def _point(
        self,
        name: str,
        label: str,
        value: Any,
        place: Place,
        optional: bool = False,
        change: Callable[[Any], None] | None = None,
        mark: Any = None,
    ) -> None:
        """Draw a point, and a button to click it in the scene."""
        index, event, sim = self._index, self._editor.session.opening.events, self._editor.session.sim
        if value is not None:
            key = dataclasses.replace(_KEYS["at"], name=label, help="A point. The button below lets you click it.")
            self._row(key, value, change or (lambda new: self._edits.set(index, **{name: new})), clearable=optional)
        if (mark := mark or value) is not None and index < len(event) and np.shape(mark) == (3,):
            frame = _frame_of(self._editor.session, event[index], name)
            self._marks.append((label.capitalize(), pose_of(sim, frame).point(mark)))
        room = controls.plain_label(label.capitalize() * (value is None), "Without a point, it acts on the whole body.")
        is_picking = self._picking is not None and self._picking[0] == index and self._picked == name
        if widgets.button(
            f"{icons.ICON_FA_CROSSHAIRS}  Click in the scene###pick {name}", room, theme.ACCENT if is_picking else None
        ):
            self._picking, self._picked = None if is_picking else (index, place), name

    def draw_over(self, viewport: Viewport, canvas: Canvas) -> None:
        """Mark the event's points in the viewport's window and, while one is wanted, take the click for it."""
        marks, self._marks = self._marks, []
        for label, point in marks:
            canvas.dot(point, theme.VIOLET, 5)
            canvas.label(point, label)
        if self._picking and (self._picking[0] != self._edits.index or imgui.is_key_pressed(imgui.Key.escape)):
            self._picking = None
        if self._picking is None:
            return
        (index, place), pointer, (left, top) = self._picking, imgui.get_mouse_pos(), viewport.corner
        imgui.set_cursor_screen_pos(ImVec2(left, top))
        imgui.begin_child("picking", ImVec2(*viewport.size), window_flags=imgui.WindowFlags_.no_background)
        is_clicked = imgui.invisible_button("pick a point", ImVec2(*viewport.size))
        pill(
            left + viewport.size[0] / 2,
            top + px(60),
            "Click the point.     Escape cancels",
            theme.ACCENT,
            theme.BACKDROP,
        )
        imgui.end_child()
        if imgui.is_mouse_pos_valid() and (ray := viewport.ray_at(pointer.x, pointer.y)):
            point = np.round(self._editor.landing(ray).point, 2)
            canvas.dot(point, theme.ACCENT, 5)
            if is_clicked:
                self._picking = None
                self._edits.remake(index, lambda session, event: place(session, event, point))


def _frame_of(session: Session, event: Event, name: str) -> str | None:
    """Return the body in whose frame one of an event's points is given, or None for the world."""
    body = event.on if event.add else event.grab if name == "at" else None
    return body if body and session.has(body) and not is_soft(session.spec_of(body)) else None


def _with_point(name: str, session: Session, event: Event, point: Floats) -> Event:
    return replace(event, **{name: rounded(pose_of(session.sim, _frame_of(session, event, name)).local(point))})


def _with_blade(session: Session, event: Event, point: Floats) -> Event:
    return replace(event, blade=new_events.blade_across(session, event.cut or "", point))


def _with_position(session: Session, event: Event, point: Floats) -> Event:
    """Return an event that adds its body just above a point."""
    node: Any = event.add
    above = np.add(point, (0, editor_type_of(node).half_extents(node)[1], 0))
    local = pose_of(session.sim, _frame_of(session, event, "position")).local(above)
    return replace(event, add=replace(node, position=rounded(local.round(2))))


def _launched(on: str | None, session: Session, event: Event) -> Event:
    """Return an event that adds its body from the top of another or, with None, where it would have come out."""
    node: Any = event.add
    if on is None:
        position = pose_of(session.sim, _frame_of(session, event, "position")).point(node.position)
    else:
        heights = (editor_type_of(each).half_extents(each)[1] for each in (node, session.spec_of(on)))
        position = np.array([0, sum(heights) + 0.05, 0])
    return replace(event, on=on, add=replace(node, position=rounded(position.round(2))))
