"""The viewport: the scene's picture, the pointer on it, and the few things drawn over it."""

import time
from typing import Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window import theme, widgets
from app.window.editor import FILM_ASPECT, Editor
from app.window.machines import pose_of
from app.window.scene_view import SceneView
from app.window.theme import packed, px
from app.window.tools import orbit
from app.window.tools.joining import Joining
from app.window.tools.picking import Landing, Ray
from app.window.tools.pointer import Button, Gesture, Spot
from app.window.ui_renderer import UiRenderer
from physics.frame import Floats
from physics.model.keys import type_name
from render.camera import axes, project
from render.looks import SELECTED

BUTTONS: Final[tuple[Button, ...]] = ("left", "right", "middle")
# A wheel's notch, as a share of the viewport's height.
SCROLL_TRAVEL: Final = 0.04
PILL: Final = theme.faded(theme.BACKDROP, 0.72)


class Viewport:
    def __init__(self, editor: Editor, view: SceneView, ui: UiRenderer) -> None:
        self._editor, self._view, self._ui = editor, view, ui
        self.corner, self.size = (0.0, 0.0), (1, 1)
        self._gesture: tuple[int, Gesture] | None = None

    def ray_at(self, x: float, y: float) -> Ray | None:
        """The ray through a pixel of the window, if that is in the viewport."""
        spot = self._spot(x, y)
        return spot.ray(self._editor.view) if 0 <= spot.x < spot.width and 0 <= spot.y < spot.height else None

    def draw(self, show_film_frame: bool) -> None:
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        self.corner, self.size = (corner.x, corner.y), (max(int(room.x), 1), max(int(room.y), 1))
        self._editor.aspect = self.size[0] / self.size[1]
        imgui.dummy(ImVec2(*self.size))
        hovered = imgui.is_item_hovered()
        self._follow_pointer(hovered)
        picture = self._ui.borrow(self._view.picture(self._editor, self.size), self._view.redrawn)
        far_corner, draw = ImVec2(corner.x + self.size[0], corner.y + self.size[1]), imgui.get_window_draw_list()
        draw.add_image(picture, corner, far_corner, ImVec2(0, 1), ImVec2(1, 0))
        if self._editor.recorder.take or show_film_frame:
            self._draw_film_frame()
        self._draw_leash()
        if self._editor.joining:
            self._draw_joining(self._editor.joining, hovered)
        else:
            self._draw_hint()

    def mark_landing(self, landing: Landing, radius: float) -> None:
        """A ring on the surface where something is about to land."""
        across = np.cross(landing.normal, np.eye(3)[abs(landing.normal).argmin()])
        across /= np.linalg.norm(across)
        angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)[:, None]
        ring = landing.point + radius * (np.cos(angles) * across + np.sin(angles) * np.cross(landing.normal, across))
        if points := self._on_screen(ring):
            draw, (left, top) = imgui.get_foreground_draw_list(), self.corner
            draw.push_clip_rect(ImVec2(left, top), ImVec2(left + self.size[0], top + self.size[1]))
            draw.add_convex_poly_filled(points, packed(theme.faded(theme.ACCENT, 0.25)))
            draw.add_polyline(points, packed(theme.rgba(SELECTED)), thickness=px(2), flags=imgui.ImDrawFlags_.closed)
            draw.pop_clip_rect()

    def _spot(self, x: float, y: float) -> Spot:
        return Spot(x - self.corner[0], y - self.corner[1], *self.size)

    def _follow_pointer(self, hovered: bool) -> None:
        editor, io = self._editor, imgui.get_io()
        spot = self._spot(io.mouse_pos.x, io.mouse_pos.y)
        if self._gesture:
            held, gesture = self._gesture
            if imgui.is_mouse_pos_valid():
                gesture.move(spot, time.perf_counter())
            if not imgui.is_mouse_down(held):
                gesture.finish()
                self._gesture = None
        elif hovered:
            for index, button in enumerate(BUTTONS):
                if imgui.is_mouse_clicked(index):
                    self._gesture = index, Gesture(editor, spot, button, io.key_shift)
        if hovered and (io.mouse_wheel or io.mouse_wheel_h):
            right, down = SCROLL_TRAVEL * io.mouse_wheel_h, SCROLL_TRAVEL * io.mouse_wheel
            if io.key_shift:
                editor.pan(right, down)
            else:
                editor.camera = orbit.zoomed(orbit.orbited(editor.camera, 2 * right, 0), io.mouse_wheel)
        if editor.hold:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)

    def _on_screen(self, points: Floats) -> list[imgui.ImVec2Like]:
        """Empty if any is behind the camera."""
        seen = project(self._editor.view, points, *self.size)
        left, top = self.corner
        return [ImVec2(left + x, top + y) for x, y, _ in seen] if (seen[:, 2] > 0).all() else []

    def _draw_film_frame(self) -> None:
        """Marks what a video takes in."""
        (left, top), (width, height), draw = self.corner, self.size, imgui.get_window_draw_list()
        tall = height / self._editor.margin
        side, band = (width - tall * FILM_ASPECT) / 2, (height - tall) / 2
        for y in (top, top + height - band):
            widgets.plate(ImVec2(left, y), width, band, theme.faded(theme.BACKDROP, 0.4), 0)
        low, high = ImVec2(left + side + 1, top + band + 1), ImVec2(left + width - side - 1, top + height - band - 1)
        draw.add_rect(low, high, packed(theme.RED), thickness=px(3))

    def _draw_leash(self) -> None:
        hold, draw = self._editor.hold, imgui.get_window_draw_list()
        if hold and (ends := self._on_screen(np.array([hold.held_point(), hold.target]))):
            draw.add_line(ends[0], ends[1], packed(theme.rgba(SELECTED)), px(2))
            draw.add_circle_filled(ends[0], px(4), packed(theme.ACCENT))

    def _draw_joining(self, joining: Joining, hovered: bool) -> None:
        """Marks the first click and what the next would take, and says what to do."""
        editor, sim, draw = self._editor, self._editor.session.sim, imgui.get_window_draw_list()
        pointer = imgui.get_mouse_pos()
        ray = self.ray_at(pointer.x, pointer.y) if hovered else None
        aim = ray and joining.aim(sim, editor.picker, ray, axes(editor.camera)[2])
        points = [pose_of(sim, joining.first.name).point(joining.first.local)] if joining.first else []
        points += [aim.point] if aim else []
        marks = self._on_screen(np.array(points)) if points else []
        if len(marks) == 2:
            draw.add_line(marks[0], marks[1], packed(theme.rgba(SELECTED)), px(2))
        for mark in marks:
            draw.add_circle_filled(mark, px(6), packed(theme.BACKDROP))
            draw.add_circle_filled(mark, px(4), packed(theme.ACCENT))
        if aim:
            place = aim.name or ("the world, in the air" if aim.normal is None else "the world, on the ground")
            with theme.font(theme.SMALL):
                _pill(pointer.x, pointer.y - px(26), widgets.fitted(place, px(200)))
        x, y = self.corner[0] + self.size[0] / 2, self.corner[1] + self.size[1] - px(22)
        title = f"{type_name(joining.kind).capitalize()} joint.  {joining.hint(sim)}"
        _pill(x, y - px(28), widgets.fitted(title, self.size[0] - px(40)), theme.ACCENT, theme.BACKDROP)
        keys = ["Escape cancels"] + ["Enter pins it where you clicked"] * joining.can_pin
        keys += ["Shift-click to make another"] * (joining.first is not None)
        with theme.font(theme.SMALL):
            _pill(x, y, widgets.fitted("     ".join(keys), self.size[0] - px(40)))

    def _draw_hint(self) -> None:
        verb = "throw" if self._editor.session.playing else "move"
        hints = [
            (icons.ICON_FA_HAND, f"Drag a body to {verb} it"),
            (icons.ICON_FA_ROTATE, "Drag to orbit"),
            (icons.ICON_FA_UP_DOWN_LEFT_RIGHT, "Shift-drag to pan"),
            (icons.ICON_FA_MAGNIFYING_GLASS, "Scroll to zoom"),
            (icons.ICON_FA_FILE_ARROW_DOWN, "Drop a mesh file"),
        ]
        with theme.font(theme.SMALL):
            parts = [f"{icon}  {words}" for icon, words in hints]
            while parts and widgets.width_of(line := "     ".join(parts)) > self.size[0] - px(40):
                parts.pop()
            if not parts:
                return
            _pill(self.corner[0] + self.size[0] / 2, self.corner[1] + self.size[1] - px(22), line)


def _pill(x: float, y: float, line: str, fill: theme.Rgba = PILL, ink: theme.Rgba = theme.TEXT) -> None:
    half = widgets.width_of(line) / 2 + px(12)
    widgets.plate(ImVec2(x - half, y - px(12)), 2 * half, px(24), fill, px(12))
    widgets.put_text(x, y, line, ink, 0.5)
