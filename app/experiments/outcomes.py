"""One run of a sweep: what is known at its end. This is all that a worker does."""

import contextlib
import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from app.experiments.watch import Stepper, Watch, columns_of, step_until
from physics.errors import SceneError
from physics.model.fields import GateField
from physics.model.scene import Scene
from physics.simulation import Simulation

_MOTION: Final = tuple(f"{key}.{axis}" for key in ("position", "velocity") for axis in "xyz")
_MOTION_COLUMNS: Final = [0, 1, 2, 7, 8, 9]


@dataclass(frozen=True)
class Outcome:
    """The end states and gate times of one run, by column, or the reason why it failed."""

    states: dict[str, object] = field(default_factory=dict)
    gates: dict[str, float] = field(default_factory=dict)
    warning: str = ""  # The first of them.
    error: str = ""

    @classmethod
    def failure(cls, error: BaseException) -> "Outcome":
        return cls(error=str(error) if isinstance(error, SceneError) else f"{type(error).__name__}: {error}")


def outcome_of(scene: Scene, seconds: float, watched: Sequence[str], stepper: Stepper = step_until) -> Outcome:
    """Run a scene, and return its outcome. Whatever goes wrong is its `error`, so that the other runs go on."""
    try:
        with capture_warnings() as warnings:
            simulation = Simulation(scene)
            watch = Watch(scene, watched, simulation) if stepper is step_until else None
            for _ in stepper(simulation, seconds):
                pass
        if not watched:
            states = _end_states(simulation)
        elif watch:
            states = dict(zip(watch.columns, watch.values(), strict=True))
        else:
            states = _controlled_states(simulation, watched)
        return Outcome(states, _gate_times(simulation), warnings[0] if warnings else "")
    except Exception as error:
        return Outcome.failure(error)


def _controlled_states(simulation: Simulation, watched: Sequence[str]) -> dict[str, object]:
    """Return the columns of those key paths that can be read. A controller may have added or removed any body."""
    states: dict[str, object] = {}
    for key in watched:
        with contextlib.suppress(SceneError):
            states |= columns_of(key, simulation.read(key))
    return states


def _end_states(simulation: Simulation) -> dict[str, object]:
    names, rows = simulation.moving()
    return {
        f"{name}.{key}": value
        for name, row in zip(names, rows[:, _MOTION_COLUMNS].tolist(), strict=True)
        for key, value in zip(_MOTION, row, strict=True)
    }


def _gate_times(simulation: Simulation) -> dict[str, float]:
    return {
        f"{gate}.{key}.{body}": moment
        for gate, node in simulation.nodes.items()
        if isinstance(node, GateField)
        for key in ("entered", "left")
        for body, moment in simulation.get(gate, key).items()
    }


@contextlib.contextmanager
def capture_warnings() -> Iterator[list[str]]:
    """Take this thread's warnings from the log into a list. A cluster's worker has a run in each of its threads."""
    kept: list[str] = []
    log, thread = logging.getLogger("ballast"), threading.get_ident()

    def passes(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            kept.append(record.getMessage())
        return record.thread != thread

    log.addFilter(passes)
    try:
        yield kept
    finally:
        log.removeFilter(passes)
