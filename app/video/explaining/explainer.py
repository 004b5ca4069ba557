"""Gives each picture of a video its marks, charts and tutorial."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from app.video.explaining.charts import cards_of, clear_area, draw_cards
from app.video.explaining.survey import Survey, shows_marks
from app.video.explaining.tutorial import Tutorial
from app.video.pace import Pace
from app.video.take import Take
from app.video.title_cards import showing
from physics.geometry.arrays import Floats
from physics.model.settings import Camera
from render.marks.marks import TRAIL_SECONDS, Arrow, Marks
from render.marks.sketch import Sketch
from render.options import DrawOptions


class Explainer:
    """Draws from the survey of one panel's take. It keeps no state, so pictures may come in any order."""

    def __init__(self, take: Take, survey: Survey, alike: Sequence[Survey]) -> None:
        """`alike` are the surveys of all panels, which share their scales."""
        self._survey = survey
        self._force, self._speed = max(each.scales.force for each in alike), max(each.scales.speed for each in alike)
        # A still of one moment has the time that led up to it.
        start = take.start if take.end > take.start else max(take.start - TRAIL_SECONDS, 0)
        self._span = start, take.end if take.end > start else start + 1
        spans = {
            path: np.concatenate(
                [
                    np.array(each.curves[path].values)[each.times >= start - 1e-9]
                    for each in alike
                    if path in each.curves
                ]
            )
            for path in survey.curves
        }
        self._cards = cards_of(take.scene.charts, survey.curves, spans)
        self._titles, self._pace = take.scene.titles, Pace(take.scene.slow_motion, take.start)
        self._tutorial = survey.gestures and Tutorial(survey.gestures)

    def dress(self, options: DrawOptions, time: float, camera: Camera, size: tuple[int, int]) -> DrawOptions:
        """Return options that also draw what explains the scene at a time."""
        if not options.text:
            return options
        marks = self._marks_at(time) if self._survey.arrows else None
        return dataclasses.replace(options, marks=marks, sketch=self.sketch_at(time, camera, size))

    def sketch_at(self, time: float, camera: Camera, size: tuple[int, int]) -> Sketch:
        """Return the charts and the tutorial at a time."""
        sketch = Sketch()
        titled: dict[str, float] = {title.place: opacity for title, opacity in showing(self._titles, self._pace, time)}
        draw_cards(sketch, self._cards, self._survey.times, self._span, time, size, titled)
        if self._tutorial:
            self._tutorial.draw_sliders(sketch, time, size)
            self._tutorial.draw_pointers(sketch, time, camera, size)
        return sketch

    def clear_area(self, size: tuple[int, int]) -> Floats:
        """Return the corners of the largest part of a picture that has no chart, as shares of it."""
        draw_cards(sketch := Sketch(), self._cards, self._survey.times, self._span, self._span[0], size, {})
        return clear_area(sketch.taken, size)

    def trail_points(self, time: float) -> Floats:
        """Return the points of the trails that show at a time."""
        trails = self._marks_at(time).trails if self._survey.arrows else ()
        shown = (trail.points[(time - TRAIL_SECONDS <= trail.times) & (trail.times <= time)] for trail in trails)
        return np.vstack([np.empty((0, 3)), *shown])

    def _marks_at(self, time: float) -> Marks:
        survey, times = self._survey, self._survey.times
        step = int(np.clip(np.searchsorted(times, time + 1e-9, "right"), 1, len(times) - 1))
        share = float(np.clip((time - times[step - 1]) / (times[step] - times[step - 1]), 0, 1))
        # A force is a mean over its step, but a velocity changes within it.
        before = {arrow.slot: arrow.vector for arrow in survey.arrows[step - 1] if arrow.name == "velocity"}
        arrows = [
            Arrow(arrow.slot, arrow.name, share * arrow.vector + (1 - share) * before.get(arrow.slot, np.zeros(3)))
            if arrow.name == "velocity"
            else arrow
            for arrow in survey.arrows[step]
        ]
        trails = [trail for trail in survey.trails if trail.times[0] <= times[step] <= trail.times[-1]]
        return Marks(arrows, trails, self._force, self._speed)


def explainers_of(takes: Sequence[Take]) -> Sequence[Explainer | None]:
    """Return an explainer for each panel's take, or None for each if there is nothing to explain."""
    if not any(take.scene.charts or take.scene.tutorial or shows_marks(take) for take in takes):
        return [None] * len(takes)
    surveys = [Survey(take) for take in takes]
    return [Explainer(take, survey, surveys) for take, survey in zip(takes, surveys, strict=True)]
