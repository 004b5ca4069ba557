"""The axis widget: it shows which way the world lies, and a click on an end takes that view."""

from typing import Final

import numpy as np
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller import viewing
from app.window.controller.editor import Editor
from app.window.panels.overlays import AXES, pill
from app.window.tools import orbit
from app.window.ui import theme, widgets
from app.window.ui.theme import packed, px
from render.camera import axes

RADIUS: Final = 38
KNOB: Final = 9
# Radians of orbit for a drag across its radius.
ORBIT_RATE: Final = 0.8


def covers(editor: Editor, x: float, y: float) -> bool:
    """Return whether the pointer is on the widget that is around a pixel, or on the name of the view above it."""
    radius = px(RADIUS)
    return imgui.is_mouse_hovering_rect(
        ImVec2(x - radius, y - radius - px(24) * editor.is_flat), ImVec2(x + radius, y + radius)
    )


def draw(editor: Editor, x: float, y: float) -> None:
    """Draw the widget around a pixel. A drag on it orbits."""
    draw, radius, io = imgui.get_window_draw_list(), px(RADIUS), imgui.get_io()
    imgui.set_cursor_screen_pos(ImVec2(x - radius, y - radius))
    clicked = imgui.invisible_button("axes", ImVec2(2 * radius, 2 * radius))
    hovered, dragged = imgui.is_item_hovered(), imgui.get_mouse_drag_delta(0)
    is_drag = bool(dragged.x or dragged.y)
    if imgui.is_item_active() and is_drag:
        editor.camera = orbit.orbited(
            editor.camera, ORBIT_RATE * io.mouse_delta.x / radius, ORBIT_RATE * io.mouse_delta.y / radius
        )
    turn = axes(editor.camera)
    ends = sorted(((axis, sign) for axis in range(3) for sign in (1, -1)), key=lambda end: end[1] * turn[2, end[0]])
    spots = {(axis, sign): (x, y) + sign * turn[:2, axis] * (1, -1) * px(RADIUS - KNOB - 2) for axis, sign in ends}
    under = [end for end in ends if np.linalg.norm(spots[end] - (io.mouse_pos.x, io.mouse_pos.y)) < px(KNOB + 2)]
    aimed = under[-1] if hovered and under and not is_drag else None
    if aimed:
        widgets.tooltip(
            f"{viewing.VIEW_NAMES[aimed[0]][aimed[1] < 0]} view ({'XYZ'[aimed[0]]})", "Again for the opposite side."
        )
    draw.add_circle_filled(ImVec2(x, y), radius, packed(theme.faded(theme.BACKDROP, 0.5 if hovered else 0.28)))
    for axis, sign in ends:
        spot, color = ImVec2(*spots[axis, sign]), AXES[axis]
        if sign > 0:
            draw.add_line(ImVec2(x, y), spot, packed(color), px(2))
        draw.add_circle_filled(
            spot, px(KNOB if sign > 0 else KNOB - 2), packed(theme.WHITE if aimed == (axis, sign) else color)
        )
        draw.add_circle_filled(
            spot,
            px(KNOB - 1.5 if sign > 0 else KNOB - 3.5),
            packed(color if sign > 0 else theme.mixed(color, theme.BACKDROP, 0.6)),
        )
        if sign > 0:
            with theme.font(theme.TINY, bold=True):
                widgets.put_text(spot.x, spot.y, "XYZ"[axis], theme.WHITE, 0.5)
    if name := viewing.view_name(editor):
        _name_button(editor, name, x, y - radius - px(14))
    if clicked and aimed:
        viewing.look_along(editor, *aimed)


def _name_button(editor: Editor, name: str, x: float, y: float) -> None:
    imgui.set_cursor_screen_pos(ImVec2(x - px(30), y - px(10)))
    if imgui.invisible_button("perspective", ImVec2(px(60), px(20))):
        viewing.leave_flat_view(editor)
    widgets.tooltip("Back to perspective (V).")
    with theme.font(theme.TINY):
        pill(x, y, f"{name}  ×", height=20)
