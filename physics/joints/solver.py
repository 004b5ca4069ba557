"""Joints within a substep. It is RATTLE (Andersen, 1983), which keeps a pendulum's swing.

Before bodies move, each equation is aimed at being true where they will end up, curves and all. After they have moved,
the velocities are made to agree with the new pose, so a joint adds no speed.
"""

import math
from typing import Final

from physics.algebra import zero
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import length
from physics.joints.breaking import snap_overloaded
from physics.joints.constraint_rows import aim, straightening_of, weigh_all
from physics.joints.direct_solver import apply, rate_of, solve
from physics.joints.impacts import end_jolt
from physics.joints.jacobians import measure
from physics.joints.layout import (
    ANGLE,
    DISTANCE,
    HIGH_LIMIT,
    RAIL,
    TRAVEL,
    JointCoordinates,
    Mechanism,
)
from physics.joints.path_corners import turn_corners
from physics.joints.position_correction import mend
from physics.state import FAR, State

MOST_CORRECTIONS: Final = 3
# Tension in a chain is a spring that snaps it straight. Substeps are asked for that follow that spring by this many
# radians each. Until they come, the joints yield.
RADIANS_PER_SUBSTEP: Final = 0.5
STABLE_STIFFNESS: Final = 1.5  # (h·ω)²
MOST_SOFTENINGS: Final = 8


@helper
def _refresh(state: State, mechanism: Mechanism) -> None:
    """Bring the equations up to date with where the bodies are."""
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        joint, measured = state.joints[tie.joint], tie.measured
        measure(state, tie, 0.0, measured)
        if joint.guide == RAIL:
            path, way = state.bodies[joint.b], measured.coordinates[TRAVEL].value - joint.travel
            lap = state.stations[path.stations.last - 1].distance
            joint.ridden += way - lap * math.floor(way / lap + 0.5) if path.closed else way
            if path.cornered:
                turn_corners(state, tie)
        joint.travel, joint.station = measured.coordinates[TRAVEL].value, measured.station if joint.guide == RAIL else 0
        joint.angle = measured.coordinates[ANGLE].value if joint.guide != DISTANCE else 0.0
        tie.straightening = straightening_of(state, tie, joint)
    weigh_all(state, mechanism)


@helper
def _overload(state: State, mechanism: Mechanism) -> float:
    """The greatest tension, over what these substeps can carry. Notes the substeps that would carry it."""
    worst, h = 0.0, state.substep
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        square = length(tie.impulse) / h * tie.straightening
        spin = max(length(state.velocities[tie.a].angular), length(state.velocities[tie.b].angular))
        worst = max(worst, square * h * h / STABLE_STIFFNESS)
        # One hard knock should not buy all the substeps that there are.
        rate = max(min(math.sqrt(square), 3 / h), 2 * spin)
        tie.needed_hertz = max(tie.needed_hertz, rate / (RADIANS_PER_SUBSTEP * SUBSTEPS_PER_PERIOD))
    return worst


@helper
def _solve_within_strength(state: State, mechanism: Mechanism) -> None:
    for tries_left in range(MOST_SOFTENINGS, -1, -1):
        solve(state, mechanism)
        overload = _overload(state, mechanism)
        if tries_left == 0 or not overload > 1:
            break
        mechanism.softening *= min(2 * overload, 1e4)
        weigh_all(state, mechanism)


@helper
def _follow_curves(state: State, mechanism: Mechanism) -> float:
    """Correct each goal by how far its coordinate would stray from a straight line. Returns the largest correction."""
    ahead, h, largest = scratch(JointCoordinates), state.substep, 0.0
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        measure(state, tie, h, ahead)
        a, b = state.velocities[tie.a], state.velocities[tie.b]
        turn, slide = length(a.angular) + length(b.angular), length(a.linear - b.linear)
        for row in range(tie.constraint_rows.first, tie.constraint_rows.last):
            equation = state.constraint_rows[row]
            if equation.kind <= HIGH_LIMIT:
                change = (
                    ahead.coordinates[equation.coordinate].value - tie.measured.coordinates[equation.coordinate].value
                )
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
            for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
                equation = state.constraint_rows[row]
                equation.goal, equation.curvature = equation.goal + equation.curvature, 0.0
            _solve_within_strength(state, mechanism)
            break


@kernel
def prepare_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group == state.groups_left:
            for place in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
                tie = state.joint_constraints[place]
                tie.force, tie.torque = length(state.joints[tie.joint].force), length(state.joints[tie.joint].torque)
                tie.impulse = state.joints[tie.joint].force = state.joints[tie.joint].torque = zero()
            mechanism.softening = 1.0
            _refresh(state, mechanism)


@kernel
def solve_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group != state.groups_left:
            continue
        if mechanism.rigid:
            end_jolt(state, mechanism)
        for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            equation = state.constraint_rows[row]
            # A motor that was at its most starts there again.
            held, equation.impulse = 0.0 if equation.free else equation.impulse, 0.0
            apply(state, equation, held)
            aim(state, mechanism, equation, True)
        _solve_on_curves(state, mechanism)
        while snap_overloaded(state, mechanism):
            solve(state, mechanism)
        mend(state, mechanism)


@kernel
def relax_joints(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        mechanism = state.mechanisms[index]
        if mechanism.group != state.groups_left:
            continue
        mechanism.softening = max(mechanism.softening / 2, 1.0)
        _refresh(state, mechanism)
        for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            aim(state, mechanism, state.constraint_rows[row], False)
        solve(state, mechanism)
        for place in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
            tie = state.joint_constraints[place]
            joint = state.joints[tie.joint]
            joint.force, tie.force, tie.impulse = joint.force + tie.impulse, length(tie.impulse) / state.substep, zero()
