"""The keys that the user holds down to drive a scene, and the edits that tell the simulation of them."""

import itertools
import math

from app.window.document.timeline import Course
from physics.model.events import Event
from physics.simulation import Simulation


class Hand:
    """Notes keys as they go down and up. However short a tap is, it lasts for a step."""

    def __init__(self) -> None:
        self._held: set[str] = set()
        self._struck: dict[str, None] = {}  # Not yet told, in order.
        self._told_at: dict[str, int] = {}

    def press(self, key: str) -> None:
        self._held.add(key)
        self._struck[key] = None

    def lift(self, key: str) -> None:
        self._held.discard(key)

    def let_go(self) -> None:
        """Let go of every key. One that is still down must be pressed again."""
        self._held, self._struck, self._told_at = set(), {}, {}

    def edits(self, sim: Simulation, course: Course) -> list[Event]:
        """Return the lifts and presses that make a simulation's keys the hand's.

        Through the past there are none, and the keys play as they did, until one is pressed or something is changed.
        """
        if not self._struck and (not sim.keys_down or (sim.steps < course.end_step and not course.fresh)):
            return []
        struck, self._struck = self._struck, {}
        lifts = [
            Event(lift=key)
            for key in _held_by_hand(sim, course)
            if key in struck or (key not in self._held and self._told_at.get(key) != sim.steps)
        ]
        self._told_at |= dict.fromkeys(struck, sim.steps)
        return [*lifts, *(Event(press=key, hold=True) for key in struck)]


def _held_by_hand(sim: Simulation, course: Course) -> list[str]:
    """Return the keys that are down by an edit, and not by the scene's own events."""
    unknown = {key for key, until in sim.schedule.down.items() if until == math.inf}
    held, past = set(), course.log[: len(course.log) - len(course.after(sim.steps))] if unknown else ()
    for event in (edit.event for edit in itertools.chain(reversed(course.fresh), reversed(past)) if edit.event):
        if not unknown:
            break
        if event.press in unknown:
            held.add(event.press)
        unknown -= {event.press, event.lift}
    return [key for key in sim.keys_down if key in held]
