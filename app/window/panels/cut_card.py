"""The card over the timeline that edits what is chosen in its lanes."""

from functools import partial
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.window.controller import cut_edits
from app.window.controller.editor import Editor
from app.window.document import cutting
from app.window.document.cutting import Lane
from app.window.panels import controls
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.model.cuts import Clip, Title
from physics.model.keys import keys_of
from physics.model.settings import Keyframe

WIDTH: Final = 344
FORMS: Final[dict[Lane, tuple[str, tuple[str, ...]]]] = {
    "clip": ("In and out points", ("start", "end")),
    "slow_motion": ("Slow motion", ("speed", "ease", "start", "end")),
    "titles": ("Title", ("text", "subtitle", "style", "place", "start", "end")),
    "keyframes": ("Camera key", ("time",)),
}


def draw(editor: Editor, fields: widgets.TextFields, right: float, bottom: float) -> None:
    """Draw the card, if anything is chosen, above and to the left of a pixel."""
    mark, scene = editor.active_mark, editor.session.opening
    if mark is None or mark.index >= len(items := cutting.items_of(scene, mark.lane)):
        return
    item, (heading, names), window = items[mark.index], FORMS[mark.lane], imgui.WindowFlags_
    if isinstance(item, Title) and item.style == "caption":
        heading, names = "Caption", tuple(name for name in names if name != "place")
    imgui.set_next_window_pos(ImVec2(right - px(12), bottom - px(6)), imgui.Cond_.always, ImVec2(1, 1))
    imgui.set_next_window_size(ImVec2(px(WIDTH), 0))
    imgui.push_style_color(imgui.Col_.border, imgui.ImVec4(*theme.ACCENT))
    imgui.push_style_var(imgui.StyleVar_.window_border_size, px(1))
    flags = window.no_decoration | window.no_move | window.no_docking | window.no_saved_settings
    imgui.begin("cut card", None, flags | window.no_focus_on_appearing)  # The focus would end the drag that opened it.
    imgui.pop_style_var()
    imgui.pop_style_color()
    imgui.push_id("cut card")
    room = imgui.get_content_region_avail().x
    imgui.align_text_to_frame_padding()
    widgets.text(heading)
    imgui.same_line(room - px(10))
    if widgets.icon_button("close", icons.ICON_FA_XMARK, "Close."):
        editor.active_mark = None
    shown = dict(zip(names, cutting.clip_span(scene), strict=True)) if isinstance(item, Clip) else {}
    for name in names:
        key, value = keys_of(type(item))[name], getattr(item, name)
        change = partial(cut_edits.set_key, editor, mark)
        controls.draw(controls.KeyRow(key, shown.get(name, value), (name,), change, fields, inherited=value is None))
    if isinstance(item, Keyframe):
        if widgets.button("Show", (room - px(6)) / 2):
            editor.camera = editor.viewfinder.view_at(mark.index)
        widgets.tooltip("Takes the view there.")
        imgui.same_line(0, px(6))
        if widgets.button("Replace", (room - px(6)) / 2):
            cut_edits.add_keyframe(editor, item.time)
        widgets.tooltip("With the view as it is now.")
    if widgets.button("Clear###Remove" if isinstance(item, Clip) else "Remove", room):
        cut_edits.remove(editor, mark)
    imgui.pop_id()
    imgui.end()
