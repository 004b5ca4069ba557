"""What a step leaves of each joint: its force, whether it broke, and how many substeps it asks for next."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, kernel
from physics.jit.values import length
from physics.joints.layout import MOTOR, Mechanism
from physics.joints.links import mode_of
from physics.state import FAR, MOVABLE, NONE, State

HERTZ_DECAY: Final = 0.99  # Per step. It is slow, because a chain that has gone slack will snap taut again.


@helper
def _give_leeway(state: State, mechanism: Mechanism) -> None:
    """When one part is stopped, another may be thrown as fast as the fastest was going."""
    fastest = 0.0
    for index in range(mechanism.ties.first, mechanism.ties.last):
        for row in (state.ties[index].a, state.ties[index].b):
            fastest = max(fastest, length(state.velocities[row].linear))
    for index in range(mechanism.ties.first, mechanism.ties.last):
        joint = state.joints[state.ties[index].joint]
        joint.fastest = fastest
        for slot in (joint.a, joint.b):
            if mode_of(state, slot) == MOVABLE:
                state.bodies[slot].leeway = min(state.bodies[slot].reach, fastest * state.rules.timestep)


@kernel
def finish_joints(state: State) -> None:
    for index in range(state.mechanisms.count):
        _give_leeway(state, state.mechanisms[index])
    for index in range(state.tied.count):
        tie = state.ties[index]
        joint = state.joints[tie.joint]
        joint.force, joint.torque = joint.force / state.rules.timestep, joint.torque / state.rules.timestep
        if (
            not length(joint.force) + length(joint.torque) + abs(joint.angle) + abs(joint.travel) + tie.needed_hertz
            < FAR
        ):
            # It overflowed, and its bodies stay where they were.
            joint.force = joint.torque = zero()
            joint.angle, joint.travel, tie.needed_hertz = joint.start_angle, joint.start_travel, 0.0
        joint.wanted_hertz = max(tie.needed_hertz, HERTZ_DECAY * joint.wanted_hertz)
        member = state.members[joint.a if mode_of(state, joint.a) == MOVABLE else joint.b]
        for row in range(tie.equations.first, tie.equations.last):
            equation = state.equations[row]
            # A motor that keeps its speed, however slow, is not at rest.
            member.restless |= equation.kind == MOTOR and equation.free and equation.goal != 0
        if length(joint.force) > joint.break_force or length(joint.torque) > joint.break_torque:
            joint.broken = member.restless = state.links_stale = True
            if joint.b != NONE and not joint.collide:
                # They may collide from now on.
                state.bodies[joint.a if mode_of(state, joint.a) == MOVABLE else joint.b].changed = state.edited = True
