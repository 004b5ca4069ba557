"""The Plots panel: a chart for each unit, with the timeline's cursor."""

from collections.abc import Callable
from typing import Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, implot
from imgui_bundle.imgui import ImVec2, ImVec4

from app.window.analysis.series import COMMON, Series, keys_for, title_of
from app.window.common import values
from app.window.controller import chart_edits
from app.window.controller.editor import Editor
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.geometry.arrays import Floats

LINES: Final = (theme.WATER, theme.ACCENT, theme.GREEN, theme.RED, theme.VIOLET, theme.rgba("#ffa8cf"), theme.TEXT)
LEAST_WIDTH: Final = 200
MOST_POINTS: Final = 4000


def offer_read_outs(editor: Editor) -> None:
    """Fill a menu with the read-outs of the selection, or else of the world. Each toggles its plot."""
    names, shown = (editor.selection, editor.selected) if editor.selection else (["world"], "world")
    if not editor.selection:
        widgets.text("The whole world. Select a body or a joint for its own.", theme.MUTED)
    keys = keys_for(editor.session.sim, shown)

    def offer(some: list[str]) -> None:
        for key in some:
            if imgui.menu_item_simple(title_of(key), "", Series(shown, key) in editor.lab.plots):
                editor.lab.plot(names, key)

    offer([key for key in COMMON if key in keys])
    if imgui.begin_menu("More"):
        offer([key for key in keys if key not in COMMON])
        imgui.end_menu()


class Plots:
    """Draws the legend and the charts, and rewinds on a drag in one."""

    def __init__(self, editor: Editor, export: Callable[[], None]) -> None:
        self._editor, self._export = editor, export
        implot.create_context()
        colors = {"frame_bg": theme.CLEAR, "plot_border": theme.CLEAR, "plot_bg": theme.FIELD, "axis_text": theme.MUTED}
        for name, color in (colors | {"axis_grid": theme.RAISED}).items():
            implot.get_style().set_color_(implot.Col_[name], ImVec4(*color))

    def draw(self) -> None:
        plots = self._editor.lab.plots
        colors = {series: LINES[index % len(LINES)] for index, series in enumerate(plots)}
        pasts = {series: self._editor.lab.past_of(series) for series in plots}
        with theme.font(theme.SMALL):
            self._legend(colors)
        units = list(dict.fromkeys(series.unit for series in colors))
        room = imgui.get_content_region_avail()
        columns = max(min(len(units), int(room.x / px(LEAST_WIDTH))), 1)
        size = ImVec2(room.x / columns - px(4), max(room.y / -(-len(units) // columns) - px(5), px(90)))
        implot.get_style().plot_padding = ImVec2(px(2), px(4))
        with theme.font(theme.TINY):
            for index, unit in enumerate(units):
                if index % columns:
                    imgui.same_line(0, px(4))
                self._chart(unit, size, {series: colors[series] for series in colors if series.unit == unit}, pasts)

    def _legend(self, colors: dict[Series, theme.Rgba]) -> None:
        editor, start = self._editor, imgui.get_cursor_pos()
        right = start.x + imgui.get_content_region_avail().x - px(212)
        imgui.set_cursor_pos_x(right)
        if widgets.button("Add to video", px(104)):
            chart_edits.add_plots(editor)
        widgets.tooltip("Videos of this scene get a chart of these plots.")
        imgui.same_line(0, px(4))
        if widgets.button("Export CSV…", px(104)):
            self._export()
        x, y = start.x, start.y
        for series, color in colors.items():
            title = widgets.fitted(series.title, px(180))
            width = widgets.width_of(title) + px(104)
            if x > start.x and x + width > right:
                x, y = start.x, y + imgui.get_frame_height()
            imgui.set_cursor_pos(ImVec2(x, y))
            imgui.push_id(widgets.printable(f"plot {series.name}.{series.key}"))
            if widgets.icon_button("remove", icons.ICON_FA_XMARK, "Remove this plot."):
                editor.lab.plot([series.name], series.key)
            imgui.pop_id()
            corner, value = imgui.get_item_rect_max(), series.read(editor.session.sim)
            middle = corner.y - imgui.get_frame_height() / 2
            widgets.put_text(corner.x, middle, title, color)
            if np.isfinite(value).all():
                reading = f"{values.short(round(value, 4))} {series.unit}"
                widgets.put_text(corner.x + widgets.width_of(title) + px(6), middle, reading)
            x += width

    def _chart(self, unit: str, size: ImVec2, colors: dict[Series, theme.Rgba], pasts: dict[Series, Floats]) -> None:
        lab, session = self._editor.lab, self._editor.session
        lines = []
        for series, color in colors.items():
            lines += [
                (ghost.run.rows_of(series), theme.faded(theme.ghost(ghost.number), 0.7), 1) for ghost in lab.ghosts
            ]
            stale = session.playhead.timeline.course.fresh  # Then what came after now will not come again.
            past = pasts[series][pasts[series][:, 0] <= session.sim.time] if stale else pasts[series]
            lines += [(lab.future_of(series), theme.faded(color, 0.65), 2), (past, color, 2)]
        lines = [line for line in lines if len(line[0])]
        start = session.playhead.timeline.start.time
        end = max(start + 2, session.playhead.timeline.course.end_time, *(rows[-1, 0] for rows, _, _ in lines))
        heights = np.concatenate([np.zeros(0), *(rows[:, 1] for rows, _, _ in lines)])
        heights = heights[np.isfinite(heights)]
        low, high = (heights.min(), heights.max()) if len(heights) else (0.0, 1.0)
        margin = max(0.08 * (high - low), 0.01 * abs(high), 1e-3)
        if not implot.begin_plot(f"##chart {unit}", size, implot.Flags_.canvas_only):
            return
        still = implot.AxisFlags_.no_highlight | implot.AxisFlags_.no_tick_marks
        implot.setup_axes("", "", still, still)
        if marks := values.ticks(start, end, size.x / px(60)):
            implot.setup_axis_ticks(implot.ImAxis_.x1, marks, [f"{values.short(mark)} s" for mark in marks], False)
        implot.setup_axis_format(implot.ImAxis_.y1, f"%g {unit}")
        implot.setup_axes_limits(start, end, low - margin, high + margin, implot.Cond_.always)
        for index, (rows, color, weight) in enumerate(lines):
            times, numbers = np.ascontiguousarray(_thinned(rows).T)
            implot.plot_line(
                f"##{index}", times, numbers, implot.Spec(line_color=ImVec4(*color), line_weight=px(weight))
            )
        implot.plot_inf_lines("##now", np.array([session.sim.time]), implot.Spec(line_color=ImVec4(*theme.TEXT)))
        if implot.is_plot_hovered():
            self._point_at(implot.get_plot_mouse_pos().x, colors, pasts)
        implot.end_plot()

    def _point_at(self, time: float, colors: dict[Series, theme.Rgba], pasts: dict[Series, Floats]) -> None:
        editor = self._editor
        if imgui.is_mouse_down(0):
            if imgui.is_window_focused() and (imgui.is_mouse_clicked(0) or imgui.get_io().mouse_delta.x):
                editor.seek(time)
            return
        imgui.begin_tooltip()
        for series, color in colors.items():
            future = editor.lab.future_of(series)
            rows = future if len(future) and time >= future[0, 0] else pasts[series]
            if len(rows):
                at, value = rows[abs(rows[:, 0] - time).argmin()]
                widgets.text(f"{series.title}  {value:z.4g} {series.unit}  at {at:.3f} s", color)
        imgui.end_tooltip()


def _thinned(rows: Floats) -> Floats:
    """Return fewer rows: the lowest and the highest of each stretch, so that no spike is lost."""
    if (stride := 2 * len(rows) // MOST_POINTS) < 3:
        return rows
    stretches = rows[: len(rows) // stride * stride, 1].reshape(-1, stride)
    picks = np.sort([stretches.argmin(axis=1), stretches.argmax(axis=1)], axis=0) + stride * np.arange(len(stretches))
    return np.asarray(rows[[*picks.T.ravel(), -1]])
