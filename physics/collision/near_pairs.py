"""Picks the active pairs whose contacts must be read. Most are too far apart, by how little their bodies have moved."""

from typing import Annotated, Final

from physics.collision.aabb_tree import aabbs_overlap
from physics.collision.swept_spheres import WidePair, compare_spheres
from physics.dynamics.layout import PARTED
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


@inline
def _mark_parted(state: State, first: int, last: int, moved: Array[int]) -> None:
    """Start the summary of each pair of a run: PARTED if its AABBs no longer overlap, and else with no points."""
    count = 0
    for place in range(first, last):
        pair, state.contact_summaries[place].count, moved[count] = state.active[place], 0, place
        count += state.has_moved[pair.a] | state.has_moved[pair.b]
    for index in range(count):
        pair = state.active[moved[index]]
        a, b = state.colliders[pair.a], state.colliders[pair.b]
        state.contact_summaries[moved[index]].count = PARTED * (not aabbs_overlap(a.low, a.high, b.low, b.high))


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
    """List the pairs of a run whose contacts must be looked at, and return how many. Summarise the others."""
    _mark_parted(state, first, last, pairs.places)
    bounds, count, compound = state.end_motion_bounds, 0, 0
    for place in range(first, last):
        pair = state.active[place]
        pairs.places[count] = pairs.compound[compound] = place
        is_near = bounds[pair.body_a] + bounds[pair.body_b] >= pair.clear_until
        is_near &= state.contact_summaries[place].count != PARTED
        count, compound = count + (is_near & (not pair.may_cull)), compound + (is_near & pair.may_cull)
    return _cull_compound_pairs(state, pairs, count, compound)
