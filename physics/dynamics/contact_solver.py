"""The contact solver: soft step (Catto, Solver2D), warm started, eight manifolds at a time and without branches.

Each substep pushes penetrations apart with a soft spring, moves the bodies, then relaxes: it solves again without the
spring, so that pushing out adds no energy. Separations follow the shifts. Normals and anchors stay fixed for the step,
unless `contact_refresh` rebuilds them. The stages here run over the regions of the constraint graph.
"""

from typing import Final

from physics.dynamics.anchor_tracking import track_anchors
from physics.dynamics.impulses import (
    Motion,
    angular_gains,
    angular_separation_rate,
    apply_accumulated_impulses,
    apply_friction_impulse,
    apply_impulse,
    center_friction,
    choose_friction,
    clamp_impulse,
    gather_motion,
    linear_gains,
    scatter_motion,
    solve_friction,
    update_effective_mass,
)
from physics.dynamics.layout import WideContactConstraint
from physics.dynamics.prefetch import RELAX_OFFSET, SOLVE_OFFSET, WARM_START_OFFSET, constraint_at
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Lanes, dot, if_positive, larger, wide
from physics.state import State

DEPENETRATION_SPEED: Final = 1.5  # m/s
# Passes over a refreshed manifold of several points. It has no steady load to start from, and one pass would let the
# first of its points take a flat landing alone.
REFRESHED_PASSES: Final = 4


@helper
def _has_new_inertia(state: State, constraint: WideContactConstraint) -> bool:
    found = False
    for index in range(constraint.count):
        found |= state.substeps_left in (
            state.inertia_updated_at[constraint.a[index]],
            state.inertia_updated_at[constraint.b[index]],
        )
    return found


@kernel
def warm_start(state: State, first: int, last: int) -> None:
    """Apply each contact's impulses of the last substep."""
    for place in range(state.regions[first].first, state.regions[last - 1].last):
        constraint = constraint_at(state, place, WARM_START_OFFSET)
        scatter_motion(
            state.velocities,
            constraint,
            apply_accumulated_impulses(constraint, gather_motion(state.velocities, constraint), wide(1.0)),
        )


@inline
def _solve_normals(
    state: State, constraint: WideContactConstraint, is_soft: bool, counts: float
) -> tuple[Motion, Lanes]:
    """Solve the points' normal impulses, and return the new motion and their sum.

    `counts` is 1 in a substep's last pass, and else 0. Along the normal, one number stands for both linear velocities.
    """
    motion = gather_motion(state.velocities, constraint)
    shifts = gather_motion(state.shifts, constraint)
    normal = constraint.normal
    rate = 1 / state.substep
    parted, parting = dot(shifts.linear_b - shifts.linear_a, normal), dot(motion.linear_b - motion.linear_a, normal)
    spin_a, spin_b, added, normal_impulse = motion.angular_a, motion.angular_b, wide(0.0), wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        gap = point.separation + parted + angular_separation_rate(point, shifts.angular_a, shifts.angular_b)
        old = point.impulse
        speed = parting + constraint.linear_response * added + angular_separation_rate(point, spin_a, spin_b)
        if is_soft:
            bias = if_positive(gap, gap * rate, larger(gap * constraint.bias_rate, -DEPENETRATION_SPEED))
            new = larger(if_positive(gap, wide(1.0), constraint.mass_scale) * (old - point.mass * (speed + bias)), 0.0)
        else:
            new = larger(old - point.mass * (speed + larger(gap, 0.0) * rate), 0.0)
            # Braking for a gap that is still open would eat the speed that a bounce needs.
            new = if_positive(gap, if_positive(old, new, 0.0), new)
            point.total_impulse += new * counts
        point.impulse, added, normal_impulse = new, added + (new - old), normal_impulse + new
        of_a, of_b = angular_gains(constraint, point.lever_a, point.lever_b)
        spin_a, spin_b = spin_a - of_a * (new - old), spin_b + of_b * (new - old)
    constraint.total_impulse += normal_impulse
    gain_a, gain_b = linear_gains(constraint, constraint.normal * added)
    return Motion(motion.linear_a - gain_a, spin_a, motion.linear_b + gain_b, spin_b), normal_impulse


@inline
def _passes(constraint: WideContactConstraint) -> int:
    return REFRESHED_PASSES if constraint.refreshed and constraint.point_count > 1 else 1


@kernel
def solve_contacts(state: State, first: int, last: int) -> None:
    """Solve the normal impulses with the soft bias, which pushes penetrating bodies apart."""
    for place in range(state.regions[first].first, state.regions[last - 1].last):
        constraint = constraint_at(state, place, SOLVE_OFFSET)
        for _ in range(_passes(constraint)):
            scatter_motion(state.velocities, constraint, _solve_normals(state, constraint, True, 0.0)[0])


@inline
def _relax(state: State, constraint: WideContactConstraint, is_last: bool) -> None:
    motion, normal_impulse = _solve_normals(state, constraint, False, 1.0 if is_last else 0.0)
    if _passes(constraint) > 1:
        scatter_motion(state.velocities, constraint, motion)
        center_friction(state, constraint)
        motion = gather_motion(state.velocities, constraint)
    if constraint.has_rolling:
        rolling = clamp_impulse(
            constraint.rolling_impulse - (motion.angular_b - motion.angular_a) * constraint.rolling_mass,
            constraint.rolling * normal_impulse,
        )
        change = rolling - constraint.rolling_impulse
        motion = apply_impulse(constraint, motion, change * 0.0, change, change)
        constraint.rolling_impulse = rolling
    if constraint.has_static_friction and is_last:
        choose_friction(constraint, motion, normal_impulse)
    friction = solve_friction(constraint, motion, constraint.friction_impulse, normal_impulse)
    motion = apply_friction_impulse(constraint, motion, friction - constraint.friction_impulse)
    scatter_motion(state.velocities, constraint, motion)
    constraint.friction_impulse = friction


@kernel
def relax_contacts(state: State, first: int, last: int) -> None:
    """Solve the normal impulses without the bias, and then rolling resistance and friction."""
    for place in range(state.regions[first].first, state.regions[last - 1].last):
        constraint = constraint_at(state, place, RELAX_OFFSET)
        if constraint.has_tracked:
            track_anchors(state, constraint, state.tracked_anchors[place])
        # With stale inertia, a thin rod would gain energy.
        if constraint.has_tracked or (constraint.tumbles and _has_new_inertia(state, constraint)):
            update_effective_mass(state, constraint)
        for passes_left in range(_passes(constraint), 0, -1):
            _relax(state, constraint, passes_left == 1)
