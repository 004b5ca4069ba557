"""Turns the time between frames into whole steps."""

from typing import Final

# A longer gap between frames is a stall, such as a dragged window: it is skipped, not caught up with.
LONGEST_FRAME: Final = 0.25
# Stepping may take this long in a frame (s), or as long as drawing does, so that the window keeps answering.
LEAST_BUDGET: Final = 0.02
MOST_BUDGET: Final = 0.08
PACE_WINDOW: Final = 1.0


class StepClock:
    """An accumulator that drops the time it cannot afford, so slow steps never lead to more steps."""

    def __init__(self) -> None:
        self.blend = 1.0  # How far the picture is from the last step but one to the last.
        self.pace = 1.0  # Simulated time over real time, lately.
        self.step_cost: float | None = None
        self._spent = 0.0
        self._real = self._lost = 0.0

    def steps_due(self, elapsed: float, timestep: float) -> int:
        """Return how many steps to take for a frame that comes `elapsed` seconds after the last."""
        counted = min(elapsed, LONGEST_FRAME)
        budget = min(max(counted - self._spent, LEAST_BUDGET), MOST_BUDGET)
        affordable = max(1, int(budget / self.step_cost)) if self.step_cost else 1
        owed = self.blend + counted / timestep
        count = min(int(owed), affordable)
        self.blend = min(owed - count, 1.0)
        self._spent = 0.0
        self._note_pace(elapsed, elapsed - counted + (owed - count - self.blend) * timestep)
        return count

    def note_cost(self, count: int, seconds: float) -> None:
        """Take note of how long some steps took, which limits how many later frames take."""
        self._spent = seconds
        cost = max(seconds / count, 1e-7)
        self.step_cost = cost if self.step_cost is None else (self.step_cost + cost) / 2

    def rest(self) -> None:
        """Show the last step itself, and go on from there."""
        self.blend = self.pace = 1.0
        self._real = self._lost = 0.0

    def _note_pace(self, elapsed: float, lost: float) -> None:
        self._real += elapsed
        self._lost += lost
        if self._real >= PACE_WINDOW:
            self.pace = 1 - self._lost / self._real
            self._real = self._lost = 0.0
