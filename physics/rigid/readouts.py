"""The live values of rigid bodies and dummies."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from physics.core.bodies import field_of
from physics.core.queries import POSE_READOUTS, motion_readouts
from physics.core.registry import Entry
from physics.core.system import Reader
from physics.core.tables import Tables
from physics.dynamics.layout import MANIFOLD_POINTS
from physics.geometry.rotations import matrix_of
from physics.water.readouts import fluid_forces


def _field(tables: Tables, entry: Entry, field: str) -> Any:
    return field_of(tables.store, entry.slot, field)


def _kinetic_energy(tables: Tables, entry: Entry) -> float:
    velocity, weight = _field(tables, entry, "velocity"), entry.blueprint.weight
    spin = _field(tables, entry, "spin") @ matrix_of(_field(tables, entry, "orientation"))
    return float(weight.mass * velocity @ velocity + spin @ weight.inertia @ spin) / 2


def _submerged(tables: Tables, entry: Entry) -> float:
    volume = float(fluid_forces(tables, entry.slot)["immersion"]["submerged"])
    return float(min(volume / _field(tables, entry, "volume"), 1.0))


SOLID_READOUTS: Final[dict[str, Reader]] = {
    **POSE_READOUTS,
    **motion_readouts("velocity", "angular_velocity"),
    "speed": lambda tables, entry: float(np.linalg.norm(_field(tables, entry, "velocity"))),
}
RIGID_READOUTS: Final[dict[str, Reader]] = {
    **SOLID_READOUTS,
    "mass": lambda _, entry: entry.blueprint.weight.mass,
    "volume": lambda tables, entry: _field(tables, entry, "volume"),
    # Rounded, so that a density reads back as it was set.
    "density": lambda tables, entry: float(f"{entry.blueprint.weight.mass / _field(tables, entry, 'volume'):.14g}"),
    "center_of_mass": lambda _, entry: entry.blueprint.weight.center.copy(),
    "inertia": lambda _, entry: entry.blueprint.weight.inertia.copy(),
    "frozen": lambda tables, entry: _field(tables, entry, "frozen") or _field(tables, entry, "parked"),
    "parked": lambda tables, entry: _field(tables, entry, "parked"),
    "kinetic_energy": _kinetic_energy,
    "submerged": _submerged,
    "buoyant_force": lambda tables, entry: fluid_forces(tables, entry.slot)["immersion"]["buoyancy"] + 0.0,
    "drag_force": lambda tables, entry: fluid_forces(tables, entry.slot)["drag_force"] + 0.0,
}


class Touch(NamedTuple):
    """The combined surface values in force between a body and one that it touches."""

    other: int  # Its slot.
    friction: float
    static_friction: float
    restitution: float


def touches(tables: Tables, slots: Sequence[int]) -> list[Touch]:
    """Return what the bodies in these slots pressed on in the last step, or when they froze, the hardest first."""
    contacts, changed = tables.store["contacts"], tables.store["bodies"]["changed"]
    is_a, is_b = np.isin(contacts["body_a"], slots), np.isin(contacts["body_b"], slots)
    own = contacts[
        (is_a != is_b) & (contacts["count"] > 0) & ~changed[contacts["body_a"]] & ~changed[contacts["body_b"]]
    ]
    loads = (own["points"]["mean_force"] * (np.arange(MANIFOLD_POINTS) < own["count"][:, None])).sum(axis=1)
    own = own[np.argsort(-loads, kind="stable")[: np.count_nonzero(loads > 0)]]
    others = np.where(np.isin(own["body_a"], slots), own["body_b"], own["body_a"])
    columns = others, own["friction"], own["static_friction"], own["restitution"]
    return list(dict.fromkeys(map(Touch, *(column.tolist() for column in columns))))


def swallowed_speed(tables: Tables, slot: int) -> float:
    """Return the speed of a body's latest hit with restitution, if `bounce_threshold` kept it from bouncing; or 0."""
    return float(tables.store["bodies"]["swallowed_speed"][slot])
