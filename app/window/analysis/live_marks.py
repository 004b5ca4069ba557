"""The arrows and trails of the bodies that `show` them, for the viewport."""

import math
from collections.abc import Callable, Sequence
from typing import Final

from app.video.explaining.bodies import Marked, Scales, arrows_of, marked_bodies
from app.window.analysis.series import CENTER, TRACK, Series
from app.window.document.session import Session
from physics.geometry.arrays import Floats
from render.marks.marks import Marks, Trail

# No speed to come is known, so the scale starts at that of a fall through this share of the distance looked at.
FALL_SHARE: Final = 0.25


class LiveMarks:
    """Follows a session's marked bodies. Their scales only grow, until the scene is changed or starts again."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: tuple[object, object, Sequence[Marked]] = None, None, ()
        self._scales = Scales()
        self._scaled_for: tuple[object, ...] = ()

    @property
    def bodies(self) -> Sequence[Marked]:
        session, frame = self._session, self._session.playhead.current
        if self._found[0] is not frame.nodes or self._found[1] is not session.explanation:
            self._found = frame.nodes, session.explanation, marked_bodies(session.sim, frame, session.explanation.shown)
        return self._found[2]

    @property
    def tracks(self) -> list[Series]:
        """The series that the trails are drawn from."""
        return [Series(body.name, TRACK) for body in self.bodies if "trail" in body.show]

    @property
    def moment(self) -> object:
        """What differs whenever the arrows may, though no body has moved."""
        sim = self._session.sim
        return self.bodies and (self.bodies, sim.steps, sim.revision)

    def now(self, past_of: Callable[[Series], Floats], distance: float) -> Marks | None:
        """Return the present marks, for a camera at some distance; or None if no body shows any."""
        if not (bodies := self.bodies):
            return None
        session, sim = self._session, self._session.sim
        basis = id(session.opening), id(session.playhead.timeline), [body.slot for body in bodies]
        if basis != self._scaled_for:
            self._scales, self._scaled_for = Scales(), basis
        arrows = arrows_of(sim, session.playhead.current, bodies)
        self._scales.note(sim.time, arrows)
        pasts = [(body, past_of(Series(body.name, TRACK))) for body in bodies if "trail" in body.show]
        trails = [Trail(body.slot, rows[:, 0], rows[:, 1:][:, CENTER], body.color) for body, rows in pasts]
        fall = math.sqrt(2 * math.hypot(*sim.settings.gravity) * FALL_SHARE * distance)
        return Marks(arrows, trails, self._scales.force_now, max(self._scales.speed, fall))
