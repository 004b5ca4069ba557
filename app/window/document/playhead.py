"""A scene in time: playing, rewinding, starting again, and changes that can be taken back."""

import copy
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Protocol, cast

from msgspec import structs

from app.video.revisions import Revision, apply_edits
from app.window.document.clock import StepClock
from app.window.document.hand import Hand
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


class Controller(Protocol):
    """A script that edits the simulation around each new step. Each method returns the edits that it has made."""

    def before_step(self, sim: Simulation, has_acted: bool) -> Sequence[Event]:
        """Act, unless it `has_acted` at this step already, before a rewind."""

    def after_step(self, sim: Simulation) -> Sequence[Event]: ...


class _Nobody:
    """The listener of a playhead that nobody watches."""

    def on_step(self) -> None:
        pass

    def on_jump(self) -> None:
        pass

    def on_news(self, sentence: str) -> None:
        pass


class Playhead:
    """Holds the simulation and the opening scene, and moves them through time: play, rewind, Reset, undo and redo.

    These invariants hold between calls:

    1. The simulation is exactly what `timeline.course` gives: its scene, played to the present step with the edits of
       its log, and then with `course.brought` and `course.fresh`. So every edit must go through `act_all` or `hand`.
    2. Fresh edits belong to the present step, and are not in the log. They enter it, and the old future is dropped,
       only when the timeline is settled: by the next step, or by a `seek` that cannot take them along.
    3. `opening` is the course's scene with every lasting edit made, those later than the present step included.
       Rewinding never changes it. It is compared by identity, and undo gives back the very object that was there.
    4. A future that starts in the past keeps the later "kept" edits, so that it still agrees with `opening`, and drops
       the later "motion". A later "tie" cannot be made at another time, so the scene starts again from `opening`.
    5. A change is all or nothing. One that is refused, or that makes no edit, leaves no step of undo and no trace.
    """

    def __init__(self, scene: Scene) -> None:
        self.opening = scene
        self.sim = Simulation(scene)
        self.timeline, self.history, self.clock = Timeline(scene, self.sim), History(), StepClock()
        self.hand = Hand()
        # While it is set, it gives edits to make before each step, as a servo does.
        self.steering: Callable[[Simulation], Sequence[Event]] | None = None
        self.controller: Controller | None = None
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
        """True if the present step is before the end of the timeline."""
        return self.sim.steps < self.timeline.course.end_step

    @property
    def builds_on_reset(self) -> bool:
        """True if Reset must build a new simulation, because the opening scene has changed since the last was built."""
        return self._beginning[0] is not self.opening

    def advance(self, elapsed: float, speed: float | None = None) -> None:
        """Let real time pass. The speed decides only how many steps are taken, never how long they are."""
        if not self.playing:
            return
        self._follow_hand()
        if count := self.clock.steps_due(elapsed, self.sim.settings.timestep / (speed or self.speed)):
            self.step(count)

    def pause(self) -> None:
        """Stop, and let go of the keys. In a pause they stay as they are, so that a change there settles nothing."""
        was_playing, self.playing = self.playing, False
        self.clock.rest()
        self.hand.let_go()
        if was_playing:
            self._follow_hand()

    def _follow_hand(self) -> None:
        """Press and lift keys as the hand has. These are edits of the timeline, but no change to save or to undo."""
        if edits := self.hand.edits(self.sim, self.timeline.course):
            if self._begin_future():
                self._jumped()
                self.tell("Bodies were joined or filled later, so the scene has started again.")
                return
            self._apply([(edit, "motion") for edit in edits])
            self.timeline.settle(self.sim)

    def _begin_future(self) -> bool:
        """Get ready for the first edit at this step, as invariant 4 says. Return whether the scene started again."""
        if self.timeline.course.fresh:
            return False
        if restarts := self._ties_after(self.sim.steps):
            self._start_again()
        else:
            self._replay_kept_edits()
        return restarts

    def step_once(self) -> None:
        """Pause, and take one step."""
        self.pause()
        self._follow_hand()
        self.step(1)

    def reset(self) -> None:
        """Start again from the opening scene, with a new timeline. The steps of undo lose their motion."""
        self._start_again()
        self.history.forget_motion(self.opening)
        self._jumped()

    def seek(self, step: int) -> None:
        """Go to a step of the timeline.

        Fresh edits come along and stay fresh if all are "kept", all can be made at that step, and no "tie" follows
        either step. Otherwise they are settled where they were made, which ends the timeline there.
        """
        timeline, sim = self.timeline, self.sim
        if step == sim.steps:
            return
        fresh = timeline.course.fresh
        if any(edit.kind != "kept" for edit in fresh) or self._ties_after(min(step, sim.steps)):
            timeline.settle(sim)
        elif fresh:
            before = self._moment("")
            timeline.go_to(sim, step)
            self._replay_kept_edits()
            if len(self._reapply(fresh)) == len(fresh):
                self._jumped()
                return
            self._return_to(before)
            timeline.settle(sim)
        timeline.go_to(sim, step)
        self._jumped()

    def undo(self, forward: bool, edit_towards: Callable[[UndoStep], None]) -> str | None:
        """Take back the last change or, if `forward`, make again the last that was taken back. Return its label.

        Afterwards `opening` is that of the step, always. If time has passed since the change, `edit_towards` is first
        asked to get there by ordinary edits, so that the scene plays on. If it raises SceneError, or no time has
        passed, the simulation and the timeline go back to the step's snapshot, or start again if it has none.
        """
        if (moment := self.history.next(forward)) is None:
            return None
        now = self._moment("")
        if moment.presents:
            self._present(moment.opening)
        elif not (self.has_played_since(moment) and self._change_to(moment, edit_towards)):
            self._return_to(moment)
            self._jumped()
        self.history.swap(replace(now, step=self.sim.steps), forward)
        return moment.label

    def has_played_since(self, moment: UndoStep) -> bool:
        """Return whether time has moved on from where a step of undo left it. A rewind in a pause does not count."""
        return self.sim.steps != moment.step if self.playing else self.sim.steps > moment.step

    def _change_to(self, moment: UndoStep, edit_towards: Callable[[UndoStep], None]) -> bool:
        """Try to reach a step's opening scene by edits, and leave time alone. Return whether that could be done."""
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
        """Make another scene the opening scene and start it, as a change that can be undone."""
        sim, before = Simulation(scene), self._moment(label)
        self.history.note(before)
        self.opening, self.sim, self.timeline = scene, sim, Timeline(scene, sim)
        self._beginning = scene, self.timeline.start.snapshot
        self._jumped()

    def present(self, label: str, **keys: object) -> None:
        """Set keys of the opening scene that only pictures read, as a step of undo. The timeline is left alone."""
        if (opening := structs.replace(self.opening, **keys)) == self.opening:
            return
        if not self.history.continues(label):
            self.history.note(replace(self._moment(label), step=self.sim.steps, presents=True))
        self._present(opening)

    def _present(self, opening: Scene) -> None:
        if not self.builds_on_reset and opening.camera is self.opening.camera:  # A snapshot holds its camera.
            self._beginning = opening, self._beginning[1]
        self.opening = opening

    @contextmanager
    def changing(self, label: str) -> Iterator[None]:
        """Make the edits within a `with` block one step of undo, which any exception takes back.

        A nested block joins the outer one. The first change at a step begins a new future, as invariant 4 says. A block
        that continues a drag takes no snapshot, so if it fails half way, what it did stays in the drag's step.
        """
        if self._changing:
            yield
            return
        course, opening = self.timeline.course, self.opening
        before = None if self.history.continues(label) else self._moment(label)
        restarts = self._begin_future()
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
            self.tell("Bodies were joined or filled later, so the scene has started again with your change.")

    def act_all(self, edits: Sequence[tuple[Event, EditKind]]) -> None:
        """Apply edits to the simulation, and note those that succeeded as fresh. The opening scene is left alone."""
        if not edits:
            return
        first = edits[0][0]
        with self.changing("Change the events" if isinstance(first, Revision) else first.action.capitalize()):
            self._apply(edits)

    def _apply(self, edits: Sequence[tuple[Event, EditKind]]) -> None:
        step, now, done = self.sim.steps, self.sim.time, list[int]()
        try:
            apply_edits(self.sim, (edit for edit, _ in edits), done.append)
        finally:
            self.timeline.note([LoggedEdit(step, now, edit, kind) for edit, kind in edits[: sum(done)]])

    def _note_made(self, edits: Sequence[Event], kind: EditKind) -> None:
        self.timeline.note([LoggedEdit(self.sim.steps, self.sim.time, edit, kind) for edit in edits])
        self.timeline.settle(self.sim)

    def resume(self, scene: Scene, edits: Sequence[LoggedEdit], snapshot: Snapshot) -> None:
        """Go on from a snapshot that a scene came to by some edits. `opening` must be that scene with the kept ones."""
        self.sim = Simulation(scene)
        self.timeline = Timeline(scene, self.sim)
        self._apply([(edit.event, edit.kind) for edit in edits if edit.event and edit.step == 0])
        self.timeline.settle(self.sim)
        self.sim.restore(snapshot)
        if self.sim.steps:
            self.timeline.skip_ahead(self.sim, [edit for edit in edits if edit.step])
        self._jumped()

    def twin(self, listener: PlayheadListener) -> tuple["Playhead", Snapshot]:
        """Return a copy to be changed on another thread, and a snapshot.

        That thread must first give the copy a simulation of its own, resumed from the snapshot.
        """
        twin, snapshot = copy.copy(self), self.sim.snapshot()
        twin.timeline, twin.history, twin.clock = self.timeline.copy(), self.history.copy(), StepClock()
        twin.hand, twin.steering, twin.controller = Hand(), None, None
        twin.listen(listener)
        return twin, snapshot

    def take_over(self, twin: "Playhead", snapshot: Snapshot, jumped: bool) -> None:
        """Become what a twin has become. This playhead must not have changed since the twin was made."""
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
        """Return the present state, as a step of undo."""
        return UndoStep(label, self.opening, (self.sim.snapshot(), self.timeline.course, self.timeline.start))

    def _return_to(self, moment: UndoStep) -> None:
        """Go back to the state in a step of undo, or to its start if it has lost its motion."""
        self.opening = moment.opening
        if moment.motion is None:
            self._start_again()
        else:
            self.sim.restore(moment.motion[0])
            self.timeline.switch_course(*moment.motion[1:])
        self.current = self.sim.frame()

    def _start_again(self) -> None:
        if self.builds_on_reset:
            self.sim = Simulation(self.opening)
        else:
            self.sim.restore(self._beginning[1])
        self.timeline = Timeline(self.opening, self.sim)
        self._beginning = self.opening, self.timeline.start.snapshot

    def _jumped(self) -> None:
        self.hand.let_go()
        self.clock.rest()
        self.previous = self.current = self.sim.frame()
        self._listener.on_jump()

    def _ties_after(self, step: int) -> bool:
        """Return whether the log has a "tie" later than a step."""
        return any(edit.kind == "tie" for edit in self.timeline.course.after(step))

    def _replay_kept_edits(self) -> None:
        """Begin a new future here: apply the later "kept" edits, and the later releases, so that no grab stays held."""
        course = self.timeline.course
        later = course.after(self.sim.steps)
        wanted = [edit for edit in later if edit.kind == "kept" or (edit.event and edit.event.release)]
        brought = self._reapply(wanted)
        if brought or course.brought:
            self.timeline.course = replace(course, brought=brought)

    def _reapply(self, edits: Sequence[LoggedEdit]) -> tuple[LoggedEdit, ...]:
        """Apply edits again, and return those that could be.

        One may be about what an event or a break has yet to make.
        """
        done: list[int] = []
        with suppress(SceneError):
            apply_edits(self.sim, (cast(Event, edit.event) for edit in edits), done.append)
        made = list(edits[: sum(done)])
        for edit in edits[sum(done) :]:
            with suppress(SceneError):
                apply_edits(self.sim, [cast(Event, edit.event)])
                made.append(edit)
        return tuple(made)

    def step(self, count: int) -> None:
        """Settle the fresh edits, and take some steps. Through the past they repeat what happened."""
        started, sim, timeline = time.perf_counter(), self.sim, self.timeline
        timeline.settle(sim)
        self._listener.on_step()
        for left in reversed(range(count)):
            if count > 1 and not left:
                self.current = sim.frame()
            if self.steering and (edits := self.steering(sim)):
                self._apply([(edit, "motion") for edit in edits])
                timeline.settle(sim)
            controller = None if self.rewound else self.controller
            if controller:
                now = timeline.course.after(sim.steps - 1)
                self._note_made(controller.before_step(sim, any(edit.kind == "control" for edit in now)), "control")
            timeline.step(sim)
            if controller:
                self._note_made(controller.after_step(sim), "motion")
            self._listener.on_step()
        self.previous, self.current = self.current, sim.frame()
        self.clock.note_cost(count, time.perf_counter() - started)
