"""Sorts a step's work: islands into groups by their number of substeps, and each group's manifolds into bundles.

Manifolds are coloured so that no two of a colour share a movable body (as in Box2D); eight of a colour make a bundle.
A large group is first cut into regions, which share no body either. A thread then solves a whole region from its own
cache, and meets the others only at the border. The cuts do not depend on the threads, so nor do the results.

A soft contact gives way by force / (mass·Ω²), and can be no stiffer than an eighth of the substep rate. So each contact
asks for the stiffness that its load needs, and its island takes as many substeps as that calls for.
"""

from typing import Final

from physics.dynamics.layout import SUBSTEPS_PER_PERIOD, ContactSummary, IslandNode
from physics.jit.gather_scatter import FIRST_LIVE_ROW, STATIC_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import WIDTH, lowest_bit
from physics.joints.graph import motion_type_of
from physics.state import DYNAMIC, KINEMATIC, NONE, Body, State

RATES: Final = (1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0, 64.0)  # Times the world's `substeps`.
# Manifolds × substeps that an island may spend on keeping sag within its limit. A large one gets fewer substeps and
# sags more, until the sag is TOLERANCE² times the limit: that is prevented at any cost, up to
# ENOUGH_SUBSTEPS.
BUDGET: Final = 16_000
TOLERANCE: Final = 6.0
ENOUGH_SUBSTEPS: Final = 64
# The last solved wins, so contacts with what cannot move get colours of their own, after the others.
# The colour after each range is for what does not fit, and has one manifold to a bundle.
DYNAMIC_COLORS: Final = 40
STATIC_COLORS: Final = 21
COLORS: Final = DYNAMIC_COLORS + STATIC_COLORS + 2
MOST_JOINTED_BLOWS: Final = 64  # In one round of impacts.
SORTS: Final = 9  # Of manifold, in a colour.
REGION_MANIFOLDS: Final = 1000  # At least. Smaller regions would leave many lanes empty.
MOST_REGIONS: Final = 16


@helper
def _choose_group(state: State, island: IslandNode) -> int:
    per_hertz, group = SUBSTEPS_PER_PERIOD * state.settings.timestep, 0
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
def _color(state: State, summary: ContactSummary) -> int:
    a = state.island_nodes[summary.body_a]
    if summary.motion_type_b != DYNAMIC:
        color = min(DYNAMIC_COLORS + 1 + lowest_bit(~(a.colors >> DYNAMIC_COLORS + 1)), COLORS - 1)
    else:
        b = state.island_nodes[summary.body_b]
        color = min(lowest_bit(~(a.colors | b.colors)), DYNAMIC_COLORS)
        b.colors |= 1 << color
    a.colors |= 1 << color
    return color


@helper
def _stride(bin_index: int) -> int:
    """In lanes, from one manifold to the next."""
    color = bin_index // SORTS % COLORS
    return WIDTH if color == DYNAMIC_COLORS or color == COLORS - 1 else 1


@helper
def _sort_of(summary: ContactSummary) -> int:
    """A bundle costs what its dearest lane does, so like goes beside like: by points, and then by upkeep."""
    size, upkeep = min(summary.count, 3) - 1, 2 if summary.tracked else int(summary.tumbles)
    return 3 * size + (2 - upkeep if size == 1 else upkeep)


@helper
def _clear_mover(state: State, index: int) -> None:
    clear(state.solver_bodies[index])
    clear(state.velocities[index])
    clear(state.solver_masses[index])
    clear(state.tracked_rotations[index])
    clear(state.inverse_inertias[index])
    clear(state.shifts[index])
    state.turned_at[index] = NONE


@helper
def start_solver_body(state: State, body: Body, index: int) -> None:
    _clear_mover(state, index)
    solver_body, velocity = state.solver_bodies[index], state.velocities[index]
    velocity.linear, velocity.angular, solver_body.orientation = body.velocity, body.spin, body.orientation


@helper
def _next_mover(state: State, group: int) -> int:
    span = state.groups[group].solver_bodies
    span.last += 1
    return span.last - 1


@helper
def add_kinematic_proxy(state: State, slot: int, group: int) -> int:
    """A platform gets a mover for each contact and joint, since islands of different groups may ride on it."""
    index = _next_mover(state, group)
    start_solver_body(state, state.bodies[slot], index)
    solver_body = state.solver_bodies[index]
    solver_body.body, solver_body.keep, solver_body.spin_keep, solver_body.max_speed, solver_body.max_angular_speed = (
        NONE,
        1.0,
        1.0,
        1e18,
        1e18,
    )
    return index


@helper
def _mover_of(state: State, island_node: IslandNode) -> int:
    """Numbered as contacts come to them, so that neighbours in space are neighbours in memory."""
    if island_node.solver_index == STATIC_ROW:
        island_node.solver_index = _next_mover(state, island_node.group)
    return island_node.solver_index


@helper
def _count_groups(state: State) -> None:
    """Count each group's manifolds, and in its span, its movers."""
    island_nodes, groups = state.island_nodes, state.groups
    resize(groups, len(RATES))
    for index in range(len(RATES)):
        clear(groups[index])
        groups[index].substeps = int(state.settings.substeps * RATES[index] + 0.5)
    # Roots have the lowest slots, and `awake` is in order, so a group is chosen before its members ask.
    for place in range(state.awake.count):
        island_node = island_nodes[state.awake[place]]
        island_node.group = (
            _choose_group(state, island_node)
            if island_node.parent == state.awake[place]
            else island_nodes[island_node.parent].group
        )
        island_node.colors, island_node.solver_index, island_node.region = 0, STATIC_ROW, NONE
        groups[island_node.group].solver_bodies.last += island_node.engaged
    for place in range(state.touching.count):
        summary = state.touching[place]
        group = groups[island_nodes[summary.body_a].group]
        group.manifolds, group.solver_bodies.last = (
            group.manifolds + 1,
            group.solver_bodies.last + (summary.motion_type_b == KINEMATIC),
        )
    for place in range(state.awake_joints.count):
        joint = state.joints[state.awake_joints[place]]
        for own, other in ((joint.a, joint.b), (joint.b, joint.a)):
            if motion_type_of(state, other) == KINEMATIC:
                groups[island_nodes[own].group].solver_bodies.last += 1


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
        summary = state.touching[place]
        a = state.island_nodes[summary.body_a]
        b, group = state.island_nodes[summary.body_b] if summary.motion_type_b == DYNAMIC else a, state.groups[a.group]
        if a.region == NONE or b.region == NONE:
            # Manifolds come in the order of the broad phase's tree, so a run of them fills a region of space.
            here = group.regions.first + (group.regions.last - group.regions.first) * group.numbered // group.manifolds
            a.region, b.region = here if a.region == NONE else a.region, here if b.region == NONE else b.region
        group.numbered += 1
        region = a.region if a.region == b.region else group.border.first
        state.found[place] = (region * COLORS + _color(state, summary)) * SORTS + _sort_of(summary)
        state.bins[state.found[place]] += 1


@helper
def _lay_out_region(state: State, region: int, contact_constraints: int) -> int:
    """From this bundle on; returns where it ends. A bin's count becomes its next lane."""
    state.regions[region].first = contact_constraints
    for first in range(region * COLORS * SORTS, (region + 1) * COLORS * SORTS, SORTS):
        lane, stride = contact_constraints * WIDTH, _stride(first)
        for index in range(first, first + SORTS):
            state.bins[index], lane = lane, lane + state.bins[index] * stride
        contact_constraints = (lane + WIDTH - 1) // WIDTH
    state.regions[region].last = contact_constraints
    return contact_constraints


@kernel
def build_constraint_graph(state: State) -> None:
    island_nodes, bins = state.island_nodes, state.bins
    _count_groups(state)
    _count_regions(state)
    _count_bins(state)
    solver_bodies, contact_constraints = FIRST_LIVE_ROW, 0
    for index in range(len(RATES)):
        group = state.groups[index]
        count = group.solver_bodies.last
        group.solver_bodies.first = group.solver_bodies.last = solver_bodies
        group.contact_constraints.first, solver_bodies = contact_constraints, solver_bodies + count
        for region in range(group.border.first, group.regions.last):
            contact_constraints = _lay_out_region(state, region, contact_constraints)
        group.contact_constraints.last = contact_constraints
    resize(state.solver_bodies, solver_bodies)
    resize(state.velocities, solver_bodies)
    resize(state.shifts, solver_bodies)
    resize(state.turned_at, solver_bodies)
    resize(state.inverse_inertias, solver_bodies)
    resize(state.solver_masses, solver_bodies)
    resize(state.tracked_rotations, solver_bodies)
    _clear_mover(state, STATIC_ROW)
    resize(state.contact_constraints, contact_constraints)
    resize(state.tracked_anchors, contact_constraints)
    resize(
        state.impact_batches,
        contact_constraints + (min(state.touching.count, MOST_JOINTED_BLOWS) if state.awake_joints.count > 0 else 0),
    )

    for index in range(contact_constraints):
        state.contact_constraints[index].count = 0
    for place in range(state.touching.count):
        summary, index = state.touching[place], state.found[place]
        constraint, lane, a = (
            state.contact_constraints[bins[index] // WIDTH],
            bins[index] % WIDTH,
            island_nodes[summary.body_a],
        )
        bins[index] += _stride(index)
        constraint.contacts[lane], constraint.a[lane] = summary.contact, _mover_of(state, a)
        a.tracked |= summary.tracked
        if summary.motion_type_b == KINEMATIC:
            constraint.b[lane] = add_kinematic_proxy(state, summary.body_b, a.group)
        else:
            constraint.b[lane] = (
                _mover_of(state, island_nodes[summary.body_b]) if summary.motion_type_b == DYNAMIC else STATIC_ROW
            )
        constraint.count += 1
    for place in range(state.awake.count):
        if island_nodes[state.awake[place]].engaged:
            _mover_of(state, island_nodes[state.awake[place]])
    state.groups_left = len(RATES)
