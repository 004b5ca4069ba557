"""Opens the window on a script's world, with its controller running."""

import logging
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from app.commands.open_window import check_display
from app.video.revisions import Revision
from app.window.document.timeline import LoggedEdit
from app.window.main import run
from ballast.stepping import OnStep, Source, check_callback, control, world_of
from ballast.takes import opening_of
from physics.force_laws import Loads, correct_velocities, hold_forces, loads_of, pushes_of
from physics.journal import Edit
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.scene import Scene
from physics.simulation import Simulation
from physics.world import World

if TYPE_CHECKING:
    from app.window.document.session import Session

log = logging.getLogger("ballast")


def show(world: Source, on_step: OnStep | None = None) -> None:
    """Open the window on a world, and return when that is closed. The world is then as the window left it.

    `on_step(world)` is called before each new step. What it does goes into the timeline, to be rewound and recorded.
    """
    world = world_of(world)
    check_callback(on_step)
    check_display()
    script, interval = Script(world, on_step), sys.getswitchinterval()
    try:
        run(script.opening, prepare=script.attach)
    except _ScriptError:
        pass
    finally:
        sys.setswitchinterval(interval)
        script.detach()
    if script.fault:
        raise script.fault


class _ScriptError(BaseException):
    """Ends the window, past its guard against faults of its own."""


class Script:
    """A world's controller and force laws, as the window's playhead calls them."""

    def __init__(self, world: World, on_step: OnStep | None) -> None:
        self._world, self._on_step, journal = world, on_step, world._journal
        self._session: Session | None = None
        self._held: Loads = {}
        self.fault: Exception | None = None
        self._edits = journal.edits()
        self.opening: Scene
        self.opening, self._built = opening_of(journal.scene, self._edits) if journal.scene else (world.to_scene(), 0)

    def attach(self, session: "Session") -> None:
        """Bring a session of the opening scene to where the world stands, and take control of it."""
        self._session, scene, sim = session, self._world._journal.scene, self._world._simulation
        if scene and (sim.steps or self._built < len(self._edits)):
            edits = [
                LoggedEdit(*edit, "kept" if index < self._built else "motion") for index, edit in enumerate(self._edits)
            ]
            session.playhead.resume(scene, edits, sim.snapshot())
        if self._on_step or self._world._laws:
            session.playhead.controller = self

    def detach(self) -> None:
        """Give the world the window's simulation, and the take that led to it."""
        if self._session is None:
            return
        sim = self._session.sim
        course = self._session.playhead.timeline.course.settled(sim)
        made = [(edit, edit.event) for edit in course.log if edit.event and edit.step <= sim.steps]
        if any(isinstance(event, Revision) for _, event in made):
            self._world._journal.adopt(sim, None, [])
        else:
            edits = [Edit(edit.step, edit.time, checked(event, Event)) for edit, event in made]
            self._world._journal.adopt(sim, course.scene, edits)

    def before_step(self, sim: Simulation, has_acted: bool) -> Sequence[Event]:
        def act() -> None:
            journal, self._held = self._world._journal, {}
            if has_acted:
                self._held = loads_of(journal, pushes_of(journal, self._world._bound_laws()))
                return
            if self._on_step:
                control(self._world, self._on_step)
            self._held = hold_forces(journal, self._world._bound_laws())

        return self._edits_by(act, sim)

    def after_step(self, sim: Simulation) -> Sequence[Event]:
        world = self._world
        if not world._laws or self.fault:
            return ()
        return self._edits_by(lambda: correct_velocities(world._journal, world._bound_laws(), self._held), sim)

    def _edits_by(self, act: Callable[[], None], sim: Simulation) -> list[Event]:
        """Run some of the script on the window's simulation, and return its edits, those before a fault too."""
        journal = self._world._journal
        with journal.lent_to(sim), journal.hearing() as edits:
            try:
                act()
            except Exception as error:
                self._fail(error)
        return [edit.event for edit in edits]

    def _fail(self, error: Exception) -> None:
        """End the window with a script's fault. If that would lose the user's work, only stop the script."""
        assert self._session
        self.fault, playhead = error, self._session.playhead
        playhead.controller, self._held = None, {}
        if not self._session.unsaved:
            raise _ScriptError
        log.warning("The script has stopped.", exc_info=error)
        playhead.playing = False
        playhead.tell(f"The script has stopped, with {type(error).__name__}: {error}")
