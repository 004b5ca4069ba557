"""A video's picture: one panel, or a panel for each run of a split screen."""

import dataclasses
import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.video import matte, motion_blur, title_cards, titles
from app.video.action_framing import free_camera
from app.video.audio import Soundtrack
from app.video.format import Pixels, Style
from app.video.live_text import setting_text
from app.video.pace import Pace
from app.video.playback import BlendedFrame, Playback, Shot
from physics.model.settings import Camera
from render.bounds import framing, scene_corners
from render.camera import distance, project
from render.options import DrawOptions, Quality
from render.renderer import Renderer
from render.viewpoint import nominal_height

# A scene's camera is taken to be set for a picture of this shape.
USUAL_ASPECT: Final = 16 / 9
WIDEST_FOV: Final = 120.0
SIDE_ROOM: Final = 1.08
CHANGE_SECONDS: Final = 2.5  # How long a changed value stays on screen.
DIVIDER: Final = (*titles.PLATE[:3], 255)


class Panel:
    """One run's rectangle of the picture, with its own renderer."""

    def __init__(self, playback: Playback, rows: slice, columns: slice, renderer: Renderer) -> None:
        self.playback, self.rows, self.columns, run = playback, rows, columns, playback.run
        self.size = columns.stop - columns.start, rows.stop - rows.start
        self.title = "  ·  ".join(setting_text(run.sim, key, value) for key, value in run.values.items())
        self.widening = 1.0
        self.view: Camera | None = None  # In place of the run's.
        self._renderer = renderer
        self._last_view: Camera | None = None

    def moment(self) -> BlendedFrame:
        """Return the playback's present moment, seen through this panel's view."""
        moment = self.playback.moment()
        view = self.view or moment.camera
        if self.widening > 1:
            fov = 2 * math.degrees(math.atan(self.widening * math.tan(math.radians(view.fov) / 2)))
            view = replace(view, fov=max(min(fov, WIDEST_FOV), view.fov))
        return dataclasses.replace(moment, camera=view)

    def picture(self, time: float, options: DrawOptions) -> Pixels:
        """Draw the run at a time of the scene."""
        self.playback.seek(time)
        (labels, caption), now = self.playback.texts(), self.moment()
        current = dataclasses.replace(now.current, caption=caption)
        options = dataclasses.replace(options, labels=labels)
        if explainer := self.playback.run.explainer:
            options = explainer.dress(options, self.playback.time, now.camera, self.size)
        texture = self._renderer.draw(now.previous, current, now.blend, now.camera, self.size, options)
        return np.frombuffer(texture.read(), "u1").reshape(self.size[1], self.size[0], 4)[
            ::-1, :, : 3 + options.transparent
        ]

    def blurred(self, time: float, seconds: float, options: DrawOptions) -> Pixels:
        """Draw the run with the shutter open for so many seconds around a time. Text stays sharp."""
        self.playback.seek(time - seconds / 2)
        moment, exposure = self.moment(), motion_blur.Exposure()
        half = motion_blur.exposure_count(moment, self._last_view or moment.camera, seconds, self.size) // 2
        self._last_view = moment.camera
        for number in range(-half, half + 1):
            picture = self.picture(time + seconds * number / (2 * half + 1), dataclasses.replace(options, text=False))
            exposure.add(picture)
            if number == 0:
                lettered = self.picture(time, options)
                is_text = (lettered != picture).any(axis=2, keepdims=True)
        return np.where(is_text, lettered, exposure.mean())


class Compositor:
    """Puts a shot's panels and titles together, and mixes their sounds. Its times are the video's."""

    def __init__(
        self, shot: Shot, size: tuple[int, int], fps: float, style: Style, renderer: Callable[[], Renderer]
    ) -> None:
        self._shot, self._size, self._fps, self._style = shot, size, fps, style
        (width, height), rows = size, len(shot.runs) // shot.columns
        places = itertools.product(_slices(height, rows), _slices(width, shot.columns))
        self.pace = Pace(shot.slow_motion, shot.start, style.speed)
        self._panels = [
            Panel(Playback(run, style, self.pace, shot.titles), *place, renderer())
            for run, place in zip(shot.runs, places, strict=True)
        ]
        self.soundtrack = Soundtrack()
        self._random = np.random.default_rng(0)
        self._frame_alike()
        lines = [panel.title for panel in self._panels]
        self._type_size = titles.type_size(lines, nominal_height((width, height // rows)), width // shot.columns)

    def _frame_alike(self) -> None:
        """Give all panels one view and one scale, so that they can be compared."""
        panels = self._panels
        aspect = panels[0].size[0] / panels[0].size[1]
        shot, action = self._shot, None
        is_free = all(panel.playback.is_free for panel in panels)
        if is_free and (shot.end > shot.start or shot.runs[0].explainer):
            action = free_camera(shot.runs, shot.start, shot.end, panels[0].size)
        for panel in panels:
            panel.playback.seek(shot.start)
        views = [framing(panel.playback.current, aspect) for panel in panels if panel.playback.unframed and not action]
        for panel in panels:
            panel.playback.framed = action or max(views, key=distance, default=Camera())
        if len(panels) > 1 and not action:
            widening = max(_widening(panel.moment(), aspect) for panel in panels)
            for panel in panels:
                panel.widening = widening

    def picture(self, time: float, quality: Quality = "high", view: Camera | None = None) -> Pixels:
        """Draw the whole picture at a time. A `view` stands in for every run's camera."""
        (width, height), video_time = self._size, time
        time = self.pace.scene_time(video_time)
        lately = time - self.pace.scene_time(video_time - CHANGE_SECONDS)
        options = DrawOptions(quality=quality, look=self._shot.look, tint_frozen=self._shot.tint_frozen)
        options = dataclasses.replace(
            options, depth_of_field=self._style.depth_of_field, transparent=self._style.transparent
        )
        whole, line = np.empty((height, width, 3 + options.transparent), "u1"), max(round(height / 360), 1)
        for panel in self._panels:
            part, panel.view = whole[panel.rows, panel.columns], view
            if self._style.blur:
                part[...] = panel.blurred(
                    time, self.pace.shutter(video_time, motion_blur.OPEN_SHARE / self._fps), options
                )
            else:
                part[...] = panel.picture(time, options)
            part[: line * bool(panel.rows.start)] = part[:, : line * bool(panel.columns.start)] = DIVIDER[
                : part.shape[2]
            ]
            notes = panel.playback.changed(lately)
            matte.draw_over(part, partial(titles.write_on, title=panel.title, notes=notes, size=self._type_size))
        matte.draw_over(whole, lambda colors: title_cards.draw_on(colors, self._shot.titles, self.pace, time))
        self._listen()
        return matte.straightened(whole)

    def pass_to(self, time: float) -> None:
        """Advance to a time and mix its sounds, without drawing."""
        for panel in self._panels:
            panel.playback.seek(self.pace.scene_time(time))
        self._listen()

    def _listen(self) -> None:
        """Add each panel's new sounds to the soundtrack, panned to where they are in the picture."""
        for panel in self._panels:
            if sounds := sorted(panel.playback.take_sounds(), key=lambda sound: -sound.energy):
                view = panel.moment().camera
                for sound in sounds:
                    x = panel.columns.start + np.clip(project(view, sound.place, *panel.size)[0], 0, panel.size[0])
                    self.soundtrack.add(
                        self.pace.video_time(sound.time),
                        sound.samples(self._random),
                        sound.energy,
                        math.dist(view.position, sound.place),
                        2 * x / self._size[0] - 1,
                    )


def _slices(length: int, count: int) -> list[slice]:
    return [slice(index * length // count, (index + 1) * length // count) for index in range(count)]


def _widening(moment: BlendedFrame, aspect: float) -> float:
    """Return how much wider a narrow panel's view must be, to take in what a picture of the usual shape would."""
    seen = project(moment.camera, scene_corners(moment.current), 0, 2)
    reach = abs(seen[seen[:, 2] > 0, 0]).max(initial=0)
    return max(min(SIDE_ROOM * float(reach), USUAL_ASPECT) / aspect, 1.0)
