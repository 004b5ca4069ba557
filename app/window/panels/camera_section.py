"""The Video tab's rows for the scene's camera."""

from dataclasses import replace
from functools import partial
from typing import Final

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from app.video.cameras import view_of
from app.window.common import values
from app.window.controller import cut_edits
from app.window.controller.editor import Editor
from app.window.panels import controls
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.editing import with_key
from physics.model.bodies import BaseBody
from physics.model.keys import keys_of
from physics.model.settings import Camera

# A take has one for each frame in which the view moved.
MOST_LISTED: Final = 30
KEYFRAME_GAP: Final = 2.0  # s


class CameraSection:
    """Draws the rows for the scene's camera: its view, orbit, followed body and keyframes."""

    def __init__(self, editor: Editor, fields: widgets.TextFields) -> None:
        self._editor, self._fields = editor, fields

    def draw(self) -> None:
        editor, keys = self._editor, keys_of(Camera)
        viewfinder, camera = editor.viewfinder, editor.session.camera or Camera()
        half = (imgui.get_content_region_avail().x - px(10)) / 2
        imgui.begin_disabled(viewfinder.is_scenes or editor.session.camera is None)
        if widgets.button("Look through it", half):
            viewfinder.look_through(True)
        imgui.end_disabled()
        widgets.tooltip("Goes back to the camera that the scene stores. Videos show what you see.")
        imgui.same_line(0, px(6))
        imgui.begin_disabled(viewfinder.is_scenes or bool(camera.keyframes))
        if widgets.button("Keep this view", half):
            with editor.reporting("camera"):
                viewfinder.set(editor.camera)
        imgui.end_disabled()
        widgets.tooltip("Stores the view as the scene's camera.")
        row = partial(controls.KeyRow, set=self._set, fields=self._fields)
        controls.draw(row(replace(keys["fov"], name="field_of_view"), editor.camera.fov, ("fov",)))
        controls.draw(row(keys["orbit"], camera.orbit, ("orbit",)))
        follow = replace(keys["follow"], help="A body to keep in the middle of the picture.")
        controls.draw(row(follow, camera.follow, ("follow",), options=self._bodies, unset="nothing"))
        imgui.begin_disabled(bool(camera.orbit or camera.follow))
        if widgets.button(f"{icons.ICON_FA_EXPAND}  Frame the action###Frame the action", 2 * half + px(6)):
            cut_edits.frame_the_action(editor)
        imgui.end_disabled()
        widgets.tooltip("Replaces the keyframes with ones that follow what moves in the clip, and fill the frame.")
        self._keyframes()

    def _bodies(self) -> list[str | None]:
        return [None, *(name for name, node in self._editor.session.sim.nodes.items() if isinstance(node, BaseBody))]

    def _set(self, keys: tuple[str, ...], value: object) -> None:
        editor = self._editor
        with editor.reporting("camera"):
            if keys == ("fov",):  # Part of the view, as its place is.
                editor.camera = with_key(view_of(editor.camera), keys, value, "camera")
            else:
                editor.viewfinder.set(editor.camera, **{keys[0]: value})

    def _keyframes(self) -> None:
        editor, viewfinder = self._editor, self._editor.viewfinder
        keyframes, room = viewfinder.keyframes, imgui.get_content_region_avail().x - px(4)
        time = round(editor.session.sim.time, 2)
        # So that a move can be laid out in a pause, view after view.
        if any(key.time == time for key in keyframes):
            time = round(keyframes[-1].time + KEYFRAME_GAP, 2)
        if widgets.button(f"{icons.ICON_FA_DIAMOND}  Add this view as a keyframe, at {time:g} s###Add keyframe", room):
            with editor.reporting("camera"):
                viewfinder.set_keyframe(editor.camera, time)
        widgets.tooltip("The camera eases from each keyframe to the next.")
        if len(keyframes) <= MOST_LISTED:
            for index in range(len(keyframes)):
                imgui.push_id(f"keyframe {index}")
                self._keyframe(index, keyframes[index].time, room)
                imgui.pop_id()
        elif widgets.button(f"Remove all {len(keyframes):,} keyframes###Remove keyframes", room):
            with editor.reporting("camera"):
                viewfinder.remove_keyframes(range(len(keyframes)))

    def _keyframe(self, index: int, time: float, room: float) -> None:
        editor, viewfinder = self._editor, self._editor.viewfinder
        width = (room - px(132)) / 2
        self._fields.field("time", f"{time:g}", px(72), partial(self._move, index))
        imgui.same_line(0, px(4))
        widgets.text("s", theme.MUTED)
        imgui.same_line(0, px(14))
        with editor.reporting("camera"):
            if widgets.button("Show", width):
                editor.camera = viewfinder.view_at(index)
            widgets.tooltip("Takes the view there.")
            imgui.same_line(0, px(4))
            if widgets.button("Replace", width):
                viewfinder.set_keyframe(editor.camera, time)
            widgets.tooltip("With the view as it is now.")
            imgui.same_line(0, px(4))
            if widgets.icon_button("remove", icons.ICON_FA_XMARK, "Remove this keyframe."):
                viewfinder.remove_keyframes(range(index, index + 1))

    def _move(self, index: int, text: str) -> None:
        with self._editor.reporting("camera"):
            self._editor.viewfinder.move_keyframe(index, values.parsed(text))
