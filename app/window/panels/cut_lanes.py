"""The lanes under the timeline: the clip's in and out points, slow motion, text and camera keys."""

from dataclasses import dataclass
from functools import partial
from typing import Final

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from imgui_bundle.imgui import ImVec2

from app.video.pace import Pace
from app.window.controller import cut_edits
from app.window.controller.editor import Editor
from app.window.document import cutting
from app.window.document.cutting import CutMark, Lane
from app.window.ui import theme, widgets
from app.window.ui.theme import Rgba, packed, px
from physics.model.cuts import SlowMotion

LANE_HEIGHT: Final = 20
LANES: Final[dict[Lane, str]] = {"clip": "Clip", "slow_motion": "Speed", "titles": "Text", "keyframes": "Camera"}
HEIGHT: Final = len(LANES) * LANE_HEIGHT + 6
GRIP: Final = 6  # The width of a bar's end, which is dragged alone.
SLOW: Final = theme.rgba("#2b87a8")
TITLE: Final = theme.rgba("#2f8f66")
CAPTION: Final = theme.rgba("#7561c2")


@dataclass(frozen=True)
class TimeScale:
    """The pixels across which the timeline shows a span of time."""

    left: float
    width: float
    start: float
    span: float

    def x_of(self, time: float) -> float:
        """Return a time's pixel, or the nearer end if it is out of sight."""
        return self.left + min(max((time - self.start) / self.span, 0), 1) * self.width


def latest_time(editor: Editor) -> float:
    """Return the end of the last thing that the lanes show."""
    scene = editor.session.opening
    ends = [item.end for items in (scene.slow_motion, scene.titles) for item in items]
    return max(cutting.clip_span(scene)[1], *ends, *(key.time for key in cutting.keyframes_of(scene)[-1:]), 0)


class CutLanes:
    """Draws the lanes and their buttons, and edits the cut as its bars are dragged."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._held = 0.0, 0.0  # The span of what is being dragged, as the drag began.

    def draw(self, scale: TimeScale, top: float) -> None:
        editor, scene, height = self._editor, self._editor.session.opening, px(LANE_HEIGHT - 3)
        tops = {lane: top + row * px(LANE_HEIGHT) for row, lane in enumerate(LANES)}
        imgui.push_id("cut")
        with theme.font(theme.TINY):
            for lane, title in LANES.items():
                widgets.put_text(scale.left - px(20), tops[lane] + height / 2, title, theme.MUTED, 1)
                widgets.plate(ImVec2(scale.left, tops[lane]), scale.width, height, theme.FIELD, px(3))
            start, end = cutting.clip_span(scene)
            length = Pace(scene.slow_motion, start, editor.recorder.choices.speed).video_time(end)
            words = f"{start:.4g} to {end:.4g} s  ·  {length:.1f} s of video"
            self._bar(CutMark("clip"), (start, end), words, theme.PRESSED, scale, tops["clip"])
            for index, stretch in enumerate(scene.slow_motion):
                mark = CutMark("slow_motion", index)
                self._bar(mark, (stretch.start, stretch.end), f"{stretch.speed:.3g}×", SLOW, scale, tops[mark.lane])
                _draw_eases(stretch, scale, tops[mark.lane])
            for stretch in editor.recorder.take.stretches() if editor.recorder.take else ():
                left, right = scale.x_of(stretch.start), scale.x_of(stretch.end)
                widgets.plate(ImVec2(left, tops["slow_motion"]), right - left, height, theme.RED, px(3))
            self._titles(scale, tops["titles"])
            self._keyframes(scale, tops["keyframes"])
        imgui.pop_id()
        bottom, draw = top + len(LANES) * px(LANE_HEIGHT) - px(3), imgui.get_window_draw_list()
        for low, high in ((scale.left, scale.x_of(start)), (scale.x_of(end), scale.left + scale.width)):
            widgets.plate(ImVec2(low, top), high - low, bottom - top, theme.faded(theme.PANEL, 0.6), 0)
        cursor = round(scale.x_of(editor.session.sim.time))
        draw.add_line(ImVec2(cursor, top), ImVec2(cursor, bottom), packed(theme.faded(theme.TEXT, 0.7)))

    def _titles(self, scale: TimeScale, top: float) -> None:
        """Draw the titles and captions. Two that show at once share the lane's height."""
        titles = self._editor.session.opening.titles
        for index, title in enumerate(titles):
            met = [at for at, other in enumerate(titles) if other.start < title.end and title.start < other.end]
            share = (met.index(index) / len(met), 1 / len(met))
            color = TITLE if title.style == "title" else CAPTION
            self._bar(CutMark("titles", index), (title.start, title.end), title.text, color, scale, top, share)

    def _bar(
        self,
        mark: CutMark,
        span: tuple[float, float],
        words: str,
        color: Rgba,
        scale: TimeScale,
        top: float,
        share: tuple[float, float] = (0, 1),
    ) -> None:
        """Draw a bar that is dragged by its middle or by either end. `share` is its top and height, in lanes."""
        if span[1] < scale.start:
            return
        top, height = top + share[0] * px(LANE_HEIGHT - 3), max(share[1] * px(LANE_HEIGHT - 3), 1)
        left = scale.x_of(span[0])
        width, grip, lit = max(scale.x_of(span[1]) - left, px(6)), px(GRIP), mark == self._editor.active_mark
        inset = min(grip / 2, width / 6)
        for part, x, reach, ends in (
            ("", left + inset, width - 2 * inset, (True, True)),
            (" from", left + inset - grip, grip, (True, False)),
            (" to", left + width - inset, grip, (False, True)),
        ):
            imgui.set_cursor_screen_pos(ImVec2(x, top))
            imgui.invisible_button(f"{mark.lane} {mark.index}{part}", ImVec2(reach, height))
            self._follow_drag(mark, span, ends, scale)
            if imgui.is_item_hovered():
                color = theme.mixed(color, theme.WHITE, 0.15)
                if part:
                    imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
            widgets.tooltip(words, "Drag it or its ends. Click to edit it.")
        widgets.plate(ImVec2(left, top), width, height, color, px(3))
        if lit:
            far = ImVec2(left + width, top + height)
            imgui.get_window_draw_list().add_rect(
                ImVec2(left, top), far, packed(theme.ACCENT), px(3), thickness=px(1.5)
            )
        if width > px(28) and share[1] == 1:
            widgets.put_text(left + width / 2, top + height / 2, widgets.fitted(words, width - px(2)), theme.TEXT, 0.5)

    def _follow_drag(self, mark: CutMark, span: tuple[float, float], ends: tuple[bool, bool], scale: TimeScale) -> None:
        editor = self._editor
        if imgui.is_item_activated():
            editor.select(())
            editor.active_mark, self._held = mark, span
        elif imgui.is_item_active() and imgui.get_io().mouse_delta.x and (pixels := imgui.get_mouse_drag_delta().x):
            cut_edits.move(editor, mark, self._held, pixels / scale.width * scale.span, ends)

    def _keyframes(self, scale: TimeScale, top: float) -> None:
        editor, radius, height = self._editor, px(6), px(LANE_HEIGHT - 3)
        keys, draw, active = (
            cutting.keyframes_of(editor.session.opening),
            imgui.get_window_draw_list(),
            editor.active_mark,
        )
        times = np.array([key.time for key in keys])
        # A take has one for each frame in which the view moved.
        places = np.maximum((times - scale.start) / scale.span * scale.width // (2 * radius), -1)
        shown = {index for index in np.unique(places, return_index=True)[1].tolist() if places[index] >= 0}
        if active and active.lane == "keyframes" and active.index < len(keys):
            shown.add(active.index)
        for index in sorted(shown):
            mark, time = CutMark("keyframes", index), keys[index].time
            x, y = scale.x_of(time), top + height / 2
            imgui.set_cursor_screen_pos(ImVec2(x - radius, top))
            imgui.invisible_button(f"keyframes {index}", ImVec2(2 * radius, height))
            self._follow_drag(mark, (time, time), (True, True), scale)
            color = theme.ACCENT if mark == active or imgui.is_item_hovered() else theme.TEXT
            widgets.tooltip(f"A camera key, at {time:.4g} s", "Drag to move it. Click to edit it.")
            draw.add_ngon_filled(ImVec2(x, y), radius, packed(color), 4)

    def draw_buttons(self, left: float, top: float, width: float) -> None:
        editor, gap, time = self._editor, px(6), cut_edits.now(self._editor)
        adding = {
            "Title": (partial(cut_edits.add_title, editor, time), "Adds a title at the cursor."),
            "Caption": (partial(cut_edits.add_title, editor, time, "caption"), "Adds a caption at the cursor."),
            "Slow": (partial(cut_edits.add_slow_motion, editor, time), "Adds slow motion at the cursor."),
            "Camera": (partial(cut_edits.add_keyframe, editor, time), "Makes this view a camera key at the cursor."),
        }
        imgui.push_id("cut")
        for column, (title, (add, help)) in enumerate(adding.items()):
            imgui.set_cursor_screen_pos(ImVec2(left + column * (width + gap) / 4, top + px(4)))
            if widgets.button(f"+ {title}###{title}", (width + gap) / 4 - gap):
                add()
            widgets.tooltip(help)
        imgui.set_cursor_screen_pos(ImVec2(left, top + px(4) + imgui.get_frame_height() + gap))
        label = f"{icons.ICON_FA_STOP}  Stop" if editor.previewing else f"{icons.ICON_FA_PLAY}  Preview"
        imgui.begin_disabled(editor.recorder.take is not None)
        if widgets.button(f"{label}###Preview", (width - gap) / 2):
            editor.toggle_preview()
        imgui.end_disabled()
        widgets.tooltip("Plays the clip as its video will be (Shift+P).")
        imgui.same_line(0, gap)
        if widgets.button(f"{icons.ICON_FA_FILM}  Save the clip###Save", (width - gap) / 2, theme.ACCENT):
            editor.save_clip()
        widgets.tooltip("A video of this run from the in point to the out point, with your edits and grabs.")
        imgui.pop_id()


def _draw_eases(stretch: SlowMotion, scale: TimeScale, top: float) -> None:
    """Shade the corners of a stretch's bar over which its speed changes."""
    ease, draw = min(stretch.ease, (stretch.end - stretch.start) / 2), imgui.get_window_draw_list()
    for outer, inner in ((stretch.start, stretch.start + ease), (stretch.end, stretch.end - ease)) if ease else ():
        x, bottom = scale.x_of(outer), top + px(LANE_HEIGHT - 3)
        corners = ImVec2(x, top), ImVec2(scale.x_of(inner), top), ImVec2(x, bottom)
        draw.add_triangle_filled(*corners, packed(theme.faded(theme.FIELD, 0.55)))
