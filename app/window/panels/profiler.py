"""The Profiler: where the time of a step goes."""

from collections import defaultdict
from typing import Final

from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller.editor import Editor
from app.window.ui import theme, widgets
from app.window.ui.theme import px

REFRESH_SECONDS: Final = 0.5


class Profiler:
    """Measures the stages of a step twice a second, and draws their times as bars."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._groups: dict[str, dict[str, float]] = {}  # Milliseconds, by part of the engine and by stage.
        self._measured: tuple[object, int] = None, 0
        self._due = 0.0

    def draw(self, right: float, top: float) -> None:
        switches = self._editor.switches
        if not switches.profiler:
            return
        imgui.set_next_window_pos(ImVec2(right - px(10), top + px(10)), imgui.Cond_.first_use_ever, ImVec2(1, 0))
        imgui.set_next_window_size(ImVec2(px(290), px(240)), imgui.Cond_.first_use_ever)
        shown, kept = imgui.begin(
            "Profiler", True, imgui.WindowFlags_.no_collapse | imgui.WindowFlags_.no_focus_on_appearing
        )
        switches.profiler = bool(kept)
        if shown:
            self._measure()
            with theme.font(theme.SMALL):
                self._table()
        imgui.end()

    def _measure(self) -> None:
        session = self._editor.session
        if imgui.get_time() < self._due or self._measured == (session.sim, session.sim.steps):
            return
        self._measured, self._due = (session.sim, session.sim.steps), imgui.get_time() + REFRESH_SECONDS
        shares, groups = session.sim.stage_shares(), defaultdict[str, dict[str, float]](dict)
        if any(shares.values()) and session.playhead.clock.step_cost is not None:
            for name, share in shares.items():
                group, _, stage = name.partition(".")
                groups[group][stage] = 1000 * share * session.playhead.clock.step_cost
            self._groups = groups

    def _table(self) -> None:
        totals = {group: sum(stages.values()) for group, stages in self._groups.items()}
        if not (whole := sum(totals.values())):
            widgets.paragraph("Play the scene to measure its steps.", theme.MUTED)
            return
        widgets.text(f"{whole:.2f} ms a step")
        for group, stages in self._groups.items():
            opened = imgui.tree_node_ex(group.capitalize(), imgui.TreeNodeFlags_.no_tree_push_on_open)
            _figure(totals[group], whole, theme.WATER)
            for stage, cost in stages.items() if opened else ():
                imgui.set_cursor_pos_x(px(38))
                widgets.text(widgets.fitted(stage.replace("_", " "), px(104)), theme.MUTED)
                _figure(cost, whole, theme.PRESSED)


def _figure(cost: float, whole: float, color: theme.Rgba) -> None:
    """Draw a bar and a time beside the last item."""
    middle = (imgui.get_item_rect_min().y + imgui.get_item_rect_max().y) / 2
    left, right = imgui.get_window_pos().x + px(146), imgui.get_window_pos().x + imgui.get_window_width() - px(16)
    widgets.plate(ImVec2(left, middle - px(3)), max(right - left - px(58), 0) * cost / whole, px(6), color, px(2))
    widgets.put_text(right, middle, f"{cost:.2f} ms", align=1)
