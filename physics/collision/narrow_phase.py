"""The narrow phase: brings the manifold of each active contact up to date."""

from typing import Annotated, Final

from physics.collision.manifold_reuse import reuse_manifold
from physics.collision.near_pairs import BATCH, NearPairs, find_near_pairs
from physics.collision.pile_contacts import has_sunk_in, is_idle, is_pile_pair
from physics.collision.rebuilding import rebuild_manifold, rebuild_wide
from physics.collision.wide_manifolds import (
    NOT_WIDE,
    WITH_BOX,
    wide_class_of,
)
from physics.dynamics.awake_set import summarize_contact
from physics.dynamics.layout import APART, PARTED, TOUCHING, UNKNOWN
from physics.dynamics.prefetch import fetch_pair, fetch_shapes
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import WIDTH
from physics.state import HEAD, KIND_PAIRS, ActivePair, Contact, State

SORTS: Final = KIND_PAIRS + WITH_BOX + 1  # Of stale pair: by its kinds, or after those by its wide class.


class StalePairs(Row):
    """Stack space for the pairs of a run whose manifolds are to be rebuilt."""

    places: Annotated[Array[int], BATCH]
    kinds: Annotated[Array[int], BATCH]
    starts: Annotated[Array[int], SORTS + 1]


@inline
def _needs_rebuilding(state: State, pair: ActivePair, contact: Contact) -> bool:
    if state.in_edge_pass:
        return contact.last_support_plane > 0
    contact.last_support_plane = contact.first_support_plane = 0
    return not reuse_manifold(state, pair, contact)


@inline
def _summarize_pair(state: State, place: int) -> None:
    pair, summary = state.active[place], state.contact_summaries[place]
    contact = state.contacts[pair.contact]
    contact.in_pile = is_pile_pair(state, contact)
    if contact.overlap > 0 and has_sunk_in(state, contact):
        contact.overlap = 0.0
    summarize_contact(state, pair.contact, summary)
    state.pair_outcomes[place] = TOUCHING if summary.count > 0 else APART
    pair.may_cull = pair.is_compound and summary.count == 0
    summary.is_idle = is_idle(state, contact)


@inline
def _reuse_manifolds(state: State, near: Array[int], count: int, stale: StalePairs) -> int:
    """Update and summarise those of the near pairs whose manifolds are still good. Return how many others it lists."""
    active, listed = state.active, 0
    for index in range(-2 * LOOK_AHEAD, count):
        if index + 2 * LOOK_AHEAD < count:
            prefetch(state.contacts[active[near[index + 2 * LOOK_AHEAD]].contact], 0)
        if 0 <= index + LOOK_AHEAD < count:
            fetch_pair(state, state.contacts[active[near[index + LOOK_AHEAD]].contact])
        if index < 0 or state.pair_outcomes[near[index]] == PARTED:
            continue
        place, contact = near[index], state.contacts[active[near[index]].contact]
        if contact.role != HEAD:
            # A follower's count is its head's to write, perhaps on another thread.
            state.pair_outcomes[place] = UNKNOWN
            continue
        contact.rebuilt = _needs_rebuilding(state, active[place], contact)
        if contact.rebuilt:
            wide_class = wide_class_of(state, contact) if is_pile_pair(state, contact) else NOT_WIDE
            stale.kinds[listed] = contact.kinds if wide_class == NOT_WIDE else KIND_PAIRS + wide_class
            stale.places[listed], listed = place, listed + 1
        else:
            _summarize_pair(state, place)
    return listed


@inline
def _sort_by_kinds(stale: StalePairs, count: int, places: Array[int]) -> None:
    """Put pairs of like shapes together. They take the same branches, which the processor then foresees.

    Each of `stale.starts` is left at the end of its sort.
    """
    for kinds in range(SORTS + 1):
        stale.starts[kinds] = 0
    for index in range(count):
        stale.starts[stale.kinds[index] + 1] += 1
    for kinds in range(SORTS):
        stale.starts[kinds + 1] += stale.starts[kinds]
    for index in range(count):
        places[stale.starts[stale.kinds[index]]] = stale.places[index]
        stale.starts[stale.kinds[index]] += 1


@helper
def _rebuild_manifolds(state: State, places: Array[int], first: int, last: int, wide_class: int) -> None:
    """Rebuild and summarise a run of pairs of one wide class."""
    for start in range(first, last, WIDTH):
        end = min(start + WIDTH, last)
        done = 0 if wide_class == NOT_WIDE else rebuild_wide(state, places, start, end, wide_class)
        for index in range(start, end):
            fetch_shapes(state, state.active[places[min(index + WIDTH, last - 1)]])
            pair = state.active[places[index]]
            if not done >> index - start & 1:
                rebuild_manifold(state, state.contacts[pair.contact])
            pair.clear_until = 0.0
            _summarize_pair(state, places[index])


@kernel
def collide(state: State, first: int, last: int) -> None:
    """Update the manifold of each active pair that may be near.

    It runs a second time for the contacts to which `find_internal_edges` has given support planes.
    """
    near, stale = scratch(NearPairs), scratch(StalePairs)
    for start in range(first, last, BATCH):
        count = find_near_pairs(state, start, min(start + BATCH, last), near)
        count = _reuse_manifolds(state, near.places, count, stale)
        if count > 0:
            _sort_by_kinds(stale, count, near.places)
            _rebuild_manifolds(state, near.places, 0, stale.starts[KIND_PAIRS], NOT_WIDE)
            for sort in range(KIND_PAIRS + 1, SORTS):
                _rebuild_manifolds(state, near.places, stale.starts[sort - 1], stale.starts[sort], sort - KIND_PAIRS)
