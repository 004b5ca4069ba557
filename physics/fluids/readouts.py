"""Answers questions about what fluids do to bodies as they are now. Nothing here changes what the next step does."""

from typing import Any, Final, NamedTuple

import numpy as np

from physics.core.bodies import Slots
from physics.core.tables import Tables
from physics.dynamics.drag import read_out_damping
from physics.fluids.immersion import compute_immersions
from physics.fluids.rows import write_panels
from physics.geometry.arrays import Floats
from physics.jit.plan import Over

_STILL: Final = 1e-6  # m/s
_CELLS: Final = np.array([(0, 5, 4), (5, 1, 3), (4, 3, 2)])  # Where a matrix has the six numbers of a `Symmetric`.


class FlowNumbers(NamedTuple):
    """The drag coefficient and the Reynolds number of a body, in the fluid that has the most hold on it."""

    drag_coefficient: float
    reynolds_number: float


def has_fluids(tables: Tables) -> bool:
    """Return whether the world has any liquid, wind or air."""
    store = tables.store
    return bool(len(store["liquids"]) or len(store["winds"]) or store["settings"]["air_density"])


def matrices_of(symmetrics: Floats) -> Floats:
    """Return a 3×3 matrix for each row of the six numbers of a `Symmetric`."""
    return symmetrics[:, _CELLS]


def immersions_of(tables: Tables, slots: Slots, with_drag: bool = False) -> Any:
    """Return the `Immersion` rows of some bodies. Their drag and added mass are right only `with_drag`."""
    if with_drag and has_fluids(tables):
        write_panels(tables, slots)
    return _computed(tables, slots, False)


def _computed(tables: Tables, slots: Slots, in_tunnel: bool) -> Any:
    tables.store.resize("immersions", len(tables.store["bodies"]))
    jobs = tables.store.reset("immersion_jobs", len(slots))
    jobs["body"], jobs["in_tunnel"] = slots, in_tunnel
    tables.store["reads_out_flow"] = True
    tables.plan(Over(compute_immersions, "immersion_jobs"))()
    tables.store["reads_out_flow"] = False
    return tables.store["immersions"][slots]


def flow_numbers(tables: Tables, slots: Slots) -> FlowNumbers:
    """Return the Cd and the Reynolds number of a body, or their means over the bones of a figure.

    If it is not moving through a fluid, the Cd is that of its shape at `TUNNEL_REYNOLDS`, along its way or downward.
    """
    write_panels(tables, slots)
    rows = _computed(tables, slots, False)
    is_moving = bool((rows["pitch_rate"] * tables.store["bodies"]["reach"][slots]).max() > _STILL)
    rows = rows if is_moving else _computed(tables, slots, True)
    weights = rows["pressure_force"] + 1e-300
    coefficient, reynolds = (float(np.average(rows[key], weights=weights)) for key in FlowNumbers._fields)
    return FlowNumbers(coefficient, reynolds * is_moving)


def drag_force(tables: Tables, slot: int) -> Floats:
    """Return the force on a body of all drag and lift: that of fluids, and that which its drag rule amounts to."""
    (immersion,), (query,) = immersions_of(tables, [slot], True), tables.store.reset("queries", 1)
    query["index"] = slot
    tables.plan(read_out_damping)()
    return np.array(query["drag_force"] + immersion["drag"])


def velocity_gains(tables: Tables, slots: Slots, impulses: Floats) -> Floats:
    """Return what impulses at their centres of mass add to the velocities of bodies, which carry fluid along."""
    inverse_masses = tables.store["bodies"]["inverse_mass"][slots]
    if not (has_fluids(tables) and len(slots)):
        return np.asarray(impulses * inverse_masses)
    added, free = matrices_of(immersions_of(tables, slots, True)["added_mass"]), inverse_masses > 0
    masses = added * free[:, None] * free[..., None] + np.eye(3) * tables.store["bodies"]["mass"][slots][:, None, None]
    return np.linalg.solve(masses, (impulses * free)[..., None])[..., 0]


def added_inertia(tables: Tables, slot: int) -> Floats:
    """Return the inertia tensor, in a body's own frame, of the fluid that it carries along."""
    if not has_fluids(tables):
        return np.zeros((3, 3))
    axes = tables.store["bodies"]["principal"][slot].reshape(3, 3)
    return np.asarray(axes.T * immersions_of(tables, [slot], True)["added_moments"][0] @ axes)
