"""Brings a wide joint up to date with its bodies' poses: its arms, errors and effective masses."""

import math
from typing import Final

from physics.algebra import Axes, Symmetric, inverse, off_diagonal, times, to_world, trace
from physics.jit.gather_scatter import gather
from physics.jit.kernels import helper, inline
from physics.jit.values import Lanes, WideVec3, cross, dot, if_positive, larger, length, root, smaller, vec3, wide
from physics.joints.iterative.bodies import gather_frames
from physics.joints.iterative.layout import WideDrive, WideJoint
from physics.state import State

# Added to a matrix, over its trace. A locked axis or a thin rod would leave it singular in float32.
ANCHOR_REGULARITY: Final = 1e-4
TURN_REGULARITY: Final = 2e-3
TINY: Final = 1e-18


@inline
def _scaled(m: Symmetric[Lanes], factor: Lanes) -> Symmetric[Lanes]:
    return Symmetric(m.diagonal * factor, m.off * factor)


@inline
def _freed_along(mass: Symmetric[Lanes], axis: WideVec3, frees: Lanes) -> Symmetric[Lanes]:
    """Return the effective mass of a lock without its row along an axis, in the lanes where `frees` is 1."""
    column = times(mass, axis)
    column *= root(frees / larger(dot(column, axis), TINY))
    return Symmetric(mass.diagonal - column * column, mass.off - off_diagonal(column))


@helper
def _angle_of(cosine: Lanes, sine: Lanes) -> Lanes:
    """Return atan2 to within 1e-5 (Abramowitz and Stegun, 4.4.47)."""
    x, y = larger(cosine, -cosine), larger(sine, -sine)
    ratio = smaller(x, y) / larger(larger(x, y), TINY)
    square = ratio * ratio
    angle = ratio * (0.999866 + square * (-0.3302995 + square * (0.180141 + square * (-0.085133 + square * 0.0208351))))
    angle = if_positive(y - x, math.pi / 2 - angle, angle)
    angle = if_positive(-cosine, math.pi - angle, angle)
    return if_positive(-sine, -angle, angle)


@inline
def _arm_response(inertia: Symmetric[Lanes], arm: WideVec3) -> Symmetric[Lanes]:
    """Return what a body's turning adds to the inverse mass of a point at the end of an arm."""
    none = wide(0.0)
    x, y, z = vec3(none, arm.z, -arm.y), vec3(-arm.z, none, arm.x), vec3(arm.y, -arm.x, none)
    of_x, of_y, of_z = times(inertia, x), times(inertia, y), times(inertia, z)
    return Symmetric(vec3(dot(x, of_x), dot(y, of_y), dot(z, of_z)), vec3(dot(y, of_z), dot(z, of_x), dot(x, of_y)))


@inline
def anchor_gain(joint: WideJoint, couple: WideVec3) -> WideVec3:
    """Return the velocity that a couple gives a's anchor, as b sees it."""
    return cross(times(joint.inverse_inertia_a, couple), joint.arm_a) + cross(
        times(joint.inverse_inertia_b, couple), joint.arm_b
    )


@helper
def _update_drive(drive: WideDrive, response: Symmetric[Lanes], h: float) -> None:
    """Find a drive's effective mass, and its spring for the coming substep."""
    drive.response = dot(times(response, drive.axis), drive.axis)
    drive.mass = drive.acts / larger(drive.response, TINY)
    if drive.has_spring:
        # A soft spring is explicit, which keeps its energy. It turns implicit as it gets too stiff for that.
        implicit = smaller(drive.stiffness * drive.response * (h * h), 1.0)
        drive.resistance = (drive.damping + implicit * drive.stiffness * h) * drive.acts * h


@inline
def measure_twist(joint: WideJoint, a: Axes[Lanes], b: Axes[Lanes]) -> tuple[Axes[Lanes], Axes[Lanes]]:
    """Add to a joint's twist what it has turned since this was last called. Return its axes on each body."""
    x_a, y_a = to_world(a, joint.axis_a), to_world(a, joint.across_a)
    x_b, y_b = to_world(b, joint.axis_b), to_world(b, joint.across_b)
    z_a, z_b = cross(x_a, y_a), cross(x_b, y_b)
    cosine, sine = dot(y_a, y_b) + dot(z_a, z_b), dot(y_a, z_b) - dot(z_a, y_b)
    joint.about.value += _angle_of(cosine * joint.cosine + sine * joint.sine, sine * joint.cosine - cosine * joint.sine)
    joint.cosine, joint.sine = cosine, sine
    return Axes(x_a, y_a, z_a), Axes(x_b, y_b, z_b)


@helper
def _update_turn_response(joint: WideJoint) -> None:
    """Find how a couple turns one body against the other, while the anchors are held together."""
    none, one = wide(0.0), wide(1.0)
    x, y = anchor_gain(joint, vec3(one, none, none)), anchor_gain(joint, vec3(none, one, none))
    z, mass = anchor_gain(joint, vec3(none, none, one)), joint.anchor_mass
    of_x, of_y, of_z = times(mass, x), times(mass, y), times(mass, z)
    a, b = joint.inverse_inertia_a, joint.inverse_inertia_b
    diagonal = a.diagonal + b.diagonal - vec3(dot(x, of_x), dot(y, of_y), dot(z, of_z))
    extra = TURN_REGULARITY * (diagonal.x + diagonal.y + diagonal.z) + 1e-6 * (trace(a) + trace(b)) + TINY
    joint.turn_response = Symmetric(diagonal + extra, a.off + b.off - vec3(dot(y, of_z), dot(z, of_x), dot(x, of_y)))


@helper
def _update_turns(state: State, joint: WideJoint) -> None:
    a, b = measure_twist(joint, gather_frames(state, joint.a), gather_frames(state, joint.b))
    _update_turn_response(joint)
    response, swing, cosine, h = joint.turn_response, cross(b.x, a.x), dot(b.x, a.x), state.substep
    mass = inverse(response)
    if joint.has_friction:
        speed = length(gather(state.velocities, joint.a)[1] - gather(state.velocities, joint.b)[1])
        joint.friction_mass, joint.slide_mass = mass, 1 / trace(response)
        joint.most_friction = (joint.friction + joint.damping * speed) * joint.rubs * joint.holds * h
    # Twist is about the axis halfway between the two. It has no meaning when they are opposite.
    joint.about.axis = (a.x + b.x) / larger(1 + cosine, 0.05)
    _update_drive(joint.about, response, h)
    if joint.swing.has_limits:
        sine = length(swing)
        joint.swing.axis, joint.swing.value = swing / larger(sine, 1e-6), _angle_of(cosine, sine)
        _update_drive(joint.swing, response, h)
    if joint.has_turn_locks:
        is_free = 1 - joint.locks_twist
        joint.turn_mass = _scaled(_freed_along(mass, b.x, is_free), joint.locks_swing * joint.holds)
        error = if_positive(is_free, swing, (swing + cross(b.y, a.y) + cross(b.z, a.z)) * 0.5)
        joint.turn_error = error * joint.locks_swing
        joint.turn_impulse -= b.x * (dot(joint.turn_impulse, b.x) * is_free)


@helper
def update_wide_joint(state: State, joint: WideJoint) -> None:
    """Measure eight joints where their bodies now are."""
    a, b = gather_frames(state, joint.a), gather_frames(state, joint.b)
    arm_a, arm_b = to_world(a, joint.anchor_a), to_world(b, joint.anchor_b)
    moved = gather(state.shifts, joint.a)[0] - gather(state.shifts, joint.b)[0]
    gap = joint.centers + arm_a - arm_b + moved
    if joint.has_travel:
        # b's axes turn with it, so it is pushed where a's anchor is, not at its own.
        arm_b += gap * (joint.slides + joint.keeps_distance)
    of_a, of_b = gather(state.inverse_inertias, joint.a), gather(state.inverse_inertias, joint.b)
    joint.inverse_inertia_a, joint.inverse_inertia_b = Symmetric(of_a[0], of_a[1]), Symmetric(of_b[0], of_b[1])
    turn_a, turn_b = _arm_response(joint.inverse_inertia_a, arm_a), _arm_response(joint.inverse_inertia_b, arm_b)
    response = Symmetric(
        joint.inverse_mass_a.diagonal + joint.inverse_mass_b.diagonal + turn_a.diagonal + turn_b.diagonal,
        joint.inverse_mass_a.off + joint.inverse_mass_b.off + turn_a.off + turn_b.off,
    )
    mass = inverse(Symmetric(response.diagonal + (ANCHOR_REGULARITY * trace(response) + TINY), response.off))
    locks = joint.holds
    if joint.has_travel:
        axis = if_positive(joint.keeps_distance, gap / larger(length(gap), TINY), to_world(b, joint.slide))
        joint.along.axis, joint.along.value = axis, dot(gap, axis) - joint.start_travel
        _update_drive(joint.along, response, state.substep)
        mass, locks = _freed_along(mass, axis, joint.slides), locks * (1 - joint.keeps_distance)
        gap -= axis * (dot(gap, axis) * joint.slides)
        joint.anchor_impulse -= axis * (dot(joint.anchor_impulse, axis) * joint.slides)
    joint.arm_a, joint.arm_b, joint.gap, joint.anchor_mass = arm_a, arm_b, gap * locks, _scaled(mass, locks)
    if joint.has_turns:
        _update_turns(state, joint)
