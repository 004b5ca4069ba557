"""The viewport: the scene's picture, the pointer on it, and what is drawn over it."""

import itertools
import time
from collections.abc import Sequence
from typing import Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.analysis.series import center_of
from app.window.common.geometry import Isometry, Ray, pose_from_spec
from app.window.common.nodes import nozzle_pose
from app.window.controller import viewing
from app.window.controller.editor import Editor
from app.window.controller.gesture import Button, Gesture, ViewportPoint, balanced_body, gizmo_of, handles_of
from app.window.panels import axis_widget, build_cards, overlays, tool_strip
from app.window.panels.overlays import ORANGE, Canvas, pill
from app.window.settings.tool_settings import TOOLS
from app.window.tools import orbit
from app.window.tools.arrays import ArrayPlan
from app.window.tools.drags import MoveDrag, ThrowDrag
from app.window.tools.gizmo import Gizmo
from app.window.tools.joint_tool import JointTool
from app.window.tools.picker import Landing
from app.window.tools.ruler import reading_of
from app.window.ui import theme, widgets
from app.window.ui.theme import packed, px
from app.window.ui.ui_renderer import UiRenderer
from app.window.views.scene_view import SceneView
from app.window.views.title_view import TitleView
from physics.model.bodies import BaseNode
from physics.model.fields import MountedField
from physics.model.nodes import Node
from physics.simulation import Simulation
from render.camera import axes
from render.drawers import color_of

BUTTONS: Final[tuple[Button, ...]] = ("left", "right", "middle")
# A wheel's notch, as a share of the viewport's height.
SCROLL_TRAVEL: Final = 0.04
# A preview shows no more bodies than this, spread evenly over all of them.
MOST_PREVIEWED: Final = 120
# A held body turns by this many degrees for a notch, and for each second of a key.
SCROLL_TURN: Final = 10.0
KEY_TURN: Final = 75.0
LONGEST_FLIGHT: Final = 0.1  # Seconds in one frame.


class Viewport:
    """Draws the scene's picture and its overlays, and turns the pointer's input into gestures."""

    def __init__(self, editor: Editor, view: SceneView, titles: TitleView, ui: UiRenderer) -> None:
        self._editor, self._view, self._titles, self._ui = editor, view, titles, ui
        self.corner, self.size = (0.0, 0.0), (1, 1)
        self.caption = ""  # Shown beside the pointer, in this frame.
        self._gesture: tuple[int, Gesture] | None = None
        self._preview: tuple[Sequence[Node], Landing] | None = None
        self._fields = widgets.TextFields()

    def ray_at(self, x: float, y: float) -> Ray | None:
        """Return the ray through a pixel of the window, or None if that is outside the viewport."""
        spot = self._spot(x, y)
        return spot.ray(self._editor.view) if 0 <= spot.x < spot.width and 0 <= spot.y < spot.height else None

    def preview(self, nodes: Sequence[Node], landing: Landing) -> None:
        """Show, in this frame, what is about to land."""
        self._preview = nodes, landing

    def draw(self, show_film_frame: bool) -> None:
        editor, corner, room = self._editor, imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        self.corner, self.size = (corner.x, corner.y), (max(int(room.x), 1), max(int(room.y), 1))
        editor.aspect = self.size[0] / self.size[1]
        imgui.dummy(ImVec2(*self.size))
        pointer, compass = imgui.get_mouse_pos(), (corner.x + self.size[0] - px(48), corner.y + self.size[1] - px(82))
        hovered = imgui.is_item_hovered() and not axis_widget.covers(editor, *compass)
        self._follow_pointer(hovered)
        self._fly()
        is_framed = bool(show_film_frame or editor.recorder.take or editor.previewing or editor.active_mark)
        picture = self._ui.borrow(self._view.picture(editor, self.size, is_framed), self._view.redrawn)
        far_corner, draw = ImVec2(corner.x + self.size[0], corner.y + self.size[1]), imgui.get_window_draw_list()
        draw.add_image(picture, corner, far_corner, ImVec2(0, 1), ImVec2(1, 0))
        if is_framed:
            self._draw_titles()
            _draw_frame_guide(editor, self.corner, self.size)
        if editor.previewing:
            return
        canvas = Canvas(editor.view, self.corner, self.size)
        ray = self.ray_at(pointer.x, pointer.y) if hovered else None
        if gizmo := gizmo_of(editor):
            pixels = canvas.pixels(np.vstack([gizmo.center, *(handle.line for handle in gizmo.handles)]))
            canvas.keep_clear = np.array([pixels.min(axis=0), pixels.max(axis=0)])
        overlays.draw_runs(canvas, editor.lab, editor.session.sim.time)
        self._draw_preview(canvas)
        self._draw_tools(canvas, gizmo, ray)
        if editor.joining:
            self._draw_joining(canvas, editor.joining, ray)
        else:
            self._draw_hint()
        self._draw_ghost_list()
        tool_strip.draw(editor, *self.corner, self.size[1])
        axis_widget.draw(editor, *compass)
        self._draw_cards()

    def _draw_titles(self) -> None:
        tall = self.size[1] / self._editor.margin
        size = max(round(tall * self._editor.recorder.aspect), 1), max(round(tall), 1)
        left, top = (self.corner[axis] + (self.size[axis] - size[axis]) // 2 for axis in (0, 1))
        for texture, is_new, row, opacity in self._titles.cards(self._editor, size):
            low, high = ImVec2(left, top + row), ImVec2(left + size[0], top + row + texture.height)
            tint = packed(theme.faded(theme.WHITE, opacity))
            imgui.get_window_draw_list().add_image(self._ui.borrow(texture, is_new), low, high, col=tint)

    def _draw_cards(self) -> None:
        editor = self._editor
        x = self.corner[0] + px(22) + tool_strip.width_for(self.size[1])
        y = self.corner[1] + px(8 if editor.tool == "grab" else 52)
        build_cards.draw(editor, self._fields, x, y)
        self._fields.end_frame()

    def _fly(self) -> None:
        """Fly by the keys that are held, in flying mode or while the right button is."""
        io, gesture = imgui.get_io(), self._gesture[1] if self._gesture and self._gesture[0] == 1 else None
        is_free = not (io.want_text_input or io.key_ctrl or imgui.is_popup_open("", imgui.PopupFlags_.any_popup))
        keys = [key for key in viewing.FLYING_KEYS if imgui.is_key_down(imgui.Key[key.lower()])]
        if keys and is_free and (gesture or self._editor.flying):
            viewing.fly(self._editor, keys, min(io.delta_time, LONGEST_FLIGHT), io.key_shift)
            if gesture:
                gesture.fly()

    def _spot(self, x: float, y: float) -> ViewportPoint:
        return ViewportPoint(x - self.corner[0], y - self.corner[1], *self.size)

    def _follow_pointer(self, hovered: bool) -> None:
        editor, io = self._editor, imgui.get_io()
        spot, editor.snap_flipped = self._spot(io.mouse_pos.x, io.mouse_pos.y), io.key_ctrl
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
                    self._gesture = index, Gesture(editor, spot, button, io.key_shift, io.key_ctrl, io.key_alt)
        if not self._turn_held() and hovered and (io.mouse_wheel or io.mouse_wheel_h):
            right, down = SCROLL_TRAVEL * io.mouse_wheel_h, SCROLL_TRAVEL * io.mouse_wheel
            if io.key_shift:
                editor.pan(right, down)
            elif editor.is_flat:  # A trackpad always scrolls a little sideways, which would end the flat view.
                editor.pan(right, 0)
                editor.camera = orbit.zoomed(editor.camera, io.mouse_wheel)
            else:
                editor.camera = orbit.zoomed(orbit.orbited(editor.camera, 2 * right, 0), io.mouse_wheel)
        if editor.hold:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)

    def _turn_held(self) -> bool:
        """Turn what is being dragged by the wheel, or by Q and E if nothing else has them. Return whether it did."""
        editor, io = self._editor, imgui.get_io()
        if not (self._gesture and editor.hold):
            return False
        degrees = SCROLL_TURN * io.mouse_wheel
        for key, sign in (("Q", 1), ("E", -1)):
            if imgui.is_key_down(imgui.Key[key.lower()]) and not (editor.flying or key in editor.session.sim.keys_down):
                degrees += sign * KEY_TURN * min(io.delta_time, LONGEST_FLIGHT)
        return bool(degrees) and self._gesture[1].turn(degrees)

    def _draw_preview(self, canvas: Canvas) -> None:
        if isinstance(plan := self._editor.draft, ArrayPlan):
            _draw_array(canvas, self._editor.session.sim, plan)
        if self._preview is None:
            return
        (nodes, landing), self._preview = self._preview, None
        across = np.cross(landing.normal, np.eye(3)[abs(landing.normal).argmin()])
        across /= np.linalg.norm(across)
        angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)[:, None]
        ring = np.cos(angles) * across + np.sin(angles) * np.cross(landing.normal, across)
        canvas.patch(landing.point + 0.3 * ring, theme.faded(theme.ACCENT, 0.25), ORANGE)
        for node in nodes[:: len(nodes) // MOST_PREVIEWED + 1]:
            if (pose := _previewed_pose(self._editor.session.sim, node, nodes)) is None:
                continue
            canvas.see_through(node, pose, theme.rgba(color_of(node)))
            if points := getattr(node, "points", None):
                canvas.line(pose.position + np.array(points), theme.faded(theme.rgba(color_of(node)), 0.7), 4)

    def _draw_tools(self, canvas: Canvas, gizmo: Gizmo | None, ray: Ray | None) -> None:
        editor, hold, pointer = self._editor, self._editor.hold, imgui.get_mouse_pos()
        if editor.ruler and (ends := editor.ruler.ends(editor.session.sim)) is not None:
            canvas.line(ends, theme.WHITE, 4)
            canvas.line(ends, theme.BACKDROP)
            for end in ends:
                canvas.dot(end, theme.BACKDROP, 3)
            canvas.label(ends.mean(axis=0), reading_of(ends), theme.BACKDROP)
        if body := balanced_body(editor):
            center = center_of(editor.session.sim, body)
            overlays.draw_center_of_mass(canvas, center, bool(hold or (ray and ray.caught(center[None]))))
        for point in handles_of(editor).values():
            canvas.dot(point, theme.ACCENT if hold or (ray and ray.caught(point[None])) else ORANGE, 6)
        if isinstance(hold, MoveDrag) and hold.mount:
            canvas.see_through(editor.session.spec_of(hold.name), hold.mount.pose, ORANGE)
        if gizmo:
            aimed_at = hold or (gizmo.handle_under(ray) if ray and not self._gesture else None)
            overlays.draw_gizmo(canvas, gizmo, getattr(aimed_at, "axis", None))
        if hold and (line := hold.line()) is not None:
            canvas.arrow(line, ORANGE) if isinstance(hold, ThrowDrag) else canvas.line(line, ORANGE)
            canvas.dot(line[0], theme.ACCENT, 3)
        caption, self.caption = hold.caption if hold else self.caption, ""
        if caption:
            pill(pointer.x, pointer.y - px(30), widgets.fitted(caption, px(200)))
        if self._gesture and (box := self._gesture[1].box):
            corners = np.sort([(spot.x, spot.y) for spot in box], axis=0) + self.corner
            low, high, draw = ImVec2(*corners[0]), ImVec2(*corners[1]), imgui.get_window_draw_list()
            draw.add_rect_filled(low, high, packed(theme.faded(ORANGE, 0.15)))
            draw.add_rect(low, high, packed(ORANGE), thickness=px(1.5))

    def _draw_joining(self, canvas: Canvas, joining: JointTool, ray: Ray | None) -> None:
        """Mark the first click and what the next would take, and say what to do."""
        editor, sim, pointer = self._editor, self._editor.session.sim, imgui.get_mouse_pos()
        aim = ray and joining.aim(sim, editor.picker, ray, axes(editor.camera)[2])
        points = [] if (first := joining.first_point(sim)) is None else [first]
        points += [aim.point] if aim else []
        canvas.line(np.array(points).reshape(-1, 3), ORANGE)
        for point in points:
            canvas.dot(point, theme.ACCENT, rim=theme.BACKDROP)
        if aim:
            place = aim.name or ("the world, in the air" if aim.normal is None else "the world, on the ground")
            with theme.font(theme.SMALL):
                pill(pointer.x, pointer.y - px(26), widgets.fitted(place, px(200)))
        x, y = self.corner[0] + self.size[0] / 2, self.corner[1] + self.size[1] - px(22)
        title = f"{joining.title}.  {joining.hint(sim)}"
        pill(x, y - px(28), widgets.fitted(title, self.size[0] - px(40)), theme.ACCENT, theme.BACKDROP)
        keys = ["Escape cancels"] + ["Enter pins it where you clicked"] * joining.can_pin
        keys += ["Shift-click to make another"] * (first is not None)
        with theme.font(theme.SMALL):
            pill(x, y, widgets.fitted("     ".join(keys), self.size[0] - px(40)))

    def _draw_hint(self) -> None:
        editor, session = self._editor, self._editor.session
        hints = [
            (icons.ICON_FA_HAND, f"Drag a body to {'throw' if session.playhead.playing else 'move'} it"),
            (icons.ICON_FA_ROTATE, "Alt-drag to orbit" if editor.picker.has_water(session.sim) else "Drag to orbit"),
            (icons.ICON_FA_UP_DOWN_LEFT_RIGHT, "Shift-drag to pan"),
            (icons.ICON_FA_MAGNIFYING_GLASS, "Scroll to zoom"),
            (icons.ICON_FA_FILE_ARROW_DOWN, "Drop a mesh file"),
        ]
        with theme.font(theme.SMALL):
            room, parts = self.size[0] - px(100), [f"{icon}  {words}" for icon, words in hints]
            if editor.tool != "grab":
                parts = [TOOLS[editor.tool][1]]
            if editor.hold and editor.hold.hint:
                parts = [editor.hold.hint]
            if editor.flying:
                parts = ["Flying:  W A S D", "Q down, E up", "Escape ends it", "Drag to look", "Shift is faster"]
            while len(parts) > 1 and widgets.width_of("     ".join(parts)) > room:
                parts.pop()
            line = widgets.fitted("     ".join(parts), room)
            pill(self.corner[0] + self.size[0] / 2, self.corner[1] + self.size[1] - px(22), line)

    def _draw_ghost_list(self) -> None:
        lab, right, bottom = self._editor.lab, self.corner[0] + self.size[0], self.corner[1] + self.size[1]
        if not lab.ghosts:
            return
        with (
            tool_strip.card("ghosts", right - px(116), bottom - px(160 + 25 * len(lab.ghosts)), 3),
            theme.font(theme.SMALL),
        ):
            imgui.push_style_var(imgui.StyleVar_.item_spacing, ImVec2(px(4), 0))
            for ghost in list(lab.ghosts):
                imgui.align_text_to_frame_padding()
                widgets.text(f" {icons.ICON_FA_GHOST}  Ghost {ghost.number}", theme.ghost(ghost.number))
                imgui.same_line(px(84))
                if widgets.icon_button(f"remove ghost {ghost.number}", icons.ICON_FA_XMARK, "Remove this ghost."):
                    lab.remove_ghost(ghost)
            imgui.pop_style_var()


def _previewed_pose(sim: Simulation, node: Node, others: Sequence[Node]) -> Isometry | None:
    """Return where to preview a node. A joint is not shown, nor is a nozzle on a body that is yet to come."""
    if isinstance(node, MountedField):
        return None if any(other.name == node.on for other in others) else nozzle_pose(sim, node)
    return pose_from_spec(node) if isinstance(node, BaseNode) else None


def _draw_array(canvas: Canvas, sim: Simulation, plan: ArrayPlan) -> None:
    """Draw the copies that an array would add."""
    shown = [(node, pose) for node in plan.nodes if (pose := _previewed_pose(sim, node, plan.nodes))]
    motions = plan.motions(sim)
    stride = len(shown) * len(motions) // MOST_PREVIEWED + 1
    for motion, (node, pose) in itertools.islice(itertools.product(motions, shown), 0, None, stride):
        canvas.see_through(node, motion.after(pose), theme.rgba(color_of(node)))


def _draw_frame_guide(editor: Editor, corner: tuple[float, float], size: tuple[int, int]) -> None:
    """Draw the part of the viewport that a video takes in: red while recording, and before that with thirds."""
    (left, top), (width, height), draw = corner, size, imgui.get_window_draw_list()
    tall = height / editor.margin
    wide = tall * editor.recorder.aspect
    side, band, shade = (
        (width - wide) / 2,
        (height - tall) / 2,
        theme.faded(theme.BACKDROP, 1.0 if editor.previewing else 0.55),
    )
    for y in (top, top + height - band):
        widgets.plate(ImVec2(left, y), width, band, shade, 0)
    for x in (left, left + width - side):
        widgets.plate(ImVec2(x, top + band), side, tall, shade, 0)
    low, high = ImVec2(left + side + 1, top + band + 1), ImVec2(left + width - side - 1, top + height - band - 1)
    if editor.previewing:
        return
    if editor.recorder.take:
        draw.add_rect(low, high, packed(theme.RED), thickness=px(3))
        return
    for share in (1 / 3, 2 / 3):
        x, y, ink = round(low.x + share * wide), round(low.y + share * tall), packed(theme.faded(theme.WHITE, 0.3))
        draw.add_line(ImVec2(x, low.y), ImVec2(x, high.y), ink)
        draw.add_line(ImVec2(low.x, y), ImVec2(high.x, y), ink)
    draw.add_rect(low, high, packed(theme.faded(theme.WHITE, 0.8)), thickness=px(1))
