"""What is drawn over the scene's picture: gizmos, paths through time, see-through bodies and the ruler."""

import itertools
from typing import Any, Final

import numpy as np
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.analysis.lab import Lab
from app.window.analysis.series import CENTER, ORIENTATION, POSITION
from app.window.common.geometry import Isometry
from app.window.tools.gizmo import ALL_AXES, Gizmo
from app.window.ui import theme, widgets
from app.window.ui.theme import Rgba, packed, px
from app.window.views.silhouettes import convex_pieces_of
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Solid
from physics.model.settings import Camera
from render.camera import distance, project
from render.colors import SELECTED

ORANGE: Final = theme.rgba(SELECTED)
FUTURE: Final = theme.rgba("#e8590c")
TRAIL: Final = theme.rgba("#1c7ed6")
AXES: Final = (theme.rgba("#f03e3e"), theme.rgba("#2fb344"), theme.rgba("#2f7df6"), theme.WHITE)
PILL: Final = theme.faded(theme.BACKDROP, 0.72)
LIGHT: Final = np.array([0.35, 0.8, 0.48])
MOST_POINTS: Final = 400
TICK_SECONDS: Final = 0.5


class Canvas:
    """Draws things of the world into the current window."""

    def __init__(self, view: Camera, corner: tuple[float, float], size: tuple[int, int]) -> None:
        self._view, self._corner, self._size = view, corner, size
        self._draw = imgui.get_window_draw_list()
        self.keep_clear: Floats | None = None  # Two corners of the pixels that no label may cover.

    def pixels(self, points: Any) -> Floats:
        """Project points into the window. Those behind the camera give NaN."""
        seen = project(self._view, points, *self._size)
        return np.where(seen[..., 2:] > 0.01 * distance(self._view), seen[..., :2] + self._corner, np.nan)

    def line(self, points: Floats, color: Rgba, width: float = 2, closed: bool = False) -> None:
        pixels = self.pixels(points[np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)])
        flags = imgui.ImDrawFlags_.closed if closed else 0
        for seen, run in itertools.groupby(pixels.round(1).tolist(), lambda pixel: pixel[0] == pixel[0]):
            if seen and len(corners := [ImVec2(*pixel) for pixel, _ in itertools.groupby(run)]) > 1:
                self._draw.add_polyline(list(corners), packed(color), thickness=px(width), flags=flags)

    def dot(self, point: Floats, color: Rgba, radius: float = 4, rim: Rgba = theme.WHITE) -> None:
        if np.isfinite(pixel := self.pixels(point)).all():
            self._draw.add_circle_filled(ImVec2(*pixel), px(radius + 1.5), packed(rim))
            self._draw.add_circle_filled(ImVec2(*pixel), px(radius), packed(color))

    def label(self, point: Floats, words: str, fill: Rgba = PILL) -> None:
        """Draw words to the right of a point or, if there is no room, to its left."""
        if np.isfinite(pixel := self.pixels(point)).all():
            with theme.font(theme.TINY):
                aside = px(20) + widgets.width_of(words) / 2
                aside *= -1 if pixel[0] + 2 * aside > self._corner[0] + self._size[0] else 1
                middle, half = pixel + np.array([aside, 0]), np.array([abs(aside), px(10)])
                box = self.keep_clear
                if box is None or not ((middle + half > box[0]) & (middle - half < box[1])).all():
                    pill(middle[0], middle[1], words, fill, height=20)

    def arrow(self, ends: Floats, color: Rgba, width: float = 3) -> None:
        tail, tip = self.pixels(ends)
        if not (length := np.linalg.norm(tip - tail)) > 1:
            return
        along = (tip - tail) / length * px(14)
        across = 0.45 * along[::-1] * (1, -1)
        self._draw.add_line(ImVec2(*tail), ImVec2(*(tip - 0.5 * along)), packed(color), px(width))
        corners = (tip + 0.3 * along, tip - 0.7 * along - across, tip - 0.7 * along + across)
        self._draw.add_convex_poly_filled([ImVec2(*corner) for corner in corners], packed(color))

    def patch(self, points: Floats, fill: Rgba, edge: Rgba) -> None:
        """Draw a flat, convex polygon with an edge."""
        if np.isfinite(pixels := self.pixels(points)).all():
            self._draw.add_convex_poly_filled([ImVec2(*pixel) for pixel in pixels], packed(fill))
            self.line(points, edge, closed=True)

    def see_through(self, node: Any, pose: Isometry, color: Rgba) -> None:
        """Draw a node's silhouette at a pose, shaded and half transparent."""
        draw = self._draw
        for piece, place in convex_pieces_of(node, pose):
            points, normals = place.position + piece.points @ place.turn.T, piece.normals @ place.turn.T
            if not np.isfinite(pixels := self.pixels(points)).all():
                continue
            corners = [ImVec2(*pixel) for pixel in pixels.tolist()]
            facing = ((self._view.position - points[piece.triangles[:, 0]]) * normals).sum(axis=1) > 0
            shades = np.column_stack([np.outer(0.75 + 0.25 * normals @ LIGHT, color[:3]), np.full(len(normals), 0.5)])
            inks = (255 * shades).astype(np.uint8).view(np.uint32).ravel()
            draw.push_draw_flag(imgui.ImDrawFlags_.aa_fill, False)  # Or the seams between triangles show.
            for (a, b, c), ink in zip(piece.triangles[facing].tolist(), inks[facing].tolist(), strict=True):
                draw.add_triangle_filled(corners[a], corners[b], corners[c], ink)
            draw.pop_draw_flag()
            from scipy.spatial import ConvexHull, QhullError  # Here, as it would hold up the window's start.

            try:
                self.line(points[ConvexHull(pixels).vertices], theme.mixed(color, theme.BACKDROP, 0.25), 1.2, True)
            except QhullError:  # Seen exactly edge on.
                continue


def pill(x: float, y: float, line: str, fill: Rgba = PILL, ink: Rgba = theme.TEXT, height: float = 24) -> None:
    """Draw a line of text on a rounded plate, centred on a pixel."""
    half = widgets.width_of(line) / 2 + px(height / 2 - 2)
    widgets.plate(ImVec2(x - half, y - px(height / 2)), 2 * half, px(height), fill, px(height / 2))
    widgets.put_text(x, y, line, ink, 0.5)


def draw_gizmo(canvas: Canvas, gizmo: Gizmo, lit: int | None) -> None:
    """Draw a gizmo's handles, with the one for the axis `lit` highlighted."""
    for handle in gizmo.handles:
        color, line = theme.ACCENT if handle.axis == lit else AXES[handle.axis], handle.line
        if gizmo.tool == "rotate":
            canvas.line(line, color, 3)
        elif gizmo.tool == "scale":
            canvas.line(line, color, 3)
            canvas.dot(line[-1], color, 5.5, theme.BACKDROP if handle.axis == ALL_AXES else theme.WHITE)
        elif handle.axis == ALL_AXES:
            canvas.patch(line[:4], theme.faded(color, 0.5), color)
        else:
            canvas.arrow(line, color)


def draw_center_of_mass(canvas: Canvas, point: Floats, lit: bool) -> None:
    """Draw the quartered disc that stands for a centre of mass."""
    if np.isfinite(pixel := canvas.pixels(point)).all():
        draw, middle = imgui.get_window_draw_list(), ImVec2(*pixel)
        canvas.dot(point, theme.ACCENT if lit else theme.WHITE, 9, theme.BACKDROP)
        for start in (0, np.pi):
            draw.path_line_to(middle)
            draw.path_arc_to(middle, px(9), start, start + np.pi / 2)
            draw.path_fill_convex(packed(theme.BACKDROP))


def draw_runs(canvas: Canvas, lab: Lab, now: float) -> None:
    """Draw the ghosts, the trails and the predicted paths."""
    for ghost in lab.ghosts:
        color = theme.ghost(ghost.number)
        for track, body in ghost.bodies.items():
            if len(rows := _known(ghost.run.rows_of(track))):
                canvas.line(rows[:, 1:][:, CENTER], theme.faded(color, 0.85))
                row = rows[abs(rows[:, 0] - now).argmin(), 1:]
                if isinstance(body, Solid):
                    canvas.see_through(body, Isometry(row[POSITION], matrix_of(row[ORIENTATION])), color)
                else:  # Of what bends, only the centre is known.
                    canvas.dot(row[CENTER], color, 7)
                _ticks(canvas, rows, color, labelled=False)
    for track in lab.tracked:
        if track not in lab.marks.tracks:  # Else the picture has its trail.
            canvas.line(_known(lab.past_of(track))[:, 1:][:, CENTER], TRAIL)
        if len(rows := _known(lab.future_of(track))) > 1:
            canvas.line(rows[:, 1:][:, CENTER], theme.faded(theme.WHITE, 0.8), 5)
            canvas.line(rows[:, 1:][:, CENTER], FUTURE, 2.5)
            # Its labels would cover those of the body's arrows.
            has_arrows = any(body.name == track.name and {*body.show} != {"trail"} for body in lab.marks.bodies)
            main = track == lab.tracked[-1] and not has_arrows
            # The future may still be that of an earlier selection.
            touch = lab.future.first_touch if main and lab.future and lab.future.touching == track.name else None
            _ticks(canvas, rows, FUTURE, main, touch)


def _known(rows: Floats) -> Floats:
    return rows[np.isfinite(rows).all(axis=1)]


def _ticks(canvas: Canvas, rows: Floats, color: Rgba, labelled: bool, touch: float | None = None) -> None:
    """Draw a dot for each half second, labelled where there is room, and one where the body first meets something."""
    times, points = rows[:, 0], rows[:, 1:][:, CENTER]
    taken = [canvas.pixels(points[0])]
    if touch is not None:
        point = points[abs(times - touch).argmin()]
        canvas.dot(point, theme.BACKDROP)
        canvas.label(point, f"hits in {touch - times[0]:.2f} s", FUTURE)
        taken.append(canvas.pixels(point))
    for tick in np.arange(TICK_SECONDS, times[-1] - times[0] + 1e-6, TICK_SECONDS):
        point = points[abs(times - times[0] - tick).argmin()]
        gaps = abs(np.array(taken) - canvas.pixels(point))
        if not (gaps.max(axis=1) < px(8)).any():
            canvas.dot(point, color, 2.5)
        if labelled and not ((gaps[:, 0] < px(70)) & (gaps[:, 1] < px(22))).any():
            canvas.label(point, f"+{tick:g} s")
            taken.append(canvas.pixels(point))
