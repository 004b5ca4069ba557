"""A dropped trace in the viewport: its ghost, and the card with its Fit button."""

from typing import Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from app.window.common.geometry import Isometry, pose_from_spec
from app.window.controller.trace_fit import Measurement, TraceFit
from app.window.panels import tool_strip
from app.window.panels.overlays import Canvas
from app.window.ui import theme, widgets
from app.window.ui.theme import px

MEASURED: Final = theme.rgba("#12b886")
MOST_DOTS: Final = 120
WIDTH: Final = 180
COLUMNS: Final = 2


def draw(trace_fit: TraceFit, canvas: Canvas, left: float, bottom: float) -> None:
    """Draw the trace's ghost, and its card in a corner of the viewport, clear of the tools and the notices."""
    if (measurement := trace_fit.measurement) is None:
        return
    _draw_ghost(canvas, measurement)
    storage, height = imgui.get_state_storage(), imgui.get_id("trace height")
    top = bottom - px(46) - storage.get_float(height, px(200))
    with tool_strip.card("trace", left + px(52), top, 10), theme.font(theme.SMALL):
        imgui.align_text_to_frame_padding()
        widgets.text(widgets.fitted(f"{icons.ICON_FA_GHOST}  {measurement.title}", px(WIDTH - 30)), MEASURED)
        imgui.same_line(px(WIDTH - 8))
        if widgets.icon_button("remove trace", icons.ICON_FA_XMARK, "Remove this measurement."):
            trace_fit.close()
        summary = f"{len(measurement.trace.times):,} points along {', '.join(measurement.axes)}. Find:"
        widgets.paragraph(summary, theme.MUTED, px(WIDTH))
        _draw_keys(measurement)
        imgui.begin_disabled(not measurement.chosen & measurement.options().keys())
        label = widgets.fitted(f"Fit {measurement.body}", px(WIDTH - 20)).replace("##", "# #")
        if widgets.button(f"{label}###fit", px(WIDTH), theme.ACCENT):
            trace_fit.start_fit(measurement)
        imgui.end_disabled()
        widgets.tooltip("Sets the values for which it best follows the ghost. To fit another body, select that.")
        if fit := measurement.fit:
            found = [f"{key.removeprefix(f'{fit.body}.')} = {value:.4g}" for key, value in fit.values.items()]
            widgets.paragraph(", ".join(found + [f"{fit.drag_model} model"] * bool(fit.models)), width=px(WIDTH))
            widgets.text(f"Residual {1000 * fit.residual:.3g} mm", theme.MUTED)
    storage.set_float(height, imgui.get_item_rect_size().y)


def _draw_keys(measurement: Measurement) -> None:
    for index, title in enumerate(measurement.options()):
        if index % COLUMNS:
            imgui.same_line(px(10 + index % COLUMNS * WIDTH / COLUMNS))
        if imgui.checkbox(title, title in measurement.chosen)[0]:
            measurement.chosen ^= {title}


def _draw_ghost(canvas: Canvas, measurement: Measurement) -> None:
    times, places = measurement.course()
    if not len(times):
        return
    canvas.line(places, theme.faded(MEASURED, 0.85))
    for place in places[:: -(-len(places) // MOST_DOTS)]:
        canvas.dot(place, MEASURED, 2)
    session = measurement.session
    body = session.spec_of(measurement.body)
    now = np.array([np.interp(session.sim.time, times, part) for part in places.T])
    canvas.see_through(body, Isometry(now, pose_from_spec(body).turn), MEASURED)
