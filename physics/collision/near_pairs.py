"""Picks the active pairs whose contacts must be read. Most are too far apart, by how little their bodies have moved."""

from typing import Annotated, Final

from physics.collision.aabb_tree import aabbs_overlap
from physics.collision.swept_spheres import WidePair, compare_spheres
from physics.dynamics.layout import APART, PARTED
from physics.jit.blocks import in_lane
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import WIDTH, larger
from physics.state import State

BATCH: Final = 1024


class NearPairs(Row):
    """Stack space for a run of pairs, so that their rows can be prefetched."""

    places: Annotated[Array[int], BATCH]  # In `active`: the pairs that may be near.
    compound: Annotated[Array[int], BATCH]  # Those that their spheres may yet rule out.
    moved: Annotated[Array[int], BATCH]  # Those with a new AABB.


@inline
def _mark_parted(state: State, moved: Array[int], count: int) -> None:
    for index in range(count):
        pair = state.active[moved[index]]
        a, b = state.colliders[pair.a], state.colliders[pair.b]
        state.pair_outcomes[moved[index]] = PARTED * (not aabbs_overlap(a.low, a.high, b.low, b.high))


@inline
def _cull_compound_pairs(state: State, pairs: NearPairs, count: int, compound: int) -> int:
    """Add to the `count` near pairs those of the compound ones that their spheres do not rule out. Return the sum."""
    active, colliders = state.active, scratch(WidePair)
    for start in range(0, compound, WIDTH):
        for lane in range(WIDTH):
            pair = active[pairs.compound[min(start + lane, compound - 1)]]
            colliders.a[lane], colliders.b[lane] = pair.a, pair.b
        gaps, clear = compare_spheres(state, colliders)
        for lane in range(min(compound - start, WIDTH)):
            place = pairs.places[count] = pairs.compound[start + lane]
            pair, count = active[place], count + 1 - (clear >> lane & 1)
            bound = state.bodies[pair.body_a].motion_bound + state.bodies[pair.body_b].motion_bound
            pair.clear_until = larger(pair.clear_until, bound + in_lane(gaps, lane))
    return count


@helper
def find_near_pairs(state: State, first: int, last: int, pairs: NearPairs) -> int:
    """List the pairs of a run whose contacts must be looked at, and return how many.

    The outcome of each is left as PARTED or, so far, APART.
    """
    bounds, count, compound, moved = state.end_motion_bounds, 0, 0, 0
    for place in range(first, last):
        pair, state.pair_outcomes[place] = state.active[place], APART
        pairs.places[count] = pairs.compound[compound] = pairs.moved[moved] = place
        is_near = bounds[pair.body_a] + bounds[pair.body_b] >= pair.clear_until
        count, compound = count + (is_near & (not pair.may_cull)), compound + (is_near & pair.may_cull)
        moved += state.has_moved[pair.a] | state.has_moved[pair.b]
    _mark_parted(state, pairs.moved, moved)
    return _cull_compound_pairs(state, pairs, count, compound)
