"""Takes the softs of each island through a substep, in the small steps of XPBD (Macklin et al. 2019)."""

from typing import Annotated, Final

from physics.algebra import Symmetric, broadcast, clamp_length, inverse, rotate, zero
from physics.jit.gather_scatter import gather, scatter
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import WIDTH, largest
from physics.soft.bending import prepare_bending, solve_bending
from physics.soft.constraints import (
    carry_pinned,
    solve_bends,
    solve_links,
    solve_pins,
    solve_soft_contacts,
    solve_static_contacts,
    solve_tethers,
)
from physics.soft.coupling import (
    count_attachments,
    in_group,
    leads_island,
    load_dynamic_proxies,
    mobility_at,
    pin_holds,
    place_fixed_proxies,
    request_substeps_for_joints,
    store_proxy_velocities,
)
from physics.soft.fluid_forces import integrate_in_fluid, prepare_drag
from physics.soft.held_bodies import drive_proxies, hold_proxies, release_proxies
from physics.soft.inextensible import tighten_rope
from physics.soft.layout import Soft
from physics.soft.pinch_solver import (
    note_pinch_travel,
    prepare_pinch_friction,
    solve_pinch_friction,
    warm_start_pinches,
)
from physics.soft.wraps import release_wrapped_links, solve_wrap_friction, solve_wraps, take_over_wrapped_links
from physics.state import NONE, State

MOST_CORRECTION_SPEED: Final = 5.0  # m/s: how fast a particle goes back to a pin that has been moved.
GRAB_RATE: Final = 15.0  # 1/s: how fast a grabbed particle closes on its target.
# A rope that the solver sees strained by this much is being jerked. It is tightened at once, but not in every step.
JERK_STRAIN: Final = 0.006
STEPS_BETWEEN_JERKS: Final = 4
PREPARE, WEIGH, STEP, RELEASE, WARM_START, STORE, PHASES = range(7)


class LaneIndices(Row):
    """Stack space for the indices of eight rows."""

    rows: Annotated[Array[int], WIDTH]


@helper
def _load_motions(state: State, soft: Soft) -> None:
    for index in range(soft.particles.first, soft.particles.last):
        state.motions[index].linear, state.motions[index].angular = zero(), state.particles[index].velocity


@helper
def _store_motions(state: State, soft: Soft) -> None:
    for index in range(soft.particles.first, soft.particles.last):
        particle, motion = state.particles[index], state.motions[index]
        particle.position += clamp_length(motion.linear, state.settings.max_speed * state.substep)
        particle.velocity = clamp_length(motion.angular, state.settings.max_speed)
    store_proxy_velocities(state, soft)


@helper
def _correct_hanging_loads(state: State, soft: Soft) -> None:
    """Set each body that hangs on ropes alone to end where its curved path did, so that it keeps its swing.

    It will move at its last velocity for the whole substep, which would damp it.
    """
    for place in range(soft.pins.first, soft.pins.last if soft.is_rope else 0):
        slot = state.pins[place].b
        proxy = state.proxies[slot + 1]
        if not (pin_holds(state, state.pins[place]) and proxy.pushed):
            continue
        node, proxy.pushed = state.island_nodes[slot], False
        if node.colors == 0 and not (node.in_mechanism or node.grabbed or proxy.pinches):
            delta, shift = state.substep_motions[node.solver_index].delta, state.shifts[node.solver_index]
            shift.linear += proxy.shift - delta.linear * (state.substep / 2)
            shift.angular += proxy.turn - delta.angular * (state.substep / 2)


@helper
def _load_pins(state: State, soft: Soft) -> None:
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        proxy = state.proxies[pin.b + 1]
        for number in range(pin.attachments.first, pin.attachments.last if pin_holds(state, pin) else 0):
            attachment = state.attachments[number]
            attachment.arm = rotate(proxy.orientation, attachment.anchor + proxy.origin)
            error = proxy.center + attachment.arm - state.particles[attachment.particle].position
            mobility = mobility_at(proxy, attachment.arm)
            attachment.bias = clamp_length(error / state.substep, MOST_CORRECTION_SPEED)
            attachment.body_inverse_mass = largest(mobility.diagonal) + 2 * largest(abs(mobility.off))
            attachment.mass = inverse(
                Symmetric(mobility.diagonal + state.solver_particles[attachment.particle].inverse_mass, mobility.off)
            )


@helper
def _load_offsets(state: State, soft: Soft) -> None:
    """Give each link, bend and tether its offset at the start of the substep.

    `motions` lends its rows for each position as two float32, whose sum keeps its digits far from the origin.
    """
    motions = state.motions
    for index in range(soft.particles.first, soft.particles.last):
        motion, position = motions[index], state.particles[index].position
        motion.linear = position
        motion.angular = position - motion.linear
    for index in range(soft.links.first, soft.links.last):
        links = state.links[index]
        (coarse_a, fine_a), (coarse_b, fine_b) = gather(motions, links.a), gather(motions, links.b)
        links.offset, links.start_impulse = (coarse_b - coarse_a) + (fine_b - fine_a), links.total_impulse
    for index in range(soft.bends.first, soft.bends.last):
        bends, offset = state.bends[index], broadcast(zero())
        coarse_a, fine_a = gather(motions, bends.corners[0].particles)
        for number in range(1, 4):
            coarse_b, fine_b = gather(motions, bends.corners[number].particles)
            offset += ((coarse_b - coarse_a) + (fine_b - fine_a)) * bends.corners[number].weight
        bends.offset = offset
    for index in range(soft.tethers.first, soft.tethers.last):
        tethers = state.tethers[index]
        origin = motions[state.attachments[tethers.attachment].particle]
        (coarse_b, fine_b) = gather(motions, tethers.particles)
        tethers.offset = (coarse_b - broadcast(origin.linear)) + (fine_b - broadcast(origin.angular))


@helper
def _prepare_substep(state: State, soft: Soft) -> None:
    particles = state.particles
    hold_proxies(state, soft, True)
    _load_offsets(state, soft)
    _load_motions(state, soft)
    _load_pins(state, soft)
    take_over_wrapped_links(state, soft)
    if soft.bend_stiffness > 0:
        count_attachments(state, soft)
        prepare_bending(state, soft, state.substep / soft.small_steps)
    if soft.in_fluid:
        prepare_drag(state, soft)
    if soft.grabbed != NONE:
        way = soft.target - particles[soft.particles.first + soft.grabbed].position
        soft.grab_velocity = clamp_length(way * min(GRAB_RATE, 1 / state.substep), state.settings.max_speed)


@helper
def _integrate_particles(state: State, soft: Soft, h: float) -> None:
    damping, delta, motions = soft.damping, soft.acceleration * h, state.motions
    rows, last = scratch(LaneIndices).rows, soft.particles.last
    for first in range(soft.particles.first, last, WIDTH):
        for lane in range(WIDTH):
            rows[lane] = min(first + lane, last - 1)
        shift, velocity = gather(motions, rows)
        velocity += velocity * (damping - 1) + broadcast(delta)
        scatter(motions, rows, shift + velocity * h, velocity)


@helper
def _take_small_step(state: State, first_soft: int, number: int, h: float) -> None:
    """Integrate the particles of an island's softs by `h`, and make one pass over all their constraints."""
    index, time = first_soft, (number + 1) * h
    while index != NONE:
        soft = state.softs[index]
        soft.scale += soft.reeling * h
        if soft.in_fluid:
            integrate_in_fluid(state, soft, h)
        else:
            _integrate_particles(state, soft, h)
        drive_proxies(state, soft, time, h)
        carry_pinned(state, soft, time, h)
        if soft.bend_stiffness > 0:
            solve_bending(state, soft, time, h)
        solve_bends(state, soft, h)
        solve_tethers(state, soft, time, h)
        solve_wraps(state, soft, time, h, True)
        soft.is_jerked, index = solve_links(state, soft, h, JERK_STRAIN), soft.next_in_island
        solve_wraps(state, soft, time, h, False)
        solve_wrap_friction(state, soft, time, h)
    # The last solved wins: solids and pins come after other softs.
    for is_last in (False, True):
        index = first_soft
        while index != NONE:
            soft = state.softs[index]
            index = soft.next_in_island
            for place in range(soft.patch_searches.first, 0 if is_last else soft.patch_searches.last):
                contacts = state.patch_searches[place].contacts
                if contacts.last > contacts.first:
                    solve_soft_contacts(state, contacts.first, contacts.last, time, h)
            if is_last:
                solve_static_contacts(state, soft, time, h)
                solve_soft_contacts(state, soft.soft_contacts.first, soft.soft_contacts.last, time, h)
                solve_pinch_friction(state, soft, time, h)
                solve_pins(state, soft, time, h)
            if is_last and soft.is_taut and soft.is_jerked and number % STEPS_BETWEEN_JERKS == 0:
                tighten_rope(state, soft, time, False)


@helper
def _solve_island(state: State, first_soft: int) -> None:
    # Each phase is done for all of its softs before the next, since they may share bodies.
    for phase in range(PHASES):
        index = first_soft
        while index != NONE:
            soft = state.softs[index]
            if phase == PREPARE:
                _prepare_substep(state, soft)
            elif phase == WEIGH:
                prepare_pinch_friction(state, soft.pinches.first, soft.pinches.last)
            elif phase == STEP:
                for number in range(soft.small_steps if index == first_soft else 0):
                    _take_small_step(state, index, number, state.substep / soft.small_steps)
                note_pinch_travel(state, soft)
            elif phase == RELEASE:
                request_substeps_for_joints(state, soft)
                release_proxies(state, soft)
            elif phase == WARM_START:
                warm_start_pinches(state, soft)
            else:
                release_wrapped_links(state, soft)
                request_substeps_for_joints(state, soft)
                _store_motions(state, soft)
                _correct_hanging_loads(state, soft)
            index = soft.next_in_island


@kernel
def solve_softs(state: State, first: int, last: int) -> None:
    """Take each island's softs through this substep's small steps, and pass their impulses on to coupled bodies."""
    for index in range(first, last):
        if leads_island(state, index):
            _solve_island(state, index)


@kernel
def place_rope_anchors(state: State, first: int, last: int) -> None:
    """Bring what taut ropes are coupled to, and is not dynamic, to the end of the substep."""
    for index in range(first, last):
        if in_group(state, state.softs[index]) and state.softs[index].is_taut:
            place_fixed_proxies(state, state.softs[index])


@kernel
def tighten_ropes(state: State, first: int, last: int) -> None:
    """Take the speed of stretching out of each island's taut ropes.

    It comes after joints and contacts, which take from a rope's ends whatever speed they cannot have.
    """
    for first_soft in range(first, last):
        index = first_soft if leads_island(state, first_soft) else NONE
        while index != NONE:
            soft = state.softs[index]
            if soft.is_taut:
                load_dynamic_proxies(state, soft)
                hold_proxies(state, soft, False)
                _load_motions(state, soft)
                _load_pins(state, soft)
                tighten_rope(state, soft, 0.0, True)
                _store_motions(state, soft)
            index = soft.next_in_island
