"""Breakable joints, and what a step leaves of each joint: its force, and how many substeps it asks for next."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear
from physics.jit.values import length
from physics.joints.constraint_rows import drive_of
from physics.joints.direct_solver import apply_row_impulse
from physics.joints.graph import motion_type_of
from physics.joints.layout import GRAB, MOTOR, Joint, Mechanism
from physics.joints.margins import set_joint_margins
from physics.state import DYNAMIC, FAR, NONE, State

HERTZ_DECAY: Final = 0.99  # Per step. It is slow, because a chain that has gone slack will snap taut again.


@helper
def break_overloaded(state: State, mechanism: Mechanism) -> bool:
    """Break the joint that is farthest past its limit in this step, and take back the excess.

    Return whether one broke.
    """
    worst, excess, timestep = NONE, 1.0, state.settings.timestep
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        constraint = state.joint_constraints[index]
        joint = state.joints[constraint.joint]
        pulled = length(joint.force + constraint.impulse) / (joint.break_force * timestep + 1e-30)
        load = max(pulled, length(joint.torque) / (joint.break_torque * timestep + 1e-30))
        if load > excess and not joint.broken:
            worst, excess = index, load
    if worst == NONE:
        return False
    constraint = state.joint_constraints[worst]
    state.joints[constraint.joint].broken, mechanism.factored, mechanism.joints_factored = True, False, False
    for place in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
        row = state.constraint_rows[place]
        if row.kind != GRAB:
            apply_row_impulse(state, row, row.impulse * (1 / excess - 1))
            row.free, row.impulse, row.min_impulse, row.max_impulse = False, 0.0, 0.0, 0.0
    return True


@helper
def finish_joint(state: State, joint: Joint) -> bool:
    """Turn a joint's impulses into its force, and break it if it is overloaded. Return whether it still holds."""
    joint.force, joint.torque = joint.force / state.settings.timestep, joint.torque / state.settings.timestep
    force, torque = length(joint.force), length(joint.torque)
    is_finite = force + torque + abs(joint.angle) + abs(joint.travel) + joint.wanted_hertz < FAR
    if not is_finite:
        # It overflowed, and its bodies stay where they were.
        joint.force = joint.torque = zero()
        joint.angle, joint.wanted_hertz, force, torque = joint.start_angle, 0.0, 0.0, 0.0
        joint.travel = joint.ridden = joint.start_travel
    if joint.broken or force > joint.break_force or torque > joint.break_torque:
        slot = joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b
        joint.broken = state.island_nodes[slot].keeps_awake = state.joint_graph_stale = True
        if joint.b != NONE and not joint.collide:
            state.bodies[slot].changed = state.edited = True  # They may collide from now on.
    return is_finite and not joint.broken


@kernel
def finish_joints(state: State) -> None:
    """Finish each joint that was solved directly, and note the substeps that it needs."""
    for index in range(state.mechanisms.count):
        set_joint_margins(state, state.mechanisms[index])
    for index in range(state.awake_joints.count):
        constraint = state.joint_constraints[index]
        joint = state.joints[constraint.joint]
        joint.wanted_hertz = max(constraint.needed_hertz, HERTZ_DECAY * joint.wanted_hertz)
        finish_joint(state, joint)
        clear(joint.warm)
        node = state.island_nodes[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b]
        for place in range(constraint.constraint_rows.first, constraint.constraint_rows.last):
            row = state.constraint_rows[place]
            # A motor that keeps its speed, however slow, is not at rest.
            node.keeps_awake |= row.kind == MOTOR and row.free and row.target_rate == drive_of(joint, row).speed != 0
