"""Islands: bodies joined by contacts and joints. An island shares a number of substeps, and freezes as a whole."""

from typing import Final

from physics.algebra import small_turn, zero
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.layout import IslandNode
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Table, clear
from physics.jit.values import dot, length
from physics.state import DYNAMIC, KINEMATIC, NONE, Body, State

# An island with nothing under it freezes only if what acts on it is this near to balance.
IDLE_ACCELERATION: Final = 1e-5  # m/s², and rad/s²
DRAFT_TOLERANCE: Final = 5e-4  # Metres from its true draft, for a float.
SMOOTHING: Final = 0.1  # Per step.
CREEP_SPEED: Final = 1e-4  # m/s
LIST_TOLERANCE: Final = 2e-4  # Radians, against the stiffness of its waterline.


@helper
def _root(island_nodes: Table[IslandNode], slot: int) -> int:
    while island_nodes[slot].parent != slot:
        island_nodes[slot].parent = island_nodes[island_nodes[slot].parent].parent
        slot = island_nodes[slot].parent
    return slot


@helper
def unite(island_nodes: Table[IslandNode], a: int, b: int) -> None:
    """Merge the islands of two awake, movable bodies, by union-find. The lowest slot is the root."""
    first, second = _root(island_nodes, a), _root(island_nodes, b)
    island_nodes[max(first, second)].parent, island_nodes[b].engaged = min(first, second), True


@kernel
def join_by_contacts(state: State) -> None:
    """Make each awake body an island, and unite those that touch. Other stages may then `unite` more."""
    island_nodes, touching = state.island_nodes, state.touching
    for place in range(state.awake.count):
        slot = state.awake[place]
        island_node = island_nodes[slot]
        clear(island_node)
        island_node.parent, island_node.support = slot, NONE
        island_node.engaged = island_node.in_fluid = has_fluids(state) and state.immersions[slot].in_fluid
    for index in range(state.grabs.count):
        slot = state.grabs[index].body
        island_nodes[slot].engaged = island_nodes[slot].grabbed = state.bodies[slot].motion_type == DYNAMIC
    for place in range(touching.count):
        summary = touching[place]
        a, top = (
            island_nodes[summary.body_a],
            island_nodes[summary.body_b if summary.support_load < 0 else summary.body_a],
        )
        a.engaged, a.manifolds, a.hertz = True, a.manifolds + 1, max(a.hertz, summary.hertz)
        a.restless |= summary.motion_type_b == KINEMATIC
        if abs(summary.support_load) > top.support_load:
            top.support, top.support_load = summary.contact, abs(summary.support_load)
        if summary.motion_type_b == DYNAMIC:
            unite(island_nodes, summary.body_a, summary.body_b)


@kernel
def finish_islands(state: State) -> None:
    """Set each awake body's `parent` to its island's root, and sum up there what the island needs."""
    island_nodes = state.island_nodes
    for place in range(state.awake.count):
        slot = state.awake[place]
        island_node, root = island_nodes[slot], _root(island_nodes, slot)
        island_node.parent = root
        if root != slot:
            island_nodes[root].manifolds += island_node.manifolds
            island_nodes[root].hertz = max(island_nodes[root].hertz, island_node.hertz)
            island_nodes[root].least_hertz = max(island_nodes[root].least_hertz, island_node.least_hertz)


@helper
def _is_calm(state: State, slot: int) -> bool:
    body, settings = state.bodies[slot], state.settings
    moved = (body.center - body.start_center) / settings.timestep
    turned = small_turn(body.start_orientation, body.orientation) / settings.timestep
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
def _is_quickening(state: State, body: Body) -> bool:
    """A joint holds a body only in some directions. One that keeps gaining speed, or sinking, is moved in another."""
    motion = dot(body.velocity, body.velocity) + dot(body.spin, body.spin)
    sinks = dot(body.velocity, body.acceleration) > CREEP_SPEED * length(body.acceleration)
    goes_on = motion > max((0.9999 if sinks else 1.0001) * body.motion, CREEP_SPEED**2)
    body.speedup_counter = min(body.speedup_counter + 1, state.settings.freeze_frames) if goes_on else 0
    body.motion = motion
    return body.speedup_counter >= (state.settings.freeze_frames + 1) // 2


@kernel
def update_sleep(state: State) -> None:
    if not state.settings.freezing:
        return
    island_nodes = state.island_nodes
    for place in range(state.awake.count):
        slot = state.awake[place]
        body, immersion, island = state.bodies[slot], state.immersions[slot], island_nodes[island_nodes[slot].parent]
        body.sleep_counter = (
            min(body.sleep_counter + 1, state.settings.freeze_frames)
            if body.motion_type == DYNAMIC and _is_calm(state, slot)
            else 0
        )
        island.restless |= island_nodes[slot].restless or body.sleep_counter < state.settings.freeze_frames
        # A ragdoll's friction lets its limbs creep, which is no reason to stay awake.
        island.restless |= island_nodes[slot].in_mechanism and body.owner == NONE and _is_quickening(state, body)
        island.grounded |= island_nodes[slot].grounded
        stiffness = immersion.stiffness.diagonal if immersion.in_fluid else zero()
        island.net_force += body.acceleration * body.mass
        if immersion.in_fluid:
            island.net_force += immersion.wind * (immersion.air_quadratic * length(immersion.wind))
            island.restless |= immersion.gusty
            island.adrift |= dot(immersion.flow, immersion.flow) > 0
        island.tolerated_force += IDLE_ACCELERATION * body.mass + DRAFT_TOLERANCE * stiffness.x
        if island.manifolds == 0 and body.motion_type == DYNAMIC:
            tolerated = IDLE_ACCELERATION + LIST_TOLERANCE * max(stiffness.y, stiffness.z) / body.moments.z
            island.restless |= length(body.angular_acceleration) > tolerated
    for place in range(state.awake.count):
        body, island = state.bodies[state.awake[place]], island_nodes[island_nodes[state.awake[place]].parent]
        balanced = length(island.net_force) <= island.tolerated_force and not island.adrift
        if not island.restless and (island.grounded or balanced):
            body.frozen, state.awake_set_stale = True, True
            body.velocity, body.spin, body.travel, body.turn, body.end_velocity = zero(), zero(), zero(), zero(), zero()
