"""Breaking joints, and what a step leaves of each: its force, and how many substeps it asks for next."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, kernel
from physics.jit.values import length
from physics.joints.direct_solver import apply
from physics.joints.graph import motion_type_of
from physics.joints.layout import MOTOR, PULL, Mechanism
from physics.state import DYNAMIC, FAR, NONE, State

HERTZ_DECAY: Final = 0.99  # Per step. It is slow, because a chain that has gone slack will snap taut again.


@helper
def snap_overloaded(state: State, mechanism: Mechanism) -> bool:
    """Break the joint that is farthest past what it may give in this step, if any is, and take back the excess."""
    worst, excess, timestep = NONE, 1.0, state.settings.timestep
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        tie = state.joint_constraints[index]
        joint = state.joints[tie.joint]
        pulled = length(joint.force + tie.impulse) / (joint.break_force * timestep + 1e-30)
        load = max(pulled, length(joint.torque) / (joint.break_torque * timestep + 1e-30))
        if load > excess and not joint.broken:
            worst, excess = index, load
    if worst == NONE:
        return False
    tie = state.joint_constraints[worst]
    state.joints[tie.joint].broken, mechanism.factored = True, False
    for row in range(tie.constraint_rows.first, tie.constraint_rows.last):
        equation = state.constraint_rows[row]
        if equation.kind != PULL:
            apply(state, equation, equation.impulse * (1 / excess - 1))
            equation.free, equation.impulse, equation.lowest, equation.highest = False, 0.0, 0.0, 0.0
    return True


@helper
def _give_leeway(state: State, mechanism: Mechanism) -> None:
    """When one part is stopped, another may be thrown as fast as the fastest was going."""
    fastest = 0.0
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        for row in (state.joint_constraints[index].a, state.joint_constraints[index].b):
            fastest = max(fastest, length(state.velocities[row].linear))
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        joint = state.joints[state.joint_constraints[index].joint]
        joint.fastest = fastest
        for slot in (joint.a, joint.b):
            if motion_type_of(state, slot) == DYNAMIC:
                state.bodies[slot].leeway = min(state.bodies[slot].reach, fastest * state.settings.timestep)


@kernel
def finish_joints(state: State) -> None:
    for index in range(state.mechanisms.count):
        _give_leeway(state, state.mechanisms[index])
    for index in range(state.awake_joints.count):
        tie = state.joint_constraints[index]
        joint = state.joints[tie.joint]
        joint.force, joint.torque = joint.force / state.settings.timestep, joint.torque / state.settings.timestep
        if (
            not length(joint.force) + length(joint.torque) + abs(joint.angle) + abs(joint.travel) + tie.needed_hertz
            < FAR
        ):
            # It overflowed, and its bodies stay where they were.
            joint.force = joint.torque = zero()
            joint.angle, tie.needed_hertz = joint.start_angle, 0.0
            joint.travel = joint.ridden = joint.start_travel
        joint.wanted_hertz = max(tie.needed_hertz, HERTZ_DECAY * joint.wanted_hertz)
        island_node = state.island_nodes[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b]
        for row in range(tie.constraint_rows.first, tie.constraint_rows.last):
            equation = state.constraint_rows[row]
            # A motor that keeps its speed, however slow, is not at rest.
            island_node.restless |= equation.kind == MOTOR and equation.free and equation.goal != 0
        if joint.broken or length(joint.force) > joint.break_force or length(joint.torque) > joint.break_torque:
            joint.broken = island_node.restless = state.joint_graph_stale = True
            if joint.b != NONE and not joint.collide:
                # They may collide from now on.
                state.bodies[joint.a if motion_type_of(state, joint.a) == DYNAMIC else joint.b].changed = (
                    state.edited
                ) = True
