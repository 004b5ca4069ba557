"""Islands: bodies joined by contacts and joints. An island shares a number of substeps, and sleeps as a whole."""

from typing import Final

from physics.algebra import chord_rotation, zero
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.layout import IslandNode
from physics.jit.kernels import helper, kernel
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
    first, second = _find_root(nodes, a), _find_root(nodes, b)
    nodes[max(first, second)].parent, nodes[b].needs_solver = min(first, second), True


@kernel
def join_by_contacts(state: State) -> None:
    """Make each awake body an island, and unite those that touch. Other stages may then unite more."""
    nodes, touching = state.island_nodes, state.touching
    for place in range(state.awake.count):
        slot = state.awake[place]
        node = nodes[slot]
        clear(node)
        node.parent, node.support = slot, NONE
        node.needs_solver = node.in_fluid = has_fluids(state) and state.immersions[slot].in_fluid
    for index in range(state.grabs.count):
        slot = state.grabs[index].body
        nodes[slot].needs_solver = nodes[slot].grabbed = state.bodies[slot].motion_type == DYNAMIC
    for place in range(touching.count):
        summary = touching[place]
        a, top = nodes[summary.body_a], nodes[summary.body_b if summary.support_load < 0 else summary.body_a]
        a.needs_solver, a.manifolds, a.hertz = True, a.manifolds + 1, max(a.hertz, summary.hertz)
        a.keeps_awake |= summary.motion_type_b == KINEMATIC
        if abs(summary.support_load) > top.support_load:
            top.support, top.support_load = summary.contact, abs(summary.support_load)
        if summary.motion_type_b == DYNAMIC:
            unite_islands(nodes, summary.body_a, summary.body_b)


@kernel
def finish_islands(state: State) -> None:
    """Set each awake body's `parent` to its island's root, and sum up there what the island needs."""
    nodes = state.island_nodes
    for place in range(state.awake.count):
        slot = state.awake[place]
        node, root = nodes[slot], _find_root(nodes, slot)
        node.parent = root
        if root != slot:
            nodes[root].manifolds += node.manifolds
            nodes[root].hertz = max(nodes[root].hertz, node.hertz)
            nodes[root].least_hertz = max(nodes[root].least_hertz, node.least_hertz)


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
    elif state.island_nodes[slot].in_mechanism:
        # Contacts come last, and can leave a body a velocity that its joint never lets it use.
        speed, spin = length(moved), length(turned)
    return (
        body.freezable
        and not state.island_nodes[slot].grabbed
        and speed <= max(body.freeze_speed, settings.freeze_speed)
        and spin <= max(body.freeze_angular_speed, settings.freeze_angular_speed)
    )


@helper
def _is_speeding_up(state: State, body: Body) -> bool:
    """Return whether a jointed body keeps gaining speed, or sinking. A joint holds it only in some directions."""
    motion = dot(body.velocity, body.velocity) + dot(body.spin, body.spin)
    sinks = dot(body.velocity, body.acceleration) > CREEP_SPEED * length(body.acceleration)
    goes_on = motion > max((0.9999 if sinks else 1.0001) * body.motion, CREEP_SPEED**2)
    body.speedup_counter = min(body.speedup_counter + 1, state.settings.freeze_frames) if goes_on else 0
    body.motion = motion
    return body.speedup_counter >= (state.settings.freeze_frames + 1) // 2


@kernel
def update_sleep(state: State) -> None:
    """Put to sleep each island that has been at rest for `freeze_frames` steps, and is supported or in balance."""
    if not state.settings.freezing:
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
        island.keeps_awake |= nodes[slot].in_mechanism and body.owner == NONE and _is_speeding_up(state, body)
        island.grounded |= nodes[slot].grounded
        stiffness = immersion.stiffness.diagonal if immersion.in_fluid else zero()
        island.net_force += body.acceleration * body.mass
        if immersion.in_fluid:
            island.net_force += immersion.wind * (immersion.air_quadratic * length(immersion.wind))
            island.keeps_awake |= immersion.keeps_awake
            island.in_current |= dot(immersion.flow, immersion.flow) > 0
        island.tolerated_force += IDLE_ACCELERATION * body.mass + DRAFT_TOLERANCE * stiffness.x
        if island.manifolds == 0 and body.motion_type == DYNAMIC:
            tolerated = IDLE_ACCELERATION + LIST_TOLERANCE * max(stiffness.y, stiffness.z) / body.moments.z
            island.keeps_awake |= length(body.angular_acceleration) > tolerated
    for place in range(state.awake.count):
        body, island = state.bodies[state.awake[place]], nodes[nodes[state.awake[place]].parent]
        balanced = length(island.net_force) <= island.tolerated_force and not island.in_current
        if not island.keeps_awake and (island.grounded or balanced):
            body.frozen, state.awake_set_stale = True, True
            body.velocity, body.spin, body.travel, body.turn, body.end_velocity = zero(), zero(), zero(), zero(), zero()
