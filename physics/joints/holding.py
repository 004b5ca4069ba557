"""Joints within a substep. It is RATTLE (Andersen, 1983), which keeps a pendulum's swing.

Before bodies move, each equation is aimed at being true where they will end up, curves and all. After they have moved,
the velocities are made to agree with the new pose, so a joint adds no speed.
"""

import math
from typing import Final

from physics.algebra import Symmetric, times, unit, zero
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, dot, length
from physics.joints.corners import turn_corners
from physics.joints.direct import apply, coupling, rate_of, solve
from physics.joints.layout import (
    ANGLE,
    DISTANCE,
    FRICTION,
    HIGH_LIMIT,
    LOCK,
    LOW_LIMIT,
    MOTOR,
    RAIL,
    SPRING,
    SWING,
    TRAVEL,
    TURN_X,
    Drive,
    Equation,
    Gauge,
    Joint,
    Mechanism,
    Tie,
)
from physics.joints.links import mode_of
from physics.joints.measuring import measure
from physics.joints.mending import MENDING, mend
from physics.state import FAR, MOVABLE, State

LIMIT_SPEED: Final = 3.0  # m/s or rad/s: the fastest that a joint is pushed back within a limit.
# A joint is a damped spring on which its whole mechanism would ring at this many Hz: it gives 3 µm under that weight.
# Were it rigid, two hinges could not share a door, and a bridge laid dead straight would need an infinite force.
STIFFNESS_HERTZ: Final = 300.0
MOST_CORRECTIONS: Final = 3
STICKING_SPEED: Final = 0.005  # rad/s. Below it, a ragdoll's friction is a stiff damper.
# Tension in a chain is a spring that snaps it straight. Substeps are asked for that follow that spring by this many
# radians each. Until they come, the joints yield.
RADIANS_PER_SUBSTEP: Final = 0.5
STABLE_STIFFNESS: Final = 1.5  # (h·ω)²
MOST_SOFTENINGS: Final = 8


@helper
def _inertia(state: State, row: int) -> Symmetric[float]:
    return Symmetric(state.inverse_inertias[row].linear, state.inverse_inertias[row].angular)


@helper
def _give(state: State, slot: int, row: int, arm: Vec3) -> tuple[float, float]:
    """Across the arm: the anchor's inverse mass, and the body's ω² per N of tension."""
    if mode_of(state, slot) != MOVABLE:
        return 0.0, 0.0
    inertia, along = _inertia(state, row), unit(arm)
    across = (inertia.diagonal.x + inertia.diagonal.y + inertia.diagonal.z - dot(times(inertia, along), along)) / 2
    return 1 / state.bodies[slot].mass + dot(arm, arm) * across, length(arm) * across


@helper
def _straightening(state: State, tie: Tie, joint: Joint) -> float:
    """ω² per N of tension. A body's anchor can only whip about as far as what it is tied to gives way."""
    give_a, turn_a = _give(state, joint.a, tie.a, tie.gauge.arm_a)
    give_b, turn_b = _give(state, joint.b, tie.b, tie.gauge.arm_b)
    if joint.guide == DISTANCE:
        return turn_a + turn_b + 2 * (give_a + give_b) / max(joint.travel, 1e-3)
    return 2 * (turn_a * give_b + turn_b * give_a) / (give_a + give_b)


@helper
def _answer(state: State, slot: int, row: int, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3]:
    if mode_of(state, slot) != MOVABLE:
        return zero(), zero()
    return linear * state.bodies[slot].inverse_mass, times(_inertia(state, row), angular)


@helper
def _drive_of(joint: Joint, equation: Equation) -> Drive:
    return joint.along if equation.coordinate == TRAVEL else joint.about


@helper
def _weigh(state: State, tie: Tie, equation: Equation, softness: float, lightest: float) -> None:
    joint, coordinate, h = state.joints[tie.joint], tie.gauge.coordinates[equation.coordinate], state.substep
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


@helper
def _weigh_all(state: State, mechanism: Mechanism) -> None:
    softness = (
        mechanism.softening * min(MENDING / (math.tau * STIFFNESS_HERTZ * state.substep) ** 2, 2.0) / mechanism.mass
    )
    for index in range(mechanism.ties.first, mechanism.ties.last):
        tie = state.ties[index]
        joint, lightest = state.joints[tie.joint], mechanism.mass
        for slot in (joint.a, joint.b):
            lightest = min(lightest, state.bodies[slot].mass) if mode_of(state, slot) == MOVABLE else lightest
        for row in range(tie.equations.first, tie.equations.last):
            _weigh(state, tie, state.equations[row], softness, lightest)
    mechanism.factored = False


@helper
def _refresh(state: State, mechanism: Mechanism) -> None:
    """Bring the equations up to date with where the bodies are."""
    for index in range(mechanism.ties.first, mechanism.ties.last):
        tie = state.ties[index]
        joint, gauge = state.joints[tie.joint], tie.gauge
        measure(state, tie, 0.0, gauge)
        if joint.guide == RAIL and state.bodies[joint.b].cornered:
            turn_corners(state, tie)
        joint.travel, joint.station = gauge.coordinates[TRAVEL].value, gauge.station if joint.guide == RAIL else 0
        joint.angle = gauge.coordinates[ANGLE].value if joint.guide != DISTANCE else 0.0
        tie.straightening = _straightening(state, tie, joint)
    _weigh_all(state, mechanism)


@helper
def _overload(state: State, mechanism: Mechanism) -> float:
    """The greatest tension, over what these substeps can carry. Notes the substeps that would carry it."""
    worst, h = 0.0, state.substep
    for index in range(mechanism.ties.first, mechanism.ties.last):
        tie = state.ties[index]
        square = length(tie.impulse) / h * tie.straightening
        spin = max(length(state.velocities[tie.a].angular), length(state.velocities[tie.b].angular))
        worst = max(worst, square * h * h / STABLE_STIFFNESS)
        # One hard knock should not buy all the substeps that there are.
        rate = max(min(math.sqrt(square), 3 / h), 2 * spin)
        tie.needed_hertz = max(tie.needed_hertz, rate / (RADIANS_PER_SUBSTEP * SUBSTEPS_PER_PERIOD))
    return worst


@helper
def _aim(state: State, mechanism: Mechanism, equation: Equation, moves: bool) -> None:
    """Set the goal for a move, or for after it."""
    tie, h = state.ties[equation.tie], state.substep
    joint, value = state.joints[tie.joint], tie.gauge.coordinates[equation.coordinate].value
    drive = _drive_of(joint, equation)
    if equation.kind == MOTOR:
        equation.goal = drive.speed
    elif equation.kind == SPRING or equation.kind == FRICTION:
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


@helper
def _solve_within_strength(state: State, mechanism: Mechanism) -> None:
    for tries_left in range(MOST_SOFTENINGS, -1, -1):
        solve(state, mechanism)
        overload = _overload(state, mechanism)
        if tries_left == 0 or not overload > 1:
            break
        mechanism.softening *= min(2 * overload, 1e4)
        _weigh_all(state, mechanism)


@helper
def _follow_curves(state: State, mechanism: Mechanism) -> float:
    """Correct each goal by how far its coordinate would stray from a straight line. Returns the largest correction."""
    ahead, h, largest = scratch(Gauge), state.substep, 0.0
    for index in range(mechanism.ties.first, mechanism.ties.last):
        tie = state.ties[index]
        measure(state, tie, h, ahead)
        a, b = state.velocities[tie.a], state.velocities[tie.b]
        turn, slide = length(a.angular) + length(b.angular), length(a.linear - b.linear)
        for row in range(tie.equations.first, tie.equations.last):
            equation = state.equations[row]
            if equation.kind <= HIGH_LIMIT:
                change = ahead.coordinates[equation.coordinate].value - tie.gauge.coordinates[equation.coordinate].value
                # Where a coordinate jumps, as a swing does through zero, its curve must not be taken at its word.
                most = (
                    slide * length(equation.linear) + turn * (length(equation.angular_a) + length(equation.angular_b))
                ) / 4
                curvature = min(max(change / h - rate_of(state, equation), -most), most)
                equation.goal -= curvature - equation.curvature
                largest = max(largest, abs(curvature - equation.curvature) if equation.free else 0.0)
                equation.curvature = curvature
    return largest


@helper
def _solve_on_curves(state: State, mechanism: Mechanism) -> None:
    correction = FAR
    for passes_left in range(MOST_CORRECTIONS, -1, -1):
        _solve_within_strength(state, mechanism)
        if passes_left == 0:
            break
        before, correction = correction, _follow_curves(state, mechanism)
        if correction < 1e-4:
            break
        if correction > before / 2:
            # Too violent to converge, and half a correction can add energy. Straight lines only lose some.
            for row in range(mechanism.equations.first, mechanism.equations.last):
                equation = state.equations[row]
                equation.goal, equation.curvature = equation.goal + equation.curvature, 0.0
            _solve_within_strength(state, mechanism)
            break


@kernel
def prepare_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group == state.groups_left:
            for place in range(mechanism.ties.first, mechanism.ties.last):
                tie = state.ties[place]
                tie.force, tie.torque = length(state.joints[tie.joint].force), length(state.joints[tie.joint].torque)
                tie.impulse = state.joints[tie.joint].force = state.joints[tie.joint].torque = zero()
            mechanism.softening = 1.0
            _refresh(state, mechanism)


@kernel
def aim_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group != state.groups_left:
            continue
        for row in range(mechanism.equations.first, mechanism.equations.last):
            equation = state.equations[row]
            # A motor that was at its most starts there again.
            held, equation.impulse = 0.0 if equation.free else equation.impulse, 0.0
            apply(state, equation, held)
            _aim(state, mechanism, equation, True)
        _solve_on_curves(state, mechanism)
        mend(state, mechanism)


@kernel
def relax_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group != state.groups_left:
            continue
        mechanism.softening = max(mechanism.softening / 2, 1.0)
        _refresh(state, mechanism)
        for row in range(mechanism.equations.first, mechanism.equations.last):
            _aim(state, mechanism, state.equations[row], False)
        solve(state, mechanism)
        for place in range(mechanism.ties.first, mechanism.ties.last):
            tie = state.ties[place]
            joint = state.joints[tie.joint]
            joint.force, tie.force, tie.impulse = joint.force + tie.impulse, length(tie.impulse) / state.substep, zero()
