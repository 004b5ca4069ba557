"""Tethers each particle of an inextensible cloth to its nearest pins (Kim et al. 2012, Long Range Attachments).

The few links next to a pin bear the whole cloth, and no affordable small step keeps them from stretching. A tether is
as long as the shortest way along the cloth, and passes the load straight on.
"""

from typing import Any, Final
from weakref import WeakKeyDictionary

import numpy as np

from physics.core.tables import Tables
from physics.geometry.arrays import Floats, Integers, lengths
from physics.jit.store import Store
from physics.jit.values import WIDTH
from physics.soft import rows
from physics.soft.constraint_rows import Topology, topology_of
from physics.soft.mesh import SoftMesh
from physics.state import NONE

# Pins are dealt into this many sets, and a particle is tethered to the nearest of each. With one tether for each
# particle, the cloth would stretch where those of two pins meet.
PIN_SETS: Final = 4

# Any pin's edit writes all of its cloth's tethers anew, so each mesh keeps its last search for each set.
_searches: Final[WeakKeyDictionary[SoftMesh, dict[int, tuple[bytes, Integers, Floats]]]] = WeakKeyDictionary()


def write(tables: Tables, slot: int) -> None:
    """Write a soft's tethers anew, from its pins and their attachments."""
    store = tables.store
    soft, pins, made = rows.row_of(store, slot), rows.rows_in(store, slot, "pins"), [np.empty(0, np.uint8)]
    attachments = [np.arange(*span) for span in pins["attachments"][pins["enabled"]].tolist()]
    if not soft["is_rope"] and soft["stiffness"] == 0:
        first, mesh = int(soft["particles"]["first"]), tables.registry.by_slot[slot].data
        for pin_set in range(min(PIN_SETS, len(attachments))):
            own = np.concatenate(attachments[pin_set::PIN_SETS])
            made.append(_tethers_to(store, first, mesh, pin_set, own).view(np.uint8))
    rows.replace_rows(store, slot, "tethers", np.concatenate(made).view(store["tethers"].dtype))


def _tethers_to(store: Store, first: int, mesh: SoftMesh, pin_set: int, attachments: Integers) -> Any:
    sources, searches = store["attachments"]["particle"][attachments] - first, _searches.setdefault(mesh, {})
    if pin_set not in searches or searches[pin_set][0] != sources.tobytes():
        searches[pin_set] = sources.tobytes(), *_nearest(mesh, topology_of(store, mesh), sources)
    _, nearest, distances = searches[pin_set]
    particles = np.flatnonzero((nearest != NONE) & (distances > 0))
    particles = particles[nearest[particles].argsort(kind="stable")]
    counts = np.bincount(nearest[particles], minlength=len(attachments))
    gaps = -counts % WIDTH
    where = np.divmod(np.arange(len(particles)) + np.repeat(gaps.cumsum() - gaps, counts), WIDTH)
    made = np.zeros(int((counts + gaps).sum()) // WIDTH, store["tethers"].dtype)
    made["attachment"] = np.repeat(attachments, (counts + gaps) // WIDTH)
    made["pin"] = store["pins"]["attachments"]["last"].searchsorted(made["attachment"], side="right")
    made["particles"][where], made["reach"][where] = particles + first, distances[particles]
    return made


def _nearest(mesh: SoftMesh, topology: Topology, sources: Integers) -> tuple[Integers, Floats]:
    """Return the number of each particle's nearest source along the cloth, or NONE; and how far that is.

    The way is straight across a whole rectangle. On any other cloth it follows the links, so it is never too short.
    """
    layout, count = mesh.layout, len(mesh.layout)
    starts, ends = np.concatenate([topology.edges, topology.edges[:, ::-1]]).T
    order, degrees = starts.argsort(kind="stable"), np.bincount(starts, minlength=count)
    nearest, distances, front = np.full(count, NONE), np.full(count, np.inf), np.unique(sources)
    nearest[sources], distances[sources], firsts = np.arange(len(sources)), 0.0, degrees.cumsum() - degrees
    while len(front):
        own = degrees[front]
        links = order[np.arange(own.sum()) + np.repeat(firsts[front] - own.cumsum() + own, own)]
        if mesh.is_woven and not mesh.has_parted:
            ways = lengths(layout[ends[links]] - layout[sources[nearest[starts[links]]]])
        else:
            ways = distances[starts[links]] + topology.rests[links % len(topology.rests)]
        shorter = np.flatnonzero(ways < distances[ends[links]] * (1 - 1e-9))
        shorter = shorter[ways[shorter].argsort(kind="stable")]
        front, best = np.unique(ends[links[shorter]], return_index=True)
        distances[front], nearest[front] = ways[shorter[best]], nearest[starts[links[shorter[best]]]]
    return nearest, distances
