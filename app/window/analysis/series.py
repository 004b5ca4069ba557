"""The read-outs that can be followed through time: the engine's own, and a few that are worked out from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from app.video.explaining.units import unit_of_readout
from app.window.common.nodes import pose_of, spec_of
from app.window.types.table import is_dynamic
from physics.geometry.arrays import Floats
from physics.model.bodies import Solid
from physics.model.fields import MountedField
from physics.model.nodes import Joint
from physics.simulation import Simulation
from physics.systems import WORLD_TOTALS, live_keys

TRACK: Final = "track"
# The columns of a track.
CENTER, POSITION, ORIENTATION = slice(0, 3), slice(3, 6), slice(6, 10)
COMMON: Final = (
    *("height", "speed", "acceleration", "spin", "energy", "kinetic_energy", "potential_energy", "momentum"),
    *("force", "torque", "angle", "travel", "tension"),
)
# As one number, these have no length.
_ONLY_BY_AXIS: Final = ("position", "rotation", "anchor", "anchor_b", "axis", "center_of_mass", "nozzle")


def center_of(sim: Simulation, name: str) -> Floats:
    """Return a node's centre of mass in the world, or its position if it has none."""
    spec = spec_of(sim, name)
    if isinstance(spec, Solid):
        return sim.center_of(name)
    if isinstance(spec, MountedField):
        return pose_of(sim, name).position
    return np.asarray(sim.get(name, "center_of_mass" if is_dynamic(spec) else "position"))


def _height(sim: Simulation, name: str) -> float:
    return float((sim.get(name, "position") if isinstance(spec_of(sim, name), Solid) else center_of(sim, name))[1])


_DERIVED: Final[dict[str, Callable[[Simulation, str], Any]]] = {
    "height": _height,
    "spin": lambda sim, name: float(np.linalg.norm(sim.get(name, "angular_velocity"))),
    TRACK: lambda sim, name: np.hstack([center_of(sim, name), sim.get(name, "position"), sim.get(name, "orientation")]),
}


@dataclass(frozen=True)
class Series:
    """One read-out of one node, to be followed through time."""

    name: str
    key: str  # A vector's stands for its length, or ends in ".x", ".y" or ".z".

    @property
    def width(self) -> int:
        """How many numbers a sample has."""
        return ORIENTATION.stop if self.key == TRACK else 1

    @property
    def unit(self) -> str:
        return unit_of_readout(self.key)

    @property
    def title(self) -> str:
        return f"{self.name}: {title_of(self.key).lower()}"

    def path(self, sim: Simulation) -> str:
        """Return the key path that a chart would watch for the same values."""
        if self.key == "height":
            spec = spec_of(sim, self.name) if self.name in sim else None
            by_center = spec is not None and not isinstance(spec, Solid) and is_dynamic(spec)
            return f"{self.name}.{'center_of_mass' if by_center else 'position'}.y"
        return f"{self.name}.{'angular_velocity' if self.key == 'spin' else self.key}"

    def read(self, sim: Simulation) -> Any:
        """Return the present value, or NaN while there is no such node or it has no such read-out."""
        nothing = np.full(self.width, np.nan) if self.key == TRACK else np.nan
        key, _, axis = self.key.partition(".")
        if self.name == "world":
            return _number(sim.get("world", key), axis)
        if self.name not in sim:
            return nothing
        spec = spec_of(sim, self.name)
        if key in derived_for(spec) or (key == TRACK and not isinstance(spec, Joint)):
            return _DERIVED[key](sim, self.name)
        if key not in live_keys(spec) or (value := sim.get(self.name, key)) is None:
            return nothing
        return _number(value, axis)


def _number(value: Any, axis: str) -> float:
    return float(value["xyz".index(axis)] if axis else np.linalg.norm(value) if np.ndim(value) else value)


def title_of(key: str) -> str:
    """Return a read-out's key as a title: "center_of_mass.y" gives "Centre of mass Y"."""
    head, _, axis = key.partition(".")
    return f"{head.replace('_', ' ').replace('center', 'centre').capitalize()} {axis.upper()}".strip()


def keys_for(sim: Simulation, name: str) -> list[str]:
    """Return the keys of all that can be plotted of a node, of a bone or of "world"."""
    spec = None if name == "world" else spec_of(sim, name)
    keys = derived_for(spec) if spec else []
    for key in live_keys(spec) if spec else WORLD_TOTALS:
        value = sim.get(name, key)
        if isinstance(value, np.ndarray) and value.shape == (3,):
            keys += [key] * (key not in _ONLY_BY_AXIS) + [f"{key}.{axis}" for axis in "xyz"]
        elif isinstance(value, int | float):
            keys.append(key)
    return keys


def derived_for(spec: Any) -> list[str]:
    """Return the keys of the read-outs that the editor can work out from a node's own."""
    live = live_keys(spec)
    return ["height"] * ("position" in live) + ["spin"] * ("angular_velocity" in live)
