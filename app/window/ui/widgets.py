"""The editor's own widgets. Users' text is drawn, never made a label, so that `##` in it stays text."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window.ui import landmarks, theme
from app.window.ui.text_wrap import wrapped
from app.window.ui.theme import Rgba, packed, px


def printable(text: str) -> str:
    """Return text that ImGui can take: only valid UTF-8, which a file's name need not be."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def width_of(text: str) -> float:
    return imgui.calc_text_size(text).x


def fitted(text: str, width: float) -> str:
    """Return `text` on one line, cut short with an ellipsis if it is wider than `width`."""
    text = printable(text[:300]).replace("\n", " ")
    if (full := width_of(text)) <= width:
        return text
    text = text[: max(int(len(text) * width / full), 0) + 1]
    while text and width_of(text + "…") > width:
        text = text[:-1]
    return text + "…"


def put_text(x: float, middle: float, text: str, color: Rgba = theme.TEXT, align: float = 0.0) -> None:
    """Draw text without taking up room. `align` is 0 for its left end at `x`, and 1 for its right end."""
    corner = ImVec2(round(x - align * width_of(text)), round(middle - imgui.get_font_size() / 2))
    imgui.get_window_draw_list().add_text(corner, packed(color), text)


def plate(corner: ImVec2, width: float, height: float, color: Rgba, rounding: float) -> None:
    """Draw a filled, rounded rectangle without taking up room."""
    far_corner = ImVec2(corner.x + width, corner.y + height)
    imgui.get_window_draw_list().add_rect_filled(corner, far_corner, packed(color), rounding)


def text(words: str, color: Rgba = theme.TEXT) -> None:
    imgui.text_colored(ImVec4(*color), printable(words))


def paragraph(words: str, color: Rgba = theme.TEXT, width: float | None = None) -> None:
    """Draw text that is wrapped to a width, or else to the room that is left."""
    room = imgui.get_content_region_avail().x if width is None else width
    text(_lines(words, room, width_of("Mm")), color)


@lru_cache(maxsize=64)
def _lines(words: str, room: float, font_measure: float) -> str:
    """Return wrapped text. `font_measure` only tells fonts apart in the cache."""
    return wrapped(printable(words), room, width_of)


def tooltip(words: str, footnote: str = "") -> None:
    """Give the last item a tooltip."""
    if not imgui.is_any_mouse_down() and imgui.begin_item_tooltip():
        paragraph(words, width=px(300))
        if footnote:
            with theme.font(theme.SMALL):
                paragraph(footnote, theme.MUTED, px(300))
        imgui.end_tooltip()


def button(label: str, width: float = 0.0, fill: Rgba | None = None, ink: Rgba | None = None) -> bool:
    """Draw a button, and return whether it was pressed. With a `fill` it stands out."""
    colors = {imgui.Col_.text: ink or (theme.BACKDROP if fill else theme.TEXT)}
    if fill:
        colors |= {
            imgui.Col_.button: fill,
            imgui.Col_.button_hovered: theme.mixed(fill, theme.WHITE, 0.2),
            imgui.Col_.button_active: theme.mixed(fill, theme.BACKDROP, 0.2),
        }
    for part, color in colors.items():
        imgui.push_style_color(part, ImVec4(*color))
    pressed = imgui.button(label, ImVec2(width, 0))
    imgui.pop_style_color(len(colors))
    if "###" in label:  # Its words may change, and what follows is its name.
        landmarks.note(label.rpartition("#")[2])
    return pressed


def icon_button(name: str, icon: str, help: str) -> bool:
    """Draw an icon with a tooltip, and return whether it was pressed."""
    side = imgui.get_frame_height()
    corner = imgui.get_cursor_screen_pos()
    pressed = imgui.invisible_button(name, ImVec2(0.8 * side, side))
    color = theme.TEXT if imgui.is_item_hovered() else theme.MUTED
    put_text(corner.x + 0.4 * side, corner.y + side / 2, icon, color, 0.5)
    tooltip(help)
    return pressed


def switch(name: str, on: bool) -> bool:
    """Draw an on-off switch, and return whether it was clicked."""
    corner, height = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    pressed = imgui.invisible_button(name, ImVec2(px(34), height))
    middle, radius, draw = corner.y + height / 2, px(9), imgui.get_window_draw_list()
    track = theme.ACCENT if on else theme.PRESSED if imgui.is_item_hovered() else theme.HOVERED
    draw.add_rect_filled(
        ImVec2(corner.x, middle - radius), ImVec2(corner.x + px(34), middle + radius), packed(track), radius
    )
    knob = ImVec2(corner.x + (px(34) - radius if on else radius), middle)
    draw.add_circle_filled(knob, px(6), packed(theme.BACKDROP if on else theme.MUTED))
    return pressed


def tabs(titles: Sequence[str], chosen: str) -> str:
    """Draw a row of tabs, or two if they would be cramped, and return the title that is now chosen."""
    spare = (imgui.get_content_region_avail().x - sum(map(width_of, titles))) / len(titles)
    if spare >= px(8) or len(titles) < 4:
        return _tab_row(titles, chosen, [width_of(title) + min(px(24), max(spare, px(4))) for title in titles])
    half, clicked = -(-len(titles) // 2), []
    imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(0, 0))
    for row in (titles[:half], titles[half:]):
        clicked.append(_tab_row(row, chosen, [imgui.get_content_region_avail().x / half] * len(row)))
    imgui.pop_style_var()
    imgui.dummy(ImVec2(0, 0))
    return next((title for title in clicked if title != chosen), chosen)


def _tab_row(titles: Sequence[str], chosen: str, widths: Sequence[float]) -> str:
    corner, height, clicked = imgui.get_cursor_screen_pos(), imgui.get_frame_height(), chosen
    plate(ImVec2(corner.x, corner.y + height - px(1)), imgui.get_content_region_avail().x, px(1), theme.RAISED, 0)
    for index, (title, width) in enumerate(zip(titles, widths, strict=True)):
        if index:
            imgui.same_line(0, 0)
        left = imgui.get_cursor_screen_pos().x
        if imgui.invisible_button(title, ImVec2(max(width, 1), height)):
            clicked = title
        lit = title == chosen or imgui.is_item_hovered()
        put_text(left + width / 2, corner.y + height / 2 - px(2), title, theme.TEXT if lit else theme.MUTED, 0.5)
        if title == chosen:
            plate(ImVec2(left, corner.y + height - px(2)), width, px(2), theme.ACCENT, px(1))
    return clicked


def slider(name: str, share: float | None, width: float) -> float | None:
    """Draw a track with a knob at `share`, if there is one. Return the share that it is being dragged to, if any."""
    corner, height, radius = imgui.get_cursor_screen_pos(), imgui.get_frame_height(), px(6.5)
    width = max(width, 4 * radius)
    imgui.invisible_button(name, ImVec2(width, height))
    left, travel, middle = corner.x + radius, width - 2 * radius, corner.y + height / 2
    dragged = None
    if imgui.is_item_active() and (imgui.is_item_activated() or imgui.get_io().mouse_delta.x):
        share = dragged = min(max((imgui.get_mouse_pos().x - left) / travel, 0.0), 1.0)
    draw, start = imgui.get_window_draw_list(), ImVec2(left - px(2), middle - px(2))
    draw.add_rect_filled(start, ImVec2(left + travel + px(2), middle + px(2)), packed(theme.HOVERED), px(2))
    if share is not None:
        lit = imgui.is_item_hovered() or imgui.is_item_active()
        knob = left + share * travel
        draw.add_rect_filled(start, ImVec2(knob, middle + px(2)), packed(theme.WATER), px(2))
        draw.add_circle_filled(ImVec2(knob, middle), radius, packed(theme.ACCENT if lit else theme.TEXT))
    return dragged


@contextmanager
def bar(name: str, height: float, color: Rgba) -> Iterator[None]:
    """Put what a `with` block draws in a bar across the bottom of the window, above those before it."""
    imgui.push_style_color(imgui.Col_.window_bg, ImVec4(*color))
    imgui.push_style_var(imgui.StyleVar_.window_rounding, 0)
    flags = imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_scroll_with_mouse
    imgui.internal.begin_viewport_side_bar(name, imgui.get_main_viewport(), imgui.Dir.down, height, flags)
    imgui.pop_style_var()
    imgui.pop_style_color()
    yield
    imgui.end()


def progress_bar(share: float | None, width: float) -> None:
    """Draw a progress bar. Without a share, it sweeps to and fro."""
    corner, height = imgui.get_cursor_screen_pos(), px(6)
    imgui.dummy(ImVec2(width, height))
    start = 0.35 * (1 - math.cos(3 * imgui.get_time())) if share is None else 0.0
    end = start + 0.3 if share is None else max(share, 0.02)
    for low, high, color in ((0.0, 1.0, theme.HOVERED), (start, end, theme.ACCENT)):
        plate(ImVec2(corner.x + low * width, corner.y), (high - low) * width, height, color, height / 2)


def logo(center: ImVec2, radius: float) -> None:
    """Draw the logo: a yellow ball, half under water."""
    draw = imgui.get_window_draw_list()
    for color, start, shift in ((theme.WATER, 0.0, 0.07), (theme.ACCENT, math.pi, -0.07)):
        draw.path_arc_to(ImVec2(center.x, center.y + shift * radius), radius, start, start + math.pi)
        draw.path_fill_convex(packed(color))


@dataclass(frozen=True)
class FieldGroup:
    """Fields that make one value, such as a vector's. They count together, once the keyboard has left them all."""

    name: int  # An id of ImGui's.
    commit: Callable[[Mapping[str, str]], None]  # It is given the texts that were changed, by their fields' names.


@dataclass
class _Draft:
    """Text that is being typed into a field or a group of them, and how to commit it."""

    group: FieldGroup
    active: int  # The field that has the keyboard.
    originals: dict[str, str] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


class TextFields:
    """Fields whose text counts once it is finished: by Enter, Tab or a click elsewhere, but not by Escape.

    A click elsewhere may take the field off the screen, so a draft carries its own way to be committed.
    """

    def __init__(self) -> None:
        self._draft: _Draft | None = None

    def field(
        self,
        name: str,
        shown: str,
        width: float,
        commit: Callable[[str], None] | FieldGroup,
        hint: str = "",
        exact: str | None = None,
    ) -> None:
        """Draw a text field. `exact` takes the place of a rounded `shown` once the field is entered."""
        label = f"##{name}"
        own, corner = imgui.get_id(label), imgui.get_cursor_screen_pos()
        group = commit if isinstance(commit, FieldGroup) else FieldGroup(own, lambda texts: commit(texts[name]))
        draft = self._draft if self._draft and self._draft.group.name == group.name else None
        pointed_at = imgui.is_mouse_hovering_rect(corner, ImVec2(corner.x + width, corner.y + imgui.get_frame_height()))
        shown = printable(exact if exact is not None and pointed_at and imgui.is_mouse_clicked(0) else shown)
        imgui.set_next_item_width(width)
        changed, typed = imgui.input_text_with_hint(
            label, hint, draft.texts.get(name, shown) if draft else shown, imgui.InputTextFlags_.auto_select_all
        )
        if imgui.is_item_activated():
            if draft is None:
                self.finish()
                self._draft = draft = _Draft(group, own)
            draft.active = own
            draft.originals.setdefault(name, shown)
        if changed and draft and name in draft.originals:
            draft.texts[name] = typed

    def end_frame(self) -> None:
        """Commit the draft if its field has lost the keyboard, or drop it on Escape."""
        if self._draft and imgui.is_key_pressed(imgui.Key.escape):
            self._draft = None
        elif self._draft and imgui.internal.get_active_id() != self._draft.active:
            self.finish()

    def finish(self) -> None:
        """Commit the draft now, if it differs from what was shown."""
        draft, self._draft = self._draft, None
        if draft and any(text != draft.originals[name] for name, text in draft.texts.items()):
            draft.group.commit(draft.texts)
