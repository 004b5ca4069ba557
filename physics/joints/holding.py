"""Joints within a substep. It is RATTLE (Andersen, 1983), which keeps a pendulum's swing.

Before bodies move, each equation is aimed at being true where they will end up, curves and all. After they have moved,
the velocities are made to agree with the new pose, which also takes back any speed that only mended an error.
"""

import math
from typing import Final

from physics.algebra import Symmetric, times, unit, zero
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.jit.gathering import STILL_ROW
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
    Drive,
    Equation,
    Gauge,
    Joint,
    Mechanism,
    Tie,
)
from physics.joints.links import mode_of
from physics.joints.measuring import measure
from physics.state import FAR, MOVABLE, State

MENDING: Final = 0.3  # The share of an error that each substep mends, at up to this many m/s or rad/s.
MENDING_SPEED: Final = 6.0
# Of the whole mechanism's inverse mass. Without it, two hinges on one door could not share its weight.
COMPLIANCE: Final = 1e-5
MOST_CORRECTIONS: Final = 3
STICKING_SPEED: Final = 0.005  # rad/s. Below it, a ragdoll's friction is a stiff damper.
# Tension across a link is a spring that turns it straight. Substeps are asked for that follow that spring, and any
# turning, by this many radians each. Until they come, the link is given the inertia that it needs to be stable.
RADIANS_PER_SUBSTEP: Final = 0.5
STABLE_STIFFNESS: Final = 1.5  # (h·ω)²


@helper
def _inertia(state: State, row: int) -> Symmetric[float]:
    return Symmetric(state.inverse_inertias[row].linear, state.inverse_inertias[row].angular)


@helper
def _note_tension(state: State, row: int, arm: Vec3, tension: float) -> None:
    if row != STILL_ROW:
        inertia, along = _inertia(state, row), unit(arm)
        across = (inertia.diagonal.x + inertia.diagonal.y + inertia.diagonal.z - dot(times(inertia, along), along)) / 2
        state.movers[row].straightening += tension * length(arm) * across


@helper
def _answer(state: State, slot: int, row: int, linear: Vec3, angular: Vec3) -> tuple[Vec3, Vec3]:
    if mode_of(state, slot) != MOVABLE:
        return zero(), zero()
    stiffness = state.movers[row].straightening * state.substep**2
    return linear * state.bodies[slot].inverse_mass, times(_inertia(state, row), angular) / max(
        stiffness / STABLE_STIFFNESS, 1.0
    )


@helper
def _drive_of(joint: Joint, equation: Equation) -> Drive:
    return joint.along if equation.coordinate == TRAVEL else joint.about


@helper
def _weigh(state: State, tie: Tie, equation: Equation, softness: float) -> None:
    joint, coordinate, h = state.joints[tie.joint], tie.gauge.coordinates[equation.coordinate], state.substep
    equation.linear, equation.angular_a, equation.angular_b = (
        coordinate.linear,
        coordinate.angular_a,
        coordinate.angular_b,
    )
    equation.move_a, equation.turn_a = _answer(state, joint.a, tie.a, coordinate.linear, coordinate.angular_a)
    equation.move_b, equation.turn_b = _answer(state, joint.b, tie.b, coordinate.linear, coordinate.angular_b)
    own, drive = coupling(equation, equation), _drive_of(joint, equation)
    equation.compliance = softness * own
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
def _needed_hertz(state: State, tie: Tie, joint: Joint) -> float:
    square = 0.0
    for slot, row in ((joint.a, tie.a), (joint.b, tie.b)):
        if row != STILL_ROW:
            spin = state.velocities[row].angular
            square = max(square, state.movers[row].straightening, 4 * dot(spin, spin))
        if joint.guide == DISTANCE and mode_of(state, slot) == MOVABLE:
            square = max(square, 4 * joint.tension / (state.bodies[slot].mass * max(joint.travel, 1e-3)))
    return math.sqrt(square) / (RADIANS_PER_SUBSTEP * SUBSTEPS_PER_PERIOD)


@helper
def _refresh(state: State, mechanism: Mechanism) -> None:
    """Bring the equations up to date with where the bodies are."""
    for index in range(mechanism.ties.first, mechanism.ties.last):
        state.movers[state.ties[index].a].straightening = state.movers[state.ties[index].b].straightening = 0.0
    for index in range(mechanism.ties.first, mechanism.ties.last):
        tie = state.ties[index]
        joint, gauge = state.joints[tie.joint], tie.gauge
        measure(state, tie, 0.0, gauge)
        if joint.guide == RAIL and state.bodies[joint.b].cornered:
            turn_corners(state, tie)
        joint.travel, joint.station = gauge.coordinates[TRAVEL].value, gauge.station if joint.guide == RAIL else 0
        joint.angle = gauge.coordinates[ANGLE].value if joint.guide != DISTANCE else 0.0
        _note_tension(state, tie.a, gauge.arm_a, joint.tension)
        _note_tension(state, tie.b, gauge.arm_b, joint.tension)
    for index in range(mechanism.ties.first, mechanism.ties.last):
        tie = state.ties[index]
        joint, lightest = state.joints[tie.joint], mechanism.mass
        for slot in (joint.a, joint.b):
            lightest = min(lightest, state.bodies[slot].mass) if mode_of(state, slot) == MOVABLE else lightest
        for row in range(tie.equations.first, tie.equations.last):
            _weigh(state, tie, state.equations[row], COMPLIANCE * lightest / mechanism.mass)
        tie.needed_hertz = max(tie.needed_hertz, _needed_hertz(state, tie, joint))
    mechanism.factored = False


@helper
def _aim(state: State, equation: Equation, mends: bool) -> None:
    tie, h = state.ties[equation.tie], state.substep
    joint, value = state.joints[tie.joint], tie.gauge.coordinates[equation.coordinate].value
    drive = _drive_of(joint, equation)
    if equation.kind == MOTOR:
        equation.goal = drive.speed
    elif equation.kind == SPRING or equation.kind == FRICTION:
        if mends and equation.kind == SPRING:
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
        if equation.kind != LOCK and (way > 0) == (equation.kind == HIGH_LIMIT):
            equation.goal = way / h  # A limit that is not reached yet: it may go as far as that.
        else:
            equation.goal = min(max(MENDING * way / h, -MENDING_SPEED), MENDING_SPEED) if mends else 0.0
        equation.goal -= equation.curvature if mends else 0.0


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


@kernel
def prepare_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group == state.groups_left:
            for place in range(mechanism.ties.first, mechanism.ties.last):
                tie = state.ties[place]
                tie.impulse = state.joints[tie.joint].force = state.joints[tie.joint].torque = zero()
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
            _aim(state, equation, True)
        for passes_left in range(MOST_CORRECTIONS, -1, -1):
            solve(state, mechanism)
            if passes_left == 0 or _follow_curves(state, mechanism) < 1e-4:
                break


@kernel
def relax_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group != state.groups_left:
            continue
        _refresh(state, mechanism)
        for row in range(mechanism.equations.first, mechanism.equations.last):
            _aim(state, state.equations[row], False)
        solve(state, mechanism)
        for place in range(mechanism.ties.first, mechanism.ties.last):
            tie = state.ties[place]
            joint = state.joints[tie.joint]
            joint.force, joint.tension, tie.impulse = (
                joint.force + tie.impulse,
                length(tie.impulse) / state.substep,
                zero(),
            )
