"""Fills the wide joints before the substeps, and stores their forces afterwards.

A lane that is not in use names the joint of the first, and no bodies.
"""

import math
from typing import Any, Final

from physics.algebra import Quat, axes_of, compose, rotate, to_local, zero
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.fluids.inertia import inverse_mass_of
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline, kernel
from physics.jit.lane_views import lane_view
from physics.jit.rows import clear, lane_of
from physics.jit.values import WIDTH, Lanes, Vec3, any_positive, larger, length, smaller, vec3, wide
from physics.joints.breaking import finish_joint
from physics.joints.graph import motion_type_of
from physics.joints.iterative.bodies import gather_frames, prepare_wide_body, store_wide_body
from physics.joints.iterative.kinds import has_travel, has_turns
from physics.joints.iterative.layout import WideDrive, WideJoint
from physics.joints.iterative.rows import measure_twist, update_wide_joint
from physics.joints.layout import ANGLE, DISTANCE, LINE, TURN_X, TURN_Y
from physics.state import DYNAMIC, FAR, NONE, State

NO_LIMIT: Final = 1e9
YIELD_SHARE: Final = 0.9999  # Of its strength, so that rounding does not break a joint that only yields.
# A joint asks for the substeps that would keep its gap within this many metres, and this share of its smaller body.
TOLERATED_GAP: Final = 1e-3
TOLERATED_SHARE: Final = 0.02
HERTZ_RISE: Final = 1.5  # Per step.
HERTZ_DECAY: Final = 0.99
WHIP: Final = 0.25  # The share of its neighbour's relative travel by which a body may be thrown off its course.


@helper
def _place_anchor(state: State, slot: int, row: int, anchor: Vec3) -> tuple[Vec3, Vec3, Quat]:
    """Return a joint's centre of mass, arm and orientation at one end. What cannot move has no arm."""
    if slot == NONE:
        return anchor, zero(), Quat(zero(), 1.0)
    body = state.bodies[slot]
    arm = rotate(body.orientation, anchor - body.offset)
    return (body.center + arm, zero(), body.orientation) if row == STATIC_ROW else (body.center, arm, body.orientation)


@helper
def _load_lane(state: State, joints: WideJoint, index: int) -> None:
    """Fill in one joint's geometry, in world axes, and add its tension to its bodies."""
    joint, lane, a, b = state.joints[joints.joints[index]], lane_of(joints, index), joints.a[index], joints.b[index]
    center_a, arm_a, turn_a = _place_anchor(state, joint.a, a, joint.anchor_a)
    center_b, arm_b, turn_b = _place_anchor(state, joint.b, b, joint.anchor_b)
    lane.holds, lane.centers, lane.anchor_a, lane.anchor_b = index < joints.count, center_a - center_b, arm_a, arm_b
    lane.inverse_mass_a = inverse_mass_of(state, a, state.solver_masses[a].inverse_mass)
    lane.inverse_mass_b = inverse_mass_of(state, b, state.solver_masses[b].inverse_mass)
    on_a, on_b = axes_of(compose(turn_a, joint.frame_a)), axes_of(compose(turn_b, joint.frame_b))
    lane.axis_a, lane.across_a, lane.axis_b, lane.across_b = on_a.x, on_a.y, on_b.x, on_b.y
    lane.cosine, lane.sine = math.cos(joint.angle - joint.start_angle), math.sin(joint.angle - joint.start_angle)
    tension = length(joint.warm.force) + abs(joint.warm.along.limit + joint.warm.along.spring)
    for row, arm in ((a, arm_a), (b, arm_b)):
        if row != STATIC_ROW:
            state.solver_bodies[row].tension += tension * length(arm)
    if joints.has_travel:
        lane.along.damping = lane.along.most = 0.0
        lane.slides, lane.keeps_distance = joint.guide == LINE and has_travel(joint), joint.guide == DISTANCE
        lane.slide = rotate(compose(turn_b, joint.slide), vec3(1.0, 0.0, 0.0))
        lane.start_travel = joint.travel - (joint.start_travel if joint.guide == LINE else 0.0)
    if joints.has_turns:
        lane.locks_swing, lane.locks_twist = joint.locked >> TURN_Y & 1, joint.locked >> TURN_X & 1
        lane.rubs = joint.damped >> TURN_X & 1
        # Of a joint with one free turn, `damping` is that of its spring, and `friction` a motor that is stopped.
        lane.about.acts, rubs_about = index < joints.count and joint.guide != DISTANCE, joint.damped >> ANGLE & 1
        lane.about.damping, lane.about.most = rubs_about * joint.damping, rubs_about * joint.friction


@inline
def _load_drive(drive: WideDrive, keys: Any, warm: Any, start: Lanes, h: float) -> None:
    """Fill a drive from lane views of its `Drive` and its last forces. It has the joint's friction and damping."""
    drive.low, drive.high = larger(keys.low - start, -NO_LIMIT), smaller(keys.high - start, NO_LIMIT)
    drive.speed, drive.most = keys.speed, (keys.force + drive.most) * drive.acts * h
    drive.stiffness, drive.damping, drive.target = keys.stiffness, keys.damping + drive.damping, keys.target - start
    drive.has_limits, drive.has_motor = any_positive((NO_LIMIT - drive.high) * drive.acts), any_positive(drive.most)
    drive.has_spring = any_positive((drive.stiffness + drive.damping) * drive.acts)
    drive.limit_impulse = warm.limit * drive.acts * (h if drive.has_limits else 0.0)
    drive.motor_impulse = smaller(larger(warm.motor * h, -drive.most), drive.most)
    drive.spring_impulse = warm.spring * drive.acts * (h if drive.has_spring else 0.0)


@helper
def _load_turns(state: State, joints: WideJoint) -> None:
    keys, h, swing = lane_view(state.joints, joints.joints), state.substep, joints.swing
    _load_drive(joints.about, keys.about, keys.warm.about, keys.angle, h)
    joints.damping, joints.friction = keys.damping, keys.friction
    joints.has_friction = any_positive((joints.damping + joints.friction) * joints.rubs)
    joints.has_turn_locks = any_positive(joints.locks_swing)
    joints.turn_impulse = keys.warm.torque * (joints.locks_swing * joints.holds * h)
    joints.friction_impulse = keys.warm.friction * (joints.rubs * joints.holds * (h if joints.has_friction else 0.0))
    swing.acts, swing.low, swing.high = joints.holds, wide(-NO_LIMIT), smaller(keys.swing_limit, NO_LIMIT)
    swing.has_limits, swing.has_motor, swing.has_spring = any_positive(NO_LIMIT - swing.high), False, False
    swing.limit_impulse = keys.warm.swing * joints.holds * (h if swing.has_limits else 0.0)
    swing.motor_impulse = swing.spring_impulse = wide(0.0)


@helper
def _load_joints(state: State, joints: WideJoint) -> None:
    """Fill in what eight joints have from their rows, with the last step's forces as the warm start."""
    joints.has_travel = joints.has_turns = False
    for index in range(WIDTH):
        if index >= joints.count:
            joints.joints[index], joints.a[index], joints.b[index] = joints.joints[0], STATIC_ROW, STATIC_ROW
        joints.has_travel |= has_travel(state.joints[joints.joints[index]])
        joints.has_turns |= has_turns(state.joints[joints.joints[index]])
    for index in range(WIDTH):
        _load_lane(state, joints, index)
    keys, h = lane_view(state.joints, joints.joints), state.substep
    joints.anchor_impulse = keys.warm.force * (joints.holds * h)
    joints.total_impulse = joints.total_couple = joints.centers * 0.0
    joints.break_impulse = larger(keys.break_force * (YIELD_SHARE * h), 1e-30)
    joints.break_couple = larger(keys.break_torque * (YIELD_SHARE * h), 1e-30)
    joints.yielded = keys.warm.yielded
    joints.is_breakable = any_positive(FAR / 2 - smaller(keys.break_force, keys.break_torque))
    joints.about.value = wide(0.0)
    if joints.has_travel:
        joints.along.acts = (joints.slides + joints.keeps_distance) * joints.holds
        _load_drive(joints.along, keys.along, keys.warm.along, keys.travel, h)
    if joints.has_turns:
        _load_turns(state, joints)


@helper
def _move_into_frames(state: State, joints: WideJoint) -> None:
    a, b = gather_frames(state, joints.a), gather_frames(state, joints.b)
    joints.anchor_a, joints.anchor_b = to_local(a, joints.anchor_a), to_local(b, joints.anchor_b)
    joints.axis_a, joints.across_a = to_local(a, joints.axis_a), to_local(a, joints.across_a)
    joints.axis_b, joints.across_b = to_local(b, joints.axis_b), to_local(b, joints.across_b)
    if joints.has_travel:
        joints.slide = to_local(b, joints.slide)


@kernel
def prepare_iterated(state: State, first: int, last: int) -> None:
    """Fill the wide joints and bodies of the group that is about to be solved."""
    for index in range(first, last):
        region = state.joint_regions[index]
        for place in range(region.joints.first, region.joints.last):
            _load_joints(state, state.wide_joints[place])
        for place in range(region.bodies.first, region.bodies.last):
            prepare_wide_body(state, state.wide_bodies[place])
        for place in range(region.joints.first, region.joints.last):
            _move_into_frames(state, state.wide_joints[place])
            update_wide_joint(state, state.wide_joints[place])


@inline
def _store_drive(drive: WideDrive, warm: Any, per_substep: float) -> None:
    warm.limit, warm.motor = drive.limit_impulse * per_substep, drive.motor_impulse * per_substep
    warm.spring = drive.spring_impulse * per_substep


@inline
def _is_driving(drive: Any) -> bool:
    """Return whether one lane's motor keeps its speed. However slow that is, it is not at rest."""
    way = drive.high - drive.value if drive.speed > 0 else drive.value - drive.low
    return bool(drive.speed != 0 and abs(drive.motor_impulse) < drive.most and way > 1e-4)


@inline
def _overrun(drive: Any) -> float:
    """Return how far one lane's coordinate is past a limit."""
    return float(max(drive.low - drive.value, drive.value - drive.high, 0.0) * drive.acts)


@helper
def _store_lane(state: State, joints: WideJoint, index: int) -> None:
    """Write back one joint's read-outs, and note the margin and the substeps that it needs for the next step."""
    joint, lane, timestep = state.joints[joints.joints[index]], lane_of(joints, index), state.settings.timestep
    joint.force, joint.torque, joint.broken = lane.total_impulse, lane.total_couple, lane.holds == 0
    joint.angle += 0.0 if joint.guide == DISTANCE else lane.about.value
    whip = WHIP * timestep * length(state.velocities[joints.a[index]].linear - state.velocities[joints.b[index]].linear)
    is_driving, gap, reach = joints.has_turns and _is_driving(lane.about), length(lane.gap), FAR
    if joints.has_travel and lane.along.acts > 0:
        joint.travel += lane.along.value
        is_driving, gap = is_driving or _is_driving(lane.along), max(gap, _overrun(lane.along))
    for slot in (joint.a, joint.b):
        if motion_type_of(state, slot) == DYNAMIC:
            body = state.bodies[slot]
            body.joint_margin, reach = max(body.joint_margin, min(whip, body.reach)), min(reach, body.reach)
            state.island_nodes[slot].keeps_awake |= is_driving
    if joints.has_turns and joints.has_turn_locks:
        gap = max(gap, length(lane.turn_error) * reach)
    # A spring's stretch falls with the square of its frequency.
    excess = math.sqrt(gap / min(TOLERATED_GAP, TOLERATED_SHARE * reach))
    needed = min(excess, HERTZ_RISE) / (SUBSTEPS_PER_PERIOD * state.substep)
    joint.wanted_hertz = max(needed, HERTZ_DECAY * joint.wanted_hertz)
    if not finish_joint(state, joint):
        clear(joint.warm)


@helper
def _store_joints(state: State, joints: WideJoint) -> None:
    warm, per_substep = lane_view(state.joints, joints.joints).warm, 1 / state.substep
    warm.force, warm.yielded = joints.anchor_impulse * per_substep, joints.yielded
    if joints.has_travel:
        _store_drive(joints.along, warm.along, per_substep)
    if joints.has_turns:
        _store_drive(joints.about, warm.about, per_substep)
        warm.torque, warm.friction = joints.turn_impulse * per_substep, joints.friction_impulse * per_substep
        warm.swing = joints.swing.limit_impulse * per_substep
    else:
        measure_twist(joints, gather_frames(state, joints.a), gather_frames(state, joints.b))
    for index in range(joints.count):
        _store_lane(state, joints, index)


@kernel
def store_iterated(state: State, first: int, last: int) -> None:
    """Write the solved impulses back to the joints, and the rotations to their bodies."""
    for index in range(first, last):
        region = state.joint_regions[index]
        for place in range(region.bodies.first, region.bodies.last):
            store_wide_body(state, state.wide_bodies[place])
        for place in range(region.joints.first, region.joints.last):
            _store_joints(state, state.wide_joints[place])
