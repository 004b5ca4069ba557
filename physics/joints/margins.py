"""Joint margins: how far joints and their drives may take a body off its predicted path in the coming step."""

from physics.algebra import rotate
from physics.jit.kernels import helper, kernel
from physics.jit.values import dot, length, vec3
from physics.joints.graph import joint_holds, motion_type_of, spring_force_of
from physics.joints.layout import Drive, Mechanism
from physics.state import DYNAMIC, NONE, State


@helper
def set_joint_margins(state: State, mechanism: Mechanism) -> None:
    """Widen the speculative distance of a mechanism's bodies.

    When one is stopped, another may be thrown as fast as the fastest was going.
    """
    fastest = 0.0
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        for end in (state.joint_constraints[index].a, state.joint_constraints[index].b):
            fastest = max(fastest, length(state.velocities[end].linear))
    for index in range(mechanism.joint_constraints.first, mechanism.joint_constraints.last):
        joint = state.joints[state.joint_constraints[index].joint]
        joint.fastest = fastest
        for slot in (joint.a, joint.b):
            if motion_type_of(state, slot) == DYNAMIC:
                state.bodies[slot].joint_margin = min(state.bodies[slot].reach, fastest * state.settings.timestep)


@helper
def _speed_gain(drive: Drive, value: float, rate: float, per_force: float) -> float:
    """Return how much a drive may change its coordinate's rate, if a unit force changes it by `per_force`."""
    is_stopped = value >= drive.high if drive.speed > 0 else value <= drive.low
    lag = abs((0.0 if is_stopped else drive.speed) - rate)
    return min(drive.force * per_force, lag) + spring_force_of(drive, value) * per_force


@kernel
def anticipate_drives(state: State, first: int, last: int) -> None:
    """Widen the speculative distance of each awake body by what its motors and springs may add to its motion."""
    h = state.settings.timestep
    for index in range(first, last):
        joint = state.joints[index]
        if joint.along.force + joint.along.stiffness + joint.about.force + joint.about.stiffness == 0:
            continue
        a, b = state.bodies[joint.a], state.bodies[joint.a if joint.b == NONE else joint.b]
        axis, moves_b = (
            rotate(a.orientation, rotate(joint.frame_a, vec3(1.0, 0.0, 0.0))),
            0.0 if joint.b == NONE else 1.0,
        )
        speed, spin = dot(a.velocity - b.velocity * moves_b, axis), dot(a.spin - b.spin * moves_b, axis)
        for body in (a, b):
            if body.motion_type == DYNAMIC and not body.frozen and joint_holds(state, joint):
                gain = _speed_gain(joint.along, joint.travel, speed, h / body.mass)
                gain += _speed_gain(joint.about, joint.angle, spin, h / body.moments.x) * 2 * body.reach
                body.joint_margin = max(body.joint_margin, min(gain * h, body.reach))
