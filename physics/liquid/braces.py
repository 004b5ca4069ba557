"""Braces: a great mass that the liquid's solves give to a body along each way that a contact or a joint blocks.

Without them, a light cup would give way under its water in the liquid's solve, and be stopped only afterwards.
"""

from typing import Final

from physics.algebra import longest_axis, unit, zero
from physics.dynamics.awake_set import normal_force_of
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline
from physics.jit.rows import clear, scratch
from physics.jit.store import resize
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
from physics.state import DYNAMIC, FAR, NONE, Contact, State

FIRMNESS: Final = (
    1e5  # A brace against what is not dynamic, over the mass of the body and of liquid that would fill its reach.
)
TOLERATED: Final = 10.0  # m/s²: what a brace that should give way may still do to its body.
STICKING: Final = 0.95  # Friction below this share of its limit holds.


@inline
def _is_free(state: State, slot: int) -> bool:
    return slot != NONE and state.wet_rows[slot] != NONE


@inline
def _velocity(state: State, slot: int) -> Twist:
    is_still = slot == NONE or not is_moving(state.bodies[slot])
    return no_twist() if is_still else Twist(state.bodies[slot].velocity, state.bodies[slot].spin)


@helper
def _brace(state: State, slot: int, other: int, row: Twist, error: float, least: float, most: float) -> None:
    """Brace a body against another, along a row of a Jacobian whose rate is too great by `error`."""
    if not _is_free(state, slot):
        return
    coupled, body = state.wet_bodies[state.wet_rows[slot]], state.bodies[slot]
    mass = FIRMNESS * (body.mass + state.liquid_grids[0].density * body.reach**3)
    if other != NONE and state.bodies[other].motion_type == DYNAMIC:
        mass, error = state.bodies[other].mass / 4, 0.0
    resize(state.braces, state.braces.count + 1)
    brace, coupled.is_held = state.braces[state.braces.count - 1], True
    brace.mass = mass / (dot(row.linear, row.linear) + dot(row.angular, row.angular) / body.reach**2 + 1e-30)
    brace.coupled, brace.row, brace.target = state.wet_rows[slot], row, power(row, coupled.velocity) - error
    brace.least, brace.most, brace.gives = least, most, 0


@helper
def _brace_point(state: State, contact: Contact, point: int, direction: Vec3, least: float, most: float) -> None:
    """Brace both bodies of a contact, so that at one point they do not move against each other along a direction."""
    a, b = contact.body_a, contact.body_b
    row_a, row_b = push_at(contact.points[point].arm_a, -direction), push_at(contact.points[point].arm_b, direction)
    error = power(row_a, _velocity(state, a)) + power(row_b, _velocity(state, b))
    _brace(state, a, b, row_a, error, least, most)
    _brace(state, b, a, row_b, error, least, most)


@helper
def _brace_strike(state: State, slot: int, other: int, normal: Vec3, share: float) -> None:
    """Let a body's centre go only a share of its way towards another. How the blow turns it cannot be foretold."""
    if _is_free(state, slot):
        closing = dot(_velocity(state, slot).linear - _velocity(state, other).linear, normal)
        if closing > 0:
            _brace(state, slot, other, Twist(normal, zero()), closing * (1 - share), -FAR, 0.0)
        state.wet_bodies[state.wet_rows[slot]].strikes = True


@helper
def _brace_contact(state: State, contact: Contact) -> None:
    a, b, normal, dt = contact.body_a, contact.body_b, contact.normal, state.settings.timestep
    grip = contact.static_friction * normal_force_of(contact)
    sticks, grip = length(contact.friction_force) < STICKING * grip, grip / max(contact.count, 1)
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
            _brace_point(state, contact, index, normal, -normal_force_of(contact) / contact.count, FAR)
            if sticks and length(slip) * dt < contact.slop:
                _brace_point(state, contact, index, tangent, -grip, grip)
                _brace_point(state, contact, index, cross(normal, tangent), -grip, grip)
    if share < 1:
        _brace_strike(state, a, b, normal, share)
        _brace_strike(state, b, a, -normal, share)
    for slot in (a, b):
        if _is_free(state, slot):
            state.wet_bodies[state.wet_rows[slot]].is_held = True


@inline
def _hold_of(drive: Drive, value: float, rate: float, load: float, dt: float) -> tuple[float, float, float]:
    """Return the rate that a limit, or a motor that has not stalled, allows a coordinate; and the forces it can add."""
    slack = 1e-4 + 1e-3 * min(drive.high - drive.low, 1.0)
    if drive.low == drive.high:
        return 0.0, -FAR, FAR
    if value + rate * dt < drive.low + slack and load > 0:
        return 0.0, -load - drive.force, FAR
    if value + rate * dt > drive.high - slack and load < 0:
        return 0.0, -FAR, drive.force - load
    if drive.force > abs(load) * 1.02 and abs(rate - drive.speed) <= 0.1 * abs(drive.speed) + 1e-3:
        return drive.speed, -drive.force - load, drive.force - load
    return 0.0, 0.0, 0.0


@helper
def _brace_coordinate(state: State, joint: Joint, number: int, coordinate: Coordinate) -> None:
    row_a, row_b = Twist(coordinate.linear, coordinate.angular_a), Twist(-coordinate.linear, -coordinate.angular_b)
    rate, dt = (
        power(row_a, _velocity(state, joint.a)) + power(row_b, _velocity(state, joint.b)),
        state.settings.timestep,
    )
    target, least, most = 0.0, 0.0, 0.0
    if joint.locked >> number & 1:
        least, most = -FAR, FAR
    elif number == TRAVEL:
        target, least, most = _hold_of(joint.along, coordinate.value, rate, dot(joint.force, coordinate.linear), dt)
    elif number == ANGLE:
        target, least, most = _hold_of(joint.about, coordinate.value, rate, dot(joint.torque, coordinate.angular_a), dt)
    if most > least:
        _brace(state, joint.a, joint.b, row_a, rate - target, least, most)
        _brace(state, joint.b, joint.a, row_b, rate - target, least, most)


@helper
def add_braces(state: State) -> None:
    """Brace each free body by its locked axes, its contacts and its joints."""
    measured, state.braces.count = scratch(JointCoordinates), 0
    for index in range(state.wet_bodies.count):
        coupled = state.wet_bodies[index]
        body, was_held = state.bodies[coupled.body], coupled.is_held
        for axis in range(3):
            if part(body.inverse_mass, axis) == 0:
                _brace(state, coupled.body, NONE, Twist(along(axis, 1.0), zero()), 0.0, -FAR, FAR)
            if part(body.free_turns, axis) == 0:
                _brace(state, coupled.body, NONE, Twist(zero(), along(axis, 1.0)), 0.0, -FAR, FAR)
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


@helper
def sum_braces(state: State, gives: float) -> None:
    """Sum up each body's `braces` and `slack`. Those that have given way push for the time `gives`."""
    for index in range(state.wet_bodies.count):
        clear(state.wet_bodies[index].braces)
        state.wet_bodies[index].slack = no_twist()
    for index in range(state.braces.count):
        brace = state.braces[index]
        coupled = state.wet_bodies[brace.coupled]
        impulse = (brace.least if brace.gives < 0 else brace.most) * gives
        if brace.gives == 0:
            add_outer(coupled.braces, brace.row, brace.mass)
            impulse = brace.mass * (brace.target - power(brace.row, coupled.velocity))
        coupled.slack = plus(coupled.slack, brace.row, impulse)


@helper
def give_way(state: State) -> bool:
    """Let go of each brace that pulls, or gives more than it can, at the bodies' `solved` velocities.

    Return whether one does so by enough to throw its body. The solve must then be done again.
    """
    found, h = False, state.liquid_substep
    for index in range(state.braces.count):
        brace = state.braces[index]
        coupled = state.wet_bodies[brace.coupled]
        force = brace.mass * (brace.target - power(brace.row, coupled.solved)) / h
        excess, body = max(brace.least - force, force - brace.most), state.bodies[coupled.body]
        lever = length(brace.row.linear) + length(brace.row.angular) / body.reach
        borne = body.mass + coupled.carried.cells[0]
        if brace.gives == 0 and coupled.is_wet and excess * lever > TOLERATED * borne:
            brace.gives, found = -1 if force < brace.least else 1, True
    return found
