"""Each equation of a joint: how its bodies answer it, how soft it is, and what rate it aims for."""

import math
from typing import Final

from physics.algebra import Symmetric, rotate, times, unit, zero
from physics.dynamics.substeps import GRAB_HERTZ
from physics.jit.kernels import helper
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.joints.direct_solver import coupling
from physics.joints.graph import motion_type_of
from physics.joints.jacobians import pose_of
from physics.joints.layout import (
    DISTANCE,
    FRICTION,
    HIGH_LIMIT,
    LOCK,
    LOW_LIMIT,
    MOTOR,
    PULL,
    SPRING,
    SWING,
    TRAVEL,
    TURN_X,
    ConstraintRow,
    Drive,
    Joint,
    JointConstraint,
    Mechanism,
)
from physics.joints.position_correction import MENDING
from physics.state import DYNAMIC, FAR, State

LIMIT_SPEED: Final = 3.0  # m/s or rad/s: the fastest that a joint is pushed back within a limit.
# A joint is a damped spring on which its whole mechanism would ring at this many Hz: it gives 3 µm under that weight.
# Were it rigid, two hinges could not share a door, and a bridge laid dead straight would need an infinite force.
STIFFNESS_HERTZ: Final = 300.0
STICKING_SPEED: Final = 0.005  # rad/s. Below it, a ragdoll's friction is a stiff damper.
PULL_STRENGTH: Final = 80.0  # m/s² of the whole mechanism: the most that a grab gives along an axis.


@helper
def _inertia(state: State, row: int) -> Symmetric[float]:
    return Symmetric(state.inverse_inertias[row].linear, state.inverse_inertias[row].angular)


@helper
def _give(state: State, slot: int, row: int, arm: Vec3) -> tuple[float, float]:
    """Across the arm: the anchor's inverse mass, and the body's ω² per N of tension."""
    if motion_type_of(state, slot) != DYNAMIC:
        return 0.0, 0.0
    inertia, along = _inertia(state, row), unit(arm)
    across = (inertia.diagonal.x + inertia.diagonal.y + inertia.diagonal.z - dot(times(inertia, along), along)) / 2
    return 1 / state.bodies[slot].mass + dot(arm, arm) * across, length(arm) * across


@helper
def straightening_of(state: State, tie: JointConstraint, joint: Joint) -> float:
    """ω² per N of tension. A body's anchor can only whip about as far as what it is tied to gives way."""
    give_a, turn_a = _give(state, joint.a, tie.a, tie.measured.arm_a)
    give_b, turn_b = _give(state, joint.b, tie.b, tie.measured.arm_b)
    if joint.guide == DISTANCE:
        return turn_a + turn_b + 2 * (give_a + give_b) / max(joint.travel, 1e-3)
    return 2 * (turn_a * give_b + turn_b * give_a) / (give_a + give_b)


@helper
def _answer(state: State, slot: int, row: int, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3]:
    if motion_type_of(state, slot) != DYNAMIC:
        return zero(), zero()
    return linear * state.bodies[slot].inverse_mass, times(_inertia(state, row), angular)


@helper
def _drive_of(joint: Joint, equation: ConstraintRow) -> Drive:
    return joint.along if equation.coordinate == TRAVEL else joint.about


@helper
def _weigh(state: State, tie: JointConstraint, equation: ConstraintRow, softness: float, lightest: float) -> None:
    joint, coordinate, h = state.joints[tie.joint], tie.measured.coordinates[equation.coordinate], state.substep
    equation.linear, equation.angular_a, equation.angular_b = (
        coordinate.linear,
        coordinate.angular_a,
        coordinate.angular_b,
    )
    equation.move_a, equation.turn_a = _answer(state, joint.a, tie.a, coordinate.linear, coordinate.angular_a)
    equation.move_b, equation.turn_b = _answer(state, joint.b, tie.b, coordinate.linear, coordinate.angular_b)
    own, drive = coupling(equation, equation), _drive_of(joint, equation)
    if equation.kind < MOTOR:
        equation.compliance = softness * (1.0 if equation.coordinate < TURN_X else own * lightest)
    else:
        equation.compliance = 1e-9 * own if equation.kind == MOTOR else 0.0
    equation.lowest, equation.highest = (
        0.0 if equation.kind == LOW_LIMIT else -FAR,
        0.0 if equation.kind == HIGH_LIMIT else FAR,
    )
    if equation.kind == MOTOR:
        equation.lowest, equation.highest = -drive.force * h, drive.force * h
    elif equation.kind == SPRING:
        # A soft spring is explicit, which keeps its energy. It turns implicit as it gets too stiff for that.
        implicit = min(max(h * h * drive.stiffness * own, 1e-9), 1.0)
        equation.compliance += 1 / (h * (drive.damping + implicit * h * drive.stiffness))
    elif equation.kind == FRICTION:
        speed = length(state.velocities[tie.a].angular - state.velocities[tie.b].angular)
        equation.compliance += 1 / (h * (joint.damping + joint.friction / max(speed, STICKING_SPEED)))
    if joint.broken:
        equation.lowest = equation.highest = 0.0


@helper
def _weigh_pull(state: State, mechanism: Mechanism, equation: ConstraintRow) -> None:
    grab, h, omega = state.grabs[equation.grab], state.substep, math.tau * GRAB_HERTZ
    pose = pose_of(state, grab.body, equation.a, 0.0)
    arm = rotate(pose.orientation, grab.anchor - pose.offset)
    axis = (vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0))[equation.coordinate]
    equation.linear, equation.angular_a = axis, cross(arm, axis)
    equation.angular_b = equation.move_b = equation.turn_b = zero()
    equation.move_a, equation.turn_a = _answer(state, grab.body, equation.a, axis, equation.angular_a)
    equation.highest = h * mechanism.mass * (PULL_STRENGTH + length(state.settings.gravity))
    equation.lowest, equation.compliance = -equation.highest, 1 / (h * mechanism.mass * omega * (2 + h * omega))
    equation.spring_force = mechanism.mass * omega * omega * dot(grab.target - pose.center - arm, axis)


@helper
def weigh_all(state: State, mechanism: Mechanism) -> None:
    softness = (
        mechanism.softening * min(MENDING / (math.tau * STIFFNESS_HERTZ * state.substep) ** 2, 2.0) / mechanism.mass
    )
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        joint, lightest = state.joints[tie.joint], mechanism.mass
        for slot in (joint.a, joint.b):
            lightest = min(lightest, state.bodies[slot].mass) if motion_type_of(state, slot) == DYNAMIC else lightest
        for row in range(tie.constraint_rows.first, tie.constraint_rows.last):
            if state.constraint_rows[row].kind == PULL:
                _weigh_pull(state, mechanism, state.constraint_rows[row])
            else:
                _weigh(state, tie, state.constraint_rows[row], softness, lightest)
    mechanism.factored = False


@helper
def aim(state: State, mechanism: Mechanism, equation: ConstraintRow, moves: bool) -> None:
    """Set the goal for a move, or for after it."""
    tie, h = state.joint_constraints[equation.tie], state.substep
    joint, value = state.joints[tie.joint], tie.measured.coordinates[equation.coordinate].value
    drive = _drive_of(joint, equation)
    if equation.kind == MOTOR:
        equation.goal = drive.speed
    elif equation.kind >= SPRING:
        if moves and equation.kind == SPRING:
            equation.spring_force = drive.stiffness * (drive.target - value)
        equation.goal = equation.spring_force * h * equation.compliance
    else:
        bound = (
            joint.swing_limit
            if equation.coordinate == SWING
            else drive.high
            if equation.kind == HIGH_LIMIT
            else drive.low
        )
        way = -value if joint.locked >> equation.coordinate & 1 else bound - value
        if equation.kind == LOCK:
            # As much of the error as its load explains is the stretch of a spring. The rest is left to `mend`.
            load = tie.force if equation.coordinate < TURN_X else tie.torque
            elastic = 4 * load * h * h * equation.compliance / (mechanism.softening * MENDING) + 1e-6
            stretch = min(max(way, -elastic), elastic)
            equation.goal, equation.error = MENDING * stretch / h if moves else 0.0, stretch - way
        elif (way > 0) == (equation.kind == HIGH_LIMIT):
            equation.goal = way / h  # A limit that is not reached yet: it may go as far as that.
        else:
            equation.goal = min(max(MENDING * way / h, -LIMIT_SPEED), LIMIT_SPEED) if moves else 0.0
        # After the move, the load that it bears already must not make it creep.
        equation.goal += -equation.curvature if moves else equation.compliance * equation.impulse
