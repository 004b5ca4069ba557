"""Steps a simulation by the clock, and reads values from it by column."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from app.commands.added_nodes import numbered_node
from physics.errors import SceneError
from physics.model.checking import plain_data
from physics.model.events import Event
from physics.model.scene import Scene

if TYPE_CHECKING:
    from physics.simulation import Simulation

# Steps a simulation to a time as `step_until` does. A script's has a controller.
Stepper = Callable[["Simulation", float], Iterator[None]]


def step_until(simulation: "Simulation", seconds: float) -> Iterator[None]:
    """Step to a time, and yield at the start and after each step.

    It goes by the clock, since an event may change the timestep.
    """
    yield
    while simulation.time + simulation.settings.timestep / 2 < seconds:
        simulation.step()
        yield


class Watch:
    """Reads the key paths of --watch from a simulation, as columns."""

    def __init__(self, scene: Scene, keys: Sequence[str], simulation: "Simulation") -> None:
        self._keys, self._simulation = list(dict.fromkeys(keys)), simulation
        try:
            self.columns = self._columns_in(simulation)
        except SceneError:
            if not any(event.add for event in scene.events):
                raise
            self.columns = self._columns_in(with_all_added(scene, self._keys))

    def _columns_in(self, simulation: "Simulation") -> list[str]:
        try:
            return list({column: None for key in self._keys for column in columns_of(key, simulation.read(key))})
        except SceneError as error:
            raise SceneError(f"--watch: {error}") from None

    def values(self) -> list[object]:
        """Return each column's value now. One is None while its body is not there."""
        found: dict[str, object] = {}
        for key in self._keys:
            with contextlib.suppress(SceneError):
                value = self._simulation.read(key)
                # A key that was null at the start has one column, whatever it comes to hold.
                found |= {key: plain_data(value)} if key in self.columns else columns_of(key, value)
        return [found.get(column) for column in self.columns]


def with_all_added(scene: Scene, keys: Sequence[str]) -> "Simulation":
    """Return a simulation that holds what the scene's events would add, with the numbered names of some keys."""
    from physics.simulation import Simulation

    simulation = Simulation(replace(scene, events=()))
    # A gate's key path ends in a body's name.
    names = (".".join(run) for key in keys for run in _runs_of(key.split(".")))
    for node in (*(event.add for event in scene.events), *(numbered_node(scene, name) for name in names)):
        if node and node.name not in simulation.nodes:
            simulation.apply(Event(add=node))
    return simulation


def _runs_of(parts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (parts[start:end] for start, end in itertools.combinations(range(len(parts) + 1), 2))


def columns_of(key: str, value: Any) -> Mapping[str, object]:
    """Split a watched value into columns: a vector or a matrix takes one for each number, named by its key path."""
    value = plain_data(value)
    if key.endswith(".forces") and isinstance(value, dict):
        return dict(item for kind, own in value.items() for item in columns_of(f"{key}.{kind}", own).items())
    if not isinstance(value, list | tuple) or not value or not _all_numbers(value):
        return {key: value}
    labels = "xyzw" if len(value) in (3, 4) and not isinstance(value[0], list | tuple) else range(len(value))
    return {
        column: number
        for label, item in zip(labels, value, strict=False)
        for column, number in columns_of(f"{key}.{label}", item).items()
    }


def _all_numbers(value: Any) -> bool:
    return all(map(_all_numbers, value)) if isinstance(value, list | tuple) else type(value) in (int, float)
