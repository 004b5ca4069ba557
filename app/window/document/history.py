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
    """The state on one side of a change, to which undo or redo goes back."""

    label: str  # Of the change that it comes before or, for redo, after.
    opening: Scene
    motion: tuple[Snapshot, Course, Checkpoint] | None  # Without it, the scene starts again.
    step: int = 0  # Where the change, or its undoing, left the simulation.
    presents: bool = False  # The change is to what only pictures read, so the simulation stays as it is.


class History:
    """The stacks of undo and redo.

    Every step has its opening scene. Only the newest have their motion too: once a step has lost it, so have all that
    are further from the present. A step with no motion is dropped if its opening scene is that of the next one.
    """

    def __init__(self) -> None:
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self.drag: object = None  # Stands for one press of the pointer, while that lasts.
        self._open: tuple[str, object] | None = None

    def copy(self) -> "History":
        """Return a history whose stacks can change without changing these."""
        other = copy.copy(self)
        other.done, other.undone = list(self.done), list(self.undone)
        return other

    def set_dragging(self, dragging: bool) -> None:
        """Say whether the pointer is held down. While it is, changes with one label make one step."""
        self.drag = (self.drag or object()) if dragging else None

    def continues(self, label: str) -> bool:
        """Return whether a change with this label belongs to the step that the present drag has opened."""
        return self.drag is not None and self._open == (label, self.drag)

    def note(self, before: UndoStep) -> None:
        """Push the state before a new change, and forget all that could be redone."""
        self.undone.clear()
        self._open = before.label, self.drag
        _push(self.done, before)

    def next(self, forward: bool) -> UndoStep | None:
        """Return the step that undo or, if `forward`, redo would go to."""
        moments = self.undone if forward else self.done
        return moments[-1] if moments else None

    def swap(self, now: UndoStep, forward: bool) -> None:
        """Pop the `next` step, and push the state that was left onto the other stack, for the way back."""
        source, other = (self.undone, self.done) if forward else (self.done, self.undone)
        self._open, moment = None, source.pop()
        _push(other, replace(now, label=moment.label, presents=moment.presents))

    def forget_motion(self, opening: Scene) -> None:
        """Take the motion from every step, as Reset does. Steps that only moved things are dropped."""
        self._open = None
        for moments in (self.done, self.undone):
            _strip(moments, len(moments), opening)


def _push(moments: list[UndoStep], moment: UndoStep) -> None:
    """Push a step, and take the motion from the oldest ones if the snapshots exceed the budget."""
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
    """Take the motion from the first `count` steps. `following` is the opening scene that comes after them."""
    nearer = [*(moment.opening for moment in moments[1:count]), following]
    moments[:count] = [
        replace(moment, step=0, motion=None)
        for moment, opening in zip(moments[:count], nearer, strict=False)
        if moment.opening is not opening
    ]
