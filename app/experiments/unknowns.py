"""The keys that a fit looks for: where each starts, and where it may go."""

import math
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.faults import options_of
from physics.model.key_paths import index_of, split_path, value_at
from physics.model.keys import LARGEST, Key, Spec, keys_of
from physics.model.settings import Camera
from physics.simulation import Simulation

_EVEN_TRIALS, _WIDE_TRIALS = 33, 16


@dataclass(frozen=True)
class Unknown:
    """A key path that a fit looks for, with its first value and its bounds."""

    key: str
    name: str  # Of what it belongs to.
    unit: str
    start: float
    low: float
    high: float
    usual: tuple[float, float]  # The range that is searched first.

    @property
    def is_drag(self) -> bool:
        return self.key == f"{self.name}.drag"

    @property
    def scale(self) -> float:
        """The size below which it is searched in even steps, and above which in even ratios."""
        low, high = self.usual
        return min(max(self.low, low, 0) or math.inf, (high - low) / 100)

    def trials(self) -> Floats:
        """Return the values to try first, spread over its usual range both evenly and by ratios."""
        low, high = self.usual
        wide = self.scale * np.sinh(
            np.linspace(math.asinh(low / self.scale), math.asinh(high / self.scale), _WIDE_TRIALS)
        )
        return np.unique(np.concatenate([np.linspace(low, high, _EVEN_TRIALS), wide]).clip(self.low, self.high))


def unknown_of(simulation: Simulation, key: str, bounds: tuple[float, float] | None = None) -> Unknown:
    """Make an unknown of a key path. Raise SceneError unless that holds a number which can vary smoothly."""
    name, keys = split_path(key, simulation.nodes)
    start = simulation.read(key)
    declared, kind = _declaration(simulation, name, keys)
    if isinstance(kind, msgspec.inspect.TupleType | msgspec.inspect.VarTupleType) and np.shape(start) == (3,):
        raise SceneError(f"{key}: it has three parts; name each that is to be found, as in {key}.y")
    if declared is None or not isinstance(kind, msgspec.inspect.FloatType):
        raise SceneError(f"{key}: a fit finds keys that may be any number in a range, and this is not one; try sweep")
    low, high = (LARGEST * sign if limit is None else float(limit) for sign, limit in ((-1, kind.ge), (1, kind.le)))
    reach = max(abs(start or 0), 10)
    usual = bounds or declared.slider or ((start or 0) - reach, (start or 0) + reach)
    if bounds:
        low, high = max(low, bounds[0]), min(high, bounds[1])
    usual = max(usual[0], low), min(usual[1], high)
    if not usual[0] < usual[1]:
        raise SceneError(f"{key}: that range holds no values that it may have")
    return Unknown(
        key, name, declared.unit, min(max(sum(usual) / 2 if start is None else start, low), high), low, high, usual
    )


def _declaration(simulation: Simulation, name: str, keys: tuple[str, ...]) -> tuple[Key | None, Any]:
    """Return the innermost key on a path, and the kind of value at the path's end."""
    roots: dict[str, Any] = {**simulation.nodes, **simulation.parts, "world": simulation.settings, "camera": Camera()}
    value, declared, kind = roots[name], None, None
    for key in keys:
        if isinstance(value, Spec):
            if (declared := keys_of(type(value)).get(key)) is None:
                return None, None  # A read-out.
            kind = options_of(declared.kind)[0]
        elif isinstance(kind, msgspec.inspect.TupleType):
            kind = options_of(kind.item_types[index_of(key, len(kind.item_types), name)])[0]
        elif isinstance(kind, msgspec.inspect.VarTupleType):
            kind = options_of(kind.item_type)[0]
        value = None if value is None else value_at(value, (key,), name)
    return declared, kind
