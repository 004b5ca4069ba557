"""Solves iterated joints within a substep, as the contact solver does contacts: warm start, solve, move and relax.

Each joint is solved whole. Its rotations are solved for bodies whose anchors stay together, so a thin limb converges as
fast as a ball. The stages here run over regions.
"""

from typing import Final

from physics.algebra import times
from physics.dynamics.impulses import Motion, clamp_impulse
from physics.jit.gather_scatter import gather, scatter
from physics.jit.kernels import helper, inline, kernel
from physics.jit.values import Lanes, WideVec3, any_positive, cross, dot, if_positive, larger, length, smaller, wide
from physics.joints.constraint_rows import LIMIT_SPEED
from physics.joints.iterative.bodies import turn_wide_body
from physics.joints.iterative.layout import WideDrive, WideJoint
from physics.joints.iterative.rows import anchor_gain, update_wide_joint
from physics.state import State

# Before the bodies move, a joint is a stiff and well damped spring, so that a loop can share its load. These are the
# share of its error that it aims to close in a substep, and the share of a rigid joint's impulse that it applies.
# The first must be well under twice what the second leaves, or a net's slowest swing gains energy.
CORRECTION_SHARE: Final = 0.12
FIRMNESS: Final = 0.92
MOST_CORRECTION_SPEED: Final = 10.0  # m/s


@inline
def _gather_motion(state: State, joint: WideJoint) -> Motion:
    a, b = gather(state.velocities, joint.a), gather(state.velocities, joint.b)
    return Motion(a[0], a[1], b[0], b[1])


@inline
def _scatter_motion(state: State, joint: WideJoint, motion: Motion) -> None:
    scatter(state.velocities, joint.a, motion.linear_a, motion.angular_a)
    scatter(state.velocities, joint.b, motion.linear_b, motion.angular_b)


@inline
def _apply_impulse(joint: WideJoint, motion: Motion, impulse: WideVec3, couple: WideVec3) -> Motion:
    """Return the motion after a takes an impulse at its anchor and a couple, and b their opposites."""
    return Motion(
        motion.linear_a + times(joint.inverse_mass_a, impulse),
        motion.angular_a + times(joint.inverse_inertia_a, cross(joint.arm_a, impulse) + couple),
        motion.linear_b - times(joint.inverse_mass_b, impulse),
        motion.angular_b - times(joint.inverse_inertia_b, cross(joint.arm_b, impulse) + couple),
    )


@inline
def _anchor_velocity(joint: WideJoint, motion: Motion) -> WideVec3:
    return (
        motion.linear_a + cross(motion.angular_a, joint.arm_a) - motion.linear_b - cross(motion.angular_b, joint.arm_b)
    )


@inline
def _impulse_of(drive: WideDrive) -> Lanes:
    return drive.limit_impulse + drive.motor_impulse + drive.spring_impulse


@inline
def _accumulated(joint: WideJoint) -> tuple[WideVec3, WideVec3]:
    """Return the impulse and the couple of all of a joint's rows."""
    impulse, couple = joint.anchor_impulse, joint.anchor_impulse * 0.0
    if joint.has_travel:
        impulse += joint.along.axis * _impulse_of(joint.along)
    if joint.has_turns:
        couple = joint.turn_impulse + joint.friction_impulse + joint.about.axis * _impulse_of(joint.about)
        if joint.swing.has_limits:
            couple += joint.swing.axis * joint.swing.limit_impulse
    return impulse, couple


@inline
def _allowed_rates(drive: WideDrive, h: float, moves: bool) -> tuple[Lanes, Lanes]:
    """Return the least and the greatest rate that a drive's limits allow. It may go up to one that is ahead."""
    below, above, is_open = drive.low - drive.value, drive.high - drive.value, drive.high - drive.low
    bias = CORRECTION_SHARE / h if moves else 0.0
    return (
        if_positive(
            smaller(-below, is_open), below * (1 / h), smaller(larger(below * bias, -LIMIT_SPEED), LIMIT_SPEED)
        ),
        if_positive(smaller(above, is_open), above * (1 / h), smaller(larger(above * bias, -LIMIT_SPEED), LIMIT_SPEED)),
    )


@helper
def _solve_drive(drive: WideDrive, rate: Lanes, h: float, moves: bool) -> Lanes:
    """Solve a drive's spring, motor and limits in turn, and return the impulse that they add."""
    before = _impulse_of(drive)
    if drive.has_spring:
        if moves:
            drive.push = drive.stiffness * (drive.target - drive.value) * drive.acts * h
        rate -= drive.response * drive.spring_impulse
        drive.spring_impulse = (drive.push - drive.resistance * rate) / (1 + drive.resistance * drive.response)
        rate += drive.response * drive.spring_impulse
    if drive.has_motor or drive.has_limits:
        low, high = _allowed_rates(drive, h, moves)
        if drive.has_motor:  # It never pushes on its own stop.
            new = drive.motor_impulse + drive.mass * (smaller(larger(drive.speed, low), high) - rate)
            new = smaller(larger(new, -drive.most), drive.most)
            rate, drive.motor_impulse = rate + drive.response * (new - drive.motor_impulse), new
        old = drive.limit_impulse
        new = larger(old + drive.mass * (low - rate), 0.0) + smaller(old + drive.mass * (high - rate), 0.0)
        drive.limit_impulse = new * (FIRMNESS if moves else 1.0)
    return _impulse_of(drive) - before


@inline
def _solve_turns(joint: WideJoint, spin: WideVec3, h: float, moves: bool) -> WideVec3:
    """Solve the rows that act on a's spin against b's, and return the couple that they add."""
    response, couple = joint.turn_response, spin * 0.0
    if joint.has_friction:
        # It holds exactly, and slips straight against the spin, as a contact's friction does.
        old, most = joint.friction_impulse, joint.most_friction
        holding, slipping = old - times(joint.friction_mass, spin), clamp_impulse(old - spin * joint.slide_mass, most)
        joint.friction_impulse = if_positive(most - length(holding), holding, slipping)
        couple = joint.friction_impulse - old
    for drive in (joint.about, joint.swing):
        if drive.has_limits or drive.has_motor or drive.has_spring:
            couple += drive.axis * _solve_drive(drive, dot(spin + times(response, couple), drive.axis), h, moves)
    if joint.has_turn_locks:
        spin += times(response, couple) + joint.turn_error * (CORRECTION_SHARE / h if moves else 0.0)
        new = (joint.turn_impulse - times(joint.turn_mass, spin)) * (FIRMNESS if moves else 1.0)
        couple, joint.turn_impulse = couple + (new - joint.turn_impulse), new
    return couple


@helper
def _solve_joint(state: State, joint: WideJoint, moves: bool) -> None:
    """Solve eight joints once: towards closing their gaps if `moves`, and else towards rest."""
    motion, h = _gather_motion(state, joint), state.substep
    none = joint.anchor_impulse * 0.0
    if joint.has_travel:
        axis = joint.along.axis
        along = _solve_drive(joint.along, dot(_anchor_velocity(joint, motion), axis), h, moves)
        motion = _apply_impulse(joint, motion, axis * along, none)
    velocity = _anchor_velocity(joint, motion)
    if moves:
        velocity += joint.gap * smaller(MOST_CORRECTION_SPEED / larger(length(joint.gap), 1e-9), CORRECTION_SHARE / h)
    added, give = -times(joint.anchor_mass, velocity), 1 - FIRMNESS if moves else 0.0
    yielded, couple = (joint.anchor_impulse + added) * give, none
    if joint.has_turns:
        # The anchors' pull against a couple belongs to the rotations. Were it to give, a small body would spin wildly.
        held = _accumulated(joint)[1]
        rigid = _apply_impulse(joint, motion, added, none)
        couple = _solve_turns(joint, rigid.angular_a - rigid.angular_b, h, moves)
        added -= times(joint.anchor_mass, anchor_gain(joint, couple + held * give))
    motion = _apply_impulse(joint, motion, added - yielded, couple)
    joint.anchor_impulse += added - yielded
    _scatter_motion(state, joint, motion)


@helper
def _scale_impulses(joint: WideJoint, kept: Lanes) -> None:
    joint.anchor_impulse, joint.turn_impulse = joint.anchor_impulse * kept, joint.turn_impulse * kept
    joint.friction_impulse *= kept
    for drive in (joint.along, joint.about, joint.swing):
        drive.limit_impulse, drive.motor_impulse = drive.limit_impulse * kept, drive.motor_impulse * kept
        drive.spring_impulse *= kept


@helper
def _yield_overloaded(state: State, joint: WideJoint) -> Lanes:
    """Take back what each joint applies beyond its strength. Return its load, over that strength.

    A joint that yields spares those in line with it, which would otherwise all break at once.
    """
    impulse, couple = _accumulated(joint)
    load = larger(length(impulse) / joint.break_impulse, length(couple) / joint.break_couple)
    if any_positive(load - 1):
        kept, motion = 1 / larger(load, 1.0), _gather_motion(state, joint)
        _scatter_motion(state, joint, _apply_impulse(joint, motion, impulse * (kept - 1), couple * (kept - 1)))
        _scale_impulses(joint, kept)
    return load


@helper
def _break_overloaded(state: State, joint: WideJoint) -> None:
    """Break each joint that has yielded, and would have to go on yielding, for a whole step."""
    load, h = _yield_overloaded(state, joint), state.substep
    joint.yielded = if_positive(load - 1, joint.yielded + h, 0.0)
    breaks = if_positive(load - 1, joint.yielded + (load - 1) * h - state.settings.timestep, 0.0)
    if any_positive(breaks):
        joint.holds = if_positive(breaks, wide(0.0), joint.holds)
        _scale_impulses(joint, joint.holds)
        for drive in (joint.along, joint.about, joint.swing):
            drive.acts *= joint.holds
        update_wide_joint(state, joint)


@kernel
def warm_start_iterated(state: State, first: int, last: int) -> None:
    """Apply each joint's impulses of the last substep."""
    for place in range(state.joint_regions[first].joints.first, state.joint_regions[last - 1].joints.last):
        joint = state.wide_joints[place]
        impulse, couple = _accumulated(joint)
        _scatter_motion(state, joint, _apply_impulse(joint, _gather_motion(state, joint), impulse, couple))


@kernel
def solve_iterated(state: State, first: int, last: int) -> None:
    """Solve the joints with the bias that closes their gaps."""
    for place in range(state.joint_regions[first].joints.first, state.joint_regions[last - 1].joints.last):
        joint = state.wide_joints[place]
        _solve_joint(state, joint, True)
        if joint.is_breakable:
            _yield_overloaded(state, joint)


@kernel
def relax_iterated(state: State, first: int, last: int) -> None:
    """Turn the bodies that have just moved, and solve their joints again without the bias."""
    for index in range(first, last):
        region = state.joint_regions[index]
        for place in range(region.bodies.first, region.bodies.last):
            turn_wide_body(state, state.wide_bodies[place])
        for place in range(region.joints.first, region.joints.last):
            joint = state.wide_joints[place]
            update_wide_joint(state, joint)
            _solve_joint(state, joint, False)
            if joint.is_breakable:
                _break_overloaded(state, joint)
            impulse, couple = _accumulated(joint)
            joint.total_impulse, joint.total_couple = joint.total_impulse + impulse, joint.total_couple + couple
