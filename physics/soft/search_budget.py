"""Plans the search for feature pairs, and keeps it within what an island can afford.

Each patch is searched by itself, into rows of its own, so threads can share the work. One that runs out of room is
given more, and searched again.

The pairs of a soft grow with the square of how far it moves between two searches: after a blast, each triangle could
reach every other. So a fast soft is searched more often. If that is not enough, its collisions with softs pause until
it has calmed down and nowhere passes through cloth. Contacts on the wrong side would draw it into an ever tighter knot.
"""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import scratch
from physics.jit.store import make_room, resize
from physics.jit.values import Vec3, length
from physics.soft.bounding_spheres import patch_count
from physics.soft.coupling import in_group, leads_island
from physics.soft.layout import PATCH_SIZE, Element, PatchSearch, Soft, SoftContact
from physics.soft.self_collision import closest_points
from physics.state import NONE, State

SEARCH_HERTZ: Final = 120.0  # Pairs are found at least this often, or in each substep if those are rarer.
MOST_TRAVEL: Final = 4.0  # In links, between two searches,
SEARCH_BUDGET: Final = 2e6  # as long as no more elements than this are searched in a second.
LEAST_ROOM: Final = 64
GROWTH: Final = 4  # Of the room of a patch that ran out; half of it near the limit below.
# For each element: the effort that an island may spend in a second, with each pair counted again in each substep.
# A cloth that falls into a heap spends under a tenth of it.
EFFORT_RATE: Final = 45_000.0
VIOLENT_SPEED: Final = 8.0  # m/s, the mean of its particles'. A slower soft may spend more,
MOST_EFFORT: Final = 256.0  # up to this for each element in one search,
MOST_PAIRS: Final = 64.0  # or this many pairs, as cloths that were made in one place would.
PAUSE: Final = 0.25  # s
CROSSING: Final = 0.3  # Of the distance that two features keep. Where cloth passes through cloth, some are nearer.
SPARE_ELEMENTS: Final = 500  # Any island may spend as if it had this many more.


@inline
def _is_searched(state: State, index: int) -> bool:
    """Return whether a soft takes part in this group's search, if only as another's partner."""
    soft = state.softs[index]
    has_partner = soft.self_collides or soft.first_in_island != index or soft.next_in_island != NONE
    return has_partner and soft.paused_until <= state.time and in_group(state, soft)


@helper
def _is_violent(state: State, soft: Soft, frame: Vec3) -> bool:
    """Return whether a soft's particles are fast, as seen from something with the velocity `frame`."""
    total = 0.0
    for index in range(soft.particles.first, soft.particles.last):
        total += length(state.particles[index].velocity - frame)
    return total > VIOLENT_SPEED * (soft.particles.last - soft.particles.first)


@inline
def _first_element(state: State, search: PatchSearch) -> Element:
    return state.elements[state.softs[search.soft].elements.first + search.patch * PATCH_SIZE]


@helper
def _begin_step(state: State, first: int, last: int) -> None:
    """Lengthen the pauses of softs that are still violent, and choose how often the others are searched."""
    passed, elements = 0.0, 1
    for index in range(first, last):
        soft = state.softs[index]
        if soft.paused_until > state.time and _is_violent(state, soft, state.bodies[soft.body].velocity):
            soft.paused_until = state.time + PAUSE
        if _is_searched(state, index):
            passed = max(passed, soft.fastest / (soft.spacing * soft.scale + 1e-30))
            elements += soft.elements.last - soft.elements.first
        if leads_island(state, index):
            _find_drift(state, index)
    hertz = max(SEARCH_HERTZ, min(passed / MOST_TRAVEL, SEARCH_BUDGET / elements))
    state.search_stride = max(int(1 / (hertz * state.substep) + 0.01), 1)


@helper
def _find_drift(state: State, first_soft: int) -> None:
    drift = state.bodies[state.softs[first_soft].body].velocity
    for _ in range(2):  # The first pass finds it, and the second hands it out.
        index = first_soft
        while index != NONE:
            soft = state.softs[index]
            holds = soft.pins.last - soft.pins.first + soft.collider_candidates.last - soft.collider_candidates.first
            drift = zero() if holds > 0 or soft.grabbed != NONE else drift
            soft.drift, index = drift, soft.next_in_island


@kernel
def plan_pair_search(state: State, first: int, last: int) -> None:
    """Begin a search for feature pairs, if one is due in this substep."""
    done, searches = state.groups[state.groups_left].substeps - state.substeps_left, state.patch_searches
    if done == 0:
        _begin_step(state, first, last)
    if done % state.search_stride != 0:
        return
    count, rows = 0, 0
    for index in range(first, last):
        soft = state.softs[index]
        soft.patch_searches.first, soft.needs_spheres = count, _is_searched(state, index)
        if soft.needs_spheres and (soft.self_collides or soft.coupled_softs.last > soft.coupled_softs.first):
            count += patch_count(soft)
        soft.patch_searches.last = count
        resize(searches, count)
        for place in range(soft.patch_searches.first, count):
            search = searches[place]
            search.soft, search.patch, search.first_pair = index, place - soft.patch_searches.first, rows
            search.room, search.is_pending = _first_element(state, search).search_room + LEAST_ROOM, True
            rows += search.room
    resize(state.feature_pairs, rows)
    state.group_searches.last, state.search_goes_on, state.feature_pair_count = count, count, 0


@helper
def _measure_island(state: State, first_soft: int) -> tuple[bool, float]:
    """Return whether an island's search costs more than a violent one may; and its size, over the most for any."""
    elements, pairs, effort, index = SPARE_ELEMENTS, 0, 0.0, first_soft
    while index != NONE:
        soft = state.softs[index]
        elements, index = elements + soft.elements.last - soft.elements.first, soft.next_in_island
        for place in range(soft.patch_searches.first, soft.patch_searches.last):
            pairs, effort = pairs + state.patch_searches[place].pairs, effort + state.patch_searches[place].effort
    size = max(effort / MOST_EFFORT, pairs / MOST_PAIRS) / elements
    return size > 1 or effort / state.search_stride + pairs > EFFORT_RATE * state.substep * elements, size


@helper
def _pause_softs(state: State, first_soft: int, only_violent: bool) -> bool:
    """Pause the collisions of an island's softs, and return whether that was new for any."""
    index, has_paused = first_soft, False
    while index != NONE:
        soft = state.softs[index]
        if soft.paused_until <= state.time and (not only_violent or _is_violent(state, soft, soft.drift)):
            soft.paused_until, has_paused = state.time + PAUSE, True
        index = soft.next_in_island
    return has_paused


@helper
def _is_crossed(state: State, soft: Soft) -> bool:
    """Return whether any of the pairs of a cloth's patches is far too near."""
    contact = scratch(SoftContact)
    for place in range(soft.patch_searches.first, soft.patch_searches.last):
        search = state.patch_searches[place]
        for index in range(search.first_pair, search.first_pair + search.pairs):
            pair = state.feature_pairs[index]
            if not pair.has_rope and length(closest_points(state, pair, contact)) < CROSSING * pair.distance:
                return True
    return False


@helper
def _pause_again_if_crossed(state: State, first_soft: int) -> bool:
    """Renew the pauses that have just run out, if the island's cloth passes through itself. Return whether it does."""
    index, has_resumed, is_crossed = first_soft, False, False
    while index != NONE:
        has_resumed |= 0 < state.softs[index].paused_until <= state.time
        index = state.softs[index].next_in_island
    index = first_soft if has_resumed else NONE
    while index != NONE and not is_crossed:
        is_crossed, index = _is_crossed(state, state.softs[index]), state.softs[index].next_in_island
    index = first_soft if is_crossed else NONE
    while index != NONE:
        soft = state.softs[index]
        soft.paused_until = state.time + PAUSE if 0 < soft.paused_until <= state.time else soft.paused_until
        index = soft.next_in_island
    return is_crossed


@helper
def _review_island(state: State, first_soft: int) -> None:
    (is_dear, size), index = _measure_island(state, first_soft), first_soft
    growth = GROWTH // 2 if size > 1 / GROWTH else GROWTH
    starts_again = is_dear and _pause_softs(state, first_soft, True)
    starts_again = starts_again or (size > 1 and _pause_softs(state, first_soft, False))
    starts_again = starts_again or _pause_again_if_crossed(state, first_soft)
    while index != NONE:
        soft = state.softs[index]
        for place in range(soft.patch_searches.first, soft.patch_searches.last):
            search = state.patch_searches[place]
            if soft.paused_until > state.time:
                search.pairs, search.effort = 0, 0.0
            elif starts_again or search.effort > search.room:
                search.is_pending, state.search_goes_on = True, 1
            if search.effort > search.room:
                search.first_pair, search.room = state.feature_pairs.count, growth * search.room
                state.feature_pairs.count += search.room
            _first_element(state, search).search_room = int(2 * search.effort)
        index = soft.next_in_island


@kernel
def review_pair_search(state: State, first: int, last: int) -> None:
    """Pause the softs that cost too much, and have the patches that ran out of room searched again with more."""
    rows, searches = state.feature_pairs.count, state.patch_searches
    for place in range(searches.count):
        rows += GROWTH * searches[place].room if searches[place].effort > searches[place].room else 0
    make_room(state.feature_pairs, rows)
    state.search_goes_on = state.feature_pair_count = 0
    for index in range(first, last):
        if leads_island(state, index):
            _review_island(state, index)
    for place in range(searches.count):
        searches[place].first_place = state.feature_pair_count
        state.feature_pair_count += searches[place].pairs
    for index in range(first, last if state.search_goes_on == 0 else first):
        if state.softs[index].paused_until <= state.time and in_group(state, state.softs[index]):
            state.softs[index].paused_until = 0.0
