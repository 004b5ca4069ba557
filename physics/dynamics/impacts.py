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
from physics.dynamics.layout import Blow, Bundle, WidePoint
from physics.dynamics.responses import applied, find_masses, next_grip, opening, pressed, read, rubbed, write
from physics.jit.gathering import STILL_ROW
from physics.jit.kernels import helper, kernel
from physics.jit.rows import lane_of
from physics.jit.values import Lanes, any_positive, if_positive, larger, length, root, smaller, wide
from physics.joints.jolts import pass_on
from physics.state import NONE, State

# A small island gets as many passes over its impacts, and rounds, as it needs. A large one gets what the budgets buy.
MOST_PASSES: Final = 32
PASS_BUDGET: Final = 256  # Passes × bundles.
MOST_ROUNDS: Final = 256
ROUND_BUDGET: Final = 1024  # Rounds × bundles.
SAME_MOMENT: Final = 0.02  # In substeps.
NEVER: Final = 1e9


@helper
def _find_due(state: State, bundle: Bundle, blow: Blow) -> bool:
    """Set each lane's delay: NEVER, unless it has an impact in this substep."""
    motion, shifts = read(state.velocities, bundle), read(state.shifts, bundle)
    h, fall, soonest = state.substep, bundle.closing_acceleration, wide(NEVER)
    for number in range(bundle.point_count):
        point = bundle.points[number]
        gap, speed = larger(point.gap + opening(bundle, shifts, point), 0.0), -opening(bundle, motion, point)
        # Look a little past the substep: were the soft solver to get there first, it would swallow the bounce.
        due = smaller((1.1 * speed + (larger(fall, 0.0) + 20.0) * h) * h - gap, speed - bundle.strike_speed)
        delay = 2 * gap / (speed + root(larger(speed * speed + 2 * fall * gap, 0.0)))
        soonest = if_positive(due, smaller(delay, soonest), soonest)
    blow.delay = soonest
    return any_positive(NEVER - soonest)


@helper
def _claim_bodies(state: State, bundle: Bundle, blow: Blow) -> None:
    """Put off an impact if one of its bodies has another in this round, at another moment or with another e."""
    for index in range(bundle.count):
        delay, restitution = lane_of(blow, index).delay, lane_of(bundle, index).restitution
        fits = delay < NEVER
        for row in (bundle.a[index], bundle.b[index]):
            mover = state.movers[row]
            if row != STILL_ROW and mover.struck_round == state.impact_rounds:
                fits &= mover.struck_restitution == restitution
                fits &= abs(mover.struck_delay - delay) < SAME_MOMENT * state.substep
        if not fits:
            lane_of(blow, index).delay = NEVER
            continue
        for row in (bundle.a[index], bundle.b[index]):
            mover = state.movers[row]
            mover.struck_round, mover.struck_delay, mover.struck_restitution = state.impact_rounds, delay, restitution


@helper
def _pass_on(state: State, blow: Blow) -> None:
    if blow.lane != NONE:
        pass_on(state, blow.bundle.a[blow.lane])
        pass_on(state, blow.bundle.b[blow.lane])


@helper
def _press(state: State, blow: Blow, point: WidePoint, impulse: Lanes) -> None:
    write(state.velocities, blow.bundle, pressed(blow.bundle, read(state.velocities, blow.bundle), point, impulse))
    _pass_on(state, blow)


@helper
def _opening(state: State, blow: Blow, point: WidePoint) -> Lanes:
    return opening(blow.bundle, read(state.velocities, blow.bundle), point)


@helper
def _weigh_with_joints(state: State, blow: Blow) -> None:
    """Find each point's mass by trying an impulse, and taking it back."""
    _pass_on(state, blow)
    for number in range(blow.bundle.point_count):
        point = blow.bundle.points[number]
        before = _opening(state, blow, point)
        _press(state, blow, point, point.mass)
        gained = _opening(state, blow, point) - before
        _press(state, blow, point, -point.mass)
        point.mass /= larger(gained, 1e-4)


@helper
def _begin(state: State, blow: Blow) -> None:
    bundle, hit = blow.bundle, NEVER - blow.delay
    if bundle.braced:
        gives_a, gives_b = 1 - bundle.braced_a, 1 - bundle.braced_b
        a, b = bundle.inverse_inertia_a, bundle.inverse_inertia_b
        bundle.inverse_mass_a *= gives_a
        bundle.inverse_mass_b *= gives_b
        bundle.inverse_inertia_a = Symmetric(a.diagonal * gives_a, a.off * gives_a)
        bundle.inverse_inertia_b = Symmetric(b.diagonal * gives_b, b.off * gives_b)
        find_masses(bundle)
    motion, shifts, delay = (
        read(state.velocities, bundle),
        read(state.shifts, bundle),
        if_positive(hit, blow.delay, 0.0),
    )
    for number in range(bundle.point_count):
        point = bundle.points[number]
        gap = larger(point.gap + opening(bundle, shifts, point), 0.0)
        gap += delay * (opening(bundle, motion, point) - bundle.closing_acceleration * delay / 2)
        point.mass, point.impulse = if_positive(smaller(hit, 0.05 * bundle.slop - gap), point.mass, 0.0), wide(0.0)
    blow.delay, bundle.grip, bundle.brake = delay, bundle.grip * 0.0, bundle.brake * 0.0
    if blow.lane != NONE:
        _weigh_with_joints(state, blow)


@helper
def _pass(state: State, blow: Blow, presses: bool) -> bool:
    """One pass towards stopping the approach or, without `presses`, only the slip. Returns whether more are needed."""
    bundle = blow.bundle
    change, pressure = wide(0.0), wide(0.0)
    for number in range(bundle.point_count):
        point = bundle.points[number]
        if presses:
            speed = _opening(state, blow, point) - bundle.closing_acceleration * blow.delay
            added = larger(-point.mass * speed, -point.impulse)
            _press(state, blow, point, added)
            point.impulse, change = point.impulse + added, change + larger(added, -added)
        pressure += point.impulse
    motion = read(state.velocities, bundle)
    grip = next_grip(bundle, motion, bundle.grip, pressure)
    added_grip, bundle.grip = grip - bundle.grip, grip
    write(state.velocities, bundle, rubbed(bundle, motion, added_grip))
    _pass_on(state, blow)
    return any_positive(change + length(added_grip) - 1e-6 * pressure)


@helper
def _settle(state: State, count: int, most_passes: int, presses: bool) -> None:
    for _ in range(most_passes):
        unfinished = False
        for place in range(count):
            unfinished |= _pass(state, state.blows[place], presses)
        if not unfinished:
            break


@helper
def _set_back(state: State, blow: Blow, kept: Lanes) -> None:
    """Account for the impulses so far, then keep a share of them."""
    bundle, source = blow.bundle, state.bundles[blow.source]
    # Setting back one body of a mechanism would tear it, so such a bounce comes up to a substep early.
    if blow.lane == NONE:
        write(state.shifts, bundle, applied(bundle, read(state.shifts, bundle), -blow.delay))
    bundle.grip *= kept
    for number in range(bundle.point_count):
        point = bundle.points[number]
        source.points[number].total += point.impulse
        source.struck += point.impulse
        point.impulse *= kept


@helper
def _add_blows(state: State, source: int, first: int, reserved: int) -> int:
    """Begin the blow at `first`, and after it one for each of its bounces with joints. Returns where they end."""
    bundle, blows, last = state.bundles[source], state.blows, first + 1
    blows[first].lane = NONE
    for index in range(bundle.count):
        shared, jointed = (
            lane_of(blows[first], index),
            state.movers[bundle.a[index]].jointed or state.movers[bundle.b[index]].jointed,
        )
        if (
            jointed
            and shared.delay < NEVER
            and lane_of(bundle, index).restitution > 0
            and last + reserved < blows.count
        ):
            blows[last].lane, blows[last].delay = index, wide(NEVER)
            lane_of(blows[last], index).delay, shared.delay, last = shared.delay, NEVER, last + 1
    for place in range(first, last):
        blows[place].bundle, blows[place].source = bundle, source
        _begin(state, blows[place])
    return last


@kernel
def strike(state: State, first: int, last: int) -> None:
    blows = state.blows
    for _ in range(min(2 + ROUND_BUDGET // (last - first), MOST_ROUNDS)):
        count, bouncy = 0, False
        state.impact_rounds += 1
        for place in range(first, last):
            bundle, blow = state.bundles[place], blows[count]
            if bundle.may_strike and _find_due(state, bundle, blow):
                bouncy |= any_positive(smaller(NEVER - blow.delay, bundle.restitution))
                _claim_bodies(state, bundle, blow)
                count = _add_blows(state, place, count, last - place - 1)
        _settle(state, count, min(4 + PASS_BUDGET // max(count, 1), MOST_PASSES), True)
        for place in range(count):
            _set_back(state, blows[place], blows[place].bundle.restitution)
        if not bouncy:
            break
        for place in range(count):
            bundle = blows[place].bundle
            write(state.velocities, bundle, applied(bundle, read(state.velocities, bundle), wide(1.0)))
            _pass_on(state, blows[place])
        _settle(state, count, 4, False)
        for place in range(count):
            _set_back(state, blows[place], wide(0.0))
