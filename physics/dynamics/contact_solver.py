"""The contact solver: soft step (Catto, Solver2D), warm started, eight manifolds at a time and without branches.

Each substep pushes overlaps apart with a soft spring, moves the bodies, then relaxes: it solves again without the
spring, so that pushing out adds no energy. Normals and arms stay fixed for the step; gaps follow the bodies' shifts.
The stages here run over regions.
"""

from typing import Final

from physics.algebra import times
from physics.dynamics.anchor_tracking import track_anchors
from physics.dynamics.impulses import (
    Motion,
    angular_separation_rate,
    apply_accumulated_impulses,
    apply_friction_impulse,
    apply_impulse,
    clamp_impulse,
    gather_motion,
    scatter_motion,
    solve_friction,
    update_effective_mass,
)
from physics.dynamics.layout import WideContactConstraint
from physics.dynamics.prefetch import PUSHED, RELAXED, WARMED, constraint_at
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Lanes, dot, if_positive, larger, wide
from physics.state import State

DEPENETRATION_SPEED: Final = 1.5  # m/s


@helper
def _has_turned(state: State, constraint: WideContactConstraint) -> bool:
    found = False
    for index in range(constraint.count):
        found |= state.substeps_left in (state.turned_at[constraint.a[index]], state.turned_at[constraint.b[index]])
    return found


@kernel
def warm_start(state: State, first: int, last: int) -> None:
    for place in range(state.regions[first].first, state.regions[last - 1].last):
        constraint = constraint_at(state, place, WARMED)
        scatter_motion(
            state.velocities,
            constraint,
            apply_accumulated_impulses(constraint, gather_motion(state.velocities, constraint), wide(1.0)),
        )


@inline
def _press_points(state: State, constraint: WideContactConstraint, is_soft: bool) -> tuple[Motion, Lanes]:
    """Returns the new motion, and the sum of the impulses. Along the normal, one number stands for both velocities."""
    motion, shifts, normal, rate = (
        gather_motion(state.velocities, constraint),
        gather_motion(state.shifts, constraint),
        constraint.normal,
        1 / state.substep,
    )
    parted, parting = dot(shifts.linear_b - shifts.linear_a, normal), dot(motion.linear_b - motion.linear_a, normal)
    spin_a, spin_b, added, pressure = motion.angular_a, motion.angular_b, wide(0.0), wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        gap, old = (
            point.separation + parted + angular_separation_rate(point, shifts.angular_a, shifts.angular_b),
            point.impulse,
        )
        speed = parting + constraint.linear_response * added + angular_separation_rate(point, spin_a, spin_b)
        if is_soft:
            bias = if_positive(gap, gap * rate, larger(gap * constraint.bias_rate, -DEPENETRATION_SPEED))
            new = larger(if_positive(gap, wide(1.0), constraint.mass_scale) * (old - point.mass * (speed + bias)), 0.0)
        else:
            new = larger(old - point.mass * (speed + larger(gap, 0.0) * rate), 0.0)
            # Braking for a gap that is still open would eat the speed that a bounce needs.
            new = if_positive(gap, if_positive(old, new, 0.0), new)
            point.total += new
        point.impulse, added, pressure = new, added + (new - old), pressure + new
        spin_a -= times(constraint.inverse_inertia_a, point.lever_a) * (new - old)
        spin_b += times(constraint.inverse_inertia_b, point.lever_b) * (new - old)
    constraint.pressed += pressure
    impulse = constraint.normal * added
    linear_a, linear_b = (
        motion.linear_a - constraint.inverse_mass_a * impulse,
        motion.linear_b + constraint.inverse_mass_b * impulse,
    )
    return Motion(linear_a, spin_a, linear_b, spin_b), pressure


@kernel
def solve_contacts(state: State, first: int, last: int) -> None:
    for place in range(state.regions[first].first, state.regions[last - 1].last):
        constraint = constraint_at(state, place, PUSHED)
        scatter_motion(state.velocities, constraint, _press_points(state, constraint, True)[0])


@kernel
def relax_contacts(state: State, first: int, last: int) -> None:
    for place in range(state.regions[first].first, state.regions[last - 1].last):
        constraint = constraint_at(state, place, RELAXED)
        if constraint.tracks:
            track_anchors(state, constraint, state.tracked_anchors[place])
        # With stale inertia, a thin rod would gain energy.
        if constraint.tracks or (constraint.tumbles and _has_turned(state, constraint)):
            update_effective_mass(state, constraint)
        motion, pressure = _press_points(state, constraint, False)
        if constraint.rolls:
            brake = clamp_impulse(
                constraint.rolling_impulse - (motion.angular_b - motion.angular_a) * constraint.rolling_mass,
                constraint.rolling * pressure,
            )
            change = brake - constraint.rolling_impulse
            motion, constraint.rolling_impulse = apply_impulse(constraint, motion, change * 0.0, change, change), brake
        grip = solve_friction(constraint, motion, constraint.friction_impulse, pressure)
        scatter_motion(
            state.velocities, constraint, apply_friction_impulse(constraint, motion, grip - constraint.friction_impulse)
        )
        constraint.friction_impulse = grip
