"""The recent past of a simulation: a log of its edits, and snapshots from which any step can be reached again."""

import bisect
import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Final, Literal

import msgspec
import numpy as np

from app.video.revisions import Revision, apply_edits
from physics.model.events import Event
from physics.model.scene import Scene
from physics.simulation import Simulation, Snapshot, size_of

BUDGET: Final = 400_000_000  # Bytes of snapshots.
# The past that is always kept (s), and the past that is kept while there is room.
LEAST_SPAN: Final = 60.0
MOST_SPAN: Final = 300.0
CHECKPOINT_SECONDS: Final = 0.25
# More edits than this in one step, as a slider makes in a pause, get a snapshot so that they are not made again.
MOST_REPLAYED: Final = 8

# What becomes of an edit when the user goes back to before it and changes something. One that is "kept" is made again
# there, and a "motion" is forgotten. A "tie" holds bodies as they lay then, so it cannot be made at another time.
# A "control" is a motion that a script made before a step.
EditKind = Literal["kept", "motion", "tie", "control"]
_STEP: Final = attrgetter("step")


class LoggedEdit(msgspec.Struct, frozen=True, eq=False, gc=False):
    """An edit in the log. It acts once `step` steps have been taken, before the next.

    It is made anew for each course and compared by identity, so it stands for all that came before it too.
    """

    step: int
    time: float
    event: Event | None  # None starts a log.
    kind: EditKind = "motion"


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A snapshot at a step. It is valid for any course whose log has `last_edit` as its last up to that step."""

    step: int
    time: float
    snapshot: Snapshot  # After the edits of its step.
    size: int
    last_edit: LoggedEdit


@dataclass(frozen=True, eq=False)
class Course:
    """One way that the scene has gone: where it started, and its edits in the order of their steps. It never changes.

    Edits that have not been played yet stay out of the log, so that the old future is not lost.
    """

    scene: Scene  # What the first step was built from.
    log: tuple[LoggedEdit, ...]
    end_step: int
    end_time: float
    brought: tuple[LoggedEdit, ...] = ()  # Made again at the present step, from later in the log.
    fresh: tuple[LoggedEdit, ...] = ()  # The user's, since the last step.

    def after(self, step: int) -> tuple[LoggedEdit, ...]:
        """Return the logged edits that are later than a step."""
        return self.log[bisect.bisect_right(self.log, step, key=_STEP) :]

    def at(self, step: int) -> list[Event]:
        """Return the events of the edits that are logged at a step."""
        if self.log[-1].step < step:
            return []
        edits = self.log[bisect.bisect_left(self.log, step, key=_STEP) : bisect.bisect_right(self.log, step, key=_STEP)]
        return [edit.event for edit in edits if edit.event is not None]

    def settled(self, sim: Simulation) -> "Course":
        """Return the course with the present step's edits in its log, and without the future that it had."""
        if not self.fresh:
            return self
        past = self.log[: len(self.log) - len(self.after(sim.steps))]
        made = (_made_in(sim, edit) for edit in (*self.brought, *self.fresh))
        return Course(self.scene, (*past, *made), sim.steps, sim.time)

    def leads_to(self, checkpoint: Checkpoint) -> bool:
        """Return whether playing this course reaches a checkpoint's state."""
        count = bisect.bisect_right(self.log, checkpoint.step, key=_STEP)
        return count > 0 and self.log[count - 1] is checkpoint.last_edit and checkpoint.step <= self.end_step

    def parts_from(self, other: "Course") -> int | None:
        """Return the first step at which two logs differ, or None if they do not."""
        ours, theirs = self.log, other.log
        shared = bisect.bisect(range(min(len(ours), len(theirs))), False, key=lambda at: ours[at] is not theirs[at])
        return min((log[shared].step for log in (ours, theirs) if shared < len(log)), default=None)

    def step(self, sim: Simulation) -> None:
        """Take a step as it was taken before, with the edits that followed it."""
        sim.step()
        apply_edits(sim, self.at(sim.steps))


def _made_in(sim: Simulation, edit: LoggedEdit) -> LoggedEdit:
    event = edit.event.made_in(sim) if isinstance(edit.event, Revision) else edit.event
    return LoggedEdit(sim.steps, sim.time, event, edit.kind)


class Timeline:
    """The present course, and checkpoints along it from which any of its recent steps can be reached.

    The checkpoints are in the order of their steps, there is always one, and the course leads to each. The engine is
    deterministic, so playing on from one repeats the run to the byte.
    """

    def __init__(self, scene: Scene, sim: Simulation, budget: int = BUDGET) -> None:
        self.course = Course(scene, (LoggedEdit(0, 0.0, None),), 0, 0.0)
        self.checkpoints: list[Checkpoint] = []
        self._budget = budget
        self._keep(sim)

    @property
    def size(self) -> int:
        """The bytes that its snapshots take."""
        return sum(checkpoint.size for checkpoint in self.checkpoints)

    @property
    def start(self) -> Checkpoint:
        """The earliest checkpoint, which is as far back as one can rewind."""
        return self.checkpoints[0]

    def checkpoint_for(self, step: int) -> Checkpoint:
        """Return the last checkpoint at or before a step, or else the first."""
        return self.checkpoints[max(bisect.bisect_right(self.checkpoints, step, key=_STEP) - 1, 0)]

    def step_at(self, time: float) -> int:
        """Return the step, of those that it holds, that is nearest to a time."""
        times = [*(checkpoint.time for checkpoint in self.checkpoints), self.course.end_time]
        return round(float(np.interp(time, times, [*map(_STEP, self.checkpoints), self.course.end_step])))

    def note(self, edits: Sequence[LoggedEdit]) -> None:
        """Add edits to the course's fresh ones."""
        if edits:
            self.course = replace(self.course, fresh=(*self.course.fresh, *edits))

    def copy(self) -> "Timeline":
        """Return a timeline that can change without changing this one."""
        other = copy.copy(self)
        other.checkpoints = list(self.checkpoints)
        return other

    def settle(self, sim: Simulation) -> None:
        """Move the fresh edits into the log, and drop the old future and its checkpoints."""
        if not self.course.fresh:
            return
        self.course = self.course.settled(sim)
        # One at this very step is taken anew, or a drag that edits in every step would leave none.
        had_one = self.checkpoint_for(sim.steps).step == sim.steps
        del self.checkpoints[bisect.bisect_left(self.checkpoints, sim.steps, key=_STEP) :]
        if had_one or not self.checkpoints or len(self.course.at(sim.steps)) > MOST_REPLAYED:
            self._keep(sim)

    def step(self, sim: Simulation) -> None:
        """Take a step, and a checkpoint if one is due. Through the past it repeats what happened."""
        ahead = self.checkpoint_for(sim.steps + 1)
        if ahead.step == sim.steps + 1 and len(self.course.at(ahead.step)) > MOST_REPLAYED:
            sim.restore(ahead.snapshot)
        else:
            self.course.step(sim)
        if sim.steps > self.course.end_step:
            self.course = Course(self.course.scene, self.course.log, sim.steps, sim.time)
        last = self.checkpoint_for(sim.steps)
        if sim.time - last.time >= max(CHECKPOINT_SECONDS, LEAST_SPAN * last.size / self._budget) - 1e-9:
            self._keep(sim)

    def go_to(self, sim: Simulation, step: int) -> None:
        """Put the simulation at a step, as it was then: without the edits that are not settled."""
        step = min(max(step, self.start.step), self.course.end_step)
        checkpoint = self.checkpoint_for(step)
        if self.course.fresh or not checkpoint.step <= sim.steps <= step:
            sim.restore(checkpoint.snapshot)
        while sim.steps < step:
            self.step(sim)

    def switch_course(self, course: Course, start: Checkpoint) -> None:
        """Go over to another course, which has its own first checkpoint and may share others with this one."""
        self.course = course
        self.checkpoints = [
            start,
            *(each for each in self.checkpoints if each.step > start.step and course.leads_to(each)),
        ]

    def skip_ahead(self, sim: Simulation, edits: Sequence[LoggedEdit]) -> None:
        """Take note that the simulation has been played elsewhere, with some edits, to where it now stands."""
        self.course = Course(self.course.scene, (*self.course.log, *edits), sim.steps, sim.time)
        if sim.time > MOST_SPAN:
            self.checkpoints.clear()
        self._keep(sim)

    def _keep(self, sim: Simulation) -> None:
        """Take a checkpoint, and thin out the others to fit the span and the budget."""
        snapshot, log, frames = sim.snapshot(), self.course.log, self.checkpoints
        last_edit = log[bisect.bisect_right(log, sim.steps, key=_STEP) - 1]
        bisect.insort(frames, Checkpoint(sim.steps, sim.time, snapshot, size_of(snapshot), last_edit), key=_STEP)
        while len(frames) > 1 and sim.time - frames[1].time >= MOST_SPAN:
            del frames[0]
        while len(frames) > 2 and self.size > self._budget:
            if sim.time - frames[1].time >= LEAST_SPAN:
                del frames[0]
            else:  # The one that is missed least.
                del frames[min(range(1, len(frames) - 1), key=lambda at: frames[at + 1].step - frames[at - 1].step)]
