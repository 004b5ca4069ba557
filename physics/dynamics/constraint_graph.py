"""The constraint graph: sorts islands into groups by their substeps, and each group's manifolds into wide constraints.

Manifolds are coloured so that no two of a colour share a dynamic body (as in Box2D); eight of a colour make one wide
constraint. A large group is first cut into regions, which share no body either. A thread then solves a whole region
from its own cache, and meets the others only at the border. The cuts do not depend on the threads, so nor do the
results.

A soft contact penetrates by force / (mass·Ω²), and can be no stiffer than an eighth of the substep rate. So each
contact asks for the stiffness that its load needs, and its island takes as many substeps as that calls for.
"""

import math
from typing import Final

from physics.dynamics.layout import (
    SUBSTEPS_PER_PERIOD,
    ContactSummary,
    IslandNode,
)
from physics.dynamics.solver_bodies import (
    add_kinematic_proxy,
    allocate_solver_body,
    clear_solver_body,
)
from physics.jit.gather_scatter import FIRST_LIVE_ROW, STATIC_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import append, resize
from physics.jit.values import WIDTH, lowest_bit
from physics.joints.graph import is_small_machine, motion_type_of
from physics.joints.layout import GEAR
from physics.state import DYNAMIC, KINEMATIC, NONE, State

# Times the world's `substeps`. The first is only for a body that is alone and calm in a fluid.
RATES: Final = (0.5, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0, 64.0, 128.0, 256.0)
THIN_RATES: Final = 2  # The last few, which only sheets may take.
# Manifolds × substeps that an island may spend on keeping penetration within its limit. A large one gets fewer substeps
# and sinks further, until the penetration is TOLERANCE² times the limit: that is prevented at any cost, up to
# ENOUGH_SUBSTEPS.
BUDGET: Final = 16_000
TOLERANCE: Final = 6.0
ENOUGH_SUBSTEPS: Final = 64
CROWD_SUBSTEPS: Final = 16  # What an island with iterated joints may take, however far that is over the budget.
# Sheets have little room to sink before they pass each other, so they may spend this many budgets. Until their loads
# are known, the lowest is taken to bear as many as they have contacts, up to a deck.
THIN_BUDGETS: Final = 8
DECK: Final = 64
# The last solved wins, so contacts with static and kinematic bodies get colours of their own, after the others.
# The colour after each range is the overflow, and has one manifold to a wide constraint.
FIRST_COLORS: Final = 40
SPARE_COLORS: Final = 63  # For a heap of compound bodies, which touch by many parts.
DYNAMIC_COLORS: Final = FIRST_COLORS + SPARE_COLORS
STATIC_COLORS: Final = 21
COLORS: Final = DYNAMIC_COLORS + STATIC_COLORS + 2
HAS_SPARE: Final = 1 << 62  # In a body's `colors`, which are 0 only if it has no contact.
VIOLENT_REFRESHES: Final = 6.0  # A contact that asks for more would open the joints of its body.
MOST_JOINTED_IMPACTS: Final = 64  # In one round of impacts.
COST_CLASSES: Final = 10  # Of manifold, in a colour: see `_cost_class`.
REFRESHED: Final = COST_CLASSES - 1
BINS: Final = COST_CLASSES + 1  # For each colour. The last counts all of its manifolds.
REGION_MANIFOLDS: Final = 1000  # At least. Smaller regions would leave many lanes empty.
MOST_REGIONS: Final = 16


@helper
def _choose_group(state: State, island: IslandNode) -> int:
    """Return the index of the first of `RATES` that gives an island the substeps that it needs and can afford."""
    per_hertz, group = SUBSTEPS_PER_PERIOD * state.settings.timestep, 1
    if island.in_fluid and not (island.is_joined or island.grabbed or island.manifolds > 0 or island.has_joints):
        group = int(per_hertz * island.hertz > 1)
    for_joints = min(per_hertz * island.least_hertz, 2 * ENOUGH_SUBSTEPS)
    for_load = per_hertz * max(island.hertz, island.thin_hertz * math.sqrt(min(island.thin_contacts, DECK)))
    wanted = max(for_load, for_joints, island.refreshes)
    needed = max(min(for_load / TOLERANCE, ENOUGH_SUBSTEPS), for_joints, island.refreshes)
    if island.has_iterated:
        # Its islands come and go as a crowd falls, so each is charged for the whole of that.
        affordable = max(BUDGET / max(island.manifolds, state.iterated_joints.count), CROWD_SUBSTEPS)
        for_gaps = min(per_hertz * island.iterated_hertz, ENOUGH_SUBSTEPS)
        needed = max(min(max(needed, for_gaps), affordable), for_joints, island.refreshes)
        wanted = max(min(wanted, affordable), needed)
    is_thin = 2 * island.thin_contacts > island.contacts
    budget = BUDGET * (THIN_BUDGETS if is_thin else 1)
    while group < len(RATES) - 1 - (0 if is_thin else THIN_RATES):
        now, following = state.groups[group].substeps, state.groups[group + 1].substeps
        if now >= wanted or (now >= needed and following * island.manifolds > budget):
            break
        group += 1
    return group


@helper
def _assign_color(state: State, summary: ContactSummary) -> int:
    """Give a manifold the lowest colour that neither of its dynamic bodies has yet, and return it."""
    a = state.island_nodes[summary.body_a]
    if summary.motion_type_b != DYNAMIC:
        color = min(lowest_bit(~(a.colors >> FIRST_COLORS)), STATIC_COLORS)
        a.colors |= 1 << FIRST_COLORS + color
        return DYNAMIC_COLORS + 1 + color
    b = state.island_nodes[summary.body_b]
    color = lowest_bit(~(a.colors | b.colors))
    if color < FIRST_COLORS:
        a.colors, b.colors = a.colors | 1 << color, b.colors | 1 << color
        return color
    color = min(lowest_bit(~(a.spare_colors | b.spare_colors)), SPARE_COLORS)
    a.spare_colors, b.spare_colors = a.spare_colors | 1 << color, b.spare_colors | 1 << color
    a.colors, b.colors = a.colors | HAS_SPARE, b.colors | HAS_SPARE
    return FIRST_COLORS + color


@helper
def _lane_stride(bin_index: int) -> int:
    """Return the lanes from one manifold of a bin to the next."""
    color = bin_index // BINS % COLORS
    return WIDTH if color == DYNAMIC_COLORS or color == COLORS - 1 else 1


@helper
def _cost_class(summary: ContactSummary) -> int:
    """Return a manifold's class, by its points and then its upkeep.

    A wide constraint costs what its dearest lane does, so like goes beside like.
    """
    if summary.refreshes > 0:
        return REFRESHED
    size, upkeep = min(summary.count, 3) - 1, 2 if summary.tracked else int(summary.tumbles)
    return 3 * size + (2 - upkeep if size == 1 else upkeep)


@helper
def _solver_index_of(state: State, node: IslandNode) -> int:
    """Return a body's solver index, and give it one if it has none.

    Bodies are numbered as contacts come to them, so that neighbours in space are neighbours in memory.
    """
    if node.solver_index == STATIC_ROW:
        node.solver_index = allocate_solver_body(state, node.group)
    return node.solver_index


@helper
def _count_groups(state: State) -> None:
    """Put each awake body in a group, and count each group's manifolds and, in its span, its solver bodies."""
    nodes, groups = state.island_nodes, state.groups
    resize(groups, len(RATES))
    for index in range(len(RATES)):
        clear(groups[index])
        groups[index].substeps = int(state.settings.substeps * RATES[index] + 0.5)
    # Roots have the lowest slots, and `awake` is in order, so a group is chosen before its members ask.
    for place in range(state.awake.count):
        node = nodes[state.awake[place]]
        node.group = _choose_group(state, node) if node.parent == state.awake[place] else nodes[node.parent].group
        node.solver_index, node.region = STATIC_ROW, NONE
        node.colors = node.spare_colors = node.driven_contacts = 0
        groups[node.group].solver_bodies.last += node.needs_solver + node.joint_proxies
    for place in range(state.touching.count):
        summary = state.touching[place]
        group = groups[nodes[summary.body_a].group]
        group.manifolds, group.has_overlap = group.manifolds + 1, group.has_overlap or summary.overlaps
        group.solver_bodies.last = group.solver_bodies.last + (summary.motion_type_b == KINEMATIC)
    for place in range(state.awake_joints.count):
        joint = state.joints[state.awake_joints[place]]
        for own, other in ((joint.a, joint.b), (joint.b, joint.a)):
            if motion_type_of(state, other) == KINEMATIC:
                groups[nodes[own].group].solver_bodies.last += 1
        if joint.guide == GEAR:  # Three of its four bodies may be kinematic.
            groups[
                nodes[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b].group
            ].solver_bodies.last += 3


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
    """Count the manifolds in the bin of each region, colour and cost class. Note each manifold's bin in `found`."""
    resize(state.bins, state.regions.count * COLORS * BINS)
    resize(state.found, state.touching.count)
    for index in range(state.bins.count):
        state.bins[index] = 0
    for place in range(state.touching.count):
        summary = state.touching[place]
        a = state.island_nodes[summary.body_a]
        b, group = state.island_nodes[summary.body_b] if summary.motion_type_b == DYNAMIC else a, state.groups[a.group]
        if a.region == NONE or b.region == NONE:
            # Manifolds come in the order of the broad phase's tree, so a run of them fills a region of space.
            here = group.regions.first + (group.regions.last - group.regions.first) * group.numbered // group.manifolds
            a.region, b.region = here if a.region == NONE else a.region, here if b.region == NONE else b.region
        group.numbered += 1
        region = a.region if a.region == b.region else group.border.first
        first = (region * COLORS + _assign_color(state, summary)) * BINS
        state.found[place] = first + _cost_class(summary)
        state.bins[state.found[place]] += 1
        state.bins[first + COST_CLASSES] += 1


@helper
def _lay_out_region(state: State, region: int, start: int) -> int:
    """Place a region's wide constraints from `start` on, and return their end. A bin's count becomes its next lane."""
    state.regions[region].first = start
    for first in range(region * COLORS * BINS, (region + 1) * COLORS * BINS, BINS):
        if state.bins[first + COST_CLASSES] == 0:
            continue
        lane, stride = start * WIDTH, _lane_stride(first)
        for index in range(first, first + COST_CLASSES):
            if index == first + REFRESHED and state.bins[index] > 0:
                lane = (lane + WIDTH - 1) // WIDTH * WIDTH  # They share no wide constraint with the others.
            state.bins[index], lane = lane, lane + state.bins[index] * stride
        start = (lane + WIDTH - 1) // WIDTH
    state.regions[region].last = start
    return start


@helper
def _list_refreshed(state: State, any_refreshed: bool) -> None:
    state.refreshed_constraints.count = 0
    for index in range(len(RATES) if any_refreshed else 0):
        group = state.groups[index]
        group.refreshed_constraints.first = state.refreshed_constraints.count
        for place in range(group.contact_constraints.first, group.contact_constraints.last):
            if state.contact_constraints[place].refreshed:
                append(state.refreshed_constraints, place)
        group.refreshed_constraints.last = state.refreshed_constraints.count


@helper
def _note_if_driven(state: State, summary: ContactSummary, lane: int) -> None:
    """List for a mechanism to solve any contact of a small machine, or a jointed body's violent or driven one."""
    a = state.island_nodes[summary.body_a]
    b, island = (
        state.island_nodes[summary.body_b] if summary.motion_type_b == DYNAMIC else a,
        state.island_nodes[a.parent],
    )
    if is_small_machine(island):
        append(state.driven_lanes, lane)
    elif (a.jointed or b.jointed) and (summary.refreshes > VIOLENT_REFRESHES or island.drive_force > 0):
        append(state.driven_lanes, lane)
        a.driven_contacts += 1
        b.driven_contacts += summary.motion_type_b == DYNAMIC


@kernel
def build_constraint_graph(state: State) -> None:
    """Colour the touching contacts, give each a lane of a wide constraint, and number the solver bodies."""
    nodes, bins = state.island_nodes, state.bins
    _count_groups(state)
    _count_regions(state)
    _count_bins(state)
    body_count, constraint_count = FIRST_LIVE_ROW, 0
    for index in range(len(RATES)):
        group = state.groups[index]
        count = group.solver_bodies.last
        group.solver_bodies.first = group.solver_bodies.last = body_count
        group.contact_constraints.first, body_count = constraint_count, body_count + count
        for region in range(group.border.first, group.regions.last):
            constraint_count = _lay_out_region(state, region, constraint_count)
        group.contact_constraints.last = constraint_count
    resize(state.solver_bodies, body_count)
    resize(state.substep_motions, body_count)
    resize(state.velocities, body_count)
    resize(state.shifts, body_count)
    resize(state.pushes, body_count)
    resize(state.inertia_updated_at, body_count)
    resize(state.inverse_inertias, body_count)
    resize(state.solver_masses, body_count)
    resize(state.tracked_rotations, body_count)
    clear_solver_body(state, STATIC_ROW)
    resize(state.contact_constraints, constraint_count)
    resize(state.tracked_anchors, constraint_count)
    resize(
        state.impact_batches,
        constraint_count + (min(state.touching.count, MOST_JOINTED_IMPACTS) if state.awake_joints.count > 0 else 0),
    )

    for index in range(constraint_count):
        state.contact_constraints[index].count = 0
    any_refreshed, state.driven_lanes.count = False, 0
    for place in range(state.touching.count):
        summary, index = state.touching[place], state.found[place]
        constraint = state.contact_constraints[bins[index] // WIDTH]
        lane = bins[index] % WIDTH
        a = nodes[summary.body_a]
        if state.awake_joints.count > 0:
            _note_if_driven(state, summary, bins[index])
        bins[index] += _lane_stride(index)
        constraint.refreshed = summary.refreshes > 0
        if constraint.refreshed:
            b = nodes[summary.body_b] if summary.motion_type_b == DYNAMIC else a
            any_refreshed = a.refreshed = b.refreshed = True
        constraint.contacts[lane], constraint.a[lane] = summary.contact, _solver_index_of(state, a)
        a.tracked |= summary.tracked
        if summary.motion_type_b == KINEMATIC:
            constraint.b[lane] = add_kinematic_proxy(state, summary.body_b, a.group)
        else:
            constraint.b[lane] = (
                _solver_index_of(state, nodes[summary.body_b]) if summary.motion_type_b == DYNAMIC else STATIC_ROW
            )
        constraint.count += 1
    for place in range(state.awake.count):
        if nodes[state.awake[place]].needs_solver:
            _solver_index_of(state, nodes[state.awake[place]])
    _list_refreshed(state, any_refreshed)
    state.groups_left = len(RATES)
