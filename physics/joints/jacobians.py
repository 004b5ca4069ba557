"""A joint's coordinates, and how they change with its bodies' velocities, at any pose."""

import math
from typing import NamedTuple

from physics.algebra import Quat, axes_of, compose, conjugate, integrate_rotation, rotate, small_turn, unit, zero
from physics.dynamics.inertia import tumble
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.joints.layout import (
    ANGLE,
    DISTANCE,
    LINE,
    POINT,
    RAIL,
    SWING,
    TRAVEL,
    TURN_X,
    Coordinate,
    Joint,
    JointConstraint,
    JointCoordinates,
)
from physics.joints.path_queries import nearest_spot
from physics.state import NONE, State


class BodyPose(NamedTuple):
    center: Vec3
    orientation: Quat
    offset: Vec3


@helper
def pose_of(state: State, slot: int, row: int, ahead: float) -> BodyPose:
    """Within the substeps: where a body is or, at its present velocity, will be after `ahead` seconds."""
    if slot == NONE:
        return BodyPose(zero(), Quat(zero(), 1.0), zero())
    body = state.bodies[slot]
    if row == STATIC_ROW:
        return BodyPose(body.center, body.orientation, body.offset)
    solver_body, velocity, shift = state.solver_bodies[row], state.velocities[row], state.shifts[row]
    orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
    if ahead > 0:
        orientation = tumble(body, orientation, velocity.angular, velocity.angular, ahead)[0]
    return BodyPose(body.center + shift.linear + velocity.linear * ahead, orientation, body.offset)


@helper
def _set(coordinate: Coordinate, value: float, linear: Vec3, angular: Vec3, measured: JointCoordinates) -> None:
    coordinate.value, coordinate.linear = value, linear
    coordinate.angular_a, coordinate.angular_b = (
        angular + cross(measured.arm_a, linear),
        angular + cross(measured.arm_b, linear),
    )


@helper
def _measure_turns(
    joint: Joint, frame_a: Quat, frame_b: Quat, tangent: Vec3, curvature: Vec3, measured: JointCoordinates
) -> None:
    """On a rail, b's frame turns by `curvature` for each metre that a moves along `tangent`."""
    axes, axis_a = axes_of(frame_b), rotate(frame_a, vec3(1.0, 0.0, 0.0))
    swing = cross(axes.x, axis_a)
    error = small_turn(frame_b, frame_a) if joint.locked >> TURN_X & 1 else swing
    for index in range(3):
        axis = axes[index]
        _set(measured.coordinates[TURN_X + index], dot(error, axis), tangent * -dot(curvature, axis), axis, measured)
    relative, cosine = compose(conjugate(frame_b), frame_a), dot(axes.x, axis_a)
    change = 2 * math.atan2(relative.xyz.x, relative.w) + joint.start_angle - joint.angle
    angle = joint.angle + change - math.tau * math.floor(change / math.tau + 0.5)
    # Twist is about the axis halfway between the two. It has no meaning when they are opposite.
    _set(measured.coordinates[ANGLE], angle, zero(), (axes.x + axis_a) / max(1 + cosine, 0.05), measured)
    _set(measured.coordinates[SWING], math.atan2(length(swing), cosine), zero(), unit(swing), measured)


@helper
def measure(state: State, tie: JointConstraint, ahead: float, measured: JointCoordinates) -> None:
    joint, none = state.joints[tie.joint], zero()
    a, b = pose_of(state, joint.a, tie.a, ahead), pose_of(state, joint.b, tie.b, ahead)
    measured.arm_a, measured.arm_b = (
        rotate(a.orientation, joint.anchor_a - a.offset),
        rotate(b.orientation, joint.anchor_b - b.offset),
    )
    frame_b, curvature = compose(b.orientation, joint.frame_b), none
    apart = a.center + measured.arm_a - b.center - measured.arm_b
    x, y, travel = vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), apart.x
    if joint.guide == LINE:
        slide = compose(b.orientation, joint.slide)
        x, y = rotate(slide, x), rotate(slide, y)
        travel = dot(apart, x) + joint.start_travel
    elif joint.guide == DISTANCE:
        x, travel = unit(apart), length(apart)
        y = unit(cross(x, y if abs(x.y) < 0.7 else vec3(1.0, 0.0, 0.0)))
    elif joint.guide == RAIL:
        spot = nearest_spot(
            state, state.bodies[joint.b], joint.station, joint.travel, rotate(conjugate(b.orientation), apart)
        )
        frame_b, curvature = compose(b.orientation, spot.frame), rotate(b.orientation, spot.curvature)
        x, y = rotate(b.orientation, spot.tangent), rotate(frame_b, y)
        y, travel, measured.station = unit(y - x * dot(x, y)), spot.distance, spot.station
        apart -= rotate(b.orientation, spot.position)
    own_arm = measured.arm_b
    if joint.guide != POINT:
        # b's axes turn with it, so it is pushed where a's anchor is, not at its own.
        measured.arm_b = a.center + measured.arm_a - b.center
    z = cross(x, y)
    _set(measured.coordinates[TRAVEL], travel, x, none, measured)
    _set(measured.coordinates[TRAVEL + 1], dot(apart, y), y, none, measured)
    _set(measured.coordinates[TRAVEL + 2], dot(apart, z), z, none, measured)
    if joint.guide == DISTANCE:
        measured.arm_b = own_arm
    else:
        _measure_turns(joint, compose(a.orientation, joint.frame_a), frame_b, x, curvature, measured)
