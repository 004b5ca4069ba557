"""The energy and momentum of solids."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.core.bodies import Slots
from physics.core.system import Totals
from physics.core.tables import Tables
from physics.geometry.arrays import Floats, lengths
from physics.geometry.rotations import conjugate, rotate
from physics.state import ABSENT, DYNAMIC

PAIRS_AT_ONCE: Final = 1_000_000


def angular_momenta(tables: Tables, slots: Slots) -> Floats:
    """Return the angular momentum of each of some bodies about its centre of mass."""
    rows = tables.store["bodies"]
    axes, turns = rows["principal"][slots].reshape(-1, 3, 3), rows["orientation"][slots]
    own = np.einsum("nij,nj->ni", axes, rotate(conjugate(turns), rows["spin"][slots])) * rows["own_moments"][slots]
    return rotate(turns, np.einsum("nij,ni->nj", axes, own))


def gravities_of(tables: Tables, slots: Slots) -> Floats:
    """Return the world's gravity as each of some bodies feels it."""
    return np.outer(tables.store["bodies"]["gravity_scale"][slots], tables.store["settings"]["gravity"])


def attraction_on(tables: Tables, slots: Slots) -> tuple[Floats, Floats]:
    """Return the pull of mutual gravity on each of some bodies, and its potential energy with all the others."""
    store, slots = tables.store, np.asarray(slots, np.int64)
    rows, constant = store["bodies"], float(store["settings"]["mutual_gravity"])
    pulls, energies = np.zeros((len(slots), 3)), np.zeros(len(slots))
    if constant == 0 or not len(slots):
        return pulls, energies
    others, radii = np.flatnonzero(rows["attracts"] & (rows["motion_type"] != ABSENT)), rows["reach"].copy()
    colliders = store["colliders"][store["colliders"]["body"] >= 0]
    np.minimum.at(radii, colliders["body"], colliders["inner_radius"])
    for batch in np.array_split(np.arange(len(slots)), len(slots) * len(others) // PAIRS_AT_ONCE + 1):
        own = slots[batch]
        ways = rows["center"][others] - rows["center"][own, None]
        distances = lengths(ways)
        # Within a body the pull fades in proportion, as in an even planet.
        far = np.maximum(np.maximum(distances, 1e-9), np.maximum(radii[others], radii[own, None]))
        strengths = np.outer(rows["mass"][own] * rows["gravity_scale"][own], rows["mass"][others]) * constant
        strengths *= (others != own[:, None]) / far
        pulls[batch] = np.einsum("no,noi->ni", strengths / far**2, ways)
        energies[batch] = -(strengths * (3 - (distances / far) ** 2) / 2).sum(axis=1)
    return pulls, energies


def potential_energies(tables: Tables, slots: Slots) -> Floats:
    """Return each body's potential energy in gravity. In the world's, it is 0 at the origin."""
    rows = tables.store["bodies"]
    heights = -(rows["center"][slots] * gravities_of(tables, slots)).sum(axis=1)
    return np.asarray(rows["mass"][slots] * heights + attraction_on(tables, slots)[1])


def totals_of_solids(tables: Tables) -> Totals:
    """Return the totals of all rigid bodies, pieces and bones that can move."""
    rows = tables.store["bodies"]
    slots: NDArray[np.int64] = np.flatnonzero(rows["attracts"] & (rows["motion_type"] == DYNAMIC))
    masses, places, velocities = (rows[field][slots] for field in ("mass", "center", "velocity"))
    turning = float((angular_momenta(tables, slots) * rows["spin"][slots]).sum()) / 2
    # Each pair counts once, those of two bodies that are fixed too.
    attraction = attraction_on(tables, np.flatnonzero(rows["attracts"] & (rows["motion_type"] != ABSENT)))[1].sum() / 2
    return Totals.of_points(masses, places, velocities, gravities_of(tables, slots)) + Totals(
        turning, float(attraction)
    )
