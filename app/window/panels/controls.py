"""A row of the Physics tab for any key, made from what the key declares."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window.common import values
from app.window.common.wording import plain_words
from app.window.ui import landmarks, theme, widgets
from app.window.ui.theme import px
from physics.model.keys import Key

UNSET_HINT: Final = "not set"
MIXED_HINT: Final = "mixed"
# A list longer than this is summed up, and turned into text only when the user goes to edit it.
LONGEST_SHOWN: Final = 8
_EVEN_IF_ACTIVE: Final = imgui.HoveredFlags_.allow_when_blocked_by_active_item


@dataclass(frozen=True)
class KeyRow:
    """All that is needed to draw one key's row, and to change its value."""

    key: Key
    value: Any  # What to show: the key's own value, or else the one in force.
    path: tuple[str, ...]
    set: Callable[[tuple[str, ...], object], None]
    fields: widgets.TextFields
    inherited: bool = False  # The key is null, and `value` comes from elsewhere.
    clearable: bool = False
    footnote: str = ""
    options: Callable[[], Sequence[str | None]] | None = None  # For a key that names something.
    unset: str = UNSET_HINT  # What to call null among them.
    hint: str = UNSET_HINT  # What the field of a number shows for null.
    suggestion: Callable[[], object] | None = None  # A first value, for a key of several numbers that is not set.
    mixed: bool = False  # The selected nodes differ in it.
    reset: Callable[[], None] | None = None  # If it is not at its default.
    # Given a path, the numbers shown and new ones by their places. Without it, the whole vector is `set`.
    set_parts: Callable[[tuple[str, ...], Sequence[float], Mapping[int, object]], None] | None = None

    def change(self, value: object) -> None:
        self.set(self.path, value)

    def change_parts(self, shown: Sequence[float], parts: Mapping[int, object]) -> None:
        if self.set_parts:
            self.set_parts(self.path, shown, parts)
        else:
            self.change(values.with_parts(shown, parts))


def draw(row: KeyRow) -> None:
    """Draw a row: its label, and the control that suits its key."""
    control = values.control_for(row.key, row.value)
    imgui.push_id(row.key.name)
    draw_control(row, _label(row, with_unit=control != "number"))
    landmarks.note(".".join(row.path), whole_row=True)
    imgui.pop_id()


def draw_control(row: KeyRow, width: float) -> None:
    """Draw a row's control alone."""
    control = values.control_for(row.key, row.value)
    imgui.push_style_color(imgui.Col_.text, ImVec4(*(theme.MUTED if row.inherited or row.mixed else theme.TEXT)))
    imgui.begin_group()
    (_name if row.options else CONTROLS[control])(row, width)
    imgui.end_group()
    imgui.pop_style_color()


def plain_label(label: str, help: str) -> float:
    """Draw the label of a row that is no key, and return the room for its control."""
    column, room = columns()
    _label_text(label, "", column)
    widgets.tooltip(help)
    imgui.same_line(0, 0)
    return room


def combo(name: str, options: Sequence[str], chosen: set[str], width: float, again: bool = False) -> str | None:
    """Draw a choice for a row that is no key, and return what was picked. With `again`, that may be what it had."""
    picked = None
    imgui.set_next_item_width(width)
    if imgui.begin_combo(f"##{name}", next(iter(chosen)) if len(chosen) == 1 else MIXED_HINT):
        for option in options:
            if imgui.selectable(f"{option}###choose {option}", {option} == chosen)[0] and (again or {option} != chosen):
                picked = option
        imgui.end_combo()
    return picked


def columns() -> tuple[float, float]:
    """Return the room for a row's label, and for its control."""
    left, room = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x - px(4)
    column = min(max(0.33 * (left + room), px(96)), px(170)) - left
    return column, max(room - column, px(60))


def _label(row: KeyRow, with_unit: bool) -> float:
    """Draw a key's label, move to where its control goes, and return the room there."""
    (column, room), corner, height = columns(), imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    pointed_at = imgui.is_mouse_hovering_rect(corner, ImVec2(corner.x + column + room, corner.y + height))
    resettable = row.reset is not None and not row.clearable and pointed_at and imgui.is_window_hovered(_EVEN_IF_ACTIVE)
    unit = f" {MIXED_HINT if row.mixed else row.key.unit}".rstrip() * with_unit
    _label_text(values.label_of(row.key), unit, column - 0.8 * height * (row.clearable or resettable))
    widgets.tooltip(plain_words(row.key.help), row.footnote)
    imgui.same_line(0, 0)
    if row.clearable and widgets.icon_button("clear", icons.ICON_FA_XMARK, "Unset this key."):
        row.change(None)
    if resettable and widgets.icon_button("reset", icons.ICON_FA_ROTATE_LEFT, "Back to its default.") and row.reset:
        row.reset()
    imgui.same_line(0, 0)
    return room


def _label_text(label: str, unit: str, width: float) -> None:
    """Draw a label and its unit, on two lines if they are long."""
    corner, height = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    middle = corner.y + height / 2
    if widgets.width_of(label + unit) <= width - px(4):
        _label_line(corner.x, middle, label, unit, width)
    elif " " in label or unit:
        first, _, last = label.rpartition(" ") if " " in label else (label, "", "")
        with theme.font(theme.TINY):
            _label_line(corner.x, middle - px(6.5), first, "", width)
            _label_line(corner.x, middle + px(6.5), last, unit, width)
    else:
        _label_line(corner.x, middle, label, "", width)
    imgui.dummy(ImVec2(width, height))


def _label_line(x: float, middle: float, words: str, unit: str, width: float) -> None:
    words = widgets.fitted(words, width)
    widgets.put_text(x, middle, words)
    widgets.put_text(x + widgets.width_of(words), middle, unit, theme.MUTED)


def _number(row: KeyRow, width: float) -> None:
    whole, value = values.is_whole(row.key), None if row.mixed else row.value
    field_width = min(px(92), 0.6 * width) if row.key.slider else width
    if row.key.slider:
        scale = values.Scale(*row.key.slider)
        share = widgets.slider("slider", None if value is None else scale.share_of(value), width - field_width - px(4))
        widgets.tooltip(plain_words(row.key.help), row.footnote)
        if share is not None and (new := round(scale.value_at(share)) if whole else scale.value_at(share)) != value:
            row.change(new)
        imgui.same_line(0, px(4))
    shown = "" if value is None else values.short(value)
    row.fields.field(
        "value",
        shown,
        field_width,
        lambda text: row.change(values.parsed(text, whole)),
        MIXED_HINT if row.mixed else row.hint,
        exact=None if value is None else f"{value:.10g}",
    )
    if value is not None and not imgui.is_item_active():
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        room = field_width - widgets.width_of(shown) - px(16)
        with theme.font(theme.SMALL):
            if widgets.width_of(row.key.unit) <= room:
                widgets.put_text(high.x - px(6), (low.y + high.y) / 2, row.key.unit, theme.MUTED, 1)


def _vector(row: KeyRow, width: float) -> None:
    vector = values.numbers_of(row.key, row.value)
    if len(vector) == 2:  # Such as a direction over water, or a cloth's size.
        _numbers(row, vector, width, "xz", theme.AXES[::2])
    else:
        _numbers(row, vector, width, "xyzw"[: len(vector)])


def _range(row: KeyRow, width: float) -> None:
    if row.value is not None:
        _numbers(row, row.value, width, ("low", "high"), (theme.MUTED, theme.MUTED))
    elif row.suggestion and widgets.button("Set limits", width, ink=theme.MUTED):
        row.change(row.suggestion())


def _matrix(row: KeyRow, width: float) -> None:
    """Draw a symmetric matrix: a cell and its mirror change together."""
    largest = max(abs(cell) for cells in row.value for cell in cells)
    cells = [cell if abs(cell) > 1e-9 * largest else 0.0 for cells in row.value for cell in cells]

    def change(parts: Mapping[int, object]) -> None:
        mirrored = values.with_parts(cells, {3 * (at % 3) + at // 3: new for at, new in parts.items()} | dict(parts))
        row.change([mirrored[at : at + 3] for at in (0, 3, 6)])

    _numbers(row, cells, width, [f"{line}{column}" for line in "xyz" for column in "xyz"], change=change)


def _numbers(
    row: KeyRow,
    numbers: Sequence[float],
    width: float,
    names: Sequence[str],
    colors: Sequence[theme.Rgba] = theme.AXES,
    change: Callable[[Mapping[int, object]], None] | None = None,
) -> None:
    """Draw a field for each number, behind a coloured handle that scrubs it. Nine are drawn in three lines."""
    change = change or partial(row.change_parts, numbers)
    gap, handle, columns = px(3), px(9), 3 if len(numbers) == 9 else len(numbers)
    field_width = (width - gap * (columns - 1)) / columns - handle
    group = widgets.FieldGroup(imgui.get_id("numbers"), lambda texts: change(values.parsed_parts(list(names), texts)))
    imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(4), imgui.get_style().frame_padding.y))
    for index, (axis, number) in enumerate(zip(names, numbers, strict=True)):
        if index % columns:
            imgui.same_line(0, gap)
        if moved := _handle(axis, colors[index % columns], handle):
            change({index: _scrubbed(row.key, number, moved)})
        imgui.same_line(0, 0)
        texts = [values.short(number if abs(number) > 1e-12 else 0.0, digits) for digits in (4, 3, 2, 1)]
        shown = next((text for text in texts if widgets.width_of(text) <= field_width - px(6)), texts[-1])
        row.fields.field(axis, shown, field_width, group, exact=f"{number:.10g}")
    imgui.pop_style_var()


def _handle(axis: str, color: theme.Rgba, width: float) -> float:
    corner, height = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    imgui.invisible_button(f"scrub {axis}", ImVec2(width, height))
    lit = imgui.is_item_hovered() or imgui.is_item_active()
    if lit:
        imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
    imgui.get_window_draw_list().add_rect_filled(
        ImVec2(corner.x + px(3), corner.y + px(5)),
        ImVec2(corner.x + px(7), corner.y + height - px(5)),
        theme.packed(theme.faded(color, 1.0 if lit else 0.75)),
        px(2),
    )
    moved = imgui.get_io().mouse_delta.x / px(1) if imgui.is_item_active() and not imgui.is_item_activated() else 0.0
    widgets.tooltip(f"{axis.capitalize()}: drag sideways to change it.")
    return moved


def _scrubbed(key: Key, number: float, pixels: float) -> float:
    if isinstance(number, int):
        return number + round(pixels / 2)
    if key.slider and key.slider[0] > 0:  # A size: it changes by a share, and so never reaches 0.
        return float(f"{number * math.exp(pixels / 100):.4g}")
    return round(number + pixels * (0.5 if key.unit == "°" else max(0.02, abs(number) / 200)), 2)


def _switch(row: KeyRow, width: float) -> None:
    if widgets.switch("switch", row.value):
        row.change(not row.value)


def _choice(row: KeyRow, width: float) -> None:
    imgui.set_next_item_width(width)
    if imgui.begin_combo("##choice", UNSET_HINT if row.value is None else str(row.value)):
        imgui.push_style_color(imgui.Col_.text, ImVec4(*theme.TEXT))
        for option in values.options_of(row.key):
            if imgui.selectable(option, option == row.value)[0]:
                row.change(option)
        imgui.pop_style_color()
        imgui.end_combo()


def _name(row: KeyRow, width: float) -> None:
    """Draw a choice among names. They are the user's text, so those in sight are drawn over empty labels."""
    corner, middle = imgui.get_cursor_screen_pos(), imgui.get_frame_height() / 2
    imgui.set_next_item_width(width)
    if imgui.begin_combo("##choice", "") and row.options:
        options, clipper = row.options(), imgui.ListClipper()
        clipper.begin(len(options))
        while clipper.step():
            for index in range(clipper.display_start, clipper.display_end):
                option, line = options[index], imgui.get_cursor_screen_pos()
                if imgui.selectable(f"##option {index}", option == row.value)[0] and option != row.value:
                    row.change(option)
                words = widgets.fitted(row.unset if option is None else option, width - px(28))
                widgets.put_text(
                    line.x, line.y + imgui.get_font_size() / 2, words, theme.TEXT if option else theme.MUTED
                )
        imgui.end_combo()
    words = widgets.fitted(row.unset if row.value is None else str(row.value), width - px(36))
    widgets.put_text(corner.x + px(8), corner.y + middle, words, theme.MUTED if row.value is None else theme.TEXT)


def _choices(row: KeyRow, width: float) -> None:
    options, chosen = values.options_of(row.key), row.value or ()
    imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(0, imgui.get_style().frame_padding.y))
    for index, option in enumerate(options):
        if index:
            imgui.same_line(0, px(3))
        if widgets.button(option, (width + px(3)) / len(options) - px(3), theme.ACCENT if option in chosen else None):
            row.change(tuple(other for other in options if (other in chosen) != (other == option)))
    imgui.pop_style_var()


def _color(row: KeyRow, width: float) -> None:
    code, side = row.value or "#808080", imgui.get_frame_height()
    flags = imgui.ColorEditFlags_.no_inputs | imgui.ColorEditFlags_.no_tooltip | imgui.ColorEditFlags_.no_options
    changed, picked = imgui.color_edit3("##swatch", list(theme.rgba(code)[:3]), flags)
    if changed:
        row.change("#" + bytes(round(255 * min(max(part, 0), 1)) for part in picked).hex())
    imgui.same_line(0, px(4))
    row.fields.field("value", row.value or "", width - side - px(4), lambda text: row.change(text.strip() or None))


def _text(row: KeyRow, width: float) -> None:
    empty = None if values.is_optional(row.key) else ""
    whole, hint = row.value or "", UNSET_HINT if row.value is None else ""
    too_long = widgets.width_of(widgets.printable(whole)) > width - px(16)
    shown = f"…{os.sep}{Path(whole).name}" if too_long and row.key.mesh_file else whole
    row.fields.field("value", shown, width, lambda text: row.change(text or empty), hint, exact=whole)


def _words(row: KeyRow, width: float) -> None:
    def commit(text: str) -> None:
        row.change(None if values.is_optional(row.key) and not text.strip() else values.parsed_words(text))

    row.fields.field("value", "" if row.value is None else values.words_as_text(row.value), width, commit, UNSET_HINT)


def _data(row: KeyRow, width: float) -> None:
    long = isinstance(row.value, tuple) and len(row.value) > LONGEST_SHOWN
    shown = "" if row.value is None else f"{len(row.value)} items" if long else values.as_json(row.value)
    exact = values.as_json(row.value) if long and imgui.is_mouse_clicked(0) else None
    row.fields.field("value", shown, width, lambda text: row.change(values.parsed(text)), UNSET_HINT, exact)


def _note(row: KeyRow, width: float) -> None:
    imgui.align_text_to_frame_padding()
    shown = row.value if isinstance(row.value, str) else values.as_json(row.value)
    widgets.paragraph(shown if len(shown) < 400 else f"{shown[:400]}…", theme.MUTED, width)


CONTROLS: Final[dict[values.Control, Callable[[KeyRow, float], None]]] = {
    "number": _number,
    "vector": _vector,
    "matrix": _matrix,
    "range": _range,
    "switch": _switch,
    "choice": _choice,
    "choices": _choices,
    "color": _color,
    "text": _text,
    "words": _words,
    "data": _data,
    "note": _note,
}
