"""What a step leaves of each joint: its force, whether it broke, and how many substeps it asks for next."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import kernel
from physics.jit.values import length
from physics.joints.layout import MOTOR
from physics.joints.links import mode_of
from physics.state import FAR, MOVABLE, NONE, State

HERTZ_DECAY: Final = 0.9  # Per step.


@kernel
def finish_joints(state: State) -> None:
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
            joint.angle, joint.travel, joint.tension, tie.needed_hertz = joint.start_angle, joint.start_travel, 0.0, 0.0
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
