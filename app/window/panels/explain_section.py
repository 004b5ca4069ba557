"""The Video tab's rows for tutorial mode and charts."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from app.window.controller import chart_edits
from app.window.controller.editor import Editor
from app.window.panels import controls
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.explaining import Chart
from physics.model.keys import keys_of
from physics.model.scene import Scene


def draw(editor: Editor, fields: widgets.TextFields) -> None:
    scene = editor.session.opening

    def set_tutorial(_: tuple[str, ...], value: object) -> None:
        chart_edits.set_tutorial(editor, bool(value))

    controls.draw(controls.KeyRow(keys_of(Scene)["tutorial"], scene.tutorial, ("tutorial",), set_tutorial, fields))
    half = (imgui.get_content_region_avail().x - px(10)) / 2
    if widgets.button(f"{icons.ICON_FA_CHART_LINE}  Chart the plots###chart plots", half):
        if editor.lab.plots:
            chart_edits.add_plots(editor)
        else:
            editor.notices.post("There are no plots yet. Select a body, and click a read-out.", topic="charts")
    widgets.tooltip("Videos get a chart of what the Plots panel shows.")
    imgui.same_line(0, px(6))
    if widgets.button(f"{icons.ICON_FA_CHART_BAR}  Add energy bars###energy bars", half):
        chart_edits.add_energy_bars(editor)
    widgets.tooltip("Videos get bars of the world's kinetic, potential and total energy.")
    for index, chart in enumerate(scene.charts):
        imgui.push_id(f"chart {index}")
        is_removed = _draw_chart(editor, fields, index, chart)
        imgui.pop_id()
        if is_removed:
            chart_edits.remove(editor, index)
            break


def _draw_chart(editor: Editor, fields: widgets.TextFields, index: int, chart: Chart) -> bool:
    """Draw a chart's rows, and return whether it is to be removed."""

    def set_key(keys: tuple[str, ...], value: object) -> None:
        chart_edits.set_key(editor, index, keys[0], value)

    right = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x - imgui.get_frame_height()
    imgui.align_text_to_frame_padding()
    widgets.text(f"Chart {index + 1}", theme.MUTED)
    imgui.same_line(right)
    is_removed = widgets.icon_button("remove", icons.ICON_FA_XMARK, "Remove this chart.")
    for name in ("watch", "title", "kind", "corner"):
        controls.draw(controls.KeyRow(keys_of(Chart)[name], getattr(chart, name), (name,), set_key, fields))
    return is_removed
