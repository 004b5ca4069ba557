"""Islands: bodies joined by contacts and joints. An island shares a number of substeps, and sleeps as a whole."""

from typing import Final

from physics.algebra import chord_rotation, zero
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.layout import (
    MOST_REFRESHED_CONTACTS,
    PARTING_TIME,
    SUBSTEPS_PER_PERIOD,
    SWIFT_REFRESHES,
    IslandNode,
)
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Table, clear
from physics.jit.values import dot, length
from physics.state import DYNAMIC, KINEMATIC, NONE, Body, State

# An island with nothing under it sleeps only if what acts on it is this near to balance.
IDLE_ACCELERATION: Final = 1e-5  # m/s², and rad/s²
DRAFT_TOLERANCE: Final = 5e-4  # Metres from its true draft, for a floating body.
SMOOTHING: Final = 0.1  # Per step.
CREEP_SPEED: Final = 1e-4  # m/s
LIST_TOLERANCE: Final = 2e-4  # Radians, against the stiffness of its waterline.


@helper
def _find_root(nodes: Table[IslandNode], slot: int) -> int:
    while nodes[slot].parent != slot:
        nodes[slot].parent = nodes[nodes[slot].parent].parent
        slot = nodes[slot].parent
    return slot


@helper
def unite_islands(nodes: Table[IslandNode], a: int, b: int) -> None:
    """Merge the islands of two awake, dynamic bodies, by union-find. The lowest slot is the root."""
    nodes[b].needs_solver = True
    if nodes[nodes[a].parent].parent != nodes[nodes[b].parent].parent:
        first, second = _find_root(nodes, a), _find_root(nodes, b)
        nodes[max(first, second)].parent = nodes[a].parent = nodes[b].parent = min(first, second)


@kernel
def join_by_contacts(state: State) -> None:
    """Make each awake body an island, and unite those that touch. Other stages may then unite more.

    Idle contacts then leave `touching`.
    """
    bodies, nodes, touching, kept = state.bodies, state.island_nodes, state.touching, 0
    for place in range(state.awake.count):
        slot = state.awake[place]
        node = nodes[slot]
        clear(node)
        node.parent, node.support = slot, NONE
        node.needs_solver = node.in_fluid = has_fluids(state) and state.immersions[slot].in_fluid
        if node.in_fluid:
            node.hertz = state.immersions[slot].refreshes / (SUBSTEPS_PER_PERIOD * state.settings.timestep)
    for index in range(state.grabs.count):
        slot = state.grabs[index].body
        nodes[slot].needs_solver = nodes[slot].grabbed = bodies[slot].motion_type == DYNAMIC
    for place in range(touching.count):
        summary = touching[place]
        if summary.motion_type_b == DYNAMIC:
            unite_islands(nodes, summary.body_a, summary.body_b)
        if summary.overlaps and state.time in (bodies[summary.body_a].edited_at, bodies[summary.body_b].edited_at):
            state.parting_until = state.time + PARTING_TIME
        nodes[summary.body_a].contacts += 1
        if summary.is_idle:
            continue
        if kept < place:
            touching[kept] = summary
        kept += 1
        a, top = nodes[summary.body_a], nodes[summary.body_b if summary.support_load < 0 else summary.body_a]
        a.needs_solver, a.manifolds, a.hertz = True, a.manifolds + 1, max(a.hertz, summary.hertz)
        a.moving_contacts += summary.refreshes > 0
        a.swift_contacts += summary.refreshes > SWIFT_REFRESHES
        a.rolls |= summary.refreshes > SWIFT_REFRESHES and summary.is_loaded
        a.refreshes = max(a.refreshes, summary.refreshes)
        if summary.is_thin:
            a.thin_contacts, a.thin_hertz = (
                a.thin_contacts + 1,
                max(a.thin_hertz, 0.0 if summary.is_loaded else summary.hertz),
            )
        a.keeps_awake |= summary.motion_type_b == KINEMATIC
        if abs(summary.support_load) > top.support_load:
            top.support, top.support_load = summary.contact, abs(summary.support_load)
    touching.count = kept


@inline
def is_pile(island: IslandNode) -> bool:
    """Return whether an island goes without refreshed contacts: it has too many, or only iterated joints."""
    return island.contacts > MOST_REFRESHED_CONTACTS or (island.has_iterated and not island.has_joints)


@inline
def _add_to_island(island: IslandNode, node: IslandNode) -> None:
    island.manifolds, island.contacts = island.manifolds + node.manifolds, island.contacts + node.contacts
    island.hertz, island.least_hertz = max(island.hertz, node.hertz), max(island.least_hertz, node.least_hertz)
    island.iterated_hertz = max(island.iterated_hertz, node.iterated_hertz)
    island.has_iterated |= node.has_iterated
    island.moving_contacts += node.moving_contacts
    island.swift_contacts += node.swift_contacts
    island.thin_contacts += node.thin_contacts
    island.refreshes, island.thin_hertz = max(island.refreshes, node.refreshes), max(island.thin_hertz, node.thin_hertz)
    island.rolls, island.has_joints = island.rolls or node.rolls, island.has_joints or node.has_joints
    island.drive_force, island.is_joined = max(island.drive_force, node.drive_force), True


@kernel
def finish_islands(state: State) -> None:
    """Set each awake body's `parent` to its island's root, and sum up there what the island needs."""
    nodes = state.island_nodes
    for place in range(state.awake.count):
        slot = state.awake[place]
        node, root = nodes[slot], _find_root(nodes, slot)
        node.parent = root
        if root != slot:
            _add_to_island(nodes[root], node)


@helper
def _is_at_rest(state: State, slot: int) -> bool:
    """Return whether a body was below its sleep thresholds in this step."""
    body, settings = state.bodies[slot], state.settings
    moved = (body.center - body.start_center) / settings.timestep
    turned = chord_rotation(body.start_orientation, body.orientation) / settings.timestep
    # Being pushed out of an overlap moves a body without giving it speed, so that counts too, at half weight.
    speed, spin = max(length(body.velocity), length(moved) / 2), max(length(body.spin), length(turned) / 2)
    if body.owner != NONE:
        # A light limb that is pinched can tremble without going anywhere, so its motion is smoothed.
        body.smoothed_velocity += (moved - body.smoothed_velocity) * SMOOTHING
        body.smoothed_spin += (turned - body.smoothed_spin) * SMOOTHING
        speed, spin = length(body.smoothed_velocity), length(body.smoothed_spin)
    elif state.island_nodes[slot].in_mechanism or state.island_nodes[slot].iterated:
        # Contacts come last, and can leave a body a velocity that its joint never lets it use.
        speed, spin = length(moved), length(turned)
    return (
        body.freezable
        and not state.island_nodes[slot].grabbed
        and speed <= max(body.freeze_speed, settings.freeze_speed)
        and spin <= max(body.freeze_angular_speed, settings.freeze_angular_speed)
    )


@helper
def _is_speeding_up(state: State, body: Body, is_jointed: bool) -> bool:
    """Return whether a body keeps gaining speed or, on a joint, sinking. What holds it may do so only one way."""
    motion = dot(body.velocity, body.velocity) + dot(body.spin, body.spin)
    sinks = is_jointed and dot(body.velocity, body.acceleration) > CREEP_SPEED * length(body.acceleration)
    goes_on = motion > max((0.9999 if sinks else 1.0001) * body.motion, CREEP_SPEED**2)
    body.speedup_counter = min(body.speedup_counter + 1, state.settings.freeze_frames) if goes_on else 0
    body.motion = motion
    return body.speedup_counter >= max((state.settings.freeze_frames + 1) // 2, 1 if is_jointed else 2)


@kernel
def update_sleep(state: State) -> None:
    """Put to sleep each island that has been at rest for `freeze_frames` steps, and is supported or in balance."""
    # Under mutual gravity, what is at rest may be pulled away by what touches nothing near it.
    if not state.settings.freezing or state.settings.mutual_gravity > 0:
        return
    nodes = state.island_nodes
    for place in range(state.awake.count):
        slot = state.awake[place]
        body, immersion, island = state.bodies[slot], state.immersions[slot], nodes[nodes[slot].parent]
        body.sleep_counter = (
            min(body.sleep_counter + 1, state.settings.freeze_frames)
            if body.motion_type == DYNAMIC and _is_at_rest(state, slot)
            else 0
        )
        island.keeps_awake |= nodes[slot].keeps_awake or body.sleep_counter < state.settings.freeze_frames
        # A ragdoll's friction lets its limbs creep, which is no reason to stay awake.
        is_jointed = nodes[slot].in_mechanism or nodes[slot].iterated
        island.keeps_awake |= body.owner == NONE and _is_speeding_up(state, body, is_jointed)
        island.grounded |= nodes[slot].grounded
        stiffness = immersion.stiffness.diagonal if immersion.in_fluid else zero()
        island.net_force += body.acceleration * body.mass
        if immersion.in_fluid:
            island.net_force += immersion.drag if immersion.in_wind else zero()
            island.keeps_awake |= immersion.keeps_awake
            island.in_current |= dot(immersion.flow, immersion.flow) > 0
        island.tolerated_force += IDLE_ACCELERATION * body.mass + DRAFT_TOLERANCE * stiffness.x
        if island.manifolds == 0 and body.motion_type == DYNAMIC and not nodes[slot].in_puddle:
            tolerated = IDLE_ACCELERATION + LIST_TOLERANCE * max(stiffness.y, stiffness.z) / body.moments.z
            island.keeps_awake |= length(body.angular_acceleration) > tolerated
    for place in range(state.awake.count):
        body, island = state.bodies[state.awake[place]], nodes[nodes[state.awake[place]].parent]
        balanced = length(island.net_force) <= island.tolerated_force and not island.in_current
        if not island.keeps_awake and (island.grounded or balanced):
            body.frozen, state.awake_set_stale = True, True
            body.velocity, body.spin, body.travel, body.turn, body.end_velocity = zero(), zero(), zero(), zero(), zero()
