"""Undo and redo. A step is the moment before a change: the opening scene and, while there is room, the simulation."""

import copy
from dataclasses import dataclass, replace
from typing import Final

from app.window.document.timeline import Checkpoint, Course
from physics.model.scene import Scene
from physics.simulation import Snapshot, size_of

MOST_STEPS: Final = 1000
BUDGET: Final = 100_000_000  # Bytes of snapshots, each way.


@dataclass(frozen=True, eq=False)
class UndoStep:
    label: str  # Of the change that it comes before or, for redo, after.
    opening: Scene
    motion: tuple[Snapshot, Course, Checkpoint] | None  # Without it, the scene starts again.
    step: int = 0  # Where the change, or its undoing, left the simulation.


class History:
    def __init__(self) -> None:
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self.drag: object = None  # Stands for one press of the pointer, while that lasts.
        self._open: tuple[str, object] | None = None

    def copy(self) -> "History":
        other = copy.copy(self)
        other.done, other.undone = list(self.done), list(self.undone)
        return other

    def set_dragging(self, dragging: bool) -> None:
        """While the pointer is held down, changes with one label make one step."""
        self.drag = (self.drag or object()) if dragging else None

    def continues(self, label: str) -> bool:
        return self.drag is not None and self._open == (label, self.drag)

    def note(self, before: UndoStep) -> None:
        self.undone.clear()
        self._open = before.label, self.drag
        _push(self.done, before)

    def next(self, forward: bool) -> UndoStep | None:
        """Where undo, or redo, would go."""
        moments = self.undone if forward else self.done
        return moments[-1] if moments else None

    def swap(self, now: UndoStep, forward: bool) -> None:
        """Gives up the `next` moment, and keeps the one that was left for the way back."""
        source, other = (self.undone, self.done) if forward else (self.done, self.undone)
        self._open, moment = None, source.pop()
        _push(other, replace(now, label=moment.label))

    def forget_motion(self, opening: Scene) -> None:
        """After Reset, steps go from start to start, and those that only moved things are gone."""
        self._open = None
        for moments in (self.done, self.undone):
            _strip(moments, len(moments), opening)


def _push(moments: list[UndoStep], moment: UndoStep) -> None:
    moments.append(moment)
    del moments[:-MOST_STEPS]
    size = 0
    for index in reversed(range(len(moments))):
        if (motion := moments[index].motion) is None:
            return
        size += size_of(motion[0]) + motion[2].size
        if size > BUDGET and index + 1 < len(moments):
            _strip(moments, index + 1, moments[index + 1].opening)
            return


def _strip(moments: list[UndoStep], count: int, following: Scene) -> None:
    """Takes the motion from the first `count`."""
    nearer = [*(moment.opening for moment in moments[1:count]), following]
    moments[:count] = [
        replace(moment, step=0, motion=None)
        for moment, opening in zip(moments[:count], nearer, strict=False)
        if moment.opening is not opening
    ]
