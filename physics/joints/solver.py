"""Solves joints within a substep, by RATTLE (Andersen, 1983), which keeps a pendulum's swing.

Before bodies move, each row is aimed at being true where they will end up, curves and all. After they have moved,
the velocities are made to agree with the new pose, so a joint adds no speed.
"""

import math
from typing import Final

from physics.algebra import zero
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import length
from physics.joints.breaking import break_overloaded
from physics.joints.constraint_rows import geometric_stiffness_of, prepare_rows, set_target_rate
from physics.joints.contact_rows import load_contact_rows, stiffen_driven_contacts, store_contact_rows
from physics.joints.couplings import follow_gear, measure_constraint
from physics.joints.direct_solver import apply_row_impulse, rate_of, solve_mechanism
from physics.joints.graph import SPIN_PER_SUBSTEP
from physics.joints.impacts import end_impact
from physics.joints.layout import ANGLE, DISTANCE, HIGH_LIMIT, PULLEY, RAIL, TRAVEL, JointCoordinates, Mechanism
from physics.joints.path_corners import turn_corners
from physics.joints.position_correction import correct_positions
from physics.state import FAR, State

MOST_CORRECTIONS: Final = 3
# Tension in a chain is a spring that snaps it straight. Substeps are asked for that follow that spring by this many
# radians each. Until they come, the joints yield.
RADIANS_PER_SUBSTEP: Final = 0.5
STABLE_STIFFNESS: Final = 1.5  # (h·ω)²
MOST_SOFTENINGS: Final = 8


@helper
def _update_rows(state: State, mechanism: Mechanism) -> None:
    """Bring a mechanism's coordinates and constraint rows up to date with where its bodies are."""
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        joint, measured = state.joints[constraint.joint], constraint.measured
        measure_constraint(state, constraint, 0.0, measured)
        follow_gear(state, constraint)
        if joint.guide == RAIL:
            path, way = state.bodies[joint.b], measured.coordinates[TRAVEL].value - joint.travel
            lap = state.stations[path.stations.last - 1].distance
            joint.ridden += way - lap * math.floor(way / lap + 0.5) if path.closed else way
            if path.cornered:
                turn_corners(state, constraint)
        joint.travel, joint.station = measured.coordinates[TRAVEL].value, measured.station if joint.guide == RAIL else 0
        joint.angle = measured.coordinates[ANGLE].value if joint.guide < DISTANCE else 0.0
        constraint.geometric_stiffness = geometric_stiffness_of(state, constraint, joint)
    prepare_rows(state, mechanism)


@helper
def _overload(state: State, mechanism: Mechanism) -> float:
    """Return the greatest tension, over what these substeps can carry, and note the substeps that would carry it."""
    worst, h = 0.0, state.substep
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        square = length(constraint.impulse) / h * constraint.geometric_stiffness
        spin = max(length(state.velocities[constraint.a].angular), length(state.velocities[constraint.b].angular))
        worst = max(worst, square * h * h / STABLE_STIFFNESS)
        # One hard knock should not buy all the substeps that there are.
        rate = max(min(math.sqrt(square), 3 / h), spin * RADIANS_PER_SUBSTEP / SPIN_PER_SUBSTEP)
        constraint.needed_hertz = max(constraint.needed_hertz, rate / (RADIANS_PER_SUBSTEP * SUBSTEPS_PER_PERIOD))
    return worst


@helper
def _solve_stably(state: State, mechanism: Mechanism) -> None:
    """Solve a mechanism, and soften it until these substeps can carry its tension."""
    for tries_left in range(MOST_SOFTENINGS, -1, -1):
        solve_mechanism(state, mechanism)
        overload = _overload(state, mechanism)
        if tries_left == 0 or not overload > 1:
            break
        mechanism.softening *= min(2 * overload, 1e4)
        prepare_rows(state, mechanism)


@helper
def _follow_curves(state: State, mechanism: Mechanism) -> float:
    """Correct each target rate by how far its coordinate would stray from a straight line.

    Return the largest correction.
    """
    ahead, h, largest = scratch(JointCoordinates), state.substep, 0.0
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        measure_constraint(state, constraint, h, ahead)
        a, b = state.velocities[constraint.a], state.velocities[constraint.b]
        turn, slide = length(a.angular) + length(b.angular), length(a.linear - b.linear)
        if state.joints[constraint.joint].guide == PULLEY:  # Each swings about a wheel, not about the other.
            slide = length(a.linear) + length(b.linear) * state.joints[constraint.joint].weight_b
        for place in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
            row = state.constraint_rows[place]
            if row.kind <= HIGH_LIMIT:
                change = ahead.coordinates[row.coordinate].value - constraint.measured.coordinates[row.coordinate].value
                # Where a coordinate jumps, as a swing does through zero, its curve must not be taken at its word.
                most = (slide * length(row.linear) + turn * (length(row.angular_a) + length(row.angular_b))) / 4
                curvature = min(max(change / h - rate_of(state, row), -most), most)
                row.target_rate -= curvature - row.curvature
                largest = max(largest, abs(curvature - row.curvature) if row.free else 0.0)
                row.curvature = curvature
    return largest


@helper
def _solve_on_curves(state: State, mechanism: Mechanism) -> None:
    """Solve a mechanism a few times, each with the curvature that the last solution gives."""
    correction = FAR
    for passes_left in range(MOST_CORRECTIONS, -1, -1):
        _solve_stably(state, mechanism)
        if passes_left == 0:
            break
        before, correction = correction, _follow_curves(state, mechanism)
        if correction < 1e-4:
            break
        if correction > before / 2:
            # Too violent to converge, and half a correction can add energy. Straight lines only lose some.
            for place in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
                row = state.constraint_rows[place]
                row.target_rate, row.curvature = row.target_rate + row.curvature, 0.0
            _solve_stably(state, mechanism)
            break


@kernel
def prepare_joints(state: State, first: int, last: int) -> None:
    """Measure the joints of the group that is about to be solved, and clear their totals for the step."""
    for index in range(first, last):
        mechanism = state.mechanisms[state.mechanism_order[index]]
        for place in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
            constraint = state.joint_constraints[place]
            joint = state.joints[constraint.joint]
            constraint.force, constraint.torque = length(joint.force), length(joint.torque)
            constraint.impulse = joint.force = joint.torque = zero()
        mechanism.softening = 1.0
        stiffen_driven_contacts(state, mechanism)
        _update_rows(state, mechanism)


@kernel
def solve_joints(state: State, first: int, last: int) -> None:
    """Solve the joints before the bodies move, break those that are overloaded, and correct their positions."""
    for index in range(first, last):
        mechanism = state.mechanisms[state.mechanism_order[index]]
        if mechanism.rigid:
            end_impact(state, mechanism)
        for place in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            row = state.constraint_rows[place]
            # A motor that was at its most starts there again.
            kept, row.impulse = 0.0 if row.free else row.impulse, 0.0
            apply_row_impulse(state, row, kept)
            set_target_rate(state, mechanism, row, True)
        load_contact_rows(state, mechanism, True)
        _solve_on_curves(state, mechanism)
        while break_overloaded(state, mechanism):
            solve_mechanism(state, mechanism)
        correct_positions(state, mechanism)
        store_contact_rows(state, mechanism)


@kernel
def relax_joints(state: State, first: int, last: int) -> None:
    """Solve the joints again after the bodies have moved, so that velocities agree with the new pose."""
    for index in range(first, last):
        mechanism = state.mechanisms[state.mechanism_order[index]]
        mechanism.softening = max(mechanism.softening / 2, 1.0)
        _update_rows(state, mechanism)
        for row in range(mechanism.constraint_rows.first, mechanism.constraint_rows.last):
            set_target_rate(state, mechanism, state.constraint_rows[row], False)
        load_contact_rows(state, mechanism, False)
        solve_mechanism(state, mechanism)
        store_contact_rows(state, mechanism)
        for place in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
            constraint = state.joint_constraints[place]
            joint = state.joints[constraint.joint]
            joint.force = joint.force + constraint.impulse
            constraint.force = length(constraint.impulse) / state.substep
            constraint.impulse = zero()
