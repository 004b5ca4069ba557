"""The constraint rows of joints: each one's Jacobian, compliance, impulse bounds and target rate."""

import math
from typing import Final

from physics.algebra import Symmetric, rotate, times, unit, zero
from physics.dynamics.substeps import GRAB_HERTZ
from physics.fluids.inertia import inverse_mass_of
from physics.jit.kernels import helper
from physics.jit.values import Vec3, cross, dot, largest, length, vec3
from physics.joints.couplings import end_slot, geared_joint
from physics.joints.direct_solver import matrix_cell
from physics.joints.graph import motion_type_of, spring_force_of
from physics.joints.jacobians import pose_of
from physics.joints.layout import (
    DISTANCE,
    FRICTION,
    GEAR,
    GRAB,
    HIGH_LIMIT,
    LOCK,
    LOW_LIMIT,
    MOTOR,
    PULLEY,
    SIDE_A,
    SIDE_B,
    SPRING,
    SWING,
    TRAVEL,
    TURN_X,
    ConstraintRow,
    Coordinate,
    Drive,
    Joint,
    JointConstraint,
    Mechanism,
)
from physics.joints.position_correction import CORRECTION_SHARE
from physics.state import DYNAMIC, FAR, NONE, State

LIMIT_SPEED: Final = 3.0  # m/s or rad/s: the fastest that a joint is pushed back within a limit.
# A joint is a damped spring on which its whole mechanism would ring at this many Hz: it gives 3 µm under that weight.
# Were it rigid, two hinges could not share a door, and a bridge laid dead straight would need an infinite force.
STIFFNESS_HERTZ: Final = 300.0
# In m/s². Under a force that is more than this for its mass, a mechanism is made stiffer in proportion.
STIFF_ACCELERATION: Final = 200.0
ROTOR_SPIN: Final = 20.0  # rad/s. A faster one is stiffer again.
STICKING_SPEED: Final = 0.005  # rad/s. Below it, a ragdoll's friction is a stiff damper.
GRAB_STRENGTH: Final = 80.0  # m/s² of the whole mechanism: the most that a grab gives along an axis.
LONG_ARM: Final = 10.0  # In radii of gyration. A body on a longer arm counts as this large, for its joint's stiffness.


@helper
def _inverse_inertia(state: State, solver_index: int) -> Symmetric[float]:
    return Symmetric(state.inverse_inertias[solver_index].linear, state.inverse_inertias[solver_index].angular)


@helper
def _anchor_response(state: State, slot: int, solver_index: int, arm: Vec3) -> tuple[float, float]:
    """Return, across the arm, the anchor's inverse mass and the body's ω² per N of tension."""
    if motion_type_of(state, slot) != DYNAMIC:
        return 0.0, 0.0
    inertia, along = _inverse_inertia(state, solver_index), unit(arm)
    across = (inertia.diagonal.x + inertia.diagonal.y + inertia.diagonal.z - dot(times(inertia, along), along)) / 2
    return 1 / state.bodies[slot].mass + dot(arm, arm) * across, length(arm) * across


@helper
def geometric_stiffness_of(state: State, constraint: JointConstraint, joint: Joint) -> float:
    """Return the ω² per N of tension at which a joint snaps straight.

    A body's anchor can only whip about as far as what it is jointed to gives way.
    """
    if joint.guide == GEAR:
        return 0.0
    inverse_mass_a, turn_a = _anchor_response(state, joint.a, constraint.a, constraint.measured.arm_a)
    inverse_mass_b, turn_b = _anchor_response(state, joint.b, constraint.b, constraint.measured.arm_b)
    if joint.guide == PULLEY:
        length_b = max(constraint.measured.coordinates[SIDE_B].value, 1e-3)
        return (
            turn_a
            + 2 * inverse_mass_a / max(joint.travel, 1e-3)
            + joint.weight_b * (turn_b + 2 * inverse_mass_b / length_b)
        )
    if joint.guide == DISTANCE:
        return turn_a + turn_b + 2 * (inverse_mass_a + inverse_mass_b) / max(joint.travel, 1e-3)
    return 2 * (turn_a * inverse_mass_b + turn_b * inverse_mass_a) / (inverse_mass_a + inverse_mass_b)


@helper
def _impulse_response(state: State, slot: int, solver_index: int, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3]:
    """Return what a unit impulse along a Jacobian does to a body's velocity and spin."""
    if motion_type_of(state, slot) != DYNAMIC:
        return zero(), zero()
    inverse_mass = inverse_mass_of(state, solver_index, state.bodies[slot].inverse_mass)
    return times(inverse_mass, linear), times(_inverse_inertia(state, solver_index), angular)


@helper
def _least_response(state: State, slot: int, angular: Vec3) -> float:
    """Return a lower bound on a body's part in a row's inverse mass, were none of its turns locked."""
    return (
        dot(angular, angular) / largest(state.bodies[slot].moments) if motion_type_of(state, slot) == DYNAMIC else 0.0
    )


@helper
def _stiff_mass(state: State, mechanism: Mechanism) -> float:
    """Return the mass for which a mechanism's joints are stiff: its own, or more under drives, contacts or spin."""
    load = mechanism.load
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        joint, a, b = state.joints[constraint.joint], state.velocities[constraint.a], state.velocities[constraint.b]
        # A stretch that goes round with a rotor is damped, and would brake it with the square of its spin.
        centripetal = max(length(cross(a.angular, a.linear)), length(cross(b.angular, b.linear)))
        spin = max(dot(a.angular, a.angular), dot(b.angular, b.angular))
        load = max(load, min(constraint.force, mechanism.mass * centripetal) * spin / ROTOR_SPIN**2)
        reach = max(state.bodies[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b].reach, 1e-6)
        load = max(load, spring_force_of(joint.along, joint.travel), spring_force_of(joint.about, joint.angle) / reach)
        for place in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
            row = state.constraint_rows[place]
            if row.kind == MOTOR:
                load = max(load, abs(row.impulse) / (state.substep * (1.0 if row.coordinate == TRAVEL else reach)))
    return max(mechanism.mass, load / STIFF_ACCELERATION)


@helper
def _motor_rate(drive: Drive, value: float, h: float, moves: bool) -> float:
    """Return a motor's speed, short of what would take it past a limit. It never pushes on its own stop."""
    low, high = (drive.low - value) / h, (drive.high - value) / h
    share = CORRECTION_SHARE if moves else 0.0
    return min(max(drive.speed, min(low, low * share, LIMIT_SPEED)), max(high, high * share, -LIMIT_SPEED))


@helper
def drive_of(joint: Joint, row: ConstraintRow) -> Drive:
    return joint.along if row.coordinate == TRAVEL else joint.about


@helper
def _load_jacobian(state: State, row: ConstraintRow, coordinate: Coordinate, weight: float, a: int, b: int) -> float:
    """Give a row a multiple of a coordinate's Jacobian, for the bodies in two slots. Return its `_least_response`."""
    row.linear = coordinate.linear * weight
    row.angular_a, row.angular_b = coordinate.angular_a * weight, coordinate.angular_b * weight
    row.move_a, row.turn_a = _impulse_response(state, a, row.a, row.linear, row.angular_a)
    row.move_b, row.turn_b = _impulse_response(state, b, row.b, row.linear, row.angular_b)
    return max(_least_response(state, a, row.angular_a), _least_response(state, b, row.angular_b))


@helper
def _load_side(state: State, constraint: JointConstraint, row: ConstraintRow, side: int, weight: float) -> float:
    joint = state.joints[constraint.joint]
    a, b = end_slot(state, joint, 2 * side), end_slot(state, joint, 2 * side + 1)
    return _load_jacobian(state, row, constraint.measured.coordinates[side], weight, a, b)


@helper
def _excess_response(state: State, joint: Joint, slot: int, angular: Vec3, turn: Vec3) -> float:
    """Return how much of a body's part in a row's inverse mass is owed to its being far smaller than its arm."""
    if motion_type_of(state, slot) != DYNAMIC:
        return 0.0
    body = state.bodies[slot]
    arm = (joint.anchor_a if slot == joint.a else joint.anchor_b) - body.offset
    return max(dot(angular, turn) - dot(angular, angular) * LONG_ARM**2 / (body.mass * dot(arm, arm) + 1e-30), 0.0)


@helper
def _turning_response(state: State, joint: Joint, row: ConstraintRow, own: float) -> float:
    """Return the inverse mass to which a row's compliance is scaled.

    A small bob on a long arm turns easily by itself, but its joint bears the whole arm's torque, and must not sag.
    """
    excess = 0.0
    for side in range(1 if row.partner == NONE else 2):
        part = row if side == 0 else state.partner_rows[row.partner]
        held = geared_joint(state, joint, side) if joint.guide == GEAR else joint
        a, b = held.a, held.b
        if joint.guide == PULLEY:
            a, b = held.b if side == 1 or row.coordinate == SIDE_B else held.a, NONE
        excess += _excess_response(state, held, a, part.angular_a, part.turn_a)
        excess += _excess_response(state, held, b, part.angular_b, part.turn_b)
    return max(own - excess, 1e-7 * own)


@helper
def _prepare_row(
    state: State, constraint: JointConstraint, row: ConstraintRow, softness: float, lightest: float
) -> None:
    joint, h = state.joints[constraint.joint], state.substep
    if joint.guide < PULLEY:
        least = _load_jacobian(state, row, constraint.measured.coordinates[row.coordinate], 1.0, joint.a, joint.b)
    elif row.partner == NONE:
        least = _load_side(state, constraint, row, row.coordinate, 1.0)
    else:
        least = _load_side(state, constraint, row, SIDE_A, joint.weight_a)
        least += _load_side(state, constraint, state.partner_rows[row.partner], SIDE_B, joint.weight_b)
    # A locked axis can leave a row nothing to move, and it would then answer a rounding error with any impulse.
    own = max(matrix_cell(state, row, row), least)
    drive = drive_of(joint, row)
    if row.kind < MOTOR:
        row.compliance = softness * (
            1.0 if row.coordinate < TURN_X else _turning_response(state, joint, row, own) * lightest
        )
    else:
        row.compliance = 1e-9 * own if row.kind == MOTOR else 0.0
    row.min_impulse, row.max_impulse = 0.0 if row.kind == LOW_LIMIT else -FAR, 0.0 if row.kind == HIGH_LIMIT else FAR
    if row.kind == MOTOR:
        row.min_impulse, row.max_impulse = -drive.force * h, drive.force * h
    elif row.kind == SPRING:
        # A soft spring is explicit, which keeps its energy. It turns implicit as it gets too stiff for that.
        implicit = min(max(h * h * drive.stiffness * own, 1e-9), 1.0)
        row.compliance += 1 / (h * (drive.damping + implicit * h * drive.stiffness))
    elif row.kind == FRICTION:
        speed = length(state.velocities[constraint.a].angular - state.velocities[constraint.b].angular)
        row.compliance += 1 / (h * (joint.damping + joint.friction / max(speed, STICKING_SPEED)))
    if joint.broken:
        row.min_impulse = row.max_impulse = 0.0


@helper
def _prepare_grab_row(state: State, mechanism: Mechanism, row: ConstraintRow) -> None:
    grab, h, omega = state.grabs[row.source], state.substep, math.tau * GRAB_HERTZ
    pose = pose_of(state, grab.body, row.a, 0.0)
    arm = rotate(pose.orientation, grab.anchor - pose.offset)
    axis = (vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0))[row.coordinate]
    row.linear, row.angular_a = axis, cross(arm, axis)
    row.angular_b = row.move_b = row.turn_b = zero()
    row.move_a, row.turn_a = _impulse_response(state, grab.body, row.a, axis, row.angular_a)
    row.max_impulse = h * mechanism.mass * (GRAB_STRENGTH + length(state.settings.gravity))
    row.min_impulse, row.compliance = -row.max_impulse, 1 / (h * mechanism.mass * omega * (2 + h * omega))
    row.spring_force = mechanism.mass * omega * omega * dot(grab.target - pose.center - arm, axis)


@helper
def prepare_rows(state: State, mechanism: Mechanism) -> None:
    """Fill in the Jacobian, compliance and bounds of each of a mechanism's rows, which must then be factored anew."""
    softness = (
        mechanism.softening
        * min(CORRECTION_SHARE / (math.tau * STIFFNESS_HERTZ * state.substep) ** 2, 2.0)
        / _stiff_mass(state, mechanism)
    )
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        joint, lightest = state.joints[constraint.joint], mechanism.mass
        for slot in (joint.a, joint.b):
            lightest = min(lightest, state.bodies[slot].mass) if motion_type_of(state, slot) == DYNAMIC else lightest
        for place in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
            if state.constraint_rows[place].kind == GRAB:
                _prepare_grab_row(state, mechanism, state.constraint_rows[place])
            else:
                _prepare_row(state, constraint, state.constraint_rows[place], softness, lightest)
    mechanism.factored = mechanism.joints_factored = False


@helper
def set_target_rate(state: State, mechanism: Mechanism, row: ConstraintRow, moves: bool) -> None:
    """Set a row's target rate: for the solve before the bodies move if `moves`, or else for that after."""
    constraint, h = state.joint_constraints[row.constraint], state.substep
    joint, value = state.joints[constraint.joint], constraint.measured.coordinates[row.coordinate].value
    drive = drive_of(joint, row)
    if row.kind == MOTOR:
        row.target_rate = _motor_rate(drive, value, h, moves)
    elif row.kind >= SPRING:
        if moves and row.kind == SPRING:
            row.spring_force = drive.stiffness * (drive.target - value)
        row.target_rate = row.spring_force * h * row.compliance
    else:
        bound = joint.swing_limit if row.coordinate == SWING else drive.high if row.kind == HIGH_LIMIT else drive.low
        way = -value if joint.locked >> row.coordinate & 1 else bound - value
        if row.kind == LOCK:
            # As much of the error as its load explains is the stretch of a spring. The rest is left to
            # `correct_positions`.
            load = constraint.force if row.coordinate < TURN_X else constraint.torque
            elastic = 4 * load * h * h * row.compliance / (mechanism.softening * CORRECTION_SHARE) + 1e-6
            stretch = min(max(way, -elastic), elastic)
            row.target_rate, row.error = CORRECTION_SHARE * stretch / h if moves else 0.0, stretch - way
        elif (way > 0) == (row.kind == HIGH_LIMIT):
            row.target_rate = way / h  # A limit that is not reached yet: it may go as far as that.
        else:
            row.target_rate = min(max(CORRECTION_SHARE * way / h, -LIMIT_SPEED), LIMIT_SPEED) if moves else 0.0
        # After the move, the load that it bears already must not make it creep.
        row.target_rate += -row.curvature if moves else row.compliance * row.impulse
