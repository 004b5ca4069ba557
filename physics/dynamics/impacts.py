"""Impacts: bounces and hard hits, each solved at its own time of impact within a substep.

An impact that is due in the coming substep is applied at its start, and the bodies are set back by what the new
velocity would have carried them before it was due. From then on they are where they truly would be, so no height and no
time is lost, whatever the phase of the step. Impacts are taken in rounds until none is due, so a row of balls passes a
hit on. Those of one body at one moment are solved together, so a table dropped level stays level.

Restitution is Poisson's: the impulse that stops the approach is applied again, times e. With friction, aiming at e
times the approach speed instead (Newton's rule) can gain energy.
"""

from typing import Final

from physics.algebra import Symmetric
from physics.dynamics.impulses import (
    apply_accumulated_impulses,
    apply_friction_impulse,
    apply_normal_impulse,
    center_friction,
    compute_effective_mass,
    gather_motion,
    scatter_motion,
    separation_rate,
    solve_friction,
)
from physics.dynamics.layout import ImpactBatch, WideContactConstraint, WidePoint
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import lane_of
from physics.jit.values import Lanes, any_positive, if_positive, larger, length, positive_bits, root, smaller, wide
from physics.joints.impacts import propagate_impact
from physics.state import NONE, State

# A small island gets as many passes over its impacts, and rounds, as it needs. A large one gets what the budgets buy.
MOST_PASSES: Final = 32
PASS_BUDGET: Final = 256  # Passes × wide constraints.
MOST_ROUNDS: Final = 256
ROUND_BUDGET: Final = 1024  # Rounds × wide constraints.
JOINT_BUDGET: Final = 1500  # Bounces of jointed bodies × their mechanisms' rows. A pinched limb can rattle for ever.
SAME_MOMENT: Final = 0.02  # In substeps.
LEAST_HIT_SPEED: Final = 0.02  # m/s. A slower one is no hit that anyone would miss.
NEVER: Final = 1e9


@helper
def _note_hits(state: State, constraint: WideContactConstraint, hits: int, bounces: int, batch: ImpactBatch) -> None:
    """Note on the bodies of each lane in `hits` its `closing_speed`, unless it is in `bounces` too."""
    for index in range(constraint.count):
        contact, speed = state.contacts[constraint.contacts[index]], lane_of(batch, index).closing_speed
        for end in range((hits >> index & 1) * (2 if contact.b_is_dynamic else 1)):
            body = state.bodies[contact.body_a if end == 0 else contact.body_b]
            # What is left of a swallowed hit comes again in the next substep, more slowly.
            body.swallowed_speed = 0.0 if bounces >> index & 1 else max(speed, body.swallowed_speed)


@helper
def _find_times_of_impact(state: State, constraint: WideContactConstraint, batch: ImpactBatch) -> bool:
    """Set each lane's delay to its time of impact in this substep, or NEVER. Return whether any has one."""
    motion, shifts = gather_motion(state.velocities, constraint), gather_motion(state.shifts, constraint)
    h, fall, soonest = state.substep, constraint.closing_acceleration, wide(NEVER)
    fastest = wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        gap = larger(point.separation + separation_rate(constraint, shifts, point), 0.0)
        speed = -separation_rate(constraint, motion, point)
        # Look a little past the substep: were the soft solver to get there first, it would swallow the bounce.
        arrives = (1.1 * speed + (larger(fall, 0.0) + 20.0) * h) * h - gap
        due = smaller(arrives, speed - constraint.impact_threshold)
        fastest = larger(fastest, if_positive(arrives, speed, 0.0))
        delay = 2 * gap / (speed + root(larger(speed * speed + 2 * fall * gap, 0.0)))
        soonest = if_positive(due, smaller(delay, soonest), soonest)
    batch.delay, batch.closing_speed = soonest, fastest
    hits = positive_bits(smaller(fastest - LEAST_HIT_SPEED, constraint.restitution))
    if hits != 0:
        _note_hits(state, constraint, hits, positive_bits(NEVER - soonest), batch)
    return any_positive(NEVER - soonest)


@helper
def _claim_bodies(state: State, constraint: WideContactConstraint, batch: ImpactBatch) -> None:
    """Put off an impact if one of its bodies has another in this round, at another moment or with another e."""
    for index in range(constraint.count):
        delay, restitution = lane_of(batch, index).delay, lane_of(constraint, index).restitution
        fits = delay < NEVER
        for row in (constraint.a[index], constraint.b[index]):
            solver_body = state.solver_bodies[row]
            if row != STATIC_ROW and solver_body.impact_round == state.impact_rounds:
                fits &= solver_body.impact_restitution == restitution
                fits &= abs(solver_body.impact_delay - delay) < SAME_MOMENT * state.substep
        if not fits:
            lane_of(batch, index).delay = NEVER
            continue
        for row in (constraint.a[index], constraint.b[index]):
            solver_body = state.solver_bodies[row]
            solver_body.impact_round = state.impact_rounds
            solver_body.impact_delay = delay
            solver_body.impact_restitution = restitution


@helper
def _propagate_to_joints(state: State, batch: ImpactBatch) -> None:
    if batch.lane != NONE:
        propagate_impact(state, batch.constraint.a[batch.lane])
        propagate_impact(state, batch.constraint.b[batch.lane])


@helper
def _apply_point_impulse(state: State, batch: ImpactBatch, point: WidePoint, impulse: Lanes) -> None:
    scatter_motion(
        state.velocities,
        batch.constraint,
        apply_normal_impulse(batch.constraint, gather_motion(state.velocities, batch.constraint), point, impulse),
    )
    _propagate_to_joints(state, batch)


@helper
def _separation_speed(state: State, batch: ImpactBatch, point: WidePoint) -> Lanes:
    return separation_rate(batch.constraint, gather_motion(state.velocities, batch.constraint), point)


@helper
def _measure_jointed_masses(state: State, batch: ImpactBatch) -> None:
    """Find each point's effective mass, joints included, by trying an impulse and taking it back."""
    _propagate_to_joints(state, batch)
    for number in range(batch.constraint.point_count):
        point = batch.constraint.points[number]
        before = _separation_speed(state, batch, point)
        _apply_point_impulse(state, batch, point, point.mass)
        gained = _separation_speed(state, batch, point) - before
        _apply_point_impulse(state, batch, point, -point.mass)
        point.mass /= larger(gained, 1e-4)


@helper
def _prepare_batch(state: State, batch: ImpactBatch) -> None:
    """Clear a batch's impulses, and take the mass from braced bodies and from points that stay apart."""
    constraint, hit = batch.constraint, NEVER - batch.delay
    if constraint.braced:
        gives_a, gives_b = 1 - constraint.braced_a, 1 - constraint.braced_b
        a, b = constraint.inverse_inertia_a, constraint.inverse_inertia_b
        constraint.inverse_mass_a *= gives_a
        constraint.inverse_mass_b *= gives_b
        constraint.oblique_a, constraint.oblique_b = constraint.oblique_a * gives_a, constraint.oblique_b * gives_b
        constraint.inverse_inertia_a = Symmetric(a.diagonal * gives_a, a.off * gives_a)
        constraint.inverse_inertia_b = Symmetric(b.diagonal * gives_b, b.off * gives_b)
        compute_effective_mass(constraint)
    motion = gather_motion(state.velocities, constraint)
    shifts = gather_motion(state.shifts, constraint)
    delay = if_positive(hit, batch.delay, 0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        gap = larger(point.separation + separation_rate(constraint, shifts, point), 0.0)
        gap += delay * (separation_rate(constraint, motion, point) - constraint.closing_acceleration * delay / 2)
        point.mass, point.impulse = if_positive(smaller(hit, 0.05 * constraint.slop - gap), point.mass, 0.0), wide(0.0)
    batch.delay, constraint.twist_arm_ratio = delay, wide(1.0)  # No landing is so flat that its corners do not take it.
    constraint.friction_impulse = constraint.friction_impulse * 0.0
    constraint.rolling_impulse = constraint.rolling_impulse * 0.0
    if batch.lane != NONE:
        _measure_jointed_masses(state, batch)


@helper
def _solve_batch(state: State, batch: ImpactBatch, solves_normals: bool) -> bool:
    """Make one pass towards stopping the approach or, without `solves_normals`, the slip.

    Return whether more are needed.
    """
    constraint = batch.constraint
    change, normal_impulse = wide(0.0), wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        if solves_normals:
            speed = _separation_speed(state, batch, point) - constraint.closing_acceleration * batch.delay
            added = larger(-point.mass * speed, -point.impulse)
            _apply_point_impulse(state, batch, point, added)
            point.impulse, change = point.impulse + added, change + larger(added, -added)
        normal_impulse += point.impulse
    if solves_normals and constraint.point_count > 1:
        center_friction(state, constraint)
    motion = gather_motion(state.velocities, constraint)
    friction = solve_friction(constraint, motion, constraint.friction_impulse, normal_impulse)
    added_friction, constraint.friction_impulse = friction - constraint.friction_impulse, friction
    scatter_motion(state.velocities, constraint, apply_friction_impulse(constraint, motion, added_friction))
    _propagate_to_joints(state, batch)
    return any_positive(change + length(added_friction) - 1e-6 * normal_impulse)


@helper
def _solve_batches(state: State, count: int, most_passes: int, solves_normals: bool) -> None:
    for _ in range(most_passes):
        unfinished = False
        for place in range(count):
            unfinished |= _solve_batch(state, state.impact_batches[place], solves_normals)
        if not unfinished:
            break


@helper
def _set_back(state: State, batch: ImpactBatch, kept: Lanes) -> None:
    """Set the bodies back for the impulses so far, add those to the contact's totals, and keep a share of them."""
    constraint, source = batch.constraint, state.contact_constraints[batch.source]
    # Setting back one body of a mechanism would tear it, so such a bounce comes up to a substep early.
    if batch.lane == NONE:
        scatter_motion(
            state.shifts,
            constraint,
            apply_accumulated_impulses(constraint, gather_motion(state.shifts, constraint), -batch.delay),
        )
    constraint.friction_impulse *= kept
    for number in range(constraint.point_count):
        point = constraint.points[number]
        source.points[number].total_impulse += point.impulse
        source.impact_impulse += point.impulse
        point.impulse *= kept


@helper
def _add_batches(state: State, source: int, first: int, reserved: int) -> int:
    """Prepare the batch at `first`, and after it one for each of its bounces with joints. Return where they end."""
    constraint, batches, last = state.contact_constraints[source], state.impact_batches, first + 1
    batches[first].lane = NONE
    for index in range(constraint.count):
        shared = lane_of(batches[first], index)
        jointed = state.solver_bodies[constraint.a[index]].jointed or state.solver_bodies[constraint.b[index]].jointed
        if (
            jointed
            and shared.delay < NEVER
            and lane_of(constraint, index).restitution > 0
            and last + reserved < batches.count
        ):
            batches[last].lane, batches[last].delay = index, wide(NEVER)
            lane_of(batches[last], index).delay, shared.delay, last = shared.delay, NEVER, last + 1
    for place in range(first, last):
        batches[place].constraint, batches[place].source = constraint, source
        _prepare_batch(state, batches[place])
    return last


@helper
def _joint_cost(state: State, batch: ImpactBatch) -> int:
    """Return how many rows of joints a batch solves with each of its impulses."""
    cost = 0
    for end in range(2 if batch.lane != NONE else 0):
        solver_body = state.solver_bodies[batch.constraint.b[batch.lane] if end else batch.constraint.a[batch.lane]]
        if solver_body.jointed:
            rows = state.mechanisms[solver_body.mechanism].constraint_rows
            cost += rows.last - rows.first
    return cost


@kernel
def solve_impacts(state: State, first: int, last: int) -> None:
    """Solve the impacts that are due in this substep, in rounds: compression, then restitution, then friction."""
    batches, budget = state.impact_batches, JOINT_BUDGET * max(state.mechanisms.count // 10, 1)
    for _ in range(min(2 + ROUND_BUDGET // (last - first), MOST_ROUNDS)):
        count, bouncy = 0, False
        state.impact_rounds += 1
        for place in range(first, last):
            constraint, batch = state.contact_constraints[place], batches[count]
            if constraint.may_impact and _find_times_of_impact(state, constraint, batch):
                bouncy |= any_positive(smaller(NEVER - batch.delay, constraint.restitution))
                _claim_bodies(state, constraint, batch)
                count = _add_batches(state, place, count, last - place - 1)
        _solve_batches(state, count, min(4 + PASS_BUDGET // max(count, 1), MOST_PASSES), True)
        for place in range(count):
            _set_back(state, batches[place], batches[place].constraint.restitution)
        if not bouncy:
            break
        for place in range(count):
            constraint = batches[place].constraint
            scatter_motion(
                state.velocities,
                constraint,
                apply_accumulated_impulses(constraint, gather_motion(state.velocities, constraint), wide(1.0)),
            )
            _propagate_to_joints(state, batches[place])
        _solve_batches(state, count, 4, False)
        for place in range(count):
            _set_back(state, batches[place], wide(0.0))
            budget -= _joint_cost(state, batches[place])
        if budget < 0:
            break
