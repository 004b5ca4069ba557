"""Sorts a step's work: islands into groups by their number of substeps, and each group's manifolds into bundles.

Manifolds are coloured so that no two of a colour share a movable body (as in Box2D); eight of a colour make a bundle.
A large group is first cut into regions, which share no body either. A thread then solves a whole region from its own
cache, and meets the others only at the border. The cuts do not depend on the threads, so nor do the results.

A soft contact gives way by force / (mass·Ω²), and can be no stiffer than an eighth of the substep rate. So each contact
asks for the stiffness that its load needs, and its island takes as many substeps as that calls for.
"""

from typing import Final

from physics.dynamics.layout import SUBSTEPS_PER_PERIOD, Brief, Member
from physics.jit.gathering import FIRST_LIVE_ROW, STILL_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import WIDTH, lowest_bit
from physics.joints.links import mode_of
from physics.state import MOVABLE, NONE, PLATFORM, Body, State

RATES: Final = (1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0, 64.0)  # Times the world's `substeps`.
# Manifolds × substeps that an island may spend on keeping sag within its limit. A large one gets fewer substeps and
# sags more, until the sag is TOLERANCE² times the limit: that is prevented at any cost, up to
# ENOUGH_SUBSTEPS.
BUDGET: Final = 16_000
TOLERANCE: Final = 6.0
ENOUGH_SUBSTEPS: Final = 64
# The last solved wins, so contacts with what cannot move get colours of their own, after the others.
# The colour after each range is for what does not fit, and has one manifold to a bundle.
MOVING_COLORS: Final = 40
FIXED_COLORS: Final = 21
COLORS: Final = MOVING_COLORS + FIXED_COLORS + 2
MOST_JOINTED_BLOWS: Final = 64  # In one round of impacts.
SORTS: Final = 9  # Of manifold, in a colour.
REGION_MANIFOLDS: Final = 1000  # At least. Smaller regions would leave many lanes empty.
MOST_REGIONS: Final = 16


@helper
def _choose_group(state: State, island: Member) -> int:
    per_hertz, group = SUBSTEPS_PER_PERIOD * state.rules.timestep, 0
    for_joints = min(per_hertz * island.least_hertz, 2 * ENOUGH_SUBSTEPS)
    wanted = max(per_hertz * island.hertz, for_joints)
    needed = max(min(wanted / TOLERANCE, ENOUGH_SUBSTEPS), for_joints)
    while group < len(RATES) - 1:
        now, following = state.groups[group].substeps, state.groups[group + 1].substeps
        if now >= wanted or (now >= needed and following * island.manifolds > BUDGET):
            break
        group += 1
    return group


@helper
def _color(state: State, brief: Brief) -> int:
    a = state.members[brief.body_a]
    if brief.mode_b != MOVABLE:
        color = min(MOVING_COLORS + 1 + lowest_bit(~(a.colors >> MOVING_COLORS + 1)), COLORS - 1)
    else:
        b = state.members[brief.body_b]
        color = min(lowest_bit(~(a.colors | b.colors)), MOVING_COLORS)
        b.colors |= 1 << color
    a.colors |= 1 << color
    return color


@helper
def _stride(bin_index: int) -> int:
    """In lanes, from one manifold to the next."""
    color = bin_index // SORTS % COLORS
    return WIDTH if color == MOVING_COLORS or color == COLORS - 1 else 1


@helper
def _sort_of(brief: Brief) -> int:
    """A bundle costs what its dearest lane does, so like goes beside like: by points, and then by upkeep."""
    size, upkeep = min(brief.count, 3) - 1, 2 if brief.tracked else int(brief.tumbles)
    return 3 * size + (2 - upkeep if size == 1 else upkeep)


@helper
def _clear_mover(state: State, index: int) -> None:
    clear(state.movers[index])
    clear(state.velocities[index])
    clear(state.hefts[index])
    clear(state.swings[index])
    clear(state.inverse_inertias[index])
    clear(state.shifts[index])
    state.turned_at[index] = NONE


@helper
def start_mover(state: State, body: Body, index: int) -> None:
    _clear_mover(state, index)
    mover, velocity = state.movers[index], state.velocities[index]
    velocity.linear, velocity.angular, mover.orientation = body.velocity, body.spin, body.orientation


@helper
def _next_mover(state: State, group: int) -> int:
    span = state.groups[group].movers
    span.last += 1
    return span.last - 1


@helper
def add_platform(state: State, slot: int, group: int) -> int:
    """A platform gets a mover for each contact and joint, since islands of different groups may ride on it."""
    index = _next_mover(state, group)
    start_mover(state, state.bodies[slot], index)
    mover = state.movers[index]
    mover.body, mover.keep, mover.spin_keep, mover.max_speed, mover.max_angular_speed = NONE, 1.0, 1.0, 1e18, 1e18
    return index


@helper
def _mover_of(state: State, member: Member) -> int:
    """Numbered as contacts come to them, so that neighbours in space are neighbours in memory."""
    if member.mover == STILL_ROW:
        member.mover = _next_mover(state, member.group)
    return member.mover


@helper
def _count_groups(state: State) -> None:
    """Count each group's manifolds, and in its span, its movers."""
    members, groups = state.members, state.groups
    resize(groups, len(RATES))
    for index in range(len(RATES)):
        clear(groups[index])
        groups[index].substeps = int(state.rules.substeps * RATES[index] + 0.5)
    # Roots have the lowest slots, and `awake` is in order, so a group is chosen before its members ask.
    for place in range(state.awake.count):
        member = members[state.awake[place]]
        member.group = (
            _choose_group(state, member) if member.parent == state.awake[place] else members[member.parent].group
        )
        member.colors, member.mover, member.region = 0, STILL_ROW, NONE
        groups[member.group].movers.last += member.engaged
    for place in range(state.touching.count):
        brief = state.touching[place]
        group = groups[members[brief.body_a].group]
        group.manifolds, group.movers.last = group.manifolds + 1, group.movers.last + (brief.mode_b == PLATFORM)
    for place in range(state.tied.count):
        joint = state.joints[state.tied[place]]
        for own, other in ((joint.a, joint.b), (joint.b, joint.a)):
            if mode_of(state, other) == PLATFORM:
                groups[members[own].group].movers.last += 1


@helper
def _count_regions(state: State) -> None:
    total = 0
    for index in range(len(RATES)):
        group = state.groups[index]
        count = min(group.manifolds, 1)
        while count < MOST_REGIONS and group.manifolds > 2 * count * REGION_MANIFOLDS:
            count *= 2
        group.border.first, group.border.last = total, total + (count > 1)
        group.regions.first = group.border.last
        group.regions.last = total = group.regions.first + count
    resize(state.regions, total)


@helper
def _count_bins(state: State) -> None:
    """There is a bin for each region, colour and sort. Note each manifold's in `found`."""
    resize(state.bins, state.regions.count * COLORS * SORTS)
    resize(state.found, state.touching.count)
    for index in range(state.bins.count):
        state.bins[index] = 0
    for place in range(state.touching.count):
        brief = state.touching[place]
        a = state.members[brief.body_a]
        b, group = state.members[brief.body_b] if brief.mode_b == MOVABLE else a, state.groups[a.group]
        if a.region == NONE or b.region == NONE:
            # Manifolds come in the order of the broad phase's tree, so a run of them fills a region of space.
            here = group.regions.first + (group.regions.last - group.regions.first) * group.numbered // group.manifolds
            a.region, b.region = here if a.region == NONE else a.region, here if b.region == NONE else b.region
        group.numbered += 1
        region = a.region if a.region == b.region else group.border.first
        state.found[place] = (region * COLORS + _color(state, brief)) * SORTS + _sort_of(brief)
        state.bins[state.found[place]] += 1


@helper
def _lay_out_region(state: State, region: int, bundles: int) -> int:
    """From this bundle on; returns where it ends. A bin's count becomes its next lane."""
    state.regions[region].first = bundles
    for first in range(region * COLORS * SORTS, (region + 1) * COLORS * SORTS, SORTS):
        lane, stride = bundles * WIDTH, _stride(first)
        for index in range(first, first + SORTS):
            state.bins[index], lane = lane, lane + state.bins[index] * stride
        bundles = (lane + WIDTH - 1) // WIDTH
    state.regions[region].last = bundles
    return bundles


@kernel
def make_bundles(state: State) -> None:
    members, bins = state.members, state.bins
    _count_groups(state)
    _count_regions(state)
    _count_bins(state)
    movers, bundles = FIRST_LIVE_ROW, 0
    for index in range(len(RATES)):
        group = state.groups[index]
        count = group.movers.last
        group.movers.first = group.movers.last = movers
        group.bundles.first, movers = bundles, movers + count
        for region in range(group.border.first, group.regions.last):
            bundles = _lay_out_region(state, region, bundles)
        group.bundles.last = bundles
    resize(state.movers, movers)
    resize(state.velocities, movers)
    resize(state.shifts, movers)
    resize(state.turned_at, movers)
    resize(state.inverse_inertias, movers)
    resize(state.hefts, movers)
    resize(state.swings, movers)
    _clear_mover(state, STILL_ROW)
    resize(state.bundles, bundles)
    resize(state.tracks, bundles)
    resize(state.blows, bundles + (min(state.touching.count, MOST_JOINTED_BLOWS) if state.tied.count > 0 else 0))

    for index in range(bundles):
        state.bundles[index].count = 0
    for place in range(state.touching.count):
        brief, index = state.touching[place], state.found[place]
        bundle, lane, a = state.bundles[bins[index] // WIDTH], bins[index] % WIDTH, members[brief.body_a]
        bins[index] += _stride(index)
        bundle.contacts[lane], bundle.a[lane] = brief.contact, _mover_of(state, a)
        a.tracked |= brief.tracked
        if brief.mode_b == PLATFORM:
            bundle.b[lane] = add_platform(state, brief.body_b, a.group)
        else:
            bundle.b[lane] = _mover_of(state, members[brief.body_b]) if brief.mode_b == MOVABLE else STILL_ROW
        bundle.count += 1
    for place in range(state.awake.count):
        if members[state.awake[place]].engaged:
            _mover_of(state, members[state.awake[place]])
    state.groups_left = len(RATES)
