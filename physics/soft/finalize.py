"""What a step leaves of each soft: its centre of mass, its tension, whether it is at rest, and its times at gates."""

import math
from typing import Final

from physics.algebra import Symmetric, axes_of, inverse, off_diagonal, times, to_local, zero
from physics.collision.aabb_tree import next_in_aabb
from physics.dynamics.awake_set import is_awake
from physics.fields.overlaps import has_left, note_overlap
from physics.jit.kernels import helper, kernel
from physics.jit.rows import lane_of, scratch
from physics.jit.values import (
    WIDTH,
    any_positive,
    cross,
    dot,
    if_positive,
    larger,
    largest,
    length,
    root,
    smaller,
    vec3,
    wide,
)
from physics.soft.coupling import JOINT_GIVE, request_substeps
from physics.soft.fluid_forces import submerged_share
from physics.soft.layout import Links, Soft
from physics.state import DYNAMIC, FAR, NONE, Collider, State

# Per step. Stiffening a strained soft adds energy, so the load that its small steps are chosen for rises slowly.
LOAD_RISE: Final = 1.03
LOAD_DECAY: Final = 0.99
HERTZ_DECAY: Final = 0.95
CLOTH_PEAK_SHARE: Final = 0.3  # A cloth's most loaded link is one among many, and may give more than the rest.
TREMBLE: Final = 5.0  # A particle of a soft at rest may be this many times faster than the sleep threshold.
SETTLING: Final = 1.5  # 1/s: how fast a cloth loses all motion but that of a rigid body.
DRAFT_TOLERANCE: Final = 0.05  # Of its radius: how far from its true draft a floating soft may sleep.


@helper
def _measure_links(state: State, soft: Soft) -> None:
    """Find a soft's tension, its longest link and its recent load, and whether a link has reached its strength."""
    most, longest, energy, time = wide(0.0), wide(0.0), wide(0.0), state.settings.timestep
    for index in range(soft.links.first, soft.links.last):
        links = state.links[index]
        most, longest = larger(most, links.total_impulse), larger(longest, dot(links.offset, links.offset))
        energy += links.total_impulse * links.total_impulse * (links.inverse_mass_a + links.inverse_mass_b)
        soft.parted |= any_positive(links.total_impulse - links.strength * (0.999 * time))
    state.softs_parted |= soft.parted
    peak = scratch(Links)
    peak.total_impulse, peak.rest, soft.tension, soft.longest = most, root(longest), 0.0, 0.0
    peak.strength, soft.strain_energy = energy, 0.0
    for lane in range(WIDTH):
        soft.strain_energy += lane_of(peak, lane).strength / (2 * (time * soft.hertz) ** 2)
        soft.tension = max(soft.tension, lane_of(peak, lane).total_impulse / time)
        soft.longest = max(soft.longest, lane_of(peak, lane).rest)
    load = soft.tension * (1.0 if soft.is_rope else CLOTH_PEAK_SHARE)
    if load > LOAD_RISE * soft.load:
        soft.load *= LOAD_RISE
    elif load < soft.load / 2:
        soft.load *= LOAD_DECAY


@helper
def _finish_pins(state: State, soft: Soft) -> None:
    """Turn each pin's impulse into its force, and ask for the substeps that it needs.

    Within a substep a soft pulls a body as if that were free. Where joints hold it, substeps must be short.
    """
    soft.wanted_hertz *= HERTZ_DECAY
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        pin.force = pin.force / state.settings.timestep if length(pin.force) < FAR else zero()
        pin.broken |= length(pin.force) > pin.break_force
        if pin.b != NONE and state.bodies[pin.b].motion_type == DYNAMIC and state.bodies[pin.b].first_joint != NONE:
            request_substeps(soft, math.sqrt(length(pin.force) / (state.bodies[pin.b].mass * JOINT_GIVE)))


@helper
def _measure_net_force(state: State, soft: Soft) -> None:
    """Find, for the sleep test, the net force on a soft, and how much of that it may be left with while it floats."""
    body = state.bodies[soft.body]
    island, force = state.island_nodes[state.island_nodes[soft.body].parent], zero()
    for index in range(soft.particles.first, soft.particles.last if soft.in_fluid else 0):
        particle, forces = state.particles[index], state.fluid_forces[index]
        share = submerged_share(soft, forces.level - particle.position.y)
        force += (forces.acceleration + forces.buoyancy * share) * particle.mass
        island.tolerated_force += (
            length(forces.buoyancy) * particle.mass * DRAFT_TOLERANCE / 2 if 0 < share < 1 else 0.0
        )
    body.acceleration = force / body.mass if soft.in_fluid else soft.acceleration
    island.in_current |= soft.in_current


@helper
def _update_totals(state: State, soft: Soft) -> bool:
    """Update a soft's centre of mass, velocity, AABB and sleep counter. Return False if the solver overflowed."""
    body, time = state.bodies[soft.body], state.settings.timestep
    center, velocity, low, high, moved, fastest = zero(), zero(), vec3(FAR, FAR, FAR), vec3(-FAR, -FAR, -FAR), 0.0, 0.0
    mean_moved = 0.0
    for index in range(soft.particles.first, soft.particles.last):
        particle = state.particles[index]
        way = particle.position - state.solver_particles[index].start
        center, velocity = center + particle.position * particle.mass, velocity + particle.velocity * particle.mass
        low, high = smaller(low, particle.position), larger(high, particle.position)
        moved, fastest = max(moved, dot(way, way)), max(fastest, dot(particle.velocity, particle.velocity))
        mean_moved += dot(way, way) * particle.mass
    if not length(center) + length(velocity) < FAR:
        return False
    body.center, body.velocity, soft.low, soft.high = center / body.mass, velocity / body.mass, low, high
    soft.fastest = math.sqrt(fastest)
    if (
        max(math.sqrt(mean_moved / body.mass), math.sqrt(moved) / TREMBLE)
        > max(body.freeze_speed, state.settings.freeze_speed) * time
    ):
        body.sleep_counter = -1
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        soft.fastest = max(soft.fastest, length(state.bodies[state.coupled_bodies[place]].velocity))
    return True


@helper
def _damp_deformation(state: State, soft: Soft) -> None:
    """Damp a cloth as the friction between its fibres does.

    It keeps momentum and angular momentum (Müller et al. 2007).
    """
    body, momentum, diagonal, off = state.bodies[soft.body], zero(), zero(), zero()
    for index in range(soft.particles.first, soft.particles.last):
        particle = state.particles[index]
        arm = particle.position - body.center
        momentum += cross(arm, particle.velocity) * particle.mass
        diagonal, off = diagonal + (-arm * arm + dot(arm, arm)) * particle.mass, off - off_diagonal(arm) * particle.mass
    spin = times(inverse(Symmetric(diagonal + 1e-6 * largest(diagonal), off)), momentum)
    share = -math.expm1(-SETTLING * state.settings.timestep)
    for index in range(soft.particles.first, soft.particles.last):
        particle = state.particles[index]
        particle.velocity += (body.velocity + cross(spin, particle.position - body.center) - particle.velocity) * share


@helper
def _time_gate(state: State, soft: Soft, box: Collider) -> None:
    """Time a soft at one gate.

    Each particle moves straight through the step, and the gate is grown by the soft's radius.
    """
    gate, time = state.bodies[box.body], state.settings.timestep
    axes, earliest, latest = axes_of(gate.orientation), FAR, 0.0
    for index in range(soft.particles.first, 0 if has_left(state, soft.body, box.body) else soft.particles.last):
        start = to_local(axes, state.solver_particles[index].start - gate.center)
        travel = to_local(axes, state.particles[index].position - gate.center) - start
        inverse_travel = vec3(1.0, 1.0, 1.0) / if_positive(abs(travel) - 1e-100, travel, 1e-100)
        half = box.size + soft.radius
        to_low, to_high = (-half - start) * inverse_travel, (half - start) * inverse_travel
        entry, leaving = max(largest(smaller(to_low, to_high)), 0.0), min(-largest(-larger(to_low, to_high)), 1.0)
        if entry <= leaving:
            earliest, latest = min(earliest, entry), max(latest, leaving)
    if earliest < FAR:
        note_overlap(state, soft.body, box.body, state.time + earliest * time, state.time + latest * time, latest == 1)


@helper
def _time_gates(state: State, soft: Soft) -> None:
    tree, room = state.tree, soft.radius + soft.fastest * state.settings.timestep
    node = next_in_aabb(tree, 0, tree.count, soft.low - room, soft.high + room)
    while node < tree.count:
        if state.bodies[state.colliders[tree[node].item].body].gate != NONE:
            _time_gate(state, soft, state.colliders[tree[node].item])
        node = next_in_aabb(tree, node + 1, tree.count, soft.low - room, soft.high + room)


@kernel
def finalize_softs(state: State, first: int, last: int) -> None:
    """Update each awake soft's totals, tension and pins, after the last substep."""
    for index in range(first, last):
        soft = state.softs[index]
        if not is_awake(state.bodies[soft.body]):
            continue
        if not _update_totals(state, soft):
            # It stays where it was.
            for place in range(soft.particles.first, soft.particles.last):
                particle = state.particles[place]
                particle.position = state.solver_particles[place].start
                particle.velocity = zero()
                particle.pinch_load = 0.0
            _update_totals(state, soft)
        if soft.is_whole_cloth:
            _damp_deformation(state, soft)
        _measure_links(state, soft)
        _measure_net_force(state, soft)
        _finish_pins(state, soft)


@kernel
def time_softs(state: State, first: int, last: int) -> None:
    """Record when each awake soft was in a gate in this step."""
    for index in range(first, last if state.first_entries.count > 0 else first):
        if is_awake(state.bodies[state.softs[index].body]):
            _time_gates(state, state.softs[index])


@kernel
def stop_sleeping_softs(state: State, first: int, last: int) -> None:
    """Set to zero the particle velocities of each soft that has just gone to sleep."""
    for index in range(first, last):
        soft = state.softs[index]
        if state.bodies[soft.body].frozen and soft.fastest > 0:
            soft.fastest = 0.0
            for place in range(soft.particles.first, soft.particles.last):
                state.particles[place].velocity = zero()
