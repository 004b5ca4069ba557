"""The picture of the scene, drawn again only when it would differ."""

import dataclasses
import time
from typing import Final

import moderngl

from app.video.explaining.explainer import Explainer
from app.video.live_text import LiveTexts, captioned
from app.window.common.geometry import triple
from app.window.controller.editor import Editor
from app.window.controller.gesture import gizmo_of
from app.window.document.cutting import clip_span
from app.window.recording.viewfinder import shown_time
from app.window.types.table import editor_type_of
from app.window.views.quality import BEST, LOWEST, Level, QualityGovernor
from physics.frame import Frame
from physics.model.per_node import NodeFilter, listing_of
from physics.water.readouts import buoyancies
from physics.water.view import WaterView
from render.camera import distance
from render.context import is_software
from render.marks.sketch import Sketch
from render.options import DrawOptions, Quality
from render.renderer import Renderer

# A scene is drawn at the best level once it has been still this long (s).
SETTLE_SECONDS: Final = 0.6


class SceneView:
    """Renders the viewport's picture, at the level of quality that the computer keeps up with."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.software = is_software(ctx)
        self.changing = self.redrawn = True
        self._renderer, self._texts = Renderer(ctx), LiveTexts()
        self._drawn: tuple[Frame, object, moderngl.Texture] | None = None
        self._changed_at = 0.0
        self._level = BEST  # That of the picture in hand.
        self._governor, self._governed = QualityGovernor((1, 1)), (0, (1, 1))
        self._frame_began: float | None = None  # If the last frame was drawn at the governor's level.
        self._animated = NodeFilter(lambda node: editor_type_of(node).animated)
        self._searched: tuple[object, bool] = None, False

    def discount(self, seconds: float) -> None:
        """Leave time that went on stepping out of the frame's, as no level of quality would shorten it."""
        if self._frame_began is not None:
            self._frame_began += seconds

    def picture(self, editor: Editor, size: tuple[int, int], is_framed: bool = False) -> moderngl.Texture:
        """Return the picture of the editor's scene. It is the last one again if nothing in it would differ.

        If it `is_framed` as a video, it has the captions of the cut, within that frame.
        """
        session, switches = editor.session, editor.switches
        slot = None if editor.selected == "world" else session.sim.slot_of(editor.selected)
        # Wind's streaks move with time, and so do waves.
        waves = any(len(surface.waves) for surface in session.playhead.current.view(WaterView).surfaces.values())
        timed = waves or self._is_animated(session.playhead.current)
        moment = session.playhead.current.time if timed else None
        blend = (
            1.0
            if not timed and session.playhead.previous.looks_like(session.playhead.current)
            else session.playhead.clock.blend
        )
        view: object = (
            editor.view,
            session.opening.look,
            size,
            editor.selection,
            editor.active_point,
            dataclasses.astuple(switches),
            blend,
            moment,
        )
        film_aspect = editor.recorder.aspect if is_framed else None
        lettered = captioned(session.playhead.current, session.opening.titles * is_framed, shown_time(session) + 1e-9)
        labels, caption = self._texts.filled(lettered, self._texts.read(session.sim, lettered), shown_time(session))
        gizmo = gizmo_of(editor)
        keep_clear = [triple(point) for handle in gizmo.handles for point in handle.line] if gizmo else []
        trails = [len(editor.lab.past_of(track)) for track in editor.lab.marks.tracks]
        explainer = _clip_explainer(editor) if is_framed else None
        explained = editor.lab.marks.moment, trails, explainer and (explainer, shown_time(session))
        view = view, labels, caption, keep_clear, film_aspect, explained
        self.redrawn = False
        now = time.perf_counter()
        self._time_frame(now, (id(session), size))
        self.changing = (
            self._drawn is None or self._drawn[1] != view or not self._drawn[0].looks_like(session.playhead.current)
        )
        if self.changing:
            self._changed_at = now
            self._level = self._moving_level(editor.preferences.quality, now)
        elif self._drawn and (self._level is BEST or now - self._changed_at <= SETTLE_SECONDS):
            return self._drawn[2]
        else:
            self._level = BEST
            self._governor.note_rest()
        self.redrawn, size = True, self._level.size_for(size)
        options = DrawOptions(
            quality=self._level.quality,
            look=session.opening.look,
            labels=labels,
            marks=editor.lab.marks.now(editor.lab.past_of, distance(editor.camera)),
            sketch=_framed_sketch(explainer, editor, size) if explainer else None,
            keep_clear=keep_clear,
            film_aspect=film_aspect,
            selected=slot,
            also_selected=frozenset(map(session.sim.slot_of, editor.selection[:-1])),
            active_point=editor.active_point,
            tint_frozen=switches.tint_frozen,
            collision_shapes=switches.collision_shapes,
            centers_of_mass=switches.centers_of_mass,
            velocities=switches.velocities,
            islands=switches.islands,
            joints=switches.joints,
            fields=switches.fields,
            contacts=session.sim.contact_points() if switches.contacts else None,
            buoyancies=session.sim.ask(buoyancies) if switches.buoyancies else None,
        )
        current = dataclasses.replace(session.playhead.current, caption=caption)
        texture = self._renderer.draw(session.playhead.previous, current, blend, editor.view, size, options)
        self._drawn = session.playhead.current, view, texture
        return texture

    def _time_frame(self, now: float, load: tuple[int, tuple[int, int]]) -> None:
        """Tell the governor how long the last frame took. Another scene or size starts again from the best level."""
        if load != self._governed:
            self._governor, self._governed = QualityGovernor(load[1]), load
        elif self._frame_began is not None:
            self._governor.note_frame(now - self._frame_began)
        self._frame_began = None

    def _moving_level(self, chosen: Quality | None, now: float) -> Level:
        """Return the level for a frame in motion, and start to time that frame if the governor chose it."""
        if chosen is not None:
            return BEST if chosen == "high" else LOWEST
        if self.software:
            return LOWEST
        self._frame_began = now
        return self._governor.level

    def _is_animated(self, frame: Frame) -> bool:
        if frame.nodes is not self._searched[0]:
            self._searched = frame.nodes, bool(self._animated.of(listing_of(frame.nodes)).any())
        return self._searched[1]


def _clip_explainer(editor: Editor) -> Explainer | None:
    """Return what draws the clip's charts and tutorial. A take that is being recorded has no end, so none does."""
    session, scene = editor.session, editor.session.opening
    if editor.recorder.take or not (scene.charts or scene.tutorial):
        return None
    course = session.playhead.timeline.course
    basis = course.log[-1], course.fresh[-1:], scene.charts, scene.tutorial, scene.titles, clip_span(scene)
    return editor.lab.chart_preview.explainer_for(basis, lambda: editor.recorder.clip_take(session, None))


def _framed_sketch(explainer: Explainer, editor: Editor, size: tuple[int, int]) -> Sketch:
    """Return the clip's charts and tutorial, within the video's frame in a picture of some size."""
    height = max(round(min(size[1], size[0] / editor.recorder.aspect)), 1)
    frame = max(round(height * editor.recorder.aspect), 1), height
    sketch = explainer.sketch_at(shown_time(editor.session), editor.camera, frame)
    sketch.shift((size[0] - frame[0]) // 2, (size[1] - frame[1]) // 2)
    return sketch
