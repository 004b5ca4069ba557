"""Chooses how many small steps of XPBD the softs of each island take in a substep.

A pass over the links makes them as stiff as springs of mass / small step². So the steps are made as short as the
stiffness that was asked for needs or, for what should not stretch, as its load needs.
"""

import math
from typing import Final

from physics.algebra import unit, zero
from physics.dynamics.awake_set import is_awake
from physics.jit.gather_scatter import STATIC_ROW, gather
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import WIDTH, Vec3, cross, dot, if_positive, larger, length, vec3, wide
from physics.soft.coupling import pin_holds
from physics.soft.layout import ColliderCandidate, Soft
from physics.state import DYNAMIC, KINEMATIC, NONE, State

LEAST_HERTZ: Final = 960.0
# The strain that the solver sees in the most loaded link. The true strain is half of it.
ROPE_STRAIN: Final = 0.004
CLOTH_STRAIN: Final = 0.045
LANDING: Final = 4.0  # The tension that a body may give a link of a cloth as it lands, over its weight.
# Work that an island may spend in a second, in links solved: on keeping strain down, and on a stiffness that was given.
ROPE_BUDGET: Final = 6e7
CLOTH_BUDGET: Final = 3e7
SPARE_BUDGET: Final = 7e6  # This much costs so little that it is spent on a strain far below the limit.
STIFFNESS_BUDGET: Final = 1.5e8
# A cloth that is struck is made so stiff that it takes the body's energy by stretching this share of its size.
BLOW_STRETCH: Final = 0.05
BLOW_BUDGET: Final = 4e8  # As above. It is spent for a few steps only.
BLOW_DECAY: Final = 0.7  # Per step. The cloth softens as the body slows, so it gives little of that energy back.
BLOW_GAIN: Final = 0.05  # The most energy that stiffening a strained cloth may add, over that of the body.
# In m/s². A rope follows a jump in its length no more abruptly than this, so that it does not fling its load.
REELING_START: Final = 30.0
REELING_STOP: Final = 4.0
FIRM_SHARE: Final = 0.01  # Of its inverse mass, for a particle that is pinned to what is not dynamic.
# Friction between the fibres, as a kinematic viscosity over its size, in m/s. It stills ripples, and hardly a swing.
VISCOSITY: Final = 0.002
GRAB_ACCELERATION: Final = 100.0  # m/s², of a soft together with what it carries.
PARTICLES_PER_BODY: Final = 2  # As many are worth a thread as much as a rigid body is.


@helper
def _carried_mass(state: State, soft: Soft) -> float:
    """Return the mass of the bodies that a soft may have to hold up."""
    mass, is_held = 0.0, soft.grabbed != NONE or soft.pins.last > soft.pins.first
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last if is_held else 0):
        body, node = state.bodies[state.coupled_bodies[place]], state.island_nodes[state.coupled_bodies[place]]
        if body.motion_type == DYNAMIC and node.in_mechanism and soft.is_rope:
            mass += state.mechanisms[state.solver_bodies[node.solver_index].mechanism].mass
        elif body.motion_type == DYNAMIC:
            mass += body.mass
    return mass


@helper
def _small_step_cost(state: State, soft: Soft) -> float:
    """Return the work of one small step, in links solved."""
    particles, wide_rows = soft.particles.last - soft.particles.first, soft.links.last - soft.links.first
    attachments = state.pins[soft.pins.last - 1].attachments.last if soft.pins.last > soft.pins.first else 0
    attachments -= state.pins[soft.pins.first].attachments.first if soft.pins.last > soft.pins.first else 0
    soft_contacts = min(soft.collider_candidates.last - soft.collider_candidates.first, particles)
    wide_rows += 2 * (soft.bends.last - soft.bends.first) + (soft.tethers.last - soft.tethers.first) // 2
    each = 1 + 3 * soft.in_fluid + 3 * (soft.bend_stiffness > 0)
    return 30.0 + WIDTH * wide_rows + particles * each + 4 * (soft_contacts + attachments)


@helper
def _facing(state: State, candidate: ColliderCandidate, center: Vec3) -> Vec3:
    """Return the normal of a candidate's triangle, or for a particle the direction of a body's centre."""
    if candidate.element == NONE:
        return unit(center - state.particles[candidate.particle].position)
    particles, corners = state.particles, state.elements[candidate.element].corners
    origin = particles[corners[0]].position
    return unit(cross(particles[corners[1]].position - origin, particles[corners[2]].position - origin))


@helper
def _blow_energy(state: State, soft: Soft) -> float:
    """Return the most kinetic energy that a cloth may have to take from any one body. Sliding along it gives none."""
    own, most, is_held = state.bodies[soft.body], 0.0, soft.grabbed != NONE
    frame = own.velocity
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        if pin_holds(state, pin):
            is_held, frame = True, zero() if pin.b == NONE else state.bodies[pin.b].velocity
    for place in range(soft.collider_candidates.first, soft.collider_candidates.last):
        candidate = state.collider_candidates[place]
        body = state.bodies[state.colliders[candidate.collider].body]
        if body.motion_type == DYNAMIC:
            mass = body.mass if is_held else body.mass * own.mass / (body.mass + own.mass)
            most = max(most, mass * dot(body.velocity - frame, _facing(state, candidate, body.center)) ** 2 / 2)
    return most


@helper
def _blow_rate(state: State, soft: Soft, work: float) -> float:
    """Return the small steps a second with which a cloth stops the bodies that strike it."""
    energy = 0.0 if soft.is_rope else _blow_energy(state, soft)
    wanted = math.sqrt(2 * energy * soft.strain_factor * soft.spacing) / (BLOW_STRETCH * soft.size)
    if soft.strain_energy > 0:
        wanted = min(wanted, soft.hertz * math.sqrt(1 + BLOW_GAIN * energy / soft.strain_energy))
    soft.blow_hertz = min(max(wanted, soft.blow_hertz * BLOW_DECAY), BLOW_BUDGET / work, soft.stretch_hertz)
    return soft.blow_hertz


@helper
def _small_step_rate(state: State, soft: Soft, work: float) -> float:
    """Return the small steps a second that a soft needs and can afford. `work` is that of its whole island."""
    body, carried = state.bodies[soft.body], _carried_mass(state, soft)
    gravity = max(length(soft.acceleration), length(state.settings.gravity))
    soft.grab_force = (body.mass + carried) * (GRAB_ACCELERATION + gravity)
    per_load = (soft.strain_factor + 1e-30) / (soft.scale * (ROPE_STRAIN if soft.is_rope else CLOTH_STRAIN))
    weight = body.mass * gravity * (1.0 if soft.is_rope else (soft.particles.last - soft.particles.first) ** -0.5)
    most = (ROPE_BUDGET if soft.is_rope else CLOTH_BUDGET) / work
    soft.load = max(min(soft.load, most**2 / per_load), weight + carried * gravity * (1.0 if soft.is_rope else LANDING))
    for_load = math.sqrt(soft.load * per_load)
    # Stretch that is a hundred times less than what passes for none need not be exact.
    for_stiffness = min(soft.stretch_hertz / math.sqrt(soft.scale), 10 * max(for_load, LEAST_HERTZ))
    wanted = max(
        soft.least_hertz / soft.scale**1.5, for_stiffness if soft.stiffness > 0 else math.sqrt(weight * per_load)
    )
    # With drag too stiff for its small steps, a free soft has its true speed, but one that is held pulls too little.
    is_held = soft.grabbed != NONE or soft.pins.last > soft.pins.first
    wanted = max(wanted, soft.drag_hertz if is_held and soft.in_fluid else 0.0)
    return max(
        LEAST_HERTZ,
        _blow_rate(state, soft, work),
        min(max(wanted, soft.float_hertz), STIFFNESS_BUDGET / work),
        min(
            max(for_load, min(3 * for_load, 0.0 if soft.is_rope else SPARE_BUDGET / work)),
            most,
            soft.stretch_hertz / math.sqrt(soft.scale),
        ),
    )


@helper
def _prepare_constraints(state: State, soft: Soft, h: float) -> None:
    """Give a soft's constraints their inverse masses, and its links their stiffness for a small step of `h`.

    A link is undone by the neighbours that are solved after it: on average half of them, and any pin. That lag is taken
    off its compliance. `motions` lends its rows for what each particle tells its lanes.
    """
    motions, viscosity = state.motions, min(VISCOSITY * soft.size * h / (soft.spacing**2 * soft.scale), 0.25)
    for place in range(soft.particles.first, soft.particles.last):
        solver_particle = state.solver_particles[place]
        motions[place].linear = (
            vec3(1.0, 0.5 if solver_particle.pin == NONE else 1.0, 0.0) * solver_particle.inverse_mass
        )
    for place in range(soft.links.first, soft.links.last):
        links = state.links[place]
        a, b = gather(motions, links.a)[0], gather(motions, links.b)[0]
        own, softness = a.x + b.x, larger(links.compliance * (soft.scale / h) - (a.y + b.y) * h, 0.0)
        links.inverse_mass_a, links.inverse_mass_b, links.total_impulse = a.x, b.x, wide(0.0)
        links.stiffness = if_positive(own, 1 / (softness + own * h), 0.0)
        links.damping = if_positive(own, viscosity / own, 0.0)
    for place in range(soft.bends.first, soft.bends.last):
        for number in range(4):
            corner = state.bends[place].corners[number]
            corner.inverse_mass = gather(motions, corner.particles)[0].x
    for place in range(soft.tethers.first, soft.tethers.last):
        state.tethers[place].inverse_mass = gather(motions, state.tethers[place].particles)[0].x


@helper
def _prepare_soft(state: State, soft: Soft) -> None:
    """Fill a soft's solver particles, mark those that are pinned, and choose how fast a rope is reeled."""
    node, time = state.island_nodes[soft.body], state.settings.timestep
    for place in range(soft.particles.first, soft.particles.last):
        particle, solver_particle = state.particles[place], state.solver_particles[place]
        solver_particle.inverse_mass = 1 / particle.mass
        solver_particle.pin = NONE
        solver_particle.start = particle.position
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        pin.force = zero()
        if pin_holds(state, pin):
            is_firm = pin.b == NONE or state.bodies[pin.b].motion_type != DYNAMIC
            node.grounded |= is_firm
            node.keeps_awake |= pin.b != NONE and state.bodies[pin.b].motion_type == KINEMATIC
            for attachment in range(pin.attachments.first, pin.attachments.last):
                index = state.attachments[attachment].particle
                solver_particle = state.solver_particles[index]
                solver_particle.pin, solver_particle.attachment = place, attachment
                solver_particle.inverse_mass = min(
                    solver_particle.inverse_mass, (FIRM_SHARE if is_firm else 1.0) / state.particles[index].mass
                )
    way, fastest = soft.wanted_scale - soft.scale, abs(soft.reeling) + REELING_START * time / soft.size
    if abs(way) > fastest * time:
        fastest = min(fastest, math.sqrt(2 * REELING_STOP * abs(way) / soft.size))
    soft.reeling = min(max(way / time, -fastest), fastest)
    node.keeps_awake |= soft.grabbed != NONE or abs(soft.reeling) > 1e-6


@helper
def _may_be_pinched(state: State, first_soft: int) -> bool:
    """Return whether the softs of an island may touch two bodies, one of which is dynamic."""
    index, seen, has_two, has_dynamic = first_soft, NONE, False, False
    while index != NONE:
        soft = state.softs[index]
        for place in range(soft.collider_candidates.first, soft.collider_candidates.last):
            slot = state.colliders[state.collider_candidates[place].collider].body
            if slot != seen:
                has_two, seen = seen != NONE, slot
                has_dynamic |= state.bodies[slot].motion_type == DYNAMIC
        index = soft.next_in_island
    return has_two and has_dynamic


@helper
def _choose_for_island(state: State, first_soft: int) -> None:
    work, hertz, index = 0.0, 0.0, first_soft
    while index != NONE:
        work, index = work + _small_step_cost(state, state.softs[index]), state.softs[index].next_in_island
    index = first_soft
    while index != NONE:
        hertz, index = max(hertz, _small_step_rate(state, state.softs[index], work)), state.softs[index].next_in_island
    substep = state.settings.timestep / state.groups[state.island_nodes[state.softs[first_soft].body].group].substeps
    count, index = math.ceil(hertz * substep - 1e-6), first_soft
    may_be_pinched = _may_be_pinched(state, first_soft)
    while index != NONE:
        soft = state.softs[index]
        soft.small_steps, soft.hertz, index = count, count / substep, soft.next_in_island
        soft.may_be_pinched = may_be_pinched
        _prepare_constraints(state, soft, substep / count)
        soft.damping = math.exp(-(state.bodies[soft.body].drag + state.settings.drag) * substep / count)
        soft.is_taut = soft.is_rope and soft.stretch_hertz / math.sqrt(soft.scale) > 1.2 * count / substep


@kernel
def choose_small_steps(state: State, first: int, last: int) -> None:
    """List the awake softs of each island, choose their number of small steps, and prepare their constraints for it."""
    resize(state.solver_particles, state.particles.count)
    # After the particles' rows, each soft has a cache line for its unused lanes.
    resize(state.motions, state.particles.count + 2 * (last + 1))
    resize(state.proxies, state.bodies.count + 1)
    latest = state.bins  # By island: the last of its softs so far.
    resize(latest, state.bodies.count)
    clear(state.motions[STATIC_ROW])
    for index in range(first, last):
        soft = state.softs[index]
        soft.first_in_island, soft.next_in_island = index, NONE
        soft.spare_motion = 2 * (state.particles.count // 2 + 1 + index)
        if is_awake(state.bodies[soft.body]):
            latest[state.bodies[soft.body].island], end = NONE, soft.particles.last
            resize(state.tridiagonal_rows, max(state.tridiagonal_rows.count, end if soft.is_rope else 0))
            resize(state.bending_rows, max(state.bending_rows.count, end if soft.bend_stiffness > 0 else 0))
    islands, particles, colliding = 0, 0, 0
    for index in range(first, last):
        soft = state.softs[index]
        if not is_awake(state.bodies[soft.body]):
            continue
        _prepare_soft(state, soft)
        earlier, latest[state.bodies[soft.body].island] = latest[state.bodies[soft.body].island], index
        if earlier != NONE:
            state.softs[earlier].next_in_island, soft.first_in_island = index, state.softs[earlier].first_in_island
        islands, particles = islands + (earlier == NONE), particles + soft.particles.last - soft.particles.first
        colliding += (soft.particles.last - soft.particles.first) * (soft.self_collides and not soft.is_rope)
    # Threads share islands, and the patches of what collides with itself.
    state.soft_work = (particles if islands > 1 else colliding) // PARTICLES_PER_BODY
    for index in range(first, last):
        if state.softs[index].first_in_island == index and is_awake(state.bodies[state.softs[index].body]):
            _choose_for_island(state, index)
