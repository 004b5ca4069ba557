"""Stops a rope from stretching, by solving the tensions of all its segments at once (the Thomas algorithm).

The small steps alone make a rope a stiff spring, on which a load would bounce. This takes out the speed at which it
stretches, so a falling load hardly bounces, and it carries whatever load is too great for the small steps.
"""

from typing import Final

from physics.algebra import Symmetric, off_diagonal, times, unit, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import lane_of
from physics.jit.values import WIDTH, Vec3, dot, length
from physics.soft.coupling import (
    apply_proxy_impulse,
    count_attachments,
    is_pinned,
    mobility_at,
    pin_holds,
    static_contact_at,
    velocity_at,
)
from physics.soft.layout import Soft, TridiagonalRow
from physics.soft.wraps import wrap_give
from physics.state import NONE, State

# Tension is a spring that snaps a rope straight. Against that, a particle is given this inertia across the rope, in
# tension × substep² / length. Andrews et al. 2017 show that it is stable from 1 up. Only the tension that is
# added here counts: the small steps follow their own, and inertia that is not real can add energy.
SIDEWAYS_INERTIA: Final = 2.0
MOST_STRAIN: Final = 0.006  # A segment that is strained more is drawn back,
CORRECTION_SHARE: Final = 0.2  # by this share in a substep,
MOST_CORRECTION_SPEED: Final = 0.3  # but the whole rope no faster than this, in m/s.
REGULARITY: Final = 1e-4  # Compliance, over that of the small steps. Taut between two pins, it has no other.
MOST_SOLVES: Final = 6


@inline
def _row(state: State, soft: Soft, number: int) -> TridiagonalRow:
    return state.tridiagonal_rows[soft.particles.first + number]


@helper
def _is_spanned(state: State, particle: int) -> bool:
    """Return whether one body holds both ends of the segment that leaves a particle."""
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
def _measure_segments(state: State, soft: Soft, relaxes: bool) -> float:
    """Fill in each segment's row, and return the speed at which the rope stretches and shrinks, all told."""
    count, speed, first = soft.elements.last - soft.elements.first, 0.0, soft.particles.first
    for number in range(count + 1):
        row, a = _row(state, soft, number), first + number
        row.taut, row.tension, row.impulse, row.direction, row.arriving = False, 0.0, 0.0, zero(), zero()
        row.slack = row.spare = row.stretching = row.give = 0.0
        place = state.elements[soft.elements.first + number].lane if number < count else NONE
        if place == NONE or _is_spanned(state, a):
            continue
        link = lane_of(state.links[soft.links.first + place // WIDTH], place % WIDTH)
        offset = state.particles[a + 1].position - state.particles[a].position
        offset += state.motions[a + 1].linear - state.motions[a].linear
        borne = link.total_impulse - link.start_impulse
        row.direction = row.arriving = unit(offset)
        span, tension, carrier = length(offset), max(borne, 0.0) / state.substep, zero()
        if state.solver_particles[a].wrap != NONE:
            wrap = state.wraps[state.solver_particles[a].wrap]
            proxy, row.direction, row.arriving = state.proxies[wrap.proxy], wrap.leaving, wrap.arriving
            span, carrier = wrap.span - wrap.overlap, velocity_at(proxy, wrap.arm)
            row.give = wrap_give(state, soft, wrap)
        row.slack = max(borne, 0.0) if relaxes else 0.0
        row.spare = max(link.strength * state.settings.timestep - link.total_impulse, 0.0)
        row.taut = span > 0.999 * link.rest * soft.scale
        excess = span - (link.rest * (1 + MOST_STRAIN) + link.compliance * tension) * soft.scale
        row.stretching = dot(_velocity(state, a + 1) - carrier, row.arriving) - link.rest * soft.reeling
        row.stretching -= dot(_velocity(state, a) - carrier, row.direction)
        row.stretching += min(
            max(excess, 0.0) * relaxes * CORRECTION_SHARE / state.substep, MOST_CORRECTION_SPEED / count
        )
        speed += abs(row.stretching) if row.taut else 0.0
    return speed


@helper
def _ignore_sideways_speeds(state: State, soft: Soft) -> None:
    """Take the particles' sideways speeds out of the stretching.

    In a jerk they lash from side to side. With their added inertia, that would throw the load back up.
    """
    mean = state.bodies[soft.body].velocity
    for number in range(1, soft.elements.last - soft.elements.first):
        before = _row(state, soft, number - 1)
        after = _row(state, soft, number)
        index = soft.particles.first + number
        if not is_pinned(state, index):
            along, velocity = unit(before.arriving + after.direction), state.motions[index].angular - mean
            sideways = velocity - along * dot(velocity, along)
            before.stretching -= dot(sideways, before.arriving)
            after.stretching += dot(sideways, after.direction)


@helper
def _impulse_share(state: State, soft: Soft, number: int) -> float:
    """Return the share of an impulse that the body pinned to a particle takes.

    A light hook that something else holds would give way here, and leave the load on the far end undamped. It is taken
    to be as heavy as the tension that it bears says it is.
    """
    last = soft.elements.last - soft.elements.first
    slot = state.pins[state.solver_particles[soft.particles.first + number].pin].b
    far_end = soft.particles.first + last - number
    if not state.proxies[slot + 1].is_dynamic or 0 < number < last or not is_pinned(state, far_end):
        return 1.0
    load = state.pins[state.solver_particles[far_end].pin].b
    if not state.proxies[load + 1].is_dynamic or state.bodies[load].mass <= state.bodies[slot].mass:
        return 1.0
    is_held = state.island_nodes[slot].in_mechanism or state.island_nodes[slot].colors != 0
    number_in_island = soft.first_in_island
    while number_in_island != NONE:
        other = state.softs[number_in_island]
        for index in range(other.pins.first, other.pins.last if other.body != soft.body else 0):
            is_held |= state.pins[index].b == slot and pin_holds(state, state.pins[index])
        number_in_island = other.next_in_island
    borne = max(_row(state, soft, number).slack, _row(state, soft, max(number - 1, 0)).slack)
    weight = state.bodies[slot].mass * max(length(state.settings.gravity), 1.0) * state.substep
    return weight / borne if is_held and borne > weight else 1.0


@helper
def _compute_mobilities(state: State, soft: Soft, speed: float) -> None:
    """Find each particle's inverse mass matrix, with its added sideways inertia, or that of the body that holds it."""
    per_tension, before, tension = SIDEWAYS_INERTIA * state.substep**2 / (soft.spacing * soft.scale), zero(), 0.0
    for number in range(soft.particles.last - soft.particles.first):
        row, solver_particle = _row(state, soft, number), state.solver_particles[soft.particles.first + number]
        if is_pinned(state, soft.particles.first + number):
            proxy = state.proxies[state.pins[solver_particle.pin].b + 1]
            whole = mobility_at(proxy, state.attachments[solver_particle.attachment].arm)
            factor = proxy.attachments * _impulse_share(state, soft, number)
            row.mobility = Symmetric(whole.diagonal * factor, whole.off * factor)
        else:
            mass, pull = 1 / solver_particle.inverse_mass, max(tension, row.tension)
            if solver_particle.ground != NONE and static_contact_at(state, solver_particle.ground).stuck > 0:
                # Round a bar, friction takes its share of the impulse. The mass that would take as much stands for it.
                ground = static_contact_at(state, solver_particle.ground)
                mass += (
                    ground.friction
                    * (pull + row.slack / state.substep)
                    * max(dot(before - row.direction, ground.normal), 0.0)
                    * state.substep
                    / speed
                )
            across = 1 / max(mass, pull * per_tension)
            along, extra = unit(before + row.direction), 1 / mass - across
            row.mobility = Symmetric(along * along * extra + across, off_diagonal(along) * extra)
        before, tension = row.arriving, row.tension


@helper
def _solve_tridiagonal(state: State, soft: Soft) -> bool:
    """Solve for the impulses.

    Return whether they stand: no segment has far more tension than its inertia allowed for.
    """
    count, coupling, stands = soft.elements.last - soft.elements.first, 0.0, True
    regularity = REGULARITY * soft.strain_factor * soft.spacing / soft.small_steps**2
    for number in range(count):
        row, following = _row(state, soft, number), _row(state, soft, number + 1)
        row.ratio = row.impulse = 0.0
        if row.taut:
            ahead = times(following.mobility, row.arriving)
            diagonal = dot(times(row.mobility, row.direction), row.direction) + dot(ahead, row.arriving)
            diagonal += row.give + regularity
            earlier = _row(state, soft, max(number - 1, 0))
            diagonal = max(diagonal - coupling * earlier.ratio, regularity)
            row.impulse = (row.stretching - coupling * earlier.impulse) / diagonal
            coupling = -dot(ahead, following.direction) if following.taut else 0.0
            row.ratio = coupling / diagonal
    for number in range(count - 1, -1, -1):
        _row(state, soft, number).impulse -= _row(state, soft, number).ratio * _row(state, soft, number + 1).impulse
    for number in range(count):
        row = _row(state, soft, number)
        if row.impulse > 2 * row.tension * state.substep:
            row.tension, stands = row.impulse / state.substep, False
    return stands


@helper
def _clamp_solution(state: State, soft: Soft, drops: bool) -> float:
    """Return the share of the solution that keeps each segment within its bounds.

    With `drops`, slacken those that push.
    """
    share = 1.0
    for number in range(soft.elements.last - soft.elements.first):
        row = _row(state, soft, number)
        if row.impulse < -row.slack:
            share = min(share, row.slack / -row.impulse)
            row.taut &= not drops or row.slack > 0.1 * -row.impulse
        elif row.impulse > row.spare:
            share = min(share, row.spare / row.impulse)
    return share


@helper
def _return_momentum(state: State, soft: Soft, lost: Vec3, time: float) -> None:
    """Give what the added inertia took from a rope that nothing holds back to it and its loads, as one body."""
    mass = 0.0
    for index in range(soft.particles.first, soft.particles.last):
        if state.solver_particles[index].ground != NONE or state.solver_particles[index].wrap != NONE:
            return
        mass += state.particles[index].mass
        if is_pinned(state, index):
            slot = state.pins[state.solver_particles[index].pin].b
            is_free = state.proxies[slot + 1].is_dynamic and not state.proxies[slot + 1].is_held
            if not is_free or _impulse_share(state, soft, index - soft.particles.first) < 1:
                return
            mass += state.bodies[slot].mass / state.proxies[slot + 1].attachments
    for index in range(soft.particles.first, soft.particles.last):
        state.motions[index].angular += lost / mass
        if is_pinned(state, index):
            slot = state.pins[state.solver_particles[index].pin].b
            proxy = state.proxies[slot + 1]
            apply_proxy_impulse(proxy, zero(), lost * (state.bodies[slot].mass / (proxy.attachments * mass)), time)


@helper
def _catch_up(state: State, particle: int, time: float) -> Vec3:
    """Return the change of velocity that makes a pinned particle move with its body, and take that from the body.

    It is always on its way to its anchor. Were that momentum lost in each substep, it would weigh on the rope.
    """
    solver_particle = state.solver_particles[particle]
    pin, attachment = state.pins[solver_particle.pin], state.attachments[solver_particle.attachment]
    proxy, change = state.proxies[pin.b + 1], _velocity(state, particle) - state.motions[particle].angular
    if not proxy.is_dynamic:
        return change
    impulse = times(attachment.mass, change)
    apply_proxy_impulse(proxy, attachment.arm, -impulse, time)
    pin.force += impulse
    return impulse * solver_particle.inverse_mass


@helper
def _apply_impulses(state: State, soft: Soft, share: float, time: float) -> None:
    before, lost = zero(), zero()
    for number in range(soft.particles.last - soft.particles.first):
        row, index = _row(state, soft, number), soft.particles.first + number
        pull = row.direction * (row.impulse * share)
        solver_particle = state.solver_particles[index]
        motion = state.motions[index]
        if is_pinned(state, index):
            pin, taken = state.pins[solver_particle.pin], (pull - before) * _impulse_share(state, soft, number)
            apply_proxy_impulse(
                state.proxies[pin.b + 1], state.attachments[solver_particle.attachment].arm, taken, time
            )
            pin.force -= pull - before
            change = _catch_up(state, index, time)
        else:
            change = times(row.mobility, pull - before)
            lost += pull - before - change * state.particles[index].mass
        motion.angular, before = motion.angular + change, row.arriving * (row.impulse * share)
        if solver_particle.wrap != NONE:
            wrap = state.wraps[solver_particle.wrap]
            apply_proxy_impulse(state.proxies[wrap.proxy], wrap.arm, before - pull, time)
        if row.impulse != 0:
            place = state.elements[soft.elements.first + number].lane
            lane_of(state.links[soft.links.first + place // WIDTH], place % WIDTH).total_impulse += row.impulse * share
    _return_momentum(state, soft, lost, time)


@helper
def tighten_rope(state: State, soft: Soft, time: float, relaxes: bool) -> None:
    """Stop a rope from stretching, at a time into the substep.

    If it `relaxes`, it may also undo that substep's tension.
    """
    speed = _measure_segments(state, soft, relaxes)
    if speed < 1e-5:
        return
    if not relaxes:
        _ignore_sideways_speeds(state, soft)
    count_attachments(state, soft)
    share = 1.0
    for _ in range(MOST_SOLVES):
        _compute_mobilities(state, soft, speed)
        stands = _solve_tridiagonal(state, soft)
        share = _clamp_solution(state, soft, stands)
        if stands and share > 0.1:
            break
    _apply_impulses(state, soft, share, time)
