"""Impacts: bounces and hard hits, each solved at its own moment within a substep.

An impact that is due in the coming substep is applied at its start, and the bodies are set back by what the new
velocity would have carried them before it was due. From then on they are where they truly would be, so no height and no
time is lost, whatever the phase of the step. Manifolds take turns until none is due: so a row of balls passes a hit on.

Restitution is Poisson's: the impulse that stops the approach is applied again, times e. With friction, aiming at e
times the approach speed instead (Newton's rule) can gain energy.
"""

from typing import Annotated, Final

from physics.dynamics.responses import Motion, next_grip, opening, pressed, read, rubbed, write
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Lanes, any_positive, if_positive, larger, length, root, smaller, vec3, wide
from physics.state import MANIFOLD_POINTS, Bundle, State

MOST_PASSES: Final = 24  # Over one manifold's points.
MOST_ROUNDS: Final = 256  # Over all manifolds, for a small island.
ROUND_BUDGET: Final = 1024  # Rounds × bundles, for a large one.
NEVER: Final = 1e9


class Blow(Row):
    gaps: Annotated[Array[Lanes], MANIFOLD_POINTS]
    masses: Annotated[Array[Lanes], MANIFOLD_POINTS]  # 0 for a point that takes no part.
    impulses: Annotated[Array[Lanes], MANIFOLD_POINTS]


@helper
def _strike(state: State, bundle: Bundle) -> bool:
    """Returns whether anything bounced."""
    before, shifts, blow = read(state.velocities, bundle), read(state.shifts, bundle), scratch(Blow)
    h, fall, soonest = state.substep, bundle.closing_acceleration, wide(NEVER)
    for number in range(bundle.point_count):
        point = bundle.points[number]
        gap, speed = larger(point.gap + opening(bundle, shifts, point), 0.0), -opening(bundle, before, point)
        # Look a little past the substep: were the soft solver to get there first, it would swallow the bounce.
        due = smaller((1.1 * speed + (larger(fall, 0.0) + 20.0) * h) * h - gap, speed - bundle.strike_speed)
        delay = 2 * gap / (speed + root(larger(speed * speed + 2 * fall * gap, 0.0)))
        soonest, blow.gaps[number] = if_positive(due, smaller(delay, soonest), soonest), gap
    hit = NEVER - soonest
    if not any_positive(hit):
        return False

    delay, motion, pressure = if_positive(hit, soonest, 0.0), before, wide(0.0)
    for number in range(bundle.point_count):
        point = bundle.points[number]
        gap_then = blow.gaps[number] + delay * (opening(bundle, before, point) - fall * delay / 2)
        blow.masses[number] = if_positive(smaller(hit, 0.05 * bundle.slop - gap_then), point.mass, 0.0)
        blow.impulses[number] = wide(0.0)
    grip = vec3(pressure, pressure, pressure)
    for _ in range(MOST_PASSES):
        change, pressure = wide(0.0), wide(0.0)
        for number in range(bundle.point_count):
            point, old = bundle.points[number], blow.impulses[number]
            new = larger(old - blow.masses[number] * (opening(bundle, motion, point) - fall * delay), 0.0)
            motion, blow.impulses[number] = pressed(bundle, motion, point, new - old), new
            change, pressure = change + larger(new - old, old - new), pressure + new
        held, grip = grip, next_grip(bundle, motion, grip, pressure)
        motion = rubbed(bundle, motion, grip - held)
        if not any_positive(change + length(grip - held) - 1e-5 * pressure):
            break

    e = bundle.restitution
    for number in range(bundle.point_count):
        motion = pressed(bundle, motion, bundle.points[number], blow.impulses[number] * e)
        bundle.points[number].total += blow.impulses[number] * (1 + e)
    bounced, held, grip = any_positive(pressure * e), grip * 0.0, grip * e
    for _ in range(5 if bounced else 0):
        motion = rubbed(bundle, motion, grip - held)
        held, grip = grip, next_grip(bundle, motion, grip, pressure * e)
    bundle.struck += pressure
    write(state.velocities, bundle, motion)
    write(
        state.shifts,
        bundle,
        Motion(
            shifts.linear_a - (motion.linear_a - before.linear_a) * delay,
            shifts.angular_a - (motion.angular_a - before.angular_a) * delay,
            shifts.linear_b - (motion.linear_b - before.linear_b) * delay,
            shifts.angular_b - (motion.angular_b - before.angular_b) * delay,
        ),
    )
    return bounced


@kernel
def strike(state: State, first: int, last: int) -> None:
    for _ in range(min(2 + ROUND_BUDGET // (last - first), MOST_ROUNDS)):
        bounced = False
        for place in range(first, last):
            if state.bundles[place].may_strike:
                bounced |= _strike(state, state.bundles[place])
        if not bounced:
            break
