"""Braces: a great mass that the liquid's solves give to a body along each way that a contact or a joint blocks.

Without them, a light cup would give way under its water in the liquid's solve, and be stopped only afterwards.
"""

from typing import Final

from physics.algebra import longest_axis, unit, zero
from physics.dynamics.awake_set import normal_force_of
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline
from physics.jit.rows import scratch
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.joints.jacobians import measure_joint
from physics.joints.layout import (
    ANGLE,
    COORDINATES,
    DISTANCE,
    PULLEY,
    TRAVEL,
    Coordinate,
    Drive,
    Joint,
    JointCoordinates,
)
from physics.liquid.layout import Twist
from physics.liquid.obstacles import is_moving
from physics.liquid.twists import add_outer, along, no_twist, part, plus, power, push_at, velocity_at
from physics.state import DYNAMIC, NONE, Contact, State

FIRMNESS: Final = (
    1e5  # A brace against what is not dynamic, over the mass of the body and of liquid that would fill its reach.
)
STICKING: Final = 0.95  # Friction below this share of its limit holds.


@inline
def _is_free(state: State, slot: int) -> bool:
    return slot != NONE and state.wet_rows[slot] != NONE


@inline
def _velocity(state: State, slot: int) -> Twist:
    is_still = slot == NONE or not is_moving(state.bodies[slot])
    return no_twist() if is_still else Twist(state.bodies[slot].velocity, state.bodies[slot].spin)


@helper
def _brace(state: State, slot: int, other: int, row: Twist, error: float) -> None:
    """Brace a body against another, along a row of a Jacobian whose rate is too great by `error`."""
    if not _is_free(state, slot):
        return
    coupled, body = state.wet_bodies[state.wet_rows[slot]], state.bodies[slot]
    mass = FIRMNESS * (body.mass + state.liquid_grids[0].density * body.reach**3)
    if other != NONE and state.bodies[other].motion_type == DYNAMIC:
        mass, error = state.bodies[other].mass / 4, 0.0
    mass /= dot(row.linear, row.linear) + dot(row.angular, row.angular) / body.reach**2 + 1e-30
    add_outer(coupled.braces, row, mass)
    coupled.slack, coupled.is_held = plus(coupled.slack, row, -mass * error), True


@helper
def _brace_point(state: State, contact: Contact, point: int, direction: Vec3) -> None:
    """Brace both bodies of a contact, so that at one point they do not move against each other along a direction."""
    a, b = contact.body_a, contact.body_b
    row_a, row_b = push_at(contact.points[point].arm_a, -direction), push_at(contact.points[point].arm_b, direction)
    error = power(row_a, _velocity(state, a)) + power(row_b, _velocity(state, b))
    _brace(state, a, b, row_a, error)
    _brace(state, b, a, row_b, error)


@helper
def _brace_strike(state: State, slot: int, other: int, normal: Vec3, share: float) -> None:
    """Let a body's centre go only a share of its way towards another. How the blow turns it cannot be foretold."""
    if _is_free(state, slot):
        closing = dot(_velocity(state, slot).linear - _velocity(state, other).linear, normal)
        if closing > 0:
            _brace(state, slot, other, Twist(normal, zero()), closing * (1 - share))
        state.wet_bodies[state.wet_rows[slot]].strikes = True


@helper
def _brace_contact(state: State, contact: Contact) -> None:
    a, b, normal, dt = contact.body_a, contact.body_b, contact.normal, state.settings.timestep
    sticks = length(contact.friction_force) < STICKING * contact.static_friction * normal_force_of(contact)
    tangent, share = unit(cross(normal, vec3(1.0, 1.0, 1.0) - longest_axis(normal))), 1.0
    # One that was only just put down has pressed on nothing yet.
    is_new = _is_free(state, a) and state.debts[a].generation == 0
    is_put_down = is_new and dot(state.bodies[a].end_velocity - state.bodies[a].velocity, normal) > 0
    for index in range(contact.count):
        point = contact.points[index]
        slip = velocity_at(_velocity(state, a), point.arm_a) - velocity_at(_velocity(state, b), point.arm_b)
        gap, closing = max(point.separation, 0.0), dot(slip, normal) * dt
        if closing > gap + contact.slop:
            share = min(share, gap / closing)
        elif (point.force > 0 or is_put_down) and closing > gap - contact.slop:
            _brace_point(state, contact, index, normal)
            if sticks and length(slip) * dt < contact.slop:
                _brace_point(state, contact, index, tangent)
                _brace_point(state, contact, index, cross(normal, tangent))
    if share < 1:
        _brace_strike(state, a, b, normal, share)
        _brace_strike(state, b, a, -normal, share)
    for slot in (a, b):
        if _is_free(state, slot):
            state.wet_bodies[state.wet_rows[slot]].is_held = True


@inline
def _is_stiff(drive: Drive, value: float, rate: float, load: float, dt: float) -> tuple[bool, float]:
    """Return whether a limit or a motor that is not stalled governs a coordinate, and the rate that it allows."""
    if drive.force > abs(load) * 1.02:
        target = min(max(drive.speed, (drive.low - value) / dt), (drive.high - value) / dt)
        return abs(rate - target) <= 0.1 * abs(target) + 1e-3, target
    slack = 1e-4 + 1e-3 * min(drive.high - drive.low, 1.0)
    at_low = value + rate * dt < drive.low + slack and (load > 0 or drive.low == drive.high)
    return at_low or (value + rate * dt > drive.high - slack and load < 0), 0.0


@helper
def _brace_coordinate(state: State, joint: Joint, number: int, coordinate: Coordinate) -> None:
    row_a, row_b = Twist(coordinate.linear, coordinate.angular_a), Twist(-coordinate.linear, -coordinate.angular_b)
    rate, dt = (
        power(row_a, _velocity(state, joint.a)) + power(row_b, _velocity(state, joint.b)),
        state.settings.timestep,
    )
    is_stiff, target = joint.locked >> number & 1 == 1, 0.0
    if not is_stiff and number == TRAVEL:
        is_stiff, target = _is_stiff(joint.along, coordinate.value, rate, dot(joint.force, coordinate.linear), dt)
    elif not is_stiff and number == ANGLE:
        is_stiff, target = _is_stiff(joint.about, coordinate.value, rate, dot(joint.torque, coordinate.angular_a), dt)
    if is_stiff:
        _brace(state, joint.a, joint.b, row_a, rate - target)
        _brace(state, joint.b, joint.a, row_b, rate - target)


@helper
def add_braces(state: State) -> None:
    """Brace each free body by its locked axes, its contacts and its joints."""
    measured = scratch(JointCoordinates)
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        body, was_held = state.bodies[coupled.body], coupled.is_held
        for axis in range(3):
            if part(body.inverse_mass, axis) == 0:
                _brace(state, coupled.body, NONE, Twist(along(axis, 1.0), zero()), 0.0)
            if part(body.free_turns, axis) == 0:
                _brace(state, coupled.body, NONE, Twist(zero(), along(axis, 1.0)), 0.0)
        coupled.is_held = was_held
    for index in range(state.grabs.count):
        if _is_free(state, state.grabs[index].body):
            state.wet_bodies[state.wet_rows[state.grabs[index].body]].is_held = True
    for place in range(state.touching.count):
        summary = state.touching[place]
        if _is_free(state, summary.body_a) or _is_free(state, summary.body_b):
            _brace_contact(state, state.contacts[summary.contact])
    for place in range(state.awake_joints.count):
        joint = state.joints[state.awake_joints[place]]
        if joint.guide < PULLEY and (_is_free(state, joint.a) or _is_free(state, joint.b)):
            measure_joint(state, joint, STATIC_ROW, STATIC_ROW, 0.0, measured)
            for number in range(TRAVEL + 1 if joint.guide == DISTANCE else COORDINATES):
                _brace_coordinate(state, joint, number, measured.coordinates[number])
