"""Impacts: bounces and hard hits, each solved at its own moment within a substep.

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
from physics.jit.values import Lanes, any_positive, if_positive, larger, length, root, smaller, wide
from physics.joints.impacts import pass_on
from physics.state import NONE, State

# A small island gets as many passes over its impacts, and rounds, as it needs. A large one gets what the budgets buy.
MOST_PASSES: Final = 32
PASS_BUDGET: Final = 256  # Passes × bundles.
MOST_ROUNDS: Final = 256
ROUND_BUDGET: Final = 1024  # Rounds × bundles.
SAME_MOMENT: Final = 0.02  # In substeps.
NEVER: Final = 1e9


@helper
def _find_due(state: State, constraint: WideContactConstraint, batch: ImpactBatch) -> bool:
    """Set each lane's delay: NEVER, unless it has an impact in this substep."""
    motion, shifts = gather_motion(state.velocities, constraint), gather_motion(state.shifts, constraint)
    h, fall, soonest = state.substep, constraint.closing_acceleration, wide(NEVER)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        gap, speed = (
            larger(point.separation + separation_rate(constraint, shifts, point), 0.0),
            -separation_rate(constraint, motion, point),
        )
        # Look a little past the substep: were the soft solver to get there first, it would swallow the bounce.
        due = smaller((1.1 * speed + (larger(fall, 0.0) + 20.0) * h) * h - gap, speed - constraint.strike_speed)
        delay = 2 * gap / (speed + root(larger(speed * speed + 2 * fall * gap, 0.0)))
        soonest = if_positive(due, smaller(delay, soonest), soonest)
    batch.delay = soonest
    return any_positive(NEVER - soonest)


@helper
def _claim_bodies(state: State, constraint: WideContactConstraint, batch: ImpactBatch) -> None:
    """Put off an impact if one of its bodies has another in this round, at another moment or with another e."""
    for index in range(constraint.count):
        delay, restitution = lane_of(batch, index).delay, lane_of(constraint, index).restitution
        fits = delay < NEVER
        for row in (constraint.a[index], constraint.b[index]):
            solver_body = state.solver_bodies[row]
            if row != STATIC_ROW and solver_body.struck_round == state.impact_rounds:
                fits &= solver_body.struck_restitution == restitution
                fits &= abs(solver_body.struck_delay - delay) < SAME_MOMENT * state.substep
        if not fits:
            lane_of(batch, index).delay = NEVER
            continue
        for row in (constraint.a[index], constraint.b[index]):
            solver_body = state.solver_bodies[row]
            solver_body.struck_round, solver_body.struck_delay, solver_body.struck_restitution = (
                state.impact_rounds,
                delay,
                restitution,
            )


@helper
def _pass_on(state: State, batch: ImpactBatch) -> None:
    if batch.lane != NONE:
        pass_on(state, batch.constraint.a[batch.lane])
        pass_on(state, batch.constraint.b[batch.lane])


@helper
def _press(state: State, batch: ImpactBatch, point: WidePoint, impulse: Lanes) -> None:
    scatter_motion(
        state.velocities,
        batch.constraint,
        apply_normal_impulse(batch.constraint, gather_motion(state.velocities, batch.constraint), point, impulse),
    )
    _pass_on(state, batch)


@helper
def _opening(state: State, batch: ImpactBatch, point: WidePoint) -> Lanes:
    return separation_rate(batch.constraint, gather_motion(state.velocities, batch.constraint), point)


@helper
def _weigh_with_joints(state: State, batch: ImpactBatch) -> None:
    """Find each point's mass by trying an impulse, and taking it back."""
    _pass_on(state, batch)
    for number in range(batch.constraint.point_count):
        point = batch.constraint.points[number]
        before = _opening(state, batch, point)
        _press(state, batch, point, point.mass)
        gained = _opening(state, batch, point) - before
        _press(state, batch, point, -point.mass)
        point.mass /= larger(gained, 1e-4)


@helper
def _begin(state: State, batch: ImpactBatch) -> None:
    constraint, hit = batch.constraint, NEVER - batch.delay
    if constraint.braced:
        gives_a, gives_b = 1 - constraint.braced_a, 1 - constraint.braced_b
        a, b = constraint.inverse_inertia_a, constraint.inverse_inertia_b
        constraint.inverse_mass_a *= gives_a
        constraint.inverse_mass_b *= gives_b
        constraint.inverse_inertia_a = Symmetric(a.diagonal * gives_a, a.off * gives_a)
        constraint.inverse_inertia_b = Symmetric(b.diagonal * gives_b, b.off * gives_b)
        compute_effective_mass(constraint)
    motion, shifts, delay = (
        gather_motion(state.velocities, constraint),
        gather_motion(state.shifts, constraint),
        if_positive(hit, batch.delay, 0.0),
    )
    for number in range(constraint.point_count):
        point = constraint.points[number]
        gap = larger(point.separation + separation_rate(constraint, shifts, point), 0.0)
        gap += delay * (separation_rate(constraint, motion, point) - constraint.closing_acceleration * delay / 2)
        point.mass, point.impulse = if_positive(smaller(hit, 0.05 * constraint.slop - gap), point.mass, 0.0), wide(0.0)
    batch.delay, constraint.friction_impulse, constraint.rolling_impulse = (
        delay,
        constraint.friction_impulse * 0.0,
        constraint.rolling_impulse * 0.0,
    )
    if batch.lane != NONE:
        _weigh_with_joints(state, batch)


@helper
def _pass(state: State, batch: ImpactBatch, presses: bool) -> bool:
    """One pass towards stopping the approach or, without `presses`, only the slip. Returns whether more are needed."""
    constraint = batch.constraint
    change, pressure = wide(0.0), wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        if presses:
            speed = _opening(state, batch, point) - constraint.closing_acceleration * batch.delay
            added = larger(-point.mass * speed, -point.impulse)
            _press(state, batch, point, added)
            point.impulse, change = point.impulse + added, change + larger(added, -added)
        pressure += point.impulse
    motion = gather_motion(state.velocities, constraint)
    grip = solve_friction(constraint, motion, constraint.friction_impulse, pressure)
    added_grip, constraint.friction_impulse = grip - constraint.friction_impulse, grip
    scatter_motion(state.velocities, constraint, apply_friction_impulse(constraint, motion, added_grip))
    _pass_on(state, batch)
    return any_positive(change + length(added_grip) - 1e-6 * pressure)


@helper
def _settle(state: State, count: int, most_passes: int, presses: bool) -> None:
    for _ in range(most_passes):
        unfinished = False
        for place in range(count):
            unfinished |= _pass(state, state.impact_batches[place], presses)
        if not unfinished:
            break


@helper
def _set_back(state: State, batch: ImpactBatch, kept: Lanes) -> None:
    """Account for the impulses so far, then keep a share of them."""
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
        source.points[number].total += point.impulse
        source.struck += point.impulse
        point.impulse *= kept


@helper
def _add_blows(state: State, source: int, first: int, reserved: int) -> int:
    """Begin the blow at `first`, and after it one for each of its bounces with joints. Returns where they end."""
    constraint, impact_batches, last = state.contact_constraints[source], state.impact_batches, first + 1
    impact_batches[first].lane = NONE
    for index in range(constraint.count):
        shared, jointed = (
            lane_of(impact_batches[first], index),
            state.solver_bodies[constraint.a[index]].jointed or state.solver_bodies[constraint.b[index]].jointed,
        )
        if (
            jointed
            and shared.delay < NEVER
            and lane_of(constraint, index).restitution > 0
            and last + reserved < impact_batches.count
        ):
            impact_batches[last].lane, impact_batches[last].delay = index, wide(NEVER)
            lane_of(impact_batches[last], index).delay, shared.delay, last = shared.delay, NEVER, last + 1
    for place in range(first, last):
        impact_batches[place].constraint, impact_batches[place].source = constraint, source
        _begin(state, impact_batches[place])
    return last


@kernel
def solve_impacts(state: State, first: int, last: int) -> None:
    impact_batches = state.impact_batches
    for _ in range(min(2 + ROUND_BUDGET // (last - first), MOST_ROUNDS)):
        count, bouncy = 0, False
        state.impact_rounds += 1
        for place in range(first, last):
            constraint, batch = state.contact_constraints[place], impact_batches[count]
            if constraint.may_strike and _find_due(state, constraint, batch):
                bouncy |= any_positive(smaller(NEVER - batch.delay, constraint.restitution))
                _claim_bodies(state, constraint, batch)
                count = _add_blows(state, place, count, last - place - 1)
        _settle(state, count, min(4 + PASS_BUDGET // max(count, 1), MOST_PASSES), True)
        for place in range(count):
            _set_back(state, impact_batches[place], impact_batches[place].constraint.restitution)
        if not bouncy:
            break
        for place in range(count):
            constraint = impact_batches[place].constraint
            scatter_motion(
                state.velocities,
                constraint,
                apply_accumulated_impulses(constraint, gather_motion(state.velocities, constraint), wide(1.0)),
            )
            _pass_on(state, impact_batches[place])
        _settle(state, count, 4, False)
        for place in range(count):
            _set_back(state, impact_batches[place], wide(0.0))
