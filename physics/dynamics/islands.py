"""Islands: bodies joined by contacts and joints. An island shares a number of substeps, and freezes as a whole."""

from typing import Final

from physics.algebra import small_turn, zero
from physics.dynamics.layout import Member
from physics.dynamics.roster import has_fluids
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Table, clear
from physics.jit.values import dot, length
from physics.state import MOVABLE, NONE, PLATFORM, Body, State

# An island with nothing under it freezes only if what acts on it is this near to balance.
IDLE_ACCELERATION: Final = 1e-5  # m/s², and rad/s²
DRAFT_TOLERANCE: Final = 5e-4  # Metres from its true draft, for a float.
SMOOTHING: Final = 0.1  # Per step.
CREEP_SPEED: Final = 1e-4  # m/s
LIST_TOLERANCE: Final = 2e-4  # Radians, against the stiffness of its waterline.


@helper
def _root(members: Table[Member], slot: int) -> int:
    while members[slot].parent != slot:
        members[slot].parent = members[members[slot].parent].parent
        slot = members[slot].parent
    return slot


@helper
def unite(members: Table[Member], a: int, b: int) -> None:
    """Merge the islands of two awake, movable bodies, by union-find. The lowest slot is the root."""
    first, second = _root(members, a), _root(members, b)
    members[max(first, second)].parent, members[b].engaged = min(first, second), True


@kernel
def join_by_contacts(state: State) -> None:
    """Make each awake body an island, and unite those that touch. Other stages may then `unite` more."""
    members, touching = state.members, state.touching
    for place in range(state.awake.count):
        slot = state.awake[place]
        member = members[slot]
        clear(member)
        member.parent, member.support = slot, NONE
        member.engaged = member.in_fluid = has_fluids(state) and state.immersions[slot].in_fluid
    for index in range(state.grabs.count):
        slot = state.grabs[index].body
        members[slot].engaged = members[slot].grabbed = state.bodies[slot].mode == MOVABLE
    for place in range(touching.count):
        brief = touching[place]
        a, top = members[brief.body_a], members[brief.body_b if brief.support_load < 0 else brief.body_a]
        a.engaged, a.manifolds, a.hertz = True, a.manifolds + 1, max(a.hertz, brief.hertz)
        a.restless |= brief.mode_b == PLATFORM
        if abs(brief.support_load) > top.support_load:
            top.support, top.support_load = brief.contact, abs(brief.support_load)
        if brief.mode_b == MOVABLE:
            unite(members, brief.body_a, brief.body_b)


@kernel
def finish_islands(state: State) -> None:
    """Set each awake body's `parent` to its island's root, and sum up there what the island needs."""
    members = state.members
    for place in range(state.awake.count):
        slot = state.awake[place]
        member, root = members[slot], _root(members, slot)
        member.parent = root
        if root != slot:
            members[root].manifolds += member.manifolds
            members[root].hertz = max(members[root].hertz, member.hertz)
            members[root].least_hertz = max(members[root].least_hertz, member.least_hertz)


@helper
def _is_calm(state: State, slot: int) -> bool:
    body, rules = state.bodies[slot], state.rules
    moved = (body.center - body.start_center) / rules.timestep
    turned = small_turn(body.start_orientation, body.orientation) / rules.timestep
    # Being pushed out of an overlap moves a body without giving it speed, so that counts too, at half weight.
    speed, spin = max(length(body.velocity), length(moved) / 2), max(length(body.spin), length(turned) / 2)
    if body.figure != NONE:
        # A light limb that is pinched can tremble without going anywhere, so its motion is smoothed.
        body.smoothed_velocity += (moved - body.smoothed_velocity) * SMOOTHING
        body.smoothed_spin += (turned - body.smoothed_spin) * SMOOTHING
        speed, spin = length(body.smoothed_velocity), length(body.smoothed_spin)
    elif state.members[slot].gathered:
        # Contacts come last, and can leave a body a velocity that its joint never lets it use.
        speed, spin = length(moved), length(turned)
    return (
        body.freezable
        and not state.members[slot].grabbed
        and speed <= max(body.freeze_speed, rules.freeze_speed)
        and spin <= max(body.freeze_angular_speed, rules.freeze_angular_speed)
    )


@helper
def _is_quickening(state: State, body: Body) -> bool:
    """A joint holds a body only in some directions. One that keeps gaining speed, or sinking, is moved in another."""
    motion = dot(body.velocity, body.velocity) + dot(body.spin, body.spin)
    sinks = dot(body.velocity, body.acceleration) > CREEP_SPEED * length(body.acceleration)
    goes_on = motion > max((0.9999 if sinks else 1.0001) * body.motion, CREEP_SPEED**2)
    body.quickening = min(body.quickening + 1, state.rules.freeze_frames) if goes_on else 0
    body.motion = motion
    return body.quickening >= (state.rules.freeze_frames + 1) // 2


@kernel
def freeze(state: State) -> None:
    if not state.rules.freezing:
        return
    members = state.members
    for place in range(state.awake.count):
        slot = state.awake[place]
        body, immersion, island = state.bodies[slot], state.immersions[slot], members[members[slot].parent]
        body.calm = (
            min(body.calm + 1, state.rules.freeze_frames) if body.mode == MOVABLE and _is_calm(state, slot) else 0
        )
        island.restless |= members[slot].restless or body.calm < state.rules.freeze_frames
        # A ragdoll's friction lets its limbs creep, which is no reason to stay awake.
        island.restless |= members[slot].gathered and body.figure == NONE and _is_quickening(state, body)
        island.grounded |= members[slot].grounded
        stiffness = immersion.stiffness.diagonal if immersion.in_fluid else zero()
        island.net_force += body.acceleration * body.mass
        if immersion.in_fluid:
            island.net_force += immersion.wind * (immersion.air_quadratic * length(immersion.wind))
            island.restless |= immersion.gusty
            island.adrift |= dot(immersion.flow, immersion.flow) > 0
        island.tolerated_force += IDLE_ACCELERATION * body.mass + DRAFT_TOLERANCE * stiffness.x
        if island.manifolds == 0 and body.mode == MOVABLE:
            tolerated = IDLE_ACCELERATION + LIST_TOLERANCE * max(stiffness.y, stiffness.z) / body.moments.z
            island.restless |= length(body.angular_acceleration) > tolerated
    for place in range(state.awake.count):
        body, island = state.bodies[state.awake[place]], members[members[state.awake[place]].parent]
        balanced = length(island.net_force) <= island.tolerated_force and not island.adrift
        if not island.restless and (island.grounded or balanced):
            body.frozen, state.roster_stale = True, True
            body.velocity, body.spin, body.travel, body.turn, body.end_velocity = zero(), zero(), zero(), zero(), zero()
