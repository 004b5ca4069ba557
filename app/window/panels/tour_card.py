"""The tour on screen: its offer in the status bar, and a card beside the control that it points at."""

from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.tour import STOPS, Tour
from app.window.ui import landmarks, theme, widgets
from app.window.ui.landmarks import Rectangle
from app.window.ui.theme import packed, px

WIDTH: Final = 290
HEIGHT: Final = 130  # For three lines. It is fixed, so that the card never moves under the pointer to fit them.
MARGIN: Final = 22  # From the viewport's edge, which leaves room for the line to the control.


def draw_offer(tour: Tour, left: float, middle: float) -> None:
    """Draw the offer within the status bar, where it covers nothing."""
    words = "New to Ballast?"
    widgets.put_text(left, middle, words, theme.ACCENT)
    imgui.push_style_var(imgui.StyleVar_.frame_padding, ImVec2(px(10), px(3)))
    imgui.set_cursor_screen_pos(ImVec2(left + widgets.width_of(words) + px(10), middle - imgui.get_frame_height() / 2))
    if widgets.button("Take the one-minute tour", fill=theme.ACCENT):
        tour.start()
    imgui.same_line(0, px(6))
    if widgets.button("No thanks"):
        tour.end()
    imgui.pop_style_var()


def draw(tour: Tour, viewport: Rectangle) -> None:
    """Draw the card of the present stop, if there is one, within the viewport."""
    if tour.stop is None:
        return
    advice, done = tour.advice(), tour.stop == len(STOPS)
    target = next(filter(None, map(landmarks.find, advice.landmarks)), None)
    left, top, right, bottom = viewport
    aim = _middle_of(target or viewport)
    height = px(HEIGHT)
    x = max(min(aim.x - px(WIDTH) / 2, right - px(WIDTH + MARGIN)), left + px(MARGIN))
    # At the top or the bottom, clear of the middle, where the bodies are.
    y = top + px(MARGIN) if aim.y < top else max(bottom - height - px(2 * MARGIN), top)
    imgui.set_next_window_pos(ImVec2(round(x), round(y)))
    imgui.set_next_window_size(ImVec2(px(WIDTH), height))
    window = imgui.WindowFlags_
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(px(14), px(12)))
    imgui.begin("tour", None, window.no_decoration | window.no_move | window.no_docking | window.no_focus_on_appearing)
    imgui.pop_style_var()
    imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())
    _steps(tour.stop)
    widgets.paragraph(advice.words)
    imgui.set_cursor_pos_y(height - px(12) - imgui.get_frame_height())
    if widgets.button("Finish" if done else "Skip the tour", fill=theme.ACCENT if done else None):
        tour.end()
    card = x, y, x + px(WIDTH), y + height
    imgui.end()
    _point(card, target)


def _steps(stop: int) -> None:
    with theme.font(theme.SMALL, bold=True):
        for index, title in enumerate(STOPS):
            if index:
                imgui.same_line(0, px(14))
            widgets.text(
                f"{index + 1} {title}", theme.GREEN if index < stop else (theme.MUTED, theme.ACCENT)[index == stop]
            )


def _point(card: Rectangle, target: Rectangle | None) -> None:
    """Outline the card and its target, and join them."""
    draw, ink = imgui.get_foreground_draw_list(), packed(theme.ACCENT)
    for box in filter(None, (card, target)):
        draw.add_rect(ImVec2(*box[:2]), ImVec2(*box[2:]), ink, px(6), thickness=px(2))
    if target:
        end = _nearest_in(target, _middle_of(card))
        draw.add_line(_nearest_in(card, end), end, ink, px(2))
        draw.add_circle_filled(end, px(4), ink)


def _middle_of(box: Rectangle) -> ImVec2:
    return ImVec2((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)


def _nearest_in(box: Rectangle, point: ImVec2) -> ImVec2:
    return ImVec2(min(max(point.x, box[0]), box[2]), min(max(point.y, box[1]), box[3]))
