"""Couplings: gears and pulleys, which hold a weighted sum of two coordinates.

A gear's sides are the coordinates of its two joints, and a pulley's are the lengths from its bodies to its wheels. Each
side has two bodies of its own, so the sum's Jacobian takes a constraint row and a partner. It is solved with the other
rows of its mechanism, so a motor stalls through a gear train as it does on one shaft.
"""

from physics.algebra import rotate, unit, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import scratch
from physics.jit.values import Vec3, cross, length
from physics.joints.jacobians import measure_joint, pose_of
from physics.joints.layout import (
    ANGLE,
    GEAR,
    PULLEY,
    SIDE_A,
    SIDE_B,
    SUM,
    TRAVEL,
    TURN_X,
    Coordinate,
    Joint,
    JointConstraint,
    JointCoordinates,
)
from physics.state import NONE, State


@inline
def geared_joint(state: State, gear: Joint, side: int) -> Joint:
    """Return one of a gear's two joints."""
    return state.joints[state.bodies[gear.joint_a if side == SIDE_A else gear.joint_b].joint]


@helper
def end_slot(state: State, coupling: Joint, end: int) -> int:
    """Return the slot of one of a coupling's four ends: a and b of one side, and then of the other."""
    if coupling.guide == PULLEY:
        return NONE if end % 2 == 1 else coupling.a if end == 0 else coupling.b
    joint = geared_joint(state, coupling, end // 2)
    return joint.a if end % 2 == 0 else joint.b


@inline
def _slides(joint: Joint) -> bool:
    return joint.locked >> TURN_X & 1 == 1


@helper
def _measure_cord(
    state: State, slot: int, index: int, anchor: Vec3, wheel: Vec3, ahead: float, side: Coordinate
) -> Vec3:
    """Measure the length from a body's anchor to a wheel. Return the anchor's arm."""
    pose = pose_of(state, slot, index, ahead)
    arm = rotate(pose.orientation, anchor - pose.offset)
    cord = pose.center + arm - wheel
    side.value, side.linear = length(cord), unit(cord)
    side.angular_a, side.angular_b = cross(arm, side.linear), zero()
    return arm


@helper
def measure_constraint(state: State, constraint: JointConstraint, ahead: float, measured: JointCoordinates) -> None:
    """Fill `measured` with the coordinates and Jacobians of a joint or a coupling, `ahead` seconds on."""
    joint, ends, sides = state.joints[constraint.joint], constraint.ends, measured.coordinates
    if joint.guide < PULLEY:
        measure_joint(state, joint, constraint.a, constraint.b, ahead, measured)
        return
    if joint.guide == PULLEY:
        measured.arm_a = _measure_cord(state, joint.a, ends[0], joint.anchor_a, joint.wheel_a, ahead, sides[SIDE_A])
        measured.arm_b = _measure_cord(state, joint.b, ends[2], joint.anchor_b, joint.wheel_b, ahead, sides[SIDE_B])
    else:
        whole = scratch(JointCoordinates)
        for side in (SIDE_B, SIDE_A):
            geared = geared_joint(state, joint, side)
            measure_joint(state, geared, ends[2 * side], ends[2 * side + 1], ahead, whole)
            sides[side] = whole.coordinates[TRAVEL if _slides(geared) else ANGLE]
        measured.arm_a, measured.arm_b = whole.arm_a, whole.arm_b
    sides[SUM].value = joint.weight_a * sides[SIDE_A].value + joint.weight_b * sides[SIDE_B].value - joint.phase


@helper
def follow_gear(state: State, constraint: JointConstraint) -> None:
    """Mesh a gear where it has just been measured, if it is not yet meshed, and count its joints' turns."""
    gear, sides = state.joints[constraint.joint], constraint.measured.coordinates
    if gear.guide != GEAR:
        return
    if not gear.meshed:
        gear.phase, sides[SUM].value, gear.meshed = gear.phase + sides[SUM].value, 0.0, True
    # A joint that a dummy turns has no constraint of its own to do this.
    for side in (SIDE_A, SIDE_B):
        joint = geared_joint(state, gear, side)
        if _slides(joint):
            joint.travel = sides[side].value
        else:
            joint.angle = sides[side].value
