"""A scene in time: playing, rewinding, starting again, and changes that can be taken back."""

import copy
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Protocol, cast

from app.window.document.clock import StepClock
from app.window.document.history import History, UndoStep
from app.window.document.timeline import EditKind, LoggedEdit, Timeline
from physics.errors import SceneError
from physics.model.events import Event
from physics.model.scene import Scene
from physics.simulation import Simulation, Snapshot


class PlayheadListener(Protocol):
    """Hears what a playhead does."""

    def on_step(self) -> None:
        """Hear that the simulation is in a state of the timeline: before some steps, and after each."""

    def on_jump(self) -> None:
        """Hear that time has jumped to where it is now, as in a rewind or a Reset."""

    def on_news(self, sentence: str) -> None:
        """Hear of a side effect of a change that the user should be told about."""


class _Nobody:
    """The listener of a playhead that nobody watches."""

    def on_step(self) -> None:
        pass

    def on_jump(self) -> None:
        pass

    def on_news(self, sentence: str) -> None:
        pass


class Playhead:
    """Holds the simulation and the opening state that Reset returns to. Neither changes outside `changing`."""

    def __init__(self, scene: Scene) -> None:
        self.opening = scene
        self.sim = Simulation(scene)
        self.timeline, self.history, self.clock = Timeline(scene, self.sim), History(), StepClock()
        self.playing = True
        self.speed = 1.0
        self._listener: PlayheadListener = _Nobody()
        self._beginning: tuple[Scene, Snapshot] = scene, self.timeline.start.snapshot
        self._changing = self._quiet = False
        self.previous = self.current = self.sim.frame()

    def listen(self, listener: PlayheadListener) -> None:
        """Make `listener` the one that hears of steps, jumps and news, in place of any before it."""
        self._listener = listener

    def tell(self, sentence: str) -> None:
        """Pass news to the listener, unless it comes from the edits that an undo makes."""
        if not self._quiet:
            self._listener.on_news(sentence)

    @property
    def rewound(self) -> bool:
        return self.sim.steps < self.timeline.course.end_step

    @property
    def builds_on_reset(self) -> bool:
        return self._beginning[0] is not self.opening

    def advance(self, elapsed: float) -> None:
        """Lets real time pass. The speed decides only how many steps are taken, never how long they are."""
        if self.playing and (count := self.clock.steps_due(elapsed, self.sim.settings.timestep / self.speed)):
            self.step(count)

    def pause(self) -> None:
        self.playing = False
        self.clock.rest()

    def step_once(self) -> None:
        self.pause()
        self.step(1)

    def reset(self) -> None:
        self._start_again()
        self.history.forget_motion(self.opening)
        self._jumped()

    def seek(self, step: int) -> None:
        """Goes to a step of the timeline. Changes to keys that have not been played yet come along."""
        timeline, sim = self.timeline, self.sim
        if step == sim.steps:
            return
        fresh = timeline.course.fresh
        if any(edit.kind != "kept" for edit in fresh) or self._ties_after(min(step, sim.steps)):
            timeline.settle(sim)
        elif fresh:
            before = self._moment("")
            timeline.go_to(sim, step)
            self._bring_back()
            if len(self._make_again(fresh)) == len(fresh):
                self._jumped()
                return
            self._return_to(before)
            timeline.settle(sim)
        timeline.go_to(sim, step)
        self._jumped()

    def undo(self, forward: bool, edit_towards: Callable[[UndoStep], None]) -> str | None:
        """Takes back the last change, or makes again the last that was taken back. Returns its label."""
        if (moment := self.history.next(forward)) is None:
            return None
        now = self._moment("")
        if not (self.has_played_since(moment) and self._change_to(moment, edit_towards)):
            self._return_to(moment)
            self._jumped()
        self.history.swap(replace(now, step=self.sim.steps), forward)
        return moment.label

    def has_played_since(self, moment: UndoStep) -> bool:
        return self.sim.steps != moment.step if self.playing else self.sim.steps > moment.step

    def _change_to(self, moment: UndoStep, edit_towards: Callable[[UndoStep], None]) -> bool:
        """Gives the scene that moment's opening state, and leaves time alone. Says whether that could be done."""
        if self._ties_after(self.sim.steps):
            return False
        history, self.history, self._quiet = self.history, History(), True
        try:
            with self.changing(moment.label):
                edit_towards(moment)
        except SceneError:
            return False
        finally:
            self.history, self._quiet = history, False
        self.opening = moment.opening
        return True

    def start_from(self, scene: Scene, label: str) -> None:
        """Makes another scene the opening state, as a change that can be undone."""
        sim, before = Simulation(scene), self._moment(label)
        self.history.note(before)
        self.opening, self.sim, self.timeline = scene, sim, Timeline(scene, sim)
        self._beginning = scene, self.timeline.start.snapshot
        self._jumped()

    @contextmanager
    def changing(self, label: str) -> Iterator[None]:
        """What is done within is one step of undo, and is taken back if it raises SceneError."""
        if self._changing:
            yield
            return
        course, opening = self.timeline.course, self.opening
        before = None if self.history.continues(label) else self._moment(label)
        if restarts := not course.fresh and self._ties_after(self.sim.steps):
            self._start_again()
        elif not course.fresh:
            self._bring_back()
        self._changing, stands = True, False
        try:
            yield
            stands = len(self.timeline.course.fresh) > len(course.fresh)
        finally:
            self._changing = False
            if not stands and before and self.timeline.course is not course:
                self._return_to(before)
            elif self.timeline.course is course:
                self.opening = opening
            else:
                self.current = self.sim.frame()
        if stands and before:
            self.history.note(replace(before, step=self.sim.steps))
        if stands and restarts:
            self._jumped()
            self.tell("Bodies were joined after that moment, so the scene has started again with your change.")

    def act_all(self, edits: Sequence[tuple[Event, EditKind]]) -> None:
        if not edits:
            return
        with self.changing(edits[0][0].action.capitalize()):
            step, now, done = self.sim.steps, self.sim.time, list[int]()
            try:
                self.sim.apply_all((edit for edit, _ in edits), done.append)
            finally:
                self.timeline.note([LoggedEdit(step, now, edit, kind) for edit, kind in edits[: sum(done)]])

    def twin(self, listener: PlayheadListener) -> tuple["Playhead", Snapshot]:
        """A copy to be changed on another thread, which must first give it a simulation of the snapshot."""
        twin, snapshot = copy.copy(self), self.sim.snapshot()
        twin.timeline, twin.history, twin.clock = self.timeline.copy(), self.history.copy(), StepClock()
        twin.listen(listener)
        return twin, snapshot

    def take_over(self, twin: "Playhead", snapshot: Snapshot, jumped: bool) -> None:
        """Becomes what its twin has become."""
        self.sim.restore(snapshot)
        twin.history.drag = self.history.drag
        self.opening, self.history, self._beginning = twin.opening, twin.history, twin._beginning
        if twin.timeline.course.log[0] is self.timeline.course.log[0]:
            self.timeline.course, self.timeline.checkpoints = twin.timeline.course, twin.timeline.checkpoints
        else:
            self.timeline = twin.timeline
        self.current = self.sim.frame()
        if jumped:
            self._jumped()

    def _moment(self, label: str) -> UndoStep:
        return UndoStep(label, self.opening, (self.sim.snapshot(), self.timeline.course, self.timeline.start))

    def _return_to(self, moment: UndoStep) -> None:
        self.opening = moment.opening
        if moment.motion is None:
            self._start_again()
        else:
            self.sim.restore(moment.motion[0])
            self.timeline.take_up(*moment.motion[1:])
        self.current = self.sim.frame()

    def _start_again(self) -> None:
        if self.builds_on_reset:
            self.sim = Simulation(self.opening)
        else:
            self.sim.restore(self._beginning[1])
        self.timeline = Timeline(self.opening, self.sim)
        self._beginning = self.opening, self.timeline.start.snapshot

    def _jumped(self) -> None:
        self.clock.rest()
        self.previous = self.current = self.sim.frame()
        self._listener.on_jump()

    def _ties_after(self, step: int) -> bool:
        return any(edit.kind == "tie" for edit in self.timeline.course.after(step))

    def _bring_back(self) -> None:
        """A new future starts with what Reset would keep of the old one, and with nothing left hanging in the hand."""
        course = self.timeline.course
        later = course.after(self.sim.steps)
        wanted = [edit for edit in later if edit.kind == "kept" or (edit.event and edit.event.release)]
        brought = self._make_again(wanted)
        if brought or course.brought:
            self.timeline.course = replace(course, brought=brought)

    def _make_again(self, edits: Sequence[LoggedEdit]) -> tuple[LoggedEdit, ...]:
        """Returns those that could be. What one is about may be something that an event or a break has yet to make."""
        done: list[int] = []
        with suppress(SceneError):
            self.sim.apply_all((cast(Event, edit.event) for edit in edits), done.append)
        made = list(edits[: sum(done)])
        for edit in edits[sum(done) :]:
            with suppress(SceneError):
                self.sim.apply(cast(Event, edit.event))
                made.append(edit)
        return tuple(made)

    def step(self, count: int) -> None:
        started, sim, timeline = time.perf_counter(), self.sim, self.timeline
        timeline.settle(sim)
        self._listener.on_step()
        for left in reversed(range(count)):
            if count > 1 and not left:
                self.current = sim.frame()
            timeline.step(sim)
            self._listener.on_step()
        self.previous, self.current = self.current, sim.frame()
        self.clock.note_cost(count, time.perf_counter() - started)
