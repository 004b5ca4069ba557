"""The forces on solids over their last step, by kind. They add up to mass times acceleration.

The solver keeps most kinds as they were. Friction and the forces of fluids it does not sum over its substeps, so
those take up what the others leave.
"""

from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.core.bodies import Slots
from physics.core.registry import Entry
from physics.core.system import Reader
from physics.core.tables import Tables
from physics.dynamics.layout import MANIFOLD_POINTS
from physics.fluids.readouts import has_fluids, immersions_of, matrices_of
from physics.forces.energy import angular_momenta, attraction_on, gravities_of, potential_energies
from physics.geometry.arrays import Floats, dots, lengths
from physics.joints.layout import GEAR, PULLEY
from physics.state import DYNAMIC, NONE

KINDS: Final = (
    "weight",
    "buoyancy",
    "drag",
    "lift",
    "normal",
    "friction",
    "joints",
    "applied",
    "tension",
    "liquid",
    "added_mass",
    "locks",
)


def forces_on(tables: Tables, slots: Slots) -> dict[str, Floats]:
    """Return each of `KINDS` of force, with a row for each of some bodies. One that cannot move has none."""
    store, slots = tables.store, np.asarray(slots, np.int64)
    rows = store["bodies"][slots]
    forces = {kind: np.zeros((len(slots), 3)) for kind in KINDS}
    # One that an edit has just put down has had no step there. It shows what acts on it now, and nothing holds it.
    has_stepped = (rows["placed_at"] < store["steps"])[:, None]
    pull = attraction_on(tables, slots)[0]
    forces["weight"] = gravities_of(tables, slots) * rows["mass"][:, None] + pull
    forces["applied"] = np.where(has_stepped, rows["last_push"] - pull, rows["force"])
    accelerations = rows["last_acceleration"] * (has_stepped & ~rows["frozen"][:, None])
    _add_fluids(tables, slots, accelerations, forces)
    _add_liquid(tables, slots, has_stepped, forces)
    normals, is_jointed = _add_contacts(tables, slots, forces), _add_joints(tables, slots, has_stepped, forces)
    if store["settings"]["mutual_gravity"] > 0:  # The pull of mid-step is in `last_push`, and differs by a trace.
        is_trace = lengths(forces["applied"]) < 0.05 * lengths(pull)
        forces["weight"][is_trace] += forces["applied"][is_trace]
        forces["applied"][is_trace] = 0.0
    rest = accelerations * rows["mass"][:, None] - sum(forces.values())
    forces["locks"] = rest * (rows["inverse_mass"] == 0)
    _share_out(
        (rest - forces["locks"]) * has_stepped,
        rows,
        np.isin(slots, store["grabs"]["body"]),
        normals,
        is_jointed,
        forces,
    )
    return {kind: np.where((rows["motion_type"] == DYNAMIC)[:, None], own, 0.0) + 0.0 for kind, own in forces.items()}


def _add_fluids(tables: Tables, slots: NDArray[np.int64], accelerations: Floats, forces: dict[str, Floats]) -> None:
    rows = tables.store["bodies"][slots]
    forces["drag"] = -rows["velocity"] * (rows["mass"] * (rows["drag"] + tables.store["settings"]["drag"]))[:, None]
    if not has_fluids(tables) or not len(slots):
        return
    immersions = immersions_of(tables, slots, True)
    ways = rows["velocity"] - immersions["carried_flow"]
    along = ways * (dots(immersions["drag"], ways) / (dots(ways, ways) + 1e-300))[:, None]
    along = np.where(ways.any(axis=1)[:, None], along, immersions["drag"])
    forces["buoyancy"] = immersions["buoyancy"] + immersions["wave_force"]
    forces["drag"], forces["lift"] = forces["drag"] + along, immersions["drag"] - along
    forces["added_mass"] = -np.einsum("nij,nj->ni", matrices_of(immersions["added_mass"]), accelerations)


def _add_liquid(tables: Tables, slots: NDArray[np.int64], has_stepped: Any, forces: dict[str, Floats]) -> None:
    debts = tables.store["debts"]
    known = np.flatnonzero((slots < len(debts)) & has_stepped[:, 0])
    forces["liquid"][known] = debts["force"][slots[known]]
    forces["applied"][known] -= debts["push"][slots[known]].astype(np.float32)


def _summed(tables: Tables, slots: NDArray[np.int64], ends: Any, values: Floats) -> Floats:
    """Return, for each of some bodies, the sum of the rows of `values` whose end it is."""
    count = len(tables.store["bodies"])
    kept = ends != NONE
    return np.column_stack([np.bincount(ends[kept], column[kept], count)[slots] for column in values.T]).astype(float)


def _add_contacts(tables: Tables, slots: NDArray[np.int64], forces: dict[str, Floats]) -> Floats:
    """Add the normal forces and friction. Return the sum of the normals' outer products, weighted by their loads."""
    contacts, changed = tables.store["contacts"], tables.store["bodies"]["changed"]
    is_own = np.zeros(len(changed), bool)
    is_own[slots] = True
    a, b = contacts["body_a"], contacts["body_b"]
    contacts = contacts[(contacts["count"] > 0) & (is_own[a] | is_own[b]) & ~changed[a] & ~changed[b]]
    is_used = np.arange(MANIFOLD_POINTS) < contacts["count"][:, None]
    loads, normals = np.where(is_used, contacts["points"]["mean_force"], 0).sum(axis=1, dtype=float), contacts["normal"]
    ends = np.concatenate([contacts["body_a"], contacts["body_b"]])
    pushes, rubs = normals * loads[:, None], contacts["friction_force"] * (loads > 0)[:, None]
    rubs = rubs - normals * dots(rubs, normals)[:, None]  # Its part along the normal is the twist's.
    forces["normal"], forces["friction"] = (
        _summed(tables, slots, ends, np.vstack([-on_b, on_b])) for on_b in (pushes, rubs)
    )
    spreads = (pushes[:, :, None] * normals[:, None]).reshape(-1, 9)
    return _summed(tables, slots, ends, np.vstack([spreads, spreads])).reshape(-1, 3, 3)


def _add_joints(tables: Tables, slots: NDArray[np.int64], has_stepped: Any, forces: dict[str, Floats]) -> Any:
    """Add the forces of joints and of pinned ropes and cloths. Return which bodies have a joint."""
    joints, pins = (rows[rows["enabled"] & ~rows["broken"]] for rows in (tables.store["joints"], tables.store["pins"]))
    # A coupling's force on its second body is not the opposite of that on its first, and is left to the remainder.
    on_a, on_b = (
        joints["force"] * is_known[:, None] for is_known in (joints["guide"] != GEAR, joints["guide"] < PULLEY)
    )
    ends = np.concatenate([joints["a"], joints["b"]])
    forces["joints"] = _summed(tables, slots, ends, np.vstack([on_a, -on_b])) * has_stepped
    forces["tension"] = _summed(tables, slots, pins["b"], -pins["force"]) * has_stepped
    return np.isin(slots, ends)


def _share_out(
    rest: Floats, rows: Any, is_grabbed: Any, normals: Floats, is_jointed: Any, forces: dict[str, Floats]
) -> None:
    """Give what is left of each body's net force to the first kind that can account for it."""
    loads = np.trace(normals, axis1=1, axis2=2)
    is_afloat, is_pinned = forces["buoyancy"].any(axis=1) & rows["frozen"], forces["tension"].any(axis=1)
    takers: list[tuple[str, Any]] = [
        ("applied", is_grabbed),
        ("joints", is_jointed),
        ("friction", loads > 0),
        ("tension", is_pinned),
        ("normal", rows["supported"]),  # It lies on a rope or a cloth.
        ("liquid", forces["liquid"].any(axis=1)),
        ("buoyancy", is_afloat),
        ("drag", np.ones(len(rest), bool)),
    ]
    for kind, takes in takers:
        taken = rest * takes[:, None]
        pressing = np.einsum("nij,nj->ni", normals, taken) / (loads[:, None] + 1e-300) * (kind == "friction")
        forces[kind] += taken - pressing
        forces["normal"] += pressing
        rest = rest - taken


def _forces(tables: Tables, entry: Entry) -> dict[str, Any]:
    return {kind: rows[0] for kind, rows in forces_on(tables, [entry.slot]).items()}


def _acceleration(tables: Tables, entry: Entry) -> Floats:
    body = tables.store["bodies"][entry.slot]
    if body["placed_at"] >= tables.store["steps"]:
        return np.asarray(sum(_forces(tables, entry).values()) / body["mass"])
    is_moving = body["motion_type"] == DYNAMIC and not body["frozen"]
    return np.array(body["last_acceleration"], float) if is_moving else np.zeros(3)


FORCE_READOUTS: Final[dict[str, Reader]] = {
    "forces": _forces,
    "acceleration": _acceleration,
    "momentum": lambda tables, entry: tables.store["bodies"]["velocity"][entry.slot] * entry.blueprint.weight.mass,
    "angular_momentum": lambda tables, entry: angular_momenta(tables, [entry.slot])[0],
    "potential_energy": lambda tables, entry: float(potential_energies(tables, [entry.slot])[0]),
}
