"""Reads key paths after each step into arrays. Those of solids, and the world's totals, are read together."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics.errors import SceneError
from physics.forces.columns import COLUMNS, OF_GRAVITY, Columns, layout_token, totals_beside_solids
from physics.model.bodies import Rigid, Solid
from physics.model.key_paths import AXES, split_path
from physics.simulation import Simulation
from physics.systems import SYSTEMS, WORLD_TOTALS, live_keys


class Tracer:
    """Collects the values at some key paths. A moment at which one has no value gives NaN."""

    def __init__(self, simulation: Simulation, paths: Iterable[str]) -> None:
        self._simulation, self._paths = simulation, list(dict.fromkeys(paths))
        self._times: list[float] = []
        self._stretch: _Stretch | None = None
        self._parts: dict[str, list[Any]] = {path: [] for path in self._paths}
        self.unread: dict[str, SceneError | None] = dict.fromkeys(self._paths)  # Why each has had no value so far.

    def sample(self) -> None:
        """Note the present moment."""
        simulation = self._simulation
        if self._stretch is None or not self._stretch.holds():
            self._end_stretch()
            self._stretch = _Stretch(simulation, self._paths, self.unread)
        self._stretch.sample()
        self._times.append(simulation.time)

    def _end_stretch(self) -> None:
        for path, part in (self._stretch.finish() if self._stretch else {}).items():
            self._parts[path].append(part)
        self._stretch = None

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return an array for "time" and for each key path, with a row for each moment."""
        self._end_stretch()
        return {"time": np.array(self._times), **{path: _joined(parts) for path, parts in self._parts.items()}}


class _Stretch:
    """Moments in a row over which the same nodes are there, under the same settings."""

    def __init__(self, sim: Simulation, paths: Sequence[str], unread: dict[str, SceneError | None]) -> None:
        self._sim, self._unread = sim, unread
        self._state = sim.ask(layout_token), sim.settings
        self._singly: dict[str, list[Any]] = {}
        self._together: dict[str, tuple[int | None, str, tuple[int, ...]]] = {}  # A column, its key, and an axis.
        columns: dict[int, int] = {}  # By slot.
        for path in paths:
            if (found := _column_at(sim, path)) is None:
                self._singly[path] = []
                continue
            name, key, axis = found
            column = None if name == "world" else columns.setdefault(sim.slot_of(name), len(columns))
            self._together[path] = column, key, axis
            unread.pop(path, None)
        self._rest: Callable[[], Any] | None = None
        self._rests: list[Any] = []
        if any(column is None for column, _, _ in self._together.values()):
            self._rest = sim.ask(totals_beside_solids, SYSTEMS[Rigid])
            for name in (name for name, node in (*sim.nodes.items(), *sim.parts.items()) if isinstance(node, Rigid)):
                columns.setdefault(sim.slot_of(name), len(columns))
        keys = {key for _, key, _ in self._together.values()}
        self._columns = sim.ask(Columns, list(columns), keys) if keys else None

    def holds(self) -> bool:
        """Return whether the present moment belongs to it."""
        sim = self._sim
        return sim.ask(layout_token) is self._state[0] and sim.settings is self._state[1]

    def sample(self) -> None:
        if self._columns:
            self._columns.sample()
        if self._rest:
            self._rests.append(self._rest())
        for path, values in self._singly.items():
            try:
                values.append(self._sim.read(path))
                self._unread.pop(path, None)
            except SceneError as error:
                values.append(None)
                if path in self._unread:
                    self._unread[path] = error

    def finish(self) -> dict[str, Any]:
        """Return each key path's values, as an array or a list."""
        parts: dict[str, Any] = dict(self._singly)
        values, is_free = self._columns.finish() if self._columns else ({}, np.empty(0, bool))
        for path, (column, key, axis) in self._together.items():
            if column is None:
                own = values[key].sum(axis=1, where=is_free[..., None] if key == "momentum" else is_free)
                own += np.array([getattr(rest, key) for rest in self._rests]) if self._rests else 0.0
            else:
                own = values[key][:, column]
            parts[path] = own[(slice(None), *axis)]
        return parts


def _column_at(sim: Simulation, path: str) -> tuple[str, str, tuple[int, ...]] | None:
    """Return the name, key and axis of a key path that can be read together with others."""
    try:
        name, (key, *rest) = split_path(path, sim.nodes)
    except SceneError:
        return None
    if name == "world":
        is_column = key in WORLD_TOTALS
    else:
        spec = sim.spec_of(name) if name in sim else None
        is_column = isinstance(spec, Solid) and key in COLUMNS and key in live_keys(spec) and not sim.is_replaced(name)
    axes = () if key.endswith(("speed", "energy")) else AXES[: 3 + (key == "orientation")]
    if not is_column or (key in OF_GRAVITY and sim.settings.mutual_gravity) or rest not in ([], *([a] for a in axes)):
        return None
    return name, key, tuple(map(AXES.index, rest))


def _joined(parts: Sequence[Any]) -> NDArray[Any]:
    """Join the values of some stretches into one array."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return array_of([value for part in parts for value in part])


def array_of(values: Sequence[Any]) -> NDArray[Any]:
    """Return an array with a row for each value, and NaN for None. What is not numbers of one shape stays objects."""
    known = [value for value in values if value is not None]
    try:
        stacked = np.array(known)
    except ValueError:
        stacked = np.empty(0, object)
    if stacked.dtype.kind not in "bif":
        return np.fromiter(values, object, len(values))
    if len(known) == len(values):
        return stacked
    filled = np.full((len(values), *stacked.shape[1:]), math.nan)
    filled[[value is not None for value in values]] = stacked
    return filled
