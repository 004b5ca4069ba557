"""A joint's coordinates at any pose, and their Jacobians: how they change with its bodies' velocities."""

import math
from typing import NamedTuple

from physics.algebra import Quat, axes_of, chord_rotation, compose, conjugate, integrate_rotation, rotate, unit, zero
from physics.dynamics.inertia import integrate_gyroscopic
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
    JointCoordinates,
)
from physics.joints.path_queries import nearest_path_point
from physics.state import NONE, State


class BodyPose(NamedTuple):
    """A body's centre of mass and orientation, and its offset from its origin to that centre."""

    center: Vec3
    orientation: Quat
    offset: Vec3


@helper
def pose_of(state: State, slot: int, solver_index: int, ahead: float) -> BodyPose:
    """Return where a body is within the substeps or, at its present velocity, will be after `ahead` seconds."""
    if slot == NONE:
        return BodyPose(zero(), Quat(zero(), 1.0), zero())
    body = state.bodies[slot]
    if solver_index == STATIC_ROW:
        return BodyPose(body.center, body.orientation, body.offset)
    solver_body = state.solver_bodies[solver_index]
    velocity = state.velocities[solver_index]
    shift = state.shifts[solver_index]
    orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
    if ahead > 0:
        orientation = integrate_gyroscopic(body, orientation, velocity.angular, velocity.angular, ahead)[0]
    return BodyPose(body.center + shift.linear + velocity.linear * ahead, orientation, body.offset)


@helper
def _set_coordinate(
    coordinate: Coordinate, value: float, linear: Vec3, angular: Vec3, measured: JointCoordinates
) -> None:
    coordinate.value, coordinate.linear = value, linear
    coordinate.angular_a = angular + cross(measured.arm_a, linear)
    coordinate.angular_b = angular + cross(measured.arm_b, linear)


@helper
def _measure_rotations(
    joint: Joint, frame_a: Quat, frame_b: Quat, tangent: Vec3, curvature: Vec3, measured: JointCoordinates
) -> None:
    """Fill in the angular coordinates. On a path, b's frame turns by `curvature` for each metre along `tangent`."""
    axes, axis_a = axes_of(frame_b), rotate(frame_a, vec3(1.0, 0.0, 0.0))
    swing = cross(axes.x, axis_a)
    error = chord_rotation(frame_b, frame_a) if joint.locked >> TURN_X & 1 else swing
    for index in range(3):
        axis = axes[index]
        _set_coordinate(
            measured.coordinates[TURN_X + index], dot(error, axis), tangent * -dot(curvature, axis), axis, measured
        )
    relative, cosine = compose(conjugate(frame_b), frame_a), dot(axes.x, axis_a)
    change = 2 * math.atan2(relative.xyz.x, relative.w) + joint.start_angle - joint.angle
    angle = joint.angle + change - math.tau * math.floor(change / math.tau + 0.5)
    # Twist is about the axis halfway between the two. It has no meaning when they are opposite.
    _set_coordinate(measured.coordinates[ANGLE], angle, zero(), (axes.x + axis_a) / max(1 + cosine, 0.05), measured)
    _set_coordinate(measured.coordinates[SWING], math.atan2(length(swing), cosine), zero(), unit(swing), measured)


@helper
def measure_joint(
    state: State, joint: Joint, index_a: int, index_b: int, ahead: float, measured: JointCoordinates
) -> None:
    """Fill `measured` with the coordinates and Jacobians of a joint between two solver bodies, `ahead` seconds on."""
    a, b, none = pose_of(state, joint.a, index_a, ahead), pose_of(state, joint.b, index_b, ahead), zero()
    measured.arm_a = rotate(a.orientation, joint.anchor_a - a.offset)
    measured.arm_b = rotate(b.orientation, joint.anchor_b - b.offset)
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
        point = nearest_path_point(
            state, state.bodies[joint.b], joint.station, joint.travel, rotate(conjugate(b.orientation), apart)
        )
        frame_b, curvature = compose(b.orientation, point.frame), rotate(b.orientation, point.curvature)
        x, y = rotate(b.orientation, point.tangent), rotate(frame_b, y)
        y, travel, measured.station = unit(y - x * dot(x, y)), point.distance, point.station
        apart -= rotate(b.orientation, point.position)
    own_arm = measured.arm_b
    if joint.guide != POINT:
        # b's axes turn with it, so it is pushed where a's anchor is, not at its own.
        measured.arm_b = a.center + measured.arm_a - b.center
    z = cross(x, y)
    _set_coordinate(measured.coordinates[TRAVEL], travel, x, none, measured)
    _set_coordinate(measured.coordinates[TRAVEL + 1], dot(apart, y), y, none, measured)
    _set_coordinate(measured.coordinates[TRAVEL + 2], dot(apart, z), z, none, measured)
    if joint.guide == DISTANCE:
        measured.arm_b = own_arm
    else:
        _measure_rotations(joint, compose(a.orientation, joint.frame_a), frame_b, x, curvature, measured)
