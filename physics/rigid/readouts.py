"""The live values of rigid bodies and dummies."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from physics.core.bodies import field_of
from physics.core.colliders import surface_of
from physics.core.queries import POSE_READOUTS, motion_readouts
from physics.core.registry import Entry
from physics.core.system import Reader
from physics.core.tables import Tables
from physics.dynamics.layout import MANIFOLD_POINTS
from physics.fluids.readouts import drag_force, flow_numbers, immersions_of
from physics.forces.readouts import FORCE_READOUTS, forces_on
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.model.bodies import Rigid, Solid
from physics.model.settings import CombineRule, Settings
from physics.model.shapes import Shape

# As `combine_materials` in the broad phase, which Python cannot call.
_COMBINE: Final[dict[CombineRule, Callable[[float, float], float]]] = {
    "geometric": lambda a, b: math.sqrt(a * b),
    "average": lambda a, b: (a + b) / 2,
    "min": min,
    "max": max,
    "multiply": operator.mul,
    "sum": operator.add,
}


def _field(tables: Tables, entry: Entry, field: str) -> Any:
    return field_of(tables.store, entry.slot, field)


def _kinetic_energy(tables: Tables, entry: Entry) -> float:
    velocity, weight = _field(tables, entry, "velocity"), entry.blueprint.weight
    spin = _field(tables, entry, "spin") @ matrix_of(_field(tables, entry, "orientation"))
    return float(weight.mass * velocity @ velocity + spin @ weight.inertia @ spin) / 2


def _buoyant_force(tables: Tables, entry: Entry) -> Floats:
    """Return the lift of all liquids on a body. That of a float is less the weight of what it has shipped."""
    store, immersion = tables.store, immersions_of(tables, [entry.slot])[0]
    hollows, gravity = store["hollow_rows"][store["hollow_rows"]["body"] == entry.slot], store["settings"]["gravity"]
    poured = forces_on(tables, [entry.slot])["liquid"][0] if len(store["free_liquids"]) else np.zeros(3)
    carried = poured + gravity * (hollows["held"] @ hollows["density"])
    return np.asarray(immersion["buoyancy"] + carried * (immersion["submerged"] > 0 or carried @ gravity < 0) + 0.0)


def _submerged(tables: Tables, entry: Entry) -> float:
    volume = float(immersions_of(tables, [entry.slot])["submerged"][0])
    return float(min(volume / _field(tables, entry, "volume"), 1.0))


def _drag_coefficient(tables: Tables, entry: Entry) -> float:
    assert isinstance(entry.spec, Rigid)
    given = entry.spec.drag_coefficient
    return flow_numbers(tables, [entry.slot]).drag_coefficient if given is None else given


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
    **FORCE_READOUTS,
    "energy": lambda tables, entry: _kinetic_energy(tables, entry) + FORCE_READOUTS["potential_energy"](tables, entry),
    "submerged": _submerged,
    "buoyant_force": _buoyant_force,
    "drag_force": lambda tables, entry: drag_force(tables, entry.slot) + 0.0,
    "drag_coefficient": _drag_coefficient,
}


class SurfaceValues(NamedTuple):
    """What is in force for one surface, or between two."""

    friction: float
    static_friction: float
    restitution: float


class Touch(NamedTuple):
    """Two colliders that press on each other, each as its body's slot and its place among that body's colliders."""

    slot: int
    part: int
    other: int
    other_part: int


def shape_surface(body: Solid, shape: Shape) -> SurfaceValues:
    """Return the values in force for a shape of a body."""
    return SurfaceValues(**surface_of(shape, body))


def touches(tables: Tables, slots: Sequence[int], most: int | None = None) -> list[Touch]:
    """Return what the bodies in these slots pressed on in the last step, or when they froze, the hardest first."""
    contacts, bodies = tables.store["contacts"], tables.store["bodies"]
    is_own = np.zeros(len(bodies), bool)
    is_own[list(slots)] = True
    rows = np.flatnonzero(is_own[contacts["body_a"]] != is_own[contacts["body_b"]])
    # An edit voids a body's contacts, and may have moved its colliders to other rows.
    rows = rows[~bodies["changed"][contacts["body_a"][rows]] & ~bodies["changed"][contacts["body_b"][rows]]]
    is_used = np.arange(MANIFOLD_POINTS) < contacts["count"][rows, None]
    loads = np.where(is_used, contacts["points"]["mean_force"][rows], 0).sum(axis=1)
    own = contacts[rows[np.argsort(-loads, kind="stable")[: np.count_nonzero(loads > 0)][:most]]]
    firsts = bodies["colliders"]["first"]
    a, b = (np.column_stack([own[f"body_{end}"], own[end] - firsts[own[f"body_{end}"]]]) for end in "ab")
    found = np.where(is_own[a[:, :1]], np.hstack([a, b]), np.hstack([b, a]))
    return list(dict.fromkeys(map(Touch._make, found.tolist())))


def combined_surface(tables: Tables, touch: Touch, world: Settings) -> SurfaceValues | None:
    """Return the values between two colliders as they are set now, touching or not; None if either has gone."""
    spans, ends = tables.store["bodies"]["colliders"], []
    for slot, part in (touch[:2], touch[2:]):
        first, last = spans[slot]
        if first + part >= last:
            return None
        ends.append(tables.store["colliders"][first + part])
    rules = world.friction_combine, world.friction_combine, world.restitution_combine
    friction, static, restitution = (
        _COMBINE[rule](float(ends[0][key]), float(ends[1][key]))
        for key, rule in zip(SurfaceValues._fields, rules, strict=True)
    )
    return SurfaceValues(friction, static, min(restitution, 1.0))


def swallowed_speed(tables: Tables, slot: int) -> float:
    """Return the speed of a body's latest hit with restitution, if `bounce_threshold` kept it from bouncing; or 0."""
    speed, world = float(tables.store["bodies"]["swallowed_speed"][slot]), tables.store["settings"]
    # A body that is set down on another gains one substep's fall before the contact holds it. That is no hit.
    return speed if speed > 1.5 * math.hypot(*world["gravity"]) * world["timestep"] / world["substeps"] else 0.0
