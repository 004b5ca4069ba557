"""The read-outs of several solids taken as one: a ragdoll's bones, or the pieces of a broken body."""

from collections.abc import Callable, Mapping
from typing import Any, Final

import numpy as np

from physics.core.bodies import Slots
from physics.core.tables import Tables
from physics.forces.energy import angular_momenta, potential_energies
from physics.forces.readouts import forces_on
from physics.geometry.arrays import Floats, unit


def external_forces(tables: Tables, slots: Slots, each: Mapping[str, Floats]) -> dict[str, Floats]:
    """Sum the forces on some solids, which `each` has as `forces_on` gives them, into those from outside the group.

    Joints between members cancel. What is left of them is the remainder that jointed bodies took for friction or drag.
    """
    forces, joints = {kind: rows.sum(axis=0) for kind, rows in each.items()}, tables.store["joints"]
    joints = joints[joints["enabled"] & ~joints["broken"]]
    if (np.isin(joints["a"], slots) != np.isin(joints["b"], slots)).any():
        return forces
    rest, forces["joints"] = forces["joints"], np.zeros(3)
    if forces["normal"].any():
        up = unit(forces["normal"])
        forces["normal"] += up * (up @ rest)
        forces["friction"] += rest - up * (up @ rest)
    else:
        forces[next((kind for kind in ("tension", "liquid") if forces[kind].any()), "drag")] += rest
    return forces


def _forces(tables: Tables, slots: Slots) -> dict[str, Floats]:
    return external_forces(tables, slots, forces_on(tables, slots))


def _per_mass(tables: Tables, slots: Slots, total: Any) -> Any:
    return total / (tables.store["bodies"]["mass"][slots].sum() or 1.0)


def _momentum(tables: Tables, slots: Slots) -> Any:
    rows = tables.store["bodies"]
    return rows["mass"][slots] @ rows["velocity"][slots]


def _velocity(tables: Tables, slots: Slots) -> Any:
    return _per_mass(tables, slots, _momentum(tables, slots))


def _angular_momentum(tables: Tables, slots: Slots) -> Any:
    """Return it about their common centre of mass."""
    masses, centers, velocities = (tables.store["bodies"][field][slots] for field in ("mass", "center", "velocity"))
    arms = centers - _per_mass(tables, slots, masses @ centers)
    return angular_momenta(tables, slots).sum(axis=0) + masses @ np.cross(arms, velocities)


def _kinetic_energy(tables: Tables, slots: Slots) -> float:
    masses, velocities, spins = (tables.store["bodies"][field][slots] for field in ("mass", "velocity", "spin"))
    return float(masses @ (velocities**2).sum(axis=1) + (angular_momenta(tables, slots) * spins).sum()) / 2


def _potential_energy(tables: Tables, slots: Slots) -> float:
    return float(potential_energies(tables, slots).sum())


GROUP_READOUTS: Final[dict[str, Callable[[Tables, Slots], Any]]] = {
    "forces": _forces,
    "acceleration": lambda tables, slots: _per_mass(tables, slots, sum(_forces(tables, slots).values())),
    "velocity": _velocity,
    "speed": lambda tables, slots: float(np.linalg.norm(_velocity(tables, slots))),
    "momentum": _momentum,
    "angular_momentum": _angular_momentum,
    "kinetic_energy": _kinetic_energy,
    "potential_energy": _potential_energy,
    "energy": lambda tables, slots: _kinetic_energy(tables, slots) + _potential_energy(tables, slots),
}
