"""The Video tab: what to save, how it is filmed, and the takes so far."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Final

import msgspec
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from app.commands.flags import DEFAULT_SECONDS
from app.video.format import LONGEST, SIZES
from app.video.pace import in_point, out_point
from app.video.take import Take
from app.window.controller.documents import Documents
from app.window.panels import controls, explain_section
from app.window.panels.camera_section import CameraSection
from app.window.panels.parameters import section
from app.window.panels.split_section import SplitSection
from app.window.recording.recorder import LAST_SECONDS
from app.window.settings.video_choices import VideoChoices
from app.window.ui import theme, widgets
from app.window.ui.theme import px
from physics.editing import with_key
from physics.model.keys import Spec, about, keys_of

SIZE_TITLES: Final = {"landscape": "Landscape", "portrait": "Portrait", "square": "Square", "4k": "4K"}


class _Filming(Spec, frozen=True, kw_only=True):
    """Declares the row for a film's length as a key."""

    length: Annotated[
        float, msgspec.Meta(gt=0, le=LONGEST), about('How much of the scene "Film the scene" takes.', "s", (1, 60))
    ] = DEFAULT_SECONDS


class VideoPanel:
    """Draws the Video tab."""

    def __init__(self, documents: Documents, fields: widgets.TextFields, split: SplitSection) -> None:
        self._documents, self._editor, self._fields, self._split = documents, documents.editor, fields, split
        self._camera = CameraSection(documents.editor, fields)
        self._length: float | None = None
        self._drawn_in = -2

    @property
    def in_sight(self) -> bool:
        """True if the tab was drawn in this frame or the last."""
        return imgui.get_frame_count() - self._drawn_in < 2

    def draw(self) -> None:
        self._drawn_in = imgui.get_frame_count()
        imgui.push_id("video")
        self._buttons()
        for title, draw in (
            ("Takes", self._takes if self._editor.recorder.kept else None),
            ("File", self._file),
            ("Camera", self._camera.draw),
            ("Explain", lambda: explain_section.draw(self._editor, self._fields)),
            ("Split screen", self._split.draw),
        ):
            if draw:
                imgui.dummy(imgui.ImVec2(0, px(2)))
                if section(title):
                    draw()
        imgui.pop_id()

    def _buttons(self) -> None:
        editor, recorder, session = self._editor, self._editor.recorder, self._editor.session
        half = (imgui.get_content_region_avail().x - px(10)) / 2
        if widgets.button(f"{icons.ICON_FA_CLOCK_ROTATE_LEFT}  Save the last {LAST_SECONDS:g} s###last", half):
            recorder.save_last(session)
        widgets.tooltip("A video of what has just happened, up to the timeline's cursor, as you saw it.")
        imgui.same_line(0, px(6))
        if widgets.button(f"{icons.ICON_FA_CAMERA}  Save a picture###picture", half):
            recorder.save_picture(session, editor.camera)
        widgets.tooltip("This moment, as a PNG.")
        length = self._length or self._scene_length()
        if widgets.button(f"{icons.ICON_FA_FILM}  Film the scene from its start###film", 2 * half + px(6)):
            viewfinder = editor.viewfinder
            recorder.film_scene(session, length, None if viewfinder.is_scenes else viewfinder.camera or editor.camera)
        widgets.tooltip("A video of the scene as Reset would start it, without your hand in it.")
        controls.draw(controls.KeyRow(keys_of(_Filming)["length"], length, ("length",), self._set_length, self._fields))

    def _scene_length(self) -> float:
        scene = self._editor.session.opening
        return max((out_point(scene) or 0) - in_point(scene), 0) or DEFAULT_SECONDS

    def _set_length(self, keys: tuple[str, ...], value: object) -> None:
        with self._editor.reporting("video"):
            self._length = with_key(_Filming(), keys, value, "video").length

    def _takes(self) -> None:
        recorder = self._editor.recorder
        actions: dict[str, tuple[Callable[[Take], None], str]] = {
            "Film again": (recorder.render, "Makes another video of it, with the choices below."),
            "Open take": (self._documents.open_take, "Makes it the scene, with its edits as events on the timeline."),
            "Save take": (recorder.save_take, "Saves it as a scene with events, which ballast record can film."),
        }
        for number, take in reversed(list(enumerate(recorder.kept))):
            imgui.push_id(f"take {number}")
            room = imgui.get_content_region_avail().x - px(4)
            self._fields.field("name", take.name, room - px(62), partial(recorder.rename, take), f"Take {take.number}")
            widgets.tooltip("Its name, which its files get from now on.")
            imgui.same_line(0, px(8))
            widgets.text(f"{take.seconds(recorder.choices.speed):.1f} s", theme.MUTED)
            widgets.tooltip(f"{take.scene.title or 'Untitled'}, from {take.start:.2f} s to {take.end:.2f} s.")
            width = (room + px(4)) / len(actions) - px(4)
            for index, (label, (act, help)) in enumerate(actions.items()):
                if index:
                    imgui.same_line(0, px(4))
                if widgets.button(label, width):
                    act(take)
                widgets.tooltip(help)
            imgui.pop_id()

    def _file(self) -> None:
        recorder, choices = self._editor.recorder, self._editor.recorder.choices
        size = recorder.size_for(choices)
        self._rows(["format"])
        self._rows(["size"], f"{size[0]}x{size[1]}")
        width = (imgui.get_content_region_avail().x - px(16)) / len(SIZE_TITLES)
        for index, (name, title) in enumerate(SIZE_TITLES.items()):
            if index:
                imgui.same_line(0, px(4))
            if widgets.button(title, width, theme.ACCENT if SIZES[name] == size else None):
                self._choose(("size",), name)
        self._rows(["frame_rate"], recorder.fps_for(choices))
        self._rows(["speed", "motion_blur", *["sound"] * choices.has_sound, "show_changes"])
        self._rows(["depth_of_field", *["transparent"] * choices.has_alpha])
        self._rows(["folder"], str(choices.place))

    def _rows(self, names: Sequence[str], shown: object = None) -> None:
        for name in names:
            value = getattr(self._editor.recorder.choices, name) if shown is None else shown
            controls.draw(controls.KeyRow(keys_of(VideoChoices)[name], value, (name,), self._choose, self._fields))

    def _choose(self, keys: tuple[str, ...], value: object) -> None:
        editor = self._editor
        if keys == ("folder",) and value:
            value = str(editor.locate(str(value)))
        with editor.reporting("video"):
            editor.preferences.video = with_key(editor.preferences.video, keys, value, "video")
            editor.notices.withdraw("video")
