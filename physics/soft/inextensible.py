"""Stops a rope from stretching, by solving the tensions of all its segments at once (the Thomas algorithm).

The small steps alone make a rope a stiff spring, on which a load would bounce. This takes out the speed at which it
stretches, so a falling load hardly bounces, and it carries whatever load is too great for the small steps.
"""

from typing import Final

from physics.algebra import Symmetric, crossed, times, unit, zero
from physics.jit.kernels import helper
from physics.jit.rows import lane_of
from physics.jit.values import WIDTH, Vec3, dot, length
from physics.soft.coupling import (
    apply_proxy_impulse,
    count_attachments,
    holds,
    is_pinned,
    mobility_at,
    static_contact_at,
    velocity_at,
)
from physics.soft.layout import Soft
from physics.state import NONE, State

# Tension is a spring that snaps a rope straight. Against that, a particle is given this inertia across the rope, in
# tension × substep² / length. Andrews et al. 2017 show that it is stable from 1 up. Only the tension that is
# added here counts: the small steps follow their own, and inertia that is not real can add energy.
SIDEWAYS_INERTIA: Final = 2.0
MOST_STRAIN: Final = 0.006  # A segment that is strained more is drawn back,
MENDING_RATE: Final = 0.2  # by this share in a substep,
MENDING_SPEED: Final = 0.3  # but the whole rope no faster than this, in m/s.
REGULARITY: Final = 1e-4  # Compliance, over that of the small steps. Taut between two pins, it has no other.
MOST_SOLVES: Final = 6


@helper
def _is_spanned(state: State, particle: int) -> bool:
    """Whether one body holds both ends of the segment that leaves a particle."""
    both = is_pinned(state, particle) and is_pinned(state, particle + 1)
    return (
        both
        and state.pins[state.solver_particles[particle].pin].b == state.pins[state.solver_particles[particle + 1].pin].b
    )


@helper
def _velocity(state: State, particle: int) -> Vec3:
    solver_particle = state.solver_particles[particle]
    if not is_pinned(state, particle):
        return state.motions[particle].angular
    return velocity_at(
        state.proxies[state.pins[solver_particle.pin].b + 1], state.attachments[solver_particle.attachment].arm
    )


@helper
def _measure(state: State, soft: Soft, gives_back: bool) -> float:
    """Returns the speed at which it stretches and shrinks, all told."""
    count, speed, first = soft.elements.last - soft.elements.first, 0.0, soft.particles.first
    for number in range(count + 1):
        strand, a = state.tridiagonal_rows[number], first + number
        strand.taut, strand.tension, strand.impulse, strand.direction = False, 0.0, 0.0, zero()
        strand.slack = strand.spare = strand.stretching = 0.0
        place = state.elements[soft.elements.first + number].lane if number < count else NONE
        if place == NONE or _is_spanned(state, a):
            continue
        link = lane_of(state.links[soft.links.first + place // WIDTH], place % WIDTH)
        offset = state.particles[a + 1].position - state.particles[a].position
        offset += state.motions[a + 1].linear - state.motions[a].linear
        borne = link.pulled - link.earlier
        strand.direction, tension = unit(offset), max(borne, 0.0) / state.substep
        strand.slack = max(borne, 0.0) if gives_back else 0.0
        strand.spare = max(link.strength * state.settings.timestep - link.pulled, 0.0)
        strand.taut = length(offset) > 0.999 * link.rest * soft.scale
        excess = length(offset) - (link.rest * (1 + MOST_STRAIN) + link.compliance * tension) * soft.scale
        strand.stretching = (
            dot(_velocity(state, a + 1) - _velocity(state, a), strand.direction) - link.rest * soft.reeling
        )
        strand.stretching += min(max(excess, 0.0) * gives_back * MENDING_RATE / state.substep, MENDING_SPEED / count)
        speed += abs(strand.stretching) if strand.taut else 0.0
    return speed


@helper
def _ignore_sideways_speeds(state: State, soft: Soft) -> None:
    """In a jerk particles lash from side to side. With their added inertia, that would throw the load back up."""
    mean = state.bodies[soft.body].velocity
    for number in range(1, soft.elements.last - soft.elements.first):
        before, after, index = (
            state.tridiagonal_rows[number - 1],
            state.tridiagonal_rows[number],
            soft.particles.first + number,
        )
        if not is_pinned(state, index):
            along, velocity = unit(before.direction + after.direction), state.motions[index].angular - mean
            sideways = velocity - along * dot(velocity, along)
            before.stretching -= dot(sideways, before.direction)
            after.stretching += dot(sideways, after.direction)


@helper
def _yielding(state: State, soft: Soft, number: int) -> float:
    """The share of an impulse that the body pinned to a particle takes.

    A light hook that something else holds would give way here, and leave the load on the far end undamped. It is taken
    to be as heavy as the tension that it bears says it is.
    """
    last, slot = (
        soft.elements.last - soft.elements.first,
        state.pins[state.solver_particles[soft.particles.first + number].pin].b,
    )
    far_end = soft.particles.first + last - number
    if not state.proxies[slot + 1].movable or 0 < number < last or not is_pinned(state, far_end):
        return 1.0
    load = state.pins[state.solver_particles[far_end].pin].b
    if not state.proxies[load + 1].movable or state.bodies[load].mass <= state.bodies[slot].mass:
        return 1.0
    is_held = state.island_nodes[slot].in_mechanism or state.island_nodes[slot].colors != 0
    for index in range(state.pins.count):
        is_held |= (
            state.pins[index].b == slot
            and not soft.pins.first <= index < soft.pins.last
            and holds(state, state.pins[index])
        )
    borne = max(state.tridiagonal_rows[number].slack, state.tridiagonal_rows[max(number - 1, 0)].slack)
    weight = state.bodies[slot].mass * max(length(state.settings.gravity), 1.0) * state.substep
    return weight / borne if is_held and borne > weight else 1.0


@helper
def _weigh(state: State, soft: Soft, speed: float) -> None:
    per_tension, before, tension = SIDEWAYS_INERTIA * state.substep**2 / (soft.spacing * soft.scale), zero(), 0.0
    for number in range(soft.particles.last - soft.particles.first):
        strand, solver_particle = state.tridiagonal_rows[number], state.solver_particles[soft.particles.first + number]
        if is_pinned(state, soft.particles.first + number):
            proxy = state.proxies[state.pins[solver_particle.pin].b + 1]
            whole = mobility_at(proxy, state.attachments[solver_particle.attachment].arm)
            factor = proxy.attachments * _yielding(state, soft, number)
            strand.mobility = Symmetric(whole.diagonal * factor, whole.off * factor)
        else:
            mass, pull = 1 / solver_particle.inverse_mass, max(tension, strand.tension)
            if solver_particle.ground != NONE and static_contact_at(state, solver_particle.ground).stuck > 0:
                # Round a bar, friction takes its share of the impulse. The mass that would take as much stands for it.
                ground = static_contact_at(state, solver_particle.ground)
                mass += (
                    ground.friction
                    * (pull + strand.slack / state.substep)
                    * max(dot(before - strand.direction, ground.normal), 0.0)
                    * state.substep
                    / speed
                )
            across = 1 / max(mass, pull * per_tension)
            along, extra = unit(before + strand.direction), 1 / mass - across
            strand.mobility = Symmetric(along * along * extra + across, crossed(along) * extra)
        before, tension = strand.direction, strand.tension


@helper
def _solve(state: State, soft: Soft) -> bool:
    """Returns whether the answer stands: no segment has far more tension than its inertia allowed for."""
    count, tridiagonal_rows, coupling, stands = (
        soft.elements.last - soft.elements.first,
        state.tridiagonal_rows,
        0.0,
        True,
    )
    regularity = REGULARITY * soft.give * soft.spacing / soft.small_steps**2
    for number in range(count):
        strand, following = tridiagonal_rows[number], tridiagonal_rows[number + 1]
        strand.ratio = strand.impulse = 0.0
        if strand.taut:
            ahead = times(following.mobility, strand.direction)
            diagonal = dot(times(strand.mobility, strand.direction) + ahead, strand.direction) + regularity
            earlier = tridiagonal_rows[max(number - 1, 0)]
            diagonal = max(diagonal - coupling * earlier.ratio, regularity)
            strand.impulse = (strand.stretching - coupling * earlier.impulse) / diagonal
            coupling = -dot(ahead, following.direction) if following.taut else 0.0
            strand.ratio = coupling / diagonal
    for number in range(count - 1, -1, -1):
        tridiagonal_rows[number].impulse -= tridiagonal_rows[number].ratio * tridiagonal_rows[number + 1].impulse
    for number in range(count):
        strand = tridiagonal_rows[number]
        if strand.impulse > 2 * strand.tension * state.substep:
            strand.tension, stands = strand.impulse / state.substep, False
    return stands


@helper
def _loosen(state: State, count: int, drops: bool) -> float:
    """The share of the answer that keeps each segment within its bounds. Or drops those that would push."""
    share = 1.0
    for number in range(count):
        strand = state.tridiagonal_rows[number]
        if strand.impulse < -strand.slack:
            share = min(share, strand.slack / -strand.impulse)
            strand.taut &= not drops or strand.slack > 0.1 * -strand.impulse
        elif strand.impulse > strand.spare:
            share = min(share, strand.spare / strand.impulse)
    return share


@helper
def _return_momentum(state: State, soft: Soft, lost: Vec3, time: float) -> None:
    """What the added inertia took from a rope that nothing holds goes to it and its loads as one body."""
    mass = 0.0
    for index in range(soft.particles.first, soft.particles.last):
        if state.solver_particles[index].ground != NONE:
            return
        mass += state.particles[index].mass
        if is_pinned(state, index):
            slot = state.pins[state.solver_particles[index].pin].b
            if not state.proxies[slot + 1].movable or _yielding(state, soft, index - soft.particles.first) < 1:
                return
            mass += state.bodies[slot].mass / state.proxies[slot + 1].attachments
    for index in range(soft.particles.first, soft.particles.last):
        state.motions[index].angular += lost / mass
        if is_pinned(state, index):
            slot = state.pins[state.solver_particles[index].pin].b
            proxy = state.proxies[slot + 1]
            apply_proxy_impulse(proxy, zero(), lost * (state.bodies[slot].mass / (proxy.attachments * mass)), time)


@helper
def _apply(state: State, soft: Soft, share: float, time: float) -> None:
    before, lost = zero(), zero()
    for number in range(soft.particles.last - soft.particles.first):
        strand, index = state.tridiagonal_rows[number], soft.particles.first + number
        pull, solver_particle, motion = (
            strand.direction * (strand.impulse * share),
            state.solver_particles[index],
            state.motions[index],
        )
        if is_pinned(state, index):
            pin, taken = state.pins[solver_particle.pin], (pull - before) * _yielding(state, soft, number)
            apply_proxy_impulse(
                state.proxies[pin.b + 1], state.attachments[solver_particle.attachment].arm, taken, time
            )
            pin.force -= pull - before
            change = _velocity(state, index) - motion.angular
            lost -= change * state.particles[index].mass
        else:
            change = times(strand.mobility, pull - before)
            lost += pull - before - change * state.particles[index].mass
        motion.angular, before = motion.angular + change, pull
        if strand.impulse != 0:
            place = state.elements[soft.elements.first + number].lane
            lane_of(state.links[soft.links.first + place // WIDTH], place % WIDTH).pulled += strand.impulse * share
    _return_momentum(state, soft, lost, time)


@helper
def tighten(state: State, soft: Soft, time: float, gives_back: bool) -> None:
    """At a time into the substep. If it `gives_back`, it may also undo what the rope has pulled in that."""
    speed = _measure(state, soft, gives_back)
    if speed < 1e-5:
        return
    if not gives_back:
        _ignore_sideways_speeds(state, soft)
    count_attachments(state, soft)
    count, share = soft.elements.last - soft.elements.first, 1.0
    for _ in range(MOST_SOLVES):
        _weigh(state, soft, speed)
        stands = _solve(state, soft)
        share = _loosen(state, count, stands)
        if stands and share > 0.1:
            break
    _apply(state, soft, share, time)
