"""Which joints hold, and which bodies they link."""

from physics.dynamics.awake_set import is_awake, wake_island
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import append
from physics.joints.layout import Joint
from physics.state import ABSENT, DYNAMIC, NONE, State


@inline
def next_joint(joint: Joint, slot: int) -> int:
    return joint.next_of_a if joint.a == slot else joint.next_of_b


@inline
def motion_type_of(state: State, slot: int) -> int:
    """The world counts as absent."""
    return ABSENT if slot == NONE else state.bodies[slot].motion_type


@helper
def holds(state: State, joint: Joint) -> bool:
    a, b = motion_type_of(state, joint.a), motion_type_of(state, joint.b)
    return (
        joint.enabled and not joint.broken and a != ABSENT and (b != ABSENT or joint.b == NONE) and max(a, b) == DYNAMIC
    )


@helper
def joint_disables_collision(state: State, first: int, second: int) -> bool:
    """Whether a joint between two bodies turns their collisions off."""
    index = state.bodies[first].first_joint
    while index != NONE:
        joint = state.joints[index]
        if (joint.a == second or joint.b == second) and not joint.collide:
            return True
        index = next_joint(joint, first)
    return False


@kernel
def build_joint_graph(state: State) -> None:
    if not state.joint_graph_stale:
        return
    for slot in range(state.bodies.count):
        state.bodies[slot].first_joint = NONE
    for index in range(state.joints.count):
        joint = state.joints[index]
        if joint.enabled and not joint.broken:
            joint.next_of_a, state.bodies[joint.a].first_joint = state.bodies[joint.a].first_joint, index
            if joint.b != NONE:
                joint.next_of_b, state.bodies[joint.b].first_joint = state.bodies[joint.b].first_joint, index
    state.joint_graph_stale = False


@kernel
def collect_awake_joints(state: State) -> None:
    """List the joints that take part in this step, and wake what is tied to something awake."""
    state.awake_joints.count = 0
    for index in range(state.joints.count):
        joint = state.joints[index]
        if holds(state, joint) and (
            is_awake(state.bodies[joint.a]) or (joint.b != NONE and is_awake(state.bodies[joint.b]))
        ):
            append(state.awake_joints, index)
            wake_island(state, joint.a)
            wake_island(state, joint.a if joint.b == NONE else joint.b)
