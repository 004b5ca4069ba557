"""How the bodies of a wide constraint respond to impulses. The contact solver and impacts are both made of these."""

from typing import Final, NamedTuple

from physics.algebra import Symmetric, inverse, times
from physics.dynamics.layout import WideContactConstraint, WidePoint
from physics.jit.gather_scatter import SpatialVector, gather, scatter
from physics.jit.kernels import helper, inline
from physics.jit.rows import Table
from physics.jit.values import (
    Lanes,
    WideVec3,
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
from physics.state import State

# Added to the friction matrix, over its trace: a ball's twist or a locked axis would make it singular.
REGULARITY: Final = 2e-3
# A contact sticks if static friction can stop its slip within the first number of substeps. It stays stuck while that
# takes no more than the second, unless the slip has grown in as many in a row as the third.
STICKING_SUBSTEPS: Final = 2.0
STUCK_SUBSTEPS: Final = 12.0
BREAKAWAY_SUBSTEPS: Final = 3.0

Jacobian = tuple[WideVec3, WideVec3, WideVec3]  # Linear, and angular for each body.


class Motion(NamedTuple):
    """The velocities of both bodies, or their shifts since the start of the step."""

    linear_a: WideVec3
    angular_a: WideVec3
    linear_b: WideVec3
    angular_b: WideVec3


@inline
def gather_motion(table: Table[SpatialVector], constraint: WideContactConstraint) -> Motion:
    """Read the rows of a constraint's bodies, from `velocities` or `shifts`, into lanes."""
    a, b = gather(table, constraint.a), gather(table, constraint.b)
    return Motion(a[0], a[1], b[0], b[1])


@inline
def scatter_motion(table: Table[SpatialVector], constraint: WideContactConstraint, motion: Motion) -> None:
    """Write lanes back to the rows of a constraint's bodies."""
    scatter(table, constraint.a, motion.linear_a, motion.angular_a)
    scatter(table, constraint.b, motion.linear_b, motion.angular_b)


@inline
def linear_gains(constraint: WideContactConstraint, impulse: WideVec3) -> tuple[WideVec3, WideVec3]:
    """Return the velocity that an impulse would give each of the two bodies."""
    if constraint.has_added_mass:
        return (
            times(Symmetric(constraint.inverse_mass_a, constraint.oblique_a), impulse),
            times(Symmetric(constraint.inverse_mass_b, constraint.oblique_b), impulse),
        )
    return constraint.inverse_mass_a * impulse, constraint.inverse_mass_b * impulse


@inline
def angular_gains(
    constraint: WideContactConstraint, moment_a: WideVec3, moment_b: WideVec3
) -> tuple[WideVec3, WideVec3]:
    """Return the spin that a moment would give each of the two bodies."""
    if constraint.is_diagonal:
        return constraint.inverse_inertia_a.diagonal * moment_a, constraint.inverse_inertia_b.diagonal * moment_b
    return times(constraint.inverse_inertia_a, moment_a), times(constraint.inverse_inertia_b, moment_b)


@inline
def apply_impulse(
    constraint: WideContactConstraint, motion: Motion, impulse: WideVec3, moment_a: WideVec3, moment_b: WideVec3
) -> Motion:
    """Return the motion after b takes an impulse, and a its opposite."""
    gain_a, gain_b = linear_gains(constraint, impulse)
    spin_a, spin_b = angular_gains(constraint, moment_a, moment_b)
    return Motion(
        motion.linear_a - gain_a, motion.angular_a - spin_a, motion.linear_b + gain_b, motion.angular_b + spin_b
    )


@inline
def apply_normal_impulse(constraint: WideContactConstraint, motion: Motion, point: WidePoint, impulse: Lanes) -> Motion:
    """Return the motion after an impulse along one point's normal.

    The impulse is multiplied in last: it is all that waits on the point before.
    """
    gain_a, gain_b = linear_gains(constraint, constraint.normal)
    return Motion(
        motion.linear_a - gain_a * impulse,
        motion.angular_a - times(constraint.inverse_inertia_a, point.lever_a) * impulse,
        motion.linear_b + gain_b * impulse,
        motion.angular_b + times(constraint.inverse_inertia_b, point.lever_b) * impulse,
    )


@inline
def apply_accumulated_impulses(constraint: WideContactConstraint, motion: Motion, share: Lanes) -> Motion:
    """Return the motion after a share of all the impulses that the constraint holds."""
    along = constraint.normal * dot(constraint.friction_impulse, constraint.normal)
    impulse, couple = constraint.friction_impulse - along, along * constraint.patch_radius + constraint.rolling_impulse
    moment_a, moment_b = cross(constraint.center_a, impulse) + couple, cross(constraint.center_b, impulse) + couple
    for number in range(constraint.point_count):
        point = constraint.points[number]
        impulse += constraint.normal * point.impulse
        moment_a += point.lever_a * point.impulse
        moment_b += point.lever_b * point.impulse
    return apply_impulse(constraint, motion, impulse * share, moment_a * share, moment_b * share)


@inline
def angular_separation_rate(point: WidePoint, angular_a: WideVec3, angular_b: WideVec3) -> Lanes:
    """Return the part of `separation_rate` that the bodies' rotations give."""
    return dot(angular_b, point.lever_b) - dot(angular_a, point.lever_a)


@inline
def separation_rate(constraint: WideContactConstraint, motion: Motion, point: WidePoint) -> Lanes:
    """Return how fast a point's separation grows or, for shifts, how far it has."""
    return dot(motion.linear_b - motion.linear_a, constraint.normal) + angular_separation_rate(
        point, motion.angular_a, motion.angular_b
    )


@inline
def slip_velocity(constraint: WideContactConstraint, motion: Motion) -> WideVec3:
    """Return the sliding velocity, with the twisting speed of the patch's edge in place of its normal part."""
    velocity = (
        motion.linear_b
        + cross(motion.angular_b, constraint.center_b)
        - motion.linear_a
        - cross(motion.angular_a, constraint.center_a)
    )
    return velocity + constraint.normal * dot(
        (motion.angular_b - motion.angular_a) * constraint.patch_radius - velocity, constraint.normal
    )


@inline
def apply_friction_impulse(constraint: WideContactConstraint, motion: Motion, friction: WideVec3) -> Motion:
    """Return the motion after a friction impulse, whose part along the normal stands for twist."""
    along = constraint.normal * dot(friction, constraint.normal)
    impulse, twist = friction - along, along * constraint.patch_radius
    return apply_impulse(
        constraint,
        motion,
        impulse,
        cross(constraint.center_a, impulse) + twist,
        cross(constraint.center_b, impulse) + twist,
    )


@inline
def clamp_impulse(impulse: WideVec3, limit: Lanes) -> WideVec3:
    return impulse * smaller(limit / (length(impulse) + 1e-30), 1.0)


@inline
def solve_friction(
    constraint: WideContactConstraint, motion: Motion, friction: WideVec3, normal_impulse: Lanes
) -> WideVec3:
    """Return the new accumulated impulse of Coulomb friction.

    Sliding and twisting share one limit, so a spinning body slides farther, as real ones do. Static friction is solved
    exactly. Sliding friction steps straight against the slip: through the mass matrix it would settle at an angle to
    it, and a long body would veer.
    """
    velocity, limit = slip_velocity(constraint, motion), constraint.friction * normal_impulse
    holding = friction - times(constraint.friction_mass, velocity)
    return if_positive(
        limit - length(holding), holding, clamp_impulse(friction - velocity * constraint.slide_mass, limit)
    )


@helper
def choose_friction(constraint: WideContactConstraint, motion: Motion, normal_impulse: Lanes) -> None:
    """Put in force either static or kinetic friction.

    A sudden force makes any contact slip a little before the solver has caught up. Only a slip that keeps growing
    against all of static friction has broken away.
    """
    velocity, static = slip_velocity(constraint, motion), constraint.static_friction * normal_impulse
    needed, speed = length(constraint.friction_impulse - times(constraint.friction_mass, velocity)), length(velocity)
    grows = smaller(needed - constraint.friction * normal_impulse, speed - larger(constraint.slip_speed, 1e-4))
    constraint.slip_speed, constraint.slip_growth = speed, if_positive(grows, constraint.slip_growth + 1, 0.0)
    window = if_positive(constraint.friction - constraint.kinetic_friction, wide(STUCK_SUBSTEPS), STICKING_SUBSTEPS)
    sticks = smaller(window * static - needed, BREAKAWAY_SUBSTEPS - constraint.slip_growth)
    constraint.friction = if_positive(sticks, constraint.static_friction, constraint.kinetic_friction)


@inline
def _safe_mass(response: Symmetric[Lanes]) -> Lanes:
    """Return one over a bound on the largest eigenvalue: an impulse of this times a velocity never overshoots."""
    trace = response.diagonal.x + response.diagonal.y + response.diagonal.z
    scale = if_positive(trace - 1e-30, 1 / trace, 0.0)
    diagonal, off = response.diagonal * scale, response.off * scale
    return scale / larger(root(dot(diagonal, diagonal) + 2 * dot(off, off)), 0.5)


@helper
def compute_effective_mass(constraint: WideContactConstraint) -> None:
    """Compute the effective masses of the normals, friction and rolling, from the inverse masses and inertias."""
    a, b = constraint.inverse_inertia_a, constraint.inverse_inertia_b
    gain_a, gain_b = linear_gains(constraint, constraint.normal)
    linear = constraint.linear_response = dot(gain_a + gain_b, constraint.normal)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        spin_a, spin_b = angular_gains(constraint, point.lever_a, point.lever_b)
        response = linear + dot(spin_a, point.lever_a) + dot(spin_b, point.lever_b)
        point.mass = if_positive(response - 1e-30, 1 / response, 0.0)
    compute_friction_mass(constraint)
    if constraint.has_rolling:
        constraint.rolling_mass = _safe_mass(Symmetric(a.diagonal + b.diagonal, a.off + b.off))


@inline
def _friction_jacobian(constraint: WideContactConstraint, axis: WideVec3, along: Lanes) -> Jacobian:
    """Return the impulse and the two moments of a unit of friction on an axis, which has `along` of the normal."""
    impulse, twist = axis - constraint.normal * along, constraint.normal * (along * constraint.patch_radius)
    return impulse, cross(constraint.center_a, impulse) + twist, cross(constraint.center_b, impulse) + twist


@inline
def _response_to(constraint: WideContactConstraint, jacobian: Jacobian) -> Jacobian:
    gain_a, gain_b = linear_gains(constraint, jacobian[0])
    spin_a, spin_b = angular_gains(constraint, jacobian[1], jacobian[2])
    return gain_a + gain_b, spin_a, spin_b


@inline
def _work(jacobian: Jacobian, response: Jacobian) -> Lanes:
    return dot(jacobian[0], response[0]) + dot(jacobian[1], response[1]) + dot(jacobian[2], response[2])


@inline
def compute_friction_mass(constraint: WideContactConstraint) -> None:
    """Compute the effective mass of friction at its centre."""
    none, one = wide(0.0), wide(1.0)
    x = _friction_jacobian(constraint, vec3(one, none, none), constraint.normal.x)
    y = _friction_jacobian(constraint, vec3(none, one, none), constraint.normal.y)
    z = _friction_jacobian(constraint, vec3(none, none, one), constraint.normal.z)
    of_x, of_y, of_z = _response_to(constraint, x), _response_to(constraint, y), _response_to(constraint, z)
    diagonal = vec3(_work(x, of_x), _work(y, of_y), _work(z, of_z))
    friction_response = Symmetric(
        diagonal + REGULARITY * (diagonal.x + diagonal.y + diagonal.z),
        vec3(_work(z, of_y), _work(x, of_z), _work(y, of_x)),
    )
    constraint.friction_mass, constraint.slide_mass = inverse(friction_response), _safe_mass(friction_response)


@helper
def center_friction(state: State, constraint: WideContactConstraint) -> None:
    """Move friction to the centre of the present normal impulses, with the impulse that it has applied so far.

    A body that lands on one corner must be rubbed there, and not amid all that are near, or it leaves with a false yaw.
    """
    normal, total = constraint.normal, wide(0.0)
    lever_a = lever_b = vec3(total, total, total)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        total += point.impulse
        lever_a, lever_b = lever_a + point.lever_a * point.impulse, lever_b + point.lever_b * point.impulse
    share, radius, loaded = 1 / (total + 1e-30), wide(0.0), total - 1e-20
    lever_a, lever_b = lever_a * share, lever_b * share
    for number in range(constraint.point_count):
        radius += length(constraint.points[number].lever_a - lever_a) * (constraint.points[number].impulse * share)
    motion = apply_friction_impulse(
        constraint, gather_motion(state.velocities, constraint), -constraint.friction_impulse
    )
    center_a = cross(normal, lever_a) + normal * dot(constraint.center_a, normal)
    center_b = cross(normal, lever_b) + normal * dot(constraint.center_b, normal)
    constraint.center_a = if_positive(loaded, center_a, constraint.center_a)
    constraint.center_b = if_positive(loaded, center_b, constraint.center_b)
    constraint.patch_radius = larger(constraint.twist_arm_ratio * radius, constraint.min_patch_radius)
    scatter_motion(
        state.velocities, constraint, apply_friction_impulse(constraint, motion, constraint.friction_impulse)
    )
    compute_friction_mass(constraint)


@inline
def update_effective_mass(state: State, constraint: WideContactConstraint) -> None:
    """Gather the bodies' present inverse inertias, and compute the effective masses from them."""
    of_a, of_b = gather(state.inverse_inertias, constraint.a), gather(state.inverse_inertias, constraint.b)
    constraint.inverse_inertia_a = Symmetric(of_a[0], of_a[1])
    constraint.inverse_inertia_b = Symmetric(of_b[0], of_b[1])
    constraint.is_diagonal = not any_positive(largest(abs(of_a[1]) + abs(of_b[1])))
    compute_effective_mass(constraint)
