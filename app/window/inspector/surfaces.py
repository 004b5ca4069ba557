"""What the Physics tab says of a body's surface: the values in force against what it touches. No ImGui."""

import math
from typing import Final, NamedTuple

from app.window.common.values import short
from app.window.document.session import Session
from app.window.types.editor_type import Note
from physics.model.bodies import Solid
from physics.model.keys import Spec
from physics.model.ragdolls import Ragdoll
from physics.rigid.readouts import SurfaceValues, Touch, combined_surface, swallowed_speed, touches
from physics.simulation import Simulation

LINGER: Final = 1.0  # s of the scene's time. What was seen is shown for so long, so that a rattle does not flicker.
MOST_TOUCHES: Final = 100
NODES_PER_FRAME: Final = 500  # A look reads every contact, so a large scene in play gets one in several frames.
NO_CONTACT: Final = "No contact yet"


class _Pair(NamedTuple):
    """A `Touch` by names, which outlast a reset."""

    name: str
    part: int
    other: str
    other_part: int


class SurfaceWatch:
    """Follows what the selected body touches.

    It remembers the colliders and not their values, so an edit shows at once: in a pause, and in mid-air.
    """

    def __init__(self) -> None:
        self.neighbors: list[tuple[str, SurfaceValues]] = []  # In the order in which they were met.
        self._subject: tuple[Session, str] | None = None
        self._seen: dict[_Pair, float] = {}  # When each last touched.
        self._swallowed, self._swallowed_at = 0.0, 0.0
        self._moment: object = None
        self._time, self._frames_to_wait = 0.0, 0

    def update(self, session: Session, name: str) -> None:
        """Look at the contacts of the node of this name, if anything has happened. Call it in each frame."""
        sim = session.sim
        if self._subject != (session, name):
            self._subject, self._seen, self.neighbors, self._swallowed = (session, name), {}, [], 0.0
            self._moment, self._frames_to_wait = None, 0
        self._frames_to_wait -= 1
        moment = sim, sim.revision, sim.steps
        if moment == self._moment or (session.playhead.playing and self._frames_to_wait > 0):
            return
        self._moment, self._frames_to_wait = moment, len(sim.nodes) // NODES_PER_FRAME
        if sim.time < self._time:
            self._seen, self._swallowed = dict.fromkeys(self._seen, -math.inf), 0.0
        self._time = sim.time
        if name != "world" and isinstance(sim.spec_of(name), Solid | Ragdoll):
            slots = [sim.slot_of(body) for body in sim.bones_of(name) or [name]]
            self._note_touches(sim, slots)
            speed = max(sim.ask(swallowed_speed, slot) for slot in slots)
            if speed or sim.time > self._swallowed_at + LINGER:
                self._swallowed, self._swallowed_at = speed, sim.time

    def _note_touches(self, sim: Simulation, slots: list[int]) -> None:
        if found := sim.ask(touches, slots, MOST_TOUCHES):
            now = {
                _Pair(sim.name_at(slot), part, sim.name_at(other), other_part): sim.time
                for slot, part, other, other_part in found
            }
            recent = [(pair, time) for pair, time in (self._seen | now).items() if time > sim.time - LINGER]
            self._seen = dict(recent[:MOST_TOUCHES])
        in_force = ((pair.other, _values_of(sim, pair)) for pair in self._seen)
        self.neighbors = list(dict.fromkeys((other, surface) for other, surface in in_force if surface))

    def summary(self, key: str) -> str:
        """Return a line on the "friction" or "restitution" in force, such as "0.49 against floor"."""
        if not self.neighbors:
            return NO_CONTACT
        names = list(dict.fromkeys(name for name, _ in self.neighbors))
        if len(names) == 2 and len(lines := self.details(key)) == 2:
            first, second = (_amount(key, [surface]) for _, surface in (self.neighbors[0], self.neighbors[-1]))
            if first != second and "static" not in first + second:
                return ", ".join(lines)
        count = "many" if len(self._seen) == MOST_TOUCHES else len(names)
        whom = " and ".join(names) if len(names) <= 2 else f"{count} bodies"
        return f"{_amount(key, [surface for _, surface in self.neighbors])} against {whom}"

    def details(self, key: str) -> list[str]:
        """Return a line for each neighbour."""
        surfaces: dict[str, list[SurfaceValues]] = {}
        for name, surface in self.neighbors:
            surfaces.setdefault(name, []).append(surface)
        return [f"{_amount(key, own)} against {name}" for name, own in surfaces.items()]

    def lost_bounce(self, sim: Simulation) -> str:
        """Return words on a hit that was too slow to bounce, or "" if there is none that would be lost again."""
        threshold = sim.settings.bounce_threshold
        is_dead = self.neighbors and not any(surface.restitution for _, surface in self.neighbors)
        if is_dead or not 0 < self._swallowed <= threshold:
            return ""
        return (
            f"A hit at {short(self._swallowed, 2)} m/s did not bounce: "
            f"the World's Bounce threshold is {short(threshold)} m/s."
        )


def idle_static_note(spec: Spec, body: Spec | None = None) -> Note | None:
    """Return a warning if the static friction of a node, or of a shape of a `body`, is below its friction."""
    static, friction = getattr(spec, "static_friction", None), getattr(spec, "friction", None)
    friction = getattr(body, "friction", 0.0) if friction is None else friction
    if static is None or static >= friction:
        return None
    return f"No effect: it is below the friction, {short(friction)}.", True


def _values_of(sim: Simulation, pair: _Pair) -> SurfaceValues | None:
    if any(name not in sim or sim.is_replaced(name) for name in (pair.name, pair.other)):
        return None
    touch = Touch(sim.slot_of(pair.name), pair.part, sim.slot_of(pair.other), pair.other_part)
    return sim.ask(combined_surface, touch, sim.settings)


def _amount(key: str, surfaces: list[SurfaceValues]) -> str:
    """Return the value of a key among some surfaces, or its range. A friction has the static one too, if it differs."""
    own, static = (_span([getattr(surface, name) for surface in surfaces]) for name in (key, "static_friction"))
    return f"{own} (static {static})" if key == "friction" and static != own else own


def _span(numbers: list[float]) -> str:
    low, high = _rounded(min(numbers)), _rounded(max(numbers))
    return low if low == high else f"{low} to {high}"


def _rounded(number: float) -> str:
    """Format a value to two digits; or to three if it is near 1 or above, or was typed so, as 0.125 is."""
    return short(number, 3 if number >= 0.95 or math.isclose(number, round(number, 3)) else 2)
