"""The cards over the viewport that set up an array or change the stamp just put down, and a ramp's two rows."""

import dataclasses
import math
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from app.window.common import values
from app.window.controller import adding, arranging, edits
from app.window.controller.editor import Editor
from app.window.panels import tool_strip
from app.window.tools.arrays import MOST_COUNT, Along, ArrayPlan
from app.window.tools.stamps import SHARPEST, Stamping
from app.window.types import ramps
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.shapes import Wedge

WIDTH: Final = 236
_LABEL: Final = 58
_FIELD: Final = 52
_UNIT: Final = 18
_FORMS: Final[tuple[Along, ...]] = ("line", "circle", "path")


class NumberRows:
    """Draws rows of a title, a slider, a number to type and a unit."""

    def __init__(self, editor: Editor, fields: widgets.TextFields, width: float, label: float) -> None:
        self._editor, self._fields, self._width, self._label = editor, fields, width, label

    def draw(
        self,
        title: str,
        value: float,
        unit: str,
        slider: tuple[float, float],
        step: float,
        change: Callable[[Any], None],
        limits: tuple[float, float] | None = None,
    ) -> None:
        """Draw a row. The slider goes in steps, and a typed number may go as far as the limits."""
        (low, high), (least, most) = slider, limits or slider
        left = imgui.get_cursor_pos_x()

        def typed(text: str) -> None:
            try:
                number = float(text.replace(",", "."))
            except ValueError:
                number = math.nan
            if least <= number <= most:
                change(round(number) if isinstance(value, int) else number)
            else:
                self._editor.notices.post(f"{title}: give a number from {least:g} to {most:g}.", "error", title)

        imgui.push_id(title.lower())
        imgui.align_text_to_frame_padding()
        widgets.text(title, theme.MUTED)
        imgui.same_line()
        imgui.set_cursor_pos_x(left + self._label)
        room = self._width - self._label - px(_FIELD + _UNIT + 8)
        share = widgets.slider("slider", min(max((value - low) / (high - low), 0), 1), room)
        imgui.same_line(0, px(4))
        self._fields.field("number", values.short(value, 4), px(_FIELD), typed)
        imgui.same_line(0, px(4))
        widgets.text(unit, theme.MUTED)
        imgui.pop_id()
        if share is not None:
            slid = min(max(round(round((low + share * (high - low)) / step) * step, 6), low), high)
            if slid != value:
                change(round(slid) if isinstance(value, int) else slid)


def draw(editor: Editor, fields: widgets.TextFields, x: float, y: float) -> None:
    """Draw the card of the array or the stamp in hand, or of the selected ramp."""
    if (draft := editor.draft) is None:
        if len(editor.selection) == 1 and ramps.wedge_of(editor.session.spec_of(editor.selected)):
            with tool_strip.card("ramp", x, y, 7), theme.font(theme.SMALL):
                draw_ramp_rows(editor, fields, px(WIDTH), px(_LABEL))
        return
    with tool_strip.card("draft", x, y, 7), theme.font(theme.SMALL):
        rows = NumberRows(editor, fields, px(WIDTH), px(_LABEL))
        imgui.align_text_to_frame_padding()
        with theme.font(theme.SMALL, bold=True):
            widgets.text(
                "Array" if isinstance(draft, ArrayPlan) else widgets.fitted(draft.group.capitalize(), px(WIDTH - 30))
            )
        imgui.same_line(px(WIDTH - 10))
        if widgets.icon_button("close card", icons.ICON_FA_XMARK, "Close (Escape)."):
            editor.draft = None
        _array(editor, fields, rows, draft) if isinstance(draft, ArrayPlan) else _stamp(editor, rows, draft)


def _stamp(editor: Editor, rows: NumberRows, stamping: Stamping) -> None:
    stamp = stamping.stamp
    layout = adding.layout_of(editor, stamp)

    def change(key: str, value: Any) -> None:
        adding.restamp(editor, dataclasses.replace(adding.layout_of(editor, stamp), **{key: value}))

    rows.draw("Count", layout.count, "", (2, min(stamp.most, 60)), 1, partial(change, "count"), (1, stamp.most))
    rows.draw("Spacing", layout.spacing, "m", stamp.spacings, 0.01, partial(change, "spacing"))
    if stamp.curves:
        most = min(SHARPEST * layout.count, 360)
        rows.draw("Curve", min(max(layout.curve, -most), most), "°", (-most, most), 15, partial(change, "curve"))


def _array(editor: Editor, fields: widgets.TextFields, rows: NumberRows, plan: ArrayPlan) -> None:
    if (form := _choice("Along", [form.capitalize() for form in _FORMS], _FORMS.index(plan.along))) is not None:
        plan.aim(_FORMS[form], int(_FORMS[form] == "circle"))
    if plan.along == "path":
        _path_choice(plan)
    else:
        ways = ["X", "Y", "Z", "-X", "-Y", "-Z"]
        if (
            way := _choice("About" if plan.along == "circle" else "Towards", ways, plan.axis + 3 * plan.backward)
        ) is not None:
            plan.aim(plan.along, way % 3)
            plan.backward = way > 2
    size = max(float((plan.bounds[1] - plan.bounds[0]).max()), 0.01)
    step, lengths = 10.0 ** math.floor(math.log10(size / 20)), (1e-4, 1e4)
    rows.draw("Count", plan.count, "", (2, 40), 1, partial(setattr, plan, "count"), (2, MOST_COUNT))
    if plan.along == "line":
        rows.draw("Spacing", plan.spacing, "m", (step, 4 * size), step, partial(setattr, plan, "spacing"), lengths)
    elif plan.along == "circle":
        if not plan.hub:
            rows.draw(
                "Radius", plan.radius, "m", (0, 8 * size), step, partial(setattr, plan, "radius"), (0, lengths[1])
            )
        rows.draw("Sweep", plan.sweep, "°", (15, 360), 15, partial(setattr, plan, "sweep"), (1, 360))
    count = len(plan.motions(editor.session.sim))
    imgui.begin_disabled(not count)
    if widgets.button(f"Add {count} {'copy' if count == 1 else 'copies'}###make array", px(WIDTH), theme.ACCENT):
        fields.finish()
        arranging.make_array(editor)
    imgui.end_disabled()


def _path_choice(plan: ArrayPlan) -> None:
    if plan.path is None:
        widgets.paragraph("The scene has no path. Add one from the palette's World tab.", theme.MUTED, px(WIDTH))
        return
    imgui.set_next_item_width(px(WIDTH))
    if imgui.begin_combo("##path", widgets.fitted(plan.path, px(WIDTH - 40)).replace("##", "# #")):
        for index, name in enumerate(plan.paths):
            if imgui.selectable(f"{widgets.fitted(name, px(WIDTH)).replace('##', '# #')}###{index}", name == plan.path)[
                0
            ]:
                plan.path = name
        imgui.end_combo()


def _choice(title: str, options: list[str], chosen: int) -> int | None:
    """Draw a row of buttons, and return the index of the one that was pressed."""
    left, pressed = imgui.get_cursor_pos_x(), None
    imgui.align_text_to_frame_padding()
    widgets.text(title, theme.MUTED)
    imgui.push_style_var(imgui.StyleVar_.frame_padding, imgui.ImVec2(0, imgui.get_style().frame_padding.y))
    pitch = px(WIDTH - _LABEL + 3) / len(options)
    for index, option in enumerate(options):
        imgui.same_line()
        imgui.set_cursor_pos_x(left + px(_LABEL) + index * pitch)
        if widgets.button(f"{option}###array {option}", pitch - px(3), theme.WATER if index == chosen else None):
            pressed = index
    imgui.pop_style_var()
    return pressed


def draw_ramp_rows(editor: Editor, fields: widgets.TextFields, width: float, label: float) -> None:
    """Draw Length and Angle, if the selection is one ramp."""
    name = editor.selected
    if len(editor.selection) != 1 or (wedge := ramps.wedge_of(editor.session.spec_of(name))) is None:
        return

    def change(part: str, value: float) -> None:
        if isinstance(now := ramps.wedge_of(editor.session.sim.nodes.get(name)), Wedge):
            slope = dict(zip(("length", "angle"), ramps.slope_of(now), strict=True)) | {part: value}
            edits.set_key(editor, name, ("shapes",), (ramps.with_slope(now, **slope),))

    rows, (length, angle) = NumberRows(editor, fields, width, label), ramps.slope_of(wedge)
    rows.draw("Length", length, "m", (0.5, 12), 0.1, partial(change, "length"), ramps.LENGTHS)
    rows.draw("Angle", angle, "°", (1, 60), 1, partial(change, "angle"), ramps.ANGLES)
