"""A measured motion that was dropped on the window: its ghost, and fitting a body to it."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Final

import numpy as np

from app.experiments.headings import ANY_AXIS
from app.experiments.traces import MeasuredTrace, read_trace
from app.experiments.unknowns import unknown_of
from app.window.controller.editor import Editor
from app.window.document.session import Session
from app.window.types.table import is_dynamic
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.key_paths import split_path
from physics.model.keys import keys_of
from physics.simulation import Simulation

if TYPE_CHECKING:
    from app.experiments.parameter_fit import Fit, Problem

FITTABLE_KEYS: Final = {"Drag": "drag", "Bounce": "restitution", "Friction": "friction", "Density": "density"}
VELOCITY, GRAVITY = "Velocity", "Gravity"


@dataclass(eq=False)
class Measurement:
    """A measured trace, the body that it is compared with, and the last fit of one to the other."""

    session: Session
    title: str
    trace: MeasuredTrace
    body: str
    chosen: set[str] = field(default_factory=lambda: {"Drag"})
    fit: "Fit | None" = None

    @property
    def axes(self) -> tuple[str, ...]:
        return self.fit.axes if self.fit else tuple("y" if axis == ANY_AXIS else axis for axis in self.trace.axes)

    def options(self) -> dict[str, list[str]]:
        """Return the key paths that may be fitted, by title."""
        keys = keys_of(type(self.session.spec_of(self.body)))
        own = {title: [f"{self.body}.{key}"] for title, key in FITTABLE_KEYS.items() if key in keys}
        return own | {VELOCITY: [f"{self.body}.velocity.{axis}" for axis in self.axes], GRAVITY: ["world.gravity.y"]}

    def course(self) -> tuple[Floats, Floats]:
        """Return its times, and its places in the scene.

        Along an axis that it lacks, it stays where the body starts.
        """
        times, measured = (self.fit.times, self.fit.measured) if self.fit else (self.trace.times, self.trace.positions)
        start = getattr(self.session.start.node(self.body), "position", (0.0, 0.0, 0.0))
        places = np.tile(np.array(start, float), (len(times), 1))
        places[:, ["xyz".index(axis) for axis in self.axes]] = measured
        known = np.isfinite(places).all(axis=1)
        return (times if self.fit else times - times[0])[known], places[known]


class TraceFit:
    """Holds the trace that was dropped on the window, and fits a body's keys to it in the background."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._measurement: Measurement | None = None

    @property
    def measurement(self) -> Measurement | None:
        """The open scene's measurement, if any. It belongs to the dynamic body that was last selected."""
        editor, found = self._editor, self._measurement
        if found and found.session is editor.session:
            body = self._subject(found.body)
            if body and body != found.body:
                found.body, found.fit = body, None
            return found if body else None
        return None

    def _subject(self, otherwise: str | None) -> str | None:
        nodes = self._editor.session.sim.nodes
        wanted = (self._editor.selected, otherwise or "")
        return next((name for names in (wanted, nodes) for name in names if is_dynamic(nodes.get(name))), None)

    def open(self, path: Path) -> None:
        """Read a trace, once the files that were dropped before it have landed."""
        self._editor.jobs.add(f"Reading {path.name}", lambda: None, partial(self._read, path))

    def _read(self, path: Path, _: None) -> None:
        # Only now is the scene that was dropped along with it open.
        work = partial(read_trace, path, self._subject(None))
        self._editor.jobs.continue_with(f"Reading {path.name}", work, partial(self._show, path))

    def _show(self, path: Path, trace: MeasuredTrace) -> None:
        editor = self._editor
        if (body := self._subject(trace.body)) is None:
            raise SceneError(f"{path.name} is a measured motion, but no body moves here. Add one, and drop it again.")
        self._measurement, editor.selected = Measurement(editor.session, path.name, trace, body), body
        for notice in trace.notices:
            editor.notices.post(f"{path.name}: {notice}.")

    def close(self) -> None:
        self._measurement = None

    def start_fit(self, measurement: Measurement) -> None:
        """Fit the chosen keys in the background. The result is set as one step of undo, and the scene is reset."""
        jobs, scene, body = self._editor.jobs, measurement.session.opening, measurement.body
        keys = [key for title, paths in measurement.options().items() if title in measurement.chosen for key in paths]

        def stop_if_cancelled(*_: int) -> None:
            if not any(job.work is work for job in jobs.waiting.copy()):
                raise InterruptedError

        def work() -> tuple["Problem", "Fit"]:
            from app.experiments.parameter_fit import Problem, solve_fit  # SciPy's optimisers take a second to import.

            start = Simulation(scene)
            problem = Problem(scene, body, [unknown_of(start, key) for key in keys], measurement.trace)
            return problem, solve_fit(problem, stop_if_cancelled)

        jobs.add(f"Fitting {body}", work, lambda found: self._take(measurement, *found))

    def _take(self, measurement: Measurement, problem: "Problem", fit: "Fit") -> None:
        editor, session = self._editor, measurement.session
        if session is not editor.session:
            return
        editor.reset()
        with session.changing(f"Fit {fit.body} to {measurement.title}"):
            for edit in problem.edits([float(f"{value:.6g}") for value in fit.values.values()], fit.drag_model):
                session.set(*split_path(edit.set or "", session.sim.nodes), edit.to)
        editor.reset()
        measurement.body, measurement.fit = fit.body, fit
        for notice in fit.notices:
            editor.notices.post(f"{notice[0].upper()}{notice[1:]}.")
